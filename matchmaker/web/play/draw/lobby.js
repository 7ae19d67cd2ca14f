// A room between matches: the game, the way in for friends, the last result, and what happens next.

import { nextStep, outcome, seatRange, title } from "../wording.js";
import { icon, qrCode } from "./art.js";
import { button, h } from "./dom.js";
import { hostTools, options } from "./host.js";
import { gathering, podium } from "./people.js";

/** @import { InRoom } from "./page.js" */

const CONFETTI = 24;

/** @param {InRoom} page */
export function lobby(page) {
  const { room, state, send } = page;
  const invited = !room.hosting && !room.result;
  const seat = room.seated
    ? button("", "Give up my seat", () => send({ action: "stand" }))
    : state.players.length < state.seats && button("", "Take a seat", () => send({ action: "sit" }));
  return h(
    "div.lobby",
    { key: "lobby" },
    h(
      "section.stack.about",
      {},
      invited && h("p.faint", {}, h("bdi", {}, state.host), " invites you to"),
      h("h2", { dir: "auto" }, title(state)),
      state.description && h("p", { dir: "auto" }, state.description),
      h("p.faint", {}, seatRange(state.min_players, state.seats), state.locked && [" · ", icon("lock"), " locked"]),
    ),
    room.hosting && invitation(page),
    gathering(page),
    h("div.buttons.tools", {}, room.hosting && hostTools(page), !room.local && seat),
    room.hosting && options(page),
    !room.hosting && invitation(page),
  );
}

/** @param {InRoom} page */
export function invitation(page) {
  const { room, view } = page;
  const link = room.qr?.link ?? room.link ?? (view.own ? null : location.origin + location.pathname + location.hash);
  const line = link ?? `peer join ${room.code}`;
  return (
    !room.local &&
    h(
      "section.card.stack.invitation",
      { "aria-label": "Invitation" },
      room.qr && [qrCode(room.qr.modules), h("b", {}, "Scan with a phone’s camera")],
      h("p.code", {}, room.code),
      h("p.faint.link", {}, line),
      shareButton(page, line),
      room.hosting && room.reach && h("small.faint", {}, room.reach),
    )
  );
}

/** The text must be in the element before the button: a page on plain HTTP can only copy what is selected. @param {import("./page.js").Page} page @param {string} text */
export function shareButton({ tell }, text) {
  const isLink = text.startsWith("http");
  const sharing = isLink && "share" in navigator && matchMedia("(hover: none)").matches;
  /** @param {{ currentTarget: Element }} event */
  async function onclick({ currentTarget }) {
    if (sharing) return navigator.share({ url: text }).catch(() => {});
    getSelection()?.selectAllChildren(currentTarget.previousElementSibling ?? currentTarget);
    const copied = await (navigator.clipboard?.writeText(text).then(() => true, () => false) ?? document.execCommand("copy"));
    tell(copied ? "Copied." : "It is selected, for you to copy.");
  }
  return h("button", { type: "button", onclick }, sharing ? "Share the link" : isLink ? "Copy the link" : "Copy the command");
}

/** The panel that takes the question's place. @param {InRoom} page */
export function nextMatch(page) {
  const { room, state, send, television } = page;
  const { result } = room;
  const ready = state.phase !== "playing" && state.players.length >= state.min_players;
  const celebrated = Boolean(result?.winners.length) && (television || room.local || result?.winners.includes(room.you));
  const step = h("p.grow", { class: result ? "faint" : "waiting" }, nextStep(state, room.hosting));
  return h(
    "section.panel.next",
    { key: "next", "aria-label": "Next match", class: celebrated && "won" },
    result && podium(page, result.winners),
    result
      ? h("div.grow", {}, h("h2.outcome", {}, outcome(result, room.local ? null : room.you)), result.reason !== "finished" && h("p", {}, result.message), step)
      : step,
    room.hosting && button(".primary", "Start", () => send({ action: "start" }), { disabled: !ready }),
    celebrated && h("div.confetti", {}, Array.from({ length: CONFETTI }, (_, index) => h("i", { style: { "--n": String(index), "--lag": String((index * 7) % 11) } }))),
  );
}
