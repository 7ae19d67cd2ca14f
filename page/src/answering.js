// Makes a player's answer. Until it is sent it is a draft, which outlives a reload and is handed in when time is up.

import { cellAt } from "./match.js";
import { load, save } from "./net/saved.js";
import { fitted } from "./strokes.js";

/**
 * @import { Answer, Ask, Stroke } from "./protocol.js"
 * @import { Store } from "./store.js"
 * @typedef {number | string} Candidate The index of a choice, or the place of a cell.
 */

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {Candidate[]} ticks
 * @property {Stroke[]} strokes
 * @property {string} lifted The place of the piece that is about to be moved.
 */

/** @type {Draft} */
const BLANK = { text: "", ticks: [], strokes: [], lifted: "" };
/** A draft leaves this long before the clock ends, so that it reaches the host in time. */
const HEAD_START_MS = 500;
const DOUBLE_TAP_MS = 350;

export class Answering {
  draft = BLANK;
  /** The match takes no tap just after an answer, or the second half of a double tap would answer again. */
  settling = false;
  #store;
  #onChange;
  /** The question that the draft belongs to. */
  #question = "";
  #handInTimer = 0;
  #settlingTimer = 0;

  /**
   * @param {Store} store
   * @param {() => void} onChange
   */
  constructor(store, onChange) {
    this.#store = store;
    this.#onChange = onChange;
  }

  get #match() {
    return this.#store.view.room?.match;
  }

  get #storageName() {
    return `draft.${this.#store.view.room?.code}`;
  }

  /** The store calls this after each event. */
  follow() {
    const { ask, clock, result } = this.#match ?? {};
    clearTimeout(this.#handInTimer);
    if (result && this.#question) {
      this.#question = "";
      save(this.#storageName, null);
    }
    if (!ask) return;
    const question = JSON.stringify([ask.id, ask.player, ask.prompt, ask.choices?.length]);
    if (question !== this.#question) {
      const kept = load(this.#storageName);
      this.#question = question;
      this.draft = kept?.question === question ? kept.draft : BLANK;
    }
    if (clock && !ask.race)
      this.#handInTimer = setTimeout(() => this.#handIn(), clock.ends - HEAD_START_MS - Date.now());
  }

  /** @param {Partial<Draft>} changes */
  change(changes) {
    this.draft = { ...this.draft, ...changes };
    save(this.#storageName, { question: this.#question, draft: this.draft });
    this.#onChange();
  }

  /**
   * Answers with a candidate, or ticks it if the question takes many. One too many replaces the oldest.
   * @param {Candidate} candidate
   */
  pick(candidate) {
    const ask = this.#match?.ask;
    if (!ask) return;
    if (!ask.many) return this.send(valueOf(ask, candidate));
    const { ticks } = this.draft;
    const others = ticks.filter((tick) => tick !== candidate);
    this.change({ ticks: ticks.includes(candidate) ? others : [...others, candidate].slice(-ask.many[1]) });
  }

  sendDraft() {
    const ask = this.#match?.ask;
    if (ask) this.send(answerFrom(ask, this.draft));
  }

  /** @param {Answer} value */
  send(value) {
    const ask = this.#match?.ask;
    if (!ask) return;
    this.#settle();
    this.#store.send({ action: "answer", value, id: ask.id });
  }

  /** Lets a host end the open question or the game's wait. It names which, so a late tap skips nothing else. */
  skip() {
    this.#settle();
    this.#store.send({
      action: "skip",
      id: this.#match?.wait?.id ?? this.#store.view.room?.controls.skip_id ?? undefined,
    });
  }

  #settle() {
    this.settling = true;
    clearTimeout(this.#settlingTimer);
    this.#settlingTimer = setTimeout(() => {
      this.settling = false;
      this.#onChange();
    }, DOUBLE_TAP_MS);
  }

  #handIn() {
    const { ask, answered } = this.#match ?? {};
    // With no connection, the host may have stopped the clock. It says so when the connection is back.
    if (!ask || this.#store.view.waits.has("reconnecting")) return;
    const { text, ticks, strokes } = this.draft;
    const isBegun = ask.many ? ticks.length >= Math.max(1, ask.many[0]) : strokes.length || text.trim();
    const value = answerFrom(ask, this.draft);
    const wasRefused = JSON.stringify(value) === JSON.stringify(answered?.value);
    if (isBegun && !wasRefused) this.send(value);
  }
}

/**
 * @param {Ask} ask
 * @param {Candidate} candidate
 */
const valueOf = (ask, candidate) =>
  typeof candidate === "string" ? cellAt(candidate) : (ask.choices?.[candidate] ?? "");

/**
 * @param {Ask} ask
 * @param {Draft} draft
 * @returns {Answer}
 */
function answerFrom(ask, { text, ticks, strokes }) {
  if (ask.draw) return { strokes: fitted(strokes) };
  return ask.many ? ticks.map((candidate) => valueOf(ask, candidate)) : text;
}
