// The panel under the boards, which holds this player's question and the ways to answer it.

import { useLayoutEffect, useRef } from "preact/hooks";
import { MAX_TEXT } from "../../net/member.js";
import { useRoom } from "../context.js";
import { Button, Form, Problem, classes } from "../controls.jsx";
import { Choices } from "./choices.jsx";
import { Countdown, TimeBar } from "./clock.jsx";
import { DrawingPad } from "./drawing.jsx";
import { cellName, offersOf } from "./offers.js";
import { StyledText } from "./text.jsx";
import { Waiting, stallReason } from "./waiting.jsx";

/**
 * @import { Ask } from "../../protocol.js"
 * @import { Offers } from "./offers.js"
 */

/** Past this many choices, typing narrows them down. */
const MAX_BUTTONS = 100;
/** A lone choice as short as this, such as Undo, fits beside the prompt and leaves the board in view. */
const MAX_INLINE_LETTERS = 8;
const MAX_LARGE_PROMPT_LETTERS = 120;

export function TurnPanel() {
  const { room, onShow } = useRoom();
  const { ask } = room.match;
  return ask && !onShow ? <Question key={ask.id} ask={ask} /> : <Waiting />;
}

/** @param {{ ask: Ask }} props */
function Question({ ask }) {
  const { store, room, state } = useRoom();
  const { match } = room;
  const panel = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    document.querySelector(".hand.playing")?.scrollIntoView({ block: "nearest" });
    if (panel.current) takeFocus(panel.current);
  }, []);
  const { buttons, unseenMoves, hand, cells, moves } = offersOf(match);
  const boardsOfferSome = Boolean(hand || cells.size || moves.size);
  const inline =
    boardsOfferSome && !ask.many && buttons.length === 1 && buttons[0].text.length <= MAX_INLINE_LETTERS;
  const answers = <WayToAnswer ask={ask} choices={buttons} compact={boardsOfferSome || match.hasGrid} />;
  const look = classes(
    "panel turn-panel asking",
    !ask.secret && "bright",
    store.answering.settling && "settling",
  );
  return (
    <section ref={panel} class={look} aria-label="Question">
      <div class="row">
        <div class="grow">
          <p class="turn">
            {stallReason(state) || (room.local ? `${ask.player}’s turn` : "Your turn")}
            {ask.secret && ", in secret"}
            {ask.many && ` · pick ${[...new Set(ask.many)].join(" to ")}`}
          </p>
          <h2 class={classes("prompt", ask.prompt.length > MAX_LARGE_PROMPT_LETTERS && "long")} tabIndex={-1}>
            <StyledText text={ask.prompt} spans={ask.styles.prompt} />
          </h2>
        </div>
        {inline && answers}
        <Countdown />
      </div>
      <TimeBar />
      {match.answerError && <Problem>{match.answerError}</Problem>}
      {!inline && answers}
      {unseenMoves.length > 0 && (
        <div class="choices beside">
          {unseenMoves.slice(0, MAX_BUTTONS).map((move) => (
            <Button class="choice" onClick={() => store.answering.send(move)}>
              {move.map((cell) => cellName(match, cell)).join(" to ")}
            </Button>
          ))}
        </div>
      )}
      {ask.many && (
        <Button
          class="primary"
          disabled={store.answering.draft.ticks.length < ask.many[0]}
          onClick={() => store.answering.sendDraft()}
        >
          Send
        </Button>
      )}
    </section>
  );
}

/** @param {{ ask: Ask, choices: Offers["buttons"], compact: boolean }} props */
function WayToAnswer({ ask, choices, compact }) {
  if (ask.draw) return <DrawingPad />;
  const takesAnyText = !(ask.choices || ask.cells || ask.moves);
  if (takesAnyText || choices.length > MAX_BUTTONS) return <TypedAnswer ask={ask} choices={choices} />;
  return <Choices ask={ask} choices={choices} compact={compact} />;
}

/**
 * A new question takes the keyboard, but not from the chat, where the next key would answer it.
 * An empty chat on a phone does give way, since its keyboard would cover the question.
 * @param {HTMLElement} panel
 */
function takeFocus(panel) {
  const hasMouse = matchMedia("(hover: hover)").matches;
  const chatting = hasMouse ? ".chat input" : ".chat input:not(:placeholder-shown)";
  if (document.activeElement?.matches(`.cell, dialog *, ${chatting}`)) return;
  const cell = hasMouse ? document.querySelector(".cell.open") : null;
  const target = /** @type {HTMLElement} */ (
    panel.querySelector("input") ?? cell ?? panel.querySelector("h2")
  );
  target.focus({ preventScroll: true });
}

/** @param {{ ask: Ask, choices: Offers["buttons"] }} props */
function TypedAnswer({ ask, choices }) {
  const { answering } = useRoom().store;
  const typed = answering.draft.text;
  const matching = choices.filter(({ text }) => text.toLowerCase().includes(typed.trim().toLowerCase()));
  return (
    <>
      <Form class="row" onSubmit={() => answering.sendDraft()}>
        <input
          aria-label="Your answer"
          placeholder={choices.length ? "Type to find a choice" : "Your answer"}
          defaultValue={typed}
          onInput={(event) => answering.change({ text: event.currentTarget.value })}
          maxLength={MAX_TEXT}
          dir="auto"
          autocomplete="off"
          autocapitalize="off"
          enterkeyhint="send"
        />
        {!ask.many && <button class="primary">Send</button>}
      </Form>
      <Choices ask={ask} choices={matching.slice(0, MAX_BUTTONS)} compact />
      {matching.length > MAX_BUTTONS && (
        <p>
          And {matching.length - MAX_BUTTONS} more, up to <bdi>{matching.at(-1)?.text}</bdi>.
        </p>
      )}
    </>
  );
}
