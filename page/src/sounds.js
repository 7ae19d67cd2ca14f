// The page's few sounds, which are synthesised, so that there is nothing to download.

/** Each note is given in semitones above middle A. */
const TUNES = {
  turn: [7, 12],
  won: [3, 7, 10, 15],
  over: [7, 3],
  answer: [15],
  tick: [0],
  reveal: [-2, 5],
  truth: [10, 14, 17],
  points: [15, 19],
};
const NOTE_GAP_SECONDS = 0.11;
const NOTE_SECONDS = 0.35;

/** @typedef {keyof typeof TUNES} Tune */

/** @type {AudioContext | undefined} */
let audio;

/** A browser allows sound only once its page has been touched. */
export function allowSounds() {
  if (!("AudioContext" in window)) return;
  for (const gesture of ["pointerup", "keydown"]) {
    addEventListener(gesture, () => {
      audio ??= new AudioContext();
      audio.resume().catch(() => {});
    });
  }
}

/** @param {Tune} tune */
export function play(tune) {
  if (audio?.state !== "running") return;
  for (const [index, semitones] of TUNES[tune].entries()) {
    const start = audio.currentTime + index * NOTE_GAP_SECONDS;
    const note = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** (semitones / 12) });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + NOTE_SECONDS);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + NOTE_SECONDS);
  }
}
