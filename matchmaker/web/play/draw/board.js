// A game's boards, and the answers that can be given on them. A grid holds pieces or words.

import { checksum } from "./art.js";
import { button, h } from "./dom.js";
import { asCard, cardsIn, inkOn, longest, look, paint, styled } from "./text.js";
import { holdsCards, textBoard } from "./text-board.js";

/**
 * @import { Ask, Cell, Show, Span } from "../protocol.js"
 * @import { Board, RoomView } from "../view.js"
 * @typedef {(value: string | Cell) => void} Answer
 */

const MAX_SIDE = 100;
const SHAPES = new Map([["X", "cross"], ["O", "ring"], ["#", "block"], ["█", "block"]]);
const DISCS = ["●", "⬤"];
const MARKS = new Map([["X", "red"], ["O", "blue"]]);
const INKS = ["red", "blue", "green", "magenta", "yellow", "cyan"];
const STEPS = new Map([["ArrowUp", [-1, 0]], ["ArrowDown", [1, 0]], ["ArrowLeft", [0, -1]], ["ArrowRight", [0, 1]]]);

/** @param {number} column @returns {string} */
const letters = (column) => (column > 25 ? letters(Math.floor(column / 26) - 1) : "") + String.fromCharCode(97 + (column % 26));

/** A grid made rectangular and bounded, with its labels. @param {Show | undefined} show */
function layOut(show) {
  const given = show?.grid?.slice(0, MAX_SIDE) ?? [];
  const width = Math.min(MAX_SIDE, Math.max(0, ...given.map((row) => row.length)));
  const columns = Array.from({ length: width }, (_, column) => show?.columns?.[column] ?? letters(column));
  const rows = given.map((_, row) => show?.rows?.[row] ?? String(row + 1));
  return { rows, columns, texts: given.map((row) => columns.map((_, column) => row[column]?.trim() ?? "")) };
}

/** @param {RoomView} room @param {Cell} cell */
export function cellName(room, [row, column]) {
  const { rows, columns } = layOut(room.boards.get(null)?.show);
  return (columns[column] ?? letters(column)) + (rows[row] ?? row + 1);
}

/**
 * What the boards themselves offer of a question, so that it needs no button elsewhere: the cells that are
 * on the grid, choices that are its columns, and choices that are cards in a hand.
 * @param {RoomView} room
 */
export function offered({ ask, boards }) {
  const { rows, columns } = layOut(boards.get(null)?.show);
  const choices = ask?.choices ?? [];
  const cells = ask?.cells?.filter(([row, column]) => row in rows && column in columns) ?? [];
  const byColumn = !ask?.cells && choices.length > 0 && choices.every((choice) => columns.includes(choice));
  const cards = choices.filter(asCard);
  const lines = cards.length ? [...boards.values()].flatMap(({ show }) => (show.text && holdsCards(show.text) ? show.text.split("\n") : [])) : [];
  const hand = lines.reverse().find((line) => cards.every((choice) => cardsIn(line).some((card) => card.text === choice)));
  return { cells, byColumn, hand, choices: byColumn ? choices : hand ? cards : [] };
}

/** @param {RoomView} room @param {Answer} answer @param {import("./dom.js").Child} story It comes before the lesser grids, where they do not fit side by side. */
export function boards(room, answer, story) {
  const all = [...room.boards.values()].filter(({ show }) => show.grid?.length || show.text || show.caption);
  all.sort((a, b) => rank(a.show) - rank(b.show));
  const offer = offered(room);
  const grids = all.filter(({ show }) => show.grid).length;
  const figures = all.map((board) => {
    const { show } = board;
    return h(
      "figure.board",
      { key: JSON.stringify(show.name), class: [show.grid ? "gridded" : "worded", show.name !== null && "named"] },
      show.name && !show.caption && h("h2", {}, show.name),
      show.grid ? grid(board, show.name === null ? offer : null, room, answer) : textBoard(room, show, offer, answer),
      show.caption && h("figcaption", {}, styled(show.caption, show.styles.caption)),
    );
  });
  return h("div.boards", { key: "boards", class: grids > 1 && "several" }, figures, story);
}

/** The board that is played on comes first, and other grids last. @param {Show} show */
const rank = (show) => (show.name === null ? 0 : show.grid ? 2 : 1);

