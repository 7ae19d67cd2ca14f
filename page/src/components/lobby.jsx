// A room between matches: the game, the way in for friends, the last result, and what happens next.

import { nextStep, outcome, seatRange, sittingOut, title } from "../wording.js";
import { Confetti, Icon } from "./art.jsx";
import { useRoom } from "./context.js";
import { Button, CommandButton, CopyButton, classes } from "./controls.jsx";
import { Everyone, Portrait } from "./people.jsx";

/** @import { Over } from "../protocol.js" */

const MAX_WINNERS_SHOWN = 3;

export function Lobby() {
  const { host, room } = useRoom();
  return (
    <div class={classes("lobby", room.hosting && room.qr && "hosted")}>
      <AboutGame />
      {room.shares.length > 0 && <host.SharedPorts />}
      {room.hosting && <Invitation />}
      <Everyone />
      <div class="buttons tools">
        {room.hosting && <host.RoomButtons />}
        {room.hosting && room.match.result && <host.MarksButton />}
        <SeatButton />
      </div>
      {room.hosting ? <host.GameOptions /> : <Invitation />}
    </div>
  );
}

function AboutGame() {
  const { view, room, state } = useRoom();
  const [summary, ...more] = state.description.split("\n\n");
  return (
    <section class="stack about">
      {!room.hosting && !room.match.result && (
        <p class="faint">
          <bdi>{state.host}</bdi> invites you to
        </p>
      )}
      <h2 dir="auto">{title(state)}</h2>
      {!state.game && !view.ownPlayer && (
        <p class="problem">To play, join with Peerlobby on a computer. A browser can only chat here.</p>
      )}
      {summary && <p dir="auto">{summary}</p>}
      {more.length > 0 && (
        <details>
          <summary>More about it</summary>
          {more.map((text) => (
            <p dir="auto">{text}</p>
          ))}
        </details>
      )}
      <p class="faint">
        {seatRange(state.min_players, state.seats)}
        {state.locked && (
          <>
            {" · "}
            <Icon name="lock" /> locked
          </>
        )}
      </p>
    </section>
  );
}

export function Invitation() {
  const { host, view, room, state } = useRoom();
  if (room.local) return null;
  const ownLink = view.ownPlayer ? null : location.origin + location.pathname + location.hash;
  const wayIn = room.qr?.link ?? room.link ?? ownLink ?? `peer join ${room.code}`;
  return (
    <section class="card stack invitation" aria-label="Invitation">
      {state.locked && (
        <p class="stack locked">
          <Icon name="lock" />
          <b>The room is locked</b>
          Nobody new can join.
        </p>
      )}
      {room.qr && state.game && !state.locked && (
        <>
          <host.QrCode modules={room.qr.modules} />
          <b>Scan with a phone’s camera</b>
        </>
      )}
      <p class="code">{room.code}</p>
      <textarea class="faint link" aria-label="Link" readOnly rows={2} value={wayIn} />
      <CopyButton text={wayIn} />
      {room.hosting && room.reach && <small class="faint">{room.reach}</small>}
    </section>
  );
}

export function NextMatchPanel() {
  const { host, room, state } = useRoom();
  return (
    <section class="panel next" aria-label="Next match">
      <p class="waiting">
        {nextStep(state, room.hosting)} <SittingOut />
      </p>
      {room.hosting && <host.StartButton />}
    </section>
  );
}

/** @param {{ result: Over }} props */
export function ResultPanel({ result }) {
  const { host, store, room, state, television } = useRoom();
  const sharedScreen = television || room.local;
  const celebrates = sharedScreen ? result.winners.length > 0 : result.winners.includes(room.you);
  return (
    <section class={classes("panel next", celebrates && "won")} aria-label="Result">
      <div class="winners">
        {result.winners.slice(0, MAX_WINNERS_SHOWN).map((name) => (
          <Portrait key={name} name={name} />
        ))}
      </div>
      <div class="verdict">
        <h2 class="outcome">{outcome(result, room.local ? null : room.you)}</h2>
        {result.reason !== "finished" && <p>{result.message}</p>}
        <p class="faint">
          {nextStep(state, room.hosting)} <SittingOut />
        </p>
      </div>
      <div class="buttons">
        {!room.seated && !television && <SeatButton />}
        {room.hosting && <host.MarksButton />}
        <Button onClick={() => store.setUi({ dismissedResult: result })}>Back to the room</Button>
        {room.hosting && <host.StartButton />}
      </div>
      {celebrates && <Confetti />}
    </section>
  );
}

function SittingOut() {
  const { phase, sitting_out: names } = useRoom().state;
  return phase !== "playing" && names.length > 0 ? <span class="problem">{sittingOut(names)}</span> : null;
}

export function SeatButton() {
  const { room, state } = useRoom();
  if (room.local || !state.game) return null;
  if (room.seated) return <CommandButton command={{ action: "stand" }}>Give up my seat</CommandButton>;
  if (state.players.length >= state.seats) return null;
  return <CommandButton command={{ action: "sit" }}>Take a seat</CommandButton>;
}
