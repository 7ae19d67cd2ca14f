// The memory that a game's worker shares with its player. A game waits for its next request in the middle of
// a call, when its worker can take no message.

const [STATE, LENGTH, LINE, TURNS] = [0, 1, 2, 3];
const [EMPTY, FULL] = [0, 1];
const FIELDS = 4;
const HEADER_BYTES = FIELDS * Int32Array.BYTES_PER_ELEMENT;

export class Mailbox {
  #fields;

  /** @param {number} maxBytes */
  static create(maxBytes) {
    return new Mailbox(new SharedArrayBuffer(HEADER_BYTES, { maxByteLength: HEADER_BYTES + maxBytes }));
  }

  /** @param {SharedArrayBuffer} memory */
  constructor(memory) {
    this.memory = memory;
    this.#fields = new Int32Array(memory, 0, FIELDS);
  }

  /** @param {Uint8Array} request */
  put(request) {
    this.memory.grow(Math.max(this.memory.byteLength, HEADER_BYTES + request.length));
    new Uint8Array(this.memory, HEADER_BYTES, request.length).set(request);
    this.#fields[LENGTH] = request.length;
    Atomics.store(this.#fields, STATE, FULL);
    Atomics.notify(this.#fields, STATE);
  }

  /** Blocks until there is a request. */
  take() {
    while (Atomics.load(this.#fields, STATE) === EMPTY) Atomics.wait(this.#fields, STATE, EMPTY);
    const request = new Uint8Array(this.memory, HEADER_BYTES, this.#fields[LENGTH]).slice();
    Atomics.store(this.#fields, STATE, EMPTY);
    return request;
  }

  /** @param {number} line */
  noteLoop(line) {
    this.#fields[LINE] = line;
    Atomics.add(this.#fields, TURNS, 1);
  }

  /** Returns the line of the loop that has turned last, if any has since this was last asked, or else 0. */
  takeLoop() {
    return Atomics.exchange(this.#fields, TURNS, 0) ? this.#fields[LINE] : 0;
  }
}
