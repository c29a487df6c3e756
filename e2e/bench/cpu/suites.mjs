// The CPU back end, as parts of a run like those of ../suites.mjs. All but 'two threads' use one.
import { collect } from '../collect.mjs';
import { LIBRARIES } from '../contenders.mjs';
import { processHost } from '../hosts/process.mjs';
import floats from '../naive/floats.mjs';
import { chosen, named } from '../suites.mjs';
import { cpuWorkloads } from '../workloads.mjs';

const HOST = `the CPU, in Node ${process.versions.node}`;

export async function cpuKernelsSuite({ only, limit }) {
  const names = floats.map(({ name }) => name).filter((name) => only.test(`cpu kernel ${name}`));
  if (!names.length) return;
  const outcomes = await collect(names, 4 * limit, (rest, receive, signal) =>
    processHost()('cpu/kernels.mjs', { names: rest }, receive, signal),
  );
  return {
    title: `A newcomer's kernels on ${HOST}`,
    contenders: [
      ...named(['gridloom', 'two threads', 'compiling']),
      { name: 'javascript', role: 'peer' },
    ],
    rows: names.map((name, i) => ({
      name,
      results: outcomes[i].status ? { gridloom: outcomes[i] } : outcomes[i],
    })),
  };
}

export async function cpuLibrarySuite(options) {
  const workloads = cpuWorkloads().filter(({ name }) => options.only.test(`cpu library ${name}`));
  if (!workloads.length) return;
  const rows = workloads.map(({ name }) => ({ name, results: {} }));
  const contenders = chosen(LIBRARIES, options)
    .filter(({ role }) => role !== 'limit')
    .flatMap((it) =>
      it.role ? it : [it, { name: 'two threads', contender: it.name, cpuThreads: 2 }],
    );
  for (const { name, contender = name, cpuThreads = 1 } of contenders) {
    const results = await collect(workloads, 2 * options.limit, (rest, receive, signal) =>
      processHost()(
        'measure.mjs',
        { contender, workloads: rest, seed: 0, cpuThreads },
        receive,
        signal,
      ),
    );
    for (const [i, row] of rows.entries()) row.results[name] = results[i];
  }
  return { title: `The library on ${HOST}`, contenders, rows };
}
