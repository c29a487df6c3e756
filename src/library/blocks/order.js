// Keys move as their bits, and `type` says what they are. These make words of them that compare as
// typed arrays sort: -0 before 0, and every NaN last.

// Its bits, and for a float those of the high word's infinity.
function formatOf(type, g) {
  if (type === g.f32) return { bits: 32, infinity: 0x7f800000 };
  if (type === g.f64) return { bits: 32, infinity: 0x7ff00000 };
  if (type === g.f16) return { bits: 16, infinity: 0x7c00 };
  if (type === g.bf16) return { bits: 16, infinity: 0x7f80 };
  if (type === g.i32 || type === g.i64) return { bits: 32, isSigned: true };
  return { bits: type === g.i8 ? 8 : 16, isSigned: type === g.i8 || type === g.i16 };
}

// Of a number of up to 32 bits. It has no more bits than the number.
export function sortKey(word, type, g) {
  const { bits, infinity = null, isSigned = false } = formatOf(type, g);
  const [sign, all] = [2 ** (bits - 1), 2 ** bits - 1];
  if (type === g.bool) return (word === 0 ? 0 : 1) >>> 0;
  if (infinity === null) return (isSigned ? word ^ sign : word) >>> 0;
  const flip = ((word << (32 - bits)) >> 31) & all;
  return ((word & (sign - 1)) > infinity ? all : word ^ (flip | sign)) >>> 0;
}

// The same of an f32, where the two zeros tie. Unlike a comparison, it tells subnormals apart.
export function floatKey(value, g) {
  const bits = g.bitcast(g.u32, value);
  return sortKey(bits << 1 === 0 ? g.u32(0) : bits, g.f32, g);
}

// Of any number, as a list with the low word first.
export function sortKeys(key, type, g) {
  if (type === g.i64 || type === g.u64) return [key.x, sortKey(key.y, type, g)];
  if (type !== g.f64) return [sortKey(key, type, g)];
  const high = key.x === 0 ? key.y : (key.y | 1) >>> 0;
  const isNan = (high & 0x7fffffff) > 0x7ff00000;
  return [(isNan ? -1 : key.x ^ (key.y >> 31)) >>> 0, sortKey(isNan ? high : key.y, type, g)];
}

// The same of a loaded value, with the high word first. The two zeros tie.
export function keysOfValue(value, g) {
  const type = g.typeOf(value);
  if (type === g.bool) return [g.u32(value)];
  if (type === g.f32) return [floatKey(value, g)];
  if (type === g.i32 || type === g.u32) return [sortKey(g.bitcast(g.u32, value), type, g)];
  const bits = g.bitcast(g.vec(g.u32, 2), type === g.f64 && value === 0 ? type(0) : value);
  const [low, high] = sortKeys(bits, type, g);
  return [high, low];
}

// Whether they sort alike, or are the two zeros.
export function areTied(a, b, type, g) {
  const [first, second] = [sortKeys(a, type, g), sortKeys(b, type, g)];
  const { bits, infinity = null } = formatOf(type, g);
  const size =
    type === g.f64
      ? a.x | b.x | ((a.y | b.y) << 1)
      : infinity === null
        ? 1
        : (a | b) << (33 - bits);
  return size === 0 || first.reduce((all, word, i) => all && word === second[i], true);
}

// Of two vec(key, index), whether the first comes first. Equal keys keep their order. A key may
// take two lanes.
export function precedes(a, b) {
  const rest = a.length === 2 ? a.y < b.y : a.y < b.y || (a.y === b.y && a.z < b.z);
  return a.x < b.x || (a.x === b.x && rest);
}
