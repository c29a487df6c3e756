// The types of gradients. It is checked, and never run.
import {
  adamw,
  type f32,
  type GpuArray,
  grad,
  map,
  stopGradient,
  sum,
  valueAndGrad,
  withGradient,
} from 'gridloom';
import type { Same } from './same.js';

type Floats = GpuArray<typeof f32>;
declare const params: { w: Floats; layers: Floats[] };
declare const x: Floats;

const loss = ({ w }: typeof params, data: Floats) =>
  sum(map((a, b) => a * b, w, stopGradient(data)));
const [value, grads] = valueAndGrad(loss)(params, x);
true satisfies Same<[typeof value, typeof grads], [Floats, typeof params]>;
adamw(params, { rate: 0.1 }).step(grad(loss)(params, x), { rate: 0.01 });
// @ts-expect-error The other arguments are passed too.
grad(loss)(params);
// @ts-expect-error The loss is an array.
grad((_: Floats) => 1);

const scaled = (a: Floats, k: number) => map((v, k) => v * k, a, k);
const ruled = withGradient(scaled, (gradient, _a, k, _result) => [scaled(gradient, k), null]);
true satisfies Same<Parameters<typeof ruled>, [a: Floats, k: number]>;
withGradient(scaled, (gradient) => gradient);
// @ts-expect-error A rule gives arrays.
withGradient(scaled, (_gradient, _a, k) => k);
