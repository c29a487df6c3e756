// Random numbers by Philox4x32-10. An element depends only on the seed and its index.

import { type GpuArray, passShape, type Shape } from '../array.js';
import { checkNoMore } from '../error.js';
import { Gpu } from '../gpu.js';
import { bool, type DataType, type ElementType, f32, type ScalarName, u64 } from '../types.js';
import { putValue } from '../values.js';
import { Call, type Float, type OutOption, type Scalar } from './call.js';

export interface RandomOptions<T extends ElementType> extends OutOption<T> {
  /** A whole number of up to 64 bits. By default a random one. */
  readonly seed?: number | bigint;
  readonly type?: T;
}

// As src/library/random/random.h numbers them.
const DISTRIBUTIONS = ['uniform', 'normal', 'bernoulli'] as const;

/** `defaults` has the distribution's own options. */
function draw<R>(
  name: (typeof DISTRIBUTIONS)[number],
  gpu: Gpu,
  shape: Shape,
  options: RandomOptions<ElementType>,
  defaults: Record<string, number>,
  usual: DataType,
): R {
  const own = Object.keys(defaults);
  const call = new Call(name, Gpu.contextOf(gpu, name), options, [...own, 'seed', 'type', 'out']);
  const { seed = Math.floor(Math.random() * 2 ** 53), type = options.out?.type ?? usual } = options;
  const [a = 0, b = 0] = own.map((key) =>
    call.number(key, (options as Record<string, unknown>)[key] ?? defaults[key]),
  );
  const words = new Float64Array(2);
  putValue(words, 0, u64, seed, name, 'seed');
  const [low = 0, high = 0] = words;
  return call.result(
    call.wasm._callRandom(
      DISTRIBUTIONS.indexOf(name),
      call.type(type),
      passShape(call.context, shape),
      +(options.seed !== undefined),
      low,
      high,
      a,
      b,
    ),
  );
}

/** From `low` up to but not including `high`, by default 0 and 1. As u32, whole random words. */
export function uniform<T extends Float | Scalar<'u32'> = Scalar<'f32'>>(
  gpu: Gpu,
  shape: Shape,
  options: RandomOptions<T> & { readonly low?: number; readonly high?: number } = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('uniform', extra);
  return draw('uniform', gpu, shape, options, { low: 0, high: 1 }, f32);
}

export function normal<T extends Float = Scalar<'f32'>>(
  gpu: Gpu,
  shape: Shape,
  options: RandomOptions<T> & { readonly mean?: number; readonly std?: number } = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('normal', extra);
  return draw('normal', gpu, shape, options, { mean: 0, std: 1 }, f32);
}

/** True, or 1, with the probability `p`, by default 0.5. */
export function bernoulli<T extends Scalar<Exclude<ScalarName, 'i64' | 'u64'>> = Scalar<'bool'>>(
  gpu: Gpu,
  shape: Shape,
  options: RandomOptions<T> & { readonly p?: number } = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('bernoulli', extra);
  return draw('bernoulli', gpu, shape, options, { p: 0.5 }, bool);
}
