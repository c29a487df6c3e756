// Pipelines are built side by side, and work waits for them in its order.
import { expect, test } from './fixtures.mjs';

test.beforeEach(({ inPage }) =>
  inPage((kit) => {
    const { gpu, kernel, inout, f32, callsOf } = kit;
    const create = gpu.device.createComputePipelineAsync.bind(gpu.device);
    // Each pipeline is ready only once the test has called its entry here.
    kit.gates = [];
    gpu.device.createComputePipelineAsync = (descriptor) =>
      new Promise((open) => kit.gates.push(open)).then(() => create(descriptor));
    kit.blocking = callsOf(gpu.device, 'createComputePipeline');
    // Appends a digit, so a result spells out the order of the launches.
    kit.append = (digit, y) =>
      gpu.run(
        kernel({ y: inout(f32) }, `({ y }, g) => { y[g.id] = 10 * y[g.id] + ${digit}; }`),
        { y },
        { threads: 1 },
      );
  }),
);

test('launches, writes and reads keep their order, whichever pipeline is first', async ({
  inPage,
}) => {
  const found = await inPage(async ({ gpu, f32, gates, blocking, append, list }) => {
    const [y, data] = [gpu.zeros(f32, 1), Float32Array.of(7)];
    append(1, y);
    append(2, y);
    const first = list(y);
    y.write(data);
    data[0] = 9;
    append(3, y);
    const second = list(y);
    y.dispose();
    // It takes the same buffer.
    const z = gpu.zeros(f32, 1);
    append(1, z);
    const [reads, begun] = [Promise.all([first, second, list(z)]), gates.length];
    for (const open of gates.reverse()) {
      open();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return { begun, results: await reads, blocking: blocking.length };
  });
  expect(found).toEqual({ begun: 3, results: [[12], [73], [1]], blocking: 0 });
});

test('a recording starts its builds, and other work does not wait for them', async ({ inPage }) => {
  const found = await inPage(async ({ gpu, gates, append, list }) => {
    const [y, z] = [gpu.array([5]), gpu.array([0, 0])];
    const step = gpu.record(() => [append(1, y), append(2, z)]);
    const [begun, before] = [gates.length, await list(y)];
    step.replay();
    for (const open of gates) open();
    return { begun: begun > 0, more: gates.length - begun, before, after: await list(y) };
  });
  expect(found).toEqual({ begun: true, more: 0, before: [5], after: [51] });
});

test('work does not wait once it is shared, or has piled up', async ({ inPage }) => {
  const found = await inPage(async ({ gpu, f32, kernel, inout, blocking, append, list }) => {
    const add = kernel({ y: inout(f32) }, ({ y }, g) => {
      y[g.id] += 1;
    });
    const large = gpu.zeros(f32, 5 << 20);
    const causes = [
      (y) => y.buffer,
      () => large.write(new Float32Array(large.length)),
      (y) => Array.from({ length: 9000 }, () => gpu.run(add, { y })),
    ];
    const found = [];
    for (const [i, cause] of causes.entries()) {
      const y = gpu.zeros(f32, 1);
      append(i + 1, y);
      const before = blocking.length;
      cause(y);
      found.push([blocking.length - before, ...(await list(y))]);
    }
    return found;
  });
  expect(found).toEqual([
    [1, 1],
    [1, 2],
    [2, 9003],
  ]);
});

test('after a read, the GPU starts on a small batch while more is queued', async ({ inPage }) => {
  const found = await inPage(async ({ gpu, f32, gates, double, list, callsOf }) => {
    const [x, y] = [gpu.array([1, 2]), gpu.zeros(f32, 2)];
    gpu.run(double, { x, y });
    for (const open of gates) open();
    await list(y);
    const submits = callsOf(gpu.device.queue, 'submit');
    const ends = [];
    for (let launches = 0; launches < 200; launches++) {
      gpu.run(double, { x, y });
      if (submits.length > ends.length) ends.push(launches);
    }
    // With no pipeline to be had, a part of an array can only be read without a launch.
    return { ends, last: await list(y.slice(1)) };
  });
  expect(found).toEqual({ ends: [16, 48, 80, 112, 144, 180], last: [4] });
});
