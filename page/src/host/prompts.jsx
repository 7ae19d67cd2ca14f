// Puts a button in front of the host whenever the room needs a word from them.

import { useState } from "preact/hooks";
import { Icon } from "../components/art.jsx";
import { useRoom } from "../components/context.js";
import { Button, CommandButton, Form, NameInput } from "../components/controls.jsx";
import { MemberAvatar } from "../components/people.jsx";

const MAX_OF_A_KIND = 2;

export function Prompts() {
  const { view, room, state, result } = useRoom();
  const [declined, setDeclined] = useState(/** @type {string[]} */ ([]));
  const namesakes = Object.entries(room.controls.namesakes).filter(([name]) => !declined.includes(name));
  // A drop-in game goes on without those who are away, and a secret question names nobody in `waiting_for`.
  const missed = (room.playing && !state.drop_in ? state.waiting_for : []).filter(
    (name) => state.away.includes(name) && !namesakes.some(([, seat]) => seat === name),
  );
  return (
    <div class="prompts" role="status">
      {!view.named && !room.playing && !result && <OwnName />}
      {namesakes.slice(0, MAX_OF_A_KIND).map(([name, seat]) => (
        <Namesake key={name} name={name} seat={seat} onDecline={() => setDeclined([...declined, name])} />
      ))}
      {missed.slice(0, MAX_OF_A_KIND).map((name) => (
        <Missed key={name} name={name} />
      ))}
      {room.playing && state.stalled === "too_few" && <TooFew />}
    </div>
  );
}

/** Until the host gives a name, guests see a guess from the operating system. Only the lobby asks for one. */
function OwnName() {
  const { store, room } = useRoom();
  /** @param {Record<string, string>} fields */
  function save({ name }) {
    store.send({ action: "rename", user: room.you, name });
    store.send({ action: "set_name", name });
  }
  return (
    <Form class="row" onSubmit={save}>
      <p class="grow">
        Guests see you as <b>{room.you}</b>. What is your name?
      </p>
      <NameInput aria-label="Your name" placeholder="Your name" />
      <button>Save</button>
    </Form>
  );
}

/** @param {{ name: string, seat: string, onDecline: () => void }} props */
function Namesake({ name, seat, onDecline }) {
  return (
    <div class="row">
      <MemberAvatar name={seat} />
      <p class="grow">
        Is <bdi>{name}</bdi> really <bdi>{seat}</bdi>, on another device?
      </p>
      <CommandButton command={{ action: "give_seat", user: seat, to: name }}>
        Give them {seat}’s seat
      </CommandButton>
      <Button class="quiet" aria-label={`${name} is someone else`} onClick={onDecline}>
        <Icon name="close" />
      </Button>
    </div>
  );
}

/** @param {{ name: string }} props */
function Missed({ name }) {
  const { state } = useRoom();
  const isDuel = state.players.length === 2 && state.min_players === 2;
  return (
    <div class="row">
      <MemberAvatar name={name} />
      <p class="grow">
        <bdi>{name}</bdi> is away.{" "}
        <span class="faint">
          {isDuel ? "Wait, or replace them, which ends the match." : "Wait, or let the computer take over."}
        </span>
      </p>
      <CommandButton aria-label={`Replace ${name}`} command={{ action: "replace", user: name }}>
        Replace
      </CommandButton>
    </div>
  );
}

function TooFew() {
  return (
    <div class="row">
      <p class="grow">The match goes on as soon as enough players have joined.</p>
      <CommandButton command={{ action: "end_match" }}>End the match</CommandButton>
    </div>
  );
}
