import { env, InferenceSession, Tensor } from 'onnxruntime-web/webgpu';
import { readBuffer, uploadBuffer } from './buffers.mjs';
import { encodeModel } from './onnx-model.mjs';

const WASM = '../node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.wasm';

/** Node's `fetch` reads no files. */
async function load(url) {
  if (url.protocol === 'file:') return process.getBuiltinModule('fs').readFileSync(url);
  return (await fetch(url)).arrayBuffer();
}

const createSession = (opType, feeds) =>
  InferenceSession.create(encodeModel(opType, feeds), {
    executionProviders: [{ name: 'webgpu', validationMode: 'wgpuOnly' }],
    preferredOutputLocation: 'gpu-buffer',
    // Halves the cost of a call. It also reuses the output, a favour that no other library gets.
    enableGraphCapture: true,
  });

const oneNode =
  (opType) =>
  async (...inputs) => {
    const feeds = Object.fromEntries(inputs.map((tensor, i) => [`input${i}`, tensor]));
    const session = await createSession(opType, feeds);
    const call = async () => (await session.run(feeds)).output;
    return { call, inPlace: true, close: () => session.release() };
  };

export async function open() {
  env.logLevel = 'error';
  env.wasm.numThreads = 1;
  env.wasm.wasmBinary = await load(new URL(WASM, import.meta.url));
  // The device comes with the first session and lasts as long as any does, so this one stays.
  await createSession('Neg', { x: { dims: [1] } });
  const device = await env.webgpu.device;
  return {
    device,
    upload(data, dims) {
      const buffer = uploadBuffer(device, data);
      const dispose = () => buffer.destroy();
      return Tensor.fromGpuBuffer(buffer, { dataType: 'float32', dims, dispose });
    },
    // Reading the GPU buffer ourselves also proves that the output is on the GPU.
    read: (tensor) => readBuffer(device, tensor.gpuBuffer, tensor.size),
    free: (tensor) => tensor.dispose(),
    // Every `run` submits its own work.
    sync: () => device.queue.onSubmittedWorkDone(),
    operations: { matmul: oneNode('MatMul'), sum: oneNode('ReduceSum'), launch: oneNode('Neg') },
  };
}
