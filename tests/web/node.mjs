// Runs the page's modules with no browser: each line in is a function and its arguments, and each line out its result.

import { connect } from "node:net";
import { createInterface } from "node:readline";

globalThis.location = new URL("http://192.168.1.5:4000/j/C431");
for (const name of ["codes", "connection", "events", "handshake", "heirs", "link", "member", "noise", "reconnection", "saved", "spake2"]) {
  Object.assign(globalThis, await import(`../../page/src/net/${name}.js`));
}
Object.assign(globalThis, await import("../../page/src/view.js"));
Object.assign(globalThis, await import("./transcripts.mjs"));
globalThis.fromHex = (text) => Uint8Array.from(Buffer.from(text, "hex"));
globalThis.toHex = (bytes) => Buffer.from(bytes).toString("hex");

/** Runs `work` on a stream to this port of loopback. */
globalThis.overTcp = async (port, work) => {
  const socket = connect(port, "127.0.0.1");
  const chunks = socket[Symbol.asyncIterator]();
  const read = async () => (await chunks.next().catch(() => ({}))).value ?? Promise.reject(unreachable());
  try {
    return await work({ read, write: (bytes) => socket.write(bytes), close: () => socket.end() });
  } finally {
    socket.destroy();
  }
};

for await (const line of createInterface({ input: process.stdin })) {
  const [source, ...values] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: (await eval(source)(...values)) ?? null }));
  } catch (error) {
    console.log(JSON.stringify(error instanceof Failure ? { value: { failure: error.code } } : { crash: error.stack }));
  }
}
process.exit();
