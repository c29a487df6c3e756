// Math's elementary functions of an f64, for targets that have none or whose own are not exact enough.
//
// They work in 64-bit integers, which is quicker than in emulated doubles and has 11 bits to spare.
// A fraction is a u64 that counts in 2⁻⁶⁴, and { size, exponent } stands for size × 2^exponent.

function bitsOf(a, g) {
  return g.bitcast(g.i64, a);
}

function fieldOf(a, g) {
  return (g.bitcast(g.vec(g.i32, 2), a).y >> 20) & 2047;
}

function join(low, high, g) {
  return g.bitcast(g.u64, g.vec(g.i32(low | 0), g.i32(high | 0)));
}

function negatedIf(condition, a) {
  return condition ? -a : a;
}

function withSignOf(size, a, g) {
  return negatedIf(bitsOf(a, g) < 0n, g.f64(size));
}

// a × 2^power, where both that and `a` are normal.
function scaled(a, power, g) {
  return g.bitcast(g.f64, join(0, power << 20, g) + bitsOf(g.f64(a), g));
}

function fractionOf(a, g) {
  return g.u64(scaled(Math.abs(a), 64, g));
}

// With the top bit at 63.
function wideOf(a, g) {
  const below = Math.max(fieldOf(a, g) - 1, 0);
  const stored = bitsOf(Math.abs(a), g) - join(0, below << 20, g);
  const zeros = g.leadingZeros(stored);
  return { size: stored << (zeros & 63), exponent: below - 1074 - zeros };
}

function doubleOf({ size, exponent }, g) {
  return size === 0n ? 0 : scaled(size, exponent, g);
}

// By a constant that counts in 2⁻⁶³.
function times({ size, exponent }, constant, g) {
  return { size: g.mulHi(size, g.u64(constant)), exponent: exponent + 1 };
}

function factorial(n) {
  return n < 2 ? 1 : n * factorial(n - 1);
}

function odd(n) {
  return 2 * n + 1;
}

// The sum of (±x)^k / divisor(first + k × step) for k below `count`, in 2⁻⁶³. It must be below 2.
function series(x, alternates, { divisor, count, first = 0, step = 1 }, g) {
  const table = (word) => g.unroll(count * step + 1, (n) => word(2 ** 31, divisor(n)) >>> 0);
  const lows = table((one, by) => ((one % by) / by) * 2 ** 32);
  const highs = table((one, by) => one / by);
  let sum = g.u64(0);
  for (let n = first + (count - 1) * step; n >= first; n -= step) {
    const [term, rest] = [join(lows[n], highs[n], g), g.mulHi(sum, x)];
    sum = alternates ? term - rest : term + rest;
  }
  return sum;
}

function seriesAsDouble(x, alternates, terms, g) {
  return scaled(series(fractionOf(x, g), alternates, terms, g), -63, g);
}

// Logarithms

function ln2(g) {
  return g.u64(0xb17217f7d1cf79abn);
}

function log2e(g) {
  return g.u64(0xb8aa3b295c17f0bcn);
}

// The size of the natural logarithm of |a|. With a = m × 2^whole and m near 1, log m is
// 2 atanh(s) for s = (m - 1) / (m + 1).
function logOf(a, g) {
  const { size, exponent } = wideOf(a, g);
  const isBelow = size > 0xb504f333f9de6484n;
  const whole = exponent + (isBelow ? 64 : 63);
  const [m, one] = [isBelow ? size >> 2 : size >> 1, g.u64(1n << 62n)];
  const gap = isBelow ? one - m : m - one;
  const zeros = g.leadingZeros(gap);

  // Newton's method for 2 / (m + 1), from below.
  let inverse = g.u64((2 ** 126 - 2 ** 106) / g.f32(m + one));
  for (let step = 0; step < 2; step++)
    inverse += g.mulHi(inverse, (one - g.mulHi(m + one, inverse)) << 2);
  const twice = g.mulHi(gap << (zeros & 63), inverse);
  const s = twice >> g.clamp(zeros - 2, 0, 63);
  const part =
    twice + g.mulHi(twice, series(g.mulHi(s, s), false, { divisor: odd, count: 12 }, g) << 1);
  if (whole === 0) return { size: part, exponent: -61 - zeros };

  const spare = Math.clz32(Math.abs(whole));
  const most = g.mulHi(join(0, Math.abs(whole) << spare, g), ln2(g));
  const aligned = part >> g.clamp(zeros - spare + 29, 0, 63);
  return { size: whole < 0 === isBelow ? most + aligned : most - aligned, exponent: -32 - spare };
}

