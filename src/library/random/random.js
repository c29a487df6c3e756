// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011): four random words for a counter and a key.
export function philox(counter, key, g) {
  let [words, roundKey] = [counter, key];
  g.unroll(10, () => {
    const [first, second] = [g.u32(0xd2511f53), g.u32(0xcd9e8d57)];
    words =
      g.vec(
        g.mulHi(second, words.z) ^ words.y ^ roundKey.x,
        Math.imul(second, words.z),
        g.mulHi(first, words.x) ^ words.w ^ roundKey.y,
        Math.imul(first, words.x),
      ) >>> 0;
    roundKey = g.vec(roundKey.x + 0x9e3779b9, roundKey.y + 0xbb67ae85) >>> 0;
  });
  return words;
}

export function random(args, g) {
  const words = philox(g.vec(g.id, 0, 0, 0) >>> 0, g.vec(args.low, args.high), g);
  const values = args.draw(words, args, g);
  if (args.isWide) args.y[g.id] = values;
  else
    for (const i of [0, 1, 2, 3])
      if (4 * g.id + i < args.y.length) args.y[4 * g.id + i] = values[i];
}

// From 0 up to 1.
function fractionOf(words, g) {
  return g.f32(words >>> 8) * 2 ** -24;
}

export function drawWords(words) {
  return words;
}

// What would round up to the end starts again.
export function drawUniform(words, { a, b, type }, g) {
  return (a + fractionOf(words, g) * (b - a)).map((value) =>
    g.asStored(type, value) < b ? value : a,
  );
}

// Box and Muller's transform.
export function drawNormal(words, { a, b }, g) {
  const [first, second] = g.unroll(2, (i) => {
    const radius = b * Math.sqrt(Math.abs(2 * Math.log((g.f32(words[2 * i]) + 0.5) * 2 ** -32)));
    const angle = 2 * Math.PI * (fractionOf(words[2 * i + 1], g) - 0.5);
    return g.vec(Math.cos(angle), Math.sin(angle)) * radius;
  });
  return a + g.vec(first, second);
}

export function drawBernoulli(words, { a }, g) {
  return g.i32(words.map((word) => (a >= 1 || g.f32(word) < a * 2 ** 32 ? 1 : 0)));
}
