// The page of a player of one's own: the room with a host's controls, and outside a room the start page.

import { start } from "../app.jsx";
import { usePage } from "../components/context.js";
import { DoorScreen } from "../components/door.jsx";
import * as hostParts from "../host/index.js";
import { StartContext } from "./context.js";
import { StartView } from "./view.js";
import { GameScreen } from "./game.jsx";
import { ShelfScreen } from "./shelf.jsx";
import { useChosenGame } from "./address.js";
import "./start.css";

/** @import { Connect } from "../protocol.js" */

/**
 * @param {Connect} connect
 * @param {{ inTab: boolean, resume?: boolean }} how With `resume`, the last room comes back unasked.
 */
export function startOwnPlayer(connect, { inTab, resume = false }) {
  const startView = new StartView(inTab, resume);

  /** @type {Connect} */
  function follow(emit) {
    const player = connect((event) => {
      startView.fold(event);
      emit(event);
    });
    if (resume) player.send({ action: "resume" });
    return player;
  }

  function Outside() {
    if (!startView.isOffered || startView.isResuming) return <DoorScreen />;
    return (
      <StartContext.Provider value={startView}>
        <StartPage />
      </StartContext.Provider>
    );
  }

  start(follow, hostParts, Outside);
}

function StartPage() {
  const { store } = usePage();
  const { chosen, previous, choose } = useChosenGame();
  return (
    <>
      {chosen ? (
        <GameScreen key={chosen} name={chosen} onBack={() => choose(null)} />
      ) : (
        <ShelfScreen previous={previous} onChoose={choose} />
      )}
      {store.ui.dialog}
    </>
  );
}
