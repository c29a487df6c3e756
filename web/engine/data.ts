// Between the user's data and the bytes of an array. C++ lays out what no typed array holds.

import { MAX_RANK } from '../../build/wasm/bindings/constants.mjs';
import { GridloomError, wrongArgument } from '../base/error.js';
import { DataType, MatType, type ScalarName, StructType } from '../base/types.js';
import type { Engine } from './engine.js';
import { putValue, takerOf } from './values.js';

interface TypedArrays {
  f32: Float32Array<ArrayBuffer>;
  f64: Float64Array<ArrayBuffer>;
  f16: Float32Array<ArrayBuffer>;
  bf16: Float32Array<ArrayBuffer>;
  i8: Int8Array<ArrayBuffer>;
  u8: Uint8Array<ArrayBuffer>;
  bool: Uint8Array<ArrayBuffer>;
  i16: Int16Array<ArrayBuffer>;
  u16: Uint16Array<ArrayBuffer>;
  i32: Int32Array<ArrayBuffer>;
  u32: Uint32Array<ArrayBuffer>;
  i64: BigInt64Array<ArrayBuffer>;
  u64: BigUint64Array<ArrayBuffer>;
}

// The classes whose bytes are those of a type. The first that fits data gives its default type.
const STORAGE = {
  Float32Array: 'f32',
  Float16Array: 'f16',
  Int8Array: 'i8',
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8',
  Int16Array: 'i16',
  Uint16Array: 'u16',
  Int32Array: 'i32',
  Uint32Array: 'u32',
  BigInt64Array: 'i64',
  BigUint64Array: 'u64',
} as const;

const HOST = {
  ...{ f32: Float32Array, f64: Float64Array, f16: Float32Array, bf16: Float32Array },
  ...{ i8: Int8Array, u8: Uint8Array, bool: Uint8Array, i16: Int16Array, u16: Uint16Array },
  ...{ i32: Int32Array, u32: Uint32Array, i64: BigInt64Array, u64: BigUint64Array },
};

type LaneOf<T extends DataType> = T['scalar'] extends 'bool'
  ? boolean
  : T['scalar'] extends 'i64' | 'u64'
    ? bigint
    : number;

/** A value of type `T` outside kernels. */
export type HostValue<T extends DataType> =
  T extends StructType<infer F>
    ? { -readonly [K in keyof F]: HostValue<F[K]> }
    : T['lanes'] extends 1
      ? LaneOf<T>
      : LaneOf<T>[];

/** What may be passed for one. */
export type GivenValue<T extends DataType> =
  T extends StructType<infer F>
    ? { readonly [K in keyof F]: GivenValue<F[K]> }
    : T['lanes'] extends 1
      ? GivenLane<T>
      : ArrayLike<GivenLane<T>> | (T extends MatType ? readonly ArrayLike<number>[] : never);

type GivenLane<T extends DataType> = LaneOf<T> extends bigint ? bigint | number : LaneOf<T>;

/** The data for an array: objects for structs, and otherwise the lanes side by side. */
export type DataOf<T extends DataType> = ArrayLike<
  (Record<Exclude<ScalarName, 'i64' | 'u64' | 'bool'>, number> & {
    i64: bigint | number;
    u64: bigint | number;
    bool: boolean | number;
    struct: T extends StructType ? GivenValue<T> : object;
  })[T['scalar']]
>;

/** What reading an array gives. */
export type TypedArrayOf<T extends DataType> = (TypedArrays & {
  struct: (T extends StructType ? HostValue<T> : unknown)[];
})[T['scalar']];

/** The type for data that comes without one. */
export type TypeOfData<D> = DataType<ScalarOfData<D>, 1>;

/** Nothing is known of the items of an empty list, or of one in untyped JavaScript. */
type IsUnknown<Item> = [Item] extends [never] ? true : unknown extends Item ? true : false;

type ScalarOfData<D, Depth extends 0[] = []> = D extends {
  readonly [Symbol.toStringTag]: infer N extends keyof typeof STORAGE;
}
  ? (typeof STORAGE)[N]
  : D extends readonly (infer Item)[]
    ? true extends IsUnknown<Item> | (Depth['length'] extends 8 ? true : false)
      ? 'f32'
      : ScalarOfData<Item, [...Depth, 0]>
    : D extends boolean
      ? 'bool'
      : D extends bigint
        ? 'i64'
        : 'f32';

