// Who is in the room, and how they stand.

import { counted } from "../wording.js";
import { avatar, icon } from "./art.js";
import { button, h } from "./dom.js";

/**
 * @import { Points } from "../protocol.js"
 * @import { InRoom } from "./page.js"
 */

const MAX_EMPTY_SEATS = 3;
const LEADERS = 5;

/** Names are anyone's to choose, `constructor` included. @param {Points} points @param {string} name */
const pointsOf = (points, name) => (Object.hasOwn(points, name) ? points[name] : null);

/** @param {number} points */
const figure = (points) => points.toLocaleString(undefined, { maximumFractionDigits: 2 });

/** @param {InRoom} page @param {string} name */
function portrait({ room, state }, name) {
  const eyes = state.away.includes(name) ? "asleep" : room.result?.winners.includes(name) ? "glad" : "awake";
  return avatar(name, state.bots.includes(name), eyes);
}

/** @param {InRoom} page @param {string} name */
function person(page, name) {
  const { room, state } = page;
  const points = room.playing ? pointsOf(room.points, name) : null;
  const wins = pointsOf(state.wins, name);
  const waited = room.playing && state.waiting_for.includes(name);
  const roles = Object.entries({
    you: name === room.you && !room.local,
    host: name === state.host && !room.local && !room.playing,
    computer: state.bots.includes(name) && !room.playing,
    away: state.away.includes(name),
    watching: state.watchers.includes(name),
  }).flatMap(([role, holds]) => (holds ? role : []));
  const parts = [
    portrait(page, name),
    h("span.who", {}, h("bdi.clip", {}, name), h("small.clip", {}, [points !== null && figure(points), ...roles].filter(Boolean).join(" · "))),
    Boolean(wins) && h("span.wins", { role: "img", "aria-label": counted(wins ?? 0, "win") }, icon("cup"), wins),
    waited && h("span.unseen", {}, "to play"),
  ];
  const props = { class: [waited && "waited", (roles.includes("away") || roles.includes("watching")) && "idle"] };
  const manage = () => page.change({ dialog: "member", member: name });
  const manageable = room.hosting && !room.local && name !== room.you;
  return h("li", { key: name }, manageable ? button(".person", parts, manage, { ...props, "aria-haspopup": "dialog" }) : h("div.person", props, parts));
}

/** A strip during a match, with this player first if the room is large. @param {InRoom} page */
export function strip(page) {
  const { room, state } = page;
  /** @param {string} name */
  const weight = (name) => (name === room.you ? Infinity : (pointsOf(room.points, name) ?? 0));
  const players = state.players.length > 4 ? [...state.players].sort((a, b) => weight(b) - weight(a)) : state.players;
  const names = [...players, ...state.watchers];
  return h("ul.people.strip", { "aria-label": "People", tabindex: 0 }, names.map((name) => person(page, name)));
}

/** Everyone, between matches, with the seats that are still to fill. @param {InRoom} page */
export function gathering(page) {
  const { state, television, room } = page;
  const free = Math.min(state.seats - state.players.length, Math.max(1, state.min_players - state.players.length), MAX_EMPTY_SEATS);
  const watchers = state.watchers.filter((name) => !television || name !== room.you);
  return h(
    "ul.people.gathering",
    { "aria-label": "People", class: state.players.length > 12 && "crowd" },
    state.players.map((name) => person(page, name)),
    Array.from({ length: free }, (_, index) => h("li", { key: `#free ${index}` }, h("div.person.free", {}, h("span.avatar"), h("small", {}, "free seat")))),
    watchers.map((name) => person(page, name)),
  );
}

/** The leaders, and this player wherever they stand. Equal scores share a place. @param {InRoom} page @param {Points} points */
export function standings(page, points, most = LEADERS) {
  const ranked = Object.entries(points).sort((a, b) => b[1] - a[1]);
  const rows = ranked.map(([name, score], index) => {
    const yours = name === page.room.you;
    const share = ranked[0][1] > 0 ? Math.max(0, score / ranked[0][1]) : 0;
    return (
      (index < most || yours) &&
      h(
        "li.row",
        { key: name, class: yours && "yours", style: { "--share": `${share * 100}%` } },
        h("span.place", {}, ranked.findIndex((other) => other[1] === score) + 1),
        portrait(page, name),
        h("bdi.clip.grow", {}, name),
        h("b", {}, figure(score)),
      )
    );
  });
  return ranked.length > 0 && h("ol.standings", { key: "standings", "aria-label": "Scores" }, rows);
}

/** @param {InRoom} page @param {string[]} winners */
export const podium = (page, winners) => h("div.podium", {}, winners.slice(0, 5).map((name) => portrait(page, name)));
