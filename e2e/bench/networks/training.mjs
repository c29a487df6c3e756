// What the rows that train start from. Matrices are [out, in] and filters OIHW, as in PyTorch.
import { randomData, seeded } from '../random.mjs';
import { floats, tokensOf } from './data.mjs';

/** With no weight decay, AdamW is the Adam that the peers have. */
export const ADAM = { rate: 1e-3, betas: [0.9, 0.999], epsilon: 1e-8, weightDecay: 0 };

/** By name, each as `{ data, shape }`. A layer has a weight of its shape, and a bias. */
function parametersOf(layers, tables = {}) {
  const shapes = Object.entries(layers).flatMap(([name, shape]) => [
    [`${name}.weight`, shape],
    [`${name}.bias`, [shape[0]]],
  ]);
  return Object.fromEntries(
    [...Object.entries(tables), ...shapes].map(([name, shape]) => [
      name,
      { data: floats(name, shape), shape },
    ]),
  );
}

/** Twice a 3 × 3 convolution, ReLU and 2 × 2 pooling, and then two dense layers. */
export const cnnParameters = ({ side, channels: [first, second], hidden, classes }) =>
  parametersOf({
    first: [first, 1, 3, 3],
    second: [second, first, 3, 3],
    hidden: [hidden, second * (side / 4) ** 2],
    last: [classes, hidden],
  });

/** A causal language model with learned positions, a layer norm before each part, and ReLU. */
export function transformerParameters({ config: { vocabulary, layers, width, hidden }, count }) {
  const block = (i) => ({
    [`${i}.attentionNorm`]: [width],
    [`${i}.qkv`]: [3 * width, width],
    [`${i}.out`]: [width, width],
    [`${i}.feedForwardNorm`]: [width],
    [`${i}.up`]: [hidden, width],
    [`${i}.down`]: [width, hidden],
  });
  const blocks = Array.from({ length: layers }, (_, i) => block(i));
  return parametersOf(Object.assign({ norm: [width], last: [vocabulary, width] }, ...blocks), {
    tokens: [vocabulary, width],
    positions: [count, width],
  });
}

export function picturesOf({ config: { side, classes }, batch }) {
  const random = seeded(1);
  const labels = Int32Array.from({ length: batch }, () => random() * classes);
  return { pixels: randomData([batch, side, side], random), labels };
}

/** Each token's label is the next one. */
export function textOf(row) {
  const tokens = tokensOf(row);
  return { tokens, labels: tokens.map((_, i) => tokens[(i + 1) % tokens.length]) };
}

export const mapValues = (object, f) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, f(value, name)]));

/** For a peer that updates all parameters as one vector: that, and how to cut it up again. */
export function inOneVector(parameters) {
  const parts = Object.values(parameters);
  const lengths = parts.map(({ data }) => data.length);
  const starts = lengths.map((_, i) => lengths.slice(0, i).reduce((a, b) => a + b, 0));
  const data = new Float32Array(starts.at(-1) + lengths.at(-1));
  for (const [i, part] of parts.entries()) data.set(part.data, starts[i]);
  const names = Object.keys(parameters);
  const named = (pieces, reshape) =>
    mapValues(parameters, ({ shape }, name) => reshape(pieces[names.indexOf(name)], shape));
  return { data, lengths, starts, named };
}
