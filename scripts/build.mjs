// Builds the package in dist/: C++ to wasm, then the facade around it, then its types.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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
for (const name of ['engine', 'full', 'cpu']) {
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

// The plugin has its libraries inside, so that the package needs no dependencies.
const { metafile } = await esbuild.build({
  absWorkingDir: root,
  entryPoints: ['web/plugin/index.ts', 'web/plugin/loader.ts'],
  outdir: 'dist/plugin',
  bundle: true,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Those that are CommonJS require Node's modules.
  banner: {
    js: "import{createRequire}from'node:module';const require=createRequire(import.meta.url);",
  },
});
writeFileSync(
  path.join(root, 'dist/plugin/LICENSES.txt'),
  licensesOf(Object.keys(metafile.inputs)),
);

for (const project of ['.', 'web/plugin']) run('tsc', ['-p', project]);

/** @param {string[]} files */
function licensesOf(files) {
  const folders = new Set(
    files.flatMap((file) => /.*node_modules\/(?:@.+?\/)?[^/]+/.exec(file) ?? []),
  );
  return [...folders]
    .map((folder) => {
      const name =
        readdirSync(path.join(root, folder)).find((it) => /^licen[cs]e/i.test(it)) ?? 'LICENSE';
      return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(path.join(root, folder, name))}`;
    })
    .join('\n\n');
}
