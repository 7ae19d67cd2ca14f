// From the loss of a host until the next seat, decides what a guest asks for and when it gives up. It does no I/O.
//
// peer/room/reconnection.py has the same rules for a peer, and tests/web/transcripts holds the two to one behaviour.
// A page is never the heir, so it has none of the rules for taking over.

/**
 * @import { Left, Status } from "../protocol.js"
 * @import { Member } from "./member.js"
 * @typedef {{ code: string, message: string }} Cause
 */

/** @param {boolean} inPublicRoom */
export const seatHeldMs = (inPublicRoom) => (inPublicRoom ? 2 : 30) * 60_000;
/** How long to hold out for a host that knows all that this member has seen. */
const STALE_HOST_MS = 30_000;
/** One host that does not know our seat may be a stale one. If no other turns up, the seat is gone. */
const UNKNOWN_SEAT_MS = 4000;
const FINAL_REFUSALS = ["kicked", "room_full"];
const CODE_REFUSALS = ["room_locked", "wrong_code"];
/** Each search by the code gives whoever answers some guesses at its secret, which no host counts. */
const MAX_CODE_SEARCHES = 5;
const LOST = "The host did not come back, and nobody took over.";
export const PAUSED = "The host has paused the room. Your seat is held until it is back.";

export class Reconnection {
  /**
   * It is set once a host has refused this member for good.
   * @type {Left | null}
   */
  #turnedAway = null;
  #member;
  #lostAt;
  /** @type {number | null} */
  #unknownSince = null;
  #mustWatch = false;
  /** @type {Set<string>} */
  #explained = new Set();
  #codeSearches = 0;

  /**
   * @param {Member} member
   * @param {number} now In milliseconds, as everywhere in this class.
   */
  constructor(member, now) {
    this.#member = member;
    this.#lostAt = now;
  }

  /**
   * @param {Cause | null} cause
   * @returns {Status[]}
   */
  explain(cause) {
    if (this.#member.hostPaused) return this.#pauseNotice();
    const usual = this.#member.moving ? "The host is changing." : "Lost the connection to the host.";
    const why = cause?.code.startsWith("relay_") ? cause.message : usual;
    return [reconnecting(`${why} Reconnecting.`), ...this.#quotaNotice(cause)];
  }

  /**
   * docs/code.md describes these states.
   * @param {number} now
   */
  state(now) {
    const adrift = now - this.#lostAt;
    if (this.#turnedAway || adrift > seatHeldMs(this.#member.inPublicRoom)) return "GIVING_UP";
    if (this.#unknownSince !== null && now - this.#unknownSince >= UNKNOWN_SEAT_MS) return "REJOINING";
    return adrift < STALE_HOST_MS ? "HOLDING_OUT" : "SEEKING_ANY";
  }

  /**
   * Whether the next attempt proves the room's code, and so asks for a new seat.
   * @param {number} now
   */
  provesCode(now) {
    return this.state(now) === "REJOINING";
  }

  /** @param {number} now */
  greeting(now) {
    const enter = this.#member.greeting();
    return {
      ...enter,
      seen: this.state(now) === "HOLDING_OUT" ? enter.seen : null,
      watch: enter.watch || this.#mustWatch,
    };
  }

  /**
   * Notes that an attempt has ended without a seat.
   * @param {Cause} failure
   * @param {boolean} provedCode
   * @param {number} now
   * @returns {Status[]}
   */
  hearRefusal(failure, provedCode, now) {
    const { code, message } = failure;
    if (provedCode && ++this.#codeSearches >= MAX_CODE_SEARCHES) {
      this.#turnedAway = { event: "left", reason: "lost", message };
    } else if (code === "unknown_seat") {
      this.#unknownSince ??= now;
    } else if (provedCode && ["room_started", "room_full"].includes(code) && !this.#mustWatch) {
      this.#mustWatch = true;
    } else if (FINAL_REFUSALS.includes(code) || (provedCode && CODE_REFUSALS.includes(code))) {
      this.#turnedAway = { event: "left", reason: code === "kicked" ? "kicked" : "lost", message };
    } else {
      this.#unknownSince = null;
    }
    if (code === "room_paused") return this.#pauseNotice();
    if (!code.startsWith("relay_") || this.#explained.has(code)) return [];
    const notices = [reconnecting(`${message} Still trying.`), ...this.#quotaNotice(failure)];
    this.#explained.add(code);
    return notices;
  }

  /** @returns {Left} */
  farewell() {
    return this.#turnedAway ?? { event: "left", reason: "lost", message: LOST };
  }

  /** Whether the host said that it had paused, or the directory has said so since. */
  get paused() {
    return this.#explained.has("room_paused");
  }

  /** @returns {Status[]} */
  #pauseNotice() {
    if (this.paused) return [];
    this.#explained.add("room_paused");
    return [{ event: "status", kind: "room_paused", message: PAUSED, done: false }];
  }

  /**
   * @param {Cause | null} failure
   * @returns {Status[]}
   */
  #quotaNotice(failure) {
    if (!failure?.code.startsWith("relay_quota") || this.#explained.has(failure.code)) return [];
    this.#explained.add(failure.code);
    return [{ event: "status", kind: "relay_quota", message: failure.message, done: true }];
  }
}

/**
 * @param {string} message
 * @returns {Status}
 */
const reconnecting = (message) => ({ event: "status", kind: "reconnecting", message, done: false });
