// Each bundles `entry` of a folder for Node, with these plugins, into one file. It gives its warnings.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import commonjs from '@rollup/plugin-commonjs';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import esbuild from 'esbuild';
import { rollup } from 'rollup';
import { minify } from 'terser';
import { build as vite } from 'vite';
import webpack from 'webpack';
import { withoutTypes } from './typescript.mjs';

const external = ['gridloom'];

export const webpackOptions = ({ folder, entry, out, plugins, isProduction }) => ({
  context: folder,
  mode: isProduction ? 'production' : 'development',
  devtool: 'source-map',
  entry: `./${entry}`,
  output: {
    path: path.dirname(out),
    filename: path.basename(out),
    module: true,
    asyncChunks: false,
  },
  experiments: { outputModule: true },
  externals: external,
  resolve: { alias: { '@maths': path.join(folder, 'maths') } },
  module: {
    rules: [{ test: /\.ts$/, loader: fileURLToPath(import.meta.resolve('./typescript.mjs')) }],
  },
  plugins,
});

const aliased = (folder, source) => source.replace('@maths', path.join(folder, 'maths'));

export const rollupOptions = ({ folder, entry, plugins, isProduction }) => ({
  input: path.join(folder, entry),
  external,
  plugins: [
    { resolveId: (source) => (source.startsWith('@maths') ? aliased(folder, source) : null) },
    { transform: (code, id) => (id.endsWith('.ts') ? withoutTypes(code, id) : null) },
    nodeResolve(),
    commonjs(),
    ...plugins,
    isProduction && { renderChunk: (code) => minify(code, { module: true, sourceMap: true }) },
  ],
});

export const esbuildOptions = ({ folder, entry, out, plugins, isProduction }) => ({
  absWorkingDir: folder,
  entryPoints: [entry],
  outfile: out,
  bundle: true,
  format: 'esm',
  sourcemap: true,
  minify: isProduction,
  alias: { '@maths': './maths' },
  logLevel: 'silent',
  external,
  plugins,
});

export const viteOptions = ({ folder, plugins }) => ({
  root: folder,
  configFile: false,
  logLevel: 'error',
  resolve: { alias: { '@maths': path.join(folder, 'maths') } },
  plugins,
});

export const BUNDLERS = {
  async vite(job) {
    const { folder, entry, out, isProduction } = job;
    const warnings = [];
    await vite({
      ...viteOptions(job),
      build: {
        outDir: path.dirname(out),
        minify: isProduction,
        sourcemap: true,
        modulePreload: false,
        rolldownOptions: {
          input: path.join(folder, entry),
          external,
          onwarn: ({ message }) => warnings.push(message),
          output: { entryFileNames: path.basename(out), codeSplitting: false },
        },
      },
    });
    return warnings;
  },

  async webpack(job) {
    const stats = await promisify(webpack)(webpackOptions(job));
    if (stats.hasErrors()) throw new Error(stats.toString());
    return stats.compilation.warnings.map(({ message }) => message);
  },

  async rollup(job) {
    const warnings = [];
    const onwarn = ({ code, message }) => code === 'CIRCULAR_DEPENDENCY' || warnings.push(message);
    const bundle = await rollup({ ...rollupOptions(job), onwarn });
    await bundle.write({ file: job.out, sourcemap: true, inlineDynamicImports: true });
    return warnings;
  },

  async esbuild(job) {
    const { warnings } = await esbuild.build(esbuildOptions(job));
    return warnings.map(({ text }) => text);
  },
};
