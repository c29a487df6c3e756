// What the rows of array-workloads.mjs must give, on the shapes that they have there.
import * as answers from '../library/reference/answers.mjs';

const exact = (shape, valueAt) => ({ shape, cost: 64, at: (i) => [valueAt(i)] });
const near = (shape, valueAt) => ({ shape, cost: 64, at: (i) => [valueAt(i), 1] });
const inPlane = ([height, width], valueAt) =>
  exact([height, width], (i) => valueAt(Math.floor(i / width), i % width));

/** With zeros after them, up to the length of `x`. */
const kept = (x, values) => exact(x.shape, (i) => values[i] ?? 0);

export const FILLING = 1.5;
export const checkered = (i, j) => (i + j) & 1;

export const ARRAY_OPERATIONS = {
  full: (_, { shape }) => exact(shape, () => FILLING),
  arange: (_, { shape }) => ({ shape, cost: 64, at: (i) => [i, i / 100] }),
  linspace: (_, { shape }) => near(shape, (i) => i / (shape[0] - 1)),
  eye: (_, { shape }) => inPlane(shape, (i, j) => +(i === j)),
  fromFunction: (_, { shape }) => inPlane(shape, checkered),
  concat([a, b]) {
    const [[rows, left], [, right]] = [a.shape, b.shape];
    return inPlane([rows, left + right], (i, j) =>
      j < left ? a.data[i * left + j] : b.data[i * right + j - left],
    );
  },
  stack: (parts, { axis }) =>
    axis === 0
      ? inPlane([2, parts[0].data.length], (i, j) => parts[i].data[j])
      : inPlane([parts[0].data.length, 2], (i, j) => parts[j].data[i]),
  pad([{ shape, data }], { widths, mode }) {
    const sourceOf = (place, axis) => {
      const [own, last] = [place - widths[axis][0], shape[axis] - 1];
      if (own >= 0 && own <= last) return own;
      return mode === 'constant' ? NaN : last - Math.abs(last - Math.abs(own));
    };
    const padded = shape.map((size, axis) => size + widths[axis][0] + widths[axis][1]);
    return inPlane(padded, (i, j) => data[sourceOf(i, 0) * shape[1] + sourceOf(j, 1)] ?? 0);
  },
  roll: ([{ shape, data }], { shift }) =>
    inPlane(shape, (i, j) => data[i * shape[1] + ((j + shape[1] - shift) % shape[1])]),
  take([x, indices]) {
    const [, width = 1] = x.shape;
    return inPlane([indices.data.length, width], (i, j) => x.data[indices.data[i] * width + j]);
  },
  takeAlongAxis: ([x, { shape, data }]) =>
    inPlane(shape, (i, j) => x.data[i * x.shape[1] + data[i * shape[1] + j]]),
  scatterAdd([target, indices, values]) {
    const [sums, width] = [new Float64Array(target.data), target.shape[1]];
    for (const [i, row] of indices.data.entries())
      for (let j = 0; j < width; j++) sums[row * width + j] += values.data[i * width + j];
    return near(target.shape, (i) => sums[i]);
  },
  bincount([keys, weights], { length }) {
    const sums = new Float64Array(length);
    for (let i = 0; i < keys.data.length; i++) sums[keys.data[i]] += weights.data[i];
    return { shape: [length], cost: 1, at: (i) => [sums[i], Math.sqrt(keys.data.length / length)] };
  },
  filter: ([x, mask]) =>
    kept(
      x,
      x.data.filter((_, i) => mask.data[i]),
    ),
  nonzero: ([x]) =>
    kept(
      x,
      new Int32Array(x.data.length).map((_, i) => i).filter((i) => x.data[i]),
    ),
  unique: ([x]) =>
    kept(
      x,
      x.data.toSorted().filter((value, i, all) => value !== all[i - 1]),
    ),
  searchsorted: ([sorted, values]) => ({
    ...exact(values.shape, (i) => sorted.data.findLastIndex((value) => value < values.data[i]) + 1),
    cost: sorted.data.length,
  }),
  variance: ([x], options) =>
    answers.alongAxis(x, options, (length, element) => {
      let [sum, squares] = [0, 0];
      for (let j = 0; j < length; j++) {
        sum += element(j);
        squares += element(j) ** 2;
      }
      return [squares / length - (sum / length) ** 2, 1];
    }),
  quantile([x], { q }) {
    const [sorted, place] = [x.data.toSorted(), q * (x.data.length - 1)];
    const below = Math.floor(place);
    return near([], () => sorted[below] + (sorted[below + 1] - sorted[below]) * (place - below));
  },
  rfft([x]) {
    const [rows, length] = x.shape;
    const half = length / 2 + 1;
    return Object.values(answers.fft(x)).map(({ cost, at }) => ({
      shape: [rows, half],
      cost,
      at: (i) => at(Math.floor(i / half) * length + (i % half)),
    }));
  },
};
