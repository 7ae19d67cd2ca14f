// Draws what a game shows that is not a grid: each kind of part, and plain text.

import { figure } from "../../wording.js";
import { useRoom } from "../context.js";
import { classes } from "../controls.jsx";
import { MemberAvatar } from "../people.jsx";
import { Hand } from "./cards.jsx";
import { Picture } from "./drawing.jsx";
import { useGlide, useTally } from "./motion.js";
import { StyledText, longest } from "./text.jsx";

/**
 * @import { Ask, Bar, Item, Part, Span, Styles } from "../../protocol.js"
 * @import { Offers } from "./offers.js"
 */

const MAX_LARGE_HEADING_LETTERS = 90;
/** Entries with more letters than this are given wider places. */
export const MAX_SHORT_LETTERS = 16;
/** With more things than this in a list, each is drawn smaller. */
export const MAX_FEW = 6;
const TILE_COLOURS = ["#d92d43", "#2563d9", "#1a8046", "#7c3ad6", "#0a7688", "#b3307f"];

/**
 * Gives a list's entries the colours that tie a phone's buttons to the television. Entries that have a look of
 * their own, such as people, get none.
 * @param {string[]} texts
 * @param {(index: number) => unknown} hasOwnLook
 */
export function tileColours(texts, hasOwnLook) {
  const plain = !texts.some((_, index) => hasOwnLook(index));
  return new Map(plain ? texts.map((text, index) => [text, TILE_COLOURS[index % TILE_COLOURS.length]]) : []);
}

/** @type {(items: Item[], styles: Styles, players: string[]) => Map<string, string>} */
export const itemColours = (items, styles, players) =>
  tileColours(
    items.map(({ text }) => text),
    (index) =>
      styles[`items/${index}`]?.length || items[index].drawing || players.includes(items[index].text),
  );

/**
 * Games show the question for those who watch. Whoever is being asked has it already.
 * @param {Part} part
 * @param {Ask | null} ask
 */
export function repeatsQuestion(part, ask) {
  if (part.type === "heading" || part.type === "text") return part.text === ask?.prompt;
  if (part.type !== "items" || !ask?.choices || part.items.some(({ note, marked }) => note || marked))
    return false;
  // In a vote, a player's own entry is the one that is not among their choices.
  const { choices, drawings } = ask;
  const offered = part.items.filter(({ text, drawing }) =>
    drawing ? Object.keys(drawings).length : choices.includes(text),
  );
  return offered.length >= Math.max(1, part.items.length - 1);
}

/** @param {{ part: Part, offers: Offers }} props */
export function PartView({ part, offers }) {
  const styles = ("styles" in part && part.styles) || {};
  switch (part.type) {
    case "heading":
      return (
        <h2 class={classes("heading", part.text.length > MAX_LARGE_HEADING_LETTERS && "long")}>
          <StyledText text={part.text} spans={styles.text} />
        </h2>
      );
    case "text":
      return (
        <p class="prose">
          <StyledText text={part.text} spans={styles.text} />
        </p>
      );
    case "items":
      return <Items items={part.items} styles={styles} />;
    case "rows":
      return <Rows rows={part.rows} header={part.header ?? []} styles={styles} />;
    case "bars":
      return <Bars bars={part.bars} most={part.most} styles={styles} />;
    case "cards":
      return <Hand cards={part.cards} styles={styles} choices={part === offers.hand ? offers.cards : null} />;
    case "drawing":
      return <Picture strokes={part.strokes} />;
    default:
      return null;
  }
}

/**
 * Lines may be meant to stand in columns, so several get letters of one width. They shrink to fit as far as they
 * can still be read, and past that they wrap.
 * @param {{ text: string, spans?: Span[] }} props
 */
export function PlainText({ text, spans }) {
  const lines = text.split("\n");
  const words = <StyledText text={text} spans={spans} />;
  if (lines.length === 1)
    return <p class={classes("heading", text.length > MAX_LARGE_HEADING_LETTERS && "long")}>{words}</p>;
  return (
    <div class="plain">
      <pre class="card" style={{ "--letters": longest(lines) }}>
        {words}
      </pre>
    </div>
  );
}

