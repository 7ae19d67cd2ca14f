// Wires the page together: events go into the view, the view is drawn, and taps become commands.

import { Attention } from "./attention.js";
import { h, render } from "./draw/dom.js";
import { doorScreen } from "./draw/door.js";
import { connect } from "./net/index.js";
import { View } from "./view.js";

/**
 * @import { Page, Ui } from "./draw/page.js"
 * @import { Command, Event } from "./protocol.js"
 */

const TOAST_MS = 6000;
/** How long a player has to take back a tap on Leave in the middle of a match. */
const LEAVING_MS = 3000;

const root = /** @type {Element} */ (document.getElementById("page"));
const attention = new Attention(/** @type {Element} */ (document.getElementById("announcer")));
const wide = matchMedia("(min-width: 60rem)");
const view = new View();
/** @type {Ui} */
const ui = {
  name: "", named: false, sound: true, muted: [], television: null, talkOpen: false, leaving: false, dismissed: null,
  typed: null, toast: "", dialog: null, member: "", option: "",
};
const timers = { frame: 0, tick: 0, toast: 0, leave: 0 };
let lastChat = "";
/** @type {typeof import("./draw/room.js").roomScreen | undefined} */
let roomScreen;
/** @type {typeof import("./draw/shares.js").sharedPorts | undefined} */
let sharedPorts;
/** @type {typeof import("./draw/host.js") | undefined} */
let hostControls;

/** The room's own files arrive while a name is typed and the host is found. */
async function loadRoom() {
  const sheets = ["room.css", "board.css"].map((name) => {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL(name, import.meta.url) });
    return new Promise((onload, onerror) => document.head.append(Object.assign(link, { onload, onerror })));
  });
  [{ roomScreen }] = await Promise.all([import("./draw/room.js"), ...sheets]);
  redraw();
}

async function loadHostControls() {
  [hostControls, { sharedPorts }] = await Promise.all([import("./draw/host.js"), import("./draw/shares.js")]);
  redraw();
}

function missingFile() {
  change({ toast: "Part of the page did not arrive. Reload it: your seat is kept." });
}

/** Private browsing may refuse storage, and then the page simply forgets. @param {() => void} use */
function withStorage(use) {
  try {
    use();
  } catch {
    // There is nothing to mend.
  }
}

/** @param {Event} event */
function receive(event) {
  view.fold(event, Date.now());
  if (event.event === "own_player") loadHostControls().catch(missingFile);
  if (event.event === "joined") ui.named = true;
  if (event.event === "left") {
    ui.dialog = null;
    stay();
  }
  if (event.event === "status" && event.kind === "relay_quota") tell(event.message);
  if (event.event === "error" && event !== view.refusal && event.message !== view.room?.objection) {
    tell(event.message);
    const chat = /** @type {HTMLInputElement | null} */ (document.querySelector(".talk input"));
    if (event.action === "chat" && chat) chat.value ||= lastChat;
  }
  redraw();
}

/** @param {Command} command */
function send(command) {
  if (command.action === "chat") lastChat = command.text;
  view.sent(command);
  player.send(command);
  redraw();
}

/** @type {Page["finish"]} */
function finish(command) {
  send(command);
  change({ dialog: null });
}

/** @param {Partial<Ui>} changes */
function change(changes) {
  Object.assign(ui, changes);
  const kept = { name: ui.name, sound: ui.sound, muted: ui.muted };
  if (Object.keys(kept).some((key) => key in changes)) {
    withStorage(() => localStorage.setItem("preferences", JSON.stringify({ version: 1, ...kept })));
  }
  redraw();
}

/** @param {string} toast */
function tell(toast) {
  clearTimeout(timers.toast);
  timers.toast = setTimeout(() => change({ toast: "" }), TOAST_MS + 40 * toast.length);
  change({ toast });
}

/** @type {Page["join"]} */
function join(how) {
  ui.named = true;
  send({ action: "join", name: ui.name.trim(), ...how });
}

function leave() {
  const { room } = view;
  if (ui.leaving || !(room?.playing && (room.seated || room.hosting))) return send({ action: "leave" });
  timers.leave = setTimeout(leave, LEAVING_MS);
  change({ leaving: true });
}

function stay() {
  clearTimeout(timers.leave);
  change({ leaving: false });
}

/** A hidden page gets no frames, but its title and its chime must not wait. */
function redraw() {
  attention.follow(view.room, ui.sound);
  timers.frame ||= requestAnimationFrame(draw);
}

function draw() {
  timers.frame = 0;
  const now = Date.now();
  const page = { view, ui, now, wide: wide.matches, send, finish, change, tell, join, leave, stay };
  const { room } = view;
  const television = Boolean(room && page.wide && !room.seated && !room.local && (ui.television ?? room.hosting));
  const result = room?.result && room.result !== ui.dismissed ? room.result : null;
  const host = room?.hosting ? hostControls : undefined;
  document.documentElement.classList.toggle("large", television);
  render(root, [
    room?.state && roomScreen ? roomScreen({ ...page, room, state: room.state, television, result, host, sharedPorts }) : doorScreen(page),
    ui.toast && !ui.dialog && h("p.toast", { role: "alert", key: ui.toast }, ui.toast),
  ]);
  clearTimeout(timers.tick);
  const left = (room?.clock?.ends ?? now) - now;
  if (left > 0) timers.tick = setTimeout(redraw, left % 1000 || 1000);
}

withStorage(() => {
  const saved = JSON.parse(localStorage.getItem("preferences") ?? "{}");
  Object.assign(ui, { name: String(saved.name ?? ""), sound: saved.sound !== false, muted: [...(saved.muted ?? [])] });
});
wide.addEventListener("change", redraw);
const player = connect(receive);
loadRoom().catch(missingFile);
redraw();
