// Compiles many kernels at once with a target's real compiler, and runs their launches.
import { execFileSync, spawn } from 'node:child_process';
import {
  closeSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const INCLUDE = /^#include .*\n/gm;

/** Each kernel gets a namespace, and an entry point whose name no other has. */
function unitOf(launches, wrap) {
  const includes = new Set(launches.flatMap(({ code }) => code.match(INCLUDE) ?? []));
  const kernels = launches.map(({ code, entryPoint }, i) => {
    const own = code.replace(INCLUDE, '').replace(` ${entryPoint}(`, ` entry${i}(`);
    return `namespace k${i} {\n${own}${wrap?.(code, i) ?? ''}}\n`;
  });
  return [...includes, ...kernels].join('');
}

/** Calls a Metal entry point with what its attributes name. */
function callerOf(code, i) {
  const parameters = code.matchAll(/^ {2}(constant Launch)?.* \[\[(\w+)(\(\d+\))?\]\],?$/gm);
  const values = [...parameters].map(([, isLaunch, name, index = '()']) =>
    isLaunch ? '*(const Launch*)host::launch.words' : `attribute::${name}${index}`,
  );
  return `void call() { entry${i}(${values.join(', ')}); }\n`;
}

const each = (launches, text) => launches.map((_, i) => text(i)).join(', ');

// `parse` ends once types are checked, and `check` at the compiler's own intermediate code. `program`
// gives one that runs.
export const COMPILERS = {
  cuda: {
    command: 'nvcc',
    file: 'kernels.cu',
    parse: { flags: ['-arch=sm_90', '-ptx', '-w', '-fdevice-syntax-only'], text: unitOf },
    check: { flags: ['-arch=sm_90', '-ptx', '-w', '-Ofc=max'], text: unitOf },
    program: {
      flags: ['-arch=native', '-w'],
      text: (launches) =>
        `#include "cuda_host.h"\n${unitOf(launches)}` +
        `const void* const host::entries[] = {${each(launches, (i) => `(void*)k${i}::entry${i}`)}};\n`,
    },
  },
  hip: {
    command: 'hipcc',
    file: 'kernels.hip',
    check: {
      flags: ['--offload-arch=gfx90a', '--cuda-device-only', '-c', '-emit-llvm', '-O0', '-w'],
      text: unitOf,
    },
  },
  msl: {
    command: process.env.CXX ?? 'g++',
    file: 'kernels.cpp',
    program: {
      // Whatever C++ leaves undefined ends the run.
      flags: [
        ...['-std=c++23', '-w', '-fexcess-precision=16', '-fcf-protection=none'],
        '-fsanitize=signed-integer-overflow,shift-exponent,integer-divide-by-zero,float-cast-overflow,bounds',
        '-fsanitize-undefined-trap-on-error',
      ],
      text: (launches) =>
        `${unitOf(launches, callerOf)}` +
        `void (*const host::entries[])() = {${each(launches, (i) => `k${i}::call`)}};\n`,
    },
  },
};

/** Gives the folder with the result, which is called `out`. */
function build(target, step, launches) {
  const { command, file, [step]: way } = COMPILERS[target];
  const folder = mkdtempSync(path.join(tmpdir(), `gridloom-${target}-`));
  writeFileSync(path.join(folder, file), way.text(launches));
  // A failure keeps the folder, which its message names.
  execFileSync(command, [...way.flags, `-I${HERE}`, path.join(folder, file), '-o', 'out'], {
    cwd: folder,
    // Otherwise hipcc hands the work to an nvcc that is on PATH.
    env: { ...process.env, HIP_PLATFORM: 'amd' },
    stdio: 'pipe',
    maxBuffer: Infinity,
  });
  return folder;
}

export function check(target, step, launches) {
  rmSync(build(target, step, launches), { recursive: true });
}

/** A program with these kernels. Pipes let a launch wait for it without returning to the event loop. */
class Server {
  constructor(target, launches) {
    this.folder = build(target, 'program', launches);
    this.#start();
  }

  #start() {
    const pipes = ['requests', 'replies'].map((name) => path.join(this.folder, name));
    for (const pipe of pipes) rmSync(pipe, { force: true });
    execFileSync('mkfifo', pipes);
    spawn(path.join(this.folder, 'out'), pipes, { stdio: 'inherit' }).unref();
    this.requests = openSync(pipes[0], 'w');
    this.replies = openSync(pipes[1], 'r');
  }

  #send(bytes) {
    for (let at = 0; at < bytes.length; ) at += writeSync(this.requests, bytes, at);
  }

  #receive(bytes) {
    for (let at = 0; at < bytes.length; ) {
      const count = readSync(this.replies, bytes, at, bytes.length - at);
      if (count === 0) {
        this.#start();
        throw new Error('the kernel crashed');
      }
      at += count;
    }
  }

  run(entry, { workgroup, groups, words, buffers }, repeats) {
    const sendWords = (...list) => this.#send(new Uint8Array(Uint32Array.from(list).buffer));
    sendWords(entry, repeats, ...workgroup, ...groups, words.length, buffers.length, ...words);
    for (const buffer of buffers) {
      sendWords(buffer.length);
      this.#send(buffer);
    }
    const milliseconds = new Float32Array(1);
    for (const bytes of [new Uint8Array(milliseconds.buffer), ...buffers]) this.#receive(bytes);
    return milliseconds[0];
  }

  close() {
    closeSync(this.requests);
    closeSync(this.replies);
    rmSync(this.folder, { recursive: true });
  }
}

export class Runner {
  #target;
  #servers = [];
  #entries = new Map();

  /** Kernels that are not among `launches` are compiled when they come, one by one. */
  constructor(target, launches) {
    this.#target = target;
    if (launches.length > 0) this.#add(launches);
  }

  #add(launches) {
    const server = new Server(this.#target, launches);
    this.#servers.push(server);
    for (const [entry, { code }] of launches.entries()) this.#entries.set(code, { server, entry });
  }

  /** With `repeats`, it gives the milliseconds that the launch takes. */
  run(launch, repeats = 0) {
    if (!this.#entries.has(launch.code)) this.#add([launch]);
    const { server, entry } = this.#entries.get(launch.code);
    return server.run(entry, launch, repeats);
  }

  close() {
    for (const server of this.#servers) server.close();
  }
}
