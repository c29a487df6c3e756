// The derivative of attention. Each launch finds the scores again, a tile at a time, and each result is
// summed by the workgroup that stores it. So no more than a tile of scores exists, and nothing is atomic.
//
// A score's gradient is weight × (gradient · value - gradient · y). `attentionTotals` first finds what
// that needs of each query's whole row.
import { add } from '../blocks/teams.js';
import { loaderOf, multiplyTiles, shareOf, stagingFor } from '../blocks/tiles.js';
import { placesOf } from '../map/map.js';
import { higher, lowestPeak } from '../rows/rows.js';
import { fadingOf, indexIn, inverseOfSum, sightOf, weightTile } from './attention.js';

// One head of an operand, which has `count` rows of some `length`.
function matrixOf(x, batch, head, count, length) {
  const start = indexIn(x, [batch, head]);
  const at = (row, column) => x.array[start + row * x.strides[2] + column * x.strides[3]];
  return {
    count,
    length,
    at: (row, column) => at(Math.min(row, count - 1), Math.min(column, length - 1)),
  };
}

// Those that a head of q works with.
function matricesOf(args, batch, head) {
  const { queries, keys } = args;
  const [, , keyDepth, valueDepth] = args.sizes;
  const keyHead = (head / args.shared) | 0;
  return {
    q: matrixOf(args.q, batch, head, queries, keyDepth),
    k: matrixOf(args.k, batch, keyHead, keys, keyDepth),
    v: matrixOf(args.v, batch, keyHead, keys, valueDepth),
    y: matrixOf(args.y, batch, head, queries, valueDepth),
    gradient: matrixOf(args.gradient, batch, head, queries, valueDepth),
  };
}

// A tile has a row for each query and a column for each key, or if it `isFlipped` the reverse.
function scoreTiles(args, isFlipped, g) {
  const { down, across, rows, quads, depth, queries } = args;
  const [height, width] = [down * rows, 4 * across];
  const stagings = [height, width * quads].map((size) => stagingFor(size, depth, g));
  const share = shareOf(args, 1, g);
  const rowOf = (row) => share.rowOf((quad, lane) => 4 * quad + lane, row);
  const columnOf = (lane) => 4 * share.x + lane;

  const productsOf = (ofQueries, ofKeys, top, from) => {
    const load = ({ count, at }, first, size, staging) =>
      loaderOf(
        { isDeep: true, isWide: false, count, cursorOf: (line) => line, read: at },
        first,
        size,
        depth,
        staging,
        g,
      );
    const a = load(isFlipped ? ofKeys : ofQueries, top, height, stagings[0]);
    const b = load(isFlipped ? ofQueries : ofKeys, from, width, stagings[1]);
    const products = shareOf(args, 1, g);
    multiplyTiles(products, a, b, 0, ofKeys.length, { depth }, g);
    return g.unroll(rows, (row) => products.sumAt(row, 0));
  };

  // For this thread's pairs of a query and a key, by row and lane.
  const scoresOf = ({ q, k }, { firstOf, reachOf, maskAt }, head, top, from) =>
    productsOf(q, k, top, from).map((products, row) =>
      g.unroll(4, (lane) => {
        const place = [top + rowOf(row), from + columnOf(lane)];
        const [query, key] = isFlipped ? [place[1], place[0]] : place;
        const { isShown, bias } = maskAt(head, query, key);
        const isSeen = query < queries && key >= firstOf(query) && key < reachOf(query) && isShown;
        // Every launch has to round it alike, or a large score would miss its own peak.
        const score = Math.fround(g.fma(products[lane], args.scale, g.f32(bias)));
        return { query, isSeen, score };
      }),
    );

  return {
    height,
    width,
    share,
    rowOf,
    columnOf,
    productsOf,
    scoresOf,
    staging: stagings[1],
  };
}

// A query's totals are its peak, the inverse of its weights' sum, and gradient · y. Before those of a
// batch come its offset and length, which spares the other launches two bindings.
function totalsIndex({ sizes, queries }, batch, head, query) {
  return (batch * sizes[1] + head) * queries + batch + 1 + query;
}

