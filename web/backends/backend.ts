// The part of a device that moves bytes and waits. C++ drives the rest.
import { Chore } from '../../build/wasm/bindings/constants.mjs';
import { GridloomError } from '../base/error.js';
import type { Finding } from '../base/findings.js';
import type { Engine } from '../engine/engine.js';
import type { Canvas, Image } from './canvas.js';

/** Is handed a buffer, and the offset in bytes that is meant. */
export type Transfer = (buffer: number, offset: number) => void;

const IDLE_MS = 2000;

export const destroyed = (): GridloomError =>
  new GridloomError('disposed', 'gpu.destroy() was called before the work ended. Await it first.');

export abstract class Backend {
  protected readonly engine: Engine;
  /** Is called when a search has work to do. */
  onTune = (): void => {};
  isDestroyed = false;
  /** Whether what is being released was forgotten, and not disposed of. */
  isCollecting = false;
  readonly #transfers: Transfer[] = [];
  #thrown: unknown;
  #isEndDue = false;
  #trimTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
    engine.wasm.host = this;
  }

  /** It may go on to the end of the last word. */
  abstract write(buffer: number, offset: number, data: ArrayBufferView<ArrayBuffer>): void;
  /** Copies out the start of a readback buffer, once C++ has heard how all earlier work ended. */
  abstract read(buffer: number, bytes: number): Promise<ArrayBuffer>;
  /** Gives a transfer that writes the image as rows of `pitch` pixels. */
  abstract takeImage(image: Image, width: number, height: number, pitch: number): Transfer;
  /** Gives a transfer that shows such rows. */
  abstract showOn(canvas: Canvas, pitch: number): Transfer;
  abstract copyTo(texture: GPUTexture, width: number, height: number, pitch: number): Transfer;
  /** Settles when C++ has heard of all that it has asked for, except pipelines that no work has used. */
  abstract reported(): Promise<void>;
  abstract built(): Promise<unknown>;
  /** Waits for all submitted work. It rejects if the device is gone. */
  abstract idle(): Promise<void>;

  /** Only the checker has this. */
  takeFindings: (() => Finding[]) | undefined;

  destroy(): void {
    this.isDestroyed = true;
    clearTimeout(this.#trimTimer);
  }

  /** Has `request` ask C++ for a transfer, which comes at once unless the queue is held. */
  ask<T>(transfer: Transfer, request: () => T): T {
    this.#transfers.push(transfer);
    let result: T | undefined;
    try {
      result = this.engine.check(request());
    } catch (error) {
      if (this.isWaiting(transfer)) this.#transfers.pop();
      this.#thrown ??= error;
    }
    const thrown = this.#thrown;
    this.#thrown = undefined;
    if (thrown) throw thrown;
    return result as T;
  }

  isWaiting(transfer: Transfer): boolean {
    return this.#transfers.at(-1) === transfer;
  }

  protected reportResource(handle: number, error: GridloomError | undefined): void {
    if (this.isDestroyed) return;
    if (error) this.engine.wasm.resourceFailed(handle, error.code, error.message);
    else this.engine.wasm._resourceMade(handle);
  }

  // Called by C++

  transfer(buffer: number, offset: number): void {
    try {
      this.#transfers.shift()?.(buffer >>> 0, offset);
    } catch (error) {
      // It must not pass through C++.
      this.#thrown = error;
    }
  }

  schedule(chore: number): void {
    if (chore === Chore.EndTask) {
      if (!this.#isEndDue) queueMicrotask(this.#endTask);
      this.#isEndDue = true;
    } else if (chore === Chore.TrimIdle) {
      this.#trimTimer = setTimeout(this.#trim, IDLE_MS);
      // In Node it must not keep the process alive.
      (this.#trimTimer as { unref?: () => void }).unref?.();
    } else {
      this.onTune();
    }
  }

  readonly #endTask = (): void => {
    this.#isEndDue = false;
    if (!this.isDestroyed) this.engine.wasm._endTask();
  };

  readonly #trim = async (): Promise<void> => {
    // To destroy a buffer would cut short the wait for pipelines that are being built.
    await this.reported();
    if (!this.isDestroyed) this.engine.wasm._trimIdle();
  };
}
