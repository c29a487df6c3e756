// The bindings of the kernels in TypeGPU: their arrays in the order of the signature, and then `n`.
import tgpu, { d } from 'typegpu';
import { read, written } from '../programs/typegpu.mjs';

export const layoutOf = (inputs, y) =>
  tgpu
    .bindGroupLayout({
      ...Object.fromEntries(Object.entries(inputs).map(([name, type]) => [name, read(type)])),
      y: written(y),
      n: { uniform: d.i32 },
    })
    .$idx(0);

export const [floats, pairs, quads] = [d.f32, d.vec2f, d.vec4f].map((x) => layoutOf({ x }, x));
