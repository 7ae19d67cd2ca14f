// Who is in the room, and how they stand.

import { counted, ordinal } from "../wording.js";
import { avatar, icon } from "./art.js";
import { button, h } from "./dom.js";

/**
 * @import { Points } from "../protocol.js"
 * @import { InRoom } from "./page.js"
 */

const MAX_EMPTY_SEATS = 3;
const MAX_MUTED = 1000;
const FIGURES = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });
export const PODIUM_STEPS = 3;

/** Names are anyone's to choose, `constructor` included. @param {Points} points @param {string} name */
const pointsOf = (points, name) => (Object.hasOwn(points, name) ? points[name] : null);

/** @param {number} points */
const figure = (points) => (Math.abs(points) < 1e12 ? FIGURES.format(points) : points.toExponential(2));

/** @param {InRoom} page @param {string} name */
function portrait({ room, state }, name) {
  const eyes = state.away.includes(name) ? "asleep" : room.result?.winners.includes(name) ? "glad" : "awake";
  return avatar(name, state.bots.includes(name), eyes);
}

/** @param {InRoom} page @param {string} name @param {boolean} tappable Whether a tap opens what can be done about them. */
function person(page, name, tappable = true) {
  const { room, state, ui } = page;
  const inMatch = room.playing || Boolean(page.result);
  const points = inMatch ? pointsOf(room.points, name) : null;
  const wins = pointsOf(state.wins, name);
  const waited = room.playing && state.waiting_for.includes(name);
  const roles = Object.entries({
    you: name === room.you && !room.local,
    host: name === state.host && !room.local && !inMatch,
    computer: state.bots.includes(name) && !inMatch,
    away: state.away.includes(name),
    watching: state.watchers.includes(name),
    muted: ui.muted.includes(name),
  }).flatMap(([role, holds]) => (holds ? role : []));
  const parts = [
    portrait(page, name),
    h("span.who", {}, h("bdi.clip", {}, name), h("small.clip", {}, [points !== null && figure(points), ...roles].filter(Boolean).join(" · "))),
    Boolean(wins) && h("span.wins", { role: "img", "aria-label": counted(wins ?? 0, "win") }, icon("cup"), wins),
    waited && h("span.unseen", {}, "to play"),
  ];
  const props = { class: [waited && "waited", (roles.includes("away") || roles.includes("watching")) && "idle"] };
  const manage = () => page.change({ dialog: "member", member: name });
  const manageable = tappable && !room.local && name !== room.you && (room.hosting || !state.bots.includes(name));
  return h("li", { key: name }, manageable ? button(".person", parts, manage, { ...props, "aria-haspopup": "dialog" }) : h("div.person", props, parts));
}

/** @param {InRoom} page */
export function memberTools(page) {
  const { state, ui, host, change } = page;
  const others = ui.muted.filter((name) => name !== ui.member);
  const isMuted = others.length < ui.muted.length;
  const toggle = () => change({ muted: isMuted ? others : [...others, ui.member].slice(-MAX_MUTED), dialog: null });
  return [!state.bots.includes(ui.member) && button("", isMuted ? "Unmute" : "Mute their chat", toggle), ...(host?.memberTools(page) ?? [])];
}

/** A strip during a match, with this player first if the room is large. A guest's is too low for a thumb. @param {InRoom} page */
export function strip(page) {
  const { room, state } = page;
  /** @param {string} name */
  const weight = (name) => (name === room.you ? Infinity : (pointsOf(room.points, name) ?? 0));
  const players = state.players.length > 4 ? [...state.players].sort((a, b) => weight(b) - weight(a)) : state.players;
  const names = [...players, ...state.watchers];
  return h("ul.people.strip", { "aria-label": "People", tabindex: 0 }, names.map((name) => person(page, name, room.hosting)));
}

/** Everyone, and between matches the seats that are still to fill. @param {InRoom} page */
export function gathering(page) {
  const { state, television, room } = page;
  const free = Math.min(state.seats - state.players.length, Math.max(1, state.min_players - state.players.length), room.playing ? 0 : MAX_EMPTY_SEATS);
  const watchers = state.watchers.filter((name) => !television || name !== room.you);
  return h(
    "ul.people.gathering",
    { "aria-label": "People", class: state.players.length > 12 && "crowd" },
    state.players.map((name) => person(page, name)),
    Array.from({ length: free }, (_, index) => h("li", { key: `#free ${index}` }, h("div.person.free", {}, h("span.avatar"), h("small", {}, "free seat")))),
    watchers.map((name) => person(page, name)),
  );
}

/** Best first. Equal scores share a place. @param {Points} points */
function ranking(points) {
  const ranked = Object.entries(points).sort((a, b) => b[1] - a[1]);
  return ranked.map(([name, score]) => ({ name, score, place: ranked.findIndex((other) => other[1] === score) + 1 }));
}

/** @param {InRoom} page @param {string} name @param {number} score */
function gain({ room, result }, name, score) {
  const change = result ? 0 : score - (pointsOf(room.pointsBefore, name) ?? score);
  return change !== 0 && h("span.gain", { class: change < 0 && "loss" }, change > 0 && "+", figure(change));
}

/** Where this player stands, in a room too large to see that at a glance. @param {InRoom} page */
export function ownStanding(page) {
  const ranked = ranking(page.room.points);
  const own = ranked.length > PODIUM_STEPS && ranked.find(({ name }) => name === page.room.you);
  return own && h("p.row.standing", {}, h("span.grow", {}, `You are ${ordinal(own.place)} of ${ranked.length}`), gain(page, own.name, own.score), figure(own.score));
}

/** One stretch of the ranking, and this player wherever they stand below it. @param {InRoom} page @param {number} from @param {number} to */
export function standings(page, from, to) {
  const ranked = ranking(page.room.points);
  const best = ranked[0]?.score;
  const rows = ranked
    .filter(({ name }, index) => index >= from && (index < to || name === page.room.you))
    .map(({ name, score, place }) => {
      const share = `${best > 0 ? Math.max(0, (100 * score) / best) : 0}%`;
      const props = { key: name, class: name === page.room.you && "yours", style: { "--share": share } };
      return h("li.row", props, h("span.place", {}, place), portrait(page, name), h("bdi.clip.grow", {}, name), gain(page, name, score), h("b", {}, figure(score)));
    });
  return rows.length > 0 && h("ol.standings", { key: "standings", "aria-label": "Scores" }, rows);
}

/** Only where the most points won: in some games the fewest do. @param {InRoom} page */
export function podium(page) {
  const ranked = ranking(page.room.points).slice(0, PODIUM_STEPS);
  const steps = ranked.map(({ name, score, place }) =>
    h("li", { style: { "--place": String(place) } }, portrait(page, name), h("bdi.clip", {}, name), h("div", { class: place === 1 && "first" }, h("b", {}, ordinal(place)), figure(score))),
  );
  return steps.length > 1 && Boolean(page.result?.winners.includes(ranked[0].name)) && h("ol.podium", { "aria-label": "The best scores" }, steps);
}

/** @param {InRoom} page @param {string[]} names */
export const huddle = (page, names) => h("div.huddle", {}, names.slice(0, 3).map((name) => portrait(page, name)));
