// The host's controls for the room's game: its options, and the download of its marks.

import { useRoom } from "../components/context.js";
import { Button } from "../components/controls.jsx";
import { downloadMarks } from "../options/files.js";
import { OptionsForm } from "../options/form.jsx";

/** @import { Option } from "../protocol.js" */

export function GameOptions() {
  const { store, room, onShow } = useRoom();
  /**
   * For a text this waits for the room's answer, so that one that is refused stays in its dialog. The room
   * gives no answer to a text that has not changed.
   * @param {string} name
   * @param {Option} value
   */
  async function set(name, value) {
    const command = /** @type {const} */ ({ action: "set_option", name, value });
    if (typeof room.options[name] !== "string") store.send(command);
    else if (room.options[name] !== value) await store.request(command, "options");
  }
  return (
    <OptionsForm options={room.options} questionsOption={room.questionsOption} onShow={onShow} onSet={set} />
  );
}

export function MarksButton() {
  const { store, room } = useRoom();
  if (!room.questionsOption) return null;
  return <Button onClick={() => downloadMarks(store)}>Download the marks</Button>;
}
