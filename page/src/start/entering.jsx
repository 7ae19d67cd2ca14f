// What every way into a room shares: the player's name, the wait, and the reason for a refusal.

import { useState } from "preact/hooks";
import { Avatar } from "../components/art.jsx";
import { useAttempt } from "../components/attempt.js";
import { NameInput } from "../components/controls.jsx";
import { useStart } from "./context.js";

/** @import { Command } from "../protocol.js" */

const NAME_FIELD = "own-name";

/** An installed peer offers its guess from the operating system. A tab has none that is worth offering. */
export function OwnNameField() {
  const { store, start } = useStart();
  const { profile, inTab } = start;
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  const isKnown = profile?.named || profile?.logged_in;
  const name = typed ?? (profile && (isKnown || !inTab) ? profile.name : store.preferences.name);
  return (
    <label class="own-name">
      <Avatar name={name.trim()} />
      <span>Your name</span>
      <NameInput
        id={NAME_FIELD}
        value={name}
        readOnly={profile?.logged_in}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onChange={() => name.trim() && store.send({ action: "set_name", name })}
      />
    </label>
  );
}

export function useEntering() {
  const { store, start } = useStart();
  const [problem, attempt] = useAttempt();
  const [isBusy, setBusy] = useState(false);

  /** Saves the name on the screen. If there is none, this asks for it and gives false. */
  async function settleName() {
    const field = /** @type {HTMLInputElement} */ (document.getElementById(NAME_FIELD));
    if (!field.reportValidity()) return false;
    const { name, named, logged_in } = start.profile ?? {};
    if (!logged_in && !(named && name === field.value))
      await store.request({ action: "set_name", name: field.value }, "profile");
    return true;
  }

  /** @param {() => Promise<unknown>} work */
  async function busyWith(work) {
    if (isBusy) return;
    setBusy(true);
    await attempt(work);
    setBusy(false);
  }

  /** @param {Command} command */
  const enter = (command) => store.request(command, "joined");

  return { problem, isBusy, busyWith, settleName, enter };
}

/** @param {{ isBusy: boolean }} props */
export function Progress({ isBusy }) {
  const { view } = useStart();
  return (
    <p class="row faint waiting-for" role="status">
      {isBusy && (
        <>
          <span class="spinner" />
          {view.newestWait ?? "One moment…"}
        </>
      )}
    </p>
  );
}
