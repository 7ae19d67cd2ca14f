// A game's options before a room is open. The player checks each value, and the tab remembers it, so that
// neither a reload nor the next class costs a teacher her questions.

import { useEffect, useRef, useState } from "preact/hooks";
import { usePage } from "../components/context.js";
import { parse } from "../net/connection.js";

/**
 * @import { GameDetails, Option } from "../protocol.js"
 * @typedef {Record<string, Option>} Options
 */

/** @param {string} game */
export function useChosenOptions(game) {
  const { store } = usePage();
  const [details, setDetails] = useState(/** @type {GameDetails | null} */ (null));
  const [problem, setProblem] = useState("");
  const chosen = useRef(/** @type {Options} */ ({}));
  const checking = useRef(/** @type {Promise<unknown> | null} */ (null));

  /** @param {Options} options */
  async function take(options) {
    setDetails(await store.request({ action: "describe_game", game, options }, "game_details"));
    chosen.current = options;
    remember(game, options);
  }

  useEffect(() => {
    const remembered = recall(game);
    take(remembered)
      // The game's file may have changed since, and no longer take these.
      .catch((error) => (Object.keys(remembered).length ? take({}) : Promise.reject(error)))
      .catch((error) => setProblem(error.message));
  }, []);

  /**
   * A text's refusal is shown where the text was given, so for a text this rejects. Any other is a toast,
   * since a line in the form would move the button that is being clicked.
   * @param {string} name
   * @param {Option} value
   */
  function set(name, value) {
    const change = () => take({ ...chosen.current, [name]: value });
    const check = (checking.current?.then(change, change) ?? change()).finally(() => {
      if (checking.current === check) checking.current = null;
    });
    checking.current = check;
    return typeof details?.options[name] === "string"
      ? check
      : check.catch((error) => store.showToast(error.message));
  }

  /** The click that opens a room may also be what ends a number's typing. This gives null if that is refused. */
  const settled = () =>
    Promise.resolve(checking.current).then(
      () => chosen.current,
      () => null,
    );

  return {
    details,
    problem,
    set,
    settled,
    isChanged: Object.keys(chosen.current).length > 0,
    reset: () => take({}),
  };
}

/**
 * @param {string} game
 * @returns {Options}
 */
function recall(game) {
  try {
    return parse(sessionStorage.getItem(`options:${game}`))?.options ?? {};
  } catch {
    return {};
  }
}

/**
 * @param {string} game
 * @param {Options} options
 */
function remember(game, options) {
  try {
    sessionStorage.setItem(`options:${game}`, JSON.stringify({ version: 1, options }));
  } catch {
    // Private browsing may refuse storage, and then the page simply forgets.
  }
}
