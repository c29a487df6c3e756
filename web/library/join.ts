// Arrays that are put together from others.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import { wrongArgument } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import { call, callOn, type Operation, type OutOption } from '../calls/call.js';
import type { GivenValue } from '../engine/data.js';

export interface JoinOptions<T extends ElementType> extends OutOption<T> {
  /** By default the first. It may count back from -1. */
  readonly axis?: number;
}

export interface PadOptions<T extends ElementType> extends OutOption<T> {
  /** What lies beyond the edges of `a b c`: `value`, which is the default, `a a`, `c b`, `b a` or `b c`, in this order. */
  readonly mode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
  /** By default 0. */
  readonly value?: NoInfer<GivenValue<T>> | number;
}

type Widths = readonly [before: number, after: number];

function join<R>(operation: Operation, arrays: readonly GpuArray[], options: object, extra: []): R {
  if (!Array.isArray(arrays) || arrays.length === 0)
    throw wrongArgument(`${operation.name} needs a list of one or more arrays`, arrays);
  return callOn(GpuArray.contextOf(arrays[0], operation.name), operation, [arrays], options, extra);
}

/** One after another along an axis that they have. */
export function concat<T extends ElementType>(
  arrays: readonly GpuArray<T>[],
  options: JoinOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return join(operations.concat, arrays, options, extra);
}

/** Arrays of one shape, along a new axis. */
export function stack<T extends ElementType>(
  arrays: readonly GpuArray<T>[],
  options: JoinOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return join(operations.stack, arrays, options, extra);
}

/** With more elements before and after: a pair for each axis, or one pair or one number for all. */
export function pad<T extends ElementType>(
  x: GpuArray<T>,
  widths: readonly Widths[] | Widths | number,
  options: PadOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  const isPerAxis = Array.isArray(widths) && widths.every(Array.isArray);
  return call(operations.pad, [x, widths, isPerAxis], options, extra);
}

/** Moves the elements on, and those that fall off the end to the front. With no axis, in row-major order. */
export function roll<T extends ElementType>(
  x: GpuArray<T>,
  shift: number | readonly number[],
  options: OutOption<T> & { readonly axis?: number | readonly number[] } = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.roll, [x, shift], options, extra);
}
