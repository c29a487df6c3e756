import * as gridloom from '../../../dist/index.js';
import { checkered, FILLING } from '../array-reference.mjs';
import { gelu } from '../reference.mjs';
import { saxpy } from '../saxpy.mjs';

/** A search for the fastest kernel starts at the 32nd call on a size. */
const CALLS_TO_TUNE = 33;

/** Has the library choose its kernels for what `call` does. */
export function tune(gpu, call) {
  for (let i = 0; i < CALLS_TO_TUNE; i++) gpu.scope(() => void call());
  return gpu.tuned();
}

const add = (a, b) => a + b;

const OPERATIONS = {
  matmul: (a, b) => gridloom.matmul(a, b),
  matmulTransposed(a, b, { transposed }) {
    const view = (transposed[0] ? a : b).transpose();
    const product = transposed[0] ? gridloom.matmul(view, b) : gridloom.matmul(a, view);
    view.dispose();
    return product;
  },
  sum: (x, options) => gridloom.sum(x, options),
  argmax: (x, options) => gridloom.argmax(x, options),
  gelu: (x) => gridloom.map(gelu, x),
  add: (a, b) => gridloom.map(add, a, b),
  softmax: (x) => gridloom.softmax(x),
  layerNorm: (x, weight, bias) => gridloom.layerNorm(x, { weight, bias }),
  transpose(x, { axes }) {
    const view = x.transpose(axes);
    const copy = view.contiguous();
    view.dispose();
    return copy;
  },
  cumsum: (x) => gridloom.cumsum(x, { axis: -1 }),
  sort: (x) => gridloom.sort(x),
  topk(x, { k }) {
    const { values, indices } = gridloom.topk(x, k);
    return [values, indices];
  },
  conv2d: (x, w, options) => gridloom.conv2d(x, w, options),
  depthwise: (x, w, options) => gridloom.conv2d(x, w, options),
  attention: (q, k, v) => gridloom.attention(q, k, v),
  fft(x, y) {
    const { re, im } = gridloom.fft(x, y);
    return [re, im];
  },
};

function arrayOperations(gpu) {
  const count = gpu.zeros(gridloom.i32, 1);
  return {
    full: ({ shape }) => gridloom.full(gpu, shape, FILLING),
    arange: ({ shape: [n] }) => gridloom.arange(gpu, 0, n),
    linspace: ({ shape: [n] }) => gridloom.linspace(gpu, 0, 1, n),
    eye: ({ shape: [n] }) => gridloom.eye(gpu, n),
    fromFunction: ({ shape }) => gridloom.fromFunction(gpu, shape, checkered),
    concat: (a, b, options) => gridloom.concat([a, b], options),
    stack: (a, b, options) => gridloom.stack([a, b], options),
    pad: (x, { widths, mode }) => gridloom.pad(x, widths, { mode }),
    roll: (x, { shift, axis }) => gridloom.roll(x, shift, { axis }),
    take: gridloom.take,
    takeAlongAxis: gridloom.takeAlongAxis,
    // The peers cannot add in place.
    scatterAdd: (target, indices, values) =>
      gridloom.scatterAdd(target.contiguous(), indices, values),
    bincount: (keys, weights, { length }) => gridloom.bincount(keys, { length, weights }),
    filter: (x, mask) => gridloom.filter(x, mask, { count }),
    nonzero: (x) => gridloom.nonzero(x, { count }),
    unique: (x) => gridloom.unique(x, { count }),
    searchsorted: gridloom.searchsorted,
    variance: gridloom.variance,
    quantile: (x, { q }) => gridloom.quantile(x, q),
    rfft: (x) => Object.values(gridloom.rfft(x)),
  };
}

export async function open(threads) {
  const gpu = await gridloom.init(threads && { backend: 'cpu', checks: false, threads });
  const tuned =
    (operation) =>
    async (...args) => {
      const call = () => operation(...args);
      if (!threads) await tune(gpu, call);
      return { call };
    };
  return {
    device: gpu.device,
    upload: (data, shape) =>
      gpu.array(data, { shape, type: data instanceof Uint8Array ? gridloom.bool : undefined }),
    read: (array) => array.read(),
    free: (array) => array.dispose(),
    sync: () => gpu.sync(),
    operations: {
      ...Object.fromEntries(
        Object.entries({ ...OPERATIONS, ...arrayOperations(gpu) }).map(([name, f]) => [
          name,
          tuned(f),
        ]),
      ),
      launch(x) {
        const kernel = saxpy();
        const y = gpu.zeros(gridloom.f32, x.shape);
        const call = () => {
          gpu.run(kernel, { a: -1, x, y });
          return y;
        };
        return { call, inPlace: true };
      },
    },
  };
}
