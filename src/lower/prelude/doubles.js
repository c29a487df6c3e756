// JavaScript's numbers, to the bit, where passes/narrow.h has found no cheaper form.
//
// As in a JavaScript engine, a whole number of up to 50 bits is kept as an integer, inside the bits of a
// NaN, and has a short way through most ops. Any other number is the bits of a double.

function halvesOf(a, g) {
  return g.bitcast(g.vec(g.i32, 2), a);
}

function numberFrom(low, high, g) {
  return g.bitcast(g._number, g.vec(low | 0, high | 0));
}

// Whole numbers as integers

function isBoxed(a, g) {
  return halvesOf(a, g).y >>> 0 >= 0xfff80000;
}

function areBoxed(a, b, g) {
  return (halvesOf(a, g).y & halvesOf(b, g).y) >>> 0 >= 0xfff80000;
}

// The result is a number only if it `isBoxed`.
function box(whole, g) {
  const [low, high] = halvesOf(whole, g);
  return numberFrom(low, high - 0x40000, g);
}

function unbox(a, g) {
  const [low, high] = halvesOf(a, g);
  return g.bitcast(g.i64, g.vec(low, high + 0x40000));
}

function isWord(a, g) {
  const [low, high] = halvesOf(a, g);
  return high === (low >> 31) - 0x40000;
}

// Doubles

function isNotANumber(a, g) {
  return halvesOf(a, g).y === 0x7ff80000;
}

// The size is mantissa × 2^exponent, with the mantissa's top bit at 62. Zero and Infinity get exponents
// so far out that most ops need no case for them.
function partsOf(a, g) {
  const [low, high] = halvesOf(a, g);
  const field = (high >> 20) & 2047;
  const stored = g.bitcast(g.u64, g.vec(low, (high & 0xfffff) | (field === 0 ? 0 : 0x100000)));
  const size = isBoxed(a, g) ? g.bitcast(g.u64, Math.abs(unbox(a, g))) : stored;
  const zeros = g.leadingZeros(size) - 1;
  const scale = isBoxed(a, g) ? 0 : Math.max(field, 1) - 1075;
  const isZero = zeros === 63;
  const isInfinite = scale === 972;
  return {
    isZero,
    isInfinite,
    isNegative: (isBoxed(a, g) ? high + 0x40000 : high) < 0,
    mantissa: size << (zeros & 63),
    exponent: isZero ? -4000 : isInfinite ? 4000 : scale - zeros,
  };
}

function isSmaller(x, y) {
  return x.exponent === y.exponent ? x.mantissa < y.mantissa : x.exponent < y.exponent;
}

// The lowest bit of the result says whether any was lost, which is all that rounding needs.
function shiftedDown(mantissa, count, g) {
  const bits = g.clamp(count, 0, 63);
  const kept = mantissa >> bits;
  return kept | (kept << bits === mantissa ? 0 : 1);
}

// The number nearest to mantissa × 2^exponent, ties to even.
function nearest(isNegative, mantissa, exponent, g) {
  const zeros = g.leadingZeros(mantissa);
  const field = zeros === 64 ? 0 : exponent - zeros + 1086;
  const guarded = shiftedDown(mantissa << (zeros & 63), 9 + Math.max(1 - field, 0), g);
  const kept = (guarded + (1 + ((halvesOf(guarded, g).x >> 2) & 1))) >> 2;

  const fractionBits = g.clamp(1075 - field, 0, 63);
  const whole = kept >> fractionBits;
  const boxed = box(isNegative ? -whole : whole, g);
  const isWhole = whole << fractionBits === kept && (!isNegative || kept !== 0n);
  if (isWhole && isBoxed(boxed, g)) return boxed;
  const [low, high] = halvesOf(field > 2046 ? 1n << 52n : g.bitcast(g.i64, kept), g);
  return numberFrom(low, (high + ((g.clamp(field, 1, 2047) - 1) << 20)) | (+isNegative << 31), g);
}

// Arithmetic

export function addNumber(a, b, g) {
  const quick = box(unbox(a, g) + unbox(b, g), g);
  if (areBoxed(a, b, g) && isBoxed(quick, g)) return quick;
  const [first, second] = [partsOf(a, g), partsOf(b, g)];
  const [x, y] = isSmaller(first, second) ? [second, first] : [first, second];
  const aligned = shiftedDown(y.mantissa, x.exponent - y.exponent, g);
  const sum = x.isNegative === y.isNegative ? x.mantissa + aligned : x.mantissa - aligned;
  if (isNotANumber(a, g) || isNotANumber(b, g) || (x.isInfinite && sum === 0n)) return NaN;
  return nearest(x.isNegative && (y.isNegative || sum !== 0n), sum, x.exponent, g);
}

export function subNumber(a, b) {
  return a + -b;
}

