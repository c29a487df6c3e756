import { expect, failure, load, test } from './fixtures.mjs';

test('reads that overlap each keep their own data', async ({ inPage }) => {
  const results = await inPage(async ({ gpu, list }) => {
    const arrays = [Int32Array.of(7), Float32Array.from({ length: 10 }, (_, i) => i)];
    const kept = await Promise.all(arrays.map((data) => gpu.array(data).read()));
    await list(gpu.array(new Float32Array(10).fill(-1)));
    return kept.map((data) => [data.constructor.name, ...data]);
  });
  expect(results).toEqual([
    ['Int32Array', 7],
    ['Float32Array', 0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
  ]);
});

test('a partial write leaves the rest unchanged', async ({ inPage }) => {
  const result = await inPage(({ gpu, list }) => {
    const x = gpu.array(new Int32Array(8).fill(-1));
    x.write([1]);
    x.write(Int32Array.of(9, 2, 3, 9).subarray(1, 3), 3);
    x.write([], 8);
    return list(x);
  });
  expect(result).toEqual([1, -1, -1, 2, 3, -1, -1, -1]);
});

test('writes, launches and reads happen in the order of the calls', async ({ inPage }) => {
  const results = await inPage(({ gpu, saxpy, list }) => {
    const [x, y] = [gpu.array([0]), gpu.array([0])];
    const reads = [];
    for (const value of [1, 10, 100]) {
      x.write([value]);
      gpu.run(saxpy, { a: 1, x, y });
      x.write([2 * value]);
      gpu.run(saxpy, { a: 2, x, y });
      reads.push(list(y));
    }
    y.write([-1]);
    return Promise.all([...reads, list(y)]);
  });
  expect(results).toEqual([[5], [55], [555], [-1]]);
});

test('each of many queued launches keeps its own values', async ({ inPage }) => {
  const result = await inPage(({ gpu, saxpy, list }) => {
    const [x, y] = [gpu.array([1]), gpu.array([0])];
    for (let a = 1; a <= 3000; a++) gpu.run(saxpy, { a, x, y });
    return list(y);
  });
  expect(result).toEqual([(3000 * 3001) / 2]);
});

test('new values and lengths do not recompile', async ({ inPage }) => {
  const shaders = await inPage(({ gpu, f32, saxpy }) => {
    let count = 0;
    const create = gpu.device.createShaderModule.bind(gpu.device);
    gpu.device.createShaderModule = (descriptor) => ++count && create(descriptor);
    for (const n of [1, 300, 5000])
      gpu.run(saxpy, { a: n, x: gpu.zeros(f32, n), y: gpu.zeros(f32, n) });
    return count;
  });
  expect(shaders).toBe(1);
});

test('one array may be two inputs, or an input and an output', async ({ inPage }) => {
  const results = await inPage(async ({ gpu, kernel, input, output, f32, double, list }) => {
    const mirror = kernel({ a: input(f32), b: input(f32), y: output(f32) }, ({ a, b, y }, g) => {
      y[g.id] = a[g.id] + b[b.length - 1 - g.id];
    });
    const x = gpu.array([1, 2, 3]);
    gpu.run(double, { x, y: x });
    // Many workgroups, so that some read after others have written.
    const ramp = gpu.array(Float32Array.from({ length: 5000 }, (_, i) => i));
    gpu.run(mirror, { a: ramp, b: ramp.reshape([50, 100]), y: ramp });
    return [await list(x), [...new Set(await ramp.read())]];
  });
  expect(results).toEqual([[2, 4, 6], [4999]]);
});

test('arrays may outnumber the bindings, overlap, or be unused', async ({ inPage }) => {
  const results = await inPage(async ({ init, plainDevice, kernel, input, inout, f32, list }) => {
    const gpu = await init({ device: await plainDevice() });
    const names = [...'abcdefhijklm'];
    const each = (make) => Object.fromEntries(names.map((name, i) => [name, make(i + 1)]));
    const addAll = kernel(
      { ...each(() => input(f32)), y: inout(f32) },
      `({ ${names}, y }, g) => { y[g.id] = ${names.join('[0] + ')}[0]; }`,
    );
    const bumpAll = kernel(
      each(() => inout(f32)),
      `({ ${names} }) => { ${names.join('[0]++; ')}[0]++; }`,
    );
    const [arrays, y] = [each((value) => gpu.array([value])), gpu.zeros(f32, 1)];
    const totals = [];
    for (let round = 0; round < 2; round++) {
      gpu.run(addAll, { ...arrays, y });
      totals.push(...(await list(y)));
      gpu.run(bumpAll, arrays, { threads: 1 });
    }

    const x = gpu.array([1, 2, 3]);
    const pair = { a: inout(f32), b: inout(f32) };
    gpu.run(
      kernel(pair, () => {}),
      { a: x, b: x },
      { threads: 3 },
    );
    const unchanged = list(x);
    const chain = kernel(pair, ({ a, b }) => {
      a[1] = 10;
      b[1] = b[0] + 1;
    });
    gpu.run(chain, { a: x, b: x.slice(1) }, { threads: 1 });
    return [totals, await unchanged, await list(x)];
  });
  expect(results).toEqual([
    [78, 90],
    [1, 2, 3],
    [1, 10, 11],
  ]);
});

test('data may be empty, of odd bytes, or in a buffer that resizes', async ({ inPage }) => {
  const results = await inPage(({ gpu, double, sum, list }) => {
    const empty = gpu.array([], { shape: [3, 0] });
    gpu.run(double, { x: empty, y: empty.transpose() });
    const resizing = new Uint8Array(new ArrayBuffer(3, { maxByteLength: 8 })).fill(5);
    const odd = gpu.array(Uint8Array.of(9, 1, 2, 3, 4, 5).subarray(1));
    return Promise.all([empty, sum(empty), gpu.array(resizing), odd, odd.slice(1, 4)].map(list));
  });
  expect(results).toEqual([[], [0], [5, 5, 5], [1, 2, 3, 4, 5], [2, 3, 4]]);
});

test('work goes on when the wasm memory grows', async ({ inPage }) => {
  const result = await inPage(({ gpu, kernel, saxpy, list }) => {
    const [x, y] = [gpu.array([1]), gpu.array([0])];
    const padding = `/*${' '.repeat(1e6)}*/`;
    for (let a = 1; a <= 8; a++)
      gpu.run(kernel(saxpy.signature, saxpy.source + padding), { a, x, y });
    return list(y);
  });
  expect(result).toEqual([36]);
});

test('a recycled array is zero', async ({ inPage }) => {
  const result = await inPage(async ({ gpu, f32, double, list }) => {
    const sevens = gpu.array(new Float32Array(64).fill(7));
    gpu.run(double, { x: sevens, y: sevens });
    sevens.dispose();
    const { pooledBytes } = gpu.memory();
    const zeros = gpu.zeros(f32, 64);
    return {
      isRecycled: gpu.memory().pooledBytes < pooledBytes,
      values: [...new Set(await list(zeros))],
    };
  });
  expect(result).toEqual({ isRecycled: true, values: [0] });
});

test('queued work keeps the data of an array that is disposed and recycled', async ({ inPage }) => {
  const result = await inPage(({ gpu, saxpy, list }) => {
    const y = gpu.array([0]);
    for (const value of [1, 10, 100]) {
      const x = gpu.array([value]);
      gpu.run(saxpy, { a: 1, x, y });
      x.dispose();
    }
    return list(y);
  });
  expect(result).toEqual([111]);
});

test('a scope frees all but what it returns', async ({ inPage }) => {
  const result = await inPage(async ({ gpu, matmul, sum, list }) => {
    const { total } = gpu.scope(() => {
      const x = gpu.array([1, 2, 3, 4], { shape: [2, 2] });
      return { total: sum(matmul(x, x)) };
    });
    const values = await list(total);
    total.dispose();
    return { values, liveBytes: gpu.memory().liveBytes };
  });
  expect(result).toEqual({ values: [54], liveBytes: 0 });
});

test('memory stays flat over 10,000 rounds', async ({ page }) => {
  await page.addInitScript(() => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...args) => {
      const made = await instantiate(...args);
      const exported = Object.values((made.instance ?? made).exports);
      globalThis.heap = exported.find((item) => item instanceof WebAssembly.Memory);
      return made;
    };
  });
  const kit = await load(page, '/consumer/kit.mjs');
  const [early, late] = await kit.evaluate(async ({ gpu, f32, double }) => {
    let buffers = 0;
    const create = gpu.device.createBuffer.bind(gpu.device);
    gpu.device.createBuffer = (descriptor) => ++buffers && create(descriptor);
    const round = async (_, i) => {
      const [x, y] = [gpu.array([i]), gpu.zeros(f32, 1)];
      gpu.run(double, { x, y });
      const [value] = await y.read();
      x.dispose();
      y.dispose();
      return value === 2 * i;
    };
    const usageAfter = async (rounds) => {
      let isRight = true;
      for (let done = 0; done < rounds; done += 20)
        isRight &&= (await Promise.all(Array.from({ length: 20 }, round))).every(Boolean);
      return { isRight, buffers, ...gpu.memory(), heap: globalThis.heap.buffer.byteLength };
    };
    return [await usageAfter(100), await usageAfter(10_000)];
  });
  expect(early).toMatchObject({ isRight: true, liveBytes: 0 });
  expect(late).toEqual(early);
});

