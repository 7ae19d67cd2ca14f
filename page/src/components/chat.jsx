// What people say, with news of who came and went, and the box that says who will hear the next line.

import { useRef, useState } from "preact/hooks";
import { MAX_TEXT } from "../net/member.js";
import { hearers } from "../wording.js";
import { Icon, Padlock } from "./art.jsx";
import { useRoom } from "./context.js";
import { Button, Form, ScrollingLog, classes } from "./controls.jsx";
import { MemberAvatar, MemberDialog } from "./people.jsx";

/** @import { ChatLine } from "../view.js" */

export function Chat() {
  const { store, room, television, onShow } = useRoom();
  const [expanded, setExpanded] = useState(false);
  const lines = room.chat.filter(
    (line) => !(onShow && line.private) && !store.preferences.muted.includes(line.from ?? ""),
  );
  return (
    <aside class={classes("chat", expanded && "open")} aria-label="Messages">
      <ScrollingLog class="messages" label="Messages">
        {lines.map((line) => (
          <Message key={line.key} line={line} />
        ))}
      </ScrollingLog>
      {!television && <ChatBox expanded={expanded} onExpand={setExpanded} />}
    </aside>
  );
}

/** @param {{ expanded: boolean, onExpand: (expanded: boolean) => void }} props */
function ChatBox({ expanded, onExpand }) {
  const { store, room } = useRoom();
  const { audience, draft } = room;
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  const whoHears = audience.closed ? "Chat is closed" : `To ${hearers(audience, room.you)}`;

  /** Typing over the whole line begins a new one, which is for whoever is shown now. */
  function beforeInput() {
    const { selectionStart, selectionEnd, value } = /** @type {HTMLInputElement} */ (field.current);
    if (selectionStart === 0 && selectionEnd === value.length) draft.clear();
  }
  function post() {
    store.postChat();
    field.current?.form?.reset();
  }
  return (
    <>
      <UnsentNotice />
      <Form class={classes("row", audience.private && "secret")} onSubmit={post}>
        <Button
          class="quiet expand"
          aria-label="All messages"
          aria-expanded={expanded}
          onClick={() => onExpand(!expanded)}
        >
          <Icon name={expanded ? "down" : "up"} />
        </Button>
        <div class="grow chat-field">
          <small id="who-hears" class={audience.private || draft.text ? "clip" : "unseen"}>
            {audience.private && <Icon name="lock" />}
            {whoHears}
          </small>
          <input
            ref={field}
            aria-label="Chat"
            aria-describedby="who-hears"
            placeholder={audience.closed ? whoHears : audience.private ? "Say something" : "Chat to everyone"}
            value={draft.text}
            readOnly={audience.closed}
            onBeforeInput={beforeInput}
            onInput={(event) => store.writeChat(event.currentTarget.value, audience)}
            maxLength={MAX_TEXT}
            autocomplete="off"
            enterkeyhint="send"
            dir="auto"
          />
        </div>
        <button class="quiet" aria-label="Post" disabled={audience.closed}>
          <Icon name="send" />
        </button>
      </Form>
    </>
  );
}

/** Says why the line in the box has not gone. Enter never sends it to a new audience; only this button does. */
function UnsentNotice() {
  const { store, room } = useRoom();
  const { audience, draft } = room;
  // A chat that is closed may open again to the same audience, so there is nothing to decide yet.
  const isForOthers = !audience.closed && draft.isForOthers(audience);
  if (!isForOthers && !draft.refusal) return null;
  function sendAnyway() {
    draft.readdress(audience);
    store.postChat();
  }
  return (
    <div class="unsent" role="alert">
      <div class="row">
        <p class="grow">{draft.refusal || "Who would hear this has changed since you began it."}</p>
        <Button class="quiet" aria-label="Discard it" onClick={() => store.writeChat("", audience)}>
          <Icon name="close" />
        </Button>
      </div>
      {isForOthers && <Button onClick={sendAnyway}>Send it to {hearers(audience, room.you)}</Button>}
    </div>
  );
}

/** @param {{ line: ChatLine }} props */
function Message({ line: { from, text, private: isPrivate } }) {
  const { store, room, wide } = useRoom();
  if (from === undefined) return <p class="news">{text}</p>;
  // A line is too low for a thumb, but with a mouse this is the host's quickest way to silence someone.
  const isTappable = wide && room.hosting && from !== room.you;
  return (
    <p>
      <MemberAvatar name={from} />
      {isTappable ? (
        <Button class="speaker" onClick={() => store.setDialog(<MemberDialog name={from} />)}>
          <bdi>{from}</bdi>
        </Button>
      ) : (
        <b>
          <bdi>{from}</bdi>
        </b>
      )}{" "}
      {isPrivate && <Padlock label="To your group only" />}
      <bdi>{text}</bdi>
    </p>
  );
}
