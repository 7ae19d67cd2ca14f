// Fetches Python and the sandbox once, and keeps them.
//
// They are kept in the origin's own cache. The browser's may drop a large file at any time, and a host who
// reloads in the middle of a lesson must not depend on what is left of the directory's budget.

import { budgetSpent, downloadFailed } from "./obstacles.js";

/**
 * @typedef {{ url: string, size: number, sent: number }} TabFile It takes `sent` bytes when compressed.
 * @typedef {"python" | "library" | "packages" | "sandbox"} DownloadName
 */

/**
 * @typedef {object} Offer What the directory says in the page. See matchmaker/web/hosting.py.
 * @property {string} root The path at which the directory is mounted.
 * @property {string | null} lanUrl
 * @property {Record<DownloadName | "readers" | "playerWorker" | "sandboxWorker", TabFile>} files
 * @property {number} bytesLeft
 * @property {number} secondsToNextDay
 */

/** @type {DownloadName[]} */
const NAMES = ["python", "library", "packages", "sandbox"];
const CACHE = "peerlobby.hosting";
const TOO_MANY_REQUESTS = 429;
const STALL_MS = 30_000;

/**
 * @param {Offer} offer
 * @param {(received: number, total: number) => void} onProgress Nothing calls it if all is here already.
 * @returns {Promise<Record<DownloadName, Blob>>}
 */
export async function download(offer, onProgress) {
  const files = NAMES.map((name) => offer.files[name]);
  const cache = await openCache(files).catch(() => null);
  const kept = await Promise.all(files.map(({ url }) => readKept(cache, url)));
  const total = files.reduce((sum, file, index) => sum + (kept[index] ? 0 : file.sent), 0);
  if (total > offer.bytesLeft) throw budgetSpent(offer.secondsToNextDay);

  let received = 0;
  /** @param {TabFile} file */
  async function fetchAndKeep(file) {
    onProgress(received, total);
    const blob = await fetchWhole(file, (bytes) =>
      onProgress((received += (bytes * file.sent) / file.size), total),
    );
    if (!blob) throw budgetSpent(offer.secondsToNextDay);
    // With no room to keep it, the browser's own cache may still have it next time.
    await cache?.put(file.url, new Response(blob)).catch(() => {});
    return blob;
  }
  const fetching = Promise.all(files.map((file, index) => kept[index] ?? fetchAndKeep(file)));
  // When one file fails, the others go on for the next try, but their progress must not hide the failure.
  const blobs = await fetching.finally(() => (onProgress = () => {}));
  return /** @type {any} */ (Object.fromEntries(NAMES.map((name, index) => [name, blobs[index]])));
}

/**
 * Opens the cache, and drops whatever an earlier version left in it.
 * @param {TabFile[]} files
 */
async function openCache(files) {
  const cache = await caches.open(CACHE);
  for (const request of await cache.keys()) {
    if (!files.some(({ url }) => request.url.endsWith(url))) await cache.delete(request);
  }
  return cache;
}

/**
 * @param {Cache | null} cache
 * @param {string} url
 */
const readKept = (cache, url) =>
  cache
    ?.match(url)
    .then((response) => response?.blob())
    .catch(() => undefined);

/**
 * Returns null if the directory may send no more.
 * @param {TabFile} file
 * @param {(bytes: number) => void} onBytes
 */
async function fetchWhole({ url, size }, onBytes) {
  const controller = new AbortController();
  let stall = 0;
  const keepWaiting = () => {
    clearTimeout(stall);
    stall = setTimeout(() => controller.abort(), STALL_MS);
  };
  const counter = new TransformStream({
    transform(chunk, output) {
      keepWaiting();
      onBytes(chunk.length);
      output.enqueue(chunk);
    },
  });
  try {
    keepWaiting();
    const response = await fetch(url, { signal: controller.signal });
    if (response.status === TOO_MANY_REQUESTS) return null;
    const blob = await new Response(response.body?.pipeThrough(counter), response).blob();
    // A network's filter may answer with a page of its own.
    if (blob.size === size) return blob;
    throw new RangeError();
  } catch {
    throw downloadFailed();
  } finally {
    clearTimeout(stall);
  }
}
