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

/** What web/plugin/register.ts writes. The names are separated by spaces, and each has a reader. */
type Registration = () => [
  file: string,
  line: number,
  source: string,
  names: string,
  ...(() => Captured)[],
];

const REGISTRY = Symbol.for('gridloom.closures');

function registered(value: unknown): Closure | undefined {
  const registry = (globalThis as { [REGISTRY]?: WeakMap<object, Registration> })[REGISTRY];
  const registration = registry?.get(value as object);
  if (!registration) return undefined;
  const [file, line, source, names, ...readers] = registration();
  const values: Captured[] = [];
  const listed = names.split(' ').filter((_, i) => {
    try {
      return readers[i] && values.push(readers[i]());
    } catch {
      // It is not defined, or not yet. The compiler says so if the kernel comes to it.
      return false;
    }
  });
  return { read: () => values, text: `()=>[${listed}]`, source, file, line };
}

const made = new WeakMap<object, [body: Helper, Closure]>();

/** @internal For a class, it serves all the methods. Ask again at each launch. */
export function closureOf(value: unknown): Closure | undefined {
  if (typeof value !== 'function') return undefined;
  const [body = value, closure] = made.get(value) ?? [];
  // The plugin's list has all that the user's has, and it goes with the text as it was written.
  return registered(body) ?? closure;
}

/**
 * Gives a helper that may use other helpers, numbers and arrays: `fn((x) => k * square(x), () => [k, square])`.
 * The list is read at each launch.
 */
export function fn<F extends Helper | (new (...args: never[]) => unknown)>(
  body: F,
  captures: () => readonly Captured[],
  ...extra: []
): F {
  checkNoMore('fn', extra);
  if (typeof body !== 'function') throw wrongArgument('fn needs a function', body);
  if (typeof captures !== 'function')
    throw wrongArgument('fn needs its captures as () => [a, b]', captures);
  const text = String(body);
  // A class has to stay itself, since its instances know it.
  let closure = body;
  if (!/^class\b/.test(text)) {
    closure = Object.assign((body as Helper).bind(undefined) as F, { toString: () => text });
    Object.defineProperty(closure, 'name', { value: body.name });
  }
  made.set(closure, [body as Helper, { read: captures, text: String(captures) }]);
  return closure;
}
