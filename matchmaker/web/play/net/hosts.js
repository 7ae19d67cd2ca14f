// Finding a room's hosts at the site that served this page, reaching one, and proving the code or a seat.

import { Connection, Failure, openSocket, parse, unreachable } from "./connection.js";
import { isLanPage, linkTo } from "./link.js";
import { canEncrypt, forged, secure } from "./noise.js";

/** @import { Code, Seat } from "./link.js" */
/** @typedef {(token: string, side: string) => Promise<string>} Prover Only an encrypted channel has one. */
/** @typedef {{connection: Connection, path: string, prove?: Prover}} Channel */
/** @typedef {{id: string, dial(signal: AbortSignal, onWarning: (message: string) => void): Promise<Channel>}} Host */

export const SITE = location.origin + location.pathname.replace(/\/j\/.*/, "");
const REQUEST_MS = 8000;

/** @type {Record<string, string>} */
const RELAY_ENDINGS = {
  relay_busy: "The relay is carrying all the connections that it can. Try again later.",
  relay_quota_connection: "This relayed connection has carried as much as the directory allows one to.",
  relay_quota_address: "Your address has used up its share of the relay for today (UTC).",
  relay_quota_total: "The directory has used up its relay traffic for today (UTC).",
};

/**
 * The hosts that this browser can reach. There are two for a moment after a crash, and none in a handover.
 * @param {Code} code
 * @param {boolean} seated A seat's token stands in for the secret.
 * @returns {Promise<Host[]>}
 */
export async function lookUp(code, seated) {
  const listing = await call(`rooms/${code.locator}`);
  if (!listing.public && !code.secret && !seated) {
    const cure = "Type the code, or ask for the link again.";
    throw new Failure("missing_secret", `This link has lost the second half of its code. ${cure}`);
  }
  if (!listing.slots) return [{ id: SITE, dial: dialNearby }];
  /** @type {any[]} */
  const slots = listing.slots;
  const encrypts = await canEncrypt();
  const usable = slots.filter((slot) => slot.noise_key && slot.relay && encrypts);
  if (slots.length && !usable.length) throw obstacle(slots[0], code);
  return usable.map((slot) => ({
    id: slot.fingerprint,
    dial: (signal, onWarning) =>
      dialRelay(code.locator, slot, signal, onWarning).catch((failure) => {
        throw String(failure.code).startsWith("relay_") ? withOtherWays(failure, slot, code) : failure;
      }),
  }));
}

/**
 * Prove that we may come in, and send `greeting`.
 * @param {Channel} channel
 * @param {Code} code
 * @param {Seat | null} seat
 * @param {object} greeting
 */
export async function enter({ connection, prove }, code, seat, greeting) {
  const proof = seat && (await prove?.(seat.token, "guest"));
  connection.send({ protocol: 1, seat: seat?.id, ...(proof ? { proof } : { password: seat?.token ?? code.secret }) });
  // Whoever was just told the password has nothing to prove, so a round trip is saved.
  if (!proof) connection.send(greeting);
  const reply = await connection.receive();
  if (reply.error) throw new Failure(String(reply.error), String(reply.message));
  if (!proof) return;
  if (reply.proof !== (await prove?.(seat.token, "host"))) forged();
  connection.send(greeting);
}

/**
 * One of these sites that is up, or null. A page may learn no more than that of another origin.
 * @param {string[]} sites
 * @param {Code} code
 */
export function firstToAnswer(sites, { locator }) {
  const asked = sites.map((site) => request(`${site}/api/v1/rooms/${locator}`, { mode: "no-cors" }).then(() => site));
  return Promise.any(asked).catch(() => null);
}

/**
 * @param {string} url
 * @param {RequestInit} options
 */
function request(url, options) {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), REQUEST_MS);
  return fetch(url, { ...options, cache: "no-store", signal: timeout.signal });
}

/** @type {Host["dial"]} */
async function dialNearby(signal) {
  const socket = openSocket(`${SITE}/socket`);
  signal.addEventListener("abort", socket.close);
  return { connection: new Connection(socket), path: "lan" };
}

/**
 * @param {string} locator
 * @param {any} slot
 * @param {AbortSignal} signal
 * @param {(message: string) => void} onWarning
 */
async function dialRelay(locator, slot, signal, onWarning) {
  const { url, pass } = await call(`rooms/${locator}/relay`, { fingerprint: slot.fingerprint, browser: true });
  if (signal.aborted) throw unreachable();
  const socket = openSocket(
    url.startsWith("/") ? SITE + url : url,
    ["peerlobby.relay.1", `pass.${pass}`],
    ({ reason }) => (reason in RELAY_ENDINGS ? new Failure(reason, RELAY_ENDINGS[reason]) : unreachable()),
    (text) => parse(text)?.notice === "quota" && onWarning(String(parse(text).message)),
  );
  signal.addEventListener("abort", socket.close);
  const timer = setTimeout(socket.close, REQUEST_MS);
  const key = Uint8Array.from(slot.noise_key.match(/../g), (/** @type {string} */ hex) => parseInt(hex, 16));
  const stream = await secure(socket, key).finally(() => clearTimeout(timer));
  return { connection: new Connection(stream), path: "relay", prove: stream.prove };
}

/**
 * @param {string} route
 * @param {object} [body]
 * @returns {Promise<any>}
 */
async function call(route, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  const response = await request(`${SITE}/api/v1/${route}`, options).catch((error) => {
    if (error.name === "AbortError" && isSecureContext) return null;
    throw unreachable(location.host);
  });
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  if (reply?.code && reply.code !== "database_unavailable") throw new Failure(reply.code, reply.message);
  // A platform holds the request, or answers with a page of its own, while the directory starts.
  throw new Failure("directory_waking", "The directory is not awake yet. Try again in a minute.");
}

/**
 * Why a listed host is out of this browser's reach.
 * @param {any} slot
 * @param {Code} code
 */
function obstacle(slot, code) {
  const [kind, cause] =
    slot.browsers === false ? ["no_browsers", "The host of this room takes no guests in a browser."]
    : !slot.browsers ? ["no_browsers", "The host's Peerlobby is too old for browsers. Ask them to upgrade."]
    : !slot.relay ? ["no_relay", "A browser needs the relay, which the host or the directory has turned off."]
    : !isSecureContext ? ["no_relay", "This directory has no HTTPS, so a browser cannot join through it."]
    : ["old_browser", "This browser is too old to encrypt the connection. Update it, or try another."];
  return withOtherWays(new Failure(kind, cause), slot, code);
}

/**
 * @param {Failure} failure
 * @param {any} slot
 * @param {Code} code
 */
function withOtherWays({ code: kind, message }, slot, code) {
  const page = slot.lan_pages?.find((/** @type {string} */ each) => isLanPage(each, location.hostname));
  const offers = { command: `peer join "${linkTo(SITE, code)}"`, link: page && linkTo(page, code) };
  return new Failure(kind, page ? `${message} The host's own page works on the host's Wi-Fi.` : message, offers);
}
