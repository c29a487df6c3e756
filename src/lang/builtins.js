// Builtins that are made of others. In the files here, `g` needs no passing.

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

export function floorMod(a, b) {
  const rest = a % b;
  return rest < 0 !== b < 0 && (rest < 0 || rest > 0) ? rest + b : rest;
}

export function degrees(angle) {
  return angle * (180 / Math.PI);
}

export function radians(angle) {
  return angle * (Math.PI / 180);
}

export function findFirstSet(bits) {
  return bits ? g.trailingZeros(bits) + 1 : 0;
}

export function magnitude(vector) {
  return vector.length === undefined ? Math.abs(vector) : Math.hypot(...vector);
}

export function normalize(vector) {
  const size = Math.hypot(...vector);
  if (!(size > 1e30)) return vector / size;
  const scaled = vector * 2 ** -64;
  return scaled / Math.hypot(...scaled);
}

export function subgroupBroadcast(value, lane) {
  return g.subgroupShuffle(value, lane);
}

export function subgroupShuffleXor(value, mask) {
  return g.subgroupShuffle(value, g.lane ^ mask);
}

export function subgroupShuffleUp(value, delta) {
  return g.subgroupShuffle(value, g.lane - Math.min(delta, 128));
}

export function subgroupShuffleDown(value, delta) {
  return g.subgroupShuffle(value, g.lane + Math.min(delta, 128));
}

// What numbers.cpp calls

export function longPower(a, b) {
  let result = g.typeOf(a)(1);
  let square = a;
  for (let bits = b; bits > 0; bits >>= 1) {
    if (bits & 1) result *= square;
    square *= square;
  }
  return b >= 0 ? result : Math.abs(g.f32(a)) !== 1 ? 0 : b & 1 ? a : 1;
}

// From 2²⁴ up an exponent is even as a float, which loses the sign of an odd power.
export function powerOfInteger(a, b) {
  const power = a ** g.f32(b);
  const isLost = (b > 2 ** 24 || b < -(2 ** 24)) && b & 1 && g.bitcast(g.i32, g.f32(a)) < 0;
  return isLost ? -power : power;
}

export function rootAsPower(a) {
  return Math.sqrt(a === -Infinity ? Infinity : a + 0);
}

// Of a BigInt and a number, in either order.
export function isBelowByValue(a, b, isFirstLong, orEqual) {
  const [long, number] = isFirstLong ? [a, b] : [b, a];
  const end = g.typeOf(long) === g.i64 ? 2 ** 63 : 2 ** 64;
  const whole = Math.floor(number);
  const bound = g.typeOf(long)(whole);
  const isLess =
    whole >= end ||
    (whole >= end - 2 ** 64 && (long < bound || (long === bound && whole < number)));
  const isMore = whole < end - 2 ** 64 || (whole < end && long > bound);
  if (orEqual) return !(isFirstLong ? isMore : isLess) && !Number.isNaN(number);
  return isFirstLong ? isLess : isMore;
}

// An f32 that rounds to a half as the double does: if it is not exact, its last bit is set.
export function roundedToOdd(a) {
  const near = g.f32(a);
  const bits = g.bitcast(g.i32, near);
  const towardZero = Math.abs(g.f64(near)) > Math.abs(a) ? bits - 1 : bits;
  return g.bitcast(g.f32, g.f64(near) === a ? bits : towardZero | 1);
}

// Rounds to the top 16 bits, ties to even. It has no branch, so it takes vectors too.
export function toBf16(a) {
  const bits = g.bitcast(g.i32, a);
  const size = Math.min(bits & 0x7fffffff, 0x7fc00000);
  const rounded = (size + 0x7fff + ((size >> 16) & 1)) | (((0x7f800000 - size) >> 31) & 0x400000);
  return g.bitcast(g.f32, (rounded & -0x10000) | (bits & -0x80000000));
}

// Workgroup memory that a loop makes anew.
export function clearShared(array, zero) {
  g.barrier();
  for (let i = g.local; i < array.length; i += g.groupSize) array[i] = zero;
  g.barrier();
}

// For atomics.cpp: an atomic that the device cannot do on these words.
export function atomicByExchange(array, i, value, combine) {
  let old = g.atomicLoad(array, i);
  while (i >= 0 && i < array.length && combine(old, value) !== old) {
    const seen = g.atomicCompareExchange(array, i, old, value);
    if (seen === old) break;
    old = seen;
  }
  return old;
}

// Appends a record to the log, as runtime/log.h describes it.
export function log(words, maxLines, message, values) {
  if (g.atomicLoad(words, 0) > maxLines || g.atomicAdd(words, 0, 1) >= maxLines) return;
  const record = [message, g.id, ...values];
  const first = 2 + g.atomicAdd(words, 1, record.length);
  g.unroll(record.length, (i) => g.atomicStore(words, first + i, record[i]));
}
