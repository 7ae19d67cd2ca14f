// Tries every host of a room, again and again, until one gives a seat or the guest gives up.

import { Failure, unreachable } from "./connection.js";
import { checked } from "./events.js";
import { greet } from "./handshake.js";
import { lookAfresh, lookUp } from "./hosts.js";
import { formatCode } from "./link.js";

/**
 * @import { Summary } from "../protocol.js"
 * @import { Channel, Host } from "./hosts.js"
 * @import { Seat } from "./handshake.js"
 * @import { Code } from "./link.js"
 * @typedef {{ seat: Seat | null, greeting: object }} SeatRequest With no seat, the code is proved.
 * @typedef {{ channel: Channel, seated: any }} Admission
 */

/**
 * @typedef {object} Goal
 * @property {Code} code
 * @property {boolean} hasSeat
 * @property {(() => SeatRequest) | null} request With none, the room is only looked up.
 * @property {(failure: Failure, request?: SeatRequest) => boolean} onSetback Returns whether to go on.
 * @property {(summary: Summary) => void} [onSummary] Only a public room has one.
 * @property {(message: string) => void} onWarning
 * @property {() => Promise<boolean>} isNowhereElse Whether a LAN page has looked at other sites, and found none up.
 */

const MIN_PAUSE_MS = 300;
const MAX_PAUSE_MS = 3000;
/** The pause between two look-ups grows by this share of the time that the search has taken. */
const PAUSE_GROWTH = 1 / 6;
/** Each proof of the code gives whoever answered one guess at its secret. */
const MAX_GUESSES = 3;
/** The handshake with an heir whose copy is sealed takes this many round trips. */
const SEALED_ROUND_TRIPS = 3;

/** @param {number} elapsed How long the search has taken. */
export const pauseAfter = (elapsed) => Math.min(MIN_PAUSE_MS + elapsed * PAUSE_GROWTH, MAX_PAUSE_MS);

export class Search {
  /** @type {Map<string, AbortController>} */
  #dialling = new Map();
  /**
   * The hosts whose latest attempt ended with an answer, and not in silence.
   * @type {Set<string>}
   */
  #answering = new Set();
  /** @type {(admission: Admission | null) => void} */
  #resolve = () => {};
  /** @type {(failure: Failure) => void} */
  #reject = () => {};
  /** @type {Promise<Host[]> | undefined} */
  #hosts;
  #goal;
  #began = Date.now();
  #lastRequest = Promise.resolve();
  #timer = 0;
  #over = false;
  #guesses = 0;

  /**
   * @param {Goal} goal
   * @param {Search | null} earlier The search whose place this one takes.
   */
  constructor(goal, earlier) {
    earlier?.cancel();
    this.#goal = goal;
    /**
     * It is null if the search was cancelled, or only looked the room up.
     * @type {Promise<Admission | null>}
     */
    this.result = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    // The look-up that ran while a name was typed saves a round trip. If it is stale, the next one mends that.
    const lookedAhead =
      earlier && !earlier.#goal.request && formatCode(earlier.#goal.code) === formatCode(goal.code);
    this.#poll(lookedAhead ? earlier.#hosts?.catch(() => this.#lookUp()) : undefined);
  }

