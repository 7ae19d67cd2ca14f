// Keeps the chosen game in the page's address, so that a link can name one, and Back returns to the shelf.

import { useEffect, useState } from "preact/hooks";

const gameInAddress = () => new URLSearchParams(location.search).get("game");

export function useChosenGame() {
  const [games, setGames] = useState({
    chosen: gameInAddress(),
    previous: /** @type {string | null} */ (null),
  });
  const follow = () => setGames(({ chosen }) => ({ chosen: gameInAddress(), previous: chosen }));

  useEffect(() => {
    addEventListener("popstate", follow);
    return () => {
      removeEventListener("popstate", follow);
      // A room has opened, and leaving it leads to the shelf.
      history.replaceState(null, "", location.pathname);
    };
  }, []);

  /** @param {string | null} game */
  function choose(game) {
    history.pushState(null, "", game ? `?${new URLSearchParams({ game })}` : location.pathname);
    follow();
  }
  return { ...games, choose };
}
