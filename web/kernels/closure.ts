// What a function may use besides its parameters, and where it was written.
import type { GpuArray } from '../arrays/array.js';
import { checkNoMore, wrongArgument } from '../base/error.js';

export type Helper = (...args: never[]) => unknown;

/** What the list of an `fn` can hold. A kernel refuses only what it uses and cannot follow. */
export type Captured = number | bigint | boolean | string | GpuArray | object | null | undefined;

/** @internal */
export interface Closure {
  /** Gives the list. */
  readonly read: () => readonly Captured[];
  /** The text of `() => [a, b.c]`, which has their names. */
  readonly text: string;
  /** The function's text, if not its own. */
  readonly source?: string;
  /** Where that text starts. */
  readonly file?: string;
  readonly line?: number;
}

const closures = new WeakMap<object, Closure>();

/** @internal For a class, it serves all the methods. */
export function closureOf(value: unknown): Closure | undefined {
  return closures.get(value as object);
}

/**
 * Gives a helper that may use other helpers, numbers and arrays: `fn((x) => k * square(x), () => [k, square])`.
 * The list is read at each launch.
 */
export function fn<F extends Helper>(
  body: F,
  captures: () => readonly Captured[],
  ...extra: []
): F {
  checkNoMore('fn', extra);
  if (typeof body !== 'function') throw wrongArgument('fn needs a function', body);
  if (typeof captures !== 'function')
    throw wrongArgument('fn needs its captures as () => [a, b]', captures);
  const text = String(body);
  const closure = Object.assign(body.bind(undefined) as F, { toString: () => text });
  Object.defineProperty(closure, 'name', { value: body.name });
  closures.set(closure, { read: captures, text: String(captures) });
  return closure;
}
