// Compiles Metal for the CPU with Clang, against the model in metal_stdlib. The Metal is Gridloom's
// own, WebKit's or naga's. Programs are cached by their content.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { findProgram } from '../../scripts/process.mjs';
import { cache, clang } from '../../scripts/toolchain.mjs';
import { throughNaga } from './firefox.mjs';
import { throughWebKit } from './safari.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const CACHE = path.join(cache, 'metal');
const KEPT_MILLISECONDS = 3 * 24 * 60 * 60 * 1000;
/** A change to one kernel rebuilds one of these. */
const PROGRAMS = 16;
const INPUTS = [
  'metal.mjs',
  'safari.mjs',
  'firefox.mjs',
  'metal_stdlib',
  'metal_host.h',
  'server.h',
];

const FLAGS = [
  ...['-std=c++20', '-w', '-ferror-limit=0', '-fno-caret-diagnostics', '-fno-exceptions'],
  ...['-fexcess-precision=16', '-fno-math-errno', '-fno-strict-aliasing', '-fcf-protection=none'],
  ...(process.arch === 'x64' ? ['-mfma', '-mf16c'] : []),
  // Metal has no double, so 1.5 is a float.
  ...['-Xclang', '-cl-single-precision-constant'],
  // Whatever C++ leaves undefined ends the run.
  '-fsanitize=signed-integer-overflow,shift-exponent,integer-divide-by-zero,float-cast-overflow,array-bounds',
  ...['-fno-sanitize-recover=all', '-fno-sanitize-link-runtime'],
];

// The optimiser has to run for these to change anything.
const RELAXED = [
  ...['-O1', '-fassociative-math', '-freciprocal-math', '-fno-signed-zeros', '-fno-trapping-math'],
  '-ffp-contract=fast',
];
/** What each of Metal's math modes lets a compiler do. */
const MATH = {
  exact: ['-O0', '-ffp-contract=off'],
  relaxed: RELAXED,
  fast: [...RELAXED, '-ffinite-math-only'],
};

/**
 * Gridloom's own Metal, and a statement that calls it with what its attributes name.
 * @param {string} metal
 */
function asPrinted(metal) {
  const parameters = metal.matchAll(/^ {2}(constant Launch)?.* \[\[(\w+)(\(\d+\))?\]\],?$/gm);
  const values = [...parameters].map(([, isLaunch, name, index = '()']) =>
    isLaunch ? '*(const Launch*)host::launch.words' : `attribute::${name}${index}`,
  );
  return { metal, call: `${/kernel void (\w+)\(/.exec(metal)[1]}(${values.join(', ')});` };
}

const TRANSLATORS = { msl: asPrinted, safari: throughWebKit, firefox: throughNaga };
const COMPILERS = { safari: 'wgslc', firefox: 'naga' };

/** @param {unknown} value */
const hashOf = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

/**
 * Builds `out` in a folder, from a file for each kernel. Gives the first error of each kernel that
 * had to be left out, by its index.
 * @param {string} folder
 * @param {string} home Where the folder will be moved, which messages name.
 * @param {string[]} commandLine
 * @param {keyof typeof TRANSLATORS} target
 * @param {string[]} codes
 */
function compile(folder, home, [command, ...flags], target, codes) {
  /** @type {Record<number, string>} */
  const errors = {};
  const fileOf = (i) => path.join(folder, `${i}.metal`);
  for (const [i, code] of codes.entries()) {
    try {
      const { metal, call } = TRANSLATORS[target](code, folder);
      const body = metal.replace(/^#include .*/gm, '');
      writeFileSync(fileOf(i), `#line 2 "${home}/${i}.metal"\n${body}void call() { ${call} }\n`);
    } catch (error) {
      errors[i] = error.message;
    }
  }
  for (;;) {
    // Inside `metal`, a name such as `abs` never finds the C library's.
    const kernels = codes.map((_, i) =>
      errors[i] ? '' : `namespace metal::k${i} {\n#include "${fileOf(i)}"\n}\n`,
    );
    const entries = codes.map((_, i) => (errors[i] ? 'nullptr' : `metal::k${i}::call`));
    const input = `#include <metal_stdlib>\n${kernels.join('')}void (*const host::entries[])() = {${entries}};\n`;
    const args = [...flags, `-I${HERE}`, '-xc++', '-', '-o', path.join(folder, 'out')];
    const { status, stderr, error } = spawnSync(command, args, {
      input,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    if (status === 0) return errors;
    // An error inside one of the model's templates names its kernel in a later note.
    const found = stderr?.matchAll(/^.*: error: .*(\n(?!.*: error: ).*)*/gm) ?? [];
    const before = Object.keys(errors).length;
    for (const [text] of found) {
      const [place, i] = /[^\n]*\/(\d+)\.metal:\d+/.exec(text) ?? [];
      if (place) errors[i] ??= `${place}: ${/error: .*/.exec(text)[0]}`;
    }
    if (Object.keys(errors).length === before) throw error ?? new Error(stderr);
  }
}

function dropUnused() {
  for (const name of readdirSync(CACHE)) {
    const folder = path.join(CACHE, name);
    const usedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
    if (Date.now() - usedAt > KEPT_MILLISECONDS) rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Gives programs that have these kernels between them, each as `{ program, codes, errors }`.
 * @param {keyof typeof TRANSLATORS} target
 * @param {keyof typeof MATH} math
 * @param {string[]} all The kernels: Metal, or WGSL for a browser.
 */
export function buildMetal(target, math, all) {
  if (!Object.hasOwn(MATH, math))
    throw new Error(`--math is one of ${Object.keys(MATH).join(', ')}`);
  const commandLine = [...clang(), ...FLAGS, ...MATH[math]];
  const compiler = target in COMPILERS && findProgram(COMPILERS[target]);
  if (compiler === undefined)
    throw new Error(`${COMPILERS[target]} is not on PATH, and could not be built`);
  const inputs = INPUTS.map((name) => readFileSync(path.join(HERE, name), 'utf8'));
  const tools = [commandLine, compiler && statSync(compiler).mtimeMs, inputs];

  const count = all.length < 100 ? 1 : PROGRAMS;
  const groups = Array.from({ length: count }, () => []);
  for (const code of all.toSorted())
    groups[Number.parseInt(hashOf(code).slice(0, 4), 16) % count].push(code);

  mkdirSync(CACHE, { recursive: true });
  const programs = groups
    .filter((codes) => codes.length > 0)
    .map((codes) => {
      const folder = path.join(CACHE, hashOf([tools, codes]).slice(0, 12));
      const report = path.join(folder, 'errors.json');
      if (!existsSync(report)) {
        const draft = mkdtempSync(`${folder}-`);
        const errors = compile(draft, folder, commandLine, target, codes);
        writeFileSync(path.join(draft, 'errors.json'), JSON.stringify(errors));
        // Another process may have built the same meanwhile.
        if (existsSync(report)) rmSync(draft, { recursive: true });
        else renameSync(draft, folder);
      }
      utimesSync(folder, new Date(), new Date());
      const errors = JSON.parse(readFileSync(report, 'utf8'));
      return { program: path.join(folder, 'out'), codes, errors };
    });
  dropUnused();
  return programs;
}
