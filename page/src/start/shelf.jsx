// The start page's first screen: the games to choose from, with the other ways into a room around them.

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { PathIcon } from "../components/art.jsx";
import { useAttempt } from "../components/attempt.js";
import { Button, FileInput, Form, Problem, classes } from "../components/controls.jsx";
import { uploadOf } from "../options/files.js";
import { seatRange } from "../wording.js";
import { BUNDLED, Cover } from "./covers.jsx";
import { OwnNameField, Progress } from "./entering.jsx";
import { PastMatches } from "./matches.jsx";
import { JoinForm, Notices } from "./other-rooms.jsx";
import { useStart } from "./context.js";

/**
 * @import { ComponentChildren } from "preact"
 * @import { Game } from "../protocol.js"
 * @typedef {{ previous: string | null, onChoose: (name: string) => void }} Choosing
 */

const PLUS_ICON = "M12 5v14M5 12h14";
const FIRST_SENTENCE = /^.*?[.!?](?=\s|$)/s;

/** @param {Choosing} props `previous` is the game whose screen has just been left. */
export function ShelfScreen(props) {
  const { store, start } = useStart();
  const { library = [], files = [] } = start.games;
  const bundled = BUNDLED.flatMap((name) => library.filter((game) => game.name === name));
  const screen = useRef(/** @type {HTMLElement | null} */ (null));

  useEffect(() => {
    store.send({ action: "list_games" });
    store.send({ action: "list_matches" });
    store.send({ action: "find_saved_room" });
  }, [store]);
  useLayoutEffect(() => {
    const focused = screen.current?.querySelector(".previous") ?? screen.current?.querySelector("h1");
    if (focused instanceof HTMLElement) focused.focus();
  }, []);

  return (
    <main ref={screen} class="start">
      <header>
        <p class="brand">Peerlobby</p>
        <h1 tabIndex={-1}>What shall we play?</h1>
        <p class="faint">Pick a game, and your friends join on their phones.</p>
        <div class="fields">
          <OwnNameField />
          <JoinForm />
        </div>
      </header>
      <Notices />
      <section aria-label="Games">
        <Boxes games={bundled} {...props} />
      </section>
      <PastMatches />
      <OwnGames games={[...files, ...library.filter((game) => !bundled.includes(game))]} {...props} />
      <Catalogue {...props} />
      {start.inTab && (
        <p class="faint footnote">
          Your room runs in this tab, and your games and marks are kept in this browser. To host with no
          internet, or to let a friend take over when you leave, <a href="./#install">install Peerlobby</a>.
        </p>
      )}
    </main>
  );
}

/** @param {Choosing & { games: Game[], children?: ComponentChildren }} props */
function Boxes({ games, previous, onChoose, children }) {
  return (
    <ul class="shelf">
      {games.map((game) => (
        <li key={game.name}>
          <Button
            class={classes("box", game.name === previous && "previous")}
            onClick={() => onChoose(game.name)}
          >
            <Cover name={game.name} />
            <b dir="auto">{game.title}</b>
            <small class="faint blurb" dir="auto">
              {FIRST_SENTENCE.exec(game.description)?.[0] ?? game.description}
            </small>
            <small class="seats">{seatRange(game.min_players, game.max_players)}</small>
            {!BUNDLED.includes(game.name) && <small class="faint clip">{game.name}</small>}
          </Button>
        </li>
      ))}
      {children}
    </ul>
  );
}

/** @param {Choosing & { games: Game[] }} props */
function OwnGames(props) {
  const { store } = useStart();
  const [problem, attempt] = useAttempt();

  /** @param {File} file */
  const add = (file) =>
    attempt(async () => {
      const { game } = await store.request({ action: "add_game", ...(await uploadOf(file)) }, "game_details");
      props.onChoose(game.name);
    });

  return (
    <section class="stack" aria-labelledby="own-games">
      <h2 id="own-games">Your games</h2>
      <Boxes {...props}>
        <li>
          <label class="box add picker">
            <PathIcon path={PLUS_ICON} />
            <b>Add a game’s file</b>
            <small class="faint">A game is one Python file.</small>
            <FileInput accept=".py" onFile={add} />
          </label>
        </li>
      </Boxes>
      {problem && <Problem>{problem}</Problem>}
    </section>
  );
}

/** @param {Choosing} props */
function Catalogue(props) {
  const { store, view, start } = useStart();
  const { catalogue } = start.games;
  const search = (text = "") => store.send({ action: "search_games", text });
  // A peer's directory may be asleep, and all else would wait for it. A tab's has just served the page.
  useEffect(() => void (start.inTab && !catalogue && search()), []);

  return (
    <section class="stack" aria-labelledby="catalogue">
      <div class="section-top">
        <h2 id="catalogue">From the catalogue</h2>
        {start.profile?.directory && (
          <Form class="row" onSubmit={({ text }) => search(text)}>
            <input type="search" name="text" aria-label="Search the catalogue" placeholder="Any game" />
            <button>Search</button>
          </Form>
        )}
      </div>
      <Progress isBusy={view.waits.has("catalogue")} />
      {catalogue?.length ? (
        <Boxes games={catalogue} {...props} />
      ) : (
        <p class="faint">
          {catalogue ? "No published game was found." : "It has the games that other people have published. "}
          {start.profile && !start.profile.directory && (
            <>
              To see them, name a directory with <code>peer config directory URL</code>.
            </>
          )}
        </p>
      )}
    </section>
  );
}