function keptSight(args, batch, g) {
  const [offset, length] = args.totals[totalsIndex(args, batch, 0, -1)];
  return sightOf({ ...args, offset: { number: offset }, length: { number: length } }, batch, g);
}

// A workgroup takes a tile of queries through the keys. Each thread has its own peaks until the end.
export function attentionTotals(args, g) {
  const { totals, grid, queries, rows, across } = args;
  const { height, width, share, rowOf, scoresOf } = scoreTiles(args, false, g);
  const { acrossRow } = weightTile(args, share, g);
  const [batch, head, tile] = placesOf(g.group, grid, g);
  const top = (grid[2] - 1 - tile) * height;
  const sight = sightOf(args, batch, g);
  const matrices = matricesOf(args, batch, head);

  const peaks = g.unroll(rows, () => g.f32(lowestPeak()));
  const sums = g.unroll(rows, () => g.f32(0));
  const end = sight.reachOf(Math.min(top + height, queries) - 1);
  for (let from = sight.firstOf(top); from < end; from += width)
    scoresOf(matrices, sight, head, top, from).forEach((pairs, row) => {
      const peak = pairs.reduce(
        (most, { isSeen, score }) => (isSeen ? higher(most, score) : most),
        peaks[row],
      );
      const weights = pairs.map(({ isSeen, score }) => (isSeen ? Math.exp(score - peak) : 0));
      sums[row] = sums[row] * fadingOf(peaks[row], peak) + weights.reduce(add);
      peaks[row] = peak;
    });

  const { y, gradient } = matrices;
  const dots = g.unroll(rows, () => g.f32(0));
  for (let column = share.x; column < y.length; column += across)
    g.unroll(rows, (row) => {
      dots[row] += gradient.at(top + rowOf(row), column) * y.at(top + rowOf(row), column);
    });

  const highest = acrossRow(peaks, (a, b) => Math.max(a, b));
  const faded = sums.map((sum, row) => sum * fadingOf(peaks[row], highest[row]));
  const [allSums, allDots] = [acrossRow(faded, add), acrossRow(dots, add)];
  g.unroll(rows, (row) => {
    const found = g.vec(highest[row], inverseOfSum(allSums[row]), allDots[row], 0);
    if (share.x === 0 && top + rowOf(row) < queries)
      totals[totalsIndex(args, batch, head, top + rowOf(row))] = g.bitcast(g.vec(g.i32, 4), found);
  });
  if (head === 0 && top === 0 && g.local === 0)
    totals[totalsIndex(args, batch, 0, -1)] = g.vec(g.i32, 4)(sight.place, sight.count, 0, 0);
}

// The `weights` of a tile, and the `slopes`, which are the gradients of its scores. Both are 0 where
// the key is hidden, whatever it holds.
function slopesOf(args, tiles, sight, [batch, head, top, from], g) {
  const matrices = matricesOf(args, batch, head);
  const pairs = tiles.scoresOf(matrices, sight, head, top, from);
  const products = tiles.productsOf(matrices.gradient, matrices.v, top, from);
  const found = pairs.map((own, row) =>
    own.map(({ query, isSeen, score }, lane) => {
      const words = args.totals[totalsIndex(args, batch, head, Math.min(query, args.queries - 1))];
      const [peak, inverse, dot] = g.bitcast(g.vec(g.f32, 4), words);
      const weight = Math.exp(score - peak) * inverse;
      return [isSeen ? weight : 0, isSeen ? weight * (products[row][lane] - dot) : 0];
    }),
  );
  const [weights, slopes] = g.unroll(2, (i) => found.map((own) => own.map((both) => both[i])));
  return { matrices, weights, slopes };
}

// A slope of 0 would not hide a number that is NaN or infinite. One that is seen has spoilt the slopes.
function finiteOnly({ length, at }) {
  const finiteAt = (row, column) => {
    const number = at(row, column);
    return Number.isFinite(number) ? number : 0;
  };
  return { length, at: finiteAt };
}

