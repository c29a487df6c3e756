// Builds the package in dist/: C++ to wasm, then the facade around it, then its types.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeEngineFacts } from './generate.mjs';
import { root, run } from './process.mjs';
import { cmake, installPackages, useEmscripten } from './toolchain.mjs';

installPackages();
useEmscripten();
// With GRIDLOOM_QUICK set, a change is built in seconds, and the result is larger and slower.
const isQuick = !!process.env.GRIDLOOM_QUICK;
const folder = cmake('wasm', { wrapper: ['emcmake'], flags: [`-DGRIDLOOM_QUICK=${isQuick}`] });
await writeEngineFacts(path.join(folder, 'bindings'));
// Zopfli's gzip is 5% smaller than zlib's. That is worth its time for what every page loads.
const { gzipAsync } = await import('@gfx/zopfli');
for (const name of ['engine', 'full']) {
  const wasm = path.join(folder, 'bindings', `${name}.wasm`);
  const bytes = readFileSync(wasm);
  const isTight = name === 'engine' && !isQuick;
  writeFileSync(
    `${wasm}.gz`,
    isTight ? await gzipAsync(bytes, { numiterations: 5 }) : gzipSync(bytes),
  );
}

rmSync(path.join(root, 'dist'), { recursive: true, force: true });
const esbuild = await import('esbuild');
await esbuild.build({
  absWorkingDir: root,
  entryPoints: ['web/index.ts', 'web/tools.ts', 'web/cli.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2022',
  loader: { '.gz': 'binary' },
});
run('tsc', ['-p', 'tsconfig.json']);
