// The tensors of a file, read one at a time.
import { damaged } from './folder.js';

/**
 * @typedef {{ format: string, shape: number[], start: number }} Entry `start` is a byte of the file.
 * @typedef {ReturnType<typeof tensorsIn>} FileTensors
 */

/** @type {Record<string, [values: number, bytes: number]>} The size of a block of each format. */
const BLOCKS = {
  f32: [1, 4],
  f16: [1, 2],
  bf16: [1, 2],
  q8_0: [32, 34],
  q4_0: [32, 18],
  q4_k: [256, 144],
  q5_k: [256, 176],
  q6_k: [256, 210],
};

/**
 * @param {Blob} file
 * @param {string} fileName
 * @param {Map<string, Entry>} entries
 * @param {import('./folder.js').Progress} [onProgress]
 */
export function tensorsIn(file, fileName, entries, onProgress) {
  const end = Math.max(0, ...Array.from(entries.values(), (entry) => endOf(entry)));
  if (end > file.size) throw damaged(fileName, `it has ${file.size} bytes, and needs ${end}`);
  const unread = new Set(entries.keys());
  let done = 0;

  /** @type {import('../tensors.js').Tensors['blocks']} */
  async function blocks(name, shape) {
    const entry = entries.get(name);
    if (!entry) throw new Error(`${fileName} has no tensor ${name}.`);
    if (!Object.hasOwn(BLOCKS, entry.format))
      throw new Error(
        `${name} in ${fileName} has the format ${entry.format}, which is not supported. ` +
          `Use a file with only ${Object.keys(BLOCKS).join(', ')}.`,
      );
    if (entry.shape.join() !== shape.join())
      throw new Error(
        `${name} in ${fileName} is [${entry.shape}], but the model's settings ask for [${shape}].`,
      );
    const bytes = new Uint8Array(await file.slice(entry.start, endOf(entry)).arrayBuffer());
    unread.delete(name);
    done += bytes.length;
    onProgress?.(`Loading ${fileName}`, done, file.size);
    return {
      format: /** @type {import('../tensors.js').Blocks['format']} */ (entry.format),
      bytes,
    };
  }

  /** @type {import('../tensors.js').Tensors['floats']} */
  async function floats(name, shape) {
    const { format, bytes } = await blocks(name, shape);
    if (format === 'f32') return new Float32Array(bytes.buffer);
    if (format === 'f16') return Float32Array.from(new Uint16Array(bytes.buffer), fromHalf);
    if (format === 'bf16')
      return new Float32Array(
        Uint32Array.from(new Uint16Array(bytes.buffer), (v) => v << 16).buffer,
      );
    throw new Error(`${name} in ${fileName} is ${format}, but has to be f32, f16 or bf16.`);
  }

  /**
   * A model that left out one of its tensors, such as a bias, would give wrong answers.
   * @param {RegExp} [harmless] The names of those that play no part in the result
   */
  function checkAllRead(harmless) {
    const name = [...unread].find((name) => !harmless?.test(name));
    if (name) throw new Error(`${fileName} has the tensor ${name}, which is not supported.`);
  }

  return {
    blocks,
    floats,
    checkAllRead,
    shapeOf: (/** @type {string} */ name) => entries.get(name)?.shape,
  };
}

/** @param {Entry} entry */
function endOf({ format, shape, start }) {
  const [values, bytes] = Object.hasOwn(BLOCKS, format) ? BLOCKS[format] : [1, 0];
  return start + (shape.reduce((a, b) => a * b, 1) / values) * bytes;
}

/** @param {number} bits */
function fromHalf(bits) {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}
