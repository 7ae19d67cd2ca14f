// Each reason why a tab cannot host, in words, and what its owner can do about it.

export class Obstacle extends Error {
  /**
   * @param {string} heading
   * @param {string} message
   * @param {{ passing?: boolean, link?: string }} ways Trying again may get past an obstacle that is passing.
   */
  constructor(heading, message, ways = {}) {
    super(message);
    this.heading = heading;
    this.ways = ways;
  }
}

export const noHttps = () =>
  new Obstacle(
    "Hosting in a browser needs HTTPS",
    "This directory was opened without it. If it runs on this computer, open it as localhost.",
    { link: `http://localhost${location.port && ":"}${location.port}${location.pathname}${location.search}` },
  );

export const tooOld = () =>
  new Obstacle(
    "This browser cannot host",
    "Update it, or open this page in a recent Chrome, Edge, Firefox or Safari. You can still join a room here.",
  );

export const notIsolated = () =>
  new Obstacle(
    "This browser cannot host here",
    "It will not give a game a sandbox of its own. If this page is inside another app, open it in a browser. " +
      "On a school’s or an office’s network, a filter may be changing the page.",
  );

export const noStorage = () =>
  new Obstacle(
    "This browser will not keep your room",
    "It refuses this site any storage, so a reload would lose the match. " +
      "Allow cookies and site data for this site, or leave private browsing.",
    { passing: true },
  );

/** @param {number} seconds Until the directory's next day. */
export function budgetSpent(seconds) {
  const time = new Date(Date.now() + seconds * 1000).toLocaleTimeString([], { timeStyle: "short" });
  return new Obstacle(
    "No more new hosts today",
    `This directory can set up only so many browsers in a day. Come back after ${time}, ` +
      "or use a browser that has hosted here before.",
  );
}

export const downloadFailed = () =>
  new Obstacle("The download broke off", "Check your connection. What has arrived whole is kept.", {
    passing: true,
  });

/** @param {string} cause */
export const stopped = (cause) =>
  new Obstacle(
    "Peerlobby has stopped",
    `If you had a room, it is saved, and your guests keep their seats. The cause was: ${cause}`,
    { passing: true },
  );
