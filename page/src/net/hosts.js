// Finds a room's hosts at the site that served this page, and opens an encrypted channel to one.

import { hexToBytes } from "@noble/hashes/utils.js";
import { Connection, Failure, openSocket, unreachable } from "./connection.js";
import { greet } from "./handshake.js";
import { isLanPage, linkTo } from "./link.js";
import { fingerprintOf, forged, secureAsGuest } from "./noise.js";
import { openRelay } from "./relay.js";

/**
 * @import { Summary } from "../protocol.js"
 * @import { Stream } from "./connection.js"
 * @import { Seat } from "./handshake.js"
 * @import { Code } from "./link.js"
 * @typedef {"lan" | "relay"} Path
 * @typedef {{ connection: Connection, path: Path, fingerprint: string }} Channel
 * @typedef {{ id: string, dial(signal: AbortSignal, onWarning: (message: string) => void): Promise<Channel> }} Host
 */

export const SITE = location.origin + location.pathname.replace(/\/j\/.*/, "");
const REQUEST_MS = 8000;
/** A fresh look for the host lasts this long on each path, and ten round trips more. */
const FRESH_LOOK_MS = { lan: 1000, relay: 1500 };
/** An heir hangs up on a caller who says nothing for much longer than this. */
const MAX_FRESH_LOOK_MS = 6000;
const REDIAL_MS = 400;

/** @type {Host} */
const NEARBY = { id: SITE, dial: (signal) => secure(openSocket(`${SITE}/socket`), "lan", signal) };

/**
 * The hosts that this browser can reach. There are two for a moment after a crash, and none in a handover.
 * @param {Code} code
 * @param {boolean} seated A seat's token stands in for the secret.
 * @param {(summary: Summary) => void} onSummary
 * @returns {Promise<Host[]>}
 */
export async function lookUp(code, seated, onSummary = () => {}) {
  const listing = await call(`rooms/${code.locator}`);
  if (!listing.public && !code.secret && !seated) {
    const cure = "Type the code, or ask for the link again.";
    throw new Failure("missing_secret", `This link has lost the second half of its code. ${cure}`);
  }
  // A public room withdraws its summary for as long as it is locked.
  if (listing.public && listing.summary === null && !seated)
    throw new Failure("room_locked", "Ask the host to unlock it.");
  if (listing.summary) onSummary(listing.summary);
  if (listing.paused)
    throw new Failure("room_paused", "The room is paused. It goes on when its host is back.");
  if (!listing.slots) return [NEARBY];
  /** @type {any[]} */
  const slots = listing.slots;
  const usable = slots.filter((slot) => slot.noise_key && slot.relay);
  if (slots.length && !usable.length) throw withOtherWays(obstacle(slots[0]), slots[0], code);
  return usable.map((slot) => ({
    id: slot.fingerprint,
    dial: (signal, onWarning) =>
      dialRelay(code.locator, slot, signal, onWarning).catch((failure) => {
        throw String(failure.code).startsWith("relay_") ? withOtherWays(failure, slot, code) : failure;
      }),
  }));
}

/**
 * An heir has answered, but may only have been cut off. This dials every other host anew, and returns a channel
 * to one that proves the seat's own token. Only if there is none may the heir's copy be unlocked.
 * @param {Code} code
 * @param {Seat} seat
 * @param {{ id?: string, path: Path, roundTripMs: number }} heir
 * @returns {Promise<Channel | null>}
 */
export async function lookAfresh(code, seat, heir) {
  // A LAN page's site is its host. A directory that fails says nothing of the host, so that failure is thrown.
  const listed = heir.path === "lan" ? [NEARBY] : await lookUp(code, true);
  const lasts = Math.min(FRESH_LOOK_MS[heir.path] + 10 * heir.roundTripMs, MAX_FRESH_LOOK_MS);
  const deadline = Date.now() + lasts;
  const others = listed.filter(({ id }) => id !== heir.id);
  return Promise.any(others.map((host) => reachBefore(deadline, host, seat))).catch(() => null);
}

