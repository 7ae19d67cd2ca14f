// The host's own controls: the game and its options, and who is in the room.

import { counted, seatRange } from "../wording.js";
import { button, field, form, h } from "./dom.js";

/**
 * @import { Option } from "../protocol.js"
 * @import { InRoom } from "./page.js"
 */

/** A page never reads more than this of a file. The room has a lower limit, and says so itself. */
const MAX_FILE_BYTES = 1_000_000;

/** @param {InRoom} page */
export function hostTools({ room, state, send, change }) {
  function pickGame() {
    send({ action: "list_games" });
    change({ dialog: "games" });
  }
  const free = state.players.length < state.seats;
  return [
    !room.playing && button("", "Change game", pickGame),
    !room.playing && free && Boolean(state.game) && button("", "Add a computer player", () => send({ action: "add_bot" })),
    !room.local && button("", "Invite by name", () => change({ dialog: "invite" })),
    !room.local && button("", state.locked ? "Unlock the room" : "Lock the room", () => send({ action: state.locked ? "unlock" : "lock" })),
  ];
}

/** @param {InRoom} page */
export function options(page) {
  const all = Object.entries(page.room.options);
  return all.length > 0 && h("section.card.options", { "aria-label": "Options" }, all.map(([name, value]) => option(page, name, value)));
}

/** A television never shows a text unasked, since it may hold a quiz's answers. @param {InRoom} page @param {string} name @param {Option} value */
function option({ television, send, change }, name, value) {
  const label = h("span.grow", {}, name.replaceAll("_", " "));
  if (typeof value === "string") {
    const lines = value.trim().split("\n").length;
    const summary = !value.trim() ? "not set" : lines > 1 ? counted(lines, "line") : television ? "not shown" : value;
    const edit = button("", "Change", () => change({ dialog: "option", option: name }), { "aria-label": `Change ${name}` });
    return h("div.row", {}, label, h("span.faint.clip.value", {}, summary), edit);
  }
  /** @param {{ target: HTMLInputElement }} event */
  const onchange = ({ target }) => send({ action: "set_option", name, value: target.type === "checkbox" ? target.checked : target.value });
  /** A value that the room refused gives way to the one that it holds. @param {HTMLInputElement} input */
  function after(input) {
    if (typeof value === "boolean") input.checked = value;
    else if (input !== document.activeElement) input.value = String(value);
  }
  return h("label.row", {}, label, h("input", { type: typeof value === "boolean" ? "checkbox" : "number", step: "any", onchange, after }));
}

/** @param {InRoom} page */
export function optionEditor({ room, ui, television, finish, tell }) {
  /** @param {string} value */
  const set = (value) => finish({ action: "set_option", name: ui.option, value });
  /** @param {{ target: HTMLInputElement }} event */
  async function onchange({ target }) {
    const [file] = target.files ?? [];
    if (!file) return;
    try {
      if (file.size > MAX_FILE_BYTES) tell(`${file.name} is too large: a file may have 1 MB.`);
      else set(decode(new Uint8Array(await file.arrayBuffer())));
    } catch {
      tell(`${file.name} cannot be read as UTF-8 text. In Excel, save it as “CSV UTF-8”.`);
    }
    target.value = "";
  }
  return form(
    ".stack",
    (filled) => set(filled.querySelector("textarea")?.value ?? ""),
    h("label.button.primary.picker", {}, "Choose a file", h("input.unseen", { type: "file", onchange })),
    h(
      "details",
      { open: !television },
      h("summary", {}, "Or type it here"),
      h("textarea", { rows: 7, spellcheck: "false", "aria-label": ui.option }, String(room.options[ui.option] ?? "")),
      h("div.buttons", {}, h("button", {}, "Save")),
    ),
  );
}

/** UTF-16 is told by its byte order mark, as Excel's "Unicode Text" has. @param {Uint8Array} bytes */
function decode(bytes) {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  if (text.includes("\0")) throw new TypeError("It is binary, or UTF-16 without its mark.");
  return text;
}

/** @param {InRoom} page */
export function gamePicker({ view, state, finish }) {
  return view.games.map((game) => {
    const label = [h("b", {}, game.title || game.name), h("small.faint", {}, seatRange(game.min_players, game.max_players)), h("span", {}, game.description.split("\n\n")[0])];
    const pick = () => finish({ action: "set_game", game: game.name });
    return button(".game", label, pick, { "aria-current": game.name === state.game && "true" });
  });
}

/** @param {InRoom} page */
export function inviter({ finish }) {
  return [
    h("p.faint", {}, "This reaches someone who has ", h("code", {}, "peer"), " open. Anyone else needs the link."),
    form(".row", (filled) => finish({ action: "invite", user: field(filled).value }), h("input", { "aria-label": "Their name", placeholder: "Their name", required: true }), h("button", {}, "Invite")),
  ];
}

/** @param {InRoom} page */
export function memberTools({ state, ui: { member }, finish }) {
  // A room with no heir has nobody who could take it. Among its players, only the room knows who else can.
  const mayHost = member === state.heir || (Boolean(state.heir) && state.players.includes(member) && !state.bots.includes(member));
  return [
    mayHost && button("", "Make them the host", () => finish({ action: "give_host", user: member })),
    button(".danger", "Remove from the room", () => finish({ action: "kick", user: member })),
  ];
}
