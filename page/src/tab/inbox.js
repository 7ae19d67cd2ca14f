// Holds a worker's messages for one reader who awaits them.

import { unreachable } from "../net/connection.js";

/** @import { Stream } from "../net/connection.js" */

/** @template T */
export class Inbox {
  /** @type {T[]} */
  #items = [];
  #closed = false;
  #wake = () => {};

  /** @param {T} item */
  put(item) {
    if (!this.#closed) this.#items.push(item);
    this.#wake();
  }

  /** Gives the next item, or nothing once the inbox is closed and empty. */
  async take() {
    while (!this.#items.length && !this.#closed) {
      await new Promise((resolve) => (this.#wake = () => resolve(null)));
    }
    return this.#items.shift();
  }

  close() {
    this.#closed = true;
    this.#wake();
  }
}

/**
 * Makes one end of a message channel look like the socket of `peer --web`.
 * @param {MessagePort} port
 * @returns {Stream}
 */
export function streamOver(port) {
  /** @type {Inbox<Uint8Array<ArrayBuffer>>} */
  const inbox = new Inbox();
  port.onmessage = ({ data }) => (data ? inbox.put(data) : inbox.close());
  return {
    read: async () => (await inbox.take()) ?? Promise.reject(unreachable()),
    write: (bytes) => port.postMessage(bytes),
    close() {
      port.postMessage(null);
      inbox.close();
    },
  };
}
