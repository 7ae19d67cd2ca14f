// Room codes, as they arrive in links that chat apps have damaged and as people type them.

import { Failure } from "./connection.js";

/** @typedef {{locator: string, secret: string}} Code The secret is empty for a public room. */
/** @typedef {{id: string, token: string}} Seat */

const STRAY = /[^0-9BCDFGHJKMNPQRSTVWXYZ]/;
const IPV4_ORIGIN = /^http:\/\/((?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?=\d)|(?=:))){4}):(\d+)$/;
const PRIVATE = /^(10|192\.168|172\.(1[6-9]|2\d|3[01])|169\.254)\./;
const SEAT = /&seat=([\w-]{1,64})\.([\w-]{1,64})$/;

/**
 * @param {string} text A link, a `peer join` line or a code.
 * @returns {Code}
 */
export function readCode(text) {
  const plain = text
    .normalize("NFKC")
    .replace(SEAT, "")
    .replace(/%(?:25)*([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)))
    .replace(/^.*?\/j\/|^\W*peer\s+join\s/is, "")
    .replace(/\?[^#]*/, "");
  let found = "";
  for (const word of plain.match(/[0-9a-z]+/gi) ?? []) if (found.length < 8) found += word;
  found = found.toUpperCase().replace(/O/g, "0").replace(/[IL]/g, "1");
  const stray = STRAY.exec(found);
  if (found.length !== 4 && found.length !== 8) {
    const count = `A code has 8 characters, like K7MQ-4XPD, and this one has ${found.length}.`;
    throw new Failure("bad_code", `${count} Ask for the link again, or type the code.`);
  }
  if (stray) throw new Failure("bad_code", `No code has the character ${stray[0]} in it. Check it with the host.`);
  return { locator: found.slice(0, 4), secret: found.slice(4) };
}

/**
 * The seat that another page of the same room has handed on.
 * @param {string} link
 * @returns {Seat | null}
 */
export function readSeat(link) {
  const found = SEAT.exec(link);
  return found && { id: found[1], token: found[2] };
}

/** @param {Code} code */
export const spell = ({ locator, secret }) => (secret ? `${locator}-${secret}` : locator);

/**
 * @param {string} site
 * @param {Code} code
 * @param {Seat | null} seat
 */
export function linkTo(site, { locator, secret }, seat = null) {
  const fragment = secret + (seat ? `&seat=${seat.id}.${seat.token}` : "");
  return `${site}/j/${locator}${fragment && "#"}${fragment}`;
}

/**
 * Whether a LAN may have this page. Anyone can name one, so a name is refused, and so is a public or
 * loopback address that is not beside our own.
 * @param {string} origin
 * @param {string} here The host name of this page.
 */
export function isLanPage(origin, here) {
  const [, address = "", port] = IPV4_ORIGIN.exec(origin) ?? [];
  const network = (/** @type {string} */ host) => host.replace(/\d+$/, "");
  const local = PRIVATE.test(address) || network(address) === network(here);
  return local && Number(port) >= 1024 && Number(port) <= 65535;
}
