// Discrete Fourier transforms of any length. Only the inverses are scaled.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray } from '../arrays/array.js';
import { GridloomError } from '../base/error.js';
import { call, type LabelOption, type OutOption, type Scalar } from '../calls/call.js';

type F32 = Scalar<'f32'>;

export interface Complex {
  readonly re: GpuArray<F32>;
  readonly im: GpuArray<F32>;
}

interface AxesOption {
  /** By default the last. A list transforms along each, as for an image. */
  readonly axis?: number | readonly number[];
}

type FftOptions = LabelOption & AxesOption & { readonly out?: Partial<Complex> };

function partsOf(re: unknown, im: unknown): unknown[] {
  if ([re, im].some((part) => part?.constructor === Object))
    throw new GridloomError(
      'argument',
      'A Fourier transform takes re and im apart, before its options. For real numbers, pass undefined as im.',
    );
  return [re, im];
}

export function fft(
  re: GpuArray<F32>,
  im?: GpuArray<F32>,
  options: FftOptions = {},
  ...extra: []
): Complex {
  return call(operations.fft, partsOf(re, im), options, extra);
}

/** The inverse of `fft`. */
export function ifft(
  re: GpuArray<F32>,
  im?: GpuArray<F32>,
  options: FftOptions = {},
  ...extra: []
): Complex {
  return call(operations.ifft, partsOf(re, im), options, extra);
}

/** `fft` of real numbers, with only the first ⌊n / 2⌋ + 1 frequencies of the last of its axes. The rest mirror those. */
export function rfft(x: GpuArray<F32>, options: FftOptions = {}, ...extra: []): Complex {
  return call(operations.rfft, [x], options, extra);
}

/** The inverse of `rfft`. */
export function irfft(
  re: GpuArray<F32>,
  im?: GpuArray<F32>,
  options: OutOption<F32> &
    AxesOption & {
      /** That of the signal. By default it is even, 2 × (frequencies − 1). */
      readonly length?: number;
    } = {},
  ...extra: []
): GpuArray<F32> {
  return call(operations.irfft, partsOf(re, im), options, extra);
}
