// The `fn` list of a function, and the plain JavaScript that it goes with.
import { runInNewContext } from 'node:vm';
import type { NodePath } from '@babel/traverse';
import * as t from '@babel/types';
import MagicString from 'magic-string';
import { transform } from 'sucrase';
import type { Module } from './module.js';
import {
  contains,
  isFreeIn,
  isReference,
  membersOf,
  nameOf,
  pathsIn,
  rangeOf,
  withCasts,
} from './syntax.js';

/** JavaScript's own names, which the compiler knows, and those that bundlers act on. */
const UNLISTED = new Set<string | undefined>([
  ...runInNewContext('Object.getOwnPropertyNames(globalThis)'),
  ...['Float16Array', 'arguments', 'require', 'define'],
]);

export interface Captures {
  /** The text that is compiled. It has the lines of the original. */
  readonly source: string;
  /** By the name that the source has for it, the expression that reads each. */
  readonly list: Map<string, string>;
}

/**
 * How much of `a.b.c` to list. A member spares a launch the rest of its object, and a bundle the
 * rest of its namespace. A global is listed to its end, since `define` replaces it whole.
 */
function listedPartOf(reference: NodePath, module: Module, getters: Set<unknown>): NodePath {
  const binding = reference.scope.getBinding(nameOf(reference.node) ?? '');
  const origin = binding && module.originOf(binding);
  const isNamespace =
    binding?.path.isImportNamespaceSpecifier() ||
    (origin && !origin.binding && !origin.expression && !origin.module.isCommonJs);
  const members = membersOf(reference);
  if (isNamespace) return members[0] ?? reference;
  let part = reference;
  for (const member of binding || reference.isThisExpression() ? members.slice(0, 1) : members) {
    const { key, parent } = withCasts(member);
    const isMethod = key === 'tag' || (key === 'callee' && !t.isNewExpression(parent));
    const isWritten =
      t.isUpdateExpression(parent) || (key === 'left' && t.isAssignmentExpression(parent));
    if (isMethod || isWritten || getters.has(nameOf(member.node))) break;
    part = member;
  }
  return part;
}

/** `getters` names those that must not be read ahead of the kernel. */
export function capturesOf(path: NodePath, module: Module, getters: Set<unknown>): Captures {
  const [start, end] = rangeOf(path.node);
  const text = module.text.slice(start, end);
  const source = new MagicString(text);
  const replace = (node: t.Node | t.Comment, replacement: string) => {
    const [from, to] = rangeOf(node);
    const lines = module.text.slice(from, to).replace(/[^\n]/g, '');
    source.update(from - start, to - start, replacement + lines);
  };

  const list = new Map<string, string>();
  const replaced: t.Node[] = [];
  for (const reference of pathsIn(path).filter(isReference)) {
    const name = nameOf(reference.node);
    const binding = reference.scope.getBinding(name ?? '');
    // The name of a class expression is seen by the list, which stands in the class.
    const isOwnClass = path.isClass() && binding?.path === path;
    if (!(isOwnClass || isFreeIn(reference, path)) || (!binding && UNLISTED.has(name))) continue;
    if (t.isMetaProperty(reference.node) && name === 'target') continue;
    const { node } = listedPartOf(reference, module, getters);
    const expression = textOf(node);
    let listed = expression;
    // A list can name only `a` and `a.b`, so the source gets a name for anything else.
    if (!reference.isIdentifier() || !/^[^.]+(\.[^.#]+)?$/.test(expression)) {
      listed = `${expression.replaceAll('.', '_').replace('#', '$')}${expression === 'this' ? '_' : ''}`;
      while (text.includes(listed) || (list.get(listed) ?? expression) !== expression)
        listed += '_';
      replace(node, listed);
      replaced.push(node);
    }
    list.set(listed, expression);
  }
  for (const name of list.keys())
    if (list.has(name.split('.')[0] as string) && name.includes('.')) list.delete(name);

  // Comments would be published with the page.
  for (const comment of module.files.flatMap((file) => file.comments ?? []))
    if (contains(path.node, comment) && !replaced.some((node) => contains(node, comment)))
      replace(comment, ' ');
  const code = source.toString().replaceAll('\r\n', '\n');
  return { source: module.isTypeScript ? withoutTypes(code, path.isObjectMethod()) : code, list };
}

function textOf(node: t.Node): string {
  if (t.isMemberExpression(node)) return `${textOf(node.object)}.${nameOf(node)}`;
  if (t.isMetaProperty(node)) return 'import.meta';
  return nameOf(node) ?? 'this';
}

function withoutTypes(code: string, isMethod: boolean): string {
  const expression = isMethod ? `({${code}})` : `((${code.replace(/^abstract */, '')}))`;
  const options = { transforms: ['typescript' as const], disableESTransforms: true };
  return transform(expression, options).code.slice(2, -2);
}
