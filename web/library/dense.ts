// Matrix products. They compute in f32.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import { GridloomError, wrongArgument } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import { call, type Float, type LabelOption, type OutOption, type Scalar } from '../calls/call.js';
import type { Operand } from './map.js';
import type { Common, EpilogueOptions, Mixed } from './products.js';
import type { TypeOption } from './reduce.js';
import { Weights } from './weights.js';

type F32 = Scalar<'f32'>;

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

export interface MatmulOptions<T extends Float, I extends readonly Operand[]>
  extends OutOption<T>,
    EpilogueOptions<I> {}

/** The matrix product, as NumPy's: vectors count as a row or a column, and batches broadcast. */
export function matmul<R extends Float, I extends readonly Operand[] = []>(
  a: GpuArray<Float>,
  b: GpuArray<Float> | Quantized | Weights,
  options: MatmulOptions<R, I> & TypeOption<R>,
): GpuArray<R>;
export function matmul<A extends Float, B extends Float = A, I extends readonly Operand[] = []>(
  a: GpuArray<A>,
  b: GpuArray<B> | Quantized | Weights,
  options?: MatmulOptions<NoInfer<Common<A, B> | Mixed<A, I>>, I>,
): GpuArray<Mixed<Common<A, B>, I>>;
export function matmul(
  a: GpuArray,
  b: GpuArray | Quantized | Weights,
  options: OutOption<ElementType> & { readonly epilogue?: unknown; readonly inputs?: unknown } = {},
  ...extra: []
): GpuArray {
  if (options?.inputs !== undefined && options.epilogue === undefined)
    throw wrongArgument("matmul: 'inputs' needs an epilogue", options.epilogue);
  if (a instanceof Weights)
    throw new GridloomError(
      'argument',
      'matmul takes quantised weights only on its right. Write matmul(x, w.transpose()).',
    );
  const args = b instanceof Weights ? [a, b.parts[0], ...b.arguments] : [a, b];
  if (!(b instanceof GpuArray || b instanceof Weights) && b?.scales)
    args.splice(1, 1, b.values, ...new Array(4), b.scales, b.bits, b.block, b.shape?.[0]);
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
