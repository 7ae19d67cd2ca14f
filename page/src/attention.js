// Calls a player who is not looking, by the title, a chime, a buzz and a screen reader. It also keeps the
// screen awake.

import { allowSounds, play } from "./sounds.js";
import { outcome, title } from "./wording.js";

/** @import { RoomView } from "./view.js" */

const BUZZ_MS = 60;

export class Attention {
  #announcer;
  /** @type {Promise<WakeLockSentinel | void> | undefined} */
  #wakeLock;
  #inRoom = false;
  /** The question or result that was last called out. */
  #called = "";

  /** @param {Element} announcer A live region. */
  constructor(announcer) {
    this.#announcer = announcer;
    allowSounds();
    // A browser takes the wake lock away whenever the page is hidden.
    document.addEventListener("visibilitychange", () => this.#keepAwake());
  }

  /**
   * @param {RoomView | null} room
   * @param {boolean} sound
   */
  follow(room, sound) {
    if (this.#inRoom !== Boolean(room)) {
      this.#inRoom = Boolean(room);
      this.#keepAwake();
    }
    const state = room?.state;
    const { ask, result } = room?.match ?? {};
    document.title = [ask && "● Your turn", state && title(state), !ask && "Peerlobby"]
      .filter(Boolean)
      .join(" · ");
    const news = ask ?? result;
    if (!room || !news) return;
    const call = `${news.event} ${news.id}`;
    if (call === this.#called) return;
    this.#called = call;
    const words = result ? outcome(result, room.local ? null : room.you) : `Your turn. ${ask?.prompt}`;
    this.#announcer.replaceChildren(words);
    // A chime in a quiet room would give the werewolf away.
    if (!sound || ask?.secret) return;
    if (ask) {
      play("turn");
      if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZ_MS);
    } else if (room.seated || room.local) {
      // A television is left out, since it has a fanfare of its own that waits for the podium.
      play(room.local || result?.winners.includes(room.you) ? "won" : "over");
    }
  }

  #keepAwake() {
    this.#wakeLock?.then((lock) => lock?.release());
    this.#wakeLock =
      this.#inRoom && !document.hidden ? navigator.wakeLock?.request("screen").catch(() => {}) : undefined;
  }
}
