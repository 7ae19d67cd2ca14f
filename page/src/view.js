// Folds the events so far into what a player knows right now. It never touches the document.

import { ChatDraft } from "./chat-draft.js";
import { MatchView } from "./match.js";
import { changes, invitationEnd } from "./wording.js";

/**
 * @import { Audience, Command, CommandError, Controls, Entrance, Event, Game, Left } from "./protocol.js"
 * @import { Option, Qr, Retract, Room, Share } from "./protocol.js"
 */

/**
 * @typedef {object} ChatLine
 * @property {number} key
 * @property {string} text
 * @property {number} [id]
 * @property {string} [from] News has no sender.
 * @property {string} [about] The member whom this news names.
 * @property {boolean} [private]
 */

const MAX_LINES = 200;
/** Statuses of these kinds have a place of their own, and are no news for the chat. */
const SHOWN_ELSEWHERE = ["traceback", "reading"];
/** These waits may end while a member is cut off. The host repeats any that has not, when the member joins. */
const FROM_THE_HOST = ["takeover", "rebuilding"];
const MAX_WAITS = 8;
/** @type {Controls} */
const NO_CONTROLS = {
  event: "controls",
  skip_id: null,
  kicked: [],
  namesakes: {},
  silenced: [],
  all_silenced: false,
};

export class View {
  /** Whether the page is the front end of a player of its own, as with `--web` or in a hosting tab. */
  ownPlayer = false;
  /**
   * What the link leads to, once the page may ask for a name.
   * @type {Entrance | null}
   */
  entrance = null;
  /** It is false while this player's name is only a guess from the operating system. */
  named = true;
  /** Whether this player hosted the room that it has left, and can bring it back. */
  mayResume = false;
  /** @type {CommandError | null} */
  refusal = null;
  /** @type {Left | null} */
  left = null;
  /** @type {RoomView | null} */
  room = null;
  /**
   * What is being waited for, by kind, the newest last.
   * @type {Map<string, string>}
   */
  waits = new Map();
  /** @type {Game[]} */
  games = [];

  get newestWait() {
    return [...this.waits.values()].filter(Boolean).at(-1);
  }

  /** Whether the room turned this player away only for want of a seat, so that they could watch. */
  get foundNoSeat() {
    return this.refusal?.code === "room_full" || this.refusal?.code === "room_started";
  }

