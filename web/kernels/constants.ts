// What a kernel knows at compile time, as a flat list of tokens. Two lists that are equal define the same
// constants, so a kernel whose `fn` lists are read at every launch is defined anew only if they changed.

import { ConstantKind as Kind } from '../../build/wasm/bindings/constants.mjs';
import { GpuArray } from '../arrays/array.js';
import { GridloomError, wrongArgument } from '../base/error.js';
import { NumberInput } from '../base/input.js';
import { DataType, Entry, i64, u64 } from '../base/types.js';
import type { Engine } from '../engine/engine.js';
import { putValue } from '../engine/values.js';
import { closureOf, type Helper } from './closure.js';
import {
  Accessor,
  classNameOf,
  hasMembers,
  isFollowed,
  isList,
  Method,
  membersOf,
  nativeName,
  propertiesOf,
  textOf,
} from './reflect.js';

const MAX_ITEMS = 1 << 16;
// Longer lists, and numbers beyond these many, are tables that are compiled in.
const MAX_CAPTURED_LIST = 64;
const MAX_CAPTURED_NUMBERS = 256;
// The name of the item that is an object's prototype, or has a function's properties.
const LINK = '__proto__';

type Token = number | string;
type Item = [name: string, constant: number];

function whyUnusable(value: unknown, problem: GridloomError): string {
  if (problem.code === 'limit')
    return `With this, the kernel holds over ${MAX_ITEMS} constants. Pass data as an input array.`;
  if (value instanceof NumberInput) return problem.message.replace(/^In '.*?': /, '');
  if (value instanceof GpuArray)
    return 'This is an array of the GPU. Declare it with input(T) in the signature, or list it with fn.';
  return `This ${classNameOf(value)} cannot be used in a kernel. Copy what it needs into a list or a plain object.`;
}

/**
 * @internal Each constant is its kind, a number, a text, and a count of items with a name and a constant's index
 * for each. A table has its numbers in place of those, and a function has four more tokens.
 */
export class Constants {
  readonly tokens: Token[] = [];
  /** The numbers and arrays of the `fn` lists, which are not among the tokens, but are passed. */
  readonly captured: (number | GpuArray)[] = [];
  readonly #engine: Engine;
  readonly #owner: string;
  /** All that have an index, of which the last may still have to be written. */
  readonly #met: [value: unknown, path: string, isCaptured: boolean][] = [];
  /** Most lists are empty, and are read at every call, so this is made when it is needed. */
  #places: Map<unknown, number> | undefined;
  #size = 0;

  constructor(engine: Engine, owner: string) {
    this.#engine = engine;
    this.#owner = owner;
  }

  /** Adds an entry of a signature, with all that it refers to. Gives its index. */
  add(value: unknown, path: string): number {
    if (value == null) throw this.#refusal(value, path, false);
    const first = this.#met.length;
    const index = this.#indexOf(value, path, false);
    for (let i = first; i < this.#met.length; i++) {
      const problem = this.#write(...(this.#met[i] as [unknown, string, boolean]));
      if (problem && i === first) throw problem;
      // Whatever else cannot be followed is a mistake only if it is used.
      if (problem) this.#put(Kind.Foreign, 0, whyUnusable(this.#met[i]?.[0], problem));
    }
    return index;
  }

  addBody(body: Helper | string): number {
    const native = nativeName(body);
    if (typeof body === 'function' && !native) return this.add(body, '');
    // As in map(Math.sqrt, x), where the last argument is g.
    this.#writeFunction(native ? `(...a)=>${native}(...a.slice(0,-1))` : body, '');
    return this.#met.push([body, '', false]) - 1;
  }

