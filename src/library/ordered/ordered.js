import { floatKey } from '../blocks/order.js';

// Exactly, for any two types but 64-bit integers beside others. NaN comes last.
function isLess(a, aIsFloat, b, bIsFloat, g) {
  if (g.typeOf(a) === g.f32 && g.typeOf(b) === g.f32) return floatKey(a, g) < floatKey(b, g);
  if (aIsFloat && bIsFloat) return a < b || (g.isNaN(b) && !g.isNaN(a));
  if (aIsFloat) return !g.isNaN(a) && g.i64(Math.floor(a)) < g.i64(b);
  if (bIsFloat) return g.isNaN(b) || g.i64(a) < g.i64(Math.ceil(b));
  return g.typeOf(a) === g.typeOf(b) && g.typeOf(a) !== g.bool ? a < b : g.i64(a) < g.i64(b);
}

// How many of `sorted` come before a value, or if it `isRight` not after it.
export function searchSorted(args, g) {
  const { sorted, y, isRight, hasFloats, isFloat, values = null } = args;
  const value = values === null ? args.number : values[g.id];
  const isBefore = (at) =>
    isRight
      ? !isLess(value, isFloat, sorted[at], hasFloats, g)
      : isLess(sorted[at], hasFloats, value, isFloat, g);
  // Every thread takes the same number of steps.
  let first = 0;
  for (let count = sorted.length; count > 0; count >>= 1)
    first += isBefore(first + ((count - 1) >> 1)) ? (count + 1) >> 1 : 0;
  y[g.id] = first;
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
