// Takes the conformance table and the library's cases through a target.
//
//   node e2e/targets/run.mjs TARGET STEP [pattern] [--shard I/N] [--math exact|relaxed|fast]
//     interpret   runs the lowered IR on the interpreter; for HIP, with 64 lanes
//     parse       takes every kernel through nvcc's front end: cuda
//     check       compiles every kernel to PTX or LLVM IR: cuda or hip. For firefox, it takes
//                 them through naga's writers of HLSL, Metal and SPIR-V.
//     execute     compiles and runs them: cuda on a GPU, or msl, safari or firefox on the CPU
//
// The targets `safari` and `firefox` are WGSL as WebKit's wgslc and naga turn it into Metal. `--math`
// is Metal's mode: by default exact for msl, and relaxed for the browsers.
import { parseArgs } from 'node:util';
import { simulate } from 'gridloom/tools';
import { useNaga } from '../../scripts/toolchain.mjs';
import { useWgslc } from '../../scripts/webkit.mjs';
import { check as checkEntry, launchOnly } from '../conformance/check.mjs';
import { TABLE } from '../conformance/table.mjs';
import { runCase, select } from '../library/run.mjs';
import { checkWithNaga } from './firefox.mjs';
import { check, Runner } from './native.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { shard: { type: 'string', default: '1/1' }, math: { type: 'string' } },
});
const [target, step, pattern = ''] = positionals;
const [part, parts] = values.shard.split('/').map(Number);
const isBrowser = target === 'safari' || target === 'firefox';
const { math = isBrowser ? 'relaxed' : 'exact' } = values;
if (target === 'safari') await useWgslc();
if (target === 'firefox') useNaga();

/** Each takes `{ gpu, open, judges }`, and lists what is wrong. */
const ENTRIES = [
  ...Object.keys(TABLE).map((name) => [
    name,
    async ({ gpu, judges }) =>
      judges
        ? (await checkEntry({ gpus: { [target]: gpu } }, name)).problems
        : launchOnly(gpu, name),
  ]),
  ...select({}).map((selected) => [
    `library ${selected[0]}`,
    async (devices) => (await runCase(selected, devices)).problems,
  ]),
]
  .filter(([name]) => new RegExp(pattern).test(name))
  .filter((_, i) => i % parts === part - 1);
if (ENTRIES.length === 0) throw new Error(`Nothing matches /${pattern}/`);

async function runAll(onLaunch, judges) {
  const features = isBrowser ? { subgroups: false } : { matrices: step !== 'interpret' };
  const subgroupSize = target === 'hip' ? 64 : 32;
  const options = { target: isBrowser ? 'wgsl' : target, features, subgroupSize, onLaunch };
  const open = async () => Object.assign(await simulate(options), { target });
  const gpu = await open();
  const problems = [];
  for (const [name, run] of ENTRIES) {
    const found = await run({ gpu, open, judges }).catch((error) => [error.stack]);
    problems.push(...found.slice(0, 4).map((problem) => `${name}: ${problem}`));
  }
  return problems;
}

/** One launch of each kernel. Nothing runs, so only a refusal to compile counts as a problem. */
async function collect() {
  const launches = new Map();
  const note = ({ code, entryPoint }) => !!launches.set(code, { code, entryPoint });
  const problems = await runAll(note, false);
  const refusals = problems.filter((text) => /This target has no|Please report/.test(text));
  return { launches: [...launches.values()], refusals };
}

async function compile() {
  const { launches, refusals } = await collect();
  if (target === 'firefox') checkWithNaga(launches);
  else check(target, step, launches);
  return { problems: refusals, kernels: launches.length };
}

const STEPS = {
  interpret: async () => ({ problems: await runAll(undefined, true) }),
  parse: compile,
  check: compile,
  async execute() {
    const { launches } = await collect();
    const runner = new Runner(target, launches, { math });
    const problems = await runAll((launch) => runner.run(launch) === 0, true);
    runner.close();
    return { problems, kernels: launches.length };
  },
};

const { problems, kernels } = await STEPS[step]().catch((error) => ({
  problems: [error.message.slice(0, 4000)],
}));
for (const problem of problems) console.log(problem);
console.log(
  `${target} ${step}: ${ENTRIES.length} entries, ${kernels ? `${kernels} kernels, ` : ''}${problems.length} problems`,
);
process.exitCode = problems.length === 0 ? 0 : 1;
