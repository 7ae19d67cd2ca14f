// Who is in the room, and what can be done about each of them.

import { pointsOf } from "../match.js";
import { counted, figure } from "../wording.js";
import { Avatar, Icon } from "./art.jsx";
import { useRoom } from "./context.js";
import { Button, Dialog, classes } from "./controls.jsx";

const MAX_FREE_SEATS_SHOWN = 3;
const MAX_MUTED = 1000;
/** With more players than this, the strip is sorted so that those who matter most are in view. */
const MAX_UNSORTED = 4;
/** With more players than this, each is drawn smaller. */
const MAX_UNCROWDED = 12;

/** @param {Omit<Parameters<typeof Avatar>[0], "robot">} props */
export function MemberAvatar({ name, eyes }) {
  const { state } = useRoom();
  return <Avatar name={name} robot={state.bots.includes(name)} eyes={eyes} />;
}

/**
 * An avatar whose face shows whether its owner is away, or has just won.
 * @param {{ name: string }} props
 */
export function Portrait({ name }) {
  const { room, state } = useRoom();
  if (state.away.includes(name)) return <MemberAvatar name={name} eyes="asleep" />;
  return <MemberAvatar name={name} eyes={room.match.result?.winners.includes(name) ? "glad" : "awake"} />;
}

/** Shows everyone during a match. A guest's strip is too low for a thumb, so only a host's can be tapped. */
export function PeopleStrip() {
  const { room, state } = useRoom();
  /** @param {string} name */
  const weight = (name) => (name === room.you ? Infinity : (pointsOf(room.match.points, name) ?? 0));
  const players = [...state.players];
  if (players.length > MAX_UNSORTED) players.sort((a, b) => weight(b) - weight(a));
  return (
    <ul class="people strip" aria-label="People" tabIndex={0}>
      {[...players, ...state.watchers].map((name) => (
        <Person key={name} name={name} tappable={room.hosting} />
      ))}
    </ul>
  );
}

/** Shows everyone, and between matches the seats that are still to fill. */
export function Everyone() {
  const { room, state, television } = useRoom();
  const wanted = Math.max(1, state.min_players - state.players.length);
  const free = room.playing ? 0 : Math.min(state.seats - state.players.length, wanted, MAX_FREE_SEATS_SHOWN);
  const watchers = state.watchers.filter((name) => !television || name !== room.you);
  return (
    <ul
      class={classes("people everyone", state.players.length > MAX_UNCROWDED && "crowd")}
      aria-label="People"
    >
      {state.players.map((name) => (
        <Person key={name} name={name} tappable />
      ))}
      {Array.from({ length: free }, () => (
        <li>
          <div class="person free">
            <span class="avatar" />
            <small>free seat</small>
          </div>
        </li>
      ))}
      {watchers.map((name) => (
        <Person key={name} name={name} tappable />
      ))}
    </ul>
  );
}

/** @param {{ name: string, tappable: boolean }} props */
function Person({ name, tappable }) {
  const { store, room, state, result } = useRoom();
  const showsMatch = room.playing || Boolean(result);
  const isBot = state.bots.includes(name);
  const isAway = state.away.includes(name);
  const isWatcher = state.watchers.includes(name);
  const points = showsMatch ? pointsOf(room.match.points, name) : null;
  const wins = pointsOf(state.wins, name) ?? 0;
  const waitedFor = room.playing && state.waiting_for.includes(name);
  const notes = [
    points !== null && figure(points),
    name === room.you && !room.local && "you",
    name === state.host && !room.local && !showsMatch && "host",
    isBot && !showsMatch && "computer",
    isAway && "away",
    isWatcher && "watching",
    room.playing && !isAway && state.sitting_out.includes(name) && "sitting out",
    room.controls.silenced.includes(name) && !room.controls.all_silenced && "silenced",
    store.preferences.muted.includes(name) && "muted",
  ];
  const content = (
    <>
      <Portrait name={name} />
      <span class="who">
        <bdi class="clip">{name}</bdi>
        <small class="clip">{notes.filter(Boolean).join(" · ")}</small>
      </span>
      {wins !== 0 && (
        <span class="wins" role="img" aria-label={counted(wins, "win")}>
          <Icon name="cup" />
          {wins}
        </span>
      )}
      {waitedFor && <span class="unseen">to play</span>}
    </>
  );
  const look = classes("person", waitedFor && "waited", (isAway || isWatcher) && "sidelined");
  const hasDialog = tappable && !room.local && name !== room.you && (room.hosting || !isBot);
  return (
    <li>
      {hasDialog ? (
        <Button
          class={look}
          aria-haspopup="dialog"
          onClick={() => store.setDialog(<MemberDialog name={name} />)}
        >
          {content}
        </Button>
      ) : (
        <div class={look}>{content}</div>
      )}
    </li>
  );
}

/**
 * A host silences someone for the whole room, where a guest can only mute them on this page.
 * @param {{ name: string }} props
 */
export function MemberDialog({ name }) {
  const { store, host, room } = useRoom();
  const { muted } = store.preferences;
  const isMuted = muted.includes(name);
  function toggleMute() {
    store.setPreferences({
      muted: isMuted ? muted.filter((other) => other !== name) : [...muted, name].slice(-MAX_MUTED),
    });
    store.setDialog(null);
  }
  return (
    <Dialog title={name}>
      {(!room.hosting || isMuted) && (
        <Button onClick={toggleMute}>{isMuted ? "Unmute" : "Mute their chat"}</Button>
      )}
      {room.hosting && <host.MemberButtons name={name} />}
    </Dialog>
  );
}
