// Linear algebra, layers of neural networks, and Fourier transforms. All of them compute in f32.
import { GpuArray } from '../array.js';
import { checkNoMore, wrongArgument } from '../error.js';
import type { Thread } from '../language.js';
import type { ElementType } from '../types.js';
import { Call, type Float, type OutOption, type Scalar } from './call.js';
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

export interface Complex {
  readonly re: GpuArray<F32>;
  readonly im: GpuArray<F32>;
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
  checkNoMore('matmul', extra);
  const call = Call.on('matmul', a, options, ['epilogue', 'inputs', 'out', 'type']);
  const { epilogue, inputs } = options;
  if (inputs !== undefined && epilogue === undefined)
    throw wrongArgument("matmul: 'inputs' needs an epilogue", epilogue);
  const weights = b instanceof GpuArray || !b?.scales ? undefined : b;
  return call.result(
    call.wasm._callMatmul(
      call.array('a', a),
      call.array('b', weights?.values ?? b),
      call.optional('scales', weights?.scales),
      weights?.bits ?? 0,
      weights?.block ?? 0,
      weights?.shape?.[0] ?? 0,
      epilogue === undefined ? 0 : call.callback(epilogue),
      call.operands(inputs ?? []),
    ),
  );
}

/** Rounds weights of [k, n] to 8 or 4 bits, with a scale for each `block` along k, by default 32. */
export function quantize(
  w: GpuArray<Float>,
  options: {
    readonly bits?: 4 | 8;
    readonly block?: number;
    readonly out?: Partial<Pick<Quantized, 'values' | 'scales'>>;
  } = {},
  ...extra: []
): Quantized {
  checkNoMore('quantize', extra);
  const call = Call.on('quantize', w, options, ['bits', 'block', 'out'], ['values', 'scales']);
  const { bits = 8, block = 32 } = options;
  const arrays = call.result<Quantized>(
    call.wasm._callQuantize(
      call.array('w', w),
      call.number('bits', bits),
      call.number('block', block),
    ),
  );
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
  checkNoMore('conv2d', extra);
  const call = Call.on('conv2d', x, options, [
    'stride',
    'padding',
    'dilation',
    'groups',
    'bias',
    'out',
    'type',
  ]);
  const { stride = 1, padding = 0, dilation = 1, groups = 1, bias } = options;
  call.context.engine.numbers.set(
    Object.entries({ stride, padding, dilation }).flatMap(([name, value]) =>
      call.pair(name, typeof value === 'number' ? [value, value] : value),
    ),
  );
  return call.result(
    call.wasm._callConv2d(
      call.array('x', x),
      call.array('w', w),
      call.optional('bias', bias),
      call.number('groups', groups),
    ),
  );
}

/**
 * softmax(scale × q kᵀ) v, of [batch, heads, length, depth]. By default the scale is 1 / √depth. If it is
 * `causal`, query i sees the keys up to `offset` + i. Several heads of `q` may share one of `k` and `v`.
 */
export function attention<Q extends Float, K extends Float>(
  q: GpuArray<Q>,
  k: GpuArray<K>,
  v: GpuArray<K>,
  options: OutOption<NoInfer<Common<Q, K>>> & {
    readonly causal?: boolean;
    /** Where the first query stands, in all batches or in each. Needed unless there are as many queries as keys. */
    readonly offset?: number | GpuArray<Scalar<'i32'>>;
    readonly scale?: number;
  } = {},
  ...extra: []
): GpuArray<Common<Q, K>> {
  checkNoMore('attention', extra);
  const call = Call.on('attention', q, options, ['causal', 'offset', 'scale', 'out']);
  const { causal, offset, scale } = options;
  const isNumber = typeof offset === 'number';
  return call.result(
    call.wasm._callAttention(
      call.array('q', q),
      call.array('k', k),
      call.array('v', v),
      call.flag('causal', causal),
      +isNumber,
      isNumber ? offset : 0,
      isNumber ? 0 : call.optional('offset', offset),
      +(scale !== undefined),
      scale === undefined ? 0 : call.number('scale', scale),
    ),
  );
}

/** Along the last axis. */
export function softmax<T extends Float>(
  x: GpuArray<T>,
  options: OutOption<T> = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('softmax', extra);
  const call = Call.on('softmax', x, options, ['out']);
  return call.result(call.wasm._callSoftmax(call.array('x', x)));
}

/** (x - mean) / √(variance + epsilon) × weight + bias, along the last axis. By default epsilon is 1e-5. */
export function layerNorm<T extends Float>(
  x: GpuArray<T>,
  options: OutOption<T> & {
    readonly weight?: GpuArray<Float>;
    readonly bias?: GpuArray<Float>;
    readonly epsilon?: number;
  } = {},
  ...extra: []
): GpuArray<T> {
  checkNoMore('layerNorm', extra);
  const call = Call.on('layerNorm', x, options, ['weight', 'bias', 'epsilon', 'out']);
  const { weight, bias, epsilon = 1e-5 } = options;
  return call.result(
    call.wasm._callLayerNorm(
      call.array('x', x),
      call.optional('weight', weight),
      call.optional('bias', bias),
      call.number('epsilon', epsilon),
    ),
  );
}

type FftOptions = { readonly out?: Partial<Complex> };

function transform(name: string, re: unknown, im: unknown, options: FftOptions): Complex {
  const call = Call.on(name, re, options, ['out'], ['re', 'im']);
  return call.result(
    call.wasm._callFft(call.array('re', re), call.optional('im', im), +(name === 'ifft')),
  );
}

/** The discrete Fourier transform along the last axis, of any length, and not scaled. */
export function fft(
  re: GpuArray<F32>,
  im?: GpuArray<F32>,
  options: FftOptions = {},
  ...extra: []
): Complex {
  checkNoMore('fft', extra);
  return transform('fft', re, im, options);
}

/** The inverse of `fft`. */
export function ifft(
  re: GpuArray<F32>,
  im?: GpuArray<F32>,
  options: FftOptions = {},
  ...extra: []
): Complex {
  checkNoMore('ifft', extra);
  return transform('ifft', re, im, options);
}
