// The shape of each message that a host may send. A host is a stranger, so nothing else gets through.

/** @typedef {(value: any) => boolean} Check */

/** @type {Check} */
const text = (value) => typeof value === "string";
/** @type {Check} */
const flag = (value) => typeof value === "boolean";
/** @type {Check} */
const object = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
/** @type {Check} */
const token = (value) => text(value) && /^[\w-]{1,64}$/.test(value);
const number = Number.isFinite;
/** @type {(check: Check) => Check} */
const list = (check) => (value) => Array.isArray(value) && value.every((each) => check(each));
/** @type {(check: Check) => Check} */
const table = (check) => (value) => object(value) && Object.values(value).every((each) => check(each));
/** @type {(check: Check, fallback?: unknown) => [Check, unknown]} */
const optional = (check, fallback = null) => [(value) => value === fallback || check(value), fallback];

const texts = list(text);
const span = (/** @type {any} */ each) =>
  object(each) && number(each.start) && number(each.end) && text(each.color ?? "") && text(each.background ?? "");
const styles = optional(table(list(span)), {});
const points = optional(table(number), {});
const [id, words, mark] = [optional(number, 0), optional(text, ""), optional(flag, false)];

/** @type {Record<string, Record<string, Check | [Check, unknown]>>} */
const SHAPES = {
  room: {
    host: text, heir: optional(text), players: texts, watchers: texts, bots: texts, away: texts, invited: texts,
    waiting_for: texts, game: text, seats: number, locked: flag, phase: text, title: words, description: words,
    min_players: optional(number, 1), public: mark, epoch: id, revision: id, wins: points,
  },
  connections: { members: table((route) => object(route) && text(route.path) && number(route.round_trip_ms ?? 0)) },
  chat: { from: text, text, id, private: mark },
  say: { text, id, private: mark, styles },
  show: {
    caption: text, text: optional(text), grid: optional(list(texts)), name: optional(text),
    rows: optional(texts), columns: optional(texts), styles,
  },
  ask: {
    id: number, player: text, prompt: text, choices: optional(texts), seconds: optional(number), secret: mark, styles,
    cells: optional(list((cell) => list(Number.isInteger)(cell) && cell.length === 2)),
  },
  score: { points },
  clock: { seconds: optional(number) },
  over: { winners: texts, reason: text, message: text, id, scores: points },
  left: { reason: text, message: words },
  status: { kind: text, message: text, done: mark },
  error: { code: text, message: text, action: optional(text) },
  seated: {
    seat: token, token, you: text, directory: optional(text),
    code: (code) => object(code) && token(code.locator) && (!code.secret || token(code.secret)),
  },
  done: { action: text },
  moving: { to: optional(text), leaving: mark },
  room_change: { set: optional(object, {}), answered: optional(texts, []) },
  heir_address: { hosts: optional(texts, []), page_port: optional(number) },
};

/**
 * The message with every key of its kind and no other, or null if it is malformed or of a kind unknown here.
 * @param {any} message
 * @returns {any}
 */
export function checked(message) {
  if (!Object.keys(SHAPES).includes(message?.event)) return null;
  /** @type {Record<string, unknown>} */
  const whole = { event: message.event };
  for (const [key, rule] of Object.entries(SHAPES[message.event])) {
    const [check, fallback] = Array.isArray(rule) ? rule : [rule];
    if (!check((whole[key] = message[key] ?? fallback))) return null;
  }
  return whole;
}
