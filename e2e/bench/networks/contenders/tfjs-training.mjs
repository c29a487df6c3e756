// Training in TensorFlow.js, with biases and ReLUs fused. Its Adam takes a dozen launches for each
// variable, so a second way has only one.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-core/dist/register_all_gradients.js';
import { permute } from '../../../library/reference/shapes.mjs';
import { open } from '../../contenders/tfjs.mjs';
import {
  ADAM,
  cnnParameters,
  inOneVector,
  mapValues,
  picturesOf,
  textOf,
  transformerParameters,
} from '../training.mjs';

const library = await open();

function byVariable(start) {
  const params = mapValues(start, ({ data, shape }) => tf.variable(tf.tensor(data, shape)));
  return { variables: Object.values(params), paramsOf: () => params };
}

function byOneVector(start) {
  const { data, lengths, named } = inOneVector(start);
  const vector = tf.variable(tf.tensor(data));
  return { variables: [vector], paramsOf: () => named(tf.split(vector, lengths), tf.reshape) };
}

function* trained(start, loss) {
  for (const [way, keep] of Object.entries({ variables: byVariable, 'one vector': byOneVector })) {
    const { variables, paramsOf } = keep(start);
    const optimiser = tf.train.adam(ADAM.rate, ...ADAM.betas, ADAM.epsilon);
    const step = () => optimiser.minimize(() => loss(paramsOf()), true, variables);
    yield {
      way,
      batch(steps) {
        for (let i = 0; i < steps; i++) library.free(step());
        return library.sync();
      },
      step: () => library.read(step()),
    };
  }
}

/** Matrices become [in, out]. */
const inItsLayout = (parameters) =>
  mapValues(parameters, (tensor, name) =>
    name.endsWith('weight') && tensor.shape.length > 1
      ? permute(tensor, tensor.shape.length === 4 ? [2, 3, 1, 0] : [1, 0])
      : tensor,
  );

const dense = (params, a, name, activation) =>
  tf.fused.matMul({ a, b: params[`${name}.weight`], bias: params[`${name}.bias`], activation });

const truthsOf = (labels, classes) => tf.oneHot(tf.tensor(labels), classes, 1, 0, 'float32');

export function cnn(row) {
  const { side, channels, hidden, classes } = row.config;
  const { pixels, labels } = picturesOf(row);
  const images = tf.tensor(pixels, [row.batch, side, side, 1]);
  const truths = truthsOf(labels, classes);
  const start = cnnParameters(row.config);
  // Its images have their channels last.
  const weight = start['hidden.weight'];
  weight.data = permute(
    { ...weight, shape: [hidden, channels[1], (side / 4) ** 2] },
    [0, 2, 1],
  ).data;
  return trained(inItsLayout(start), (params) => {
    let x = images;
    for (const name of ['first', 'second']) {
      const layer = { filter: params[`${name}.weight`], bias: params[`${name}.bias`] };
      x = tf.fused.conv2d({ x, ...layer, strides: 1, pad: 'same', activation: 'relu' });
      x = tf.maxPool(x, 2, 2, 'valid');
    }
    x = dense(params, tf.reshape(x, [row.batch, -1]), 'hidden', 'relu');
    return tf.losses.softmaxCrossEntropy(truths, dense(params, x, 'last'));
  });
}

export function transformer(row) {
  const { config, batch, count } = row;
  const { layers, heads, width, vocabulary } = config;
  const text = textOf(row);
  const [tokens, truths] = [tf.tensor(text.tokens), truthsOf(text.labels, vocabulary)];
  const hiding = (_, i) => (i % count > i / count ? -1e9 : 0);
  const mask = tf.tensor(Float32Array.from({ length: count ** 2 }, hiding), [count, count]);
  const [epsilon, scale] = [1e-5, (width / heads) ** -0.5].map((value) => tf.scalar(value));
  return trained(inItsLayout(transformerParameters(row)), (params) => {
    function norm(x, name) {
      const centred = tf.sub(x, tf.mean(x, -1, true));
      const factor = tf.rsqrt(tf.add(tf.mean(tf.square(centred), -1, true), epsilon));
      const weighted = tf.mul(tf.mul(centred, factor), params[`${name}.weight`]);
      return tf.add(weighted, params[`${name}.bias`]);
    }
    const embedded = tf.reshape(tf.gather(params.tokens, tokens), [batch, count, width]);
    let x = tf.reshape(tf.add(embedded, params.positions), [-1, width]);
    for (let i = 0; i < layers; i++) {
      const all = dense(params, norm(x, `${i}.attentionNorm`), `${i}.qkv`);
      const parts = tf.transpose(tf.reshape(all, [batch, count, 3, heads, -1]), [2, 0, 3, 1, 4]);
      const [q, k, v] = tf.split(tf.reshape(parts, [3 * batch * heads, count, -1]), 3);
      const weights = tf.softmax(tf.add(tf.matMul(tf.mul(q, scale), k, false, true), mask));
      const mixed = tf.reshape(tf.matMul(weights, v), [batch, heads, count, -1]);
      x = tf.add(
        x,
        dense(params, tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), x.shape), `${i}.out`),
      );
      const hidden = dense(params, norm(x, `${i}.feedForwardNorm`), `${i}.up`, 'relu');
      x = tf.add(x, dense(params, hidden, `${i}.down`));
    }
    return tf.losses.softmaxCrossEntropy(truths, dense(params, norm(x, 'norm'), 'last'));
  });
}
