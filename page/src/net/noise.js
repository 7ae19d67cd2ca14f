// Noise_NX_25519_ChaChaPoly_SHA256, for either role, which takes the place of TLS in a browser.
//
//   guest: e
//   host:  e, ee, s, es
//
// The host sends its key as it would send a certificate. Nobody vouches for that key: the handshake that follows
// binds the password to its fingerprint. The names here are those of the Noise specification, revision 34.

import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { Failure } from "./connection.js";

/**
 * @import { Stream } from "./connection.js"
 * @typedef {{ secretKey: Uint8Array, publicKey: Uint8Array }} KeyPair
 * @typedef {Stream & { fingerprint: string }} SecureStream The fingerprint is of the host's key, at both ends.
 */

/** It is exactly as long as a hash, so it needs no padding. */
const NAME = "Noise_NX_25519_ChaChaPoly_SHA256";
const PROLOGUE = utf8ToBytes("peerlobby 2");
const KEY_BYTES = 32;
const TAG_BYTES = 16;
const MAX_PLAINTEXT = 65535 - TAG_BYTES;
/** @type {Uint8Array} */
const EMPTY = new Uint8Array();

/**
 * @param {Uint8Array} secretKey
 * @returns {KeyPair}
 */
export const newKeyPair = (secretKey = randomBytes(KEY_BYTES)) => ({
  secretKey,
  // `getPublicKey` may first build a table, which costs a phone more than one key saves by it.
  publicKey: x25519.scalarMult(secretKey, x25519.GuBytes),
});

/** @param {Uint8Array} publicKey */
export const fingerprintOf = (publicKey) => bytesToHex(sha256(publicKey));

export const forged = () => new Failure("false_host", "What answered is not this room's host.");

/**
 * @param {Stream} stream
 * @returns {Promise<SecureStream>}
 */
export async function secureAsGuest(stream) {
  const frames = new Frames(stream);
  const { message, finish } = initiate(PROLOGUE, newKeyPair());
  frames.send(message);
  const reply = await frames.receive();
  const { hostKey, session } = authentic(() => finish(reply));
  return transport(frames, session, hostKey);
}

/**
 * @param {Stream} stream
 * @param {KeyPair} keyPair
 * @returns {Promise<SecureStream>}
 */
export async function secureAsHost(stream, keyPair) {
  const frames = new Frames(stream);
  const opening = await frames.receive();
  const { message, session } = authentic(() => respond(PROLOGUE, newKeyPair(), keyPair, opening));
  frames.send(message);
  return transport(frames, session, keyPair.publicKey);
}

/**
 * Makes the guest's message. `finish` takes the host's, and throws if that is forged.
 * @param {Uint8Array} prologue
 * @param {KeyPair} ephemeral
 */
export function initiate(prologue, ephemeral, payload = EMPTY) {
  const state = new SymmetricState(prologue);
  state.mixHash(ephemeral.publicKey);
  state.mixHash(payload);
  return {
    message: concatBytes(ephemeral.publicKey, payload),
    finish(/** @type {Uint8Array} */ reply) {
      const hostEphemeral = reply.subarray(0, KEY_BYTES);
      const payloadStart = 2 * KEY_BYTES + TAG_BYTES;
      state.mixHash(hostEphemeral);
      const forKey = state.mixKey(ephemeral, hostEphemeral);
      const hostKey = state.decryptAndHash(forKey, reply.subarray(KEY_BYTES, payloadStart));
      state.decryptAndHash(state.mixKey(ephemeral, hostKey), reply.subarray(payloadStart));
      const [outward, inward] = state.split();
      return { hostKey, session: { outward, inward } };
    },
  };
}

/**
 * Makes the host's answer to the guest's `opening`, and throws if that holds no usable key.
 * @param {Uint8Array} prologue
 * @param {KeyPair} ephemeral
 * @param {KeyPair} keyPair
 * @param {Uint8Array} opening
 */
export function respond(prologue, ephemeral, keyPair, opening, payload = EMPTY) {
  const state = new SymmetricState(prologue);
  const guestEphemeral = opening.subarray(0, KEY_BYTES);
  state.mixHash(guestEphemeral);
  state.mixHash(opening.subarray(KEY_BYTES));
  state.mixHash(ephemeral.publicKey);
  const sealedKey = state.encryptAndHash(state.mixKey(ephemeral, guestEphemeral), keyPair.publicKey);
  const sealedPayload = state.encryptAndHash(state.mixKey(keyPair, guestEphemeral), payload);
  const [inward, outward] = state.split();
  return {
    message: concatBytes(ephemeral.publicKey, sealedKey, sealedPayload),
    session: { outward, inward },
  };
}

