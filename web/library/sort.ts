// Stable sorts along the last axis, in the order of typed arrays: -0 before 0, and NaN last.

import type { GpuArray } from '../array.js';
import { checkNoMore } from '../error.js';
import type { ElementType } from '../types.js';
import { Call, type OutOption, type Scalar } from './call.js';

type Key = Scalar<'f32' | 'i32' | 'u32'>;
type Index = Scalar<'i32'>;

export interface SortOptions<T extends ElementType> extends OutOption<T> {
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

const OPTIONS = ['descending', 'out'];

function sorted<R>(name: string, x: GpuArray, options: SortOptions<ElementType>): R {
  const call = Call.on(name, x, options, OPTIONS);
  return call.result(
    call.wasm._callSort(
      call.array('x', x),
      call.flag('descending', options.descending),
      +(name === 'argsort'),
    ),
  );
}

export function sort<T extends Key>(
  x: GpuArray<T>,
  options: SortOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('sort', extra);
  return sorted('sort', x, options);
}

/** Where in its row each sorted element came from. */
export function argsort(
  x: GpuArray<Key>,
  options: SortOptions<Index> = {},
  ...extra: []
): GpuArray<Index> {
  checkNoMore('argsort', extra);
  return sorted('argsort', x, options);
}

/** Sorts the keys, and moves each one's value with it. */
export function sortPairs<K extends Key, V extends ElementType>(
  keys: GpuArray<K>,
  values: GpuArray<V>,
  options: { readonly descending?: boolean; readonly out?: Partial<Pairs<K, V>> } = {},
  ...extra: []
): Pairs<K, V> {
  checkNoMore('sortPairs', extra);
  const call = Call.on('sortPairs', keys, options, OPTIONS, ['keys', 'values']);
  return call.result(
    call.wasm._callSortPairs(
      call.array('keys', keys),
      call.array('values', values),
      call.flag('descending', options.descending),
    ),
  );
}

/** The `k` largest of each row, the largest first. */
export function topk<T extends Key>(
  x: GpuArray<T>,
  k: number,
  options: { readonly smallest?: boolean; readonly out?: Partial<Top<T>> } = {},
  ...extra: []
): Top<T> {
  checkNoMore('topk', extra);
  const call = Call.on('topk', x, options, ['smallest', 'out'], ['values', 'indices']);
  return call.result(
    call.wasm._callTopk(
      call.array('x', x),
      call.number('k', k),
      call.flag('smallest', options.smallest),
    ),
  );
}
