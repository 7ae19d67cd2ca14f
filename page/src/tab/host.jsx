// Starts a directory's /host: checks the browser, downloads what it lacks, runs a player in a worker, and hands
// the page over to the same front end as `peer --web` has.

import { render } from "preact";
import { startInTab } from "../start/in-tab.js";
import { download } from "./downloads.js";
import { streamOver } from "./inbox.js";
import { Obstacle, downloadFailed, noHttps, noStorage, notIsolated, stopped, tooOld } from "./obstacles.js";
import { guardRoom, stopAsking, stopResuming, wasHosting } from "./room-guard.js";
import { CannotHost, Downloading, NotStored, OnAPhone, OpenElsewhere, Starting } from "./screens.jsx";
import "./host.css";

/**
 * @import { ComponentChild } from "preact"
 * @import { Offer } from "./downloads.js"
 * @import { PlayerNews, PlayerSetup } from "./player/worker.js"
 */

const HOME_LOCK = "peerlobby.home";
/** After a reload, the page that was here before may hold the lock for a moment more. */
const LOCK_PATIENCE_MS = 1000;
const PHONE = /Android|iPhone|iPad/;

/** @type {Offer} */
const offer = JSON.parse(document.body.dataset.offer ?? "");
/** Behind a proxy, the directory itself may not know by what URL it is reached. */
const directory = location.origin + offer.root;
const page = /** @type {HTMLElement} */ (document.getElementById("page"));
const screens = document.body.appendChild(document.createElement("div"));

/** @param {ComponentChild} screen */
function show(screen) {
  page.hidden = true;
  render(screen, screens);
}

async function host() {
  checkBrowser();
  const resuming = await refusedAs(noStorage, wasHosting);
  if (isPhone() && !resuming) {
    await new Promise((accept) => show(<OnAPhone site={directory} onAccept={() => accept(null)} />));
  }
  show(<Starting resuming={resuming} />);
  await refusedAs(noStorage, lockHome);
  show(<Starting resuming={resuming} />);
  const downloads = await download(offer, (received, total) =>
    show(<Downloading {...{ received, total }} />),
  );
  show(<Starting resuming={resuming} />);

  const channel = new MessageChannel();
  await runPlayer(downloads, channel.port2, () => {
    render(null, screens);
    page.hidden = false;
    startInTab(streamOver(channel.port1), { resume: resuming, onEvent: guardRoom });
  });
}

function checkBrowser() {
  if (!isSecureContext) throw noHttps();
  if (!("locks" in navigator && "WebAssembly" in window && "Tag" in WebAssembly)) throw tooOld();
  if (!crossOriginIsolated) throw notIsolated();
  if (!("grow" in SharedArrayBuffer.prototype)) throw tooOld();
}

/** An iPad says that it is a Mac, but no Mac has a touch screen. */
const isPhone = () =>
  PHONE.test(navigator.userAgent) ||
  (navigator.userAgent.includes("Macintosh") && navigator.maxTouchPoints > 1);

/**
 * Waits to be the only tab that uses the home. The lock also keeps a browser from freezing a hidden tab.
 */
function lockHome() {
  const explain = setTimeout(() => show(<OpenElsewhere />), LOCK_PATIENCE_MS);
  return new Promise((resolve, reject) => {
    navigator.locks.request(HOME_LOCK, () => new Promise(() => resolve(null))).catch(reject);
  }).finally(() => clearTimeout(explain));
}

/**
 * Never returns, but throws the `Obstacle` that has stopped the player.
 * @param {PlayerSetup["downloads"]} downloads
 * @param {MessagePort} port
 * @param {() => void} onStarted
 */
function runPlayer(downloads, port, onStarted) {
  const { lanUrl, files } = offer;
  const worker = new Worker(trusted(files.playerWorker.url), { type: "module" });
  const urls = { sandboxWorker: files.sandboxWorker.url, readers: files.readers.url };
  worker.postMessage(/** @satisfies {PlayerSetup} */ ({ directory, lanUrl, port, downloads, urls }), [port]);
  return new Promise((_, reject) => {
    worker.onerror = (event) => reject(event.message ? stopped(event.message) : downloadFailed());
    worker.onmessage = (/** @type {MessageEvent<PlayerNews>} */ { data: { news, cause = "" } }) => {
      if (news === "started") onStarted();
      else if (news === "no_storage") reject(noStorage());
      else if (news === "too_old") reject(tooOld());
      else if (news === "failed") {
        stopResuming();
        reject(stopped(cause));
      } else render(news === "not_stored" && <NotStored />, screens);
    };
  }).finally(() => worker.terminate());
}

/**
 * The page's policy lets no plain string name a script.
 * @param {string} url
 * @returns {string}
 */
function trusted(url) {
  const types = /** @type {any} */ (window).trustedTypes;
  return types?.createPolicy("player", { createScriptURL: () => url }).createScriptURL("") ?? url;
}

/**
 * @template T
 * @param {() => Obstacle} obstacle
 * @param {() => T} work
 */
async function refusedAs(obstacle, work) {
  try {
    return await work();
  } catch {
    throw obstacle();
  }
}

host().catch((error) => {
  stopAsking();
  show(<CannotHost site={directory} obstacle={error instanceof Obstacle ? error : stopped(String(error))} />);
});
