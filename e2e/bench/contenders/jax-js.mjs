import { defaultDevice, getWebGPUDevice, init, jit, lax, nn, numpy as np } from '@jax-js/jax';

const HEADS_INSIDE = [0, 2, 1, 3];
const twice = (value) => [value, value];

/** jax-js consumes its arguments, so each call takes new references. */
export const jitted =
  (body) =>
  (...args) => {
    const [inputs, options] = [args.slice(0, -1), args.at(-1)];
    const compiled = jit((...arrays) => body(...arrays, options));
    return { call: () => compiled(...inputs.map((x) => x.ref)), close: () => compiled.dispose() };
  };

export async function open() {
  await init('webgpu');
  defaultDevice('webgpu');
  const device = getWebGPUDevice();
  return {
    device,
    upload: (data, shape) => np.array(data, { shape }),
    read: (array) => array.ref.data(),
    // `dispose` would cancel the lazy work, and `blockUntilReady` costs a round trip per array.
    // This submits the work and then disposes.
    free: (array) => array.gpuBufferSync(),
    sync: () => device.queue.onSubmittedWorkDone(),
    layouts: {
      attention: { inputs: [HEADS_INSIDE, HEADS_INSIDE, HEADS_INSIDE], output: HEADS_INSIDE },
    },
    operations: {
      matmul: jitted((a, b) => np.matmul(a, b)),
      matmulTransposed: jitted((a, b, { transposed }) =>
        np.matmul(...[a, b].map((x, i) => (transposed[i] ? x.transpose() : x))),
      ),
      sum: jitted((x, { axis }) => np.sum(x, axis)),
      argmax: jitted((x, { axis }) => np.argmax(x, axis)),
      gelu: jitted((x) => nn.gelu(x)),
      add: jitted((a, b) => a.add(b)),
      softmax: jitted((x) => nn.softmax(x)),
      layerNorm: jitted((x, weight, bias) => nn.standardize(x).mul(weight).add(bias)),
      transpose: jitted((x, { axes }) => x.transpose(axes)),
      cumsum: jitted((x) => np.cumsum(x, -1)),
      sort: jitted((x) => np.sort(x)),
      topk: jitted((x, { k }) => lax.topK(x, k)),
      conv2d: jitted((x, w, { stride, padding }) =>
        lax.convGeneralDilated(x, w, twice(stride), twice(twice(padding))),
      ),
      attention: jitted((q, k, v) => nn.dotProductAttention(q, k, v)),
      fft: jitted((real, imag) => Object.values(np.fft.fft({ real, imag }))),
      launch: jitted((x) => np.negative(x)),
    },
  };
}
