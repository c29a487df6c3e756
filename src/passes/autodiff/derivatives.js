// The derivative of each op on floats, under its name in ops.def. A rule is given the gradient `d` of
// the result, the result `y`, the operands and `g`. It gives what that adds to each operand's
// gradient. Rules only multiply `d` by what they work out: sweeps.h sees to it that 0 stays 0.

export function add(d) {
  return [d, d];
}
export function sub(d) {
  return [d, -d];
}
export function neg(d) {
  return -d;
}
export function mul(d, _y, a, b) {
  return [d * b, d * a];
}
export function fma(d, _y, a, b) {
  return [d * b, d * a, d];
}
export function div(d, y, _a, b) {
  return [d / b, -(d / b) * y];
}
export function rem(d, y, a, b) {
  return [d, d * Math.round((y - a) / b)];
}

// At a corner these take the mean of the two sides, as PyTorch does.

export function abs(d, _y, a) {
  return a > 0 ? d : a < 0 ? -d : 0;
}
function ifAbove(d, a, b) {
  return a > b ? d : a < b ? 0 : d * 0.5;
}
export function min(d, _y, a, b) {
  return [ifAbove(d, b, a), ifAbove(d, a, b)];
}
export function max(d, _y, a, b) {
  return [ifAbove(d, a, b), ifAbove(d, b, a)];
}
export function hypot(d, y, a, b) {
  const share = y <= 0 ? 0 : d / y;
  return [share * a, share * b];
}

export function sqrt(d, y) {
  return (d * 0.5) / y;
}
export function rsqrt(d, y) {
  return d * -0.5 * y * y * y;
}
export function cbrt(d, y) {
  return d / (3 * y * y);
}
export function rhypot(d, y, a, b) {
  return [-d * y * (a * y) * y, -d * y * (b * y) * y];
}
export function pow(d, y, a, b) {
  return [b === 0 ? 0 : d * b * a ** (b - 1), y === 0 || a === 0 ? 0 : d * y * Math.log(a)];
}
export function exp(d, y) {
  return d * y;
}
export function expm1(d, _y, a) {
  return d * Math.exp(a);
}
export function log(d, _y, a) {
  return d / a;
}
export function log2(d, _y, a) {
  return (d * Math.LOG2E) / a;
}
export function log10(d, _y, a) {
  return (d * Math.LOG10E) / a;
}
export function log1p(d, _y, a) {
  return d / (1 + a);
}
export function sigmoid(d, y) {
  return d * y * (1 - y);
}
export function erf(d, _y, a) {
  return d * (2 / Math.sqrt(Math.PI)) * Math.exp(-a * a);
}

export function sin(d, _y, a) {
  return d * Math.cos(a);
}
export function cos(d, _y, a) {
  return -d * Math.sin(a);
}
export function tan(d, y) {
  return d * (1 + y * y);
}
export function asin(d, _y, a) {
  return d / Math.sqrt((1 - a) * (1 + a));
}
export function acos(d, y, a) {
  return asin(-d, y, a);
}
export function atan(d, _y, a) {
  return d / (1 + a * a);
}
export function atan2(d, _y, a, b) {
  const size = Math.hypot(a, b);
  return [size <= 0 ? 0 : (d / size) * (b / size), size <= 0 ? 0 : (-d / size) * (a / size)];
}
export function sinh(d, _y, a) {
  return d * Math.cosh(a);
}
export function cosh(d, _y, a) {
  return d * Math.sinh(a);
}
export function tanh(d, y) {
  return d * (1 - y * y);
}
export function asinh(d, _y, a) {
  return d / Math.hypot(a, 1);
}
export function acosh(d, _y, a) {
  return d / (Math.sqrt(a - 1) * Math.sqrt(a + 1));
}
export function atanh(d, _y, a) {
  return d / ((1 - a) * (1 + a));
}

// Ops over threads. A thread's value counts in the results of others, so it gets their gradients.

