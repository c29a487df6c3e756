// What nobody tuned for, as parts of a run like those of ../suites.mjs.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { init } from '../../../dist/index.js';
import { inOneTask, named } from '../suites.mjs';
import { elapsed, median } from '../timing.mjs';
import * as data from './data.mjs';
import * as examples from './examples.mjs';
import { prepare, ROWS, SIZES, sampleOf } from './rows.mjs';

/** The interpreter's answers, which the small size of each row has to match. */
async function expectedOf(rows) {
  const cpu = await init({ backend: 'cpu' });
  const expected = {};
  for (const row of new Set(rows.map(({ name }) => name.split(': ')[0])))
    expected[row] = await sampleOf(prepare(cpu, row, SIZES.small).call());
  cpu.destroy();
  return { expected };
}

export function wideSuite(options) {
  const sizes = options.quick ? ['small'] : Object.keys(SIZES);
  const names = Object.keys(ROWS).flatMap((row) => sizes.map((size) => `${row}: ${size}`));
  return inOneTask(options, 'wide', named(names), {
    title: 'Types and views, with default tiles, beside the limit of the hardware',
    contenders: [{ name: 'first call' }, { name: 'hardware', role: 'peer' }],
    prepare: expectedOf,
  });
}

export const dataSuite = (options) =>
  inOneTask(options, 'data', named(data.NAMES), {
    title: 'Data that is converted',
    contenders: [{ name: 'by hand', role: 'peer' }],
    task: 'wide/data.mjs',
  });

export const examplesSuite = (options) =>
  inOneTask(options, 'examples', named(options.browser ? [] : examples.NAMES), {
    title: 'The examples, to the end of their first frame',
    contenders: [{ name: 'a frame' }],
    task: 'wide/examples.mjs',
  });

const kernelFile = (lines) => `import { f32, inout, kernel } from 'gridloom';
  export const chain = kernel({ y: inout(f32) }, ({ y }, g) => {
    ${Array.from({ length: lines }, (_, i) => `y[g.id] += y[g.id + ${i}] * ${i / 7};`).join('\n')}
  });`;

export async function commandSuite(options) {
  const program = fileURLToPath(new URL('../../../bin/gridloom.mjs', import.meta.url));
  const time = async (args, input) => {
    const samples = [];
    const run = () => execFileSync(process.execPath, args, { input, maxBuffer: Infinity });
    while (samples.length < 5) samples.push(await elapsed(run));
    return { ms: median(samples) };
  };
  const rows = [];
  for (const target of ['wgsl', 'cuda'])
    for (const lines of [3, 500, 5000]) {
      const name = `command to ${target}, ${lines} lines`;
      if (!options.only.test(name)) continue;
      const gridloom = await time([program, '--target', target, '-'], kernelFile(lines));
      rows.push({ name, results: { gridloom, 'node alone': await time(['-e', '']) } });
    }
  const contenders = named(['gridloom', 'node alone']);
  if (rows.length) return { title: 'The command line', contenders, rows };
}
