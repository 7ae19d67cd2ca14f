// With `--web`, the page is the front end of this machine's own player, which sends its events as they are.
// peer/ui/web/door.py says how a tab is let in, and how it comes back after the program has been stopped.

import { Connection, openSocket } from "./connection.js";
import { checked } from "./events.js";
import { derive } from "./handshake.js";
import { load, save } from "./saved.js";

/** @import { Command, Event } from "../protocol.js" */

const RETRY_MS = 500;

export class OwnPlayer {
  /** @type {Connection | null} */
  #connection = null;
  /** It is never stored or sent, since another program may have this origin's port while ours is stopped. */
  #secret = "";
  #hasLeft = false;
  #hasStartPage = false;
  #emit;

  /** @param {(event: Event) => void} emit */
  constructor(emit) {
    this.#emit = emit;
    emit({ event: "own_player" });
    this.#stay({ token: location.hash.slice(1), key: load("key") });
    history.replaceState(null, "", "/");
  }

  /** @param {Command} command */
  send(command) {
    this.#connection?.send(command);
  }

  /** @param {object} hello */
  async #stay(hello) {
    await this.#listen(hello);
    for (;;) {
      const running = await isRunning();
      if (!this.#hasLeft || this.#hasStartPage) this.#tellLoss(running);
      if (!this.#secret) return;
      if (running) await this.#listen({ returning: true });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /**
   * Passes events on until the socket ends.
   * @param {object} hello
   */
  async #listen(hello) {
    const connection = new Connection(openSocket(`${location.origin}/socket`), true);
    connection.send(hello);
    for await (const message of connection.messages()) {
      if (message.challenge) {
        connection.send({ proof: derive(this.#secret, message.challenge) });
      } else if (message.key) {
        save("key", message.key);
        this.#connection = connection;
        this.#secret = message.secret;
        this.#hasLeft = false;
      } else {
        if (message.code === "bad_token") this.#secret = "";
        this.#hasStartPage ||= message.event === "start_page";
        this.#hasLeft ||=
          message.event === "left" || (message.event === "error" && message.action === "join");
        this.#emit(checked(message) ?? message);
      }
    }
    this.#connection = null;
  }

  /** @param {boolean} running */
  #tellLoss(running) {
    this.#hasLeft = true;
    this.#hasStartPage = false;
    this.#emit({ event: "player_lost" });
    if (!running) return this.#emit({ event: "left", reason: "stopped", message: "" });
    // A tab that was frozen for long is dropped, and catches up when it comes back.
    const message = this.#secret ? "Reconnecting." : "Too many tabs are open. Close one, and reload.";
    this.#emit({ event: "left", reason: "lost", message });
  }
}

const isRunning = () =>
  fetch("/", { method: "HEAD", cache: "no-store" }).then(
    () => true,
    () => false,
  );
