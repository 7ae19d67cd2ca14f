// Bundles the page's source into the folder that is named on the command line. build.py runs this.

import { readFile, writeFile } from "node:fs/promises";
import { brotliCompressSync } from "node:zlib";
import { gzipAsync } from "@gfx/zopfli";
import { build } from "esbuild";

const outdir = process.argv[2];

const { metafile } = await build({
  entryPoints: [
    "src/index.html",
    "src/icon.svg",
    "src/main.js",
    "src/own.js",
    "src/site/site.jsx",
    "src/tab/host.jsx",
  ],
  entryNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  external: ["./own.js"],
  format: "esm",
  minify: true,
  target: ["es2022", "safari15"],
  metafile: true,
  outdir,
});

// A player's own page comes only from this machine, where its size does not matter.
for (const path of Object.keys(metafile.outputs).filter((each) => /(?<!\bown)\.(js|css)$/.test(each))) {
  await writeFile(`${path}.br`, brotliCompressSync(await readFile(path)));
}

// A browser takes brotli only over HTTPS, so for guests on the LAN the tighter, slower gzip is worth its time.
for (const path of [`${outdir}/main.js`, `${outdir}/main.css`]) {
  await writeFile(`${path}.gz`, await gzipAsync(await readFile(path), { numiterations: 1 }));
}

// The bundles hold other people's libraries, whose licences must travel with them.
const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const notices = [...libraries].map(async (folder) => `${folder}\n\n${await readFile(`${folder}/LICENSE`)}`);
await writeFile(`${outdir}/LICENSES.txt`, (await Promise.all(notices)).join("\n\n"));
