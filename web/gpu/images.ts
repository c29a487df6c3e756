// Pictures in and out. C++ converts the pixels; see src/library/pixels.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import type { Canvas, Image } from '../backends/canvas.js';
import { checkOptions, GridloomError, wrongArgument } from '../base/error.js';
import type { DataType } from '../base/types.js';
import { callOn, type OutOption } from '../calls/call.js';

export type Pixel = DataType<'u8', 4>;

/** The browser refuses pictures from other origins, closed frames and the like. */
function guarded<T>(owner: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    if (cause instanceof GridloomError) throw cause;
    const message = `${owner}: the browser refused (${(cause as Error).message}). Pass one that is open and of this origin.`;
    throw new GridloomError('argument', message, { cause });
  }
}

/** @internal */
export function fromImage(
  context: Context,
  image: Image,
  options: OutOption<Pixel>,
): GpuArray<Pixel> {
  const sizes = (image ?? {}) as unknown as Record<string, number>;
  const sizeOf = (axis: string) =>
    sizes[`video${axis}`] ??
    sizes[`natural${axis}`] ??
    sizes[`display${axis}`] ??
    sizes[axis.toLowerCase()];
  const [width, height] = [sizeOf('Width'), sizeOf('Height')];
  if (!width || !height)
    throw wrongArgument('gpu.fromImage needs an image, a canvas or a video that has loaded', image);

  const { engine, backend } = context;
  const transfer = guarded('gpu.fromImage', () =>
    backend.takeImage(image, width, height, engine.wasm._pitchFor(width)),
  );
  return backend.ask(transfer, () =>
    callOn(context, operations.fromImage, [[height, width]], options),
  );
}

export interface DrawOptions {
  /** The values that are shown as black and as white. By default 0 and 1, or 0 and 255 for u8. */
  readonly range?: readonly [low: number, high: number];
  /** Colours for one channel: a name, or an array of RGB or RGBA vectors at equal steps. */
  readonly colormap?: 'viridis' | 'inferno' | 'turbo' | 'coolwarm' | GpuArray;
}

/** @internal */
export function draw(
  context: Context,
  array: GpuArray,
  target: Canvas | GPUTexture,
  options: DrawOptions,
): void {
  const { engine, backend } = context;
  GpuArray.handleOf(array, context, 'gpu.draw', 'array');
  checkOptions('gpu.draw', options, ['range', 'colormap']);
  const [height = 0, width = 0] = array.shape;
  const pitch = engine.wasm._pitchFor(width);
  const isCanvas = typeof (target as Canvas)?.getContext === 'function';
  if (!isCanvas && typeof (target as GPUTexture)?.createView !== 'function')
    throw wrongArgument('gpu.draw needs a canvas or a GPUTexture', target);
  const transfer = (buffer: number) => {
    if (!isCanvas) return backend.copyTo(target as GPUTexture, width, height, pitch)(buffer, 0);
    // Setting a size clears the canvas, even if it is the same.
    if (target.width !== width || target.height !== height)
      Object.assign(target, { width, height });
    backend.showOn(target as Canvas, pitch)(buffer, 0);
  };
  const { range, colormap } = options;
  if (Array.isArray(colormap))
    throw wrongArgument('gpu.draw takes a colormap by name, or from gpu.array()', colormap);
  const colours = colormap instanceof GpuArray ? colormap : undefined;
  const args = [
    array,
    isCanvas,
    !isCanvas && (target as GPUTexture).format.startsWith('bgra'),
    colours,
  ];
  const show = () =>
    callOn<GpuArray>(context, operations.draw, args, colours ? { range } : options);
  guarded('gpu.draw', () => backend.ask(transfer, show)).dispose();
}
