// A game's text with its colours, and the playing cards that it names.

import { h } from "./dom.js";

/**
 * @import { Span } from "../protocol.js"
 * @import { Child } from "./dom.js"
 * @typedef {{ text: string, rank: string, suit: string, start: number, end: number }} Card
 */

const PAINTS = new Map(Object.entries({
  black: "#22212e", red: "#d92d43", green: "#1a8046", yellow: "#ffcb3d", blue: "#2563d9",
  magenta: "#b332b0", cyan: "#4fd3e3", white: "#fffdf7", gray: "#6d6b80",
}));
const NEUTRALS = new Map([["black", "ink"], ["white", "ink"], ["gray", "faint"]]);
const SUITS = new Map([["c", "♣"], ["d", "♦"], ["h", "♥"], ["s", "♠"], ["♧", "♣"], ["♢", "♦"], ["♡", "♥"], ["♤", "♠"]]);
const CARD = /\b(10|[2-9TJQKA]) ?([♠-♧]\uFE0F?|(?:of )?(?:clubs|diamonds|hearts|spades)\b)/g;

/** @param {string[]} texts */
export const longest = (texts) => texts.reduce((most, text) => Math.max(most, [...text].length), 0);

/** A colour as the game meant it, or nothing for one that is unknown. @param {string | null | undefined} colour */
export const paint = (colour) => (colour && /^#[\da-f]{6}$/i.test(colour) ? colour : PAINTS.get(colour ?? ""));

/** Black or white, whichever is easier to read on this. @param {string} background */
export function inkOn(background) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(background.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}

/** Text on the page's own background takes the shade of its colour that can be read there. @param {Span} [span] */
export function look(span) {
  const colour = paint(span?.color);
  const background = paint(span?.background);
  const named = span?.color ?? "";
  const shade = PAINTS.has(named) ? `var(--${NEUTRALS.get(named) ?? named})` : `color-mix(in oklab, ${colour} 55%, var(--ink))`;
  return {
    color: background ? (colour ?? inkOn(background)) : colour && shade,
    "background-color": background,
    "font-weight": span?.bold ? "800" : undefined,
  };
}

/** The part of a text between two code points, in its spans. @param {string} text @param {Span[]} [spans] @returns {Child[]} */
export function styled(text, spans = [], from = 0, to = Infinity) {
  const letters = [...text];
  const pieces = [];
  let at = from;
  for (const span of [...spans].sort((a, b) => a.start - b.start)) {
    const start = Math.max(at, span.start);
    const end = Math.min(span.end, to, letters.length);
    if (!(start < end)) continue;
    const words = letters.slice(start, end).join("");
    const props = { style: look(span), class: paint(span.background) ? "painted" : /^#+$/.test(words) && "bar" };
    pieces.push(letters.slice(at, start).join(""), h("span", props, words));
    at = end;
  }
  return [...pieces, letters.slice(at, to).join("")];
}

/** Cards as people write them: `10 hearts`, `Q of spades`, `A♣`. Places count code points. @param {string} text @returns {Card[]} */
export function cardsIn(text) {
  return [...text.matchAll(CARD)].map(({ 0: whole, 1: rank, 2: suit, index }) => {
    const start = [...text.slice(0, index)].length;
    const initial = suit.replace("of ", "")[0];
    return { text: whole, rank, suit: SUITS.get(initial) ?? initial, start, end: start + whole.length };
  });
}

/** Whether a choice has a colour of its own, which a tile of another would contradict. @param {string} text */
export const namesColour = (text) => /\b(red|blue|green|yellow|purple|orange|pink|black|white|clubs|diamonds|hearts|spades)\b/i.test(text);

/** The card that a whole text names, if it does. @param {string} text */
export const asCard = (text) => cardsIn(text).find((card) => card.text === text);

/** @param {Card} card */
export function cardFace({ rank, suit }) {
  const pip = `${suit}\uFE0E`;
  const props = { class: "♥♦".includes(suit) && "red", "aria-hidden": "true" };
  return h("span.playing-card", props, h("b", {}, rank), h("small", {}, pip), h("i", {}, pip));
}
