// Keeps a player's home in IndexedDB. Python sees ordinary files in memory, and this stores what has changed.
//
// Emscripten's own IDBFS is not used. It goes by a file's time alone, so it misses the second of two writes in
// one millisecond, and it cannot say when a change is safe.

/** @import { PyodideAPI } from "pyodide" */
/** @typedef {{ path: string, bytes: Uint8Array, modified: number }} StoredFile */

export const HOME = "/home/player";
const DATABASE = "peerlobby.home";
const VERSION = 1;
const FILES = "files";

/** Opens the database, and reads every file. It throws if the browser refuses. */
export async function readHome() {
  const opening = indexedDB.open(DATABASE, VERSION);
  opening.onupgradeneeded = () => opening.result.createObjectStore(FILES, { keyPath: "path" });
  const database = await resultOf(opening);
  /** @type {StoredFile[]} */
  const files = await resultOf(database.transaction(FILES).objectStore(FILES).getAll());
  return { database, files };
}

export class StoredHome {
  #disk;
  #database;
  #onOutcome;
  /** For each file as it is stored, a mark that any change to it would alter. */
  #marks;
  #writing = Promise.resolve();
  /** @type {Promise<void> | null} */
  #next = null;

  /**
   * @param {PyodideAPI["FS"]} disk
   * @param {Awaited<ReturnType<typeof readHome>>} found
   * @param {(stored: boolean) => void} onOutcome Hears of each attempt to store.
   */
  constructor(disk, { database, files }, onOutcome) {
    this.#disk = disk;
    this.#database = database;
    this.#onOutcome = onOutcome;
    disk.mkdirTree(HOME);
    for (const { path, bytes, modified } of files) {
      disk.mkdirTree(HOME + path.slice(0, path.lastIndexOf("/")));
      disk.writeFile(HOME + path, bytes);
      disk.utime(HOME + path, modified, modified);
    }
    this.#marks = new Map(this.#list(""));
  }

  /**
   * Resolves once all that has been written so far is stored, or has been refused. A refusal does not stop
   * the room, as a full disk does not stop a peer's, and the next call tries again.
   */
  stored() {
    this.#next ??= this.#writing.then(() => {
      this.#next = null;
      return (this.#writing = this.#storeChanges());
    });
    return this.#next;
  }

  async #storeChanges() {
    const marks = new Map(this.#list(""));
    const changed = [...marks.keys()].filter((path) => marks.get(path) !== this.#marks.get(path));
    const removed = [...this.#marks.keys()].filter((path) => !marks.has(path));
    if (!changed.length && !removed.length) return;
    try {
      const transaction = this.#database.transaction(FILES, "readwrite");
      const files = transaction.objectStore(FILES);
      for (const path of removed) files.delete(path);
      for (const path of changed) {
        const modified = this.#disk.stat(HOME + path).mtime.getTime();
        files.put({ path, bytes: this.#disk.readFile(HOME + path), modified });
      }
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = reject;
      });
      this.#marks = marks;
      this.#onOutcome(true);
    } catch {
      this.#onOutcome(false);
    }
  }

  /**
   * A player only appends to a file or replaces it, so every change gives it another size or another inode.
   * @param {string} folder
   * @returns {Generator<[string, string]>}
   */
  *#list(folder) {
    for (const name of this.#disk.readdir(HOME + folder)) {
      if (name === "." || name === "..") continue;
      const path = `${folder}/${name}`;
      const { mode, ino, size, mtime } = this.#disk.stat(HOME + path);
      if (this.#disk.isDir(mode)) yield* this.#list(path);
      else yield [path, `${ino} ${size} ${mtime.getTime()}`];
    }
  }
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
