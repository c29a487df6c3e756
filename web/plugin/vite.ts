import type { Plugin, ViteDevServer } from 'vite';
import { esbuildHook } from './esbuild.js';
import { Project } from './project.js';
import { resolverOf, rollupHooks } from './rollup.js';

export function vitePlugins(include: readonly RegExp[]): { name: string }[] {
  let root = process.cwd();
  // A client and a server resolve to different files.
  const projects = new Map<string, Project>();
  const projectOf = ({ environment }: { environment?: { name: string } }) => {
    const name = environment?.name ?? 'client';
    const project = projects.get(name) ?? new Project(root, include);
    projects.set(name, project);
    return project;
  };

  let server: ViteDevServer;
  async function reload(files: string[]) {
    for (const file of files)
      for (const module of server.moduleGraph.getModulesByFile(file) ?? [])
        await server.reloadModule(module);
  }

  const serving: Plugin = {
    name: 'gridloom',
    apply: 'serve',
    enforce: 'pre',
    // Packages are bundled before any page is known. The name is a part of their cache's key.
    config() {
      const name = `gridloom ${include.join(' ')}`;
      // These plugins also see the project's own files, as Vite looks for its packages.
      const isWanted = (id: string) => id.includes('node_modules') && projectOf({}).follows(id);
      const transform = (text: string, id: string) =>
        isWanted(id) ? projectOf({}).transformWhole(id, text) : undefined;
      return {
        optimizeDeps:
          this?.meta && 'rolldownVersion' in this.meta
            ? { rolldownOptions: { plugins: [{ name, transform }] } }
            : { esbuildOptions: { plugins: [{ name, setup: esbuildHook(isWanted, transform) }] } },
      };
    },
    configureServer(given) {
      server = given;
    },
    watchChange() {
      for (const project of projects.values()) project.invalidate();
    },
    transform(text, id) {
      return projectOf(this).transform(id, text, resolverOf(this), reload);
    },
    transformIndexHtml: {
      order: 'pre',
      async handler(text, { filename }) {
        const resolve = resolverOf({
          resolve: (...args) => server.pluginContainer.resolveId(...args),
        });
        return (await projectOf({}).transform(filename, text, resolve, reload))?.code;
      },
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
