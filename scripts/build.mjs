// Builds the package in dist/: C++ to wasm, then the facade around it, then its types.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { root, run } from './process.mjs';
import { cmake, installPackages, useEmscripten } from './toolchain.mjs';

installPackages();
useEmscripten();
const wasm = path.join(cmake('wasm', { wrapper: ['emcmake'] }), 'bindings', 'engine.wasm');
// Zopfli's gzip is 5% smaller than zlib's.
const { gzipAsync } = await import('@gfx/zopfli');
writeFileSync(`${wasm}.gz`, await gzipAsync(readFileSync(wasm), { numiterations: 5 }));

rmSync(path.join(root, 'dist'), { recursive: true, force: true });
const esbuild = await import('esbuild');
await esbuild.build({
  absWorkingDir: root,
  entryPoints: ['web/index.ts', 'web/tools.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.gz': 'base64' },
});
run('tsc', ['-p', 'tsconfig.json']);
