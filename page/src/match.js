// Folds a room's events into what this player knows of its match. It never touches the document.

/**
 * @import { Answer, Ask, Cell, Event, Over, Points, Room, Say, Show, Wait } from "./protocol.js"
 * @typedef {{ ends: number, seconds: number }} Clock
 */

/**
 * @typedef {object} LastMove
 * @property {Map<string, Cell | undefined>} cells Each place that changed, and where its piece came from.
 * @property {boolean} highlighted Whether the game has repainted squares, and so marks the move itself.
 */

/**
 * @typedef {object} Board
 * @property {Show} show
 * @property {LastMove | null} move
 * @property {boolean} personal It was shown to a player, so it may hold their secrets.
 * @property {{ show: Show, move: LastMove | null }} [before] How it stood when this round began.
 */

const MAX_LINES = 200;
const MAX_BOARD_NAMES = 16;
/** Lines that stood this long before a round began are about the round before. */
const ROUND_GAP_MS = 1000;
/** Lines that stood this long have been read, so in a game that shows parts they make way for what is next. */
const READ_MS = 2000;
/** A match's last board has the screen for this long before the podium does. */
const LAST_REVEAL_MS = 4000;

/**
 * Anyone may choose any name, even `constructor`.
 * @param {Points} points
 * @param {string} name
 */
export const pointsOf = (points, name) => (Object.hasOwn(points, name) ? points[name] : null);

/**
 * A place is a cell as a key: `ROW/COLUMN`.
 * @param {Cell} cell
 */
export const placeOf = (cell) => cell.join("/");

/** @param {string} place */
export const cellAt = (place) => /** @type {Cell} */ (place.split("/").map(Number));

export class MatchView {
  /**
   * What the game has said in this match.
   * @type {Say[]}
   */
  story = [];
  /** How many of the story's last lines tell of the latest round. */
  linesThisRound = 0;
  /** How many of its lines came since this player was last asked. */
  linesSinceAsked = 0;
  /** Whether the game has since moved on from its last lines. */
  storyIsPast = false;
  /** @type {Map<string | null, Board>} */
  boards = new Map();
  /** @type {Points} */
  points = {};
  /**
   * The scoreboard before it changed in this round.
   * @type {Points}
   */
  pointsBefore = {};
  /**
   * Those who had a seat in this match, and have none now. A name on the scoreboard may also be a team's.
   * @type {string[]}
   */
  departed = [];
  /** @type {Ask | null} */
  ask = null;
  /**
   * This player's answer, until the game moves on.
   * @type {{ ask: Ask, value: Answer } | null}
   */
  answered = null;
  /** Why the game refused that answer. */
  answerError = "";
  /**
   * The game waits for this host to say Next.
   * @type {Wait | null}
   */
  wait = null;
  /** @type {Over | null} */
  result = null;
  /** When the last board has been on show for long enough to make way for a podium. */
  podiumAt = 0;
  traceback = "";
  /** When players share a keyboard, this asks for it to be passed on. The match is hidden until it is. */
  passKeyboard = "";
  #you = "";
  /** @type {Room | null} */
  #state = null;
  /** @type {Clock | null} */
  #clock = null;
  /**
   * A secret round's countdown runs on until the game goes on. If it stopped, all would see whose tap was the last.
   * @type {Clock | null}
   */
  #secretClock = null;
  #roundIsNew = true;
  #wasAsked = false;
  #saidAt = 0;
  /** A page that opens during a match, or after one, is first told its history, which is no news. */
  #catchingUp = true;

  get clock() {
    return this.#state?.stalled ? null : (this.#clock ?? (this.ask ? null : this.#secretClock));
  }

  /** Until the scores differ, nobody has a place. */
  get isLevel() {
    return new Set(Object.values(this.points)).size < 2;
  }

  get pointsMoved() {
    return Object.entries(this.pointsBefore).some(([name, before]) => pointsOf(this.points, name) !== before);
  }

  get hasGrid() {
    return [...this.boards.values()].some(({ show }) => show.grid?.length);
  }

  /**
   * @param {Event} event
   * @param {number} now
   */
  fold(event, now) {
    // These follow a result only when the next match began while this player was away.
    const inMatch = this.#state?.phase === "playing" && (event.event === "show" || event.event === "score");
    if (this.result && (inMatch || event.event === "say" || event.event === "ask")) this.#clear();
    const gameGoesOn =
      ["show", "wait", "over"].includes(event.event) || (event.event === "say" && !event.private);
    if (gameGoesOn) this.#secretClock = null;
    switch (event.event) {
      case "joined":
        this.#you = event.you;
        break;
      case "room":
        this.#setState(event, now);
        break;
      case "status":
        if (event.kind === "traceback") this.traceback = event.message;
        break;
      case "say":
        this.#say(event, now);
        break;
      case "show":
        this.#show(event, now);
        break;
      case "score":
        this.pointsBefore = { ...this.points, ...this.pointsBefore };
        this.points = event.points;
        break;
      case "ask":
        if (event.id !== (this.ask ?? this.answered?.ask)?.id) this.#openRound(now);
        this.ask = event;
        this.#wasAsked = true;
        this.#setClock(event.seconds, now);
        this.#secretClock = event.secret ? this.#clock : null;
        break;
      case "clock":
        // In a secret round, this is all that the others learn of it.
        if (event.seconds !== null && !this.#clock && !this.ask) this.#openRound(now);
        this.#setClock(event.seconds, now);
        if (this.#clock && !this.#state?.waiting_for.length) this.#secretClock = this.#clock;
        break;
      case "wait":
        // A game that waits has given its board and its lines time enough.
        this.podiumAt = this.#saidAt = 0;
        this.wait = event;
        break;
      case "controls":
        if (this.wait?.id !== event.skip_id) this.wait = null;
        break;
      case "error":
        if (event.action === "answer" && this.answered) this.answerError = event.message;
        break;
      case "over":
        this.result = event;
        this.passKeyboard = "";
        if (Object.keys(event.scores).length) this.points = event.scores;
        this.ask = this.answered = this.wait = this.#clock = null;
    }
  }

  /**
   * An answer closes its question. If it is refused, the question comes again.
   * @param {Answer} value
   */
  answer(value) {
    if (this.ask) this.answered = { ask: this.ask, value };
    this.ask = null;
    this.answerError = "";
  }

  /** @param {string} request */
  hideSecrets(request) {
    this.passKeyboard = request;
    this.boards = new Map();
    this.story = this.story.filter((say) => !say.private);
  }

  /**
   * @param {Room} state
   * @param {number} now
   */
  #setState(state, now) {
    const before = this.#state;
    this.#state = state;
    const started = state.phase === "playing" && before?.phase !== "playing";
    if (started && before) this.#catchingUp = false;
    if (started || (before && before.game !== state.game)) this.#clear();
    if (this.ask && !state.waiting_for.includes(this.ask.player)) this.ask = null;
    if (!before) return;
    if (!started)
      this.departed = [...new Set([...this.departed, ...before.players])].filter(
        (name) => !state.players.includes(name),
      );
    if (before.host !== state.host) this.wait = null;
    if (state.waiting_for.some((name) => !before.waiting_for.includes(name))) this.#openRound(now);
  }

  get #hasParts() {
    return [...this.boards.values()].some(({ show }) => show.parts);
  }

