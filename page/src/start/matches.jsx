// Past matches: who won, everyone's points, and a teacher's marks.

import { useState } from "preact/hooks";
import { Button } from "../components/controls.jsx";
import { downloadMarks } from "../options/files.js";
import { counted, figure, listed } from "../wording.js";
import { Cover } from "./covers.jsx";
import { useStart } from "./context.js";

/** @import { MatchSummary } from "../protocol.js" */

const AT_FIRST = 3;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function PastMatches() {
  const { matches, unreadableMatches } = useStart().start;
  const [showsAll, setShowsAll] = useState(false);
  if (!matches.length && !unreadableMatches.length) return null;
  return (
    <section class="stack" aria-labelledby="past-matches">
      <div class="section-top">
        <h2 id="past-matches">Past matches</h2>
        {matches.length > AT_FIRST && (
          <Button aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show ${matches.length - AT_FIRST} more`}
          </Button>
        )}
      </div>
      {matches.length > 0 && (
        <ul class="card past-matches">
          {(showsAll ? matches : matches.slice(0, AT_FIRST)).map((match) => (
            <PastMatch key={match.id} match={match} />
          ))}
        </ul>
      )}
      {unreadableMatches.length > 0 && (
        <details>
          <summary class="problem">{counted(unreadableMatches.length, "record")} could not be read</summary>
          {unreadableMatches.map((problem) => (
            <p class="faint">{problem}</p>
          ))}
        </details>
      )}
    </section>
  );
}

/** @param {{ match: MatchSummary }} props */
function PastMatch({ match }) {
  const { store, start } = useStart();
  const ranked = [...match.players].sort((one, other) => (other.score ?? 0) - (one.score ?? 0));
  const summaryId = `match-${start.matches.indexOf(match)}`;
  return (
    <li>
      <details>
        <summary id={summaryId}>
          <Cover name={match.game} />
          <span>
            <b>
              <bdi>{start.titleOf(match.game)}</bdi>: <bdi>{outcomeOf(match)}</bdi>
            </b>
            <small class="faint">
              {WHEN.format(new Date(match.when))} · {counted(match.players.length, "player")}
            </small>
          </span>
        </summary>
        <ol>
          {ranked.map(({ name, score, result }) => (
            <li key={name}>
              <bdi>{name}</bdi>
              <b>{score === null ? result : figure(score)}</b>
            </li>
          ))}
        </ol>
      </details>
      {match.has_marks && (
        <Button aria-describedby={summaryId} onClick={() => downloadMarks(store, match.id)}>
          Download the marks
        </Button>
      )}
    </li>
  );
}

/** @param {MatchSummary} match */
function outcomeOf({ players }) {
  const named = (/** @type {string} */ result) =>
    players.filter((player) => player.result === result).map(({ name }) => name);
  if (named("won").length) return `${listed(named("won"))} won`;
  if (named("draw").length) return "a draw";
  return named("unfinished").length ? "unfinished" : "no winner";
}
