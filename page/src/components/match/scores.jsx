// How the players stand: the table of scores, the podium, and this player's own place.

import { pointsOf } from "../../match.js";
import { figure, ordinal } from "../../wording.js";
import { useRoom } from "../context.js";
import { classes } from "../controls.jsx";
import { Portrait } from "../people.jsx";
import { useGlide } from "./motion.js";
import { Tally, meterStyle } from "./parts.jsx";

/** @typedef {{ name: string, score: number, place: number | null }} Standing One who left has no place. */

export const PODIUM_STEPS = 3;

/**
 * Puts the best first, and those who left last. Equal scores share a place.
 * @returns {Standing[]}
 */
export function useRanking() {
  const { room } = useRoom();
  const { points, result } = room.match;
  const gone = result?.left ?? room.match.departed;
  const ranked = Object.entries(points).sort((a, b) => b[1] - a[1]);
  const stayed = ranked.filter(([name]) => !gone.includes(name));
  return [
    ...stayed.map(([name, score]) => ({
      name,
      score,
      place: stayed.findIndex((other) => other[1] === score) + 1,
    })),
    ...ranked.filter(([name]) => gone.includes(name)).map(([name, score]) => ({ name, score, place: null })),
  ];
}

/** @param {{ standings: Standing[] }} props */
export function Podium({ standings }) {
  return (
    <ol class="podium" aria-label="The best scores">
      {standings.map(({ name, score, place }) => (
        <li key={name} style={{ "--place": place }}>
          <Portrait name={name} />
          <bdi class="clip">{name}</bdi>
          <div class={classes(place === 1 && "first")}>
            <b>{ordinal(place ?? 0)}</b>
            {figure(score)}
          </div>
        </li>
      ))}
    </ol>
  );
}

/**
 * Shows one stretch of the ranking, and this player wherever they stand below it.
 * @param {{ from?: number, to?: number }} props
 */
export function Standings({ from = 0, to = Infinity }) {
  const { room, television } = useRoom();
  const ranked = useRanking();
  const shown = ranked.filter(({ name }, index) => index >= from && (index < to || name === room.you));
  if (!shown.length) return null;
  const best = Math.max(...ranked.map(({ score }) => score));
  return (
    <ol class="standings" aria-label="Scores">
      {shown.map((standing, index) => (
        <StandingRow key={standing.name} standing={standing} index={index} best={best} />
      ))}
      {television && ranked.length > to && <li class="more">and {ranked.length - to} more</li>}
    </ol>
  );
}

/** @param {{ standing: Standing, index: number, best: number }} props */
function StandingRow({ standing: { name, score, place }, index, best }) {
  const { room } = useRoom();
  return (
    <li
      ref={useGlide(index)}
      class={classes("meter", name === room.you && "yours", !place && "gone")}
      style={meterStyle(score, best)}
    >
      <span class="place">{place ? !room.match.isLevel && place : "left"}</span>
      <Portrait name={name} />
      <bdi class="clip grow">{name}</bdi>
      <Gain name={name} score={score} />
      <Tally value={score} />
    </li>
  );
}

/** @param {{ standing: Standing, among: number }} props */
export function OwnStanding({ standing: { name, score, place }, among }) {
  return (
    <p class="row grow standing">
      <span class="grow">
        You are {ordinal(place ?? among)} of {among}
      </span>
      <Gain name={name} score={score} />
      <Tally value={score} />
    </p>
  );
}

/** @param {{ name: string, score: number }} props */
function Gain({ name, score }) {
  const { room, result } = useRoom();
  const change = score - (pointsOf(room.match.pointsBefore, name) ?? score);
  if (result || change === 0) return null;
  return (
    <span key={score} class={classes("gain", change < 0 && "loss")}>
      {change > 0 && "+"}
      {figure(change)}
    </span>
  );
}
