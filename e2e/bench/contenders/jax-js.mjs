import {
  blockUntilReady,
  defaultDevice,
  getWebGPUDevice,
  init,
  jit,
  lax,
  nn,
  numpy as np,
} from '@jax-js/jax';
import { FILLING } from '../array-reference.mjs';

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

/** `jit` would keep an array that has no inputs as a constant, and do nothing. */
const made = (body) => (options) => ({ call: () => body(options) });

const conv2d = jitted((x, w, { stride, padding, groups }) =>
  lax.convGeneralDilated(x, w, twice(stride), twice(twice(padding)), { featureGroupCount: groups }),
);

/** Its work is lazy, and on the CPU a wait costs nothing. */
function waiting(library) {
  const waited =
    (operation) =>
    (...args) => {
      const { call, close } = operation(...args);
      return { call: () => blockUntilReady(call()), close };
    };
  const operations = Object.entries(library.operations).map(([name, f]) => [name, waited(f)]);
  const free = (array) => array.dispose();
  return { ...library, free, sync() {}, operations: Object.fromEntries(operations) };
}

export async function open(cpuThreads) {
  await init(cpuThreads ? 'wasm' : 'webgpu');
  defaultDevice(cpuThreads ? 'wasm' : 'webgpu');
  return cpuThreads ? waiting(libraryOn()) : libraryOn(getWebGPUDevice());
}

function libraryOn(device) {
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
    declines: ({ options }) => options.mode === 'reflect' && 'it pads only with zeros',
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
      conv2d,
      depthwise: conv2d,
      attention: jitted((q, k, v) => nn.dotProductAttention(q, k, v)),
      fft: jitted((real, imag) => Object.values(np.fft.fft({ real, imag }))),
      full: made(({ shape }) => np.full(shape, FILLING)),
      arange: made(({ shape: [n] }) => np.arange(n)),
      linspace: made(({ shape: [n] }) => np.linspace(0, 1, n)),
      eye: made(({ shape: [n] }) => np.eye(n)),
      fromFunction: jitted(({ shape }) =>
        np.fromfunction((i, j) => np.remainder(i.add(j), 2), shape),
      ),
      concat: jitted((a, b, { axis }) => np.concatenate([a, b], axis)),
      stack: jitted((a, b, { axis }) => np.stack([a, b], axis)),
      pad: jitted((x, { widths }) => np.pad(x, widths)),
      roll: jitted((x, { shift, axis }) => np.roll(x, shift, axis)),
      take: jitted((x, indices, { axis }) => np.take(x, indices, axis)),
      takeAlongAxis: jitted((x, indices, { axis }) => np.takeAlongAxis(x, indices, axis)),
      variance: jitted((x, { axis }) => np.var_(x, axis)),
      rfft: jitted((x) => Object.values(np.fft.rfft(x))),
      launch: jitted((x) => np.negative(x)),
    },
  };
}
