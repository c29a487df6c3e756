import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import { wrongArgument } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import { callOn, type Float, type LabelOption, type Scalar } from '../calls/call.js';
import type { Thread, ValueOf } from '../kernels/language.js';

/** An array, or one number for all its elements. Changing a number never recompiles. */
export type Operand = GpuArray | number;

/** `any` stays `any`, so that an array in untyped JavaScript is not taken for every type at once. */
type UnlessAny<A, Otherwise> = 0 extends 1 & A ? A : Otherwise;

/** What a function sees of each operand. */
export type ValuesOf<A extends readonly Operand[]> = {
  -readonly [K in keyof A]: UnlessAny<
    A[K],
    A[K] extends GpuArray<infer T> ? UnlessAny<T, ValueOf<T>> : number
  >;
};

type TypesOf<A extends readonly Operand[]> = Extract<A[number], GpuArray>['type'];

type Mapped<A extends readonly Operand[], R> = R extends boolean
  ? Scalar<'bool'>
  : R extends number
    ? [TypesOf<A>] extends [Float]
      ? TypesOf<A> | Scalar<'f32'>
      : Extract<TypesOf<A>, { lanes: 1 }> | Scalar<'f32' | 'i32' | 'u32'>
    : ElementType;

export type MapOptions<T extends ElementType> = LabelOption &
  (
    | { readonly type: T; readonly out?: GpuArray<T> }
    | { readonly type?: T; readonly out: GpuArray<T> }
  );

/** `f` of each element, in one launch. The operands broadcast as in NumPy. */
export function map<A extends readonly Operand[], T extends ElementType>(
  f: (...values: [...ValuesOf<A>, Thread]) => unknown,
  ...rest: [...A, MapOptions<T>]
): GpuArray<T>;
export function map<A extends readonly Operand[], R>(
  f: (...values: [...ValuesOf<A>, Thread]) => R,
  ...operands: A
): GpuArray<Mapped<A, R>>;
export function map<A extends readonly Operand[], R>(
  f: (...values: [...ValuesOf<A>, Thread]) => R,
  ...rest: [...A, LabelOption]
): GpuArray<Mapped<A, R>>;
export function map(f: unknown, ...operands: unknown[]): GpuArray {
  if (typeof f !== 'function') throw wrongArgument('map takes its function first', f);
  const last = operands.at(-1);
  const hasOptions = !!last && Object.getPrototypeOf(last) === Object.prototype;
  const options = (hasOptions ? operands.pop() : {}) as Partial<MapOptions<ElementType>>;
  const first =
    operands.find((operand) => operand instanceof GpuArray) ?? options.out ?? operands[0];
  return callOn(GpuArray.contextOf(first, 'map'), operations.map, [f, operands], options);
}
