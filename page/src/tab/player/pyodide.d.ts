// The part of Pyodide that a tab uses. The package's own types need those of Node, and leave out its loader.

declare module "pyodide" {
  export interface Disk {
    mkdirTree(path: string): void;
    readdir(path: string): string[];
    stat(path: string): { mode: number; ino: number; size: number; mtime: Date };
    isDir(mode: number): boolean;
    readFile(path: string): Uint8Array;
    writeFile(path: string, bytes: Uint8Array): void;
    utime(path: string, accessed: number, modified: number): void;
  }

  export interface PyodideAPI {
    FS: Disk;
    unpackArchive(archive: ArrayBuffer, format: "zip", options: { extractDir: string }): void;
    pyimport(name: string): any;
  }

  export function loadPyodide(options: {
    createPyodideModule: unknown;
    indexURL: string;
    stdLibURL: string;
    lockFileContents: object;
    fsInit(disk: Disk): Promise<void>;
    env: Record<string, string>;
  }): Promise<PyodideAPI>;
}

declare module "pyodide/pyodide.asm.mjs";