function storageOf(data: unknown): ScalarName | undefined {
  const tag = ArrayBuffer.isView(data) && (data as Float32Array)[Symbol.toStringTag];
  return STORAGE[tag as keyof typeof STORAGE];
}

/** @internal */
export function defaultTypeOf(data: ArrayLike<unknown>): DataType {
  const first = typeof data[0];
  return new DataType(
    storageOf(data) ?? (first === 'boolean' ? 'bool' : first === 'bigint' ? 'i64' : 'f32'),
    1,
  );
}

/** The bytes of an array, as they lie in its buffer. */
export type Bytes = ArrayBufferLike | DataView;

/** Lists of lists, to any depth. The innermost may be typed arrays. */
export type Nested<Leaf> = Leaf | readonly Nested<Leaf>[];

/** @internal */
export function bytesIn(data: unknown): Uint8Array | undefined {
  if (data instanceof DataView)
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const tag = (data as ArrayBuffer | undefined)?.[Symbol.toStringTag];
  return /ArrayBuffer$/.test(tag ?? '') ? new Uint8Array(data as ArrayBuffer) : undefined;
}

const isList = (data: unknown): data is ArrayLike<unknown> =>
  Array.isArray(data) || (ArrayBuffer.isView(data) && 'length' in data);

/** @internal The items of nested lists in one list, and the length of the lists at each depth. */
export function unnest(data: unknown): [items: ArrayLike<unknown>, sizes: number[]] {
  if (!isList(data))
    throw wrongArgument('Data must be a typed array, a list, an ArrayBuffer or a DataView', data);
  let [rows, sizes] = [[data], [data.length]];
  for (let first = data[0]; isList(first); first = first[0]) {
    const { length } = first;
    if (sizes.push(length) > MAX_RANK + 1)
      throw new GridloomError('limit', `Data nests at most ${MAX_RANK} deep. Merge some axes.`);
    rows = rows.flatMap((row) => Array.from(row)) as ArrayLike<unknown>[];
    const odd = rows.findIndex((row) => !isList(row) || row.length !== length);
    if (odd >= 0)
      throw wrongArgument(
        `Data is ragged: every list at depth ${sizes.length - 1} must have ${length} items, as the first has`,
        rows[odd],
      );
  }
  if (sizes.length === 1) return [data, sizes];
  const Row = rows[0]?.constructor as Float32ArrayConstructor;
  if (!ArrayBuffer.isView(rows[0]) || rows.some((row) => row.constructor !== Row))
    return [rows.flatMap((row) => Array.from(row)), sizes];
  const items = new Row(sizes.reduce((a, b) => a * b));
  for (const [i, row] of rows.entries()) items.set(row as Float32Array, i * row.length);
  return [items, sizes];
}

/** @internal The shape of an array of such nested lists. The innermost are the lanes of vectors. */
export function shapeOf(sizes: readonly number[], type: DataType): readonly number[] {
  if (type.lanes === 1) return sizes;
  if (sizes.at(-1) === type.lanes) return sizes.slice(0, -1);
  if (type instanceof MatType && sizes.at(-2) === type.rows && sizes.at(-1) === type.columns)
    return sizes.slice(0, -2);
  throw wrongArgument(
    `The innermost lists for ${type} must have ${type.lanes} numbers`,
    sizes.at(-1),
  );
}

/** @internal How many elements the bytes make. */
export function lengthOfBytes(engine: Engine, bytes: Uint8Array, type: DataType): number {
  const size = engine.bytesOf(type);
  if (bytes.length % size === 0) return bytes.length / size;
  throw new GridloomError(
    'argument',
    `${bytes.length} bytes do not make whole elements of ${type}. Pass a multiple of ${size}.`,
  );
}

/** @internal How many elements the data makes. */
export function lengthOf(data: ArrayLike<unknown>, type: DataType): number {
  if (data.length % type.lanes === 0) return data.length / type.lanes;
  throw new GridloomError(
    'argument',
    `${data.length} numbers do not make whole elements of ${type}. Pass a multiple of ${type.lanes}.`,
  );
}

