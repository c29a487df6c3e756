// The types that matrix products and convolutions share.
import type { GpuArray } from '../arrays/array.js';
import type { Float, Scalar } from '../calls/call.js';
import type { Thread } from '../kernels/language.js';
import type { Operand, ValuesOf } from './map.js';

/** Arrays of two types give f32. */
export type Common<A extends Float, B extends Float> = [A] extends [B] ? A : Scalar<'f32'>;
/** So do the inputs of an epilogue, if they have another type than the product. */
export type Mixed<T extends Float, I extends readonly Operand[]> = [
  Extract<I[number], GpuArray>['type'],
] extends [T | Scalar<'bool'>]
  ? T
  : Scalar<'f32'>;

export interface EpilogueOptions<I extends readonly Operand[]> {
  /** Is applied to each element of the product and those of `inputs`, before it is stored. */
  readonly epilogue?: (value: number, ...rest: [...ValuesOf<I>, Thread]) => number;
  /** They broadcast to the result. */
  readonly inputs?: readonly [...I];
}
