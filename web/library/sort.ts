// Stable sorts along an axis, in the order of typed arrays: -0 before 0, and NaN last.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray } from '../arrays/array.js';
import type { ElementType } from '../base/types.js';
import {
  type AxisOption,
  call,
  type Float,
  type Index,
  type Key,
  type LabelOption,
  type OutOption,
  type Scalar,
} from '../calls/call.js';
import type { ReduceOptions } from './reduce.js';

export interface SortOptions<T extends ElementType> extends OutOption<T>, AxisOption {
  /** Equal keys still keep their order. */
  readonly descending?: boolean;
}

export interface Pairs<K extends Key, V extends ElementType> {
  readonly keys: GpuArray<K>;
  readonly values: GpuArray<V>;
}

export interface Top<T extends Key> {
  readonly values: GpuArray<T>;
  readonly indices: GpuArray<Index>;
}

export function sort<T extends Key>(
  x: GpuArray<T>,
  options: SortOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.sort, [x], options, extra);
}

/** Where in its row each sorted element came from. */
export function argsort(
  x: GpuArray<Key>,
  options: SortOptions<Index> = {},
  ...extra: []
): GpuArray<Index> {
  return call(operations.argsort, [x], options, extra);
}

/** Sorts the keys, and moves each one's value with it. */
export function sortPairs<K extends Key, V extends ElementType>(
  keys: GpuArray<K>,
  values: GpuArray<V>,
  options: LabelOption &
    AxisOption & {
      readonly descending?: boolean;
      readonly out?: Partial<Pairs<K, V>>;
    } = {},
  ...extra: []
): Pairs<K, V> {
  return call(operations.sortPairs, [keys, values], options, extra);
}

/** The `k` largest of each row, the largest first. */
export function topk<T extends Key>(
  x: GpuArray<T>,
  k: number,
  options: LabelOption &
    AxisOption & { readonly smallest?: boolean; readonly out?: Partial<Top<T>> } = {},
  ...extra: []
): Top<T> {
  return call(operations.topk, [x, k], options, extra);
}

/** Where each value would go in the sorted array: before those that equal it, or on the 'right' after them. */
export function searchsorted(
  sorted: GpuArray<Key>,
  values: GpuArray<Key> | number,
  options: OutOption<Index> & { readonly side?: 'left' | 'right' } = {},
  ...extra: []
): GpuArray<Index> {
  return call(operations.searchsorted, [sorted, values], options, extra);
}

type QuantileOf<T extends Key> = T extends Float | Scalar<'f64'> ? T : Scalar<'f32'>;

/** The value that a share `q` of the elements lie below, between the two nearest. A list of `q` makes a first axis. */
export function quantile<T extends Key>(
  x: GpuArray<T>,
  q: number | readonly number[],
  options: ReduceOptions<QuantileOf<T>> = {},
  ...extra: []
): GpuArray<QuantileOf<T>> {
  return call(operations.quantile, [x, q, Array.isArray(q)], options, extra);
}
