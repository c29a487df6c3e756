import { loaderOf, multiplyTiles, shareOf, stagingFor } from '../blocks/tiles.js';
import { sourceOf } from '../matmul/matmul.js';
import { higher, lowestPeak } from '../rows/rows.js';

// The index of a place among [batch, heads, rows, columns].
export function indexIn({ start, strides }, place) {
  return place.reduce((index, at, axis) => index + at * strides[axis], start);
}

// Which keys the queries of a batch see: those from `firstOf(query)` up to `reachOf(query)` that
// the mask shows. `queriesOf` gives such a range of those that may see some of a range of keys.
export function sightOf(args, batch, g) {
  const {
    isCausal,
    offset = null,
    length = null,
    window = null,
    mask = null,
    queries,
    keys,
  } = args;
  const own = ({ number = 0, array = null }) => (array === null ? number : array[batch]);
  // Past these bounds nothing changes, and sums could wrap.
  const place = offset === null ? 0 : g.clamp(own(offset), -(2 ** 30), 2 ** 30);
  const count = length === null ? keys : g.clamp(own(length), 0, keys);
  const ahead = isCausal ? 1 : window;
  return {
    place,
    count,
    firstOf: (query) => (window === null ? 0 : Math.max(place + query + 1 - window, 0)),
    reachOf: (query) => (ahead === null ? count : Math.min(place + query + ahead, count)),
    queriesOf(first, reach) {
      const last = window === null ? queries : Math.min(reach + window - 1 - place, queries);
      return [
        ahead === null ? 0 : Math.max(first + 1 - ahead - place, 0),
        first < count ? last : 0,
      ];
    },
    maskAt(head, query, key) {
      if (mask === null) return { isShown: true, bias: 0 };
      const at = [batch, head, Math.min(query, queries - 1), Math.min(key, keys - 1)];
      const entry = mask.array[indexIn(mask, at)];
      if (!args.isMaskAdded) return { isShown: entry, bias: 0 };
      // By its bits, since with fast math a device may take it that no float is -Infinity.
      return { isShown: g.bitcast(g.u32, g.f32(entry)) !== 0xff800000, bias: g.f32(entry) };
    },
  };
}

// The share of the keys from `first` up to `reach` that one of `splits` workgroups takes, in whole
// steps. So they all have work, however full a cache is.
function spanOf(first, reach, split, splits, step) {
  if (splits === null) return [first, reach];
  const span = ((Math.max(reach - first + splits * step - 1, 0) / (splits * step)) | 0) * step;
  return [first + split * span, Math.min(first + split * span + span, reach)];
}

// What weights shrink by when their peak rises to `highest`.
export function fadingOf(peak, highest) {
  return Math.exp(Math.max(peak - highest, -104));
}

// A part is what some of the keys give: their weighted `value`, and as its `total` the peak that
// the weights are measured against, and their sum. This makes one of several.
function mergedParts(parts, g) {
  const peak = parts.map(({ total }) => total.x).reduce((a, b) => higher(a, b));
  const shares = parts.map(({ total }) => fadingOf(total.x, peak));
  const sumOf = (f) => parts.map((part, i) => f(part) * shares[i]).reduce((a, b) => a + b);
  const sum = sumOf(({ total }) => total.y);
  return { value: sumOf(({ value }) => value), total: g.vec(peak, sum) };
}

// A query that sees no keys gives zeros.
export function inverseOfSum(sum) {
  return 1 / (sum === 0 ? 1 : sum);
}

// A tile of weights in workgroup memory, of which this thread has four in each of its rows.
export function weightTile({ down, across, rows, depth }, share, g) {
  const stride = (down * rows) / 4 + 1;
  const weights = stagingFor(down * rows, 4 * across, g);
  const slotOf = (line, i) => line * stride + share.y + i * down;
  const storeColumn = (line, numbers) =>
    g.unroll(rows / 4, (i) => {
      weights[slotOf(line, i)] = g.vec(...g.unroll(4, (lane) => numbers[4 * i + lane]));
    });
  return {
    // The weights are a left operand that is already in place.
    weighing: {
      fetch: () => 0,
      stage: () => {},
      quadAt: (step, quad, offset, done) =>
        weights[done * depth * stride + quad + (step * stride + offset)],
    },
    storeWeights: (byRow, columnOf) =>
      g.unroll(4, (lane) =>
        storeColumn(
          columnOf(lane),
          byRow.map((own) => own[lane]),
        ),
      ),
    // Combines a number for each row with those of the threads that share the row.
    acrossRow(numbers, combine) {
      storeColumn(share.x, numbers);
      g.barrier();
      const found = g.unroll(rows / 4, (i) =>
        g.unroll(across, (x) => weights[slotOf(x, i)]).reduce((a, b) => combine(a, b)),
      );
      g.barrier();
      return g.unroll(rows, (row) => found[row >> 2][row & 3]);
    },
  };
}

