// Decides what a guest sends to its host and when, and what it shows. It does no I/O.
//
// peer/room/guest.py has the same rules for a peer, and tests/web/transcripts holds the two to one behaviour.

import { checked } from "./events.js";

/**
 * @import { Answer, Ask, Chat, Command, Event, Over, Room, Say } from "../protocol.js"
 * @typedef {Command & { seq: number }} NumberedCommand The host repeats `seq` in its `done` and its `error`.
 * @typedef {NumberedCommand & { action: "chat", audience: number }} NumberedChat
 */

/**
 * @typedef {object} Unsent What the player did, and no host is known to have received.
 * @property {{ text: string, audience: number }[]} lines
 * @property {{ id: number, prompt: string, value: Answer }} [answer] It has the id and prompt of its question.
 */

export const MAX_TEXT = 1000;
const REMEMBERED_LINES = 400;

/** Shows each of the room's lines once, and sends again any of our own that a lost connection took. */
class Conversation {
  /**
   * The texts of the latest lines, by id. Two hosts may have given one id to different lines.
   * @type {Map<number, string>}
   */
  #shown = new Map();
  /** @type {NumberedChat[]} */
  #unechoed = [];
  /**
   * Lines that were echoed by a host who had lost everyone, and who may yet yield to a rival.
   * @type {NumberedChat[]}
   */
  #unwitnessed = [];
  #hostIsCutOff = false;

  /** @param {NumberedChat} chat */
  send(chat) {
    this.#unechoed.push(chat);
  }

  /** @param {number | null} seq */
  refuse(seq) {
    this.#unechoed = this.#unechoed.filter((chat) => chat.seq !== seq);
  }

