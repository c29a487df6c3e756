// The modules of one build. Whether a module needs lists depends on those that import it, so all
// are read ahead of the bundler, with its resolver.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { NodePath } from '@babel/traverse';
import type { SourceMap } from 'magic-string';
import { fileOf, MARKUP, Module, SCRIPT } from './module.js';
import { Reach } from './reach.js';
import { REGISTER, register } from './register.js';
import { pathsIn } from './syntax.js';

/** Gives the id of the module that the bundler would load. */
export type Resolve = (
  request: string,
  importer: string | undefined,
  isRequire: boolean,
) => Promise<string | undefined>;

export interface Output {
  readonly code: string;
  readonly map: SourceMap;
}

/** A request for the package, or for a URL of it. */
const GRIDLOOM = /(^|\/)gridloom($|[/@])/;
/** Gridloom's own files, which are outside node_modules if it is linked. */
const OWN_FOLDER = path.join(import.meta.dirname, '..', path.sep);

const isOwn = (id: string) => path.normalize(id).startsWith(OWN_FOLDER);
const withSlashes = (file: string) => file.replaceAll('\\', '/');
/** Vite adds a version to the ids of packages. */
const keyOf = (id: string) => withSlashes(id).replace(/\?v=\w+$/, '');

export class Project {
  readonly #root: string;
  readonly #include: readonly RegExp[];
  /** With the text that each had on disk, which another plugin may have changed since. */
  readonly #known = new Map<string, { module: Module; saved: string | undefined }>();
  /** Those whose files and imports have been looked at since the last change. */
  readonly #linked = new Set<string>();
  /** The code that the bundler was given for each. */
  readonly #given = new Map<string, string | undefined>();
  #outputs: Map<Module, Output> | undefined;
  /** The outputs that `#given` was last compared with. */
  #checked: unknown;
  #isChanged = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(root: string, include: readonly RegExp[]) {
    this.#root = root;
    this.#include = include;
  }

  follows(id: string): boolean {
    const file = withSlashes(fileOf(id));
    if (id.startsWith('\0') || isOwn(file)) return false;
    // With a query, markup stands for a part of a file that has already been seen whole.
    if (!SCRIPT.test(file) && !MARKUP.test(keyOf(id))) return false;
    return !file.includes('/node_modules/') || this.#include.some((it) => file.search(it) >= 0);
  }

  /** Call it when files may have changed. */
  invalidate(): void {
    this.#isChanged = true;
  }

  /** Reads the entries first, so that the order in which modules are asked for does not matter. */
  start(entries: readonly string[], resolve: Resolve): Promise<void> {
    this.invalidate();
    this.#given.clear();
    return this.#inTurn(resolve, async () => {
      for (const entry of entries)
        await this.#load(await resolve(entry, undefined, false), resolve);
    });
  }

  /**
   * The module with its lists, if it needs any. With no `text`, it is as it was last seen.
   * `onOutdated` gets the modules that were transformed before all that needs them was known.
   */
  async transform(
    id: string,
    text: string | undefined,
    resolve: Resolve,
    onOutdated?: (ids: string[]) => unknown,
  ): Promise<Output | undefined> {
    if (!this.follows(id)) return undefined;
    return this.#inTurn(resolve, async () => {
      const module = await this.#load(id, resolve, text);
      const output = module && this.#outputOf(module);
      this.#given.set(keyOf(id), output?.code);
      const outdated = onOutdated ? this.#takeOutdated() : [];
      if (outdated.length > 0) await onOutdated?.(outdated);
      return output;
    });
  }

  /** Lists for all the functions of a module, whoever uses it. */
  transformWhole(id: string, text: string): Output | undefined {
    const module = new Module(keyOf(id), text);
    const functions = module.programs
      .flatMap(pathsIn)
      .filter((it) => it.isFunction() || it.isClass());
    return this.#write(module, functions, module.activeGetters, true);
  }

  #takeOutdated(): string[] {
    if (this.#checked === this.#outputs) return [];
    const outdated = [...this.#given].filter(([id, code]) => {
      const module = this.#known.get(id)?.module;
      return module && this.#outputOf(module)?.code !== code;
    });
    this.#checked = this.#outputs;
    for (const [id] of outdated) this.#given.delete(id);
    return outdated.map(([id]) => id);
  }

  /** Runs tasks one at a time, so that none sees a part of the graph. */
  #inTurn<T>(resolve: Resolve, task: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      if (this.#isChanged) {
        this.#isChanged = false;
        this.#linked.clear();
        for (const id of [...this.#known.keys()]) await this.#load(id, resolve);
      }
      return task();
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Reads a module, and all that it imports. `text` is what the bundler has for it. */
  async #load(
    id: string | undefined,
    resolve: Resolve,
    text?: string,
  ): Promise<Module | undefined> {
    if (!id || !this.follows(id)) return undefined;
    const key = keyOf(id);
    const known = this.#known.get(key);
    const isLinked = this.#linked.has(key);
    if (isLinked && (text === undefined || text === known?.module.text)) return known?.module;
    this.#linked.add(key);
    this.#outputs = undefined;

    // A module that the bundler makes up has no file.
    const saved = await readFile(key, 'utf8').catch(() => undefined);
    const current = text ?? (saved === known?.saved ? known?.module.text : saved);
    // It may have its lists, as a package that Vite has bundled.
    if (current === undefined || current.includes(`function ${REGISTER}`)) {
      this.#known.delete(key);
      return undefined;
    }
    const module = current === known?.module.text ? known.module : new Module(key, current);
    this.#known.set(key, { module, saved });
    if (known && known.module !== module) this.#relink(known.module, module);
    module.links.clear();
    for (const [request, isRequire] of module.requests) {
      const found = await resolve(request, id, isRequire);
      module.importsGridloom ||= GRIDLOOM.test(request) || isOwn(found ?? '');
      const link = await this.#load(found, resolve);
      if (link) module.links.set(request, link);
    }
    return module;
  }

  #relink(old: Module, module: Module): void {
    for (const { links } of [...this.#known.values()].map((it) => it.module))
      for (const [request, link] of links) if (link === old) links.set(request, module);
  }

  #outputOf(module: Module): Output | undefined {
    if (!this.#outputs) {
      const modules = onPagesWithGridloom([...this.#known.values()].map((it) => it.module));
      const getters = new Set(modules.flatMap((it) => [...it.activeGetters]));
      this.#outputs = new Map();
      for (const [it, functions] of new Reach(modules).functions) {
        const output = this.#write(
          it,
          [...functions],
          getters,
          it.text === this.#known.get(it.id)?.saved,
        );
        if (output) this.#outputs.set(it, output);
      }
    }
    return this.#outputs.get(module);
  }

  #write(
    module: Module,
    functions: NodePath[],
    getters: Set<unknown>,
    isAsSaved: boolean,
  ): Output | undefined {
    const file = withSlashes(path.relative(this.#root, fileOf(module.id)));
    // Other text may be what a plugin has compiled.
    const isTyped = module.isTypeScript && isAsSaved;
    const code = register(module, functions, { file, getters, isTyped });
    if (!code.hasChanged()) return undefined;
    const map = code.generateMap({ source: module.id, includeContent: true, hires: 'boundary' });
    return { code: code.toString(), map };
  }
}

/** The modules that lead to an import of Gridloom, and all that those import. */
function onPagesWithGridloom(modules: Module[]): Module[] {
  const importers = new Map<Module, Module[]>(modules.map((it) => [it, []]));
  for (const module of modules)
    for (const link of module.links.values()) importers.get(link)?.push(module);
  // A set visits what is added while it is walked.
  const found = new Set(modules.filter((it) => it.importsGridloom));
  for (const module of found)
    for (const importer of importers.get(module) ?? []) found.add(importer);
  for (const module of found) for (const link of module.links.values()) found.add(link);
  return [...found];
}

export function lateKernelWarning(outdated: string[], id: string): string {
  return `${outdated.join(', ')} went into the bundle before the kernels of ${id} were found, which may be refused. Import that file by its name, or make it an entry.`;
}
