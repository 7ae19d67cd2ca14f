// Gives a television its sounds, each of which follows something that the whole room can see.

import { useEffect, useRef } from "preact/hooks";
import { play } from "../../sounds.js";
import { useRoom } from "../context.js";
import { URGENT_SECONDS, useSecondsLeft } from "./clock.jsx";
import { partsOf } from "./offers.js";

/**
 * @import { Item, Part } from "../../protocol.js"
 * @import { Tune } from "../../sounds.js"
 */

/** @type {(part: Part) => Item[]} */
function entriesOf(part) {
  if (part.type === "items") return part.items;
  return part.type === "bars" ? part.bars : [];
}

/** @param {boolean} announcesResult */
export function useCues(announcesResult) {
  const { store, room, state, television } = useRoom();
  const entries = partsOf(room.match).flatMap(entriesOf);
  const now = {
    announcesResult,
    waitedFor: state.waiting_for.length,
    revealed: entries.length + entries.filter(({ note }) => note).length,
    marked: entries.filter(({ marked }) => marked).length,
    points: Object.values(room.match.points).reduce((sum, points) => sum + points, 0),
    secondsLeft: useSecondsLeft() ?? Infinity,
  };
  const last = useRef({ ...now, announcesResult: false });
  useEffect(() => {
    const before = last.current;
    last.current = now;
    /**
     * Of several things that happen at once, only the first is heard.
     * @type {[Tune, boolean][]}
     */
    const cues = [
      [room.match.result?.winners.length ? "won" : "over", now.announcesResult && !before.announcesResult],
      ["turn", now.waitedFor > 1 && !before.waitedFor],
      ["truth", now.marked > before.marked],
      ["points", now.points > before.points],
      ["reveal", now.revealed > before.revealed],
      ["answer", now.waitedFor < before.waitedFor],
      ["tick", now.secondsLeft < before.secondsLeft && now.secondsLeft <= URGENT_SECONDS],
    ];
    const [tune] = cues.find(([, isDue]) => isDue) ?? [];
    if (tune && television && store.preferences.sound) play(tune);
  });
}
