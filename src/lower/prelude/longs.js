// 64-bit integers as two words.

function wordsOf(a, g) {
  return g.bitcast(g.vec(g.u32, 2), a);
}

function join(low, high, g) {
  return g.bitcast(g.u64, g.vec(low >>> 0, high >>> 0));
}

function isSigned(a, g) {
  return g.typeOf(a) === g.i64;
}

function isNegative(a, g) {
  return isSigned(a, g) && (wordsOf(a, g).y | 0) < 0;
}

function unsigned(a, g) {
  return g.bitcast(g.u64, a);
}

function sizeOf(a, g) {
  return unsigned(isNegative(a, g) ? -a : a, g);
}

export function addLong(a, b, g) {
  const [x, y] = [wordsOf(a, g), wordsOf(b, g)];
  const low = (x.x + y.x) >>> 0;
  return join(low, x.y + y.y + (low < x.x ? 1 : 0), g);
}

export function subLong(a, b, g) {
  const [x, y] = [wordsOf(a, g), wordsOf(b, g)];
  return join((x.x | 0) - (y.x | 0), (x.y | 0) - (y.y | 0) - (x.x < y.x ? 1 : 0), g);
}

export function mulLong(a, b, g) {
  const [x, y] = [wordsOf(a, g), wordsOf(b, g)];
  return join(x.x * y.x, g.mulHi(x.x, y.x) + x.x * y.y + x.y * y.x, g);
}

export function negLong(a) {
  return 0n - a;
}

export function absLong(a, g) {
  return sizeOf(a, g);
}

export function signLong(a, g) {
  return isNegative(a, g) ? -1 : a ? 1 : 0;
}

export function eqLong(a, b, g) {
  const [low, high] = wordsOf(a ^ b, g);
  return (low | high) === 0;
}

export function ltLong(a, b, g) {
  const [x, y] = [wordsOf(a, g), wordsOf(b, g)];
  return x.y === y.y ? x.x < y.x : isSigned(a, g) ? (x.y | 0) < (y.y | 0) : x.y < y.y;
}

export function leLong(a, b) {
  return !(b < a);
}

export function extremeLong(a, b, _, op) {
  return a < b === (op(0, 1) === 0) ? a : b;
}

// A word's shift takes its count modulo 32, so `~count` is 31 less the count.
export function shlLong(a, count, g) {
  const [low, high] = wordsOf(a, g);
  const carried = (high << count) | ((low >>> 1) >>> ~count);
  return count & 32 ? join(0, low << count, g) : join(low << count, carried, g);
}

export function shrLong(a, count, g) {
  const [low, high] = wordsOf(a, g);
  const top = isSigned(a, g) ? high >> count : high >>> count;
  const carried = (low >>> count) | ((high << 1) << ~count);
  return count & 32 ? join(top, isNegative(a, g) ? -1 : 0, g) : join(carried, top, g);
}

export function leadingZerosLong(a, g) {
  const [low, high] = wordsOf(a, g);
  return high ? Math.clz32(high) : 32 + Math.clz32(low);
}

export function trailingZerosLong(a, g) {
  const [low, high] = wordsOf(a, g);
  return low ? g.trailingZeros(low) : 32 + g.trailingZeros(high);
}

export function popcountLong(a, g) {
  return g.dot(g.popcount(wordsOf(a, g)), 1);
}

export function reverseBitsLong(a, g) {
  const [low, high] = g.reverseBits(wordsOf(a, g));
  return join(high, low, g);
}

export function mulHiLong(a, b, g) {
  const [x, y] = [wordsOf(a, g), wordsOf(b, g)];
  const product = (p, q) => join(p * q, g.mulHi(p, q), g);
  const left = product(x.y, y.x) + g.mulHi(x.x, y.x);
  const right = product(x.x, y.y) + wordsOf(left, g).x;
  const high = product(x.y, y.y) + wordsOf(left, g).y + wordsOf(right, g).y;
  return high - (isNegative(a, g) ? b : 0n) - (isNegative(b, g) ? a : 0n);
}

export function addSatLong(a, b, g) {
  const sum = a + b;
  if (!isSigned(a, g)) return sum < a ? 0xffffffffffffffffn : sum;
  return isNegative((a ^ sum) & (b ^ sum), g) ? (a >> 63) ^ 0x7fffffffffffffffn : sum;
}

export function subSatLong(a, b, g) {
  const difference = a - b;
  if (!isSigned(a, g)) return a < b ? 0n : difference;
  return isNegative((a ^ b) & (a ^ difference), g) ? (a >> 63) ^ 0x7fffffffffffffffn : difference;
}

// The quotient and the remainder of the sizes. Each round takes off a float's estimate of the quotient,
// which is made a little too small. That settles 19 bits, so four rounds leave less than two divisors.
function divideSizes(a, b, g) {
  const divisor = sizeOf(b, g);
  const roughly = (v) => g.f32(wordsOf(v, g).y) * 2 ** 32 + g.f32(wordsOf(v, g).x);
  const reciprocal = (1 - 2 ** -20) / roughly(divisor);
  const [word, high] = wordsOf(divisor, g);
  let rest = sizeOf(a, g);
  let quotient = g.u64(0);
  if ((word | high) === 0) return [quotient, quotient];
  while (true) {
    const estimate = roughly(rest) * reciprocal;
    if (high === 0 && word < 2 ** 31 && estimate < 2 ** 18) {
      // It is at most one short, so the low words tell what is left.
      const part = g.u32(estimate);
      const left = (wordsOf(rest, g).x - part * word) >>> 0;
      quotient += join(part + (left < word ? 0 : 1), 0, g);
      rest = join(left < word ? left : left - word, 0, g);
      break;
    }
    if (rest < divisor) break;
    const part = g.u64(Math.max(estimate, 1));
    quotient += part;
    rest -= part * divisor;
  }
  return [quotient, rest];
}

export function divLong(a, b, g) {
  const [quotient] = divideSizes(a, b, g);
  return isNegative(a ^ b, g) ? 0n - quotient : quotient;
}

export function remLong(a, b, g) {
  const [, rest] = divideSizes(a, b, g);
  return isNegative(a, g) ? 0n - rest : rest;
}

export function toLong(a, g) {
  const bits = g.bitcast(g.i32, a);
  if (bits >>> 0 >= 0x5f800000) return bits < 0 || g.isNaN(a) ? 0n : 0xffffffffffffffffn;
  const shift = (bits >> 23) - 150;
  const mantissa = (bits & 0x7fffff) | 0x800000;
  if (shift <= 0) return join(mantissa >> Math.min(-shift, 31), 0, g);
  return join(mantissa, 0, g) << (shift & 63);
}

export function toSignedLong(a, g) {
  const size = g.u64(Math.abs(a));
  return a < 0 ? 0n - Math.min(size, 0x8000000000000000n) : Math.min(size, 0x7fffffffffffffffn);
}

// Rounds to nearest by hand, since a device may round either way.
export function fromLong(a, g) {
  const size = sizeOf(a, g);
  const zeros = g.leadingZeros(size);
  const [low, high] = wordsOf(size << (zeros & 63), g);
  const dropped = (high & 255) | (low ? 1 : 0);
  const roundsUp = dropped + ((high >>> 8) & 1) > 128;
  const bits = (((189 - zeros) << 23) + ((high >>> 8) | 0) + (roundsUp ? 1 : 0)) | 0;
  return g.bitcast(g.f32, size ? bits | (isNegative(a, g) ? 1 << 31 : 0) : 0);
}
