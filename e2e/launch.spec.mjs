// The size of a launch, and the variants that the host chooses from its sizes and values.
import { expect, failure, test } from './fixtures.mjs';

/** What `places` below stores in an array of this shape. Axes before the last three join z. */
function placesIn(shape) {
  const [height, width] = [1, ...shape].slice(-2);
  return Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => {
    const row = Math.floor(i / width);
    return (i % width) + 100 * (row % height) + 10_000 * Math.floor(row / height);
  });
}

const PLACES = '({ y }, g) => { y[g.id] = g.x + 100 * g.y + 10000 * g.z; }';

test('g.x runs along the last axis of the shape, which is by default that of the result', async ({
  inPage,
}) => {
  const shapes = [[5], [2, 3], [33, 17], [1, 70], [3, 4, 5], [2, 3, 4, 5], [0, 3]];
  const found = await inPage(
    ({ gpu, kernel, output, i32, list }, [shapes, body]) => {
      const places = kernel({ y: output(i32) }, body);
      const run = (y, size) => gpu.run(places, { y }, size) ?? list(y);
      const each = (shape) => [
        run(gpu.zeros(i32, shape)),
        run(gpu.zeros(i32, shape), { shape }),
        run(gpu.zeros(i32, shape).reshape([shape.reduce((a, b) => a * b)]), { shape }),
        run(gpu.zeros(i32, shape.toReversed()).transpose()),
      ];
      return Promise.all(shapes.map((shape) => Promise.all(each(shape))));
    },
    [shapes, PLACES],
  );
  expect(found).toEqual(shapes.map((shape) => Array(4).fill(placesIn(shape))));
});

test('a kernel that finds its element by g.x and g.y needs no size either', async ({ inPage }) => {
  const [values, unclear] = await inPage(
    async ({ gpu, kernel, input, output, f32, list, failureOf }) => {
      const flip = kernel({ x: input(f32), y: output(f32) }, ({ x, y }, g) => {
        y[g.y * y.shape[1] + g.x] = x[g.x * x.shape[1] + g.y];
      });
      const both = kernel({ a: output(f32), b: output(f32) }, ({ a, b }, g) => {
        a[g.id] = b[g.id] = g.y;
      });
      const [x, y] = [gpu.array([1, 2, 3, 4, 5, 6], { shape: [2, 3] }), gpu.zeros(f32, [3, 2])];
      gpu.run(flip, { x, y });
      return [await list(y), await failureOf(() => gpu.run(both, { a: x, b: y }))];
    },
  );
  expect(values).toEqual([1, 4, 2, 5, 3, 6]);
  expect(unclear).toEqual(failure('argument', /differ in shape.*\{ shape \}/));
});

test('threads that are the shape the wrong way round are refused', async ({ inPage }) => {
  const outcomes = await inPage(({ gpu, kernel, input, output, i32, list, failuresOf }, body) => {
    const places = kernel({ y: output(i32) }, body);
    const ids = kernel({ y: output(i32) }, ({ y }, g) => {
      y[g.id] = g.id;
    });
    const flip = kernel({ x: input(i32), y: output(i32) }, ({ x, y }, g) => {
      y[g.x * y.shape[1] + g.y] = x[g.id];
    });
    const x = gpu.array(Int32Array.of(1, 2, 3, 4, 5, 6), { shape: [2, 3] });
    const run = (each, shape, threads, more) => () => {
      const y = gpu.zeros(i32, shape);
      gpu.run(each, { y, ...more }, { threads });
      return list(y);
    };
    return failuresOf(
      run(places, [2, 3], [2, 3]),
      run(places, [2, 3, 4], [2, 3, 4]),
      run(places, [2, 3], [3, 2]),
      run(places, [2, 2], [2, 2]),
      run(ids, [2, 3], [2, 3]),
      // A thread for each element of the input.
      run(flip, [3, 2], [3, 2], { x }),
    );
  }, PLACES);
  expect(outcomes).toEqual([
    failure('argument', /shape of 'y'.*Pass \{ shape: \[2, 3\] \}/),
    failure('argument', /Pass \{ shape: \[2, 3, 4\] \}/),
    ...[placesIn([2, 3]), placesIn([2, 2]), [0, 1, 2, 3, 4, 5], [1, 4, 2, 5, 3, 6]].map(
      (values) => ({ succeededWith: String(values) }),
    ),
  ]);
});

test('a wrong shape is named', async ({ inPage }) => {
  const failures = await inPage(({ gpu, double, failuresOf }) => {
    const x = gpu.array([1, 2]);
    const sizes = [
      { shape: [2], threads: 2 },
      { shape: [2, -1] },
      { shape: [2, 0.5, 2, 2] },
      { shape: ['2'] },
      { shape: gpu.array(Int32Array.of(2)) },
      { shape: undefined },
    ];
    return failuresOf(...sizes.map((size) => () => gpu.run(double, { x, y: x }, size)));
  });
  const messages = [
    /shape or threads, not both/,
    /shape must be whole/,
    /shape/,
    /shape/,
    /shape/,
    /needs a number/,
  ];
  expect(failures).toEqual(messages.map((message) => failure('argument', message)));
});

test('a shape can be prepared and recorded', async ({ inPage }) => {
  const found = await inPage(async ({ gpu, kernel, output, i32, list, callsOf }, body) => {
    const places = kernel({ y: output(i32) }, body);
    const [y, size] = [gpu.zeros(i32, 6), { shape: [2, 3] }];
    await gpu.prepare(places, { y }, size);
    const late = callsOf(gpu.device, 'createShaderModule');
    gpu.record(() => gpu.run(places, { y }, size)).replay();
    return [await list(y), late.length];
  }, PLACES);
  expect(found).toEqual([placesIn([2, 3]), 0]);
});

test('a launch whose values or size outgrow a variant gets another', async ({ inPage }) => {
  const [found, right] = await inPage(async ({ gpu, kernel, output, i32, list }) => {
    const resample = (i, rate) => Math.floor((i * rate) / 48_000);
    const each = kernel({ rate: i32, y: output(i32), resample }, ({ rate, y, resample }, g) => {
      y[g.id] = resample(g.id, rate);
    });
    const [found, right] = [[], []];
    for (const [length, rate] of [
      [9, 44_100],
      [50_001, 44_100],
      [9, 2 ** 31 - 1],
      [9, -(2 ** 31)],
      [9, 0],
      [9, 44_100],
    ]) {
      const y = gpu.zeros(i32, length);
      gpu.run(each, { rate, y });
      found.push(list(y.slice(-1)));
      right.push([resample(length - 1, rate)]);
    }
    return [await Promise.all(found), right];
  });
  expect(found).toEqual(right);
});
