// Runs cases of the library's table on one device.
import { init } from 'gridloom';
import * as adamw from './cases/adamw.mjs';
import * as arrayGradients from './cases/array-gradients.mjs';
import * as attention from './cases/attention.mjs';
import * as callbacks from './cases/callbacks.mjs';
import * as contracts from './cases/contracts.mjs';
import * as convolution from './cases/convolution.mjs';
import * as copy from './cases/copy.mjs';
import * as data from './cases/data.mjs';
import * as fft from './cases/fft.mjs';
import * as gradientPrograms from './cases/gradient-programs.mjs';
import * as gradientRules from './cases/gradient-rules.mjs';
import * as gradients from './cases/gradients.mjs';
import * as join from './cases/join.mjs';
import * as kernelGradients from './cases/kernel-gradients.mjs';
import * as layerGradients from './cases/layer-gradients.mjs';
import * as make from './cases/make.mjs';
import * as map from './cases/map.mjs';
import * as matmul from './cases/matmul.mjs';
import * as neural from './cases/neural.mjs';
import * as numpy from './cases/numpy.mjs';
import * as pictures from './cases/pictures.mjs';
import * as programs from './cases/programs.mjs';
import * as random from './cases/random.mjs';
import * as reduce from './cases/reduce.mjs';
import * as results from './cases/results.mjs';
import * as rope from './cases/rope.mjs';
import * as sample from './cases/sample.mjs';
import * as scan from './cases/scan.mjs';
import * as scatter from './cases/scatter.mjs';
import * as selecting from './cases/select.mjs';
import * as sort from './cases/sort.mjs';
import * as statistics from './cases/statistics.mjs';
import * as take from './cases/take.mjs';
import * as views from './cases/views.mjs';
import * as weights from './cases/weights.mjs';
import { Trial } from './trial.mjs';

const FAMILIES = {
  map,
  copy,
  data,
  views,
  make,
  join,
  take,
  scatter,
  select: selecting,
  statistics,
  reduce,
  scan,
  sort,
  matmul,
  weights,
  neural,
  rope,
  sample,
  attention,
  convolution,
  fft,
  random,
  pictures,
  numpy,
  results,
  callbacks,
  contracts,
  programs,
  gradients,
  'gradient programs': gradientPrograms,
  'array gradients': arrayGradients,
  'kernel gradients': kernelGradients,
  'a gradient': gradientRules,
  adamw,
  'layer gradients': layerGradients,
};

/** Each level has more shapes and types than the last. 'large' needs a real GPU. */
export const LEVELS = ['quick', 'thorough', 'large'];

/** A family has `cases` for every level, and may have `thorough` ones for the higher two. */
export function select({ pattern = '', level = 'quick', shard: [part, parts] = [1, 1] }) {
  return Object.entries(FAMILIES)
    .flatMap(([family, { cases, thorough }]) =>
      Object.entries({ ...cases, ...(level === 'quick' ? {} : thorough) }).map(([name, run]) => [
        `${family}: ${name}`,
        run,
      ]),
    )
    .filter(([name]) => new RegExp(pattern).test(name))
    .filter((_, i) => i % parts === part - 1);
}

const hash = (text) => [...text].reduce((sum, c) => Math.imul(sum, 31) + c.charCodeAt(0), 0);

export async function runCase([name, run], { gpu, open, level = 0, seed = 0, isChecked }) {
  const start = performance.now();
  const trial = new Trial({ gpu, open, level, seed: hash(name) + seed, isChecked });
  try {
    await run(trial);
    await gpu.sync();
    for (const { message } of isChecked ? await gpu.findings() : []) trial.assert(false, message);
    if (!trial.outcome.checks && !trial.outcome.skipped) throw new Error('it checks nothing');
  } catch (error) {
    trial.assert(false, error.stack ?? String(error));
  }
  trial.close();
  return { name, seconds: (performance.now() - start) / 1000, ...trial.outcome };
}

/**
 * Takes the options of `init`, and `{ pattern, level, seed, shard }`. Gives the `features` in use and the
 * `cases`, each as `{ name, seconds, checks, problems }`, which `report` also gets as they end.
 */
export async function runCases(options, selection, report = () => {}) {
  const selected = select(selection);
  if (!selected.length) throw new Error(`No case matches /${selection.pattern}/`);
  const open = (more) => init({ tuning: false, ...options, ...more });
  const gpu = await open();
  const level = LEVELS.indexOf(selection.level ?? 'quick');
  const isChecked = options.backend === 'cpu' && options.checks !== false;
  const cases = [];
  for (const selectedCase of selected) {
    cases.push(await runCase(selectedCase, { gpu, open, level, seed: selection.seed, isChecked }));
    report(cases.at(-1));
  }
  return { features: gpu.features, cases };
}
