import path from 'node:path';
import type { Compiler, NormalModule } from 'webpack';
import type { LoaderOptions } from './loader.js';
import { fileOf } from './module.js';
import { lateKernelWarning, Project, type Resolve } from './project.js';

const NAME = 'gridloom';
const LOADER = path.join(import.meta.dirname, 'loader.js');

export function applyToWebpack(compiler: Compiler, include: readonly RegExp[]): void {
  const project = new Project(compiler.context, include);
  const resolve: Resolve = (request, importer, isRequire) =>
    new Promise((done) => {
      const folder = importer ? path.dirname(importer) : compiler.context;
      compiler.resolverFactory
        .get('normal', { dependencyType: isRequire ? 'commonjs' : 'esm' })
        // webpack reports a request that fails.
        .resolve({}, folder, request, {}, (_, file) => done(file || undefined));
    });

  compiler.hooks.make.tapPromise(NAME, async () => {
    const { entry } = compiler.options;
    const entries = Object.values(typeof entry === 'function' ? await entry() : entry);
    await project.start(
      entries.flatMap((it) => it.import ?? []),
      resolve,
    );
  });

  const isFollowed = ({ type, resource }: NormalModule) =>
    type.startsWith('javascript') && project.follows(fileOf(resource));
  compiler.hooks.compilation.tap(NAME, (compilation) => {
    const hooks = compiler.webpack.NormalModule.getCompilationHooks(compilation);
    // A rule would become a part of each module's id, and so change pages that have no kernels.
    hooks.beforeLoaders.tap(NAME, (loaders, module) => {
      // Whatever the query, the first loader gets the whole file.
      const file = fileOf(module.resource);
      if (!isFollowed(module) || loaders.some((it) => it.loader === LOADER)) return;
      const options: LoaderOptions = {
        async transform(text, context) {
          const output = await project.transform(file, text, resolve, (outdated) =>
            context.emitWarning(new Error(lateKernelWarning(outdated, file))),
          );
          Object.assign(module.buildInfo ?? {}, { [NAME]: output?.code });
          return output;
        },
      };
      loaders.push({ loader: LOADER, options, ident: NAME, type: 'module' });
    });
    hooks.needBuild.tapPromise(NAME, async (module) => {
      if (!isFollowed(module)) return undefined;
      const output = await project.transform(fileOf(module.resource), undefined, resolve);
      return output?.code !== module.buildInfo?.[NAME] || undefined;
    });
  });
}
