// One browser's stay in a room, through every reload, lost connection and change of host.

import { Failure } from "./connection.js";
import { checked } from "./events.js";
import { SITE, firstToAnswer } from "./hosts.js";
import { isLanPage, linkTo, readCode, readSeat, spell } from "./link.js";
import { Member } from "./member.js";
import { load, save } from "./saved.js";
import { Search } from "./search.js";

/** @import { Command, Event } from "../protocol.js" */
/** @import { Channel } from "./hosts.js" */
/** @import { Code, Seat } from "./link.js" */
/** @import { Goal } from "./search.js" */

const MAX_NAME = 64;
const MAX_HEIR_ADDRESSES = 6;
const STALE_HOST_MS = 30_000;
const HEIR_NEARBY_MS = 6000;
const PARTING_MS = 1000;
const WAKING = "Waiting for the directory. One that was asleep takes about a minute to wake.";
const REPLACED = "Your seat is open in another tab.";
const LOST = "The host did not come back. The room may have closed.";

export class Guest {
  /** @type {Code | null} */ #code = null;
  /** @type {Seat | null} */ #seat = null;
  /** @type {Channel | null} */ #channel = null;
  /** @type {Search | null} */ #search = null;
  /** @type {Member | null} Null outside the room. */ #member = null;
  /** @type {string[]} */ #heirsPages = [];
  /** @type {string | null} */ #directory = null;
  /** @type {Set<string>} */ #warnings = new Set();
  #tab = Math.random();
  #name = "";
  #watch = false;
  #secretInDoubt = false;
  #byLan = false;
  #emit;

