// The frame of a room, on a phone, a laptop or a television.

import { useLayoutEffect } from "preact/hooks";
import { title } from "../wording.js";
import { Avatar, Icon } from "./art.jsx";
import { Chat } from "./chat.jsx";
import { RoomContext, usePage, useRoom } from "./context.js";
import { Button, CommandButton, autofocus, classes } from "./controls.jsx";
import { Lobby, NextMatchPanel, ResultPanel } from "./lobby.jsx";
import { MenuDialog } from "./menu.jsx";
import { PeopleStrip } from "./people.jsx";
import { TurnPanel } from "./match/question.jsx";
import { Leaderboard, Stage } from "./match/stage.jsx";

/**
 * @import { Room } from "../protocol.js"
 * @import { RoomView } from "../view.js"
 */

/** @param {{ room: RoomView, state: Room }} props */
export function RoomScreen({ room, state }) {
  const {
    store: { ui },
    view,
    host,
    wide,
  } = usePage();
  const onShow = !room.seated && !room.local && (ui.television ?? room.hosting);
  const television = onShow && wide;
  const result = room.match.result === ui.dismissedResult ? null : room.match.result;
  useLayoutEffect(() => {
    // Sizes are in rem, so a television's larger type must be set on the root element.
    document.documentElement.classList.toggle("large", television);
    return () => document.documentElement.classList.remove("large");
  }, [television]);
  return (
    <RoomContext.Provider value={{ room, state, onShow, television, result }}>
      {view.waits.has("room_paused") ? (
        <Paused />
      ) : room.match.passKeyboard ? (
        <host.PassKeyboard />
      ) : (
        <RoomLayout />
      )}
    </RoomContext.Provider>
  );
}

function RoomLayout() {
  const { store, view, host, room, television, result } = useRoom();
  const phase = room.playing ? "playing" : result ? "over" : "gathered";
  const showsMatch = phase !== "gathered";
  return (
    <div
      class={classes(
        "room",
        phase,
        television && "television",
        showsMatch && room.match.hasGrid && "gridded",
        room.local && "local",
      )}
    >
      <Header showsMatch={showsMatch} />
      <div class="side">
        {showsMatch && <PeopleStrip />}
        {showsMatch && television && <Leaderboard />}
      </div>
      <main key={phase}>
        {showsMatch && <Stage />}
        {room.hosting && !room.local && <host.Prompts />}
        {!showsMatch && <Lobby />}
        {room.playing ? <TurnPanel /> : result ? <ResultPanel result={result} /> : <NextMatchPanel />}
      </main>
      {!room.local && <Chat />}
      {view.newestWait && (
        <p class="toast row" role="status">
          <span class="spinner" />
          {view.newestWait}
        </p>
      )}
      {store.ui.leaving && (
        <p class="toast row" role="alert">
          <span class="grow">Leaving the match…</span>
          <Button onClick={() => store.stay()}>Stay</Button>
        </p>
      )}
      {store.ui.dialog}
    </div>
  );
}

/** @param {{ showsMatch: boolean }} props */
function Header({ showsMatch }) {
  const { store, host, room, state, television } = useRoom();
  const leave = () => (room.hosting && !room.local ? store.setDialog(<host.LeaveDialog />) : store.leave());
  return (
    <header class="row">
      <h1 class="clip grow" dir="auto">
        {showsMatch ? title(state) : "Peerlobby"}
      </h1>
      {television && showsMatch && !state.locked && <span class="code">{room.code}</span>}
      <Button
        class="quiet"
        aria-label="Menu"
        aria-haspopup="dialog"
        onClick={() => store.setDialog(<MenuDialog />)}
      >
        <Icon name="more" />
      </Button>
      <Button class="quiet" onClick={leave}>
        Leave
      </Button>
    </header>
  );
}

/** The match is put away, since nothing in it could be answered. */
function Paused() {
  const { room, state } = useRoom();
  return (
    <main class="door stack">
      <Avatar name={state.host} eyes="asleep" />
      <h1 ref={autofocus} tabIndex={-1}>
        <bdi>{state.host}</bdi> has paused the room
      </h1>
      <p>
        Your seat is held, <bdi>{room.you}</bdi>. This page returns by itself when the room does, even if you
        lock your phone.
      </p>
      <p class="row faint" role="status">
        <span class="spinner" />
        Waiting for the host…
      </p>
      <CommandButton class="quiet" command={{ action: "leave" }}>
        Leave
      </CommandButton>
    </main>
  );
}
