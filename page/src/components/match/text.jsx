// A game's text, in the colours that the game gave it, with each insertion in its own direction.

import { useRoom } from "../context.js";
import { classes } from "../controls.jsx";

/**
 * @import { ComponentChildren } from "preact"
 * @import { Span } from "../../protocol.js"
 */

const PAINTS = new Map(
  Object.entries({
    black: "#22212e",
    red: "#d92d43",
    green: "#1a8046",
    yellow: "#ffcb3d",
    blue: "#2563d9",
    magenta: "#b332b0",
    cyan: "#4fd3e3",
    white: "#fffdf7",
    gray: "#6d6b80",
  }),
);
const NEUTRALS = new Map([
  ["black", "ink"],
  ["white", "ink"],
  ["gray", "faint"],
]);

const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc]";
const IS_RIGHT_TO_LEFT = new RegExp(RIGHT_TO_LEFT);
const RIGHT_TO_LEFT_PHRASE = new RegExp(`(${RIGHT_TO_LEFT}(?:\\P{L}*${RIGHT_TO_LEFT})*(?: \\d+)?)`, "u");
/** One of these in a player's answer would turn the rest of the game's sentence round. */
const DIRECTION_OVERRIDES = /[\u202a-\u202e]/g;
const JOINED_TO_A_LETTER = /\u200d.|\p{M}|\p{Emoji_Modifier}/gu;
/** A phone would otherwise draw a suit as an emoji. */
export const AS_TEXT = "\uFE0E";

/**
 * How many letters the longest text has, as a reader would count them.
 * @param {string[]} texts
 */
export const longest = (texts) =>
  texts.reduce((most, text) => Math.max(most, [...text.replace(JOINED_TO_A_LETTER, "")].length), 0);

/**
 * The span that covers the whole of a text, if one does.
 * @param {string} text
 * @param {Span[]} [spans]
 */
export const wholeSpan = (text, spans) =>
  spans?.find(({ start, end }) => start <= 0 && end >= [...text].length);

/**
 * A colour as the game meant it, or nothing for one that is unknown.
 * @param {string | null | undefined} colour
 */
export const paint = (colour) =>
  colour && /^#[\da-f]{6}$/i.test(colour) ? colour : PAINTS.get(colour ?? "");

/**
 * Black or white, whichever is easier to read on this background.
 * @param {string} background
 */
export function inkOn(background) {
  const [red, green, blue] = [1, 3, 5].map((at) => (parseInt(background.slice(at, at + 2), 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 ? "#000" : "#fff";
}

/**
 * Text on the page's own background takes the shade of its colour that can be read there.
 * @param {Span} [span]
 */
export function spanStyle(span) {
  const colour = paint(span?.color);
  const background = paint(span?.background);
  const named = span?.color ?? "";
  const shade = PAINTS.has(named)
    ? `var(--${NEUTRALS.get(named) ?? named})`
    : `color-mix(in oklab, ${colour} 55%, var(--ink))`;
  return {
    color: background ? (colour ?? inkOn(background)) : colour && shade,
    backgroundColor: background,
    fontWeight: span?.bold ? "800" : undefined,
  };
}

/**
 * Draws a text with its spaces and lines. A line runs in the direction of the game's own first word. A span, or
 * a phrase in the other direction, is isolated, so that the numbers and stops around it keep their places.
 * @param {{ text: string, spans?: Span[] }} props
 */
export function StyledText({ text, spans = [] }) {
  const { players } = useRoom().state;
  const letters = [...text];
  /** @type {ComponentChildren[]} */
  const pieces = [];
  let firstLetter = "";

  /** @type {(start: number, end?: number) => string} */
  const stretch = (start, end) => letters.slice(start, end).join("").replace(DIRECTION_OVERRIDES, "");
  /** @param {string} plain */
  function addPlain(plain) {
    for (const line of plain.split(/(\n)/)) {
      const name = players.find((player) => line.startsWith(player)) ?? "";
      firstLetter = line === "\n" ? "" : firstLetter || (/\p{L}/u.exec(line.slice(name.length))?.[0] ?? "");
      const phrases = IS_RIGHT_TO_LEFT.test(firstLetter) ? [line] : line.split(RIGHT_TO_LEFT_PHRASE);
      pieces.push(phrases.map((phrase, index) => (index % 2 ? <bdi>{phrase}</bdi> : phrase)));
    }
  }

  let at = 0;
  for (const span of [...spans].sort((a, b) => a.start - b.start)) {
    const start = Math.max(at, span.start);
    const end = Math.min(span.end, letters.length);
    if (!(start < end)) continue;
    addPlain(stretch(at, start));
    pieces.push(
      span.card ? (
        <bdi class={classes("chip", span.color === "red" && "red")}>{stretch(start, end) + AS_TEXT}</bdi>
      ) : (
        <bdi class={classes(paint(span.background) && "painted")} style={spanStyle(span)}>
          {stretch(start, end)}
        </bdi>
      ),
    );
    at = end;
  }
  addPlain(stretch(at));
  return <span class="words">{pieces}</span>;
}
