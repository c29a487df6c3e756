// Launches that are kept, compiled ahead, timed, or sized by the device.
import { expect, failure, test } from './fixtures.mjs';

test('a recording runs when it is replayed, with new values for once', async ({ inPage }) => {
  const results = await inPage(async ({ gpu, saxpy, sum, list, callsOf }) => {
    const [x, y] = [gpu.array([1, 2]), gpu.array([0, 0])];
    const step = gpu.record(() => {
      gpu.run(saxpy, { a: 1, x, y });
      return sum(y);
    });
    const reads = [list(y), list(step.result)];
    step.replay();
    const made = ['createBuffer', 'createBindGroup'].map((name) => callsOf(gpu.device, name));
    step.replay({ a: 10 });
    x.write([100, 200]);
    x.dispose();
    step.replay();
    const objects = made.flat().length;
    return [objects, ...(await Promise.all([...reads, list(y), list(step.result)]))];
  });
  expect(results).toEqual([0, [0, 0], [0], [111, 222], [333]]);
});

test('a replay changes values of any type, and divisors', async ({ inPage }) => {
  const results = await inPage(({ gpu, kernel, output, i32, i64, vec, struct, saxpy, list }) => {
    const signature = { n: i32, big: i64, v: vec(i32, 2), s: struct({ k: i32 }), y: output(i32) };
    const mix = kernel(signature, ({ n, big, v, s, y }, g) => {
      y[g.id] = [((100 + g.id) / n) | 0, g.i32(big >> 32n), v.y, s.k][g.id];
    });
    const [y, empty] = [gpu.zeros(i32, 4), gpu.array([])];
    const step = gpu.record(() => {
      gpu.run(mix, { n: 3, big: 1n << 32n, v: [0, 2], s: { k: 3 }, y });
      gpu.run(saxpy, { a: 1, x: empty, y: empty });
    });
    const changes = [{ n: 7, big: 5n << 32n, v: [0, 6], s: { k: -7 }, a: 2 }, { n: -10 }];
    return Promise.all(changes.map((values) => step.replay(values) ?? list(y)));
  });
  expect(results).toEqual([
    [14, 5, 6, -7],
    [-10, 1, 2, 3],
  ]);
});

test('a replay is exact with values that outgrow what was recorded', async ({ inPage }) => {
  const [found, right] = await inPage(async ({ gpu, kernel, inout, i32, map, list }) => {
    const mix = (v, n) => (v + n * n) % 1009;
    const stir = kernel({ n: i32, y: inout(i32), mix }, ({ n, y, mix }, g) => {
      y[g.id] = mix(y[g.id], n + g.id);
    });
    const [y, threads] = [gpu.array(Int32Array.of(1, 2)), gpu.array(Int32Array.of(2))];
    const step = gpu.record(() => {
      gpu.run(stir, { n: 3, y });
      map((v) => 2 * v, y, { out: y });
      gpu.run(stir, { n: 3, y }, { threads });
      return y.contiguous();
    });
    // The recording has its own hold on them.
    for (const array of [y, threads]) array.dispose();
    const [found, right] = [[], [[1, 2]]];
    for (const n of [3, 90_000_001, undefined, -70_000, 0, 5]) {
      step.replay(n === undefined ? {} : { n });
      found.push(list(step.result));
      right.push(right.at(-1).map((v, i) => mix(2 * mix(v, (n ?? 3) + i), (n ?? 3) + i)));
    }
    return [await Promise.all(found), right.slice(1)];
  });
  expect(found).toEqual(right);
});

