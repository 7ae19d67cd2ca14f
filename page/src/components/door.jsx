// The screens outside a room: giving a name, being refused, and having left.

import { useEffect, useRef, useState } from "preact/hooks";
import { explanation, farewell, refusal } from "../wording.js";
import { Avatar } from "./art.jsx";
import { usePage } from "./context.js";
import { Button, CodeInput, CopyButton, Form, NameInput, autofocus, classes } from "./controls.jsx";

/** @import { CommandError, Entrance, Left } from "../protocol.js" */

const CODE_FAULTS = [
  "bad_code",
  "missing_secret",
  "wrong_code",
  "room_not_found",
  "godot_code",
  "engine_code",
];
/** After this long without a key, a name is taken to be finished. */
const TYPING_PAUSE_MS = 1200;

export function DoorScreen() {
  const { store, view } = usePage();
  const busy = view.waits.size > 0 || Boolean(view.room);
  const outside = Boolean(view.refusal ?? view.left);
  const starting = !outside && !view.entrance;
  return (
    <main class="door stack">
      <p class="brand">Peerlobby</p>
      <Avatar name={store.preferences.name.trim()} eyes={outside && !busy ? "asleep" : "awake"} />
      {view.left ? <Farewell left={view.left} /> : !starting && <WayIn error={view.refusal} />}
      <p class="row faint progress" role="status">
        {(busy || starting) && (
          <>
            <span class="spinner" />
            {view.newestWait ?? "Finding the room…"}
          </>
        )}
      </p>
      {outside && !view.ownPlayer && <FrontPageLink />}
    </main>
  );
}

/**
 * A refusal may come while a name is being typed, so one form serves both before it and after it.
 * @param {{ error: CommandError | null }} props
 */
function WayIn({ error }) {
  const { store, view } = usePage();
  const { nameSent } = store.ui;
  const watch = new URLSearchParams(location.search).has("watch");
  const mistyped = CODE_FAULTS.includes(error?.code ?? "");
  const seatless = view.foundNoSeat;
  const needsPeer = error?.command && !error.link && error.code !== "no_relay";
  const isFirstTry = !error || !nameSent;

  /** @param {Record<string, string>} fields */
  function join({ code }) {
    /** @type {{ watch?: boolean, code?: string }} */
    const how = {};
    if (seatless) how.watch = true;
    else if (isFirstTry) how.watch = watch;
    if (mistyped) how.code = code;
    store.join(how);
  }
  let action = watch ? "Watch" : "Join";
  if (error && !mistyped) action = seatless ? "Watch" : "Try again";
  return (
    <>
      {error ? <Refusal error={error} /> : view.entrance && <Welcome {...view.entrance} watch={watch} />}
      {!view.ownPlayer && !needsPeer && (
        <Form class="stack" onSubmit={join}>
          {mistyped && <CodeField error={error} />}
          {(isFirstTry || mistyped) && <NameField takesFocus={!mistyped} />}
          <button class={classes(!error?.link && "primary")}>{action}</button>
          {!error && (
            <Button
              class="quiet"
              onClick={(event) => event.currentTarget.form?.reportValidity() && store.join({ watch: !watch })}
            >
              {watch ? "Join" : "Watch"}
            </Button>
          )}
        </Form>
      )}
    </>
  );
}

/** @param {Entrance & { watch: boolean }} props */
function Welcome({ code, summary, watch }) {
  const game = summary && (summary.title || summary.game);
  return (
    <>
      <h1>
        Come and {watch ? "watch" : "play"} {game && <bdi>{game}</bdi>}
      </h1>
      <p class="faint">
        {summary ? <bdi>{summary.host}’s room</bdi> : "Room"} <span class="code">{code}</span>
      </p>
    </>
  );
}

/** @param {{ takesFocus: boolean }} props */
function NameField({ takesFocus }) {
  const { store } = usePage();
  return (
    <label>
      Your name
      <NameInput
        ref={takesFocus ? autofocus : undefined}
        value={store.preferences.name}
        onInput={(event) => store.setPreferences({ name: event.currentTarget.value })}
      />
    </label>
  );
}

/**
 * Each refusal brings the keyboard here. If a name is still being typed it waits, or the rest would land in the code.
 * @param {{ error: CommandError | null }} props
 */
function CodeField({ error }) {
  const { store, view } = usePage();
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  const focusedFor = useRef(/** @type {CommandError | null} */ (null));
  useEffect(() => {
    if (focusedFor.current === error) return;
    function focus() {
      focusedFor.current = error;
      field.current?.focus();
    }
    const timer = setTimeout(focus, store.ui.nameSent ? 0 : TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [error, store.preferences.name]);
  return (
    <label>
      Code
      <CodeInput inputRef={field} defaultValue={view.entrance?.code ?? ""} />
    </label>
  );
}

/** @param {{ error: CommandError }} props */
function Refusal({ error }) {
  const heading = refusal(error);
  return (
    <>
      <h1>{heading}</h1>
      <p role="alert">{explanation(error.code, error.message, heading)}</p>
      {error.link && (
        <a class="button primary" href={error.link}>
          Open the host’s own page
        </a>
      )}
      {error.command && (
        <div class="card stack">
          <code>{error.command}</code>
          <CopyButton text={error.command} />
          <a href="../#install">How to install peer</a>
        </div>
      )}
    </>
  );
}

/** @param {{ left: Left }} props */
function Farewell({ left }) {
  const { store, view, host } = usePage();
  const heading = farewell(left);
  const why = explanation(left.reason, left.message, heading);
  const isShutOut = left.reason === "kicked" || left.reason === "closed";
  return (
    <>
      <h1 ref={autofocus} tabIndex={-1}>
        {heading}
      </h1>
      {view.mayResume ? (
        <host.ResumeHint />
      ) : (
        <p class="faint">{why || (view.ownPlayer && "Thank you for playing. You can close this tab.")}</p>
      )}
      {!view.ownPlayer && (
        <Button class={classes(!isShutOut && "primary")} onClick={() => store.join({})}>
          {left.reason === "replaced" ? "Play here" : "Join again"}
        </Button>
      )}
    </>
  );
}

/** A directory has a front page, with its rooms and a field for a code. A host's own server has none. */
function FrontPageLink() {
  const frontPage = location.pathname.replace(/\/j\/.*/, "/");
  const [exists, setExists] = useState(false);
  useEffect(() => {
    fetch(frontPage, { method: "HEAD" }).then(
      ({ ok }) => setExists(ok),
      () => {},
    );
  }, []);
  return exists ? (
    <a class="button quiet" href={frontPage}>
      Find another room
    </a>
  ) : null;
}
