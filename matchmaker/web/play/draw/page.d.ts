// What every drawing function is given. This file is for the type checker, and is never sent.

import type { Command, Over, Room } from "../protocol.js";
import type { RoomView, View } from "../view.js";

/** What this browser's owner has chosen or opened, which no event tells. */
export interface Ui {
  name: string;
  /** Whether that name has been sent. */
  named: boolean;
  sound: boolean;
  /** Those whose chat this browser hides. */
  muted: string[];
  /** Null leaves it to the screen's width. */
  television: boolean | null;
  talkOpen: boolean;
  leaving: boolean;
  /** The result that was put away, to see the room again. */
  dismissed: Over | null;
  toast: string;
  /** Kept so that a refused answer can be mended. */
  typed: { ask: number; text: string } | null;
  dialog: "menu" | "games" | "invite" | "member" | "option" | "people" | "story" | null;
  /** Whom, or which option, the dialog is about. */
  member: string;
  option: string;
}

export interface Page {
  view: View;
  ui: Ui;
  now: number;
  wide: boolean;
  send(command: Command): void;
  /** Sends a dialog's command, and closes the dialog. */
  finish(command: Command): void;
  change(changes: Partial<Ui>): void;
  /** Shows a sentence for a few seconds. */
  tell(message: string): void;
  join(how: { watch?: boolean; code?: string }): void;
  leave(): void;
  stay(): void;
}

export interface InRoom extends Page {
  room: RoomView;
  state: Room;
  television: boolean;
  /** The host's controls, while this player is the host. A guest never loads them. */
  host: typeof import("./host.js") | undefined;
  /** Only the front end of this machine's own player loads it. */
  sharedPorts: typeof import("./shares.js").sharedPorts | undefined;
  /** The last match's, while it is on show. */
  result: Over | null;
}
