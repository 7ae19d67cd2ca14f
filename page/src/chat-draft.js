// The line of chat that is being written, and for whom. It never touches the document.
//
// A line keeps the audience that was on show at its first keystroke, through every edit and refusal. Only
// `readdress` gives it another, so a secret can reach new ears only by its writer's own choice.

/** @import { Audience, Command, CommandError } from "./protocol.js" */

/** A line whose audience is not known has this, which no room ever has. */
const UNKNOWN_AUDIENCE = -1;
const REMEMBERED_LINES = 20;

export class ChatDraft {
  text = "";
  /** The `id` of the audience that it is written for. */
  audience = 0;
  /** Why the room would not take it. */
  refusal = "";
  /** @type {{ text: string, audience: number }[]} */
  #posted = [];

  /**
   * @param {string} text All that the field now holds.
   * @param {Audience} shown
   */
  write(text, shown) {
    if (!this.text) this.audience = shown.id;
    this.text = text;
    this.refusal = "";
  }

  clear() {
    this.text = this.refusal = "";
  }

  /** @param {Audience} shown */
  readdress(shown) {
    this.audience = shown.id;
  }

  /** @param {Audience} shown */
  isForOthers(shown) {
    return Boolean(this.text) && this.audience !== shown.id;
  }

  /** @returns {Command | null} */
  post() {
    const line = { text: this.text.trim(), audience: this.audience };
    this.clear();
    if (!line.text) return null;
    this.#posted = [line, ...this.#posted].slice(0, REMEMBERED_LINES);
    return { action: "chat", ...line };
  }

  /**
   * Puts a refused line back, and returns false if another has been begun in its place.
   * @param {CommandError} error
   */
  takeBack({ text, message }) {
    if (this.text || !text) return false;
    this.text = text;
    this.audience = this.#posted.find((line) => line.text === text)?.audience ?? UNKNOWN_AUDIENCE;
    this.refusal = message;
    return true;
  }
}
