// Questions about Babel's syntax trees.
import type { NodePath } from '@babel/traverse';
import * as t from '@babel/types';

/** Whether it is gone once TypeScript is compiled. */
function isType(node: t.Node): boolean {
  return t.isTSType(node) || /^TS(Type(?!Assertion)|Interface|Declare|Index)/.test(node.type);
}

/** Without types. */
export function childrenOf(path: NodePath): NodePath[] {
  return (t.VISITOR_KEYS[path.node.type] ?? [])
    .flatMap((key) => path.get(key))
    .filter(({ node }) => node && !isType(node));
}

/** `path`, and all the code in it. */
export function pathsIn(path: NodePath): NodePath[] {
  const paths = [path];
  for (const next of paths) for (const child of childrenOf(next)) paths.push(child);
  return paths;
}

export const rangeOf = ({ start, end }: t.Node | t.Comment) => [start, end] as [number, number];

export function contains(outer: t.Node, inner: t.Node | t.Comment): boolean {
  const [[start, end], [from, to]] = [rangeOf(outer), rangeOf(inner)];
  return start <= from && to <= end;
}

/** `path` with its casts, as in `a! as T`. */
export function withCasts(path: NodePath): NodePath {
  const isCast = /^TS(As|Satisfies|NonNull|Instantiation|TypeAssertion)/.test(path.parent.type);
  return isCast ? withCasts(path.parentPath as NodePath) : path;
}

/** The name of an identifier, a key or a string. For `a.b` it is `b`. */
export function nameOf(node: t.Node | null | undefined): string | undefined {
  if (t.isIdentifier(node)) return node.name;
  if (t.isStringLiteral(node) || t.isNumericLiteral(node)) return String(node.value);
  if (t.isPrivateName(node)) return `#${node.id.name}`;
  if (!node || ('computed' in node && node.computed)) return undefined;
  return 'property' in node ? nameOf(node.property) : 'key' in node ? nameOf(node.key) : undefined;
}

/** For the `a` of `a.b.c`, it gives `a.b` and `a.b.c`. */
export function membersOf(path: NodePath): NodePath[] {
  const member = path.parentPath;
  const isObject = path.key === 'object' && member?.isMemberExpression({ computed: false });
  return isObject ? [member, ...membersOf(member)] : [];
}

export function isCall(path: NodePath): path is NodePath<t.CallExpression> {
  return path.isCallExpression() || path.isOptionalCallExpression() || path.isNewExpression();
}

/** The module that `import('a')`, `require('a')` or a worker's `new URL('a', …)` asks for. */
export function requestOf(node: t.Node): string | undefined {
  if (!t.isCallExpression(node) && !t.isNewExpression(node)) return undefined;
  const [request] = node.arguments;
  const isRequest = t.isImport(node.callee) || /^(require|URL)$/.test(nameOf(node.callee) ?? '');
  return isRequest && t.isStringLiteral(request) ? request.value : undefined;
}

/** Whether it reads or writes a variable, or is `this` or `import.meta`. */
export function isReference(path: NodePath): boolean {
  if (path.isThisExpression() || path.isMetaProperty()) return true;
  if (!path.isIdentifier() || path.key === 'id' || path.key === 'meta') return false;
  const { node, parent, parentPath } = path;
  const grandparent = parentPath.parent;
  return t.isReferenced(node, parent, grandparent) || t.isBinding(node, parent, grandparent);
}

/** Whether the reference means something that `region` does not declare. */
export function isFreeIn(reference: NodePath, region: NodePath): boolean {
  const owner = reference.isThisExpression()
    ? reference.findParent((it) => it.isClassBody() || (it.isFunction() && !isArrow(it)))
    : reference.scope.getBinding(nameOf(reference.node) ?? '')?.scope.path;
  return !owner?.find(({ node }) => node === region.node);
}

const isArrow = ({ node }: NodePath) => t.isArrowFunctionExpression(node);

/** The name that JavaScript gives to an anonymous function there. It is null if it is computed. */
export function inferredNameOf(path: NodePath): string | null | undefined {
  const { parent, key } = withCasts(path);
  if (t.isExportDefaultDeclaration(parent)) return 'default';
  if (key === 'value') return nameOf(parent) ?? null;
  const isAssigned = key === 'right' && /^Assignment/.test(parent.type) && 'left' in parent;
  const target = t.isVariableDeclarator(parent) ? parent.id : isAssigned ? parent.left : undefined;
  return t.isIdentifier(target) ? target.name : undefined;
}
