// Pictures in and out. C++ converts the pixels; see src/library/pixels.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import type { Canvas, Image } from '../backends/canvas.js';
import { GridloomError, wrongArgument } from '../base/error.js';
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

/** @internal */
export function draw(context: Context, array: GpuArray, canvas: Canvas): void {
  const { engine, backend } = context;
  const handle = GpuArray.handleOf(array, context, 'gpu.draw', 'array');
  if (typeof canvas?.getContext !== 'function')
    throw wrongArgument('gpu.draw needs a canvas', canvas);
  const [height = 0, width = 0] = array.shape;
  const transfer = (buffer: number) => {
    // Setting a size clears the canvas, even if it is the same.
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    backend.showOn(canvas, engine.wasm._pitchFor(width))(buffer, 0);
  };
  guarded('gpu.draw', () => backend.ask(transfer, () => engine.wasm._drawArray(handle)));
}
