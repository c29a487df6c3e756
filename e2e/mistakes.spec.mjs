// What a user gets wrong: in a kernel, or in a call.
import { expect, failure, test } from './fixtures.mjs';

/** A statement with `▶` before its mistake, and the cause and cure that the message must give. */
const MISTAKES = {
  'a free variable': [
    'y[g.id] = ▶scale * x[g.id];',
    /'scale' is not defined.*add it to both the signature/,
  ],
  'a write to an input': ['x▶[g.id] = 1;', /'x' is an input.*inout\(\)/],
  'a float stored as an integer': [
    'counts▶[g.id] = x[g.id];',
    /float cannot become i32.*g\.i32\(v\)/,
  ],
  'a float as an index': ['y[0] = x▶[g.id / 2];', /index must be an integer.*Math\.floor/],
  'a function on the wrong object': ['y[0] = g.▶sqrt(2);', /no g\.sqrt\. Write Math\.sqrt/],
  'a name from another language': ['y[0] = g.▶idx;', /no g\.idx.*Write g\.id/],
  'JavaScript beyond the subset': [
    '▶try {} finally {}',
    /'try' is not part of the kernel language\. Remove it/,
  ],
  'a syntax error': ['y[0] = 1 + ▶;', /';' cannot stand here\. Write/],
  'a barrier that some threads skip': ['if (g.local < 3) g.▶barrier();', /barrier.*thread/s],
};

for (const [name, [marked, message]] of Object.entries(MISTAKES)) {
  test(`${name} is shown in place, with its cure`, async ({ inPage }) => {
    const statement = marked.replace('▶', '');
    const error = await inPage(({ gpu, kernel, input, output, f32, i32, failureOf }, statement) => {
      const signature = { x: input(f32), y: output(f32), counts: output(i32) };
      const args = { x: gpu.zeros(f32, 1), y: gpu.zeros(f32, 1), counts: gpu.zeros(i32, 1) };
      const body = `({ x, y, counts }, g) => {\n${statement}\n}`;
      return failureOf(() => gpu.run(kernel(signature, body), args, { groups: 1 }));
    }, statement);
    const before = marked.indexOf('▶');
    const frame = `2 | ${statement}\n  | ${' '.repeat(before)}^`;
    expect(error).toEqual(failure('compile', message));
    expect(error).toMatchObject({ name: 'GridloomError', line: 2, column: before + 1, frame });
    expect(error.message).toContain(frame);
  });
}

