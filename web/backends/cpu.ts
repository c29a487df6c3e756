// What the back ends on the CPU share: their buffers are plain memory, and they draw through 2D canvases.
import { GridloomError } from '../base/error.js';
import { Backend, type Transfer } from './backend.js';
import { type Canvas, contextOf, type Image } from './canvas.js';

export abstract class Cpu extends Backend {
  /** The start of a buffer, after all submitted work. */
  protected abstract view(buffer: number, bytes: number): Uint8Array;

  takeImage(image: Image, _width: number, height: number, pitch: number): Transfer {
    const context = contextOf(new OffscreenCanvas(pitch, height), '2d');
    if (image instanceof ImageData) context.putImageData(image, 0, 0);
    else context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, pitch, height);
    return (buffer) => this.write(buffer, 0, data);
  }

  showOn(canvas: Canvas, pitch: number): Transfer {
    const context = contextOf(canvas, '2d');
    return (buffer) => {
      const rows = new Uint8ClampedArray(this.view(buffer, 4 * pitch * canvas.height));
      // ImageData is not premultiplied.
      for (let i = 0; i < rows.length; i += 4) {
        const alpha = rows[i + 3] as number;
        if (alpha === 255) continue;
        for (let at = i; at < i + 3; at++) rows[at] = (255 * (rows[at] as number)) / alpha;
      }
      context.putImageData(new ImageData(rows, pitch), 0, 0);
    };
  }

  copyTo(): never {
    throw new GridloomError(
      'unavailable',
      'The CPU cannot draw into a GPUTexture. Draw on a canvas.',
    );
  }

  async built(): Promise<void> {}
}
