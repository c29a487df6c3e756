import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** The module at `path` in this folder, with all that it imports, as one file for a browser. */
export async function bundle(path, options) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(path, import.meta.url))],
    bundle: true,
    format: 'esm',
    define: { 'process.env.NODE_ENV': '"production"' },
    write: false,
    logLevel: 'silent',
    ...options,
  });
  return outputFiles[0].contents;
}
