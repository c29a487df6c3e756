// What a Gpu, its arrays and its recordings share.
import type { Backend } from '../backends/backend.js';
import { GridloomError } from '../base/error.js';
import type { Engine } from '../engine/engine.js';
import type { NumberInputs } from './inputs.js';

/** An array, as far as scopes need to know it. */
interface Owned {
  dispose(): void;
}

export class Context {
  readonly engine: Engine;
  readonly backend: Backend;
  /** These free what was dropped without `dispose`. */
  readonly #forgotten = this.#collector(this.release);
  readonly forgottenRecordings = this.#collector(this.releaseRecording);
  /** Arrays of the current task. Most do not outlive it, and are spared the slow registry. */
  readonly #young = new Map<number, Owned>();
  #isAgeingDue = false;
  /** The arrays made in the innermost `gpu.scope`. */
  scope: Set<Owned> | undefined;
  /** Those of the function that is being recorded, if one is. */
  inputs: NumberInputs | undefined;
  isProfiling = false;
  /** Settles when the launches so far have printed their logs. */
  #printed: Promise<void> | undefined;

  constructor(engine: Engine, backend: Backend) {
    this.engine = engine;
    this.backend = backend;
  }

  get isDestroyed(): boolean {
    return this.backend.isDestroyed;
  }

  checkAlive(): void {
    if (this.backend.isDestroyed)
      throw new GridloomError('disposed', 'This Gpu was destroyed. Call init() for a new one.');
  }

  /** Takes charge of a new array. */
  track(array: Owned, handle: number): void {
    this.scope?.add(array);
    this.#young.set(handle, array);
    if (!this.#isAgeingDue) queueMicrotask(this.#age);
    this.#isAgeingDue = true;
  }

  dispose(array: Owned, handle: number): void {
    this.scope?.delete(array);
    if (!this.#young.delete(handle)) this.#forgotten.unregister(array);
    this.release(handle);
  }

  release(array: number): void {
    if (!this.isDestroyed) this.engine.wasm._releaseArray(array);
  }

  releaseRecording(recording: number): void {
    if (!this.isDestroyed) this.engine.wasm.releaseRecording(recording);
  }

  /** See `gpu.scope`. */
  inScope<R>(body: () => R): R {
    const outer = this.scope;
    const made = new Set<Owned>();
    this.scope = made;
    try {
      const result = body();
      if (result instanceof Promise)
        throw new GridloomError(
          'argument',
          'gpu.scope cannot wait, so read after it: its function must not return a promise.',
        );
      // A set visits what is added while it is walked, and each item once.
      const reached = new Set<unknown>([result]);
      for (const value of reached) {
        if (made.delete(value as Owned)) {
          outer?.add(value as Owned);
        } else if (typeof value === 'object' && value && !ArrayBuffer.isView(value)) {
          for (const item of value instanceof Map || value instanceof Set
            ? value.values()
            : Object.values(value))
            reached.add(item);
        }
      }
      return result;
    } finally {
      this.scope = outer;
      for (const array of made) array.dispose();
    }
  }

  write(array: number, offset: number, length: number, data: ArrayBufferView<ArrayBuffer>): void {
    const { engine, backend } = this;
    let bytes = data;
    const transfer = (buffer: number, at: number) => backend.write(buffer, at, bytes);
    backend.ask(transfer, () => engine.wasm._writeArray(array, offset, length));
    // The caller may change its data before the queue goes on.
    if (backend.isWaiting(transfer))
      bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  }

  /** The first bytes of an array, after all work queued so far. */
  async read(array: number, bytes: number): Promise<ArrayBuffer> {
    const { engine, backend } = this;
    const printed = this.#printed;
    let deliver!: (contents: Promise<ArrayBuffer>) => void;
    const contents = new Promise<ArrayBuffer>((resolve) => {
      deliver = resolve;
    });
    const ticket = backend.ask(
      (buffer) => deliver(backend.read(buffer, bytes)),
      () => engine.wasm._beginRead(array),
    );
    try {
      return await contents;
    } finally {
      if (printed) await printed;
      if (!this.isDestroyed) engine.check(engine.wasm._endRead(ticket));
    }
  }

  /** Prints a launch's log. If the launch failed, the reads of its results say why. */
  print(log: number, words: number): void {
    const { engine } = this;
    const { length } = engine.bytes;
    const reading = this.read(words, length).catch(() => new ArrayBuffer(length));
    this.release(words);
    this.#printed = reading.then((contents) => {
      engine.bytes.set(new Uint8Array(contents));
      for (const line of engine.wasm.endLog(log).split('\0').slice(0, -1)) console.log(line);
    });
  }

  /** Waits until all work queued so far has run and been reported. */
  async drain(): Promise<void> {
    const { engine, backend } = this;
    this.checkAlive();
    while (!engine.wasm._flush()) {
      await backend.reported();
      this.checkAlive();
    }
    const reported = backend.reported();
    try {
      await backend.idle();
    } finally {
      await reported;
    }
  }

  async sync(): Promise<void> {
    const printed = this.#printed;
    await this.drain();
    await printed;
    this.engine.check(this.engine.wasm._checkFailures());
  }

  readonly #age = (): void => {
    for (const [handle, array] of this.#young) this.#forgotten.register(array, handle, array);
    this.#young.clear();
    this.#isAgeingDue = false;
  };

  #collector(release: (handle: number) => void): FinalizationRegistry<number> {
    return new FinalizationRegistry((handle) => {
      this.backend.isCollecting = true;
      release.call(this, handle);
      this.backend.isCollecting = false;
    });
  }
}
