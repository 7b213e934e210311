// Clew's runtime in WebAssembly, through the four functions of its C library.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {() => void} _initialize
 * @property {(size: number) => number} malloc
 * @property {(pointer: number) => void} free
 * @property {(options: number, reply: number) => number} clew_open
 * @property {(story: number, request: number) => number} clew_request
 * @property {(reply: number) => void} clew_free
 */

/** @param {string} base64 */
export function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** @param {string} base64 The runtime, compressed with gzip. */
export async function compileRuntime(base64) {
  const stream = new Blob([decodeBase64(base64)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

/** One story. Once a request has thrown, the runtime may be in any state, so all later ones throw too. */
export class Engine {
  #exports;
  #story;
  #isBroken = false;

  /**
   * @param {WebAssembly.Module} runtime
   * @param {string} options JSON.
   */
  static async open(runtime, options) {
    // Lua's C library links to a clock and to files. No script can reach either.
    const BAD_FILE = 8;
    const wasi = new Proxy({}, { get: () => () => BAD_FILE });
    const instance = await WebAssembly.instantiate(runtime, { wasi_snapshot_preview1: wasi });
    return new Engine(/** @type {Exports} */ (/** @type {unknown} */ (instance.exports)), options);
  }

  /**
   * @param {Exports} exports
   * @param {string} options JSON.
   */
  constructor(exports, options) {
    this.#exports = exports;
    exports._initialize();
    const slot = exports.malloc(4) >>> 0;
    this.#story = this.#withText(options, (text) => exports.clew_open(text, slot));
    this.greeting = this.#takeReply(new DataView(exports.memory.buffer).getUint32(slot, true));
    exports.free(slot);
    if (this.#story === 0) throw new Error(this.greeting.error);
  }

  /** @param {object | string} request An object, or its JSON. */
  request(request) {
    const json = typeof request === "string" ? request : JSON.stringify(request);
    if (this.#isBroken) throw new Error("the story has stopped");
    this.#isBroken = true;
    const reply = this.#withText(json, (text) => this.#exports.clew_request(this.#story, text));
    this.#isBroken = false;
    return this.#takeReply(reply);
  }

  /**
   * @param {string} text
   * @param {(pointer: number) => number} use
   */
  #withText(text, use) {
    const bytes = new TextEncoder().encode(`${text}\0`);
    const pointer = this.#exports.malloc(bytes.length) >>> 0;
    if (pointer === 0) throw new Error("There is not enough memory.");
    new Uint8Array(this.#exports.memory.buffer).set(bytes, pointer);
    const result = use(pointer);
    this.#exports.free(pointer);
    return result >>> 0;
  }

  /**
   * @param {number} pointer
   * @returns {Reply}
   */
  #takeReply(pointer) {
    const memory = new Uint8Array(this.#exports.memory.buffer);
    const text = new TextDecoder().decode(memory.subarray(pointer, memory.indexOf(0, pointer)));
    this.#exports.clew_free(pointer);
    return JSON.parse(text);
  }
}
