// Functions of f32.
//
// Drivers may assume that NaN and infinities never occur, so special values are found by their bits
// and never passed to a native function.

function bitsOf(a, g) {
  return g.bitcast(g.i32, a);
}

function sizeBits(a, g) {
  return bitsOf(a, g) & 0x7fffffff;
}

function isFiniteFloat(a, g) {
  return sizeBits(a, g) < 0x7f800000;
}

// Positive, finite, and neither zero nor subnormal.
function isOrdinary(a, g) {
  return (bitsOf(a, g) - 0x800000) >>> 0 < 0x7f000000;
}

function isTiny(a, g) {
  return sizeBits(a, g) < 0x800000;
}

function withSignOf(size, a, g) {
  return g.bitcast(g.f32, sizeBits(g.f32(size), g) | (bitsOf(a, g) & 0x80000000));
}

// A choice between floats may be assumed to have no NaN or infinity, but not one between their bits.
function pick(condition, a, b, g) {
  return g.bitcast(g.f32, condition ? bitsOf(g.f32(a), g) : bitsOf(g.f32(b), g));
}

function sizesInOrder(a, b, g) {
  return [Math.min(sizeBits(a, g), sizeBits(b, g)), Math.max(sizeBits(a, g), sizeBits(b, g))];
}

// The polynomial in x with `count` coefficients, by Horner's rule.
function series(x, count, coefficient, g) {
  let sum = coefficient(count - 1);
  g.unroll(count - 1, (i) => {
    sum = sum * x + coefficient(count - 2 - i);
  });
  return sum;
}

function factorial(n) {
  return n < 2 ? 1 : n * factorial(n - 1);
}

// Tests and conversions

// biome-ignore lint/suspicious/noShadowRestrictedNames: A polyfill has the name of its op.
export function isNaN(a, g) {
  return sizeBits(a, g) > 0x7f800000;
}

export function isInf(a, g) {
  return sizeBits(a, g) === 0x7f800000;
}

export function toSigned(a, g) {
  if (sizeBits(a, g) < 0x4f000000) return g.i32(a);
  return g.isNaN(a) ? 0 : bitsOf(a, g) < 0 ? -2147483648 : 2147483647;
}

export function toUnsigned(a, g) {
  if (bitsOf(a, g) >>> 0 < 0x4f800000) return g.u32(a);
  return g.isNaN(a) || bitsOf(a, g) < 0 ? 0 : 4294967295;
}

// Some devices round twice from 2³¹ up. These two parts are exact.
export function fromUnsigned(a, g) {
  return g.fma(g.f32((a >> 16) & 0xffff), 65536, g.f32(a & 0xffff));
}

export function wrap(a, g) {
  if (sizeBits(a, g) < 0x4f000000) return g.i32(a);
  const shift = (sizeBits(a, g) >> 23) - 150;
  const size = shift < 32 ? ((bitsOf(a, g) & 0x7fffff) | 0x800000) << shift : 0;
  return bitsOf(a, g) < 0 ? -size : size;
}

// Floats, exactly

export function min(a, b, g) {
  const ordered = a === b ? g.bitcast(g.f32, bitsOf(a, g) | bitsOf(b, g)) : Math.min(a, b);
  return g.isNaN(a) ? a : g.isNaN(b) ? b : ordered;
}

export function max(a, b, g) {
  const ordered = a === b ? g.bitcast(g.f32, bitsOf(a, g) & bitsOf(b, g)) : Math.max(a, b);
  return g.isNaN(a) ? a : g.isNaN(b) ? b : ordered;
}

export function round(a, g) {
  const below = g.f32(Math.floor(a));
  return sizeBits(a, g) >= 0x4b000000 ? a : withSignOf(a - below >= 0.5 ? below + 1 : below, a, g);
}

export function sign(a, g) {
  return g.isNaN(a) || sizeBits(a, g) === 0 ? a : withSignOf(1, a, g);
}

// Long division of the mantissas, eight bits a step.
export function remainder(a, b, g) {
  const top = sizeBits(a, g);
  const bottom = sizeBits(b, g);
  if (!isFiniteFloat(a, g) || g.isNaN(b) || isTiny(b, g)) return NaN;
  if (top < bottom) return a;
  const divisor = ((bottom & 0x7fffff) | 0x800000) >>> 0;
  let rest = (((top & 0x7fffff) | 0x800000) >>> 0) % divisor;
  for (let left = (top >> 23) - (bottom >> 23); left > 0; left -= 8) {
    rest = ((rest << Math.min(left, 8)) >>> 0) % divisor;
  }
  const scaled = bitsOf(g.f32(rest >>> 0), g) + (((bottom >> 23) - 150) << 23);
  return withSignOf(rest === 0 || scaled < 0x800000 ? 0 : g.bitcast(g.f32, scaled), a, g);
}

