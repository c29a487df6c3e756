// Products for a CPU, where a workgroup is the lanes of one SIMD register.
import { add } from '../blocks/teams.js';
import { sourceOf, storeSums } from './matmul.js';

// A workgroup computes `side` rows of c, with `columns` columns in each thread. It copies `side` steps
// of those columns of b into a panel that stays in the cache, and takes all the rows past that, four
// rows by two columns at a time, which is as many sums as fit the registers.
export function panelProduct(args, g) {
  const { m, n, k, batchSizes, side, columns } = args;
  const width = columns * g.groupSize;
  const tilesAcross = ((n + width - 1) / width) | 0;
  const tilesDown = ((m + side - 1) / side) | 0;
  const batch = (g.group / (tilesAcross * tilesDown)) | 0;
  const top = (((g.group / tilesAcross) | 0) % tilesDown) * side;
  const height = Math.min(m - top, side);
  const columnOf = (i) => (g.group % tilesAcross) * width + i * g.groupSize + g.local;
  const a = sourceOf(args.a, m, batchSizes, batch, g);
  const b = sourceOf(args.b, n, batchSizes, batch, g);
  const rights = g.unroll(columns, (i) => b.cursorOf(Math.min(columnOf(i), n - 1)));

  const panel = g.array(g.f32, side * columns);
  const totals = g.array(g.f32, side * columns);
  for (let from = 0; from < k; from += side) {
    const depth = Math.min(k - from, side);
    for (let j = 0; j < depth; j++)
      rights.forEach((cursor, i) => {
        panel[j * columns + i] = b.read(cursor, from + j);
      });
    for (let row = 0; row < height; row += 4) {
      const lefts = g.unroll(4, (r) => a.cursorOf(Math.min(top + row + r, m - 1)));
      for (let pair = 0; pair < columns; pair += 2) {
        const sums = g.unroll(8, () => g.f32(0));
        const step = (j) =>
          lefts.forEach((cursor, r) => {
            const factor = a.read(cursor, from + j);
            g.unroll(2, (i) => {
              sums[2 * r + i] += factor * panel[j * columns + pair + i];
            });
          });
        let j = 0;
        for (; j + 4 <= depth; j += 4) g.unroll(4, (u) => step(j + u));
        for (; j < depth; j++) step(j);
        sums.forEach((sum, i) => {
          totals[(row + (i >> 1)) * columns + pair + (i & 1)] += sum;
        });
      }
    }
  }
  for (let row = 0; row < height; row++)
    g.unroll(columns, (i) => {
      if (columnOf(i) < n)
        storeSums(args, batch, top + row, columnOf(i), [totals[row * columns + i]], g);
    });
}

// For a few rows of c. A workgroup has part of one, and sweeps that part of b, eight rows at a time.
export function sweptProduct(args, g) {
  const { m, n, k, batchSizes, columns } = args;
  const width = columns * g.groupSize;
  const parts = ((n + width - 1) / width) | 0;
  const [line, first] = [(g.group / parts) | 0, (g.group % parts) * width];
  const [batch, row] = [(line / m) | 0, line % m];
  const a = sourceOf(args.a, m, batchSizes, batch, g);
  const b = sourceOf(args.b, n, batchSizes, batch, g);
  const left = a.cursorOf(row);
  const eachColumn = (visit) => {
    for (let i = 0; i < columns && first + i * g.groupSize < n; i++) {
      const column = first + i * g.groupSize + g.local;
      if (column < n) visit(i, column);
    }
  };

  const totals = g.array(g.f32, columns);
  const sweep = (j, steps) => {
    const factors = g.unroll(steps, (u) => a.read(left, j + u));
    eachColumn((i, column) => {
      const cursor = b.cursorOf(column);
      totals[i] += factors.map((factor, u) => factor * b.read(cursor, j + u)).reduce(add);
    });
  };
  let j = 0;
  for (; j + 8 <= k; j += 8) sweep(j, 8);
  for (; j < k; j++) sweep(j, 1);
  eachColumn((i, column) => storeSums(args, batch, row, column, [totals[i]], g));
}
