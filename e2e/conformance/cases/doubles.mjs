// f64 against JavaScript, whose own number it is. Errors count in the steps of a double.
import { f32, f64, fn, i32, i64, input, kernel, output, struct, u32, u64, vec } from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { show } from '../compare.mjs';
import { arithmeticOn, MATH } from '../intrinsics.mjs';
import { pairs, range } from '../pointwise.mjs';
import { saturate } from '../scalars.mjs';

const random = seeded(64);
const below = (n) => Math.floor(random() * n);
const signed = (size) => (below(2) ? size : -size);
const bitsOf = (value) => new BigInt64Array(Float64Array.of(value).buffer)[0];
const anyBits = () => (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32));

/** Bits with runs of ones and zeros, which make ties and long carries. */
function runs() {
  const ones = () => (1n << BigInt(below(65))) - 1n;
  return [anyBits(), anyBits() & ~ones(), anyBits() | ones(), ones() ^ ones() ^ ones()][below(4)];
}
/** The bits of a double whose exponent's field is in this range. */
const within = (low, high) =>
  (runs() & 0xfffffffffffffn) | (BigInt(low + below(high - low + 1) + 2048 * below(2)) << 52n);

// A BigInt stands for a double's bits, since an engine need not keep those of a NaN.
const EDGES = [
  ...[0, 5e-324, 2 ** -1022 - 5e-324, 2 ** -1022, 1e-300, 2 ** -150, 0.1, 0.49999999999999994],
  ...[0.5, 1, 1 + 2 ** -52, 2, 2.5, 3, 710, 2 ** 31, 2 ** 32 + 5, 2 ** 52 - 0.5, 2 ** 53 - 1],
  ...[2 ** 63, 2 ** 64, 2 ** 128 - 2 ** 103, Number.MAX_VALUE, Infinity, NaN],
]
  .flatMap((size) => [size, -size])
  .concat(0x7ff0000000000001n, 0xfffc000000000005n, 0xffffffffffffffffn);

const sweep = (...makers) => makers.flatMap((make) => range(600, make));
const both = (make) => () => [make(), make()];
const PATTERNS = sweep(
  both(anyBits),
  both(() => within(1000, 1090)),
  both(() => within(1022, 1024)),
  both(() => within(0, 3)),
  () => [within(0, 60), within(960, 1080)],
  () => [within(2040, 2047), within(1015, 1030)],
  () => [within(870, 900), within(2044, 2047)],
  () => {
    const a = within(0, 2046);
    return [a, a ^ (runs() >> 12n) ^ (BigInt(below(2)) << 63n)];
  },
  () => {
    const [p, q] = [1 + below(2 ** 26), 1 + below(2 ** 26)];
    return [bitsOf(p * (below(2) ? p : q)) + BigInt(below(3) - 1), p];
  },
);
const spread = (limit) => signed(limit * (random() + random() * 2 ** -32));
const ARGUMENTS = sweep(
  ...[1, 4, 40, 750].map((limit) => () => [spread(limit), spread(below(2) ? 4 : 100)]),
  () => [1 + spread(2 ** -below(50)), spread(2 ** below(60))],
  () => [(below(2 ** below(40)) * Math.PI) / 2, below(20)],
  () => [within(0, 2046), within(1015, 1023)],
  both(anyBits),
);

const G = {
  ...arithmeticOn(),
  ...Object.fromEntries([i32, u32, i64, u64].map((to) => [to.scalar, (v) => saturate(to, v)])),
  f64: Number,
  f32: Math.fround,
};

function stepsBetween(a, b) {
  if (Object.is(a, b)) return 0;
  if (a === b || !Number.isFinite(a) || !Number.isFinite(b)) return Infinity;
  return Math.abs(Number(bitsOf(a) - bitsOf(b)));
}

const differences = (actual, expected, label, steps = 0) =>
  expected.flatMap((wanted, i) =>
    stepsBetween(actual[i], wanted) > steps
      ? [`${label(i)} is ${show(actual[i])}, not ${show(wanted)}`]
      : [],
  );

/** `y[k][i] = functions[k](a[i], b[i], g)`, in one kernel. */
function apply(functions, [first, second], { from = f64, steps = 0 } = {}) {
  const body = ({ a, b, y, functions }, g) => {
    g.unroll(functions.length, (k) => {
      y[k * a.length + g.id] = functions[k](a[g.id], b[g.id], g);
    });
  };
  const { length } = first;
  const label = (i) =>
    `${functions[Math.floor(i / length)]} of ${show(first[i % length])}, ${show(second[i % length])}`;
  return {
    async inspect(gpu) {
      const [a, b] = [first, second].map((data) => gpu.array(data, { type: from }));
      const y = gpu.zeros(f64, length * functions.length);
      const signature = { a: input(from), b: input(from), y: output(f64), functions };
      gpu.run(kernel(signature, body), { a, b, y }, { threads: length });
      const expected = functions.flatMap((f) =>
        range(length, (i) => Number(f(first[i], second[i], G))),
      );
      return differences(await y.read(), expected, label, steps);
    },
  };
}