export function groupSum(d, _y, _a, g) {
  return g.groupSum(d);
}
export function subgroupSum(d, _y, _a, g) {
  return g.subgroupSum(d);
}
export function groupInclusiveSum(d, _y, _a, g) {
  return g.groupSum(d) - g.groupExclusiveSum(d);
}
export function groupExclusiveSum(d, _y, _a, g) {
  return g.groupSum(d) - g.groupInclusiveSum(d);
}
export function subgroupInclusiveSum(d, _y, _a, g) {
  return g.subgroupSum(d) - g.subgroupExclusiveSum(d);
}
export function subgroupExclusiveSum(d, _y, _a, g) {
  return g.subgroupSum(d) - g.subgroupInclusiveSum(d);
}

// Threads that tie share the gradient.
function ifChosen(d, y, a, sum, g) {
  const share = sum(d) / sum(g.typeOf(d)(a === y));
  return a === y ? share : 0;
}
export function groupMin(d, y, a, g) {
  return ifChosen(d, y, a, g.groupSum, g);
}
export function groupMax(d, y, a, g) {
  return ifChosen(d, y, a, g.groupSum, g);
}
export function subgroupMin(d, y, a, g) {
  return ifChosen(d, y, a, g.subgroupSum, g);
}
export function subgroupMax(d, y, a, g) {
  return ifChosen(d, y, a, g.subgroupSum, g);
}

// `spread` sums over the results that a thread's value is in. Of the factors that are 0, only the
// first has a gradient.
function ofProduct(d, y, a, product, spread, g) {
  const zeros = g.subgroupInclusiveSum(g.i32(a === 0));
  const isFirstZero = a === 0 && zeros === 1;
  const usual = spread(d * y) / a;
  const without = spread(d * product(isFirstZero ? g.typeOf(a)(1) : a));
  return isFirstZero ? without : a === 0 ? 0 : usual;
}
export function subgroupProd(d, y, a, g) {
  return ofProduct(d, y, a, g.subgroupProd, g.subgroupSum, g);
}
export function subgroupInclusiveProd(d, y, a, g) {
  return ofProduct(d, y, a, g.subgroupInclusiveProd, (v) => fromLanes(v, 0, g), g);
}
export function subgroupExclusiveProd(d, y, a, g) {
  return ofProduct(d, y, a, g.subgroupExclusiveProd, (v) => fromLanes(v, 1, g), g);
}

// The sum of the values of the lanes that `count`.
function gathered(value, counts, g) {
  let sum = g.typeOf(value)(0);
  for (let lane = 0; lane < g.subgroupSize; lane++) {
    const takesPart = g.subgroupShuffle(g.lane, lane) === lane;
    const [theirs, isCounted] = [g.subgroupShuffle(value, lane), counts(lane)];
    if (takesPart && isCounted) sum += theirs;
  }
  return sum;
}
// Later products are often far smaller than the first, so they are not taken from a total.
function fromLanes(value, ahead, g) {
  return gathered(value, (lane) => lane >= g.lane + ahead, g);
}
export function subgroupShuffle(d, _y, _a, asked, g) {
  const source = g.subgroupShuffle(g.lane, asked);
  if (g.subgroupAll(g.subgroupShuffle(source, source) === g.lane))
    return g.subgroupShuffle(d, source);
  return gathered(d, (lane) => g.subgroupShuffle(source, lane) === g.lane, g);
}

// For loops.cpp: how far to go before the next checkpoint, with so many rounds to reverse and so many
// checkpoints free. This is the binomial schedule of Griewank's Revolve, which repeats the fewest
// rounds. If none is run more than r times, (free + r + 1 choose r) can be reversed.
export function stride(rounds, free, g) {
  if (free === 0) return rounds - 1;
  if (rounds <= free + 2) return 1;
  const [all, slots] = [g.f32(rounds), g.f32(free)];
  let before = slots + 2;
  let after = slots + 1;
  for (let r = g.f32(2); before * (slots + r + 1) < all * r; r++) {
    before *= (slots + r + 1) / r;
    after *= (slots + r) / r;
  }
  return g.clamp(g.i32(Math.min(before, all - after) + 0.5), 1, rounds - 1);
}
