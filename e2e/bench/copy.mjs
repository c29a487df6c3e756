// The time that the hardware takes to move each workload's `bytes`: that of a plain copy of half as many.
import { f32, init, input, output, vec, wgsl } from '../../dist/index.js';
import { timePerCall } from './timing.mjs';

const QUAD = vec(f32, 4);

/** Runs the code for each quad `i` of `x` and `y`. */
export const shader = (code) =>
  wgsl(
    { x: input(QUAD), y: output(QUAD) },
    `@group(0) @binding(0) var<storage, read> x: array<vec4f>;
     @group(0) @binding(1) var<storage, read_write> y: array<vec4f>;
     @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
       for (var i = id.x; i < arrayLength(&y); i += 1 << 23) { ${code} }
     }`,
  );

export async function timeShader(gpu, kernel, quads, batchMs) {
  const [x, y] = [gpu.zeros(QUAD, quads), gpu.zeros(QUAD, quads)];
  const batch = (calls) => {
    for (let i = 0; i < calls; i++)
      gpu.run(kernel, { x, y }, { threads: Math.min(quads, 2 ** 23) });
    return gpu.sync();
  };
  const { ms } = await timePerCall(batch, undefined, batchMs);
  for (const array of [x, y]) array.dispose();
  return ms;
}

const copy = shader('y[i] = x[i];');

export const timeToMove = (gpu, bytes, batchMs) =>
  timeShader(gpu, copy, Math.ceil(bytes / 32), batchMs);

export default async function measure({ workloads }, send) {
  const gpu = await init();
  for (const { bytes, batchMs } of workloads)
    await send({ ms: await timeToMove(gpu, bytes, batchMs) });
}
