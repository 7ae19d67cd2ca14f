// Links the sandbox's WebAssembly component, since browsers run only the core modules inside one.
//
// A component is a list of sections: core modules, and instructions for wiring them together. This follows
// the few kinds that componentize-py writes for games/runner/runner.wit, and refuses any other. The general
// tool for the job is jco, whose compilers would more than double the time that an install takes.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/**
 * @typedef {object} RunnerImports All that a game can reach, as runner.wit describes it.
 * @property {(reply: Bytes) => Bytes} exchange
 * @property {(line: number) => void} looping
 */

const HEADER_BYTES = 8;
const PAGE_BYTES = 65536;
const SECTION = { module: 1, instance: 2, memory: 5, alias: 6, function: 8, import: 10, export: 11 };
const CORE_SORT = { function: 0, table: 1, memory: 2, global: 3, tag: 4 };
const OPTION = { utf8: 0, memory: 3, realloc: 4 };
const COMPONENT_FUNCTION = 1;
const HAS_MAXIMUM = 1;

/**
 * Compiles the component once. The result runs one match in a fresh interpreter each time that it is called.
 * @param {Bytes} component
 * @param {number} maxMemoryBytes
 * @returns {Promise<(imports: RunnerImports, request: Bytes) => void>}
 */
export async function compile(component, maxMemoryBytes) {
  const sections = [...readSections(component)];
  const modules = await Promise.all(
    sections
      .filter(({ id }) => id === SECTION.module)
      .map(async ({ body }) => WebAssembly.compile(await withMemoryLimit(body, maxMemoryBytes))),
  );
  return (imports, request) => {
    const linker = new Linker(modules, imports);
    for (const { id, body } of sections) linker.follow(id, new Reader(body));
    linker.exports.run(request);
  };
}

/** Each instruction refers to what earlier ones made by its place in one of these lists. */
class Linker {
  /** @type {Record<string, (text: Bytes) => void>} */ exports = {};
  /** @type {WebAssembly.Exports[]} */ #instances = [];
  /** @type {any[][]} */ #core = Object.values(CORE_SORT).map(() => []);
  /** @type {any[]} */ #functions = [];
  #modules;
  #imports;

  /**
   * @param {WebAssembly.Module[]} modules
   * @param {RunnerImports} imports
   */
  constructor(modules, imports) {
    this.#modules = modules;
    this.#imports = imports;
  }

  /**
   * @param {number} section
   * @param {Reader} reader
   */
  follow(section, reader) {
    const step = {
      [SECTION.import]: this.#import,
      [SECTION.instance]: this.#instantiate,
      [SECTION.alias]: this.#alias,
      [SECTION.function]: this.#adapt,
      [SECTION.export]: this.#export,
    }[section];
    if (step) reader.list(() => step.call(this, reader));
  }