  /** A room with an heir goes on without its host, and one between matches closes. */
  get #roomWouldWait() {
    const { room } = this;
    return Boolean(room?.hosting && room.playing && !room.local && !room.state?.heir);
  }

  /**
   * @param {Event} event
   * @param {number} now In milliseconds.
   */
  fold(event, now) {
    switch (event.event) {
      case "own_player":
        this.ownPlayer = true;
        break;
      case "entrance":
        this.entrance = event;
        this.waits.clear();
        break;
      case "profile":
        this.named = event.named || event.logged_in;
        break;
      case "hosting":
      case "joined":
        if (!this.room || (event.event === "joined" && event.code !== this.room.code))
          this.room = new RoomView();
        this.refusal = this.left = null;
        for (const kind of ["finding", "directory", "reconnecting", "room_paused"]) this.waits.delete(kind);
        if (event.event === "joined") for (const kind of FROM_THE_HOST) this.waits.delete(kind);
        break;
      case "room":
        this.room ??= new RoomView();
        break;
      case "left":
        this.left = event;
        this.mayResume =
          this.ownPlayer &&
          (event.reason === "paused" || (event.reason === "stopped" && this.#roomWouldWait));
        this.room = null;
        this.waits.clear();
        break;
      case "error":
        if (event.action !== "join") break;
        this.refusal = event;
        this.room = this.left = null;
        this.waits.clear();
        break;
      case "status":
        this.waits.delete(event.kind);
        if (!event.done)
          this.waits = new Map([...this.waits.set(event.kind, event.message)].slice(-MAX_WAITS));
        break;
      case "games":
        this.games = event.games;
    }
    this.room?.fold(event, now);
  }

  /** @param {Command} command */
  sent(command) {
    if (command.action === "join") this.waits.set("finding", "");
    if (command.action === "answer") this.room?.match.answer(command.value);
  }
}

export class RoomView {
  /** The code is empty in a match on this machine alone. */
  code = "";
  you = "";
  /** @type {Qr | null} */
  qr = null;
  /** @type {string | null} */
  link = null;
  reach = "";
  /** @type {Room | null} */
  state = null;
  /** @type {Record<string, Option>} */
  options = {};
  /** The name of the option that holds questions, if the game has one. */
  questionsOption = "";
  /** @type {Share[]} */
  shares = [];
  /**
   * The guests whose games are using them.
   * @type {string[]}
   */
  shareUsers = [];
  /**
   * Chat, and news of who came and went.
   * @type {ChatLine[]}
   */
  chat = [];
  /** @type {Audience} */
  audience = { event: "audience", id: 0, closed: false, private: false, members: null };
  draft = new ChatDraft();
  controls = NO_CONTROLS;
  match = new MatchView();
  #chatLines = 0;
  /**
   * Names that the host has struck out, whose going is no news.
   * @type {string[]}
   */
  #struckOut = [];

  get local() {
    return !this.code;
  }

  get hosting() {
    return this.local || this.state?.host === this.you;
  }

  get playing() {
    return this.state?.phase === "playing" && !this.match.result;
  }

  get seated() {
    return Boolean(this.state?.players.includes(this.you));
  }

  /**
   * @param {Event} event
   * @param {number} now
   */
  fold(event, now) {
    this.match.fold(event, now);
    switch (event.event) {
      case "hosting":
        this.code = event.code;
        this.link = event.link ?? event.lan_link;
        break;
      case "joined":
        this.code = event.code;
        this.you = event.you;
        break;
      case "qr":
        this.qr = event;
        break;
      case "reach":
        this.reach = event.message;
        break;
      case "options":
        this.options = event.options;
        this.questionsOption = event.questions_option ?? "";
        break;
      case "shares":
        this.shares = event.shares;
        this.shareUsers = Object.keys(event.users ?? {});
        break;
      case "room":
        this.#setState(event);
        break;
      case "chat":
        this.#addToChat({ id: event.id, text: event.text, from: event.from, private: event.private });
        break;
      case "audience":
        this.audience = event;
        break;
      case "retract":
        this.#retract(event);
        break;
      case "controls":
        this.controls = event;
        break;
      case "error":
        if (event.text && !this.draft.takeBack(event))
          this.#addToChat({ text: `${event.message} You wrote: ${event.text}`, private: true });
        break;
      case "status":
        if (event.kind === "pass_keyboard" && this.local) this.match.hideSecrets(event.message);
        else if (!SHOWN_ELSEWHERE.includes(event.kind) && event.done && event.message)
          this.#addToChat({ text: event.message });
        break;
      case "invitation_ended":
        if (event.user) this.#addToChat({ text: invitationEnd(event.user, event.reason) });
    }
  }

  /** @param {Room} state */
  #setState(state) {
    const before = this.state;
    this.state = state;
    if (!before) return;
    if (before.host === this.you && state.host !== this.you)
      Object.assign(this, { qr: null, link: null, reach: "", options: {}, controls: NO_CONTROLS });
    const members = [...state.players, ...state.watchers];
    const gone = this.#struckOut.filter((name) => !members.includes(name));
    this.#struckOut = this.#struckOut.filter((name) => members.includes(name));
    for (const news of changes(before, state, this.you))
      if (!gone.includes(news.about ?? "")) this.#addToChat(news);
  }

  /** @param {Retract} retraction */
  #retract({ lines, name }) {
    this.chat = this.chat.filter(
      ({ id, about }) => about !== name && (id === undefined || !lines.includes(id)),
    );
    if (name) this.#struckOut = [...this.#struckOut, name].slice(-MAX_LINES);
  }

  /** @param {Omit<ChatLine, "key">} line */
  #addToChat(line) {
    this.chat = [...this.chat, { ...line, key: this.#chatLines++ }].slice(-MAX_LINES);
  }
}
