// What keeps some elements and closes the gaps. How many it keeps is known only on the device.

import * as operations from '../../build/wasm/bindings/operations.mjs';
import { GpuArray } from '../arrays/array.js';
import { checkOptions, GridloomError, wrongArgument } from '../base/error.js';
import type { ElementType } from '../base/types.js';
import {
  call,
  type Index,
  type Key,
  type Operation,
  type OutOption,
  type Scalar,
} from '../calls/call.js';
import type { Thread, ValueOf } from '../kernels/language.js';

export interface CountOption<T extends ElementType> extends OutOption<T> {
  /** Gets the number that are kept, so nothing waits. The result has zeros after those. */
  readonly count: GpuArray<Index>;
}

type Test<T extends ElementType> =
  ((value: ValueOf<T>, g: Thread) => unknown) | GpuArray<Scalar<'bool'>>;
type AnyOptions = Partial<CountOption<ElementType>>;

/** Without a `count` it waits for the number. With `out` it then gives a slice of that. */
function kept(
  operation: Operation,
  x: GpuArray,
  rest: readonly unknown[],
  options: AnyOptions,
  extra: readonly unknown[],
): GpuArray | Promise<GpuArray> {
  checkOptions(operation.name, options, ['count', 'out', 'label']);
  const isPadded = options.count !== undefined;
  if (isPadded) GpuArray.contextOf(options.count, operation.name, 'count');
  else if (GpuArray.contextOf(x, operation.name).inputs)
    throw new GridloomError(
      'argument',
      `${operation.name} cannot wait for its length in a recording. Pass { count: gpu.zeros(i32, 1) }.`,
    );
  const { kept: all, count } = call<Record<'kept' | 'count', GpuArray>>(
    operation,
    [x, isPadded, ...rest],
    { out: { kept: options.out, count: options.count }, label: options.label },
    extra,
  );
  if (isPadded) return all;

  // This outlives any scope, and the caller's use of `out`.
  const held = all.alias();
  const counted = count.read();
  count.dispose();
  if (!options.out) all.dispose();
  return counted
    .then(([length]) => {
      const front = held.slice(0, length as number);
      if (options.out) return front;
      try {
        return front.contiguous();
      } finally {
        front.dispose();
      }
    })
    .finally(() => held.dispose());
}

/** The elements that pass a function, or where a mask is true, in order. A mask of the first axes keeps rows. */
export function filter<T extends ElementType>(
  x: GpuArray<T>,
  test: NoInfer<Test<T>>,
  options: CountOption<T>,
): GpuArray<T>;
export function filter<T extends ElementType>(
  x: GpuArray<T>,
  test: NoInfer<Test<T>>,
  options?: OutOption<T>,
): Promise<GpuArray<T>>;
export function filter(
  x: GpuArray,
  test: unknown,
  options: AnyOptions = {},
  ...extra: []
): GpuArray | Promise<GpuArray> {
  if (typeof test !== 'function' && !(test instanceof GpuArray))
    throw wrongArgument('filter needs a function, or a mask from gpu.array()', test);
  return kept(
    operations.filter,
    x,
    test instanceof GpuArray ? [undefined, test] : [test],
    options,
    extra,
  );
}

/** The row-major indices of the elements that are not 0 or false. */
export function nonzero(x: GpuArray<Key>, options: CountOption<Index>): GpuArray<Index>;
export function nonzero(x: GpuArray<Key>, options?: OutOption<Index>): Promise<GpuArray<Index>>;
export function nonzero(
  x: GpuArray,
  options: AnyOptions = {},
  ...extra: []
): GpuArray | Promise<GpuArray> {
  return kept(operations.nonzero, x, [], options, extra);
}

/** Each value once, sorted. The two zeros are one value, and so are all NaNs. */
export function unique<T extends Key>(x: GpuArray<T>, options: CountOption<T>): GpuArray<T>;
export function unique<T extends Key>(x: GpuArray<T>, options?: OutOption<T>): Promise<GpuArray<T>>;
export function unique(
  x: GpuArray,
  options: AnyOptions = {},
  ...extra: []
): GpuArray | Promise<GpuArray> {
  return kept(operations.unique, x, [], options, extra);
}
