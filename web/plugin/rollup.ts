import type { Plugin } from 'rollup';
import { lateKernelWarning, Project, type Resolve } from './project.js';

/** One request of ours, on its way through the plugins. */
interface Search {
  readonly sources: Set<string>;
  id?: string;
}

/** What Rollup's context and Vite's have in common. */
interface Context {
  resolve(
    source: string,
    importer: string | undefined,
    options: object,
  ): Promise<{ id: string; external?: unknown } | null>;
}

export function resolverOf(context: Context): Resolve {
  return async (request, importer, isRequire) => {
    const search: Search = { sources: new Set() };
    const custom = { gridloom: search, 'node-resolve': { isRequire } };
    // The bundler reports a request that fails.
    const found = await context
      .resolve(request, importer, { custom, skipSelf: false })
      .catch(() => null);
    return search.id ?? (found && !found.external ? found.id : undefined);
  };
}

/** `projectOf` gives the project that a hook works on. */
export function rollupHooks(projectOf: (context: object) => Project) {
  return {
    name: 'gridloom',
    // @rollup/plugin-commonjs resolves a request once more, and then waits for that module's
    // transform, which waits for us. So we keep its answer, and tell it that there is no module.
    resolveId: {
      order: 'pre',
      async handler(source, importer, options) {
        const search: Search | undefined = options.custom?.gridloom;
        if (!search?.sources.has(source)) return void search?.sources.add(source);
        const found = await this.resolve(source, importer, { ...options, skipSelf: true });
        if (found && !found.external) search.id ??= found.id;
        return found && { ...found, external: true };
      },
    },
    buildStart({ input }) {
      return projectOf(this).start(Object.values(input ?? []), resolverOf(this));
    },
    transform: {
      order: 'pre',
      async handler(text, id) {
        const output = await projectOf(this).transform(id, text, resolverOf(this), (outdated) =>
          this.warn(lateKernelWarning(outdated, id)),
        );
        return { ...output, meta: { gridloom: output?.code } };
      },
    },
    shouldTransformCachedModule: {
      order: 'pre',
      async handler({ id, meta }) {
        const output = await projectOf(this).transform(id, undefined, resolverOf(this));
        return output?.code !== meta.gridloom || null;
      },
    },
  } satisfies Plugin;
}

export function rollupPlugin(include: readonly RegExp[]): Plugin {
  const project = new Project(process.cwd(), include);
  return rollupHooks(() => project);
}
