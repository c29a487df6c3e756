// Many short launches that each need the last, as in decoding a token. When each step is read, the GPU
// idles until the host has submitted the first of them.
import { f32, input, kernel, output } from '../../../dist/index.js';
import { randomData, seeded } from '../random.mjs';

const LAUNCHES = 154;
const GROUP = 64;

/** A workgroup for each row. `matmul` may split its work, which would change the count of launches. */
const product = kernel(
  { matrix: input(f32), x: input(f32), y: output(f32) },
  ({ matrix, x, y }, g) => {
    let own = 0;
    for (let k = g.local; k < x.length; k += g.groupSize)
      own += matrix[g.group * x.length + k] * x[k];
    const total = g.groupSum(own);
    if (g.local === 0) y[g.group] = total;
  },
  { workgroup: GROUP },
);

export function products(n) {
  const random = seeded(1);
  // At this scale a product is about as long as its vector.
  const matrix = randomData([n, n], random).map((v) => v * Math.sqrt(3 / n));
  const zeros = new Float32Array(n);
  return {
    start: { matrix, first: randomData([n], random), last: zeros, spare: zeros },
    results: ['last'],
    step(gpu, { matrix, first, last, spare }) {
      // Two arrays take turns, since a new one would be cleared before each launch.
      for (let left = LAUNCHES, x = first; left > 0; left--) {
        const y = left % 2 ? last : spare;
        gpu.run(product, { matrix, x, y }, { threads: n * GROUP });
        x = y;
      }
    },
    reference({ matrix, first, last }) {
      last.set(first);
      const timesLast = (_, row) => {
        let total = 0;
        for (let k = 0; k < n; k++) total += matrix[row * n + k] * last[k];
        return total;
      };
      for (let i = 0; i < LAUNCHES; i++) last.set(last.map(timesLast));
    },
  };
}
