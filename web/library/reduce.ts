// Reductions, scans, and what rests on them.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray } from '../arrays/array.js';
import type { DataType, ElementType, ScalarName } from '../base/types.js';
import { call, type OutOption, type Scalar } from '../calls/call.js';
import type { GivenValue } from '../engine/data.js';
import type { Thread, ValueOf } from '../kernels/language.js';

export interface ReduceOptions<T extends ElementType> extends OutOption<T> {
  /** The axes to reduce, which may count back from -1. By default all. */
  readonly axis?: number | readonly number[];
  /** Leaves them in the result with a size of 1, so that it broadcasts. */
  readonly keepDims?: boolean;
}

export interface ScanOptions<T extends ElementType> extends OutOption<T> {
  /** By default the array is flattened. */
  readonly axis?: number;
  /** Leaves each element out of its own result. */
  readonly exclusive?: boolean;
}

export interface HistogramOptions extends OutOption<Scalar<'u32'>> {
  /** By default 10. */
  readonly bins?: number;
  /** By default that of the finite values. The last bin includes its upper end. */
  readonly range?: readonly [low: number, high: number];
}

type Numeric = DataType<ScalarName>;
type Word = Scalar<Exclude<ScalarName, 'i64' | 'u64'>>;
type Combine<T extends ElementType> = (a: ValueOf<T>, b: ValueOf<T>, g: Thread) => ValueOf<T>;

/** Asks for a result of this type, in which it is also computed if that is wider. */
export interface TypeOption<R extends ElementType> {
  readonly type: R;
}

/** For a total of 16-bit floats, an `out` of their own type asks for it too. */
type Asking<R extends Numeric, T extends Numeric> =
  TypeOption<R> | { readonly out: GpuArray<NoInfer<Extract<T, DataType<'f16' | 'bf16'>>>> };

/** What `reduce` and `scan` give: small numbers widen, unless every result is sure to fit. */
export type FoldOf<T extends ElementType> =
  | T
  | (T extends DataType<'i8' | 'u8' | 'i16' | 'u16'>
      ? DataType<'i32', T['lanes']>
      : T extends DataType<'f16' | 'bf16'>
        ? DataType<'f32', T['lanes']>
        : never);

/** Sums of small numbers have 32 bits. */
export type TotalOf<T extends Numeric> = T['scalar'] extends 'bool' | 'i8' | 'i16'
  ? DataType<'i32', T['lanes']>
  : T['scalar'] extends 'u8' | 'u16'
    ? DataType<'u32', T['lanes']>
    : T['scalar'] extends 'f16' | 'bf16'
      ? DataType<'f32', T['lanes']>
      : T;

export type MeanOf<T extends Numeric> = T['scalar'] extends 'f32' | 'f16' | 'bf16'
  ? T
  : DataType<'f32', T['lanes']>;

type AnyReduceOptions = ReduceOptions<ElementType> & Partial<TypeOption<ElementType>>;
type AnyScanOptions = ScanOptions<ElementType> & Partial<TypeOption<ElementType>>;

/** An integer total that does not fit its type rejects the read. */
export function sum<R extends Numeric, T extends Numeric = Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<R> & Asking<R, T>,
): GpuArray<R>;
export function sum<T extends Numeric>(
  x: GpuArray<T>,
  options?: ReduceOptions<TotalOf<T>>,
): GpuArray<TotalOf<T>>;
export function sum(x: GpuArray, options: AnyReduceOptions = {}, ...extra: []): GpuArray {
  return call(operations.sum, [x], options, extra);
}

export function prod<R extends Numeric, T extends Numeric = Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<R> & Asking<R, T>,
): GpuArray<R>;
export function prod<T extends Numeric>(
  x: GpuArray<T>,
  options?: ReduceOptions<TotalOf<T>>,
): GpuArray<TotalOf<T>>;
export function prod(x: GpuArray, options: AnyReduceOptions = {}, ...extra: []): GpuArray {
  return call(operations.prod, [x], options, extra);
}

export function mean<R extends Numeric, T extends Numeric = Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<R> & TypeOption<R>,
): GpuArray<R>;
export function mean<T extends Numeric>(
  x: GpuArray<T>,
  options?: ReduceOptions<MeanOf<T>>,
): GpuArray<MeanOf<T>>;
export function mean(x: GpuArray, options: AnyReduceOptions = {}, ...extra: []): GpuArray {
  return call(operations.mean, [x], options, extra);
}

