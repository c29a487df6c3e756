// Finds the functions and classes that may end up in a kernel. It starts at the calls that take a
// kernel's code, and goes back along variables, imports and arguments. To find too many costs only
// bytes. One that is missed has no list, as without the plugin.
import type { Binding, NodePath } from '@babel/traverse';
import * as t from '@babel/types';
import { Calls, calledNameOf } from './calls.js';
import type { Module, Origin } from './module.js';
import {
  childrenOf,
  isCall,
  isFreeIn,
  isReference,
  membersOf,
  nameOf,
  pathsIn,
  requestOf,
  withCasts,
} from './syntax.js';

/** The arguments that Gridloom compiles. The fewest that a call has tells it from a list's method. */
const COMPILED_ARGUMENTS: [callee: string, index: number, fewest: number][] = [
  ['kernel', 0, 2],
  ['kernel', 1, 2],
  ['map', 0, 2],
  ['filter', 1, 2],
  ['reduce', 1, 3],
  ['scan', 1, 3],
  ['fromFunction', 2, 3],
];
const COMPILED_OPTION = 'epilogue';

/** Methods that only call the function that they are given. */
const ITERATING = /^(forEach|map|flatMap|filter|reduce|some|every|find|findIndex|sort|from|then)$/;
const INSERTING = /^(push|unshift|splice|set)$/;
/** Vue moves their arguments to where they could not be registered. */
const VUE_MACRO = /^(define(Props|Model)|withDefaults)$/;

// How the functions in a value are used: a kernel calls them, or the host does, to make what a
// kernel uses. Then the functions inside them may escape, as a factory's do.
const [COMPILED, RUN] = [1, 2];
const BOTH = COMPILED | RUN;

export class Reach {
  readonly functions = new Map<Module, Set<NodePath>>();
  readonly #calls: Calls;
  /** The uses that each region and variable has been followed for. */
  readonly #uses = new Map<object, number>();
  readonly #regions: [Module, NodePath, use: number][] = [];

  constructor(modules: Module[]) {
    this.#calls = new Calls(modules);
    for (const [callee, index, fewest] of COMPILED_ARGUMENTS)
      for (const [module, call] of this.#calls.of(callee))
        if (call.arguments.length >= fewest || call.arguments.some((it) => t.isSpreadElement(it)))
          this.#addArgument(module, call, index, COMPILED);
    for (const module of modules)
      for (const node of module.nodes)
        if (t.isObjectMember(node) && nameOf(node) === COMPILED_OPTION)
          this.#add(module, module.pathOf(node), COMPILED);
    for (const [module, region, use] of this.#regions) this.#visit(module, region, use, region);
  }

  #isNew(key: object, use: number): boolean {
    const known = this.#uses.get(key) ?? 0;
    this.#uses.set(key, known | use);
    return (known | use) !== known;
  }

  #add(module: Module, region: NodePath | undefined, use: number): void {
    if (region && this.#isNew(region.node, use)) this.#regions.push([module, region, use]);
  }

  /** An `index` of -1 stands for all. */
  #addArgument(module: Module, call: t.CallExpression, index: number, use: number): void {
    for (const [i, argument] of call.arguments.entries())
      if (i === index || index < 0 || (i < index && t.isSpreadElement(argument)))
        this.#add(module, module.pathOf(argument), use);
  }

