// Kernels whose whole numbers pass 32 bits. See measure.mjs for what a row holds.
import { i32, input, output } from '../../../dist/index.js';

const WORD = { make: (random) => 1 + Math.floor((2 ** 31 - 2) * random()), Storage: Int32Array };

/** `y[i] = f(x, i, count)`, against WGSL that gives the same answer. */
const looping = (name, count, f, code) => ({
  name,
  data: WORD,
  length: 2 ** 24,
  values: { count },
  signature: { x: input(i32), y: output(i32), count: i32, f },
  body({ x, y, count, f }, g) {
    y[g.id] = f(x, g.id, count);
  },
  expected: (x, i) => f(x, i, count),
  plain: { x: 'i32', y: 'i32', code: `let count = arrayLength(&y) - N + ${count}; ${code}` },
});

export default [
  looping(
    'modular hash',
    32,
    (x, i, count) => {
      let s = x[i];
      for (let k = 0; k < count; k++) s = (s * 16807) % 2147483647;
      return s;
    },
    // Schrage's method, which suits only some multipliers.
    `var s = x[i];
    for (var k = 0u; k < count; k++) {
      s = 16807 * (s % 127773) - 2836 * (s / 127773);
      s = select(s, s + 2147483647, s < 0);
    }
    y[i] = s;`,
  ),
  looping(
    'accumulating loop',
    32,
    (x, i, count) => {
      let sum = 0;
      for (let k = 0; k < count; k++) sum += x[(i + k) & (x.length - 1)];
      return Math.floor(sum / count);
    },
    `var low = 0u; var high = 0u;
    for (var k = 0u; k < count; k++) {
      let v = u32(x[(i + k) & (N - 1)]);
      low += v & 0xffff;
      high += v >> 16;
    }
    y[i] = i32(((high / count) << 16) + (((high % count) << 16) + low) / count);`,
  ),
];
