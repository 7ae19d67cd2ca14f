// The initiator of Noise_NK_25519_AESGCM_SHA256, on the browser's own primitives.
// Each message follows its length, in two big-endian bytes, because the relay keeps no boundaries.

import { Failure } from "./connection.js";

/** @import { Stream } from "./connection.js" */
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const NAME = "Noise_NK_25519_AESGCM_SHA256";
const PROLOGUE = "peerlobby browser 1";
const MAX_PLAINTEXT = 65535 - 16;
const NOTHING = new Uint8Array();

const utf8 = (/** @type {string} */ text) => new TextEncoder().encode(text);
const newKeys = async () =>
  /** @type {CryptoKeyPair} */ (await crypto.subtle.generateKey("X25519", false, ["deriveBits"]));

export const canEncrypt = () => newKeys().then(() => true, () => false);

/**
 * @param {Stream} stream
 * @param {Bytes} hostKey
 * @returns {Promise<Stream & {prove(token: string, side: string): Promise<string>}>}
 */
export async function secure(stream, hostKey) {
  let buffer = NOTHING;
  const take = async (/** @type {number} */ count) => {
    while (buffer.length < count) buffer = concat(buffer, await stream.read());
    const taken = buffer.subarray(0, count);
    buffer = buffer.subarray(count);
    return taken;
  };
  const receive = () => take(2).then(([high, low]) => take(high * 256 + low));
  const send = (/** @type {Bytes} */ message) => stream.write(concat([message.length >> 8, message.length], message));

  let hash = concat(utf8(NAME), new Uint8Array(32 - NAME.length));
  let chain = hash;
  const ours = await newKeys();
  const mixHash = async (/** @type {Bytes} */ data) => {
    hash = new Uint8Array(await crypto.subtle.digest("SHA-256", concat(hash, data)));
  };
  const mixKey = async (/** @type {Bytes} */ theirs) => {
    const peer = await crypto.subtle.importKey("raw", theirs, "X25519", false, []).catch(forged);
    const shared = await crypto.subtle.deriveBits({ name: "X25519", public: peer }, ours.privateKey, 256).catch(forged);
    const [next, key] = await hkdf(chain, shared);
    chain = next;
    return cipher(key);
  };

  const ephemeral = new Uint8Array(await crypto.subtle.exportKey("raw", ours.publicKey));
  for (const data of [utf8(PROLOGUE), hostKey, ephemeral]) await mixHash(data);
  const tag = await (await mixKey(hostKey))("encrypt", NOTHING, hash);
  await mixHash(tag);
  send(concat(ephemeral, tag));

  const reply = await receive();
  const [theirs, payload] = [reply.subarray(0, 32), reply.subarray(32)];
  await mixHash(theirs);
  await (await mixKey(theirs))("decrypt", payload, hash);
  await mixHash(payload);
  const [outward, inward] = await Promise.all((await hkdf(chain, NOTHING)).map(cipher));

  // Encryption is asynchronous, and messages must leave in the order of their nonces.
  let sending = Promise.resolve();
  return {
    read: async () => inward("decrypt", await receive()),
    write(bytes) {
      for (let start = 0; start < bytes.length; start += MAX_PLAINTEXT) {
        sending = sending.then(() => outward("encrypt", bytes.subarray(start, start + MAX_PLAINTEXT))).then(send);
      }
    },
    close: () => void sending.then(stream.close),
    async prove(token, side) {
      const key = await crypto.subtle.importKey("raw", utf8(token), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
      const proof = await crypto.subtle.sign("HMAC", key, concat(utf8(side), hash));
      return btoa(String.fromCharCode(...new Uint8Array(proof)));
    },
  };
}

/**
 * @param {Bytes} salt
 * @param {BufferSource} secret
 */
async function hkdf(salt, secret) {
  const key = await crypto.subtle.importKey("raw", secret, "HKDF", false, ["deriveBits"]);
  const bits = await crypto.subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt, info: NOTHING }, key, 512);
  return [new Uint8Array(bits, 0, 32), new Uint8Array(bits, 32)];
}

/** @param {Bytes} secret */
async function cipher(secret) {
  const key = await crypto.subtle.importKey("raw", secret, "AES-GCM", false, ["encrypt", "decrypt"]);
  let nonce = 0n;
  /** @type {(how: "encrypt" | "decrypt", data: Bytes, additionalData?: Bytes) => Promise<Bytes>} */
  return async (how, data, additionalData = NOTHING) => {
    const iv = new DataView(new ArrayBuffer(12));
    iv.setBigUint64(4, nonce++);
    return new Uint8Array(await crypto.subtle[how]({ name: "AES-GCM", iv, additionalData }, key, data).catch(forged));
  };
}

/**
 * @param {ArrayLike<number>} first
 * @param {ArrayLike<number>} second
 */
function concat(first, second) {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** @returns {never} */
export function forged() {
  throw new Failure("false_host", "What answered is not this room's host.");
}
