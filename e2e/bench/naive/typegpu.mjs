// The kernels of rows.mjs in TypeGPU, as WGSL by their names. It needs TypeGPU's build plugin.
import tgpu, { d } from 'typegpu';
import floats from './floats-typegpu.mjs';
import imaging from './imaging-typegpu.mjs';
import rendering from './rendering-typegpu.mjs';
import simulation from './simulation-typegpu.mjs';

const KERNELS = [...floats, ...simulation, ...rendering, ...imaging];

export function wgslOf(name, workgroupSize) {
  const [, layout, body] = KERNELS.find(([own]) => own === name) ?? [];
  if (!body) return;
  const main = tgpu.computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize })(
    ({ id }) => {
      'use gpu';
      const n = layout.$.n;
      if (d.i32(id.x) < n && d.i32(id.y) < n) body(d.i32(id.x), d.i32(id.y), n);
    },
  );
  return tgpu.resolve([main]);
}