export function mulNumber(a, b, g) {
  const [p, q] = [halvesOf(a, g).x, halvesOf(b, g).x];
  const estimate = g.f32(p) * g.f32(q);
  if (isWord(a, g) && isWord(b, g) && Math.abs(estimate) < 2 ** 49) {
    // The low word is exact, and the estimate is near enough to tell the high one.
    const low = Math.imul(p, q);
    const high = g.i32(Math.floor((estimate - g.f32(low)) * 2 ** -32 + 0.5));
    return numberFrom(low, high + (low >> 31) - 0x40000, g);
  }
  const [x, y] = [partsOf(a, g), partsOf(b, g)];
  const isUndefined = (x.isZero || y.isZero) && (x.isInfinite || y.isInfinite);
  if (isNotANumber(a, g) || isNotANumber(b, g) || isUndefined) return NaN;
  const product = g.mulHi(x.mantissa, y.mantissa) | (x.mantissa * y.mantissa === 0n ? 0 : 1);
  return nearest(x.isNegative !== y.isNegative, product, x.exponent + y.exponent + 64, g);
}

// Long division, 18 bits a step. A float estimates each digit, a little too low.
export function divNumber(a, b, g) {
  const [x, y] = [partsOf(a, g), partsOf(b, g)];
  const isUndefined = (x.isZero && y.isZero) || (x.isInfinite && y.isInfinite);
  if (isNotANumber(a, g) || isNotANumber(b, g) || isUndefined) return NaN;
  const divisor = (y.mantissa >> 10) | (1n << 52n);
  const roughly = (v) => g.f32(halvesOf(v >> 24, g).x);
  const reciprocal = (2 ** 18 - 2 ** -2) / roughly(divisor);
  let [rest, quotient] = [x.mantissa >> 10, g.u64(0)];
  for (let step = 0; step < 3; step++) {
    const digit = g.i32(roughly(rest) * reciprocal);
    rest = (rest << 18) - divisor * digit;
    quotient = (quotient << 18) + digit;
  }
  if (rest >= divisor) [rest, quotient] = [rest - divisor, quotient + 1];
  const mantissa = (quotient << 1) | (rest === 0n ? 0 : 1);
  return nearest(x.isNegative !== y.isNegative, mantissa, x.exponent - y.exponent - 55, g);
}

export function remNumber(a, b, g) {
  if (areBoxed(a, b, g) && unbox(b, g) !== 0n) return box(unbox(a, g) % unbox(b, g), g);
  const [x, y] = [partsOf(a, g), partsOf(b, g)];
  if (x.isInfinite || y.isZero || isNotANumber(b, g)) return NaN;
  if (isSmaller(x, y)) return a;
  let rest = x.mantissa >> 10;
  let left = x.exponent - y.exponent;
  do {
    rest = (rest << g.clamp(left, 0, 10)) % (y.mantissa >> 10);
    left -= 10;
  } while (left > 0);
  return nearest(x.isNegative, rest, y.exponent + 10, g);
}

export function negNumber(a, g) {
  const [low, high] = halvesOf(a, g);
  // 2⁵⁰ is not boxed, and its negative is.
  if (low === 0 && (high === 0x43100000 || high === -0x80000))
    return numberFrom(0, high ^ 0x43100000 ^ -0x80000, g);
  if (isBoxed(a, g)) return box(-unbox(a, g), g);
  return isNotANumber(a, g)
    ? a
    : low === 0 && high === -(2 ** 31)
      ? 0
      : numberFrom(low, high ^ (1 << 31), g);
}

export function absNumber(a, g) {
  return partsOf(a, g).isNegative ? -a : a;
}

export function signNumber(a) {
  return a > 0 ? 1 : a < 0 ? -1 : a;
}

export function extremeNumber(a, b, g, op) {
  return isNotANumber(a, g) || (op(0, 1) === 0 ? a < b : b < a) ? a : b;
}

// A float rounds the fraction, of which two bits say enough.
export function roundNumber(a, g, op) {
  if (isBoxed(a, g)) return a;
  const { isNegative, mantissa, exponent } = partsOf(a, g);
  if (exponent >= -10) return a;
  const quarters = g.bitcast(g.i64, shiftedDown(mantissa, -exponent - 2, g));
  const fraction = g.f32(halvesOf(quarters, g).x & 3) * (isNegative ? -0.25 : 0.25);
  return g._number((isNegative ? -(quarters >> 2) : quarters >> 2) + g.i32(op(fraction)));
}

// Roots, powers and logarithms, of whole numbers

