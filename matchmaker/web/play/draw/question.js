// The panel under the board: the question and its answers, or who is being waited for.

import { listed } from "../wording.js";
import { avatar } from "./art.js";
import { cellName, offered } from "./board.js";
import { button, field, form, h } from "./dom.js";
import { ownStanding } from "./people.js";
import { asCard, cardFace, look, namesColour, paint, styled } from "./text.js";

/**
 * @import { Ask, Cell, Span } from "../protocol.js"
 * @import { Answer } from "./board.js"
 * @import { InRoom } from "./page.js"
 * @typedef {{ text: string, value: string | Cell, spans?: Span[] }} Choice
 */

const MAX_TILES = 6;
/** Past this many choices, typing narrows them down. */
const MAX_BUTTONS = 100;
const MAX_TEXT = 1000;

/** @param {InRoom} page @param {Answer} answer */
export function question(page, answer) {
  const { room } = page;
  const { ask } = room;
  if (!ask) return waiting(page);
  const { all, onBoard } = offBoard(room, ask);
  // One short button beside the board, such as Undo, fits next to the prompt and leaves the board in view.
  const inline = onBoard && all.length === 1 && all[0].text.length < 9;
  const typed = all.length > MAX_BUTTONS || !(ask.choices || ask.cells);
  const answers = typed ? typing(page, ask, all, answer) : choices(page, all, onBoard || room.gridded, answer);
  const whose = h("p.turn", {}, room.local ? `${ask.player}’s turn` : "Your turn", ask.secret && ", in secret");
  const prompt = h("h2.prompt", { dir: "auto", tabindex: -1 }, styled(ask.prompt, ask.styles.prompt));
  return h(
    "section.panel.asking",
    { key: ask.id, "aria-label": "Question", class: !ask.secret && "bright", after: takeFocus },
    h("div.row", {}, h("div.grow", {}, whose, prompt), inline && answers, countdown(page)),
    timeBar(page),
    room.objection && h("p.problem", { role: "alert" }, room.objection),
    !inline && answers,
  );
}

/** @param {InRoom} page */
function waiting(page) {
  const { room, state, send } = page;
  const others = state.waiting_for.filter((name) => name !== room.you);
  const open = others.length > 0 || Boolean(room.clock);
  const skip = room.hosting && !room.local && open && button(".quiet", "Skip", () => send({ action: "skip" }));
  const value = room.answered?.value;
  const sent = value && h("p.clip", {}, "You answered ", h("b", {}, typeof value === "string" ? value : cellName(room, value)));
  const faces = others.slice(0, 1).map((name) => avatar(name, state.bots.includes(name)));
  const status = others.length ? `Waiting for ${listed(others)}` : "One moment…";
  return h(
    "section.panel",
    { key: "waiting", "aria-label": "Turn" },
    (!open && ownStanding(page)) || h("div.row", {}, faces, h("p.waiting", {}, status), skip, countdown(page)),
    room.objection ? h("p.problem", { role: "alert" }, room.objection) : sent,
    timeBar(page),
  );
}

/**
 * A new question takes the keyboard, but not from the chat, where the next key would answer it.
 * An empty chat on a phone does give way, since its keyboard would cover the question.
 * @param {HTMLElement} panel @param {boolean} isNew
 */
function takeFocus(panel, isNew) {
  if (!isNew) return;
  panel.scrollIntoView({ block: "nearest" });
  const hasMouse = matchMedia("(hover: hover)").matches;
  const chatting = hasMouse ? ".talk input" : ".talk input:not(:placeholder-shown)";
  if (document.activeElement?.matches(`.cell, dialog *, ${chatting}`)) return;
  const cell = hasMouse && document.querySelector(".cell.open");
  /** @type {HTMLElement} */ (panel.querySelector("input") ?? (cell || panel.querySelector("h2"))).focus({ preventScroll: true });
}

