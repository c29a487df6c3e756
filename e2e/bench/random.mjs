/** A repeatable stream of numbers in [0, 1): a Weyl sequence through MurmurHash3's finaliser. */
export function seeded(seed) {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** Values in [-1, 1). Constant data would flatter a GPU, which runs cooler and faster on it. */
export function randomData(shape, random) {
  const data = new Float32Array(shape.reduce((a, b) => a * b));
  for (let i = 0; i < data.length; i++) data[i] = 2 * random() - 1;
  return data;
}
