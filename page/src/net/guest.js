// One browser's stay in a room, through every reload, lost connection and change of host.
// This file does the I/O, and member.js and reconnection.js have the rules.

import { loadPreferences } from "../preferences.js";
import { readCode } from "./codes.js";
import { Failure } from "./connection.js";
import { checked } from "./events.js";
import { Heirs, readTransfer, transferLink } from "./heirs.js";
import { SITE } from "./hosts.js";
import { formatCode, linkTo } from "./link.js";
import { Member } from "./member.js";
import { PAUSED, Reconnection, seatHeldMs } from "./reconnection.js";
import { deviceFor, load, save } from "./saved.js";
import { Search, pauseAfter } from "./search.js";

/**
 * @import { Command, Event } from "../protocol.js"
 * @import { Channel } from "./hosts.js"
 * @import { Seat } from "./handshake.js"
 * @import { Code } from "./link.js"
 * @import { Unsent } from "./member.js"
 * @import { Admission, Goal } from "./search.js"
 */

const MAX_NAME = 64;
/** How long a host has to confirm that this guest has left. */
const LEAVE_MS = 1000;
/** How long each of these troubles may last while joining. Any other is final at once. */
const JOINING_PATIENCE_MS = new Map([
  ["room_not_found", 3000],
  ["host_unreachable", 12_000],
  ["socket_refused", 6000],
  ["directory_waking", 90_000],
]);
/** An heir may have been started with `--no-browsers`, and then only a page has nowhere to go back to. */
const RETURNING_PATIENCE_MS = new Map([["no_browsers", 10_000]]);
/** A newcomer's search ends after this long, however its troubles change, unless the room is paused. */
const MAX_JOINING_MS = 120_000;
/** After this long, the page says more than that it is reconnecting. */
const LONG_LOST_MS = 15_000;
const SILENCES = ["host_unreachable", "socket_refused", "room_not_found", "room_paused"];
const STILL_WAITING = "The host does not answer. Your seat is held, and this page goes on when it is back.";
const ASK_FOR_LINK = "If someone else hosts now, ask them for the new link, and to give you your seat.";
const WAKING = "Waiting for the directory. One that was asleep takes about a minute to wake.";
const REPLACED = "Your seat is open in another tab.";

export class Guest {
  /** @type {Code | null} */
  #code = null;
  /** @type {Seat | null} */
  #seat = null;
  /** @type {Channel | null} */
  #channel = null;
  /** @type {Search | null} */
  #search = null;
  /**
   * It is null outside the room, and stays while the connection is being recovered.
   * @type {Member | null}
   */
  #member = null;
  #heirs = new Heirs();
  /** @type {Unsent} */
  #unsent = { lines: [] };
  /** @type {Set<string>} */
  #warnings = new Set();
  #tabId = Math.random();
  #wish = { name: "", watch: false };
  /** Whether this seat watches because its player chose to. Any other watcher asks to play after a reload. */
  #choseToWatch = false;
  /** It is empty until the first attempt to join. */
  #device = "";
  /** @type {Event & { event: "joined" }} */
  #joined = { event: "joined", code: "", you: "", path: "" };
  #secretInDoubt = false;
  #directoryIsWaking = false;
  #emit;

  /** @param {(event: Event) => void} emit */
  constructor(emit) {
    this.#emit = emit;
    for (const signal of ["visibilitychange", "resume", "pageshow", "online"]) {
      addEventListener(signal, () => this.#wake(), { capture: true });
    }
    const transfer = readTransfer(location.hash);
    this.#reportingRefusals(async () => {
      const code = this.#useCode(readCode(location.pathname + location.hash));
      if (transfer) {
        this.#seat = transfer.seat;
        this.#device = transfer.device;
        this.#choseToWatch = this.#wish.watch = transfer.watch;
        this.#unsent = transfer.unsent;
        emit({ event: "sound", on: transfer.sound });
        this.#saveSeat();
      }
      await (this.#loadSeat() ? this.#join(code) : this.#askForName(code));
    });
  }

