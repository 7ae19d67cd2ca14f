// What this browser keeps for a reload. A browser that refuses to store anything can still play.

import { parse } from "./connection.js";

const PREFIX = "peerlobby.";
const VERSION = 1;
const KEPT_MS = 24 * 60 * 60 * 1000;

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
