import { add, lanesOf, teamOf, teamTotal } from '../blocks/teams.js';

// A team holds a row in its registers, so it reads it once. A longer row is reduced beforehand, to
// what is `found`, and then a team holds a chunk of it.
export function heldRow(args, g) {
  const { x, y, items, lanes } = args;
  const team = teamOf(args, g);
  const places = g.unroll(items, (i) => team.begin + team.rank + i * team.along);
  const values = places.map((place) => x[team.indexOf(place)]);
  const fold = (list, combine) => list.reduce((a, b) => combine(a, b));
  // Combines this thread's terms.
  const own = (terms, combine, identity) =>
    fold(
      terms.map((term, i) =>
        places[i] < team.end ? fold(lanesOf(term, lanes, g), combine) : identity,
      ),
      combine,
    );
  return {
    team,
    places,
    values,
    own,
    // Places past the end repeat a value, so they need no guard.
    extreme: (of) =>
      fold(
        values.map((value) => fold(lanesOf(value, lanes, g), of)),
        of,
      ),
    total: (terms, combine, identity) =>
      teamTotal(g.f32, own(terms, combine, identity), combine, team, g),
    // The choice of 0 past the end also stops a device from adding lanes first and scaling after.
    distancesFrom: (pivot, unit) =>
      values.map((value, i) => {
        const distance = (value - pivot) * (1 / unit);
        return places[i] < team.end ? distance : g.typeOf(distance)(0);
      }),
    store(valueAt, to = y) {
      places.forEach((place, i) => {
        if (team.isLive && place < team.end) to[team.indexOf(place)] = valueAt(i, place);
      });
    },
  };
}

// A peak to measure scores from. It is finite, so that a score of -Infinity weighs 0. It passes over
// NaN, which the sum does not.
export function lowestPeak() {
  return -3.4028234663852886e38;
}

export function higher(peak, score) {
  // biome-ignore lint/complexity/useMathMinMax: Math.max takes several steps more, to keep NaN.
  return score > peak ? score : peak;
}

export function weighedRow(args, g) {
  const { found = null } = args;
  const { team, values, total, store } = heldRow(args, g);
  const { line } = team;
  const peak =
    found === null ? higher(lowestPeak(), total(values, higher, lowestPeak())) : found[line].x;
  const weights = values.map((value) => Math.exp(value - peak));
  const sum = found === null ? total(weights, add, 0) : found[line].y;
  return { team, values, peak, weights, sum, store };
}

export function softmax(args, g) {
  const { weights, sum, store } = weighedRow(args, g);
  const scale = sum === 0 ? NaN : 1 / sum;
  store((i) => weights[i] * scale);
}

// The fence stops a device from adding a small logarithm to a large peak first.
function logShare(score, peak, sum) {
  return Math.fround(score - peak) - (sum === 0 ? NaN : Math.log(sum));
}

export function logSoftmax(args, g) {
  const { values, peak, sum, store } = weighedRow(args, g);
  store((i) => logShare(values[i], peak, sum));
}

// It traps on a label that is no class and is not ignored.
export function labelAt({ labels, ignored }, index, classes, g) {
  // A conversion saturates, so a label that is too large stays so.
  const label = g.i32(labels[index]);
  const counts = label !== ignored;
  if (counts && label >>> 0 >= classes >>> 0) g._trap();
  return { label, counts };
}

// A thread has a row, whose `exponentials` have been `found`. For a mean, it also gives 1 if the
// row counts.
export function crossEntropy(args, g) {
  const { x, found, y, length, inner, isCounted } = args;
  const { label, counts } = labelAt(args, g.id, length, g);
  const row = (g.id / inner) | 0;
  const score = x[(row * (length - 1) + g.clamp(label, 0, length - 1)) * inner + g.id];
  const loss = counts ? 0 - logShare(score, found[g.id].x, found[g.id].y) : 0;
  y[g.id] = isCounted ? g.vec(loss, counts ? 1 : 0) : loss;
}

// A reducer of vec(term, count).
export function averagingCounted(_, g) {
  return { identity: g.vec(0, 0), combine: add, finish: ({ x, y }) => (y === 0 ? NaN : x / y) };
}

// A reducer to vec(peak, the sum of exp(score - peak)).
export function exponentials(_, g) {
  return {
    identity: g.vec(lowestPeak(), 0),
    lift: (score) =>
      g.vec(
        higher(lowestPeak(), score),
        score < lowestPeak() ? 0 : g.isNaN(score) || g.isInf(score) ? NaN : 1,
      ),
    combine: (a, b) => {
      const share = Math.exp(-Math.abs(a.x - b.x));
      return a.x < b.x ? g.vec(b.x, a.y * share + b.y) : g.vec(a.x, a.y + b.y * share);
    },
  };
}

// A square in three units, as in Blue's norm: in one of them, a sum neither overflows nor vanishes.
// The fences stop a device from squaring first.
function squaresOf(value, g) {
  const scaled = g.vec(Math.fround(value * 2 ** 80), value, Math.fround(value * 2 ** -80));
  return scaled * scaled;
}

// A reducer to their sums.
export function summingSquares(_, g) {
  return { identity: g.vec(0, 0, 0), lift: (value) => squaresOf(value, g), combine: add };
}

