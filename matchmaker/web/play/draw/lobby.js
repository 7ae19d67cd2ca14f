// A room between matches: the game, the way in for friends, the last result, and what happens next.

import { nextStep, outcome, seatRange, title } from "../wording.js";
import { icon, qrCode } from "./art.js";
import { button, h } from "./dom.js";
import { shareButton } from "./door.js";
import { gathering, huddle } from "./people.js";

/** @import { InRoom } from "./page.js" */

const CONFETTI = 24;

/** @param {InRoom} page */
export function lobby(page) {
  const { room, state } = page;
  const [summary, ...more] = state.description.split("\n\n");
  const invited = !room.hosting && !room.result;
  return h(
    "div.lobby",
    { key: "lobby" },
    h(
      "section.stack.about",
      {},
      invited && h("p.faint", {}, h("bdi", {}, state.host), " invites you to"),
      h("h2", { dir: "auto" }, title(state)),
      !state.game && !page.view.own && h("p.problem", {}, "To play, join with Peerlobby on a computer. A browser can only chat here."),
      summary && h("p", { dir: "auto" }, summary),
      more.length > 0 && h("details", {}, h("summary", {}, "More about it"), more.map((text) => h("p", { dir: "auto" }, text))),
      h("p.faint", {}, seatRange(state.min_players, state.seats), state.locked && [" · ", icon("lock"), " locked"]),
    ),
    page.sharedPorts?.(page),
    room.hosting && invitation(page),
    gathering(page),
    h("div.buttons.tools", {}, page.host?.hostTools(page), seatButton(page)),
    page.host?.options(page),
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
      room.qr && page.state.game !== "" && [qrCode(room.qr.modules), h("b", {}, "Scan with a phone’s camera")],
      h("p.code", {}, room.code),
      h("p.faint.link", {}, line),
      shareButton(page, line),
      room.hosting && room.reach && h("small.faint", {}, room.reach),
    )
  );
}

/** The panel that takes the question's place. @param {InRoom} page */
export function nextMatch(page) {
  const { room, state, result, television, send, change } = page;
  const ready = state.phase !== "playing" && state.players.length >= state.min_players;
  const start = room.hosting && Boolean(state.game) && button(".primary", "Start", () => send({ action: "start" }), { disabled: !ready });
  const step = nextStep(state, room.hosting);
  if (!result) return h("section.panel.next", { key: "next", "aria-label": "Next match" }, h("p.waiting", {}, step), start);
  const won = result.winners.includes(room.you) || (result.winners.length > 0 && (television || room.local));
  const scraps = Array.from({ length: CONFETTI }, (_, index) => h("i", { style: { "--n": String(index), "--lag": String((index * 7) % 11) } }));
  return h(
    "section.panel.next",
    { key: "result", "aria-label": "Result", class: won && "won" },
    huddle(page, result.winners),
    h(
      "div.verdict",
      {},
      h("h2.outcome", {}, outcome(result, room.local ? null : room.you)),
      result.reason !== "finished" && h("p", {}, result.message),
      h("p.faint", {}, step),
    ),
    h("div.buttons", {}, !room.seated && !television && seatButton(page), button("", "Back to the room", () => change({ dismissed: result })), start),
    won && h("div.confetti", {}, scraps),
  );
}

/** @param {InRoom} page */
function seatButton({ room, state, send }) {
  if (room.local || !state.game) return null;
  if (room.seated) return button("", "Give up my seat", () => send({ action: "stand" }));
  return state.players.length < state.seats && button("", "Take a seat", () => send({ action: "sit" }));
}
