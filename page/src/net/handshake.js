// The guest's part of the handshake, in which it and the host prove a password to each other.
// It is the same as a peer's, and peer/net/handshake.py explains it.

import { equalBytes } from "@noble/curves/utils.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64, toBase64 } from "./base64.js";
import { Failure } from "./connection.js";
import { authentic, forged } from "./noise.js";
import { Spake2 } from "./spake2.js";

/**
 * @import { Connection } from "./connection.js"
 * @typedef {{ id: string, token: string }} TokenSeat
 * @typedef {{ id: string, naming: string, door: string, unlock: string }} HeirSeat It serves at one heir only.
 * @typedef {TokenSeat | HeirSeat} Seat
 */

const PROTOCOL = 2;
/** A refusal comes before any proof, so it may not be one that a guest acts on for good, such as a kick. */
const REFUSALS = [
  "newer_protocol",
  "room_locked",
  "wrong_code",
  "unknown_seat",
  "sealed_copy",
  "bad_handshake",
];
const NAMING = /^[0-9a-f]{1,32}$/;

/**
 * Proves a seat, or else the code's secret. Throws a `Failure` unless the host proves it too.
 * @param {Connection} connection
 * @param {string} fingerprint
 * @param {Seat | null} seat
 * @param {string} secret
 * @returns {Promise<HeirSeat | null>} What was proved, if that was not the token or the secret itself.
 */
export async function greet(connection, fingerprint, seat, secret) {
  if (!seat || "token" in seat) {
    const refusal = await prove(connection, fingerprint, seat?.id ?? null, seat?.token ?? secret);
    if (!refusal) return null;
    if (!seat || refusal.error !== "sealed_copy" || !isNaming(refusal.naming)) throw asFailure(refusal);
    seat = forHeir(seat, refusal.naming);
  }
  const refusal = await prove(connection, fingerprint, `heir:${seat.id}:${seat.naming}`, seat.door);
  if (refusal) throw asFailure(refusal);
  return seat;
}

/**
 * Derives what a seat shows to the heir of one naming, which is of no use at any other host.
 * @param {TokenSeat} seat
 * @param {string} naming
 * @returns {HeirSeat}
 */
export function forHeir({ id, token }, naming) {
  return {
    id,
    naming,
    door: derive(token, `peerlobby 2 door ${naming}`),
    unlock: derive(token, `peerlobby 2 unlock ${naming}`),
  };
}

/**
 * @param {string} secret
 * @param {string} purpose
 */
export const derive = (secret, purpose) => bytesToHex(sign(utf8ToBytes(secret), purpose));

/** @param {unknown} naming */
export const isNaming = (naming) => typeof naming === "string" && NAMING.test(naming);

/**
 * @param {Connection} connection
 * @param {string} fingerprint
 * @param {string | null} claim
 * @param {string} password
 * @returns {Promise<any>} The host's refusal, or null once it has proved the password.
 */
async function prove(connection, fingerprint, claim, password) {
  const idA = claim === null ? "code" : `seat:${claim}`;
  const exchange = new Spake2("A", password, idA, `peerlobby:${fingerprint}`);
  connection.send({ protocol: PROTOCOL, share: toBase64(exchange.share), seat: claim });
  const challenge = await connection.receive();
  if (challenge.error) return challenge;
  const key = authentic(() => exchange.finish(fromBase64(challenge.share)));
  connection.send({ proof: toBase64(sign(key, "guest")) });
  const answer = await connection.receive();
  if (answer.error) return answer;
  if (!authentic(() => equalBytes(fromBase64(answer.proof), sign(key, "host")))) throw forged();
  return null;
}

/**
 * @param {Uint8Array} key
 * @param {string} text
 */
const sign = (key, text) => hmac(sha256, key, utf8ToBytes(text));

/** @param {{ error: any, message: unknown }} refusal */
const asFailure = ({ error, message }) =>
  REFUSALS.includes(error) && typeof message === "string" ? new Failure(error, message) : forged();