export function sqrtNumber(a, g) {
  const { isZero, isInfinite, isNegative, mantissa, exponent } = partsOf(a, g);
  if (isZero || isInfinite || isNegative) return isNegative && !isZero ? NaN : a;
  let [digits, rest, root] = [mantissa << (exponent & 1), g.u64(0), g.u64(0)];
  for (let bit = 0; bit < 55; bit++) {
    rest = (rest << 2) | (digits >> 62);
    digits <<= 2;
    const trial = (root << 2) | 1;
    root = (root << 1) | (rest >= trial ? 1 : 0);
    if (rest >= trial) rest -= trial;
  }
  return nearest(false, (root << 1) | (rest === 0n ? 0 : 1), (exponent >> 1) - 24, g);
}

export function powNumber(a, b, g) {
  if (!Number.isFinite(g.f32(b))) return g._number(g.f32(a) ** g.f32(b));
  // From 2⁵³ on every exponent is even.
  let bits = BigInt(Math.min(Math.abs(b), 2 ** 53));
  let [result, square] = [g._number(1), a];
  for (; bits !== 0n; bits >>= 1) {
    if (bits & 1) result *= square;
    square *= square;
  }
  return b < 0 ? 1 / result : result;
}

// These two are the whole number that is nearest, plus a float's idea of the rest. So they are only a
// little more precise than a float, but lie on the right side of every whole number.

function logOfExcess(a, power, g) {
  return Math.log1p(g.f32(a - power) / g.f32(power));
}

export function logNumber(a, g, op) {
  const base = op(2) === 1 ? 2 : 10;
  const near = g._number(Math.round(op(g.f32(a))));
  if (!Number.isFinite(g.f32(near))) return near;
  return near + g._number(logOfExcess(a, base ** near, g) / Math.log(base));
}

export function cbrtNumber(a, g) {
  const near = g._number(Math.round(Math.cbrt(g.f32(a))));
  if (a === 0 || !Number.isFinite(g.f32(near))) return near;
  return near + g._number(g.f32(near) * Math.expm1(logOfExcess(a, near * near * near, g) / 3));
}

// Tests

export function eqNumber(a, b, g) {
  const bitsOf = (v) => {
    const [low, high] = halvesOf(v, g);
    return g.bitcast(g.i64, g.vec(low, high === -(2 ** 31) && low === 0 ? -0x40000 : high));
  };
  return bitsOf(a) === bitsOf(b) && !isNotANumber(a, g);
}

export function ltNumber(a, b, g) {
  if (areBoxed(a, b, g)) return unbox(a, g) < unbox(b, g);
  const [x, y] = [partsOf(a, g), partsOf(b, g)];
  if (isNotANumber(a, g) || isNotANumber(b, g) || (x.isZero && y.isZero)) return false;
  if (x.isNegative !== y.isNegative) return x.isNegative;
  return x.isNegative ? isSmaller(y, x) : isSmaller(x, y);
}

export function leNumber(a, b, g) {
  return !(isNotANumber(a, g) || isNotANumber(b, g) || b < a);
}

// Conversions

export function wrapNumber(a, g) {
  if (isBoxed(a, g)) return unbox(a, g);
  const { isNegative, mantissa, exponent } = partsOf(a, g);
  const size = g.bitcast(g.i64, mantissa << exponent);
  return isNegative ? -size : size;
}

export function numberToIndex(a, g) {
  const [low, high] = halvesOf(a, g);
  return high === -0x40000 || (high === -(2 ** 31) && low === 0) ? low : -1;
}

export function numberToFloat(a, g) {
  if (isWord(a, g)) return g.f32(halvesOf(a, g).x);
  const { isNegative, mantissa, exponent } = partsOf(a, g);
  const bits = g.bitcast(g.i32, g.f32(mantissa));
  const field = (bits >> 23) + exponent;
  const size = field > 254 ? 0x7f800000 : field < 1 ? 0 : bits + (exponent << 23);
  return isNotANumber(a, g) ? NaN : g.bitcast(g.f32, size | (+isNegative << 31));
}

export function numberToDouble(a, g) {
  return isBoxed(a, g) ? g.f64(unbox(a, g)) : g.bitcast(g.f64, a);
}

export function numberOfInteger(a, g) {
  if (g.typeOf(a) === g.i32 || g.typeOf(a) === g.u32) return box(g.i64(a), g);
  const isNegative = a < 0n;
  if (isBoxed(box(a, g), g) && isNegative === halvesOf(a, g).y < 0) return box(a, g);
  return nearest(isNegative, g.bitcast(g.u64, isNegative ? -a : a), 0, g);
}

export function numberOfFloat(a, g) {
  const bits = g.bitcast(g.i32, a);
  const field = (bits >> 23) & 255;
  if (field < 158 && g.bitcast(g.i32, g.f32(g.i32(a))) === bits) return box(g.i64(g.i32(a)), g);
  if (g.isNaN(a)) return NaN;
  const mantissa = g.u64((bits & 0x7fffff) | (field === 0 ? 0 : 0x800000));
  return nearest(bits < 0, mantissa, field === 255 ? 4000 : Math.max(field, 1) - 150, g);
}
