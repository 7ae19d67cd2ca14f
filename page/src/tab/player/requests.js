// A tab's requests to its directory.

const CHECK_MS = 1000;
const SLEEP_MS = 5000;

/** @type {Set<AbortController>} */
const underWay = new Set();

/**
 * Follows no redirect, and stops reading a reply once it has more than `maxBytes`.
 * @param {{ url: string, method: string, headers: Record<string, string>, body?: BufferSource }} request
 * @param {number} maxBytes
 */
export function startRequest({ url, ...options }, maxBytes) {
  const controller = new AbortController();
  underWay.add(controller);
  async function exchange() {
    const { signal } = controller;
    const response = await fetch(url, { ...options, signal, redirect: "error", cache: "no-store" });
    const reader = response.body?.getReader();
    const chunks = [];
    for (let size = 0; reader && size <= maxBytes;) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      size += value.length;
    }
    return { status: response.status, body: await new Blob(chunks).arrayBuffer() };
  }
  return {
    reply: exchange(),
    end() {
      underWay.delete(controller);
      controller.abort();
    },
  };
}

/** A long poll that a computer has slept through is dead, and the browser may take a minute to notice. */
export function breakOffRequestsAfterSleep() {
  let checkedAt = Date.now();
  setInterval(() => {
    if (Date.now() - checkedAt > SLEEP_MS) for (const request of underWay) request.abort();
    checkedAt = Date.now();
  }, CHECK_MS);
}
