// Writes the code that gives functions their lists. It puts them in a WeakMap, where
// web/kernels/closure.ts looks, so each stays the same function, and no module imports Gridloom.
import type { NodePath } from '@babel/traverse';
import * as t from '@babel/types';
import MagicString from 'magic-string';
import { capturesOf } from './captures.js';
import type { Module } from './module.js';
import { inferredNameOf, nameOf, pathsIn, withCasts } from './syntax.js';

export const REGISTER = '__gridloom';

// With a `kind`, the function is that part of the property `name`. Otherwise it is the value, which
// gets back the `name` that it loses by being an argument.
const FUNCTION = `function ${REGISTER}(value, describe, name, kind) {
  var { Object, Symbol, WeakMap } = globalThis, key = Symbol.for('gridloom.closures');
  var target = kind ? Object.getOwnPropertyDescriptor(value, name)[kind] : value;
  (globalThis[key] || (globalThis[key] = new WeakMap())).set(target, describe);
  if (name && !kind) Object.defineProperty(value, 'name', { value: name });
  return value;
}`.replace(/\n\s*/g, ' ');

// For ts-loader, which checks the types of what it is given. The first is never chosen, but with it
// TypeScript puts off the call, as it does the function inside, until it has chosen the outer overload.
const OVERLOADS = `function ${REGISTER}<T>(): () => T; function ${REGISTER}<T>(value: T, ...rest: unknown[]): T;`;

export interface Setting {
  /** The module's name in errors. */
  readonly file: string;
  /** The names of getters that do more than read. */
  readonly getters: Set<unknown>;
  /** Whether the result goes on to a compiler of TypeScript, which may check its types. */
  readonly isTyped: boolean;
}

/** A template, which stays whole if another plugin replaces some of its text by a string. */
const quote = (text: string) =>
  `\`${JSON.stringify(text)
    .slice(1, -1)
    .replace(/`|\$\{/g, '\\$&')}\``;

/** Whether it is a field that may read a parameter property, which `useDefineForClassFields` sets later. */
function dependsOnSettings(path: NodePath): boolean {
  if (!path.isClassProperty() && !path.isClassPrivateProperty()) return false;
  const readsThis =
    !t.isFunction(path.node.value) && pathsIn(path).some((it) => it.isThisExpression());
  return readsThis && pathsIn(path.parentPath).some((it) => it.isTSParameterProperty());
}

/** Whether a kernel could call it, and it can be told from other functions. */
function canRegister(path: NodePath, module: Module): boolean {
  const { node, parent } = path;
  if (t.isClassBody(parent) || ('declare' in node && node.declare)) return false;
  if (t.isFunction(node) && (node.async || node.generator)) return false;
  if (pathsIn(path).some((it) => it.isJSX() || it.isDecorator() || dependsOnSettings(it)))
    return false;
  if (t.isClass(node)) return true;
  if (t.isObjectMethod(node)) {
    const name = nameOf(node);
    const mayReplace = ({ node: later }: NodePath) =>
      (nameOf(later) ?? name) === name &&
      !(t.isObjectMethod(later) && [node.kind, later.kind].sort().join() === 'get,set');
    return name !== undefined && !path.getAllNextSiblings().some(mayReplace);
  }
  if (t.isFunctionDeclaration(node)) {
    const mayReplace = ({ node: later }: NodePath) =>
      t.isFunctionDeclaration(later) && later.id?.name === node.id?.name;
    return path.inList
      ? !path.getAllNextSiblings().some(mayReplace)
      : t.isExportDeclaration(parent);
  }
  // Bundlers know the wrappers of UMD and AMD by their form.
  const isWrapper =
    module.isCommonJs &&
    t.isCallExpression(parent) &&
    (t.isFunction(parent.callee) || nameOf(parent.callee) === 'define');
  return withCasts(path).key !== 'callee' && !isWrapper && inferredNameOf(path) !== null;
}

export function register(module: Module, functions: NodePath[], setting: Setting): MagicString {
  const code = new MagicString(module.text);
  const programs = new Set<t.Node | undefined>();
  // Outer ones first, so that what ends at the same place closes in order.
  const sorted = functions
    .filter((it) => canRegister(it, module))
    .sort((a, b) => startOf(a) - startOf(b));
  for (const path of sorted) {
    const { node } = path;
    const { source, list } = capturesOf(path, module, setting.getters);
    const facts = [
      quote(setting.file),
      node.loc?.start.line,
      quote(source),
      quote([...list.keys()].join(' ')),
    ];
    const readers = [...list.values()].map((expression) => `() => ${expression}`);
    const call = (...more: (string | null | undefined)[]) =>
      `, () => [${[...facts, ...readers].join(', ')}]${more.map((it) => (it ? `, ${quote(it)}` : '')).join('')})`;
    const wrap = (value: NodePath, end: string) => {
      code.appendRight(startOf(value), ` /* @__PURE__ */ ${REGISTER}(`);
      code.prependLeft(value.node.end as number, end);
    };

    if (t.isClass(node)) {
      code.appendLeft((node.body.start as number) + 1, ` static { ${REGISTER}(this${call()}; }`);
    } else if (t.isObjectMethod(node)) {
      wrap(
        withCasts(path.parentPath as NodePath),
        call(nameOf(node), node.kind === 'method' ? 'value' : node.kind),
      );
    } else if (t.isFunctionDeclaration(node)) {
      const name = node.id?.name ?? `${REGISTER}Default`;
      if (!node.id) code.appendLeft(startOf(path) + 'function'.length, ` ${name}`);
      // It is hoisted, and so is this.
      const first = (path.inList ? path : path.parentPath)?.getSibling(0) as NodePath;
      code.appendLeft(startOf(first), `;${REGISTER}(${name}${call(node.id ? '' : 'default')};`);
    } else {
      wrap(path, call('id' in node && node.id ? '' : inferredNameOf(path)));
    }
    programs.add(path.scope.getProgramParent().block);
  }
  const helper = `\n;\n// @ts-ignore\n${setting.isTyped ? OVERLOADS : ''}${FUNCTION}\n`;
  for (const program of programs) code.appendRight(program?.end as number, helper);
  return code;
}

const startOf = ({ node }: NodePath) => node.start as number;
