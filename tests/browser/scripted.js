// Starts the page with a test in the place of its connection: `tell` gives it an event, and `sent` has its commands.

import { start } from "../../page/src/app.jsx";
import * as hostParts from "../../page/src/host/index.js";
import { checked } from "../../page/src/net/events.js";

start((onEvent) => {
  window.sent = [];
  window.tell = (event) => onEvent({ ...event, ...checked(event) });
  return { send: (command) => sent.push(command) };
}, hostParts);
