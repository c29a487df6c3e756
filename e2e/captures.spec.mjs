// When a kernel reads the values that it was given ahead of a launch: its signature, and `fn` lists.
import { expect, failure, test } from './fixtures.mjs';

test("a signature's values are those that it had at kernel()", async ({ inPage }) => {
  const values = await inPage(({ gpu, kernel, output, f32, list }) => {
    const [weights, table, config] = [[1], Float32Array.of(2), { inner: { gains: [3] } }];
    const signature = { y: output(f32), weights, table, config, shift: 4 };
    const options = { workgroup: [5] };
    const body = ({ y, weights, table, config, shift }, g) => {
      y[g.id] = [weights[0], table[0], config.inner.gains[0], shift, g.groupSize][g.id];
    };
    const early = kernel(signature, body, options);
    weights[0] = table[0] = config.inner.gains[0] = signature.shift = options.workgroup[0] = 9;
    return Promise.all(
      [early, kernel(signature, body, options)].map((each) => {
        const y = gpu.zeros(f32, 5);
        gpu.run(each, { y });
        return list(y);
      }),
    );
  });
  expect(values).toEqual([
    [1, 2, 3, 4, 5],
    [9, 9, 9, 9, 9],
  ]);
});

test('fn gives a new function, which JavaScript can still call', async ({ inPage }) => {
  const found = await inPage(async ({ gpu, kernel, output, f32, fn, list, failureOf }) => {
    const k = 10;
    const scaled = (v) => v * k;
    const [twice, thrice] = [2, 3].map((k) => fn(scaled, () => [k]));
    const run = (helpers) => {
      const y = gpu.zeros(f32, 2);
      const body = ({ y, helpers }, g) => {
        y[g.id] = helpers[0](1) + 100 * g.id * helpers[1](1);
      };
      gpu.run(kernel({ y: output(f32), helpers }, body), { y });
      return list(y);
    };
    return {
      distinct: new Set([scaled, twice, thrice]).size,
      called: [twice.name, twice(1)],
      values: await run([twice, thrice]),
      plain: await failureOf(() => run([twice, scaled])),
    };
  });
  expect(found).toEqual({
    distinct: 3,
    called: ['scaled', 10],
    values: [2, 302],
    plain: failure('compile', /'k' is not defined/),
  });
});

test('a list is read at each launch, wherever its fn is', async ({ inPage }) => {
  const [found, right] = await inPage(async ({ gpu, kernel, output, f32, fn, list }) => {
    let gain = 1;
    const config = { shifts: [0] };
    const scale = fn(
      (v) => v * gain + config.shifts[0],
      () => [gain, config],
    );
    const outer = fn(
      (v) => scale(v),
      () => [scale],
    );
    const y = output(f32);
    const kernels = [
      kernel({ y, scale }, ({ y, scale }, g) => {
        y[g.id] = scale(3);
      }),
      kernel({ y, deep: { all: [outer] } }, ({ y, deep }, g) => {
        y[g.id] = deep.all[0](3);
      }),
      kernel(
        { y },
        fn(
          ({ y }, g) => {
            y[g.id] = outer(3);
          },
          () => [outer],
        ),
      ),
    ];
    const [found, right] = [[], []];
    for (const next of [1, 2, 0.5, -0, 2 ** 40, Infinity, NaN, 1]) {
      gain = next;
      config.shifts[0]++;
      for (const each of kernels) {
        const y = gpu.zeros(f32, 1);
        gpu.run(each, { y });
        found.push(list(y));
        right.push([Math.fround(scale(3))]);
      }
    }
    return [await Promise.all(found), right];
  });
  expect(found).toEqual(right);
});

test('a captured whole number stays exact as it changes', async ({ inPage }) => {
  const [found, right] = await inPage(async ({ gpu, kernel, output, i32, fn, list }) => {
    let seed = 1;
    const hash = fn(
      (i) => (i * 16_807 + seed * 3) % 1009,
      () => [seed],
    );
    const hashes = kernel({ y: output(i32), hash }, ({ y, hash }, g) => {
      y[g.id] = hash(g.id) | 0;
    });
    const [found, right] = [[], []];
    for (seed of [1, 2, 16_777_217, 2 ** 31 - 1, -(2 ** 31), 2 ** 32 - 1, 2 ** 45 + 1, 3]) {
      const y = gpu.zeros(i32, 2);
      gpu.run(hashes, { y });
      found.push(list(y));
      right.push([0, 1].map(hash));
    }
    return [await Promise.all(found), right];
  });
  expect(found).toEqual(right);
});

test('a number that changes at every frame does not compile at every frame', async ({ inPage }) => {
  const found = await inPage(async ({ gpu, kernel, inout, f32, fn, list, callsOf }) => {
    const state = { time: 0, frame: 0 };
    const step = fn(
      () => state.time + state.frame,
      () => [state],
    );
    const advance = kernel({ y: inout(f32), step }, ({ y, step }, g) => {
      y[g.id] += step();
    });
    const y = gpu.zeros(f32, 1);
    const shaders = callsOf(gpu.device, 'createShaderModule');
    const runUpTo = (end) => {
      for (; state.frame < end; state.frame++, state.time += 0.25) gpu.run(advance, { y });
      return shaders.length;
    };
    const atFirst = runUpTo(8);
    return { atFirst, later: runUpTo(200) - atFirst, total: await list(y) };
  });
  expect(found.atFirst).toBeGreaterThan(0);
  expect(found).toMatchObject({ later: 0, total: [(1.25 * 199 * 200) / 2] });
});

