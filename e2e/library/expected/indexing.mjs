// Reading and adding at indices. One that is out of range reads 0, or is dropped.
import { u32 } from 'gridloom';
import { isFloat } from '../../conformance/scalars.mjs';
import { broadcaster, broadcastShape, lengthOf, stridesOf, walker } from '../reference/shapes.mjs';
import { Tensor } from '../tensor.mjs';
import { counted, gather, held, tabulate, totalType } from './shared.mjs';

/** The `shape` that `indices` select along an axis, and the `places` of its elements, or -1. */
function taken(of, indices, axis) {
  const own = counted(axis, of.length);
  const [inner, count] = [lengthOf(of.slice(own + 1)), indices.data.length];
  const shape = of.toSpliced(own, 1, ...indices.shape);
  const places = tabulate(shape, (i) => {
    const index = Number(indices.data[Math.floor(i / inner) % count]);
    if (index < 0 || index >= of[own]) return -1;
    return (Math.floor(i / inner / count) * of[own] + index) * inner + (i % inner);
  });
  return { shape, places };
}

/** The same where each line has its own indices. */
function takenAlong(of, indices, axis) {
  const shape = broadcastShape([of.with(axis, 1), indices.shape]);
  const strides = stridesOf(of);
  const startOf = walker(
    shape,
    strides.map((stride, i) => (of[i] === 1 ? 0 : stride)).with(axis, 0),
  );
  const indexAt = broadcaster(indices.shape, shape);
  const places = tabulate(shape, (i) => {
    const index = Number(indices.data[indexAt(i)]);
    return index < 0 || index >= of.at(axis) ? -1 : startOf(i) + index * strides.at(axis);
  });
  return { shape, places };
}

export function take(x, indices, { axis } = {}) {
  const { shape, places } = taken(
    axis === undefined ? [lengthOf(x.shape)] : x.shape,
    indices,
    axis ?? 0,
  );
  return gather(x, shape, places);
}

export function takeAlongAxis(x, indices, { axis = -1 } = {}) {
  const { shape, places } = takenAlong(x.shape, indices, axis);
  return gather(x, shape, places);
}

export function scatterAdd({ type, shape, data }, indices, given, options = {}) {
  const { axis = 0 } = options;
  const values = given instanceof Tensor ? given : { type: { lanes: 1 }, shape: [], data: [given] };
  const isAlong =
    'axis' in options &&
    indices.shape.length === shape.length &&
    values.shape.length <= shape.length;
  const selected = (isAlong ? takenAlong : taken)(shape, indices, axis);
  const sourceOf = broadcaster(values.shape, selected.shape);
  const convert = isFloat(type) ? Number : BigInt;
  const sums = Array.from(data, convert);
  const squares = Float64Array.from(data, (value) => Number(value) ** 2);
  const { lanes } = values.type;
  selected.places.forEach((place, i) => {
    for (let lane = 0; place >= 0 && lane < type.lanes; lane++) {
      const value = values.data[sourceOf(i) * lanes + (lane % lanes)];
      sums[place * type.lanes + lane] += convert(value);
      squares[place * type.lanes + lane] += Number(value) ** 2;
    }
  });
  const at = (i) =>
    isFloat(type) ? [sums[i], Math.sqrt(squares[i]) + Math.abs(sums[i])] : [held(type, sums[i])];
  return { type, shape, cost: 1, at };
}

export function bincount(
  keys,
  { length, weights, type = weights ? totalType(weights.type) : u32 },
) {
  const zeros = { type, shape: [length], data: new Uint8Array(length * type.lanes) };
  return scatterAdd(zeros, keys, weights ?? 1);
}
