// What the programs in TypeGPU share. They need its build plugin. Each takes a size, and gives the
// `launches` of a step, and the length in words of each `scratch` array that they use.
import tgpu, { d } from 'typegpu';

export const GROUP = 256;

export const read = (type) => ({ storage: d.arrayOf(type), access: 'readonly' });
export const written = (type) => ({ storage: d.arrayOf(type), access: 'mutable' });

/** `bodyOf(layout)` gives a function of the thread's index. `threads` fill whole workgroups. */
export function launch(arrays, threads, bodyOf) {
  const body = bodyOf(tgpu.bindGroupLayout(arrays).$idx(0));
  const main = tgpu.computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [GROUP] })(
    ({ id }) => {
      'use gpu';
      body(d.i32(id.x));
    },
  );
  return { code: tgpu.resolve([main]), arrays: Object.keys(arrays), groups: threads / GROUP };
}