  /** @param {(event: Event) => void} emit */
  constructor(emit) {
    this.#emit = emit;
    for (const signal of ["visibilitychange", "resume", "pageshow", "online"]) {
      addEventListener(signal, () => this.#wake(), { capture: true });
    }
    this.#seat = readSeat(location.hash);
    this.#attempt(async () => {
      const code = this.#use(readCode(location.pathname + location.hash));
      if (this.#seat) this.#keep();
      await (this.#recall() ? this.#join(code) : this.#welcome(code));
    });
  }

  /** @param {Command} command */
  send(command) {
    if (command.action === "join") {
      if (this.#member) return;
      this.#name = [...(command.name ?? this.#name)].slice(0, MAX_NAME).join("");
      this.#watch = command.watch ?? this.#watch;
      this.#attempt(async () => {
        const code = this.#use(this.#read(command.code));
        await (this.#recall() || this.#name ? this.#join(code) : this.#welcome(code));
      });
    } else if (command.action === "leave") {
      const member = this.#member;
      this.#channel?.connection.send(command);
      setTimeout(() => member === this.#member && this.#end("left"), this.#channel ? PARTING_MS : 0);
    } else this.#member?.submit(command);
  }

  /** @param {() => Promise<void>} entering */
  async #attempt(entering) {
    try {
      await entering();
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      const { code, message, offers } = failure;
      if (code === "kicked") return this.#end(code, message);
      if (code === "unknown_seat" || code === "room_full") this.#forget();
      if (code === "unknown_seat") return this.send({ action: "join" });
      if (code !== "bad_code") this.#secretInDoubt = code === "missing_secret" || code === "wrong_code";
      this.#emit({ event: "error", action: "join", code, message, ...offers });
    }
  }

  /** @param {string | undefined} typed */
  #read(typed) {
    if (typed === undefined) return this.#code ?? readCode(location.pathname + location.hash);
    const code = readCode(typed);
    if (!this.#code || !this.#secretInDoubt || code.secret || code.locator === this.#code.locator) return code;
    return { ...this.#code, secret: code.locator }; // They typed only the half that was wrong.
  }

  /**
   * Show the link in its clean form, which holds no seat, so that it can be passed on.
   * @param {Code} code
   */
  #use(code) {
    history.replaceState(null, "", linkTo(SITE, code).replace(/#|$/, (mark) => location.search + mark));
    return (this.#code = code);
  }

  /**
   * Ask for a name, and meanwhile see whether the link leads anywhere.
   * @param {Code} code
   */
  async #welcome(code) {
    this.#emit({ event: "entrance", code: spell(code) });
    await this.#seek(code, null);
  }

  /** @param {Code} code */
  async #join(code) {
    this.#status("finding", `Looking for room ${code.locator}.`);
    const send = (/** @type {object} */ command) => this.#channel?.connection.send(command);
    await this.#seek(code, new Member(send, this.#emit));
  }

  /**
   * @param {Code} code
   * @param {Member | null} member
   */
  async #seek(code, member) {
    const returning = this.#member !== null;
    let told = "";
    /** @type {Goal} */
    const goal = {
      code,
      seat: this.#seat,
      returning,
      greeting: member && ((elapsed) => member.greeting(this.#name, this.#watch, elapsed < STALE_HOST_MS)),
      onWarning: (message) => this.#warn(message),
      onSetback: (failure, elapsed) => {
        if (returning) this.#followHeir(code, elapsed);
        if (failure.code === told) return;
        if (failure.code === "directory_waking" || told === "directory_waking") {
          this.#status("directory", WAKING, told === "directory_waking");
        }
        if (failure.code.startsWith("relay_")) this.#status("reconnecting", `${failure.message} Still trying.`);
        told = failure.code;
      },
    };
    this.#search = new Search(goal, this.#search);
    const found = await this.#search.result;
    if (told === "directory_waking") this.#status("directory", WAKING, true);
    if (found && member) this.#attend(member, found.channel, found.seated);
  }

  /**
   * @param {Member} member
   * @param {Channel} channel
   * @param {any} seated
   */
  async #attend(member, channel, seated) {
    [this.#member, this.#channel] = [member, channel];
    [this.#byLan, this.#directory] = [channel.path === "lan", seated.directory];
    this.#emit({ event: "joined", code: spell(seated.code), you: seated.you, path: channel.path });
    try {
      for (let message = seated; channel === this.#channel; message = checked(await channel.connection.receive())) {
        if (message) this.#receive(member, message);
      }
    } catch (failure) {
      if (channel !== this.#channel) return;
      this.#hangUp();
      member.loseHost();
      const byRelay = failure instanceof Failure && failure.code.startsWith("relay_");
      if (byRelay) this.#warn(failure.message);
      this.#status("reconnecting", `${byRelay ? failure.message : "Lost the connection to the host."} Reconnecting.`);
      this.#recover();
    }
  }

  /**
   * @param {Member} member
   * @param {any} message
   */
  #receive(member, message) {
    if (message.event === "left") return this.#end(message.reason, message.message);
    if (message.event === "heir_address") {
      /** @type {string[]} */
      const hosts = message.hosts.slice(0, MAX_HEIR_ADDRESSES);
      const pages = hosts.map((host) => `http://${host}:${message.page_port}`);
      this.#heirsPages = pages.filter((page) => isLanPage(page, location.hostname));
      return;
    }
    if (message.event === "seated") {
      this.#seat = { id: message.seat, token: message.token };
      // The locator stays ours, or a host could overwrite the seat that is saved for another room.
      if (this.#code) this.#use({ ...this.#code, secret: message.code.secret ?? "" });
      this.#keep();
    }
    member.receive(message);
  }

  async #recover() {
    if (!this.#code) return;
    // A tab that slept through the news must not take the seat back from the one that has it.
    if ((load(this.#code.locator)?.tab ?? this.#tab) !== this.#tab) return this.#end("replaced");
    try {
      await this.#seek(this.#code, this.#member);
    } catch (failure) {
      const { code, message } = /** @type {Failure} */ (failure);
      const silent = code === "host_unreachable" || code === "room_not_found";
      // A page that is hidden or offline stops asking, and starts again when it wakes.
      if (silent && (document.hidden || !navigator.onLine)) return;
      this.#end(code === "kicked" ? code : "lost", silent ? LOST : message);
    }
  }

  #wake() {
    if (document.hidden) return;
    if (this.#channel) this.#channel.connection.probe();
    else if (this.#member) this.#recover();
  }

  /**
   * A LAN page dies with its host. Go to the heir's own page or, if the heir is far away, the directory's.
   * @param {Code} code
   * @param {number} elapsed
   */
  async #followHeir(code, elapsed) {
    if (!this.#byLan || !this.#member?.room?.heir) return;
    const afar = elapsed > HEIR_NEARBY_MS && this.#directory?.startsWith("https://") ? [this.#directory] : [];
    const site = await firstToAnswer([...this.#heirsPages, ...afar], code);
    if (!site || !this.#member || this.#channel) return;
    this.#member = null;
    this.#search?.cancel();
    location.replace(linkTo(site, code, this.#seat));
  }

  /**
   * @param {string} reason
   * @param {string} message
   */
  #end(reason, message = "") {
    this.#search?.cancel();
    this.#hangUp();
    this.#member = null;
    if (reason !== "replaced" && reason !== "lost") this.#forget();
    this.#emit({ event: "left", reason, message: reason === "replaced" ? REPLACED : message });
  }

  #hangUp() {
    this.#channel?.connection.close();
    this.#channel = null;
  }

  /** Take up the seat that is saved for this room, which another tab may have renewed. */
  #recall() {
    const { locator = "", secret = "" } = this.#code ?? {};
    const kept = load(locator);
    if (kept && (!secret || secret === kept.secret)) this.#seat = kept.seat;
    return this.#seat;
  }

  #keep() {
    if (this.#code) save(this.#code.locator, { secret: this.#code.secret, seat: this.#seat, tab: this.#tab });
  }

  #forget() {
    if (this.#code && this.#seat) save(this.#code.locator, null);
    this.#seat = null;
  }

  /** @param {string} message */
  #warn(message) {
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
