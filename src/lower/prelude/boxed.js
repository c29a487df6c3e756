// JavaScript's numbers, to the bit, where passes/narrow.h has found no cheaper form.
//
// As in a JavaScript engine, a whole number of up to 50 bits is kept as an integer, inside the bits of a
// NaN, and has a short way through most ops. Any other number is the bits of an f64, and goes
// through its ops.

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

// Other numbers as doubles

function isNotANumber(a, g) {
  return halvesOf(a, g).y === 0x7ff80000;
}

// Of a number that is not boxed.
function asDouble(a, g) {
  return g.bitcast(g.f64, a);
}

export function numberToDouble(a, g) {
  return isBoxed(a, g) ? g.f64(unbox(a, g)) : asDouble(a, g);
}

export function numberOfDouble(a, g) {
  const [low, high] = halvesOf(a, g);
  const mantissa = g.bitcast(g.i64, g.vec(low, (high & 0xfffff) | 0x100000));
  const fractionBits = g.clamp(1075 - ((high >> 20) & 2047), 0, 63);
  const size = mantissa >> fractionBits;
  const isWhole = size << fractionBits === mantissa || (low | high) === 0;
  const boxed = box(high < 0 ? -size : size, g);
  return g.isNaN(a) ? NaN : isWhole && isBoxed(boxed, g) ? boxed : g.bitcast(g._number, a);
}

// Arithmetic

export function addNumber(a, b, g) {
  const quick = box(unbox(a, g) + unbox(b, g), g);
  return areBoxed(a, b, g) && isBoxed(quick, g) ? quick : g._number(g.f64(a) + g.f64(b));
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
  return g._number(g.f64(a) * g.f64(b));
}

export function divNumber(a, b, g) {
  return g._number(g.f64(a) / g.f64(b));
}

export function remNumber(a, b, g) {
  if (areBoxed(a, b, g) && unbox(b, g) !== 0n) return box(unbox(a, g) % unbox(b, g), g);
  return g._number(g.f64(a) % g.f64(b));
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
  return halvesOf(isBoxed(a, g) ? unbox(a, g) : g.bitcast(g.i64, a), g).y < 0 ? -a : a;
}

export function signNumber(a) {
  return a > 0 ? 1 : a < 0 ? -1 : a;
}

export function extremeNumber(a, b, g, op) {
  return isNotANumber(a, g) || (op(0, 1) === 0 ? a < b : b < a) ? a : b;
}

export function roundNumber(a, g, op) {
  return isBoxed(a, g) ? a : g._number(op(asDouble(a, g)));
}

// Roots, powers and logarithms, of whole numbers

export function sqrtNumber(a, g) {
  return g._number(Math.sqrt(g.f64(a)));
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

export function compareNumbers(a, b, g, op) {
  return areBoxed(a, b, g) ? op(unbox(a, g), unbox(b, g)) : op(g.f64(a), g.f64(b));
}

// Conversions

export function numberToWord(a, g) {
  return isBoxed(a, g) ? halvesOf(a, g).x : asDouble(a, g) | 0;
}

export function numberToLong(a, g) {
  if (isBoxed(a, g)) return unbox(a, g);
  const size = Math.abs(asDouble(a, g));
  const bits = g.bitcast(g.i64, g.vec(size | 0, (size * 2 ** -32) | 0));
  return halvesOf(a, g).y < 0 ? -bits : bits;
}

export function numberToIndex(a, g) {
  const [low, high] = halvesOf(a, g);
  return high === -0x40000 || (high === -(2 ** 31) && low === 0) ? low : -1;
}

export function numberToFloat(a, g) {
  return isWord(a, g) ? g.f32(halvesOf(a, g).x) : g.f32(g.f64(a));
}

export function numberOfInteger(a, g) {
  if (g.typeOf(a) === g.i32 || g.typeOf(a) === g.u32) return box(g.i64(a), g);
  const isNegative = a < 0n;
  if (isBoxed(box(a, g), g) && isNegative === halvesOf(a, g).y < 0) return box(a, g);
  return g.bitcast(g._number, g.f64(a));
}

export function numberOfFloat(a, g) {
  const bits = g.bitcast(g.i32, a);
  const field = (bits >> 23) & 255;
  if (field < 158 && g.bitcast(g.i32, g.f32(g.i32(a))) === bits) return box(g.i64(g.i32(a)), g);
  return g._number(g.f64(a));
}