test('a mistake in a helper is shown in the helper, and later work runs', async ({ inPage }) => {
  const [error, later] = await inPage(
    async ({ gpu, kernel, output, f32, double, failureOf, list }) => {
      const gain = 2;
      const amplify = (v) => gain * v;
      const loud = kernel({ y: output(f32), amplify }, ({ y, amplify }, g) => {
        y[g.id] = amplify(g.id);
      });
      const y = gpu.array([4]);
      const error = await failureOf(() => gpu.run(loud, { y }));
      gpu.run(double, { x: y, y });
      return [error, await list(y)];
    },
  );
  expect(error).toEqual(failure('compile', /amplify/));
  expect(error).toEqual(failure('compile', /'gain' is not defined.*fn\(theFunction/));
  expect(error.frame).toContain('=> gain * v');
  expect(later).toEqual([8]);
});

test('wrong arguments to a launch throw, and name the argument', async ({ inPage }) => {
  const failures = await inPage(
    async ({ gpu, init, kernel, output, f32, i32, saxpy, failureOf }) => {
      const [x, y] = [gpu.zeros(f32, 4), gpu.zeros(f32, 4)];
      const foreign = (await init({ backend: 'cpu' })).zeros(f32, 4);
      const total = kernel({ n: i32, y: output(f32), z: output(f32) }, ({ n, y, z }, g) => {
        y[0] = z[0] = g.groupSum(n);
      });
      const launches = [
        [saxpy, { x, y }],
        [saxpy, { a: 1, x: new Float32Array(4), y }],
        [saxpy, { a: 1, x: gpu.zeros(i32, 4), y }],
        [saxpy, { a: 1, x: foreign, y }],
        [saxpy, { a: 1, x, y, b: 2 }],
        [saxpy, { a: 1, x, y }, { threads: -1 }],
        [saxpy, { a: 1, x, y }, { thread: 4 }],
        [() => {}, {}],
        [total, { n: 0.5, y, z: x }, { groups: 1 }],
        [total, { n: 1, y, z: x }],
        [total, { n: 1, y, z: x }, { threads: 100 }],
      ];
      return Promise.all(launches.map((launch) => failureOf(() => gpu.run(...launch))));
    },
  );
  const messages = [
    /'a' must be a number, but got undefined/,
    /'x' must be an array from gpu\.array.*Float32Array/,
    /'x' takes an array of f32, but was given one of i32/,
    /'x' belongs to another Gpu/,
    /no 'b'\. It takes a, x, y/,
    /threads must be whole numbers from 0 up, not -1/,
    /no 'thread'\. It takes threads, groups/,
    /needs the result of kernel\(\)/,
    /'n' is i32, which cannot hold 0\.5/,
    /number of threads is not clear.*\{ threads \}/,
    /needs whole workgroups.*\{ groups: 1 \}/,
  ];
  expect(failures).toEqual(messages.map((message) => failure('argument', message)));
});

test("a newcomer's slips are named", async ({ inPage }) => {
  const failures = await inPage(({ gpu, kernel, input, map, sum, failuresOf }) => {
    const x = gpu.array([1]);
    return failuresOf(
      () => sum(x.read()),
      () => map(x, (v) => v),
      () => kernel({ x: input }, () => {}),
      () => gpu.zeros('f32', 1),
    );
  });
  const messages = [
    /sum: its first operand must be an array.*got a promise\. Await it/,
    /map takes its function first/,
    /'x' needs its type, as in input\(f32\)/,
    /needs a type such as f32, but got a string/,
  ];
  expect(failures).toEqual(messages.map((message) => failure('argument', message)));
});

test('wrong data and shapes throw, and leak nothing', async ({ inPage }) => {
  const [failures, leaked] = await inPage(async ({ gpu, f32, i32, failureOf }) => {
    const x = gpu.zeros(f32, 4);
    const before = gpu.memory().liveBytes;
    const calls = [
      () => gpu.array([1, 2, 3], { shape: [2, 2] }),
      () => gpu.array([[1], [2, 3]]),
      () => gpu.array([0.5], { type: i32 }),
      () => gpu.zeros('f32', 4),
      () => gpu.zeros(f32, [2, -1]),
      () => x.write([1, 2], 3),
      () => x.reshape([3]),
    ];
    return [await Promise.all(calls.map(failureOf)), gpu.memory().liveBytes - before];
  });
  const messages = [
    /\[2, 2\] needs 4 numbers, but got 3/,
    /ragged.*1 items.*a list of 2/,
    /for an array of i32, which cannot hold 0\.5\. Pass a whole number/,
    /a type such as f32/,
    /-1/,
    /offset 3 do not fit an array of 4/,
    /\[3\]/,
  ];
  expect(failures).toEqual(messages.map((message) => failure('argument', message)));
  expect(leaked).toBe(0);
});

test('an argument too many is an error', async ({ inPage }) => {
  const [owners, failures] = await inPage(async (kit) => {
    const { gpu, f32, double, failuresOf } = kit;
    const x = gpu.array([1, 2, 3, 4]);
    const nothing = () => [];
    const calls = [
      [
        x,
        {
          reshape: [4],
          slice: [0, 1, {}],
          flip: [0],
          broadcastTo: [4],
          view: [f32],
          readBytes: [],
          transpose: [[0]],
          contiguous: [],
          read: [],
          write: [[1], 0],
        },
      ],
      [
        gpu,
        {
          array: [[1], {}],
          zeros: [f32, 2],
          wrap: [x.buffer, f32, 4],
          run: [double, { x, y: x }, { threads: 4 }],
          prepare: [double, { x, y: x }, { threads: 4 }],
          record: [nothing, {}],
          scope: [nothing],
          profile: [nothing],
          tune: ['t', [nothing], {}],
        },
      ],
      [gpu.record(nothing), { replay: [{}] }],
      [
        kit,
        {
          init: [{}],
          kernel: [{}, nothing, {}],
          wgsl: [{}, '', {}],
          fn: [nothing, nothing],
          vec: [f32, 2],
          struct: [{ a: f32 }],
          input: [f32],
          output: [f32],
          inout: [f32],
          constant: [f32],
          uniform: [gpu, 2, {}],
        },
      ],
    ].flatMap(([object, methods]) =>
      Object.entries(methods).map(([name, args]) => [name, () => object[name](...args, 1)]),
    );
    return [calls.map(([name]) => name), await failuresOf(...calls.map(([, call]) => call))];
  });
  expect(failures).toEqual(
    owners.map((name) => failure('argument', `${name} was given 1 more than its arguments`)),
  );
});

test('16-bit integers are not taken for halves, and both cures work', async ({ inPage }) => {
  const [failures, cured] = await inPage(async ({ gpu, f16, bf16, vec, failuresOf, list }) => {
    const bits = Uint16Array.of(0x3c00, 0x4000);
    const failures = await failuresOf(
      () => gpu.array(bits, { type: f16 }),
      () => gpu.array(new Int16Array(2), { type: vec(f16, 2) }),
      () => gpu.zeros(bf16, 2).write(bits),
    );
    const cured = [
      gpu.array(Float32Array.from(bits), { type: f16 }),
      gpu.array(new DataView(bits.buffer), { type: f16 }),
      gpu.array(new DataView(bits.buffer), { type: bf16 }),
    ];
    return [failures, await Promise.all(cured.map(list))];
  });
  const messages = [/values or bits.*Float32Array\.from.*DataView/, /DataView/, /DataView/];
  expect(failures).toEqual(messages.map((message) => failure('argument', message)));
  expect(cured).toEqual([
    [0x3c00, 0x4000],
    [1, 2],
    [2 ** -7, 2],
  ]);
});

test('an array cannot be used after dispose, even once it is recycled', async ({ inPage }) => {
  const failures = await inPage(({ gpu, double, sum, failureOf }) => {
    const x = gpu.array([1]);
    x.dispose();
    const y = gpu.array([2]);
    x.dispose();
    return Promise.all(
      [() => x.read(), () => x.write([3]), () => gpu.run(double, { x, y }), () => sum(x)].map(
        failureOf,
      ),
    );
  });
  expect(failures).toEqual(Array(4).fill(failure('disposed', /was disposed/)));
});

test('nothing can be used after destroy', async ({ inPage }) => {
  const failures = await inPage(({ gpu, double, failureOf }) => {
    const x = gpu.array([1]);
    const pending = x.read();
    gpu.run(double, { x, y: x });
    gpu.destroy();
    return Promise.all(
      [
        () => pending,
        () => x.read(),
        () => gpu.array([1]),
        () => gpu.run(double, { x, y: x }),
        () => gpu.sync(),
      ].map(failureOf),
    );
  });
  expect(failures).toEqual(Array(5).fill(failure('disposed', /destroy/)));
});
