import { add, teamTotal } from '../blocks/teams.js';
import { heldRow, labelAt, layerNormals, rmsNormals, weighedRow } from './rows.js';

// A rule is given a held row, and as `seeds` the gradients of its results. It gives one or two lists of
// `summands`, and `gradientAt`, which takes a value's place in the list and their sums over the row.

// The row is the result.
export function softmaxRule(_, { values }, seeds) {
  return {
    summands: [seeds.map((seed, i) => seed * values[i])],
    gradientAt: (i, sums) => (seeds[i] - sums.x) * values[i],
  };
}

// So it is here.
export function logSoftmaxRule(_, { values }, seeds) {
  return { summands: [seeds], gradientAt: (i, sums) => seeds[i] - Math.exp(values[i]) * sums.x };
}

// It also gives the terms of the weight's gradient.
function normRule(args, { team, places }, seeds, { normals, slope }, isCentred, g) {
  const { count, weight = null } = args;
  const weighted = seeds.map((seed, i) =>
    weight === null ? seed : seed * weight[Math.min(places[i], team.end - 1)],
  );
  const products = weighted.map((seed, i) => seed * normals[i]);
  return {
    summands: isCentred ? [products, weighted] : [products],
    gradientAt(i, sums) {
      const means = sums / g.f32(count);
      return Math.fround(weighted[i] - normals[i] * means.x - means.y) * slope;
    },
    termAt: (i) => seeds[i] * normals[i],
  };
}

export function rmsNormRule(args, held, seeds, g) {
  return normRule(args, held, seeds, rmsNormals(args, held, g), false, g);
}

export function layerNormRule(args, held, seeds, g) {
  return normRule(args, held, seeds, layerNormals(args, held, g), true, g);
}

function ruledRow(args, g) {
  const held = heldRow(args, g);
  const seeds = held.places.map((place) => args.gradient[held.team.indexOf(place)]);
  const rule = args.rule(args, held, seeds, g);
  const [first, second = 0] = rule.summands.map((list) => held.own(list, add, 0));
  const sumOfHeld = () => teamTotal(g.vec(g.f32, 2), g.vec(first, second), add, held.team, g);
  return { ...held, rule, sumOfHeld };
}

// The `sums` of a long row are taken beforehand.
export function rowGradient(args, g) {
  const { sums = null, terms = null } = args;
  const { team, store, rule, sumOfHeld } = ruledRow(args, g);
  if (terms !== null) store(rule.termAt, terms);
  const totals = sums === null ? sumOfHeld() : sums[team.line];
  store((i) => rule.gradientAt(i, totals));
}

export function chunkGradientSums(args, g) {
  const { team, sumOfHeld } = ruledRow(args, g);
  const sums = sumOfHeld();
  if (team.isLive && team.rank === 0) args.y[team.chunkIndex] = sums;
}

export function labelCount(label, ignored, g) {
  return g.i32(label) === ignored ? 0 : 1;
}

// A row that is ignored gets zeros, whatever its logits are.
export function crossEntropyGradient(args, g) {
  const { gradient, count, lanes, counted = null } = args;
  const { team, weights, sum, store } = weighedRow(args, g);
  const { label, counts } = labelAt(args, team.line, count, g);
  const seed = counted === null ? gradient[team.line] : gradient[team.line] / counted[0];
  const scale = sum === 0 ? NaN : 1 / sum;
  store((i, place) => {
    const truths = g.unroll(lanes, (lane) => g.f32(place * lanes + lane === label ? 1 : 0));
    const slope = (weights[i] * scale - (lanes === 1 ? truths[0] : g.vec(...truths))) * seed;
    return counts ? slope : g.typeOf(slope)(0);
  });
}
