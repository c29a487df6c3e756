// Arrays that are put together from others.
import { lengthOf, stridesOf } from '../reference/shapes.mjs';
import { counted, gather } from './shared.mjs';

const modulo = (a, n) => ((a % n) + n) % n;

export function concat(list, { axis = 0 } = {}) {
  const [{ type, shape }] = list;
  const data = [];
  const outer = lengthOf(shape.slice(0, axis));
  for (let row = 0; row < outer; row++)
    for (const x of list)
      for (let run = x.data.length / outer, j = 0; j < run; j++) data.push(x.data[row * run + j]);
  const size = list.reduce((sum, x) => sum + x.shape.at(axis), 0);
  return { type, shape: shape.with(axis, size), cost: 1, at: (i) => [data[i]] };
}

export function stack(list, { axis = 0 } = {}) {
  const own = counted(axis, list[0].shape.length + 1);
  return concat(
    list.map((x) => ({ ...x, shape: x.shape.toSpliced(own, 0, 1) })),
    { axis: own },
  );
}

/** Where in an axis of `n` the element at `j` comes from, or -Infinity for nowhere. */
const MODES = {
  constant: (j, n) => (j >= 0 && j < n ? j : -Infinity),
  edge: (j, n) => Math.min(Math.max(j, 0), n - 1),
  reflect: (j, n) => (n === 1 ? 0 : n - 1 - Math.abs(modulo(j, 2 * n - 2) - (n - 1))),
  symmetric: (j, n) => Math.min(modulo(j, 2 * n), modulo(-1 - j, 2 * n)),
  wrap: modulo,
};

/** An array of `shape`, in which `x` begins at `starts`. */
function moved(x, shape, starts, mode, value) {
  const strides = stridesOf(x.shape);
  let indices = [0];
  for (const [axis, length] of shape.entries()) {
    const own = Array.from({ length }, (_, j) => MODES[mode](j - starts[axis], x.shape[axis]));
    indices = indices.flatMap((first) => own.map((j) => (j < 0 ? j : first + j * strides[axis])));
  }
  return gather(x, shape, indices, value);
}

export function pad(x, widths, { mode = 'constant', value } = {}) {
  const pairs = x.shape.map((_, axis) => {
    if (typeof widths === 'number') return [widths, widths];
    return Array.isArray(widths[0]) ? widths[axis] : widths;
  });
  const shape = pairs.map(([before, after], axis) => before + x.shape[axis] + after);
  return moved(
    x,
    shape,
    pairs.map(([before]) => before),
    mode,
    value,
  );
}

export function roll(x, shift, { axis } = {}) {
  const shape = axis === undefined ? [lengthOf(x.shape)] : x.shape;
  const starts = shape.map(() => 0);
  for (const [i, each] of [axis ?? 0].flat().entries())
    starts[counted(each, shape.length)] += shift[i] ?? shift[0] ?? shift;
  return { ...moved({ ...x, shape }, shape, starts, 'wrap'), shape: x.shape };
}
