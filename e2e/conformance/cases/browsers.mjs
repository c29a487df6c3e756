// What WGSL allows or defines, and some browser's compiler does not.
import { f32, i32, output, struct, u32, vec } from 'gridloom';
import {
  INTS,
  overSmallInts as over,
  overFewConstants,
  pairs,
  pointwise,
  range,
} from '../pointwise.mjs';

const ints = (f) => pointwise(i32, i32, pairs(INTS), f);
const TABLES = range(3, (k) => range(800, (i) => (i * i + k) % 1009));

// Five launch values of 256 numbers each.
const BLOCK = struct(Object.fromEntries(range(16, (i) => [`f${i}`, vec(f32, 16)])));
const blockOf = (k) =>
  Object.fromEntries(range(16, (i) => [`f${i}`, range(16, (lane) => 256 * k + 16 * i + lane)]));
const NUMBERS = range(5 * 256, (n) => `b${n >> 8}.f${(n >> 4) & 15}[${n & 15}]`);

export default {
  'the lowest integer is no long in Metal': ints((a, b) =>
    a < b ? 1 << 31 : Math.max(a, 1 - 2 ** 31) & (1 << 31),
  ),
  'signed overflow wraps': [
    (a) => +(Math.imul(a, a) < 0),
    (a, b) => +(((a + b) | 0) < a) + 2 * +(((a - b) | 0) < 0),
    (a, b) => +((Math.abs(a) | 0) < 0) + 2 * +((-a | 0) === a) + 4 * +(a << (b & 3) < 0),
  ].flatMap(ints),
  'remainders of negative numbers': [
    ...ints((a, b) => (a % b) | 0),
    ...ints((a, b) => (a % 3) + (-7 % (b | 1)) + (a % -5)),
    ...ints((a, b, g) => g.vec(a, ~a).rem(b | 1).y),
  ],
  // NVIDIA's driver does not take twice as much.
  'more than 8 KiB of arrays in a thread': [
    ...over((a, b, g) => {
      const arrays = [g.array(g.i32, 1024), g.array(g.i32, 256), g.array(g.i32, 1024)];
      arrays.forEach((array, k) => {
        array[a * 50] = k + 1;
      });
      return arrays[0][b * 50] + 10 * arrays[1][b * 50] + 100 * arrays[2][a * 50];
    }),
    ...over((a, b, g) => {
      let total = 0;
      for (let round = 0; round < (a & 3); round++) {
        const [first, second] = [g.array(g.i32, 1100), g.array(g.i32, 1100)];
        total += first[b & 3] + second[a & 3];
        first[round] = 5;
        second[round + 1] = first[b & 3] + 7;
        total += second[a & 3];
      }
      return total;
    }),
    {
      signature: { y: output(i32), tables: TABLES },
      args: { y: 9 },
      body({ y, tables }, g) {
        y[g.id] = tables[0][g.id * 99] + tables[1][g.id * 50] - tables[2][g.id];
      },
    },
  ],
  'arrays that are done with make room': [
    ...overFewConstants((a, b, g) => {
      const count = (k) => {
        const counts = g.array(g.i32, 1000);
        for (let i = 0; i <= a; i++) counts[(i * k) & 3] += k;
        return counts[b & 3];
      };
      const first = a > 1 ? count(1) : 0;
      return g.unroll(7, (k) => count(k + 2)).reduce((sum, n) => sum * 3 + n, first);
    }),
    // `kept` is last named before `passing`, but the loop comes back to it.
    ...over((a, b, g) => {
      const kept = g.array(g.i32, 1100);
      let total = 0;
      for (let round = 0; round < a; round++) {
        total += ++kept[b & 3];
        const passing = g.array(g.i32, 1100);
        passing[round & 3] += 7;
        total += passing[b & 3];
      }
      const after = g.array(g.i32, 1100);
      after[a] = 100;
      return total + after[b & 3];
    }),
  ],
  'a reused array may bound a loop with barriers': {
    signature: { y: output(i32), k: i32 },
    args: { y: 8, k: 2 },
    options: { workgroup: 8 },
    body({ y, k }, g) {
      const through = (value) => {
        const kept = g.array(g.i32, 1100);
        kept[k] = value;
        return kept[k & 3];
      };
      let total = through(g.local);
      const rounds = through(3);
      for (let round = 0; round < rounds; round++) total = g.groupSum(total & 63);
      y[g.id] = total;
    },
    reference: ({ y }) =>
      Object.assign(
        y,
        range(8, () => 256),
      ),
  },
  // An array with constant indices becomes variables. `total` outlives them all.
  'more than 8 KiB of variables': {
    signature: { y: output(i32), lanes: vec(i32, 4) },
    args: { y: 4, lanes: [1, 2, 3, 4] },
    body({ y, lanes }, g) {
      const mix = (seed) => {
        const kept = g.array(g.vec(g.i32, 4), 130);
        kept[0] = lanes.add(seed);
        g.unroll(129, (i) => {
          kept[i + 1] = kept[i].add(kept[i + 1]).add(lanes);
        });
        return kept[129].w & 255;
      };
      let total = 0;
      for (let round = 0; round < g.id; round++) total = mix(mix(mix(mix(total))));
      y[g.id] = total;
    },
  },
  'what HLSL would take for another type, or regroup': [
    (x) => Math.sign(x - 0.4),
    (x) => 3 / Math.atanh(x),
    (x, _, g) => (x < 0.4 ? g.f32(1.5) : 2.5) * (x < 0.6 ? g.f32(0.5) : 4),
  ].flatMap((f) =>
    pointwise(f32, f32, [0.25, 0.5, 0.75], f, { ulps: 2 ** 13, options: { fastMath: true } }),
  ),
  'more than 1,023 launch numbers': {
    signature: { ...Object.fromEntries(range(5, (k) => [`b${k}`, BLOCK])), y: output(f32) },
    args: { ...Object.fromEntries(range(5, (k) => [`b${k}`, blockOf(k)])), y: NUMBERS.length },
    // Each thread picks one, since SwiftShader takes minutes to compile as many stores.
    body: `({ b0, b1, b2, b3, b4, y }, g) => {
      let picked = g.f32(-1);
      ${NUMBERS.map((it, n) => `picked = g.id === ${n} ? ${it} : picked;`).join(' ')}
      y[g.id] = picked;
    }`,
    reference({ y }, g) {
      y[g.id] = g.id;
    },
  },
  'a uniform load of an atomic': {
    signature: { y: output(u32) },
    args: { y: 8 },
    options: { workgroup: 8 },
    body({ y }, g) {
      const count = g.shared(g.u32, 1);
      g.atomicAdd(count, 0, 2);
      y[g.id] = g.uniformLoad(count, 0);
    },
    reference: ({ y }) =>
      Object.assign(
        y,
        range(8, () => 16),
      ),
  },
};
