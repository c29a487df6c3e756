// The functions that make, join, index and summarise arrays, as workloads. Each has the `bytes` that
// it must read and write. An input's entry in `kinds` may be 'mask', 'sorted', or the bound of its indices.
import { lengthOf } from '../library/reference/shapes.mjs';
import { show, workload } from './workloads.mjs';

/** For about n elements, on sizes that are no powers of two. `moved` counts words. */
function rowsFor(n) {
  const side = Math.round(Math.sqrt(n)) | 1;
  const [plane, rows] = [[side, side], Math.ceil(n / 768)];
  const area = side * side;
  const row = (operation, label, shapes, moved, options, kinds) => ({
    ...workload(operation, label, shapes, options),
    kinds,
    bytes: 4 * moved,
  });
  const made = (operation, shape) => row(operation, show(shape), [], lengthOf(shape), { shape });
  const of = (operation, shapes, ...rest) =>
    row(operation, shapes.map(show).join(', '), shapes, ...rest);
  const padded = (mode) =>
    row('pad', `${mode} ${show(plane)}`, [plane], 2 * area, {
      widths: [
        [2, 1],
        [1, 2],
      ],
      mode,
    });
  return [
    ...['full', 'arange', 'linspace'].map((operation) => made(operation, [n])),
    ...['eye', 'fromFunction'].map((operation) => made(operation, plane)),
    of(
      'concat',
      [
        [rows, 512],
        [rows, 256],
      ],
      2 * n,
      { axis: 1 },
    ),
    of(
      'concat',
      [
        [side, side >> 1],
        [side, 2 + (side >> 1)],
      ],
      2 * area,
      { axis: 1 },
    ),
    of('stack', [[n >> 1], [n >> 1]], 2 * n, { axis: 0 }),
    row('stack', `${n >> 1} pairs`, [[n >> 1], [n >> 1]], 2 * n, { axis: 1 }),
    ...['constant', 'reflect'].map(padded),
    of('roll', [plane], 2 * area, { shift: 7, axis: 1 }),
    of('take', [[rows, 768], [rows]], 2 * n, { axis: 0 }, [null, rows]),
    of('take', [[1000], [n]], 2 * n, { axis: 0 }, [null, 1000]),
    of('takeAlongAxis', [plane, plane], 3 * area, { axis: 1 }, [null, side]),
    of('scatterAdd', [[rows, 768], [rows >> 2], [rows >> 2, 768]], 2.25 * n, {}, [null, rows]),
    of('filter', [[n], [n]], 2.25 * n, {}, [null, 'mask']),
    of('nonzero', [[n]], 1.25 * n, {}, ['mask']),
    of('unique', [[n >> 3]], n >> 2, {}, [n >> 4]),
    of('searchsorted', [[10_001], [n]], 2 * n, {}, ['sorted']),
    of('variance', [[n]], n, {}),
    row('variance', `${show(plane)} axis 0`, [plane], area, { axis: 0 }),
    of('quantile', [[n >> 3]], n >> 3, { q: 0.3 }),
    of('rfft', [[Math.ceil(n / 4096), 512]], n / 4, {}),
  ];
}

const groupBy = (n, length) => ({
  ...workload('bincount', `${n} weights in ${length}`, [[n], [n]], { length }),
  kinds: [length],
  bytes: 8 * n,
});

export const arrayWorkloads = ({ quick }) =>
  [
    ...(quick ? [5003] : [50_003, 30_000_001]).flatMap(rowsFor),
    groupBy(quick ? 5003 : 50_003, 100),
    ...(quick ? [] : [4, 1000, 100_000]).map((length) => groupBy(2 ** 24, length)),
  ].map((row) => ({ ...row, name: `arrays ${row.name}`, batchMs: 10 }));