function log2Of(a, g) {
  return times(logOf(a, g), log2e(g), g);
}

export function logDouble(a, g, op) {
  if (!(a > 0) || g.isInf(a)) return a === 0 ? -Infinity : a < 0 ? NaN : a;
  const size =
    op(2) === 1
      ? log2Of(a, g)
      : op(10) === 1
        ? times(logOf(a, g), 0x3796f62a4dca1c65n, g)
        : logOf(a, g);
  return negatedIf(a < 1, doubleOf(size, g));
}

// The quotient makes up for what 1 + a has lost.
export function log1pDouble(a) {
  const sum = 1 + a;
  return sum === 1 || a === Infinity ? a : Math.log(sum) * (a / (sum - 1));
}

// Powers

// 2 to the power of ±|a| × factor + extra.
function twoToThe(isNegative, a, factor, extra, g) {
  const { size, exponent } = wideOf(a, g);
  const point = g.clamp(-64 - exponent - factor.exponent, 0, 128);
  const high = g.mulHi(size, factor.size);
  const fraction = (high << (64 - point)) | ((size * factor.size) >> point);
  const whole = Math.min(g.i32(high >> point), 2000) ^ (isNegative ? -1 : 0);
  const x = g.mulHi(isNegative ? ~fraction : fraction, ln2(g));
  const power = series(x, false, { divisor: factorial, count: 19 }, g);
  // Each half of the exponent is in range, and the product overflows or underflows as it should.
  return scaled(power, (whole >> 1) + extra - 63, g) * scaled(1, whole - (whole >> 1), g);
}

function exponential(a, extra, g) {
  return g.isNaN(a) ? a : twoToThe(a < 0, a, { size: log2e(g), exponent: -63 }, extra, g);
}

export function expDouble(a, g) {
  return exponential(a, 0, g);
}

export function expm1Double(a, g) {
  if (fieldOf(a, g) >= 1023) return Math.exp(a) - 1;
  return a * seriesAsDouble(a, a < 0, { divisor: factorial, count: 19, first: 1 }, g);
}

export function powDouble(a, b, g) {
  const size = Math.abs(a);
  if (b === 0) return 1;
  if (g.isNaN(a) || g.isNaN(b) || (size === 1 && g.isInf(b))) return NaN;
  const isWhole = Math.floor(b) === b;
  const shrinks = size < 1 !== b < 0;
  let result = g.f64(shrinks ? 0 : Infinity);
  if (size > 0 && !g.isInf(a))
    result = a < 0 && !isWhole ? NaN : twoToThe(shrinks, b, log2Of(a, g), 0, g);
  return isWhole && b & 1 ? withSignOf(result, a, g) : result;
}

// Roots

export function rsqrtDouble(a) {
  return 1 / Math.sqrt(a);
}

// A step of Newton's method makes up for the inexact third.
export function cbrtDouble(a, g) {
  if (a === 0 || fieldOf(a, g) === 2047) return a;
  const near = withSignOf(Math.abs(a) ** (1 / 3), a, g);
  return near - (near - a / near / near) / 3;
}

// Scaling by a power of two is exact, and keeps the squares in range.
export function hypotDouble(a, b, g, op) {
  const isInverse = op(3, 4) !== 5;
  if (g.isInf(a) || g.isInf(b)) return isInverse ? 0 : Infinity;
  const power = g.clamp(Math.max(fieldOf(a, g), fieldOf(b, g)) - 1023, -1022, 1022);
  const down = scaled(1, -power, g);
  const length = Math.sqrt((a * down) ** 2 + (b * down) ** 2);
  return isInverse ? down / length : length * scaled(1, power, g);
}

// By a series whose terms all have one sign.
export function erfDouble(a, g) {
  if (!(Math.abs(a) < 6)) return Math.sign(a);
  const square = a * a;
  let sum = g.f64(1);
  for (let k = g.f64(1.5), term = sum; fieldOf(term, g) > fieldOf(sum, g) - 56; k++) {
    term *= square / k;
    sum += term;
  }
  return a * (sum * Math.exp(-square) * (2 / Math.sqrt(Math.PI)));
}

// Hyperbolic functions

// (e^|a| ± e^-|a|) / 2, which is halved before it can overflow.
function hyperbolic(a, subtracts, g) {
  const half = exponential(Math.abs(a), -1, g);
  return half + negatedIf(subtracts, 0.25 / half);
}

