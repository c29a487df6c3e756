// Indices that are computed in words, or whose checks are left to the host, are still JavaScript's.
import { f32, i32, input, kernel, output } from 'gridloom';
import { INTS, pairs, range } from '../pointwise.mjs';
import { differences } from './threads/launch.mjs';

const FLOATS = [0, -0, 1.5, -0.5, -1, 6.99, 7, 41, 2 ** 22, 2 ** 24, 2 ** 29, 2 ** 32, 2 ** 60];
const PLACES = pairs([NaN, ...[...FLOATS, Infinity].flatMap((v) => [v, -v])]);

/** Reads a table of 7 × 7 at `indexOf(a, b, n)`, for each pair of numbers. */
const lookUp = (type, rows) => (indexOf) => ({
  signature: { a: input(type), b: input(type), n: i32, x: input(i32), y: output(i32), indexOf },
  args: {
    a: rows.map(([a]) => a),
    b: rows.map(([, b]) => b),
    n: 7,
    x: range(49, (i) => i + 1),
    y: rows.length,
  },
  body: ({ a, b, n, x, y, indexOf }, g) => {
    y[g.id] = x[indexOf(a[g.id], b[g.id], n, g)];
  },
  describe: (_, i) => `${indexOf} of ${rows[i]}`,
});

const SIDE = 256;

/** Launches one kernel on 2¹⁶ threads with each `n`, `shift` and length of `x` in turn. */
const launches = (indexOf) => ({
  async inspect(gpu) {
    const read = kernel(
      { x: input(i32), y: output(i32), n: i32, shift: i32, indexOf },
      ({ x, y, n, shift, indexOf }, g) => {
        y[g.id] = x[indexOf(g.x, g.y, n, shift, g)];
      },
    );
    const problems = [];
    for (const [n, shift, length] of [
      [SIDE, 0, SIDE * SIDE],
      [SIDE, 0, SIDE * SIDE - 1],
      [SIDE, 1, SIDE * SIDE],
      [SIDE, -1, SIDE * SIDE],
      [SIDE + 1, 0, SIDE * SIDE],
    ]) {
      // A view, so that what lies past its ends is not 0.
      const whole = gpu.array(new Int32Array(length + 1024).map((_, i) => i + 1));
      const [x, y] = [whole.slice(512, 512 + length), gpu.zeros(i32, SIDE * SIDE)];
      gpu.run(read, { x, y, n, shift }, { threads: [SIDE, SIDE] });
      const expected = range(SIDE * SIDE, (i) => {
        const index = indexOf(i % SIDE, Math.floor(i / SIDE), n, shift, {
          i32: Math.trunc,
          f32: Math.fround,
        });
        return index >= 0 && index < length ? index + 513 : 0;
      });
      const describe = (i) => `y[${i}] of ${[n, shift, length]}`;
      problems.push(...differences(await y.read(), expected, describe).slice(0, 3));
      for (const array of [whole, x, y]) array.dispose();
    }
    return problems;
  },
});

export default {
  'of floats that are clamped, tested or wrapped': [
    (u, v, n, g) => (Math.floor(g.clamp(v, 0, n - 2)) + 1) * n + Math.floor(g.clamp(u, -1, n)),
    (u, v, n, g) => g.clamp(Math.floor(v) + 1, 0, n - 1) * n + g.clamp(Math.ceil(u) - 1, 0, n),
    (u, v, _, g) => Math.floor(g.clamp(v, -1e9, 1e9)) * 8 + Math.floor(g.clamp(u, -5e9, 5e9)),
    (u, v, n) => ((Math.floor(v) + n) % n) * n + (((Math.floor(u) % n) + n) % n),
    (u, v) => Math.floor(u) % Math.floor(v),
    (u, v, _, g) => g.vec(u, v).floor().y,
    (u, v, n, g) => g.vec(u, v).floor().y * n + g.vec(u, v).floor().x + 1,
    (u, v, n) => {
      const [i, j] = [Math.floor(u), Math.floor(v)];
      return i < 0 || i >= n || j < -1 || j > n ? 48 : j * n + i;
    },
  ].map(lookUp(f32, PLACES)),
  'of words, whose product passes 32 bits': [
    (a) => 2 * a + 1,
    (a, b) => a * 65536 - b,
    (a, b, n) => (a - b) * n + 3,
    (a, b) => -(4 * a) - b - 2 ** 33,
  ].map(lookUp(i32, pairs([...INTS, 2 ** 30, -(2 ** 30) - 1, -65536]))),
  'are checked again once a later launch reaches out of its array': [
    (x, y, n, shift) => y * n + x + shift,
    (x, y, n, shift) => Math.min(Math.max(y + 1, shift), n - 1) * n + ((x + 1) % n),
    (x, y, n, shift, g) =>
      g.i32(Math.floor(Math.min(Math.max(g.f32(x) * 2, shift), n - 1))) + y * n,
    (x, y, n, shift) => (x < n - 1 ? y * n + x + 1 : y * n + shift),
  ].map(launches),
};
