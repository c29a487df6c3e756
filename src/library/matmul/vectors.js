// A few vectors times a matrix, at the speed that the matrix can be read.
import { add, lanesOf, teamOf, teamTotal } from '../blocks/teams.js';
import { sourceOf, storeSums } from './matmul.js';

// The product of a run of a line with as many `numbers`. A run is a list of groups, whose weights stand
// for weight × scale - low.
function runProduct(run, numbers) {
  const count = numbers.length / run.length;
  return run
    .map(({ weights, scale = null, low = null }, i) => {
      const own = numbers.slice(i * count, (i + 1) * count);
      const sum = weights.map((weight, u) => weight * own[u]).reduce(add);
      const scaled = scale === null ? sum : sum * scale;
      return low === null ? scaled : scaled - low * own.reduce(add);
    })
    .reduce(add);
}

// The same as rmsNorm and then the product, for a row whose squares would overflow or vanish. It is slow.
function scaledProduct({ k, rootEpsilon }, numberAt, weightAt, type, g) {
  let largest = rootEpsilon;
  for (let j = 0; j < k; j++) largest = Math.max(largest, Math.abs(numberAt(j)));
  const unit = 1 / g.clamp(largest, 2 ** -100, 2 ** 100);
  let [squares, sum] = [0, type(0)];
  for (let j = 0; j < k; j++) {
    const number = Math.fround(numberAt(j) * unit);
    squares += number * number;
    sum += weightAt(j) * number;
  }
  return sum * g.rsqrt(squares / g.f32(k) + (rootEpsilon * unit) ** 2);
}

// A team takes a line of the matrix, or four side by side, in runs of `run` along k. The vectors are read
// `runs` numbers at a time. With `rootEpsilon` they go through rmsNorm first, whose weight is `gains`:
// its divisor is the same all along k, so it can wait for the sum.
export function vectorProduct(args, g) {
  const { k, batches, batchSizes, vectors, loads, run, runs, isRagged, isFlipped } = args;
  const { rootEpsilon = null, gains = null } = args;
  const [few, many] = isFlipped ? [args.n, args.m] : [args.m, args.n];
  const [small, large] = isFlipped ? [args.b, args.a] : [args.a, args.b];
  const team = teamOf(args, g);
  const lanes = large.isWide ? 4 : 1;
  const batch = (team.row / args.panels) | 0;
  const line = (team.row - batch * args.panels) * args.panel + lanes * team.column;
  const [matrix, vector] = [
    sourceOf(large, many, batchSizes, batch, g),
    sourceOf(small, few, batchSizes, batch, g),
  ];
  const cursor = matrix.cursorOf(line);
  const cursors = g.unroll(vectors, (i) => vector.cursorOf(Math.min(i, few - 1)));
  const numbersAt = (read, place) =>
    g
      .unroll(run / runs, (u) => {
        const j = place * (run / runs) + u;
        const isInside = !isRagged || u === 0 || j * runs < k;
        return lanesOf(read(isInside ? j : 0), runs, g).map((lane) => (isInside ? lane : 0));
      })
      .flat();
  const weightsAt = (place) => {
    if (matrix.runAt) return matrix.runAt(cursor, place);
    const read = matrix.read(cursor, place);
    return [{ weights: run === 1 ? [read] : [...read] }];
  };

  const type = lanes === 1 ? g.f32 : g.vec(g.f32, 4);
  const [sums, squares] = [g.array(type, vectors), g.array(g.f32, vectors)];
  for (let first = team.begin + team.rank; first < team.end; first += loads * team.along) {
    const places = g.unroll(loads, (i) => Math.min(first + i * team.along, team.end - 1));
    places.map(weightsAt).forEach((weights, i) => {
      const factors = gains === null ? null : numbersAt((j) => gains[j], places[i]);
      cursors.forEach((own, v) => {
        const numbers = numbersAt((j) => vector.read(own, j), places[i]);
        const sum = runProduct(weights, factors ? numbers.map((x, u) => x * factors[u]) : numbers);
        if (i > 0 && first + i * team.along >= team.end) return;
        sums[v] += sum;
        if (rootEpsilon !== null) squares[v] += numbers.map((x) => x * x).reduce(add);
      });
    });
  }

  const normalised = (v) => {
    const both = lanes === 1 ? g.vec(sums[v], squares[v]) : g.vec(...sums[v], squares[v], 0, 0, 0);
    const totals = [...teamTotal(g.typeOf(both), both, add, team, g)];
    const meanSquare = totals[lanes] / g.f32(k) + rootEpsilon * rootEpsilon;
    const laneAt = (read, j) => (runs === 1 ? read(j) : read(j >> 2)[j & 3]);
    const weightAt = (j) =>
      (large.isDeep ? laneAt((i) => matrix.read(cursor, i), j) : matrix.read(cursor, j)) *
      (gains === null ? 1 : laneAt((i) => gains[i], j));
    const numberAt = (j) => laneAt((i) => vector.read(cursors[v], i), j);
    if (team.rank === 0 && !(meanSquare > 2 ** -60 && meanSquare < 2 ** 60))
      return scaledProduct(args, numberAt, weightAt, type, g);
    return (lanes === 1 ? totals[0] : g.vec(...totals.slice(0, 4))) * g.rsqrt(meanSquare);
  };
  g.unroll(vectors, (v) => {
    const total = rootEpsilon === null ? teamTotal(type, sums[v], add, team, g) : normalised(v);
    if (!team.isLive || team.rank > 0 || v >= few) return;
    lanesOf(total, lanes, g).forEach((sum, lane) => {
      const [row, column] = isFlipped ? [line + lane, v] : [v, line + lane];
      if (line + lane < many) storeSums(args, team.chunk * batches + batch, row, column, [sum], g);
    });
  });
}
