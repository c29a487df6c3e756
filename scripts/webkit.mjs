// Installs the two parts of Safari that run on Linux: its JavaScript engine and its WGSL compiler.
// Both come from Debian's WebKitGTK. Where they cannot be had, they are simply not on PATH.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { findProgram, outputOf } from './process.mjs';
import { cache, clang, install, prependToPath } from './toolchain.mjs';

// It exports WebKit's base library, which then need not be built. The source must be of its version.
const LIBRARY = 'libjavascriptcoregtk-4.1-0';
const NEEDED = [LIBRARY, 'ruby', 'libicu-dev', 'g++', 'xz-utils'];
const WGSL = 'Source/WebGPU/WGSL';
// What WebKit's CMake would find out about Linux.
const PLATFORM = [
  ...['USE_GENERIC_EVENT_LOOP', 'USE_UNIX_DOMAIN_SOCKETS', 'HAVE_INT128_T', 'HAVE_STD_FILESYSTEM'],
  ...['HAVE_ERRNO_H', 'HAVE_LANGINFO_H', 'HAVE_MMAP', 'HAVE_SYS_TIME_H', 'HAVE_SIGNAL_H'],
];
// wgslc has no flags for a device. These are what Safari offers on an Apple GPU.
const DEVICE =
  '{ .maximumCombinedWorkgroupVariablesSize = 32768, .supportedFeatures = { "shader-f16"_s } }';
const FLAGS = [
  ...['-std=c++23', '-O0', '-w', '-fno-exceptions', '-fno-rtti', '-DNDEBUG'],
  ...['-DRELEASE_WITHOUT_OPTIMIZATIONS', '-DHAVE_CONFIG_H', '-DBUILDING_WITH_CMAKE'],
  '-DBUILDING_JSCONLY__',
  ...['.', WGSL, `${WGSL}/AST`, `${WGSL}/Metal`, 'Source/WTF'].map((folder) => `-I${folder}`),
];

/**
 * The version of a Debian package, or '' if it is not installed.
 * @param {string} name
 */
function versionOf(name) {
  return (
    /^Status: install ok installed$.*?^Version: (\S+)/ms.exec(
      outputOf('dpkg', ['-s', name]),
    )?.[1] ?? ''
  );
}

/**
 * Throws if the command fails.
 * @param {string} cwd
 * @param {string[]} commandLine
 */
function runIn(cwd, ...[command = '', ...args]) {
  return promisify(execFile)(command, args, { cwd, maxBuffer: Infinity });
}

/**
 * Unpacks the compiler's source. apt gets lists of its own, so the system's stay as they are.
 * @param {string} folder
 * @param {string} version
 */
async function fetchSource(folder, version) {
  const system = '/etc/apt/sources.list.d';
  const name = readdirSync(system).find((file) => /^(debian|ubuntu)\.sources$/.test(file));
  if (!name) throw new Error(`${system} does not have the system's own sources`);
  const sources = readFileSync(path.join(system, name), 'utf8');
  for (const part of ['sources', 'lists/partial'])
    mkdirSync(path.join(folder, part), { recursive: true });
  writeFileSync(
    path.join(folder, 'sources', name),
    sources.replace(/^Types:.*/gm, 'Types: deb-src'),
  );
  const settings = [
    ...['Etc::SourceList=/dev/null', `Etc::SourceParts=${folder}/sources`],
    ...[`State::Lists=${folder}/lists`, 'Cache::pkgcache=', 'Cache::srcpkgcache='],
  ].map((setting) => `-oDir::${setting}`);
  await runIn(folder, 'apt-get', ...settings, 'update');
  await runIn(folder, 'apt-get', ...settings, 'source', '--download-only', `webkit2gtk=${version}`);
  const archive = readdirSync(folder).find((file) => file.endsWith('.orig.tar.xz')) ?? '';
  const parts = [WGSL, 'Source/WTF', 'Source/bmalloc'].map((part) => `*/${part}`);
  await runIn(folder, 'tar', '-xf', archive, '--strip-components=1', '--wildcards', ...parts);
}

/**
 * Writes the files that WebKit's own build would.
 * @param {string} folder
 */
async function configure(folder) {
  const at = (/** @type {string[]} */ ...names) => path.join(folder, ...names);
  const table = `${WGSL}/TypeDeclarations.rb`;
  await runIn(folder, 'ruby', `${WGSL}/generator/main.rb`, table, 'TypeDeclarations.h');
  writeFileSync(at('cmakeconfig.h'), PLATFORM.map((name) => `#define ${name} 1\n`).join(''));
  mkdirSync(at('bmalloc'));
  for (const part of ['Source/bmalloc/bmalloc', 'Source/bmalloc/libpas/src/libpas'])
    for (const file of readdirSync(at(part)))
      if (/\.(h|def)$/.test(file) && !existsSync(at('bmalloc', file)))
        symlinkSync(at(part, file), at('bmalloc', file));
  const main = readFileSync(at(WGSL, 'wgslc.cpp'), 'utf8');
  writeFileSync(
    at('main.cpp'),
    main.replace(/WGSL::Configuration configuration(?=;)/, `$& ${DEVICE}`),
  );
}

/**
 * Builds `wgslc` in a folder with its source.
 * @param {string} folder
 */
async function compile(folder) {
  const files = readdirSync(path.join(folder, WGSL), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.cpp') && file !== 'wgslc.cpp')
    .sort();
  // The headers take most of the time, so files share a unit. Not all can, for their names clash.
  const isEarly = (/** @type {string} */ file) => /^[A-T][^/]*$/.test(file);
  const units = { early: files.filter(isEarly), late: files.filter((file) => !isEarly(file)) };
  for (const [name, list] of Object.entries(units))
    writeFileSync(
      path.join(folder, `${name}.cpp`),
      list.map((file) => `#include "${file}"\n`).join(''),
    );
  const names = [...Object.keys(units), 'main'];
  const compiler = clang();
  await Promise.all(names.map((name) => runIn(folder, ...compiler, ...FLAGS, '-c', `${name}.cpp`)));
  const libraries = ['-l:libjavascriptcoregtk-4.1.so.0', '-licuuc', '-latomic'];
  await runIn(
    folder,
    '/usr/bin/g++',
    ...names.map((name) => `${name}.o`),
    ...libraries,
    '-o',
    'wgslc',
  );
}

/** WebKit's `wgslc`, which prints the Metal that Safari hands to Apple's compiler. */
export async function useWgslc() {
  if (findProgram('wgslc')) return;
  if (!versionOf(LIBRARY)) install(...NEEDED);
  const version = versionOf(LIBRARY);
  if (!version) return;
  const hash = createHash('sha256').update([version, DEVICE, FLAGS].join()).digest('hex');
  const prefix = path.join(cache, `wgslc-${hash.slice(0, 8)}`);
  prependToPath(prefix);
  if (findProgram('wgslc')) return;

  console.error(`Building wgslc of WebKitGTK ${version} in ${prefix}`);
  if (!NEEDED.every(versionOf)) install(...NEEDED);
  const folder = path.join(prefix, 'build');
  rmSync(folder, { recursive: true, force: true });
  try {
    await fetchSource(folder, version);
    await configure(folder);
    await compile(folder);
    renameSync(path.join(folder, 'wgslc'), path.join(prefix, 'wgslc'));
    rmSync(folder, { recursive: true });
  } catch (error) {
    console.error(`wgslc could not be built. ${String(error).slice(0, 2000)}`);
  }
}

/** JavaScriptCore's shell, `jsc`. */
export function useJsc() {
  if (!findProgram('jsc')) install('libjavascriptcoregtk-4.0-bin');
}
