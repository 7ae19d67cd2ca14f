// Runs the page's modules with no browser: each line in is a function and its arguments, and each line out its result.

import { createInterface } from "node:readline";

for (const name of ["connection", "events", "link", "member", "noise", "saved"]) {
  Object.assign(globalThis, await import(`../../matchmaker/web/play/net/${name}.js`));
}
globalThis.crypto ??= (await import("node:crypto")).webcrypto;
globalThis.tcp = await import("node:net");

for await (const line of createInterface({ input: process.stdin })) {
  const [source, ...values] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: (await eval(source)(...values)) ?? null }));
  } catch (error) {
    console.log(JSON.stringify(error instanceof Failure ? { value: { failure: error.code } } : { crash: error.stack }));
  }
}
process.exit();
