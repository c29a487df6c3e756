import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { FILLING } from '../array-reference.mjs';

const NHWC = [0, 2, 3, 1];
const HWIO = [2, 3, 1, 0];
/** Its Fourier transform takes quadratic time, and so do its sums where many weights share a bin. */
const [LONGEST_FFT, MOST_CONTENDED] = [2 ** 17, 1000];

const direct =
  (body) =>
  (...args) => ({ call: () => body(...args) });

/** For several ops in a row. `constants` are uploaded once, and passed before the options. */
const composed =
  (body, constants = () => []) =>
  (...args) => {
    const held = constants(...args).map((value) => tf.scalar(value));
    const all = args.toSpliced(-1, 0, ...held);
    return { call: () => tf.tidy(() => body(...all)), close: () => tf.dispose(held) };
  };

/** With tanh rewritten as a sigmoid, which saves three passes. */
const gelu = composed(
  (x, a, b) => tf.mul(x, tf.sigmoid(tf.mul(x, tf.add(a, tf.mul(b, tf.square(x)))))),
  () => [1.5957691216, 1.5957691216 * 0.044715],
);

const layerNorm = composed(
  (x, weight, bias, epsilon) => {
    const centred = tf.sub(x, tf.mean(x, -1, true));
    const scale = tf.rsqrt(tf.add(tf.mean(tf.square(centred), -1, true), epsilon));
    return tf.add(tf.mul(tf.mul(centred, scale), weight), bias);
  },
  () => [1e-5],
);

const attention = composed(
  (q, k, v, scale) => tf.matMul(tf.softmax(tf.matMul(tf.mul(q, scale), k, false, true)), v),
  (q) => [q.shape[3] ** -0.5],
);

/** There is no sort, but the top k of all elements are sorted. */
const sort = composed((x) => tf.reverse(tf.topk(x, x.shape.at(-1)).values, -1));

const fft = composed((re, im) => {
  const spectrum = tf.fft(tf.complex(re, im));
  return [tf.real(spectrum), tf.imag(spectrum)];
});

export async function open(cpuThreads) {
  tf.enableProdMode();
  // Otherwise small tensors never reach the GPU.
  if (!cpuThreads) tf.env().set('WEBGPU_CPU_FORWARD', false);
  if (cpuThreads) (await import('@tensorflow/tfjs-backend-wasm')).setThreadsCount(cpuThreads);
  await tf.setBackend(cpuThreads ? 'wasm' : 'webgpu');
  const backend = tf.backend();
  return {
    device: backend.device,
    // The copy to the GPU happens on first use, which is the untimed check.
    upload: (data, shape) => tf.tensor(data, shape),
    read: (tensor) => tensor.data(),
    free: (tensor) => tensor.dispose(),
    sync() {
      if (cpuThreads) return;
      // The last few dispatches wait in an open encoder; only a readback would submit them.
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      return backend.queue.onSubmittedWorkDone();
    },
    layouts: {
      conv2d: { inputs: [NHWC, HWIO], output: NHWC },
      depthwise: { inputs: [NHWC, [2, 3, 0, 1]], output: NHWC },
    },
    declines: ({ operation, shapes: [x], options }) =>
      (operation === 'bincount'
        ? x[0] / options.length > MOST_CONTENDED
        : operation === 'fft' && x.at(-1) > LONGEST_FFT) &&
      `its ${operation} takes too long at this size`,
    operations: {
      ...{ gelu, layerNorm, attention, sort, fft },
      matmul: direct((a, b) => tf.matMul(a, b)),
      matmulTransposed: direct((a, b, { transposed }) => tf.matMul(a, b, ...transposed)),
      sum: direct((x, { axis }) => tf.sum(x, axis)),
      argmax: direct((x, { axis }) => tf.argMax(x, axis)),
      add: direct((a, b) => tf.add(a, b)),
      softmax: direct((x) => tf.softmax(x)),
      transpose: direct((x, { axes }) => tf.transpose(x, axes)),
      cumsum: direct((x) => tf.cumsum(x, x.rank - 1)),
      topk: direct((x, { k }) => Object.values(tf.topk(x, k))),
      conv2d: direct((x, w, { stride, padding }) => tf.conv2d(x, w, stride, padding)),
      depthwise: direct((x, w, { stride, padding }) => tf.depthwiseConv2d(x, w, stride, padding)),
      // Its range, linspace and eye are made on the CPU.
      full: composed(({ shape }) => tf.fill(shape, FILLING)),
      concat: direct((a, b, { axis }) => tf.concat([a, b], axis)),
      stack: direct((a, b, { axis }) => tf.stack([a, b], axis)),
      pad: direct((x, { widths, mode }) =>
        mode === 'constant' ? tf.pad(x, widths) : tf.mirrorPad(x, widths, mode),
      ),
      take: direct((x, indices, { axis }) => tf.gather(x, indices, axis)),
      takeAlongAxis: direct((x, indices) => tf.gather(x, indices, 1, 1)),
      scatterAdd: composed((target, indices, values) =>
        tf.add(target, tf.scatterND(tf.expandDims(indices, 1), values, target.shape)),
      ),
      bincount: direct((keys, weights, { length }) => tf.bincount(keys, weights, length)),
      searchsorted: direct((sorted, values) => tf.searchSorted(sorted, values)),
      variance: composed((x, { axis }) => tf.moments(x, axis).variance),
      launch: (x) => ({ call: () => tf.neg(x) }),
    },
  };
}
