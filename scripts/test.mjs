// Builds, then runs every check, or only those named: `npm test -- e2e types`.
// `npm test -- quick` is the subset for daily work.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { installModelReaders } from './models.mjs';
import { findProgram, inIdleTime, root, run, runAll } from './process.mjs';
import { sources } from './sources.mjs';
import {
  clang,
  cmake,
  useClangTools,
  useCuda,
  useHip,
  useNaga,
  useNativeTools,
} from './toolchain.mjs';
import { useJsc, useWgslc } from './webkit.mjs';

/** @type {string[]} What the steps left out, for the last line. */
const skipped = [];

function buildNative() {
  useNativeTools();
  return cmake('native', { flags: ['-DGRIDLOOM_SANITIZE=ON'] });
}

function unit() {
  const command = path.join(buildNative(), 'tests', 'gridloom_tests');
  // More shards than cores, since a few tests take most of the time.
  const shards = 4 * availableParallelism();
  return runAll(
    Array.from({ length: shards }, (_, shard) => ({
      name: `unit tests (shard ${shard})`,
      command,
      args: ['--gtest_brief=1'],
      env: { GTEST_TOTAL_SHARDS: String(shards), GTEST_SHARD_INDEX: String(shard) },
    })),
  );
}

/** Installs the CMake package, and builds and runs a project that uses it. */
function cmakePackage() {
  const folder = path.join(root, 'build', 'package');
  const project = path.join(root, 'tests', 'package');
  rmSync(folder, { recursive: true, force: true });
  run('cmake', ['--install', buildNative(), '--prefix', path.join(folder, 'prefix')]);
  run('cmake', [
    ...['-S', project, '-B', folder, `-DCMAKE_PREFIX_PATH=${path.join(folder, 'prefix')}`],
    '-DCMAKE_EXE_LINKER_FLAGS=-fsanitize=address,undefined',
  ]);
  run('cmake', ['--build', folder]);
  run(path.join(folder, 'consumer'), [
    path.join(project, 'twice.js'),
    path.join(folder, 'twice.cu'),
  ]);
}

/** The conformance table and the library through each target, and through browsers' compilers. */
async function targets() {
  useNativeTools();
  useCuda();
  useHip();
  useJsc();
  useNaga();
  await useWgslc();
  const [cxx = ''] = clang();
  /** @type {[programs: string[], script: string, ...args: string[]][]} The slowest come first. */
  const jobs = [
    [[cxx, 'wgslc'], 'run.mjs', 'safari', 'execute'],
    [[cxx], 'run.mjs', 'msl', 'execute'],
    [['nvcc'], 'run.mjs', 'cuda', 'parse'],
    // PTX for all would take minutes.
    [
      ['nvcc'],
      'run.mjs',
      'cuda',
      'check',
      '^(atomics|doubles|names|memory|library (reduce|neural|attention)):',
    ],
    [['hipcc'], 'run.mjs', 'hip', 'check'],
    [['naga'], 'run.mjs', 'firefox', 'check'],
    [[], 'run.mjs', 'hip', 'interpret', '^(cooperation|subgroups|doubles):'],
    [[cxx, 'wgslc'], 'model.mjs'],
    [['jsc'], 'jsc/run.mjs'],
  ];
  return runAll(
    jobs.flatMap(([programs, script, ...args]) => {
      const name = args.slice(0, 2).join(' ') || script;
      const missing = programs.find((program) => !existsSync(program) && !findProgram(program));
      if (!missing)
        return { name, command: process.execPath, args: [`e2e/targets/${script}`, ...args] };
      skipped.push(`${name} (${missing} is not on PATH)`);
      return [];
    }),
  );
}

function e2e() {
  const report = path.join(root, 'build', 'e2e.json');
  process.env.PLAYWRIGHT_JSON_OUTPUT_FILE = report;
  run('npx', ['playwright', 'test', '--config', 'e2e', '--reporter=dot,json']);
  const count = JSON.parse(readFileSync(report, 'utf8')).stats.skipped;
  if (count > 0) skipped.push(`${count} of the e2e tests (see ${path.relative(root, report)})`);
}

/** The conformance table without its slow groups on one device, and the library on the checker. */
function sample() {
  const jobs = [
    ['e2e/conform.mjs', 'dawn-8', '^(?!(random|math|walk|widths|storage):)'],
    ['e2e/library/node.mjs', '--cpu', '--quiet'],
  ];
  return runAll(jobs.map((args) => ({ name: args.join(' '), command: process.execPath, args })));
}

/** @type {(() => Promise<void>) | undefined} */
let awaitTidy;

/** It gets whatever time the other steps leave. */
function startTidy() {
  buildNative();
  useClangTools();
  awaitTidy = inIdleTime('scripts/tidy.mjs');
}

/** @type {Record<string, () => unknown>} */
const STEPS = {
  unit,
  package: cmakePackage,
  targets,
  e2e,
  sample,
  format() {
    useClangTools();
    run('clang-format', ['--dry-run', '-Werror', ...sources('*.cpp', '*.h')]);
  },
  layers: () => run(process.execPath, ['scripts/layers.mjs']),
  biome: () => run('npx', ['biome', 'check', '--error-on-warnings']),
  types() {
    installModelReaders();
    for (const project of ['web/playground', 'scripts', 'e2e/consumer', 'examples/models'])
      run('npx', ['tsc', '-p', project]);
    // TypeScript 5 has no types of WebGPU.
    const tsc5 = 'node_modules/typescript5/bin/tsc';
    run(process.execPath, [tsc5, '-p', 'e2e/consumer', '--types', '@webgpu/types']);
  },
  tidy: () => awaitTidy?.(),
};

// `e2e` covers `sample`.
const ALL = Object.keys(STEPS).filter((name) => name !== 'sample');
const QUICK = ['layers', 'format', 'biome', 'types', 'sample'];

const given = process.argv.slice(2);
if (given.includes('quick')) process.env.GRIDLOOM_QUICK = '1';
const names = given.length > 0 ? given.flatMap((name) => (name === 'quick' ? QUICK : name)) : ALL;
const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
if (unknown !== undefined) {
  console.error(
    `There is no step '${unknown}'. Name quick, or any of ${Object.keys(STEPS).join(', ')}.`,
  );
  process.exit(1);
}

/**
 * @param {string} name
 * @param {() => unknown} [step]
 */
async function timed(name, step) {
  console.error(`\n== ${name}`);
  const start = performance.now();
  await step?.();
  console.error(`== ${name} took ${Math.round((performance.now() - start) / 1000)} s`);
}

await timed('build', () => run(process.execPath, ['scripts/build.mjs']));
if (names.includes('tidy')) await timed('native build', startTidy);
for (const name of names) await timed(name, STEPS[name]);
const but = skipped.length > 0 ? `, but skipped: ${skipped.join(', ')}` : '';
console.error(`\nPassed: ${names.join(', ')}${but}`);
const others = ALL.filter((name) => !names.includes(name));
if (others.length > 0) console.error(`Not run: ${others.join(', ')}`);
