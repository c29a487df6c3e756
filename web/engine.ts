// One instance of the C++ engine. The wasm is inlined, so loading it needs no bundler setting.
import instantiate, { type MainModule } from '../build/wasm/bindings/engine.mjs';
import packed from '../build/wasm/bindings/engine.wasm.gz';
import { type ErrorCode, GridloomError } from './error.js';

let unpacked: Promise<Uint8Array> | undefined;

async function unpack(): Promise<Uint8Array> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  // A Response would be shorter, but Node takes 50 ms to load it. A gzip ends with its full size.
  const wasm = new Uint8Array(new DataView(bytes.buffer).getUint32(bytes.length - 4, true));
  const { readable, writable } = new DecompressionStream('gzip');
  const writer = writable.getWriter();
  writer.write(bytes).then(() => writer.close());
  let length = 0;
  const write = (chunk: Uint8Array) => {
    wasm.set(chunk, length);
    length += chunk.length;
  };
  await readable.pipeTo(new WritableStream({ write }));
  // Emscripten's glue would never settle if compiling failed. The browser keeps this result for it.
  await WebAssembly.compile(wasm).catch((cause: unknown) => {
    const cure =
      "If the page has a Content-Security-Policy, add 'wasm-unsafe-eval' to its script-src.";
    throw new GridloomError('unavailable', `WebAssembly did not compile. ${cure}`, { cause });
  });
  return wasm;
}

export class Engine {
  readonly wasm: MainModule & { host?: object };
  #numbers: Float64Array<ArrayBuffer>;

  private constructor(wasm: MainModule) {
    this.wasm = wasm;
    this.#numbers = wasm.viewNumbers();
  }

  static async load(): Promise<Engine> {
    unpacked ??= unpack();
    return new Engine(await instantiate({ wasm: await unpacked }));
  }

  /** Where lists of numbers cross to and from C++. Do not keep it across a call. */
  get numbers(): Float64Array<ArrayBuffer> {
    // Growing the memory empties its old views.
    if (this.#numbers.length === 0) this.#numbers = this.wasm.viewNumbers();
    return this.#numbers;
  }

  get memory(): ArrayBuffer {
    return this.numbers.buffer;
  }

  /** Passes on the result of a call, or throws the error that a falsy one stands for. */
  check<T>(result: T): T {
    if (result) return result;
    const { code, message, line, column, frame } = this.wasm.takeError();
    const error = new GridloomError(code as ErrorCode, message as string);
    throw line ? Object.assign(error, { line, column, frame }) : error;
  }
}
