// What Safari has and JavaScriptCore's shell lacks, as far as the package uses it.

globalThis.console = { log: print, error: printErr };
globalThis.performance ??= { now: () => 1000 * preciseTime() };
globalThis.queueMicrotask ??= (task) => void Promise.resolve().then(task);

// The shell's own timers have no ids.
const { setTimeout: later } = globalThis;
const tasks = [undefined];
globalThis.setTimeout = (task, delay) => {
  const id = tasks.push(task) - 1;
  later(() => tasks[id]?.(), delay);
  return id;
};
globalThis.clearTimeout = (id) => delete tasks[id];

globalThis.TextDecoder = class {
  decode(bytes) {
    const escaped = Array.from(bytes, (byte) => `%${byte.toString(16).padStart(2, '0')}`);
    return decodeURIComponent(escaped.join(''));
  }
};

globalThis.WritableStream = class {
  constructor({ write }) {
    this.write = write;
  }
};

/** It takes one chunk, and finds what run.mjs has inflated by the size at the end of a gzip. */
globalThis.DecompressionStream = class {
  #size;
  writable = {
    getWriter: () => ({
      write: async ({ buffer, length }) => {
        this.#size = new DataView(buffer).getUint32(length - 4, true);
      },
      close() {},
    }),
  };
  readable = { pipeTo: async (sink) => sink.write(readFile(`${this.#size}.bin`, 'binary')) };
};
