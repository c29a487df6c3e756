// One parsed file, and what its imports and exports stand for.
import { parse } from '@babel/parser';
import traverse, { type Binding, type NodePath } from '@babel/traverse';
import * as t from '@babel/types';
import { childrenOf, contains, nameOf, requestOf } from './syntax.js';

export const SCRIPT = /\.[cm]?[jt]sx?$/;
/** Files whose code is in `<script>` elements. */
export const MARKUP = /\.(html|vue|svelte)$/;

export const fileOf = (id: string) => id.replace(/\?.*/, '');

/** Where a value is made: in a variable, by `export default`, or else it is the whole module. */
export interface Origin {
  readonly module: Module;
  readonly binding?: Binding;
  readonly expression?: NodePath;
}

export class Module {
  readonly id: string;
  readonly text: string;
  readonly isTypeScript: boolean;
  /** What it imports, and whether it does so by `require`. */
  readonly requests = new Map<string, boolean>();
  /** The modules of those requests that are followed. */
  readonly links = new Map<string, Module>();
  importsGridloom = false;
  /** The names of its getters that do more than read. */
  readonly activeGetters = new Set<string | undefined>();
  /** One for each script. */
  readonly files: t.File[] = [];
  /** All the nodes of those. */
  readonly nodes: t.Node[] = [];
  #programs: NodePath<t.Program>[] | undefined;

  constructor(id: string, text: string) {
    this.id = id;
    this.text = text;
    const name = fileOf(id);
    const isMarkup = MARKUP.test(name);
    this.isTypeScript = isMarkup ? /\blang=.?ts/.test(text) : /\.[cm]?tsx?$/.test(name);
    const hasJsx = !this.isTypeScript || name.endsWith('x');
    if (!isMarkup) this.#parse(0, text, hasJsx);
    else
      for (const match of text.matchAll(/(<script\b[^>]*>)(.*?)<\/script>/dgs)) {
        const [, tag = '', code = ''] = match;
        if (name.endsWith('.html') && !/\btype=.?module/.test(tag)) continue;
        const source = /\bsrc=["']?([^"'\s>]+)/.exec(tag)?.[1];
        if (source) this.requests.set(source, false);
        else this.#parse(match.index + tag.length, code, hasJsx);
      }
    for (const file of this.files) t.traverseFast(file, (node) => this.#note(node));
  }

  #parse(startIndex: number, code: string, hasJsx: boolean): void {
    const before = this.text.slice(0, startIndex).split('\n');
    try {
      this.files.push(
        parse(code, {
          ...{ startIndex, startLine: before.length, startColumn: before.at(-1)?.length },
          sourceType: 'unambiguous',
          allowReturnOutsideFunction: true,
          allowUndeclaredExports: true,
          attachComment: false,
          plugins: [
            ...(['decorators-legacy', 'decoratorAutoAccessors'] as const),
            ...(this.isTypeScript ? (['typescript'] as const) : []),
            ...(hasJsx ? (['jsx'] as const) : []),
          ],
        }),
      );
    } catch (error) {
      // The bundler reports it, or has a plugin that reads it.
      if (!(error instanceof SyntaxError)) throw error;
    }
  }

  #note(node: t.Node): void {
    this.nodes.push(node);
    const request = 'source' in node ? nameOf(node.source) : requestOf(node);
    if (request) this.requests.set(request, 'callee' in node && nameOf(node.callee) === 'require');
    if (t.isMethod(node, { kind: 'get' }))
      t.traverseFast(node.body, ({ type }) => {
        if (/Call|Assignment|Update/.test(type)) this.activeGetters.add(nameOf(node));
      });
  }

  get isCommonJs(): boolean {
    return this.files[0]?.program.sourceType === 'script';
  }

