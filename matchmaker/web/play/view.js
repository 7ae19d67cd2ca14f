// What a player knows right now: the events so far, folded into one value. It never touches the document.

import { changes, invitationEnd } from "./wording.js";

/**
 * @import { Ask, Cell, Command, Event, Failure, Game, Left, Option, Over, Points, Qr, Room, Say, Share, Show } from "./protocol.js"
 * @typedef {{ show: Show, moved: Set<string>, before?: Board }} Board
 * @typedef {{ key: number, text: string, from?: string, private?: boolean }} Remark
 * @typedef {{ ends: number, seconds: number }} Clock
 */

const MAX_LINES = 200;
const MAX_BOARDS = 16;
const MAX_WAITS = 8;
/** Lines that stood this long before a round began are about the round before. */
const READING_MS = 1000;

export class View {
  /** True with `--web`, where the page is the front end of this machine's own player. */
  own = false;
  /** The link's code, once the page may ask for a name. @type {string | null} */
  entrance = null;
  /** @type {Failure | null} */
  refusal = null;
  /** @type {Left | null} */
  left = null;
  /** @type {RoomView | null} */
  room = null;
  /** What is being waited for, by kind, the newest last. @type {Map<string, string>} */
  waits = new Map();
  /** @type {Game[]} */
  games = [];

  /** @param {Event} event @param {number} now In milliseconds. */
  fold(event, now) {
    switch (event.event) {
      case "own_player":
        this.own = true;
        break;
      case "entrance":
        this.entrance = event.code;
        this.waits.clear();
        break;
      case "hosting":
      case "joined":
        if (!this.room || (event.event === "joined" && event.code !== this.room.code)) this.room = new RoomView();
        this.refusal = this.left = null;
        for (const kind of ["finding", "directory", "reconnecting"]) this.waits.delete(kind);
        break;
      case "room":
        this.room ??= new RoomView();
        break;
      case "left":
        this.left = event;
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
        if (!event.done) this.waits = new Map([...this.waits.set(event.kind, event.message)].slice(-MAX_WAITS));
        break;
      case "games":
        this.games = event.games;
    }
    this.room?.fold(event, now);
  }

  /** @param {Command} command */
  sent(command) {
    if (command.action === "join") this.waits.set("finding", "");
    if (command.action === "answer") this.room?.answer(command.value);
  }
}

export class RoomView {
  /** Empty in a match on this machine alone. */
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
  /** @type {Share[]} */
  shares = [];
  /** The guests whose games are using them. @type {string[]} */
  shareUsers = [];
  /** Chat, and news of who came and went. @type {Remark[]} */
  talk = [];
  /** What the game has said in this match. @type {Say[]} */
  story = [];
  /** How many of the story's last lines tell of the latest round. */
  fresh = 0;
  /** How many of them came since this player was last asked. */
  missed = 0;
  /** Whether the game has since moved on from them. */
  storyIsPast = false;
  /** @type {Map<string | null, Board>} */
  boards = new Map();
  /** @type {Points} */
  points = {};
  /** The scoreboard before its last change, until the next round. @type {Points} */
  pointsBefore = {};
  /** @type {Ask | null} */
  ask = null;
  /** This player's answer, until the game moves on. @type {{ ask: Ask, value: string | Cell } | null} */
  answered = null;
  /** Why the game refused that answer. */
  objection = "";
  /** @type {Clock | null} */
  clock = null;
  /** @type {Over | null} */
  result = null;
  traceback = "";
  /** At one keyboard, asks for it to be passed on. The match is hidden until then. */
  passKeyboard = "";
  #remarks = 0;
  #roundIsNew = true;
  #wasAsked = false;
  #saidAt = 0;

  get local() {
    return !this.code;
  }

  get hosting() {
    return this.local || this.state?.host === this.you;
  }

  get playing() {
    return this.state?.phase === "playing" && !this.result;
  }

  get gridded() {
    return [...this.boards.values()].some(({ show }) => show.grid);
  }

  get seated() {
    return Boolean(this.state?.players.includes(this.you));
  }