class CipherState {
  #key;
  #count = 0n;

  /** @param {Uint8Array} key */
  constructor(key) {
    this.#key = key;
  }

  /** @param {Uint8Array} plaintext */
  encrypt(plaintext, associated = EMPTY) {
    return this.#next(associated).encrypt(plaintext);
  }

  /** @param {Uint8Array} ciphertext */
  decrypt(ciphertext, associated = EMPTY) {
    return this.#next(associated).decrypt(ciphertext);
  }

  /** @param {Uint8Array} associated */
  #next(associated) {
    const nonce = new Uint8Array(12);
    new DataView(nonce.buffer).setBigUint64(4, this.#count++, true);
    return chacha20poly1305(this.#key, nonce, associated);
  }
}

class SymmetricState {
  /** @type {Uint8Array} */
  #hash = utf8ToBytes(NAME);
  #chainingKey = this.#hash;

  /** @param {Uint8Array} prologue */
  constructor(prologue) {
    this.mixHash(prologue);
  }

  /** @param {Uint8Array} data */
  mixHash(data) {
    this.#hash = sha256(concatBytes(this.#hash, data));
  }

  /**
   * Mixes in the secret that these two keys share, and returns the cipher for what follows.
   * @param {KeyPair} ours
   * @param {Uint8Array} theirs
   */
  mixKey(ours, theirs) {
    const [chainingKey, key] = this.#derive(x25519.getSharedSecret(ours.secretKey, theirs));
    this.#chainingKey = chainingKey;
    return new CipherState(key);
  }

  /**
   * @param {CipherState} cipher
   * @param {Uint8Array} plaintext
   */
  encryptAndHash(cipher, plaintext) {
    const ciphertext = cipher.encrypt(plaintext, this.#hash);
    this.mixHash(ciphertext);
    return ciphertext;
  }

  /**
   * @param {CipherState} cipher
   * @param {Uint8Array} ciphertext
   */
  decryptAndHash(cipher, ciphertext) {
    const plaintext = cipher.decrypt(ciphertext, this.#hash);
    this.mixHash(ciphertext);
    return plaintext;
  }

  /** Returns the cipher for what the guest sends, and the one for what the host sends. */
  split() {
    return this.#derive(EMPTY).map((key) => new CipherState(key));
  }

  /** @param {Uint8Array} secret */
  #derive(secret) {
    const keys = hkdf(sha256, secret, this.#chainingKey, EMPTY, 2 * KEY_BYTES);
    return [keys.subarray(0, KEY_BYTES), keys.subarray(KEY_BYTES)];
  }
}

/** Each message follows its length, in two big-endian bytes, because the relay keeps no boundaries. */
class Frames {
  #unread = EMPTY;

  /** @param {Stream} stream */
  constructor(stream) {
    this.stream = stream;
  }

  /** @param {Uint8Array} message */
  send(message) {
    this.stream.write(concatBytes(Uint8Array.of(message.length >> 8, message.length), message));
  }

  async receive() {
    const [high, low] = await this.#take(2);
    return this.#take(high * 256 + low);
  }

  /** @param {number} count */
  async #take(count) {
    while (this.#unread.length < count) this.#unread = concatBytes(this.#unread, await this.stream.read());
    const taken = this.#unread.subarray(0, count);
    this.#unread = this.#unread.subarray(count);
    return taken;
  }
}

/**
 * @param {Frames} frames
 * @param {{ outward: CipherState, inward: CipherState }} session
 * @param {Uint8Array} hostKey
 * @returns {SecureStream}
 */
function transport(frames, { outward, inward }, hostKey) {
  return {
    fingerprint: fingerprintOf(hostKey),
    async read() {
      const message = await frames.receive();
      return authentic(() => inward.decrypt(message));
    },
    write(bytes) {
      for (let start = 0; start < bytes.length; start += MAX_PLAINTEXT)
        frames.send(outward.encrypt(bytes.subarray(start, start + MAX_PLAINTEXT)));
    },
    close: () => frames.stream.close(),
  };
}

/**
 * Runs cryptography on what the other side sent. The libraries throw plain errors at anything forged.
 * @template T
 * @param {() => T} work
 */
export function authentic(work) {
  try {
    return work();
  } catch {
    throw forged();
  }
}
