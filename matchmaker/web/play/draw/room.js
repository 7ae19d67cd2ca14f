// The frame of a room, on a phone, a laptop or a television, and its dialogs.

import { title } from "../wording.js";
import { avatar, icon } from "./art.js";
import { boards } from "./board.js";
import { button, focusAtFirst, h } from "./dom.js";
import { story, talk } from "./lines.js";
import { invitation, lobby, nextMatch } from "./lobby.js";
import { PODIUM_STEPS, gathering, memberTools, podium, standings, strip } from "./people.js";
import { question } from "./question.js";

/**
 * @import { Cell, Command } from "../protocol.js"
 * @import { Answer } from "./board.js"
 * @import { Child } from "./dom.js"
 * @import { InRoom } from "./page.js"
 */

const LEADERS = 5;
const LEADERS_ON_TELEVISION = 8;

/** @param {InRoom} page */
export function roomScreen(page) {
  const { view, room, ui, television, result, send } = page;
  if (room.passKeyboard) return curtain(page);
  /** @param {string | Cell} value */
  const answer = (value) => room.ask && send({ action: "answer", value, id: room.ask.id });
  const inMatch = room.playing || Boolean(result);
  const gridded = inMatch && room.gridded;
  const wait = [...view.waits.values()].filter(Boolean).at(-1);
  const phase = room.playing ? "playing" : result ? "over" : "gathered";
  return h(
    "div.room",
    { key: "room", class: [phase, television && "television", gridded && "gridded", room.local && "local"] },
    header(page, inMatch),
    h("div.side", {}, inMatch && strip(page), television && inMatch && standings(page, 0, LEADERS_ON_TELEVISION)),
    h("main", { key: phase }, inMatch ? stage(page, gridded, answer) : lobby(page), room.playing ? question(page, answer) : nextMatch(page)),
    !room.local && talk(page),
    wait && h("p.toast.row", { role: "status" }, h("span.spinner"), wait),
    ui.leaving && h("p.toast.row", { role: "alert" }, h("span.grow", {}, "Leaving the match…"), button("", "Stay", page.stay)),
    dialog(page),
  );
}

/** @param {InRoom} page @param {boolean} gridded @param {Answer} answer */
function stage(page, gridded, answer) {
  const { room, result, television } = page;
  const steps = Boolean(result?.winners.length) && !gridded && podium(page);
  const scores = !television && (result || !(gridded || room.ask)) && standings(page, steps ? PODIUM_STEPS : 0, LEADERS);
  return h(
    "div.stage",
    { key: "stage", tabindex: 0, role: "group", "aria-label": "The match" },
    steps,
    steps && scores,
    boards(room, answer, story(page)),
    !steps && scores,
    room.traceback && h("details", { open: !television }, h("summary.faint", {}, "For the game’s author"), h("pre.card.scroller", { tabindex: 0 }, room.traceback)),
  );
}

/** @param {InRoom} page */
function curtain({ room, change }) {
  function lift() {
    room.passKeyboard = "";
    change({});
  }
  const ready = button(".primary", "Ready", lift, { after: focusAtFirst });
  return h("main.door.stack", { key: "curtain" }, room.ask && avatar(room.ask.player), h("h1", {}, room.passKeyboard), ready);
}

/** @param {InRoom} page @param {boolean} inMatch */
function header({ room, state, television, change, leave }, inMatch) {
  return h(
    "header.row",
    {},
    h("h1.clip.grow", { dir: "auto" }, inMatch ? title(state) : "Peerlobby"),
    television && inMatch && h("span.code", {}, room.code),
    button(".quiet", icon("more"), () => change({ dialog: "menu" }), { "aria-label": "Menu", "aria-haspopup": "dialog" }),
    button(".quiet", "Leave", leave),
  );
}

/** @param {InRoom} page */
function dialog(page) {
  const { ui, host, change } = page;
  if (!ui.dialog) return null;
  /** @type {Record<NonNullable<typeof ui.dialog>, [string, ((page: InRoom) => Child | Child[]) | undefined]>} */
  const dialogs = {
    menu: ["Menu", menu],
    games: ["Choose a game", host?.gamePicker],
    invite: ["Invite a player", host?.inviter],
    member: [ui.member, memberTools],
    people: ["People", gathering],
    option: [ui.option.replaceAll("_", " "), host?.optionEditor],
    story: ["The match so far", () => story(page, true)],
  };
  const [heading, content] = dialogs[ui.dialog];
  const close = () => document.querySelector("dialog")?.close();
  const props = {
    key: ui.dialog,
    "aria-label": heading,
    onclose: () => change({ dialog: null }),
    onclick: (/** @type {MouseEvent} */ event) => event.target === event.currentTarget && close(),
    after: (/** @type {HTMLDialogElement} */ element, /** @type {boolean} */ isNew) => isNew && element.showModal(),
  };
  const top = h("div.row", {}, h("h2.clip", {}, heading), button(".quiet", icon("close"), close, { "aria-label": "Close" }));
  return h("dialog", props, h("div.stack", {}, top, ui.toast && h("p.problem", { role: "alert" }, ui.toast), content?.(page)));
}

/** @param {InRoom} page */
function menu(page) {
  const { room, state, ui, television, finish, change } = page;
  /** @param {string} label @param {Command} command */
  const drastic = (label, command) => button(".danger", label, () => finish(command));
  /** @param {string} label @param {boolean} checked @param {() => void} onchange */
  const setting = (label, checked, onchange) => h("label.row", {}, h("span.grow", {}, label), h("input", { type: "checkbox", checked, onchange }));
  return [
    state.description && h("p", { dir: "auto" }, state.description),
    setting("Sound and buzz", ui.sound, () => change({ sound: !ui.sound })),
    !room.seated && page.wide && setting("Television view", television, () => change({ television: !television })),
    h(
      "div.buttons",
      {},
      !room.local && (room.playing || page.result) && button("", "People", () => change({ dialog: "people" })),
      room.story.length > 0 && button("", "The match so far", () => change({ dialog: "story" })),
      television && button("", "Full screen", () => document.documentElement.requestFullscreen?.()),
      page.host && room.playing && [...page.host.hostTools(page), drastic("Skip the question", { action: "skip" }), drastic("End the match", { action: "end_match" })],
      room.playing && room.seated && !room.local && drastic("Give up the match", { action: "quit_game" }),
    ),
    invitation(page),
  ];
}
