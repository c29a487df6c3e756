// What each function of the library must give: it takes the same arguments, with tensors for
// arrays, and gives an answer (see reference/answers.mjs) with a `type`, or an object of two.
import { f32, i32, u32 } from 'gridloom';
import { isFloat, isLong } from '../conformance/scalars.mjs';
import { attention } from './expected/attention.mjs';
import { alongAnyAxis } from './expected/axes.mjs';
import * as fourier from './expected/fourier.mjs';
import * as indexing from './expected/indexing.mjs';
import * as joining from './expected/joining.mjs';
import { finished, LAYERS } from './expected/layers.mjs';
import * as making from './expected/making.mjs';
import * as selecting from './expected/selecting.mjs';
import {
  byLane,
  compareKeys,
  elementsOf,
  g,
  gather,
  held,
  inDoubles,
  sameAs,
  stored,
  totalType,
  typed,
  withLanes,
  wrapped,
} from './expected/shared.mjs';
import * as statistics from './expected/statistics.mjs';
import * as answers from './reference/answers.mjs';
import { broadcaster, lengthOf, linesOf } from './reference/shapes.mjs';
import { Tensor } from './tensor.mjs';

export { sameAs };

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
    const fold = folded(isFloat(x.type) ? ofNumbers : (a, b) => (beats(b, a) ? b : a));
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

const matmul = (a, b, options) => finished(answers.matmul(a, b), [a, b], options);

const ofFirstType =
  (answer) =>
  (x, ...rest) =>
    typed(x.type, answer(x, ...rest));

export const EXPECTED = {
  ...{ map, reduce, scan, cumsum, histogram, matmul },
  ...{ ...making, ...joining, ...indexing, ...selecting, ...statistics, ...fourier, ...LAYERS },
  contiguous: sameAs,
  sum: total(answers.sum, (a, b) => a + b, 0n),
  prod: total(productOfFloats, (a, b) => a * b, 1n),
  mean: byLane((x, options) =>
    typed(
      options?.type ?? (isFloat(x.type) ? x.type : withLanes(f32, x.type)),
      answers.mean(inDoubles(x), options),
    ),
  ),
  min: extreme(Math.min, (a, b) => a < b),
  max: extreme(Math.max, (a, b) => a > b),
  argmin: (x, options) => typed(i32, answers.argmin(x, options)),
  argmax: (x, options) => typed(i32, answers.argmax(x, options)),
  sort: alongAnyAxis(1, ofFirstType(answers.sort)),
  argsort: alongAnyAxis(1, (x, { descending } = {}) => orderOf(x, descending).indices),
  sortPairs: alongAnyAxis(2, sortPairs),
  topk: alongAnyAxis(2, topk),
  attention,
};
