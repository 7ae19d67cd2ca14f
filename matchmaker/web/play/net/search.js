// Trying every host of a room, again and again, until one gives a seat or the reason is clear.

import { Failure, unreachable } from "./connection.js";
import { checked } from "./events.js";
import { enter, lookUp } from "./hosts.js";
import { spell } from "./link.js";

/** @import { Channel, Host } from "./hosts.js" */
/** @import { Code, Seat } from "./link.js" */

const SEAT_HELD_MS = 120_000;
const MAX_PAUSE_MS = 2000;

/** For how many milliseconds each trouble may pass by itself. Any other is final at once. */
const ARRIVING = new Map([["room_not_found", 3000], ["host_unreachable", 12_000], ["directory_waking", 90_000]]);
/** One host that does not know our seat may be a stale one. Any other trouble lasts while the seat is held. */
const RETURNING = new Map([["kicked", 0], ["room_full", 0], ["unknown_seat", 10_000], ["no_browsers", 10_000]]);

/**
 * @typedef {object} Goal
 * @property {Code} code
 * @property {Seat | null} seat
 * @property {boolean} returning Whether a connection was lost, rather than never made.
 * @property {((elapsed: number) => object) | null} greeting With none, the room is only looked up.
 * @property {(failure: Failure, elapsed: number) => void} onSetback
 * @property {(message: string) => void} onWarning
 */

export class Search {
  /** @type {Map<string, AbortController>} */ #dialling = new Map();
  /** @type {(found: {channel: Channel, seated: any} | null) => void} */ #resolve = () => {};
  /** @type {(failure: unknown) => void} */ #reject = () => {};
  /** @type {Promise<Host[]> | undefined} */ #hosts;
  #goal;
  #began = Date.now();
  #trouble = { code: "host_unreachable", since: this.#began };
  #turn = Promise.resolve();
  #timer = 0;
  #over = false;

  /**
   * @param {Goal} goal
   * @param {Search | null} earlier This takes its place.
   */
  constructor(goal, earlier) {
    earlier?.cancel();
    this.#goal = goal;
    /** @type {Promise<{channel: Channel, seated: any} | null>} Null when there is no seat to report. */
    this.result = new Promise((resolve, reject) => ([this.#resolve, this.#reject] = [resolve, reject]));
    // The look-up that ran while a name was typed saves a round trip. If it is stale, the next one mends that.
    const ahead = earlier && !earlier.#goal.greeting && spell(earlier.#goal.code) === spell(goal.code);
    this.#poll(ahead ? earlier.#hosts?.catch(() => this.#lookUp()) : undefined);
  }

  cancel() {
    this.#over = true;
    clearTimeout(this.#timer);
    for (const attempt of this.#dialling.values()) attempt.abort();
    this.#resolve(null);
  }

  #lookUp() {
    return (this.#hosts = lookUp(this.#goal.code, this.#goal.seat !== null));
  }

  async #poll(lookingUp = this.#lookUp()) {
    const { greeting } = this.#goal;
    try {
      const hosts = await lookingUp;
      if (!greeting || this.#over) return this.cancel();
      if (!hosts.length) throw unreachable();
      for (const host of hosts) if (!this.#dialling.has(host.id)) this.#try(host, greeting);
    } catch (failure) {
      this.#weigh(failure);
    }
    const pause = Math.min(300 + (Date.now() - this.#began) / 6, MAX_PAUSE_MS);
    if (!this.#over) this.#timer = setTimeout(() => this.#poll(), pause);
  }

  /**
   * Hosts are dialled side by side, so that an heir never waits behind a dead host, but asked for a seat in turn.
   * @param {Host} host
   * @param {(elapsed: number) => object} greeting
   */
  async #try(host, greeting) {
    const { code, seat, onWarning } = this.#goal;
    const attempt = new AbortController();
    this.#dialling.set(host.id, attempt);
    try {
      const channel = await host.dial(attempt.signal, onWarning);
      const asking = this.#turn.then(async () => {
        await enter(channel, code, seat, greeting(Date.now() - this.#began));
        const first = checked(await channel.connection.receive());
        if (first?.event === "error") throw new Failure(first.code, first.message);
        if (first?.event === "left") throw new Failure(first.reason, first.message);
        if (first?.event !== "seated") throw new Failure("bad_message", "The host's answer makes no sense.");
        this.#dialling.delete(host.id);
        this.#resolve({ channel, seated: first });
        this.cancel();
      });
      this.#turn = asking.catch(() => {});
      await asking;
    } catch (failure) {
      attempt.abort();
      this.#dialling.delete(host.id);
      this.#weigh(failure);
    }
  }

  /** @param {unknown} thrown */
  #weigh(thrown) {
    if (this.#over) return;
    const failure = thrown instanceof Failure ? thrown : new Failure("internal", `The page failed: ${thrown}`);
    const { returning, onSetback } = this.#goal;
    const now = Date.now();
    if (failure.code !== this.#trouble.code) this.#trouble = { code: failure.code, since: now };
    const patience = returning ? (RETURNING.get(failure.code) ?? Infinity) : (ARRIVING.get(failure.code) ?? 0);
    const elapsed = now - this.#began;
    if (now - this.#trouble.since < patience && elapsed < SEAT_HELD_MS) return onSetback(failure, elapsed);
    this.#reject(failure);
    this.cancel();
  }
}
