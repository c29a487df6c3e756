// Random numbers by Philox4x32-10. An element depends only on the seed and its index.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray, Shape } from '../arrays/array.js';
import type { ElementType, ScalarName } from '../base/types.js';
import { callOn, type Float, type OutOption, type Scalar } from '../calls/call.js';
import { Gpu } from '../gpu/gpu.js';

export interface RandomOptions<T extends ElementType> extends OutOption<T> {
  /** A whole number of up to 64 bits. By default a random one. */
  readonly seed?: number | bigint;
  readonly type?: T;
}

/** From `low` up to but not including `high`, by default 0 and 1. As u32, whole random words. */
export function uniform<T extends Float | Scalar<'u32'> = Scalar<'f32'>>(
  gpu: Gpu,
  shape: Shape,
  options: RandomOptions<T> & { readonly low?: number; readonly high?: number } = {},
  ...extra: []
): GpuArray<T> {
  return callOn(Gpu.contextOf(gpu, 'uniform'), operations.uniform, [shape], options, extra);
}

export function normal<T extends Float = Scalar<'f32'>>(
  gpu: Gpu,
  shape: Shape,
  options: RandomOptions<T> & { readonly mean?: number; readonly std?: number } = {},
  ...extra: []
): GpuArray<T> {
  return callOn(Gpu.contextOf(gpu, 'normal'), operations.normal, [shape], options, extra);
}

/** True, or 1, with the probability `p`, by default 0.5. */
export function bernoulli<T extends Scalar<Exclude<ScalarName, 'i64' | 'u64'>> = Scalar<'bool'>>(
  gpu: Gpu,
  shape: Shape,
  options: RandomOptions<T> & { readonly p?: number } = {},
  ...extra: []
): GpuArray<T> {
  return callOn(Gpu.contextOf(gpu, 'bernoulli'), operations.bernoulli, [shape], options, extra);
}
