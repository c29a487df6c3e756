// Stores those of the small numbers from `begin` up to `end` that lie in one word. A whole word
// needs no atomic op, where each number alone would need two.
export function storeInWord(words, word, perWord, begin, end, valueAt, g) {
  const [bits, first] = [32 / perWord, word * perWord];
  const wordOf = (laneAt) =>
    g.unroll(perWord, (lane) => laneAt(first + lane) << (lane * bits)).reduce((a, b) => a | b);
  if (first >= begin && first + perWord <= end) {
    words[word] = wordOf(valueAt);
  } else if (first < end) {
    const mask = wordOf((at) => (at >= begin && at < end ? 2 ** bits - 1 : 0));
    g.atomicAnd(words, word, ~mask);
    g.atomicOr(words, word, mask & wordOf((at) => valueAt(g.clamp(at, begin, end - 1))));
  }
}
