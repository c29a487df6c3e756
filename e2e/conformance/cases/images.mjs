// An index for each axis, and g.sample.
import { f16, f32, i32, inout, input, kernel, output, struct, u8, vec } from 'gridloom';
import { MAX, MIN, pairs, range } from '../pointwise.mjs';
import { differences } from './threads/launch.mjs';

// The last two wrap round to a place in range when multiplied by a width of 4.
const PLACES = pairs([-1, 0, 2, 3, 4, MAX, 2 ** 30, MIN]);
const SPOTS = pairs([-1.3125, -0.0625, 0, 0.125, 0.40625, 0.9375, 1, 2.21875]);

const sampling = (type, [height, width]) => ({
  signature: {
    image: input(type),
    at: input(vec(f32, 2)),
    y: output(type.lanes > 1 ? vec(f32, type.lanes) : f32),
  },
  args: {
    image: range(height * width * type.lanes, (i) => (37 * i * i + 11) % 251),
    at: SPOTS.flat(),
    y: 5 * SPOTS.length,
  },
  shapes: { image: [height, width] },
  size: { threads: SPOTS.length },
  within: 1e-4,
  body({ image, at, y }, g) {
    const [u, v] = at[g.id];
    y[5 * g.id] = g.sample(image, u, v);
    ['clamp', 'repeat', 'mirror', 'zero'].forEach((edge, k) => {
      y[5 * g.id + k + 1] = g.sample(image, u, v, { edge });
    });
  },
});

const copy = kernel({ x: input(f32), y: output(f32) }, ({ x, y }, g) => {
  y.set(g.y, g.x, x.get(g.y, g.x + 1) + 100 * g.sample(x, (g.x + 0.5) / 2, (g.y + 0.5) / 4));
});

export default {
  'get checks each axis': {
    signature: { at: input(vec(i32, 2)), x: input(i32), cube: inout(u8), y: output(vec(i32, 4)) },
    args: {
      at: PLACES.flat(),
      x: range(12, (i) => i + 1),
      cube: range(24, (i) => i + 1),
      y: PLACES.length,
    },
    shapes: { x: [3, 4], cube: [2, 3, 4] },
    body({ at, x, cube, y }, g) {
      const [i, j] = at.get(g.id);
      y[g.id] = g.vec(x.get(i, j), x.get(i + 1, j - 1), cube.get(1, i, j), cube.get(i, 1, j));
    },
  },
  'set checks each axis': {
    signature: { at: input(vec(i32, 2)), y: output(vec(i32, 2)) },
    args: { at: PLACES.flat(), y: 12 },
    shapes: { y: [3, 4] },
    size: { threads: PLACES.length },
    body({ at, y }, g) {
      const [i, j] = at[g.id];
      y.set(i, j, g.vec(g.id, j));
    },
  },
  'get gives a reference, or what ?? sees': {
    signature: { x: input(i32), y: inout(struct({ n: i32, left: i32 })) },
    args: { x: range(6), y: range(6, (n) => ({ n, left: 0 })) },
    shapes: { x: [2, 3], y: [2, 3] },
    size: { threads: [3, 2] },
    body({ x, y }, g) {
      const cell = y.get(g.y, g.x);
      cell.n *= 2;
      cell.left = x.get(g.y, g.x - 1) ?? -9;
      y.get(g.y, g.x + 3).n = 50;
    },
    reference({ x, y }, g) {
      y[g.id] = { n: 2 * g.id, left: g.x > 0 ? x[g.id - 1] : -9 };
    },
  },
  'sample, at each kind of edge': [
    sampling(f32, [3, 5]),
    sampling(vec(u8, 4), [4, 2]),
    sampling(vec(f16, 3), [1, 1]),
  ],
  'views, and the wrong number of axes': {
    async inspect(gpu) {
      const whole = gpu.array(range(8), { shape: [2, 4] });
      const [x, y] = [whole.transpose(), gpu.zeros(f32, [4, 2])];
      gpu.run(copy, { x, y });
      const expected = range(8, (i) => (i & 1 ? 0 : 4 + (i >> 1)) + 100 * (4 * (i & 1) + (i >> 1)));
      const problems = differences(await y.read(), expected, (i) => `y[${i}]`);
      try {
        gpu.run(copy, { x: whole.reshape([8]), y });
        problems.push('An array of one axis was taken');
      } catch (error) {
        if (!/'x'.*ax[ei]s/s.test(error.message)) throw error;
      }
      return problems;
    },
  },
};
