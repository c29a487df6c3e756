// What calls, replays and recording cost in Gridloom itself, on a device whose methods do nothing.
import { f32, init, input, kernel, map, matmul, output, sum } from '../../../dist/index.js';
import { idleDevice } from '../runtime/overhead.mjs';
import { elapsed } from '../timing.mjs';

const SHAPE = [16, 16];
const CALLS = 500;
const LAUNCHES = 100;
const ROW_MS = 1500;
const MIN_BATCHES = 5;

const halve = (v) => 0.5 * v + 1;
const divide = (v, total) => v / total;

/** It reads its neighbour, so that a chain of them is not fused. */
const shift = kernel({ a: f32, x: input(f32), y: output(f32) }, ({ a, x, y }, g) => {
  y[g.id] = a * x[g.id + 1];
});

function shifted(gpu, x, a) {
  const y = gpu.zeros(f32, SHAPE);
  gpu.run(shift, { a, x, y });
  return y;
}

function iterate(times, step, first) {
  let value = first;
  for (let i = 0; i < times; i++) value = step(value);
  return value;
}

const eager = (call) => (_, x) => ({
  count: CALLS,
  batch() {
    for (let i = 0; i < CALLS; i++) call(x).dispose();
  },
});

/** Every launch uses both inputs, which is the most that a replay can have to change. */
const replayed = (valuesOf) => (gpu, x) => {
  const y = gpu.zeros(f32, SHAPE);
  const recording = gpu.record(
    ({ a, x, y }) => {
      for (let i = 0; i < LAUNCHES; i++) gpu.run(shift, i % 2 ? { a, x: y, y: x } : { a, x, y });
    },
    { a: 0.5, x, y },
  );
  return {
    count: 10 * LAUNCHES,
    batch() {
      for (let i = 0; i < 10; i++) recording.replay(valuesOf(i, x, y));
    },
  };
};

const recorded = (program) => (gpu, x) => ({
  count: 1,
  batch() {
    const recording = gpu.record(() => program(gpu, x));
    recording.result.dispose();
    recording.dispose();
  },
});

const chain = (calls) => (_, x) => iterate(calls, (v) => map(halve, v), x);

const mix = (calls) => (gpu, x) => {
  const fiveCalls = (v) => {
    const layer = map(halve, matmul(v, x));
    return shifted(gpu, map(divide, layer, sum(layer)), 0.5);
  };
  return iterate(calls / 5, fiveCalls, x);
};

/** Each gives a `batch` of work, and the `count` that its time is divided by. */
export const ROWS = {
  'an eager map': eager((x) => map(halve, x)),
  'an eager sum': eager((x) => sum(x)),
  'an eager matmul': eager((x) => matmul(x, x)),
  'a replayed launch': replayed(() => undefined),
  'a replayed launch, changed number': replayed((i) => ({ a: i + 0.5 })),
  'a replayed launch, swapped arrays': replayed((i, x, y) => (i % 2 ? { x: y, y: x } : { x, y })),
  'recording 1,000 maps': recorded(chain(1000)),
  'recording 10,000 maps': recorded(chain(10_000)),
  'recording 1,000 mixed calls': recorded(mix(1000)),
  'recording 10,000 mixed calls': recorded(mix(10_000)),
};

export default async function measure({ names }, send) {
  for (const name of names) {
    const gpu = await init({ device: idleDevice() });
    const { batch, count } = ROWS[name](gpu, gpu.zeros(f32, SHAPE));
    // The least of many leaves out compiling, and other work on the machine.
    const times = [];
    const deadline = performance.now() + ROW_MS;
    while (times.length < MIN_BATCHES || performance.now() < deadline) {
      times.push(await elapsed(batch));
      await gpu.sync();
    }
    await send({ gridloom: { ms: times.reduce((a, b) => Math.min(a, b)) / count } });
    gpu.destroy();
  }
}
