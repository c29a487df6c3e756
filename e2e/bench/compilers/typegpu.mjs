import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import typegpu from 'unplugin-typegpu/esbuild';
import { bundle } from '../bundle.mjs';

/** Imports a module of the benchmark through TypeGPU's build plugin. */
async function importBuilt(path) {
  const code = await bundle(path, { plugins: [typegpu()] });
  const folder = await mkdtemp(join(tmpdir(), 'gridloom-bench-'));
  try {
    const file = join(folder, 'kernels.mjs');
    await writeFile(file, code);
    return await import(pathToFileURL(file));
  } finally {
    await rm(folder, { recursive: true });
  }
}

let shaders;
export const loadShaders = () => (shaders ??= importBuilt('compilers/typegpu-shaders.mjs'));

export const load = async (kernel) => (await importBuilt('compilers/typegpu-kernels.mjs'))[kernel];
