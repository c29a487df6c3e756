// Checks, then times, the same work in f64 and in f32. A row has:
//
//   length           the number of elements of `x`, and with --quick `small`
//   call(gpu, x)     gives a function that queues the work and returns its result
//   expected(x)      gives a function from an index to that element of the result
//   tolerance        the error allowed to f64, beside the element's size or 1; by default none
import { f32, f64, init, input, kernel, output, sort, sum } from '../../../dist/index.js';
import { seeded } from '../random.mjs';
import { timePerCall } from '../timing.mjs';

const F32_TOLERANCE = 1e-3;

/** `y[i] = f(x, i)` */
const threads = (name, length, f, rest) => ({
  name,
  length,
  call(gpu, x) {
    const y = gpu.zeros(x.type, x.length);
    const each = kernel({ x: input(x.type), y: output(x.type), f }, ({ x, y, f }, g) => {
      y[g.id] = f(x, g.id);
    });
    return () => {
      gpu.run(each, { x, y });
      return y;
    };
  },
  expected: (x) => (i) => f(x, i),
  ...rest,
});

const library = (name, length, f, expected, tolerance) => ({
  name,
  length,
  call(_, x) {
    const out = f(x);
    return () => f(x, { out });
  },
  expected,
  tolerance,
});

export const ROWS = [
  threads('saxpy', 2 ** 24, (x, i) => 2.1 * x[i] + x[i ^ 1]),
  // These points are inside the set, so that both types take every step.
  threads('Mandelbrot, 256 steps', 2 ** 20, (x, i) => {
    const [a, b] = [x[i] * 1e-12 - 0.5, x[i ^ 1] * 1e-12 + 0.3];
    let [re, im] = [a, b];
    for (let n = 0; n < 256 && re * re + im * im <= 4; n++)
      [re, im] = [re * re - im * im + a, 2 * re * im + b];
    return re;
  }),
  threads(
    'n-body',
    2 ** 14,
    (x, i) => {
      let pull = 0;
      for (let j = 0; j < x.length; j++) {
        const [dx, dy, dz] = [x[j] - x[i], x[j ^ 1] - x[i ^ 1], x[j ^ 2] - x[i ^ 2]];
        const square = dx * dx + dy * dy + dz * dz + 0.01;
        pull += dx / (square * Math.sqrt(square));
      }
      return pull / x.length;
    },
    { small: 2 ** 9 },
  ),
  threads('exp', 2 ** 24, (x, i) => Math.exp(x[i]), { tolerance: 1e-15 }),
  threads('log', 2 ** 24, (x, i) => Math.log(x[i]), { tolerance: 1e-15 }),
  threads('sin', 2 ** 24, (x, i) => Math.sin(x[i]), { tolerance: 1e-15 }),
  library(
    'sum',
    2 ** 24,
    sum,
    (x) => {
      const total = x.reduce((a, b) => a + b);
      return () => total;
    },
    1e-11,
  ),
  library('sort', 2 ** 22, sort, (x) => {
    const sorted = x.toSorted();
    return (i) => sorted[i];
  }),
];

async function checkAndTime(gpu, row, type, data, random) {
  const launch = row.call(gpu, gpu.array(data, { type }));
  const [y, expected] = [await launch().read(), row.expected(data)];
  const tolerance = type === f32 ? F32_TOLERANCE : (row.tolerance ?? 0);
  for (let n = 0; n < 200; n++) {
    const i = Math.floor(y.length * random());
    const wanted = expected(i);
    if (!(Math.abs(y[i] - wanted) <= tolerance * Math.max(Math.abs(wanted), 1)))
      return { status: 'wrong', detail: `${row.name}: y[${i}] is ${y[i]}, not ${wanted}` };
  }
  return timePerCall(async (calls) => {
    for (let i = 0; i < calls; i++) launch();
    await gpu.sync();
  });
}

export default async function measure({ names, quick }, send) {
  for (const row of ROWS.filter(({ name }) => names.includes(name))) {
    const random = seeded(1);
    const data = new Float64Array(quick ? (row.small ?? 2 ** 14) : row.length);
    for (let i = 0; i < data.length; i++) data[i] = random() + random() * 2 ** -32;
    const gpu = await init();
    const gridloom = await checkAndTime(gpu, row, f64, data, random);
    await send({ gridloom, f32: await checkAndTime(gpu, row, f32, data, random) });
    gpu.destroy();
  }
}