// A workgroup has a tile of each of its `results`, which are [splits, batch, heads, lines, length]. It
// walks through its share of the tiles of scores that lie in its rows. For each result, `termsOf` gives the
// factors that such a tile has, and the matrix that they multiply.
function sweep(args, isFlipped, results, termsOf, g) {
  const { grid, across, rows, quads, depth } = args;
  const tiles = scoreTiles(args, isFlipped, g);
  const { height, width, share } = tiles;
  const { weighing, storeWeights } = weightTile(args, share, g);
  const [split, batch, ownHead, tile, band] = placesOf(g.group, grid, g);
  const lines = isFlipped ? args.keys : args.queries;
  // Later queries and earlier keys have more work, so they start first.
  const top = (isFlipped ? tile : grid[3] - 1 - tile) * height;
  const [bottom, left] = [Math.min(top + height, lines), band * width * quads];
  const sight = keptSight(args, batch, g);
  const [begin, end] = isFlipped
    ? sight.queriesOf(top, bottom)
    : [sight.firstOf(top), sight.reachOf(bottom - 1)];
  const heads = isFlipped ? args.shared : 1;
  const turns = ((Math.max(end - begin + width - 1, 0) / width) | 0) * heads;

  const sums = results.map(() => shareOf(args, quads, g));
  for (let turn = split; turn < turns; turn += grid[0]) {
    const from = begin + ((turn / heads) | 0) * width;
    const place = [batch, ownHead * heads + (turn % heads), top, from];
    termsOf(slopesOf(args, tiles, sight, place, g)).forEach(([factors, { length, at }], i) => {
      const columns = {
        isDeep: false,
        isWide: false,
        count: length,
        cursorOf: (column) => column,
        read: (column, row) => at(row, column),
      };
      storeWeights(factors, tiles.columnOf);
      const right = loaderOf(columns, left, width * quads, depth, tiles.staging, g);
      multiplyTiles(sums[i], weighing, right, from, from + width, { depth }, g);
    });
  }

  const first = ((split * grid[1] + batch) * grid[2] + ownHead) * lines;
  results.forEach(({ array, length, scale }, i) => {
    g.unroll(rows, (row) =>
      g.unroll(4 * quads, (j) => {
        const [line, column] = [top + tiles.rowOf(row), left + share.x + j * across];
        if (line < lines && column < length)
          array[(first + line) * length + column] =
            sums[i].sumAt(row, j % quads)[(j / quads) | 0] * scale;
      }),
    );
  });
}

export function queryGradient(args, g) {
  const results = [{ array: args.ofQ, length: args.sizes[2], scale: args.scale }];
  sweep(args, false, results, ({ matrices, slopes }) => [[slopes, finiteOnly(matrices.k)]], g);
}

// That of the values too.
export function keyGradient(args, g) {
  const results = [
    { array: args.ofK, length: args.sizes[2], scale: args.scale },
    { array: args.ofV, length: args.sizes[3], scale: 1 },
  ];
  const termsOf = ({ matrices, weights, slopes }) => [
    [slopes, finiteOnly(matrices.q)],
    [weights, matrices.gradient],
  ];
  sweep(args, true, results, termsOf, g);
}

// A workgroup has a tile of the mask, and sums the slopes of all the tiles that it is added to.
export function maskGradient(args, g) {
  const { ofMask, grid, maskRows, rows, queries, keys } = args;
  const tiles = scoreTiles(args, false, g);
  const { height, width, rowOf, columnOf } = tiles;
  const [ownBatch, ownHead, tile, band] = placesOf(g.group, grid, g);
  const sums = g.unroll(rows, () => g.unroll(4, () => g.f32(0)));
  // Along each axis the grid has either all the places, or one for all.
  for (let batch = ownBatch; batch < args.sizes[0]; batch += grid[0])
    for (let head = ownHead; head < args.sizes[1]; head += grid[1])
      for (let top = tile * height; top < queries; top += grid[2] * height) {
        const place = [batch, head, top, band * width];
        slopesOf(args, tiles, keptSight(args, batch, g), place, g).slopes.forEach((own, row) => {
          own.forEach((slope, lane) => {
            sums[row][lane] += slope;
          });
        });
      }
  sums.forEach((own, row) => {
    own.forEach((sum, lane) => {
      const [line, key] = [tile * height + rowOf(row), band * width + columnOf(lane)];
      if (line < maskRows && key < keys)
        ofMask[((ownBatch * grid[1] + ownHead) * maskRows + line) * keys + key] = sum;
    });
  });
}
