// f64 as two words: the ops that IEEE 754 defines to the bit. elementary.js has the rest of Math.
//
// The parts of a size are { low, high, exponent }, which stand for (high × 2³² + low) × 2^exponent.
// Normal numbers take no branch.

function wordsOf(a, g) {
  return g.bitcast(g.vec(g.i32, 2), a);
}

function doubleFrom(low, high, g) {
  return g.bitcast(g.f64, g.vec(low | 0, high | 0));
}

function bitsOf(a, g) {
  return g.bitcast(g.u64, a);
}

function signOf(a, g) {
  return wordsOf(a, g).y & (1 << 31);
}

function fieldOf(a, g) {
  return (wordsOf(a, g).y >> 20) & 2047;
}

// The high word of the size, which is odd if the low word has any bits.
function topOf(a, g) {
  const [low, high] = wordsOf(a, g);
  return (high & 0x7fffffff) | (low !== 0);
}

// The mantissa has 53 bits, or fewer if it is subnormal.
function partsOf(a, g) {
  const [low, high] = wordsOf(a, g);
  const below = Math.max(fieldOf(a, g) - 1, 0);
  return { low, high: (high & 0x7fffffff) - (below << 20), exponent: below - 1074 };
}

function normalPartsOf(a, g) {
  const [low, high] = wordsOf(a, g);
  return { low, high: (high & 0xfffff) | 0x100000, exponent: fieldOf(a, g) - 1075 };
}

// By less than a word. A shift takes its count modulo 32, so `~count` is 31 less the count.
function shiftedUp({ low, high, exponent }, count) {
  const carried = (low >>> 1) >>> ~count;
  return { low: low << count, high: (high << count) | carried, exponent: exponent - count };
}

// The lowest bit of the result is sticky: it says whether any was lost, which is all that rounding needs.
function shiftedDown({ low, high, exponent }, count) {
  const bits = Math.min(count, 63);
  const [lower, upper] = [bits < 32 ? low : high, bits < 32 ? high : 0];
  const lost = (bits < 32 ? 0 : low) | ((lower << 1) << ~bits);
  return {
    low: (lower >>> bits) | ((upper << 1) << ~bits) | (lost !== 0),
    high: (upper >>> bits) | 0,
    exponent: exponent + count,
  };
}

// With the top bit at 63, unless it is 0.
function normalised({ low, high, exponent }) {
  const isShort = high === 0;
  const upper = isShort ? low : high;
  return shiftedUp(
    { low: isShort ? 0 : low, high: upper, exponent: exponent - (isShort ? 32 : 0) },
    Math.clz32(upper),
  );
}

// The double nearest to normalised parts, ties to even. An exponent beyond 2¹⁴ gives NaN.
function rounded(sign, parts, g) {
  let { low, high } = parts;
  let below = parts.exponent + 1085;
  if (below >>> 0 > 2045) {
    const tiny = shiftedDown(parts, Math.max(-below, 0));
    low = below < 0 ? tiny.low : 0;
    high = below < 0 ? tiny.high : (below > 2 ** 14 ? 3 : 2) << 30;
    below = below < 0 ? 0 : 2046;
  }
  const up = ((low & 2047) + ((low >> 11) & 1) + 1023) >> 11;
  const kept = ((low >>> 11) | (high << 21)) + up;
  // The mantissa's top bit adds 1 to the field, and so may a carry.
  const carry = kept >>> 0 < up >>> 0 ? 1 : 0;
  return doubleFrom(kept, (((high >>> 11) | 0) + (below << 20) + carry) | sign, g);
}

// The same of any parts.
function nearest(sign, parts, g) {
  const { low, high, exponent } = normalised(parts);
  return rounded(sign, { low, high, exponent: high === 0 ? -1085 : exponent }, g);
}

// With all 53 bits, even if it is subnormal.
function fullPartsOf(a, g) {
  const { low, high, exponent } = shiftedDown(normalised(partsOf(a, g)), 11);
  return { low, high: high | 0x100000, exponent };
}

