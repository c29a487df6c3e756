/// <reference lib="esnext.disposable" preserve="true" />
import type { Context } from './context.js';
import { type TypedArrayOf, toStorage, viewAs } from './data.js';
import { GridloomError, wrongArgument } from './error.js';
import type { ElementType } from './types.js';

/** A length, or the size of each axis. */
export type Shape = number | readonly number[];

/** @internal Leaves the sizes for C++ to check, and returns how many there are. */
export function passShape(context: Context, shape: Shape): number {
  const sizes = typeof shape === 'number' ? [shape] : shape;
  if (!Array.isArray(sizes) || sizes.findIndex((size) => typeof size !== 'number') >= 0) {
    throw wrongArgument('A shape must be a number or a list of numbers', shape);
  }
  const { numbers } = context.engine;
  numbers.set(sizes.slice(0, numbers.length));
  return sizes.length;
}

/** An array on the device, in row-major order. */
export class GpuArray<T extends ElementType = ElementType> {
  readonly type: T;
  readonly shape: readonly number[];
  /** The number of elements. A vector is one element. */
  readonly length: number;
  readonly #context: Context;
  #handle: number;

  /** @internal Takes the result of a C++ call that makes an array. */
  constructor(context: Context, type: T, handle: number) {
    this.#context = context;
    this.#handle = context.engine.check(handle);
    this.type = type;
    const { numbers } = context.engine;
    const shape: number[] = [];
    for (let axis = 1; axis <= (numbers[0] as number); axis++) shape.push(numbers[axis] as number);
    this.shape = shape;
    this.length = shape.reduce((product, size) => product * size, 1);
    context.forgotten.register(this, handle, this);
    context.scope?.add(this);
  }

  /** @internal */
  static contextOf(value: unknown, owner: string, name: string): Context {
    if (value instanceof GpuArray) return value.#context;
    throw wrongArgument(
      `${owner}: '${name}' must be an array from gpu.array() or gpu.zeros()`,
      value,
    );
  }

  /** @internal The handle of a live array of this device. */
  static handleOf(value: unknown, context: Context, owner: string, name: string): number {
    if (GpuArray.contextOf(value, owner, name) !== context) {
      throw new GridloomError(
        'argument',
        `${owner}: '${name}' belongs to another Gpu. Read it, and upload it to this one.`,
      );
    }
    context.checkAlive();
    const handle = (value as GpuArray).#handle;
    if (handle) return handle;
    throw new GridloomError(
      'disposed',
      `${owner}: '${name}' was disposed. Dispose of an array after its last use.`,
    );
  }

  /** The contents after all work queued so far. It rejects if any work behind them failed. */
  async read(): Promise<TypedArrayOf<T>> {
    const { engine, backend } = this.#context;
    const ticket = engine.wasm._beginRead(this.#own('read'));
    try {
      return viewAs(
        this.type,
        await backend.read(engine.numbers[0] as number, 4 * this.length * this.type.lanes),
      );
    } finally {
      if (!this.#context.isDestroyed) engine.check(engine.wasm._endRead(ticket));
    }
  }

  /** Replaces the elements from `offset` on, after all work queued so far. */
  write(data: ArrayLike<number>, offset = 0): void {
    const { engine, backend } = this.#context;
    const { lanes } = this.type;
    if (typeof offset !== 'number')
      throw wrongArgument('write needs a number as its offset', offset);
    const stored = toStorage(data, this.type);
    const buffer = engine.check(
      engine.wasm._beginWrite(this.#own('write'), offset, stored.length / lanes),
    );
    if (stored.length) backend.write(buffer, 4 * lanes * offset, stored);
  }

  /** A view of the same elements. The memory is freed with the last of its views. */
  reshape(shape: Shape): GpuArray<T> {
    const context = this.#context;
    const handle = context.engine.wasm._reshape(this.#own('reshape'), passShape(context, shape));
    return new GpuArray(context, this.type, handle);
  }

  /** Frees the array. Work that is already queued still runs. */
  dispose(): void {
    if (!this.#handle) return;
    this.#context.forgotten.unregister(this);
    this.#context.scope?.delete(this);
    this.#context.release(this.#handle);
    this.#handle = 0;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #own(method: string): number {
    return GpuArray.handleOf(this, this.#context, method, 'this array');
  }
}
