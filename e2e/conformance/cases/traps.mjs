// Code that WGSL, printed naively, would reject or get wrong.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { f32, i32, u32 } from 'gridloom';
import { INTS, overSmallInts as over, pairs, pointwise, range, UINTS } from '../pointwise.mjs';

const ints = (f) => pointwise(i32, i32, INTS, f);
const floats = (f, options) => pointwise(f32, f32, [1, -2.5, 8], f, options);
const fromText = (source) => new Function(`return ${source}`)();

export default {
  'an integer divided by a constant 0': ints((a) => ((a / 0) | 0) + ((a % 0) | 0)),
  'a u32 divided by a constant 0': pointwise(
    u32,
    u32,
    UINTS,
    (a) => ((a / 0) >>> 0) + ((a % 0) >>> 0),
  ),
  'a divisor that folds to 0': ints((a) => (a / (a - a)) | 0),
  'a division by 0 in dead code': ints((a) => (a === 12345 ? (7 / (a & 0)) | 0 : 1)),
  'a float divided by a constant 0': floats((a) => a / 0),
  'the smallest i32 divided by -1': ints(
    (a) => ((a / -1) | 0) ^ ((-2147483648 / a) | 0) ^ (a % -1),
  ),
  'constant shifts of 32 and more': ints((a) => (a << 32) ^ (a >> 33) ^ (a >>> 63) ^ (a << -1)),
  'constants shifted out of range': ints(
    (a) => (1 << 31) ^ (0xffffffff << 1) ^ (-1 << a) ^ (1 << a),
  ),
  'typed constants that overflow': floats((a, _, g) =>
    a > 0 ? g.f32(3e38) * g.f32(10) : Math.log(g.f32(0)),
  ),
  'typed constants that give NaN': floats((a, _, g) =>
    a > 0 ? Math.sqrt(g.f32(-1)) : g.bitcast(g.f32, 0x7fc00000),
  ),
  'a maximum seeded with -Infinity': floats((a) => {
    let best = -Infinity;
    for (let i = 0; i < a; i++) best = Math.max(best, i - a);
    return best;
  }),
  'a minimum found by comparing with Infinity': floats((a) => {
    let best = Infinity;
    for (let i = 0; i < a; i++) if (a - i < best) best = a - i;
    return best;
  }),
  'a clamp whose bounds cross': floats((a, _, g) => g.clamp(a, 3, 1)),
  'a variable declared in a loop starts afresh': over((a, _, g) => {
    let s = 0;
    for (let i = 0; i < a; i++) {
      let count = 0;
      const counts = g.array(g.i32, 3);
      if (i % 2) count++;
      counts[i % 3]++;
      s = 3 * s + count + counts[0] + counts[1] + counts[2];
    }
    return s;
  }),
  'a var in a loop keeps its value': over((a) => {
    var last = 0;
    for (let i = 0; i < a; i++) {
      var last;
      last += i;
    }
    return last;
  }),
  'operators that WGSL wants bracketed': pointwise(
    i32,
    i32,
    pairs([-5, 0, 3, 12]),
    (a, b) =>
      ((a & b) | (a ^ 3)) +
      ((a + 1) << (b + 2)) -
      -1 -
      (a - (b - 1)) +
      ((a < b && b > 0) || a === 3 ? 1 : 0) +
      Math.max(a < b, b > a + 1) +
      (a < 0 === b < 0),
  ),
  'a result that is ignored': over((a, b) => {
    Math.min(a, b);
    a + b;
    return a;
  }),
  'a loop that always leaves': over((a, b) => {
    while (true) {
      if (a > b) break;
      return b;
    }
    return a;
  }),
  'a long chain of else if': over(
    fromText(`(a, b) => {
    let s = 0;
    ${range(50, (i) => `if (a * 16 + b === ${i}) { for (let j = 0; j < a; j++) s += ${i}; }`).join(' else ')}
    return s;
  }`),
  ),
  'a long chain of early returns': over((a, b, g) => {
    let s = 0;
    const first = () => {
      for (const i of g.unroll(150, (i) => i)) {
        if (a * 16 + b === i) return i;
        s += b;
      }
      return -1;
    };
    return first() + s;
  }),
  'a very deep expression': over((a, b, g) => {
    g.unroll(600, (i) => {
      a = (b - a) ^ i;
    });
    return a;
  }),
};
