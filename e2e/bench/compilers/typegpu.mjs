import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import typegpu from 'unplugin-typegpu/esbuild';
import { bundle } from '../bundle.mjs';

export async function load(kernel) {
  const code = await bundle('compilers/typegpu-kernels.mjs', { plugins: [typegpu()] });
  const folder = await mkdtemp(join(tmpdir(), 'gridloom-bench-'));
  try {
    const file = join(folder, 'kernels.mjs');
    await writeFile(file, code);
    return (await import(pathToFileURL(file)))[kernel];
  } finally {
    await rm(folder, { recursive: true });
  }
}
