// Floats of 16 and 8 bits. Devices convert with any rounding that they like, so this is done on bits.

// `overflow` and `nan` are codes, as in ir/minifloat.h.
function pack(a, exponentBits, mantissaBits, overflow, nan, g) {
  const bias = 2 ** (exponentBits - 1) - 1;
  const shift = 23 - mantissaBits;
  const bits = g.bitcast(g.i32, a);
  const size = bits & 0x7fffffff;
  // Adding a float whose last bit is worth the smallest subnormal rounds to those.
  const anchor = 2 ** (24 - bias - mantissaBits);
  const tiny = g.bitcast(g.i32, Math.abs(a) + anchor) - g.bitcast(g.i32, g.f32(anchor));
  const rounding = 2 ** (shift - 1) - 1 - ((127 - bias) << 23);
  const normal = Math.min((size + rounding + ((size >> shift) & 1)) >> shift, overflow);
  const sign = (bits >> 31) & (1 << (exponentBits + mantissaBits));
  return size > 0x7f800000 ? nan : (size < (128 - bias) << 23 ? tiny : normal) | sign;
}

export function packF16(a, g) {
  return pack(a, 5, 10, 0x7c00, 0x7e00, g);
}

export function packE4m3(a, g) {
  return pack(a, 4, 3, 0x7e, 0x7f, g);
}

export function packE5m2(a, g) {
  return pack(a, 5, 2, 0x7b, 0x7f, g);
}

export function unpackE4m3(a, g) {
  const size = a & 0x7f;
  const bits = size < 8 ? g.bitcast(g.i32, g.f32(size) / 512) : (size + (120 << 3)) << 20;
  return g.bitcast(g.f32, size === 0x7f ? 0x7fc00000 : bits | ((a & 0x80) << 24));
}

export function unpackE5m2(a, g) {
  return g.unpackF16(a << 8);
}

export function toHalf(a, g) {
  return g.f16(g.unpackF16(g.packF16(a)));
}

// Without the feature, a half is an f32 that is rounded after every op.
export function onHalves(a, b, g, op) {
  return g.f16(op(g.f32(a), g.f32(b)));
}

export function fmaOnHalves(a, b, c, g) {
  return g.f16(g.fma(g.f32(a), g.f32(b), g.f32(c)));
}
