// The two streams of lines: what the game says, and what people say.

import { avatar, icon } from "./art.js";
import { button, field, form, h } from "./dom.js";
import { styled } from "./text.js";

/** @import { InRoom } from "./page.js" */

const MAX_TEXT = 1000;
const MAX_MISSED = 3;

/** Lists whose reader has scrolled back, and should be left there. @type {WeakSet<Element>} */
const scrolledBack = new WeakSet();
const following = {
  role: "log",
  tabindex: 0,
  /** @param {{ target: Element }} event */
  onscroll({ target }) {
    scrolledBack[target.scrollHeight - target.scrollTop - target.clientHeight > 40 ? "add" : "delete"](target);
  },
  /** @param {Element} list */
  after(list) {
    if (!scrolledBack.has(list)) list.scrollTop = list.scrollHeight;
  },
};

/** @param {string} label */
const padlock = (label) => h("span.padlock", { role: "img", "aria-label": label, title: label }, icon("lock"));

/** The latest round's lines, after a few from since this player's last turn. All are in the menu. @param {InRoom} page */
export function story({ room }, all = false) {
  const first = all ? 0 : Math.max(0, room.story.length - Math.max(room.fresh, room.seated ? Math.min(room.missed, MAX_MISSED) : 0));
  const lines = room.story.slice(first).map((say, index) => {
    const old = !all && (room.storyIsPast || first + index < room.story.length - room.fresh);
    const props = { key: say.id, dir: "auto", class: [say.private && "private", old && "old"] };
    return h("p", props, say.private && padlock("Not everyone sees this"), styled(say.text, say.styles.text));
  });
  return h("div.story", { key: "story", class: !all && room.storyIsPast && "past", "aria-label": "The game says", ...following }, lines);
}

/** @param {InRoom} page */
export function talk({ room, state, ui, change, send }) {
  const lines = room.talk.filter(({ from }) => !from || !ui.muted.includes(from)).map(({ key, from, text, private: secret }) =>
    from === undefined
      ? h("p.news", { key }, text)
      : h("p", { key }, avatar(from, state.bots.includes(from)), h("b", {}, h("bdi", {}, from)), " ", secret && padlock("To your group only"), h("bdi", {}, text)),
  );
  /** @param {HTMLFormElement} filled */
  function submit(filled) {
    const text = field(filled).value.trim();
    if (text) send({ action: "chat", text });
    filled.reset();
  }
  const typing = { maxlength: MAX_TEXT, autocomplete: "off", enterkeyhint: "send", dir: "auto" };
  const toggle = { "aria-label": "All messages", "aria-expanded": String(ui.talkOpen) };
  return h(
    "aside.talk",
    { class: ui.talkOpen && "open", "aria-label": "Messages" },
    h("div.messages", { "aria-label": "Messages", ...following }, lines),
    form(
      ".row",
      submit,
      button(".quiet.expand", icon(ui.talkOpen ? "down" : "up"), () => change({ talkOpen: !ui.talkOpen }), toggle),
      h("input", { "aria-label": "Chat", placeholder: "Say something", ...typing }),
      h("button.quiet", { "aria-label": "Post" }, icon("send")),
    ),
  );
}
