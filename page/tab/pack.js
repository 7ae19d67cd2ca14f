// Runs pack.py in Pyodide, whose bytecode a tab needs: `pack.js STANDARD LIBRARIES OUTPUT`. build.py runs this.

import { readFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { loadPyodide } from "pyodide";

const [standard, libraries, output] = process.argv.slice(2);

// This run is short, so only the busiest parts of Python repay the optimising compiler's work.
setFlagsFromString("--wasm-tiering-budget=100000000");

// Node would print the line that threw, and Pyodide's script is a single line.
process.on("uncaughtException", (error) => {
  console.error(error.message);
  process.exit(1);
});

const python = await loadPyodide({
  // From Pyodide's own archive, Python would compile each module twice and keep neither result.
  fsInit: async (disk, { sitePackages }) => {
    disk.mkdir("/standard");
    disk.mount(disk.filesystems.NODEFS, { root: standard }, "/standard");
    // Pyodide turns the cache of bytecode off, and this turns it on again before most of its imports.
    disk.mkdirTree(sitePackages);
    disk.writeFile(`${sitePackages}/sitecustomize.py`, "import sys; sys.dont_write_bytecode = False");
  },
  env: {
    PYTHONPATH: "/standard",
    PYTHONPYCACHEPREFIX: "/tmp/bytecode",
    PYTHONOPTIMIZE: "2",
    // With a fixed seed the archives come out the same each time, so browsers keep them across a redeployment.
    PYTHONHASHSEED: "0",
  },
});
python.mountNodeFS("/source", "..");
python.mountNodeFS("/libraries", libraries);
python.mountNodeFS("/output", output);
python.runPython(await readFile("tab/pack.py", "utf8"));
