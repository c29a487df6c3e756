// Waiting for a device that, like Firefox, looks for finished work when something is submitted.
import { expect, test } from './fixtures.mjs';

test.beforeEach(({ inPage }) =>
  inPage((kit) => {
    const { queue } = kit.gpu.device;
    // While `isBusy`, nothing finishes.
    const device = { isBusy: false, polls: 0, finished: [], timers: new Set() };
    kit.device = device;
    for (const [{ prototype }, method] of [
      [GPUBuffer, 'mapAsync'],
      [GPUQueue, 'onSubmittedWorkDone'],
    ]) {
      const original = prototype[method];
      prototype[method] = function (...args) {
        const done = original.apply(this, args);
        done.catch(() => {});
        return new Promise((resolve) => device.finished.push(() => resolve(done)));
      };
    }
    queue.submit = (commands) => {
      GPUQueue.prototype.submit.call(queue, commands);
      if (commands.length > 0) return;
      device.polls++;
      if (!device.isBusy) for (const report of device.finished.splice(0)) report();
    };
    // The pool's own timer is a long one.
    const { setTimeout, clearTimeout } = globalThis;
    globalThis.setTimeout = (action, delay) => {
      const timer = setTimeout(() => {
        device.timers.delete(timer);
        action();
      }, delay);
      if (delay < 1000) device.timers.add(timer);
      return timer;
    };
    globalThis.clearTimeout = (timer) => {
      device.timers.delete(timer);
      clearTimeout(timer);
    };
    kit.pause = () => new Promise((resolve) => setTimeout(resolve, 10));
  }),
);

test('reads, sync, profiles and searches poll, and leave no timer', async ({ inPage }) => {
  const { timers, result, choices } = await inPage(async ({ gpu, saxpy, double, list, device }) => {
    const [x, y] = [gpu.array([1]), gpu.array([0])];
    const run = () => gpu.run(double, { x, y });
    const timers = [];
    for (const wait of [
      run,
      () => y.read(),
      () => Promise.all([x.read(), y.read(), gpu.sync()]),
      () => gpu.profile(run),
    ]) {
      await wait();
      timers.push(device.timers.size);
    }
    const result = await list(y);
    gpu.tune('twice', [run, () => gpu.run(saxpy, { a: 0, x, y })])();
    await gpu.tuned();
    const choices = Object.values(gpu.exportTuning().adapters).flatMap(Object.keys);
    return { timers: [...timers, device.timers.size], result, choices };
  });
  expect(result).toEqual([2]);
  expect(choices).toHaveLength(1);
  expect(timers).toEqual([0, 0, 0, 0, 0]);
});

test('long waits share a few polls, and a new wait polls again', async ({ inPage }) => {
  const { polls, results } = await inPage(async ({ gpu, list, device, pause }) => {
    const x = gpu.array([1]);
    device.isBusy = true;
    const reads = [list(x), list(x), list(x)];
    while (device.polls === 0 || (device.timers.size > 0 && device.polls < 100)) await pause();
    const { polls } = device;
    device.isBusy = false;
    return { polls, results: await Promise.all([...reads, list(x)]) };
  });
  expect(polls).toBeLessThan(30);
  expect(results).toEqual([[1], [1], [1], [1]]);
});

test('a wait that fails leaves no timer', async ({ inPage }) => {
  const [code, timers] = await inPage(async ({ gpu, failureOf, device }) => {
    const reading = failureOf(() => gpu.array([1]).read());
    gpu.destroy();
    return [(await reading).code, device.timers.size];
  });
  expect([code, timers]).toEqual(['disposed', 0]);
});
