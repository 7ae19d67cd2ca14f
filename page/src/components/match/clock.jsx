// The time that is left to answer, as a number and as a bar.

import { useRoom } from "../context.js";
import { classes } from "../controls.jsx";

export const URGENT_SECONDS = 5;

/** Null when no clock runs. */
export function useSecondsLeft() {
  const { room, now } = useRoom();
  const { clock } = room.match;
  return clock && Math.max(0, Math.ceil((clock.ends - now) / 1000));
}

export function Countdown() {
  const left = useSecondsLeft();
  if (left === null) return null;
  return (
    <span
      class={classes("countdown", left <= URGENT_SECONDS && "urgent")}
      role="timer"
      aria-label={`${left} seconds left`}
    >
      {left > 99 ? `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}` : left}
    </span>
  );
}

/** The bar glides to where it will be at the next tick. */
export function TimeBar() {
  const { clock } = useRoom().room.match;
  const left = useSecondsLeft() ?? 0;
  if (!clock) return null;
  const share = left > 1 ? (left - 1) / clock.seconds : 0;
  return <div key={clock.ends} class="time" style={{ scale: `${share} 1` }} />;
}
