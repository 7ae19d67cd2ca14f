// Carries JSON lines over a WebSocket, with pings to tell a quiet host from a dead one.

const MAX_LINE = 4 * 1024 * 1024;
const SILENCE_MS = 8000;
/** A peer takes no larger message, and a file that a host hands in may be larger. */
const MAX_MESSAGE_BYTES = 1024 * 1024;
const PROBE_MS = 1500;

/** Says why something cannot be done, with a stable code, and a sentence for a person. */
export class Failure extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {{command?: string, link?: string}} offers Other ways into the room.
   */
  constructor(code, message, offers = {}) {
    super(message);
    this.code = code;
    this.offers = offers;
  }
}

/**
 * @typedef {object} Stream Bytes, cut anywhere.
 * @property {() => Promise<Uint8Array>} read Throws a `Failure` at the end.
 * @property {(bytes: Uint8Array<ArrayBuffer>) => void} write
 * @property {() => void} close
 */

export const unreachable = (who = "The host") =>
  new Failure(
    "host_unreachable",
    `${who} does not answer. Check your connection, and that the room is still open.`,
  );

/** A socket is opened only after its site has answered a request, so one that never opens was stopped on the way. */
const refused = () =>
  new Failure(
    "socket_refused",
    "The room is there, but its connection is being blocked. In Safari, turn iCloud Private Relay off, or choose " +
      "“Show IP Address” in the page’s menu. Otherwise try another browser, or another network.",
  );

/**
 * @param {string} url
 * @param {string[]} protocols
 * @param {(event: CloseEvent) => Failure} explain
 * @param {(text: string) => void} onText
 * @returns {Stream}
 */
export function openSocket(url, protocols = [], explain = () => unreachable(), onText = () => {}) {
  const socket = new WebSocket(url.replace(/^http/, "ws"), protocols);
  socket.binaryType = "arraybuffer";
  /** @type {Uint8Array[]} */
  const arrived = [];
  /** @type {Uint8Array<ArrayBuffer>[]} */
  const unsent = [];
  /** @type {Failure | undefined} */
  let ended;
  let opened = false;
  let wake = () => {};
  /** @param {Failure} failure */
  const end = (failure) => {
    ended ??= opened ? failure : refused();
    wake();
  };
  socket.onopen = () => {
    opened = true;
    for (const bytes of unsent.splice(0)) socket.send(bytes);
  };
  socket.onclose = (event) => end(explain(event));
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") return onText(data);
    arrived.push(new Uint8Array(data));
    wake();
  };
  return {
    async read() {
      while (!arrived.length && !ended) await new Promise((resolve) => (wake = () => resolve(null)));
      return arrived.shift() ?? Promise.reject(ended);
    },
    write(bytes) {
      for (let start = 0; start < bytes.length; start += MAX_MESSAGE_BYTES) {
        const piece = bytes.subarray(start, start + MAX_MESSAGE_BYTES);
        if (socket.readyState === WebSocket.CONNECTING) unsent.push(piece);
        else if (socket.readyState === WebSocket.OPEN) socket.send(piece);
      }
    },
    close() {
      socket.close();
      end(unreachable()); // On a dead network, the browser's own `close` event takes a minute.
    },
  };
}

export class Connection {
  #stream;
  #patient;
  #decoder = new TextDecoder();
  /** @type {string[]} */ #lines = [];
  #partial = "";
  #heardAt = Date.now();
  #timer = 0;

  /**
   * @param {Stream} stream
   * @param {boolean} patient Whether the other side may stay silent.
   */
  constructor(stream, patient = false) {
    this.#stream = stream;
    this.#patient = patient;
    this.#closeAfter(SILENCE_MS);
  }

  /** @param {object} message */
  send(message) {
    // Half of a surrogate pair, as a cut emoji leaves, would make the whole line unreadable.
    const mend = (/** @type {string} */ _, /** @type {unknown} */ value) =>
      typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value;
    this.#stream.write(new TextEncoder().encode(`${JSON.stringify(message, mend)}\n`));
  }

  /**
   * Returns the next object that is not a ping, and throws a `Failure` at the end.
   * @returns {Promise<any>}
   */
  async receive() {
    for (;;) {
      const message = parse(await this.#line());
      // A ping is answered on arrival, since a hidden tab's timers are slowed.
      if (Number.isInteger(message?.ping)) this.send({ pong: message.ping });
      else if (message && !message.pong) return message;
    }
  }

  /** Yields what `receive` returns, and stops at the end, whatever its cause. */
  async *messages() {
    for (;;) {
      const message = await this.receive().catch(() => null);
      if (!message) return;
      yield message;
    }
  }

  /** A phone's socket dies without a word while it sleeps. This finds out quickly whether it has. */
  probe() {
    if (Date.now() - this.#heardAt > SILENCE_MS) return this.close();
    this.send({ ping: 1 });
    this.#closeAfter(PROBE_MS);
  }

  close() {
    clearTimeout(this.#timer);
    this.#stream.close();
  }

  async #line() {
    while (!this.#lines.length) {
      const lines = this.#decoder.decode(await this.#stream.read(), { stream: true }).split("\n");
      this.#heardAt = Date.now();
      this.#closeAfter(SILENCE_MS);
      lines[0] = this.#partial + lines[0];
      this.#partial = lines.pop() ?? "";
      this.#lines = lines;
      if (this.#partial.length > MAX_LINE)
        throw new Failure("bad_message", "The host sent a line that is too long.");
    }
    return this.#lines.shift() ?? "";
  }

  /** @param {number} silence */
  #closeAfter(silence) {
    clearTimeout(this.#timer);
    if (!this.#patient) this.#timer = setTimeout(() => this.close(), silence);
  }
}

/**
 * @param {string | null} json
 * @returns {any} Null if it is not JSON.
 */
export function parse(json) {
  try {
    return JSON.parse(json ?? "");
  } catch {
    return null;
  }
}