// Roots, powers and logarithms

export function sqrt(a, g) {
  if (isOrdinary(a, g)) return Math.sqrt(a);
  return pick(bitsOf(a, g) >>> 0 < 0x80800000, a, NaN, g);
}

export function rsqrt(a, g) {
  if (isOrdinary(a, g)) return g.rsqrt(a);
  if (isTiny(a, g)) return withSignOf(Infinity, a, g);
  return bitsOf(a, g) === 0x7f800000 ? 0 : NaN;
}

export function cbrt(a, g) {
  const size = Math.abs(a);
  if (!isOrdinary(size, g)) return a;
  const guess = Math.exp(Math.log(size) / 3);
  return withSignOf(guess - (guess - size / (guess * guess)) / 3, a, g);
}

// The length as a product: scaling by a power of two is exact, and keeps the squares in range.
function scaledLength(a, b, g) {
  const exponent = g.clamp(Math.max(sizeBits(a, g), sizeBits(b, g)) >> 23, 1, 253);
  const down = g.bitcast(g.f32, (254 - exponent) << 23);
  const x = a * down;
  const y = b * down;
  return { square: x * x + y * y, up: g.bitcast(g.f32, exponent << 23), down };
}

export function hypot(a, b, g) {
  const [low, high] = sizesInOrder(a, b, g);
  if (high >= 0x7f800000) return g.bitcast(g.f32, low === 0x7f800000 ? low : high);
  const { square, up } = scaledLength(a, b, g);
  return Math.sqrt(square) * up;
}

export function rhypot(a, b, g) {
  const [low, high] = sizesInOrder(a, b, g);
  if (high >= 0x7f800000) return pick(low === 0x7f800000 || high === 0x7f800000, 0, NaN, g);
  if (high < 0x800000) return Infinity;
  const { square, down } = scaledLength(a, b, g);
  return g.rsqrt(square) * down;
}

// Its Taylor series below 1, and from there formula 7.1.26 of Abramowitz and Stegun.
export function erf(a, g) {
  if (sizeBits(a, g) >= 0x40800000) return g.isNaN(a) ? a : withSignOf(1, a, g);
  const term = (k) => ((2 / Math.sqrt(Math.PI)) * (-1) ** k) / factorial(k) / (2 * k + 1);
  if (sizeBits(a, g) < 0x3f800000) return a * series(a * a, 11, term, g);
  const t = 1 / (1 + 0.3275911 * Math.abs(a));
  const fitted = [0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429];
  return withSignOf(1 - t * series(t, 5, (k) => fitted[k], g) * Math.exp(-a * a), a, g);
}

export function exp(a, g) {
  // Up to the logarithm of the largest float. Beyond it this is an infinity, or NaN.
  if (sizeBits(a, g) <= 0x42b17217) return Math.exp(a);
  const endless = a * 2 ** 127;
  return pick(bitsOf(endless, g) >>> 0 === 0xff800000, 0, endless, g);
}

export function sigmoid(a) {
  const small = Math.exp(-Math.abs(a));
  return (a < 0 ? small : 1) / (1 + small);
}

export function expm1(a, g) {
  if (sizeBits(a, g) >= 0x3f000000) return Math.exp(a) - 1;
  return a * series(a, 8, (k) => 1 / factorial(k + 1), g);
}

// log((1 + s) / (1 - s)), for s within 0.18 of 0.
function logOfRatio(s, g) {
  return s * series(s * s, 5, (k) => 2 / (2 * k + 1), g);
}

// Native logarithms lose their relative accuracy near 1, and need not be exact at powers of two.
function logarithm(a, ofTwo, ofE, g) {
  if (!isOrdinary(a, g)) return isTiny(a, g) ? -Infinity : bitsOf(a, g) > 0 ? a : NaN;
  const exponent = (bitsOf(a, g) - 0x3f3504f3) >> 23;
  const mantissa = g.bitcast(g.f32, bitsOf(a, g) - (exponent << 23));
  return g.f32(exponent) * ofTwo + logOfRatio((mantissa - 1) / (mantissa + 1), g) * ofE;
}

export function log(a, g) {
  return logarithm(a, Math.LN2, 1, g);
}

export function log2(a, g) {
  return logarithm(a, 1, Math.LOG2E, g);
}

