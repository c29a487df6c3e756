// Preloaded into a Node process, to give it WebGPU before any library looks for it.
import { registerHooks } from 'node:module';
import { create, globals } from 'webgpu';

const flags = new URL(import.meta.url).searchParams.getAll('flag');

Object.assign(globalThis, globals);
globalThis.navigator ??= {};
navigator.gpu = create([...flags, ...(process.env.DAWN_FLAGS?.split(' ') ?? [])]);

// Dawn for Node refuses views of a SharedArrayBuffer, which onnxruntime's wasm memory is.
const { writeBuffer } = GPUQueue.prototype;
GPUQueue.prototype.writeBuffer = function (buffer, offset, data, ...range) {
  const unshared = data.buffer instanceof SharedArrayBuffer ? data.slice() : data;
  return writeBuffer.call(this, buffer, offset, unshared, ...range);
};

// TensorFlow.js's core has its gradients only as modules for bundlers, which import with no extension.
registerHooks({
  resolve(specifier, context, next) {
    const isShort =
      context.parentURL?.includes('/tfjs-core/dist/') && /^\.(?!.*\.js$)/.test(specifier);
    return next(isShort ? `${specifier}.js` : specifier, context);
  },
});
