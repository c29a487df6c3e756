// Arrays that are made on the device. Their type is `type`, or else that of `out`.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray, Shape } from '../arrays/array.js';
import { checkOptions } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import { callOn, type Float, type Key, type OutOption, type Scalar } from '../calls/call.js';
import { defaultTypeOf, type GivenValue, type TypeOfData } from '../engine/data.js';
import { Gpu } from '../gpu/gpu.js';
import type { Thread } from '../kernels/language.js';
import type { MapOptions } from './map.js';

export interface MakeOptions<T extends ElementType> extends OutOption<T> {
  readonly type?: T;
}

type RangeOptions<T extends ElementType> = MakeOptions<T> & { readonly step?: number };

/** One value in every element. By default a number makes f32, a boolean bool and a BigInt i64. */
export function full<T extends ElementType>(
  gpu: Gpu,
  shape: Shape,
  value: NoInfer<GivenValue<T>> | number,
  options: MapOptions<T>,
): GpuArray<T>;
export function full<V extends number | boolean | bigint>(
  gpu: Gpu,
  shape: Shape,
  value: V,
  options?: { readonly label?: string },
): GpuArray<TypeOfData<V>>;
export function full(
  gpu: Gpu,
  shape: Shape,
  value: unknown,
  options: MakeOptions<ElementType> = {},
  ...extra: []
): GpuArray {
  checkOptions('full', options, operations.full.keys);
  const type = options.type ?? options.out?.type ?? defaultTypeOf([value]);
  return callOn(
    Gpu.contextOf(gpu, 'full'),
    operations.full,
    [shape, value],
    { ...options, type },
    extra,
  );
}

/** From `start` up to but not including `stop`, or with one number from 0. Whole numbers make i32, and others f32. */
export function arange<T extends Key = Scalar<'i32' | 'f32'>>(
  gpu: Gpu,
  stop: number,
  options?: RangeOptions<T>,
): GpuArray<T>;
export function arange<T extends Key = Scalar<'i32' | 'f32'>>(
  gpu: Gpu,
  start: number,
  stop: number | undefined,
  options?: RangeOptions<T>,
): GpuArray<T>;
export function arange(gpu: Gpu, first: number, ...rest: unknown[]): GpuArray {
  const [stop, options = {}, ...extra] = typeof rest[0] === 'object' ? [undefined, ...rest] : rest;
  return callOn(
    Gpu.contextOf(gpu, 'arange'),
    operations.arange,
    [first, stop],
    options as object,
    extra,
  );
}

/** `count` floats at equal steps, of which the first is `start` and the last `stop`. */
export function linspace<T extends Float | Scalar<'f64'> = Scalar<'f32'>>(
  gpu: Gpu,
  start: number,
  stop: number,
  count: number,
  options: MakeOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return callOn(
    Gpu.contextOf(gpu, 'linspace'),
    operations.linspace,
    [start, stop, count],
    options,
    extra,
  );
}

/** The identity matrix of [n, n]. */
export function eye<T extends Key = Scalar<'f32'>>(
  gpu: Gpu,
  n: number,
  options: MakeOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return callOn(Gpu.contextOf(gpu, 'eye'), operations.eye, [n], options, extra);
}

type PlacesOf<S extends Shape> = S extends readonly number[]
  ? { -readonly [K in keyof S]: number }
  : [number];
type OfPlaces<S extends Shape, R> = (
  ...places: number extends PlacesOf<S>['length'] ? number[] : [...PlacesOf<S>, Thread]
) => R;

/** `f` of each element's place along each axis. The type is what `f` returns, as in `map`. */
export function fromFunction<const S extends Shape, T extends ElementType>(
  gpu: Gpu,
  shape: S,
  f: OfPlaces<S, unknown>,
  options: MapOptions<T>,
): GpuArray<T>;
export function fromFunction<const S extends Shape, R>(
  gpu: Gpu,
  shape: S,
  f: OfPlaces<S, R>,
  options?: { readonly label?: string },
): GpuArray<
  R extends boolean
    ? Scalar<'bool'>
    : R extends number
      ? Scalar<'f32' | 'i32' | 'u32'>
      : ElementType
>;
export function fromFunction(
  gpu: Gpu,
  shape: Shape,
  f: unknown,
  options: MakeOptions<ElementType> = {},
  ...extra: []
): GpuArray {
  return callOn(
    Gpu.contextOf(gpu, 'fromFunction'),
    operations.fromFunction,
    [shape, f],
    options,
    extra,
  );
}
