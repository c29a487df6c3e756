// How much of the numeric code on npm runs in a kernel. e2e/packages has the functions.
import { mkdtempSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@playwright/test';
import { build } from 'esbuild';
import gridloom from 'gridloom/plugin';
import { startOnLavapipe } from './devices.mjs';
import { inProject } from './project.mjs';

const WAYS = {
  // The others use a name of their own module, which a function's text does not show.
  'as they are': { share: 0.57, plugins: [] },
  'with the plugin': { share: 0.85, plugins: [gridloom.esbuild({ include: [/node_modules/] })] },
};

for (const [way, { share, plugins }] of Object.entries(WAYS)) {
  test(`${Math.round(100 * share)}% of packages' functions run ${way}, and none is wrong`, async () => {
    test.skip(process.platform !== 'linux', 'This runs on lavapipe');
    const folder = mkdtempSync(inProject('packages-'));
    const [outfile, results] = ['run.mjs', 'outcomes.json'].map((name) => path.join(folder, name));
    const entryPoints = [fileURLToPath(import.meta.resolve('./packages/run.mjs'))];
    const external = ['gridloom', 'node:fs'];
    await build({ entryPoints, outfile, bundle: true, format: 'esm', external, plugins });
    const { ended } = startOnLavapipe(8, [outfile, import.meta.resolve('webgpu'), results]);
    expect(await ended).toMatch(/ended with 0:/);

    const outcomes = Object.entries(JSON.parse(readFileSync(results, 'utf8')));
    const having = (key) =>
      outcomes.flatMap(([name, it]) => (it[key] ? `${name}: ${it[key]}` : []));
    const refusals = having('refusal');
    const running = outcomes.length - refusals.length;
    console.log(`${running} of ${outcomes.length} functions of packages run ${way}.`);
    expect(having('fault')).toEqual([]);
    expect(running / outcomes.length, refusals.join('\n')).toBeGreaterThanOrEqual(share);
  });
}