test('a replay can be recorded, and its values replaced', async ({ inPage }) => {
  const [values, ambiguous] = await inPage(async ({ gpu, saxpy, list, failureOf }) => {
    const [x, y] = [gpu.array([1]), gpu.array([0])];
    const inner = gpu.record(() => gpu.run(saxpy, { a: 1, x, y }));
    const outer = gpu.record(() => inner.replay() ?? gpu.run(saxpy, { a: 1, x, y }));
    const outermost = gpu.record(() => outer.replay({ a: 100 }));
    const mixed = gpu.record(() => inner.replay() ?? inner.replay({ a: 2 }));
    const values = [
      () => {},
      () => outer.replay({ a: 10 }),
      () => inner.replay(),
      () => inner.dispose() ?? outer.replay(),
      () => outermost.replay(),
      () => outermost.replay({ a: 1000 }),
      () => mixed.replay(),
    ].map((action) => action() ?? list(y));
    return [await Promise.all(values), await failureOf(() => mixed.replay({ a: 5 }))];
  });
  expect(values.flat()).toEqual([0, 20, 21, 23, 223, 2223, 2226]);
  expect(ambiguous).toEqual(failure('argument', /gave 'a' different values/));
});

test('named inputs take other numbers and arrays, for once', async ({ inPage }) => {
  const results = await inPage(async ({ gpu, map, sum, saxpy, list, callsOf }) => {
    const [x, other] = [gpu.array([1, 2]), gpu.array([10, 20])];
    const step = gpu.record(({ x, rate }) => sum(map((v, r) => v * r, x, rate)), { x, rate: 0.5 });
    const rows = gpu.array([1, 2, 3, 4, 5, 6], { shape: [2, 3] }).transpose();
    const column = gpu.array([7, 8, 9]).slice(1);
    const replays = [{ x: other, rate: 0.25 }, {}, { rate: 3 }, { x: column }];
    const totals = replays.map((inputs) => step.replay(inputs) ?? list(step.result));

    // Its result is a copy of `to`, whichever array that was.
    const [a, b] = [gpu.array([1, 1]), gpu.array([0, 0])];
    const add = gpu.record(({ from, to, k }) => gpu.run(saxpy, { a: k, x: from, y: to }) ?? to, {
      from: a,
      to: b,
      k: 1,
    });
    const swap = (i) => add.replay(i % 2 ? { from: b, to: a, k: 2 } : {});
    for (const i of [0, 1]) swap(i);
    const made = ['createBuffer', 'createBindGroup'].map((name) => callsOf(gpu.device, name));
    for (const i of [0, 1]) swap(i);
    const objects = made.flat().length;

    // The result of one replay is the input of the next.
    const turn = gpu.record(({ m }) => map((v, w) => v + 10 * w, m, m.slice(0, 1)), { m: rows });
    turn.replay();
    turn.replay({ m: turn.result });
    return [
      objects,
      ...(await Promise.all([...totals, ...[a, b, add.result, turn.result].map(list)])),
    ];
  });
  expect(results).toEqual([
    ...[0, [7.5], [1.5], [9], [8.5]],
    ...[
      [11, 11],
      [4, 4],
      [11, 11],
      [121, 484, 122, 485, 123, 486],
    ],
  ]);
});

test('an input goes into any launch value, an offset and another replay', async ({ inPage }) => {
  const results = await inPage(async (kit) => {
    const { gpu, kernel, output, i32, i64, vec, struct, attention, list } = kit;
    const signature = { big: i64, v: vec(i32, 2), s: struct({ k: i32 }), y: output(i32) };
    const mix = kernel(signature, ({ big, v, s, y }, g) => {
      y[g.id] = [g.i32(big), g.i32(big >> 32n), v.x, v.y, s.k][g.id];
    });
    const y = gpu.zeros(i32, 5);
    const inner = gpu.record(({ n }) => gpu.run(mix, { big: n, v: [7, n], s: { k: n }, y }), {
      n: 1,
    });
    const outer = gpu.record(({ m }) => inner.replay({ n: m }), { m: 2 });
    const mixed = [
      () => inner.replay({ n: -3 }),
      () => outer.replay(),
      () => outer.replay({ m: 5 }),
    ];

    const q = gpu.array([0], { shape: [1, 1, 1, 1] });
    const kv = gpu.array([2, 4, 9], { shape: [1, 1, 3, 1] });
    const look = gpu.record(({ at }) => attention(q, kv, kv, { causal: true, offset: at }), {
      at: 0,
    });
    const seen = [1, 2, -1, 1e9].map((at) => look.replay({ at }) ?? list(look.result));
    return Promise.all([...mixed.map((replay) => replay() ?? list(y)), ...seen]);
  });
  expect(results.slice(0, 3)).toEqual([
    [-3, -1, 7, -3, -3],
    [2, 0, 7, 2, 2],
    [5, 0, 7, 5, 5],
  ]);
  expect(results.slice(3).flat()).toEqual([3, 5, 0, 5].map((mean) => expect.closeTo(mean)));
});

