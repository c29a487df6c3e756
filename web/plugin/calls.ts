// Finds the calls of a function by its name. Namesakes come too, which only costs their lists.
import type { NodePath } from '@babel/traverse';
import * as t from '@babel/types';
import { importedNameOf, type Module } from './module.js';
import { inferredNameOf, isCall, nameOf, withCasts } from './syntax.js';

/** All modules have a 'default', so there the module's id is the name. */
const qualified = (name: string | undefined, module: Module | undefined) =>
  name === 'default' ? module?.id : name;

/** The name that a function is called by. */
export function calledNameOf(path: NodePath, module: Module): string | undefined {
  const { node } = path;
  if (t.isClassMethod(node, { kind: 'constructor' }))
    return calledNameOf(path.parentPath?.parentPath as NodePath, module);
  const { parent } = withCasts(path);
  const assigned = t.isAssignmentExpression(parent) ? nameOf(parent.left) : undefined;
  const own = 'id' in node ? nameOf(node.id) : nameOf(node);
  const isDefault = t.isExportDefaultDeclaration(parent);
  return isDefault && own ? own : qualified(assigned ?? inferredNameOf(path) ?? own, module);
}

/** The old name and the new one, if this gives a value another name. */
function renamingAt({ node, parent }: NodePath, module: Module): (string | undefined)[] {
  if (t.isModuleSpecifier(node)) {
    const { source } = parent as t.ImportDeclaration | t.ExportNamedDeclaration;
    const from = qualified(importedNameOf(node), module.links.get(source?.value ?? ''));
    return [from, qualified(nameOf('exported' in node ? node.exported : node.local), module)];
  }
  if (t.isExportDefaultDeclaration(node)) {
    const { declaration } = node;
    return [nameOf('id' in declaration ? declaration.id : declaration), module.id];
  }
  if (t.isVariableDeclarator(node)) return [nameOf(node.init), nameOf(node.id)];
  if (!t.isObjectProperty(node)) return [];
  const names = [nameOf(node), nameOf(node.value)];
  return t.isObjectPattern(parent) ? names : names.reverse();
}

export function callsOf(name: string, modules: Module[]): [Module, NodePath<t.CallExpression>][] {
  const calls: ReturnType<typeof callsOf> = [];
  // A set visits what is added while it is walked.
  const names = new Set([name]);
  for (const name of names)
    for (const module of modules) {
      const isLinked = [...module.links.values()].some(({ id }) => id === name);
      if (!isLinked && !module.text.includes(name)) continue;
      for (const path of module.paths) {
        const [from, to] = renamingAt(path, module);
        if (to && from === name) names.add(to);
        if (isCall(path) && nameOf(path.node.callee) === name) calls.push([module, path]);
      }
    }
  return calls;
}
