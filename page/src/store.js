// Holds all that the page draws, and is the one way in which a component changes it or sends a command.

import { Answering } from "./answering.js";
import { loadPreferences, savePreferences } from "./preferences.js";
import { View } from "./view.js";

/**
 * @import { VNode } from "preact"
 * @import { Preferences } from "./preferences.js"
 * @import { Audience, Command, Connect, Event, Over } from "./protocol.js"
 */

/**
 * @typedef {object} Ui What has been chosen or opened during this visit, which no event tells.
 * @property {boolean} nameSent
 * @property {boolean | null} television Null means that only a host who watches gets this view.
 * @property {boolean} leaving Whether a tap on Leave can still be taken back.
 * @property {Over | null} dismissedResult The result that was put away, to see the room again.
 * @property {string} toast
 * @property {VNode | null} dialog
 */

const TOAST_MS = 6000;
const TOAST_MS_PER_CHARACTER = 40;
/** How long a player has to take back a tap on Leave in the middle of a match. */
const LEAVING_MS = 3000;

export class Store {
  view = new View();
  preferences = loadPreferences();
  /** @type {Ui} */
  ui = {
    nameSent: false,
    television: null,
    leaving: false,
    dismissedResult: null,
    toast: "",
    dialog: null,
  };
  #player;
  #onChange;
  /** @type {{ action: string, answer: string, resolve(event: any): void, reject(error: Error): void }[]} */
  #requests = [];
  #toastTimer = 0;
  #leaveTimer = 0;

  /**
   * @param {Connect} connect
   * @param {() => void} onChange
   */
  constructor(connect, onChange) {
    this.#onChange = onChange;
    this.answering = new Answering(this, onChange);
    // Events are put off for a moment, so that none arrives from inside a call that the page is making.
    this.#player = connect((event) => queueMicrotask(() => this.#receive(event)));
  }

  /** @param {Command} command */
  send(command) {
    this.view.sent(command);
    this.#player.send(command);
    this.#onChange();
  }

  /**
   * Sends a command, and gives the event that answers it. A refusal rejects, and is the caller's to show.
   * @template {Event["event"]} Name
   * @param {Command} command
   * @param {Name} answer
   * @returns {Promise<Extract<Event, { event: Name }>>}
   */
  request(command, answer) {
    this.send(command);
    return new Promise((resolve, reject) =>
      this.#requests.push({ action: command.action, answer, resolve, reject }),
    );
  }

  /** @param {Command} command */
  sendAndCloseDialog(command) {
    this.send(command);
    this.setDialog(null);
  }

  /**
   * @param {string} text All that the chat's field holds.
   * @param {Audience} shown The audience that was on the screen as it was typed.
   */
  writeChat(text, shown) {
    this.view.room?.draft.write(text, shown);
    this.#onChange();
  }

  postChat() {
    const command = this.view.room?.draft.post();
    if (command) this.send(command);
  }

  /** @param {{ watch?: boolean, code?: string }} how */
  join(how) {
    this.ui.nameSent = true;
    this.send({ action: "join", name: this.preferences.name.trim(), ...how });
  }

  /** In the middle of a match, this waits a moment so that `stay` can undo it. A second call does not wait. */
  leave() {
    const { room } = this.view;
    const inMatch = room?.playing && (room.seated || room.hosting);
    if (!inMatch || this.ui.leaving) return this.send({ action: "leave" });
    this.#leaveTimer = setTimeout(() => this.leave(), LEAVING_MS);
    this.setUi({ leaving: true });
  }

  stay() {
    clearTimeout(this.#leaveTimer);
    this.setUi({ leaving: false });
  }

  /** The next player has the keyboard, so the match may be shown again. */
  takeKeyboard() {
    if (this.view.room) this.view.room.match.passKeyboard = "";
    this.#onChange();
  }

  /** @param {VNode | null} dialog */
  setDialog(dialog) {
    this.setUi({ dialog });
  }

  /** @param {string} toast A sentence, which is shown for as long as it takes to read. */
  showToast(toast) {
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(
      () => this.setUi({ toast: "" }),
      TOAST_MS + TOAST_MS_PER_CHARACTER * toast.length,
    );
    this.setUi({ toast });
  }

  /** @param {Partial<Ui>} changes */
  setUi(changes) {
    Object.assign(this.ui, changes);
    this.#onChange();
  }

  /** @param {Partial<Preferences>} changes */
  setPreferences(changes) {
    savePreferences(Object.assign(this.preferences, changes));
    this.#onChange();
  }

  /**
   * A player answers in order, so an answer or a refusal belongs to the oldest request of its kind.
   * @param {Event} event
   */
  #settleRequest(event) {
    const isRefusal = event.event === "error";
    const request = this.#requests.find(({ action, answer }) =>
      isRefusal ? action === event.action : answer === event.event,
    );
    this.#requests = this.#requests.filter((each) => each !== request);
    if (isRefusal) request?.reject(new Error(event.message));
    else request?.resolve(event);
    return Boolean(request);
  }

  /** @param {Event} event */
  #receive(event) {
    const { view, ui } = this;
    const nameBefore = view.room?.you;
    view.fold(event, Date.now());
    this.answering.follow();
    if (this.#settleRequest(event)) return this.#onChange();
    switch (event.event) {
      case "joined":
        ui.nameSent = true;
        if (nameBefore && nameBefore !== event.you) this.showToast(`Your name here is now ${event.you}.`);
        break;
      case "sound":
        this.setPreferences({ sound: event.on });
        break;
      case "left":
        // A lost connection takes its answers with it, and later ones must not be taken for them.
        if (event.reason !== "left") this.#requests = [];
        ui.dialog = null;
        this.stay();
        break;
      case "status":
        if (event.kind === "relay_quota") this.showToast(event.message);
        break;
      case "error":
        // The door shows a refusal to join, the question a refused answer, and the chat a refused line.
        if (event !== view.refusal && event.message !== view.room?.match.answerError && !event.text)
          this.showToast(event.message);
    }
    this.#onChange();
  }
}
