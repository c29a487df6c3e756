import { timesPowerOfTwo } from '../blocks/fixed.js';

export function fill({ y, value }, g) {
  y[g.id] = value;
}

export function wholeRamp({ y, start, step, isLong }, g) {
  y[g.id] = isLong
    ? g.typeOf(y[0])(start + step * BigInt(g.id))
    : lowWord(start, g) + lowWord(step, g) * g.id;
}

function lowWord(long, g) {
  return g.bitcast(g.vec(g.i32, 2), long).x;
}

// `start` and `step` count in 2 ** exponent, except for doubles.
export function floatRamp(args, g) {
  const { y, first, last, step } = args;
  const between = () => {
    if (args.isDouble) return first + g.id * step;
    const fixed = g.f32(args.start + step * BigInt(g.id));
    // So little is left of 0 by the rounding of the step.
    return Math.abs(fixed) <= 512 + g.f32(g.id) ? 0 : timesPowerOfTwo(fixed, args.exponent, g);
  };
  y[g.id] = g.id === 0 ? first : g.id === y.length - 1 ? last : between();
}

export function eye({ y, pitch, isLong }, g) {
  const one = g.id % pitch === 0 ? 1 : 0;
  y[g.id] = isLong ? g.typeOf(y[0])(one) : one;
}