// Tests

export function isNaNDouble(a, g) {
  return topOf(a, g) > 0x7ff00000;
}

export function isInfDouble(a, g) {
  return topOf(a, g) === 0x7ff00000;
}

// In the order that has -0 before 0.
function precedes(a, b, g) {
  const [x, y] = [bitsOf(a, g), bitsOf(b, g)];
  return signOf(a, g) | signOf(b, g) ? y < x : x < y;
}

// Two zeros are equal, and NaN fails every test. Otherwise the bits decide.
function compare(a, b, ofZeros, ofBits, g) {
  const top = Math.max(topOf(a, g), topOf(b, g));
  return top === 0 ? ofZeros : top <= 0x7ff00000 && ofBits;
}

export function eqDouble(a, b, g) {
  return compare(a, b, true, bitsOf(a, g) === bitsOf(b, g), g);
}

export function ltDouble(a, b, g) {
  return compare(a, b, false, precedes(a, b, g), g);
}

export function leDouble(a, b, g) {
  return compare(a, b, true, !precedes(b, a, g), g);
}

export function extremeDouble(a, b, g, op) {
  const isFirst = op(0, 1) === 0 ? precedes(a, b, g) : precedes(b, a, g);
  return g.isNaN(a) || (isFirst && !g.isNaN(b)) ? a : b;
}

// Signs and rounding

export function negDouble(a, g) {
  const [low, high] = wordsOf(a, g);
  return doubleFrom(low, high ^ (1 << 31), g);
}

export function absDouble(a, g) {
  const [low, high] = wordsOf(a, g);
  return doubleFrom(low, high & 0x7fffffff, g);
}

export function signDouble(a, g) {
  return topOf(a, g) === 0 || g.isNaN(a) ? a : doubleFrom(0, 0x3ff00000 | signOf(a, g), g);
}

// An f32 that is as near to a half stands in for the fraction, to tell which way `op` goes.
export function roundDouble(a, g, op) {
  const size = bitsOf(Math.abs(a), g);
  const isSmall = fieldOf(a, g) < 1023;
  const unit = isSmall ? bitsOf(g.f64(1), g) : g.u64(1) << g.clamp(1075 - fieldOf(a, g), 0, 52);
  const half = isSmall ? bitsOf(g.f64(0.5), g) : unit >> 1;
  const rest = isSmall ? size : size & (unit - 1);
  const fraction = rest === 0n ? 0 : rest < half ? 0.25 : rest === half ? 0.5 : 0.75;
  const grows = op(signOf(a, g) ? -fraction : fraction) !== 0;
  return g.bitcast(g.f64, bitsOf(a, g) - rest + (grows ? unit : 0n));
}

// Arithmetic

export function addDouble(a, b, g) {
  const swaps = bitsOf(Math.abs(a), g) < bitsOf(Math.abs(b), g);
  const [large, small] = [swaps ? b : a, swaps ? a : b];
  const [x, unaligned] = [large, small].map((v) => shiftedUp(partsOf(v, g), 10));
  const y = shiftedDown(unaligned, x.exponent - unaligned.exponent);
  // To subtract is to add to the complement, and complement the sum.
  const flip = (wordsOf(a, g).y ^ wordsOf(b, g).y) >> 31;
  const sum = (x.low ^ flip) + y.low;
  const low = sum ^ flip;
  const high = ((x.high ^ flip) + y.high + (sum >>> 0 < y.low >>> 0 ? 1 : 0)) ^ flip;
  const cancels = (low | high) === 0;
  if (fieldOf(large, g) === 2047) return cancels ? NaN : large;
  const sign = signOf(large, g) & (cancels ? ~flip : -1);
  return nearest(sign, { low, high, exponent: x.exponent }, g);
}

export function subDouble(a, b) {
  return a + -b;
}

