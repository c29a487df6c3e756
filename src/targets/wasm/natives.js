// What a GPU has in hardware. None has a branch, so that all lanes go the same way.

// 2ᵏ times a series in what is left. Results that would be subnormal are 0, since those are slow.
export function wholeExp(a, g) {
  const x = a > 89 ? 89 : a < -87.3 ? 0 : a;
  const shifted = x * Math.LOG2E + 1.5 * 2 ** 23;
  const whole = shifted - 1.5 * 2 ** 23;
  const rest = x - whole * 0.693359375 - whole * (Math.LN2 - 0.693359375);
  const square = rest * rest;
  const high = 1 / 24 + rest * (1 / 120) + square * (1 / 720 + rest * (1 / 5040));
  const series = 1 + (rest + square * (0.5 + rest * (1 / 6) + square * high));
  const k = g.bitcast(g.i32, shifted) - 0x4b400000;
  const powerOfTwo = (n) => g.bitcast(g.f32, (n + 127) << 23);
  const result = series * powerOfTwo(k >> 1) * powerOfTwo(k - (k >> 1));
  return a < -87.3 ? 0 : result;
}

export function wholeTanh(a, g) {
  const size = Math.abs(a);
  const grown = Math.exp(2 * Math.min(size, 10));
  const s = a * a;
  const high = -17 / 315 + s * (62 / 2835 - s * (1382 / 155925));
  const series = size + size * s * (-1 / 3 + s * (2 / 15 + s * high));
  const quotient = (grown - 1) / (grown + 1);
  const sign = g.bitcast(g.i32, a) & (1 << 31);
  return g.bitcast(g.f32, g.bitcast(g.i32, size < 0.35 ? series : quotient) | sign);
}

export function powerByExp(a, b) {
  return Math.exp(b * Math.log(a));
}

export function quotientOfRoot(a) {
  return 1 / Math.sqrt(a);
}

export function unpackF16(a, g) {
  const size = a & 0x7fff;
  const tiny = g.bitcast(g.i32, g.f32(size) * 2 ** -24);
  const usual = (size << 13) + (size >= 0x7c00 ? 224 << 23 : 112 << 23);
  return g.bitcast(g.f32, (size < 0x400 ? tiny : usual) | ((a & 0x8000) << 16));
}

export function reverseBits(a, g) {
  let bits = a;
  g.unroll(5, (i) => {
    const mask = [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0xffff][i];
    bits = ((bits >>> (2 ** i)) & mask) | ((bits & mask) << (2 ** i));
  });
  return bits;
}
