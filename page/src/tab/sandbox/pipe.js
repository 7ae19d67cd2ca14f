// A player's end of a game's worker: the `WorkerPipe` of games/sandbox/sandbox.py.

import { Inbox } from "../inbox.js";
import { Mailbox } from "./mailbox.js";

const TICK_MS = 250;
/** A loop that turned only in this first part of the time has ended, and is not the one to blame. */
const EARLY_PART = 1 / 3;

export class SandboxPipe {
  /** @type {Inbox<Uint8Array>} */
  #replies = new Inbox();
  #timer = 0;
  #worker;
  #mailbox;
  #ticksAllowed;

  /**
   * @param {string} script The worker's URL.
   * @param {Blob} component
   * @param {{ seconds: number, memoryBytes: number, replyBytes: number }} limits
   */
  constructor(script, component, { seconds, memoryBytes, replyBytes }) {
    this.#ticksAllowed = (seconds * 1000) / TICK_MS;
    this.#mailbox = Mailbox.create(memoryBytes);
    this.#worker = new Worker(script, { type: "module" });
    this.#worker.postMessage({ component, memory: this.#mailbox.memory, memoryBytes, replyBytes });
    /** @type {Promise<void>} */
    this.ready = new Promise((resolve, reject) => {
      this.#worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(event.message ?? "its script could not be loaded"));
        this.close();
      };
      this.#worker.onmessage = ({ data }) => {
        clearInterval(this.#timer);
        if (data === "ready") resolve();
        else if (typeof data === "string") this.#stop(data);
        else this.#replies.put(data);
      };
    });
  }

  /** @param {Uint8Array} request */
  send(request) {
    this.#mailbox.takeLoop();
    this.#mailbox.put(request);
    // A worker has no clock of the processor's time. Ticks are counted, so that a computer's sleep is only one.
    let [ticks, line] = [0, 0];
    this.#timer = setInterval(() => {
      const looping = this.#mailbox.takeLoop();
      if (++ticks > this.#ticksAllowed * EARLY_PART) line = looping || line;
      if (ticks >= this.#ticksAllowed) this.#stop("time", line);
    }, TICK_MS);
  }

  /** Gives the next reply, or nothing once the worker has ended. */
  receive() {
    return this.#replies.take();
  }

  close() {
    clearInterval(this.#timer);
    this.#worker.terminate();
    this.#replies.close();
  }

  /** @param {string} reason */
  #stop(reason, line = 0) {
    this.#replies.put(new TextEncoder().encode(JSON.stringify({ stopped: reason, line })));
    this.close();
  }
}
