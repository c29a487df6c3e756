import { loaderOf, multiplyTiles, shareOf, stagingFor } from '../blocks/tiles.js';
import { sourceOf } from '../matmul/matmul.js';
import { higher, lowestPeak } from '../rows/rows.js';

// Where the first query of a head stands among the keys. Past these bounds nothing changes.
function offsetFor({ offset = 0, offsets = null, batchSizes, sizes }, head, g) {
  const [, queries, keys] = sizes;
  const own = offsets === null ? offset : offsets[(head / (batchSizes[1] * batchSizes[2])) | 0];
  return g.clamp(own, -queries, keys);
}

// A workgroup takes a tile of queries through a `span` of the keys. For each tile of those it finds the
// scores, turns them into weights against the highest score so far, and adds the weighted values. So
// only one tile of scores ever exists. With `totals`, other workgroups take the other spans.
//
// A weight of 0 does not hide a value that is NaN or infinite. So a tile on the causal diagonal skips
// those products, and if the last tile `isPadded`, it is with zeros.
export function attention(args, g) {
  const { y, batchSizes, scale, isCausal, down, across, rows, quads, depth, totals = null } = args;
  const [batches, queries, keys, keyDepth, valueDepth, span] = args.sizes;
  const [height, tileKeys, width] = [down * rows, 4 * across, 4 * across * quads];
  const tilesAcross = ((valueDepth + width - 1) / width) | 0;
  const tilesDown = ((queries + height - 1) / height) | 0;
  const slice = (g.group / (tilesAcross * tilesDown)) | 0;
  // Later queries see more keys, so they start first.
  const top = (tilesDown - 1 - (((g.group / tilesAcross) | 0) % tilesDown)) * height;
  const begin = ((slice / batches) | 0) * span;
  const offset = isCausal ? offsetFor(args, slice % batches, g) : 0;
  // How many keys the query in a row sees.
  const reachOf = (row) => (isCausal ? Math.min(keys, offset + row + 1) : keys);
  const end = Math.min(begin + span, reachOf(Math.min(top + height, queries) - 1));

  const [leftStaging, rightStaging] = [stagingFor(height, depth, g), stagingFor(width, depth, g)];
  const source = (operand, count) => sourceOf(operand, count, batchSizes, slice % batches, g);
  const q = loaderOf(source(args.q, queries), top, height, depth, leftStaging, g);
  const keySource = source(args.k, keys);
  const values = source(args.v, valueDepth);
  const lanes = args.v.isWide ? 4 : 1;
  const zero = lanes === 4 ? g.vec(g.f32, 4)(0) : 0;
  const read = (cursor, j) => {
    if (args.isPadded) return j < keys ? values.read(cursor, j) : zero;
    return values.read(cursor, Math.min(j, keys - 1));
  };
  const v = loaderOf(
    { ...values, read },
    (g.group % tilesAcross) * width,
    width,
    depth,
    rightStaging,
    g,
  );

  // The weights are a left operand that is already in place.
  const stride = height / 4 + 1;
  const weights = stagingFor(height, tileKeys, g);
  const weighing = {
    fetch: () => 0,
    stage: () => {},
    quadAt: (step, quad, offset, done) =>
      weights[done * depth * stride + quad + (step * stride + offset)],
  };
  const result = shareOf(args, quads, g);
  const slotOf = (line, i) => line * stride + result.y + i * down;
  const quadOf = (list, i) => g.vec(...g.unroll(4, (lane) => list[4 * i + lane]));
  // Combines a number for each row with those of the threads that share the row.
  const acrossRow = (numbers, combine) => {
    g.unroll(rows / 4, (i) => {
      weights[slotOf(result.x, i)] = quadOf(numbers, i);
    });
    g.barrier();
    const found = g.unroll(rows / 4, (i) =>
      g.unroll(across, (x) => weights[slotOf(x, i)]).reduce((a, b) => combine(a, b)),
    );
    g.barrier();
    return g.unroll(rows, (row) => found[row >> 2][row & 3]);
  };

  const peaks = g.unroll(rows, () => g.f32(lowestPeak()));
  const sums = g.unroll(rows, () => g.f32(0));
  for (let from = begin; from < end; from += tileKeys) {
    const k = loaderOf(keySource, from, tileKeys, depth, rightStaging, g);
    const products = shareOf(args, 1, g);
    multiplyTiles(products, q, k, 0, keyDepth, args, g);

    const endOf = (row) => (isCausal ? Math.min(end, reachOf(result.rowOf(q.lineOf, row))) : end);
    const seen = (row, lane) => k.lineOf(result.x, lane) < endOf(row);
    const scores = g.unroll(rows, (row) =>
      g.unroll(4, (lane) =>
        seen(row, lane) ? products.sumAt(row, 0)[lane] * scale : lowestPeak(),
      ),
    );
    const highest = acrossRow(
      scores.map((own, row) => own.reduce((peak, score) => higher(peak, score), peaks[row])),
      (a, b) => Math.max(a, b),
    );
    const shares = scores.map((own, row) => {
      const fading = Math.exp(Math.max(peaks[row] - highest[row], -104));
      const found = own.map((score, lane) =>
        seen(row, lane) ? Math.exp(score - highest[row]) : 0,
      );
      peaks[row] = highest[row];
      sums[row] = sums[row] * fading + found.reduce((a, b) => a + b);
      result.scale(row, fading);
      return found;
    });
    g.unroll(4, (lane) =>
      g.unroll(rows / 4, (i) => {
        weights[slotOf(k.lineOf(result.x, lane) - from, i)] = quadOf(
          shares.map((own) => own[lane]),
          i,
        );
      }),
    );
    const addValues = (left) => multiplyTiles(result, left, v, from, from + tileKeys, { depth }, g);
    const skips = (row, step, done) => step >= endOf(row) - from - done * depth;
    if (isCausal && reachOf(top) < from + tileKeys) addValues({ ...weighing, skips });
    else addValues(weighing);
  }

  acrossRow(sums, (a, b) => a + b).forEach((total, r) => {
    const row = result.rowOf(q.lineOf, r);
    if (row >= queries) return;
    // A query that sees no keys gives zeros.
    const sum = isCausal && reachOf(row) <= 0 ? 1 : total;
    const line = slice * queries + row;
    if (totals !== null && v.lineOf(result.x, 0) === 0) totals[line] = g.vec(peaks[r], sum);
    g.unroll(quads, (i) => {
      const value = result.sumAt(r, i) * (totals === null ? 1 / sum : 1);
      g.unroll(4 / lanes, (lane) => {
        const column = v.lineOf(result.x + i * across, lane);
        if (i + lane * quads < args.columns && column < valueDepth)
          y[(line * valueDepth + column) >> Math.log2(lanes)] = lanes === 4 ? value : value[lane];
      });
    });
  });
}

// Each span has left weighted values, and for each query its peak and the sum of its weights.
export function joinAttention({ parts, totals, y, width }, g) {
  const [splits, line] = [parts.shape[0], (g.id / width) | 0];
  const lines = (y.length / width) | 0;
  let peak = lowestPeak();
  for (let i = 0; i < splits; i++) peak = higher(peak, totals[i * lines + line].x);
  let [value, sum] = [0, 0];
  for (let i = 0; i < splits; i++) {
    const own = totals[i * lines + line];
    const share = Math.exp(own.x - peak);
    value += share * parts[i * y.length + g.id];
    sum += share * own.y;
  }
  y[g.id] = value / sum;
}