test('the difference of two captured times keeps its digits', async ({ inPage }) => {
  const steps = [5, 16, 60000, 16.5, 1000.25];
  const found = await inPage(async ({ gpu, kernel, output, f32, fn, list }, steps) => {
    const start = 1700000000000;
    let now = start;
    const since = fn(
      () => now - start,
      () => [now, start],
    );
    const stamp = kernel({ y: output(f32), since }, ({ y, since }, g) => {
      y[g.id] = since();
    });
    const y = gpu.zeros(f32, 1);
    const seen = [];
    for (const step of steps) {
      now = start + step;
      gpu.run(stamp, { y });
      seen.push(...(await list(y)));
    }
    return seen;
  }, steps);
  expect(found).toEqual(steps);
});

test('what is needed at compile time may change too, and compiles once', async ({ inPage }) => {
  const [found, right, again] = await inPage(
    async ({ gpu, kernel, output, f32, fn, list, callsOf }) => {
      let [count, isNegated, taps, shape] = [];
      const total = fn(
        (g) => {
          const sum = g.unroll(count, (i) => shape(i)).reduce((a, b) => a + b, taps.length);
          return isNegated ? -sum : sum;
        },
        () => [count, isNegated, taps, shape],
      );
      const fill = kernel({ y: output(f32), total }, ({ y, total }, g) => {
        y[g.id] = total(g);
      });
      const [same, square] = [(v) => v, (v) => v * v];
      const settings = [
        [3, false, [], same],
        [4, false, [], same],
        [4, true, [], same],
        [4, true, [1, 2], same],
        [4, true, [1, 2], square],
      ];
      const unroll = (length, each) => Array.from({ length }, (_, i) => each(i));
      const [found, right] = [[], []];
      const runAll = () => {
        for ([count, isNegated, taps, shape] of settings) {
          const y = gpu.zeros(f32, 1);
          gpu.run(fill, { y });
          found.push(list(y));
          right.push([total({ unroll })]);
        }
      };
      runAll();
      const shaders = callsOf(gpu.device, 'createShaderModule');
      runAll();
      return [await Promise.all(found), right, shaders.length];
    },
  );
  expect(found).toEqual(right);
  expect(again).toBe(0);
});

test('a list may hold arrays of the GPU, which are inputs', async ({ inPage }) => {
  const [values, failures] = await inPage(
    async ({ gpu, init, kernel, output, f32, fn, list, failuresOf }) => {
      let table = gpu.array([1, 2, 3]);
      const mirrored = fn(
        (i) => table[table.length - 1 - i],
        () => [table],
      );
      const copy = kernel({ y: output(f32), mirrored }, ({ y, mirrored }, g) => {
        y[g.id] = mirrored(g.id);
      });
      const run = (y = gpu.zeros(f32, 3)) => gpu.run(copy, { y }) ?? list(y);
      const values = [run()];
      table.write([7], 2);
      values.push(run(), run(table));
      table = gpu.array(Int16Array.of(4, 5, 6, -7)).slice(2);
      values.push(run());

      const store = fn(
        (_, g) => {
          table[g.id] = 1;
        },
        () => [table],
      );
      const other = await init({ backend: 'cpu' });
      const failures = await failuresOf(
        () => gpu.run(kernel({}, store), {}, { threads: 1 }),
        () =>
          gpu.run(
            kernel({ table }, () => {}),
            {},
            { threads: 1 },
          ),
        () => table.dispose() ?? run(),
        () => {
          table = other.array([1]);
          return run();
        },
        () => {
          table = new Map();
          return run();
        },
      );
      return [await Promise.all(values), failures];
    },
  );
  expect(values).toEqual([
    [3, 2, 1],
    [7, 2, 1],
    [7, 2, 1],
    [-7, 6, 0],
  ]);
  expect(failures).toEqual([
    failure('compile', /input/),
    failure('argument', /'table' must be a type, input\(T\)/),
    failure('disposed', /a captured array/),
    failure('argument', /a captured array.*another/),
    failure('compile', /This Map cannot be used/),
  ]);
});

test('a recording keeps what the lists held when it was made', async ({ inPage }) => {
  const values = await inPage(({ gpu, kernel, inout, f32, i32, fn, map, list }) => {
    let gain = 1;
    const scale = fn(
      (v) => v * gain,
      () => [gain],
    );
    const add = kernel({ n: i32, y: inout(f32), scale }, ({ n, y, scale }, g) => {
      y[g.id] += scale((n * n) % 7);
    });
    const y = gpu.zeros(f32, 1);
    const step = gpu.record(() => {
      for (gain of [2, 3]) gpu.run(add, { n: 1, y });
      return map(scale, y);
    });
    gain = 100;
    // The second needs another variant.
    return Promise.all([1, 70_002].map((n) => step.replay({ n }) ?? list(step.result)));
  });
  expect(values).toEqual([[3 * 5], [3 * (5 + 5 * 4)]]);
});
