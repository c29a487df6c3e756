// A few vectors times a matrix, at the speed that the matrix can be read.
import { add, lanesOf, teamOf } from '../blocks/teams.js';
import { higher } from '../rows/rows.js';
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

// Combines a list of values from each thread of a team, for the thread of rank 0. Unlike `teamTotal`, it
// lets most threads rest. The `slots` are an array for each value.
function gathered(values, slots, combine, { along, across, rank }, g) {
  let own = values;
  for (let left = along; left > 1; ) {
    if (rank < left)
      slots.forEach((array, i) => {
        array[g.local] = own[i];
      });
    g.barrier();
    const next = Math.max(left >> 3, 1);
    if (rank < next)
      g.unroll(7, (i) => {
        const distance = (i + 1) * next;
        if (distance < left)
          own = combine(
            own,
            slots.map((array) => array[g.local + distance * across]),
          );
      });
    left = next;
  }
  return own;
}

// A row that goes through rmsNorm has a sum of products, and vec(a sum of squares, a unit). Its numbers
// count in that unit, which is as large as any of them, so that no square overflows or vanishes.
function inUnit([sum, norm], unit, g) {
  const factor = norm.y * (1 / unit);
  return [sum * factor, g.vec(norm.x * factor * factor, unit)];
}

function addNormed(a, b, g) {
  const [first, second] = [a, b].map((part) => inUnit(part, higher(a[1].y, b[1].y), g));
  return [first[0] + second[0], g.vec(first[1].x + second[1].x, first[1].y)];
}

function withRun(state, run, numbers, gains, g) {
  const largest = numbers.reduce((peak, x) => higher(peak, Math.abs(x)), state[1].y);
  const [sum, norm] = inUnit(state, -higher(-(2 ** 100), -largest), g);
  const scaled = numbers.map((x) => x * (1 / norm.y));
  return [
    sum + runProduct(run, gains ? scaled.map((x, i) => x * gains[i]) : scaled),
    g.vec(
      scaled.reduce((squares, x) => squares + x * x, norm.x),
      norm.y,
    ),
  ];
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
  const isNormed = rootEpsilon !== null;
  const states = g.unroll(vectors, () =>
    isNormed ? [type(0), g.vec(0, g.clamp(rootEpsilon, 2 ** -100, 2 ** 100))] : [type(0)],
  );
  for (let first = team.begin + team.rank; first < team.end; first += loads * team.along) {
    const places = g.unroll(loads, (i) => Math.min(first + i * team.along, team.end - 1));
    places.map(weightsAt).forEach((weights, i) => {
      const factors = gains === null ? null : numbersAt((j) => gains[j], places[i]);
      states.forEach((state, v) => {
        const numbers = numbersAt((j) => vector.read(cursors[v], j), places[i]);
        const next = isNormed
          ? withRun(state, weights, numbers, factors, g)
          : [state[0] + runProduct(weights, numbers)];
        if (i === 0 || first + i * team.along < team.end)
          next.forEach((value, u) => {
            state[u] = value;
          });
      });
    });
  }

  const slots = states[0].map((value) => g.shared(g.typeOf(value), g.groupSize));
  const combine = (a, b) => (isNormed ? addNormed(a, b, g) : [a[0] + b[0]]);
  states.forEach((state, v) => {
    if (v > 0) g.barrier();
    const [sum, norm = null] = gathered(state, slots, combine, team, g);
    if (!team.isLive || team.rank > 0 || v >= few) return;
    const total = isNormed
      ? sum * g.rsqrt(norm.x / g.f32(k) + (rootEpsilon * (1 / norm.y)) ** 2)
      : sum;
    lanesOf(total, lanes, g).forEach((own, lane) => {
      const [row, column] = isFlipped ? [line + lane, v] : [v, line + lane];
      if (line + lane < many) storeSums(args, team.chunk * batches + batch, row, column, [own], g);
    });
  });
}