test('what is past the default limits gives an error that names the limit', async ({ inPage }) => {
  const failures = await inPage(async ({ init, plainDevice, kernel, output, f32, failureOf }) => {
    const gpu = await init({ device: await plainDevice() });
    const y = gpu.zeros(f32, 1);
    const withShared = (length, options) =>
      kernel(
        { y: output(f32), length },
        ({ y, length }, g) => {
          const tile = g.shared(g.f32, length);
          tile[g.local] = 1;
          g.barrier();
          y[g.id] = tile[g.group];
        },
        options,
      );
    return Promise.all(
      [
        () => gpu.zeros(f32, 33_792_000),
        () => gpu.run(withShared(4097), { y }, { groups: 1 }),
        () => gpu.run(withShared(512, { workgroup: 512 }), { y }, { groups: 1 }),
      ].map(failureOf),
    );
  });
  expect(failures).toEqual(
    [134217728, 16384, 256].map((limit) => failure('limit', `allows ${limit}\\b`)),
  );
});

test("a device of Gridloom's own has the adapter's limits", async ({ inPage }) => {
  const [asked, offered, ends] = await inPage(async ({ gpu, kernel, inout, f32, list }) => {
    const pick = ({ limits }) => [
      limits.maxStorageBufferBindingSize,
      limits.maxComputeWorkgroupStorageSize,
    ];
    const bump = kernel({ y: inout(f32) }, ({ y }, g) => {
      y[(y.length - 1) * g.id] += 1;
    });
    // More than the default limit.
    const y = gpu.zeros(f32, 33_792_000);
    gpu.run(bump, { y }, { threads: 2 });
    const ends = await Promise.all([y.slice(0, 2), y.slice(-2)].map(list));
    return [pick(gpu.device), pick(await navigator.gpu.requestAdapter()), ends.flat()];
  });
  expect(asked).toEqual(offered);
  expect(ends).toEqual([1, 0, 0, 1]);
});

