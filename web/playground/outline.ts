// Finds a program's kernels and imports in its text, without running it.
import { javascriptLanguage } from '@codemirror/lang-javascript';
import type { SyntaxNode } from '@lezer/common';

export interface Span {
  readonly from: number;
  readonly to: number;
}

/** A call of `kernel`. */
export interface KernelCall extends Span {
  /** That of the `const` or the function that it stands in. */
  readonly name: string;
  /** How many axes its body seems to use. */
  readonly axes: number;
  /** Whether a function that is given to `grad` or `valueAndGrad` seems to use it. */
  readonly isDifferentiated: boolean;
  /** A file for `compile` with only this kernel and what it uses, each at its own line and column. */
  readonly file: string;
}

export interface Outline {
  readonly kernels: readonly KernelCall[];
  /** The quoted names of modules. */
  readonly imports: readonly Span[];
}

/** Each takes a copy of the text. */
const MAX_KERNELS = 64;

function within(node: SyntaxNode, name: string): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  node.cursor().iterate((inner) => {
    if (inner.name === name) found.push(inner.node);
  });
  return found;
}

const isShorthand = (key: SyntaxNode) => !key.nextSibling;

function ancestorsOf(node: SyntaxNode): SyntaxNode[] {
  return node.parent ? [node.parent, ...ancestorsOf(node.parent)] : [];
}

export function outlineOf(code: string): Outline {
  const top = javascriptLanguage.parser.parse(code).topNode;
  const textOf = (span?: Span | null) => (span ? code.slice(span.from, span.to) : '');
  const calls = within(top, 'CallExpression');
  const callsOf = (name: string) => calls.filter((call) => textOf(call.firstChild) === name);
  const argumentsOf = (call?: SyntaxNode) =>
    call?.getChild('ArgList')?.getChildren('Expression') ?? [];
  const kernelCalls = callsOf('kernel').slice(0, MAX_KERNELS);

  /** These nodes, the declarations of the names in them, and so on. It ignores scopes. */
  function reachedFrom(roots: readonly SyntaxNode[]): SyntaxNode[] {
    const unreached = new Map<string, SyntaxNode[]>();
    for (const name of within(top, 'VariableDefinition'))
      unreached.set(textOf(name), [...(unreached.get(textOf(name)) ?? []), name.parent ?? name]);
    const reached = [...roots];
    for (const node of reached)
      for (const name of within(node, 'VariableName').map(textOf)) {
        reached.push(...(unreached.get(name) ?? []));
        unreached.delete(name);
      }
    return reached;
  }
  const differentiated = reachedFrom(
    ['grad', 'valueAndGrad'].flatMap(callsOf).flatMap(argumentsOf),
  );

  /** The declarations in scope that a call mentions, and those that they mention. */
  function needsOf(call: SyntaxNode, given: readonly SyntaxNode[]): SyntaxNode[] {
    const declared = new Map<string, SyntaxNode>();
    const statements: SyntaxNode[] = [];
    for (const scope of ancestorsOf(call).reverse()) {
      for (const statement of scope.getChildren('Statement')) {
        const declaration =
          statement.name === 'ExportDeclaration' ? statement.getChild('Statement') : statement;
        if (
          !declaration ||
          kernelCalls.some(({ from }) => declaration.from <= from && from < declaration.to)
        )
          continue;
        statements.push(declaration);
        for (const name of declaration.getChildren('VariableDefinition'))
          declared.set(textOf(name), declaration);
      }
    }
    const needs = new Set([call, ...given]);
    // A file would give the body the names around it, which a run here does not.
    const body = argumentsOf(call).find((node, i) => i === 1 && node.getChild('ParamList'));
    const usesOf = (node: SyntaxNode) =>
      [...within(node, 'VariableName'), ...within(node, 'PropertyDefinition').filter(isShorthand)]
        .filter(({ from }) => !body || from < body.from || from >= body.to)
        .map((use) => declared.get(textOf(use)) ?? call);
    for (const node of needs) for (const used of usesOf(node)) needs.add(used);
    // The compiler has to see whatever might change a list, an object or a function.
    const canChange = (node: SyntaxNode) =>
      node.name === 'FunctionDeclaration' ||
      ['ArrayExpression', 'ObjectExpression', 'VariableName'].some((kind) => node.getChild(kind));
    const watched = new Set([...needs].filter((node) => node !== call && canChange(node)));
    const uses = new Map(watched.size > 0 ? statements.map((it) => [it, usesOf(it)]) : []);
    for (const node of watched)
      for (const [statement, used] of uses) {
        if (!used.includes(node)) continue;
        needs.add(statement);
        if (canChange(statement)) watched.add(statement);
      }
    return [...needs].filter((node) => !given.includes(node));
  }

  /** A function that makes kernels is shown with the arguments of its first call, or its defaults. */
  function bindingsOf(call: SyntaxNode, name: string): [string, SyntaxNode][] {
    const list = ancestorsOf(call)
      .find((node) => node.getChild('ParamList'))
      ?.getChild('ParamList');
    const given = argumentsOf(callsOf(name)[0]);
    return (list?.getChildren('VariableDefinition') ?? []).flatMap((parameter, i) => {
      const value =
        given[i] ?? (parameter.nextSibling?.name === 'Equals' && parameter.nextSibling.nextSibling);
      return value && textOf(value) !== textOf(parameter) ? [[textOf(parameter), value]] : [];
    });
  }

  function describe(call: SyntaxNode): KernelCall {
    const label = ancestorsOf(call)
      .flatMap((node) =>
        (node.name === 'Property'
          ? node.getChildren('PropertyDefinition')
          : node.getChildren('VariableDefinition')
        ).reverse(),
      )
      .find(({ to }) => to < call.from);
    const name = textOf(label) || 'kernel';
    const bindings = bindingsOf(call, name);

    const needs = needsOf(
      call,
      bindings.map(([, value]) => value),
    );
    const characters = code.replace(/[^\n]/g, ' ').split('');
    for (const { from, to } of needs)
      for (let i = from; i < to; i++) characters[i] = code[i] as string;
    // The kernel's name takes the place of the first blanks after what comes before it.
    const start = Math.max(0, ...needs.map(({ to }) => (to <= call.from ? to : 0)));
    const naming = label ? `;const ${name}=` : '';
    const rest = characters.slice(start).join('');
    const file = [
      characters.slice(0, start).join('') +
        rest.replace(new RegExp(`^ {0,${naming.length}}`), () => naming),
      ...bindings.map(([parameter, value]) => `const ${parameter} = ${textOf(value)};`),
    ].join('\n');

    const thread =
      textOf(
        argumentsOf(call)[1]?.getChild('ParamList')?.getChildren('VariableDefinition').at(-1),
      ) || 'g';
    const members = new Set(within(call, 'MemberExpression').map(textOf));
    const uses = (axis: string) =>
      [axis.toLowerCase(), `local${axis}`, `group${axis}`].some((id) =>
        members.has(`${thread}.${id}`),
      );
    return {
      name,
      from: call.from,
      to: call.to,
      axes: uses('Z') ? 3 : uses('Y') ? 2 : 1,
      isDifferentiated: differentiated.some(({ from, to }) => from <= call.from && call.to <= to),
      file,
    };
  }

  const imports = ['ImportDeclaration', 'ExportDeclaration', 'DynamicImport']
    .flatMap((kind) => within(top, kind).flatMap((node) => node.getChild('String') ?? []))
    .map(({ from, to }) => ({ from, to }))
    .sort((a, b) => a.from - b.from);
  return { kernels: kernelCalls.map(describe), imports };
}