// A norm gives the `normals` of a held row, and the `slope` that takes its values to those.
export function rmsNormals(args, { team, values, distancesFrom }, g) {
  const { count, rootEpsilon, lanes, found = null } = args;
  const own = distancesFrom(0, 1)
    .flatMap((value) => lanesOf(value, lanes, g))
    .map((value) => squaresOf(value, g))
    .reduce((a, b) => a + b);
  const sums = found === null ? teamTotal(g.vec(g.f32, 3), own, add, team, g) : found[team.line];
  const [small, usual, large] = sums / count + squaresOf(rootEpsilon, g);
  const [factor, mean] =
    usual > 2 ** 80
      ? g.vec(2 ** -80, large)
      : usual < 2 ** -80
        ? g.vec(2 ** 80, small)
        : g.vec(1, usual);
  const scale = g.rsqrt(mean);
  const normals = values.map((value) => Math.fround(value * factor) * scale);
  return { normals, slope: factor * scale };
}

function storeNormed(args, norm, g) {
  const { weight = null, bias = null } = args;
  const held = heldRow(args, g);
  const { normals } = norm(args, held, g);
  held.store((i, place) => {
    const weighted = weight === null ? normals[i] : normals[i] * weight[place];
    return bias === null ? weighted : weighted + bias[place];
  });
}

export function rmsNorm(args, g) {
  storeNormed(args, rmsNormals, g);
}

// Values are measured from a pivot, the point of their range that is nearest to 0. No distance from
// it overflows, and those of equal values are exactly 0, which a rounded mean would not give.
function pivotOf(low, high, g) {
  return g.clamp(0, low, high);
}

// In this unit, squares of distances up to `size` neither overflow nor vanish.
function unitFor(size, g) {
  return g.clamp(size, 2 ** -100, 2 ** 100);
}

// The mean, less the pivot, and the variance are in a unit that also suits `rootEpsilon`.
function heldMoments({ team, values, own, extreme, distancesFrom }, count, rootEpsilon, g) {
  const lower = (a, b) => -higher(-a, -b);
  const shares = values.map((value) => value * 2 ** -16);
  const [low, high, share] = teamTotal(
    g.vec(g.f32, 3),
    g.vec(extreme(lower), extreme(higher), own(shares, add, 0)),
    (a, b) => g.vec(lower(a.x, b.x), higher(a.y, b.y), a.z + b.z),
    team,
    g,
  );
  const pivot = pivotOf(low, high, g);
  const unit = unitFor(Math.max(high - pivot, pivot - low, rootEpsilon), g);
  // The second pass corrects this guess at the mean, which is `low` if the sum has overflowed to NaN.
  const near = lower(high, higher(low, share * (2 ** 16 / g.f32(count))));
  const guess = (near - pivot) * (1 / unit);
  const errors = distancesFrom(pivot, unit).map((distance) => distance - guess);
  const squares = errors.map((error) => error * error);
  const sums = g.vec(own(errors, add, 0), own(squares, add, 0));
  const [error, square] = teamTotal(g.vec(g.f32, 2), sums, add, team, g) / count;
  return { pivot, unit, mean: guess + error, variance: Math.max(square - error * error, 0) };
}

// The same from the state of `moments`.
function foundMoments([, pivot, halfMean, halfDeviation], rootEpsilon, g) {
  const unit = unitFor(Math.max(halfDeviation, rootEpsilon), g);
  return { pivot, unit, mean: halfMean * (2 / unit), variance: (halfDeviation * (2 / unit)) ** 2 };
}

export function layerNormals(args, held, g) {
  const { count, rootEpsilon, found = null } = args;
  const { pivot, unit, mean, variance } =
    found === null
      ? heldMoments(held, count, rootEpsilon, g)
      : foundMoments(found[held.team.line], rootEpsilon, g);
  const scale = g.rsqrt(variance + (rootEpsilon * (1 / unit)) ** 2);
  const normals = held.distancesFrom(pivot, unit).map((distance) => (distance - mean) * scale);
  return { normals, slope: scale * (1 / unit) };
}

export function layerNorm(args, g) {
  storeNormed(args, layerNormals, g);
}

// Gives each chunk of a long row its state for `moments`, which is too slow to take single values.
export function chunkMoments(args, g) {
  const held = heldRow(args, g);
  const { begin, end, isLive, rank, chunkIndex } = held.team;
  const count = (end - begin) * args.lanes;
  const { pivot, unit, mean, variance } = heldMoments(held, count, 0, g);
  if (isLive && rank === 0)
    args.y[chunkIndex] = g.vec(count, pivot, mean * (unit / 2), Math.sqrt(variance) * (unit / 2));
}

// A reducer of vec(count, pivot, mean - pivot, standard deviation), by Chan's formula. The last two
// are halved, so that nothing overflows.
export function moments(_, g) {
  return {
    identity: g.vec(0, 0, 0, 0),
    combine: (a, b) => {
      if (a.x === 0 || b.x === 0) return a.x === 0 ? b : a;
      const count = a.x + b.x;
      const pivot = pivotOf(Math.min(a.y, b.y), Math.max(a.y, b.y), g);
      const [first, second] = [a, b].map((part) => (part.y - pivot) / 2 + part.z);
      const [p, q] = [a, b].map((part) => Math.sqrt(part.x / count));
      const deviation = Math.hypot(p * a.w, q * b.w, p * q * (second - first));
      return g.vec(count, pivot, first + (second - first) * (b.x / count), deviation);
    },
  };
}
