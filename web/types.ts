// Element types, and the entries of a signature.
import { GridloomError, wrongArgument } from './error.js';

export type NumberName = 'i32' | 'u32' | 'f32';
export type ScalarName = 'bool' | NumberName;
export type LaneCount = 2 | 3 | 4;

export class DataType<S extends ScalarName = ScalarName, N extends number = number> {
  readonly scalar: S;
  readonly lanes: N;
  /** @internal As bindings/session.h reads it. */
  readonly code: number;

  /** @internal */
  constructor(scalar: S, lanes: N) {
    this.scalar = scalar;
    this.lanes = lanes;
    this.code = ['bool', 'i32', 'u32', 'f32'].indexOf(scalar) + 1 + 256 * lanes;
  }

  toString(): string {
    return this.lanes === 1 ? this.scalar : `vec(${this.scalar}, ${this.lanes})`;
  }
}

/** What an array can hold. */
export type ElementType = DataType<NumberName>;

export const bool: DataType<'bool', 1> = new DataType('bool', 1);
export const i32: DataType<'i32', 1> = new DataType('i32', 1);
export const u32: DataType<'u32', 1> = new DataType('u32', 1);
export const f32: DataType<'f32', 1> = new DataType('f32', 1);

/** @internal */
export function checkType<T>(owner: string, type: T): T & DataType {
  if (type instanceof DataType) return type;
  throw wrongArgument(`${owner} needs a type such as f32`, type);
}

export function vec<S extends NumberName, N extends LaneCount>(
  lane: DataType<S, 1>,
  lanes: N,
): DataType<S, N> {
  if (checkType('vec', lane).lanes !== 1 || lane.code === bool.code || ![2, 3, 4].includes(lanes)) {
    throw new GridloomError(
      'argument',
      `There is no vec(${lane}, ${lanes}). A vector has 2, 3 or 4 numbers.`,
    );
  }
  return new DataType(lane.scalar, lanes);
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
export function input<T extends ElementType>(type: T): Entry<'input', T> {
  return new Entry('input', type);
}

/** An array that the kernel writes. Elements that it leaves alone keep their values. */
export function output<T extends ElementType>(type: T): Entry<'output', T> {
  return new Entry('output', type);
}

/** An array that the kernel reads and writes. */
export function inout<T extends ElementType>(type: T): Entry<'inout', T> {
  return new Entry('inout', type);
}

/** The type itself, known at compile time. A bare type would mean a value passed at launch. */
export function constant<T extends DataType>(type: T): Entry<'constant', T> {
  return new Entry('constant', type);
}