test('inputs may overlap each other and results, also through a nested replay', async ({
  inPage,
}) => {
  const results = await inPage(({ gpu, map, sum, list }) => {
    const square = () => gpu.array([1, 2, 3, 4], { shape: [2, 2] });
    const inputs = { a: square(), b: square() };
    const reads = [];
    const inner = gpu.record(
      ({ a, b }) => map((v) => v * 10, b, { out: b }) && map((v) => v, a),
      inputs,
    );
    const outer = gpu.record(({ a, b }) => inner.replay({ a: a.transpose(), b }), inputs);
    const both = (x) => ({ a: x, b: x });
    reads.push(outer.replay(both(square())) ?? list(inner.result));
    reads.push(inner.replay(both(inner.result)) ?? list(inner.result));
    reads.push(outer.replay({ a: inner.result }) ?? list(inner.result));

    // This returns its input.
    const grow = gpu.record(({ a }) => map((v) => v + 1, a, { out: a }), inputs);
    const total = gpu.record(({ b }) => grow.replay({ a: b }) ?? sum(grow.result), inputs);
    reads.push(total.replay({ b: square() }) ?? list(total.result));
    const next = gpu.record(({ a, b }) => ({ a: b, b: map((u, v) => u + v, a, b) }), inputs);
    next.replay(both(square()));
    next.replay(next.result);
    return Promise.all([...reads, list(next.result.a), list(next.result.b)]);
  });
  expect(results).toEqual([
    [10, 30, 20, 40],
    [100, 300, 200, 400],
    [100, 200, 300, 400],
    [14],
    [2, 4, 6, 8],
    [3, 6, 9, 12],
  ]);
});

test('floats stay floats when an input comes to be whole', async ({ inPage }) => {
  const result = await inPage(({ gpu, map, list }) => {
    const x = gpu.array(Int32Array.of(1, 3));
    const step = gpu.record(({ rate }) => map((v, r) => v * r, x, rate), { rate: 0.5 });
    return step.replay({ rate: 2 }) ?? list(step.result);
  });
  expect(result).toEqual([2, 6]);
});

