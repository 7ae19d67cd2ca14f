// A grid of pieces or words, with marks on the cells that can be picked and those that have just changed.

import { placeOf } from "../../match.js";
import { useRoom } from "../context.js";
import { Button, classes } from "../controls.jsx";
import { CardFace, isCard } from "./cards.jsx";
import { moveFocus, useGestures } from "./grid-input.js";
import { labelsOf } from "./offers.js";
import { Piece } from "./piece.jsx";
import { StyledText, longest, paint, spanStyle } from "./text.jsx";

/**
 * @import { Board } from "../../match.js"
 * @import { Answer, Cell, Span } from "../../protocol.js"
 * @import { Offers } from "./offers.js"
 */

const MAX_ROOMY_SIDE = 7;
const MAX_LABEL_LETTERS = 12;
const MAX_PIECE_LETTERS = 2;
/** When no more pieces than this can move, as at a forced capture, they are pointed out. */
const MAX_HINTED_PIECES = 3;

/** @param {{ board: Board, offers: Offers | null }} props With no offers, it is only looked at. */
export function Grid({ board: { show, move }, offers }) {
  const { store, room } = useRoom();
  const { ask, answered } = room.match;
  const { rows, columns } = labelsOf(show);
  const cells = rows.map((_, row) =>
    columns.map((_, column) => ({
      at: /** @type {Cell} */ ([row, column]),
      text: show.grid?.[row][column] ?? "",
      spans: show.styles[`grid/${row}/${column}`] ?? [],
    })),
  );
  const texts = cells.flat().flatMap(({ text, spans }) => (isCard(text, spans) ? [] : text.trim()));
  const wordy = longest(texts) > MAX_PIECE_LETTERS;
  const chequered = !wordy && cells.flat().some(({ text, spans }) => !text.trim() && backgroundOf(spans));
  // A choice that names a column has no button but that column's label, so then even a grid of words needs labels.
  const labelled = !wordy || Boolean(show.rows ?? show.columns ?? offers?.columns.size);
  const { lifted, ticks } = store.answering.draft;
  const targets = offers?.moves.get(lifted) ?? [];
  const picked = ask ? [...ticks, lifted] : placesIn(answered?.value);
  const [firstOpen = "0/0"] = [...(offers?.cells ?? []), ...(offers?.moves.keys() ?? [])];
  const { tap, dragging } = useGestures(offers, columns);

  /** @param {{ at: Cell, text: string, spans: Span[] }} cell */
  function drawCell({ at, text, spans }) {
    const [row, column] = at;
    const place = placeOf(at);
    const background = backgroundOf(spans);
    const isOpen = offers?.cells.has(place);
    const isMovable = offers?.moves.has(place);
    const isTarget = targets.includes(place);
    const isPicked = offers !== null && picked.includes(place);
    const hasMoved = move?.cells.has(place);
    const origin = move?.cells.get(place);
    const shared = {
      class: classes(
        "cell",
        isOpen && "open",
        isMovable && "movable",
        isTarget && "target",
        hasMoved && "moved",
        origin && "slid",
        isPicked && "picked",
        background && "painted",
      ),
      style: {
        ...spanStyle(background),
        "--letters": longest(text.split(/\s/)),
        "--from":
          origin && `calc(${origin[1] - column} * var(--width)) calc(${origin[0] - row} * var(--width))`,
      },
      "aria-label": `${columns[column]}${rows[row]}, ${describeCell(text.trim(), spans)}${hasMoved ? ", last move" : ""}`,
    };
    const content = <CellContent text={text} spans={spans} wordy={wordy} />;
    if (!offers)
      return (
        <div {...shared} role="img">
          {content}
        </div>
      );
    return (
      <Button
        {...shared}
        aria-disabled={
          isOpen || isMovable || isTarget || offers.columns.has(columns[column]) ? undefined : true
        }
        aria-pressed={isMovable || (isOpen && ask?.many) ? isPicked : undefined}
        tabIndex={place === firstOpen ? 0 : -1}
        data-place={place}
        onClick={(event) => tap(place, event)}
        {...(isMovable && dragging(place))}
      >
        {content}
      </Button>
    );
  }

  const look = classes(
    "grid",
    wordy && "wordy",
    chequered && "chequered",
    labelled && "labelled",
    Math.max(rows.length, columns.length) > MAX_ROOMY_SIDE && "dense",
    (offers?.cells.size ?? 0) * 2 < rows.length * columns.length && "few",
    !lifted && (offers?.moves.size ?? 0) <= MAX_HINTED_PIECES && "hinted",
    move?.highlighted && "highlighted",
  );
  const style = {
    "--rows": rows.length,
    "--columns": columns.length,
    "--longest": longest(texts),
    "--letters": longest(texts.flatMap((text) => text.split(/\s/))),
    "--margin": labelled ? `${0.4 + 0.45 * Math.min(MAX_LABEL_LETTERS, longest(rows))}rem` : "0rem",
  };
  return (
    <div class="scroller" tabIndex={offers ? undefined : 0}>
      <div class={look} style={style} role="group" aria-label={show.name ?? "Board"} onKeyDown={moveFocus}>
        {labelled && <span />}
        {labelled &&
          columns.map((label, column) =>
            offers?.columns.has(label) ? (
              <Button class="label column" onClick={(event) => tap(placeOf([0, column]), event)}>
                {label}
              </Button>
            ) : (
              <Label text={label} />
            ),
          )}
        {rows.map((label, row) => (
          <>
            {labelled && <Label text={label} />}
            {cells[row].map(drawCell)}
          </>
        ))}
      </div>
    </div>
  );
}

/** @param {{ text: string, spans: Span[], wordy: boolean }} props */
function CellContent({ text, spans, wordy }) {
  if (!text.trim()) return null;
  if (isCard(text, spans)) return <CardFace text={text} spans={spans} />;
  if (wordy) return <StyledText text={text} spans={spans} />;
  return <Piece text={text.trim()} spans={spans} />;
}

/**
 * The places of the cells in an answer, which may be one cell, or a list that has some.
 * @param {Answer | undefined} answer
 */
const placesIn = (answer) =>
  Array.isArray(answer) ? [answer, ...answer].filter(Array.isArray).map((cell) => cell.join("/")) : [];

/** @param {{ text: string }} props */
const Label = ({ text }) => (
  <span class="label" aria-hidden="true">
    {text}
  </span>
);

/** @param {Span[]} spans */
const backgroundOf = (spans) => spans.find((span) => paint(span.background));

/**
 * Says what a cell holds, for a screen reader.
 * @param {string} text
 * @param {Span[]} spans
 */
function describeCell(text, spans) {
  const background = backgroundOf(spans);
  const colours = [
    spans.find((span) => paint(span.color))?.color,
    background && `on ${background.background}`,
  ];
  return [text || "empty", ...colours.filter((colour) => colour && !colour.includes("#"))].join(" ");
}
