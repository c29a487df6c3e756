// Bundles the pages of examples/models into the site.
import path from 'node:path';
import { site } from './playground.mjs';
import { root } from './process.mjs';
import { installPackages } from './toolchain.mjs';

const folder = path.join(root, 'examples', 'models');

export const installModelReaders = () => installPackages(path.join(folder, 'files'));

export async function buildModels() {
  installModelReaders();
  const esbuild = await import('esbuild');
  const pages = ['chat', 'search', 'classify'].flatMap((name) => [`${name}.html`, `${name}.js`]);
  await esbuild.build({
    absWorkingDir: path.join(folder, 'pages'),
    entryPoints: [...pages, 'style.css'],
    outdir: path.join(site, 'models'),
    bundle: true,
    splitting: true,
    format: 'esm',
    minify: true,
    target: 'es2022',
    // These two name their builds for browsers in `browser`, which esbuild ignores beside `exports`.
    alias: Object.fromEntries(
      ['@huggingface/gguf', '@huggingface/hub'].map((name) => [
        name,
        `../files/node_modules/${name}/dist/browser/index.mjs`,
      ]),
    ),
    logOverride: { 'ignored-bare-import': 'silent' },
    loader: { '.html': 'copy' },
  });
}
