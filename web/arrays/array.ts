import { NUMBERS_PER_ARRAY } from '../../build/wasm/bindings/constants.mjs';
import { WebGpu } from '../backends/webgpu.js';
import { DISPOSE } from '../base/dispose.js';
import { checkNoMore, GridloomError, wrongArgument } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import { type DataOf, fromBytes, lengthOf, type TypedArrayOf, toBytes } from '../engine/data.js';
import type { Context } from './context.js';

/** A length, or the size of each axis. */
export type Shape = number | readonly number[];

/** @internal Leaves the sizes for C++ to check, and returns how many there are. */
export function passShape(context: Context, shape: Shape, what = 'A shape'): number {
  const { numbers } = context.engine;
  const rank = Array.isArray(shape) ? shape.length : 1;
  for (let axis = 0; axis < rank; axis++) {
    const size = Array.isArray(shape) ? shape[axis] : shape;
    if (typeof size !== 'number')
      throw wrongArgument(`${what} must be a number or a list of numbers`, shape);
    numbers[axis] = size;
  }
  return rank;
}

/** An array on the device, or a view of one. Its elements are counted in row-major order. */
export class GpuArray<out T extends ElementType = ElementType> {
  readonly type: T;
  readonly shape: readonly number[];
  /** The number of elements. A vector is one element. */
  readonly length: number;
  readonly #context: Context;
  #handle: number;

  /** @internal Takes the result of a C++ call that makes an array, or the one at that `place` among several. */
  constructor(context: Context, type: T, handle: number, place = 0) {
    this.#context = context;
    this.#handle = context.engine.check(handle);
    this.type = type;
    const { numbers } = context.engine;
    const rankAt = place * NUMBERS_PER_ARRAY + 2;
    const shape = new Array<number>(numbers[rankAt] as number);
    let length = 1;
    for (let axis = 0; axis < shape.length; axis++)
      length *= shape[axis] = numbers[rankAt + 1 + axis] as number;
    this.shape = shape;
    this.length = length;
    context.track(this, handle);
  }

  /** @internal */
  static contextOf(value: unknown, owner: string, name?: string): Context {
    if (value instanceof GpuArray) return value.#context;
    const which = name ? `'${name}'` : 'its first operand';
    throw wrongArgument(
      `${owner}: ${which} must be an array from gpu.array() or gpu.zeros()`,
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
  async read(...extra: []): Promise<TypedArrayOf<T>> {
    checkNoMore('read', extra);
    const { engine } = this.#context;
    const bytes = await this.#context.read(
      this.#own('read'),
      this.length * engine.bytesOf(this.type),
    );
    return fromBytes(engine, this.type, bytes);
  }

  /** Replaces the elements from `offset` on, after all work queued so far. */
  write(data: DataOf<T>, offset = 0, ...extra: []): void {
    checkNoMore('write', extra);
    if (typeof offset !== 'number')
      throw wrongArgument('write needs a number as its offset', offset);
    const handle = this.#own('write');
    const length = lengthOf(data, this.type);
    this.#context.write(handle, offset, length, toBytes(this.#context.engine, this.type, data));
  }

  /**
   * The buffer, for passes of your own. From now on work on this array is submitted as it is queued,
   * so your submits keep their order with it. Disposing of the last view destroys it.
   */
  get buffer(): GPUBuffer {
    const { engine, backend } = this.#context;
    const array = this.#own('buffer');
    if (!(backend instanceof WebGpu))
      throw new GridloomError('unavailable', 'An array on the CPU has no GPUBuffer. Read it.');
    const handle = engine.check(engine.wasm._expose(array));
    const buffer = backend.bufferOf(handle);
    backend.handleOf(buffer, handle);
    return buffer;
  }

  /** Where in its buffer the first element is. */
  get byteOffset(): number {
    return this.#context.engine.wasm._byteOffsetOf(this.#own('byteOffset'));
  }

  /** @internal The same array, which is disposed of apart from this one and outside any scope. */
  alias(): GpuArray<T> {
    const context = this.#context;
    const alias = new GpuArray(context, this.type, context.engine.wasm._alias(this.#own('alias')));
    context.scope?.delete(alias);
    return alias;
  }

  /** A view of the same elements. The memory is freed with the last of its views. */
  reshape(shape: Shape, ...extra: []): GpuArray<T> {
    checkNoMore('reshape', extra);
    const context = this.#context;
    const handle = context.engine.wasm._reshape(this.#own('reshape'), passShape(context, shape));
    return new GpuArray(context, this.type, handle);
  }

  /** A view whose axis `i` is this array's `axes[i]`. By default they are reversed. */
  transpose(axes: readonly number[] = [], ...extra: []): GpuArray<T> {
    checkNoMore('transpose', extra);
    const context = this.#context;
    const handle = context.engine.wasm._transpose(
      this.#own('transpose'),
      passShape(context, axes, 'The axes'),
    );
    return new GpuArray(context, this.type, handle);
  }

  /** A view of part of the first axis, with bounds as for `Array.prototype.slice`. */
  slice(begin = 0, end = Infinity, ...extra: []): GpuArray<T> {
    checkNoMore('slice', extra);
    for (const bound of [begin, end])
      if (typeof bound !== 'number') throw wrongArgument('slice takes numbers', bound);
    const context = this.#context;
    return new GpuArray(
      context,
      this.type,
      context.engine.wasm._slice(this.#own('slice'), begin, end),
    );
  }

  /** A copy that has its own memory, with the elements in a row. */
  contiguous(...extra: []): GpuArray<T> {
    checkNoMore('contiguous', extra);
    const context = this.#context;
    return new GpuArray(
      context,
      this.type,
      context.engine.wasm._contiguous(this.#own('contiguous')),
    );
  }

  /** Frees the array. Work that is already queued still runs. */
  dispose(): void {
    if (this.#handle) this.#context.dispose(this, this.#handle);
    this.#handle = 0;
  }

  [DISPOSE](): void {
    this.dispose();
  }

  #own(method: string): number {
    return GpuArray.handleOf(this, this.#context, method, 'this array');
  }
}
