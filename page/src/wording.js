// Puts the view into a person's words, which are the terminal's words too.

/** @import { Audience, CommandError, Left, Over, Room } from "./protocol.js" */

const FAREWELLS = new Map([
  ["left", "You left the room"],
  ["kicked", "The host removed you from the room"],
  ["closed", "The room has closed"],
  ["paused", "The room is paused"],
  ["stopped", "Peerlobby has stopped"],
  ["lost", "The connection was lost"],
  ["replaced", "You are playing in another tab"],
]);
const REFUSALS = new Map([
  ["bad_code", "That is not a room’s code"],
  ["missing_secret", "This link was cut short"],
  ["wrong_code", "That code is not quite right"],
  ["room_not_found", "No room has this code"],
  ["room_full", "The room is full"],
  ["room_started", "The match has begun"],
  ["room_locked", "The room is locked"],
  ["host_unreachable", "The host does not answer"],
  ["no_browsers", "This room takes no browsers"],
  ["kicked", "The host removed you from the room"],
  ["socket_refused", "This browser could not connect"],
]);
/** For these, what the room says would only repeat the heading. */
const WAYS_ON = new Map([
  ["closed", "Thank you for playing. If the host opens another room, ask for its link."],
  ["kicked", "You can join again only if the host lets you back in."],
  ["room_started", "You can watch it now, and you will be in the next one."],
  ["room_full", "You can watch, and you will get a seat when one comes free."],
]);
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ORDINAL_ENDINGS = new Map([
  ["one", "st"],
  ["two", "nd"],
  ["few", "rd"],
]);
const FIGURES = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 });

/** @param {Left} left */
export const farewell = (left) => FAREWELLS.get(left.reason) ?? "You are no longer in the room";

/** @param {CommandError} error */
export const refusal = (error) => REFUSALS.get(error.code) ?? "You are not in the room yet";

/**
 * What to say under a heading, without saying the heading again.
 * @param {string} code
 * @param {string} message
 * @param {string} heading
 */
export const explanation = (code, message, heading) =>
  WAYS_ON.get(code) ?? message.replace(`${heading}.`, "").trim();

/** @param {Room} room */
export const title = (room) => room.title || room.game;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} points */
export const figure = (points) =>
  Math.abs(points) < 1e12 ? FIGURES.format(points) : points.toExponential(2);

/** @param {number} place */
export const ordinal = (place) => place + (ORDINAL_ENDINGS.get(ORDINALS.select(place)) ?? "th");

/**
 * @param {number} least
 * @param {number} most
 */
export const seatRange = (least, most) => `${least < most ? `${least} to ` : ""}${counted(most, "player")}`;

/**
 * @param {string} user
 * @param {string} reason
 */
export const invitationEnd = (user, reason) =>
  `${user} ${reason === "accepted" || reason === "declined" ? reason : "did not take up"} the invitation.`;

/** @param {string[]} names */
export function listed(names) {
  const few = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : [...names];
  const last = few.pop() ?? "";
  return few.length ? `${few.join(", ")} and ${last}` : last;
}

/**
 * @param {Over} over
 * @param {string | null} you Null at one keyboard.
 */
export function outcome({ winners, reason }, you) {
  if (!winners.length) return reason === "finished" ? "It is a draw." : "The match is over.";
  if (winners.length === 1) return winners[0] === you ? "You win!" : `${winners[0]} wins!`;
  const others = winners.filter((name) => name !== you);
  return `${listed(others.length < winners.length ? ["You", ...others] : others)} win!`;
}

/**
 * @param {Audience} audience
 * @param {string} you
 */
export function hearers({ private: isPrivate, members }, you) {
  if (!isPrivate) return "everyone";
  if (!members) return "part of the room";
  return listed(members.filter((name) => name !== you)) || "nobody but you";
}

/** @param {string[]} names */
export const sittingOut = (names) =>
  `${listed(names)} ${names.length > 1 ? "are" : "is"} away, and would sit out.`;

/**
 * How many would be dealt into the next match.
 * @param {Room} room
 */
export const readyPlayers = (room) => room.players.length - room.sitting_out.length;

/**
 * What a room between matches is waiting for.
 * @param {Room} room
 * @param {boolean} hosting
 */
export function nextStep(room, hosting) {
  if (!room.game) return "Chat here, and play in the game itself.";
  const missing = room.min_players - readyPlayers(room);
  if (missing > 0) return `Waiting for ${counted(missing, "more player")}.`;
  return hosting
    ? `Ready to start, with ${counted(readyPlayers(room), "player")}.`
    : `Waiting for ${room.host} to start.`;
}

/**
 * @param {Room} old
 * @param {Room} now
 * @param {string} you
 * @returns {Generator<{ text: string, about?: string }>}
 */
export function* changes(old, now, you) {
  /**
   * @param {string[]} before
   * @param {string[]} after
   */
  const added = (before, after) => after.filter((name) => !before.includes(name));
  const were = [...old.players, ...old.watchers];
  const are = [...now.players, ...now.watchers];
  for (const name of added(were, are))
    yield { about: name, text: `${name} ${now.watchers.includes(name) ? "is watching" : "joined"}.` };
  for (const name of added(old.players, now.players))
    if (old.watchers.includes(name)) yield { about: name, text: `${name} took a seat.` };
  for (const name of added(old.watchers, now.watchers))
    if (old.players.includes(name)) yield { about: name, text: `${name} is watching.` };
  for (const name of added(are, were)) yield { about: name, text: `${name} left.` };
  for (const name of added(old.away, now.away))
    yield { about: name, text: `${name} is away; their seat is held.` };
  for (const name of added([...now.away, ...now.bots], old.away))
    if (are.includes(name)) yield { about: name, text: `${name} is back.` };
  for (const name of added(old.bots, now.bots))
    if (were.includes(name)) yield { about: name, text: `The computer plays for ${name}.` };
  for (const name of added(old.invited, now.invited)) yield { about: name, text: `${name} is invited.` };
  if (now.host !== old.host)
    yield { text: now.host === you ? "You are the host now." : `${now.host} is the host now.` };
  if (now.game !== old.game) yield { text: `The game is now ${title(now)}.` };
  if (now.locked !== old.locked)
    yield { text: now.locked ? "The room is locked." : "The room is open again." };
}
