// Finds the calls of a function by its name. Namesakes come too, which only costs their lists.
import type { NodePath } from '@babel/traverse';
import * as t from '@babel/types';
import { importedNameOf, type Module } from './module.js';
import { inferredNameOf, nameOf, withCasts } from './syntax.js';

/** All modules have a 'default', so there the module's id is the name. */
const qualified = (name: string | undefined, module: Module | undefined) =>
  name === 'default' ? module?.id : name;

/** The name that a function is called by. */
export function calledNameOf(path: NodePath, module: Module): string | undefined {
  const { node } = path;
  if (t.isClassMethod(node, { kind: 'constructor' }))
    return calledNameOf(path.parentPath?.parentPath as NodePath, module);
  const { parent } = withCasts(path);
  const own = 'id' in node ? nameOf(node.id) : nameOf(node);
  if (t.isExportDefaultDeclaration(parent)) return own ?? module.id;
  return (t.isAssignmentExpression(parent) ? nameOf(parent.left) : inferredNameOf(path)) ?? own;
}

type Name = string | undefined;

/** The old name and the new one, for each value that the node gives another. */
function renamingsBy(node: t.Node, module: Module): [from: Name, to: Name][] {
  if (t.isImportDeclaration(node) || t.isExportNamedDeclaration(node))
    return node.specifiers.map((it) => [
      qualified(importedNameOf(it), module.links.get(node.source?.value ?? '')),
      qualified(nameOf('exported' in it ? it.exported : it.local), module),
    ]);
  if (t.isExportDefaultDeclaration(node)) {
    const { declaration } = node;
    return [[nameOf('id' in declaration ? declaration.id : declaration), module.id]];
  }
  if (t.isVariableDeclarator(node)) return [[nameOf(node.init), nameOf(node.id)]];
  if (!t.isObjectPattern(node) && !t.isObjectExpression(node)) return [];
  return node.properties.map((it) => {
    const [key, value] = [nameOf(it), 'value' in it ? nameOf(it.value) : undefined];
    return t.isObjectPattern(node) ? [key, value] : [value, key];
  });
}

function addTo<T>(lists: Map<string, T[]>, name: Name, item: T): void {
  if (name === undefined) return;
  if (!lists.has(name)) lists.set(name, []);
  lists.get(name)?.push(item);
}

export class Calls {
  readonly #calls = new Map<string, [Module, t.CallExpression][]>();
  readonly #aliases = new Map<string, string[]>();

  constructor(modules: Module[]) {
    for (const module of modules)
      for (const node of module.nodes) {
        if ('callee' in node && 'arguments' in node)
          addTo(this.#calls, nameOf(node.callee), [module, node as t.CallExpression]);
        for (const [from, to] of renamingsBy(node, module)) if (to) addTo(this.#aliases, from, to);
      }
  }

  of(name: string): [Module, t.CallExpression][] {
    // A set visits what is added while it is walked.
    const names = new Set([name]);
    for (const name of names) for (const alias of this.#aliases.get(name) ?? []) names.add(alias);
    return [...names].flatMap((name) => this.#calls.get(name) ?? []);
  }
}
