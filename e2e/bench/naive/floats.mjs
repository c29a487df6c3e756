// Short kernels from floats to floats, whose bodies as plain JavaScript are their references. See rows.mjs.
import { f32, input, output } from '../../../dist/index.js';

const SAMPLES = 50;

const ROWS = [
  {
    name: 'matmul',
    sizes: [1500, 50],
    body({ x, y, n }, g) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += x[g.y * n + k] * x[k * n + g.x];
      y[g.y * n + g.x] = sum;
    },
    wgsl: `var sum = 0.0;
      for (var k = 0; k < n; k++) { sum += x[row * n + k] * x[k * n + column]; }
      y[row * n + column] = sum;`,
  },
  {
    name: 'transpose',
    sizes: [5000, 50],
    body({ x, y, n }, g) {
      y[g.x * n + g.y] = x[g.y * n + g.x];
    },
    wgsl: 'y[column * n + row] = x[row * n + column];',
  },
  {
    name: 'blur',
    sizes: [4000, 50],
    body({ x, y, n }, g) {
      let sum = 0;
      for (let dy = -2; dy <= 2; dy++)
        for (let dx = -2; dx <= 2; dx++)
          sum +=
            x[Math.min(Math.max(g.y + dy, 0), n - 1) * n + Math.min(Math.max(g.x + dx, 0), n - 1)];
      y[g.y * n + g.x] = sum / 25;
    },
    wgsl: `var sum = 0.0;
      for (var dy = -2; dy <= 2; dy++) { for (var dx = -2; dx <= 2; dx++) {
        sum += x[min(max(row + dy, 0), n - 1) * n + min(max(column + dx, 0), n - 1)];
      } }
      y[row * n + column] = sum / 25;`,
  },
  {
    name: 'diffusion on a torus',
    sizes: [5000, 50],
    body({ x, y, n }, g) {
      const at = (dx, dy) => x[((g.y + dy + n) % n) * n + ((g.x + dx + n) % n)];
      y[g.y * n + g.x] = 0.6 * at(0, 0) + 0.1 * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1));
    },
    wgsl: `let here = (row + n) % n * n; let own = (column + n) % n;
      y[row * n + column] = 0.6 * x[here + own] + 0.1 * (x[here + (column - 1 + n) % n] + x[here + (column + 1 + n) % n] +
        x[(row - 1 + n) % n * n + own] + x[(row + 1 + n) % n * n + own]);`,
  },
  {
    name: 'escape times',
    sizes: [2000, 50],
    body({ x, y, n }, g) {
      const c = 0.26 + Math.abs(x[g.y * n + g.x]) / 2000;
      let [z, steps] = [0, 0];
      for (; steps < 500 && z < 2; steps++) z = z * z + c;
      y[g.y * n + g.x] = steps;
    },
    wgsl: `let c = 0.26 + abs(x[row * n + column]) / 2000; var z = 0.0; var steps = 0;
      for (; steps < 500 && z < 2; steps++) { z = z * z + c; }
      y[row * n + column] = f32(steps);`,
    tolerance: 1,
  },
  {
    name: 'option prices',
    sizes: [5000, 50],
    body({ x, y, n }, g) {
      const spot = 2 + x[g.y * n + g.x];
      const d = Math.log(spot / 2) / Math.sqrt(spot);
      y[g.y * n + g.x] = spot / (1 + Math.exp(-1.7 * d)) - 2 * Math.tanh(d);
    },
    wgsl: `let spot = 2 + x[row * n + column]; let d = log(spot / 2) / sqrt(spot);
      y[row * n + column] = spot / (1 + exp(-1.7 * d)) - 2 * tanh(d);`,
  },
  {
    name: 'gravity',
    sizes: [60000, 200],
    isLine: true,
    body({ x, y, n }, g) {
      let pull = 0;
      for (let j = 0; j < n; j++) {
        const d = x[j] - x[g.id];
        const squared = d * d + 0.5;
        pull += d / (squared * Math.sqrt(squared));
      }
      y[g.id] = pull / n;
    },
    wgsl: `var pull = 0.0;
      for (var j = 0; j < n; j++) {
        let d = x[j] - x[column]; let squared = d * d + 0.5;
        pull += d / (squared * sqrt(squared));
      }
      y[column] = pull / f32(n);`,
  },
  {
    name: 'farthest neighbour',
    sizes: [60000, 200],
    isLine: true,
    body({ x, y, n }, g) {
      let farthest = 0;
      for (let j = 0; j < n; j++) farthest = Math.max(farthest, Math.abs(x[j] - x[g.id]));
      y[g.id] = farthest;
    },
    wgsl: `var farthest = 0.0;
      for (var j = 0; j < n; j++) { farthest = max(farthest, abs(x[j] - x[column])); }
      y[column] = farthest;`,
  },
  {
    name: 'sum of waves',
    sizes: [60000, 200],
    isLine: true,
    body({ x, y, n }, g) {
      let height = 0;
      for (let j = 0; j < n; j++) height += Math.sin(3 * x[j] * x[g.id]);
      y[g.id] = height / n;
    },
    wgsl: `var height = 0.0;
      for (var j = 0; j < n; j++) { height += sin(3 * x[j] * x[column]); }
      y[column] = height / f32(n);`,
  },
];

export default ROWS.map((row) => ({
  ...row,
  signature: { x: input(f32), y: output(f32) },
  reference({ x }, n, random) {
    const y = {};
    for (let i = 0; i < SAMPLES; i++) {
      const [column, line] = [random(), random()].map((share) =>
        i ? Math.floor(n * share) : n - 1,
      );
      row.body({ x, y, n }, { id: column, x: column, y: line });
    }
    return y;
  },
}));