/**
 * Keys that follow each entry from one showing to the next, so that only a new one makes an entrance.
 * @param {{ text: string }[]} entries
 */
function keysOf(entries) {
  const counts = new Map();
  return entries.map(({ text }) => {
    const count = (counts.get(text) ?? 0) + 1;
    counts.set(text, count);
    return `${count} ${text}`;
  });
}

/** @param {{ items: Item[], styles: Styles }} props */
function Items({ items, styles }) {
  const { players } = useRoom().state;
  const colours = itemColours(items, styles, players);
  const arePeople = items.every(({ text }) => players.includes(text));
  const areDrawings = items.some(({ drawing }) => drawing);
  const keys = keysOf(items);
  function layout() {
    if (arePeople) return "roster";
    if (areDrawings) return "gallery";
    return items.length > MAX_FEW ? "many" : "few";
  }
  const look = classes(
    "items",
    layout(),
    longest(items.map(({ text }) => text)) > MAX_SHORT_LETTERS && "long",
    items.some(({ marked }) => marked) && "judged",
  );
  return (
    <ul class={look} style={{ "--count": items.length }}>
      {items.map((item, index) => (
        <li
          key={keys[index]}
          class={classes(colours.size && "tile", item.marked && "marked")}
          style={{ "--tile": colours.get(item.text) }}
        >
          {arePeople && <MemberAvatar name={item.text} />}
          {item.drawing && <Picture strokes={item.drawing.strokes} />}
          <Entry entry={item} spans={styles[`items/${index}`]} noteSpans={styles[`notes/${index}`]} />
        </li>
      ))}
    </ul>
  );
}

/** @param {{ entry: Item, spans?: Span[], noteSpans?: Span[] }} props */
const Entry = ({ entry: { text, note, marked }, spans, noteSpans }) => (
  <span class="entry">
    {marked && <span class="check" role="img" aria-label="Marked" />}
    <StyledText text={text} spans={spans} />{" "}
    {note && (
      <small>
        <StyledText text={note} spans={noteSpans} />
      </small>
    )}
  </span>
);

/** @param {string} text */
const columnStyle = (text) => ({ "--letters": longest(text.split(/\s/)) });

/** @param {{ rows: string[][], header: string[], styles: Styles }} props */
const Rows = ({ rows, header, styles }) => (
  <div class="rows card scroller" tabIndex={0}>
    <table>
      <tbody>
        {header.length > 0 && (
          <tr>
            {header.map((text, column) => (
              <th scope="col" style={columnStyle(text)}>
                <StyledText text={text} spans={styles[`header/${column}`]} />
              </th>
            ))}
          </tr>
        )}
        {rows.map((cells, row) => (
          <tr>
            {cells.map((text, column) => (
              <td style={columnStyle(text)}>
                <StyledText text={text} spans={styles[`rows/${row}/${column}`]} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

/** @param {{ bars: Bar[], most: number, styles: Styles }} props */
function Bars({ bars, most, styles }) {
  const keys = keysOf(bars);
  return (
    <ul class={classes("bars", bars.length > MAX_FEW && "many")}>
      {bars.map((bar, index) => (
        <BarRow key={keys[index]} bar={bar} index={index} most={most} styles={styles} />
      ))}
    </ul>
  );
}

/** @param {{ bar: Bar, index: number, most: number, styles: Styles }} props */
function BarRow({ bar, index, most, styles }) {
  return (
    <li
      ref={useGlide(index)}
      class={classes("meter", bar.marked && "marked")}
      style={meterStyle(bar.value, most)}
    >
      <Entry entry={bar} spans={styles[`bars/${index}`]} noteSpans={styles[`notes/${index}`]} />
      <Tally value={bar.value} />
    </li>
  );
}

/** @type {(value: number, most: number) => Record<string, string>} */
export const meterStyle = (value, most) => ({
  "--share": `${most > 0 ? Math.min(100, Math.max(0, (100 * value) / most)) : 0}%`,
});

/** @param {{ value: number }} props */
export const Tally = ({ value }) => <b class="tally">{figure(useTally(value))}</b>;