export function sinhDouble(a, g) {
  if (!(Math.abs(a) < 1)) return withSignOf(hyperbolic(a, true, g), a, g);
  return a * seriesAsDouble(a * a, false, { divisor: factorial, count: 10, first: 1, step: 2 }, g);
}

export function coshDouble(a, g) {
  return hyperbolic(a, false, g);
}

export function tanhDouble(a, g) {
  const grown = Math.expm1(2 * Math.min(Math.abs(a), 32));
  return withSignOf(grown / (grown + 2), a, g);
}

export function asinhDouble(a, g) {
  const size = Math.abs(a);
  const square = size * size;
  return withSignOf(logOfSum(size, square / (1 + Math.sqrt(1 + square))), a, g);
}

export function acoshDouble(a) {
  return a < 1 ? NaN : logOfSum(a - 1, Math.sqrt((a - 1) * (a + 1)));
}

// log(1 + a + b), where b tends to a, and may have overflowed.
function logOfSum(a, b) {
  const isLarge = a > 2 ** 60;
  const log = Math.log1p(isLarge ? a : a + b);
  return isLarge ? log + Math.LN2 : log;
}

export function atanhDouble(a, g) {
  const size = Math.abs(a);
  return withSignOf(Math.log1p((size + size) / (1 - size)) * 0.5, a, g);
}

// Trigonometry

// |a| in quarter turns, modulo 4 and with 126 bits of fraction. As Payne and Hanek do, it multiplies
// the mantissa by only those bits of 2/π that matter at this exponent.
function quarterTurnsOf(a, g) {
  const digits = [
    0, 0, 0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff,
    0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7,
    0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08,
  ];
  const { size, exponent } = wideOf(a, g);
  const first = g.clamp(exponent + 94, 0, 1054);
  const word = (i) => {
    const at = (first >> 5) + i;
    return (digits[at] << first) | ((digits[at + 1] >>> 1) >>> ~first);
  };
  const [upper, middle, lower] = g.unroll(3, (i) => join(word(2 * i + 1), word(2 * i), g));
  const carried = g.mulHi(size, lower);
  const low = size * middle + carried;
  return [low, size * upper + g.mulHi(size, middle) + (low < carried ? 1 : 0)];
}

export function sineDouble(a, g, op) {
  const isCosine = op(0) === 1;
  if (fieldOf(a, g) === 2047) return NaN;
  if (fieldOf(a, g) < 996) return isCosine ? 1 : a;
  const [low, high] = quarterTurnsOf(a, g);
  const phase = g.i32((high + (1n << 61n)) >> 62) + (isCosine ? 1 : 0);

  // The distance to the nearest quarter turn.
  const flip = g.bitcast(g.u64, g.bitcast(g.i64, high << 2) >> 63);
  const top = (high ^ flip) & ((1n << 62n) - 1n);
  const zeros = g.clamp(g.leadingZeros(top), 3, 63);
  const angle = g.mulHi((top << zeros) | ((low ^ flip) >> (64 - zeros)), 0xc90fdaa22168c235n);
  const x = angle >> (zeros - 3);

  const first = ~phase & 1;
  const sum = series(g.mulHi(x, x), true, { divisor: factorial, count: 10, first, step: 2 }, g);
  const size = first ? scaled(g.mulHi(angle, sum), -60 - zeros, g) : scaled(sum, -63, g);
  const result = negatedIf(((phase >> 1) & 1) ^ (first && flip ? 1 : 0), size);
  return isCosine ? result : withSignOf(result, a, g);
}

export function tanDouble(a) {
  return Math.sin(a) / Math.cos(a);
}

export function atan2Double(y, x, g) {
  if (g.isNaN(y) || g.isNaN(x)) return NaN;
  const isSteep = Math.abs(y) > Math.abs(x);
  const [short, long] = [Math.abs(isSteep ? x : y), Math.abs(isSteep ? y : x)];
  const slope = long === 0 ? 0 : short === long ? 1 : short / long;
  const isWide = slope > 0.5;
  const t = isWide ? (slope - 1) / (slope + 1) : slope;
  const angle = t * seriesAsDouble(t * t, true, { divisor: odd, count: 26 }, g);
  // Whole eighths of a turn are added last, to round once.
  const isBack = bitsOf(x, g) < 0n;
  const eighths = isWide ? 1 : isSteep ? 2 : 0;
  const start = g.f64(isBack ? 4 - eighths : eighths) * (Math.PI / 4);
  return withSignOf(start + negatedIf(isSteep !== isBack, angle), y, g);
}
