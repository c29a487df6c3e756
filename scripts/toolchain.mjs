// Finds or installs the pinned tools, and puts them on this process's PATH.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, homedir } from 'node:os';
import path from 'node:path';
import { findProgram, outputOf, root, run } from './process.mjs';

const EMSCRIPTEN = '4.0.9';
const NAGA = '30.0.1';
const BUILD_TOOLS = ['cmake=4.4', 'ninja=1.13'];
const TEST_TOOLS = ['gxx=14', 'gtest=1.18', 'benchmark=1.9'];
// Before 22, clang-tidy matches every check against the standard headers of every file.
const CLANG_TOOLS = ['clang-tools=22', 'clang-22'];
// nvcc refuses a host compiler that is newer than it knows.
const CUDA_TOOLS = ['cuda-nvcc=13.0', 'cuda-cudart-dev=13.0', 'cuda-cccl=13.0', 'gxx=14'];

export const cache =
  process.env.GRIDLOOM_CACHE ??
  path.join(process.env.XDG_CACHE_HOME ?? path.join(homedir(), '.cache'), 'gridloom');
const conda = findProgram('micromamba', 'mamba', 'conda');
const machine = process.arch === 'arm64' ? 'aarch64' : 'x86_64';

/** @param {string} folder */
export function prependToPath(folder) {
  process.env.PATH = folder + path.delimiter + process.env.PATH;
}

/**
 * The folder of a conda-forge environment with these packages.
 * @param {string} name
 * @param {string[]} packages
 */
