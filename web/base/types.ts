// Element types, and the entries of a signature.
import { CODE_PER_LANE, SCALARS } from '../../build/wasm/bindings/constants.mjs';
import { checkNoMore, GridloomError, wrongArgument } from './error.js';

export type ScalarName =
  'bool' | `${'i' | 'u'}${8 | 16 | 32 | 64}` | 'f16' | 'bf16' | 'f32' | 'f64';
export type NumberName = Exclude<ScalarName, 'bool'>;
export type LaneCount = 2 | 3 | 4 | 8 | 16;
export type MatScalarName = 'f32' | 'f64' | 'i32' | 'u32';
export type MatSize = 2 | 3 | 4;
export type Fields = { readonly [name: string]: DataType };

/** A scalar, a vector, a small matrix or a struct. */
export class DataType<
  S extends ScalarName | 'struct' = ScalarName | 'struct',
  N extends number = number,
> {
  readonly scalar: S;
  readonly lanes: N;
  /** @internal The engine's number for it. A struct gets its own from each engine. */
  readonly code: number;
  /** @internal Whether a lane is a number of up to 32 bits. */
  readonly isNumber: boolean;

  /** @internal */
  constructor(scalar: S, lanes: N) {
    this.scalar = scalar;
    this.lanes = lanes;
    this.code = (SCALARS[scalar as ScalarName] ?? 0) + CODE_PER_LANE * lanes;
    this.isNumber = /(8|16|32)$/.test(scalar);
  }

  toString(): string {
    return this.lanes === 1 ? this.scalar : `vec(${this.scalar}, ${this.lanes})`;
  }
}

export class MatType<
  S extends MatScalarName = MatScalarName,
  R extends MatSize = MatSize,
  C extends MatSize = MatSize,
> extends DataType<S, number> {
  readonly rows: R;
  readonly columns: C;

  /** @internal */
  constructor(scalar: S, rows: R, columns: C) {
    super(scalar, rows * columns);
    this.rows = rows;
    this.columns = columns;
  }

  override toString(): string {
    return `mat(${this.scalar}, ${this.rows}, ${this.columns})`;
  }
}

export class StructType<F extends Fields = Fields> extends DataType<'struct', 1> {
  readonly fields: F;
  /** @internal */
  readonly entries: readonly (readonly [string, DataType])[];

  /** @internal */
  constructor(fields: F) {
    super('struct', 1);
    this.fields = Object.freeze({ ...fields });
    this.entries = Object.entries(fields).map(([name, type]) => [
      name,
      checkType(`struct: '${name}'`, type),
    ]);
  }

  override toString(): string {
    return `struct({ ${this.entries.map((entry) => entry.join(': ')).join(', ')} })`;
  }
}

/** What an array can hold. */
export type ElementType = DataType;

export const bool: DataType<'bool', 1> = new DataType('bool', 1);
export const i8: DataType<'i8', 1> = new DataType('i8', 1);
export const u8: DataType<'u8', 1> = new DataType('u8', 1);
export const i16: DataType<'i16', 1> = new DataType('i16', 1);
export const u16: DataType<'u16', 1> = new DataType('u16', 1);
export const i32: DataType<'i32', 1> = new DataType('i32', 1);
export const u32: DataType<'u32', 1> = new DataType('u32', 1);
export const i64: DataType<'i64', 1> = new DataType('i64', 1);
export const u64: DataType<'u64', 1> = new DataType('u64', 1);
export const f16: DataType<'f16', 1> = new DataType('f16', 1);
export const bf16: DataType<'bf16', 1> = new DataType('bf16', 1);
export const f32: DataType<'f32', 1> = new DataType('f32', 1);
export const f64: DataType<'f64', 1> = new DataType('f64', 1);

/** @internal The scalar or vector with this code. */
export function typeWithCode(code: number): DataType {
  const lanes = Math.floor(code / CODE_PER_LANE);
  const lane = [bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64].find(
    (it) => it.code === code - CODE_PER_LANE * (lanes - 1),
  ) as DataType;
  return lanes === 1 ? lane : new DataType(lane.scalar, lanes);
}

/** @internal */
export function checkType<T>(owner: string, type: T): T & DataType {
  if (type instanceof DataType) return type;
  throw wrongArgument(`${owner} needs a type such as f32`, type);
}

export function vec<S extends NumberName, N extends LaneCount>(
  lane: DataType<S, 1>,
  lanes: N,
  ...extra: []
): DataType<S, N> {
  checkNoMore('vec', extra);
  const isNumber = checkType('vec', lane).lanes === 1 && lane.code > bool.code;
  if (!isNumber || ![2, 3, 4, 8, 16].includes(lanes)) {
    throw new GridloomError(
      'argument',
      `There is no vec(${lane}, ${lanes}). A vector has 2, 3, 4, 8 or 16 numbers.`,
    );
  }
  return new DataType(lane.scalar, lanes);
}

/** A small matrix. The host has its numbers row by row. */
export function mat<S extends MatScalarName, R extends MatSize, C extends MatSize>(
  lane: DataType<S, 1>,
  rows: R,
  columns: C,
  ...extra: []
): MatType<S, R, C> {
  checkNoMore('mat', extra);
  const isNumber = /^(f32|f64|i32|u32)$/.test(String(checkType('mat', lane)));
  if (!isNumber || ![rows, columns].every((size) => [2, 3, 4].includes(size))) {
    throw new GridloomError(
      'argument',
      `There is no mat(${lane}, ${rows}, ${columns}). A matrix has 2 to 4 rows and 2 to 4 columns of f32, f64, i32 or u32, as in mat(f32, 3, 3).`,
    );
  }
  return new MatType(lane.scalar, rows, columns);
}

/** An element with named fields, which may be structs too. It is an object on both sides. */
export function struct<F extends Fields>(fields: F, ...extra: []): StructType<F> {
  checkNoMore('struct', extra);
  if (typeof fields !== 'object' || !fields || Array.isArray(fields) || fields instanceof DataType)
    throw wrongArgument('struct needs its fields as { name: type }', fields);
  return new StructType(fields);
}

export type Role = 'input' | 'output' | 'inout' | 'constant';

/** A type with the part that it plays in a signature. */
export class Entry<R extends Role = Role, T extends DataType = DataType> {
  readonly role: R;
  readonly type: T;

  /** @internal */
  constructor(role: R, type: T) {
    this.role = role;
    this.type = checkType(role, type);
  }
}

/** An array that the kernel reads. It holds its values from before the launch. */
export function input<T extends ElementType>(type: T, ...extra: []): Entry<'input', T> {
  checkNoMore('input', extra);
  return new Entry('input', type);
}

/** An array that the kernel writes. Elements that it leaves alone keep their values. */
export function output<T extends ElementType>(type: T, ...extra: []): Entry<'output', T> {
  checkNoMore('output', extra);
  return new Entry('output', type);
}

/** An array that the kernel reads and writes. */
export function inout<T extends ElementType>(type: T, ...extra: []): Entry<'inout', T> {
  checkNoMore('inout', extra);
  return new Entry('inout', type);
}

/** The type itself, known at compile time. A bare type would mean a value passed at launch. */
export function constant<T extends DataType>(type: T, ...extra: []): Entry<'constant', T> {
  checkNoMore('constant', extra);
  return new Entry('constant', type);
}
