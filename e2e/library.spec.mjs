import { seeded } from './bench/random.mjs';
import { expect, failure, test } from './fixtures.mjs';

const random = seeded(3);
const SIZES = [1, 2, 3, 4, 7, 16, 31, 32, 61, 64, 65, 127, 128, 132];
const size = () => SIZES[Math.floor(random() * SIZES.length)];
const product = (m, k, n) => [
  [m, k],
  [k, n],
  [m, n],
];

/** The shapes of a, b and their product. */
const PRODUCTS = {
  random: Array.from({ length: 16 }, () => product(size(), size(), size())),
  skinny: [
    product(1, 1, 1),
    product(1, 4099, 1),
    product(2003, 3, 2),
    product(1, 257, 509),
    product(509, 257, 1),
    product(5, 8191, 7),
  ],
  large: [product(256, 256, 256), product(260, 131, 388)],
  // These have enough outputs for the planner's larger tiles.
  huge: [product(899, 35, 903), product(4001, 19, 4100)],
  empty: [
    product(0, 3, 4),
    product(3, 0, 4),
    product(3, 4, 0),
    [
      [0, 2, 3],
      [3, 4],
      [0, 2, 4],
    ],
  ],
  vector: [
    [[7], [7], []],
    [[7], [7, 5], [5]],
    [[5, 7], [7], [5]],
    [[3, 5, 7], [7], [3, 5]],
    [[7], [3, 7, 5], [3, 5]],
  ],
  batched: [
    [
      [3, 17, 5],
      [3, 5, 9],
      [3, 17, 9],
    ],
    [
      [4, 33, 8],
      [8, 12],
      [4, 33, 12],
    ],
    [
      [6, 8],
      [5, 8, 4],
      [5, 6, 4],
    ],
    [
      [2, 1, 5, 3],
      [3, 3, 7],
      [2, 3, 5, 7],
    ],
    [
      [2, 1, 21, 1100],
      [3, 1100, 20],
      [2, 3, 21, 20],
    ],
    [
      [1009, 2, 2],
      [1009, 2, 2],
      [1009, 2, 2],
    ],
  ],
};
const SUMS = [0, 1, 2, 3, 4, 5, 255, 1021, 4096, 4099, 16_387, 16_388, 65_537, 1_000_003]
  .map((n) => [n])
  .concat([
    [3, 0],
    [7, 11, 13],
  ]);

const DEVICES = ['the best device', 'a device with default limits and no subgroups'];

/** Runs a check of consumer/library.mjs on each of `inputs`. */
function checkEach(inPage, device, check, inputs) {
  return inPage(
    async (kit, [isPlain, check, inputs]) => {
      const gpu = isPlain ? await kit.init({ device: await kit.plainDevice() }) : kit.gpu;
      const results = [];
      for (const input of inputs) results.push(await kit[check](gpu, input));
      return results;
    },
    [device === DEVICES[1], check, inputs],
  );
}

for (const device of DEVICES) {
  for (const [kind, shapes] of Object.entries(PRODUCTS)) {
    test(`matmul of ${kind} shapes, on ${device}`, async ({ inPage }) => {
      const results = await checkEach(inPage, device, 'checkMatmul', shapes);
      for (const [i, [a, b, shape]] of shapes.entries()) {
        expect(results[i].shape, `[${a}] × [${b}]`).toEqual(shape);
        expect(results[i].error, `[${a}] × [${b}]`).toBeLessThan(1e-6);
      }
    });
  }

  test(`sum, on ${device}`, async ({ inPage }) => {
    const results = await checkEach(inPage, device, 'checkSum', SUMS);
    for (const [i, shape] of SUMS.entries()) {
      expect(results[i].shape).toEqual([]);
      expect(results[i].error, `[${shape}]`).toBeLessThan(2e-7);
    }
  });
}

test('matmul fits 16 KiB of workgroup memory', async ({ inPage }) => {
  const values = await inPage(async ({ init, plainDevice, matmul }) => {
    const gpu = await init({ device: await plainDevice() });
    const ones = gpu.array(new Float32Array(512 * 512).fill(1), { shape: [512, 512] });
    return [...new Set(await matmul(ones, ones).read())];
  });
  expect(values).toEqual([512]);
});

test('sums of integers are exact, and wrap', async ({ inPage }) => {
  const sums = await inPage(async ({ gpu, sum, list }) => [
    await list(sum(gpu.array(new Int32Array(100_001).fill(-16_777)))),
    await list(sum(gpu.array(Uint32Array.of(4294967295, 3)))),
  ]);
  expect(sums).toEqual([[-16_777 * 100_001], [2]]);
});

test('out takes the result, even if it is also an operand', async ({ inPage }) => {
  const results = await inPage(async ({ gpu, matmul, sum, list }) => {
    const x = gpu.array([1, 2, 3, 4], { shape: [2, 2] });
    const total = gpu.array([7], { shape: [] });
    const isOut = matmul(x, x, { out: x }) === x && sum(x, { out: total }) === total;
    return [isOut, await list(x), await list(total)];
  });
  expect(results).toEqual([true, [7, 10, 15, 22], [54]]);
});

test('an empty product or sum clears out', async ({ inPage }) => {
  const results = await inPage(async ({ gpu, f32, matmul, sum, list }) => [
    await list(
      matmul(gpu.zeros(f32, [1, 0]), gpu.zeros(f32, [0, 2]), {
        out: gpu.array([7, 7], { shape: [1, 2] }),
      }),
    ),
    await list(sum(gpu.zeros(f32, 0), { out: gpu.array([7], { shape: [] }) })),
  ]);
  expect(results).toEqual([[0, 0], [0]]);
});

test('operands that do not fit are named', async ({ inPage }) => {
  const failures = await inPage(({ gpu, f32, i32, matmul, failureOf }) => {
    const [a, b] = [gpu.zeros(f32, [2, 3]), gpu.zeros(f32, [3, 2])];
    const calls = [
      () => matmul(a, a),
      () => matmul(a, b, { out: a }),
      () => matmul(a, gpu.zeros(i32, [3, 2])),
      () => matmul(a, [1, 2, 3]),
    ];
    return Promise.all(calls.map(failureOf));
  });
  expect(failures).toEqual([
    failure('argument', /matmul.*\[2, 3\]/),
    failure('argument', /out.*\[2, 2\]|\[2, 2\].*out/),
    failure('argument', /i32/),
    failure('argument', /'b' must be an array from gpu\.array/),
  ]);
});