  /** @param {Event} event @param {number} now */
  fold(event, now) {
    // These follow a result only when the next match began while this player was away.
    const inMatch = this.state?.phase === "playing" && (event.event === "show" || event.event === "score");
    if (this.result && (inMatch || event.event === "say" || event.event === "ask")) this.#clearMatch();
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
        break;
      case "shares":
        this.shares = event.shares;
        this.shareUsers = Object.keys(event.users ?? {});
        break;
      case "room":
        this.#enter(event, now);
        break;
      case "chat":
        this.#remark({ text: event.text, from: event.from, private: event.private });
        break;
      case "status":
        if (event.kind === "traceback") this.traceback = event.message;
        else if (event.kind === "pass_keyboard" && this.local) this.#hideSecrets(event.message);
        else if (event.done && event.message) this.#remark({ text: event.message });
        break;
      case "invitation_ended":
        if (event.user) this.#remark({ text: invitationEnd(event.user, event.reason) });
        break;
      case "say":
        this.story = [...this.story, event].slice(-MAX_LINES);
        this.fresh = this.#roundIsNew ? 1 : this.fresh + 1;
        this.missed = this.#wasAsked ? 1 : this.missed + 1;
        this.#roundIsNew = this.#wasAsked = this.storyIsPast = false;
        this.#saidAt = now;
        break;
      case "show":
        this.#show(event);
        break;
      case "score":
        [this.pointsBefore, this.points] = [this.points, event.points];
        break;
      case "ask":
        if (event.id !== (this.ask ?? this.answered?.ask)?.id) this.#openRound(now);
        this.ask = event;
        this.#wasAsked = true;
        this.#setClock(event.seconds, now);
        break;
      case "clock":
        // In a secret round, this is all that the others learn of it.
        if (event.seconds !== null && !this.clock) this.#openRound(now);
        this.#setClock(event.seconds, now);
        break;
      case "error":
        if (event.action === "answer" && this.answered) this.objection = event.message;
        break;
      case "over":
        this.result = event;
        this.passKeyboard = "";
        if (Object.keys(event.scores).length) this.points = event.scores;
        this.ask = this.answered = this.clock = null;
    }
  }

  /** An answer closes its question. If it is refused, the question comes again. @param {string | Cell} value */
  answer(value) {
    if (this.ask) this.answered = { ask: this.ask, value };
    this.ask = null;
    this.objection = "";
  }

  /** @param {Room} state @param {number} now */
  #enter(state, now) {
    const before = this.state;
    this.state = state;
    const started = state.phase === "playing" && before?.phase !== "playing";
    if (started || (before && before.game !== state.game)) this.#clearMatch();
    if (this.ask && !state.waiting_for.includes(this.ask.player)) this.ask = null;
    if (!before) return;
    if (before.host === this.you && state.host !== this.you) Object.assign(this, { qr: null, link: null, reach: "", options: {} });
    if (state.waiting_for.some((name) => !before.waiting_for.includes(name))) this.#openRound(now);
    for (const text of changes(before, state, this.you)) this.#remark({ text });
  }

  #clearMatch() {
    this.boards = new Map();
    this.story = [];
    this.points = {};
    this.fresh = 0;
    this.traceback = "";
    this.result = this.answered = this.clock = null;
  }

  /** @param {string} request */
  #hideSecrets(request) {
    this.passKeyboard = request;
    this.boards = new Map();
    this.story = this.story.filter((say) => !say.private);
  }

  /** @param {number} now */
  #openRound(now) {
    this.storyIsPast = now - this.#saidAt > READING_MS;
    this.#roundIsNew = true;
    this.pointsBefore = {};
    this.answered = null;
    this.objection = "";
    for (const board of this.boards.values()) board.before = { show: board.show, moved: board.moved };
  }

  /** A round may show a board to all and then replace it for some, so moves are judged from the round before. @param {Show} show */
  #show(show) {
    const old = this.boards.get(show.name);
    if (!old && this.boards.size >= MAX_BOARDS) return;
    const before = old?.before;
    this.boards.set(show.name, { show, before, moved: before ? (moves(before.show, show) ?? before.moved) : new Set() });
  }

  /** @param {number | null} seconds @param {number} now */
  #setClock(seconds, now) {
    this.clock = seconds === null ? null : { ends: now + seconds * 1000, seconds };
  }

  /** @param {Omit<Remark, "key">} remark */
  #remark(remark) {
    this.talk = [...this.talk, { ...remark, key: this.#remarks++ }].slice(-MAX_LINES);
  }
}

/**
 * The cells that changed, as `ROW/COLUMN`, or null if none did. A board that mostly changed is a new one.
 * @param {Show} before @param {Show} after
 */
function moves(before, after) {
  if (!before.grid || !after.grid) return null;
  /** @param {Show} show @param {number} row @param {number} column */
  const look = (show, row, column) =>
    JSON.stringify([show.grid?.[row]?.[column], show.styles[`grid/${row}/${column}`]]);
  const changed = after.grid.flatMap((cells, row) =>
    cells.flatMap((_, column) => (look(before, row, column) === look(after, row, column) ? [] : `${row}/${column}`)),
  );
  if (!changed.length) return null;
  return new Set(changed.length > Math.max(3, after.grid.flat().length / 4) ? [] : changed);
}
