// The layers of neural networks, in float64 and by their definitions.
import { f32, i32 } from 'gridloom';
import * as answers from '../reference/answers.mjs';
import { broadcaster, lengthOf, linesOf } from '../reference/shapes.mjs';
import { alongAnyAxis } from './axes.mjs';
import { elementsOf, g, placeOf, typed } from './shared.mjs';

const sumOf = (terms) => terms.reduce((a, b) => a + b, 0);
const largestOf = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
/** A sum, and the size that its error is measured against. */
const measured = (terms) => [sumOf(terms), Math.hypot(...terms) + Math.abs(sumOf(terms))];
const pairOf = (option) => (option.length ? option : [option, option]);

const ofRows = (answer) => alongAnyAxis(1, (x, options) => typed(x.type, answer(x, options)));

function logSharesOf(row) {
  const peak = largestOf(row);
  const whole = Math.log(sumOf(Array.from(row, (value) => Math.exp(value - peak))));
  return Array.from(row, (value) => value - peak - whole);
}

const logSoftmax = (x) =>
  answers.byRow(x, (row) => {
    const shares = logSharesOf(row);
    return (j) => [Math.fround(shares[j]), Math.abs(shares[j]) + 1];
  });

const rmsNorm = (x, { weight, epsilon = 1e-5 } = {}) =>
  answers.byRow(x, (row) => {
    const root = Math.sqrt(row.reduce((a, b) => a + b * b, 0) / row.length + epsilon);
    return (j) => {
      const value = (row[j] / root) * (weight?.data[j] ?? 1);
      return [value, Math.abs(value) + 1e-20];
    };
  });

function rope(x, { offset = 0, base = 10_000, frequencies, interleaved } = {}) {
  const [length, depth] = x.shape.slice(-2);
  const half = depth / 2;
  const offsets = offset.data ?? [offset];
  const at = (i) => {
    const column = i % depth;
    const pair = interleaved ? column >> 1 : column % half;
    const columns = interleaved ? [2 * pair, 2 * pair + 1] : [pair, pair + half];
    const [re, im] = columns.map((j) => x.data[i - column + j]);
    const first = offsets[Math.floor((i * offsets.length) / x.data.length)];
    const position = first + (Math.floor(i / depth) % length);
    const angle = position * (frequencies?.data[pair] ?? base ** (-pair / half));
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return [column === columns[0] ? re * cos - im * sin : re * sin + im * cos, Math.hypot(re, im)];
  };
  return { type: x.type, shape: x.shape, cost: 16, at };
}

function crossEntropy(logits, labels, { axis = -1, reduction = 'mean', ignoreIndex = -100 } = {}) {
  const { length, start, step } = linesOf(logits.shape, axis);
  const losses = Array.from(labels.data, (label, i) => {
    if (Number(label) === ignoreIndex) return null;
    const row = Array.from({ length }, (_, j) => logits.data[start(i) + step(j)]);
    return -logSharesOf(row)[Number(label)];
  });
  const counted = losses.filter((loss) => loss !== null);
  const total = sumOf(counted) / (reduction === 'mean' ? counted.length : 1);
  const [shape, values] = reduction === 'none' ? [labels.shape, losses] : [[], [total]];
  return { type: f32, shape, cost: 1, at: (i) => [values[i] ?? 0, Math.abs(values[i]) + 1] };
}

/** The probability that `sample` gives each token of a row. */
export function chancesOf(row, { temperature = 1, topK = Infinity, topP = 1 } = {}) {
  const peak = largestOf(row);
  if (temperature === 0) return Array(row.length).fill(0).with(row.indexOf(peak), 1);
  const weightOf = (logit) => Math.exp((logit - peak) / temperature);
  const sorted = Array.from(row).sort((a, b) => (a < b) - (a > b));
  const top = sorted.filter((logit) => logit >= sorted[Math.min(topK, row.length) - 1]);
  let left = topP * sumOf(top.map(weightOf));
  const lowest = top.find((logit, j) => {
    left -= weightOf(logit);
    return left <= 0 || j === top.length - 1;
  });
  const weights = Array.from(row, (logit) => (logit >= lowest ? weightOf(logit) : 0));
  const whole = sumOf(weights);
  return weights.map((weight) => weight / whole);
}

