// `--web`: the page as the front end of this machine's own player, which sends its events as they are.

import { Connection, openSocket } from "./connection.js";
import { checked } from "./events.js";
import { load, save } from "./saved.js";

/** @import { Command, Event } from "../protocol.js" */

export class OwnPlayer {
  #connection = new Connection(openSocket(`${location.origin}/socket`), true);

  /** @param {(event: Event) => void} emit */
  constructor(emit) {
    emit({ event: "own_player" });
    this.send({ token: location.hash.slice(1), key: load("key") });
    history.replaceState(null, "", "/");
    this.#listen(emit);
  }

  /** @param {Command | {token: string, key: string | null}} command */
  send(command) {
    this.#connection.send(command);
  }

  /** @param {(event: Event) => void} emit */
  async #listen(emit) {
    let admitted = false;
    try {
      for (;;) {
        const message = await this.#connection.receive();
        admitted = true;
        if (message.key) save("key", message.key);
        else emit(checked(message) ?? message);
        if (message.event === "left" || (message.event === "error" && message.action === "join")) return;
      }
    } catch {
      const running = await fetch("/").then(() => true, () => false);
      // A tab that was frozen for long is dropped, and a reload catches it up.
      if (running && admitted) return location.reload();
      const message = running ? "Too many tabs are open. Close one, and reload." : "Peerlobby is no longer running.";
      emit({ event: "left", reason: "lost", message });
    }
  }
}
