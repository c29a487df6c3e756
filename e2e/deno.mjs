// Runs the conformance table and the library's cases in Deno, whose WebGPU is wgpu, as Firefox's is.
//
//   deno run -A --unstable-webgpu e2e/deno.mjs [pattern] [--shard I/N]
import { parseArgs } from 'node:util';
import { init } from 'gridloom';
import { conform, requestEveryFeature, summarise } from './consumer/conform.mjs';
import { runCases } from './library/run.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { shard: { type: 'string', default: '1/1' } },
});
const [part, parts] = values.shard.split('/').map(Number);
const [pattern = ''] = positionals;
const isLibrary = pattern.startsWith('library ');

async function requestAdapter() {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error('Deno found no adapter');
  return adapter;
}

let problems = 0;
if (!isLibrary) {
  const adapter = await requestAdapter();
  const device = await requestEveryFeature(adapter);
  const outcome = await conform({ adapter, device }, { pattern, shard: part - 1, shards: parts });
  console.log(`${adapter.info.description}\n${summarise(outcome)}`);
  problems += outcome.problems.length;
}
if (isLibrary || !pattern) {
  const adapter = await requestAdapter();
  const { device } = await init({ adapter });
  const selection = { pattern: pattern.slice('library '.length), shard: [part, parts] };
  const { cases } = await runCases({ adapter, device }, selection);
  const found = cases.flatMap(({ name, problems }) => problems.map((it) => `${name}: ${it}`));
  const skipped = cases.filter(({ skipped }) => skipped).length;
  console.log(
    [...found, `${cases.length} library cases, ${skipped} skipped, ${found.length} problems`].join(
      '\n',
    ),
  );
  problems += found.length;
}
Deno.exit(problems === 0 ? 0 : 1);
