// Code that WGSL, printed naively, would reject or get wrong.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { f32, i32, i64, u32 } from 'gridloom';
import {
  INTS,
  overSmallInts as over,
  overFewConstants,
  pairs,
  pointwise,
  range,
  UINTS,
} from '../pointwise.mjs';

const ints = (f) => pointwise(i32, i32, INTS, f);
const floats = (f, options) => pointwise(f32, f32, [1, -2.5, 8], f, options);
const failing = (how, f) => ({ ...over(f)[0], ...how });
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
  'a bitcast of a constant to infinity': floats((a, _, g) =>
    g.bitcast(g.f32, a > 0 ? 0x7f800000 : 0xff800000),
  ),
  'halves that are constants at and past the largest': floats((a, _, g) =>
    a > 2 ? g.f16(65504) : a > 0 ? g.f16(65520) : g.f16(NaN),
  ),
  'constants hidden in variables': ints((a, _, g) => {
    const [zero, far] = [g.i32(0), g.u32(40)];
    const kept = g.array(g.i32, 3);
    kept[a & 1] = a;
    kept[far] = 1;
    return ((a / zero) | 0) ^ (a << far) ^ kept[far] ^ kept[zero - 1] ^ kept[zero];
  }),
  'a quotient of whole literals': floats((a, _, g) => a * g.f32(1 / 2)),
  'the ends of 64 bits as literals': pointwise(i64, i64, [0n, 1n, -1n], (a) =>
    a > 0n ? -9223372036854775808n / -a : a < 0n ? 0xffffffffffffffffn << 1n : 9223372036854775807n,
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
  'a variable declared in a loop starts afresh': overFewConstants((a, _, g) => {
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
  'arrays of emulated types in a loop start afresh': overFewConstants((a, _, g) => {
    let s = 0;
    for (let i = 0; i < a; i++) {
      const kept = g.array(g.struct({ big: g.i64, half: g.f16, v: g.vec(g.u8, 8) }), 2);
      const one = kept[i & 1];
      one.big += 1n;
      one.half += 2;
      one.v = one.v.add(4);
      s += Number(kept[0].big) + g.i32(kept[1].half) + kept[0].v[7];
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
  'a loop with no way out that is never entered': failing({ refused: 'never ends' }, (a) => {
    if (a > 100) for (;;) a++;
    return a;
  }),
  'one array as two written parameters of a helper': over((a, b, g) => {
    const shift = (to, from) => {
      for (let i = 0; i < 3; i++) to[i + 1] += from[i]++;
    };
    const kept = g.array(g.i32, 4);
    kept[a & 3] = b;
    shift(kept, kept);
    return kept[3];
  }),
  'only the chosen side of ?: has effect': over((a, b, g) => {
    const kept = g.array(g.i32, 2);
    return (a > b ? kept[a & 1]++ : (kept[b & 1] -= 5)) + 10 * kept[0] + 100 * kept[1];
  }),
  'branches 55 deep': over(
    fromText(
      `(a, b) => { ${range(55, (i) => `if (a * 8 > ${i}) { b = (b * 3 + 1) & 255;`).join(' ')} ${'}'.repeat(55)} return b; }`,
    ),
  ),
  '130 times else if': failing(
    { overLimit: 'nests deeper here than browsers accept' },
    fromText(`(a, b) => {
    ${range(130, (i) => `if (a * 14 + b === ${i}) a = (a / (b + ${i})) | 0;`).join(' else ')}
    return a;
  }`),
  ),
  '130 brackets': over(
    fromText(
      `(a, b) => ${'('.repeat(130)}a${range(130, (i) => (i % 2 ? ` ^ ${i})` : ' + b)')).join('')}`,
    ),
  )[0],
  'a switch of over 1,023 cases': over(
    fromText(`(a, b) => {
    switch (a * 120 + b) { ${range(1100, (i) => `case ${i}: ${i % 50 ? '' : `return ${i};`}`).join(' ')} }
    return -1;
  }`),
  )[0],
  'a list of 2,047 constants': over(
    (a, b, g) => g.unroll(2047, (i) => (i * i) % 1009)[a * 227 + (b & 3)],
  )[0],
  'a long chain of else if': over(
    fromText(`(a, b) => {
    let s = 0;
    ${range(50, (i) => `if (a * 16 + b === ${i}) { for (let j = 0; j < a; j++) s += ${i}; }`).join(' else ')}
    return s;
  }`),
  ),
  // As they are written, either would hang SwiftShader's compiler.
  'a loop with many branches in a row': [
    (a, b, g) => {
      for (let i = 0; i < a; i++)
        g.unroll(40, (k) => {
          if (b & (1 << (k % 5))) b = (3 * b + k) & 1023;
          else if (b > 900) b ^= i & 7;
          else b = (b + 77) & 1023;
        });
      return b;
    },
    (a, b, g) => {
      for (let i = 0; i < a; i++)
        g.unroll(40, (k) => {
          b = (5 * b + +(b > 20 * k && (b ^ i) < 700) + 2 * +(b < k || (b & 3) === 1)) & 1023;
        });
      return b;
    },
  ].map((f) => over(f)[0]),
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
