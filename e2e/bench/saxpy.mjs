import { f32, inout, input, kernel } from '../../dist/index.js';

/** A fresh kernel on every call, which no cache has seen. */
export const saxpy = () =>
  kernel({ a: f32, x: input(f32), y: inout(f32) }, ({ a, x, y }, g) => {
    y[g.id] = a * x[g.id] + y[g.id];
  });
