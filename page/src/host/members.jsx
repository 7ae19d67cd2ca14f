// What a host can do about one member.

import { useRoom } from "../components/context.js";
import { Button, CommandButton, Dialog, Form, NameInput } from "../components/controls.jsx";
import { MemberAvatar } from "../components/people.jsx";

/** @param {{ name: string }} props */
export function MemberButtons({ name: user }) {
  const { store, room, state } = useRoom();
  const isBot = state.bots.includes(user);
  const isAway = state.away.includes(user);
  const isSilenced = room.controls.silenced.includes(user);
  // A room with no heir has nobody who could take it. Among its players, only the room knows who else can.
  const mayHost = user === state.heir || (state.heir && state.players.includes(user) && !isBot && !isAway);
  if (isBot && room.playing) return <p class="faint">The computer plays this part until the match ends.</p>;
  return (
    <>
      {isAway && (
        <>
          <p class="faint">They are away, and their seat is held.</p>
          <Button onClick={() => store.setDialog(<GiveSeatDialog user={user} />)}>
            Give their seat to someone
          </Button>
          <CommandButton command={{ action: "replace", user }}>Stop waiting for them</CommandButton>
        </>
      )}
      {!isBot && (
        <CommandButton command={{ action: isSilenced ? "unsilence" : "silence", user }}>
          {isSilenced ? "Let them chat" : "Silence their chat"}
        </CommandButton>
      )}
      {!room.playing && <Button onClick={() => store.setDialog(<RenameDialog user={user} />)}>Rename</Button>}
      {mayHost && <CommandButton command={{ action: "give_host", user }}>Make them the host</CommandButton>}
      <CommandButton class="danger" command={{ action: "kick", user }}>
        Remove from the room
      </CommandButton>
    </>
  );
}

/** @param {{ user: string }} props */
function GiveSeatDialog({ user }) {
  const { room, state } = useRoom();
  const cannotHaveIt = [room.you, ...state.bots, ...state.away];
  // Someone who is back on another device is most likely watching, or the last to have come.
  const guests = [...state.players, ...state.watchers]
    .filter((name) => !cannotHaveIt.includes(name))
    .reverse();
  return (
    <Dialog title={`${user}’s seat`}>
      <p class="faint">
        {guests.length
          ? "Whoever you choose takes over this name, with its part and its points."
          : "Nobody is here to take it. Ask them to open the link, and to join or watch."}
      </p>
      {guests.map((to) => (
        <CommandButton key={to} command={{ action: "give_seat", user, to }}>
          <MemberAvatar name={to} />
          <bdi class="clip">{to}</bdi>
        </CommandButton>
      ))}
    </Dialog>
  );
}

/** @param {{ user: string }} props */
function RenameDialog({ user }) {
  const { store } = useRoom();
  return (
    <Dialog title={`Rename ${user}`}>
      <Form class="row" onSubmit={({ name }) => store.sendAndCloseDialog({ action: "rename", user, name })}>
        <NameInput aria-label="New name" placeholder="New name" autocomplete="off" autofocus />
        <button>Rename</button>
      </Form>
    </Dialog>
  );
}
