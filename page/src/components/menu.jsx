// The room's menu: settings, and whatever is needed too seldom to have a place on the screen.

import { useRoom } from "./context.js";
import { Button, CommandButton, Dialog } from "./controls.jsx";
import { Invitation, SeatButton } from "./lobby.jsx";
import { Everyone } from "./people.jsx";
import { WholeStory } from "./match/story.jsx";

export function MenuDialog() {
  const { store, host, room, state, wide, onShow, television, result } = useRoom();
  return (
    <Dialog title="Menu">
      {state.description && <p dir="auto">{state.description}</p>}
      <Setting
        label={"vibrate" in navigator ? "Sound and buzz" : "Sound"}
        on={store.preferences.sound}
        onChange={(sound) => store.setPreferences({ sound })}
      />
      {!room.seated && !room.local && (wide || room.hosting) && (
        <Setting label="Television view" on={onShow} onChange={(on) => store.setUi({ television: on })} />
      )}
      <div class="buttons">
        {!room.local && (room.playing || result) && (
          <Button onClick={() => store.setDialog(<PeopleDialog />)}>People</Button>
        )}
        {room.match.story.length > 0 && (
          <Button onClick={() => store.setDialog(<StoryDialog />)}>The match so far</Button>
        )}
        {television && (
          <Button onClick={() => document.documentElement.requestFullscreen?.()}>Full screen</Button>
        )}
        {room.playing && state.drop_in && !room.seated && <SeatButton />}
        {room.hosting && room.playing && (
          <>
            <host.RoomButtons />
            <host.MatchButtons />
          </>
        )}
        {room.playing && room.seated && !room.local && (
          <CommandButton class="danger" command={{ action: "quit_game" }}>
            Give up the match
          </CommandButton>
        )}
      </div>
      <Invitation />
    </Dialog>
  );
}

const PeopleDialog = () => (
  <Dialog title="People">
    <Everyone />
  </Dialog>
);

const StoryDialog = () => (
  <Dialog title="The match so far">
    <WholeStory />
  </Dialog>
);

/** @param {{ label: string, on: boolean, onChange: (on: boolean) => void }} props */
function Setting({ label, on, onChange }) {
  return (
    <label class="row">
      <span class="grow">{label}</span>
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.currentTarget.checked)} />
    </label>
  );
}
