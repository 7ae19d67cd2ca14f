// Copies the text of an element. Browsers offer the clipboard only over HTTPS, and elsewhere copy what is selected.

/**
 * Returns whether the browser allowed it. The text is left selected, so that a person can copy it if not.
 * @param {Element} shown
 * @param {string} text
 */
export async function copyShown(shown, text) {
  if (shown instanceof HTMLTextAreaElement) shown.select();
  else getSelection()?.selectAllChildren(shown);
  if (!navigator.clipboard) return document.execCommand("copy");
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