  cancel() {
    this.#over = true;
    clearTimeout(this.#timer);
    for (const attempt of this.#dialling.values()) attempt.abort();
    this.#resolve(null);
  }

  /** Looks again now, without waiting for the pause to end. */
  hurry() {
    if (this.#over || !this.#timer) return;
    clearTimeout(this.#timer);
    this.#began = Date.now();
    this.#poll();
  }

  #lookUp() {
    const { code, hasSeat, onSummary } = this.#goal;
    this.#hosts = lookUp(code, hasSeat, (summary) => {
      if (!this.#over) onSummary?.(summary);
    });
    return this.#hosts;
  }

  async #poll(lookingUp = this.#lookUp()) {
    const { request } = this.#goal;
    let paused = false;
    this.#timer = 0;
    try {
      const hosts = await lookingUp;
      if (!request || this.#over) return this.cancel();
      if (!hosts.length) throw unreachable();
      this.#answering = new Set(hosts.map(({ id }) => id).filter((id) => this.#answering.has(id)));
      for (const host of hosts) if (!this.#dialling.has(host.id)) this.#try(host, request);
    } catch (thrown) {
      const failure = asFailure(thrown);
      paused = failure.code === "room_paused";
      this.#report(failure);
    }
    const pause = paused ? MAX_PAUSE_MS : pauseAfter(Date.now() - this.#began);
    if (!this.#over) this.#timer = setTimeout(() => this.#poll(), pause);
  }

  /**
   * Hosts are dialled side by side, so that an heir never waits behind a dead host. They are asked for a seat
   * one at a time, so that no guest gets two.
   * @param {Host} host
   * @param {() => SeatRequest} makeRequest
   */
  async #try(host, makeRequest) {
    const attempt = new AbortController();
    this.#dialling.set(host.id, attempt);
    /** @type {SeatRequest | undefined} */
    let request;
    try {
      const channel = await host.dial(attempt.signal, this.#goal.onWarning);
      const asking = this.#lastRequest.then(async () => {
        request = makeRequest();
        const admission = await this.#askForSeat(host, channel, request, attempt.signal);
        this.#dialling.delete(host.id);
        this.#resolve(admission);
        this.cancel();
      });
      this.#lastRequest = asking.catch(() => {});
      await asking;
    } catch (thrown) {
      attempt.abort();
      this.#dialling.delete(host.id);
      const failure = asFailure(thrown);
      const silent = failure.code === "host_unreachable" || failure.code === "socket_refused";
      if (silent) this.#answering.delete(host.id);
      else this.#answering.add(host.id);
      // A dead host may stay listed beside the living one, whose answer says more than that silence does.
      if (!silent || !this.#answering.size) this.#report(failure, request);
    }
  }

  /**
   * @param {Host} host
   * @param {Channel} channel
   * @param {SeatRequest} request
   * @param {AbortSignal} signal
   * @returns {Promise<Admission>}
   */
  async #askForSeat(host, channel, { seat, greeting }, signal) {
    const { code } = this.#goal;
    const isGuess = !seat && code.secret !== "";
    if (isGuess && this.#guesses++ >= MAX_GUESSES) this.#fail(unreachable());
    if (signal.aborted) throw unreachable();
    const began = Date.now();
    const derived = await greet(channel.connection, channel.fingerprint, seat, code.secret);
    if (isGuess) this.#guesses--; // This host knew the secret already.
    if (!seat || !derived) return enter(channel, greeting);
    const unlock = () => enter(channel, { ...greeting, unlock: derived.unlock });
    // A seat that has only derived values was brought here by a page that had already looked for the host.
    if (!("token" in seat)) return unlock();
    // This page's own site has become an heir since it was the host. The host is at a site that it cannot dial.
    if (channel.path === "lan") {
      if (await this.#goal.isNowhereElse()) return unlock();
      throw unreachable();
    }
    const heir = { id: host.id, path: channel.path, roundTripMs: (Date.now() - began) / SEALED_ROUND_TRIPS };
    const other = await lookAfresh(code, seat, heir);
    if (!other) return unlock();
    channel.connection.close();
    signal.addEventListener("abort", () => other.connection.close());
    if (signal.aborted) other.connection.close();
    return enter(other, greeting);
  }

  /**
   * @param {Failure} failure
   * @param {SeatRequest} [request]
   */
  #report(failure, request) {
    if (!this.#over && !this.#goal.onSetback(failure, request)) this.#fail(failure);
  }

  /** @param {Failure} failure */
  #fail(failure) {
    this.#reject(failure);
    this.cancel();
  }
}

/**
 * Returns the channel and the host's `seated`, or throws its refusal.
 * @param {Channel} channel
 * @param {object} greeting
 */
async function enter(channel, greeting) {
  channel.connection.send(greeting);
  const first = checked(await channel.connection.receive());
  if (first?.event === "error") throw new Failure(first.code, first.message);
  if (first?.event === "left") throw new Failure(first.reason, first.message);
  if (first?.event !== "seated") throw new Failure("bad_message", "The host's answer makes no sense.");
  return { channel, seated: first };
}

/** @param {unknown} thrown */
const asFailure = (thrown) =>
  thrown instanceof Failure ? thrown : new Failure("internal", `The page failed: ${thrown}`);