/** @param {InRoom} page */
function countdown({ room: { clock }, now }) {
  const left = clock ? Math.max(0, Math.ceil((clock.ends - now) / 1000)) : 0;
  const shown = left > 99 ? `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}` : left;
  return clock && h("span.countdown", { role: "timer", "aria-label": `${left} seconds left`, class: left <= 5 && "urgent" }, shown);
}

/** The bar glides to where it will be at the next tick. @param {InRoom} page */
function timeBar({ room: { clock }, now }) {
  const next = clock ? (Math.ceil((clock.ends - now) / 1000) - 1) / clock.seconds : 0;
  return clock && h("div.time", { key: clock.ends, style: { scale: `${Math.max(0, next) || 0} 1` } });
}

/** The answers that the boards do not offer, and whether they offer any. @param {InRoom["room"]} room @param {Ask} ask */
function offBoard(room, ask) {
  const offer = offered(room);
  const taken = new Set([...offer.choices, ...offer.cells]);
  const cells = ask.cells?.filter((cell) => !taken.has(cell) && Math.min(...cell) >= 0) ?? [];
  /** @type {Choice[]} */
  const all = [
    ...cells.slice(0, MAX_BUTTONS).map((value) => ({ text: cellName(room, value), value })),
    ...(ask.choices ?? []).map((text, index) => ({ text, value: text, spans: ask.styles[`choices/${index}`] })),
  ];
  return { all: all.filter(({ value }) => !taken.has(value)), onBoard: taken.size > 0 };
}

/** @param {InRoom} page @param {Ask} ask @param {Choice[]} all @param {Answer} answer */
function typing(page, ask, all, answer) {
  const typed = page.ui.typed?.ask === ask.id ? page.ui.typed.text : "";
  const matching = all.filter(({ text }) => text.toLowerCase().includes(typed.trim().toLowerCase()));
  /** @param {{ target: HTMLInputElement }} event */
  const oninput = ({ target }) => page.change({ typed: { ask: ask.id, text: target.value } });
  const props = { "aria-label": "Your answer", placeholder: "Your answer", dir: "auto", maxlength: MAX_TEXT, value: typed, oninput };
  const input = h("input", { ...props, autocomplete: "off", autocapitalize: "off", enterkeyhint: "send" });
  return [
    form(".row", (filled) => answer(field(filled).value), input, h("button.primary", {}, "Send")),
    choices(page, matching.slice(0, MAX_BUTTONS), true, answer),
    matching.length > MAX_BUTTONS && h("p", {}, `And ${matching.length - MAX_BUTTONS} more, up to ${matching.at(-1)?.text}. Type to find one.`),
  ];
}

/** @param {InRoom} page @param {Choice[]} all @param {boolean} beside Whether a board or a field needs the room. @param {Answer} answer */
function choices({ room, state }, all, beside, answer) {
  const width = Math.max(0, ...all.map(({ text }) => [...text].length));
  const people = all.filter(({ text }) => state.players.includes(text)).length >= Math.max(1, all.length - 1);
  const tiles = !beside && !room.ask?.secret && !people && all.length > 1 && all.length <= MAX_TILES && !all.some(({ text, spans }) => spans || asCard(text) || namesColour(text));
  const buttons = all.map(({ text, value, spans }) => {
    const card = asCard(text);
    if (card) return button(".held", cardFace(card), () => answer(value), { "aria-label": text });
    const whole = spans?.find((span) => paint(span.background) && span.end - span.start >= [...text].length);
    const label = [people && state.players.includes(text) && avatar(text, state.bots.includes(text)), h("span", { dir: "auto" }, styled(text, spans))];
    return button(".choice", label, () => answer(value), { style: look(whole) });
  });
  const size = beside ? "beside" : width <= 3 && !tiles && !people ? "keys" : width > 16 && "long";
  return buttons.length > 0 && h("div.choices", { class: [tiles && "tiles", size] }, buttons);
}