test('a mistake with inputs is named, and nothing runs', async ({ inPage }) => {
  const [failures, values] = await inPage(async (kit) => {
    const { gpu, map, fn, sum, uniform, saxpy, list, failuresOf } = kit;
    const [x, wholes] = [gpu.array([1, 2, 3, 4]), gpu.array(Int32Array.of(1))];
    const grow = ({ x, k }) => gpu.run(saxpy, { a: 1, x, y: x }) ?? map((v, k) => v * k, wholes, k);
    const step = gpu.record(grow, { x, k: 2 });
    const square = gpu.zeros(x.type, [2, 2]);
    const flat = gpu.record(({ m }) => void map(() => 1, m, { out: m }).reshape(4), { m: square });
    const rows = gpu.record(({ m }) => map(() => 1, x, { out: m.reshape(4) }), { m: square });
    const leaked = [];
    gpu.record(
      ({ k }) =>
        void leaked.push(
          k,
          map((v, k) => v * k, x, k),
        ),
      { k: 1 },
    );
    const [stale, dropped] = leaked;
    const failures = await failuresOf(
      () => gpu.record(({ k }) => k * 2, { k: 1 }),
      () => gpu.record(({ k }) => (k ? sum(x) : x), { k: 0 }),
      () => gpu.record(({ k }) => uniform(gpu, 1, { high: k }), { k: 1 }),
      () =>
        gpu.record(
          ({ k }) =>
            map(
              fn(
                (v) => v * k,
                () => [k],
              ),
              x,
            ),
          { k: 1 },
        ),
      () => gpu.record(() => map((v) => v, x, stale)),
      () => gpu.record(() => {}, { k: [1] }),
      () => gpu.record(({ x }) => x.buffer, { x }),
      () => dropped.read(),
      () => step.replay({ x: square }),
      () => step.replay({ x: 1 }),
      () => step.replay({ k: x }),
      () => step.replay({ k: 0.5 }),
      () => rows.replay({ m: square.transpose() }),
    );
    flat.replay({ m: square.transpose() });
    return [failures, await list(x)];
  });
  expect(failures).toEqual([
    failure('argument', /'k' is an input of the recording/),
    failure('argument', /no call was given the input 'k'/),
    failure('argument', /'high' must be a number, but got an input of a recording/),
    failure('compile', /'k' is an input of a recording, which cannot be captured/),
    failure('argument', /input of another recording/),
    failure('argument', /the input 'k' must be an array or a number/),
    failure('argument', /Taking the buffer/),
    failure('disposed', /was disposed/),
    failure('argument', /'x' was recorded as f32 \[4\], but is now f32 \[2, 2\]/),
    failure('argument', /'x' must be an array/),
    failure('argument', /'k' must be a number/),
    failure('argument', /map would give f32 where it gave i32/),
    failure('argument', /not in a row/),
  ]);
  expect(values).toEqual([1, 2, 3, 4]);
});

test('a recording fuses, drops dead work, and holds only its results', async ({ inPage }) => {
  const found = await inPage(async (kit) => {
    const { init, map, sum, matmul, softmax, cumsum, sort, saxpy, f32 } = kit;
    const programs = {
      fifty: (x) => Array.from({ length: 50 }).reduce((y) => map((v) => v + 1, y), x),
      sum: (x) =>
        sum(
          map((v, w) => v * w, x, x, { label: 'squares' }),
          { label: 'energy' },
        ),
      layer(_, a) {
        const shifted = map((s, b) => s + b, matmul(a, a, { label: 'layer' }), a.slice(0, 1));
        return map(
          (h, r) => h + r,
          map((v) => Math.max(v, 0), shifted),
          a,
        );
      },
      rows: (_, a) => map((v) => v / 2, softmax(map((v) => v * v, a))),
      scan: (_, a) =>
        map(
          (v) => v / 2,
          cumsum(
            map((v) => v * v, a),
            { axis: 1 },
          ),
        ),
      kernels: (x, _, gpu, y = map((v) => v, x)) => gpu.run(saxpy, { a: 1, x, y }) ?? y,
      dead: (x) => void sort(map((v) => -v, x)),
      unfused: (x) => Array.from({ length: 9 }).reduce((y) => sort(y.reshape([1024, 256])), x),
    };
    const found = {};
    for (const [name, program] of Object.entries(programs)) {
      const gpu = await init();
      const [x, a] = [gpu.zeros(f32, 2 ** 18), gpu.zeros(f32, [64, 64])];
      const before = gpu.memory().liveBytes;
      const step = gpu.record(() => program(x, a, gpu));
      // At once, since the pool lets go of idle memory.
      const { kernels, result } = await gpu.profile(() => step.replay() ?? gpu.memory());
      const { liveBytes, pooledBytes } = result;
      found[name] = {
        launches: Object.fromEntries(kernels.map(({ name, calls }) => [name, calls])),
        mebibytes: [liveBytes, liveBytes + pooledBytes].map((it) => (it - before) >> 20),
      };
      gpu.destroy();
    }
    return found;
  });
  expect(found).toEqual({
    fifty: { launches: { map: 1 }, mebibytes: [1, 1] },
    sum: { launches: { 'squares + energy': 1, energy: 1 }, mebibytes: [0, 0] },
    layer: { launches: { 'layer + map': 1 }, mebibytes: [0, 0] },
    rows: { launches: { 'map + softmax': 1 }, mebibytes: [0, 0] },
    scan: { launches: { 'map + scan': 1 }, mebibytes: [0, 0] },
    kernels: { launches: { 'map + kernel': 1 }, mebibytes: [1, 1] },
    dead: { launches: {}, mebibytes: [0, 0] },
    unfused: { launches: { bitonicSort: 9 }, mebibytes: [1, 2] },
  });
});

