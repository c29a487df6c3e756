// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { bool, f32, i32, input, output, u32 } from 'gridloom';
import { INTS, MAX, MIN, pairs, pointwise, range, UINTS } from '../pointwise.mjs';

const FLOATS = [0, 0.5, -0.5, 1, 1.5, -2.5, 3, 7.25, -1000.75, 1e10];
const HUGE = [2147483520, 2 ** 31, -(2 ** 31), -3e9, 4294967040, 2 ** 32, 5e9, 1e20, -1e30];
const SPECIAL = [-0, Infinity, -Infinity, NaN];
const ANY = [...FLOATS, ...HUGE, ...SPECIAL];
const NONZERO = INTS.filter(Boolean);

const ints = (f, options) => pointwise(i32, i32, pairs(INTS), f, options);
const uints = (f, options) => pointwise(u32, u32, pairs(UINTS), f, options);
const comparisons = (a, b) =>
  (a < b) |
  ((a <= b) << 1) |
  ((a > b) << 2) |
  ((a >= b) << 3) |
  ((a === b) << 4) |
  ((a !== b) << 5);
const highWord = (a, b) => Number((BigInt(a) * BigInt(b)) >> 32n);
const onesIn = (a) => (a >>> 0).toString(2).replaceAll('0', '').length;

/** Data only: a constant has no type to say how `f` saturates. */
const typed = (cases) => cases[0];

