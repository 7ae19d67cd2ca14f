// Decides where each answer to the open question is given: on the grid, in a hand of cards, or by a button.

import { placeOf } from "../../match.js";

/**
 * @import { Candidate } from "../../answering.js"
 * @import { MatchView } from "../../match.js"
 * @import { Ask, Cell, Move, Part, Show } from "../../protocol.js"
 */

/**
 * @typedef {object} Offers
 * @property {Set<string>} cells The places on the grid that can be picked.
 * @property {Map<string, string[]>} moves For each piece's place, where it can go.
 * @property {Map<string, number>} columns The choices that are the grid's columns, by label.
 * @property {Part | undefined} hand The cards among which some choices are.
 * @property {(number | undefined)[]} cards For each of those cards, the choice that it is.
 * @property {{ text: string, candidate: Candidate }[]} buttons The answers that are on no board.
 * @property {Move[]} unseenMoves Moves that leave the grid, and so need buttons too.
 */

const MAX_SIDE = 100;

/**
 * @param {number} column
 * @returns {string}
 */
const columnLabel = (column) =>
  (column > 25 ? columnLabel(Math.floor(column / 26) - 1) : "") + String.fromCharCode(97 + (column % 26));

/**
 * The labels of a grid's rows and columns, which also make it rectangular and bounded.
 * @param {Show | undefined} show
 */
export function labelsOf(show) {
  const grid = show?.grid?.slice(0, MAX_SIDE) ?? [];
  const length = Math.min(MAX_SIDE, Math.max(0, ...grid.map((row) => row.length)));
  return {
    rows: grid.map((_, row) => show?.rows?.[row] ?? String(row + 1)),
    columns: Array.from({ length }, (_, column) => show?.columns?.[column] ?? columnLabel(column)),
  };
}

/**
 * @param {MatchView} match
 * @param {Cell} cell
 */
export function cellName(match, [row, column]) {
  const { rows, columns } = labelsOf(match.boards.get(null)?.show);
  return (columns[column] ?? columnLabel(column)) + (rows[row] ?? row + 1);
}

/** @param {MatchView} match */
export const partsOf = (match) => [...match.boards.values()].flatMap(({ show }) => show.parts ?? []);

/**
 * @param {MatchView} match
 * @returns {Offers}
 */
export function offersOf(match) {
  const { ask } = match;
  const choices = ask?.choices ?? [];
  const { rows, columns } = labelsOf(match.boards.get(null)?.show);
  /** @param {Cell} cell */
  const isOnGrid = ([row, column]) => row in rows && column in columns;
  const cells = ask?.cells?.filter((cell) => Math.min(...cell) >= 0) ?? [];

  /** @type {Offers["moves"]} */
  const moves = new Map();
  for (const [from, to] of ask?.moves?.filter((move) => move.every(isOnGrid)) ?? [])
    moves.set(placeOf(from), [...(moves.get(placeOf(from)) ?? []), placeOf(to)]);

  // Many games ask for a column by its label, and these are best played by tapping the column.
  const areColumns =
    !(ask?.cells || ask?.moves || ask?.many) && choices.every((text) => columns.includes(text));
  const { hand, cards } = handOf(match);
  return {
    cells: new Set(cells.filter(isOnGrid).map(placeOf)),
    moves,
    columns: new Map(areColumns ? choices.map((text, index) => [text, index]) : []),
    hand,
    cards,
    buttons: [
      ...cells
        .filter((cell) => !isOnGrid(cell))
        .map((cell) => ({ text: cellName(match, cell), candidate: placeOf(cell) })),
      ...choices
        .map((text, candidate) => ({ text, candidate }))
        .filter(({ candidate }) => !areColumns && !cards.includes(candidate)),
    ],
    unseenMoves: ask?.moves?.filter((move) => !move.every(isOnGrid)) ?? [],
  };
}

/**
 * The hand is the set of cards that holds the most choices. In a tie it is the later one, since games show a pile
 * before the hand.
 * @param {MatchView} match
 */
function handOf(match) {
  /** @type {Pick<Offers, "hand" | "cards">} */
  let best = { hand: undefined, cards: [] };
  let most = 1;
  for (const part of partsOf(match)) {
    if (part.type !== "cards" || !match.ask) continue;
    const cards = choicesAmong(part.cards, match.ask);
    const count = cards.filter((choice) => choice !== undefined).length;
    if (count < most) continue;
    best = { hand: part, cards };
    most = count;
  }
  return best;
}

/**
 * When several are to be picked, two cards that look alike are two choices.
 * @param {string[]} cards
 * @param {Ask} ask
 */
function choicesAmong(cards, { choices, many }) {
  /** @type {(string | null)[]} */
  const free = [...(choices ?? [])];
  return cards.map((card) => {
    const choice = free.indexOf(card);
    if (choice < 0) return undefined;
    if (many) free[choice] = null;
    return choice;
  });
}
