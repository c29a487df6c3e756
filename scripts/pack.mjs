// Packs wasm for the download. web/engine/unpack.ts and bindings/unpack undo it.
//
// Opcodes, locals, addresses and constants each have patterns of their own, which gzip misses while
// they are mixed. Sorting them into streams first makes the code 15% smaller.
import { gzipSync } from 'node:zlib';

const CODE_SECTION = 10;
const [FIRST_ACCESS, LAST_ACCESS] = [0x28, 0x3e];

/**
 * For each stream after that of the opcodes, the range of opcodes whose operand it has. Other
 * operands pass for opcodes, which costs a few bytes and loses nothing. bindings/unpack knows how
 * many streams there are.
 *
 * @type {[first: number, last: number][]}
 */
const OPERANDS = [
  [0x0c, 0x0d], // Branches.
  [0x10, 0x10], // Calls.
  [0x20, 0x22], // Locals.
  [FIRST_ACCESS, 0x35], // Loads.
  [0x36, LAST_ACCESS], // Stores.
  [0x41, 0x41], // Constants of 32 bits,
  [0x42, 0x42], // and of 64.
];

/** @param {Buffer} wasm */
function endOfCode(wasm) {
  let at = 8;
  for (let section; section !== CODE_SECTION; ) {
    section = wasm.readUint8(at++);
    let size = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = wasm.readUint8(at++);
      size |= (byte & 127) << shift;
    }
    at += size;
  }
  return at;
}

/**
 * The stream of each opcode's operand, where each stream starts, the streams, and what follows the
 * code.
 *
 * @param {Buffer} wasm
 */
function separate(wasm) {
  const streamOf = Uint8Array.from(
    { length: 256 },
    (_, op) => 1 + OPERANDS.findIndex(([first, last]) => op >= first && op <= last),
  );
  /** @type {number[][]} */
  const streams = [[], ...OPERANDS.map(() => [])];
  let at = 0;
  const moveTo = (/** @type {number} */ stream) => {
    const byte = wasm.readUint8(at++);
    streams[stream]?.push(byte);
    return byte;
  };
  for (const end = endOfCode(wasm); at < end; ) {
    const op = moveTo(0);
    // The alignment, which the opcode all but decides.
    if (op >= FIRST_ACCESS && op <= LAST_ACCESS) moveTo(0);
    const stream = streamOf.at(op);
    if (stream) while (moveTo(stream) > 127);
  }
  const starts = new Uint32Array(streams.length + 1);
  let start = streamOf.length + starts.byteLength;
  starts.set([start, ...streams.map(({ length }) => (start += length))]);
  return Buffer.concat([
    streamOf,
    new Uint8Array(starts.buffer),
    ...streams.map((stream) => Uint8Array.from(stream)),
    wasm.subarray(at),
  ]);
}

/**
 * @param {Buffer} wasm
 * @param {boolean} isTight Zopfli's gzip is 7% smaller than zlib's, and takes seconds.
 */
export async function pack(wasm, isTight) {
  if (!isTight) return gzipSync(separate(wasm));
  const { gzipAsync } = await import('@gfx/zopfli');
  return gzipAsync(separate(wasm), { numiterations: 5, blocksplittingmax: 0 });
}
