// The hooks that make things move. Each stands still for someone who has asked for reduced motion.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

const MOVE_MS = 700;

const mayMove = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * Returns a whole number that counts from the last value to this one.
 * @param {number} value
 */
export function useTally(value) {
  const [shown, setShown] = useState(value);
  useEffect(() => {
    const began = performance.now();
    let frame = 0;
    function step() {
      const remaining = mayMove() ? 1 - (performance.now() - began) / MOVE_MS : 0;
      setShown(remaining > 0 ? Math.round(value + (shown - value) * remaining ** 2) : value);
      if (remaining > 0) frame = requestAnimationFrame(step);
    }
    if (shown !== value) step();
    return () => cancelAnimationFrame(frame);
  }, [value]);
  return shown;
}

/**
 * Returns a ref for a row of a list, which then glides whenever its rank changes.
 * @param {number} rank
 */
export function useGlide(rank) {
  const row = useRef(/** @type {HTMLLIElement | null} */ (null));
  const lastRank = useRef(rank);
  useLayoutEffect(() => {
    const rows = lastRank.current - rank;
    lastRank.current = rank;
    if (rows && mayMove())
      row.current?.animate({ translate: [`0 ${rows * 110}%`, "0 0"] }, { duration: MOVE_MS, easing: "ease" });
  }, [rank]);
  return row;
}