  #indexOf(value: unknown, path: string, isCaptured: boolean): number {
    this.#places ??= new Map();
    const earlier = this.#places.get(value);
    if (earlier !== undefined) return earlier;
    if (value && typeof value !== 'number') this.#places.set(value, this.#met.length);
    return this.#met.push([value, path, isCaptured]) - 1;
  }

  #put(kind: number, detail: number, text = '', items: readonly Item[] = []): undefined {
    this.tokens.push(kind, detail, text, items.length);
    for (const item of items) this.tokens.push(item[0], item[1]);
    this.#size += items.length;
  }

  /** Gives an error, with nothing written, if it cannot. */
  #write(value: unknown, path: string, isCaptured: boolean): GridloomError | undefined {
    const { captured } = this;
    const type = value instanceof Entry && value.role === 'constant' ? value.type : value;
    if (typeof value === 'number') {
      if (!isCaptured || captured.length >= MAX_CAPTURED_NUMBERS)
        return this.#put(Kind.Number, value);
      captured.push(value);
      return this.#put(Kind.Parameter, 0);
    }
    if (typeof value === 'boolean') return this.#put(Kind.Boolean, +value);
    if (typeof value === 'string') return this.#put(Kind.String, 0, value);
    if (typeof value === 'bigint') return this.#writeBigInt(value, path);
    if (type instanceof DataType) return this.#put(Kind.Type, this.#engine.codeOf(type));
    if (isCaptured && value instanceof GpuArray) {
      captured.push(value);
      return this.#put(Kind.Parameter, this.#engine.codeOf(value.type));
    }
    if (value instanceof Method)
      return this.#put(Kind.Method, this.#indexOf(value.owner, path, false), value.key);
    const native = nativeName(value);
    if (native) return this.#put(Kind.Global, 0, native);
    if (this.#size + (isList(value) ? value.length : 0) > MAX_ITEMS)
      return new GridloomError(
        'limit',
        `In '${this.#owner}': '${path}' holds over ${MAX_ITEMS} constants. Pass data as an input array.`,
      );
    if (typeof value === 'function') return this.#writeFunction(value as Helper, path);
    if (isList(value)) return this.#writeList(value, path, isCaptured);
    if (isFollowed(value)) return this.#writeObject(value, isCaptured);
    return this.#refusal(value, path, isCaptured);
  }

  #refusal(value: unknown, path: string, isCaptured: boolean): GridloomError {
    if (value instanceof NumberInput)
      return new GridloomError(
        'argument',
        `In '${this.#owner}': '${value.name}' is an input of a recording, which cannot be captured or compiled in. Pass it as a launch value or an operand.`,
      );
    const kinds = isCaptured ? 'an array of the GPU' : 'a type, input(T), output(T), inout(T)';
    return wrongArgument(
      `In '${this.#owner}': '${path}' must be ${kinds}, or made of numbers, strings, lists, objects and functions`,
      value,
    );
  }

  #writeBigInt(value: bigint, path: string): undefined {
    const { numbers } = this.#engine;
    const type = value < 1n << 63n ? i64 : u64;
    putValue(numbers, 0, type, value, `In '${this.#owner}'`, path);
    const words = [0, 1].map((i): Item => ['', this.#indexOf(numbers[i], path, false)]);
    this.#put(Kind.BigInt, type.code, '', words);
  }

  #writeList(list: ArrayLike<unknown>, path: string, isCaptured: boolean): undefined {
    const values = Array.from(list);
    const isPassed = isCaptured && values.length <= MAX_CAPTURED_LIST;
    if (!isPassed && values.every((item) => typeof item === 'number')) {
      this.#put(Kind.List, values.length, classNameOf(list));
      for (const item of values) this.tokens.push(item);
      this.#size += values.length;
      return;
    }
    const item = (it: unknown, i: number): Item => [
      '',
      this.#indexOf(
        i in list ? it : Symbol(),
        path,
        isPassed || (isCaptured && it instanceof GpuArray),
      ),
    ];
    this.#put(Kind.List, 0, classNameOf(list), values.map(item));
  }

  #writeObject(value: object, isCaptured: boolean): undefined {
    const [entries, inherited] = membersOf(value);
    const items = entries.map(([key, item]): Item => [key, this.#indexOf(item, key, isCaptured)]);
    if (inherited) items.push([LINK, this.#indexOf(inherited, LINK, isCaptured)]);
    this.#put(value instanceof Accessor ? Kind.Accessor : Kind.Object, 0, '', items);
  }

  #writeFunction(f: Helper | string, path: string): undefined {
    const closure = closureOf(f);
    const text = closure?.source ?? (typeof f === 'string' ? f : textOf(f));
    const items = Array.from(
      closure?.read() ?? [],
      (item): Item => ['', this.#indexOf(item, path, true)],
    );
    const listed = items.length;
    if (typeof f === 'function') {
      // A class needs no list to see its parent and itself.
      const [isClass, name = f.name] =
        /^class\b\s*(?!extends\b)([^\s{]+)?|^class\b/.exec(text) ?? [];
      if (isClass) {
        items.push(['super', this.#indexOf(Object.getPrototypeOf(f), 'super', true)]);
        items.push([name, this.#indexOf(f, name, true)]);
      }
      if (hasMembers(f)) items.push([LINK, this.#indexOf(propertiesOf(f), path, !!closure)]);
    }
    this.#put(Kind.Function, listed, text, items);
    const label = (path && typeof f === 'function' && f.name) || path;
    this.tokens.push(label, closure?.text ?? '', closure?.file ?? '', closure?.line ?? 0);
  }

  /** Adds them to a kernel that has none yet. */
  defineIn(kernel: number): void {
    const engine = this.#engine;
    const { wasm } = engine;
    const lists: [constant: number, text: string, count: number][] = [];
    let [next, captures] = [0, 0];
    const number = () => this.tokens[next++] as number;
    const string = () => this.tokens[next++] as string;
    for (let constant = 0; next < this.tokens.length; constant++) {
      const [kind, detail, text, count] = [number(), number(), string(), number()];
      const items = Array.from({ length: count }, (): Item => [string(), number()]);
      if (kind === Kind.Parameter) {
        const value = this.captured[captures++];
        engine.check(wasm.addCapture(kernel, detail, detail ? 0 : (value as number)));
      } else if (kind === Kind.Function) {
        const [label, list] = [string(), string()];
        wasm.addFunction(kernel, label, text, string(), number());
        if (list) lists.push([constant, list, detail]);
      } else {
        wasm.addConstant(kernel, kind, detail, text);
      }
      for (let i = 0; kind === Kind.List && i < detail; i++) wasm.addNumber(kernel, number());
      for (const [name, item] of items) wasm.addItem(kernel, constant, item, name);
    }
    for (const list of lists) engine.check(wasm.nameCaptures(kernel, ...list));
  }
}
