// Keeps a drawing within the size that a host accepts, by leaving out the points that matter least.

/**
 * @import { Stroke } from "./protocol.js"
 * @typedef {Stroke["points"][number]} Point
 */

export const PAPER_SIDE = 1000;
export const MAX_STROKES = 100;
const MAX_POINTS = 1000;
/** A line that strays this far from where the finger went looks no different. */
const UNSEEN_ERROR = 1.5;
const COARSENING = 1.2;

/**
 * Simplifies a line by the method of Ramer, Douglas and Peucker.
 * @param {Point[]} points
 * @returns {Point[]}
 */
export function simplified(points, tolerance = UNSEEN_ERROR) {
  const kept = points.slice(0, 1);
  const ends = points.length > 1 ? [points.length - 1] : [];
  let start = 0;
  while (ends.length) {
    const end = ends[ends.length - 1];
    let [farthest, most] = [0, tolerance];
    for (let index = start + 1; index < end; index++) {
      const distance = distanceToSegment(points[index], points[start], points[end]);
      if (distance > most) [farthest, most] = [index, distance];
    }
    if (farthest) {
      ends.push(farthest);
    } else {
      kept.push(points[end]);
      start = end;
      ends.pop();
    }
  }
  return kept;
}

/**
 * Simplifies all the strokes alike, and no more than is needed.
 * @param {Stroke[]} strokes There must be no more than `MAX_STROKES`.
 */
export function fitted(strokes) {
  for (let tolerance = UNSEEN_ERROR; ; tolerance *= COARSENING) {
    const simpler = strokes.map((stroke) => ({ ...stroke, points: simplified(stroke.points, tolerance) }));
    if (simpler.flatMap((stroke) => stroke.points).length <= MAX_POINTS) return simpler;
  }
}

/** @type {(point: Point, from: Point, to: Point) => number} */
function distanceToSegment([x, y], [fromX, fromY], [toX, toY]) {
  const [across, down] = [toX - fromX, toY - fromY];
  const along = ((x - fromX) * across + (y - fromY) * down) / (across ** 2 + down ** 2 || 1);
  const share = Math.min(1, Math.max(0, along));
  return Math.hypot(x - fromX - share * across, y - fromY - share * down);
}
