import { env, InferenceSession, Tensor } from 'onnxruntime-web/webgpu';
import { readBuffer, uploadBuffer } from './buffers.mjs';
import { encodeModel } from './onnx-model.mjs';

const WASM = '../node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.wasm';

/** Node's `fetch` reads no files. */
async function load(url) {
  if (url.protocol === 'file:') return process.getBuiltinModule('fs').readFileSync(url);
  return (await fetch(url)).arrayBuffer();
}

const VALUES = {
  float32: Float32Array,
  float16: globalThis.Float16Array,
  int32: Int32Array,
  int64: BigInt64Array,
};
const NHWC = [0, 2, 3, 1];
const HEADS_INSIDE = [0, 2, 1, 3];
/** Each thread of CumSum or of a long DFT walks the whole line, so a longer one would take minutes. */
const LONGEST_LINE = 2 ** 17;

export const createSession = (model, { preferredLayout, ...options } = {}) =>
  InferenceSession.create(model, {
    executionProviders: [{ name: 'webgpu', validationMode: 'wgpuOnly', preferredLayout }],
    preferredOutputLocation: 'gpu-buffer',
    // Halves the cost of a call. It also reuses the output, a favour that no other library gets.
    enableGraphCapture: true,
    ...options,
  });

/** `describe(options, inputs)` gives the rest of the node, as `encodeModel` takes it. */
const oneNode =
  (opType, describe = () => ({})) =>
  (makeSession) =>
  async (...args) => {
    const [given, options] = [args.slice(0, -1), args.at(-1)];
    const { inputs = given, ...node } = describe(options, given);
    const feeds = Object.fromEntries(inputs.map((tensor, i) => [`input${i}`, tensor]));
    const session = await makeSession(encodeModel({ opType, ...node }, feeds));
    const call = async () => Object.values(await session.run(feeds));
    return { call, inPlace: true, close: () => session.release() };
  };

const operationsWith = (makeSession) =>
  Object.fromEntries(Object.entries(OPERATIONS).map(([name, it]) => [name, it(makeSession)]));

const withHeadsJoined = (x) => reshaped(x, [x.dims[0], x.dims[1], x.dims[2] * x.dims[3]]);

// What a Conv becomes inside a network, without the transposes at the network's ends.
const conv2d = oneNode('Conv', ({ stride, padding, groups }, [x]) => ({
  domain: x.location === 'cpu' ? '' : 'com.ms.internal.nhwc',
  attributes: { strides: [stride, stride], pads: Array(4).fill(padding), group: groups },
}));

const reshaped = (x, dims) =>
  x.location === 'cpu'
    ? x.reshape(dims)
    : Tensor.fromGpuBuffer(x.gpuBuffer, { dataType: x.type, dims });

const OPERATIONS = {
  matmul: oneNode('MatMul'),
  matmulTransposed: oneNode('Gemm', ({ transposed }) => ({
    attributes: { transA: +transposed[0], transB: +transposed[1] },
  })),
  sum: oneNode('ReduceSum', ({ axis }) => ({ constants: axis === undefined ? [] : [[axis]] })),
  argmax: oneNode('ArgMax', ({ axis }) => ({ attributes: { axis }, outputs: ['int64'] })),
  gelu: oneNode('Gelu', () => ({ attributes: { approximate: 'tanh' } })),
  add: oneNode('Add'),
  softmax: oneNode('Softmax'),
  layerNorm: oneNode('LayerNormalization'),
  transpose: oneNode('Transpose', ({ axes }) => ({ attributes: { perm: axes } })),
  cumsum: oneNode('CumSum', (_, [x]) => ({ constants: [x.dims.length - 1] })),
  sort: oneNode('TopK', (_, [x]) => ({
    attributes: { largest: 0 },
    constants: [[x.dims.at(-1)]],
    outputs: ['float32', 'unused'],
  })),
  topk: oneNode('TopK', ({ k }) => ({ constants: [[k]], outputs: ['float32', 'int64'] })),
  conv2d,
  depthwise: conv2d,
  attention: oneNode('MultiHeadAttention', (_, inputs) => ({
    domain: 'com.microsoft',
    attributes: { num_heads: inputs[0].dims[2] },
    inputs: inputs.map(withHeadsJoined),
  })),
  fft: oneNode('DFT'),
  concat: oneNode('Concat', ({ axis }) => ({ attributes: { axis } })),
  stack: oneNode('Concat', ({ axis }, inputs) => ({
    attributes: { axis },
    inputs: inputs.map((x) => reshaped(x, x.dims.toSpliced(axis, 0, 1))),
  })),
  pad: oneNode('Pad', ({ widths, mode }) => ({
    attributes: { mode },
    constants: [[0, 1].flatMap((side) => widths.map((pair) => pair[side]))],
  })),
  take: oneNode('Gather', ({ axis }) => ({ attributes: { axis } })),
  takeAlongAxis: oneNode('GatherElements', ({ axis }) => ({ attributes: { axis } })),
  launch: oneNode('Neg'),
};

const LAYOUTS = {
  attention: { inputs: [HEADS_INSIDE, HEADS_INSIDE, HEADS_INSIDE], output: HEADS_INSIDE },
  fft: { isInterleaved: true },
};

/** Every run copies its inputs into the wasm's memory, and its outputs out. */
async function openOnCpu(threads) {
  const ort = await import('onnxruntime-web/wasm');
  ort.env.logLevel = 'error';
  ort.env.wasm.numThreads = threads;
  ort.env.wasm.wasmBinary = await load(new URL(WASM.replace('.asyncify', ''), import.meta.url));
  return {
    upload: (data, dims) => new ort.Tensor(data, dims),
    read: (tensor) => tensor.data,
    free() {},
    sync() {},
    layouts: LAYOUTS,
    operations: operationsWith((model) => ort.InferenceSession.create(model)),
  };
}

export async function open(cpuThreads) {
  if (cpuThreads) return openOnCpu(cpuThreads);
  env.logLevel = 'error';
  env.wasm.numThreads = 1;
  env.wasm.wasmBinary = await load(new URL(WASM, import.meta.url));
  // The device comes with the first session and lasts as long as any does, so this one stays.
  await createSession(encodeModel({ opType: 'Neg' }, { x: { type: 'float32', dims: [1] } }));
  const device = await env.webgpu.device;
  return {
    device,
    upload(data, dims) {
      const buffer = uploadBuffer(device, data);
      const dispose = () => buffer.destroy();
      const dataType = Object.keys(VALUES).find((name) => VALUES[name] === data.constructor);
      return Tensor.fromGpuBuffer(buffer, { dataType, dims, dispose });
    },
    // Reading the GPU buffer ourselves also proves that the output is on the GPU.
    read: (tensor) => readBuffer(device, tensor.gpuBuffer, tensor.size, VALUES[tensor.type]),
    free: (tensor) => tensor.dispose(),
    // Every `run` submits its own work.
    sync: () => device.queue.onSubmittedWorkDone(),
    layouts: {
      conv2d: { inputs: [NHWC], output: NHWC },
      depthwise: { inputs: [NHWC], output: NHWC },
      ...LAYOUTS,
    },
    declines: ({ operation, shapes: [x] }) =>
      ['cumsum', 'fft'].includes(operation) &&
      x.at(-1) > LONGEST_LINE &&
      `its ${operation} takes quadratic time`,
    operations: operationsWith(createSession),
  };
}
