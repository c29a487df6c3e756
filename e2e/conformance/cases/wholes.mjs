// Whole numbers are exact wherever JavaScript has them so, and a fraction of them is if it goes on as one.
import { f32, i32, input, kernel, output, u32 } from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { INTS, MAX, MIN, pairs, pointwise, range, UINTS } from '../pointwise.mjs';
import { numbersKernel } from './random/numbers.mjs';

const random = seeded(12);
const someWord = () => Math.floor((random() - 0.5) * 2 ** (1 + Math.floor(32 * random())));
const SWEEP = [...pairs(INTS), ...range(400, () => [someWord(), someWord()])];

/** `f` of the rows, as constants too, and of many more words. */
const ofWords = (rows, f, to = i32) => pointwise(i32, to, rows, f, { sweep: SWEEP });
const only = (rows, f, from = i32) => pointwise(from, i32, rows, f);

/**
 * `f` gives any double, whose high, low and fractional bits are each checked.
 */
const asDoubles = (f) =>
  [0, 1, 2].flatMap((part) => {
    const { signature, args, reference, describe } = ofWords([], f)[0];
    const partOf = [
      (v) => Math.floor(v / 2 ** 32) | 0,
      (v) => v | 0,
      (v) => (Math.floor((v % 1) * 2 ** 54) % 1000000007) | 0,
    ][part];
    return {
      signature: { ...signature, f, partOf },
      args,
      describe,
      reference: ({ y }, g) => {
        const own = { y: [] };
        reference(own, g);
        y[g.id] = partOf(own.y[g.id]);
      },
      body: ({ a, b, y, f, partOf }, g) => {
        y[g.id] = partOf(f(a[g.id], b[g.id]));
      },
    };
  });

/** A launch for each `k`, which takes the kernel past what its earlier variants assumed. */
function growing(body, values) {
  return {
    async inspect(gpu) {
      const shared = kernel({ k: i32, y: output(i32) }, body);
      const y = gpu.zeros(i32, 70);
      const recording = gpu.record(() => gpu.run(shared, { k: values[0], y }));
      const wrong = [];
      for (const k of values)
        for (const run of [() => gpu.run(shared, { k, y }), () => recording.replay({ k })]) {
          y.write(new Int32Array(70));
          run();
          const expected = new Int32Array(70);
          for (let id = 0; id < 70; id++) body({ k, y: expected }, { id });
          const actual = await y.read();
          const at = expected.findIndex((value, i) => value !== actual[i]);
          if (at >= 0) wrong.push(`With k = ${k}, y[${at}] is ${actual[at]}, not ${expected[at]}`);
        }
      recording.dispose();
      y.dispose();
      return wrong;
    },
  };
}

function randomCase(seed) {
  const { text, k, n, x, y } = numbersKernel(seed, { hasFloats: false });
  return {
    signature: { k: i32, n: input(i32), x: input(f32), y: output(i32) },
    args: { k, n, x, y: new Int32Array(y.length) },
    options: { workgroup: 4 },
    size: { threads: n.length },
    body: `({ k, n, x, y }, g) => { ${text} }`,
    reference: (arrays) => Object.assign(arrays.y, y),
  };
}

