// What a launch costs in Gridloom itself, on a device whose methods do nothing.
import { median } from '../timing.mjs';
import { open } from './gridloom.mjs';

/** Fewer than are submitted at once. */
const FEW = 200;
const MANY = 2048;

export function idleDevice() {
  const nothing = () => {};
  const methods = (names, method) => Object.fromEntries(names.split(' ').map((it) => [it, method]));
  const pass = methods('setPipeline setBindGroup dispatchWorkgroups end', nothing);
  const encoder = { ...methods('clearBuffer finish', nothing), beginComputePass: () => pass };
  const limits = new Proxy({}, { get: (_, name) => (name.startsWith('min') ? 256 : 65_535) });
  return {
    limits,
    features: new Set(),
    lost: new Promise(nothing),
    queue: { ...methods('writeBuffer submit', nothing), onSubmittedWorkDone: async () => {} },
    ...methods('createShaderModule createComputePipeline createPipelineLayout', () => ({})),
    ...methods('createBindGroupLayout createBindGroup', () => ({})),
    createComputePipelineAsync: async () => ({}),
    createBuffer: ({ size }) => ({ size, destroy: nothing }),
    createCommandEncoder: () => encoder,
    pushErrorScope: nothing,
    popErrorScope: async () => null,
  };
}

// A worker cannot tell.
const heapBytes = () =>
  performance.memory?.usedJSHeapSize ?? globalThis.process?.memoryUsage().heapUsed;

export default async function measureOverhead({ kinds }, send) {
  const library = await open(idleDevice());
  const x = library.upload(new Float32Array(256));
  for (const kind of kinds) {
    const launch = library.launches[kind](x);
    const repeat = (calls) => {
      for (let i = 0; i < calls; i++) launch(kind === 'changing' ? i + 0.5 : -1);
    };
    const sample = async (count, meter, calls) => {
      const samples = [];
      while (samples.length < count) {
        await library.sync();
        // Batches start small after a wait, and this many bring them to their full size.
        await repeat(MANY);
        // The first launch of a batch asks for its submit.
        repeat(1);
        const before = meter();
        repeat(calls);
        samples.push(meter() - before);
      }
      return median(samples.slice(count / 2));
    };
    const ms = (await sample(1000, () => performance.now(), MANY)) / MANY;
    // Reading the heap's size adds to it.
    const bytes = (await sample(100, heapBytes, FEW)) - (await sample(100, heapBytes, 0));
    await send({ ms, bytes: bytes / FEW });
  }
}
