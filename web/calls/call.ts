// A call of the library, for any row of src/library/operations.cpp. This checks what kinds of
// JavaScript value it is given, and lists them as bindings/library.cpp reads them. C++ checks the rest.
import {
  AttributeKind as Kind,
  NUMBERS_PER_ARRAY,
  RANDOM_VARIABLE,
} from '../../build/wasm/bindings/constants.mjs';
import { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import { checkNoMore, checkOptions, GridloomError, wrongArgument } from '../base/error.js';
import { NumberInput } from '../base/input.js';
import {
  checkType,
  type DataType,
  type ElementType,
  f32,
  type ScalarName,
  u64,
} from '../base/types.js';
import { type InputUse, putValue } from '../engine/values.js';
import { Callbacks } from './callbacks.js';

export interface LabelOption {
  /** The name of the call's launches in a profile. */
  readonly label?: string;
}

export interface OutOption<T extends ElementType> extends LabelOption {
  /** An array to hold the result, in place of a new one. */
  readonly out?: GpuArray<T>;
}

export interface AxisOption {
  /** By default the last. It may count back from -1. */
  readonly axis?: number;
}

export type Scalar<Name extends DataType['scalar']> = DataType<Name, 1>;
/** One number or bool, of any type. */
export type Key = Scalar<ScalarName>;
export type Index = Scalar<'i32'>;
export type Float = Scalar<'f32' | 'f16' | 'bf16'>;

interface Attribute {
  readonly name: string;
  readonly kind: number;
  /** Words, with a space between each two. */
  readonly choices?: string;
}

/** @internal */
export interface Operation {
  readonly place: number;
  readonly name: string;
  /** How many of its arguments cannot be left out. */
  readonly required: number;
  readonly arguments: readonly Attribute[];
  readonly options: readonly Attribute[];
  /** Of all its options. */
  readonly keys: readonly string[];
  /** With these, the result and `out` are objects of several arrays. */
  readonly results: readonly string[];
}

type Options = Readonly<Record<string, unknown>>;

const MAX_OPERANDS = 256;
/** @internal The items in a list of arrays or numbers. */
export const MAX_ITEMS = 1024;
const callbacksOf = new WeakMap<Context, Callbacks>();

class Call {
  readonly #context: Context;
  readonly #operation: Operation;
  readonly #args: readonly unknown[];
  readonly #options: Options;
  /** Those of the arguments, since a result may have one of them. */
  readonly #types: DataType[] = [];
  #callback: ReturnType<Callbacks['find']> | undefined;
  #next = 0;

  constructor(context: Context, operation: Operation, args: readonly unknown[], options: Options) {
    this.#context = context;
    this.#operation = operation;
    this.#args = args;
    this.#options = options;
  }

  run(): unknown {
    const context = this.#context;
    const { engine } = context;
    const { name, place, keys, results } = this.#operation;
    context.checkAlive();
    if (this.#options instanceof GpuArray)
      throw new GridloomError(
        'argument',
        `${name} was given an array in place of its options, { ${keys.join(', ')} }. Pass it by name, or to combine arrays element by element, use map.`,
      );
    checkOptions(name, this.#options, keys);
    // Defining a function overwrites the engine's numbers, so that comes first.
    this.#eachAttribute(this.#findCallback);
    this.#eachAttribute(this.#putAttribute);

    const { out, label } = this.#options;
    if (results.length > 0 && out !== undefined)
      checkOptions(`${name}: out`, out instanceof GpuArray ? [out] : (out as object), results);
    const outs = results.length > 0 ? results.map((key) => (out as Options)?.[key]) : [out];
    for (const array of outs) this.#put(array === undefined ? 0 : this.#handleOf('out', array));
    engine.check(engine.wasm._call(place, this.#putLabel(label)));

    const arrays = outs.map((array, i) => array ?? this.#result(i));
    if (results.length === 0) return arrays[0];
    return Object.fromEntries(results.map((key, i) => [key, arrays[i]]));
  }

  #eachAttribute(visit: (attribute: Attribute, value: unknown, isGiven: boolean) => void): void {
    const { arguments: args, options, required } = this.#operation;
    for (let i = 0; i < args.length + options.length; i++) {
      const attribute = (args[i] ?? options[i - args.length]) as Attribute;
      const value = i < args.length ? this.#args[i] : this.#options[attribute.name];
      visit.call(this, attribute, value, i < required || value !== undefined);
    }
  }

  #findCallback({ kind }: Attribute, value: unknown, isGiven: boolean): void {
    if (kind !== Kind.Function || !isGiven) return;
    const callbacks = callbacksOf.get(this.#context) ?? new Callbacks(this.#context);
    callbacksOf.set(this.#context, callbacks);
    this.#callback = callbacks.find(value, this.#operation.name);
  }

  #putAttribute(attribute: Attribute, value: unknown, isGiven: boolean): void {
    const { name, kind } = attribute;
    if (kind === Kind.Seed) this.#putSeed(value);
    else if (!isGiven) this.#put(-1);
    else if (kind === Kind.Function) this.#putCallback();
    else if (kind === Kind.Operands) this.#putOperands(name, value);
    else if (kind === Kind.Arrays) this.#putArrays(name, value);
    else if (kind === Kind.Element) this.#putElement(name, value);
    else if (kind !== Kind.Array && kind !== Kind.Operand)
      this.#putNumbers(name, this.#listOf(attribute, value));
    else {
      this.#put(1);
      if (kind === Kind.Operand) this.#putArrayOrNumber(name, value);
      else this.#putOperand(this.#handleOf(name, value), 0);
    }
  }

  #putCallback(): void {
    const [handle = 0, captured = []] = this.#callback ?? [];
    this.#put(captured.length);
    this.#put(handle);
    for (const item of captured) this.#putArrayOrNumber('a captured array', item);
  }

  #listOf({ name, kind, choices }: Attribute, value: unknown): readonly unknown[] {
    if (choices) {
      const words = choices.split(' ');
      if (words.includes(value as string)) return [words.indexOf(value as string)];
      throw new GridloomError(
        'argument',
        `${this.#operation.name}: '${name}' must be one of '${words.join("', '")}'.`,
      );
    }
    if (kind === Kind.Pairs && Array.isArray(value) && value.every(Array.isArray))
      return this.#checkedList(name, value).flatMap((pair) =>
        this.#listOf({ name, kind: Kind.Range }, pair),
      );
    if (kind === Kind.Type) return [this.#context.engine.codeOf(this.#typeOf(value))];
    if (kind === Kind.Flag) {
      if (typeof value === 'boolean') return [+value];
      throw this.#mistake(name, 'true or false', value);
    }
    if (kind === Kind.Number || (kind !== Kind.Range && typeof value === 'number')) return [value];
    if (kind !== Kind.Numbers && !(Array.isArray(value) && value.length === 2)) {
      const single = kind === Kind.Range ? '' : 'a number or ';
      throw this.#mistake(name, `${single}a list of two numbers`, value);
    }
    if (!Array.isArray(value)) throw this.#mistake(name, 'a number or a list of numbers', value);
    return this.#checkedList(name, value);
  }

  #checkedList(name: string, list: unknown, most = MAX_ITEMS): readonly unknown[] {
    if (!Array.isArray(list)) throw this.#mistake(name, 'a list', list);
    if (list.length <= most) return list;
    throw new GridloomError(
      'limit',
      `${this.#operation.name} takes at most ${most} ${name}. Split the work.`,
    );
  }

  #putArrays(name: string, value: unknown): void {
    const arrays = this.#checkedList(name, value);
    this.#put(arrays.length);
    for (let i = 0; i < arrays.length; i++)
      this.#putOperand(this.#handleOf(`item ${i}`, arrays[i]), 0);
  }

  #putNumbers(name: string, numbers: readonly unknown[]): void {
    this.#put(numbers.length);
    for (const number of numbers) {
      if (typeof number !== 'number') throw this.#mistake(name, 'a number', number);
      this.#put(number);
    }
  }

  #putElement(
    name: string,
    value: unknown,
    type = this.#typeOf(this.#options.type ?? (this.#args[0] as GpuArray).type),
  ): void {
    const { engine, inputs } = this.#context;
    const uses: InputUse[] | undefined = inputs && [];
    const first = this.#next;
    const whole =
      type.lanes > 1 && typeof value === 'number' ? new Array(type.lanes).fill(value) : value;
    const end = putValue(engine.numbers, first, type, whole, this.#operation.name, name, uses);
    const numbers = engine.numbers.slice(first, end);
    const variables = new Uint32Array(end - first);
    for (const use of uses ?? []) {
      const variable = inputs?.variableOf(use) as number;
      for (let i = use.first; i < use.end; i++) variables[i - first] = variable + i - use.first;
    }
    this.#put(numbers.length);
    for (const [i, number] of numbers.entries()) this.#putOperand(0, number, variables[i]);
  }

  #putSeed(seed: unknown): void {
    if (seed !== undefined) {
      this.#putElement('seed', seed, u64);
      return;
    }
    this.#put(2);
    for (let i = 0; i < 2; i++)
      this.#putOperand(0, Math.floor(Math.random() * 2 ** 32), RANDOM_VARIABLE);
  }

  #putOperands(name: string, value: unknown): void {
    const operands = this.#checkedList(name, value, MAX_OPERANDS);
    this.#put(operands.length);
    for (let i = 0; i < operands.length; i++) this.#putArrayOrNumber(i, operands[i]);
  }

  #putArrayOrNumber(name: string | number, value: unknown): void {
    const { inputs } = this.#context;
    if (typeof value === 'number') {
      this.#putOperand(0, value);
    } else if (inputs && value instanceof NumberInput) {
      this.#put(0);
      this.#put(value.value);
      this.#put(inputs.variableOf({ input: value, type: f32, first: this.#next - 1 }));
    } else {
      const what = typeof name === 'number' ? `operand ${name + 1}` : name;
      if (!(value instanceof GpuArray))
        throw this.#mistake(what, 'an array from gpu.array(), or a number', value);
      this.#putOperand(this.#handleOf(what, value), 0);
    }
  }

  #putOperand(handle: number, number: number, variable = 0): void {
    this.#put(handle);
    this.#put(number);
    this.#put(variable);
  }

  /** Gives its length in bytes. Only a profile shows it, now or at a replay. */
  #putLabel(label: unknown): number {
    const { engine, inputs, isProfiling } = this.#context;
    if (label === undefined) return -1;
    if (typeof label !== 'string') throw this.#mistake('label', 'a string', label);
    return inputs || isProfiling ? new TextEncoder().encodeInto(label, engine.bytes).written : -1;
  }

  #put(number: number): void {
    this.#context.engine.numbers[this.#next++] = number;
  }

  #handleOf(name: string, value: unknown): number {
    const handle = GpuArray.handleOf(value, this.#context, this.#operation.name, name);
    this.#types.push((value as GpuArray).type);
    return handle;
  }

  #typeOf(value: unknown): DataType {
    const type = checkType(this.#operation.name, value);
    this.#types.push(type);
    return type;
  }

  #result(place: number): GpuArray {
    const { engine } = this.#context;
    const handle = engine.numbers[place * NUMBERS_PER_ARRAY] as number;
    const code = engine.numbers[place * NUMBERS_PER_ARRAY + 1] as number;
    const type = this.#types.find((given) => engine.codeOf(given) === code) ?? engine.typeOf(code);
    return new GpuArray(this.#context, type, handle, place);
  }

  #mistake(name: string, wanted: string, value: unknown): GridloomError {
    return wrongArgument(`${this.#operation.name}: '${name}' must be ${wanted}`, value);
  }
}

/** @internal `extra` is what the function was given after its options. */
export function callOn<R>(
  context: Context,
  operation: Operation,
  args: readonly unknown[],
  options: object,
  extra: readonly unknown[] = [],
): R {
  checkNoMore(operation.name, extra);
  return new Call(context, operation, args, options as Options).run() as R;
}

/** @internal A call on the device of its first argument. */
export function call<R>(
  operation: Operation,
  args: readonly unknown[],
  options: object,
  extra?: readonly unknown[],
): R {
  return callOn(GpuArray.contextOf(args[0], operation.name), operation, args, options, extra);
}
