// Playing cards, alone and in a hand.

import { useRoom } from "../context.js";
import { Button, classes } from "../controls.jsx";
import { AS_TEXT, StyledText, wholeSpan } from "./text.jsx";

/**
 * @import { Span, Styles } from "../../protocol.js"
 * @typedef {{ text: string, spans?: Span[] }} CardProps
 */

/**
 * Only the game can make a text a playing card.
 * @param {string} text
 * @param {Span[]} [spans]
 */
export const isCard = (text, spans) => Boolean(wholeSpan(text, spans)?.card);

/** @param {{ cards: string[], styles: Styles, choices: (number | undefined)[] | null }} props */
export function Hand({ cards, styles, choices }) {
  return (
    <div class={classes("hand", choices && "playing")}>
      {cards.map((text, index) => (
        <HeldCard text={text} spans={styles[`cards/${index}`]} choice={choices?.[index]} />
      ))}
    </div>
  );
}

/** @param {CardProps & { choice?: number | string }} props With a choice, the card is a button. */
export function HeldCard({ text, spans, choice }) {
  const { store, room } = useRoom();
  const face = <CardFace text={text} spans={spans} />;
  const look = classes("held", isCard(text, spans) && "overlapped");
  if (choice === undefined)
    return (
      <span class={look} role="img" aria-label={text}>
        {face}
      </span>
    );
  return (
    <Button
      class={look}
      aria-label={text}
      aria-pressed={room.match.ask?.many ? store.answering.draft.ticks.includes(choice) : undefined}
      onClick={() => store.answering.pick(choice)}
    >
      {face}
    </Button>
  );
}

/** @param {CardProps} props */
export function CardFace({ text, spans }) {
  if (!isCard(text, spans))
    return (
      <span class="playing-card text-faced">
        <StyledText text={text} spans={spans} />
      </span>
    );
  const letters = [...text];
  const suit = letters.pop() ?? "";
  return (
    <span class={classes("playing-card", "♥♦".includes(suit) && "red")} aria-hidden="true">
      <b>{letters.join("")}</b>
      <small>{suit + AS_TEXT}</small>
      <i>{suit + AS_TEXT}</i>
    </span>
  );
}
