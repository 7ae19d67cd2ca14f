// Drawings: how one is shown, and the pad on which a player makes one.

import { useRef, useState } from "preact/hooks";
import { MAX_STROKES, PAPER_SIDE, simplified } from "../../strokes.js";
import { PathIcon } from "../art.jsx";
import { useRoom } from "../context.js";
import { Button, Problem } from "../controls.jsx";
import { paint } from "./text.jsx";

/**
 * @import { TargetedPointerEvent } from "preact"
 * @import { Stroke } from "../../protocol.js"
 */

const INKS = Object.entries({
  Black: "black",
  Red: "red",
  Yellow: "yellow",
  Green: "green",
  Blue: "blue",
  Brown: "#96592b",
});
const WIDTHS = Object.entries({ Thin: 8, Medium: 20, Thick: 50 });
const ERASER = { color: "white", width: 50 };
const PEN_ICON = "M6 16l12-8";
const ERASER_ICON = "M9 19l-5-5 10-10 6 6-9 9zM8 10l6 6M11 19h9";
const UNDO_ICON = "M9 5 4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3";

/** @param {{ strokes: Stroke[], label?: string }} props */
export const Picture = ({ strokes, label = "A drawing" }) => (
  <svg class="picture" viewBox={`0 0 ${PAPER_SIDE} ${PAPER_SIDE}`} role="img" aria-label={label}>
    {strokes.map(({ color, width, points }) => (
      // The line of no length at the end is what makes a single point a dot.
      <path d={points.length ? `M${points.join(" ")}h0` : ""} stroke={paint(color)} stroke-width={width} />
    ))}
  </svg>
);

export function DrawingPad() {
  const { answering } = useRoom().store;
  const { strokes } = answering.draft;
  const [pen, setPen] = useState({ color: "black", width: 20, erasing: false });
  const [, redraw] = useState({});
  /** The stroke under the finger is in the draft already, so that it is handed in if time runs out. */
  const wet = useRef(/** @type {{ pointer: number, stroke: Stroke } | null} */ (null));

  /** @param {TargetedPointerEvent<HTMLElement>} event */
  function begin(event) {
    const { strokes } = answering.draft;
    if (wet.current || event.button || strokes.length >= MAX_STROKES) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { color, width } = pen.erasing ? ERASER : pen;
    const stroke = { color, width, points: [pointOn(event.currentTarget, event)] };
    wet.current = { pointer: event.pointerId, stroke };
    answering.change({ strokes: [...strokes, stroke] });
  }

  /** @param {TargetedPointerEvent<HTMLElement>} event */
  function extend(event) {
    if (wet.current?.pointer !== event.pointerId) return;
    // A quick finger passes several points between two frames.
    const passed = event.getCoalescedEvents?.() ?? [];
    for (const each of passed.length ? passed : [event])
      wet.current.stroke.points.push(pointOn(event.currentTarget, each));
    redraw({});
  }

  /** @param {PointerEvent} event */
  function end(event) {
    if (wet.current?.pointer !== event.pointerId) return;
    wet.current.stroke.points = simplified(wet.current.stroke.points);
    wet.current = null;
    answering.change({});
  }

  return (
    <div class="pad">
      <div class="paper" onPointerDown={begin} onPointerMove={extend} onPointerUp={end} onPointerCancel={end}>
        <Picture strokes={strokes} label="Your drawing" />
        {strokes.length >= MAX_STROKES && <Problem>The paper is full. Undo a line to draw another.</Problem>}
      </div>
      <div class="pens">
        {INKS.map(([name, color]) => (
          <Button
            class="ink"
            style={{ color: paint(color) }}
            aria-label={name}
            aria-pressed={!pen.erasing && pen.color === color}
            onClick={() => setPen({ ...pen, color, erasing: false })}
          />
        ))}
        {WIDTHS.map(([name, width]) => (
          <Tool
            name={name}
            icon={PEN_ICON}
            thickness={width / 6}
            on={!pen.erasing && pen.width === width}
            onClick={() => setPen({ ...pen, width, erasing: false })}
          />
        ))}
        <Tool
          name="Eraser"
          icon={ERASER_ICON}
          on={pen.erasing}
          onClick={() => setPen({ ...pen, erasing: !pen.erasing })}
        />
        <Tool
          name="Undo"
          icon={UNDO_ICON}
          onClick={() => answering.change({ strokes: answering.draft.strokes.slice(0, -1) })}
        />
        <Button class="primary" onClick={() => answering.sendDraft()}>
          {strokes.length ? "Send" : "Pass"}
        </Button>
      </div>
    </div>
  );
}

/** @param {{ name: string, icon: string, thickness?: number, on?: boolean, onClick: () => void }} props */
const Tool = ({ name, icon, thickness, on, onClick }) => (
  <Button aria-label={name} title={name} aria-pressed={on} onClick={onClick}>
    <PathIcon path={icon} thickness={thickness} />
  </Button>
);

/**
 * @param {Element} paper
 * @param {PointerEvent} event
 * @returns {[number, number]}
 */
function pointOn(paper, { clientX, clientY }) {
  const { left, top, width, height } = paper.getBoundingClientRect();
  /** @param {number} share */
  const scaled = (share) => Math.round(PAPER_SIDE * Math.min(1, Math.max(0, share)));
  return [scaled((clientX - left) / width), scaled((clientY - top) / height)];
}
