// Where halves and 64-bit integers meet other numbers, and integers outgrow a float.
// biome-ignore-all lint/style/useExponentiationOperator: Math.pow is under test.
import { f32, i32, i64, input, kernel, output, u32, u64 } from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { MATH } from '../intrinsics.mjs';
import { INTS, MAX, MIN, pairs, pointwise, range, UINTS } from '../pointwise.mjs';
import { randomOf, wrap } from '../scalars.mjs';

const LONGS = [0n, 1n, -1n, 2n ** 31n, 2n ** 32n + 5n, -(2n ** 40n), 2n ** 63n - 1n, -(2n ** 63n)];
const random = seeded(11);

/** Data only: a constant has no width. */
const typed = (...args) => pointwise(...args)[0];
const sweep = (from, to, f, formula = f) =>
  typed(
    from,
    to,
    range(3000, () => range(2, () => randomOf(from, random))),
    f,
    { formula },
  );

/** Half of them are at or next to a tie between two floats. */
const nearTies = (type) =>
  range(39, (i) => BigInt(i + 1)).flatMap((shift) =>
    pairs([0x1000001n, 0x1000003n, 0x1ffffffn, -0x1000001n], [-1n, 0n, 1n]).map(([top, step]) =>
      wrap(type, (top << shift) + step),
    ),
  );

const refused = (words, ...texts) => ({
  async inspect(gpu) {
    const y = gpu.zeros(f32, 1);
    const signature = { s: i64, u: u64, n: i32, v: f32, y: output(f32) };
    return texts.flatMap((text) => {
      try {
        const body = `({ s, u, n, v, y }, g) => { y[g.id] = ${text}; }`;
        gpu.run(kernel(signature, body), { s: 1n, u: 1n, n: 1, v: 1, y });
        return `${text} is not refused`;
      } catch (error) {
        const isRight = error.code === 'compile' && error.message.split('\n')[0].includes(words);
        return isRight ? [] : `${text}: ${error.message}`;
      }
    });
  },
});

const exactPower = (a, b) => BigInt(a) ** BigInt(b);
// JavaScript leaves open how a power that no double holds is rounded.
const POWERS = pairs([0, 1, -1, 2, 3, -7, 10, 46341, MAX, MIN], range(70)).filter(
  ([a, b]) => Math.abs(a ** b) <= 2 ** 53 || (a === 2 && b < 64),
);