/** @param {Board} board @param {ReturnType<typeof offered> | null} offer Null for a board that is only looked at. @param {RoomView} room @param {Answer} answer */
function grid({ show, moved }, offer, room, answer) {
  const { rows, columns, texts } = layOut(show);
  const wordy = texts.flat().some((text) => /[\p{L}\d].*[\p{L}\d].*[\p{L}\d]/u.test(text));
  const isPainted = (/** @type {string} */ place) => show.styles[`grid/${place}`]?.some((span) => paint(span.background));
  const chequered = !wordy && texts.some((cells, row) => cells.some((text, column) => !text && isPainted(`${row}/${column}`)));
  const labelled = !wordy || Boolean(show.rows ?? show.columns);
  const open = new Set(offer?.cells.map((cell) => cell.join("/")));
  const picked = offer && !room.ask && Array.isArray(room.answered?.value) && room.answered.value.join("/");
  const [first = "0/0"] = open;

  /** @param {number} row @param {number} column */
  function cell(row, column) {
    const place = `${row}/${column}`;
    const text = texts[row][column];
    const spans = show.styles[`grid/${place}`] ?? [];
    const value = open.has(place) ? /** @type {Cell} */ ([row, column]) : offer?.byColumn && offer.choices.find((choice) => choice === columns[column]);
    const background = spans.find((span) => paint(span.background));
    const colours = [spans.find((span) => paint(span.color))?.color, background && `on ${background.background}`];
    const said = [text || "empty", ...colours.filter((colour) => colour && !colour.includes("#"))].join(" ");
    const props = {
      class: [open.has(place) && "open", moved.has(place) && "moved", picked === place && "picked", background && "painted"],
      style: { ...look(background), "--letters": String(longest(text.split(" "))) },
      "aria-label": `${columns[column]}${rows[row]}, ${said}${moved.has(place) ? ", last move" : ""}`,
    };
    const content = text && (wordy ? h("span", {}, styled(show.grid?.[row][column] ?? "", spans)) : piece(text, spans, chequered));
    if (!offer) return h("div.cell", { ...props, role: "img" }, content);
    const state = { "aria-disabled": !value && "true", tabindex: place === first ? 0 : -1, "data-place": place };
    return button(".cell", content, () => value && answer(value), { ...props, ...state });
  }

  const heads = columns.map((label) =>
    offer?.byColumn && offer.choices.includes(label)
      ? button(".label.column", label, () => answer(label))
      : h("span.label", { "aria-hidden": "true" }, label),
  );
  const body = rows.flatMap((label, row) => [
    labelled && h("span.label", { "aria-hidden": "true" }, label),
    ...columns.map((_, column) => cell(row, column)),
  ]);
  const style = {
    "--rows": String(rows.length),
    "--columns": String(columns.length),
    "--letters": String(longest(texts.flat().flatMap((text) => text.split(" ")))),
    "--margin": labelled ? `${0.4 + 0.45 * Math.min(12, longest(rows))}rem` : "0rem",
  };
  const kinds = [wordy && "wordy", chequered && "chequered", labelled && "labelled", Math.max(rows.length, columns.length) > 7 && "dense", open.size * 2 < texts.flat().length && "few"];
  const props = { class: kinds, style, role: "group", "aria-label": show.name ?? "Board", onkeydown: steer };
  return h("div.scroller", { tabindex: !offer && 0 }, h("div.grid", props, labelled && [h("span"), ...heads], body));
}

/** A letter that the game coloured is a counter. Any other takes a colour from its own text, so that all screens agree. @param {string} text @param {Span[]} spans @param {boolean} chequered Backgrounds are the squares' own. */
function piece(text, spans, chequered) {
  const span = spans.find((each) => paint(each.color));
  const colour = paint(span?.color);
  const letter = /^\p{L}$/u.test(text);
  const props = { key: `${text} ${colour}` };
  if (DISCS.includes(text) || (colour && letter && (chequered || !span?.background))) {
    const style = colour && { background: colour, color: inkOn(colour) };
    return h("span.piece.disc", { ...props, style }, letter && text);
  }
  const own = letter && !spans.length && (MARKS.get(text) ?? INKS[checksum(text) % INKS.length]);
  // Black and white pieces keep their true colours, which must not swap in the dark.
  const solid = span?.color === "black" || span?.color === "white";
  const color = own ? `var(--${own})` : solid ? colour : look(span).color;
  const kinds = [SHAPES.get(text), solid && "solid", /^[.·_~-]$/.test(text) && "blank", longest([text]) > 1 && "pair"];
  return h("span.piece", { ...props, class: kinds, style: { color } }, !SHAPES.has(text) && text);
}

/** @param {KeyboardEvent} event */
function steer(event) {
  const step = STEPS.get(event.key);
  const from = /** @type {HTMLElement} */ (event.target);
  if (!step || !from.dataset.place) return;
  event.preventDefault();
  const place = from.dataset.place.split("/").map((at, axis) => Number(at) + step[axis]).join("/");
  /** @type {HTMLElement | null | undefined} */ (from.parentElement?.querySelector(`[data-place="${place}"]`))?.focus();
}
