// The networks in plain JavaScript, on one sentence or image. Activations are lists of Float64Arrays,
// one for each token or pixel.
import { BLOCK, imagesOf, tokensOf } from './data.mjs';
import { bertWeights, llamaWeights, resnetWeights } from './weights.mjs';

/** The decoder is checked on this many tokens of its prompt. */
export const CHECKED_TOKENS = 4;
/** A prompt that needs more multiplications than this has no reference. */
const MOST_WORK = 1e10;

function dot(a, b, aStart = 0, bStart = 0, length = a.length) {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += a[aStart + i] * b[bStart + i];
  return sum;
}

const mean = (x) => x.reduce((a, b) => a + b) / x.length;
const add = (xs, ys) => xs.map((x, i) => x.map((value, j) => value + ys[i][j]));
const each = (xs, f) => xs.map((x) => x.map(f));
const average = (xs) => xs[0].map((_, j) => mean(xs.map((x) => x[j])));

/** Stores a row of a matrix, of floats or of 4 bits, in `row`. */
function rowOf({ weight, nibbles, scales, columns }, index, row = new Float64Array(columns)) {
  if (weight) row.set(weight.subarray(index * columns, (index + 1) * columns));
  else
    for (let j = 0, i = index * columns; j < columns; j += 2, i += 2) {
      const scale = scales[Math.floor(i / BLOCK)];
      row[j] = scale * ((nibbles[i >> 1] & 15) - 8);
      row[j + 1] = scale * ((nibbles[i >> 1] >> 4) - 8);
    }
  return row;
}

function linear(xs, matrix) {
  const ys = xs.map(() => new Float64Array(matrix.rows));
  const row = new Float64Array(matrix.columns);
  for (let i = 0; i < matrix.rows; i++) {
    rowOf(matrix, i, row);
    for (let t = 0; t < xs.length; t++) ys[t][i] = dot(xs[t], row) + (matrix.bias?.[i] ?? 0);
  }
  return ys;
}

function attention(qs, ks, vs, depth, isCausal) {
  const group = qs[0].length / ks[0].length;
  return qs.map((q, t) => {
    const mixed = new Float64Array(q.length);
    for (let head = 0; head < q.length / depth; head++) {
      const [own, shared] = [head * depth, Math.floor(head / group) * depth];
      const weights = (isCausal ? ks.slice(0, t + 1) : ks).map((k) =>
        Math.exp(dot(q, k, own, shared, depth) / Math.sqrt(depth)),
      );
      const total = weights.reduce((a, b) => a + b);
      for (const [s, weight] of weights.entries())
        for (let j = 0; j < depth; j++) mixed[own + j] += (weight / total) * vs[s][shared + j];
    }
    return mixed;
  });
}

function llama(config, tokens) {
  const { hidden, heads, keyHeads, depth, epsilon } = config;
  const { embedding, layers, finalNorm, cos, sin } = llamaWeights(config);
  const rmsNorm = (xs, weight) =>
    xs.map((x) => {
      const size = Math.sqrt(dot(x, x) / x.length + epsilon);
      return x.map((value, j) => (value / size) * weight[j]);
    });
  const half = depth / 2;
  const rotate = (x, t) =>
    x.map((value, j) => {
      const angle = t * half + (j % half);
      return value * cos[angle] + (j % depth < half ? -x[j + half] : x[j - half]) * sin[angle];
    });

  let xs = Array.from(tokens, (token) => rowOf(embedding, token));
  for (const { attentionNorm, qkv, o, feedForwardNorm, gateUp, down } of layers) {
    const all = linear(rmsNorm(xs, attentionNorm), qkv);
    const part = (from, count) => all.map((x) => x.subarray(from * depth, (from + count) * depth));
    const [qs, ks] = [part(0, heads).map(rotate), part(heads, keyHeads).map(rotate)];
    xs = add(xs, linear(attention(qs, ks, part(heads + keyHeads, keyHeads), depth, true), o));
    const gated = linear(rmsNorm(xs, feedForwardNorm), gateUp).map((x) =>
      x.subarray(0, hidden).map((gate, j) => (gate / (1 + Math.exp(-gate))) * x[hidden + j]),
    );
    xs = add(xs, linear(gated, down));
  }
  return linear(rmsNorm(xs.slice(-1), finalNorm), embedding)[0];
}