export default {
  'a product that is then divided': ofWords([50000], (i) => Math.floor((i * 44100) / 48000)),
  'a product that is then reduced': [
    ...ofWords([123456789], (s) => (s * 16807) % 2147483647),
    ...ofWords([5, 50, 99], (v) => (v * 2654435761) % 1024),
    ...ofWords([[MAX, 7]], (a, b) => ((a * 31 + b) % 1000000007) + (((a * 4093) % b) | 0)),
    ...pointwise(u32, u32, pairs(UINTS), (a, b) => (a * 1664525 + b) % 2 ** 32),
  ],
  'a product that is then compared': [
    ...ofWords([40000], (d, e) => +(d * d + e * e < 1000 * 1000)),
    ...ofWords([50000], (a, b) => Math.min(a * a, 255) + Math.max(a * b, -7)),
    ...ofWords([46341], (n, m) => Math.sign(n * 65536) + 3 * Math.sign(n * m)),
  ],
  'past 2 ** 53, bits are lost as JavaScript loses them': [
    ...ofWords([1], (v) => (v * 25214903917 + 11) & 65535),
    ...ofWords([MAX], (s) => (s * 1103515245 + 12345) & 0x7fffffff),
    ...ofWords([[MAX, MAX]], (a, b) => (a * b * b - a) % 1000003),
  ],
  'a rounded float': [
    ...only([70, -3.5, 3e9, 1e30, NaN], (v) => (Math.floor(v) * 73856093) % 4093, f32),
    ...only(
      pairs([0.5, -1, 3, 1e10, Infinity, NaN]),
      (u, v) => [1, 2, 3, 4, 5, 6, 7][Math.floor(u) * 2 + Math.floor(v)] ?? -1,
      f32,
    ),
  ],
  'fractions that go on as integers': [
    ...ofWords([512 * 512 * 200 - 1], (i) => Math.floor(i / 512 / 512)),
    ...ofWords([70000001, 70000000], (n) => +Number.isInteger(n / 7)),
    ...ofWords([[49, 49]], (x, w) => Math.floor((x / w) * 256) ^ Math.round(x * 0.1) ^ (w * 0.5)),
    ...only(range(256), (v) => (v * 0.299 + v * 0.587 + v * 0.114) | 0),
    ...ofWords([[3, 10]], (a, b) => +(a / b < 0.3) + 2 * (a < b / 2) + 4 * (a <= Math.sqrt(b))),
    ...only([20895, 27], (first) => {
      let [n, steps] = [first, 0];
      for (; n !== 1 && steps < 999; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
      return steps;
    }),
  ],
  'roots, powers and logarithms that are rounded': [
    ...ofWords([46340 ** 2 - 1, 46340 ** 2], (n) => Math.floor(Math.sqrt(n)) + Math.ceil(n ** 0.5)),
    ...ofWords(
      [2 ** 25 - 1, 2 ** 25 + 1],
      (n) => Math.floor(Math.log2(n)) + Math.ceil(Math.log2(n)),
    ),
    ...ofWords([999999999, 1e9], (n) => Math.floor(Math.log10(n)) | 0),
    ...ofWords([1290 ** 3 - 1, -27], (n) => Math.floor(Math.cbrt(n))),
    ...ofWords([[7, 18]], (a, b) => ((a % 8) ** (b % 19) % 1000003) | 0),
  ],
  'a float quotient or root that is whole is not a step short': [
    ...only(
      range(200, (i) => 41 * i),
      (v) => Math.floor(v / 41),
      f32,
    ),
    ...only(
      range(200, (i) => [7 * (2 * i + 1), 14]),
      (a, b) => Math.round(a / b),
      f32,
    ),
    ...only(
      range(200, (i) => i * i),
      (v) => Math.floor(v ** 0.5) + Math.floor(Math.sqrt(v)),
      f32,
    ),
    ...only(
      range(60, (i) => i * i),
      (v) => Math.floor(v ** 1.5),
      f32,
    ),
    ...only(
      range(60, (i) => i ** 3),
      (v) => Math.floor(Math.cbrt(v)),
      f32,
    ),
    // V8's own `hypot` is a step short for some of these.
    ...pointwise(
      f32,
      i32,
      range(60, (i) => [5 * i, 12 * i]),
      (a, b) => Math.floor(Math.hypot(a, b)),
      { formula: (a, b) => Math.sqrt(a * a + b * b) },
    ),
  ],
  'what is left of a fraction after rounding it': [
    (n) => Math.round(160 * Math.fround((n * 44100) / 48000 - Math.floor((n * 44100) / 48000))),
    (n) => Math.round(100 * Math.fround(n * 0.37 - Math.min(Math.floor(n * 0.37), 2e9))),
    (n) => Math.round(8 * Math.fround(n / 8 - ((n / 8) | 0) + (Math.ceil(n / 4) - n / 4))),
  ].flatMap((f) => only([1, -9, 2880001, 10000001, MAX], f)),
  'logarithms of fractions, and to the base of two': [
    ...only(range(31), (k) => Math.floor(Math.log(1 << k) / Math.LN2)),
    ...only(
      range(31),
      (k) => Math.ceil(Math.log2(2 ** k + 1)) + Math.floor(Math.log10(10 ** (k % 9) - 0.5)),
    ),
  ],
  'a loop over fractions has as many rounds': only([1, 3, 7, 10, 49], (n) => {
    let rounds = 0;
    for (let t = 0; t < n; t += 0.1) rounds += 1;
    for (let t = 1; t > 0; t -= 1 / n) rounds += 1000;
    for (let angle = 0; angle < 2 * Math.PI; angle += Math.PI / n) rounds += 100000;
    return rounds;
  }),
  'an index of rounded floats': only(
    pairs([0.5, -1, 2, 2 ** 32, -(2 ** 32), 1e20, NaN]),
    (u, v) => {
      const [a, b] = [Math.floor(u), Math.floor(v)];
      return ([5, 6, 7][a + b + 1] ?? -1) + 10 * +(a * 3 + 1 < b) + 100 * ((a * 31 + b) & 255);
    },
    f32,
  ),
  'a variable that starts as Infinity': ofWords([1700000050], (t) => {
    let [best, at] = [Infinity, -1];
    for (let i = 0; i < 3; i++) if (t - 20 * i < best) [best, at] = [t - 20 * i, i];
    return at + best;
  }),
  'a loop that accumulates': ofWords([[MAX, 9]], (a, b) => {
    let [sum, squares] = [0, 0];
    for (let i = 0; i < (b & 15); i++) [sum, squares] = [sum + a, squares + (a + i) * b];
    return Math.floor(sum / 1000) ^ (squares % 1000003);
  }),
  'a zero has its sign': only(
    pairs([0, 3, -3]),
    (a, b) => (Math.sign(Math.round(Math.atan2(-a, -1))) + 3 * Math.sign(1 / (a * b))) | 0,
  ),
  'lanes of two types': pointwise([u32, i32], i32, pairs(UINTS, [MIN, 7]), (a, b, g) => {
    const both = g.vec(a, b).mul(g.vec(73856093, 3)).rem(1000003);
    return both.x + both.y;
  }),
  'sums over threads': {
    signature: { x: input(f32), n: input(i32), y: output(i32) },
    args: { x: range(64, (i) => 300 + Math.sin(i)), n: range(64, (i) => MAX - i), y: 64 },
    options: { workgroup: 64 },
    body({ x, n, y }, g) {
      const total = g.groupSum(Math.round(x[g.id] * 65536));
      y[g.id] =
        total + Math.floor(g.groupInclusiveSum(n[g.id]) / 64) + (g.groupMax(n[g.id] * 9) % 7);
    },
    reference({ x, n, y }, g) {
      const sum = (count, f) => range(count, f).reduce((a, b) => a + b);
      const total = sum(64, (i) => Math.round(x[i] * 65536));
      y[g.id] = total + Math.floor(sum(g.id + 1, (i) => n[i]) / 64) + ((MAX * 9) % 7);
    },
  },
  'doubles add and multiply to the bit': [
    ...asDoubles((a, b) => a * 0.1 + b * 1e-3 - (a + b) / 1024),
    ...asDoubles((a, b) => a * b * 1.000001 * 2 ** -9),
  ],
  'doubles divide to the bit': [
    ...asDoubles((a, b) => (a * 1e5) / b / 3),
    ...asDoubles((a, b) => Math.sqrt(a * b) % (b * 0.37)),
    ...asDoubles((a, b) => ((a * 1e-320) / (b * 1e-300)) * 1e25 + ((a * 1e300) / 1e299 - b)),
  ],
  'launch values that outgrow a variant': [
    growing(
      ({ k, y }, g) => {
        y[g.id] = Math.floor((g.id * k * k) / 7) + ((g.id % k) | 0);
      },
      [3, 1000, 70000, MAX, 0, -5, MIN, 3],
    ),
    growing(
      ({ k, y }, g) => {
        y[g.id] = [5, 6, 7, 8, 9][g.id * k + 1] ?? -1;
      },
      [1, 2 ** 26, 2 ** 30, -1],
    ),
  ],
  'Math.fround keeps a compensated sum': only(
    [2 ** 24],
    (first) => {
      let [total, lost] = [first, 0];
      for (let i = 0; i < 1000; i++) {
        const term = Math.fround(1 - lost);
        const next = Math.fround(total + term);
        lost = Math.fround(Math.fround(next - total) - term);
        total = next;
      }
      return total | 0;
    },
    f32,
  ),
  ...Object.fromEntries(
    range(Number(globalThis.process?.env.GRIDLOOM_WHOLES ?? 8), (seed) => [
      `random ${seed}`,
      randomCase(seed),
    ]),
  ),
};