// a × b ** power. `mantissa` gives the words of the result, whose top bit is at 62 or 63, and
// whose unit is 2^scale.
function product(a, b, power, scale, mantissa, g) {
  const isAbnormal = (v) => ((fieldOf(v, g) + 1) & 2046) === 0;
  let [x, y, offset] = [normalPartsOf(a, g), normalPartsOf(b, g), scale];
  if (isAbnormal(a) || isAbnormal(b)) {
    // Zero, Infinity and NaN only move the exponent far out.
    const reach = (v) => (topOf(v, g) === 0 ? -4096 : fieldOf(v, g) === 2047 ? 4096 : 0);
    const [p, q] = [reach(a), power * reach(b)];
    offset += g.isNaN(a) || g.isNaN(b) || p * q < 0 ? 2 ** 15 : p + q;
    [x, y] = [fullPartsOf(a, g), fullPartsOf(b, g)];
  }
  const [low, high] = mantissa(x, y);
  const parts = { low, high, exponent: x.exponent + power * y.exponent + offset };
  return rounded(signOf(a, g) ^ signOf(b, g), shiftedUp(parts, high < 0 ? 0 : 1), g);
}

// WGSL has no high half of a product. With digits of 14 bits, a whole column fits a word.
function longMultiplication(x, y, g) {
  const [p, q] = [x, y].map(({ low, high }) =>
    [low, low >> 14, (low >>> 28) | (high << 4), high >> 10].map((digit) => digit & 0x3fff),
  );
  let column = 0;
  const digits = g.unroll(7, (k) => {
    column >>= 14;
    g.unroll(4, (i) => {
      if (i <= k && k - i < 4) column += p[i] * q[k - i];
    });
    return column & 0x3fff;
  });
  const isInexact = (digits[0] | digits[1] | digits[2]) !== 0;
  return [
    digits[3] | (digits[4] << 14) | (digits[5] << 28) | isInexact,
    (digits[5] >> 4) | (column << 10),
  ];
}

export function mulDouble(a, b, g) {
  return product(a, b, 1, 42, (x, y) => longMultiplication(x, y, g), g);
}

export function fmaDouble(a, b, c) {
  return a * b + c;
}

// 18 bits a step. A float estimates each digit, a little too low, so the rest stays below two
// divisors. Both are split after 24 bits, and only the top of the rest can wrap on the way.
function longDivision(x, y, g) {
  const split = ({ low, high }) => [(high << 8) | (low >>> 24), low & 0xffffff];
  const [divisorTop, divisorBottom] = split(y);
  const reciprocal = (2 ** 18 - 2 ** -2) / g.f32(divisorTop);
  let [top, bottom] = split(x);
  const [first, second, third] = g.unroll(3, () => {
    const digit = g.i32(g.f32(top) * reciprocal);
    const lowest = -digit * (divisorBottom & 4095);
    const middle = ((bottom & 63) << 6) - digit * (divisorBottom >> 12) + (lowest >> 12);
    top = (top << 18) + (bottom >> 6) - digit * divisorTop + (middle >> 12);
    bottom = ((middle & 4095) << 12) | (lowest & 4095);
    return digit;
  });
  const beyond = top - divisorTop + ((bottom - divisorBottom) >> 24);
  const isExact = (top | bottom) === 0 || ((top ^ divisorTop) | (bottom ^ divisorBottom)) === 0;
  const last = third + (beyond < 0 ? 0 : 1);
  const upper = second + (last >> 18);
  return [(upper << 27) | ((last & 0x3ffff) << 9) | !isExact, (first << 13) + (upper >> 5)];
}

export function divDouble(a, b, g) {
  return product(a, b, -1, -63, (x, y) => longDivision(x, y, g), g);
}

function mantissaOf({ low, high }, g) {
  return g.bitcast(g.u64, g.vec(low, high));
}

function partsFrom(mantissa, exponent, g) {
  const [low, high] = wordsOf(mantissa, g);
  return { low, high, exponent };
}

