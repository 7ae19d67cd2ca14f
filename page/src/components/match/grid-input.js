// How a player works a grid: by taps, by drags, and by the arrow keys.

import { useRef } from "preact/hooks";
import { cellAt, placeOf } from "../../match.js";
import { useRoom } from "../context.js";

/**
 * @import { TargetedPointerEvent } from "preact"
 * @import { Offers } from "./offers.js"
 */

const DRAG_PIXELS = 6;
const STEPS = new Map([
  ["ArrowUp", [-1, 0]],
  ["ArrowDown", [1, 0]],
  ["ArrowLeft", [0, -1]],
  ["ArrowRight", [0, 1]],
]);

/**
 * Turns taps and drags into answers. A piece moves by a tap on it and a tap on its square, or by a drag.
 * @param {Offers | null} offers
 * @param {string[]} columns
 */
export function useGestures(offers, columns) {
  const { answering } = useRoom().store;
  const drag = useRef({ x: 0, y: 0, held: false, travelled: false });

  /**
   * Returns whether the lifted piece could go there.
   * @param {string} place
   */
  function moveTo(place) {
    const { lifted } = answering.draft;
    const allowed = offers?.moves.get(lifted)?.includes(place);
    if (allowed) answering.send([cellAt(lifted), cellAt(place)]);
    return allowed;
  }

  /** @type {(place: string, click: MouseEvent) => void} */
  function tap(place, click) {
    // A mouse ends its drag with a click on the square where it began.
    if (drag.current.travelled && click.detail && place === answering.draft.lifted) return;
    if (!offers || moveTo(place)) return;
    const candidate = offers.cells.has(place) ? place : offers.columns.get(columns[cellAt(place)[1]]);
    if (candidate !== undefined) answering.pick(candidate);
    else if (offers.moves.size)
      answering.change({ lifted: offers.moves.has(place) && place !== answering.draft.lifted ? place : "" });
  }

  /** @param {TargetedPointerEvent<HTMLElement>} event */
  function letGo({ currentTarget }) {
    drag.current.held = false;
    currentTarget.style.removeProperty("--dragged");
  }

  /** @param {string} place */
  const dragging = (place) => ({
    /** @param {TargetedPointerEvent<HTMLElement>} event */
    onPointerDown(event) {
      drag.current = { x: event.clientX, y: event.clientY, held: !event.button, travelled: false };
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    /** @param {TargetedPointerEvent<HTMLElement>} event */
    onPointerMove({ clientX, clientY, currentTarget }) {
      const { x, y, held, travelled } = drag.current;
      if (!held || (!travelled && Math.hypot(clientX - x, clientY - y) < DRAG_PIXELS)) return;
      if (!travelled) answering.change({ lifted: place });
      drag.current.travelled = true;
      currentTarget.style.setProperty("--dragged", `${clientX - x}px ${clientY - y}px`);
    },
    /** @param {TargetedPointerEvent<HTMLElement>} event */
    onPointerUp(event) {
      letGo(event);
      const square = document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-place]");
      if (drag.current.travelled) moveTo(square?.getAttribute("data-place") ?? "");
    },
    onPointerCancel: letGo,
  });

  return { tap, dragging };
}

/**
 * The arrow keys move from cell to cell.
 * @param {KeyboardEvent} event
 */
export function moveFocus(event) {
  const step = STEPS.get(event.key);
  const from = /** @type {HTMLElement} */ (event.target);
  if (!step || !from.dataset.place) return;
  event.preventDefault();
  const [row, column] = cellAt(from.dataset.place);
  const next = from.parentElement?.querySelector(
    `[data-place="${placeOf([row + step[0], column + step[1]])}"]`,
  );
  if (next instanceof HTMLElement) next.focus();
}