  /** @param {number} now */
  #dropLinesIfRead(now) {
    if (now - this.#saidAt > READ_MS) this.linesThisRound = this.linesSinceAsked = 0;
  }

  #clear() {
    this.boards = new Map();
    this.story = [];
    this.departed = [];
    this.points = {};
    this.pointsBefore = {};
    this.linesThisRound = this.podiumAt = 0;
    this.traceback = "";
    this.result = this.answered = this.#clock = null;
  }

  /** @param {number} now */
  #openRound(now) {
    this.storyIsPast = now - this.#saidAt > ROUND_GAP_MS;
    this.#roundIsNew = true;
    this.#catchingUp = false;
    this.#secretClock = null;
    this.pointsBefore = {};
    this.answered = null;
    this.answerError = "";
    for (const board of this.boards.values()) board.before = { show: board.show, move: board.move };
  }

  /**
   * @param {Say} line
   * @param {number} now
   */
  #say(line, now) {
    if (!this.#roundIsNew && this.#hasParts) this.#dropLinesIfRead(now);
    this.story = [...this.story, line].slice(-MAX_LINES);
    this.linesThisRound = this.#roundIsNew ? 1 : this.linesThisRound + 1;
    this.linesSinceAsked = this.#wasAsked ? 1 : this.linesSinceAsked + 1;
    this.#wasAsked = false;
    // History has no rounds in it, so each of its lines stands alone and is already past.
    this.#roundIsNew = this.storyIsPast = this.#catchingUp;
    if (!this.#catchingUp) this.#saidAt = now;
  }

  /**
   * A round may show a board to all and then replace it for some, so moves are judged from the round before.
   * @param {Show} show
   * @param {number} now
   */
  #show(show, now) {
    // A board says how the match stands, so the history that came before it is not needed.
    if (this.#catchingUp) this.linesSinceAsked = 0;
    else if (!this.result) this.podiumAt = now + LAST_REVEAL_MS;
    // After the result a board can only be one that is sent again, so the lines beside it still hold.
    if (show.parts && !this.result) this.#dropLinesIfRead(now);
    this.#catchingUp = false;
    const old = this.boards.get(show.name);
    const names = new Set([...this.boards.keys(), show.name]);
    names.delete(null);
    if (names.size > MAX_BOARD_NAMES) return;
    const before = old?.before;
    this.boards.set(show.name, {
      show,
      before,
      move: before ? (moveBetween(before.show, show) ?? before.move) : null,
      personal: Boolean(this.#state?.players.includes(this.#you)),
    });
  }

  /**
   * @param {number | null} seconds
   * @param {number} now
   */
  #setClock(seconds, now) {
    this.#clock = seconds === null ? null : { ends: now + seconds * 1000, seconds };
  }
}

/**
 * Returns null if no piece changed. A board that mostly changed is a new one, on which nothing has moved.
 * @param {Show} before
 * @param {Show} after
 * @returns {LastMove | null}
 */
function moveBetween(before, after) {
  if (!before.grid || !after.grid) return null;
  /** @type {(show: Show, cell: Cell, key: "color" | "background") => string} */
  const look = (show, cell, key) => show.styles[`grid/${placeOf(cell)}`]?.[0]?.[key] ?? "";
  /** @type {(show: Show, cell: Cell) => string} */
  const piece = (show, cell) => {
    const text = show.grid?.[cell[0]]?.[cell[1]]?.trim();
    return text ? text + look(show, cell, "color") : "";
  };
  const all = after.grid.flatMap((cells, row) =>
    cells.map((_, column) => /** @type {Cell} */ ([row, column])),
  );
  const changed = all.filter((cell) => piece(before, cell) !== piece(after, cell));
  if (!changed.length) return null;
  const moved = changed.length > Math.max(3, all.length / 4) ? [] : changed;
  const emptied = new Map(
    moved.filter((cell) => !piece(after, cell)).map((cell) => [piece(before, cell), cell]),
  );
  return {
    cells: new Map(moved.map((cell) => [placeOf(cell), emptied.get(piece(after, cell))])),
    highlighted: moved.some((cell) => look(before, cell, "background") !== look(after, cell, "background")),
  };
}
