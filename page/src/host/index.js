// All that a guest's page never shows. A page that can host gives this to `start`, and components find it as `host`.

import "./host.css";

export { LeaveDialog, ResumeHint } from "./leaving.jsx";
export { PassKeyboard, QrCode, SharedPorts, StartButton } from "./lobby.jsx";
export { MemberButtons } from "./members.jsx";
export { GameOptions, MarksButton } from "./options.jsx";
export { Prompts } from "./prompts.jsx";
export { MatchButtons, RoomButtons } from "./tools.jsx";
