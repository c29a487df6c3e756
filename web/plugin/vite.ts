import type { Plugin, ViteDevServer } from 'vite';
import { esbuildHook } from './esbuild.js';
import { Project } from './project.js';
import { resolverOf, rollupHooks } from './rollup.js';

export function vitePlugins(include: readonly RegExp[]): { name: string }[] {
  let root = process.cwd();
  // A client and a server resolve to different files.
  const projects = new Map<unknown, Project>();
  const projectOf = ({ environment }: { environment?: { name: string } }) => {
    const project = projects.get(environment?.name) ?? new Project(root, include);
    projects.set(environment?.name, project);
    return project;
  };

  let server: ViteDevServer;
  const serving: Plugin = {
    name: 'gridloom',
    apply: 'serve',
    enforce: 'pre',
    // Packages are bundled before any page is known. The name is a part of their cache's key.
    config() {
      const name = `gridloom ${include.join(' ')}`;
      const transform = (text: string, id: string) => projectOf({}).transformWhole(id, text);
      return {
        optimizeDeps:
          this?.meta && 'rolldownVersion' in this.meta
            ? { rolldownOptions: { plugins: [{ name, transform }] } }
            : { esbuildOptions: { plugins: [{ name, setup: esbuildHook(transform) }] } },
      };
    },
    configureServer(given) {
      server = given;
    },
    watchChange() {
      for (const project of projects.values()) project.invalidate();
    },
    transform(text, id) {
      return projectOf(this).transform(id, text, resolverOf(this), async (outdated) => {
        for (const file of outdated)
          for (const module of server.moduleGraph.getModulesByFile(file) ?? [])
            await server.reloadModule(module);
      });
    },
  };

  const building = {
    ...rollupHooks(projectOf),
    apply: 'build',
    enforce: 'pre',
    config: () => ({ worker: { plugins: () => vitePlugins(include) } }),
  };
  const configResolved: Plugin['configResolved'] = (config) => {
    root = config.root;
  };
  return [serving, building].map((plugin) => ({ ...plugin, configResolved }));
}
