// The interpreter. Its buffers are addresses in wasm memory, and its batches run as they are submitted.
import { GridloomError } from '../base/error.js';
import { Backend, type Transfer } from './backend.js';
import { type Canvas, contextOf, type Image } from './canvas.js';

export class Cpu extends Backend {
  write(buffer: number, offset: number, data: ArrayBufferView<ArrayBuffer>): void {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    new Uint8Array(this.engine.memory).set(bytes, buffer + offset);
  }

  async read(buffer: number, bytes: number): Promise<ArrayBuffer> {
    return this.engine.memory.slice(buffer, buffer + bytes);
  }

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
      const rows = new Uint8ClampedArray(this.engine.memory, buffer, 4 * pitch * canvas.height);
      // ImageData is not premultiplied.
      const straight = rows.map((level, i) =>
        i % 4 === 3 ? level : (255 * level) / (rows[i | 3] as number),
      );
      context.putImageData(new ImageData(straight, pitch), 0, 0);
    };
  }

  copyTo(): never {
    throw new GridloomError(
      'unavailable',
      'The CPU cannot draw into a GPUTexture. Draw on a canvas.',
    );
  }

  async reported(): Promise<void> {}
  async built(): Promise<void> {}
  async idle(): Promise<void> {}
}
