// Reads a room's code as people really type and paste it. peer/codes.py does the same for `peer join`, and one
// table of examples holds the two together. Safari 15 has no lookbehind, so these patterns use none.

import { Failure } from "./connection.js";
import { SEAT } from "./link.js";

/** @import { Code } from "./link.js" */

const HALF = 4;
const MAX_TYPED = 1000;
const STRAY = /[^0-9BCDFGHJKMNPQRSTVWXYZ]/u;
/** A mail scanner or a redirect holds the link as a parameter of its own, escaped once or twice. */
const ESCAPED_PUNCTUATION = /%(?:25)*(23|2F|3A|3F|5B|5D)/gi;
/** What follows `/j/` is the locator, perhaps a query, and the secret. */
const LINK = /\/j\/([a-z\d]*)\/?(?:\?[^\s#]*(?=#))?(?:(?:\\?#\s*|[-*]|%20)([a-z\d]+))?/gi;
const ADDRESS = /-at[\s=]+[^\w[]?(?:\[[^\s\]]+\]|[\w.-]+):\d+/g;
const LABEL = /^[^\p{L}\p{N}]*(?:(?:peer|join|room|code)[\s:]+)+/iu;
/** The forms that a code has among other words, the least mistakable first. */
const IN_PROSE = ["____[-#]____", "________", "____ ____", "____"].map((form) => {
  const code = form.replaceAll("_", "[A-Z\\d]");
  return new RegExp(`(?:^|[^-./A-Z\\d]|(?:^|[^A-Z\\d])[-./])(?=(${code})(?![-./]?[A-Z\\d]))`, "g");
});

/** @param {string} text */
const characters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").toUpperCase();
/** @param {string} text */
const withoutLookAlikes = (text) => text.replace(/O/g, "0").replace(/[IL]/g, "1");
/** @param {string} message */
const badCode = (message) => new Failure("bad_code", message);

/**
 * @param {string} pasted A code, a link or a `peer join` line, alone or within a message.
 * @returns {Code}
 */
export function readCode(pasted) {
  const typed = pasted.replace(SEAT, "");
  if (typed.length > MAX_TYPED) throw badCode("This has more than 1,000 characters. Give only the code.");
  const plain = typed
    .replace(/\p{Cf}/gu, "")
    .normalize("NFKC")
    .replace(/[\u2010-\u2015\u2212\u30fc]/g, "-")
    .replace(ESCAPED_PUNCTUATION, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const links = [...plain.matchAll(LINK)].map(([, locator, secret = ""]) => characters(locator + secret));
  // A link often comes twice, as a label that may be cut short and as its target.
  const whole = links.filter((link) => !links.some((other) => other !== link && other.startsWith(link)));
  if (whole.length) return only(whole);

  const text = plain.replace(ADDRESS, "").replace(LABEL, "");
  const all = characters(text);
  if (all.length <= 2 * HALF + 1 && /^\w*$/.test(all)) return read(all);
  for (const form of IN_PROSE) {
    const found = [...text.toUpperCase().matchAll(form)].map(([, each]) => each).filter(standsOut);
    if (found.length) return only(found);
  }
  if (all.length <= 3 * HALF) return read(all);
  throw badCode("There is no code in this. A code looks like K7MQ-4XPD.");
}

/**
 * Whether this could be a code, and is neither a word nor a number.
 * @param {string} candidate
 */
function standsOut(candidate) {
  const groups = candidate.split(/[-# ]/);
  const isWord = (/** @type {string} */ group) => !/\d/.test(group) && STRAY.test(group);
  const readsAsWords = candidate.includes(" ") ? groups.some(isWord) : groups.every(isWord);
  return !STRAY.test(withoutLookAlikes(groups.join(""))) && !/^\d{4}/.test(candidate) && !readsAsWords;
}

/** @param {string[]} candidates */
function only(candidates) {
  const [first, ...others] = candidates.map(read);
  if (others.some(({ locator, secret }) => locator !== first.locator || secret !== first.secret))
    throw badCode("There is more than one code in this. Give only the one that you want.");
  return first;
}

/** @param {string} text */
function read(text) {
  const code = withoutLookAlikes(characters(text));
  if (code.length !== HALF && code.length !== 2 * HALF)
    throw badCode(
      `A code has 8 characters, like K7MQ-4XPD, or 4 for a public room. This has ${code.length}.`,
    );
  const stray = STRAY.exec(code);
  if (stray) throw badCode(`No code has the character ${stray[0]} in it. Check it with the host.`);
  if (/^\d{4}$/.test(code))
    throw new Failure(
      "engine_code",
      "Four digits are the code of a game made with another engine, such as Godot. Type it into that game.",
    );
  return { locator: code.slice(0, HALF), secret: code.slice(HALF) };
}
