// Checks the shape of each message from a host. A host is a stranger, so nothing else gets through.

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
  object(each) &&
  number(each.start) &&
  number(each.end) &&
  text(each.color ?? "") &&
  text(each.background ?? "");
const spansByPlace = table(list(span));
const styles = optional(spansByPlace, {});
const points = optional(table(number), {});
const id = optional(number, 0);
const words = optional(text, "");
const mark = optional(flag, false);

/** @type {(check: Check) => Check} */
const pair = (check) => (value) => list(check)(value) && value.length === 2;
/** @type {(keys: Record<string, Check>) => Check} */
const having = (keys) => (value) =>
  object(value) && Object.entries(keys).every(([key, check]) => check(value[key]));
/** @type {(check: Check) => Check} */
const maybe = (check) => (value) => value === undefined || check(value);

const cell = pair(Number.isInteger);
const stroke = having({ color: text, width: number, points: list(pair(number)) });
const drawing = having({ type: maybe(text), strokes: list(stroke) });
const item = {
  text,
  note: maybe(text),
  marked: maybe(flag),
  drawing: maybe((value) => value === null || drawing(value)),
};
const PARTS = new Map([
  ["heading", having({ text })],
  ["text", having({ text })],
  ["items", having({ items: list(having(item)) })],
  ["rows", having({ rows: list(texts), header: maybe(texts) })],
  ["bars", having({ bars: list(having({ ...item, value: number })), most: number })],
  ["cards", having({ cards: texts })],
  ["drawing", drawing],
]);
/**
 * A part of an unknown type may come from a newer host. It passes, and is not drawn.
 * @type {Check}
 */
const part = (value) =>
  having({ type: text, styles: maybe(spansByPlace) })(value) && (PARTS.get(value.type)?.(value) ?? true);

/** @type {Record<string, Record<string, Check | [Check, unknown]>>} */
const SHAPES = {
  room: {
    host: text,
    heir: optional(text),
    players: texts,
    watchers: texts,
    bots: texts,
    away: texts,
    invited: texts,
    waiting_for: texts,
    game: text,
    seats: number,
    locked: flag,
    phase: text,
    title: words,
    description: words,
    min_players: optional(number, 1),
    public: mark,
    epoch: id,
    revision: id,
    wins: points,
    drop_in: mark,
    sitting_out: optional(texts, []),
    stalled: optional(text),
  },
  connections: {
    members: table((route) => object(route) && text(route.path) && number(route.round_trip_ms ?? 0)),
  },
  chat: { from: text, text, id, private: mark },
  audience: { id: number, closed: mark, private: mark, members: optional(texts) },
  retract: { lines: list(number), name: optional(text) },
  say: { text, id, private: mark, styles },
  show: {
    caption: text,
    text: optional(text),
    grid: optional(list(texts)),
    name: optional(text),
    rows: optional(texts),
    columns: optional(texts),
    parts: optional(list(part)),
    styles,
  },
  ask: {
    id: number,
    player: text,
    prompt: text,
    choices: optional(texts),
    seconds: optional(number),
    secret: mark,
    styles,
    cells: optional(list(cell)),
    many: optional(pair(Number.isInteger)),
    moves: optional(list(pair(cell))),
    draw: mark,
    drawings: optional(table(drawing), {}),
    race: mark,
  },
  score: { points },
  clock: { seconds: optional(number) },
  over: { winners: texts, reason: text, message: text, id, scores: points, left: optional(texts, []) },
  left: { reason: text, message: words },
  status: { kind: text, message: text, done: mark },
  error: { code: text, message: text, action: optional(text), seq: optional(number), text: maybe(text) },
  seated: {
    seat: token,
    token: optional(token),
    you: text,
    directory: optional(text),
    code: (code) => object(code) && token(code.locator) && (!code.secret || token(code.secret)),
  },
  done: { action: text, seq: optional(number) },
  moving: { to: optional(text), leaving: mark, unlock: optional(token) },
  room_change: { set: optional(object, {}), answered: optional(texts, []) },
  heir_address: { hosts: optional(texts, []), page_port: optional(number), naming: words },
  paused: {},
};

/** Anyone can write a link, so what one page hands to the next is checked too. */
export const isTransfer = having({
  seat: (seat) =>
    having({ id: token, token })(seat) ||
    having({ id: token, naming: token, door: token, unlock: token })(seat),
  device: token,
  watch: flag,
  sound: flag,
  unsent: having({
    lines: list(having({ text, audience: number })),
    answer: maybe(having({ id: number, prompt: text })),
  }),
});

/**
 * Returns the message with every key of its kind and no other, or null if it is malformed or unknown.
 * @param {any} message
 * @returns {any}
 */
export function checked(message) {
  if (!Object.keys(SHAPES).includes(message?.event)) return null;
  /** @type {Record<string, unknown>} */
  const whole = { event: message.event };
  for (const [key, rule] of Object.entries(SHAPES[message.event])) {
    const [check, fallback] = Array.isArray(rule) ? rule : [rule];
    whole[key] = message[key] ?? fallback;
    if (!check(whole[key])) return null;
  }
  return whole;
}
