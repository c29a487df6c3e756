// What is timed. A workload is plain data, so that it can be sent to a process, a page or Python.
// A new shape is one row here; a new operation also needs its reference and each library's call.
import { seeded } from './random.mjs';

const matmul = (m, k, n) => ({
  name: `matmul ${m}x${k}x${n}`,
  operation: 'matmul',
  shapes: [
    [m, k],
    [k, n],
  ],
});
const sum = (length) => ({ name: `sum ${length}`, operation: 'sum', shapes: [[length]] });
const launch = (length, calls) => ({
  name: `launch ${length}, one of ${calls}`,
  operation: 'launch',
  shapes: [[length]],
  calls,
});

/** Each row at full size, then at the size for `--quick`. */
const STANDARD = [
  [matmul(4096, 4096, 4096), matmul(256, 256, 256)],
  [matmul(1024, 1024, 1024), matmul(128, 128, 128)],
  [matmul(1999, 2003, 2011), matmul(127, 131, 137)],
  [matmul(1, 8192, 8192), matmul(1, 512, 512)],
  [matmul(256, 256, 256), matmul(32, 32, 32)],
  [sum(2 ** 26), sum(2 ** 18)],
  [sum(2 ** 20), sum(2 ** 12)],
  [launch(256, 2000), launch(256, 200)],
];

/** Shapes that nobody tuned for. */
function drawn(seed, quick) {
  const random = seeded(seed);
  const between = (low, high) => Math.round(low * (high / low) ** random());
  const tiny = () => between(2, 32);
  const small = () => between(16, 256);
  const large = () => (quick ? between(96, 256) : between(1024, 4096));
  return [
    matmul(small(), small(), small()),
    matmul(large(), large(), large()),
    matmul(tiny(), large(), large()),
    matmul(large(), large(), tiny()),
    matmul(large(), tiny(), large()),
    sum(small() * small()),
    sum(large() * large()),
  ];
}

export function listWorkloads({ quick, seed }) {
  const standard = STANDARD.map(([full, small]) => (quick ? small : full));
  return seed === undefined ? standard : [...standard, ...drawn(seed, quick)];
}
