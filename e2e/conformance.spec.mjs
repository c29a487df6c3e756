import { TABLE } from './conformance/table.mjs';
import { test as base, expect, load } from './fixtures.mjs';

const test = base.extend({
  // The cases share one page and its devices, which are slow to open.
  suite: [
    async ({ browser }, use) => {
      const module = await load(await browser.newPage(), '/conformance/check.mjs');
      await use(
        await module.evaluateHandle(async ({ check, openDevices }) => ({
          check,
          devices: await openDevices(),
        })),
      );
    },
    { scope: 'worker' },
  ],
});

test.describe.configure({ mode: 'parallel' });

test('one device has subgroups, and the other does without', async ({ suite }) => {
  const used = await suite.evaluate(({ devices }) =>
    Object.values(devices.gpus).map((gpu) => gpu.features.subgroups),
  );
  expect(used).toEqual([true, false]);
});

for (const [name, entry] of Object.entries(TABLE)) {
  test(name, async ({ suite }) => {
    const { problems, worst } = await suite.evaluate(
      ({ check, devices }, name) => check(devices, name),
      name,
    );
    test.info().annotations.push({ type: 'worst error in f32 steps', description: String(worst) });
    expect(problems, typeof entry.body === 'string' ? entry.body : undefined).toEqual([]);
  });
}
