// TensorFlow.js, with the bias and the ReLU fused into each convolution.
import * as tf from '@tensorflow/tfjs-core';
import { permute } from '../../../library/reference/shapes.mjs';
import { open } from '../../contenders/tfjs.mjs';
import { imagesOf } from '../data.mjs';
import { resnetWeights } from '../weights.mjs';

function upload(values, dims, axes) {
  const { data, shape } = permute({ data: values, shape: dims }, axes);
  return tf.tensor(data, shape);
}

function convolution({ weight, bias, shape, stride, padding }, activation) {
  const filter = upload(weight, shape, [2, 3, 1, 0]);
  const options = { filter, bias: tf.tensor(bias), strides: stride, pad: padding, activation };
  return (x) => tf.fused.conv2d({ x, ...options });
}

export async function* resnet(row) {
  const library = await open();
  const weights = resnetWeights(row.config);
  const stem = convolution(weights.stem, 'relu');
  const blocks = weights.blocks.map(({ first, second, projection }) => ({
    first: convolution(first, 'relu'),
    second: convolution(second),
    shortcut: projection ? convolution(projection) : (x) => x,
  }));
  const { weight, bias, rows, columns } = weights.classifier;
  const classifier = { b: upload(weight, [rows, columns], [1, 0]), bias: tf.tensor(bias) };
  const images = upload(imagesOf(row), [row.batch, 3, row.side, row.side], [0, 2, 3, 1]);

  const forward = () =>
    tf.tidy(() => {
      let x = tf.maxPool(stem(images), 3, 2, 1);
      for (const { first, second, shortcut } of blocks)
        x = tf.relu(tf.add(second(first(x)), shortcut(x)));
      return tf.fused.matMul({ a: tf.mean(x, [1, 2]), ...classifier });
    });
  yield {
    way: 'fused',
    batch(calls) {
      for (let i = 0; i < calls; i++) library.free(forward());
      return library.sync();
    },
    read: () => library.read(forward()),
  };
}
