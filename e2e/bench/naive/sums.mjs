// Sums by groups, through atomics. See rows.mjs.
import { f32, i32, inout, input } from '../../../dist/index.js';

const sumsOf = (type, Values, groups) => ({
  name: `${type} sums in ${groups} groups`,
  sizes: [2 ** 24, 2 ** 12],
  isLine: true,
  signature: { keys: input(i32), values: input(type), y: inout(type) },
  data: (n, random) => ({
    keys: new Int32Array(n).map(() => groups * random()),
    // Whole, so that their order makes no difference.
    values: new Values(n).map(() => Math.floor(3 * random())),
    y: new Values(groups),
  }),
  body({ keys, values, y }, g) {
    g.atomicAdd(y, keys[g.id], values[g.id]);
  },
  reference({ keys, values }) {
    const y = new Float64Array(groups);
    for (let i = 0; i < keys.length; i++) y[keys[i]] += values[i];
    return y;
  },
});

export default [4, 1000, 100000].flatMap((groups) => [
  sumsOf(f32, Float32Array, groups),
  sumsOf(i32, Int32Array, groups),
]);