test("a kernel's throw rejects its read, and sync once", async ({ inPage }) => {
  const outcomes = await inPage(async ({ gpu, kernel, inout, f32 }) => {
    const check = kernel({ y: inout(f32) }, ({ y }, g) => {
      if (y[g.id] < 0) throw new Error('negative');
      y[g.id] += 1;
    });
    const y = gpu.array([1, -1]);
    gpu.run(check, { y });
    const outcomeOf = (promise) =>
      promise.then(
        () => 'fine',
        (error) => error.code,
      );
    return [await outcomeOf(y.read()), await outcomeOf(gpu.sync()), await outcomeOf(gpu.sync())];
  });
  expect(outcomes).toEqual(['thrown', 'thrown', 'fine']);
});

test('init works again after destroy', async ({ inPage }) => {
  const results = await inPage(async ({ init, double, list }) => {
    const results = [];
    for (const value of [1, 2, 3]) {
      const gpu = await init();
      const x = gpu.array([value]);
      gpu.run(double, { x, y: x });
      results.push(...(await list(x)));
      gpu.destroy();
    }
    return results;
  });
  expect(results).toEqual([2, 4, 6]);
});

test('destroy leaves an adopted device usable', async ({ inPage }) => {
  const result = await inPage(async ({ init, plainDevice, list }) => {
    const device = await plainDevice();
    (await init({ device })).destroy();
    return list((await init({ device })).array([5]));
  });
  expect(result).toEqual([5]);
});
