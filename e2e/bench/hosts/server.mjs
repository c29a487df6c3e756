import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { bundle } from '../bundle.mjs';

/** These give the page a clock that is precise to microseconds. */
const ISOLATED = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/** The interpreter's chunk, which an app that splits its code would not load either. */
const ON_DEMAND = './on-cpu-*';
/** Kept, so that a timed import does not wait for esbuild again. */
const bundles = new Map();

async function content(path) {
  if (path.endsWith('.mjs')) {
    if (!bundles.has(path)) bundles.set(path, await bundle(`.${path}`, { external: [ON_DEMAND] }));
    return ['text/javascript', bundles.get(path)];
  }
  if (path.endsWith('.wasm')) {
    return ['application/wasm', await readFile(new URL(`..${path}`, import.meta.url))];
  }
  return ['text/html', '<!doctype html><title>Gridloom benchmarks</title>'];
}

/** Serves the benchmark's folder, each module as a bundle, until the process ends. */
export async function serve() {
  const server = createServer(async (request, response) => {
    try {
      const [type, body] = await content(new URL(request.url, 'http://127.0.0.1').pathname);
      response.writeHead(200, { 'content-type': type, ...ISOLATED }).end(body);
    } catch (error) {
      // The page learns only that an import failed.
      console.error(error.message);
      response.writeHead(500).end();
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}
