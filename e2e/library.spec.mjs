// The library's cases, which are in library/, on each kind of device.
import path from 'node:path';
import { startOnLavapipe, TIME_LIMIT } from './devices.mjs';
import { expect, load, test } from './fixtures.mjs';

test.describe.configure({ mode: 'parallel', timeout: TIME_LIMIT + 60_000 });

const EVERY = 'subgroups, f16, packedDot';
const ORDERED = '(contracts: )?(reduce|scan|sort|argsort|cumsum|filter|topk)';
/** Shaders are slow to compile here, so only the first two devices run nearly every case. */
const COOPERATIVE =
  'reduce: (sums|rows|NaN|functions)|cumsum of any|filter$|sort: any|skinny|softmax of any|^(scatter|select)|f16 and bf16|kernel gradients: (tiles|sums over)';

/** Arguments of library/node.mjs, and the features that must then be in use. */
const RUNS = {
  'subgroups and f16: reductions, scans and sorts': [[`^${ORDERED}`], EVERY],
  'subgroups and f16: the rest': [[`^(?!${ORDERED})`], EVERY],
  'the 128 threads of compatibility mode': [
    ['--compat', '^(?!kernel gradients|a gradient)'],
    'packedDot',
  ],
  'no features and default limits': [['--bare', COOPERATIVE], 'packedDot'],
  'subgroup matrices': [
    ['--dawn=enable-dawn-features=allow_unsafe_apis', 'matmul: (f16|f32 keeps)'],
    `${EVERY}, matrices`,
  ],
  'the checker, which has to find nothing': [['--cpu'], EVERY],
  'many random programs on the checker': [['--cpu', '--level=thorough', '^programs'], EVERY],
};

for (const [name, [args, features]] of Object.entries(RUNS)) {
  test(`the library with ${name}`, async () => {
    test.skip(process.platform !== 'linux', 'This runs on lavapipe');
    const script = path.join(process.env.PROJECT_FOLDER, 'library', 'node.mjs');
    const webgpu = `--webgpu=${import.meta.resolve('webgpu')}`;
    const printed = await startOnLavapipe(8, [script, '--quiet', webgpu, ...args]).ended;
    expect(printed).toContain(`Features: ${features}.`);
    expect(printed).toMatch(/ended with 0:/);
  });
}

test('the library in Chromium', async ({ page }) => {
  const module = await load(page, '/library/run.mjs');
  const { features, cases } = await module.evaluate(({ runCases }) =>
    runCases(
      {},
      {
        pattern:
          '(map|sum|argmax|cumsum|filter|histogram|sort|matmul|softmax|take|pad|bincount|fft) repeats|published|^pictures',
      },
    ),
  );
  expect(features).toMatchObject({ subgroups: true, f16: false });
  expect(cases.filter(({ problems }) => problems.length)).toEqual([]);
});
