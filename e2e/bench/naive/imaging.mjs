// Filters of an image of n × n pixels. See rows.mjs.
import { f32, input, output, vec } from '../../../dist/index.js';

const vec4 = vec(f32, 4);

const WINDOW = `var v: array<f32, 9>;
  for (var k = 0; k < 9; k++) {
    v[k] = x[clamp(row + k / 3 - 1, 0, n - 1) * n + clamp(column + k % 3 - 1, 0, n - 1)];
  }`;

const MEDIAN_BY_LOOPS = `${WINDOW}
  for (var i = 1; i < 9; i++) {
    let value = v[i]; var j = i - 1;
    for (; j >= 0 && v[j] > value; j--) { v[j + 1] = v[j]; }
    v[j + 1] = value;
  }
  y[row * n + column] = v[4];`;

const NETWORK = '12 45 78 01 34 67 12 45 78 03 58 47 36 14 25 47 42 64 42'.split(' ');

const MEDIAN_BY_NETWORK = `${WINDOW}
  ${NETWORK.map(([a, b]) => `{ let t = v[${a}]; v[${a}] = min(t, v[${b}]); v[${b}] = max(t, v[${b}]); }`).join('\n')}
  y[row * n + column] = v[4];`;

const windowOf = (x, n, g) =>
  g.unroll(9, (k) => {
    const [row, column] = [g.y + Math.floor(k / 3) - 1, g.x + (k % 3) - 1];
    return x[g.clamp(row, 0, n - 1) * n + g.clamp(column, 0, n - 1)];
  });

function insertionSort(v) {
  for (let i = 1; i < 9; i++) {
    const value = v[i];
    let j = i - 1;
    while (j >= 0 && v[j] > value) {
      v[j + 1] = v[j];
      j--;
    }
    v[j + 1] = value;
  }
}

const median = (name, wgsl, body) => ({
  name: `median, ${name}`,
  sizes: [4000, 50],
  signature: {
    x: input(f32),
    y: output(f32),
    windowOf,
    insertionSort,
    network: NETWORK.map((pair) => [...pair].map(Number)),
  },
  wgsl,
  body,
});

export default [
  median('sorting a list', MEDIAN_BY_LOOPS, ({ x, y, n, windowOf, insertionSort }, g) => {
    const v = windowOf(x, n, g);
    insertionSort(v);
    y[g.y * n + g.x] = v[4];
  }),
  median('sorting a g.array', MEDIAN_BY_LOOPS, ({ x, y, n, insertionSort }, g) => {
    const v = g.array(g.f32, 9);
    for (let k = 0; k < 9; k++) {
      const [row, column] = [g.y + Math.floor(k / 3) - 1, g.x + (k % 3) - 1];
      v[k] = x[g.clamp(row, 0, n - 1) * n + g.clamp(column, 0, n - 1)];
    }
    insertionSort(v);
    y[g.y * n + g.x] = v[4];
  }),
  median('by a network', MEDIAN_BY_NETWORK, ({ x, y, n, windowOf, network }, g) => {
    const v = windowOf(x, n, g);
    for (const [a, b] of network) [v[a], v[b]] = [Math.min(v[a], v[b]), Math.max(v[a], v[b])];
    y[g.y * n + g.x] = v[4];
  }),
  {
    name: 'bilateral filter',
    isImage: true,
    sizes: [2000, 50],
    signature: { x: input(vec4), y: output(vec4) },
    body({ x: image, y, n }, g) {
      const centre = image.get(g.y, g.x);
      let sum = g.vec(0, 0, 0, 0);
      let total = 0;
      for (let dy = -3; dy <= 3; dy++)
        for (let dx = -3; dx <= 3; dx++) {
          const pixel = image.get(g.clamp(g.y + dy, 0, n - 1), g.clamp(g.x + dx, 0, n - 1));
          const change = pixel - centre;
          const weight = Math.exp(-(dx * dx + dy * dy) / 8 - g.dot(change, change) / 2);
          sum += weight * pixel;
          total += weight;
        }
      y.set(g.y, g.x, sum / total);
    },
  },
  {
    name: 'colour grading',
    sizes: [3000, 50],
    signature: { x: input(vec4), y: output(vec4) },
    body({ x: image, y, n }, g) {
      const pixel = image[g.y * n + g.x];
      let colour = Math.abs(pixel.rgb) ** 2.2 * 1.5;
      const grey = g.dot(colour, g.vec(0.2126, 0.7152, 0.0722));
      colour = Math.max(grey + 1.2 * (colour - grey), 0.001);
      colour *= 1 - 0.8 * Math.hypot(g.x / n - 0.5, g.y / n - 0.5);
      colour = (colour * (2.51 * colour + 0.03)) / (colour * (2.43 * colour + 0.59) + 0.14);
      y[g.y * n + g.x] = g.vec(g.clamp(colour, 0, 1) ** (1 / 2.2), pixel.w);
    },
  },
  {
    name: 'swirl',
    isImage: true,
    sizes: [3000, 50],
    signature: { x: input(vec4), y: output(vec4) },
    // Steep noise magnifies an error in the angle.
    tolerance: 0.05,
    body({ x: image, y, n }, g) {
      const [dx, dy] = [g.x - n / 2, g.y - n / 2];
      const angle = 2 * Math.max(1 - Math.hypot(dx, dy) / (n / 2), 0) ** 2;
      const u = n / 2 + dx * Math.cos(angle) - dy * Math.sin(angle);
      const v = n / 2 + dx * Math.sin(angle) + dy * Math.cos(angle);
      y.set(g.y, g.x, g.sample(image, (u + 0.5) / n, (v + 0.5) / n));
    },
  },
];
