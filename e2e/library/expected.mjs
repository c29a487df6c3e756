// What each function of the library must give: it takes the same arguments, with tensors for
// arrays, and gives an answer (see reference/answers.mjs) with a `type`, or an object of two.
import { f32, i32, u32 } from 'gridloom';
import { bitsIn, isFloat, isLong, wrap } from '../conformance/scalars.mjs';
import * as answers from './reference/answers.mjs';
import { broadcaster, lengthOf, linesOf } from './reference/shapes.mjs';
import { Tensor } from './tensor.mjs';

const typed = (type, answer) => ({ ...answer, type });

export const sameAs = (x) => ({ ...answers.exactly(x), type: x.type });

/** Enough of `g` for the cases' functions to run as JavaScript. */
const g = { vec: (...lanes) => Object.fromEntries(lanes.map((lane, i) => ['xyzw'[i], lane])) };

/** A tensor whose data has one entry for each element, as a function sees it. */
function elementsOf(x) {
  if (!(x instanceof Tensor)) return { shape: [], data: [x] };
  const { lanes, scalar } = x.type;
  if (scalar === 'bool') return { ...x, data: Array.from(x.data, Boolean) };
  if (lanes === 1) return x;
  const vectorAt = (_, i) => g.vec(...x.data.subarray(i * lanes, (i + 1) * lanes));
  return { ...x, data: Array.from({ length: lengthOf(x.shape) }, vectorAt) };
}

/** An integer as a result has it. Only 64 bits wrap: a word that does not fit is no answer. */
const held = (type, value) => (isLong(type) ? wrap(type, value) : Number(value) + 0);

