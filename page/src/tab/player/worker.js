// The worker that holds a tab's player: Python, in Pyodide, and what peer/tab/browser.py asks of the browser.
// A worker's timers run on while its page is hidden, so the room does too.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { fingerprintOf, newKeyPair, secureAsHost } from "../../net/noise.js";
import { openRelay } from "../../net/relay.js";
import { Spake2 } from "../../net/spake2.js";
import { streamOver } from "../inbox.js";
import { SandboxPipe } from "../sandbox/pipe.js";
import { HOME, StoredHome, readHome } from "./home.js";
import { breakOffRequestsAfterSleep, startRequest } from "./requests.js";

/** @import { Stream } from "../../net/connection.js" */

/**
 * @typedef {object} PlayerSetup
 * @property {string} directory The directory's URL.
 * @property {string | null} lanUrl Where the local network reaches a directory that runs on this computer.
 * @property {MessagePort} port It carries the lines of the page.
 * @property {Record<"python" | "library" | "packages" | "sandbox", Blob>} downloads
 * @property {Record<"sandboxWorker" | "readers", string>} urls
 */

/** @typedef {{ news: "started" | "stored" | "not_stored" | "no_storage" | "too_old" | "failed", cause?: string }} PlayerNews */

/** Whatever is shown is stored first. This is for changes that show nowhere. */
const STORE_EVERY_MS = 1000;
const DOWNLOAD_MS = 60_000;
const SITE_PACKAGES = "/packages";

const tell = (/** @type {PlayerNews} */ news) => postMessage(news);

/** @param {PlayerSetup} setup */
async function run({ directory, lanUrl, port, downloads, urls }) {
  // Pyodide would wait for ever on a module that this browser cannot compile.
  if (!WebAssembly.validate(await downloads.python.arrayBuffer())) return tell({ news: "too_old" });
  const [found, python] = await Promise.all([readHome().catch(() => null), startPython(downloads)]);
  if (!found) return tell({ news: "no_storage" });
  const home = new StoredHome(python.FS, found, (stored) => tell({ news: stored ? "stored" : "not_stored" }));
  setInterval(() => home.stored(), STORE_EVERY_MS);
  breakOffRequestsAfterSleep();

  const browser = {
    directory,
    lan_url: lanUrl ?? undefined,
    home: HOME,
    page: streamOver(port),
    stored: () => home.stored(),
    start_request: startRequest,
    open_relay: openRelay,
    new_host_key: newHostKey,
    start_exchange: (/** @type {ConstructorParameters<typeof Spake2>} */ ...terms) => new Spake2(...terms),
    start_sandbox: (/** @type {ConstructorParameters<typeof SandboxPipe>[2]} */ limits) =>
      new SandboxPipe(urls.sandboxWorker, downloads.sandbox, limits),
    install_readers: (/** @type {string} */ extractDir) =>
      python.unpackArchive(downloadNow(urls.readers), "zip", { extractDir }),
  };
  const tab = python.pyimport("peer.tab");
  tell({ news: "started" });
  await tab.run(browser);
  throw new Error("The player has ended.");
}

/** @param {PlayerSetup["downloads"]} downloads */
async function startPython(downloads) {
  const python = await loadPyodide({
    createPyodideModule,
    // Pyodide adds its file's name to this URL, and a blob's URL ignores all that follows the #.
    indexURL: `${URL.createObjectURL(downloads.python)}#`,
    stdLibURL: URL.createObjectURL(downloads.library),
    lockFileContents: { info, packages: {} },
    fsInit: async (disk) => disk.mkdirTree(SITE_PACKAGES),
    env: { PYTHONPATH: SITE_PACKAGES, PYTHONDONTWRITEBYTECODE: "1" },
  });
  python.unpackArchive(await downloads.packages.arrayBuffer(), "zip", { extractDir: SITE_PACKAGES });
  return python;
}

function newHostKey() {
  const keyPair = newKeyPair();
  return {
    public: keyPair.publicKey,
    fingerprint: fingerprintOf(keyPair.publicKey),
    secure: (/** @type {Stream} */ stream) => secureAsHost(stream, keyPair),
  };
}

/**
 * Blocks, because Python is in the middle of an import.
 * @param {string} url
 * @returns {ArrayBuffer}
 */
function downloadNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.timeout = DOWNLOAD_MS;
  request.send();
  if (request.status !== 200) throw new Error(`HTTP ${request.status}`);
  return request.response;
}

onmessage = ({ data }) =>
  run(data).catch((error) => {
    console.error(String(error));
    // An error from Python has a `type`, and a whole traceback for its message.
    tell({ news: "failed", cause: error.type ?? String(error) });
  });
