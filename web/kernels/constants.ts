// What a kernel knows at compile time, as a flat list of tokens. Two lists that are equal define the same
// constants, so a kernel whose `fn` lists are read at every launch is defined anew only if they changed.

import { ConstantKind as Kind } from '../../build/wasm/bindings/constants.mjs';
import { GpuArray } from '../arrays/array.js';
import { GridloomError, wrongArgument } from '../base/error.js';
import { NumberInput } from '../base/input.js';
import { DataType, Entry, i64, u64 } from '../base/types.js';
import type { Engine } from '../engine/engine.js';
import { putValue } from '../engine/values.js';
import { closureOf } from './closure.js';
import { isPlainObject } from './kernel.js';

// A token's kind is a ConstantKind, or this, for a value that has been seen. Items come before the
// token of what holds them.
const EARLIER = -1;

const MAX_DEPTH = 200;
const MAX_ITEMS = 1 << 16;
// Longer lists, and numbers beyond these many, are tables that are compiled in.
const MAX_CAPTURED_LIST = 64;
const MAX_CAPTURED_NUMBERS = 256;

type Token = number | bigint | string;

/** @internal */
export class Constants {
  readonly tokens: Token[] = [];
  /** The numbers and arrays of the `fn` lists, which are not among the tokens, but are passed. */
  readonly captured: (number | GpuArray)[] = [];
  readonly #engine: Engine;
  readonly #owner: string;
  /** Most lists are empty, and are read at every call, so this is made when it is needed. */
  #places: Map<unknown, number> | undefined;
  #count = 0;

  constructor(engine: Engine, owner: string) {
    this.#engine = engine;
    this.#owner = owner;
  }

  add(value: unknown, path: string, isCaptured = false, depth = 0): void {
    const { tokens, captured } = this;
    if (depth > MAX_DEPTH || this.#count >= MAX_ITEMS) {
      const cause =
        depth > MAX_DEPTH
          ? `contains itself, or nests over ${MAX_DEPTH} deep`
          : `holds over ${MAX_ITEMS} constants`;
      throw new GridloomError(
        'limit',
        `In '${this.#owner}': '${path}' ${cause}. Pass data as an input array, and write recursion as a loop.`,
      );
    }
    const type = value instanceof Entry && value.role === 'constant' ? value.type : value;
    this.#places ??= new Map();
    const earlier = this.#places.get(value);
    if (earlier !== undefined) {
      tokens.push(EARLIER, earlier);
    } else if (isCaptured && value instanceof GpuArray) {
      tokens.push(Kind.Parameter, this.#engine.codeOf(value.type));
      captured.push(value);
      this.#places.set(value, this.#count);
    } else if (typeof value === 'number') {
      const isPassed = isCaptured && captured.length < MAX_CAPTURED_NUMBERS;
      if (isPassed) captured.push(value);
      tokens.push(isPassed ? Kind.Parameter : Kind.Number, isPassed ? 0 : value);
    } else if (typeof value === 'boolean') {
      tokens.push(Kind.Boolean, +value);
    } else if (typeof value === 'bigint') {
      tokens.push(Kind.BigInt, value, path);
    } else if (type instanceof DataType) {
      tokens.push(Kind.Type, this.#engine.codeOf(type));
    } else {
      this.#addGroup(value, path, isCaptured, depth + 1);
      this.#places.set(value, this.#count);
    }
    this.#count++;
  }

  #addGroup(value: unknown, path: string, isCaptured: boolean, depth: number): void {
    const addItem = (item: unknown, key: string, captures: boolean) =>
      this.add(item, (typeof item === 'function' && item.name) || key, captures, depth);
    if (typeof value === 'function') {
      const closure = closureOf(value);
      const items = Array.from(closure?.read() ?? []);
      for (const item of items) addItem(item, path, true);
      this.tokens.push(Kind.Function, items.length, path, String(value), closure?.text ?? '');
    } else if (Array.isArray(value) || ArrayBuffer.isView(value)) {
      const items = Array.from(value as ArrayLike<unknown>);
      const isShort = items.length <= MAX_CAPTURED_LIST;
      for (const item of items)
        addItem(item, path, isCaptured && (isShort || item instanceof GpuArray));
      this.tokens.push(Kind.List, items.length);
    } else if (value instanceof NumberInput) {
      throw new GridloomError(
        'argument',
        `In '${this.#owner}': '${value.name}' is an input of a recording, which cannot be captured or compiled in. Pass it as a launch value or an operand.`,
      );
    } else if (isPlainObject(value)) {
      const keys = Object.keys(value);
      for (const key of keys) addItem(value[key], key, isCaptured);
      this.tokens.push(Kind.Object, keys.length, ...keys);
    } else {
      const kinds = isCaptured ? 'an array of the GPU' : 'a type, input(T), output(T), inout(T)';
      throw wrongArgument(
        `In '${this.#owner}': '${path}' must be ${kinds}, or made of numbers, booleans and functions`,
        value,
      );
    }
  }

  /** Adds them to a kernel. It gives the engine's number for each value that `add` was called with. */
  defineIn(kernel: number): number[] {
    const engine = this.#engine;
    const { wasm } = engine;
    const made: number[] = [];
    const stack: number[] = [];
    let [next, captures] = [0, 0];
    const take = <T extends Token>() => this.tokens[next++] as T;
    while (next < this.tokens.length) {
      const [kind, detail] = [take<number>(), take<number>()];
      let constant: number;
      let items: number[] = [];
      if (kind === Kind.List || kind === Kind.Object || kind === Kind.Function)
        items = stack.splice(stack.length - detail);
      if (kind === EARLIER) {
        constant = made[detail] as number;
      } else if (kind === Kind.Parameter) {
        const value = this.captured[captures++];
        constant = engine.check(wasm.addCapture(kernel, detail, detail ? 0 : (value as number)));
      } else if (kind === Kind.Function) {
        constant = engine.check(wasm.addFunction(kernel, take<string>(), take<string>()));
      } else if (kind === Kind.BigInt) {
        const type = detail < 1n << 63n ? i64 : u64;
        putValue(engine.numbers, 0, type, detail, `In '${this.#owner}'`, take<string>());
        items = [...engine.numbers.slice(0, 2)].map((word) =>
          wasm.addConstant(kernel, Kind.Number, word),
        );
        constant = wasm.addConstant(kernel, Kind.BigInt, type.code);
      } else {
        constant = wasm.addConstant(kernel, kind, detail);
      }
      for (const item of items)
        wasm.addItem(kernel, constant, item, kind === Kind.Object ? take<string>() : '');
      const list = kind === Kind.Function && take<string>();
      if (list) engine.check(wasm.nameCaptures(kernel, constant, list));
      made.push(constant);
      stack.push(constant);
    }
    return stack;
  }
}
