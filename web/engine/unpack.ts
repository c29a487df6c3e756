// Undoes scripts/pack.mjs, and compiles the wasm.
import interleaver from '../../build/wasm/bindings/interleave.wasm';
import { GridloomError } from '../base/error.js';

const PAGE_BYTES = 65_536;

/** See bindings/unpack/interleave.cpp. */
type Interleaver = {
  memory: WebAssembly.Memory;
  interleave(packed: number, size: number, wasm: number): number;
};

function compile(wasm: Uint8Array<ArrayBuffer>): Promise<WebAssembly.Module> {
  return WebAssembly.compile(wasm).catch((cause: unknown) => {
    const cure =
      "If the page has a Content-Security-Policy, add 'wasm-unsafe-eval' to its script-src.";
    throw new GridloomError('unavailable', `WebAssembly did not compile. ${cure}`, { cause });
  });
}

async function gunzip(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  // A Response would be shorter, but Node takes 50 ms to load it. A gzip ends with its full size.
  const all = new Uint8Array(new DataView(bytes.buffer).getUint32(bytes.length - 4, true));
  const { readable, writable } = new DecompressionStream('gzip');
  const writer = writable.getWriter();
  writer.write(bytes).then(() => writer.close());
  let length = 0;
  const write = (chunk: Uint8Array) => {
    all.set(chunk, length);
    length += chunk.length;
  };
  await readable.pipeTo(new WritableStream({ write }));
  return all;
}

export async function unpack(bytes: Uint8Array<ArrayBuffer>): Promise<WebAssembly.Module> {
  const [module, packed] = await Promise.all([compile(interleaver), gunzip(bytes)]);
  const { memory, interleave } = new WebAssembly.Instance(module).exports as Interleaver;
  const from = PAGE_BYTES * memory.grow(Math.ceil((2 * packed.length) / PAGE_BYTES));
  const to = from + packed.length;
  new Uint8Array(memory.buffer).set(packed, from);
  return compile(new Uint8Array(memory.buffer, to, interleave(from, packed.length, to)));
}