const columnsOf = (rows) =>
  [0, 1].map((side) => {
    const bits = rows.map((row) => (typeof row[side] === 'bigint' ? row[side] : bitsOf(row[side])));
    return new Float64Array(BigUint64Array.from(bits).buffer);
  });
const [EXACT, ROUNDED] = [PATTERNS, ARGUMENTS].map((rows) => columnsOf([...pairs(EDGES), ...rows]));
const exactly = (...functions) => apply(functions, EXACT);
const nearly = (steps, ...functions) => apply(functions, ROUNDED, { steps });

// The text of a function is all that a kernel sees of it.
const math = (names) =>
  names
    .split(' ')
    .map((name) =>
      Object.assign((a) => Math[name](a), { toString: () => `(a) => Math.${name}(a)` }),
    );

const WORDS = BigUint64Array.from(range(3000, () => runs() >> BigInt(below(2) * below(64))));
const converting = (from, Data) => {
  const data = new Data(WORDS.buffer);
  return apply([(a, _, g) => g.f64(a)], [data, data], { from });
};

/** Each whole base with each power of it that a double holds, and the exponent. */
const POWERS = range(40, (i) => i + 2).flatMap((base) =>
  range(Math.floor(53 / Math.log2(base)), (n) => [base, n, Number(BigInt(base) ** BigInt(n))]),
);

