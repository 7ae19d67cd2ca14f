// The host's shared ports: for a guest the addresses to give the game, and for the host who is using them.

import { listed } from "../wording.js";
import { h } from "./dom.js";
import { shareButton } from "./door.js";

/** @import { InRoom } from "./page.js" */

/** @param {InRoom} page */
export function sharedPorts(page) {
  const { shares, shareUsers, hosting } = page.room;
  const ports = [...new Set(shares.map(({ address }) => address))].map((address) => {
    const alike = shares.filter((share) => share.address === address);
    return { address, port: `port ${alike[0].port} (${listed(alike.map(({ protocol }) => protocol.toUpperCase()))})` };
  });
  const parts = hosting
    ? [
        h("b", {}, `You share ${ports.map(({ port }) => port).join(", ")}.`),
        h("p", {}, shareUsers.length ? `In use by ${listed(shareUsers)}.` : "Not in use now."),
      ]
    : [
        h("b", {}, "In your game, connect to"),
        ...ports.flatMap(({ address, port }) => [h("p.code", {}, address), shareButton(page, address, "Copy the address"), h("small.faint", {}, `For the host’s ${port}`)]),
      ];
  return ports.length > 0 && h("section.card.stack.shares", { "aria-label": "Shared ports" }, parts);
}
