// The page's one way to its room: `--json` events come out, and commands go in.

import { Guest } from "./guest.js";

/** @import { Command, Event } from "../protocol.js" */

/**
 * Call once. `onEvent` is never called from inside `connect` or `send`.
 * @param {(event: Event) => void} onEvent
 * @returns {{send(command: Command): void}}
 */
export function connect(onEvent) {
  /** @param {Event} event */
  const emit = (event) => queueMicrotask(() => onEvent(event));
  // A browser does not load a link that differs from the page's only after the #.
  addEventListener("hashchange", () => location.reload());
  if (location.pathname !== "/") return new Guest(emit);
  const player = import("./own.js").then(({ OwnPlayer }) => new OwnPlayer(emit));
  return { send: (command) => void player.then((own) => own.send(command)) };
}