/**
 * Dials a host again and again, until it proves the seat's own token.
 * @param {number} deadline
 * @param {Host} host
 * @param {Seat} seat
 */
async function reachBefore(deadline, host, seat) {
  while (Date.now() < deadline) {
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(), deadline - Date.now());
    try {
      const channel = await host.dial(attempt.signal, () => {});
      if (!(await greet(channel.connection, channel.fingerprint, seat, ""))) return channel;
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
    } finally {
      clearTimeout(timer);
    }
    attempt.abort();
    await new Promise((resolve) => setTimeout(resolve, Math.min(REDIAL_MS, deadline - Date.now())));
  }
  throw unreachable();
}

/**
 * Returns one of these sites that is up, or null. That is all that a page may learn about another origin.
 * @param {string[]} sites
 * @param {Code} code
 */
export function firstToAnswer(sites, { locator }) {
  const asked = sites.map((site) =>
    request(`${site}/api/v1/rooms/${locator}`, { mode: "no-cors" }, MAX_FRESH_LOOK_MS).then(() => site),
  );
  return Promise.any(asked).catch(() => null);
}

/**
 * @param {string} url
 * @param {RequestInit} options
 */
function request(url, options, patience = REQUEST_MS) {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), patience);
  return fetch(url, { ...options, cache: "no-store", signal: timeout.signal });
}

/**
 * @param {Stream} socket
 * @param {Path} path
 * @param {AbortSignal} signal
 * @returns {Promise<Channel>}
 */
async function secure(socket, path, signal) {
  signal.addEventListener("abort", socket.close);
  const timer = setTimeout(socket.close, REQUEST_MS);
  const stream = await secureAsGuest(socket).finally(() => clearTimeout(timer));
  return { connection: new Connection(stream), path, fingerprint: stream.fingerprint };
}

/**
 * @param {string} locator
 * @param {any} slot
 * @param {AbortSignal} signal
 * @param {(message: string) => void} onWarning
 */
async function dialRelay(locator, slot, signal, onWarning) {
  const { url, pass } = await call(`rooms/${locator}/relay`, {
    fingerprint: slot.fingerprint,
    browser: true,
  });
  if (signal.aborted) throw unreachable();
  const socket = openRelay(url.startsWith("/") ? SITE + url : url, pass, onWarning);
  const channel = await secure(socket, "relay", signal);
  // A public room has no password, so only the listing can tell its host from a relay that poses as it.
  if (channel.fingerprint !== fingerprintOf(hexToBytes(slot.noise_key))) throw forged();
  return channel;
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
    if (error.name === "AbortError" && location.protocol === "https:") return null;
    throw unreachable(location.host);
  });
  const reply = await response?.json().catch(() => null);
  if (response?.ok && reply) return reply;
  if (reply?.code && reply.code !== "database_unavailable") throw new Failure(reply.code, reply.message);
  // A platform holds the request, or answers with a page of its own, while the directory starts.
  throw new Failure("directory_waking", "The directory is not awake yet. Try again in a minute.");
}

/**
 * Says why a listed host is out of this browser's reach.
 * @param {any} slot
 */
function obstacle(slot) {
  if (!slot.browsers)
    return new Failure("no_browsers", "The host of this room takes no guests in a browser.");
  return new Failure(
    "no_relay",
    "A browser needs the relay, which the host or the directory has turned off.",
  );
}

/**
 * @param {Failure} failure
 * @param {any} slot
 * @param {Code} code
 */
function withOtherWays({ code: kind, message }, slot, code) {
  const page = slot.lan_pages?.find((/** @type {string} */ each) => isLanPage(each, location.hostname));
  const offers = { command: `peer join "${linkTo(SITE, code)}"`, link: page && linkTo(page, code) };
  return new Failure(
    kind,
    page ? `${message} The host's own page works on the host's Wi-Fi.` : message,
    offers,
  );
}
