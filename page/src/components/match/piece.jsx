// Draws a cell's one or two characters as a piece that fills its square.

import { classes } from "../controls.jsx";
import { inkOn, longest, paint, spanStyle } from "./text.jsx";

/** @import { Span } from "../../protocol.js" */

const SHAPES = ["disc", "ring", "cross", "block"];
/** These characters are pictures of a shape already, which fonts draw too small for a square. */
const GLYPHS = new Map([
  ["●", "disc"],
  ["⬤", "disc"],
  ["█", "block"],
]);
/** Fonts draw these too thinly, and let the square show through a white one. */
const CHESSMEN = "♔♕♖♗♘♙♚♛♜♝♞♟";
const CHESS_SHAPES = [
  "M13 30Q2 19 10 15.5q6-1 10 5 4-6 10-5Q38 19 27 30zM20 20.5Q13 11 20 11t0 9.5M20 11V3.5M17 6.5h6",
  "M12 30 6.5 13l6.5 8 1.5-12 5.5 11 5.5-11L27 21l6.5-8L28 30zM6.5 13a2 2 0 1 0-.1 0M14.5 9a2 2 0 1 0-.1 0M25.5 9a2 2 0 1 0-.1 0M33.5 13a2 2 0 1 0-.1 0",
  "M13 30l1-14-3-3V6h4v3h3V6h4v3h3V6h4v7l-3 3 1 14zM14 16h12",
  "M15 30l2-5Q7 18 20 8q13 10 3 17l2 5zM17 25h6M20 8a2 2 0 1 0-.1 0M23 13.5l-3 5",
  "M13 30q0-5 7-12-3 1-6 3l-2 2q-5 0-5-4l7-9 1-5 4 3q12 1 10 22zM15 13.5v.5",
  "M14 30q4-4 4-10h-3.5v-2.5H17a5 5 0 1 1 6 0h2.5V20H22q0 6 4 10z",
];
const CHESS_FOOT = "M9.5 35h21v-2q0-3-3-3h-15q-3 0-3 3z";

/**
 * A letter is only a letter, unless the game gave it a shape.
 * @param {{ text: string, spans: Span[] }} props
 */
export function Piece({ text, spans }) {
  const shape = SHAPES.find((known) => spans.some(({ piece }) => piece === known)) ?? GLYPHS.get(text);
  const span = spans.find((each) => paint(each.color));
  const colour = paint(span?.color);
  const isPair = longest([text]) > 1;
  // With a new key, a piece that has changed plays its animation again.
  const key = `${text} ${colour}`;
  const chessman = isPair || shape ? -1 : CHESSMEN.indexOf(text[0]);
  if (chessman >= 0) {
    const isWhite = chessman < CHESS_SHAPES.length;
    // A game may write every chessman in black, to show on a pale square, so black says nothing of its side.
    const ownColour = colour === "#000000" || span?.color === "black" ? undefined : colour;
    return (
      <svg
        key={key}
        class="piece chessman"
        viewBox="0 0 40 40"
        fill={ownColour || (isWhite ? "#fff" : "#45414f")}
      >
        <path d={CHESS_SHAPES[chessman % CHESS_SHAPES.length] + CHESS_FOOT} />
      </svg>
    );
  }
  if (shape === "disc") {
    // A disc keeps its letter, for those who cannot tell the colours apart.
    return (
      <span key={key} class="piece disc" style={colour ? { background: colour, color: inkOn(colour) } : {}}>
        {!GLYPHS.has(text) && text}
      </span>
    );
  }
  // Black and white pieces keep their true colours, which must not swap in the dark.
  const solid = span?.color === "black" || span?.color === "white";
  return (
    <span
      key={key}
      class={classes("piece", shape, solid && "solid", isPair && !shape && "pair")}
      style={{ color: solid ? colour : spanStyle(span).color }}
    >
      {!shape && text}
    </span>
  );
}
