// The small CNN that the benchmark and fashion.mjs train. ../bench/networks/training.mjs has its shapes.
import { conv2d, matmul, maxPool2d } from 'gridloom';

/** The images are [batch, 1, side, side]. */
export function cnnLogits(params, images) {
  const convolved = (x, name) =>
    conv2d(x, params[`${name}.weight`], {
      padding: 1,
      bias: params[`${name}.bias`],
      epilogue: (sum) => Math.max(sum, 0),
    });
  const dense = (x, name, epilogue) =>
    matmul(x, params[`${name}.weight`].transpose(), { epilogue, inputs: [params[`${name}.bias`]] });
  const features = maxPool2d(convolved(maxPool2d(convolved(images, 'first'), 2), 'second'), 2);
  const rows = features.reshape([images.shape[0], -1]);
  const hidden = dense(rows, 'hidden', (sum, bias) => Math.max(sum + bias, 0));
  return dense(hidden, 'last', (sum, bias) => sum + bias);
}