export function remDouble(a, b, g) {
  if (fieldOf(a, g) === 2047 || topOf(b, g) === 0 || g.isNaN(b)) return NaN;
  if (precedes(Math.abs(a), Math.abs(b), g)) return a;
  const [x, y] = [partsOf(a, g), partsOf(b, g)];
  let rest = mantissaOf(x, g);
  let left = x.exponent - y.exponent;
  do {
    rest = (rest << g.clamp(left, 0, 11)) % mantissaOf(y, g);
    left -= 11;
  } while (left > 0);
  return nearest(signOf(a, g), partsFrom(rest, y.exponent, g), g);
}

// Newton's method, from an f32's root to 40 bits of fraction and then to 53. What the square lacks
// is small, so its low 64 bits tell it.
export function sqrtDouble(a, g) {
  if (topOf(a, g) === 0 || wordsOf(a, g).y >>> 0 >= 0x7ff00000) return a < 0 ? NaN : a;
  let full = normalPartsOf(a, g);
  if (fieldOf(a, g) === 0) full = fullPartsOf(a, g);
  const parts = shiftedUp(full, full.exponent & 1);
  const lack = (root, bits) =>
    g.bitcast(g.i64, (mantissaOf(parts, g) << (2 * bits - 52)) - root * root);
  const near = g.f32(shiftedUp(parts, 8).high) * 2 ** -28;
  const inverse = g.rsqrt(near);
  const refined = (root, from, to) => {
    const step = g.f32(wordsOf(lack(root, from) >> 16, g).x) * inverse * 2 ** (15 + to - 2 * from);
    return (root << (to - from)) + g.i32(Math.floor(step + 0.5));
  };
  const root = refined(refined(g.u64(g.i32(near * inverse * 2 ** 26)), 26, 40), 40, 53);
  const left = lack(root, 53);
  const mantissa = (root << 10) + Math.sign(left);
  return nearest(0, partsFrom(mantissa, (parts.exponent >> 1) - 37, g), g);
}

// Conversions

export function integerToDouble(a, g) {
  const long = g.typeOf(a) === g.u64 ? a : g.i64(a);
  return nearest(long < 0n ? 1 << 31 : 0, partsFrom(Math.abs(long), 0, g), g);
}

export function floatToDouble(a, g) {
  const bits = g.bitcast(g.i32, a);
  const below = Math.max(((bits >> 23) & 255) - 1, 0);
  const high = (bits & 0x7fffffff) - (below << 23);
  if (below === 254) return doubleFrom(bits << 29, (bits >> 3) | 0x7ff00000, g);
  return nearest(bits & (1 << 31), { low: 0, high, exponent: below - 181 }, g);
}

export function doubleToFloat(a, g) {
  const below = fieldOf(a, g) - 897;
  const { low } = shiftedDown(partsOf(a, g), 23 + Math.max(-below, 0));
  const size = (g.clamp(below, 0, 253) << 23) + ((low + ((low >> 6) & 1) + 31) >> 6);
  const special = g.isNaN(a) ? 0x7fc00000 : 0x7f800000;
  return g.bitcast(g.f32, (below > 253 ? special : size) | signOf(a, g));
}

// The low 64 bits of the size, truncated.
function wholeOf(a, g) {
  const parts = partsOf(a, g);
  return mantissaOf(parts, g) << parts.exponent;
}

export function wrapDouble(a, g) {
  return signOf(a, g) ? -wholeOf(a, g) : wholeOf(a, g);
}

export function doubleToU64(a, g) {
  if (wordsOf(a, g).y >>> 0 < 0x43f00000) return wholeOf(a, g);
  return signOf(a, g) || g.isNaN(a) ? 0n : 0xffffffffffffffffn;
}

export function doubleToI32(a, g) {
  return g.i32(g.i64(a));
}

export function doubleToU32(a, g) {
  return g.u32(g.u64(a));
}
