// Opens our end of a meeting at a directory's relay, for a guest or for a host.

import { Failure, openSocket, parse, unreachable } from "./connection.js";

/** @type {Record<string, string>} */
const RELAY_ENDINGS = {
  relay_busy: "The relay is carrying all the connections that it can. Try again later.",
  relay_quota_connection: "This relayed connection has carried as much as the directory allows one to.",
  relay_quota_address: "Your address has used up its share of the relay for today (UTC).",
  relay_quota_total: "The directory has used up its relay traffic for today (UTC).",
};

/**
 * @param {string} url
 * @param {string} pass
 * @param {(message: string, code: string) => void} onWarning The relay says that it will end the meeting soon.
 */
export function openRelay(url, pass, onWarning) {
  return openSocket(
    url,
    ["peerlobby.relay.1", `pass.${pass}`],
    ({ reason }) =>
      Object.keys(RELAY_ENDINGS).includes(reason)
        ? new Failure(reason, RELAY_ENDINGS[reason])
        : unreachable(),
    (text) => {
      const notice = parse(text);
      if (notice?.notice === "quota") onWarning(String(notice.message), String(notice.code));
    },
  );
}
