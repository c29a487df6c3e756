// Real networks, as a part of a run like those of ../suites.mjs. Each contender has a process for
// each row, and its figure is that of its quickest way that is right.
import { collect } from '../collect.mjs';
import { LIBRARIES } from '../contenders.mjs';
import { openGpuHost } from '../hosts/gpu.mjs';
import { processHost } from '../hosts/process.mjs';
import { figure } from '../report.mjs';
import { chosen, NO_ADAPTER, SOFTWARE } from '../suites.mjs';
import { distance, objection } from './judge.mjs';
import { listRows } from './rows.mjs';

const FINE_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';
/** A first token is cold only if the driver has kept no shaders from an earlier process. */
const NO_SHADER_CACHE = { __GL_SHADER_DISK_CACHE: '0', MESA_SHADER_CACHE_DISABLE: 'true' };

/** Without one, the contenders can still confirm each other. */
async function referenceOf(row, { limit }) {
  if (row.trains) return [];
  const [result] = await collect([row], limit, (_rows, receive, signal) =>
    processHost()('networks/reference.mjs', { row }, receive, signal),
  );
  if (result.status) console.error(`${row.name} has no reference: ${result.detail}`);
  return result.status ? [] : result;
}

function printRun(
  { name, reference, runs },
  { contender, way, ms, firstMs, output, kernels },
  seconds,
) {
  const [source, expected] = reference.length
    ? ['the reference', reference]
    : [runs[0].contender, runs[0].output];
  const gap = `${distance(output, expected).toExponential(0)} from ${source}`;
  const times = `${figure(ms)} ms, at first ${figure(firstMs)}`;
  console.error(`${name}, ${contender}, ${way}: ${times}; ${gap}; ${seconds.toFixed(1)} s in`);
  if (!kernels) return;
  const total = (key) => kernels.reduce((sum, kernel) => sum + kernel[key], 0);
  const all = { name: 'in all', calls: total('calls'), milliseconds: total('milliseconds') };
  for (const { name, calls, milliseconds } of [...kernels, all])
    console.error(`${figure(milliseconds).padStart(12)} ms ${String(calls).padStart(4)} x ${name}`);
}

/** Adds the contender's runs to the row. A crash or the time limit costs only the ways still to come. */
async function time(host, contender, row, { limit, profile }) {
  const { reference, runs, failures, ...plain } = row;
  const [start, signal] = [performance.now(), AbortSignal.timeout(1000 * limit)];
  const receive = (run) => {
    runs.push({ contender, ...run });
    printRun(row, runs.at(-1), (performance.now() - start) / 1000);
  };
  const env = row.network === 'decoder' ? NO_SHADER_CACHE : {};
  try {
    await host('networks/measure.mjs', { contender, row: plain, profile }, receive, signal, env);
  } catch (error) {
    failures[contender] = signal.aborted
      ? { status: 'timeout', detail: `not done within ${limit} s (see --limit)` }
      : { status: 'failed', detail: error.message };
    console.error(`${row.name}, ${contender}: ${failures[contender].detail}`);
  }
}

/** A row of the table, and for the decoder a second one, for the first token of its first way. */
function tabulate({ name, network, reference, runs, failures }) {
  const [steady, first] = [{ ...failures }, { ...failures }];
  for (const contender of new Set(runs.map((run) => run.contender))) {
    const others = runs.filter((run) => run.contender !== contender);
    const own = runs.filter((run) => run.contender === contender);
    const judged = own.map(
      (run) => objection(run, reference, others) ?? { ms: run.ms, way: run.way },
    );
    const [quickest] = judged.filter(({ ms }) => ms).sort((a, b) => a.ms - b.ms);
    // Gridloom must be right in every way.
    const mistake = judged.find(({ status }) => status) ?? failures[contender];
    const counts = contender === 'gridloom' && mistake && mistake.status !== 'timeout';
    steady[contender] = counts || !quickest ? mistake : quickest;
    first[contender] = judged[0].status ? judged[0] : { ms: own[0].firstMs };
  }
  const rows = [{ name, results: steady }];
  return network === 'decoder'
    ? [...rows, { name: 'llama first token, cold', results: first }]
    : rows;
}

export async function networksSuite(options) {
  const takes = ({ peers }, { name }) => name === 'gridloom' || peers.includes(name);
  const libraries = chosen(LIBRARIES, options);
  const select = (quick) =>
    listRows(quick).filter(
      (row) =>
        options.only.test(`programs ${row.name}`) && libraries.some((one) => takes(row, one)),
    );
  if (!select(false).length) return;
  const flags = options.profile ? [FINE_TIMESTAMPS] : [];
  const { name: hostName, host, adapter } = await openGpuHost(options, flags);
  if (!adapter) throw new Error(`${hostName} finds no WebGPU adapter. ${NO_ADAPTER}`);

  const rows = await Promise.all(
    select(options.quick || adapter.software).map(async (row) => ({
      ...row,
      reference: await referenceOf(row, options),
      runs: [],
      failures: {},
    })),
  );
  const contenders = libraries.filter((one) => rows.some((row) => takes(row, one)));
  for (const row of rows)
    for (const contender of contenders.filter((one) => takes(row, one)))
      await time(host, contender.name, row, options);
  const title = `Networks: ${hostName} on ${adapter.name}${adapter.software ? `\n${SOFTWARE}` : ''}`;
  return { title, adapter, contenders, rows: rows.flatMap(tabulate) };
}
