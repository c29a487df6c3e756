// Runs the library's cases in Node, on this machine's GPU through Dawn.
//
//   node e2e/library/node.mjs [pattern]
//     --quiet        prints only the cases that fail
//     --level L      quick, thorough or large
//     --seed N       other data and other random shapes
//     --bare         a device with no features and WebGPU's default limits
//     --compat       the same in compatibility mode, whose limits are lower
//     --cpu          the interpreter
//     --wasm N       WebAssembly, on so many threads
//     --dawn FLAG    a flag for Dawn, such as enable-dawn-features=allow_unsafe_apis
//     --webgpu URL   the webgpu package, if it is not installed here
//     --shard I/N    every Nth case, from the Ith
import { parseArgs } from 'node:util';
import { init } from 'gridloom';
import { LEVELS, runCases } from './run.mjs';

const MOST_PROBLEMS_SHOWN = 6;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    level: { type: 'string', default: 'quick' },
    seed: { type: 'string', default: '0' },
    quiet: { type: 'boolean' },
    bare: { type: 'boolean' },
    compat: { type: 'boolean' },
    cpu: { type: 'boolean' },
    wasm: { type: 'string' },
    dawn: { type: 'string', multiple: true, default: [] },
    webgpu: { type: 'string', default: 'webgpu' },
    shard: { type: 'string', default: '1/1' },
  },
});
if (!LEVELS.includes(values.level)) throw new Error(`--level is one of ${LEVELS.join(', ')}`);

const isCpu = values.cpu || values.wasm;
// It is exported because Dawn crashes if it is collected while a device is in use.
export const dawn = isCpu ? undefined : (await import(values.webgpu)).create(values.dawn);

async function openDevice() {
  const adapter = await dawn.requestAdapter({
    featureLevel: values.compat ? 'compatibility' : 'core',
  });
  if (!adapter) throw new Error('Dawn found no adapter');
  const device =
    values.bare || values.compat ? await adapter.requestDevice() : (await init({ adapter })).device;
  if (values.compat && device.limits.maxComputeInvocationsPerWorkgroup !== 128)
    throw new Error('Dawn gave no device in compatibility mode');
  return { adapter, device };
}

function report({ name, seconds, checks, problems, skipped }) {
  if (skipped) return console.log(`${name}: skipped, as ${skipped}`);
  if (values.quiet && !problems.length) return;
  const verdict = problems.length ? `FAILED ${problems.length} of` : 'passed';
  console.log(`${name}: ${verdict} ${checks} in ${seconds.toFixed(1)} s`);
  for (const problem of problems.slice(0, MOST_PROBLEMS_SHOWN)) console.log(`    ${problem}`);
}

const options = isCpu
  ? { backend: 'cpu', checks: !values.wasm, threads: Number(values.wasm ?? 1) }
  : await openDevice();
const shard = values.shard.split('/').map(Number);
const selection = {
  pattern: positionals[0],
  level: values.level,
  seed: Number(values.seed),
  shard,
};
const { features, cases } = await runCases(options, selection, report);
const failed = cases.filter(({ problems }) => problems.length).length;
console.log(
  `Features: ${
    Object.keys(features)
      .filter((name) => features[name])
      .join(', ') || 'none'
  }.`,
);
console.log(`${cases.length} cases, ${failed} failed`);
// Dawn would keep the process alive.
process.stdout.write('', () => process.exit(failed ? 1 : 0));
