import { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import { NumberInputs, type Replaceable } from '../arrays/inputs.js';
import { DISPOSE } from '../base/dispose.js';
import { checkNoMore, GridloomError, wrongArgument } from '../base/error.js';
import { type InputUse, putValue } from '../engine/values.js';
import { isPlainObject } from '../kernels/kernel.js';

/** What a recorded function is given by name, and each replay may replace. */
export type RecordingInputs<I = Record<string, unknown>> = {
  readonly [Name in keyof I]: GpuArray | number;
};

const MAX_INPUTS = 1024;

/** @internal */
export function checkInputs(inputs: unknown): void {
  if (!isPlainObject(inputs))
    throw wrongArgument('gpu.record takes its inputs as { name: array or number }', inputs);
  if (Object.keys(inputs).length > MAX_INPUTS)
    throw new GridloomError(
      'limit',
      `gpu.record takes at most ${MAX_INPUTS} inputs. Let the function use the others directly.`,
    );
  for (const [name, value] of Object.entries(inputs))
    if (typeof value !== 'number' && !(value instanceof GpuArray))
      throw wrongArgument(`gpu.record: the input '${name}' must be an array or a number`, value);
}

/** Work that was planned once, to be run any number of times. It keeps alive the arrays that it uses. */
export class Recording<R = unknown, I extends RecordingInputs<I> = RecordingInputs> {
  /** What the recorded function returned. Each replay fills its arrays anew. */
  readonly result: R;
  readonly #context: Context;
  /** By name: the place of each input array, and the values that each other name replaces. */
  readonly #arrays = new Map<string, number>();
  readonly #values = new Map<string, readonly Replaceable[]>();
  #handle = 0;

  /**
   * @internal Unless it `isOptimised`, it has the launches that `body` makes when it is called. If it
   * `runsOnce`, and at once, `body` may upload.
   */
  constructor(
    context: Context,
    body: (inputs: I) => R,
    inputs: I,
    { isOptimised = true, runsOnce = false } = {},
  ) {
    if (typeof body !== 'function') throw wrongArgument('gpu.record needs a function', body);
    const { engine } = context;
    context.checkAlive();
    this.#context = context;
    // If it cannot be planned, this scope disposes of its results too.
    this.result = context.inScope(() => {
      const result = this.#trace(body, inputs, runsOnce);
      this.#handle = engine.check(engine.wasm.endRecording(isOptimised));
      return result;
    });
    context.forgottenRecordings.register(this, this.#handle, this);
  }

  /**
   * Queues the work. For this once, `values` replaces the inputs of those names. Any other name
   * replaces each value that `gpu.run` was given under it.
   */
  replay(values?: Partial<I> & (object | Readonly<Record<string, unknown>>), ...extra: []): void {
    checkNoMore('replay', extra);
    const context = this.#context;
    const { engine, inputs } = context;
    const handle = this.handleIn(context);
    if (
      values !== undefined &&
      (typeof values !== 'object' || !values || values instanceof GpuArray)
    )
      throw wrongArgument('replay takes { name: value }', values);
    // Asking the engine overwrites its numbers, so that comes first.
    for (const name in values)
      if (!this.#arrays.has(name) && !this.#values.has(name)) this.#findValue(name);

    const { numbers } = engine;
    const uses: InputUse[] | undefined = inputs && [];
    let next = this.#arrays.size;
    numbers.fill(0, 0, next);
    for (const name in values) {
      const value = (values as Record<string, unknown>)[name];
      const array = this.#arrays.get(name);
      if (array !== undefined) numbers[array] = GpuArray.handleOf(value, context, 'replay', name);
      for (const { place, type } of this.#values.get(name) ?? []) {
        numbers[next] = place;
        next = putValue(numbers, next + 1, type, value, 'replay', name, uses);
      }
    }
    if (next > numbers.length)
      throw new GridloomError(
        'limit',
        `replay takes at most ${numbers.length} numbers. Pass large values in an array.`,
      );
    if (uses) inputs?.mark(uses);
    engine.check(engine.wasm._replay(handle, next));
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

  /** Calls the function with stand-ins for its inputs, and keeps only the arrays that it returns. */
  #trace(body: (inputs: I) => R, inputs: I, runsOnce: boolean): R {
    const context = this.#context;
    const { engine } = context;
    const numbers = new NumberInputs(engine);
    const standIn = (name: string, value: GpuArray | number) => {
      if (typeof value === 'number') return numbers.add(name, value);
      const handle = GpuArray.handleOf(value, context, 'gpu.record', name);
      this.#arrays.set(name, this.#arrays.size);
      return new GpuArray(context, value.type, engine.wasm.addArrayInput(name, handle));
    };
    engine.check(engine.wasm.beginRecording(runsOnce));
    context.inputs = numbers;
    try {
      return context.inScope(() => {
        const given = Object.entries(inputs as RecordingInputs).map(([name, value]) => [
          name,
          standIn(name, value),
        ]);
        const result = body(Object.fromEntries(given));
        if (result instanceof Promise)
          throw new GridloomError(
            'argument',
            'A recorded function cannot wait: it must not return a promise.',
          );
        numbers.checkAllUsed();
        return result;
      });
    } catch (error) {
      engine.wasm.cancelRecording();
      throw error;
    } finally {
      context.inputs = undefined;
      for (const [{ name }, values] of numbers.values) this.#values.set(name, values);
    }
  }

  #findValue(name: string): void {
    const { engine } = this.#context;
    const place = engine.check(engine.wasm.findValue(this.#handle, name)) - 1;
    this.#values.set(name, [{ place, type: engine.typeOf(engine.numbers[0] as number) }]);
  }
}

/** @internal The handle of a recording of the launches that `body` makes when it is called. */
export function recordAsItRuns(context: Context, body: () => unknown): number {
  return new Recording(context, () => void body(), {}, { isOptimised: false }).take();
}
