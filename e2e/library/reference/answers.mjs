// The right answers, in float64 on the CPU, sharing no code with Gridloom or its peers.
//
// An answer is `{ shape, cost, at }`, and is lazy so that a large one can be sampled. `at(i)` gives
// `[value, size]`: rounding errors are measured against the size, and without one there may be
// none. `cost` is the steps that an element takes when all are taken in order.
import {
  broadcaster,
  broadcastShape,
  keepingLast,
  lengthOf,
  linesOf,
  pick,
  stridesOf,
  walker,
} from './shapes.mjs';

/** The size of a sum is the root of its squared terms, plus itself in case they share a sign. */
const sized = (total, squares) => [total, Math.sqrt(squares) + Math.abs(total)];

function total(count, term) {
  let [sum, squares] = [0, 0];
  for (let i = 0; i < count; i++) {
    const value = term(i);
    sum += value;
    squares += value * value;
  }
  return sized(sum, squares);
}

export const exactly = ({ data, shape }) => ({ shape, cost: 1, at: (i) => [data[i]] });

export function transpose(x, axes) {
  const shape = pick(x.shape, axes);
  const source = walker(shape, pick(stridesOf(x.shape), axes));
  return { shape, cost: shape.length, at: (i) => [x.data[source(i)]] };
}

/** Errors are measured against the result or 1, whichever is larger. */
export function map(f, ...operands) {
  const shape = broadcastShape(operands.map((x) => x.shape));
  const sources = operands.map((x) => broadcaster(x.shape, shape));
  const at = (i) => {
    const value = Number(f(...operands.map((x, j) => x.data[sources[j](i)])));
    return [value, Math.max(Math.abs(value), 1)];
  };
  return { shape, cost: 16, at };
}

/** `fold(length, element)` gives `[value, size]` for one line. */
export function alongAxis(x, { axis, keepDims } = {}, fold) {
  const { rest, kept, length, start, step } = linesOf(x.shape, axis);
  const at = (i) => {
    const first = start(i);
    return fold(length, (j) => x.data[first + step(j)]);
  };
  return { shape: keepDims ? kept : rest, cost: length, at };
}

export const sum = (x, options) => alongAxis(x, options, total);

export const mean = (x, options) =>
  alongAxis(x, options, (length, element) => total(length, element).map((part) => part / length));

/** The first index of a NaN, or else of a value that no other `beats`. */
function winner(length, element, beats) {
  let best = 0;
  for (let j = 0; j < length; j++) {
    if (Number.isNaN(element(j))) return j;
    if (beats(element(j), element(best))) best = j;
  }
  return best;
}

export const argmax = (x, options) =>
  alongAxis(x, options, (...line) => [winner(...line, (a, b) => a > b)]);

export const argmin = (x, options) =>
  alongAxis(x, options, (...line) => [winner(...line, (a, b) => a < b)]);

export function cumsum(x, { axis, exclusive } = {}) {
  const shape = axis === undefined ? [x.data.length] : x.shape;
  const [length, stride] = [shape, stridesOf(shape)].map((list) => list.at(axis ?? 0));
  const sums = new Float64Array(x.data.length);
  const squares = new Float64Array(x.data.length);
  for (let first = 0; first < sums.length; first += length * stride) {
    for (let i = first; i < first + length * stride; i++) {
      const isLater = i >= first + stride;
      const value = !exclusive ? x.data[i] : isLater ? x.data[i - stride] : 0;
      sums[i] = value + (isLater ? sums[i - stride] : 0);
      squares[i] = value * value + (isLater ? squares[i - stride] : 0);
    }
  }
  return { shape, cost: 1, at: (i) => sized(sums[i], squares[i]) };
}

/** `prepare(row)` gives the `at` of one row of the last axis, which becomes `width` long. */
export function byRow(x, prepare, width = x.shape.at(-1)) {
  const length = x.shape.at(-1);
  const rowAt = keepingLast((row) => prepare(x.data.subarray(row * length, (row + 1) * length)));
  const at = (i) => rowAt(Math.floor(i / width))(i % width);
  return { shape: x.shape.with(-1, width), cost: 4, at };
}

/** The first `k` of each row, in the order of typed arrays or its reverse. */
export function sort(x, { descending, k } = {}) {
  const prepare = (row) => {
    const sorted = row.toSorted();
    return (j) => [sorted.at(descending ? -1 - j : j)];
  };
  return byRow(x, prepare, k);
}

function softmaxOf(row) {
  const largest = row.reduce((a, b) => Math.max(a, b), -Infinity);
  const powers = Float64Array.from(row, (value) => Math.exp(value - largest));
  const whole = powers.reduce((a, b) => a + b, 0);
  return powers.map((power) => power / whole);
}

/** A share far below the average is judged against a thousandth of that. */
export const softmax = (x) =>
  byRow(x, (row) => {
    const shares = softmaxOf(row);
    return (j) => [shares[j], shares[j] + 1e-3 / row.length];
  });

export const layerNorm = (x, { weight, bias, epsilon = 1e-5 } = {}) =>
  byRow(x, (row) => {
    const centre = row[0] + row.reduce((a, b) => a + (b - row[0]), 0) / row.length;
    const variance = row.reduce((a, b) => a + (b - centre) ** 2, 0) / row.length;
    const spread = Math.sqrt(variance + epsilon);
    return (j) => {
      const [scale, shift] = [weight?.data[j] ?? 1, bias?.data[j] ?? 0];
      const value = ((row[j] - centre) / spread) * scale + shift;
      return [value, Math.abs(value) + 1];
    };
  });

