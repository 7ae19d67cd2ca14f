// Calls a player who is not looking: the title, a chime, a buzz and a screen reader. Keeps the screen awake.

import { outcome, title } from "./wording.js";

/** @import { RoomView } from "./view.js" */

/** Semitones above middle A. */
const TUNES = { turn: [7, 12], won: [3, 7, 10, 15], over: [7, 3] };

export class Attention {
  #announcer;
  /** @type {AudioContext | undefined} */
  #audio;
  /** @type {Promise<WakeLockSentinel | void> | undefined} */
  #wakeLock;
  #inRoom = false;
  /** The question or result that was last called out. */
  #called = "";

  /** @param {Element} announcer A live region. */
  constructor(announcer) {
    this.#announcer = announcer;
    // A browser allows sound only once its page has been touched.
    for (const gesture of ["pointerup", "keydown"]) {
      addEventListener(gesture, () => "AudioContext" in window && (this.#audio ??= new AudioContext()).resume().catch(() => {}));
    }
    // It also takes the wake lock away whenever the page is hidden.
    document.addEventListener("visibilitychange", () => this.#keepAwake());
  }

  /** @param {RoomView | null} room @param {boolean} sound */
  follow(room, sound) {
    if (this.#inRoom !== Boolean(room)) {
      this.#inRoom = Boolean(room);
      this.#keepAwake();
    }
    const { ask, result, state } = room ?? {};
    document.title = [ask && "● Your turn", state && title(state), !ask && "Peerlobby"].filter(Boolean).join(" · ");
    const call = ask ? `ask ${ask.id}` : result ? `over ${result.id}` : this.#called;
    if (!room || call === this.#called) return;
    this.#called = call;
    const words = result ? outcome(result, room.local ? null : room.you) : `Your turn. ${ask?.prompt}`;
    this.#announcer.replaceChildren(words);
    // A chime in a quiet room would give the werewolf away.
    if (!sound || ask?.secret) return;
    this.#chime(TUNES[ask ? "turn" : result?.winners.includes(room.you) || !room.seated ? "won" : "over"]);
    if (ask && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(60);
  }

  #keepAwake() {
    this.#wakeLock?.then((lock) => lock?.release());
    this.#wakeLock = this.#inRoom && !document.hidden ? navigator.wakeLock?.request("screen").catch(() => {}) : undefined;
  }

  /** @param {number[]} tune */
  #chime(tune) {
    const audio = this.#audio;
    if (audio?.state !== "running") return;
    tune.forEach((semitones, index) => {
      const start = audio.currentTime + index * 0.11;
      const note = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** (semitones / 12) });
      const volume = new GainNode(audio);
      volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.35);
      note.connect(volume).connect(audio.destination);
      note.start(start);
      note.stop(start + 0.35);
    });
  }
}