  /** @param {Reader} reader */
  #import(reader) {
    reader.expect(0);
    const name = /** @type {keyof RunnerImports} */ (reader.name());
    reader.expect(COMPONENT_FUNCTION);
    reader.number();
    this.#functions.push(this.#imports[name]);
  }

  /** @param {Reader} reader */
  #instantiate(reader) {
    const isListOfExports = reader.byte();
    if (isListOfExports) {
      const exports = reader.list(() => [reader.name(), this.#core[reader.byte()][reader.number()]]);
      this.#instances.push(Object.fromEntries(exports));
      return;
    }
    const module = this.#modules[reader.number()];
    const imports = reader.list(() => {
      const name = reader.name();
      reader.byte();
      return [name, this.#instances[reader.number()]];
    });
    this.#instances.push(new WebAssembly.Instance(module, Object.fromEntries(imports)).exports);
  }

  /** @param {Reader} reader */
  #alias(reader) {
    reader.expect(0);
    const sort = reader.byte();
    reader.expect(1);
    this.#core[sort].push(this.#instances[reader.number()][reader.name()]);
  }

  /**
   * Makes one of our imports callable from a core module, or the reverse.
   * @param {Reader} reader
   */
  #adapt(reader) {
    const isOurs = reader.byte();
    reader.expect(0);
    const index = reader.number();
    const options = Object.fromEntries(
      reader.list(() => {
        const kind = reader.byte();
        return [kind, kind === OPTION.utf8 ? 0 : reader.number()];
      }),
    );
    const coreFunctions = this.#core[CORE_SORT.function];
    const memory = this.#core[CORE_SORT.memory][options[OPTION.memory]];
    const copyIn = (/** @type {Bytes} */ text) => {
      const start = coreFunctions[options[OPTION.realloc]](0, 0, 1, text.length);
      new Uint8Array(memory.buffer, start, text.length).set(text);
      return [start, text.length];
    };
    if (!isOurs) {
      reader.number();
      this.#functions.push((/** @type {Bytes} */ text) => coreFunctions[index](...copyIn(text)));
    } else if (this.#functions[index] === this.#imports.exchange) {
      /** @type {(start: number, length: number, result: number) => void} */
      const exchange = (start, length, result) => {
        const place = copyIn(this.#imports.exchange(new Uint8Array(memory.buffer, start, length)));
        new Uint32Array(memory.buffer, result, place.length).set(place);
      };
      coreFunctions.push(exchange);
    } else {
      coreFunctions.push(this.#functions[index]);
    }
  }

  /** @param {Reader} reader */
  #export(reader) {
    reader.expect(0);
    const [name, sort, index] = [reader.name(), reader.byte(), reader.number()];
    reader.expect(0);
    if (sort === COMPONENT_FUNCTION) this.#functions.push((this.exports[name] = this.#functions[index]));
  }
}

/**
 * A browser has no limit for one worker's memory, so the limit is written into the module that declares it.
 * @param {Bytes} module
 * @param {number} maxBytes
 */
async function withMemoryLimit(module, maxBytes) {
  const section = [...readSections(module)].find(({ id }) => id === SECTION.memory);
  if (!section) return module;
  const reader = new Reader(section.body);
  reader.expect(1);
  reader.expect(0);
  const body = [1, HAS_MAXIMUM, ...encode(reader.number()), ...encode(Math.floor(maxBytes / PAGE_BYTES))];
  const limited = Uint8Array.of(SECTION.memory, ...encode(body.length), ...body);
  return new Blob([module.subarray(0, section.start), limited, module.subarray(section.end)]).arrayBuffer();
}

/** @param {Bytes} binary A component or a core module. */
function* readSections(binary) {
  const reader = new Reader(binary, HEADER_BYTES);
  while (reader.position < binary.length) {
    yield { start: reader.position, id: reader.byte(), body: reader.bytes(), end: reader.position };
  }
}

/**
 * Writes a number in LEB128: seven bits to a byte, the lowest first.
 * @param {number} number
 * @returns {number[]}
 */
const encode = (number) => (number < 0x80 ? [number] : [0x80 | (number & 0x7f), ...encode(number >>> 7)]);

class Reader {
  static #decoder = new TextDecoder();
  #binary;

  /** @param {Bytes} binary */
  constructor(binary, position = 0) {
    this.#binary = binary;
    this.position = position;
  }

  byte() {
    return this.#binary[this.position++];
  }

  /** @param {number} byte */
  expect(byte) {
    if (this.byte() !== byte) throw new Error("The component has an instruction that cannot be linked here.");
  }

  /** @returns {number} */
  number() {
    const byte = this.byte();
    return byte & 0x80 ? (byte & 0x7f) + 0x80 * this.number() : byte;
  }

  bytes() {
    const length = this.number();
    this.position += length;
    return this.#binary.subarray(this.position - length, this.position);
  }

  name() {
    return Reader.#decoder.decode(this.bytes());
  }

  /**
   * @template T
   * @param {() => T} readItem
   */
  list(readItem) {
    return Array.from({ length: this.number() }, readItem);
  }
}
