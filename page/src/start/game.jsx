// One game, taken off the shelf: what it is, its options, and the two ways to begin.

import { useState } from "preact/hooks";
import { PathIcon } from "../components/art.jsx";
import { Button, Problem, autofocus } from "../components/controls.jsx";
import { OptionsForm } from "../options/form.jsx";
import { counted, seatRange } from "../wording.js";
import { useChosenOptions } from "./chosen-options.js";
import { BUNDLED, Cover } from "./covers.jsx";
import { OwnNameField, Progress, useEntering } from "./entering.jsx";
import { useStart } from "./context.js";

/**
 * @import { Command, Game } from "../protocol.js"
 * @import { Options } from "./chosen-options.js"
 * @typedef {{ game: Game, begin: (command: (options: Options) => Command) => void }} Beginning
 */

const BACK_ICON = "M15 6l-6 6 6 6";
const WAYS_TO_HOST = [
  { watch: false, label: "Play", note: "You take a seat with your guests." },
  { watch: true, label: "Television", note: "You run it from a big screen." },
];

/** @param {{ name: string, onBack: () => void }} props */
export function GameScreen({ name, onBack }) {
  const { store, start } = useStart();
  const options = useChosenOptions(name);
  const { problem, isBusy, busyWith, settleName, enter } = useEntering();
  const { details } = options;
  const game = details?.game;
  const isStored = !BUNDLED.includes(name) && start.games.library?.some((each) => each.name === name);

  /** @type {Beginning["begin"]} */
  const begin = (command) =>
    busyWith(async () => {
      const chosen = await options.settled();
      if (chosen && (await settleName())) await enter(command(chosen));
    });

  function remove() {
    store.send({ action: "remove_game", game: name });
    onBack();
  }

  return (
    <main class="start chosen">
      <div class="section-top">
        <Button class="quiet back" onClick={onBack}>
          <PathIcon path={BACK_ICON} />
          All games
        </Button>
        {options.isChanged && (
          <Button class="quiet reset" onClick={options.reset}>
            Reset the options
          </Button>
        )}
      </div>
      <div class="stack introduction">
        <Cover name={name} />
        <h1 ref={autofocus} tabIndex={-1} dir="auto">
          {game?.title ?? start.titleOf(name)}
        </h1>
        {game && <p class="seats">{seatRange(game.min_players, game.max_players)}</p>}
        {!BUNDLED.includes(name) && <small class="faint">{name}</small>}
        {game?.description.split(/\n\s*\n/).map((paragraph) => (
          <p class="faint" dir="auto">
            {paragraph}
          </p>
        ))}
        {isStored && (
          <Button class="quiet" onClick={remove}>
            Remove from your games
          </Button>
        )}
      </div>
      <div class="stack setup">
        {details && (
          <>
            <OwnNameField />
            <OptionsForm
              options={details.options}
              questionsOption={details.questions_option}
              onSet={options.set}
            />
          </>
        )}
        {options.problem && <Problem>{options.problem}</Problem>}
        {game && <OpenRoom game={game} begin={begin} />}
        {game && <PlayAlone game={game} begin={begin} />}
        {problem && <Problem>{problem}</Problem>}
        <Progress isBusy={isBusy || !(details || options.problem)} />
      </div>
    </main>
  );
}

/** @param {Beginning} props */
function OpenRoom({ game, begin }) {
  const { profile } = useStart().start;
  const [watch, setWatch] = useState(false);
  const [isPublic, setPublic] = useState(false);
  const finders = profile?.directory ? "Anyone" : "Anyone on your network";
  return (
    <>
      <div class="ways" role="radiogroup" aria-label="Your part">
        {WAYS_TO_HOST.map((way) => (
          <ExplainedInput
            {...way}
            type="radio"
            checked={watch === way.watch}
            onChange={() => setWatch(way.watch)}
          />
        ))}
      </div>
      <ExplainedInput
        type="checkbox"
        label="Public"
        note={`${finders} can find the room and come in. A private room needs your link.`}
        checked={isPublic}
        onChange={() => setPublic(!isPublic)}
      />
      <Button
        class="primary"
        onClick={() =>
          begin((options) => ({ action: "host", game: game.name, public: isPublic, watch, options }))
        }
      >
        Open the room
      </Button>
    </>
  );
}

/** @param {{ type: "radio" | "checkbox", label: string, note: string, checked: boolean, onChange: () => void }} props */
const ExplainedInput = ({ type, label, note, checked, onChange }) => (
  <label class={`way-to-host ${type}`}>
    <input
      {...{ type, checked, onChange }}
      name={type}
      aria-label={label}
      aria-describedby={`about-${label}`}
    />
    <b>{label}</b>
    <small id={`about-${label}`} class="faint">
      {note}
    </small>
  </label>
);

/** @param {Beginning} props */
function PlayAlone({ game, begin }) {
  const [fewest, most] = [game.min_players - 1, game.max_players - 1];
  const [bots, setBots] = useState(Math.min(Math.max(fewest, 1), most));
  const counts = Array.from({ length: most - fewest + 1 }, (_, index) => fewest + index);
  return (
    <div class="buttons">
      <Button
        onClick={() => begin((options) => ({ action: "play", game: game.name, players: 1, bots, options }))}
      >
        {bots ? "Play the computer" : "Play alone"}
      </Button>
      {counts.length > 1 && (
        <select
          aria-label="Computer players"
          onChange={(event) => setBots(counts[event.currentTarget.selectedIndex])}
        >
          {counts.map((count) => (
            <option selected={count === bots}>{counted(count, "opponent")}</option>
          ))}
        </select>
      )}
    </div>
  );
}