  /**
   * Notes a line, and returns whether it is new.
   * @param {{ id: number, text?: string, message?: string, from?: string }} line
   * @param {string} you
   */
  hear({ id, from, message = "", text = message }, you) {
    if (this.#shown.get(id) === text) return false;
    this.#shown.set(id, text);
    const [oldest] = this.#shown.keys();
    if (this.#shown.size > REMEMBERED_LINES) this.#shown.delete(oldest);
    if (from === you && this.#unechoed[0]?.text === text) {
      const echoed = this.#unechoed.splice(0, 1);
      if (this.#hostIsCutOff) this.#unwitnessed.push(...echoed);
    }
    return true;
  }

  /** @param {Room} room */
  follow(room) {
    this.#hostIsCutOff = room.heir === null && room.away.length > 0;
    if (!this.#hostIsCutOff) this.#unwitnessed = [];
  }

  hostYielded() {
    this.#unechoed.unshift(...this.#unwitnessed.splice(0));
  }

  get unechoed() {
    return this.#unechoed;
  }

  /** Returns what to send again, once a new connection has caught up. */
  takeLost() {
    return this.#unechoed.splice(0);
  }
}

export class Member {
  /** @type {Room | null} */
  room = null;
  /** Whether the host has said that it is stepping down. */
  moving = false;
  hostPaused = false;
  /** A public room holds a seat for less long. */
  inPublicRoom = false;
  #name;
  #watch;
  #device;
  #you = "";
  #lastSeq = 0;
  /** @type {{ id: number }} */
  #audience = checked({ event: "audience", id: 0 });
  /** @type {Unsent["answer"]} */
  #broughtAnswer;
  #connected = false;
  #caughtUp = false;
  /**
   * The latest epoch and revision that it was shown.
   * @type {[number, number] | null}
   */
  #seen = null;
  #conversation = new Conversation();
  /** @type {NumberedCommand[]} */
  #queue = [];
  /**
   * The command that the host has yet to finish.
   * @type {NumberedCommand | null}
   */
  #sent = null;
  /** @type {Ask | null} */
  #ask = null;
  #askOnScreen = false;
  /** @type {{ ask: Ask, answer: NumberedCommand } | null} */
  #answered = null;
  #send;
  #show;

  /**
   * @param {{ name: string, watch: boolean, device: string }} wish
   * @param {(command: NumberedCommand) => void} send
   * @param {(event: Event) => void} show
   */
  constructor({ name, watch, device }, send, show) {
    this.#name = name;
    this.#watch = watch;
    this.#device = device;
    this.#send = send;
    this.#show = show;
  }

  greeting() {
    // After a reload, the page knows its name only from the seat that it came back to.
    const name = this.#name || this.#you;
    return { action: "enter", name, watch: this.#watch, seen: this.#seen, device: this.#device };
  }

  /** @returns {Unsent} */
  get unsent() {
    const chats = [...this.#conversation.unechoed, ...this.#queue.filter(isChat)];
    const { ask, answer } = this.#answered ?? {};
    return {
      lines: chats.map(({ text, audience }) => ({ text, audience })),
      answer:
        ask && answer?.action === "answer"
          ? { id: ask.id, prompt: ask.prompt, value: answer.value }
          : undefined,
    };
  }

  /**
   * Takes over from the member of another page, whose host was lost.
   * @param {Unsent} unsent
   */
  resume({ lines, answer }) {
    for (const { text, audience } of lines)
      this.#conversation.send({ action: "chat", text, audience, seq: ++this.#lastSeq });
    this.#broughtAnswer = answer;
  }

  /** @param {Command} given */
  submit(given) {
    // A line keeps the audience that it was written for, however long it waits to be sent.
    const stamp = given.action === "chat" ? { audience: this.#audience.id } : {};
    const command = { seq: ++this.#lastSeq, ...stamp, ...given };
    if (command.action === "chat" && !command.text.trim()) return;
    // A host cannot read such a command, so it would never answer it.
    if (Object.values(command).some((value) => typeof value === "string" && [...value].length > MAX_TEXT)) {
      this.#refuse(command, "bad_command", `That is too long: the most is ${MAX_TEXT} characters.`);
      if (command.action === "answer" && this.#ask) this.#show(this.#ask);
      return;
    }
    this.#queue.push(this.#tiedToQuestion(command));
    this.#sendNext();
  }

  /** @param {any} message It must have passed `checked`. */
  receive(message) {
    switch (message.event) {
      case "seated":
        if (!this.#connected) this.moving = false;
        this.#you = message.you;
        this.#connected = true;
        this.hostPaused = false;
        this.inPublicRoom = !message.code.secret;
        return;
      case "paused":
        this.hostPaused = true;
        return;
      case "audience":
        if (isSame(message, this.#audience)) return;
        this.#audience = message;
        break;
      case "done":
        return this.#finish(message);
      case "moving":
        this.moving = true;
        if (message.to === null) {
          this.#seen = null;
          this.#conversation.hostYielded();
        }
        return;
      case "room_change":
        return this.#applyChange(message);
      case "room":
        return this.#follow(message);
      case "chat":
      case "say":
      case "over":
        return this.#hear(message);
      case "ask":
        return this.#takeQuestion(message);
      case "error":
        if (message.action === "chat") this.#conversation.refuse(message.seq);
        if (message.action === "answer") this.#askOnScreen = false;
        if (["bad_answer", "stale_answer"].includes(message.code)) this.#answered = null;
    }
    this.#show(message);
  }

  loseHost() {
    const sent = this.#sent;
    this.#sent = null;
    this.#connected = this.#caughtUp = this.#askOnScreen = false;
    // An answer is sent again if, and only if, its question comes back.
    if (!sent || sent === this.#answered?.answer) return;
    // A host that steps down first reports all that it has done, so this was not done.
    if (this.moving) this.#queue.unshift(sent);
    else
      this.#refuse(
        sent,
        "connection_lost",
        "The connection was lost just then, so this may not have been carried out.",
      );
  }

  /** Reports every command that is still waiting, since there will be no host to carry it out. */
  giveUp() {
    for (const command of [...this.#conversation.takeLost(), ...this.#queue.splice(0)]) {
      this.#refuse(command, "connection_lost", "The host was lost before this.");
    }
  }

  /**
   * @param {Command} command
   * @param {string} code
   * @param {string} message
   */
  #refuse(command, code, message) {
    const givenBack = command.action === "chat" ? { text: command.text } : {};
    this.#show({ event: "error", code, message, action: command.action, ...givenBack });
  }

  /** @param {{ action: string, seq: number | null }} done */
  #finish({ action, seq }) {
    if (action === "enter") {
      this.#caughtUp = true;
      this.#queue.unshift(...this.#conversation.takeLost());
    } else if (seq === this.#sent?.seq) {
      this.#sent = null;
    }
    this.#sendNext();
  }

  /** Sends one command at a time, so that each meets the room as the last one left it. */
  #sendNext() {
    while (this.#caughtUp && !this.moving && !this.#sent) {
      const command = this.#queue.shift();
      if (!command) return;
      // A line of chat is answered by its echo, which nothing waits for.
      if (isChat(command)) this.#conversation.send(command);
      else this.#sent = command;
      this.#send(command);
    }
  }

  /**
   * An answer takes the open question's id, so that it can be repeated and never lands on another.
   * @param {NumberedCommand} command
   */
  #tiedToQuestion(command) {
    const ask = this.#ask;
    if (!ask || command.action !== "answer" || (command.id ?? ask.id) !== ask.id) return command;
    this.#answered = { ask, answer: { ...command, id: ask.id } };
    this.#ask = null;
    return this.#answered.answer;
  }

  /** @param {Chat | Say | Over} line */
  #hear(line) {
    if (!this.#conversation.hear(line, this.#you)) return;
    if (line.event === "over") this.#ask = this.#answered = null;
    this.#show(line);
  }

  /** @param {Ask} ask */
  #takeQuestion(ask) {
    const brought = this.#broughtAnswer;
    this.#broughtAnswer = undefined;
    if (brought?.id === ask.id && brought.prompt === ask.prompt) {
      this.#answered = {
        ask,
        answer: { action: "answer", value: brought.value, id: ask.id, seq: ++this.#lastSeq },
      };
    }
    if (this.#answered && isSame({ ...this.#answered.ask, seconds: ask.seconds }, ask)) {
      const { answer } = this.#answered;
      if (this.#sent !== answer && !this.#queue.includes(answer)) this.#queue.unshift(answer);
      this.#sendNext();
    } else if (!this.#askOnScreen || !isSame(this.#ask, ask)) {
      this.#ask = ask;
      this.#askOnScreen = true;
      this.#show(ask);
    }
  }

  /** @param {{ set: object, answered: string[] }} change */
  #applyChange({ set, answered }) {
    /** @type {Room | null} */
    const room = this.room && checked({ ...this.room, ...set, event: "room" });
    if (room)
      this.#follow({ ...room, waiting_for: room.waiting_for.filter((name) => !answered.includes(name)) });
  }

  /** @param {Room} room */
  #follow(room) {
    this.room = room;
    this.#seen = [room.epoch, room.revision];
    this.#watch = room.watchers.includes(this.#you);
    this.#conversation.follow(room);
    if (!room.waiting_for.includes(this.#you)) {
      this.#askOnScreen = false;
      // A new host asks nobody until it has rebuilt the match, and then puts the same question again.
      if (room.phase !== "playing" || room.waiting_for.length) this.#ask = null;
    }
    this.#show(room);
  }
}

/**
 * `checked` gives the keys of each kind of message in one order, so their JSON can be compared.
 * @param {object | null} one
 * @param {object} other
 */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * @param {NumberedCommand} command
 * @returns {command is NumberedChat}
 */
const isChat = (command) => command.action === "chat";
