// Arrays in lists and objects, as a model's parameters are.
import { GridloomError, wrongArgument } from '../base/error.js';
import { GpuArray } from './array.js';

const MAX_DEPTH = 64;

/** @internal The same lists and objects, with what `f` gives for each array. Errors name the `owner`. */
export function mapTree<T>(
  owner: string,
  tree: T,
  f: (array: GpuArray, path: string) => GpuArray,
): T {
  const visit = (value: unknown, path: string, depth: number): unknown => {
    if (value instanceof GpuArray) return f(value, path);
    if (depth === MAX_DEPTH)
      throw new GridloomError(
        'limit',
        `${owner}: its lists and objects are nested over ${MAX_DEPTH} deep, or contain themselves.`,
      );
    if (Array.isArray(value))
      return Array.from(value, (item, i) => visit(item, `${path}[${i}]`, depth + 1));
    if (value && [Object.prototype, null].includes(Object.getPrototypeOf(value)))
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, visit(item, `${path}.${key}`, depth + 1)]),
      );
    throw wrongArgument(
      `${owner}: '${path}' must be an array from gpu.array(), or a list or a plain object of them`,
      value,
    );
  };
  return visit(tree, 'params', 0) as T;
}

/** @internal Its arrays, in the order of `mapTree`. */
export function leavesOf(owner: string, tree: unknown): GpuArray[] {
  const leaves: GpuArray[] = [];
  mapTree(owner, tree, (array) => {
    leaves.push(array);
    return array;
  });
  return leaves;
}
