// Reading and adding at indices. As in a kernel, one that is out of range gives 0 or is dropped.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray } from '../arrays/array.js';
import { checkOptions } from '../base/error.js';
import type { DataType, ElementType, ScalarName } from '../base/types.js';
import { type AxisOption, call, type OutOption, type Scalar } from '../calls/call.js';
import type { TotalOf, TypeOption } from './reduce.js';
import { Weights } from './weights.js';

/** `map` and `arange` may be typed as floats or integers, so only the call can tell. */
type Indices = GpuArray<Scalar<ScalarName>>;
type Numeric = DataType<ScalarName>;

/** The elements at `indices`, whose axes take the place of `axis`. With no axis, they count in row-major order. */
export function take<T extends ElementType>(
  x: GpuArray<T>,
  indices: Indices,
  options?: OutOption<T> & { readonly axis?: number },
): GpuArray<T>;
/** The rows at `indices`, as of a table of embeddings. */
export function take(
  x: Weights,
  indices: Indices,
  options?: OutOption<Scalar<'f32'>> & { readonly axis?: 0 },
): GpuArray<Scalar<'f32'>>;
export function take(
  x: GpuArray | Weights,
  indices: Indices,
  options: object = {},
  ...extra: []
): GpuArray {
  const args = x instanceof Weights ? [x.parts[0], indices, ...x.arguments] : [x, indices];
  return call(operations.take, args, options, extra);
}

/** For each line along an axis, the elements at that line's own indices, such as those of `argsort`. */
export function takeAlongAxis<T extends ElementType>(
  x: GpuArray<T>,
  indices: Indices,
  options: OutOption<T> & AxisOption = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.takeAlongAxis, [x, indices], options, extra);
}

/** Adds `values` to the elements of `target` at `indices` along an axis, by default the first. With `out`, the target stays as it is. */
export function scatterAdd<T extends Numeric>(
  target: GpuArray<T>,
  indices: Indices,
  values: GpuArray<Numeric> | number,
  options: OutOption<T> & { readonly axis?: number } = {},
  ...extra: []
): GpuArray<T> {
  checkOptions('scatterAdd', options, operations.scatterAdd.keys);
  return call(
    operations.scatterAdd,
    [target, indices, values],
    { ...options, out: options.out ?? target },
    extra,
  );
}

export interface BincountOptions<T extends ElementType> extends OutOption<T> {
  /** The number of bins. Keys from there up, and negative ones, are left out. */
  readonly length: number;
}

/** How often each key occurs, or the sum of its `weights`. */
export function bincount<R extends Numeric>(
  keys: Indices,
  options: BincountOptions<R> & TypeOption<R> & { readonly weights?: GpuArray<Numeric> },
): GpuArray<R>;
export function bincount<W extends Numeric = Scalar<'u32'>>(
  keys: Indices,
  options: BincountOptions<NoInfer<TotalOf<W>>> & { readonly weights?: GpuArray<W> },
): GpuArray<TotalOf<W>>;
export function bincount(keys: GpuArray, options: object = {}, ...extra: []): GpuArray {
  return call(operations.bincount, [keys], options, extra);
}
