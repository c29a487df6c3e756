import { expect, failure, load, test } from './fixtures.mjs';

const KIT = '/consumer/tuning.mjs';
const [SLOW, QUICK] = [1, 10];
const inNewPage = async (page, f, argument) => (await load(page, KIT)).evaluate(f, argument);

test('a search finds the quicker kernel, which a later page remembers', async ({ page }) => {
  const first = await inNewPage(page, async ({ gpu, f32, slow, quick, markOf }) => {
    const y = gpu.zeros(f32, 1024);
    gpu.tune('mark', { slow, quick })({ y });
    await gpu.tuned();
    const untouched = [...new Set(await y.read())];
    y.dispose();
    const { liveBytes } = gpu.memory();
    const marks = [await markOf(gpu), await markOf(gpu, undefined, 1000)];
    return { untouched, liveBytes, marks, other: await markOf(gpu, undefined, 8) };
  });
  expect(first).toEqual({ untouched: [SLOW], liveBytes: 0, marks: [QUICK, QUICK], other: SLOW });

  const later = await inNewPage(page, async ({ gpu, init, markOf, callsOf }) => {
    await gpu.tuned();
    const built = callsOf(gpu.device, 'createComputePipelineAsync');
    const marks = [await markOf(gpu), await markOf(await init({ tuning: false }))];
    await gpu.tuned();
    return { marks, built: built.length };
  });
  expect(later).toEqual({ marks: [QUICK, SLOW], built: 1 });
});

test('a recording starts no search, and uses the choices that there are', async ({ page }) => {
  const marks = await inNewPage(page, async ({ gpu, f32, slow, quick }) => {
    const tuned = gpu.tune('mark', { slow, quick });
    const y = gpu.zeros(f32, 1024);
    const replayed = async () => {
      y.write([0]);
      gpu.record(tuned, { y }).replay();
      await gpu.tuned();
      return (await y.read())[0];
    };
    const marks = [await replayed(), await replayed()];
    tuned({ y });
    await gpu.tuned();
    return [...marks, await replayed()];
  });
  expect(marks).toEqual([SLOW, SLOW, QUICK]);
});

test('functions are ranked with no timestamps, past rivals that fail', async ({ page }) => {
  const result = await inNewPage(
    page,
    async ({ init, plainDevice, wgsl, f32, inout, slow, quick, failuresOf }) => {
      const gpu = await init({ device: await plainDevice() });
      const broken = wgsl({ y: inout(f32) }, '@compute @workgroup_size(1) fn main() { not_wgsl }');
      const onCopy = (kernel) => (x) => {
        const y = x.contiguous();
        gpu.run(kernel, { y });
        return y;
      };
      const tooLarge = () => gpu.zeros(f32, 2 ** 30);
      const tuned = gpu.tune('copy', [onCopy(slow), onCopy(broken), tooLarge, onCopy(quick)]);
      // The search comes after the scope has disposed of its argument.
      const call = async () => (await gpu.scope(() => tuned(gpu.zeros(f32, 1024))).read())[0];
      const marks = [await call()];
      await gpu.tuned();
      marks.push(await call());
      await gpu.sync();
      const uploading = () => gpu.array([1]);
      const failures = await failuresOf(
        () => gpu.tune('none', []),
        () => gpu.tune('odd', [1]),
        () => gpu.tune('upload', [uploading, uploading])() && gpu.tuned(),
      );
      return { marks, failures };
    },
  );
  expect(result.marks).toEqual([SLOW, QUICK]);
  expect(result.failures).toEqual(
    [/at least one candidate/, /a kernel or a function/, /upload cannot be recorded/].map(
      (message) => failure('argument', message),
    ),
  );
});

test('a shipped cache is used at once, unless it is damaged or foreign', async ({ page }) => {
  const [cache, marks] = await inNewPage(page, async ({ gpu, init, markOf }) => {
    // As in a sandboxed frame.
    IDBFactory.prototype.open = () => {
      throw new DOMException('Denied', 'SecurityError');
    };
    await markOf(gpu);
    await gpu.tuned();
    const cache = JSON.parse(JSON.stringify(gpu.exportTuning()));
    const [[adapter, choices]] = Object.entries(cache.adapters);
    const [key] = Object.keys(choices);
    const marks = [];
    for (const tuning of [
      cache,
      { ...cache, version: 2 },
      { ...cache, format: 'another' },
      { ...cache, adapters: { 'another adapter': choices } },
      ...['gone', 7, null, 'quick\0'].map((label) => ({
        ...cache,
        adapters: { [adapter]: { [key]: label } },
      })),
      { ...cache, adapters: 'quick' },
      'not a cache',
      null,
    ]) {
      const other = await init({ device: gpu.device, tuning });
      marks.push(await markOf(other));
      other.destroy();
    }
    return [cache, marks];
  });
  expect(cache).toMatchObject({ format: 'gridloom-tuning', version: 1 });
  expect(Object.values(cache.adapters)).toEqual([{ '"mark" of 2, f32 1024': 'quick' }]);
  expect(marks).toEqual([QUICK, ...Array(10).fill(SLOW)]);
});

test('damaged storage is searched past, and mended', async ({ page }) => {
  const marks = await inNewPage(page, async ({ gpu, init, markOf }) => {
    await gpu.tuned();
    const cache = gpu.exportTuning();
    const [adapter] = Object.keys(cache.adapters);
    const opening = indexedDB.open('gridloom-tuning');
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore('adapters');
      store.put(
        { ...cache, adapters: { [adapter]: { '"mark" of 2, f32 1024': 'gone' } } },
        adapter,
      );
      store.put(new Uint8Array(3), 'noise');
    };
    await new Promise((resolve) => opening.addEventListener('success', resolve));
    const marks = [];
    for (let visit = 0; visit < 2; visit++) {
      const other = await init({ device: gpu.device });
      if (visit > 0) await other.tuned();
      marks.push(await markOf(other));
      await other.tuned();
    }
    return marks;
  });
  expect(marks).toEqual([SLOW, QUICK]);
});

test('a search waits for the program to do enough work, and then ends by itself', async ({
  page,
}) => {
  const result = await inNewPage(page, async ({ gpu, f32, slow, quick, markOf, callsOf }) => {
    const built = callsOf(gpu.device, 'createComputePipelineAsync');
    const pause = () => new Promise((resolve) => setTimeout(resolve, 200));
    const first = await markOf(gpu, undefined, 1);
    await pause();
    const builtAtFirst = built.length;
    const y = gpu.zeros(f32, 1);
    const tuned = gpu.tune('mark', { slow, quick });
    while (!JSON.stringify(gpu.exportTuning()).includes('mark')) {
      for (let i = 0; i < 1000; i++) tuned({ y });
      await gpu.sync();
    }
    // On one thread of a busy machine, either may win.
    const isQuick = JSON.stringify(gpu.exportTuning()).includes('quick');
    return { first, builtAtFirst, isQuick, last: await markOf(gpu, undefined, 1) };
  });
  expect(result).toMatchObject({
    first: SLOW,
    builtAtFirst: 1,
    last: result.isQuick ? QUICK : SLOW,
  });
});

test('a search ends well when all timestamps are 0', async ({ page }) => {
  const mark = await inNewPage(page, async ({ gpu, markOf }) => {
    GPUCommandEncoder.prototype.resolveQuerySet = () => {};
    await markOf(gpu);
    await gpu.tuned();
    return markOf(gpu);
  });
  expect(mark).toBe(QUICK);
});
