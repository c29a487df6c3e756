// Checks that includes and imports point one way, and that only the bindings know of Emscripten.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './process.mjs';
import { sources } from './sources.mjs';

// Each folder may use those before it. The entry points of `web` have no folder, and come last.
const CPP = [
  ...['support', 'ir', 'lang', 'passes', 'lower', 'targets', 'interp', 'runtime', 'schedule'],
  ...['tuning', 'library', 'graph', 'cli', 'bindings'],
];
const WEB = [
  'base',
  'engine',
  'backends',
  'arrays',
  'kernels',
  'calls',
  'gpu',
  'library',
  'plugin',
  '.',
];

/** @param {string} problem */
function fail(problem) {
  console.error(problem);
  process.exitCode = 1;
}

/**
 * @param {string} file
 * @param {RegExp} pattern
 */
const find = (file, pattern) =>
  Array.from(readFileSync(path.join(root, file), 'utf8').matchAll(pattern), ([, it = '']) => it);

for (const file of sources('src/*.h', 'src/*.cpp', 'bindings/*.h', 'bindings/*.cpp')) {
  const layer = file.replace(/^src\//, '').split('/')[0] ?? '';
  for (const folder of find(file, /^#include ["<](\w+)\//gm))
    if (CPP.indexOf(folder === 'emscripten' ? 'bindings' : folder) > CPP.indexOf(layer))
      fail(`${file}: ${layer} comes before ${folder}, which it includes`);
}

/** @param {string} file */
const layerOf = (file) =>
  WEB.indexOf(path.posix.dirname(file.slice('web/'.length)).split('/')[0] ?? '');
const imports = new Map(
  sources('web/*.ts')
    .filter((file) => !file.startsWith('web/playground/'))
    .map((file) => [
      file,
      find(file, /(?:from |import\()'(\.[^']+)\.js'/g).map((name) =>
        path.posix.join(file, '..', `${name}.ts`),
      ),
    ]),
);
for (const [file, needed] of imports) {
  if (layerOf(file) < 0) fail(`${file}: its folder is no layer`);
  for (const other of needed)
    if (layerOf(other) > layerOf(file)) fail(`${file}: it comes before ${other}, which it imports`);
  // A set visits what is added while it is walked.
  const reached = new Set(needed);
  for (const other of reached) for (const next of imports.get(other) ?? []) reached.add(next);
  if (reached.has(file)) fail(`${file}: it imports itself through other files`);
}
