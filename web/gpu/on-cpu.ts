// A Gpu on the interpreter. Pages load this only when they ask for one.
import { Context } from '../arrays/context.js';
import { Cpu } from '../backends/cpu.js';
import type { Features } from '../backends/device.js';
import type { Engine } from '../engine/engine.js';
import { loadFullEngine } from '../engine/full-engine.js';
import { Gpu } from './gpu.js';
import { Tuning } from './tuning.js';

/** @internal Call it once C++ has opened its device. */
export function gpuOn(engine: Engine, backend: Cpu, features: Features): Gpu {
  const context = new Context(engine, backend);
  return new Gpu(context, undefined, features, new Tuning(context, 'cpu', false));
}

export async function openCpu(checks: boolean): Promise<Gpu> {
  const engine = await loadFullEngine();
  const backend = new Cpu(engine);
  engine.wasm.openCpu(checks);
  if (checks) backend.takeFindings = () => engine.wasm.takeFindings();
  return gpuOn(engine, backend, { subgroups: true, f16: true, packedDot: true, matrices: false });
}
