// Starts the page that a room's link opens.

import { start } from "./app.jsx";
import { Guest } from "./net/guest.js";
import "./styles/main.css";

// A browser does not load a link that differs from the page's own only after the #.
addEventListener("hashchange", () => location.reload());

// The page of `--web` is a bundle of its own, so that guests are never sent a host's controls.
if (location.pathname === "/") import("./own.js");
else start((emit) => new Guest(emit));
