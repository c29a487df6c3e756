// Builds the package in dist/: C++ to wasm, then the facade around it, then its types.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { writeEngineFacts } from './generate.mjs';
import { pack } from './pack.mjs';
import { root, run } from './process.mjs';
import { cmake, installPackages, useEmscripten } from './toolchain.mjs';

installPackages();
useEmscripten();
// With GRIDLOOM_QUICK set, a change is built in seconds, and the result is larger and slower.
const isQuick = !!process.env.GRIDLOOM_QUICK;
const folder = cmake('wasm', { wrapper: ['emcmake'], flags: [`-DGRIDLOOM_QUICK=${isQuick}`] });
await writeEngineFacts(path.join(folder, 'bindings'));
for (const name of ['engine', 'full']) {
  const wasm = path.join(folder, 'bindings', `${name}.wasm`);
  writeFileSync(`${wasm}.gz`, await pack(readFileSync(wasm), name === 'engine' && !isQuick));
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
  loader: { '.gz': 'binary', '.wasm': 'binary' },
});
run('tsc', ['-p', 'tsconfig.json']);