test('what cannot be recorded or replayed is named, and leaks nothing', async ({ inPage }) => {
  const [failures, values, leaked] = await inPage(async ({ gpu, saxpy, list, failuresOf }) => {
    const [x, y] = [gpu.array([1]), gpu.array([0])];
    const before = gpu.memory().liveBytes;
    const step = gpu.record(() => gpu.run(saxpy, { a: 1, x, y }));
    const both = gpu.record(() => [1, 2].map((a) => gpu.run(saxpy, { a, x, y })));
    let reading;
    gpu.record(() => {
      reading = x.read();
    });
    const failures = await failuresOf(
      () => reading,
      () => gpu.record(() => gpu.array([1])),
      () => gpu.record(() => gpu.record(() => {})),
      () => gpu.record(async () => gpu.run(saxpy, { a: 1, x, y })),
      () => step.replay({ b: 1 }),
      () => step.replay({ a: '1' }),
      () => both.replay({ a: 3 }),
      () => step.dispose() ?? step.replay(),
    );
    return [failures, await list(y), gpu.memory().liveBytes - before];
  });
  expect(failures).toEqual([
    failure('argument', /A read cannot be recorded/),
    failure('argument', /An upload cannot be recorded/),
    failure('argument', /A recording cannot be recorded/),
    failure('argument', /must not return a promise/),
    failure('argument', /'b' is no input of this recording/),
    failure('argument', /'a' must be a number/),
    failure('argument', /gave 'a' different values/),
    failure('disposed', /recording was disposed/),
  ]);
  expect([values, leaked]).toEqual([[0], 0]);
});

test('an indirect launch takes its counts from the device', async ({ inPage }) => {
  const [ran, replayed, failures] = await inPage(
    async ({ gpu, kernel, inout, input, output, i32, list, failuresOf }) => {
      const count = kernel(
        { y: inout(i32) },
        ({ y }, g) => {
          g.atomicAdd(y, 0, 1);
          g.atomicMax(y, 1, g.id + 1);
        },
        { workgroup: 2 },
      );
      const copy = kernel({ x: input(i32), y: output(i32) }, ({ x, y }, g) => {
        y[g.id] = x[g.id];
      });
      const launch = (unit, counts) => {
        const [y, onDevice] = [gpu.zeros(i32, 2), gpu.zeros(i32, counts.length)];
        gpu.run(copy, { x: gpu.array(counts, { type: i32 }), y: onDevice });
        gpu.run(count, { y }, { [unit]: onDevice });
        return list(y);
      };
      const ran = await Promise.all([
        ...[[5], [0], [-3], [3, 5], [3, 2, 7], [140_001]].map((it) => launch('threads', it)),
        ...[[3], [2, 3]].map((it) => launch('groups', it)),
      ]);

      const [y, counts] = [gpu.zeros(i32, 2), gpu.array(Uint32Array.of(9, 1))];
      const step = gpu.record(() => gpu.run(count, { y }, { threads: counts.slice(1) }));
      step.replay();
      counts.write([10], 1);
      step.replay();
      const replayed = await list(y);
      const failures = await failuresOf(
        () => launch('threads', [2 ** 16, 2 ** 15]),
        () => gpu.run(count, { y }, { threads: gpu.array([1]) }),
        () => launch('threads', [4]),
      );
      return [ran, replayed, failures];
    },
  );
  expect(ran).toEqual([5, 0, 0, 15, 42, 140_001, 6, 12].map((threads) => [threads, threads]));
  expect(replayed).toEqual([11, 10]);
  expect(failures).toEqual([
    failure('limit', /indirect launch asked for over 1073741824 threads/),
    failure('argument', /1 to 3 counts of u32 or i32, not f32/),
    { succeededWith: '4,4' },
  ]);
});

