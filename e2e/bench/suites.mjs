// The timed parts of a run. Each gives a table, or nothing if the options leave it empty. Its rows
// hold a result per contender: `{ ms }`, or else `{ status, detail }`.
import { arrayWorkloads } from './array-workloads.mjs';
import { collect } from './collect.mjs';
import { COMPILERS, LIBRARIES } from './contenders.mjs';
import { runCuda } from './cuda.mjs';
import { ROWS as GRADIENTS } from './gradients/rows.mjs';
import { openGpuHost } from './hosts/gpu.mjs';
import { processHost } from './hosts/process.mjs';
import { ROWS as DOUBLES } from './language/doubles.mjs';
import { ROWS } from './language/rows.mjs';
import * as naive from './naive/rows.mjs';
import { drawnWorkloads, modelWorkloads, standardWorkloads } from './workloads.mjs';

export const SOFTWARE =
  'A software adapter: these figures say nothing about GPU speed. Sizes are --quick.';
export const NO_ADAPTER = 'On Linux it needs a Vulkan driver and the loader, libvulkan.so.1.';

export const named = (names) => names.map((name) => ({ name }));

export const chosen = (all, options) => all.filter(({ name }) => options.contenders.includes(name));

/** Without these Dawn offers neither f16 nor subgroup matrices on NVIDIA's Vulkan driver. */
const F16_FLAGS = ['enable-dawn-features=allow_unsafe_apis,vulkan_enable_f16_on_nvidia'];

async function librarySuite(options, listWorkloads) {
  const { only, seed, limit } = options;
  const contenders = chosen(LIBRARIES, options);
  const select = (quick) => listWorkloads({ quick, seed }).filter(({ name }) => only.test(name));
  // Whether the sizes are quick depends on the adapter, which is looked for only if needed.
  if (!contenders.length || !(select(true).length || select(false).length)) return;

  const { name: hostName, host, adapter } = await openGpuHost(options);
  if (!adapter) throw new Error(`${hostName} finds no WebGPU adapter. ${NO_ADAPTER}`);
  const rows = select(options.quick || adapter.software).map((row) => ({ ...row, results: {} }));
  if (!rows.length) return;

  const ofType = (wanted) => rows.filter(({ type }) => type === wanted);
  const hosts = { f32: host };
  if (ofType('f16').length) hosts.f16 = (await openGpuHost(options, F16_FLAGS)).host;

  for (const { name: contender, takes = () => true } of contenders) {
    const time = async (offered, run) => {
      const own = offered.filter(takes);
      const results = await collect(own, limit, run);
      for (const [i, row] of own.entries()) row.results[contender] = results[i];
    };
    const start = performance.now();
    if (contender === 'cuda') await time(rows, runCuda);
    else
      for (const [type, inHost] of Object.entries(hosts))
        await time(ofType(type), (workloads, receive, signal) =>
          inHost(
            contender === 'copy' ? 'copy.mjs' : 'measure.mjs',
            { contender, workloads, seed: seed ?? 0 },
            receive,
            signal,
          ),
        );
    console.error(`${contender} took ${((performance.now() - start) / 1000).toFixed(1)} s`);
  }
  const title = `${hostName} on ${adapter.name}${adapter.software ? `\n${SOFTWARE}` : ''}`;
  const tookPart = contenders.filter(({ name }) => rows.some(({ results }) => results[name]));
  return { title, adapter, contenders: tookPart, rows };
}

export const gpuSuite = (options) => librarySuite(options, standardWorkloads);

export const drawnSuite = (options) => librarySuite(options, drawnWorkloads);

export const modelsSuite = (options) => librarySuite(options, modelWorkloads);

export const arraysSuite = (options) => librarySuite(options, arrayWorkloads);

/** A suite whose `task` sends all the results of a row at once. `--only` sees `prefix` before a row. */
export async function inOneTask(options, prefix, all, suite) {
  const { title, contenders, prepare, task = `${prefix}/measure.mjs` } = suite;
  const rows = all.filter(({ name }) => options.only.test(`${prefix} ${name}`));
  if (!rows.length || !options.contenders.includes('gridloom')) return;
  const { name: hostName, host, adapter } = await openGpuHost(options);
  if (!adapter) throw new Error(`${hostName} finds no WebGPU adapter. ${NO_ADAPTER}`);
  const quick = options.quick || adapter.software;
  const given = { quick, ...(await prepare?.(rows, quick)) };
  const names = rows.map(({ name }) => name);
  const outcomes = await collect(names, 4 * options.limit, (rest, receive, signal) =>
    host(task, { names: rest, ...given }, receive, signal),
  );
  return {
    title: `${title}: ${hostName} on ${adapter.name}`,
    contenders: [{ name: 'gridloom' }, ...contenders],
    rows: names.map((name, i) => ({
      name,
      results: outcomes[i].status ? { gridloom: outcomes[i] } : outcomes[i],
    })),
  };
}

export const languageSuite = (options) =>
  inOneTask(options, 'language', ROWS, {
    title: 'The language, beside plain WGSL',
    contenders: [{ name: 'wgsl', role: 'peer' }],
  });

export const doublesSuite = (options) =>
  inOneTask(options, 'doubles', DOUBLES, {
    title: 'f64, beside the same in f32',
    contenders: [{ name: 'f32' }],
    task: 'language/doubles.mjs',
  });

export const gradientsSuite = (options) =>
  inOneTask(options, 'gradients', GRADIENTS, {
    title: "A kernel's value and gradient",
    contenders: [{ name: 'value alone' }, { name: 'by hand', role: 'peer' }],
  });

export const naiveSuite = (options) =>
  inOneTask(options, 'naive', naive.ROWS, {
    title: "A newcomer's kernels, where 'fast' has fastMath and unchecked",
    contenders: [
      { name: 'fast' },
      { name: 'wgsl', role: 'peer' },
      { name: 'typegpu', role: 'peer' },
    ],
    async prepare(rows) {
      const { loadShaders } = await import('./compilers/typegpu.mjs');
      const { wgslOf } = await loadShaders();
      return {
        typegpu: Object.fromEntries(
          rows.map((row) => [row.name, wgslOf(row.name, naive.workgroupOf(row))]),
        ),
      };
    },
  });

export async function compileSuite(options) {
  const contenders = chosen(COMPILERS, options);
  const host = processHost();
  const rows = [];
  for (const kernel of new Set(contenders.flatMap(({ kernels }) => kernels))) {
    if (!options.only.test(`compile ${kernel}`)) continue;
    const first = { name: `compile ${kernel}, first`, results: {} };
    const warm = { name: `compile ${kernel}, warm`, results: {} };
    for (const { name: compiler } of contenders.filter(({ kernels }) => kernels.includes(kernel))) {
      [first.results[compiler], warm.results[compiler]] = await collect(
        [first, warm],
        options.limit,
        (_rows, receive, signal) => host('compile.mjs', { compiler, kernel }, receive, signal),
      );
    }
    rows.push(first, warm);
  }
  if (rows.length) return { title: `To WGSL, in Node ${process.versions.node}`, contenders, rows };
}
