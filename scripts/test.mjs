// Builds, then runs every check, or only those named: `npm test -- e2e types`.
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { outputOf, root, run } from './process.mjs';
import { sources } from './sources.mjs';
import { cmake, useEmscripten, useNativeTools } from './toolchain.mjs';

function buildNative() {
  useNativeTools();
  return cmake('native', { flags: ['-DGRIDLOOM_SANITIZE=ON'] });
}

async function tidy() {
  useEmscripten();
  // Compile commands leave out what em++ and g++ add by themselves, and conda's clang-tidy comes
  // without Clang's own headers, so it borrows Emscripten's.
  const emscripten = outputOf('em++', ['--cflags']).trim().split(/\s+/);
  const headers = `-resource-dir=${outputOf('em++', ['-print-resource-dir']).trim()}`;
  /** @type {(folder: string, flags: string[]) => string[]} */
  const using = (folder, flags) => [
    '-p',
    folder,
    ...[headers, ...flags].map((flag) => `--extra-arg=${flag}`),
  ];
  const wasm = using('build/wasm', emscripten);
  const native = using(buildNative(), [
    `-idirafter${process.env.CMAKE_PREFIX_PATH}/include`,
    '-Wno-ignored-gch',
  ]);

  const files = sources('*.cpp').values();
  let failures = 0;
  const work = async () => {
    for (const file of files) {
      const flags = file.startsWith('bindings/') ? wasm : native;
      const args = ['--quiet', '--warnings-as-errors=*', ...flags, file];
      await promisify(execFile)('clang-tidy', args, { cwd: root }).catch((error) => {
        console.error(error.stdout || error.message);
        failures++;
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (failures === 0) return;
  console.error(`Failed: clang-tidy, on ${failures} files`);
  process.exit(1);
}

/** @type {Record<string, () => unknown>} */
const STEPS = {
  unit: () => run(path.join(buildNative(), 'tests', 'gridloom_tests'), ['--gtest_brief=1']),
  e2e: () => run('npx', ['playwright', 'test', '--config', 'e2e']),
  format() {
    useNativeTools();
    run('clang-format', ['--dry-run', '-Werror', ...sources('*.cpp', '*.h')]);
  },
  tidy,
  biome: () => run('npx', ['biome', 'check', '--error-on-warnings']),
  types() {
    for (const project of ['web/playground', 'scripts', 'e2e/consumer'])
      run('npx', ['tsc', '-p', project]);
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS);
const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
if (unknown !== undefined) {
  console.error(`There is no step '${unknown}'. The steps are ${Object.keys(STEPS).join(', ')}.`);
  process.exit(1);
}

run(process.execPath, ['scripts/build.mjs']);
for (const name of names) {
  console.error(`\n== ${name}`);
  await STEPS[name]?.();
}
console.error(`\nPassed: ${names.join(', ')}`);
