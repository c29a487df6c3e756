// Sums in integers, which come out the same in any order.

// For an exponent from -252 to 254. The fence stops a device from multiplying the two halves first.
export function timesPowerOfTwo(value, exponent, g) {
  const powerOf = (bits) => g.bitcast(g.f32, (bits + 127) << 23);
  return Math.fround(value * powerOf(exponent >> 1)) * powerOf(exponent - (exponent >> 1));
}

// A cell is two words, and holds high × 2 ** 32 + low, where both have a sign. Most terms then need
// only one atomic op.
export function addToCell(words, cell, low, high, g) {
  const before = g.atomicAdd(words, 2 * cell, low);
  const after = (before + low) | 0;
  const carry = ((before ^ after) & (low ^ after)) < 0 ? (low >> 31) | 1 : 0;
  if (((high + carry) | 0) !== 0) g.atomicAdd(words, 2 * cell + 1, (high + carry) | 0);
}

export function cellAt(words, cell) {
  return (BigInt(words[2 * cell + 1]) << 32n) + BigInt(words[2 * cell]);
}
