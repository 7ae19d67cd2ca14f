// Arranges a game's boards, each of which is a grid, some parts or plain text.

import { useRoom } from "../context.js";
import { classes } from "../controls.jsx";
import { Grid } from "./grid.jsx";
import { offersOf } from "./offers.js";
import { PartView, PlainText, repeatsQuestion } from "./parts.jsx";
import { StyledText } from "./text.jsx";

/**
 * @import { ComponentChildren } from "preact"
 * @import { Board } from "../../match.js"
 * @import { Ask, Show } from "../../protocol.js"
 * @import { Offers } from "./offers.js"
 */

/** The boards that this screen has something to draw for. */
function useBoards() {
  const { room, onShow } = useRoom();
  const { ask, boards } = room.match;
  return [...boards.values()]
    .filter(({ personal }) => !(onShow && personal))
    .filter(
      ({ show }) =>
        show.caption || show.grid?.length || partsToDraw(show, ask).length || textToDraw(show, ask),
    )
    .sort((a, b) => order(a.show) - order(b.show));
}

/** @type {(show: Show, ask: Ask | null) => NonNullable<Show["parts"]>} */
const partsToDraw = (show, ask) => show.parts?.filter((part) => !repeatsQuestion(part, ask)) ?? [];

/**
 * A board that has parts also has them as plain text, which is for a front end that cannot draw them.
 * @type {(show: Show, ask: Ask | null) => string}
 */
const textToDraw = ({ parts, text }, ask) => (!parts && text?.trim() && text !== ask?.prompt ? text : "");

/**
 * The board that is played on comes first, and other grids last.
 * @param {Show} show
 */
function order(show) {
  if (show.name === null) return 0;
  return show.grid ? 2 : 1;
}

/**
 * Where the boards do not fit side by side, `children` come straight after the grid that is played on.
 * @param {{ children: ComponentChildren }} props
 */
export function Boards({ children }) {
  const boards = useBoards();
  const offers = offersOf(useRoom().room.match);
  const grids = boards.filter(({ show }) => show.grid).length;
  return (
    <div class={classes("boards", boards.length > 1 && "several", grids > 1 && "grids")}>
      {boards.map((board) => (
        <BoardFigure key={JSON.stringify(board.show.name)} board={board} offers={offers} />
      ))}
      {children}
    </div>
  );
}

/** @param {{ board: Board, offers: Offers }} props */
function BoardFigure({ board, offers }) {
  const { ask } = useRoom().room.match;
  const { show } = board;
  const parts = partsToDraw(show, ask);
  const text = textToDraw(show, ask);
  const look = classes(
    "board",
    show.grid ? "gridded" : "worded",
    show.name !== null && "named",
    parts.some(({ type }) => type === "cards") && "felt",
    parts.length === 1 && parts[0].type === "drawing" && "pictured",
  );
  // Parts bring their own headings, so for them a name only tells the boards apart.
  const caption = show.caption || (!show.parts && show.name);
  return (
    <figure class={look}>
      {show.grid && <Grid board={board} offers={show.name === null ? offers : null} />}
      {text && <PlainText text={text} spans={show.styles.text} />}
      {parts.map((part) => (
        <PartView part={part} offers={offers} />
      ))}
      {caption && (
        <figcaption>
          <StyledText text={caption} spans={show.styles.caption} />
        </figcaption>
      )}
    </figure>
  );
}