/** The answer that has `elementAt(i)` in each element. */
function stored(type, shape, cost, elementAt, convert = held) {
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
const wrapped = (type, value) => held(type, wrap(type, value));

/** The type is that of the first array, unless the case or the options name another. */
function map(f, ...args) {
  const { type } =
    typeof args.at(-1) === 'object' && !(args.at(-1) instanceof Tensor) ? args.pop() : {};
  const operands = args.map(elementsOf);
  const { shape } = answers.map(f, ...operands);
  const sources = operands.map((x) => broadcaster(x.shape, shape));
  const resultType = this.type ?? type ?? args.find((x) => x.type).type;
  const elementAt = (i) => f(...operands.map((x, j) => x.data[sources[j](i)]), g);
  return stored(resultType, shape, 8, elementAt, type ? wrapped : held);
}

/** Makes `answer(x, options)` of scalars work on each lane of vectors. */
const byLane = (answer) => (x, options) => {
  const { lanes } = x.type;
  if (lanes === 1) return answer(x, options);
  const laneOf = (lane) => ({ ...x, data: x.data.filter((_, i) => i % lanes === lane) });
  const each = Array.from({ length: lanes }, (_, lane) => answer(laneOf(lane), options));
  return { ...each[0], at: (i) => each[i % lanes].at(Math.floor(i / lanes)) };
};

const withLanes = (scalar, { lanes }) => new scalar.constructor(scalar.scalar, lanes);

function totalType(type) {
  if (bitsIn(type) >= 32) return type;
  if (isFloat(type)) return withLanes(f32, type);
  return withLanes(type.scalar[0] === 'u' ? u32 : i32, type);
}

const inDoubles = (x) => ({ ...x, data: Float64Array.from(x.data, Number) });

function folded(combine, first) {
  return (length, element) => {
    let value = first ?? element(0);
    for (let j = first === undefined ? 1 : 0; j < length; j++) value = combine(value, element(j));
    return value;
  };
}

/** A total of floats as `ofFloats` has it, or of integers, which is exact. */
const total = (ofFloats, combine, first) =>
  byLane((x, options) => {
    const type = options?.type ?? totalType(x.type);
    if (isFloat(type)) return typed(type, ofFloats(inDoubles(x), options));
    const fold = folded((a, b) => BigInt.asIntN(64, combine(a, BigInt(b))), first);
    return typed(
      type,
      answers.alongAxis(x, options, (...line) => [held(type, fold(...line))]),
    );
  });

/** Each product rounds, so the error grows with the root of their number. */
const productOfFloats = (x, options) =>
  answers.alongAxis(x, options, (length, element) => {
    const value = folded((a, b) => a * b, 1)(length, element);
    return [value, Math.abs(value) * Math.max(1, Math.sqrt(length) / 16)];
  });

const extreme = (ofNumbers, beats) =>
  byLane((x, options) => {
    const fold = folded(isLong(x.type) ? (a, b) => (beats(b, a) ? b : a) : ofNumbers);
    return typed(
      x.type,
      answers.alongAxis(x, options, (...line) => [fold(...line)]),
    );
  });

const given = (identity) => (Array.isArray(identity) ? g.vec(...identity) : identity);

/** The function takes values of the result's type: that of `x`, or what the case or options name. */
function foldedAs(type, x) {
  const data = isLong(type) && !isFloat(type) ? BigInt64Array.from(x.data, BigInt) : x.data;
  return elementsOf(new Tensor(x.type, x.shape, data));
}

function reduce(x, f, identity, options) {
  const type = options?.type ?? this.type ?? x.type;
  const fold = folded((a, b) => f(a, b, g), given(identity));
  const { shape, cost, at } = answers.alongAxis(foldedAs(type, x), options, fold);
  return stored(type, shape, cost, at);
}

function scan(x, f, identity, { axis, exclusive, type = this.type ?? x.type } = {}) {
  const { data } = foldedAs(type, x);
  const { rest, length, start, step } = linesOf(x.shape, axis);
  const results = Array(data.length);
  for (let line = 0; line < lengthOf(rest); line++) {
    for (let j = 0, before = given(identity); j < length; j++) {
      const i = start(line) + step(j);
      const after = f(before, data[i], g);
      results[i] = exclusive ? before : after;
      before = after;
    }
  }
  return stored(type, axis === undefined ? [data.length] : x.shape, 1, (i) => results[i]);
}

function cumsum(x, options) {
  const type = options?.type ?? totalType(x.type);
  return byLane((lane) => {
    if (isFloat(type)) return typed(type, answers.cumsum(inDoubles(lane), options));
    const scalar = withLanes(type, { lanes: 1 });
    const terms = new Tensor(scalar, lane.shape, lane.data);
    const add = (a, b) => a + (isLong(type) ? b : Number(b));
    return typed(type, scan(terms, add, isLong(type) ? 0n : 0, { ...options, type: scalar }));
  })(x);
}

/** The elements of `x` at `indices`, lanes and all. */
function gather(x, shape, indices) {
  const { lanes } = x.type;
  const at = (i) => [x.data[indices[Math.floor(i / lanes)] * lanes + (i % lanes)]];
  return { type: x.type, shape, cost: 1, at };
}

function filter(x, f) {
  const { data } = elementsOf(x);
  const kept = [...data.keys()].filter((i) => f(data[i], g));
  return gather(x, [kept.length], kept);
}

function histogram(x, { bins = 10, range } = {}) {
  const finite = x.data.filter(Number.isFinite);
  const found = [Math.min, Math.max].map((f) => finite.reduce((a, b) => f(a, b), finite[0] ?? 0));
  const [low, high] = range ?? (found[0] < found[1] ? found : [found[0] - 0.5, found[0] + 0.5]);
  const counts = new Uint32Array(bins);
  for (const value of finite)
    if (value >= low && value <= high)
      counts[Math.min(Math.floor(((value - low) * bins) / (high - low)), bins - 1)]++;
  return sameAs(new Tensor(u32, [bins], counts));
}

function compareKeys(a, b) {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
  if (a === b) return Object.is(b, -0) - Object.is(a, -0);
  return a < b ? -1 : 1;
}

/** The stable order of each row, cut to `k`: its `indices`, and how to `apply` it to a tensor. */
function orderOf({ data, shape }, descending, k = shape.at(-1)) {
  const length = shape.at(-1);
  const cut = shape.with(-1, k);
  const order = new Int32Array(lengthOf(cut));
  const compare = descending ? (a, b) => compareKeys(b, a) : compareKeys;
  for (let row = 0; row * k < order.length; row++) {
    const indices = Array.from({ length }, (_, j) => row * length + j);
    order.set(indices.sort((i, j) => compare(data[i], data[j])).slice(0, k), row * k);
  }
  const indices = sameAs(
    new Tensor(
      i32,
      cut,
      order.map((i) => i % length),
    ),
  );
  return { indices, apply: (x) => gather(x, cut, order) };
}

function sortPairs(keys, values, { descending } = {}) {
  const { apply } = orderOf(keys, descending);
  return { keys: apply(keys), values: apply(values) };
}

function topk(x, k, { smallest } = {}) {
  const { indices, apply } = orderOf(x, !smallest, k);
  return { values: apply(x), indices };
}

const commonType = (...tensors) =>
  tensors.every(({ type }) => type === tensors[0].type) ? tensors[0].type : f32;

function matmul(a, b, { epilogue, inputs = [], type } = {}) {
  const numbers = inputs.filter((x) => x.type && x.type.scalar !== 'bool');
  const product = typed(type ?? commonType(a, b, ...numbers), answers.matmul(a, b));
  if (!epilogue) return product;
  const operands = inputs.map(elementsOf);
  const sources = operands.map((x) => broadcaster(x.shape, product.shape));
  const at = (i) => {
    const [value, size] = product.at(i);
    const result = epilogue(value, ...operands.map((x, j) => x.data[sources[j](i)]), g);
    return [result, 2 * size + Math.abs(result) + 1];
  };
  return { ...product, at };
}

function conv2d(x, w, options = {}) {
  const { bias = w, type = commonType(x, w, bias) } = options;
  return typed(type, answers.conv2d(x, w, options));
}

const ofFirstType =
  (answer) =>
  (x, ...rest) =>
    typed(x.type, answer(x, ...rest));

const fourier = (isInverse) => (x, y) => {
  const { re, im } = answers.fft(x, y, { isInverse });
  return { re: typed(f32, re), im: typed(f32, im) };
};

export const EXPECTED = {
  ...{ map, reduce, scan, cumsum, filter, histogram, sortPairs, topk, matmul, conv2d },
  contiguous: sameAs,
  sum: total(answers.sum, (a, b) => a + b, 0n),
  prod: total(productOfFloats, (a, b) => a * b, 1n),
  mean: byLane((x, options) =>
    typed(isFloat(x.type) ? x.type : withLanes(f32, x.type), answers.mean(inDoubles(x), options)),
  ),
  min: extreme(Math.min, (a, b) => a < b),
  max: extreme(Math.max, (a, b) => a > b),
  argmin: (x, options) => typed(i32, answers.argmin(x, options)),
  argmax: (x, options) => typed(i32, answers.argmax(x, options)),
  sort: ofFirstType(answers.sort),
  argsort: (x, { descending } = {}) => orderOf(x, descending).indices,
  softmax: ofFirstType(answers.softmax),
  layerNorm: ofFirstType(answers.layerNorm),
  attention: ofFirstType(answers.attention),
  fft: fourier(false),
  ifft: fourier(true),
};