export function log10(a, g) {
  const result = logarithm(a, Math.log10(2), Math.LOG10E, g);
  // Exact at powers of ten, since its floor is used to count digits.
  const nearest = Math.floor(result + 0.5);
  return g.unroll(11, (n) => 10 ** n)[nearest] === a ? nearest : result;
}

export function log1p(a, g) {
  // Half of the smallest floats is subnormal.
  if (sizeBits(a, g) < 0x33000000) return a;
  return sizeBits(a, g) < 0x3e900000 ? logOfRatio(a / (2 + a), g) : Math.log(1 + a);
}

// Whether the device's own power is accurate enough, and the result cannot be a whole number that
// it would have to hit. With a constant exponent, this is one comparison.
function isModeratePower(a, b, g) {
  const quarters = 4 * b;
  const isPlain = sizeBits(b, g) < 0x41800000 && g.f32(Math.floor(quarters)) !== quarters;
  const reach = isPlain ? g.i32(40 / Math.max(Math.abs(b), 1)) << 23 : 0;
  return (bitsOf(a, g) - 0x3f800000 + reach) >>> 0 < (2 * reach) >>> 0;
}

export function pow(a, b, g) {
  if (isModeratePower(a, b, g)) return a === 1 ? 1 : a ** b;
  if (isTiny(b, g)) return 1;
  if (g.isNaN(a) || g.isNaN(b)) return NaN;
  const isWhole = g.f32(Math.floor(b)) === b;
  // The root of a square is exact, so 169 ** 1.5 is 13 ** 3.
  let [size, power] = [Math.abs(a), b];
  for (let roots = 0; roots < 2 && size < 2 ** 48 && g.f32(Math.floor(power)) !== power; roots++) {
    const root = g.f32(Math.floor(Math.sqrt(size) + 0.5));
    if (root * root !== size) break;
    [size, power] = [root, 2 * power];
  }
  let result;
  if (!isOrdinary(size, g) || g.isInf(b)) {
    result = size === 1 ? NaN : size > 1 === b > 0 ? Infinity : 0;
  } else if (a < 0 && !isWhole) {
    result = NaN;
  } else if (g.f32(Math.floor(power)) === power && Math.abs(power) <= 128) {
    // Repeated squaring is exact wherever the result can be.
    let square = b < 0 ? 1 / size : size;
    result = 1;
    for (let bits = g.i32(Math.abs(power)); bits !== 0; bits >>= 1) {
      if (bits & 1) result *= square;
      square *= square;
    }
  } else {
    result = Math.exp(power * Math.log(size));
  }
  return isWhole && (b & 1) !== 0 ? withSignOf(result, a, g) : result;
}

// Hyperbolic functions

// e to the `size`, halved before it can overflow.
function halfExp(size) {
  return Math.exp(size < 80 ? size : size - 1) * (size < 80 ? 0.5 : Math.E / 2);
}

export function sinh(a, g) {
  const size = Math.abs(a);
  if (sizeBits(a, g) >= 0x41200000)
    return g.isNaN(a) ? a : withSignOf(size > 90 ? Infinity : halfExp(size), a, g);
  const grown = Math.expm1(size);
  return withSignOf((grown + grown / (grown + 1)) / 2, a, g);
}

export function cosh(a, g) {
  const size = Math.abs(a);
  if (g.isNaN(a)) return a;
  return size > 90 ? Infinity : halfExp(size) + Math.exp(-size) / 2;
}

export function tanh(a, g) {
  if (sizeBits(a, g) >= 0x41200000) return g.isNaN(a) ? a : withSignOf(1, a, g);
  const grown = Math.expm1(2 * Math.abs(a));
  return withSignOf(grown / (grown + 2), a, g);
}

export function asinh(a, g) {
  const size = Math.abs(a);
  if (sizeBits(a, g) >= 0x46000000) return withSignOf(Math.log(size) + Math.LN2, a, g);
  return withSignOf(Math.log1p(size + (size * size) / (1 + Math.sqrt(1 + size * size))), a, g);
}

export function acosh(a, g) {
  if (bitsOf(a, g) < 0x3f800000) return NaN;
  if (bitsOf(a, g) >= 0x46000000) return Math.log(a) + Math.LN2;
  return Math.log1p(a - 1 + Math.sqrt((a - 1) * (a + 1)));
}

export function atanh(a, g) {
  const size = Math.abs(a);
  if (sizeBits(a, g) >= 0x3f800000)
    return sizeBits(a, g) > 0x3f800000 ? NaN : withSignOf(Infinity, a, g);
  return withSignOf(Math.log1p((2 * size) / (1 - size)) / 2, a, g);
}