export function matmul(a, b) {
  const m = a.shape.at(-2) ?? 1;
  const k = a.shape.at(-1);
  const n = b.shape.length > 1 ? b.shape.at(-1) : 1;
  const batches = [a, b].map(({ shape }) => shape.slice(0, -2));
  const batch = broadcastShape(batches);
  const [ofA, ofB] = batches.map((own) => broadcaster(own, batch));
  const at = (i) => {
    const matrix = Math.floor(i / (m * n));
    const row = (ofA(matrix) * m + (Math.floor(i / n) % m)) * k;
    const column = ofB(matrix) * k * n + (i % n);
    return total(k, (j) => a.data[row + j] * b.data[column + j * n]);
  };
  const shape = [...batch, ...a.shape.slice(-2, -1), ...b.shape.slice(1).slice(-1)];
  return { shape, cost: k, at };
}

export function conv2d(x, w, { stride = 1, padding = 0, dilation = 1, groups = 1, bias } = {}) {
  const [images, channels, height, width] = x.shape;
  const [filters, depth, ...taps] = w.shape;
  const [step, pad, gap] = [stride, padding, dilation].map((v) => (v.length ? v : [v, v]));
  const [rows, columns] = [height, width].map(
    (size, d) => Math.floor((size + 2 * pad[d] - gap[d] * (taps[d] - 1) - 1) / step[d]) + 1,
  );
  const terms = depth * lengthOf(taps);
  const at = (i) => {
    const plane = Math.floor(i / (rows * columns));
    const filter = plane % filters;
    const group = Math.floor(filter / (filters / groups));
    const firstChannel = Math.floor(plane / filters) * channels + group * depth;
    const top = (Math.floor(i / columns) % rows) * step[0] - pad[0];
    const left = (i % columns) * step[1] - pad[1];
    return total(terms + 1, (j) => {
      if (j === terms) return bias?.data[filter] ?? 0;
      const channel = firstChannel + Math.floor(j / (taps[0] * taps[1]));
      const row = top + (Math.floor(j / taps[1]) % taps[0]) * gap[0];
      const column = left + (j % taps[1]) * gap[1];
      const isPadding = row < 0 || row >= height || column < 0 || column >= width;
      const pixel = isPadding ? 0 : x.data[(channel * height + row) * width + column];
      return pixel * w.data[filter * terms + j];
    });
  };
  return { shape: [images, filters, rows, columns], cost: terms, at };
}

export function attention(q, k, v, options = {}) {
  const [batches, heads, queries, depth] = q.shape;
  const [, keyHeads, keys, width] = v.shape;
  const { causal, offset = 0, length = keys, mask, window = Infinity } = options;
  const { scale = depth ** -0.5 } = options;
  const maskIndexOf = mask && broadcaster(mask.shape, [batches, heads, queries, keys]);
  const addedAt = (i) => {
    const entry = mask ? mask.data[maskIndexOf(i)] : 0;
    return mask?.type.scalar === 'bool' ? Math.log(entry) : entry;
  };
  // The rows of k and v that a query sees, and the share of each.
  const seenBy = keepingLast((query) => {
    const batch = Math.floor(query / (queries * heads));
    const own = (given) => given.data?.[batch % given.data.length] ?? given;
    const place = own(offset) + (query % queries);
    const first = Math.floor(query / (queries * (heads / keyHeads))) * keys;
    const [rows, scores] = [[], []];
    for (let j = 0; j < Math.min(keys, own(length)); j++) {
      const added = addedAt(query * keys + j);
      if ((causal && j > place) || Math.abs(j - place) >= window || added === -Infinity) continue;
      let product = 0;
      for (let d = 0; d < depth; d++)
        product += q.data[query * depth + d] * k.data[(first + j) * depth + d];
      rows.push(first + j);
      scores.push(product * scale + added);
    }
    return { rows, shares: softmaxOf(Float64Array.from(scores)) };
  });
  const at = (i) => {
    const { rows, shares } = seenBy(Math.floor(i / width));
    return total(rows.length, (j) => shares[j] * v.data[rows[j] * width + (i % width)]);
  };
  return { shape: [batches, heads, queries, width], cost: keys * (1 + depth / width), at };
}

/** By the definition, which takes n steps for each element. */
export function fft(re, im, { isInverse } = {}) {
  const n = re.shape.at(-1);
  const [turn, scale] = isInverse ? [2 * Math.PI, 1 / n] : [-2 * Math.PI, 1];
  const [cos, sin] = [Math.cos, Math.sin].map((f) =>
    Float64Array.from({ length: n }, (_, j) => scale * f((turn * j) / n)),
  );
  const part = (ofReal, ofImaginary) => ({
    shape: re.shape,
    cost: n,
    at(i) {
      const frequency = i % n;
      let [sum, squares] = [0, 0];
      for (let j = i - frequency, angle = 0; j < i - frequency + n; j++) {
        const [a, b] = [re.data[j], im?.data[j] ?? 0];
        sum += a * ofReal[angle] + b * ofImaginary[angle];
        squares += (a * a + b * b) * scale * scale;
        angle += frequency - (angle + frequency < n ? 0 : n);
      }
      return sized(sum, squares);
    },
  });
  const minusSin = sin.map((value) => -value);
  return { re: part(cos, minusSin), im: part(sin, cos) };
}
