// What a tab shows until its player runs, and when it cannot.

import { Avatar } from "../components/art.jsx";

/**
 * @import { ComponentChildren } from "preact"
 * @import { Obstacle } from "./obstacles.js"
 */

const megabytes = (/** @type {number} */ bytes) => (bytes / 1e6).toFixed(1);

/** @param {{ heading: string, asleep?: boolean, children: ComponentChildren }} props */
const Screen = ({ heading, asleep = false, children }) => (
  <main key={heading} class="door stack">
    <Avatar name="x" eyes={asleep ? "asleep" : "awake"} />
    <h1>{heading}</h1>
    {children}
  </main>
);

/** @param {{ received: number, total: number }} props */
export const Downloading = ({ received, total }) => (
  <Screen heading="Setting up your browser">
    <progress aria-label="Download" value={received} max={total} />
    <p class="faint">
      {megabytes(received)} of {megabytes(total)} MB. This happens only once.
    </p>
  </Screen>
);

/** @param {{ resuming: boolean }} props */
export const Starting = ({ resuming }) => (
  <Screen heading={resuming ? "Bringing your room back" : "Getting the games out"}>
    <p class="row faint" role="status">
      <span class="spinner" />
      One moment…
    </p>
  </Screen>
);

export const OpenElsewhere = () => (
  <Screen heading="You are hosting in another tab" asleep>
    <p role="status">Go on in that one. Or close it, and this one takes its place.</p>
  </Screen>
);

/** @param {{ site: string, onAccept: () => void }} props */
export const OnAPhone = ({ site, onAccept }) => (
  <Screen heading="Keep this page in front">
    <p>
      A phone or a tablet stops a page as soon as you switch apps or lock it. The room then waits for you, and
      nothing is lost. A laptop makes a better host.
    </p>
    <button class="primary" onClick={onAccept}>
      Host here
    </button>
    <a class="button quiet" href={`${site}/`}>
      Back
    </a>
  </Screen>
);

/** @param {{ site: string, obstacle: Obstacle }} props */
export const CannotHost = ({ site, obstacle: { heading, message, ways } }) => (
  <Screen heading={heading} asleep>
    <p role="alert">{message}</p>
    {ways.passing && (
      <button class="primary" onClick={() => location.reload()}>
        Try again
      </button>
    )}
    {ways.link && (
      <a class="button primary" href={ways.link}>
        Open it as localhost
      </a>
    )}
    <a class="button" href={`${site}/#install`}>
      Install Peerlobby instead
    </a>
    <a class="button quiet" href={`${site}/`}>
      Go to the front page
    </a>
  </Screen>
);

export const NotStored = () => (
  <p class="not-stored" role="alert">
    This browser’s storage is full, so a reload would lose your room. Free some space on this computer, and
    download your marks before you close the tab.
  </p>
);
