// Lays out a match: what the game shows and says, and the scores.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRoom } from "../context.js";
import { classes } from "../controls.jsx";
import { Boards } from "./board.jsx";
import { useCues } from "./cues.js";
import { PODIUM_STEPS, Podium, Standings, useRanking } from "./scores.jsx";
import { LatestStory } from "./story.jsx";

const WIDEST_PODIUM = 5;
const LEADERS = 5;
const LEADERS_ON_TELEVISION = 12;
/** Nobody can scroll a television, so its stage shrinks through these sizes until all of it is in view. */
const TELEVISION_SCALES = [1, 0.9, 0.8, 0.72, 0.65, 0.58, 0.52, 0.46];
const SCALES = [1, 0.88];

export function Stage() {
  const { store, room, result, television } = useRoom();
  const { match } = room;
  const stayed = useRanking().filter(({ place }) => place);
  // A tie for the last step widens the podium, unless that would crowd it.
  const placed = stayed.filter(({ place }) => place && place <= PODIUM_STEPS);
  const best = placed.length > WIDEST_PODIUM ? placed.slice(0, PODIUM_STEPS) : placed;
  // A podium suits only a match in which the most points won. In some games the fewest do.
  const suitsPodium = !match.hasGrid && best.length > 1 && Boolean(result?.winners.includes(best[0].name));
  const isRevealing = useIsBefore(suitsPodium ? match.podiumAt : 0);
  const hasPodium = suitsPodium && !isRevealing;
  // A game's last lines may tell this player how they did, and a podium would push them out of view.
  const storyLeads = hasPodium && !television;
  const scoresAreNews = !match.hasGrid && !match.ask && (match.pointsMoved || !match.boards.size);
  const hasStandings = !television && (result !== null || scoresAreNews);
  useCues(result !== null && !isRevealing);
  return (
    <div
      ref={useFit(television ? TELEVISION_SCALES : SCALES)}
      class={classes("stage", isRevealing && "revealing", store.answering.settling && "settling")}
      tabIndex={0}
      role="group"
      aria-label="The match"
    >
      <div class="scene">
        {storyLeads && <LatestStory />}
        {hasPodium && <Podium standings={best} />}
        {hasPodium && <Standings from={best.length} to={television ? Infinity : LEADERS} />}
        <Boards>{!storyLeads && <LatestStory />}</Boards>
        {!hasPodium && hasStandings && <Standings to={LEADERS} />}
        {match.traceback && (
          <details open={!television}>
            <summary class="faint">For the game’s author</summary>
            <pre class="card scroller" tabIndex={0}>
              {match.traceback}
            </pre>
          </details>
        )}
      </div>
    </div>
  );
}

export const Leaderboard = () => <Standings to={LEADERS_ON_TELEVISION} />;

/**
 * Whether a time is still to come. The component is drawn again when it does.
 * @param {number} time
 */
function useIsBefore(time) {
  const [passed, setPassed] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => setPassed(time), time - Date.now());
    return () => clearTimeout(timer);
  }, [time]);
  return passed !== time && Date.now() < time;
}

/**
 * Returns a ref for the stage, whose scene then takes the largest of these scales at which it fits.
 * @param {number[]} scales
 */
function useFit(scales) {
  const stage = useRef(/** @type {HTMLDivElement | null} */ (null));
  useLayoutEffect(() => {
    function fit() {
      const scene = /** @type {HTMLElement} */ (stage.current?.firstChild);
      for (const scale of scales) {
        scene.style.setProperty("--fit", String(scale));
        if (scene.offsetHeight <= (stage.current?.clientHeight ?? 0)) return;
      }
    }
    // An observer also reports once at the start, when the whole page has been laid out but not yet painted.
    const observer = new ResizeObserver(fit);
    observer.observe(/** @type {Element} */ (stage.current?.parentElement));
    return () => observer.disconnect();
  });
  return stage;
}
