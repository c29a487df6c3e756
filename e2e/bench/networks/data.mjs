// Weights and inputs. Each is drawn from its name, so that every process has the same.
import { lengthOf } from '../../library/reference/shapes.mjs';
import { randomData, seeded } from '../random.mjs';

export const BLOCK = 32;
/** A billion weights take too long to draw, so matrices repeat this many blocks. It is prime, so rows differ. */
const POOL = 262_147;

const streamOf = (name) =>
  seeded([...name].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x1000193), 1));

/** Scaled so that activations keep their size from layer to layer. */
export function floats(name, shape) {
  const values = randomData(shape, streamOf(name));
  const isFactor = shape.length === 1 && /(weight|running_var)$/.test(name);
  const scale = shape.length === 1 ? 0.1 : Math.sqrt((3 * shape[0]) / lengthOf(shape));
  for (let i = 0; i < values.length; i++) values[i] = values[i] * scale + (isFactor ? 1 : 0);
  return values;
}

export function tokensOf({ config, batch = 1, count }) {
  const random = streamOf('tokens');
  return Int32Array.from({ length: batch * count }, () => random() * config.vocabulary);
}

/** As [batch, 3, side, side]. Each has its own contrast, which tells them apart after pooling. */
export function imagesOf({ batch, side }) {
  const pixels = randomData([batch, 3, side, side], streamOf('images'));
  return pixels.map((value, i) => value * (1 + (2 * Math.floor(i / (3 * side * side))) / batch));
}

/** The same blocks in two layouts. A weight is its block's scale times (its four bits - 8). */
function drawPool(width) {
  const random = streamOf('blocks');
  const words = new Uint32Array(4 * POOL).map(() => random() * 2 ** 32);
  const nibbles = new Uint8Array(words.buffer);
  const scales = new Float32Array(POOL);
  const gguf = new Uint8Array(18 * POOL);
  // The four bits have a deviation of 4.6, and a scale's significand is about 1.5.
  const exponent = Math.round(-Math.log2(4.6 * 1.5 * Math.sqrt(width)));
  for (let i = 0; i < POOL; i++) {
    const [sign, fraction] = [Math.floor(2 * random()), Math.floor(1024 * random())];
    scales[i] = (1 - 2 * sign) * 2 ** exponent * (1 + fraction / 1024);
    const half = (sign << 15) | ((exponent + 15) << 10) | fraction;
    gguf[18 * i] = half;
    gguf[18 * i + 1] = half >> 8;
    for (let j = 0; j < 16; j++) {
      const [byte, shift] = [16 * i + (j >> 1), 4 * (j & 1)];
      const [low, high] = [(nibbles[byte] >> shift) & 15, (nibbles[byte + 8] >> shift) & 15];
      gguf[18 * i + 2 + j] = low | (high << 4);
    }
  }
  return { nibbles, scales, gguf };
}

/** The blocks of `matrices`, which are [name, rows], one after another. */
function cut(pool, matrices, columns) {
  const unit = pool.length / POOL;
  const lengths = matrices.map(([, rows]) => (rows * columns * unit) / BLOCK);
  const result = new pool.constructor(lengths.reduce((a, b) => a + b));
  let at = 0;
  for (const [i, [name]] of matrices.entries()) {
    const end = at + lengths[i];
    for (let from = unit * Math.floor(streamOf(name)() * POOL); at < end; from = 0) {
      const piece = pool.subarray(from, from + end - at);
      result.set(piece, at);
      at += piece.length;
    }
  }
  return result;
}

/** Matrices in 4 bits, for a network of this width. */
export function quantizedSource({ width }) {
  const { nibbles, scales, gguf } = drawPool(width);
  return {
    /** As the examples' models ask for one. */
    blocks: (name, [rows, columns]) => ({
      format: 'q4_0',
      bytes: cut(gguf, [[name, rows]], columns),
    }),
    /** Matrices that take the same input as one, with the nibbles in order, the low one first. */
    stack: (matrices, columns) => ({
      nibbles: cut(nibbles, matrices, columns),
      scales: cut(scales, matrices, columns),
      rows: matrices.reduce((total, [, rows]) => total + rows, 0),
      columns,
    }),
  };
}
