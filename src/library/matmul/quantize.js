// Weights of `bits` each, packed along k, with a scale for each `block` of a column.
import { stridedLines } from './matmul.js';

export function quantize({ w, values, scales, bits, block }, g) {
  const [k, n] = [w.shape[0], w.shape[1]];
  const [perWord, top] = [32 / bits, 2 ** (bits - 1) - 1];
  const column = g.id % n;
  const begin = ((g.id / n) | 0) * block;
  const end = Math.min(begin + block, k);
  let largest = 0;
  for (let j = begin; j < end; j++) largest = Math.max(largest, Math.abs(w[j * n + column]));
  const scale = largest / top;
  scales[g.id] = scale;
  for (let first = begin; first < end; first += perWord) {
    const levels = g.unroll(perWord, (i) => {
      const level =
        first + i < end && scale > 0 ? g.i32(Math.round(w[(first + i) * n + column] / scale)) : 0;
      return (g.clamp(level, -top, top) & (2 ** bits - 1)) << (i * bits);
    });
    values[((first / perWord) | 0) * n + column] = levels.reduce((a, b) => a | b) >>> 0;
  }
}

export function quantizedLines(operand, start, g) {
  const { scales, depthStride } = operand;
  const [bits, block] = operand.constants;
  const perWord = 32 / bits;
  const words = stridedLines(operand, start);
  const scaleAt = (cursor, j) => scales[cursor + ((j / block) | 0) * depthStride];
  const levelOf = (word, i) => g.f32((word << (32 - bits - i * bits)) >> (32 - bits));
  return {
    cursorOf: words.cursorOf,
    read: (cursor, j) =>
      levelOf(words.read(cursor, j >> Math.log2(perWord)), j & (perWord - 1)) * scaleAt(cursor, j),
    runAt(cursor, place) {
      const [word, scale] = [words.read(cursor, place), scaleAt(cursor, place * perWord)];
      return [{ weights: g.unroll(perWord, (i) => levelOf(word, i) * scale) }];
    },
  };
}
