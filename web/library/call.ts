// One call of the library. It checks what JavaScript types the arguments have; C++ checks the rest.
import { GpuArray } from '../array.js';
import type { Context } from '../context.js';
import type { Engine } from '../engine.js';
import { checkOptions, GridloomError, wrongArgument } from '../error.js';
import { checkType, type DataType, type ElementType, typeWithCode } from '../types.js';

export interface OutOption<T extends ElementType> {
  /** An array to hold the result, in place of a new one. */
  readonly out?: GpuArray<T>;
}

export type Scalar<Name extends DataType['scalar']> = DataType<Name, 1>;
export type Float = Scalar<'f32' | 'f16' | 'bf16'>;

const MAX_OPERANDS = 256;

/** @internal */
export class Call {
  readonly context: Context;
  readonly wasm: Engine['wasm'];
  readonly name: string;
  readonly #outs: unknown[];
  readonly #resultNames: readonly string[] | undefined;
  /** Those of the arguments, since a result may have one of them. */
  readonly #types: DataType[] = [];
  readonly #wanted: number;

  /** With `resultNames`, the result and `out` are objects of two arrays. */
  constructor(
    name: string,
    context: Context,
    options: object,
    known: readonly string[] = [],
    resultNames?: readonly string[],
  ) {
    context.checkAlive();
    checkOptions(name, options, known);
    this.name = name;
    this.context = context;
    this.wasm = context.engine.wasm;
    this.#resultNames = resultNames;
    const { out } = options as { out?: Record<string, unknown> };
    if (resultNames && out !== undefined)
      checkOptions(`${name}: out`, out instanceof GpuArray ? [out] : out, resultNames);
    this.#outs = resultNames?.map((key) => out?.[key]) ?? [out];
    const { type } = options as { type?: unknown };
    this.#wanted = type === undefined ? 0 : this.type(type);
    this.aim();
  }

  /** A call on the device of its first array. */
  static on(
    name: string,
    first: unknown,
    options: object,
    known: readonly string[],
    resultNames?: readonly string[],
  ): Call {
    return new Call(name, GpuArray.contextOf(first, name), options, known, resultNames);
  }

  /** Tells C++ where the results go and their type, with `second` if that is not part of `out`. */
  aim(second = this.#outs[1]): void {
    this.#outs[1] = second;
    this.wasm._aim(this.optional('out', this.#outs[0]), this.optional('out', second), this.#wanted);
  }

  array(name: string, value: unknown): number {
    const handle = GpuArray.handleOf(value, this.context, this.name, name);
    this.#types.push((value as GpuArray).type);
    return handle;
  }

  optional(name: string, value: unknown): number {
    return value === undefined ? 0 : this.array(name, value);
  }

  number(name: string, value: unknown): number {
    if (typeof value === 'number') return value;
    throw wrongArgument(`${this.name}: '${name}' must be a number`, value);
  }

  flag(name: string, value: unknown = false): number {
    if (typeof value === 'boolean') return +value;
    throw wrongArgument(`${this.name}: '${name}' must be true or false`, value);
  }

  pair(name: string, value: unknown): [number, number] {
    if (Array.isArray(value) && value.length === 2)
      return [this.number(name, value[0]), this.number(name, value[1])];
    throw wrongArgument(`${this.name}: '${name}' must be a list of two numbers`, value);
  }

  type(type: unknown): number {
    this.#types.push(checkType(this.name, type));
    return this.context.engine.codeOf(type as DataType);
  }

  /** It may overwrite the engine's numbers, so call it before those are set. */
  callback(f: unknown): number {
    return this.context.callbacks.handleOf(f, this.name);
  }

  /** Leaves arrays and numbers in the engine's numbers, and returns their count. */
  operands(operands: unknown): number {
    if (!Array.isArray(operands))
      throw wrongArgument(`${this.name}: 'inputs' must be a list`, operands);
    if (operands.length > MAX_OPERANDS)
      throw new GridloomError(
        'limit',
        `${this.name} takes at most ${MAX_OPERANDS} operands. Split the work.`,
      );
    const { numbers } = this.context.engine;
    for (const [i, operand] of operands.entries()) {
      const isNumber = typeof operand === 'number';
      numbers[2 * i] = isNumber ? 0 : this.array(`operand ${i + 1}`, operand);
      numbers[2 * i + 1] = isNumber ? operand : 0;
    }
    return operands.length;
  }

  /** Takes what the C++ call returned. */
  results(count: number): GpuArray[] {
    const { context, wasm } = this;
    const { engine } = context;
    return this.#outs.slice(0, engine.check(count)).map((out, i) => {
      if (out) return out as GpuArray;
      const code = wasm._resultType(i);
      const type = this.#types.find((given) => engine.codeOf(given) === code) ?? typeWithCode(code);
      return new GpuArray(context, type, wasm._takeResult(i));
    });
  }

  result<R>(count: number): R {
    const results = this.results(count);
    const names = this.#resultNames;
    return (
      names ? Object.fromEntries(names.map((name, i) => [name, results[i]])) : results[0]
    ) as R;
  }
}
