// A layer's weights as model files have them.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import { type GpuArray, passShape } from '../arrays/array.js';
import { DISPOSE } from '../base/dispose.js';
import { checkNoMore, checkOptions, wrongArgument } from '../base/error.js';
import { u16 } from '../base/types.js';
import { call, type Float, type OutOption, type Scalar } from '../calls/call.js';
import { bytesIn } from '../engine/data.js';
import { Gpu } from '../gpu/gpu.js';

export type WeightFormat = 'q8_0' | 'q4_0' | 'q4_k' | 'q5_k' | 'q6_k' | 'f32' | 'f16' | 'bf16';

/** What `quantized` gives. `matmul`, `take` and `dequantize` take it. */
export class Weights {
  readonly format: WeightFormat;
  readonly shape: readonly number[];
  /** @internal They are not private, so that `gpu.scope` finds them. */
  readonly parts: readonly GpuArray[];
  readonly #isTransposed: boolean;

  /** @internal */
  constructor(
    parts: readonly GpuArray[],
    format: WeightFormat,
    shape: readonly number[],
    isTransposed = false,
  ) {
    this.parts = parts;
    this.format = format;
    this.shape = Object.freeze(shape);
    this.#isTransposed = isTransposed;
  }

  /** @internal The last arguments of a call that takes weights. */
  get arguments(): unknown[] {
    const { shape } = this.#isTransposed ? this.transpose() : this;
    return [this.parts, this.format, shape, this.#isTransposed];
  }

  /** The same weights with their axes swapped. Disposing of either frees both. */
  transpose(...extra: []): Weights {
    checkNoMore('transpose', extra);
    return new Weights(this.parts, this.format, [...this.shape].reverse(), !this.#isTransposed);
  }

  dispose(): void {
    for (const part of this.parts) part.dispose();
  }

  [DISPOSE](): void {
    this.dispose();
  }
}

/** Uploads weights of [out, in] from the bytes that a GGUF or safetensors file has for them. They may be larger than an array can be. */
export function quantized(
  gpu: Gpu,
  bytes: ArrayBufferLike | ArrayBufferView,
  options: { readonly format: WeightFormat; readonly shape: readonly number[] },
  ...extra: []
): Weights {
  const context = Gpu.contextOf(gpu, 'quantized');
  checkNoMore('quantized', extra);
  checkOptions('quantized', options, ['format', 'shape']);
  const data = ArrayBuffer.isView(bytes) ? bytes : bytesIn(bytes);
  if (!data) throw wrongArgument('quantized needs an ArrayBuffer, or a view of one', bytes);
  const { format, shape } = options;
  const { engine } = context;
  const formats = operations.quantized.arguments[1]?.choices?.split(' ') as string[];
  const rank = passShape(context, shape, "quantized: 'shape'");
  const most = engine.check(
    engine.wasm._weightRowsInPart(formats.indexOf(format), rank, data.byteLength),
  );
  const [rows, depth] = shape as [number, number];
  const rowBytes = data.byteLength / rows || 0;
  return gpu.scope(() => {
    const parts = Array.from({ length: Math.ceil(rows / most) || 1 }, (_, i) => {
      const count = Math.min(most, rows - i * most);
      const own = new DataView(
        data.buffer,
        data.byteOffset + i * most * rowBytes,
        count * rowBytes,
      );
      const upload = () => gpu.array(own, { type: u16 });
      return gpu.scope(() =>
        call<GpuArray>(operations.quantized, [upload(), format, [count, depth]], {}),
      );
    });
    return new Weights(parts, format, [rows, depth]);
  });
}

/** The weights as an array, by default of f32. */
export function dequantize<T extends Float = Scalar<'f32'>>(
  w: Weights,
  options: OutOption<T> & { readonly type?: T } = {},
  ...extra: []
): GpuArray<T> {
  if (!(w instanceof Weights)) throw wrongArgument('dequantize needs what quantized() gives', w);
  return call(operations.dequantize, [w.parts[0], ...w.arguments], options, extra);
}
