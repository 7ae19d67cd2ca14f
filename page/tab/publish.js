// Writes all that a hosting tab downloads, compressed, with a manifest: `publish.js ARCHIVES COMPONENT OUTPUT`.
// Each file is named after a hash, so a browser may keep it for good, and a build need not compress it twice.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";
import { build } from "esbuild";

const [archives, component, output] = process.argv.slice(2);

const MANIFEST = "manifest.json";
/** Every install from source waits for this. The next quality takes several times as long, and saves little. */
const BROTLI = { [constants.BROTLI_PARAM_QUALITY]: 6, [constants.BROTLI_PARAM_LGWIN]: 24 };
const PYODIDE_NOTICE = `/*! Holds Pyodide (Mozilla Public License 2.0), which holds CPython (PSF License) and \
Emscripten (MIT License). Its source is at https://github.com/pyodide/pyodide. */`;

async function bundle(entry, banner = "") {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    minify: true,
    target: "es2022",
    banner: { js: banner },
    // tsconfig.json points the name `pyodide` at our types for it.
    tsconfigRaw: {},
    external: ["node:*"],
    write: false,
  });
  return outputFiles[0].contents;
}

async function publish(role, ending, reading, identity) {
  const content = await reading;
  const hash = createHash("sha256")
    .update(JSON.stringify(BROTLI))
    .update(identity ?? content);
  const name = `${role}-${hash.digest("hex").slice(0, 16)}.${ending}`;
  const path = `${output}/${name}.br`;
  if (!existsSync(path)) {
    await writeFile(`${path}.partial`, await promisify(brotliCompress)(content, { params: BROTLI }));
    await rename(`${path}.partial`, path);
  }
  return [role, { name, size: content.length, sent: (await stat(path)).size }];
}

const files = Object.fromEntries(
  await Promise.all([
    // No two builds of the component have the same bytes, but its name is a hash of its source.
    publish("sandbox", "wasm", readFile(component), basename(component)),
    publish("python", "wasm", readFile("node_modules/pyodide/pyodide.asm.wasm")),
    publish("library", "zip", readFile(`${archives}/library.zip`)),
    publish("packages", "zip", readFile(`${archives}/packages.zip`)),
    publish("readers", "zip", readFile(`${archives}/readers.zip`)),
    publish("playerWorker", "js", bundle("src/tab/player/worker.js", PYODIDE_NOTICE)),
    publish("sandboxWorker", "js", bundle("src/tab/sandbox/worker.js")),
  ]),
);

const current = new Set(Object.values(files).map(({ name }) => `${name}.br`));
for (const name of await readdir(output)) if (!current.has(name)) await rm(`${output}/${name}`);
await writeFile(`${output}/${MANIFEST}`, JSON.stringify(files));
