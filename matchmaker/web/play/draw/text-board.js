// A board that came as text, drawn as what it looks like: sentences, a list, a table, a drawing, or cards.

import { avatar } from "./art.js";
import { button, h } from "./dom.js";
import { cardFace, cardsIn, longest, styled } from "./text.js";

/**
 * @import { Show, Span } from "../protocol.js"
 * @import { RoomView } from "../view.js"
 * @import { Answer } from "./board.js"
 * @import { Card } from "./text.js"
 * @typedef {{ text: string, spans: Span[] }} Line
 * @typedef {"drawing" | "table" | "list" | "lines"} Kind
 */

const RULED = /[|\\\t─-▟]|[-=#_+*~]{3}/;
const WORD = /\p{L}{3}|[\p{Script=Han}\p{Script=Hangul}]/u;
const SPACED_MARKS = /\S {2,}\S|(^| )\S \S \S( |$)/u;
const COLUMN = /\S+( \S+)*/g;
const MAX_TILES = 6;

/** @param {string} text */
export const holdsCards = (text) => cardsIn(text).length > 0 && !RULED.test(text);

/** @param {RoomView} room @param {Show} show @param {{ hand?: string, choices: string[] }} offer @param {Answer} answer */
export function textBoard(room, { text, styles }, offer, answer) {
  // Games show a question for those who watch. Whoever is being asked has it already.
  if (!text || text === room.ask?.prompt) return null;
  const lines = split(text, styles.text ?? []);
  if (holdsCards(text)) {
    const hand = lines.map((line) => line.text).lastIndexOf(offer.hand ?? "\n");
    return h("div.felt", {}, lines.map((line, index) => withCards(line, index === hand ? offer.choices : null, answer)));
  }
  return h("div.text.stack", {}, paragraphs(lines).map((paragraph) => DRAW[paragraph.kind](paragraph.lines, room)));
}

/** @param {string} whole @param {Span[]} spans @returns {Line[]} */
function split(whole, spans) {
  let next = 0;
  return whole.split("\n").map((text) => {
    const from = next;
    next += [...text].length + 1;
    const own = spans.filter(({ start, end }) => start < next && end > from);
    return { text, spans: own.map((span) => ({ ...span, start: span.start - from, end: span.end - from })) };
  });
}

/** Blank lines part them, except within a drawing. @param {Line[]} lines */
function paragraphs(lines) {
  /** @type {{ kind: Kind, lines: Line[], start: number }[]} */
  const found = [];
  let start = 0;
  for (let end = 0; end <= lines.length; end++) {
    if (lines[end]?.text.trim()) continue;
    if (start < end) {
      const kind = kindOf(lines.slice(start, end).map(({ text }) => text));
      if (kind === "drawing" && found.at(-1)?.kind === kind) start = found.pop()?.start ?? start;
      found.push({ kind, lines: lines.slice(start, end), start });
    }
    start = end + 1;
  }
  return found;
}

/** When in doubt it is a drawing, which keeps every character in its place. @param {string[]} texts @returns {Kind} */
function kindOf(texts) {
  const widths = new Set(texts.map((text) => text.match(COLUMN)?.length));
  const indents = new Set(texts.map((text) => text.search(/\S/)));
  const block = texts.length > 1 && texts.every((text) => text.length === texts[0].length) && /^ *\S*[^\p{L}\d\s]\S*$/mu.test(texts.join("\n"));
  if (block || widths.size > 1 || texts.some((text) => RULED.test(text) || (SPACED_MARKS.test(text) && !WORD.test(text)))) return "drawing";
  if (!widths.has(1)) return "table";
  if (indents.size > 1) return "drawing";
  return indents.has(0) ? "lines" : "list";
}

/** @type {Record<Kind, (lines: Line[], room: RoomView) => import("./dom.js").Child>} */
const DRAW = {
  // It never wraps. It shrinks to fit, and past that it scrolls.
  drawing(lines) {
    const style = { "--letters": String(longest(lines.map(({ text }) => text))) };
    return h("pre.card.scroller", { style, tabindex: 0 }, lines.flatMap(({ text, spans }) => [...styled(text, spans), "\n"]));
  },
  table: (lines) => h("table.card", {}, h("tbody", {}, lines.map((line) => h("tr", {}, columns(line).map((cell) => h("td", {}, cell)))))),
  list(lines, { ask }) {
    if (ask?.choices?.every((choice) => lines.some(({ text }) => text.trim() === choice))) return null;
    const tiles = lines.length > 1 && lines.length <= MAX_TILES && lines.every(({ spans }) => !spans.length);
    const long = longest(lines.map(({ text }) => text.trim())) > 16;
    return h("ul.choices.listed", { class: [tiles && "tiles", long && "long"] }, lines.map((line) => h("li.choice", { dir: "auto" }, h("span", {}, columns(line)[0]))));
  },
  lines(lines, { state }) {
    const names = [...(state?.players ?? [])].sort((a, b) => b.length - a.length);
    const people = lines.map(({ text }) => names.find((name) => text.startsWith(name)) ?? "");
    if (lines.length > 2 && people.every(Boolean)) {
      const chips = lines.map(({ text, spans }, index) => h("li.row", {}, avatar(people[index], state?.bots.includes(people[index])), h("span", {}, styled(text, spans))));
      return h("ul.roster", {}, chips);
    }
    const brief = lines.length === 1 && lines[0].text.length < 200;
    return h(brief ? "div.brief" : "div.card", {}, lines.map(({ text, spans }) => h("p", { dir: "auto" }, styled(text, spans))));
  },
};

/** The stretches of a line between runs of spaces. @param {Line} line */
function columns({ text, spans }) {
  return [...text.matchAll(COLUMN)].map(({ 0: words, index }) => {
    const start = [...text.slice(0, index)].length;
    return styled(text, spans, start, start + [...words].length);
  });
}

/** @param {Line} line @param {string[] | null} playable @param {Answer} answer */
function withCards({ text: line, spans }, playable, answer) {
  /** Cards with only commas or spaces between them are one hand. @type {Card[][]} */
  const hands = [];
  for (const card of cardsIn(line)) {
    const last = hands.at(-1);
    if (last && /^[\s,]*$/.test([...line].slice(last.at(-1)?.end, card.start).join(""))) last.push(card);
    else hands.push([card]);
  }
  /** @param {Card} card */
  const held = (card) =>
    playable?.includes(card.text)
      ? button(".held", cardFace(card), () => answer(card.text), { key: card.text, "aria-label": card.text })
      : h("span.held", { key: card.text, role: "img", "aria-label": card.text }, cardFace(card));
  let at = 0;
  const pieces = hands.flatMap((cards) => {
    const words = h("span", {}, styled(line, spans, at, cards[0].start));
    at = cards[cards.length - 1].end;
    return [words, h("span.hand", { class: [playable && "playing", cards.length > 2 && "wide"] }, cards.map(held))];
  });
  return h("div", { class: hands.length > 0 && "dealt" }, pieces, at < [...line].length && h("span", {}, styled(line, spans, at)));
}
