// Reductions, scans, and what rests on them.

import { type GpuArray, passShape } from '../array.js';
import type { GivenValue } from '../data.js';
import { checkNoMore } from '../error.js';
import type { Thread, ValueOf } from '../language.js';
import type { DataType, ElementType, ScalarName } from '../types.js';
import { putValue } from '../values.js';
import { Call, type OutOption, type Scalar } from './call.js';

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
type Test<T extends ElementType> = (value: ValueOf<T>, g: Thread) => unknown;

/** Asks for a result of this type, in which it is also computed if that is wider. */
export interface TypeOption<R extends ElementType> {
  readonly type: R;
}

/** For a total of 16-bit floats, an `out` of their own type asks for it too. */
type Asking<R extends Numeric, T extends Numeric> =
  TypeOption<R> | Required<OutOption<NoInfer<Extract<T, DataType<'f16' | 'bf16'>>>>>;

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

const REDUCE_OPTIONS = ['axis', 'keepDims', 'out'];
const TOTAL_OPTIONS = [...REDUCE_OPTIONS, 'type'];
// As src/library/reduce/reduce.h numbers them.
const REDUCTIONS = ['sum', 'prod', 'mean', 'min', 'max', 'argmin', 'argmax'] as const;

function passAxes(call: Call, { axis }: ReduceOptions<ElementType>): number {
  return axis === undefined
    ? -1
    : Math.min(passShape(call.context, axis, `${call.name}: 'axis'`), 9);
}

function reduction<R>(
  name: (typeof REDUCTIONS)[number],
  x: GpuArray,
  options: ReduceOptions<ElementType>,
): R {
  const call = Call.on(
    name,
    x,
    options,
    name === 'sum' || name === 'prod' ? TOTAL_OPTIONS : REDUCE_OPTIONS,
  );
  const keeps = call.flag('keepDims', options.keepDims);
  return call.result(
    call.wasm._callReduction(
      REDUCTIONS.indexOf(name),
      call.array('x', x),
      passAxes(call, options),
      keeps,
    ),
  );
}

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
  checkNoMore('sum', extra);
  return reduction('sum', x, options);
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
  checkNoMore('prod', extra);
  return reduction('prod', x, options);
}

export function mean<T extends Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<MeanOf<T>> = {},
  ...extra: []
): GpuArray<MeanOf<T>> {
  checkNoMore('mean', extra);
  return reduction('mean', x, options);
}

/** NaN wins. */
export function min<T extends Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('min', extra);
  return reduction('min', x, options);
}

/** NaN wins. */
export function max<T extends Numeric>(
  x: GpuArray<T>,
  options: ReduceOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('max', extra);
  return reduction('max', x, options);
}

/** The index of the first NaN, or else of the first minimum. */
export function argmin(
  x: GpuArray<Word>,
  options: ReduceOptions<Scalar<'i32'>> = {},
  ...extra: []
): GpuArray<Scalar<'i32'>> {
  checkNoMore('argmin', extra);
  return reduction('argmin', x, options);
}

/** The index of the first NaN, or else of the first maximum. */
export function argmax(
  x: GpuArray<Word>,
  options: ReduceOptions<Scalar<'i32'>> = {},
  ...extra: []
): GpuArray<Scalar<'i32'>> {
  checkNoMore('argmax', extra);
  return reduction('argmax', x, options);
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
  checkNoMore('reduce', extra);
  const call = Call.on('reduce', x, options, TOTAL_OPTIONS);
  const callback = call.callback(f);
  const axes = passAxes(call, options);
  putValue(
    call.context.engine.numbers,
    Math.max(axes, 0),
    options.type ?? x.type,
    identity,
    'reduce',
    'identity',
  );
  return call.result(
    call.wasm._callReduce(
      call.array('x', x),
      callback,
      axes,
      call.flag('keepDims', options.keepDims),
    ),
  );
}

function scanWith<R>(
  name: string,
  x: GpuArray,
  options: AnyScanOptions,
  fold?: [unknown, unknown],
): R {
  const call = Call.on(name, x, options, ['axis', 'exclusive', 'out', 'type']);
  const { axis, exclusive } = options;
  const callback = fold ? call.callback(fold[0]) : 0;
  if (fold)
    putValue(call.context.engine.numbers, 0, options.type ?? x.type, fold[1], name, 'identity');
  return call.result(
    call.wasm._callScan(
      call.array('x', x),
      callback,
      +(axis !== undefined),
      axis === undefined ? 0 : call.number('axis', axis),
      call.flag('exclusive', exclusive),
    ),
  );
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
  checkNoMore('scan', extra);
  return scanWith('scan', x, options, [f, identity]);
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
  checkNoMore('cumsum', extra);
  return scanWith('cumsum', x, options);
}

/** The elements that pass, in order and in front of zeros. Their number goes to `count`, so nothing waits. */
export function filter<T extends ElementType>(
  x: GpuArray<T>,
  f: NoInfer<Test<T>>,
  options: OutOption<T> & { readonly count: GpuArray<Scalar<'i32'>> },
): GpuArray<T>;
/** The elements that pass, in order. It has to wait for their number. With `out` it gives a slice of that. */
export function filter<T extends ElementType>(
  x: GpuArray<T>,
  f: NoInfer<Test<T>>,
  options?: OutOption<T>,
): Promise<GpuArray<T>>;
export function filter(
  x: GpuArray,
  f: unknown,
  options: OutOption<ElementType> & { readonly count?: GpuArray } = {},
  ...extra: []
): GpuArray | Promise<GpuArray> {
  checkNoMore('filter', extra);
  const call = Call.on('filter', x, options, ['count', 'out']);
  const isPadded = options.count !== undefined;
  call.aim(options.count);
  const [all, count] = call.results(
    call.wasm._callFilter(call.array('x', x), call.callback(f), +isPadded),
  ) as [GpuArray, GpuArray];
  if (isPadded) return all;

  // This outlives any scope, and the caller's use of `out`.
  const held = all.alias();
  const counted = count.read();
  count.dispose();
  if (!options.out) all.dispose();
  return counted
    .then(([length]) => {
      const front = held.slice(0, length as number);
      if (options.out) return front;
      try {
        return front.contiguous();
      } finally {
        front.dispose();
      }
    })
    .finally(() => held.dispose());
}

/** Counts in bins of equal width. NaN and values outside the range are left out. */
export function histogram(
  x: GpuArray<Word>,
  options: HistogramOptions = {},
  ...extra: []
): GpuArray<Scalar<'u32'>> {
  checkNoMore('histogram', extra);
  const call = Call.on('histogram', x, options, ['bins', 'range', 'out']);
  const { bins = 10, range } = options;
  return call.result(
    call.wasm._callHistogram(
      call.array('x', x),
      call.number('bins', bins),
      +(range !== undefined),
      ...call.pair('range', range === undefined ? [0, 0] : range),
    ),
  );
}