test('prepare compiles in the background, and runs nothing', async ({ inPage }) => {
  const result = await inPage(async ({ gpu, saxpy, double, sum, list, callsOf }) => {
    const [x, y] = [gpu.array([1, 2]), gpu.array([0, 0])];
    const step = gpu.record(() => gpu.run(double, { x: y, y }));
    const before = gpu.memory().liveBytes;
    await Promise.all([
      gpu.prepare(saxpy),
      gpu.prepare(double, { x, y }, { threads: 3 }),
      gpu.prepare(() => sum(y)),
      gpu.prepare(step),
    ]);
    const leaked = gpu.memory().liveBytes - before;
    const untouched = await list(y);
    const late = callsOf(gpu.device, 'createShaderModule');
    gpu.run(double, { x, y }, { threads: 3 });
    gpu.run(saxpy, { a: 1, x, y });
    step.replay();
    return { leaked, untouched, total: await list(sum(y)), late: late.length };
  });
  expect(result).toEqual({ leaked: 0, untouched: [0, 0], total: [18], late: 0 });
});

test('prepare reports mistakes, and a launch need not wait for it', async ({ inPage }) => {
  const [failures, values] = await inPage(
    async ({ gpu, kernel, wgsl, double, list, failuresOf }) => {
      const failures = await failuresOf(
        () => gpu.prepare(kernel({}, () => globalThis.missing)),
        () => gpu.prepare(wgsl({}, '@compute @workgroup_size(1) fn main() { not_wgsl }')),
      );
      const [x, y] = [gpu.array([1]), gpu.array([0])];
      const preparing = gpu.prepare(double);
      gpu.run(double, { x, y });
      await Promise.all([preparing, gpu.sync()]);
      return [failures, await list(y)];
    },
  );
  expect(failures).toEqual([failure('compile', /globalThis/), failure('rejected', /not_wgsl/)]);
  expect(values).toEqual([2]);
});

test('a profile times each kernel, with timestamps or without', async ({ inPage }) => {
  const profiles = await inPage(
    async ({ gpu: timed, init, plainDevice, kernel, double, list, failureOf }) => {
      const named = (name) => kernel(double.signature, double.source, { name });
      const [once, twice] = [named('"once"'), named('twice')];
      const profiles = [];
      for (const gpu of [timed, await init({ device: await plainDevice() })]) {
        const x = gpu.array(new Float32Array(1 << 16).fill(1));
        gpu.run(once, { x, y: x });
        const taking = gpu.profile(async () => {
          gpu.run(twice, { x, y: x });
          gpu.run(once, { x, y: x });
          await gpu.sync();
          gpu.run(twice, { x, y: x });
          return list(x.slice(0, 1));
        });
        const nested = await failureOf(() => gpu.profile(() => {}));
        profiles.push({ ...(await taking), nested, next: (await gpu.profile(() => {})).kernels });
      }
      return profiles;
    },
  );
  expect(profiles.map(({ timer }) => timer)).toEqual(['timestamps', 'clock']);
  for (const { result, kernels, milliseconds, trace, nested, next } of profiles) {
    expect([result, next]).toEqual([[16], []]);
    expect(nested).toEqual(failure('argument', /already being taken/));
    const calls = Object.fromEntries(kernels.map(({ name, calls }) => [name, calls]));
    expect(calls).toEqual({ '"once"': 1, twice: 2 });
    const { traceEvents } = JSON.parse(trace);
    expect(traceEvents).toMatchObject(
      ['twice', '"once"', 'twice'].map((name) => ({ name, ph: 'X' })),
    );
    const starts = traceEvents.map(({ ts }) => ts);
    expect(starts).toEqual(starts.toSorted((a, b) => a - b));
    expect(milliseconds).toBeGreaterThan(0);
    expect(traceEvents.reduce((total, { dur }) => total + dur, 0)).toBeCloseTo(1000 * milliseconds);
  }
});
