// The interpreter. Its buffers are addresses in the engine's memory, and its batches run as they are submitted.
import { Cpu } from './cpu.js';

export class Interpreter extends Cpu {
  protected view(buffer: number, bytes: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.engine.memory, buffer, bytes);
  }

  write(buffer: number, offset: number, data: ArrayBufferView<ArrayBuffer>): void {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    this.view(buffer + offset, bytes.length).set(bytes);
  }

  async read(buffer: number, bytes: number): Promise<ArrayBuffer> {
    return this.view(buffer, bytes).slice().buffer;
  }

  async reported(): Promise<void> {}
  async idle(): Promise<void> {}
}
