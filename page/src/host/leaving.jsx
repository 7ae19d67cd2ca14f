// Asks a host what should become of the room when they leave, and says how to bring it back.

import { useRoom } from "../components/context.js";
import { Button, CopyButton, Dialog } from "../components/controls.jsx";

/** @import { Command } from "../protocol.js" */

const RESUME = "peer host --resume";

export function LeaveDialog() {
  const { store, room, state } = useRoom();
  const { heir } = state;
  return (
    <Dialog title={room.playing ? "Leave in mid-match?" : "Leave the room?"}>
      {heir && (
        <Way label="Hand over" commands={[{ action: "leave" }]} look="primary">
          {`${heir} becomes the host, and the ${room.playing ? "match" : "room"} goes on without you.`}
        </Way>
      )}
      {room.playing && (
        <Way label="Pause" commands={[{ action: "pause" }]} look={heir ? undefined : "primary"}>
          Everyone keeps their seat and their points, until you resume the room.
        </Way>
      )}
      {room.playing && (
        <Way label="End" commands={[{ action: "end_match" }, { action: "leave" }]} look="danger">
          {`The match ends with no winner, and ${heir ? `${heir} becomes the host` : "the room closes"}.`}
        </Way>
      )}
      {!heir && !room.playing && (
        <Way label="Close the room" commands={[{ action: "leave" }]} look="danger">
          It closes for everyone, and its code stops working.
        </Way>
      )}
      <Button class="quiet" onClick={() => store.setDialog(null)}>
        Stay
      </Button>
    </Dialog>
  );
}

/** @param {{ label: string, commands: Command[], look?: string, children: string }} props */
function Way({ label, commands, look, children }) {
  const { store } = useRoom();
  return (
    <div class="way">
      <Button class={look} onClick={() => commands.forEach((command) => store.sendAndCloseDialog(command))}>
        {label}
      </Button>
      <p class="faint">{children}</p>
    </div>
  );
}

export function ResumeHint() {
  return (
    <>
      <p>Your guests keep their seats. To bring the room back, run this in a terminal:</p>
      <div class="card stack">
        <code>{RESUME}</code>
        <CopyButton text={RESUME} />
      </div>
      <p class="faint">Leave this tab open. It comes back by itself.</p>
    </>
  );
}