/** Only for options that leave one token. */
function sample(logits, { axis = -1, ...options } = {}) {
  const certain = (length, element) => {
    const row = Array.from({ length }, (_, j) => element(j));
    return [chancesOf(row, options).indexOf(1)];
  };
  return typed(i32, answers.alongAxis(logits, { axis }, certain));
}

/** The answer for a product of those `factors`, after the options' epilogue. */
export function finished(product, factors, { epilogue, inputs = [], type } = {}) {
  const floats = [...factors, ...inputs].filter((x) => x?.type && x.type.scalar !== 'bool');
  const common = floats.every((x) => x.type === floats[0].type) ? floats[0].type : f32;
  if (!epilogue) return typed(type ?? common, product);
  const operands = inputs.map(elementsOf);
  const sources = operands.map((x) => broadcaster(x.shape, product.shape));
  const at = (i) => {
    const [value, size] = product.at(i);
    const values = operands.map((x, j) => x.data[sources[j](i)]);
    const result = epilogue(value, ...values, { ...g, id: i });
    return [result, 2 * size + Math.abs(result) + 1];
  };
  return typed(type ?? common, { ...product, at });
}

function transposedConvolution(x, w, options = {}) {
  const { stride = 1, padding = 0, outputPadding = 0, dilation = 1, groups = 1, bias } = options;
  const [step, pad, extra, gap] = [stride, padding, outputPadding, dilation].map(pairOf);
  const [images, channels, ...image] = x.shape;
  const [, filters, ...taps] = w.shape;
  const sizes = image.map(
    (n, d) => (n - 1) * step[d] - 2 * pad[d] + gap[d] * (taps[d] - 1) + extra[d] + 1,
  );
  const shape = [images, groups * filters, ...sizes];
  const window = [channels / groups, ...taps];
  const at = (i) => {
    const [n, filter, ...place] = placeOf(shape, i);
    const terms = [bias?.data[filter] ?? 0];
    for (let j = 0; j < lengthOf(window); j++) {
      const [own, ...tap] = placeOf(window, j);
      const channel = Math.floor(filter / filters) * window[0] + own;
      const from = place.map((p, d) => (p + pad[d] - tap[d] * gap[d]) / step[d]);
      if (from.every((p, d) => Number.isInteger(p) && p >= 0 && p < image[d]))
        terms.push(
          x.data[((n * channels + channel) * image[0] + from[0]) * image[1] + from[1]] *
            w.data[
              ((channel * filters + (filter % filters)) * taps[0] + tap[0]) * taps[1] + tap[1]
            ],
        );
    }
    return measured(terms);
  };
  return { shape, cost: 200 * lengthOf(window), at };
}

const ofImages = (answer) => (x, w, options) =>
  finished(answer(x, w, options), [x, w, options?.bias], options);

/** `fold(pixels, area)` is given the pixels of a window that are inside the image. */
const pooled =
  (fold) =>
  (x, size, { stride = size, padding = 0 } = {}) => {
    const [taps, step, pad] = [size, stride, padding].map(pairOf);
    const image = x.shape.slice(-2);
    const sizes = image.map((n, d) => Math.floor((n + 2 * pad[d] - taps[d]) / step[d]) + 1);
    const at = (i) => {
      const plane = Math.floor(i / lengthOf(sizes));
      const [rows, columns] = placeOf(sizes, i).map((place, d) =>
        Array.from({ length: taps[d] }, (_, tap) => place * step[d] - pad[d] + tap).filter(
          (p) => p >= 0 && p < image[d],
        ),
      );
      const pixels = rows.flatMap((row) =>
        columns.map((column) => x.data[(plane * image[0] + row) * image[1] + column]),
      );
      return fold(pixels, lengthOf(taps));
    };
    return {
      type: x.type,
      shape: [...x.shape.slice(0, -2), ...sizes],
      cost: 50 * lengthOf(taps),
      at,
    };
  };

export const LAYERS = {
  softmax: ofRows(answers.softmax),
  logSoftmax: ofRows(logSoftmax),
  layerNorm: ofRows(answers.layerNorm),
  rmsNorm: ofRows(rmsNorm),
  ...{ rope, crossEntropy, sample },
  conv2d: ofImages(answers.conv2d),
  convTranspose2d: ofImages(transposedConvolution),
  maxPool2d: pooled((pixels) => [largestOf(pixels)]),
  avgPool2d: pooled((pixels, area) => measured(pixels).map((part) => part / area)),
};
