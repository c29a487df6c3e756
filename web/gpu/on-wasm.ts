// A Gpu whose kernels are compiled to WebAssembly. Pages load this only when they need one.
import { usableCores } from '../backends/wasm/crew.js';
import { Wasm } from '../backends/wasm/wasm.js';
import { loadCpuEngine } from '../engine/cpu-engine.js';
import { type Gpu, gpuOnCpu } from './gpu.js';
import type { TuningCache } from './tuning-store.js';

/** More would mostly wait for memory. */
const DEFAULT_THREADS = 8;

export async function openWasm(
  tuning: TuningCache | false | undefined,
  mostThreads = DEFAULT_THREADS,
): Promise<Gpu> {
  const engine = await loadCpuEngine();
  const threads = Math.min(mostThreads, usableCores());
  const backend = new Wasm(engine, threads);
  engine.wasm.openWasm(threads > 1);
  const features = { subgroups: true, f16: false, packedDot: false, matrices: false };
  return gpuOnCpu(engine, backend, features, { tuning });
}