  /** The variables of a region need no following, since all of it is visited. */
  #visit(module: Module, path: NodePath, use: number, region: NodePath): void {
    const { node } = path;
    if (t.isFunction(node) || t.isClass(node)) {
      if (use & COMPILED && !t.isClassBody(path.parent)) {
        this.functions.set(module, (this.functions.get(module) ?? new Set()).add(path));
        for (const inner of pathsIn(path)) this.#follow(module, inner, COMPILED, region);
      }
      // A class's statics are made by the host.
      for (const member of path.isClass() ? childrenOf(path.get('body')) : [])
        if (member.isStaticBlock() || member.isProperty({ static: true }))
          this.#visit(module, member, use, region);
      if (use & RUN) for (const child of childrenOf(path)) this.#visit(module, child, BOTH, region);
    } else if (isCall(path)) {
      const { callee } = path.node;
      if (VUE_MACRO.test(nameOf(callee) ?? '')) return;
      const required = module.links.get(requestOf(node) ?? '');
      if (required && !t.isNewExpression(node)) this.#followOrigin({ module: required }, use);
      const isMethod = t.isMemberExpression(callee) || t.isOptionalMemberExpression(callee);
      const isIterating = isMethod && ITERATING.test(nameOf(callee) ?? '');
      for (const child of childrenOf(path)) {
        const isOnlyCalled =
          child.key === 'callee'
            ? !isMethod && !t.isNewExpression(node)
            : isIterating && child.isFunction();
        this.#visit(module, child, isOnlyCalled ? RUN : BOTH, region);
      }
    } else {
      this.#follow(module, path, use, region);
      for (const child of childrenOf(path)) this.#visit(module, child, use, region);
    }
  }

  #follow(module: Module, path: NodePath, use: number, region: NodePath): void {
    if (!isReference(path) || !isFreeIn(path, region)) return;
    if (path.isThisExpression()) this.#followThis(module, path, use);
    const binding = path.scope.getBinding(nameOf(path.node) ?? '');
    if (!binding) return;
    this.#followVariable(module, binding, use);
    let origin = module.originOf(binding);
    // Of a namespace, only the member that is named.
    for (const { node } of membersOf(path))
      if (origin && !origin.binding && !origin.expression)
        origin = origin.module.exported(nameOf(node) as string);
    this.#followOrigin(origin, use);
  }

  #followOrigin(origin: Origin | undefined, use: number): void {
    if (!origin) return;
    const { module, binding, expression } = origin;
    if (binding) this.#followVariable(module, binding, use);
    else if (expression) this.#add(module, expression, use);
    else if (module.isCommonJs) for (const it of module.programs) this.#add(module, it, BOTH);
    else if (this.#isNew(module, use))
      for (const name of module.exportedNames()) this.#followOrigin(module.exported(name), use);
  }

  /** To all that gives it a value, or puts one into it. */
  #followVariable(module: Module, binding: Binding, use: number): void {
    if (!this.#isNew(binding, use)) return;
    if (binding.kind === 'param') this.#followParameter(module, binding.path, use);
    const definitions = binding.kind === 'module' ? [] : [binding.path];
    for (const path of [...definitions, ...binding.constantViolations]) {
      const loop = path.isForXStatement() ? path : path.parentPath?.parentPath;
      const isItem = loop?.isForXStatement() && (loop === path || path.parentPath?.key === 'left');
      this.#add(module, isItem ? (loop.get('right') as NodePath) : path, use);
    }
    for (const reference of binding.referencePaths) {
      const change = changeAt(reference, binding);
      if (change) this.#add(module, change, use);
      // As in `const methods = Vector.prototype`.
      const { node, parent, scope } = membersOf(reference).at(-1) ?? reference;
      const isAlias = nameOf(node) === 'prototype' && t.isVariableDeclarator(parent);
      const alias = isAlias && scope.getBinding(nameOf(parent.id) ?? '');
      if (alias) this.#followVariable(module, alias, use);
    }
  }

  #followParameter(module: Module, parameter: NodePath, use: number): void {
    const owner = withCasts(parameter.getFunctionParent() as NodePath);
    const call = owner.parentPath as NodePath;
    // A callback gets what the rest of its call has.
    if (isCall(call))
      for (const part of childrenOf(call)) if (part !== owner) this.#add(module, part, use);
    const name = calledNameOf(parameter.getFunctionParent() as NodePath, module);
    const isCounted = parameter.listKey === 'params' && !parameter.isRestElement();
    for (const [caller, call] of name ? this.#calls.of(name) : [])
      this.#addArgument(caller, call, isCounted ? (parameter.key as number) : -1, use);
  }

  /** To the member that is named: its definitions in the class or object, and its assignments. */
  #followThis(module: Module, path: NodePath, use: number): void {
    const name = nameOf(membersOf(path)[0]?.node);
    const isNamed = (node: t.Node) => !name || nameOf(node) === name;
    for (const node of module.nodes) {
      if (t.isAssignmentExpression(node) && t.isMemberExpression(node.left)) {
        if (name ? isNamed(node.left) : t.isThisExpression(node.left.object))
          this.#add(module, module.pathOf(node.right), use);
      } else if (t.isTSParameterProperty(node)) {
        const { parameter } = node;
        const place =
          isNamed('left' in parameter ? parameter.left : parameter) && module.pathOf(node);
        if (place) this.#followParameter(module, place, use);
      }
    }
    const holder = path.findParent((it) => it.isClassBody() || it.isObjectExpression());
    for (const member of holder ? childrenOf(holder) : [])
      if (isNamed(member.node))
        this.#add(module, member.isClassMethod() ? (holder?.parentPath ?? undefined) : member, use);
  }
}

/** The code that puts something into a variable's object, if that is what the reference is for. */
function changeAt(reference: NodePath, { path: declaration }: Binding): NodePath | undefined {
  let place = reference;
  // TypeScript passes a namespace as `a || (a = {})`.
  while (place.key === 'object' || (place.key === 'left' && t.isLogicalExpression(place.parent)))
    place = withCasts(place.parentPath as NodePath);
  const user = place.parentPath as NodePath;
  if (user.isAssignmentExpression() && place.key === 'left') return user.get('right');
  if (!isCall(user) || !t.isExpressionStatement(user.parent)) return undefined;
  const { callee } = user.node;
  if (place.key === 'callee') return INSERTING.test(nameOf(callee) ?? '') ? user : undefined;
  // As in `Object.assign(a, …)` and `inherit(Class, …)`.
  const isDefining =
    t.isFunction(callee) ||
    (t.isMemberExpression(callee)
      ? nameOf(callee.object) === 'Object'
      : !declaration.isVariableDeclarator());
  return place.key === 0 && isDefining ? user : undefined;
}
