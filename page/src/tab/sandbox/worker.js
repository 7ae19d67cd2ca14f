// The worker that holds a tab's sandbox, as games/sandbox/worker.py holds a peer's.
//
// It posts "ready", and then one reply to each request in its mailbox: the runner's bytes, or the reason why
// the game was stopped. The game reaches only the two functions below, and this worker's own content policy
// allows no network.

import { compile } from "./component.js";
import { Mailbox } from "./mailbox.js";

/** @typedef {{ component: Blob, memory: SharedArrayBuffer, memoryBytes: number, replyBytes: number }} Setup */

const NEWLINE = 0x0a;
const STACK_OVERFLOW = /call stack|too much recursion/i;

/** Unwinds the game, because the next match begins or because its reply is too long. */
class Interruption {
  /** @param {Uint8Array<ArrayBuffer> | null} nextMatch */
  constructor(nextMatch) {
    this.nextMatch = nextMatch;
  }
}

/** @param {Setup} setup */
async function serve({ component, memory, memoryBytes, replyBytes }) {
  const play = await compile(new Uint8Array(await component.arrayBuffer()), memoryBytes);
  const mailbox = new Mailbox(memory);
  const imports = {
    exchange(/** @type {Uint8Array} */ reply) {
      if (reply.length > replyBytes) throw new Interruption(null);
      postMessage(reply.slice());
      const request = mailbox.take();
      if (request[0] === NEWLINE) throw new Interruption(request);
      return request;
    },
    looping: (/** @type {number} */ line) => mailbox.noteLoop(line),
  };
  postMessage("ready");
  for (let request = mailbox.take(); ;) {
    try {
      play(imports, request.subarray(1));
      return "crash";
    } catch (thrown) {
      if (!(thrown instanceof Interruption)) return STACK_OVERFLOW.test(String(thrown)) ? "stack" : "crash";
      if (!thrown.nextMatch) return "size";
      request = thrown.nextMatch;
    }
  }
}

onmessage = ({ data }) => serve(data).then((reason) => postMessage(reason), reportError);
