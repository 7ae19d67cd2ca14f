// A LAN page dies with its host. This finds the page on which its room goes on, and carries the seat there.
//
// The heir serves that page, and could read whatever is brought to it. So the seat's token stays behind, and the
// values that are derived for that heir go only once a fresh look for the host has failed.

import { parse } from "./connection.js";
import { isTransfer } from "./events.js";
import { forHeir, isNaming } from "./handshake.js";
import { firstToAnswer, lookAfresh } from "./hosts.js";
import { isLanPage, linkTo, readSeat } from "./link.js";

/**
 * @import { Seat } from "./handshake.js"
 * @import { Code } from "./link.js"
 * @import { Unsent } from "./member.js"
 */

/**
 * @typedef {object} Transfer What one page of a room hands to the next, which shares no storage with it.
 * @property {Seat} seat
 * @property {string} device
 * @property {boolean} watch
 * @property {Unsent} unsent
 * @property {boolean} sound
 */

const MAX_HEIRS = 3;
const MAX_ADDRESSES = 6;
/** How long a LAN page waits for the heir's own page, before it also tries the directory's. */
const HEIR_NEARBY_MS = 6000;

export class Heirs {
  /**
   * Where the host lists the room.
   * @type {string | null}
   */
  directory = null;
  /**
   * The latest heir comes first. One who was replaced may be hosting all the same.
   * @type {{ pages: string[], naming: string }[]}
   */
  #named = [];

  /** @param {{ hosts: string[], page_port: number | null, naming: string }} address */
  note({ hosts, page_port, naming }) {
    const pages = hosts
      .slice(0, MAX_ADDRESSES)
      .map((host) => `http://${host}:${page_port}`)
      .filter((page) => isLanPage(page, location.hostname));
    if (!pages.length || !isNaming(naming)) return;
    const others = this.#named.filter((heir) => heir.pages[0] !== pages[0]);
    this.#named = [{ pages, naming }, ...others].slice(0, MAX_HEIRS);
  }

  /**
   * Lists where the room may have gone.
   * @param {number} adrift For how many milliseconds the host has been lost.
   */
  otherSites(adrift) {
    const { directory } = this;
    const nearby = this.#named.flatMap(({ pages }) => pages).filter((page) => page !== location.origin);
    const isSafe = directory && (directory.startsWith("https://") || isLanPage(directory, location.hostname));
    return isSafe && adrift > HEIR_NEARBY_MS ? [...nearby, directory] : nearby;
  }

  /**
   * Returns the site to go to and the seat to take there, or null while this page had better stay.
   * @param {Code} code
   * @param {Seat} seat
   * @param {number} adrift For how many milliseconds the host has been lost.
   */
  async findNextPage(code, seat, adrift) {
    if (!("token" in seat)) return null;
    const began = Date.now();
    const site = await firstToAnswer(this.otherSites(adrift), code);
    if (!site) return null;
    const roundTripMs = (Date.now() - began) / 2; // It took one to connect, and one to ask.
    const host = await lookAfresh(code, seat, { path: "lan", roundTripMs });
    host?.connection.close();
    if (host) return null;
    const heir = this.#named.find(({ pages }) => pages.includes(site));
    return { site, seat: heir ? forHeir(seat, heir.naming) : seat };
  }
}

/**
 * The transfer travels in the fragment, which a browser sends to no server.
 * @param {string} site
 * @param {Code} code
 * @param {Transfer} transfer
 */
export const transferLink = (site, code, transfer) =>
  linkTo(site, code, encodeURIComponent(JSON.stringify(transfer)));

/**
 * @param {string} link
 * @returns {Transfer | null}
 */
export function readTransfer(link) {
  try {
    const transfer = parse(decodeURIComponent(readSeat(link)));
    return isTransfer(transfer) ? transfer : null;
  } catch {
    return null; // The link was cut in the middle of an escape.
  }
}
