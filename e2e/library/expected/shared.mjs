// What the expected results are made of.
import { f32, i32, u32 } from 'gridloom';
import { bitsIn, isFloat, isLong, wrap } from '../../conformance/scalars.mjs';
import * as answers from '../reference/answers.mjs';
import { lengthOf, stridesOf } from '../reference/shapes.mjs';
import { Tensor } from '../tensor.mjs';

export const typed = (type, answer) => ({ ...answer, type });

export const sameAs = (x) => ({ ...answers.exactly(x), type: x.type });

/** Enough of `g` for the cases' functions to run as JavaScript. */
export const g = {
  vec: (...lanes) => Object.fromEntries(lanes.map((lane, i) => ['xyzw'[i], lane])),
};

/** A tensor whose data has one entry for each element, as a function sees it. */
export function elementsOf(x) {
  if (!(x instanceof Tensor)) return { shape: [], data: [x] };
  const { lanes, scalar } = x.type;
  if (scalar === 'bool') return { ...x, data: Array.from(x.data, Boolean) };
  if (lanes === 1) return x;
  const vectorAt = (_, i) => g.vec(...x.data.subarray(i * lanes, (i + 1) * lanes));
  return { ...x, data: Array.from({ length: lengthOf(x.shape) }, vectorAt) };
}

/** An integer as a result has it. Only 64 bits wrap: a word that does not fit is no answer. */
export const held = (type, value) => (isLong(type) ? wrap(type, value) : Number(value) + 0);

/** The answer that has `elementAt(i)` in each element. */
export function stored(type, shape, cost, elementAt, convert = held) {
  const { lanes } = type;
  const at = (i) => {
    const element = elementAt(Math.floor(i / lanes));
    if (type.fields) return [element];
    const value = lanes === 1 ? element : Object.values(element)[i % lanes];
    if (isFloat(type)) return [Number(value), Math.max(Math.abs(value), 1)];
    return [convert(type, value)];
  };
  return { type, shape, cost, at };
}

/** As a typed array takes it. */
export const wrapped = (type, value) => held(type, wrap(type, value));

/** Makes `answer(x, options)` of scalars work on each lane of vectors. */
export const byLane = (answer) => (x, options) => {
  const { lanes } = x.type;
  if (lanes === 1) return answer(x, options);
  const only = (lane) => ({ ...x, data: x.data.filter((_, i) => i % lanes === lane) });
  const each = Array.from({ length: lanes }, (_, lane) => answer(only(lane), options));
  return { ...each[0], at: (i) => each[i % lanes].at(Math.floor(i / lanes)) };
};

export const withLanes = (scalar, { lanes }) => new scalar.constructor(scalar.scalar, lanes);

export function totalType(type) {
  if (bitsIn(type) >= 32) return type;
  if (isFloat(type)) return withLanes(f32, type);
  return withLanes(type.scalar[0] === 'u' ? u32 : i32, type);
}

export const inDoubles = (x) => ({ ...x, data: Float64Array.from(x.data, Number) });

/** The elements of `x` at `indices`, lanes and all, and `outside` where one is -1. */
export function gather(x, shape, indices, outside) {
  const { lanes } = x.type;
  const at = (i) => {
    const index = indices[Math.floor(i / lanes)];
    return [index < 0 ? laneOf(x.type, outside, i % lanes) : x.data[index * lanes + (i % lanes)]];
  };
  return { type: x.type, shape, cost: 1, at };
}

export function compareKeys(a, b) {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
  if (a === b) return Object.is(b, -0) - Object.is(a, -0);
  return a < b ? -1 : 1;
}

/** What reading gives for one lane of a value that was given as `type`, by default for zero. */
export function laneOf(type, value, lane) {
  const own = Array.isArray(value) ? value[lane] : (value ?? 0);
  if (type.fields) {
    const zeros = Object.entries(type.fields).map(([name, of]) => [name, laneOf(of)]);
    return value ?? Object.fromEntries(zeros);
  }
  return type.scalar === 'f64' ? own : isFloat(type) ? wrap(type, own) : wrapped(type, own);
}

/** `valueAt(i)` for each element of `shape`, which are indices. */
export const tabulate = (shape, valueAt) =>
  new Int32Array(lengthOf(shape)).map((_, i) => valueAt(i));

/** The place along each axis of the element `i`. */
export const placeOf = (shape, i) =>
  stridesOf(shape).map((stride, axis) => Math.floor(i / stride) % shape[axis]);

export const counted = (axis, rank) => (axis < 0 ? axis + rank : axis);
