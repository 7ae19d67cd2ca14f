// Keeps a seat or a key for a reload. A browser that refuses to store anything can still play.

import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { parse } from "./connection.js";
import { derive } from "./handshake.js";

const PREFIX = "peerlobby.";
const VERSION = 1;
const KEPT_MS = 24 * 60 * 60 * 1000;
const DEVICE_SECRET_BYTES = 16;

/**
 * @param {string} name
 * @returns {any} Null when nothing is kept.
 */
export function load(name) {
  try {
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
      if (parse(localStorage.getItem(key))?.expires < Date.now()) localStorage.removeItem(key);
    }
    const kept = parse(localStorage.getItem(PREFIX + name));
    return kept?.version === VERSION ? kept.value : null;
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {unknown} value Null forgets it.
 */
export function save(name, value) {
  const kept = { version: VERSION, expires: Date.now() + KEPT_MS, value };
  try {
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify(kept));
  } catch {
    // Storage is full or turned off.
  }
}

/**
 * Returns what tells this browser apart in one room. No two rooms' hosts can match theirs up.
 * @param {string} locator
 */
export function deviceFor(locator) {
  const secret = String(load("device") ?? bytesToHex(randomBytes(DEVICE_SECRET_BYTES)));
  save("device", secret);
  return derive(secret, `peerlobby 2 device ${locator}`);
}
