import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import { wrongArgument } from '../base/error.js';
import type {
  DataType,
  ElementType,
  MatScalarName,
  MatSize,
  MatType,
  StructType,
} from '../base/types.js';
import { callOn, type Float, type LabelOption, type Scalar } from '../calls/call.js';
import type { Thread, ValueOf } from '../kernels/language.js';
import type { Mat, Vec } from '../kernels/vectors.js';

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

type AnyFloat = Float | Scalar<'f64'>;

/** The types of an element's numbers that a result may keep. A small field's is not kept. */
type NumbersIn<T extends ElementType> =
  T extends StructType<infer F>
    ? Widened<NumbersIn<F[keyof F]>>
    : 'bool' extends T['scalar']
      ? Scalar<'i32'>
      : Scalar<T['scalar']>;
type Widened<T> = T extends Scalar<'f64'> ? T : T extends Float ? Scalar<'f32'> : Scalar<'i32'>;

/** The types that numbers computed from those of type `T` may have. */
type Computed<T extends ElementType> =
  T | ([T] extends [AnyFloat] ? Scalar<'f32'> : Scalar<'f32' | 'i32' | 'u32'>);

type Holding<R, T extends ElementType> = R extends boolean
  ? Scalar<'bool'>
  : R extends number
    ? T
    : R extends Vec<infer N>
      ? DataType<T['scalar'], N>
      : R extends Mat<infer Rows extends MatSize, infer Columns extends MatSize>
        ? MatType<T['scalar'] & MatScalarName, Rows, Columns>
        : ElementType;

type Mapped<A extends readonly Operand[], R> = Holding<
  R,
  UnlessAny<TypesOf<A>, Computed<NumbersIn<TypesOf<A>>>>
>;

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
