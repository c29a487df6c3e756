// Turns the user's data into the typed array that an element type is stored as.
import { GridloomError, wrongArgument } from './error.js';
import { type ElementType, f32, i32, u32 } from './types.js';

const STORAGE = { f32: Float32Array, i32: Int32Array, u32: Uint32Array };

export type TypedArrayOf<T extends ElementType> = {
  f32: Float32Array<ArrayBuffer>;
  i32: Int32Array<ArrayBuffer>;
  u32: Uint32Array<ArrayBuffer>;
}[T['scalar']];

/** @internal */
export function viewAs<T extends ElementType>(type: T, bytes: ArrayBuffer): TypedArrayOf<T> {
  return new STORAGE[type.scalar](bytes) as TypedArrayOf<T>;
}

/** @internal The type for data that comes without one. */
export function defaultTypeOf(data: unknown): ElementType {
  if (data instanceof Int32Array) return i32;
  if (data instanceof Uint32Array) return u32;
  if (data instanceof Float32Array || data instanceof Float64Array || Array.isArray(data))
    return f32;
  throw wrongArgument(
    'Without a { type }, data must be a Float32Array, Int32Array, Uint32Array or a list of numbers',
    data,
  );
}

/** @internal Converts by value. An integer type takes only the numbers that it can hold. */
export function toStorage(
  data: ArrayLike<number>,
  type: ElementType,
): ArrayBufferView<ArrayBuffer> & ArrayLike<number> {
  const Storage = STORAGE[type.scalar];
  const isList = Array.isArray(data) || (ArrayBuffer.isView(data) && 'length' in data);
  if (!isList) throw wrongArgument('Data must be a typed array or a list of numbers', data);
  if (data.length % type.lanes !== 0) {
    throw new GridloomError(
      'argument',
      `${data.length} numbers do not make whole elements of ${type}. Pass a multiple of ${type.lanes}.`,
    );
  }
  if (data instanceof Storage) return data as TypedArrayOf<ElementType>;
  const stored = new Storage(data.length);
  for (let i = 0; i < data.length; i++) {
    const value = data[i];
    if (typeof value !== 'number')
      throw wrongArgument(
        `Data must be flat, with its { shape } given apart: item ${i} must be a number`,
        value,
      );
    stored[i] = value;
    if (Storage !== Float32Array && stored[i] !== value)
      throw wrongArgument(`Item ${i} must be a whole number that fits ${type.scalar}`, value);
  }
  return stored;
}