// Trigonometry. WGSL promises only 11 bits of these, and only within one turn.

// Splits a size into quarter turns and an angle within an eighth of a turn.
function reduceAngle(size, g) {
  // Adding 2²³ rounds to a whole number, and leaves that in the low bits.
  let quarters = bitsOf(g.fma(size, 2 / Math.PI, 2 ** 23), g) & 0x7fffff;
  // The first two parts of π/2 are short enough for exact products.
  const turns = g.f32(quarters);
  const second = 259753 * 2 ** -29;
  const rest = g.fma(turns, -second, g.fma(turns, -1.5703125, size));
  let angle = g.fma(turns, 1.5703125 + second - Math.PI / 2, rest);
  if (bitsOf(size, g) > 0x42800000) {
    // Multiplies the mantissa by the 96 bits of 2/π that matter at this exponent.
    const digits = [
      0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    ];
    const first = (sizeBits(size, g) >> 23) - 120;
    const mantissa = ((bitsOf(size, g) & 0x7fffff) | 0x800000) >>> 0;
    const word = (i) => {
      const at = (first >> 5) + i;
      return ((digits[at] << first) | ((digits[at + 1] >>> 1) >>> ~first)) >>> 0;
    };
    const middle = Math.imul(mantissa, word(1)) >>> 0;
    const low = (middle + g.mulHi(mantissa, word(2))) >>> 0;
    const high =
      (Math.imul(mantissa, word(0)) + g.mulHi(mantissa, word(1)) + (low < middle ? 1 : 0)) | 0;
    quarters = (high + 0x20000000) >> 30;
    const coarse = (high - (quarters << 30) + (low >>> 31)) | 0;
    angle = (g.f32(coarse) + g.f32(low | 0) * 2 ** -32) * (Math.PI * 2 ** -31);
  }
  const square = angle * angle;
  return {
    quarters,
    sine: angle * series(square, 5, (k) => (-1) ** k / factorial(2 * k + 1), g),
    cosine: series(square, 5, (k) => (-1) ** k / factorial(2 * k), g),
  };
}

function timesSign(value, bits, g) {
  return g.bitcast(g.f32, bitsOf(value, g) ^ (bits & 0x80000000));
}

function sineAfter(extraQuarters, a, sign, g) {
  const { quarters, sine, cosine } = reduceAngle(g.bitcast(g.f32, sizeBits(a, g)), g);
  const phase = (quarters + extraQuarters) | 0;
  const result = timesSign(phase & 1 ? cosine : sine, sign ^ (phase << 30), g);
  return pick(isFiniteFloat(a, g), result, NaN, g);
}

export function sin(a, g) {
  return sineAfter(0, a, bitsOf(a, g), g);
}

export function cos(a, g) {
  return sineAfter(1, a, 0, g);
}

export function tan(a, g) {
  const { quarters, sine, cosine } = reduceAngle(g.bitcast(g.f32, sizeBits(a, g)), g);
  const result = timesSign(quarters & 1 ? -cosine / sine : sine / cosine, bitsOf(a, g), g);
  return pick(isFiniteFloat(a, g), result, NaN, g);
}

export function atan2(y, x, g) {
  if (g.isNaN(y) || g.isNaN(x)) return NaN;
  const isSteep = sizeBits(y, g) > sizeBits(x, g);
  const [low, high] = sizesInOrder(x, y, g);
  const [short, long] = [g.bitcast(g.f32, low), g.bitcast(g.f32, high)];
  // Devices divide by multiplying with a reciprocal, which for the largest floats is subnormal.
  const scale = long > 1e37 ? 0.125 : 1;
  const slope = isOrdinary(long, g) ? (short * scale) / (long * scale) : low === 0x7f800000 ? 1 : 0;
  const isWide = slope > Math.SQRT2 - 1;
  const t = isWide ? (slope - 1) / (slope + 1) : slope;
  const octant =
    t * series(t * t, 9, (k) => (-1) ** k / (2 * k + 1), g) + (isWide ? Math.PI / 4 : 0);
  const quadrant = isSteep ? Math.PI / 2 - octant : octant;
  return withSignOf(bitsOf(x, g) < 0 ? Math.PI - quadrant : quadrant, y, g);
}

export function atan(a) {
  return Math.atan2(a, 1);
}

export function asin(a) {
  return Math.atan2(a, Math.sqrt((1 - a) * (1 + a)));
}

export function acos(a) {
  return Math.atan2(Math.sqrt((1 - a) * (1 + a)), a);
}
