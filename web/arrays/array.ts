import { NUMBERS_PER_ARRAY } from '../../build/wasm/bindings/constants.mjs';
import { WebGpu } from '../backends/webgpu.js';
import { DISPOSE } from '../base/dispose.js';
import { checkNoMore, checkOptions, GridloomError, wrongArgument } from '../base/error.js';
import { checkType, type ElementType, StructType } from '../base/types.js';
import {
  type Bytes,
  bytesIn,
  type DataOf,
  fixed,
  fromBytes,
  lengthOf,
  lengthOfBytes,
  type Nested,
  type TypedArrayOf,
  toBytes,
  unnest,
} from '../engine/data.js';
import type { Engine } from '../engine/engine.js';
import type { Context } from './context.js';

/** A length, or the size of each axis. */
export type Shape = number | readonly number[];

export interface SliceOptions {
  /** By default the first. It may count back from -1. */
  readonly axis?: number;
  /** By default 1. A negative one goes backwards from `begin`, which is then the last element by default. */
  readonly step?: number;
}

type FieldsOf<T> = T extends StructType<infer F> ? F : Record<string, ElementType>;

/** @internal Leaves the sizes for C++ to check, and returns how many there are. */
export function passShape(context: Context, shape: Shape, what = 'A shape'): number {
  const { numbers } = context.engine;
  const rank = Array.isArray(shape) ? shape.length : 1;
  for (let axis = 0; axis < rank; axis++) {
    const size = Array.isArray(shape) ? shape[axis] : shape;
    if (typeof size !== 'number')
      throw wrongArgument(`${what} must be a number or a list of numbers`, size);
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
    return fromBytes(this.#context.engine, this.type, await this.#read('read', extra));
  }

  /** The same as bytes, which `gpu.array` and `write` take back. It is the quickest way to read structs. */
  async readBytes(...extra: []): Promise<ArrayBuffer> {
    return this.#read('readBytes', extra);
  }

  /** Replaces the elements from `offset` on, after all work queued so far. Another array is copied on the device. */
  write(data: Nested<DataOf<T>> | Bytes | GpuArray<T>, offset?: number, ...extra: []): void;
  write(data: unknown, offset = 0, ...extra: []): void {
    checkNoMore('write', extra);
    if (typeof offset !== 'number')
      throw wrongArgument('write needs a number as its offset', offset);
    const context = this.#context;
    const { engine } = context;
    const handle = this.#own('write');
    if (data instanceof GpuArray) {
      engine.check(
        engine.wasm._writeFrom(handle, GpuArray.handleOf(data, context, 'write', 'data'), offset),
      );
      return;
    }
    const bytes = bytesIn(data);
    const [items] = unnest(bytes ?? data);
    if (bytes) context.write(handle, offset, lengthOfBytes(engine, bytes, this.type), fixed(bytes));
    else
      context.write(handle, offset, lengthOf(items, this.type), toBytes(engine, this.type, items));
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

  /** A view of the same elements. One size may be -1. The memory is freed with the last of its views. */
  reshape(shape: Shape, ...extra: []): GpuArray<T> {
    return this.#derive('reshape', extra, this.type, (wasm, own) =>
      wasm._reshape(own, passShape(this.#context, shape)),
    );
  }

  /** A view whose axis `i` is this array's `axes[i]`. By default they are reversed. */
  transpose(axes: readonly number[] = [], ...extra: []): GpuArray<T> {
    return this.#derive('transpose', extra, this.type, (wasm, own) =>
      wasm._transpose(own, passShape(this.#context, axes, 'The axes')),
    );
  }

  /** A view of part of an axis, with bounds as for `Array.prototype.slice`. */
  slice(begin?: number, end?: number, options: SliceOptions = {}, ...extra: []): GpuArray<T> {
    checkOptions('slice', options, ['axis', 'step']);
    const { axis = 0, step = 1 } = options;
    const numbers = [
      begin === undefined ? (step < 0 ? -1 : 0) : begin,
      end === undefined ? (step < 0 ? -Infinity : Infinity) : end,
      axis,
      step,
    ] as const;
    for (const number of numbers)
      if (typeof number !== 'number') throw wrongArgument('slice takes numbers', number);
    return this.#derive('slice', extra, this.type, (wasm, own) => wasm._slice(own, ...numbers));
  }

  /** A view that runs backwards along an axis, or several. By default along all. */
  flip(axis: number | readonly number[] = [...this.shape.keys()], ...extra: []): GpuArray<T> {
    return this.#derive('flip', extra, this.type, (wasm, own) =>
      wasm._flip(own, passShape(this.#context, axis, 'The axis')),
    );
  }

  /** A read-only view that repeats the array to fill a shape, as `map` does. */
  broadcastTo(shape: Shape, ...extra: []): GpuArray<T> {
    return this.#derive('broadcastTo', extra, this.type, (wasm, own) =>
      wasm._broadcast(own, passShape(this.#context, shape)),
    );
  }

  /** A view of the same bytes as another type. If that has another size, the last axis grows or shrinks. */
  view<U extends ElementType>(type: U, ...extra: []): GpuArray<U> {
    return this.#derive('view', extra, type, (wasm, own) =>
      wasm._reinterpret(own, this.#context.engine.codeOf(checkType('view', type))),
    );
  }

  /** A view of one field of each struct. */
  field<K extends keyof FieldsOf<T> & string>(
    name: K,
    ...extra: []
  ): GpuArray<FieldsOf<T>[K] & ElementType> {
    const entries = this.type instanceof StructType ? this.type.entries : [];
    const place = entries.findIndex(([own]) => own === name);
    const [, type] = entries[place] ?? [];
    if (!type)
      throw new GridloomError(
        'argument',
        `field: ${this.type} has no field '${String(name)}'. ${entries.length > 0 ? 'Check its spelling' : 'Only structs have fields'}.`,
      );
    return this.#derive('field', extra, type as FieldsOf<T>[K] & ElementType, (wasm, own) =>
      wasm._field(own, place),
    );
  }

  /** A copy that has its own memory, with the elements in a row. */
  contiguous(...extra: []): GpuArray<T> {
    return this.#derive('contiguous', extra, this.type, (wasm, own) => wasm._contiguous(own));
  }

  /** Frees the array. Work that is already queued still runs. */
  dispose(): void {
    if (this.#handle) this.#context.dispose(this, this.#handle);
    this.#handle = 0;
  }

  [DISPOSE](): void {
    this.dispose();
  }

  #read(method: string, extra: readonly unknown[]): Promise<ArrayBuffer> {
    checkNoMore(method, extra);
    return this.#context.read(
      this.#own(method),
      this.length * this.#context.engine.bytesOf(this.type),
    );
  }

  #derive<U extends ElementType>(
    method: string,
    extra: readonly unknown[],
    type: U,
    make: (wasm: Engine['wasm'], own: number) => number,
  ): GpuArray<U> {
    checkNoMore(method, extra);
    return new GpuArray(this.#context, type, make(this.#context.engine.wasm, this.#own(method)));
  }

  #own(method: string): number {
    return GpuArray.handleOf(this, this.#context, method, 'this array');
  }
}