function environment(name, packages) {
  const hash = createHash('sha256').update(packages.join()).digest('hex').slice(0, 8);
  const prefix = path.join(cache, `${name}-${hash}`);
  const marker = path.join(prefix, 'complete');
  if (conda && !existsSync(marker)) {
    console.error(`Installing ${packages.join(' ')} in ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    run(conda, [
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ]);
    writeFileSync(marker, '');
  }
  return prefix;
}

/**
 * Installs a folder's npm packages, unless its lockfile is what was last installed.
 * @param {string} folder
 */
export function installPackages(folder = root) {
  const lock = readFileSync(path.join(folder, 'package-lock.json'), 'utf8');
  const installed = path.join(folder, 'node_modules', '.installed-lock');
  if (existsSync(installed) && readFileSync(installed, 'utf8') === lock) return;
  // `npm pack --dry-run` and global installs hand their settings down to this npm.
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-dry-run', '--no-global'], {
    cwd: folder,
  });
  writeFileSync(installed, lock);
}

export function useEmscripten() {
  prependToPath(path.join(root, 'node_modules', '.bin'));
  const version = /\) (\d+)\.\d+\.\d+/.exec(outputOf('em++', ['--version']));
  // conda-forge's own em++ comes with a Binaryen that fails every optimised link.
  const isFromConda = existsSync(path.join(findProgram('em++') ?? '', '..', '..', 'conda-meta'));
  if (Number(version?.[1]) >= 4 && !isFromConda) {
    prependToPath(path.join(environment('build', BUILD_TOOLS), 'bin'));
  } else if (conda) {
    prependToPath(
      path.join(
        environment('emscripten', [`emscripten=${EMSCRIPTEN}`, 'nodejs=26', ...BUILD_TOOLS]),
        'bin',
      ),
    );
    process.env.EM_BINARYEN_ROOT = environment('binaryen', ['binaryen=121']);
  } else {
    const emsdk = path.join(cache, `emsdk-${EMSCRIPTEN}`);
    if (!existsSync(emsdk))
      run('git', ['clone', '--depth=1', 'https://github.com/emscripten-core/emsdk', emsdk]);
    for (const step of ['install', 'activate']) run(path.join(emsdk, 'emsdk'), [step, EMSCRIPTEN]);
    prependToPath(path.join(emsdk, 'upstream', 'emscripten'));
  }
}

/** Without conda, the compiler, GoogleTest and Google Benchmark are the system's. */
export function useNativeTools() {
  const prefix = environment('native', [...TEST_TOOLS, ...BUILD_TOOLS]);
  prependToPath(path.join(prefix, 'bin'));
  process.env.CMAKE_PREFIX_PATH = prefix;
  process.env.CXX ??= 'g++';
}

/** Without conda, clang-format and clang-tidy are the system's. */
export function useClangTools() {
  prependToPath(path.join(environment('clang', CLANG_TOOLS), 'bin'));
}

/** The pinned Clang as a C++ compiler, with the system's C++ library. Without conda, the system's. */
export function clang() {
  const pinned = path.join(environment('clang', CLANG_TOOLS), 'bin', 'clang++-22');
  if (!existsSync(pinned)) return ['clang++'];
  // conda-forge's own defaults name a system root that is another package.
  const system = [`--target=${machine}-linux-gnu`, '--gcc-toolchain=/usr', '--sysroot=/'];
  return [pinned, '--no-default-config', ...system];
}

/** A Node that is new enough for the libraries that the benchmark compares with. */
export function modernNode() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  return path.join(environment('node', ['nodejs=26']), 'bin', 'node');
}

/** A Vulkan driver on the CPU, which lets Dawn run in Node with no GPU. */
export function lavapipe() {
  const prefix = environment('lavapipe', ['mesa-lavapipe=26', 'libvulkan-loader']);
  return {
    VK_ICD_FILENAMES: path.join(prefix, 'share', 'vulkan', 'icd.d', `lvp_icd.${machine}.json`),
    LD_LIBRARY_PATH: path.join(prefix, 'lib'),
  };
}

/**
 * Lavapipe with subgroups of 4, 8 or 16, set up to compile many shaders that each run once.
 * @param {number} lanes
 */
export function lavapipeForTests(lanes) {
  return {
    ...lavapipe(),
    LP_NATIVE_VECTOR_WIDTH: String(32 * lanes),
    // This halves the time. Mesa's own optimiser, which real drivers share, still runs.
    GALLIVM_PERF: 'nopt',
    // Code for one width must never be found by another.
    MESA_SHADER_CACHE_DIR: path.join(cache, `shaders-${lanes}`),
    MESA_SHADER_CACHE_MAX_SIZE: '256M',
  };
}

/**
 * Installs through apt, where this process may.
 * @param {string[]} packages
 */
export function install(...packages) {
  if (!findProgram('apt-get') || process.getuid?.() !== 0) return;
  run('apt-get', ['update']);
  run('apt-get', ['install', '-y', '--no-install-recommends', ...packages]);
}

/**
 * A program that is on PATH by one of these names, if need be once apt has installed the first.
 * @param {[string, ...string[]]} names
 */
function findOrInstall(...names) {
  if (!findProgram(...names)) install(names[0]);
  return findProgram(...names);
}

export function useChromium() {
  const found =
    process.env.CHROMIUM ?? findOrInstall('chromium', 'chromium-browser', 'google-chrome');
  if (found) process.env.CHROMIUM = found;
  else run('npx', ['playwright', 'install', 'chromium']);
}

/** nvcc, which needs no GPU to compile. Without conda, it is the system's. */
export function useCuda() {
  if (process.platform === 'linux')
    prependToPath(path.join(environment('cuda', CUDA_TOOLS), 'bin'));
}

/** Debian's hipcc, if it can be had. It needs no GPU. */
export function useHip() {
  if (!findProgram('hipcc')) install('hipcc', 'rocm-device-libs', 'libamdhip64-dev');
}

/** naga, the WGSL compiler of Firefox and Deno, where there is a cargo to build it. */
export function useNaga() {
  const prefix = path.join(cache, `naga-${NAGA}`);
  prependToPath(path.join(prefix, 'bin'));
  if (outputOf('naga', ['--version']).trim() === NAGA || !findProgram('cargo')) return;
  run('cargo', ['install', `naga-cli@${NAGA}`, '--locked', '--debug', '--root', prefix]);
}

/** Firefox's program. */
export function firefox() {
  const found = process.env.FIREFOX ?? findOrInstall('firefox-esr', 'firefox');
  if (!found) throw new Error('Firefox is not on PATH. Install it, or set FIREFOX to its program.');
  return found;
}

/**
 * Configures and builds `build/<name>`, and returns that folder.
 * @param {string} name
 * @param {{ wrapper?: string[], flags?: string[], target?: string }} options
 */
export function cmake(name, { wrapper = [], flags = [], target = 'all' }) {
  const folder = path.join(root, 'build', name);
  const generator = findProgram('ninja') ? ['-G', 'Ninja'] : [];
  const [command = 'cmake', ...args] = [
    ...wrapper,
    'cmake',
    '-S',
    root,
    '-B',
    folder,
    ...generator,
    ...flags,
  ];
  const stamp = path.join(folder, 'configured-with.txt');
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== args.join(' ')) {
    run(command, args);
    writeFileSync(stamp, args.join(' '));
  }
  run('cmake', [
    '--build',
    folder,
    '--target',
    target,
    '--parallel',
    String(availableParallelism()),
  ]);
  return folder;
}
