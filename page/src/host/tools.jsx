// The host's buttons for the room as a whole: its game, its door, its chat and its match.

import { useRoom } from "../components/context.js";
import { Button, CommandButton, Dialog, Form } from "../components/controls.jsx";
import { seatRange } from "../wording.js";

export function RoomButtons() {
  const { store, room, state } = useRoom();
  const mayAddBot = !room.playing && state.players.length < state.seats && Boolean(state.game);
  function changeGame() {
    store.send({ action: "list_games" });
    store.setDialog(<GamesDialog />);
  }
  return (
    <>
      {!room.playing && <Button onClick={changeGame}>Change game</Button>}
      {mayAddBot && <Button onClick={() => store.send({ action: "add_bot" })}>Add a computer player</Button>}
      {!room.local && <GuestButtons />}
    </>
  );
}

function GuestButtons() {
  const { store, room, state } = useRoom();
  const { kicked, all_silenced: allSilenced } = room.controls;
  return (
    <>
      <Button onClick={() => store.setDialog(<InviteDialog />)}>Invite by name</Button>
      <CommandButton staysOpen command={{ action: state.locked ? "unlock" : "lock" }}>
        {state.locked ? "Unlock the room" : "Lock the room"}
      </CommandButton>
      <CommandButton staysOpen command={{ action: allSilenced ? "unsilence" : "silence" }}>
        {allSilenced ? "Turn chat on" : "Turn chat off"}
      </CommandButton>
      {kicked.length > 0 && (
        <Button onClick={() => store.setDialog(<RemovedDialog />)}>Removed ({kicked.length})</Button>
      )}
    </>
  );
}

export function MatchButtons() {
  const { skip_id: id } = useRoom().room.controls;
  return (
    <>
      {id !== null && (
        <CommandButton class="danger" command={{ action: "skip", id }}>
          Skip the question
        </CommandButton>
      )}
      <CommandButton class="danger" command={{ action: "end_match" }}>
        End the match
      </CommandButton>
    </>
  );
}

function GamesDialog() {
  const { view, state } = useRoom();
  return (
    <Dialog title="Choose a game">
      {view.games.map((game) => (
        <CommandButton
          key={game.name}
          class="game"
          aria-current={game.name === state.game || undefined}
          command={{ action: "set_game", game: game.name }}
        >
          <b>{game.title || game.name}</b>
          <small class="faint">{seatRange(game.min_players, game.max_players)}</small>
          <span>{game.description.split("\n\n")[0]}</span>
        </CommandButton>
      ))}
    </Dialog>
  );
}

function InviteDialog() {
  const { store } = useRoom();
  return (
    <Dialog title="Invite a player">
      <p class="faint">
        This reaches someone who has <code>peer</code> open. Anyone else needs the link.
      </p>
      <Form class="row" onSubmit={({ user }) => store.sendAndCloseDialog({ action: "invite", user })}>
        <input name="user" aria-label="Their name" placeholder="Their name" required />
        <button>Invite</button>
      </Form>
    </Dialog>
  );
}

/** These names are shown only on request, since the name may be why someone was removed. */
function RemovedDialog() {
  const { room } = useRoom();
  return (
    <Dialog title="Removed from the room">
      <p class="faint">Their devices are kept out. Once let back in, they can join again.</p>
      {room.controls.kicked.map((user) => (
        <div key={user} class="row">
          <bdi class="clip grow">{user}</bdi>
          <CommandButton aria-label={`Let back in: ${user}`} command={{ action: "readmit", user }}>
            Let back in
          </CommandButton>
        </div>
      ))}
    </Dialog>
  );
}
