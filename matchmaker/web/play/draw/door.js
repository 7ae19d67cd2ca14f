// Everything outside a room: giving a name, being refused, and having left.

import { farewell, refusal } from "../wording.js";
import { avatar } from "./art.js";
import { button, field, focusAtFirst, form, h } from "./dom.js";

/**
 * @import { Failure, Left } from "../protocol.js"
 * @import { Page } from "./page.js"
 */

const MAX_NAME = 24;
const CODE_FAULTS = ["bad_code", "missing_secret", "wrong_code", "room_not_found", "godot_code", "engine_code"];
const NO_SEAT = ["room_full", "room_started"];

/** @param {Page} page */
export function doorScreen(page) {
  const { view, ui } = page;
  const busy = view.waits.size > 0 || Boolean(view.room);
  const outside = view.refusal ?? view.left;
  const content = view.refusal ? refused(page, view.refusal) : view.left ? gone(page, view.left) : view.entrance !== null ? entrance(page) : [h("h1", {}, "Peerlobby")];
  const wait = [...view.waits.values()].filter(Boolean).at(-1) ?? "Finding the room…";
  return h(
    "main.door.stack",
    { key: outside ? "outside" : "entrance" },
    avatar(ui.name.trim(), false, outside && !busy ? "asleep" : "awake"),
    content,
    h("p.row.faint.progress", { role: "status" }, (busy || (!outside && view.entrance === null)) && [h("span.spinner"), wait]),
  );
}

/** @param {Page} page */
function nameField({ ui, change }) {
  const props = { value: ui.name, maxlength: MAX_NAME * 2, required: true, pattern: ".*\\S.*", dir: "auto", autocomplete: "nickname", enterkeyhint: "go" };
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => change({ name: target.value });
  return h("label", {}, "Your name", h("input", { ...props, spellcheck: "false", oninput, after: focusAtFirst }));
}

/** @param {Page} page */
function entrance(page) {
  const { view, join } = page;
  const watching = new URLSearchParams(location.search).has("watch");
  const other = () => document.querySelector("form")?.reportValidity() && join({ watch: !watching });
  return [
    h("h1", {}, watching ? "Come and watch" : "Come and play"),
    h("p.faint", {}, "Room ", h("span.code", {}, view.entrance)),
    form(
      ".stack",
      () => join({ watch: watching }),
      nameField(page),
      h("button.primary", {}, watching ? "Watch" : "Join"),
      button(".quiet", watching ? "Join" : "Watch", other),
    ),
  ];
}

/** @param {Page} page @param {Failure} failure */
function refused(page, failure) {
  const { view, ui, join } = page;
  const mistyped = CODE_FAULTS.includes(failure.code);
  const seatless = NO_SEAT.includes(failure.code);
  const typing = { required: true, placeholder: "K7MQ-4XPD", autocomplete: "off", autocapitalize: "characters", spellcheck: "false" };
  const retry = form(
    ".stack",
    (filled) => join(mistyped ? { code: field(filled).value } : seatless ? { watch: true } : {}),
    mistyped && h("label", {}, "Code", h("input", { ...typing, value: view.entrance, after: focusAtFirst })),
    !ui.named && nameField(page),
    h("button", { class: !failure.link && "primary" }, mistyped ? "Join" : seatless ? "Watch" : "Try again"),
  );
  return [
    h("h1", {}, refusal(failure)),
    h("p", { role: "alert" }, failure.message),
    failure.link && h("a.button.primary", { href: failure.link }, "Open the host’s own page"),
    failure.command && h("div.card.stack", {}, h("code", {}, failure.command), shareButton(page, failure.command), h("a", { href: "../#install" }, "How to install peer")),
    !view.own && failure.code !== "bad_token" && !(failure.command && !failure.link && failure.code !== "no_relay") && retry,
  ];
}

/** @param {Page} page @param {Left} left */
function gone({ view, join }, left) {
  const heading = farewell(left);
  const again = !view.own && left.reason !== "kicked" && left.reason !== "closed";
  return [
    h("h1", { tabindex: -1, after: focusAtFirst }, heading),
    h("p.faint", {}, left.message && left.message !== `${heading}.` ? left.message : again ? "" : "Thank you for playing. You can close this tab."),
    again && button(".primary", left.reason === "replaced" ? "Play here" : "Join again", () => join({})),
  ];
}

/** The text must be in the element before the button: a page on plain HTTP can only copy what is selected. @param {Page} page @param {string} text */
export function shareButton({ tell }, text, label = "Copy the command") {
  const isLink = text.startsWith("http");
  const sharing = isLink && "share" in navigator && matchMedia("(hover: none)").matches;
  /** @param {{ currentTarget: Element }} event */
  async function onclick({ currentTarget }) {
    if (sharing) return navigator.share({ url: text }).catch(() => {});
    getSelection()?.selectAllChildren(currentTarget.previousElementSibling ?? currentTarget);
    const copied = await (navigator.clipboard?.writeText(text).then(() => true, () => false) ?? document.execCommand("copy"));
    tell(copied ? "Copied." : "It is selected, for you to copy.");
  }
  return h("button", { type: "button", onclick }, sharing ? "Share the link" : isLink ? "Copy the link" : label);
}
