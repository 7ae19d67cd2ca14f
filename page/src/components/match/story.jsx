// What the game has said in this match.

import { Padlock } from "../art.jsx";
import { useRoom } from "../context.js";
import { ScrollingLog, classes } from "../controls.jsx";
import { partsOf } from "./offers.js";
import { StyledText } from "./text.jsx";

/** @import { Say } from "../../protocol.js" */

const MAX_MISSED_LINES = 3;

/** Everyone can see a television, so it shows no private line. */
function useMayShow() {
  const { onShow } = useRoom();
  return (/** @type {Say} */ say) => !(onShow && say.private);
}

/** Shows the latest round's lines, after a few that came since this player's last turn. */
export function LatestStory() {
  const { room } = useRoom();
  const { story, storyIsPast, linesThisRound, linesSinceAsked } = room.match;
  const mayShow = useMayShow();
  // Games say their news for the record, and may also put it on a board.
  const onBoards = partsOf(room.match).map((part) => "text" in part && part.text);
  const isShown = (/** @type {Say} */ say) => mayShow(say) && !onBoards.includes(say.text);
  const missed = room.seated ? Math.min(linesSinceAsked, MAX_MISSED_LINES) : 0;
  const lines = story.slice(Math.max(0, story.length - Math.max(linesThisRound, missed)));
  const oldLines = storyIsPast ? lines.length : lines.length - linesThisRound;
  return (
    <div class={classes("story", storyIsPast && "past")} role="log" aria-label="The game says">
      {lines.map((say, index) => isShown(say) && <StoryLine key={say.id} say={say} old={index < oldLines} />)}
    </div>
  );
}

export function WholeStory() {
  const { room } = useRoom();
  return (
    <ScrollingLog class="story" label="The game says">
      {room.match.story.filter(useMayShow()).map((say) => (
        <StoryLine key={say.id} say={say} />
      ))}
    </ScrollingLog>
  );
}

/** @param {{ say: Say, old?: boolean }} props */
function StoryLine({ say, old }) {
  return (
    <p class={classes(say.private && "private", old && "old")}>
      {say.private && <Padlock label="Not everyone sees this" />}
      <StyledText text={say.text} spans={say.styles.text} />
    </p>
  );
}