/** Abramowitz and Stegun's 7.1.26, which is within 1.5e-7. */
function erf(x) {
  const t = 1 / (1 + 0.3275911 * Math.abs(x));
  const terms = [1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592];
  return Math.sign(x) * (1 - terms.reduce((sum, c) => (sum + c) * t, 0) * Math.exp(-x * x));
}

function bert(config, tokens) {
  const { width, heads, epsilon } = config;
  const { words, places, firstNorm, layers } = bertWeights(config);
  const layerNorm = (xs, { weight, bias }) =>
    xs.map((x) => {
      const centre = mean(x);
      const deviation = Math.sqrt(mean(x.map((value) => (value - centre) ** 2)) + epsilon);
      return x.map((value, j) => ((value - centre) / deviation) * weight[j] + bias[j]);
    });
  const lookUp = (weight, indexOf) =>
    Array.from(tokens, (token, t) => rowOf({ weight, columns: width }, indexOf(token, t)));

  let xs = layerNorm(
    add(
      lookUp(words, (token) => token),
      lookUp(places, (_, t) => t),
    ),
    firstNorm,
  );
  for (const { qkv, o, attentionNorm, up, down, feedForwardNorm } of layers) {
    const mixed = attention(...qkv.map((matrix) => linear(xs, matrix)), width / heads, false);
    xs = layerNorm(add(xs, linear(mixed, o)), attentionNorm);
    const inner = each(linear(xs, up), (value) => 0.5 * value * (1 + erf(value * Math.SQRT1_2)));
    xs = layerNorm(add(xs, linear(inner, down)), feedForwardNorm);
  }
  const pooled = average(xs);
  return pooled.map((value) => value / Math.sqrt(dot(pooled, pooled)));
}

/** For each pixel of the result, the pixels under a window of a square image. Padding is undefined. */
function windows(pixels, size, stride) {
  const side = Math.sqrt(pixels.length);
  const across = Math.ceil(side / stride);
  return Array.from({ length: across ** 2 }, (_, i) =>
    Array.from({ length: size ** 2 }, (_, j) => {
      const y = Math.floor(i / across) * stride + Math.floor(j / size) - (size >> 1);
      const x = (i % across) * stride + (j % size) - (size >> 1);
      return x >= 0 && x < side ? pixels[y * side + x] : undefined;
    }),
  );
}

function convolve(pixels, { weight, bias, shape: [rows, channels, size], stride }) {
  const taps = size * size;
  const patches = windows(pixels, size, stride).map((window) => {
    const patch = new Float64Array(channels * taps);
    for (const [j, pixel] of window.entries())
      for (let c = 0; pixel && c < channels; c++) patch[c * taps + j] = pixel[c];
    return patch;
  });
  return linear(patches, { weight, bias, rows, columns: channels * taps });
}

function resnet(config, image) {
  const { stem, blocks, classifier } = resnetWeights(config);
  const relu = (xs) => each(xs, (value) => Math.max(value, 0));
  const area = image.length / 3;
  const pixels = Array.from({ length: area }, (_, i) => [0, 1, 2].map((c) => image[c * area + i]));
  let xs = windows(relu(convolve(pixels, stem)), 3, 2).map((window) =>
    window.filter(Boolean).reduce((a, b) => a.map((value, c) => Math.max(value, b[c]))),
  );
  for (const { first, second, projection } of blocks) {
    const shortcut = projection ? convolve(xs, projection) : xs;
    xs = relu(add(convolve(relu(convolve(xs, first)), second), shortcut));
  }
  return linear([average(xs)], classifier)[0];
}

const REFERENCES = {
  decoder: (row) => llama(row.config, tokensOf(row).subarray(0, CHECKED_TOKENS)),
  prompt({ config, count }) {
    const work = count * config.layers * 3 * config.width * config.hidden;
    return work > MOST_WORK ? [] : llama(config, tokensOf({ config, count }));
  },
  bert: (row) => bert(row.config, tokensOf(row).subarray(-row.count)),
  resnet: (row) => resnet(row.config, imagesOf(row).subarray(-3 * row.side ** 2)),
};

/** Sends how a row's output ends: that of the last of its batch, or nothing if it takes too long. */
export default ({ row }, send) => send([...REFERENCES[row.network](row)]);
