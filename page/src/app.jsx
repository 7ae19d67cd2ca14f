// Wires the page together. Events go into the store, the store is drawn, and taps become commands.

import { render } from "preact";
import { Attention } from "./attention.js";
import { PageContext } from "./components/context.js";
import { DoorScreen } from "./components/door.jsx";
import { RoomScreen } from "./components/room.jsx";
import { Store } from "./store.js";

/**
 * @import { FunctionComponent } from "preact"
 * @import { HostParts } from "./components/context.js"
 * @import { Connect } from "./protocol.js"
 */

/**
 * @param {Connect} connect
 * @param {HostParts} host A guest's page has none, and never needs them, since it cannot become the host.
 * @param {FunctionComponent} Outside What is shown outside a room.
 */
export function start(connect, host = /** @type {HostParts} */ ({}), Outside = DoorScreen) {
  const root = /** @type {Element} */ (document.getElementById("page"));
  const attention = new Attention(/** @type {Element} */ (document.getElementById("announcer")));
  const wideScreen = matchMedia("(min-width: 60rem)");
  const store = new Store(connect, redraw);
  let nextFrame = 0;
  let nextTick = 0;

  function redraw() {
    // A hidden page is given no frames, and its title and its chime must not wait for one.
    attention.follow(store.view.room, store.preferences.sound);
    nextFrame ||= requestAnimationFrame(draw);
  }

  function draw() {
    nextFrame = 0;
    const now = Date.now();
    const { view, ui } = store;
    render(
      <PageContext.Provider value={{ store, view, host, now, wide: wideScreen.matches }}>
        {view.room?.state ? <RoomScreen room={view.room} state={view.room.state} /> : <Outside />}
        {ui.toast && !ui.dialog && (
          <p key={ui.toast} class="toast" role="alert">
            {ui.toast}
          </p>
        )}
      </PageContext.Provider>,
      root,
    );
    // While a clock runs, the page is drawn again whenever its seconds change.
    clearTimeout(nextTick);
    const timeLeft = (view.room?.match.clock?.ends ?? now) - now;
    if (timeLeft > 0) nextTick = setTimeout(redraw, timeLeft % 1000 || 1000);
  }

  wideScreen.addEventListener("change", redraw);
  root.replaceChildren();
  redraw();
}
