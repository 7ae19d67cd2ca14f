// Writes a room's links, and reads what they hold besides the code.

/** @typedef {{locator: string, secret: string}} Code The secret is empty for a public room. */

const IPV4_ORIGIN = /^http:\/\/((?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?=\d)|(?=:))){4}):(\d+)$/;
const PRIVATE = /^(10|192\.168|172\.(1[6-9]|2\d|3[01])|169\.254)\./;
export const SEAT = /&seat=(.*)$/;

/**
 * Reads what another page of the same room has handed on, which is empty for an ordinary link.
 * @param {string} link
 */
export const readSeat = (link) => SEAT.exec(link)?.[1] ?? "";

/** @param {Code} code */
export const formatCode = ({ locator, secret }) => (secret ? `${locator}-${secret}` : locator);

/**
 * @param {string} site
 * @param {Code} code
 * @param {string} seat
 */
export function linkTo(site, { locator, secret }, seat = "") {
  const fragment = secret + (seat && `&seat=${seat}`);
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
