// gridloom/plugin. Its types name no bundler's, since a project has only one of them.
import type { Compiler } from 'webpack';
import { checkOptions, wrongArgument } from '../base/error.js';
import { esbuildPlugin } from './esbuild.js';
import { rollupPlugin } from './rollup.js';
import { vitePlugins } from './vite.js';
import { applyToWebpack } from './webpack.js';

export interface PluginOptions {
  /** The paths under node_modules to follow, as in `[/simplex-noise/]`. Other files always are. */
  readonly include?: readonly RegExp[];
}

function includeOf(options: PluginOptions): readonly RegExp[] {
  checkOptions('gridloom/plugin', options, ['include']);
  const { include = [] } = options;
  if (Array.isArray(include) && include.every((it) => it instanceof RegExp)) return include;
  throw wrongArgument('gridloom/plugin: include must be a list such as [/simplex-noise/]', include);
}

export function vite(options: PluginOptions = {}): { name: string }[] {
  return vitePlugins(includeOf(options));
}

export function rollup(options: PluginOptions = {}): { name: string } {
  return rollupPlugin(includeOf(options));
}

export function esbuild(options: PluginOptions = {}): {
  name: string;
  setup(build: unknown): void;
} {
  return esbuildPlugin(includeOf(options));
}

export function webpack(options: PluginOptions = {}): { apply(compiler: unknown): void } {
  const include = includeOf(options);
  return { apply: (compiler) => applyToWebpack(compiler as Compiler, include) };
}

export default { vite, rollup, esbuild, webpack };
