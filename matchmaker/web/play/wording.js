// The view in a person's words, which are the terminal's words too.

/** @import { Failure, Left, Over, Room } from "./protocol.js" */

const FAREWELLS = new Map([
  ["left", "You left the room"],
  ["kicked", "The host removed you from the room"],
  ["closed", "The room has closed"],
  ["lost", "The connection was lost"],
  ["replaced", "You are playing in another tab"],
]);
const REFUSALS = new Map([
  ["bad_code", "This link is damaged"],
  ["missing_secret", "This link was cut short"],
  ["wrong_code", "That code is not quite right"],
  ["room_not_found", "No room has this code"],
  ["room_full", "The room is full"],
  ["room_started", "The match has begun"],
  ["room_locked", "The room is locked"],
  ["host_unreachable", "The host does not answer"],
  ["no_browsers", "This room takes no browsers"],
  ["old_browser", "This browser is too old"],
]);

/** @param {Left} left */
export const farewell = (left) => FAREWELLS.get(left.reason) ?? "You are no longer in the room";

/** @param {Failure} failure */
export const refusal = (failure) => REFUSALS.get(failure.code) ?? "You are not in the room yet";

/** @param {Room} room */
export const title = (room) => room.title || room.game;

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} place */
export const ordinal = (place) => place + ((Math.floor(place / 10) % 10 !== 1 && ["", "st", "nd", "rd"][place % 10]) || "th");

/** @param {number} least @param {number} most */
export const seatRange = (least, most) => `${least < most ? `${least} to ` : ""}${counted(most, "player")}`;

/** @param {string} user @param {string} reason */
export const invitationEnd = (user, reason) =>
  `${user} ${reason === "accepted" || reason === "declined" ? reason : "did not take up"} the invitation.`;

/** @param {string[]} names */
export function listed(names) {
  const few = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : [...names];
  const last = few.pop() ?? "";
  return few.length ? `${few.join(", ")} and ${last}` : last;
}

/** @param {Over} over @param {string | null} you Null at one keyboard. */
export function outcome({ winners, reason }, you) {
  if (!winners.length) return reason === "finished" ? "It is a draw." : "The match is over.";
  if (winners.length === 1) return winners[0] === you ? "You win!" : `${winners[0]} wins!`;
  const others = winners.filter((name) => name !== you);
  return `${listed(others.length < winners.length ? ["You", ...others] : others)} win!`;
}

/** What a room between matches is waiting for. @param {Room} room @param {boolean} hosting */
export function nextStep(room, hosting) {
  if (!room.game) return "Chat here, and play in the game itself.";
  const missing = room.min_players - room.players.length;
  if (missing > 0) return `Waiting for ${counted(missing, "more player")}.`;
  return hosting ? `Ready to start, with ${counted(room.players.length, "player")}.` : `Waiting for ${room.host} to start.`;
}

/** @param {Room} old @param {Room} now @param {string} you */
export function* changes(old, now, you) {
  /** @param {string[]} before @param {string[]} after */
  const added = (before, after) => after.filter((name) => !before.includes(name));
  const were = [...old.players, ...old.watchers];
  const are = [...now.players, ...now.watchers];
  for (const name of added(were, are)) yield `${name} ${now.watchers.includes(name) ? "is watching" : "joined"}.`;
  for (const name of added(old.players, now.players)) if (old.watchers.includes(name)) yield `${name} took a seat.`;
  for (const name of added(old.watchers, now.watchers)) if (old.players.includes(name)) yield `${name} is watching.`;
  for (const name of added(are, were)) yield `${name} left.`;
  for (const name of added(old.away, now.away)) yield `${name} is away; their seat is held.`;
  for (const name of added([...now.away, ...now.bots], old.away)) if (are.includes(name)) yield `${name} is back.`;
  for (const name of added(old.bots, now.bots)) if (were.includes(name)) yield `The computer plays for ${name}.`;
  for (const name of added(old.invited, now.invited)) yield `${name} is invited.`;
  if (now.host !== old.host) yield now.host === you ? "You are the host now." : `${now.host} is the host now.`;
  if (now.game !== old.game) yield `The game is now ${title(now)}.`;
  if (now.locked !== old.locked) yield now.locked ? "The room is locked." : "The room is open again.";
}
