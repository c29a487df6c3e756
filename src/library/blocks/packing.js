// Stores those of the small numbers from `begin` up to `end` that lie in one word. A whole word
// needs no atomic op, where each number alone would need two.
export function storeInWord(words, word, perWord, begin, end, valueAt, g) {
  const bits = 32 / perWord;
  let [value, mask] = [0, 0];
  g.unroll(perWord, (lane) => {
    const at = word * perWord + lane;
    const own = at >= begin && at < end ? (2 ** bits - 1) << (lane * bits) : 0;
    mask |= own;
    value |= (valueAt(g.clamp(at, begin, end - 1)) << (lane * bits)) & own;
  });
  if (mask === -1) {
    words[word] = value;
  } else if (mask !== 0) {
    g.atomicAnd(words, word, ~mask);
    g.atomicOr(words, word, value);
  }
}