  /** With their scopes, which take longer than parsing, and which most modules never need. */
  get programs(): NodePath<t.Program>[] {
    if (this.#programs) return this.#programs;
    const programs: NodePath<t.Program>[] = [];
    for (const file of this.files)
      traverse.default(file, {
        Program(path) {
          programs.push(path);
          path.stop();
        },
      });
    this.#programs = programs;
    // Babel's scopes leave out what only TypeScript declares.
    for (const node of this.nodes) {
      const isParameter = t.isTSParameterProperty(node);
      const path =
        (isParameter || t.isTSModuleDeclaration(node) || t.isTSEnumDeclaration(node)) &&
        this.pathOf(node);
      if (!path) continue;
      const [id] = childrenOf(path).filter((it) => !it.isDecorator()) as [NodePath];
      const { scope } = path.parentPath as NodePath;
      if (!Object.keys(t.getBindingIdentifiers(id.node)).some((name) => scope.hasOwnBinding(name)))
        scope.registerBinding(isParameter ? 'param' : 'let', id, path);
    }
    return programs;
  }

  /** There is none for a node in a type. */
  pathOf(node: t.Node, paths: NodePath[] = this.programs): NodePath | undefined {
    for (const path of paths) {
      if (path.node === node) return path;
      const found = contains(path.node, node) && this.pathOf(node, childrenOf(path));
      if (found) return found;
    }
    return undefined;
  }

  /** It follows imports. There is none for what comes from a module that is not followed. */
  originOf(binding: Binding, visited = new Set<string>()): Origin | undefined {
    const { node, parent } = binding.path;
    if (!t.isImportDeclaration(parent)) return { module: this, binding };
    return this.links.get(parent.source.value)?.exported(importedNameOf(node), visited);
  }

  /** The origin of an export, where '*' names the namespace. */
  exported(name: string, visited = new Set<string>()): Origin | undefined {
    if (name === '*' || this.isCommonJs) return { module: this };
    if (visited.has(`${name} ${this.id}`)) return undefined;
    visited.add(`${name} ${this.id}`);
    const find = this.#exports().get(name);
    if (find) return find(visited);
    for (const module of this.#reexported()) {
      const origin = module.exported(name, visited);
      if (origin) return origin;
    }
    return undefined;
  }

  exportedNames(): string[] {
    // A set visits what is added while it is walked.
    const modules = new Set<Module>([this]);
    for (const module of modules) for (const next of module.#reexported()) modules.add(next);
    return [...modules].flatMap((module) => [...module.#exports().keys()]);
  }

  #reexported(): Module[] {
    return this.files
      .flatMap(({ program }) => program.body.filter((node) => t.isExportAllDeclaration(node)))
      .flatMap(({ source }) => this.links.get(source.value) ?? []);
  }

  #finders: Map<string, (visited: Set<string>) => Origin | undefined> | undefined;

  /** For each name that it exports itself, a way to its origin. */
  #exports() {
    if (this.#finders) return this.#finders;
    this.#finders = new Map();
    for (const statement of this.programs.flatMap((program) => program.get('body'))) {
      const variable = (name: string) => (visited: Set<string>) => {
        const binding = statement.scope.getBinding(name);
        return binding && this.originOf(binding, visited);
      };
      if (statement.isExportDefaultDeclaration()) {
        const expression = statement.get('declaration');
        const { node } = expression;
        const name = nameOf(t.isDeclaration(node) && 'id' in node ? node.id : undefined);
        this.#finders.set('default', name ? variable(name) : () => ({ module: this, expression }));
      } else if (statement.isExportNamedDeclaration()) {
        const { declaration, specifiers, source } = statement.node;
        for (const name in declaration && t.getOuterBindingIdentifiers(declaration))
          this.#finders.set(name, variable(name));
        const id = declaration && 'id' in declaration && nameOf(declaration.id);
        if (id) this.#finders.set(id, variable(id));
        for (const specifier of specifiers) {
          const name = importedNameOf(specifier);
          this.#finders.set(
            nameOf(specifier.exported) as string,
            source
              ? (visited) => this.links.get(source.value)?.exported(name, visited)
              : variable(name),
          );
        }
      }
    }
    return this.#finders;
  }
}

/** What the specifier of an import or an export takes. */
export function importedNameOf(node: t.Node): string {
  if (t.isImportSpecifier(node)) return nameOf(node.imported) as string;
  if (t.isExportSpecifier(node)) return nameOf(node.local) as string;
  return t.isImportDefaultSpecifier(node) ? 'default' : '*';
}
