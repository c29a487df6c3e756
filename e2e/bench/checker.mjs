// How fast the checker is: `node e2e/bench/checker.mjs`. An operation is one operator, load or
// store in the kernel's source, a loop's own test and step included.
import { f32, i32, init, inout, input, kernel, matmul, output, u32 } from '../../dist/index.js';

const SIDE = 128;
const LENGTH = 1 << 18;

const saxpy = kernel({ a: f32, x: input(f32), y: inout(f32) }, ({ a, x, y }, g) => {
  y[g.id] = a * x[g.id] + y[g.id];
});

const product = kernel({ n: i32, x: input(f32), y: output(f32) }, ({ n, x, y }, g) => {
  let sum = 0;
  for (let k = 0; k < n; k++) sum += x[g.y * n + k] * x[k * n + g.x];
  y[g.y * n + g.x] = sum;
});

const hash = kernel({ words: output(u32) }, ({ words }, g) => {
  let state = g.id;
  for (let i = 0; i < 16; i++) state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + i;
  words[g.id] = state;
});

const blur = kernel({ x: input(f32), y: output(f32) }, ({ x, y }, g) => {
  const tile = g.shared(g.f32, 256);
  tile[g.local] = x[g.id];
  for (let round = 0; round < 8; round++) {
    g.barrier();
    const mean = (tile[(g.local + 255) & 255] + tile[(g.local + 1) & 255]) / 2;
    g.barrier();
    tile[g.local] = mean;
  }
  y[g.id] = tile[g.local];
});

/** The operations in a launch, and the launch. */
const ROWS = {
  saxpy: [5 * LENGTH, (gpu, { x, y }) => gpu.run(saxpy, { a: 2, x, y })],
  'naive matrix product': [
    10 * SIDE ** 3,
    (gpu, { x, y }) => gpu.run(product, { n: SIDE, x, y }, { threads: [SIDE, SIDE] }),
  ],
  'integer hash': [16 * 6 * LENGTH, (gpu, { words }) => gpu.run(hash, { words })],
  'blur in workgroup memory': [(8 * 11 + 4) * LENGTH, (gpu, { x, y }) => gpu.run(blur, { x, y })],
  'matmul 128³, as 2 n³': [2 * SIDE ** 3, (_, { square }) => matmul(square, square).dispose()],
};

const gpu = await init({ backend: 'cpu' });
const x = gpu.array(Float32Array.from({ length: LENGTH }, (_, i) => Math.sin(i)));
const square = x.slice(0, SIDE * SIDE).reshape([SIDE, SIDE]);
const arrays = { x, square, y: gpu.zeros(f32, LENGTH), words: gpu.zeros(u32, LENGTH) };
const table = {};
for (const [name, [operations, launch]] of Object.entries(ROWS)) {
  const times = [];
  for (let i = 0; i < 7; i++) {
    const start = process.cpuUsage();
    launch(gpu, arrays);
    await gpu.sync();
    times.push(process.cpuUsage(start).user / 1000);
  }
  table[name] = Math.round(operations / times.sort((a, b) => a - b)[3] / 1000);
}
console.log('Millions of operations a second of processor time');
console.table(table);
