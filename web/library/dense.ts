// Linear algebra, and layers of neural networks. All of them compute in f32.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import { wrongArgument } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import {
  type AxisOption,
  call,
  type Float,
  type LabelOption,
  type OutOption,
  type Scalar,
} from '../calls/call.js';
import type { Thread } from '../kernels/language.js';
import type { Operand, ValuesOf } from './map.js';
import type { TypeOption } from './reduce.js';

type F32 = Scalar<'f32'>;
/** Arrays of two types give f32. */
type Common<A extends Float, B extends Float> = [A] extends [B] ? A : F32;
/** So do the inputs of an epilogue, if they have another type than the product. */
type Mixed<T extends Float, I extends readonly Operand[]> = [
  Extract<I[number], GpuArray>['type'],
] extends [T | Scalar<'bool'>]
  ? T
  : F32;
type PerAxis = number | readonly [height: number, width: number];

/** Weights of [k, n], from `quantize`. */
export interface Quantized {
  /** Each word has the levels of 32 / bits rows, the first in its lowest bits. */
  readonly values: GpuArray<Scalar<'u32'>>;
  /** One for each `block` rows of a column. A weight is its level times its scale. */
  readonly scales: GpuArray<F32>;
  readonly bits: 4 | 8;
  readonly block: number;
  readonly shape: readonly number[];
}

export interface MatmulOptions<T extends Float, I extends readonly Operand[]> extends OutOption<T> {
  /** Is applied to each element of the product and those of `inputs`, before it is stored. */
  readonly epilogue?: (value: number, ...rest: [...ValuesOf<I>, Thread]) => number;
  /** They broadcast to the result. */
  readonly inputs?: readonly [...I];
}

export interface ConvOptions<T extends Float> extends OutOption<T> {
  readonly stride?: PerAxis;
  /** Zeros on both sides. */
  readonly padding?: PerAxis;
  readonly dilation?: PerAxis;
  readonly groups?: number;
  /** One number for each filter. */
  readonly bias?: GpuArray<Float>;
}

/** The matrix product, as NumPy's: vectors count as a row or a column, and batches broadcast. */
export function matmul<R extends Float, I extends readonly Operand[] = []>(
  a: GpuArray<Float>,
  b: GpuArray<Float> | Quantized,
  options: MatmulOptions<R, I> & TypeOption<R>,
): GpuArray<R>;
export function matmul<A extends Float, B extends Float = A, I extends readonly Operand[] = []>(
  a: GpuArray<A>,
  b: GpuArray<B> | Quantized,
  options?: MatmulOptions<NoInfer<Common<A, B> | Mixed<A, I>>, I>,
): GpuArray<Mixed<Common<A, B>, I>>;
export function matmul(
  a: GpuArray,
  b: GpuArray | Quantized,
  options: OutOption<ElementType> & { readonly epilogue?: unknown; readonly inputs?: unknown } = {},
  ...extra: []
): GpuArray {
  if (options?.inputs !== undefined && options.epilogue === undefined)
    throw wrongArgument("matmul: 'inputs' needs an epilogue", options.epilogue);
  const args =
    b instanceof GpuArray || !b?.scales
      ? [a, b]
      : [a, b.values, b.scales, b.bits, b.block, b.shape?.[0]];
  return call(operations.matmul, args, options, extra);
}

/** Rounds weights of [k, n] to 8 or 4 bits, with a scale for each `block` along k, by default 32. */
export function quantize(
  w: GpuArray<Float>,
  options: LabelOption & {
    readonly bits?: 4 | 8;
    readonly block?: number;
    readonly out?: Partial<Pick<Quantized, 'values' | 'scales'>>;
  } = {},
  ...extra: []
): Quantized {
  const arrays = call<Quantized>(operations.quantize, [w], options, extra);
  const { bits = operations.quantize.defaults.bits, block = operations.quantize.defaults.block } =
    options;
  return { ...arrays, bits, block, shape: w.shape };
}

/** As PyTorch's: `x` is [batch, channels, height, width], and `w` [filters, channels / groups, height, width]. */
export function conv2d<R extends Float>(
  x: GpuArray<Float>,
  w: GpuArray<Float>,
  options: ConvOptions<R> & TypeOption<R>,
): GpuArray<R>;
export function conv2d<X extends Float, W extends Float, B extends Float = Common<X, W>>(
  x: GpuArray<X>,
  w: GpuArray<W>,
  options?: ConvOptions<NoInfer<Common<X, W> | Common<X, B>>> & { readonly bias?: GpuArray<B> },
): GpuArray<Common<Common<X, W>, B>>;
export function conv2d(
  x: GpuArray,
  w: GpuArray,
  options: ConvOptions<Float> = {},
  ...extra: []
): GpuArray {
  return call(operations.conv2d, [x, w], options, extra);
}

export function softmax<T extends Float>(
  x: GpuArray<T>,
  options: OutOption<T> & AxisOption = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.softmax, [x], options, extra);
}

/** (x - mean) / √(variance + epsilon) × weight + bias, along an axis. By default epsilon is 1e-5. */
export function layerNorm<T extends Float>(
  x: GpuArray<T>,
  options: OutOption<T> &
    AxisOption & {
      readonly weight?: GpuArray<Float>;
      readonly bias?: GpuArray<Float>;
      readonly epsilon?: number;
    } = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.layerNorm, [x], options, extra);
}
