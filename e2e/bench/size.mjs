import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';

const OWN_KERNELS = `
  import { f32, init } from '../../dist/index.js';
  import { saxpy } from './saxpy.mjs';

  const gpu = await init();
  const y = gpu.zeros(f32, 4);
  gpu.run(saxpy(), { a: 2, x: gpu.array(new Float32Array([1, 2, 3, 4])), y });
  console.log(await y.read());`;

/**
 * What a page with this script downloads, minified and gzipped, in KB of 1,000 bytes: the entry and
 * the chunks that it imports at once. It never runs the dynamic import of the CPU back end.
 */
async function kilobytesOf(contents) {
  const folder = fileURLToPath(new URL('.', import.meta.url));
  const { outputFiles, metafile } = await build({
    absWorkingDir: folder,
    stdin: { contents, resolveDir: folder },
    outdir: '.',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    metafile: true,
    write: false,
    logLevel: 'error',
  });
  const loaded = new Set(['stdin.js']);
  for (const file of loaded)
    for (const { path, kind } of metafile.outputs[file].imports)
      if (kind === 'import-statement') loaded.add(path);
  return outputFiles
    .filter(({ path }) => loaded.has(path.slice(folder.length)))
    .reduce((sum, { contents }) => sum + gzipSync(contents, { level: 9 }).length / 1000, 0);
}

export const helloWorldKilobytes = () => kilobytesOf("import './hello.mjs';");
export const ownKernelsKilobytes = () => kilobytesOf(OWN_KERNELS);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(`Hello-world: ${(await helloWorldKilobytes()).toFixed(1)} KB`);
  console.log(`Only its own kernels: ${(await ownKernelsKilobytes()).toFixed(1)} KB`);
}
