// What a Gpu and its arrays share.
import type { GpuArray } from './array.js';
import type { Backend } from './backend.js';
import type { Engine } from './engine.js';
import { GridloomError } from './error.js';

export class Context {
  readonly engine: Engine;
  readonly backend: Backend;
  /** Frees the arrays that were dropped without `dispose`. */
  readonly forgotten: FinalizationRegistry<number>;
  /** The arrays made in the innermost `gpu.scope`. */
  scope: Set<GpuArray> | undefined;
  isDestroyed = false;

  constructor(engine: Engine, backend: Backend) {
    this.engine = engine;
    this.backend = backend;
    this.forgotten = new FinalizationRegistry((handle) => this.release(handle));
  }

  release(array: number): void {
    if (!this.isDestroyed) this.engine.wasm._releaseArray(array);
  }

  checkAlive(): void {
    if (this.isDestroyed)
      throw new GridloomError('disposed', 'This Gpu was destroyed. Call init() for a new one.');
  }
}