  /** @param {Command} command */
  send(command) {
    if (command.action === "join") {
      if (this.#member) return;
      const { name, watch } = { ...this.#wish, ...command };
      this.#wish = { name: [...name].slice(0, MAX_NAME).join(""), watch };
      this.#reportingRefusals(async () => {
        const code = this.#useCode(this.#readTyped(command.code));
        const seat = this.#loadSeat();
        this.#wish.watch = command.watch ?? this.#wish.watch;
        await (seat || name ? this.#join(code) : this.#askForName(code));
      });
    } else if (command.action === "leave") {
      const member = this.#member;
      this.#channel?.connection.send(command);
      setTimeout(() => member === this.#member && this.#end("left"), this.#channel ? LEAVE_MS : 0);
    } else {
      if (command.action === "sit" || command.action === "stand")
        this.#wish.watch = command.action === "stand";
      this.#member?.submit(command);
    }
  }

  /** @param {() => Promise<void>} entering */
  async #reportingRefusals(entering) {
    try {
      await entering();
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      const { code, message, offers } = failure;
      if (code === "kicked") return this.#end(code, message);
      if (code === "unknown_seat" || code === "room_full") this.#forgetSeat();
      if (code === "unknown_seat") return this.send({ action: "join" });
      if (code !== "bad_code") this.#secretInDoubt = code === "missing_secret" || code === "wrong_code";
      this.#emit({ event: "error", action: "join", code, message, ...offers });
    }
  }

  /** @param {string | undefined} typed */
  #readTyped(typed) {
    if (typed === undefined) return this.#code ?? readCode(location.pathname + location.hash);
    if (!this.#code || !this.#secretInDoubt || !/^\W*\w{4}\W*$/.test(typed)) return readCode(typed);
    // They typed only the half that was wrong, unless it is the first half again.
    const { locator, secret } = readCode(`${this.#code.locator}-${typed.replace(/\W/g, "")}`);
    return secret === locator ? readCode(typed) : { ...this.#code, secret };
  }

  /**
   * Also shows the link in its clean form, which holds no seat, so that it can be passed on.
   * @param {Code} code
   */
  #useCode(code) {
    history.replaceState(
      null,
      "",
      linkTo(SITE, code).replace(/#|$/, (mark) => location.search + mark),
    );
    this.#code = code;
    return code;
  }

  /**
   * While the name is typed, this sees whether the link leads anywhere.
   * @param {Code} code
   */
  async #askForName(code) {
    this.#emit({ event: "entrance", code: formatCode(code) });
    const isPatient = patience(JOINING_PATIENCE_MS, 0);
    await this.#searchFor(code, null, isPatient).catch((failure) => {
      if (failure.code !== "room_paused") throw failure; // The name can be given meanwhile.
    });
  }

  /** @param {Code} code */
  async #join(code) {
    this.#status("finding", `Looking for room ${code.locator}.`);
    if (!this.#seat || !this.#device) this.#device = deviceFor(code.locator);
    const send = (/** @type {object} */ command) => this.#channel?.connection.send(command);
    const member = new Member({ ...this.#wish, device: this.#device }, send, this.#emit);
    member.resume(this.#unsent);
    this.#unsent = { lines: [] };
    const request = { seat: this.#seat, greeting: member.greeting() };
    const began = Date.now();
    const isPatient = patience(JOINING_PATIENCE_MS, 0);
    let said = "";
    /** @type {Goal["onSetback"]} */
    const onSetback = (failure) => {
      const waited = Date.now() - began;
      const isNews = said !== failure.code;
      const mayPass = isPatient(failure) && waited < MAX_JOINING_MS;
      if (failure.code === "room_paused") {
        if (isNews) this.#status("room_paused", request.seat ? PAUSED : failure.message);
      } else if (!mayPass && request.seat && failure.code === "host_unreachable") {
        // A phone often reloads its page on waking, and must then wait for its host as any other page does.
        if (isNews) this.#status("finding", STILL_WAITING);
      } else {
        return mayPass;
      }
      said = failure.code;
      return waited < seatHeldMs(!code.secret);
    };
    const admission = await this.#searchFor(code, () => request, onSetback);
    if (admission) this.#listen(member, admission);
  }

  /**
   * @param {Code} code
   * @param {Goal["request"]} request
   * @param {Goal["onSetback"]} onSetback
   */
  async #searchFor(code, request, onSetback) {
    /** @type {Goal} */
    const goal = {
      code,
      request,
      hasSeat: this.#seat !== null,
      onSummary: (summary) => {
        if (!request) this.#emit({ event: "entrance", code: formatCode(code), summary });
      },
      isNowhereElse: () => this.#isNowhereElse(code),
      onWarning: (message) => this.#warnOnce(message),
      onSetback: (failure, tried) => {
        this.#showWaking(failure.code === "directory_waking");
        return onSetback(failure, tried);
      },
    };
    this.#search = new Search(goal, this.#search);
    return this.#search.result.finally(() => this.#showWaking(false));
  }

  /**
   * Takes the host's messages until the connection ends.
   * @param {Member} member
   * @param {Admission} admission
   */
  async #listen(member, { channel, seated }) {
    this.#member = member;
    this.#channel = channel;
    const code = formatCode(seated.code);
    this.#joined = { event: "joined", code, you: seated.you, path: channel.path };
    this.#emit(this.#joined);
    try {
      let message = seated;
      while (channel === this.#channel) {
        if (message) this.#receive(member, message);
        message = checked(await channel.connection.receive());
      }
    } catch (failure) {
      if (channel !== this.#channel) return;
      this.#hangUp();
      member.loseHost();
      const reconnection = new Reconnection(member, Date.now());
      reconnection.explain(failure instanceof Failure ? failure : null).forEach(this.#emit);
      this.#reconnect(member, reconnection);
    }
  }

  /**
   * @param {Member} member
   * @param {any} message
   */
  #receive(member, message) {
    if (message.event === "left") return this.#end(message.reason, message.message);
    if (message.event === "heir_address") return this.#heirs.note(message);
    if (message.event === "seated") this.#takeSeat(message);
    const before = member.room;
    member.receive(message);
    if (member.room && member.room !== before) this.#noteWatching(member.room.watchers);
  }

  /** @param {string[]} watchers */
  #noteWatching(watchers) {
    const choseToWatch = this.#wish.watch && watchers.includes(this.#joined.you);
    if (choseToWatch === this.#choseToWatch) return;
    this.#choseToWatch = choseToWatch;
    if (!choseToWatch) this.#wish.watch = false;
    this.#saveSeat();
  }

  /** @param {{ seat: string, token: string | null, you: string, code: Code, directory: string | null }} seated */
  #takeSeat({ seat, token, you, code, directory }) {
    // An heir whose copy is sealed does not know the token, so the seat stays as it was.
    if (token) this.#seat = { id: seat, token };
    this.#heirs.directory = directory;
    // The locator stays ours, or a host could overwrite the seat that is saved for another room.
    if (this.#code) this.#useCode({ ...this.#code, secret: code.secret ?? "" });
    this.#saveSeat();
    if (you === this.#joined.you) return;
    this.#joined = { ...this.#joined, you };
    this.#emit(this.#joined);
  }

  /**
   * @param {Member} member
   * @param {Reconnection} reconnection
   */
  async #reconnect(member, reconnection) {
    const code = this.#code;
    if (!code) return;
    // A tab that slept through the news must not take the seat back from the one that has it.
    if ((load(code.locator)?.tab ?? this.#tabId) !== this.#tabId) return this.#end("replaced");
    const began = Date.now();
    const byLan = this.#joined.path === "lan";
    let saidMore = false;
    const isPatient = patience(RETURNING_PATIENCE_MS, Infinity);
    const request = () => {
      const now = Date.now();
      return { seat: reconnection.provesCode(now) ? null : this.#seat, greeting: reconnection.greeting(now) };
    };
    /** @type {Goal["onSetback"]} */
    const onSetback = (failure, tried) => {
      const now = Date.now();
      reconnection.hearRefusal(failure, tried?.seat === null, now).forEach(this.#emit);
      if (
        !saidMore &&
        now - began > LONG_LOST_MS &&
        !reconnection.paused &&
        SILENCES.includes(failure.code)
      ) {
        saidMore = true;
        // A LAN page that slept through a change of heir cannot find the room by itself.
        this.#status("reconnecting", byLan ? `${STILL_WAITING} ${ASK_FOR_LINK}` : STILL_WAITING);
      }
      return reconnection.state(now) !== "GIVING_UP" && isPatient(failure);
    };
    try {
      const searching = this.#searchFor(code, request, onSetback);
      if (byLan && member.room?.heir && !member.hostPaused) this.#watchForHeir(member, code, searching);
      const admission = await searching;
      if (admission) this.#listen(member, admission);
    } catch (thrown) {
      const failure = /** @type {Failure} */ (thrown);
      // A page that is hidden or offline stops asking, and starts again when it wakes.
      if (SILENCES.includes(failure.code) && (document.hidden || !navigator.onLine)) return;
      member.giveUp();
      const { reason, message } = reconnection.farewell();
      this.#end(reason, RETURNING_PATIENCE_MS.has(failure.code) ? failure.message : message);
    }
  }

  #wake() {
    if (document.hidden) return;
    if (this.#channel) this.#channel.connection.probe();
    // The page may have been frozen, so the time since the host was lost says nothing, and is counted afresh.
    else if (this.#member) this.#reconnect(this.#member, new Reconnection(this.#member, Date.now()));
    else this.#search?.hurry();
  }

  /**
   * No look waits for the one before, since a machine that is off answers nothing.
   * @param {Member} member
   * @param {Code} code
   * @param {Promise<unknown>} searching The looks go on for as long as this does.
   */
  #watchForHeir(member, code, searching) {
    const began = Date.now();
    let timer = 0;
    const look = () => {
      this.#followHeir(member, code, Date.now() - began);
      timer = setTimeout(look, pauseAfter(Date.now() - began));
    };
    const stop = () => clearTimeout(timer);
    look();
    searching.then(stop, stop);
  }

  /**
   * A page that has been reloaded knows of no other site, and so cannot say that the host is gone.
   * @param {Code} code
   */
  async #isNowhereElse(code) {
    if (!this.#member || !this.#heirs.otherSites(Infinity).length) return false;
    return !(await this.#followHeir(this.#member, code, Infinity));
  }

  /**
   * Moves to the page on which the room goes on, and returns whether there is one.
   * @param {Member} member
   * @param {Code} code
   * @param {number} adrift
   */
  async #followHeir(member, code, adrift) {
    const next = this.#seat && (await this.#heirs.findNextPage(code, this.#seat, adrift));
    if (!next) return false;
    if (member !== this.#member || this.#channel) return true;
    this.#member = null;
    this.#search?.cancel();
    const transfer = {
      seat: next.seat,
      device: this.#device,
      watch: this.#choseToWatch,
      unsent: member.unsent,
      sound: loadPreferences().sound,
    };
    location.replace(transferLink(next.site, code, transfer));
    return true;
  }

  /**
   * @param {string} reason
   * @param {string} message
   */
  #end(reason, message = "") {
    this.#search?.cancel();
    this.#hangUp();
    this.#member = null;
    // A room that was closed or lost may be resumed, with its seats.
    if (reason === "left" || reason === "kicked") this.#forgetSeat();
    this.#emit({ event: "left", reason, message: reason === "replaced" ? REPLACED : message });
  }

  #hangUp() {
    this.#channel?.connection.close();
    this.#channel = null;
  }

  /** Takes up the seat that is saved for this room, which another tab may have renewed. */
  #loadSeat() {
    const { locator = "", secret = "" } = this.#code ?? {};
    const kept = load(locator);
    if (kept && (!secret || secret === kept.secret)) {
      this.#seat = kept.seat;
      this.#device = kept.device ?? "";
      this.#choseToWatch = this.#wish.watch = kept.watch ?? false;
    }
    return this.#seat;
  }

  #saveSeat() {
    if (!this.#code) return;
    const { locator, secret } = this.#code;
    save(locator, {
      secret,
      seat: this.#seat,
      tab: this.#tabId,
      device: this.#device,
      watch: this.#choseToWatch,
    });
  }

  #forgetSeat() {
    if (this.#code && this.#seat) save(this.#code.locator, null);
    this.#seat = null;
  }

  /** @param {boolean} waking */
  #showWaking(waking) {
    if (waking !== this.#directoryIsWaking) this.#status("directory", waking ? WAKING : "", !waking);
    this.#directoryIsWaking = waking;
  }

  /** @param {string} message */
  #warnOnce(message) {
    if (!this.#warnings.has(message)) this.#status("relay_quota", message, true);
    this.#warnings.add(message);
  }

  /**
   * @param {string} kind
   * @param {string} message
   */
  #status(kind, message, done = false) {
    this.#emit({ event: "status", kind, message, done });
  }
}

/**
 * Makes a rule that says whether to go on after a failure: yes, until one kind has lasted past its limit.
 * @param {Map<string, number>} limits In milliseconds, by the failure's code.
 * @param {number} otherwise The limit for any other code.
 */
function patience(limits, otherwise) {
  let trouble = { code: "host_unreachable", since: Date.now() };
  return (/** @type {Failure} */ { code }) => {
    const now = Date.now();
    if (code !== trouble.code) trouble = { code, since: now };
    return now - trouble.since < (limits.get(code) ?? otherwise);
  };
}
