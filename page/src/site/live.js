// Keeps the list of rooms current while someone is looking at it, and lets the directory sleep otherwise.

const EVERY_MS = 5000;
const FORGOTTEN_MS = 5 * 60 * 1000;
const TIMEOUT_MS = 90 * 1000;

/**
 * The directory's own markup, parsed by the browser. The content policy lets no script parse any.
 * @param {string} url
 * @returns {Promise<HTMLElement | null | undefined>}
 */
function fetchList(url) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "document", timeout: TIMEOUT_MS });
    request.onloadend = () => resolve(request.responseXML?.getElementById("live"));
    request.open("GET", url);
    request.send();
  });
}

/**
 * @param {HTMLElement} section
 * @param {(list: HTMLElement) => void} decorate
 */
export function keepCurrent(section, decorate) {
  const status = /** @type {HTMLElement} */ (section.querySelector("#stale"));
  let shown = "";
  let usedAt = Date.now();
  let running = true;

  /** @param {string} text */
  function say(text) {
    if (status.textContent !== text) status.textContent = text;
  }

  /** @param {HTMLElement} list */
  function show(list) {
    const markup = new XMLSerializer().serializeToString(list);
    if (markup === shown) return;
    shown = markup;
    const focused = section.querySelector(":focus")?.id;
    decorate(list);
    section.querySelector("#live")?.replaceWith(list);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  async function refresh() {
    running = !document.hidden && Date.now() - usedAt < FORGOTTEN_MS;
    if (!running) return say("This list is paused until you come back.");
    const list = await fetchList(section.dataset.source ?? "");
    say(list ? "" : "The directory does not answer, so this list may be out of date.");
    if (list) show(list);
    setTimeout(refresh, EVERY_MS);
  }

  for (const kind of ["visibilitychange", "pointermove", "pointerdown", "keydown", "scroll"]) {
    document.addEventListener(kind, () => {
      usedAt = Date.now();
      if (!running) refresh();
    });
  }
  setTimeout(refresh, EVERY_MS);
}
