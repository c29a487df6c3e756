import { floatKey } from '../blocks/order.js';

// Exactly, for any two types but 64-bit integers beside others. NaN comes last.
function isLess(a, aIsFloat, b, bIsFloat, g) {
  if (aIsFloat && bIsFloat) return a < b || (g.isNaN(b) && !g.isNaN(a));
  if (aIsFloat) return !g.isNaN(a) && g.i64(Math.floor(a)) < g.i64(b);
  if (bIsFloat) return g.isNaN(b) || g.i64(a) < g.i64(Math.ceil(b));
  return g.typeOf(a) === g.typeOf(b) && g.typeOf(a) !== g.bool ? a < b : g.i64(a) < g.i64(b);
}

// How many of `sorted` come before each value, or if it `isRight` not after it. The first `levels` of
// the search are in workgroup memory: a tree of every `stride`th key, level by level, so that the
// threads read few banks twice. A place past the end stands for the last key.
export function searchSorted(args, g) {
  const { sorted, y, isRight, areSingles, levels, stride, loads, values = null } = args;
  const [hasFloats, isFloat] = [args.hasFloats && !areSingles, args.isFloat && !areSingles];
  const keyOf = (value) => (areSingles ? floatKey(value, g) : value);
  const keyAt = (place) => keyOf(sorted[Math.min(place, sorted.length - 1)]);
  const isBefore = (key, value) =>
    isRight
      ? !isLess(value, isFloat, key, hasFloats, g)
      : isLess(key, hasFloats, value, isFloat, g);

  const tree = g.shared(g.typeOf(keyAt(0)), 2 ** levels);
  for (let node = g.local + 1; node < tree.length; node += g.groupSize) {
    const level = 31 - Math.clz32(node);
    tree[node] = keyAt(((2 * node + 1 - (2 << level)) << (levels - 1 - level)) * stride - 1);
  }
  g.barrier();

  const threads = g.groups * g.groupSize;
  for (let first = g.id; first < y.length; first += loads * threads) {
    const searches = g.unroll(loads, (i) => {
      const value = keyOf(
        values === null ? args.number : values[Math.min(first + i * threads, y.length - 1)],
      );
      let node = 1;
      g.unroll(levels, () => {
        node = 2 * node + (isBefore(tree[node], value) ? 1 : 0);
      });
      return { value, place: (node - tree.length) * stride };
    });
    // Every thread takes the same number of steps.
    for (let count = stride - 1; count > 0; count >>= 1)
      for (const own of searches)
        own.place += isBefore(keyAt(own.place + ((count - 1) >> 1)), own.value)
          ? (count + 1) >> 1
          : 0;
    searches.forEach(({ place }, i) => {
      if (first + i * threads < y.length) y[first + i * threads] = Math.min(place, sorted.length);
    });
  }
}

// A `fraction` of the way from the value at `place` in each sorted row to the next. `rest` is 1 less
// that. A row with NaN gives NaN.
export function quantile({ sorted, y, length, place, fraction, rest }, g) {
  const type = g.typeOf(fraction);
  const valueAt = (at) => type(sorted[g.id * length + Math.min(at, length - 1)]);
  const [low, high, last] = [valueAt(place), valueAt(place + 1), valueAt(length)];
  const gap = high - low;
  const near = fraction < 0.5 ? low + gap * fraction : high - gap * rest;
  const between = g.isInf(gap) ? low * rest + high * fraction : near;
  y[g.id] = g.isNaN(last) ? last : fraction === 0 || low === high ? low : between;
}

// Adds a share of a quantile's gradient. One that is NaN is the last of its row, and no other.
export function plusShare(sum, gradient, result, share, shareOfNan, g) {
  const own = g.isNaN(result) ? shareOfNan : share;
  return own === 0 ? sum : sum + gradient * own;
}
