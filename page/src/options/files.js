// Hands a chosen file to the page's own player to be read, and saves the file of marks that it makes.

import { fromBase64, toBase64 } from "../net/base64.js";

/** @import { Store } from "../store.js" */

/** The player has the same limit. This one keeps a far larger file from being sent to it at all. */
const MAX_FILE_BYTES = 1_000_000;
const DOWNLOAD_MS = 60_000;

/**
 * Gives a file as a command carries it.
 * @param {File} file
 */
export async function uploadOf(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is too large: a file may have 1 MB.`);
  return { name: file.name, data: toBase64(new Uint8Array(await file.arrayBuffer())) };
}

/**
 * @param {Store} store
 * @param {File} file Text in any encoding, or a workbook.
 */
export async function textOfFile(store, file) {
  return (await store.request({ action: "read_file", ...(await uploadOf(file)) }, "file_text")).text;
}

/**
 * @param {Store} store
 * @param {string} [match] The id of a past match. With none, it is the last one that has marks.
 */
export async function downloadMarks(store, match) {
  try {
    const { name, data } = await store.request({ action: "get_marks", match }, "marks");
    const type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
    const href = URL.createObjectURL(new Blob([fromBase64(data)], { type }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  } catch (error) {
    store.showToast(/** @type {Error} */ (error).message);
  }
}
