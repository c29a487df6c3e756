// Arrays in lists and objects, as a model's parameters are.
import { GridloomError, wrongArgument } from '../base/error.js';
import { GpuArray } from './array.js';
import type { Context } from './context.js';

const MAX_DEPTH = 64;

/** As JavaScript would write it, so that no two arrays have the same path. */
const stepTo = (key: string) =>
  /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;

/** @internal The same lists and objects, with what `f` gives for each array. Errors name the `owner`, and call the tree `root`. */
export function mapTree<T>(
  owner: string,
  tree: T,
  f: (array: GpuArray, path: string) => GpuArray,
  root = 'params',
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
        Object.entries(value).map(([key, item]) => [
          key,
          visit(item, path + stepTo(key), depth + 1),
        ]),
      );
    const wanted = `${owner}: '${path}' must be an array from gpu.array(), or a list or a plain object of them`;
    if (Object.prototype.toString.call(value) !== '[object Object]')
      throw wrongArgument(wanted, value);
    throw new GridloomError(
      'argument',
      `${wanted}, but is of a class. Pass { ...it }, or its arrays.`,
    );
  };
  return visit(tree, root, 0) as T;
}

/** @internal Its arrays in the order of `mapTree`, by their paths from the root, such as `.layers[0].w`. */
export function leavesOf(owner: string, tree: unknown, root = 'params'): Map<string, GpuArray> {
  const leaves = new Map<string, GpuArray>();
  const note = (array: GpuArray, path: string) => {
    leaves.set(path.slice(root.length), array);
    return array;
  };
  mapTree(owner, tree, note, root);
  return leaves;
}

/** @internal The device of its first array. */
export function contextOfTree(owner: string, tree: unknown): Context {
  const [first] = leavesOf(owner, tree).values();
  if (!first) throw new GridloomError('argument', `${owner}: the first argument has no arrays.`);
  return GpuArray.contextOf(first, owner);
}

/** @internal What a gradient has in common with its array. */
export function describeArray({ type, shape }: GpuArray): string {
  return `${type} [${shape.join(', ')}]`;
}
