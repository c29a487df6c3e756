// Compiles many kernels at once with a target's real compiler, and runs their launches.
import { execFileSync, spawn } from 'node:child_process';
import {
  closeSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildMetal } from './metal.mjs';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const INCLUDE = /^#include .*\n/gm;

/** Each kernel gets a namespace, and an entry point whose name no other has. */
function unitOf(launches) {
  const includes = new Set(launches.flatMap(({ code }) => code.match(INCLUDE) ?? []));
  const kernels = launches.map(({ code, entryPoint }, i) => {
    const own = code.replace(INCLUDE, '').replace(` ${entryPoint}(`, ` entry${i}(`);
    return `namespace k${i} {\n${own}}\n`;
  });
  return [...includes, ...kernels].join('');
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

/** A running program. Pipes let a launch wait for it without returning to the event loop. */
class Server {
  /** `folder` is its own, and goes when it closes. */
  constructor(program, folder = mkdtempSync(path.join(tmpdir(), 'gridloom-pipes-'))) {
    this.program = program;
    this.folder = folder;
    this.log = path.join(folder, 'log');
    this.#start();
  }

  #start() {
    const pipes = ['requests', 'replies'].map((name) => path.join(this.folder, name));
    for (const pipe of pipes) rmSync(pipe, { force: true });
    execFileSync('mkfifo', pipes);
    const log = openSync(this.log, 'w');
    spawn(this.program, pipes, { stdio: ['ignore', 'inherit', log] }).unref();
    closeSync(log);
    this.requests = openSync(pipes[0], 'w');
    this.replies = openSync(pipes[1], 'r');
  }

  #stop() {
    closeSync(this.requests);
    closeSync(this.replies);
  }

  #send(bytes) {
    for (let at = 0; at < bytes.length; ) at += writeSync(this.requests, bytes, at);
  }

  #receive(bytes) {
    for (let at = 0; at < bytes.length; ) {
      const count = readSync(this.replies, bytes, at, bytes.length - at);
      if (count === 0) {
        const lastWords = readFileSync(this.log, 'utf8').trim();
        this.#stop();
        this.#start();
        throw new Error(`the kernel crashed. ${lastWords}`);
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
    this.#stop();
    rmSync(this.folder, { recursive: true });
  }
}

export class Runner {
  #target;
  #math;
  #servers = [];
  /** By a kernel's code: its `server` and `entry`, and the `error` if it did not compile. */
  #entries = new Map();

  /** Kernels that are not among `launches` are compiled when they come, one by one. */
  constructor(target, launches, { math } = {}) {
    this.#target = target;
    this.#math = math;
    if (launches.length > 0) this.#add(launches);
  }

  #add(launches) {
    const codes = launches.map(({ code }) => code);
    if (this.#target === 'cuda') {
      const folder = build('cuda', 'program', launches);
      this.#serve(new Server(path.join(folder, 'out'), folder), codes);
    } else {
      for (const built of buildMetal(this.#target, this.#math, codes))
        this.#serve(new Server(built.program), built.codes, built.errors);
    }
  }

  #serve(server, codes, errors = {}) {
    this.#servers.push(server);
    for (const [entry, code] of codes.entries())
      this.#entries.set(code, { server, entry, error: errors[entry] });
  }

  /** With `repeats`, it gives the milliseconds that the launch takes. */
  run(launch, repeats = 0) {
    if (!this.#entries.has(launch.code)) this.#add([launch]);
    const { server, entry, error } = this.#entries.get(launch.code);
    if (error) throw new Error(error);
    return server.run(entry, launch, repeats);
  }

  close() {
    for (const server of this.#servers) server.close();
  }
}