export default {
  'random 64-bit quotients': [i64, u64].map((type) =>
    sweep(type, type, (a, b) => (b === 0n ? 0n : (a / b) ^ ((a % b) * 3n))),
  ),
  'random 64-bit products': [i64, u64].map((type) =>
    sweep(
      type,
      type,
      (a, b, g) => g.mulHi(a, b) ^ (a * b),
      (a, b) => ((a * b) >> 64n) ^ (a * b),
    ),
  ),
  'random 64-bit shifts': [i64, u64].map((type) =>
    sweep(type, type, (a, b) => (a << (b % 70n)) ^ (a >> ((b >> 8n) % 70n))),
  ),
  'a 64-bit integer rounds once to a float': [i64, u64].map((type) =>
    typed(type, f32, nearTies(type), (a, _, g) => g.f32(a)),
  ),
  'a float saturates to 64 bits': [
    [i64, (v, _, g) => g.i64(v)],
    [u64, (v, _, g) => g.u64(v)],
  ].map(([type, f]) =>
    typed(
      f32,
      type,
      range(2000, (i) => (2 * random() - 1) * 2 ** (i % 68)),
      f,
    ),
  ),
  'a whole number of any size becomes a BigInt': typed(
    f32,
    i64,
    [0.5, -0.5, 3e9, -3e9, 1e18, -1e18],
    (v) => BigInt(Math.floor(v)),
  ),
  'a u32 difference becomes a BigInt': typed(u32, i64, pairs(UINTS), (a, b) => BigInt(a - b)),
  'Number(v) indexes and divides': typed(
    i64,
    i32,
    [0n, 7n, -7n, 16777217n, 2n ** 31n - 1n],
    (a) => (Number(a) / 3) | 0,
  ),
  'a 64-bit integer with one of 32 bits': [
    [i32, INTS],
    [u32, UINTS],
  ].map(([type, words]) =>
    typed([i64, type], i64, pairs(LONGS, words), (a, b) => (a * b + (a < b ? b - a : a % b)) ^ b, {
      formula(a, word) {
        const b = BigInt(word);
        return (a * b + (a < b ? b - a : b && a % b)) ^ b;
      },
    }),
  ),
  'a 64-bit integer with a float': typed(
    [i64, f32],
    f32,
    pairs(LONGS, [0.5, -4]),
    (a, b) => a * b,
    {
      formula: (a, b) => Number(a) * b,
    },
  ),
  'an i64 with a u64 gives a u64': typed(
    [i64, u64],
    f32,
    pairs(LONGS, [0n, 2n ** 63n]),
    (a, b, g) => g.f32(a + b),
    { formula: (a, b) => wrap(u64, a + b) },
  ),
  'a 64-bit sum in a loop': typed(i64, i64, pairs(LONGS), (a, b) => {
    let hash = 0xcbf29ce484222325n;
    for (let i = 0n; i < (b & 7n); i++) hash = BigInt.asUintN(64, (hash ^ a) * 0x100000001b3n);
    return hash;
  }),
  'BigInts in a signature': {
    signature: {
      one: -5n,
      list: [2n ** 40n, 3n],
      table: BigInt64Array.of(7n, -(2n ** 63n)),
      y: output(i64),
    },
    args: { y: 2 },
    body({ one, list, table, y }, g) {
      y[g.id] = one * list[g.id] + table[g.id];
    },
  },
  'a 64-bit index': {
    signature: { at: input(i64), x: input(f32), y: output(f32) },
    args: { at: [...LONGS, 2n ** 32n + 1n], x: [1, 2], y: 9 },
    body({ at, x, y }, g) {
      y[g.id] = x[at[g.id]] + 10 * x[g.u64(at[g.id]) + 1n];
    },
  },
  'bitcasts between 64 bits and two words': typed(
    i64,
    u64,
    LONGS,
    (a, _, g) => {
      const words = g.bitcast(g.vec(g.u32, 2), g.bitcast(g.u64, a));
      return g.bitcast(g.i64, g.vec(words.y, words.x));
    },
    { formula: (a) => (a << 32n) | (wrap(u64, a) >> 32n) },
  ),
  'what has no one meaning is refused': [
    refused('is divided with a number', 's / n', 'n / s'),
    refused('never equals a number', 's === n', 's === v'),
    refused('A u64 meets a number that may be negative', 's < u', 's / u', 'u % s', 'u < -1n'),
    refused('A float cannot become i64', 'BigInt(v)'),
    refused(
      'g.bitcast keeps the size',
      ...[
        'g.bitcast(g.f32, s)',
        'g.bitcast(g.i64, n)',
        'g.bitcast(g.f16, n)',
        'g.bitcast(g.u8, n)',
      ],
      'g.bitcast(g.u32, g.f16(v))',
    ),
    refused('The number of bits must be', 'BigInt.asIntN(65, s)', 'BigInt.asIntN(n, s)'),
  ],

  'a small difference of large integers is exact as a float': [
    (a, b) => a - b,
    (a, b) => Math.abs(a - b),
    (a, b) => Math.max(a - b, 0) / 2,
    (a, b) => (a - b) * (a - b),
    (a, b) => (a > b ? a - b : b - a),
  ].flatMap((f) => [i32, u32].map((type) => typed(type, f32, pairs([MAX, MAX - 1, MAX - 3]), f))),
  'saturation and high words of mixed signs are refused': [
    [(a, b, g) => g.addSat(a, b), (a, b) => Math.min(a + b, 2 ** 32 - 1)],
    [(a, b, g) => g.mulHi(a, b), (a, b) => (BigInt(a) * BigInt(b)) >> 32n],
  ].map(([f, formula]) =>
    typed([i32, u32], u32, pairs([1, MAX], UINTS), f, { formula, refused: 'Make both i32' }),
  ),
  'an i32 and a u32 mix by value': [
    (a, b) => a + b,
    (a, b) => a - b,
    (a, b) => Math.min(a, b),
    (a, b) => Math.max(a, b),
    (a, b) => (a & 1 ? a : b),
    (a, b, g) => g.clamp(b, a, 7),
    (a, b, g) => (b ? g.floorMod(a, b) : 0),
    (a, b) => (b ? Math.floor(a / b) : 0),
    (a, b) => (a ? Math.ceil(b / a) : 0),
    (a, b) => (a ? Math.round(b / a) : 0),
  ].map((f) => typed([i32, u32], i64, pairs(INTS, UINTS), f)),
  'a rounded power of integers is exact in its low bits': [
    (a, b) => (a ** b) | 0,
    (a, b) => Math.round(Math.pow(a, b)),
  ].map((f) => typed(i32, i32, POWERS, f, { formula: exactPower })),
  'a rounded power with a negative exponent': pointwise(
    i32,
    i32,
    pairs([1, -1, 2, -3], [-1, -2, -40]),
    (a, b) => Math.floor(a ** b),
  ),
  'whole exponents multiply': typed(
    f32,
    f32,
    pairs([-3, -2, 0.5, 2, 3], range(16)),
    (a, b) => a ** b,
  ),

  'a half with a literal gives a half, and with anything else an f32': [
    [(a, _, g) => g.f16(a) + 0.25, (a) => MATH.f16round(a + 0.25), 2 ** 13],
    [(a, b, g) => g.f16(a) + g.f32(b), (a, b) => a + b],
    [(a, _, g) => g.f16(a) * 131072, (a) => a * 131072],
    [(a, _, g) => g.f16(a) * 2 ** -30, (a) => a * 2 ** -30],
    [(a, _, g) => g.f16(a) + g.id, (a, _, g) => a + g.id],
    [(a, b, g) => g.bf16(a) + g.bf16(b), (a, b, g) => g.bf16(a) + b],
  ].flatMap(([f, formula, ulps]) =>
    pointwise(f32, f32, pairs([1, 2047, -60000], [0.125]), f, { formula, ulps }),
  ),
  'a sum of halves stays a half round a loop': typed(
    f32,
    f32,
    [2048, 4096],
    (a, _, g) => {
      let sum = g.f16(a);
      for (let i = 0; i < a; i++) sum += 0.25;
      return sum;
    },
    { formula: (a) => a },
  ),
};
