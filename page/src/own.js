// Starts the page that `--web` shows, whose player may be the host.

import { OwnPlayer } from "./net/own-player.js";
import { startOwnPlayer } from "./start/index.jsx";

// The guests' page has loaded this script, and its sheet lacks all that only a host needs.
const sheet = Object.assign(document.createElement("link"), {
  rel: "stylesheet",
  href: new URL("own.css", import.meta.url).href,
});
sheet.onload = sheet.onerror = () => startOwnPlayer((emit) => new OwnPlayer(emit), { inTab: false });
document.head.append(sheet);
