// The buttons that answer a question.

import { useRoom } from "../context.js";
import { Button, classes } from "../controls.jsx";
import { MemberAvatar } from "../people.jsx";
import { HeldCard, isCard } from "./cards.jsx";
import { Picture } from "./drawing.jsx";
import { partsOf } from "./offers.js";
import { MAX_FEW, MAX_SHORT_LETTERS, itemColours, tileColours } from "./parts.jsx";
import { StyledText, longest, paint, spanStyle, wholeSpan } from "./text.jsx";

/**
 * @import { Ask } from "../../protocol.js"
 * @import { Offers } from "./offers.js"
 * @typedef {Offers["buttons"][number]} Choice
 */

const MAX_KEY_LETTERS = 3;

/** @type {(ask: Ask, choice: Choice) => Ask["styles"][string]} */
const spansOf = (ask, { candidate }) => ask.styles[`choices/${candidate}`];

/** @type {(ask: Ask, choice: Choice) => Ask["drawings"][string]} */
const drawingOf = (ask, { text }) => (Object.hasOwn(ask.drawings, text) ? ask.drawings[text] : undefined);

/** @param {{ ask: Ask, choices: Choice[], compact: boolean }} props `compact` leaves room for a board or a field. */
export function Choices({ ask, choices, compact }) {
  const { room, state } = useRoom();
  if (!choices.length) return null;
  const texts = choices.map(({ text }) => text);
  const letters = longest(texts);
  // One choice among the players may be something else, such as "nobody".
  const arePeople =
    texts.filter((text) => state.players.includes(text)).length >= Math.max(1, texts.length - 1);
  const areDrawings = choices.some((choice) => drawingOf(ask, choice));

  // Where the choices are also on show, each takes its colour from there, since a voter's list lacks their own.
  const shown = partsOf(room.match)
    .filter((part) => part.type === "items")
    .find(({ items }) => texts.every((text) => items.some((item) => item.text === text)));
  const areFew = texts.length <= MAX_FEW;
  const staysPlain = compact || arePeople || areDrawings || !areFew || texts.length < 2;
  const colours = shown
    ? itemColours(shown.items, shown.styles ?? {}, state.players)
    : tileColours(texts, (index) => staysPlain || spansOf(ask, choices[index])?.length);
  // Colours would show a secret question from across the room.
  const coloured = colours.size > 0 && !ask.secret;
  const tiles = coloured && areFew && !compact;

  function shape() {
    if (areDrawings) return "drawings";
    if (compact) return "beside";
    if (arePeople) return "";
    if (letters <= MAX_KEY_LETTERS && !tiles) return "keys";
    return letters > MAX_SHORT_LETTERS ? "long" : "";
  }
  return (
    <div class={classes("choices", tiles && "tiles", !areFew && "many", shape())}>
      {choices.map((choice) => (
        <ChoiceButton
          ask={ask}
          choice={choice}
          colour={coloured ? colours.get(choice.text) : undefined}
          isPerson={arePeople && state.players.includes(choice.text)}
        />
      ))}
    </div>
  );
}

/** @param {{ ask: Ask, choice: Choice, colour?: string, isPerson: boolean }} props */
function ChoiceButton({ ask, choice, colour, isPerson }) {
  const { answering } = useRoom().store;
  const { text, candidate } = choice;
  const spans = spansOf(ask, choice);
  if (isCard(text, spans)) return <HeldCard text={text} spans={spans} choice={candidate} />;
  const drawing = drawingOf(ask, choice);
  const whole = wholeSpan(text, spans);
  return (
    <Button
      class={classes("choice", colour && "tile")}
      style={{ ...(paint(whole?.background) && spanStyle(whole)), "--tile": colour }}
      aria-pressed={ask.many ? answering.draft.ticks.includes(candidate) : undefined}
      onClick={() => answering.pick(candidate)}
    >
      {ask.many && <span class="check" />}
      {isPerson && <MemberAvatar name={text} />}
      {drawing ? (
        <Picture strokes={drawing.strokes} label={text} />
      ) : (
        <StyledText text={text} spans={colour ? [] : spans} />
      )}
    </Button>
  );
}