export interface VarianceOptions<T extends ElementType> extends ReduceOptions<T> {
  /** The sum of squares is divided by the count less this: 0 by default, and 1 for a sample's variance. */
  readonly ddof?: number;
}

/** The mean squared distance from the mean. */
export function variance<R extends Numeric, T extends Numeric = Numeric>(
  x: GpuArray<T>,
  options: VarianceOptions<R> & Asking<R, T>,
): GpuArray<R>;
export function variance<T extends Numeric>(
  x: GpuArray<T>,
  options?: VarianceOptions<TotalOf<MeanOf<T>>>,
): GpuArray<TotalOf<MeanOf<T>>>;
export function variance(x: GpuArray, options: AnyReduceOptions = {}, ...extra: []): GpuArray {
  return call(operations.variance, [x], options, extra);
}

/** NaN wins. */
export function min<T extends Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.min, [x], options, extra);
}

/** NaN wins. */
export function max<T extends Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.max, [x], options, extra);
}

/** The index of the first NaN, or else of the first minimum. */
export function argmin(
  x: GpuArray<Scalar<ScalarName>>,
  options: ReduceOptions<Scalar<'i32'>> = {},
  ...extra: []
): GpuArray<Scalar<'i32'>> {
  return call(operations.argmin, [x], options, extra);
}

/** The index of the first NaN, or else of the first maximum. */
export function argmax(
  x: GpuArray<Scalar<ScalarName>>,
  options: ReduceOptions<Scalar<'i32'>> = {},
  ...extra: []
): GpuArray<Scalar<'i32'>> {
  return call(operations.argmax, [x], options, extra);
}

/** As a list's `reduce`, if `f` is associative. It need not be commutative. */
export function reduce<R extends ElementType>(
  x: GpuArray,
  f: NoInfer<Combine<R>>,
  identity: NoInfer<GivenValue<R>>,
  options: ReduceOptions<R> & TypeOption<R>,
): GpuArray<R>;
export function reduce<T extends ElementType>(
  x: GpuArray<T>,
  f: NoInfer<Combine<T>>,
  identity: NoInfer<GivenValue<T>>,
  options?: ReduceOptions<FoldOf<T>>,
): GpuArray<FoldOf<T>>;
export function reduce(
  x: GpuArray,
  f: unknown,
  identity: unknown,
  options: AnyReduceOptions = {},
  ...extra: []
): GpuArray {
  return call(operations.reduce, [x, f, identity], options, extra);
}

/** What `reduce` gives up to each element. */
export function scan<R extends ElementType>(
  x: GpuArray,
  f: NoInfer<Combine<R>>,
  identity: NoInfer<GivenValue<R>>,
  options: ScanOptions<R> & TypeOption<R>,
): GpuArray<R>;
export function scan<T extends ElementType>(
  x: GpuArray<T>,
  f: NoInfer<Combine<T>>,
  identity: NoInfer<GivenValue<T>>,
  options?: ScanOptions<FoldOf<T>>,
): GpuArray<FoldOf<T>>;
export function scan(
  x: GpuArray,
  f: unknown,
  identity: unknown,
  options: AnyScanOptions = {},
  ...extra: []
): GpuArray {
  return call(operations.scan, [x, f, identity], options, extra);
}

export function cumsum<R extends Numeric, T extends Numeric = Numeric>(
  x: GpuArray<T>,
  options: ScanOptions<R> & Asking<R, T>,
): GpuArray<R>;
export function cumsum<T extends Numeric>(
  x: GpuArray<T>,
  options?: ScanOptions<TotalOf<T>>,
): GpuArray<TotalOf<T>>;
export function cumsum(x: GpuArray, options: AnyScanOptions = {}, ...extra: []): GpuArray {
  return call(operations.cumsum, [x], options, extra);
}

/** Counts in bins of equal width. NaN and values outside the range are left out. */
export function histogram(
  x: GpuArray<Word>,
  options: HistogramOptions = {},
  ...extra: []
): GpuArray<Scalar<'u32'>> {
  return call(operations.histogram, [x], options, extra);
}
