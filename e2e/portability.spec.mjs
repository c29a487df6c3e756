// What other implementations of WebGPU and JavaScript need, played by Chromium.
import { transformSync } from 'esbuild';
import { expect, load, test } from './fixtures.mjs';

test('no write, copy, clear or map is of no bytes', async ({ inPage }) => {
  const { results, sizes } = await inPage(async ({ gpu, u8, f32, sort, sum, list, callsOf }) => {
    const calls = [
      [GPUQueue, 'writeBuffer', 4],
      [GPUCommandEncoder, 'copyBufferToBuffer', 4],
      [GPUCommandEncoder, 'clearBuffer', 2],
      [GPUBuffer, 'mapAsync', 2],
    ].map(([{ prototype }, method, place]) => [callsOf(prototype, method), place]);
    gpu.array([7]).dispose();
    const [zeros, empty] = [gpu.zeros(f32, 0), gpu.array(new Float32Array(0))];
    const short = gpu.array([1, 2, 3], { type: u8 });
    short.write([], 3);
    const arrays = [zeros, empty, empty.contiguous(), sort(empty), sum(zeros), short.slice(1, 1)];
    return {
      results: await Promise.all([...arrays, short].map(list)),
      sizes: calls.flatMap(([made, place]) => made.map((args) => args[place])),
    };
  });
  expect(results).toEqual([[], [], [], [], [0], [], [1, 2, 3]]);
  expect(sizes).toContain(4);
  expect(sizes).not.toContain(0);
});

test("a bundler's `using` works where there is no Symbol.dispose", async ({ page }) => {
  await page.addInitScript(() => {
    const { dispose, asyncDispose, ...others } = Object.getOwnPropertyDescriptors(Symbol);
    globalThis.Symbol = Object.defineProperties(Symbol.bind(), others);
  });
  const source = `globalThis.use = ({ gpu, double }) => {
    using x = gpu.array([1]);
    using recording = gpu.record(() => gpu.run(double, { x, y: x }));
    return [() => x.read(), () => recording.replay()];
  }`;
  const kit = await load(page, '/consumer/kit.mjs');
  await page.addScriptTag({ content: transformSync(source, { target: 'es2022' }).code });
  const [symbol, failures] = await kit.evaluate(async (kit) => [
    typeof Symbol.dispose,
    await kit.failuresOf(...globalThis.use(kit)),
  ]);
  expect(symbol).toBe('undefined');
  expect(failures.map(({ code }) => code)).toEqual(['disposed', 'disposed']);
});
