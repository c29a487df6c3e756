// A browser whose only adapter is in compatibility mode, with that mode's default limits.
// library.spec.mjs runs the library's cases on such a device.
import { expect, failure, test } from './fixtures.mjs';

test.beforeEach(({ page }) =>
  page.addInitScript(() => {
    const { requestAdapter } = GPU.prototype;
    const { requestDevice } = GPUAdapter.prototype;
    GPU.prototype.requestAdapter = async function (options) {
      return options?.featureLevel === 'compatibility' ? requestAdapter.call(this, options) : null;
    };
    GPUAdapter.prototype.requestDevice = function () {
      return requestDevice.call(this, { requiredLimits: globalThis.raisedLimits });
    };
  }),
);

for (const [name, raised, threads] of [
  ['128 threads', {}, 128],
  ['256 threads, but 128 along an axis', { maxComputeInvocationsPerWorkgroup: 256 }, 256],
]) {
  test(`default launches, views and pictures are right with ${name}`, async ({ inPage }) => {
    const { limits, wrong } = await inPage(async (kit, raised) => {
      const { init, kernel, output, i32, u8, vec, sum, list } = kit;
      globalThis.raisedLimits = raised;
      const gpu = await init();
      const wrong = [];
      const check = async (name, array, expected) => {
        if (!(await list(array)).every((value, i) => value === expected(i))) wrong.push(name);
      };
      const number = kernel({ y: output(i32) }, ({ y }, g) => {
        y[(g.z * 21 + g.y) * 37 + g.x] = g.id + 1;
      });
      for (const threads of [[777], [37, 21], [37, 21, 5]]) {
        const length = threads.reduce((a, b) => a * b);
        for (const size of [threads, gpu.array(threads, { type: i32 })]) {
          const y = gpu.zeros(i32, length);
          gpu.run(number, { y }, { threads: size });
          await check(`${threads} as ${size.constructor.name}`, y, (i) => i + 1);
        }
      }

      const counting = (length) => Array.from({ length }, (_, i) => i);
      const x = gpu.array(counting(70 * 90), { shape: [70, 90] });
      await check('a transpose', x.transpose(), (i) => (i % 70) * 90 + Math.floor(i / 70));
      await check('a sum', sum(x.slice(0, 10)), () => (900 * 899) / 2);
      x.transpose().write(counting(70 * 90));
      await check('a write to a view', x, (i) => (i % 90) * 70 + Math.floor(i / 90));

      const channel = (i) => (i % 4 === 3 ? 255 : i % 251);
      const pixels = counting(4 * 20 * 150).map(channel);
      const canvas = new OffscreenCanvas(1, 1);
      gpu.draw(gpu.array(pixels, { type: vec(u8, 4), shape: [20, 150] }), canvas);
      await check('a picture', gpu.fromImage(canvas), channel);

      const { limits } = gpu.device;
      return {
        limits: [limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX],
        wrong,
      };
    }, raised);
    expect(limits).toEqual([threads, 128]);
    expect(wrong).toEqual([]);
  });
}

test('what needs more than its limits is refused at once', async ({ inPage }) => {
  const failures = await inPage(({ gpu, kernel, double, output, f32, struct, failuresOf }) => {
    const [x, y] = [gpu.array([1]), gpu.array([0])];
    const named = (count, value) =>
      Object.fromEntries(Array.from({ length: count }, (_, i) => [`v${i}`, value]));
    // With the sizes of the launch and of `y`, these 4,095 numbers are over 16 KiB.
    const [values, fields] = [named(63, struct(named(65, f32))), named(65, 1)];
    const sums = Object.keys(values).map((a) => Object.keys(fields).map((b) => `p.${a}.${b}`));
    const wide = kernel(
      { y: output(f32), ...values },
      `(p, g) => { ${sums.map((terms) => `p.y[g.id] += ${terms.join(' + ')};`).join('')} }`,
    );
    return failuresOf(
      () => gpu.run(kernel(double.signature, double.source, { workgroup: 256 }), { x, y }),
      () => gpu.run(wide, { y, ...named(63, fields) }, { threads: [2, 2, 2] }),
      () => gpu.draw(gpu.zeros(f32, [1, 4097]), new OffscreenCanvas(1, 1)),
    );
  });
  expect(failures).toEqual([
    failure('limit', /256 threads in a workgroup.*allows 128/),
    failure('limit', /bytes of launch values.*allows 16384/),
    failure('limit', /allows 4096 a side/),
  ]);
});
