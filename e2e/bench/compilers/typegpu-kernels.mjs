// Needs TypeGPU's build plugin, which parses the function and names the definitions.
import tgpu, { d } from 'typegpu';

export function saxpy() {
  const layout = tgpu.bindGroupLayout({
    a: { uniform: d.f32 },
    x: { storage: d.arrayOf(d.f32), access: 'readonly' },
    y: { storage: d.arrayOf(d.f32), access: 'mutable' },
  });
  const main = tgpu.computeFn({
    in: { id: d.builtin.globalInvocationId },
    workgroupSize: [256],
  })(({ id }) => {
    'use gpu';
    layout.$.y[id.x] = layout.$.a * layout.$.x[id.x] + layout.$.y[id.x];
  });
  return tgpu.resolve([main]);
}
