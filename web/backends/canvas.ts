import { GridloomError } from '../base/error.js';

export type Image = GPUCopyExternalImageSource;
export type Canvas = HTMLCanvasElement | OffscreenCanvas;

interface Contexts {
  '2d': OffscreenCanvasRenderingContext2D;
  webgpu: GPUCanvasContext;
}

/** @internal */
export function contextOf<K extends keyof Contexts>(canvas: Canvas, kind: K): Contexts[K] {
  const context = (canvas as OffscreenCanvas).getContext(kind);
  if (context) return context as Contexts[K];
  throw new GridloomError(
    'argument',
    `gpu.draw needs the canvas's '${kind}' context, but it has another. Use a new canvas.`,
  );
}