// A workgroup takes a tile of queries through the keys. For each tile of those it finds the scores,
// turns them into weights against the highest score so far, and adds the weighted values. So only one
// tile of scores ever exists. With `splits`, each workgroup leaves a part.
//
// A weight of 0 does not hide a value that is NaN or infinite. So a tile in which some key is hidden
// skips those products, or if that is only because the last tile `isPadded`, has zeros there.
export function attention(args, g) {
  const { y, batchSizes, scale, down, across, rows, quads, depth, queries, keys } = args;
  const { isCausal, window = null, mask = null, splits = null, totals = null } = args;
  const [batches, heads, keyDepth, valueDepth] = args.sizes;
  const [height, tileKeys, width] = [down * rows, 4 * across, 4 * across * quads];
  const tilesAcross = ((valueDepth + width - 1) / width) | 0;
  const tilesDown = ((queries + height - 1) / height) | 0;
  const slice = (g.group / (tilesAcross * tilesDown)) | 0;
  // Later queries see more keys, so they start first.
  const top = (tilesDown - 1 - (((g.group / tilesAcross) | 0) % tilesDown)) * height;
  const bottom = Math.min(top + height, queries) - 1;
  const { count, firstOf, reachOf, maskAt } = sightOf(args, ((slice % batches) / heads) | 0, g);
  const split = (slice / batches) | 0;
  const [begin, end] = spanOf(firstOf(top) & -tileKeys, reachOf(bottom), split, splits, tileKeys);
  const isUneven = isCausal || window !== null || mask !== null;

  const [leftStaging, rightStaging] = [stagingFor(height, depth, g), stagingFor(width, depth, g)];
  const source = (operand, count) => sourceOf(operand, count, batchSizes, slice % batches, g);
  const q = loaderOf(source(args.q, queries), top, height, depth, leftStaging, g);
  const keySource = source(args.k, keys);
  const values = source(args.v, valueDepth);
  const lanes = args.v.isWide ? 4 : 1;
  const zero = lanes === 4 ? g.vec(g.f32, 4)(0) : 0;
  const read = (cursor, j) => {
    if (args.isPadded) return j < count ? values.read(cursor, j) : zero;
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

  const result = shareOf(args, quads, g);
  const { weighing, storeWeights, acrossRow } = weightTile(args, result, g);

  const peaks = g.unroll(rows, () => g.f32(lowestPeak()));
  const sums = g.unroll(rows, () => g.f32(0));
  for (let from = begin; from < end; from += tileKeys) {
    const k = loaderOf(keySource, from, tileKeys, depth, rightStaging, g);
    const products = shareOf(args, 1, g);
    multiplyTiles(products, q, k, 0, keyDepth, args, g);

    const masks = g.unroll(rows, (row) =>
      g.unroll(4, (lane) =>
        maskAt(slice % heads, result.rowOf(q.lineOf, row), k.lineOf(result.x, lane)),
      ),
    );
    const seen = (row, lane) => {
      const [query, key] = [result.rowOf(q.lineOf, row), k.lineOf(result.x, lane)];
      const isNear = key < reachOf(query) && (window === null || key >= firstOf(query));
      return isNear && masks[row][lane].isShown;
    };
    const scores = g.unroll(rows, (row) =>
      g.unroll(4, (lane) => {
        const score = products.sumAt(row, 0)[lane] * scale;
        if (!seen(row, lane)) return lowestPeak();
        return mask === null ? score : score + masks[row][lane].bias;
      }),
    );
    const highest = acrossRow(
      scores.map((own, row) => own.reduce((peak, score) => higher(peak, score), peaks[row])),
      (a, b) => Math.max(a, b),
    );
    const shares = scores.map((own, row) => {
      const fading = fadingOf(peaks[row], highest[row]);
      const found = own.map((score, lane) =>
        seen(row, lane) ? Math.exp(score - highest[row]) : 0,
      );
      peaks[row] = highest[row];
      sums[row] = sums[row] * fading + found.reduce((a, b) => a + b);
      result.scale(row, fading);
      // A weight below 0 marks a hidden key.
      return found.map((weight, lane) => (isUneven && !seen(row, lane) ? -1 : weight));
    });
    storeWeights(shares, (lane) => k.lineOf(result.x, lane) - from);
    const addValues = (left) => multiplyTiles(result, left, v, from, from + tileKeys, { depth }, g);
    const skips = (row, step, done) =>
      weighing.quadAt(step, result.y, (row >> 2) * down, done)[row & 3] < 0;
    const isAtEdge = reachOf(top) < from + tileKeys || firstOf(top + height - 1) > from;
    if (mask !== null || (isUneven && isAtEdge)) addValues({ ...weighing, skips });
    else addValues(weighing);
  }

  acrossRow(sums, (a, b) => a + b).forEach((sum, r) => {
    const row = result.rowOf(q.lineOf, r);
    if (row >= queries) return;
    const line = slice * queries + row;
    if (totals !== null && v.lineOf(result.x, 0) === 0) totals[line] = g.vec(peaks[r], sum);
    g.unroll(quads, (i) => {
      const value = result.sumAt(r, i) * (totals === null ? inverseOfSum(sum) : 1);
      g.unroll(4 / lanes, (lane) => {
        const column = v.lineOf(result.x + i * across, lane);
        if (i + lane * quads < args.columns && column < valueDepth)
          y[(line * valueDepth + column) >> Math.log2(lanes)] = lanes === 4 ? value : value[lane];
      });
    });
  });
}

// A workgroup takes one query, of `rows` heads that share their keys. Waiting for memory is most of
// its time, so each thread keeps four quads of keys and four of values on their way, and a step has one
// barrier.
//
// A team of `lanes` threads takes four keys a step, and each thread a quad of their values. A quarter
// of the team multiplies each key by the query. Teams keep their own parts until the end.
export function attendOne(args, g) {
  const { q, k, v, y, scale, queries, rows, lanes, keyDepth, valueDepth } = args;
  const { splits = null, totals = null } = args;
  const [batches, heads, shared] = args.sizes;
  const [teams, quarter] = [g.groupSize / lanes, lanes / 4];
  const [team, lane] = [(g.local / lanes) | 0, g.local % lanes];
  const Quad = g.vec(g.f32, 4);

  const [query, slice] = [g.group % queries, ((g.group / queries) | 0) * rows];
  const [batch, head] = [((slice % batches) / heads) | 0, slice % heads];
  const keyHead = (head / shared) | 0;
  const { firstOf, reachOf, maskAt } = sightOf(args, batch, g);
  const [begin, end] = spanOf(firstOf(query), reachOf(query), (slice / batches) | 0, splits, 4);

  const quadAt = (x, depth, own, row, quad) => {
    const read = (j, count) => x.array[indexIn(x, [batch, own, row, Math.min(j, count - 1)])];
    if (x.isWide) return Quad(read(quad, depth / 4));
    return Quad(...g.unroll(4, (i) => read(4 * quad + i, depth)));
  };
  const quads = g.unroll(Math.ceil(keyDepth / lanes), (i) => (lane % quarter) + i * quarter);
  // With zeros beyond the depth.
  const trimmed = (quad, i) =>
    (i + 1) * lanes <= keyDepth
      ? quad
      : Quad(...g.unroll(4, (j) => (4 * quads[i] + j < keyDepth ? quad[j] : 0)));
  const keyAt = (from, i) => Math.max(Math.min(from + 4 * team + i, end - 1), 0);
  const keysFrom = (from) =>
    quads.map((quad) => quadAt(k, keyDepth, keyHead, keyAt(from, (lane / quarter) | 0), quad));
  const valuesFrom = (from) =>
    g.unroll(4, (i) => quadAt(v, valueDepth, keyHead, keyAt(from, i), lane));

  const [keys, values] = [keysFrom(begin), valuesFrom(begin)];
  const factors = g.unroll(rows, (row) =>
    quads.map((quad, i) => trimmed(quadAt(q, keyDepth, head + row, query, quad), i)),
  );
  const sums = g.unroll(rows, () => Quad(0));
  const weighed = g.unroll(rows, () => g.vec(g.f32(lowestPeak()), 0));
  // Steps take turns with two halves, so that one may begin before the last has ended.
  const products = g.unroll(rows, () => g.shared(g.f32, 2 * g.groupSize));
  let half = 0;
  for (let from = begin; from < end; from += 4 * teams) {
    products.forEach((own, row) => {
      own[half + g.local] = keys
        .map((quad, i) => g.dot(factors[row][i], trimmed(quad, i)))
        .reduce((a, b) => a + b);
    });
    keysFrom(from + 4 * teams).forEach((quad, i) => {
      keys[i] = quad;
    });
    g.barrier();
    products.forEach((own, row) => {
      const masks = g.unroll(4, (i) => maskAt(head + row, query, keyAt(from, i)));
      const seen = masks.map(({ isShown }, i) => from + 4 * team + i < end && isShown);
      const scores = masks.map(({ bias }, i) => {
        const terms = g.unroll(quarter, (j) => own[half + team * lanes + (i * quarter + j)]);
        const score = terms.reduce((a, b) => a + b) * scale + bias;
        return seen[i] ? score : lowestPeak();
      });
      const peak = scores.reduce((a, b) => higher(a, b), weighed[row].x);
      const fading = fadingOf(weighed[row].x, peak);
      let [sum, total] = [sums[row] * fading, weighed[row].y * fading];
      scores.forEach((score, i) => {
        if (!seen[i]) return;
        const weight = Math.exp(score - peak);
        sum += values[i] * weight;
        total += weight;
      });
      sums[row] = sum;
      weighed[row] = g.vec(peak, total);
    });
    valuesFrom(from + 4 * teams).forEach((quad, i) => {
      values[i] = quad;
    });
    half = g.groupSize - half;
  }

  // Each round merges eight teams' parts into one.
  const slots = g.unroll(rows, () =>
    [Quad, g.vec(g.f32, 2)].map((type) => g.shared(type, g.groupSize)),
  );
  g.unroll(Math.ceil(Math.log2(teams) / 3), (round) => {
    const before = teams >> (3 * round);
    const after = Math.max(before >> 3, 1);
    if (team < before)
      slots.forEach(([value, total], row) => {
        value[g.local] = sums[row];
        total[g.local] = weighed[row];
      });
    g.barrier();
    if (team < after)
      slots.forEach(([value, total], row) => {
        const places = g.unroll(before / after, (i) => g.local + i * after * lanes);
        const part = mergedParts(
          places.map((at) => ({ value: value[at], total: total[at] })),
          g,
        );
        sums[row] = part.value;
        weighed[row] = part.total;
      });
  });

  if (team > 0 || 4 * lane >= valueDepth) return;
  sums.forEach((sum, row) => {
    const line = (slice + row) * queries + query;
    if (totals !== null && lane === 0) totals[line] = weighed[row];
    const value = totals === null ? sum * inverseOfSum(weighed[row].y) : sum;
    if (args.isWide) y[line * (valueDepth / 4) + lane] = value;
    else
      g.unroll(4, (i) => {
        if (4 * lane + i < valueDepth) y[line * valueDepth + 4 * lane + i] = value[i];
      });
  });
}

// Merges the parts that several workgroups have left for each query, with 16 on their way at a time.
export function joinAttention({ parts, totals, y, width }, g) {
  const [splits, line] = [parts.shape[0], (g.id / width) | 0];
  const lines = (y.length / width) | 0;
  let [value, total] = [g.f32(0), g.vec(g.f32(lowestPeak()), 0)];
  for (let first = 0; first < splits; first += 16) {
    const found = g.unroll(16, (i) => {
      const [split, isReal] = [Math.min(first + i, splits - 1), first + i < splits];
      const [own, weighed] = [parts[split * y.length + g.id], totals[split * lines + line]];
      return { value: isReal ? own : 0, total: g.vec(weighed.x, isReal ? weighed.y : 0) };
    });
    const part = mergedParts([{ value, total }, ...found], g);
    value = part.value;
    total = part.total;
  }
  y[g.id] = value * inverseOfSum(total.y);
}
