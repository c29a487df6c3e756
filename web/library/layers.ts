// Layers of neural networks. All of them compute in f32.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray } from '../arrays/array.js';
import {
  type AxisOption,
  call,
  type Float,
  type Index,
  type OutOption,
  type Scalar,
} from '../calls/call.js';
import type { Operand } from './map.js';
import type { Common, EpilogueOptions, Mixed } from './products.js';
import type { TypeOption } from './reduce.js';

type PerAxis = number | readonly [height: number, width: number];
type Label = Scalar<'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64'>;

export interface NormOptions<T extends Float> extends OutOption<T>, AxisOption {
  /** One number for each place along the axis. */
  readonly weight?: GpuArray<Float>;
  /** By default 1e-5. */
  readonly epsilon?: number;
}

export interface RopeOptions<T extends Float> extends OutOption<T> {
  /** The position of the first row, in all batches or in each. By default 0. */
  readonly offset?: number | GpuArray<Index>;
  /** Pair j turns by base ** (-2j / depth) radians for each position. By default 10,000. */
  readonly base?: number;
  /** In place of `base`, the radians of each pair. */
  readonly frequencies?: GpuArray<Float | Scalar<'f64'>>;
  /** Pairs are neighbours, as in GGUF's Llama. By default they lie half a row apart, as in Hugging Face's. */
  readonly interleaved?: boolean;
}

export interface SampleOptions extends OutOption<Index>, AxisOption {
  /** Divides the logits. By default 1. With 0, the result is that of `argmax`. */
  readonly temperature?: number;
  /** Keeps only so many of the likeliest tokens, and those that tie with the last. */
  readonly topK?: number;
  /** Of those, keeps the likeliest that together have this probability. */
  readonly topP?: number;
  /** A whole number of up to 64 bits. By default a random one, which each replay draws anew. */
  readonly seed?: number | bigint;
}

export interface CrossEntropyOptions extends OutOption<Scalar<'f32'>>, AxisOption {
  /** By default the mean. With 'none', there is a loss for each label. */
  readonly reduction?: 'mean' | 'sum' | 'none';
  /** The label of rows that do not count. By default -100. */
  readonly ignoreIndex?: number;
}

export interface ConvOptions<T extends Float, I extends readonly Operand[] = []>
  extends OutOption<T>,
    EpilogueOptions<I> {
  readonly stride?: PerAxis;
  /** Zeros on both sides. */
  readonly padding?: PerAxis;
  readonly dilation?: PerAxis;
  readonly groups?: number;
  /** One number for each filter. It is added before the epilogue. */
  readonly bias?: GpuArray<Float>;
}

export interface ConvTransposeOptions<T extends Float, I extends readonly Operand[] = []>
  extends ConvOptions<T, I> {
  /** Is cut from both sides of the result. */
  readonly padding?: PerAxis;
  /** More rows at the bottom of the result, and columns at its right. */
  readonly outputPadding?: PerAxis;
}

export interface PoolOptions<T extends Float> extends OutOption<T> {
  /** By default the size of the window. */
  readonly stride?: PerAxis;
  /** On both sides, and at most half the window. */
  readonly padding?: PerAxis;
}

export function softmax<T extends Float>(
  x: GpuArray<T>,
  options: OutOption<T> & AxisOption = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.softmax, [x], options, extra);
}

/** The logarithm of `softmax`, which stays finite where that rounds to 0. */
export function logSoftmax<T extends Float>(
  x: GpuArray<T>,
  options: OutOption<T> & AxisOption = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.logSoftmax, [x], options, extra);
}

/** (x - mean) / √(variance + epsilon) × weight + bias, along an axis. */
export function layerNorm<T extends Float>(
  x: GpuArray<T>,
  options: NormOptions<T> & { readonly bias?: GpuArray<Float> } = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.layerNorm, [x], options, extra);
}

/** x / √(mean(x²) + epsilon) × weight, along an axis. */
export function rmsNorm<T extends Float>(
  x: GpuArray<T>,
  options: NormOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.rmsNorm, [x], options, extra);
}

/** Rotary position embedding of [..., length, depth]. Row i has the position `offset` + i. */
export function rope<T extends Float>(
  x: GpuArray<T>,
  options: RopeOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.rope, [x], options, extra);
}

/** Draws a place along the axis, with the probabilities of `softmax`. A row with NaN, Infinity or only -Infinity rejects the read. */
export function sample(
  logits: GpuArray<Float>,
  options: SampleOptions = {},
  ...extra: []
): GpuArray<Index> {
  return call(operations.sample, [logits], options, extra);
}

/** The mean of -logSoftmax(logits) at the labels, whose shape lacks the axis. A label out of range rejects the read. */
export function crossEntropy(
  logits: GpuArray<Float>,
  labels: GpuArray<Label>,
  options: CrossEntropyOptions = {},
  ...extra: []
): GpuArray<Scalar<'f32'>> {
  return call(operations.crossEntropy, [logits, labels], options, extra);
}

/** As PyTorch's: `x` is [batch, channels, height, width], and `w` [filters, channels / groups, height, width]. */
export function conv2d<R extends Float, I extends readonly Operand[] = []>(
  x: GpuArray<Float>,
  w: GpuArray<Float>,
  options: ConvOptions<R, I> & TypeOption<R>,
): GpuArray<R>;
export function conv2d<
  X extends Float,
  W extends Float,
  B extends Float = Common<X, W>,
  I extends readonly Operand[] = [],
>(
  x: GpuArray<X>,
  w: GpuArray<W>,
  options?: ConvOptions<NoInfer<Common<X, W> | Common<X, B> | Mixed<X, I>>, I> & {
    readonly bias?: GpuArray<B>;
  },
): GpuArray<Mixed<Common<Common<X, W>, B>, I>>;
export function conv2d(x: GpuArray, w: GpuArray, options: object = {}, ...extra: []): GpuArray {
  return call(operations.conv2d, [x, w], options, extra);
}

/** As PyTorch's: `x` is [batch, channels, height, width], and `w` [channels, filters / groups, height, width]. */
export function convTranspose2d<R extends Float, I extends readonly Operand[] = []>(
  x: GpuArray<Float>,
  w: GpuArray<Float>,
  options: ConvTransposeOptions<R, I> & TypeOption<R>,
): GpuArray<R>;
export function convTranspose2d<
  X extends Float,
  W extends Float,
  B extends Float = Common<X, W>,
  I extends readonly Operand[] = [],
>(
  x: GpuArray<X>,
  w: GpuArray<W>,
  options?: ConvTransposeOptions<NoInfer<Common<X, W> | Common<X, B> | Mixed<X, I>>, I> & {
    readonly bias?: GpuArray<B>;
  },
): GpuArray<Mixed<Common<Common<X, W>, B>, I>>;
export function convTranspose2d(
  x: GpuArray,
  w: GpuArray,
  options: object = {},
  ...extra: []
): GpuArray {
  return call(operations.convTranspose2d, [x, w], options, extra);
}

/** The largest in each window of [..., height, width]. NaN wins, and padding never does. */
export function maxPool2d<T extends Float>(
  x: GpuArray<T>,
  size: PerAxis,
  options: PoolOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.maxPool2d, [x, size], options, extra);
}

/** The mean of each window of [..., height, width]. Padding counts as zeros. */
export function avgPool2d<T extends Float>(
  x: GpuArray<T>,
  size: PerAxis,
  options: PoolOptions<T> = {},
  ...extra: []
): GpuArray<T> {
  return call(operations.avgPool2d, [x, size], options, extra);
}
