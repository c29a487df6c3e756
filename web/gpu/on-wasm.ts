// A Gpu whose kernels are compiled to WebAssembly. Pages load this only when they need one.
import { canShare } from '../backends/wasm/crew.js';
import { Wasm } from '../backends/wasm/wasm.js';
import { loadCpuEngine } from '../engine/cpu-engine.js';
import { type Gpu, gpuOnCpu } from './gpu.js';

/** More would mostly wait for memory. */
const DEFAULT_THREADS = 8;

export async function openWasm(mostThreads = DEFAULT_THREADS): Promise<Gpu> {
  const engine = await loadCpuEngine();
  const cores = globalThis.navigator?.hardwareConcurrency ?? 1;
  const threads = canShare() ? Math.min(mostThreads, cores) : 1;
  const backend = new Wasm(engine, threads);
  engine.wasm.openWasm(threads > 1);
  return gpuOnCpu(engine, backend, {
    subgroups: true,
    f16: false,
    packedDot: false,
    matrices: false,
  });
}
