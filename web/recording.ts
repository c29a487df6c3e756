import type { Context } from './context.js';
import { DISPOSE } from './dispose.js';
import { checkNoMore, GridloomError, wrongArgument } from './error.js';
import type { Kernel } from './kernel.js';
import type { DataType } from './types.js';
import { putValue } from './values.js';

/** Launches that were checked and bound once, to be run any number of times. It keeps their arrays alive. */
export class Recording<R = unknown> {
  /** What the recorded function returned. Each replay fills its arrays anew. */
  readonly result: R;
  readonly #context: Context;
  readonly #types = new Map<string, DataType>();
  readonly #kernels = new Set<Kernel>();
  readonly #places = new Map<string, number>();
  #handle: number;

  /** @internal */
  constructor(context: Context, body: () => R) {
    if (typeof body !== 'function') throw wrongArgument('gpu.record needs a function', body);
    const { engine } = context;
    context.checkAlive();
    this.#context = context;
    engine.check(engine.wasm.beginRecording());
    context.recorded = this.#kernels;
    try {
      this.result = body();
      if (this.result instanceof Promise)
        throw new GridloomError(
          'argument',
          'A recorded function cannot wait: it must not return a promise.',
        );
    } catch (error) {
      engine.wasm.releaseRecording(engine.wasm.endRecording());
      throw error;
    } finally {
      context.recorded = undefined;
    }
    for (const { passed, valueTypes } of this.#kernels)
      for (const [i, type] of valueTypes.entries())
        if (type) this.#types.set(passed[i] as string, type);
    this.#handle = engine.wasm.endRecording();
    context.forgottenRecordings.register(this, this.#handle, this);
  }

  /** Queues the launches. `values` replaces, for this once, every launch value of those names. */
  replay(values?: Readonly<Record<string, unknown>>, ...extra: []): void {
    checkNoMore('replay', extra);
    const { engine } = this.#context;
    const handle = this.handleIn(this.#context);
    if (values !== undefined && (typeof values !== 'object' || !values))
      throw wrongArgument('replay takes { name: value }', values);
    let next = 0;
    for (const name in values) {
      if (!this.#places.has(name))
        this.#places.set(name, engine.check(engine.wasm.findValue(handle, name)) - 1);
      const { numbers } = engine;
      numbers[next] = this.#places.get(name) as number;
      next = putValue(
        numbers,
        next + 1,
        this.#types.get(name) as DataType,
        values[name],
        'replay',
        name,
      );
    }
    engine.check(engine.wasm.replay(handle, next));
    const { recorded } = this.#context;
    if (recorded) for (const kernel of this.#kernels) recorded.add(kernel);
  }

  /** Lets go of its arrays. A forgotten recording does so after garbage collection. */
  dispose(): void {
    if (this.#handle) this.#context.releaseRecording(this.take());
  }

  [DISPOSE](): void {
    this.dispose();
  }

  /** @internal */
  handleIn(context: Context): number {
    context.checkAlive();
    if (context !== this.#context)
      throw new GridloomError(
        'argument',
        'This recording belongs to another Gpu. Record it on this one.',
      );
    if (this.#handle) return this.#handle;
    throw new GridloomError(
      'disposed',
      'This recording was disposed. Dispose of it after its last replay.',
    );
  }

  /** @internal Hands the handle over to the caller. */
  take(): number {
    const handle = this.#handle;
    this.#context.forgottenRecordings.unregister(this);
    this.#handle = 0;
    return handle;
  }
}
