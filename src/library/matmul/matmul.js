// c = a × b, for batches of an m×k and a k×n matrix. Each operand names the function that reads it.
import { fits, held } from '../blocks/held.js';
import { add, lanesOf } from '../blocks/teams.js';
import { loaderOf, multiplyTiles, shareOf, stagingFor } from '../blocks/tiles.js';
import { applied } from '../map/map.js';

// Reads lines at fixed strides. A wide array holds vectors, and counts in them. A reader of packed
// numbers also has `runAt`, which decodes several at once: see vectors.js.
export function stridedLines({ array, isDeep, isWide, lineStride, depthStride }, start) {
  return {
    cursorOf: (line) => start + (isDeep ? line * lineStride : isWide ? line >> 2 : line),
    read: (cursor, j) => array[cursor + (isDeep ? j : j * depthStride)],
  };
}

// The same where neither the lines nor their depths are in a row.
export function spreadLines({ array, lineStride, depthStride }, start) {
  return {
    cursorOf: (line) => start + line * lineStride,
    read: (cursor, j) => array[cursor + j * depthStride],
  };
}

// The transpose of what the `inner` reader reads.
export function crossedLines(operand, start, g) {
  const { cursorOf, read } = operand.inner({ ...operand, isDeep: !operand.isDeep }, start, g);
  return { cursorOf: (line) => line, read: (line, j) => read(cursorOf(j), line) };
}

export function startOf({ start, batchStrides }, batchSizes, batch, g) {
  return start + g._offsetOf(batch, batchSizes, batchStrides);
}

export function sourceOf(operand, count, batchSizes, batch, g) {
  return {
    isDeep: operand.isDeep,
    isWide: operand.isWide,
    count,
    ...operand.reader(operand, startOf(operand, batchSizes, batch, g), g),
  };
}

// Stores sums that lie side by side in c, through the epilogue if there is one. With `pixels`, each
// so many columns are a matrix of their own, as a convolution's images are.
export function storeSums(args, slice, row, column, sums, g, check = (v) => held(args, v, g)) {
  const { c, m, n, batches, f = null, pixels = null } = args;
  let index = (slice * m + row) * n + column;
  if (pixels !== null) {
    const [split, image] = [(slice / batches) | 0, (column / pixels) | 0];
    index =
      split * args.length +
      (((image - split) * batches + slice) * m + row - image) * pixels +
      column;
  }
  const values = sums.map((sum, lane) =>
    f === null ? sum : g.f32(applied(args, [sum], index + lane, g)),
  );
  for (const value of values) check(value);
  c[index >> Math.log2(sums.length)] = sums.length === 1 ? values[0] : g.vec(...values);
}

// For matrices too small to fill a tile. A thread has `lanes` outputs side by side, in each of `rows`
// rows that lie `bands` apart. With `runs` of 4, it reads the left operand as vectors along k.
export function plainProduct(args, g) {
  const { m, n, k, batchSizes, bands, width, rows, lanes, runs } = args;
  const line = (g.id / width) | 0;
  const batch = (line / bands) | 0;
  const [band, column] = [line - batch * bands, (g.id - line * width) * lanes];
  const [a, b] = [
    sourceOf(args.a, m, batchSizes, batch, g),
    sourceOf(args.b, n, batchSizes, batch, g),
  ];
  const lefts = g.unroll(rows, (i) => a.cursorOf(Math.min(band + i * bands, m - 1)));
  const rights = g.unroll(b.isWide ? 1 : lanes, (lane) => b.cursorOf(column + lane));
  const sums = g.unroll(rows, () => g.unroll(lanes, () => g.f32(0)));
  for (let run = 0; run < k >> Math.log2(runs); run++) {
    const factors = lefts.map((cursor) => lanesOf(a.read(cursor, run), runs, g));
    g.unroll(runs, (u) => {
      const read = rights.map((cursor) => b.read(cursor, run * runs + u));
      sums.forEach((own, i) => {
        g.unroll(lanes, (lane) => {
          own[lane] += factors[i][u] * (b.isWide ? read[0][lane] : read[lane]);
        });
      });
    });
  }
  sums.forEach((own, i) => {
    if (i === 0 || band + i * bands < m) storeSums(args, batch, band + i * bands, column, own, g);
  });
}

// Four slices each have sums for four rows of one quad. Gives each slice the total of one of those rows.
function joinSlices({ local, slice, sumAt }, stagings, g) {
  g.unroll(4, (r) => {
    stagings[r >> 1][(r & 1) * g.groupSize + g.local] = sumAt(r, 0);
  });
  g.barrier();
  const totalIn = (staging) =>
    g
      .unroll(4, (i) => staging[(slice & 1) * g.groupSize + i * (g.groupSize / 4) + local])
      .reduce(add);
  return slice < 2 ? totalIn(stagings[0]) : totalIn(stagings[1]);
}

// A workgroup computes a tile of c. With a `span` it takes only so much of k, and c has a slice for
// each such split. With `lanes`, c holds vectors.
export function tiledProduct(args, g) {
  const {
    m,
    n,
    k,
    batches,
    batchSizes,
    down,
    across,
    rows,
    quads,
    depth,
    lanes,
    slices,
    span = null,
  } = args;
  const [height, width] = [down * rows, 4 * across * quads];
  const tilesAcross = ((n + width - 1) / width) | 0;
  const tilesDown = ((m + height - 1) / height) | 0;
  const slice = (g.group / (tilesAcross * tilesDown)) | 0;
  const begin = span === null ? 0 : ((slice / batches) | 0) * span;
  const end = span === null ? k : Math.min(begin + span, k);
  const stagings = [height, width].map((size) => stagingFor(size, depth, g));
  const load = (operand, count, first, size, staging) =>
    loaderOf(
      sourceOf(operand, count, batchSizes, slice % batches, g),
      first,
      size,
      depth,
      staging,
      g,
    );
  const top = (((g.group / tilesAcross) | 0) % tilesDown) * height;
  const a = load(args.a, m, top, height, stagings[0]);
  const b = load(args.b, n, (g.group % tilesAcross) * width, width, stagings[1]);

  const share = shareOf(args, quads, g);
  multiplyTiles(share, a, b, begin, end, args, g);

  // One branch for all the sums is much quicker than one for each.
  let allFit = 1;
  const check = (value) => {
    allFit &= fits(args, value, g);
  };
  const storeRow = (r, sumAt) => {
    const row = share.rowOf(a.lineOf, r);
    if (row >= m) return;
    g.unroll(quads, (i) => {
      const sum = sumAt(i);
      g.unroll(4 / lanes, (lane) => {
        const column = b.lineOf(share.x + i * across, lane);
        if (column < n)
          storeSums(args, slice, row, column, lanes === 4 ? [...sum] : [sum[lane]], g, check);
      });
    });
  };
  if (slices === 1) g.unroll(rows, (r) => storeRow(r, (i) => share.sumAt(r, i)));
  else {
    const total = joinSlices(share, stagings, g);
    storeRow(share.slice, () => total);
  }
  if (!allFit) g._trap();
}
