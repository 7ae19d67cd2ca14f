// The panel of someone who has no question: what the match is waiting for, and a host's ways to move it on.

import { useEffect } from "preact/hooks";
import { listed } from "../../wording.js";
import { useRoom } from "../context.js";
import { Button, Problem, classes } from "../controls.jsx";
import { Portrait } from "../people.jsx";
import { Countdown, TimeBar } from "./clock.jsx";
import { cellName } from "./offers.js";
import { OwnStanding, PODIUM_STEPS, useRanking } from "./scores.jsx";
import { StyledText } from "./text.jsx";

/**
 * @import { MatchView } from "../../match.js"
 * @import { Answer, Ask, Cell, Room } from "../../protocol.js"
 */

const MAX_FACES_ON_TELEVISION = 6;
/** These keys press Next, except inside the elements that have their own use for them. A clicker sends the first two. */
const NEXT_KEYS = new Map([
  ["PageDown", "dialog"],
  ["ArrowRight", "dialog, input, .cell"],
  [" ", "dialog, input, button, summary"],
  ["Enter", "dialog, input, button, summary"],
]);
const STALL_ENDS = new Map([
  ["too_few", "another player joins"],
  ["takeover", "another player is back"],
]);

/** @param {Room} state */
export const stallReason = ({ stalled }) =>
  stalled && `Paused until ${STALL_ENDS.get(stalled) ?? "the others are back"}`;

export function Waiting() {
  const { store, room, state, onShow, television } = useRoom();
  const { answered, answerError, clock, wait } = room.match;
  const others = state.waiting_for.filter((name) => name !== room.you);
  // A secret question with no clock shows only in the host's `skip_id`, which is negative while a game sleeps.
  const hostCanSkip = !wait && (room.controls.skip_id ?? -1) >= 0;
  const roundIsOpen = others.length > 0 || Boolean(clock) || hostCanSkip;
  const ranked = useRanking();
  // In a small room, everyone's place can be seen at a glance.
  const own = ranked.length > PODIUM_STEPS && ranked.find(({ name, place }) => name === room.you && place);
  const areAway = others.every((name) => state.away.includes(name));
  const reason =
    stallReason(state) ||
    (others.length > 0 && `Waiting for ${listed(others)}${areAway ? " to come back" : ""}`);
  const isIdle = !reason && !roundIsOpen;
  const showsStanding = own && isIdle && !room.match.isLevel;
  const receipt = answered && !answerError && !onShow && (
    <p class="clip">
      You answered{" "}
      <b>
        <bdi>{inWords(room.match, answered.ask, answered.value)}</bdi>
      </b>
    </p>
  );
  return (
    <section
      class={classes("panel turn-panel", isIdle && !wait && "idle", store.answering.settling && "settling")}
      aria-label="Turn"
    >
      <div class="row">
        {others.slice(0, television ? MAX_FACES_ON_TELEVISION : 1).map((name) => (
          <Portrait key={name} name={name} />
        ))}
        {showsStanding ? (
          <OwnStanding standing={own} among={ranked.length} />
        ) : (
          <div class="waiting">
            {reason ? <StyledText text={reason} /> : receipt || (!wait && "One moment…")}
          </div>
        )}
        {wait && <NextButton label={wait.label} />}
        {!wait && room.hosting && !room.local && roundIsOpen && (
          <Button class="quiet" onClick={() => store.answering.skip()}>
            Skip
          </Button>
        )}
        <Countdown />
      </div>
      {state.sitting_out.includes(room.you) && (
        <p>You will be dealt in {state.drop_in ? "at the next round" : "for the next match"}.</p>
      )}
      {answerError && <Problem>{answerError}</Problem>}
      {(reason || showsStanding) && receipt}
      <TimeBar />
    </section>
  );
}

/** @param {{ label: string }} props */
function NextButton({ label }) {
  const { answering } = useRoom().store;
  useEffect(() => {
    /** @param {KeyboardEvent} event */
    function onKey(event) {
      const focus = /** @type {Element} */ (event.target);
      const exceptIn = NEXT_KEYS.get(event.key);
      if (!exceptIn || focus.closest(exceptIn)) return;
      event.preventDefault();
      if (!event.repeat && !answering.settling) answering.skip();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <Button class="primary onward" aria-keyshortcuts="PageDown ArrowRight" onClick={() => answering.skip()}>
      {label}
    </Button>
  );
}

/** @type {(match: MatchView, ask: Ask, answer: Answer) => string} */
function inWords(match, ask, answer) {
  if (typeof answer === "string") return answer;
  if (!Array.isArray(answer)) return answer.strokes.length ? "with a drawing" : "with a blank page";
  const things = /** @type {(string | Cell)[]} */ (typeof answer[0] === "number" ? [answer] : answer);
  const names = things.map((thing) => (typeof thing === "string" ? thing : cellName(match, thing)));
  return names.join(ask.moves ? " to " : ", ") || "with none";
}