/** Calls `move` for stretches of items, which are structs or lanes, that fit the engine's buffers. */
function inStretches(
  engine: Engine,
  item: DataType,
  count: number,
  move: (first: number, end: number, itemBytes: number, numbers: number) => void,
): void {
  const bytes = engine.bytesOf(item);
  const numbers = engine.wasm._countNumbers(engine.codeOf(item));
  const most = Math.floor(Math.min(engine.numbers.length / numbers, engine.bytes.length / bytes));
  for (let first = 0; first < count; first += most) {
    const end = Math.min(first + most, count);
    move(first, end, bytes, (end - first) * numbers);
  }
}

function itemOf(type: DataType): DataType {
  return type.lanes === 1 ? type : new DataType(type.scalar, 1);
}

/** @internal WebGPU takes no buffer whose length can change. */
export function fixed(data: Uint8Array): Uint8Array<ArrayBuffer> {
  const own = data as Uint8Array<ArrayBuffer & { resizable?: boolean; growable?: boolean }>;
  return own.buffer.resizable || own.buffer.growable ? own.slice() : own;
}

/** @internal Converts by value. An integer type takes only the numbers that it can hold. */
export function toBytes(
  engine: Engine,
  type: DataType,
  data: ArrayLike<unknown>,
): ArrayBufferView<ArrayBuffer> {
  if (storageOf(data) === type.scalar) return fixed(data as Uint8Array);
  if (/^[iu]16$/.test(storageOf(data) ?? '') && /^b?f16$/.test(type.scalar))
    throw new GridloomError(
      'argument',
      `16-bit integers for an array of ${type} could be values or bits. Pass values as Float32Array.from(data). Pass bits as a DataView of them.`,
    );
  if (type instanceof StructType && ArrayBuffer.isView(data))
    throw wrongArgument(
      'Structs come from a list of objects, or as bytes from an ArrayBuffer or a DataView',
      data,
    );
  const item = itemOf(type);
  const isTyped = ArrayBuffer.isView(data) && typeof data[0] === 'number';
  if (isTyped && type.scalar === 'f32') return new Float32Array(data as ArrayLike<number>);
  if (isTyped && type.scalar === 'f64') return new Float64Array(data as ArrayLike<number>);
  const fitsAsItIs = isTyped && !(type instanceof StructType) && !type.scalar.endsWith('64');
  const bytes = new Uint8Array(data.length * engine.bytesOf(item));
  inStretches(engine, item, data.length, (first, end, itemBytes, count) => {
    const { numbers } = engine;
    if (fitsAsItIs) numbers.set((data as Float32Array).subarray(first, end));
    else
      for (let i = first, next = 0; i < end; i++) {
        const isFlag = type.scalar === 'bool' && (data[i] === 0 || data[i] === 1);
        next = putValue(numbers, next, item, isFlag ? !!data[i] : data[i], 'Data', i);
      }
    engine.check(engine.wasm._packData(engine.codeOf(item), count));
    bytes.set(engine.bytes.subarray(0, (end - first) * itemBytes), first * itemBytes);
  });
  return bytes;
}

/** @internal */
export function fromBytes<T extends DataType>(
  engine: Engine,
  type: T,
  bytes: ArrayBuffer,
): TypedArrayOf<T> {
  const Host = HOST[type.scalar as ScalarName];
  const item = itemOf(type);
  const count = bytes.byteLength / engine.bytesOf(item);
  if (Host?.BYTES_PER_ELEMENT === engine.bytesOf(item)) return new Host(bytes) as TypedArrayOf<T>;
  const data = Host ? new Float32Array(count) : ([] as unknown[]);
  const taker = takerOf(item);
  inStretches(engine, item, count, (first, end, itemBytes, numberCount) => {
    engine.bytes.set(new Uint8Array(bytes, first * itemBytes, (end - first) * itemBytes));
    engine.wasm._unpackData(engine.codeOf(item), numberCount);
    const numbers = engine.numbers.subarray(0, numberCount);
    if (data instanceof Float32Array) return data.set(numbers, first);
    const from = { numbers, next: 0 };
    while (data.length < end) data.push(taker(from));
  });
  return data as TypedArrayOf<T>;
}
