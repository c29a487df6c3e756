// A Gpu on the interpreter that checks kernels. Pages load this only when they ask for one.
import { Interpreter } from '../backends/interpreter.js';
import { loadFullEngine } from '../engine/full-engine.js';
import { type Gpu, gpuOnCpu } from './gpu.js';

export async function openChecker(): Promise<Gpu> {
  const engine = await loadFullEngine();
  const backend = new Interpreter(engine);
  engine.wasm.openChecker();
  backend.takeFindings = () => engine.wasm.takeFindings();
  return gpuOnCpu(engine, backend, {
    subgroups: true,
    f16: true,
    packedDot: true,
    matrices: false,
  });
}