export default {
  'float literals keep their bits': {
    signature: { y: output(f32) },
    args: { y: 7 },
    size: { threads: 1 },
    hasSignedZeros: true,
    body({ y }) {
      y[0] = -Infinity;
      y[1] = Infinity;
      y[2] = NaN;
      y[3] = -0;
      y[4] = 3.4028234663852886e38;
      y[5] = 1.1754943508222875e-38;
      y[6] = 1e39;
    },
  },
  'integer literals keep their bits': {
    signature: { y: output(i32), z: output(u32) },
    args: { y: 3, z: 3 },
    size: { threads: 1 },
    body({ y, z }) {
      y[0] = -2147483648;
      y[1] = 0x7fffffff;
      y[2] = 0xdeadbeef;
      z[0] = 4294967295;
      z[1] = -1;
      z[2] = 0b101 + 0o17 + 1_000;
    },
  },
  'values passed at launch': {
    signature: { a: f32, b: i32, c: u32, on: bool, off: bool, y: output(f32), z: output(u32) },
    args: { a: -Infinity, b: MIN, c: 4294967295, on: true, off: false, y: 3, z: 1 },
    size: { threads: 1 },
    body({ a, b, c, on, off, y, z }) {
      y[0] = a;
      y[1] = b;
      y[2] = on && !off ? 1 : 2;
      z[0] = c;
    },
  },
  'minus a negative': pointwise(f32, f32, [1, 2], (x) => x - -0.95, { ulps: 1 }),
  'double negation': pointwise(f32, f32, FLOATS, (x) => -(-x)),
  'float arithmetic': pointwise(
    f32,
    f32,
    pairs([0.5, -2.5, 3], [4, 0.25]),
    (a, b) => a - (b - a) * (a + b) - a / (b * 2),
    { ulps: 3 },
  ),

  'a whole literal that is fed fractions is a float': pointwise(f32, f32, [0.5], (x) => {
    let s = 0.0;
    for (let i = 0; i < 4; i++) s += x;
    return s;
  }),
  'a whole literal that is only used as a float does not wrap': pointwise(
    i32,
    f32,
    [3, 31, 32, 100],
    (n) => {
      let v = 1;
      for (let i = 0; i < n; i++) v *= 2;
      return v;
    },
  ),
  'each assignment has its own type': pointwise(i32, i32, [3, 16777217], (a) => {
    let v = 0.5;
    v = a;
    return v;
  }),
  'a variable widens where paths merge': pointwise(i32, f32, [-3, 4], (a) => {
    let v = a;
    if (a > 0) v = a / 8;
    return v;
  }),
  'ids are signed': {
    signature: { x: input(f32), y: output(i32) },
    args: { x: [1, 2], y: 4 },
    body({ x, y }, g) {
      y[g.id] = (g.id - 1 < 0 ? 10 : 20) + (x.length - 3 < 0 ? 1 : 2);
    },
  },

  'integer sums wrap when stored': ints((a, b) => a + b),
  'integer differences wrap when stored': ints((a, b) => a - b),
  'integer negation': ints((a) => -a),
  'unsigned negation': uints((a) => -a),
  'Math.imul': ints((a, b) => Math.imul(a, b)),
  'integer products round and wrap when stored': ints((a, b) => a * b),
  'integer products that become floats do not wrap': pointwise(
    i32,
    f32,
    NONZERO,
    (i) => 1 / (i * i),
    { ulps: 4 },
  ),
  'integer sums that become floats do not wrap': pointwise(
    i32,
    f32,
    [
      [MAX, MAX],
      [MIN, MIN],
      [3, 4],
    ],
    (a, b) => (a + b) * 0.5,
  ),
  'and, or, xor, not': ints((a, b) => (a & b) + (a | ~b) - (a ^ b)),
  'shift left': ints((a, b) => a << b),
  'shift right': ints((a, b) => a >> b),
  'unsigned shift right': pointwise(i32, f32, pairs(INTS), (a, b) => a >>> b),
  'bit operators give i32': pointwise(u32, f32, UINTS, (a) => a | 0),
  'i32 comparisons': ints(comparisons),
  'u32 comparisons': uints(comparisons),
  'i32 and u32 compare by value': pointwise([i32, u32], i32, pairs(INTS, UINTS), comparisons),
  'float comparisons': pointwise(
    f32,
    i32,
    pairs([...FLOATS, -0, Infinity, -Infinity]),
    comparisons,
  ),
  'comparisons with NaN': pointwise(f32, i32, pairs([NaN, 1]), comparisons),
  'a u32 difference compares by value': uints((a, b) => (a - b < 0 ? 1 : 0)),
  'a u32 difference as a float': pointwise(u32, f32, pairs([0, 3, 10, 65536]), (a, b) => a - b),
  'a u32 difference divided': pointwise(u32, i32, pairs(UINTS), (a, b) => ((a - b) / 3) | 0),
  'integer min, max and abs': ints((a, b) => Math.min(a, b) ^ Math.max(a, b, 2) ^ Math.abs(a)),
  'integer sign': ints((a) => Math.sign(a)),

  'g.i32 saturates': pointwise(f32, i32, ANY, (v, _, g) => g.i32(v)),
  'g.u32 saturates': pointwise(f32, u32, ANY, (v, _, g) => g.u32(v)),
  'g.i32 of a u32': pointwise(u32, i32, UINTS, (v, _, g) => g.i32(v)),
  'g.u32 of an i32': pointwise(i32, u32, INTS, (v, _, g) => g.u32(v)),
  'g.f32 of an integer': pointwise(i32, f32, INTS, (v, _, g) => g.f32(v)),
  'v | 0 wraps': pointwise(f32, i32, ANY, (v) => v | 0),
  'v >>> 0 wraps': pointwise(f32, u32, ANY, (v) => v >>> 0),
  'Math.floor stays a float': pointwise(f32, f32, ANY, (v) => Math.floor(v) * 2),
  'Math.floor becomes an integer': pointwise(f32, i32, FLOATS, (v) => Math.floor(v) & 0xff),
  'Math.floor is converted before index arithmetic': {
    signature: { x: input(f32), base: i32, y: output(f32) },
    args: { x: [2.5, 0.5, -0.5, 1e20], base: 16777217, y: 4 },
    body({ x, base, y }, g) {
      y[g.id] = x[Math.floor(x[g.id]) + base - 16777216];
    },
  },

  'integers divide to a float': pointwise(i32, f32, pairs(INTS, NONZERO), (a, b) => a / b, {
    ulps: 4,
  }),
  '(a / b) | 0 is exact': ints((a, b) => (a / b) | 0),
  '(a / b) >>> 0 is exact': uints((a, b) => (a / b) >>> 0),
  'Math.trunc(a / b) is exact': ints((a, b) => Math.trunc(a / b)),
  'Math.floor(a / b) is exact': ints((a, b) => Math.floor(a / b)),
  'Math.ceil(a / b) is exact': ints((a, b) => Math.ceil(a / b)),
  'Math.round(a / b) is exact': ints((a, b) => Math.round(a / b)),
  'division by constants': ints(
    (a) => ((a / 4) | 0) ^ Math.floor(a / 8) ^ (a % 16) ^ ((a / -3) | 0),
  ),
  'i32 remainder': ints((a, b) => a % b),
  'u32 remainder': uints((a, b) => a % b),
  'mixed remainder': pointwise([i32, u32], i32, pairs(INTS, UINTS), (a, b) => a % b),
  'floored modulus': pointwise(i32, i32, pairs([-7, 7, 0], [3, 10]), (a, b) => ((a % b) + b) % b),
  'g.floorMod': pointwise(i32, i32, pairs([-7, 7, MIN, MAX], [3, -3, MIN, MAX]), (a, b, g) =>
    g.floorMod(a, b),
  ),
  'powers are exact': pointwise(
    f32,
    f32,
    [
      [-2000, 2],
      [-2, 3],
      [0, 0],
      [2, -2],
      [10, 7],
    ],
    (a, b) => a ** b,
  ),
  'constant powers': pointwise(f32, f32, [-2000, -2, 0, 0.5], (a) => a ** 2 + a ** 0),

  '&& gives an operand': pointwise(f32, f32, pairs([0, 2.5, NaN]), (a, b) => a && b),
  '|| gives an operand': pointwise(f32, f32, pairs([0, 2.5, NaN]), (a, b) => a || b),
  truthiness: pointwise(f32, i32, ANY, (a) => (a ? 1 : 0) + (!a ? 2 : 0)),
  'bools count as numbers': ints((a, b) => (a > b) - (a < b) + 2 * +(a > 0 !== b > 0)),
  'compound assignment': ints((a, b) => {
    a ^= b;
    a <<= 3;
    a |= 5;
    a %= 1001;
    a -= b & 7;
    a >>= 1;
    a &&= a + 1;
    a ||= 9;
    return a++ + ++a - a--;
  }),
  'NaN is replaced by g.isNaN': pointwise(f32, f32, [NaN, 1, NaN, 2], (v, _, g) =>
    g.isNaN(v) ? 0 : v,
  ),
  'NaN is replaced by v !== v': pointwise(f32, f32, [NaN, 1, NaN, 2], (v) => (v !== v ? 0 : v)),
  'a maximum keeps a NaN, and a search finds it': {
    signature: { x: input(f32), y: output(f32) },
    args: { x: [1, NaN, 3], y: 2 },
    body({ x, y }, g) {
      let [most, at] = [-Infinity, 0];
      for (let i = 0; i < x.length; i++) {
        if (!g.isNaN(most) && !(x[i] <= most)) at = i;
        most = Math.max(most, x[i]);
      }
      y[g.id] = g.id ? at : most;
    },
  },
  'tests of Number': pointwise(
    f32,
    i32,
    ANY,
    (v, _, g) =>
      Number.isNaN(v) + 2 * Number.isFinite(v) + 4 * Number.isInteger(v) + 8 * g.isInf(v),
  ),

  'g.bitcast': pointwise(f32, i32, FLOATS, (v, _, g) =>
    g.bitcast(g.i32, g.bitcast(g.f32, g.bitcast(g.u32, v) ^ 0x80000000)),
  ),
  'g.clamp': pointwise(f32, f32, pairs(FLOATS), (v, low, g) => g.clamp(v, low, 2)),
  'g.fma': pointwise(f32, f32, pairs([0.5, -3, 8]), (a, b, g) => g.fma(a, b, 0.25)),
  'Math.clz32': ints((a) => Math.clz32(a)),
  'g.popcount': ints((a, _, g) => g.popcount(a), { formula: onesIn }),
  'g.trailingZeros': ints((a, _, g) => g.trailingZeros(a), {
    formula: (a) => onesIn(~a & (a - 1)),
  }),
  'g.mulHi of i32': ints((a, b, g) => g.mulHi(a, b), { formula: highWord }),
  'g.mulHi of u32': uints((a, b, g) => g.mulHi(a, b), { formula: highWord }),
  'g.addSat of i32': ints((a, b, g) => g.addSat(a, b), { formula: (a, b, g) => g.i32(a + b) }),
  'g.subSat of i32': ints((a, b, g) => g.subSat(a, b), { formula: (a, b, g) => g.i32(a - b) }),
  'g.addSat of u32': typed(
    uints((a, b, g) => g.addSat(a, b), { formula: (a, b, g) => g.u32(a + b) }),
  ),
  'g.subSat of u32': typed(
    uints((a, b, g) => g.subSat(a, b), { formula: (a, b, g) => g.u32(a - b) }),
  ),
  'a hash': pointwise(u32, f32, UINTS, (seed) => {
    let h = Math.imul(seed ^ (seed >>> 16), 0x85ebca6b);
    h = (h + 0x9e3779b9) ^ (h >>> 13);
    return (h >>> 8) / 2 ** 24;
  }),
  'a linear congruential generator': pointwise(u32, u32, range(4), (state) => {
    for (let i = 0; i < 5; i++) state = (state * 1664525 + 1013904223) % 2 ** 32;
    return state;
  }),
};
