// Keeps a person's own settings in this browser.

/**
 * @typedef {object} Preferences What this browser remembers from one visit to the next.
 * @property {string} name
 * @property {boolean} sound
 * @property {string[]} muted Those whose chat this browser hides.
 */

/** @returns {Preferences} */
export function loadPreferences() {
  try {
    const saved = JSON.parse(localStorage.getItem("preferences") ?? "{}");
    return { name: String(saved.name ?? ""), sound: saved.sound !== false, muted: [...(saved.muted ?? [])] };
  } catch {
    return { name: "", sound: true, muted: [] };
  }
}

/** @param {Preferences} preferences */
export function savePreferences(preferences) {
  try {
    localStorage.setItem("preferences", JSON.stringify({ version: 1, ...preferences }));
  } catch {
    // Private browsing may refuse storage, and then the page simply forgets.
  }
}
