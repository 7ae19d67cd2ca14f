// A guest's side of the peer protocol, with no I/O: what to send and when, and what to show.

import { checked } from "./events.js";

/** @import { Command, Event } from "../protocol.js" */

const FEATURES = ["room_changes", "boards", "clocks", "scores", "browser"];
const REMEMBERED_LINES = 400;
const MAX_TEXT = 1000;

/** A question is the same one however much of its time is left. */
const identity = (/** @type {object} */ ask) => JSON.stringify({ ...ask, seconds: 0 });

export class Member {
  /** @type {any} */ room = null;
  /** @type {[number, number] | null} The latest epoch and revision. */ #seen = null;
  /** @type {any[]} */ #queue = [];
  /** @type {any} The command that awaits its `done`. */ #sent = null;
  /** @type {any[]} */ #unechoed = [];
  /** @type {Map<number, string>} */ #lines = new Map();
  /** @type {any} */ #ask = null;
  /** @type {{ask: string, answer: object} | null} */ #answered = null;
  #you = "";
  #caughtUp = false;
  #moving = false;
  #send;
  #show;

  /**
   * @param {(command: object) => void} send
   * @param {(event: Event) => void} show
   */
  constructor(send, show) {
    this.#send = send;
    this.#show = show;
  }

  /**
   * @param {string} name
   * @param {boolean} watch
   * @param {boolean} choosy Whether a host that knows less than we have seen should refuse us.
   */
  greeting(name, watch, choosy) {
    return { action: "enter", name, watch, seen: choosy ? this.#seen : null, features: FEATURES };
  }

  /** @param {Command} command */
  submit(command) {
    // A host answers neither of these, so they would wait for ever.
    if (command.action === "chat" && !command.text.trim()) return;
    if (Object.values(command).some((value) => typeof value === "string" && [...value].length > MAX_TEXT)) {
      const message = `That is too long: the most is ${MAX_TEXT} characters.`;
      this.#show({ event: "error", code: "bad_command", message, action: command.action });
      return command.action === "answer" && this.#ask ? this.#show(this.#ask) : undefined;
    }
    // An answer is tied to its question, so that it can be repeated and never lands on another.
    if (command.action === "answer" && this.#ask && (command.id ?? this.#ask.id) === this.#ask.id) {
      command = { ...command, id: this.#ask.id };
      this.#answered = { ask: identity(this.#ask), answer: command };
      this.#ask = null;
    }
    this.#queue.push(command);
    this.#pump();
  }

  /** @param {any} message One that `checked` has passed. */
  receive(message) {
    switch (message.event) {
      case "seated":
        this.#you = message.you;
        return;
      case "done":
        if (message.action === "enter") {
          [this.#caughtUp, this.#moving] = [true, false];
          this.#queue.unshift(...this.#unechoed.splice(0));
        } else if (message.action === this.#sent?.action) this.#sent = null;
        return this.#pump();
      case "moving":
        this.#moving = true;
        if (message.to === null) this.#seen = null;
        return;
      case "room_change": {
        const room = this.room && checked({ ...this.room, ...message.set, event: "room" });
        const waited = (/** @type {string} */ name) => !message.answered.includes(name);
        return room && this.#follow({ ...room, waiting_for: room.waiting_for.filter(waited) });
      }
      case "room":
        return this.#follow(message);
      case "chat":
      case "say":
      case "over":
        return this.#hear(message);
      case "ask":
        return this.#put(message);
      case "error":
        if (message.action === "chat") this.#unechoed.shift();
        if (["bad_answer", "stale_answer"].includes(message.code)) this.#answered = null;
    }
    this.#show(message);
  }

  loseHost() {
    const sent = this.#sent;
    [this.#sent, this.#caughtUp] = [null, false];
    // An answer is repeated if, and only if, its question comes back.
    if (!sent || sent === this.#answered?.answer) return;
    // A host that steps down first reports all that it has done.
    if (this.#moving) return void this.#queue.unshift(sent);
    const message = "The connection was lost just then, so this may not have been carried out.";
    this.#show({ event: "error", code: "connection_lost", message, action: sent.action });
  }

  /** One command at a time, so that each meets the room as the last left it. Chat needs no receipt. */
  #pump() {
    while (this.#queue.length && this.#caughtUp && !this.#moving && !this.#sent) {
      const command = this.#queue.shift();
      if (command.action === "chat") this.#unechoed.push(command);
      else this.#sent = command;
      this.#send(command);
    }
  }

  /** @param {any} room */
  #follow(room) {
    this.room = room;
    this.#seen = [room.epoch, room.revision];
    this.#show(room);
  }

  /** @param {any} line */
  #hear(line) {
    const content = JSON.stringify(line);
    if (this.#lines.get(line.id) === content) return;
    this.#lines.set(line.id, content);
    const [oldest] = this.#lines.keys();
    if (this.#lines.size > REMEMBERED_LINES) this.#lines.delete(oldest);
    if (line.from === this.#you && line.text === this.#unechoed[0]?.text) this.#unechoed.shift();
    if (line.event === "over") this.#ask = this.#answered = null;
    this.#show(line);
  }

  /** @param {any} ask */
  #put(ask) {
    if (this.#answered?.ask !== identity(ask)) return this.#show((this.#ask = ask));
    const { answer } = this.#answered;
    if (this.#sent !== answer && !this.#queue.includes(answer)) this.#queue.unshift(answer);
    this.#pump();
  }
}
