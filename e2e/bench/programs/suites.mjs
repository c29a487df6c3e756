// Whole programs, as parts of a run like those of ../suites.mjs.
import { inOneTask, named } from '../suites.mjs';
import * as overhead from './overhead.mjs';
import { ROWS, rowOf } from './rows.mjs';

async function resolveTypegpu(rows, quick) {
  const { loadShaders } = await import('../compilers/typegpu.mjs');
  const shaders = {};
  for (const { name, size, typegpu } of rows.map(({ name }) => rowOf(name, quick)))
    if (typegpu) shaders[name] = (await loadShaders())[typegpu](size);
  return { shaders };
}

export async function programsSuite(options) {
  const table = await inOneTask(options, 'programs', named(Object.keys(ROWS)), {
    title: 'A step of a program, recorded and at once',
    contenders: [
      { name: 'at once' },
      { name: 'jax-js', role: 'peer' },
      { name: 'typegpu', role: 'peer' },
    ],
    prepare: resolveTypegpu,
  });
  for (const row of table?.rows ?? []) {
    const { launches } = row.results.gridloom;
    if (launches) row.name += ` (launches: ${launches})`;
  }
  return table;
}

export const programOverheadSuite = (options) =>
  inOneTask(options, 'programs overhead of', named(Object.keys(overhead.ROWS)), {
    title: "Gridloom's own work on programs, with the device stubbed out",
    contenders: [],
    task: 'programs/overhead.mjs',
  });
