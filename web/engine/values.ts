// A value as the list of numbers that src/ir/layout.h describes. C++ checks their ranges.

import { type GridloomError, wrongArgument } from '../base/error.js';
import { NumberInput } from '../base/input.js';
import { DataType, MatType, StructType } from '../base/types.js';

// An f64 travels as its two words.
const double = new Float64Array(1);
const words = new Uint32Array(double.buffer);

/** @internal An input of a recording that stands for a lane of this type, whose numbers are from `first` to `end`. */
export interface InputUse {
  readonly input: NumberInput;
  readonly type: DataType;
  readonly first: number;
  readonly end: number;
}

/**
 * @internal Returns the place after it. For errors, it is the argument or the item `name` of `owner`.
 * With `uses` it may hold inputs of a recording, which are listed there.
 */
export function putValue(
  numbers: Float64Array,
  first: number,
  type: DataType,
  value: unknown,
  owner: string,
  name: string | number,
  uses?: InputUse[],
  field?: string,
): number {
  let next = first;
  if (type instanceof StructType) {
    if (typeof value !== 'object' || !value) throw mistake('an object', value, owner, name, field);
    const { entries } = type;
    for (let i = 0; i < entries.length; i++) {
      const entry = entries[i] as (typeof entries)[number];
      const item = (value as Record<string, unknown>)[entry[0]];
      next = putValue(numbers, next, entry[1], item, owner, name, uses, entry[0]);
    }
    return next;
  }

  const { scalar, lanes, isNumber } = type;
  if (type instanceof MatType && isRows(value, type))
    value = value.flatMap((row) => Array.from(row));
  if (lanes > 1 && (value as ArrayLike<unknown> | undefined)?.length !== lanes)
    throw mistake(
      `a list of ${lanes} numbers${type instanceof MatType ? `, or of ${type.rows} rows` : ''}`,
      value,
      owner,
      name,
      field,
    );
  for (let i = 0; i < lanes; i++) {
    const lane = lanes > 1 ? (value as ArrayLike<unknown>)[i] : value;
    if (isNumber && typeof lane === 'number') {
      numbers[next++] = lane;
    } else if (uses && lane instanceof NumberInput) {
      const use = { input: lane, type: new DataType(scalar, 1), first: next };
      next = putValue(numbers, next, use.type, lane.value, owner, name, undefined, field);
      uses.push({ ...use, end: next });
    } else if (scalar === 'i64' || scalar === 'u64') {
      const whole = Number.isSafeInteger(lane) ? BigInt(lane as number) : lane;
      if (typeof whole !== 'bigint' || whole !== wrap(scalar, whole))
        throw mistake(`a BigInt or a safe integer that fits ${scalar}`, lane, owner, name, field);
      numbers[next++] = Number(BigInt.asUintN(32, whole));
      numbers[next++] = Number(BigInt.asUintN(32, whole >> 32n));
    } else if (scalar === 'bool' && typeof lane === 'boolean') {
      numbers[next++] = Number(lane);
    } else if (scalar === 'f64' && typeof lane === 'number') {
      double[0] = lane;
      for (const word of words) numbers[next++] = word;
    } else {
      throw mistake(scalar === 'bool' ? 'a boolean' : 'a number', lane, owner, name, field);
    }
  }
  return next;
}

function isRows(value: unknown, { rows, columns }: MatType): value is ArrayLike<unknown>[] {
  return (
    Array.isArray(value) && value.length === rows && value.every((row) => row?.length === columns)
  );
}

/** @internal Numbers, and the place of the next one to take. */
export interface Cursor {
  readonly numbers: Float64Array;
  next: number;
}

const take = (from: Cursor): number => from.numbers[from.next++] as number;

/** @internal Looks at the type once, since the function that it gives may take millions of values. */
export function takerOf(type: DataType): (from: Cursor) => unknown {
  if (type instanceof StructType) {
    const fields = type.entries.map(([name, field]) => ({ name, taker: takerOf(field) }));
    const blank = Object.fromEntries(type.entries) as Record<string, unknown>;
    return (from) => {
      const value = { ...blank };
      for (const { name, taker } of fields) value[name] = taker(from);
      return value;
    };
  }
  const { scalar, lanes } = type;
  if (lanes > 1) {
    const taker = takerOf(new DataType(scalar, 1));
    return (from) => {
      const list = new Array<unknown>(lanes);
      for (let i = 0; i < lanes; i++) list[i] = taker(from);
      return list;
    };
  }
  if (scalar === 'i64' || scalar === 'u64')
    return (from) => wrap(scalar, BigInt(take(from)) | (BigInt(take(from)) << 32n));
  if (scalar === 'f64')
    return (from) => {
      words.set([take(from), take(from)]);
      return double[0];
    };
  return scalar === 'bool' ? (from) => take(from) !== 0 : take;
}

function wrap(scalar: 'i64' | 'u64', value: bigint): bigint {
  return scalar === 'i64' ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value);
}

function mistake(
  wanted: string,
  value: unknown,
  owner: string,
  name: string | number,
  field?: string,
): GridloomError {
  const whole = typeof name === 'number' ? `item ${name}` : `'${name}'`;
  return wrongArgument(
    `${owner}: ${field ? `the '${field}' of ` : ''}${whole} must be ${wanted}`,
    value,
  );
}
