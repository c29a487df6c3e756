import { TABLE } from './conformance/table.mjs';
import { COOPERATIVE } from './devices.mjs';
import { test as base, expect, load } from './fixtures.mjs';

const test = base.extend({
  // The cases share one page and its devices, which are slow to open.
  suite: [
    async ({ browser }, use) => {
      const module = await load(await browser.newPage(), '/conformance/check.mjs');
      await use(
        await module.evaluateHandle(async ({ check, openDevices }) => ({
          check,
          inspect: (await import('/consumer/conform.mjs')).inspect,
          devices: await openDevices(),
        })),
      );
    },
    { scope: 'worker' },
  ],
});

test.describe.configure({ mode: 'parallel' });

test('one device has subgroups of 4 and no f16, and the other does without', async ({ suite }) => {
  const [gpu, plain] = await suite.evaluate(({ devices, inspect }) =>
    Promise.all(Object.values(devices.gpus).map(inspect)),
  );
  expect(gpu).toMatchObject({ used: { subgroups: true }, subgroupSize: 4 });
  expect(gpu.offered).not.toContain('shader-f16');
  expect(Object.values(plain.used)).not.toContain(true);
});

for (const [name, entry] of Object.entries(TABLE)) {
  test(name, async ({ suite }) => {
    // SwiftShader compiles slowly, so only these run here without features too. On lavapipe all do.
    const count = new RegExp(COOPERATIVE).test(name) ? 2 : 1;
    const { problems, worst } = await suite.evaluate(
      ({ check, devices }, [name, count]) => {
        const gpus = Object.fromEntries(Object.entries(devices.gpus).slice(0, count));
        return check({ ...devices, gpus }, name);
      },
      [name, count],
    );
    test.info().annotations.push({ type: 'worst error in f32 steps', description: String(worst) });
    expect(problems, typeof entry.body === 'string' ? entry.body : undefined).toEqual([]);
  });
}
