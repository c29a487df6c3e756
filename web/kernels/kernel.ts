// Kernels as users define them. Nothing is parsed here: the text goes to C++ at the first launch.
import type { GpuArray } from '../arrays/array.js';
import { checkNoMore, checkOptions, GridloomError, wrongArgument } from '../base/error.js';
import {
  constant,
  DataType,
  type ElementType,
  Entry,
  inout,
  input,
  output,
} from '../base/types.js';
import type { GivenValue } from '../engine/data.js';
import { closureOf, type Helper } from './closure.js';
import type { ArrayParameter, KernelType, Thread, ValueOf } from './language.js';
import { copyOf, isFollowed, isList } from './reflect.js';

const ROLES: unknown[] = [input, output, inout, constant];

/** What a signature can fix at compile time. */
export type Constant = number | bigint | boolean | string | Helper | Entry<'constant'> | object;

export type Signature = Readonly<Record<string, DataType | Entry | Constant>>;

/** One size, or up to three. */
export type Extent = number | readonly number[];

export interface KernelOptions {
  /** The threads in a workgroup. By default 256, shaped to the launch. */
  readonly workgroup?: Extent;
  /** Shown in errors and in the generated code. */
  readonly name?: string;
  /** Uses the device's own Math functions, whose accuracy and edge cases vary. */
  readonly fastMath?: boolean;
  /** Leaves out bounds checks. A stray access may then touch any element of its array. */
  readonly unchecked?: boolean;
}

type Inside<E> = E extends DataType
  ? ValueOf<E>
  : E extends Entry<'constant', infer T>
    ? KernelType<ValueOf<T>>
    : E extends Entry<infer R, infer T>
      ? ArrayParameter<R, T>
      : E;

/** The first parameter of a kernel's body. */
export type KernelParameters<S extends Signature> = { readonly [K in keyof S]: Inside<S[K]> };

type Passed<E> = E extends DataType
  ? GivenValue<E>
  : E extends Entry<'input' | 'output' | 'inout', infer T extends ElementType>
    ? GpuArray<T>
    : never;

/** What a launch passes. */
export type KernelArguments<S extends Signature> = {
  readonly [K in keyof S as [Passed<S[K]>] extends [never] ? never : K]: Passed<S[K]>;
};

export class Kernel<S extends Signature = Signature> {
  readonly signature: S;
  readonly source: string;
  /** @internal */
  readonly body: Helper | string;
  readonly name: string;
  /** @internal */
  isWgsl = false;
  /** @internal */
  readonly options: KernelOptions;
  /** @internal The parameters that a launch passes, and the type of each that is not an array. */
  readonly passed: string[] = [];
  /** @internal */
  readonly valueTypes: (DataType | undefined)[] = [];

  /** @internal Its stack has the call of `kernel`. */
  site: Error | undefined;

  /** @internal The results of `fn` in its signature and its body, each with a name for errors. */
  readonly closures: [path: string, closure: Helper][] = [];

  /** @internal */
  constructor(signature: S, body: Helper | string, options: KernelOptions) {
    if (typeof signature !== 'object' || signature === null) {
      throw wrongArgument('kernel needs a signature such as { x: input(f32) }', signature);
    }
    if (typeof body !== 'function' && typeof body !== 'string') {
      throw wrongArgument('kernel needs a function or its text as the body', body);
    }
    checkOptions('kernel', options, ['workgroup', 'name', 'fastMath', 'unchecked']);
    this.signature = this.#copyOf({ ...signature }, body);
    this.source = String(body);
    this.body = body;
    this.name = String(options.name ?? ((typeof body === 'function' && body.name) || 'kernel'));
    this.options = this.#copyOf({ ...options });
    for (const name in this.signature) {
      const entry = signature[name];
      // It would pass for a helper.
      if (ROLES.includes(entry))
        throw new GridloomError(
          'argument',
          `In '${this.name}': '${name}' needs its type, as in input(f32).`,
        );
      if (!(entry instanceof DataType || (entry instanceof Entry && entry.role !== 'constant')))
        continue;
      this.passed.push(name);
      this.valueTypes.push(entry instanceof DataType ? entry : undefined);
    }
  }

  /** @internal The file and line that define it. */
  origin(): string {
    const caller = this.site?.stack?.split('\n').filter((line) => /:\d+:\d+\)?$/.test(line))[1];
    if (caller?.includes('<anonymous>:')) return ''; // Of eval.
    // Safari calls the top level 'module code' or 'global code'.
    return caller?.replace(/^\s*at (.* \()?|^(\w+ code|\S*?)@|:\d+\)?$/g, '').slice(-200) ?? '';
  }

  /** Lists and objects as they are now, however they nest. It notes the closures among them. */
  #copyOf<T extends object>(top: T, body?: unknown): T {
    if (closureOf(body)) this.closures.push(['', body as Helper]);
    // A map visits what is added while it is walked.
    const copies = new Map<unknown, object>([[top, top]]);
    for (const copy of copies.values())
      for (const [key, item] of ArrayBuffer.isView(copy) ? [] : Object.entries(copy)) {
        if (closureOf(item)) this.closures.push([copy === top ? key : item.name || key, item]);
        if (!isList(item) && !isFollowed(item)) continue;
        if (closureOf(item.constructor)) this.closures.push([key, item.constructor as Helper]);
        if (!copies.has(item))
          copies.set(item, isList(item) ? (item as unknown[]).slice() : copyOf(item));
        Object.defineProperty(copy, key, { value: copies.get(item) });
      }
    return top;
  }
}

/** Defines a kernel. The body sees its two parameters and JavaScript's own globals, such as `Math`. */
export function kernel<S extends Signature>(
  signature: S,
  body: ((args: KernelParameters<S>, g: Thread) => unknown) | string,
  options: KernelOptions = {},
  ...extra: []
): Kernel<S> {
  checkNoMore('kernel', extra);
  return Object.assign(new Kernel(signature, body, options), { site: new Error() });
}

/**
 * Defines a kernel from a whole WGSL shader. In group 0 it finds the signature's arrays in their order,
 * and after them one uniform struct with its values in theirs.
 */
export function wgsl<
  S extends Readonly<Record<string, DataType | Entry<'input' | 'output' | 'inout'>>>,
>(
  signature: S,
  code: string,
  options: Pick<KernelOptions, 'workgroup' | 'name'> = {},
  ...extra: []
): Kernel<S> {
  checkNoMore('wgsl', extra);
  if (typeof code !== 'string') throw wrongArgument('wgsl needs the text of a shader', code);
  checkOptions('wgsl', options, ['workgroup', 'name']);
  return Object.assign(new Kernel(signature, code, options), { isWgsl: true });
}

/** @internal */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return !!value && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** @internal */
export function checkKernel(owner: string, value: unknown): void {
  if (!(value instanceof Kernel))
    throw wrongArgument(`${owner} needs the result of kernel()`, value);
}

/** @internal The sizes along x, y and z, of which C++ checks the values. */
export function sizeAlong(axis: number, extent: Extent, what: string): number {
  if (typeof extent === 'number') return axis === 0 ? extent : 1;
  const size = Array.isArray(extent) && axis > 0 && axis >= extent.length ? 1 : extent?.[axis];
  if (typeof size === 'number' && extent.length <= 3) return size;
  throw wrongArgument(`${what} must be a number or a list of up to three`, extent);
}
