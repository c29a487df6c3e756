import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Loader, Plugin, PluginBuild } from 'esbuild';
import { SCRIPT } from './module.js';
import { lateKernelWarning, type Output, Project, type Resolve } from './project.js';

type Transform = (text: string, id: string) => Output | undefined | Promise<Output | undefined>;

/** esbuild has no hook to transform a file, so this loads those that change. */
export const esbuildHook =
  (isWanted: (id: string) => boolean, transform: Transform) => (build: PluginBuild) =>
    build.onLoad({ filter: SCRIPT, namespace: 'file' }, async ({ path: file }) => {
      const output = isWanted(file) && (await transform(await readFile(file, 'utf8'), file));
      if (!output) return undefined;
      const extension = path.extname(file);
      const loader = build.initialOptions.loader?.[extension] ?? extension.replace(/\.[cm]?/, '');
      const contents = `${output.code}\n//# sourceMappingURL=${output.map.toUrl()}`;
      return { contents, loader: loader as Loader };
    });

export function esbuildPlugin(include: readonly RegExp[]): Plugin {
  return {
    name: 'gridloom',
    setup(build) {
      const { absWorkingDir: root = process.cwd(), entryPoints = [] } = build.initialOptions;
      const project = new Project(root, include);
      const resolve: Resolve = async (request, importer, isRequire) => {
        const found = await build.resolve(request, {
          importer,
          resolveDir: importer ? path.dirname(importer) : root,
          kind: !importer ? 'entry-point' : isRequire ? 'require-call' : 'import-statement',
        });
        return found.namespace === 'file' && !found.external ? found.path : undefined;
      };
      const entries = Object.values(entryPoints).map((it) => (typeof it === 'string' ? it : it.in));
      let starting: Promise<void> | undefined;
      const warnings: { text: string }[] = [];
      build.onStart(() => {
        starting = undefined;
      });
      const transform: Transform = async (text, id) => {
        // `build.resolve` waits for `onStart` to end.
        starting ??= project.start(entries, resolve);
        await starting;
        return project.transform(id, text, resolve, (outdated) =>
          warnings.push({ text: lateKernelWarning(outdated, id) }),
        );
      };
      esbuildHook((id) => project.follows(id), transform)(build);
      build.onEnd(() => ({ warnings: warnings.splice(0) }));
    },
  };
}