export default {
  arithmetic: exactly(
    ...[(a, b) => a + b, (a, b) => a - b, (a, b) => a * b, (a, b) => a / b, (a, b) => a % b],
    ...math('sqrt'),
  ),
  'nothing is fused or regrouped': exactly(
    ...[(a, b) => a * b + 0.1, (a, b) => b - a * 3, (a, b) => a / 2 + b, (a, b) => a + b - a],
    ...[(a) => a + 0, (a) => a * 0],
  ),
  'signs and rounding': exactly(
    ...[(a, b) => Math.min(a, b), (a, b) => Math.max(a, b), (a) => -a],
    ...math('abs sign floor ceil trunc round'),
  ),
  tests: exactly(
    ...[(a, b) => a < b, (a, b) => a >= b, (a, b) => a === b, (a, b) => (a ? b : 0.1)],
    ...[(a, _, g) => g.isNaN(a), (a, _, g) => g.isInf(a), (a) => Number.isInteger(a)],
  ),
  conversions: [
    exactly(
      ...[(a) => a | 0, (a) => a >>> 0, (a, _, g) => g.i32(a), (a, _, g) => g.u32(a)],
      ...[(a, _, g) => g.f64(g.i64(a)), (a, _, g) => g.f64(g.u64(a)), ...math('fround')],
    ),
    apply(
      [Object.assign((a) => MATH.f16round(a), { toString: () => '(a) => Math.f16round(a)' })],
      columnsOf([...EDGES, ...range(600, () => within(990, 1040))].map((a) => [a, 0])),
    ),
    ...[converting(i32, Int32Array), converting(u32, Uint32Array), converting(f32, Float32Array)],
    ...[converting(i64, BigInt64Array), converting(u64, BigUint64Array)],
  ],
  logarithms: nearly(4, ...math('log log2 log10 log1p')),
  'powers and roots': [
    nearly(4, ...math('exp expm1 cbrt'), (a, _, g) => g.sigmoid(Math.max(a, -700))),
    nearly(
      4,
      (a, b) => Math.hypot(a, b),
      (a, _, g) => g.rsqrt(a),
      (a) => a ** 3,
      (a, b, g) => g.rhypot(a / 2, b / 2),
    ),
    nearly(8, (a, b) => a ** b),
    nearly(32, (a, _, g) => g.erf(a)),
  ],
  trigonometry: [
    nearly(4, ...math('sin cos tan')),
    nearly(4, ...math('asin acos atan'), (a, b) => Math.atan2(a, b)),
  ],
  'hyperbolic functions': [
    nearly(4, ...math('sinh cosh tanh')),
    nearly(4, ...math('asinh acosh atanh')),
  ],

  'whole powers, roots and logarithms are whole': {
    async inspect(gpu) {
      const body = ({ x, y }, g) => {
        const [base, n, power] = x[g.id];
        const log = base === 2 ? Math.log2(power) : base === 10 ? Math.log10(power) : n;
        y[g.id] = g.vec(n === 3 ? Math.cbrt(power) : base, log, base ** n);
      };
      const type = vec(f64, 3);
      const [x, y] = [gpu.array(POWERS, { type }), gpu.zeros(type, POWERS.length)];
      gpu.run(kernel({ x: input(type), y: output(type) }, body), { x, y });
      return differences(
        await y.read(),
        POWERS.flat(),
        (i) => `lane ${i % 3} of ${POWERS[(i / 3) | 0]}`,
      );
    },
  },

  'integers, launch values, vectors and structs keep 53 bits': {
    async inspect(gpu) {
      const Point = struct({ tag: u32, at: vec(f64, 2) });
      const body = ({ step, n, long, p, x, y }, g) => {
        let total = 0;
        for (let i = 0; i < 10; i++) total += step;
        y[0] = total;
        y[1] = n * n;
        y[2] = g.f64(1 / n);
        y[3] = g.f64(long);
        y[4] = p[0].at[1] - p[0].at[0] + p[0].tag;
        y[5] = x[Math.floor(step * 15)] + step;
      };
      const signature = {
        step: f64,
        n: i32,
        long: i64,
        p: input(Point),
        x: input(f32),
        y: output(f64),
      };
      const values = { step: 0.1, n: 90_000_001, long: 2n ** 53n - 1n };
      const plain = { p: [{ tag: 7, at: [0.1, 1e15 + 0.3] }], x: [3, 5], y: [] };
      const y = gpu.zeros(f64, 6);
      const arrays = { p: gpu.array(plain.p, { type: Point }), x: gpu.array(plain.x), y };
      gpu.run(kernel(signature, body), { ...values, ...arrays }, { threads: 1 });
      body({ ...values, ...plain }, G);
      return differences(await y.read(), plain.y, (i) => `y[${i}]`);
    },
  },

  'threads together, and their memory': {
    async inspect(gpu) {
      // Every sum of these is exact, in any order.
      const data = range(96, (i) => signed(2 ** 40 + i + 0.25));
      const body = ({ x, y }, g) => {
        const [shared, own] = [g.shared(g.f64, 96), g.array(g.f64, 5)];
        shared[g.local] = x[g.id];
        g.barrier();
        for (let i = 0; i < 5; i++) own[i] = shared[(g.local + i) % 96];
        const v = x[g.id];
        const isFirst = g.elect();
        [
          own[g.id % 5],
          g.groupInclusiveSum(v),
          g.groupSum(v),
          g.groupMax(v),
          g.groupMin(g.id === 70 ? NaN : v),
          g.subgroupShuffleXor(v, 1),
          g.groupSum(g.subgroupSum(v) * (isFirst ? 1 : 0)),
          g.subgroupInclusiveSum(v) - g.subgroupExclusiveSum(v),
        ].forEach((result, k) => {
          y[96 * k + g.id] = result;
        });
      };
      let total = 0;
      const expected = [
        (_, i) => data[(i + (i % 5)) % 96],
        (value) => (total += value),
        ...[() => total, () => Math.max(...data), () => NaN, (_, i) => data[i ^ 1], () => total],
        (value) => value,
      ].flatMap((f) => data.map(f));
      const [x, y] = [gpu.array(data, { type: f64 }), gpu.zeros(f64, expected.length)];
      const together = kernel({ x: input(f64), y: output(f64) }, body, { workgroup: 96 });
      gpu.run(together, { x, y }, { groups: 1 });
      return differences(
        await y.read(),
        expected,
        (i) => `result ${(i / 96) | 0} of thread ${i % 96}`,
      );
    },
  },

  'a function of a captured number stays a double once that has changed': {
    async inspect(gpu) {
      let angle = 0;
      const turned = fn(
        (v) => v * Math.cos(angle) + Math.sqrt(angle) + angle ** 0.3,
        () => [angle],
      );
      const turn = kernel({ y: output(f64), turned }, ({ y, turned }, g) => {
        y[g.id] = turned(g.f64(1));
      });
      const [y, problems] = [gpu.zeros(f64, 1), []];
      for (angle of [0.3, 0.7, 1e9 + 0.5, 5]) {
        gpu.run(turn, { y });
        const [actual] = await y.read();
        if (!(Math.abs(actual / turned(1) - 1) < 1e-14)) problems.push(`${angle} gives ${actual}`);
      }
      return problems;
    },
  },

  'a loop of many ops keeps every bit': apply(
    [
      (a, b) => {
        let [x, y, n] = [0, 0, 0];
        for (x += a, y += b; n < 60 && x * x + y * y <= 4; n++)
          [x, y] = [x * x - y * y + a, 2 * x * y + b];
        return x + y + n;
      },
    ],
    columnsOf(
      range(256, () => [spread(1e-12) - 0.743643887037151, spread(1e-12) + 0.13182590420533]),
    ),
  ),
};
