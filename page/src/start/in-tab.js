// Starts the start page for a player that runs in this same tab, as at a directory's /host.

import { Connection } from "../net/connection.js";
import { checked } from "../net/events.js";
import "../styles/main.css";
import { startOwnPlayer } from "./index.jsx";

/**
 * @import { Stream } from "../net/connection.js"
 * @import { Event } from "../protocol.js"
 */

/**
 * @param {Stream} stream It carries the lines of `serve_one_tab`, in peer/ui/web/tabs.py.
 * @param {{ resume: boolean, onEvent: (event: Event) => void }} how
 */
export function startInTab(stream, { resume, onEvent }) {
  const connection = new Connection(stream, true);

  /** @param {(event: Event) => void} emit */
  async function listen(emit) {
    emit({ event: "own_player" });
    for await (const message of connection.messages()) {
      const event = checked(message) ?? message;
      onEvent(event);
      emit(event);
    }
  }

  startOwnPlayer(
    (emit) => {
      listen(emit);
      return connection;
    },
    { inTab: true, resume },
  );
}
