// Ten element-wise calls and a sum, which need only one pass over memory.
import { numpy as np } from '@jax-js/jax';
import { map, sum } from '../../../dist/index.js';
import { randomData, seeded } from '../random.mjs';

const PART = 256;

/** Each takes the value so far, and `y` if it has a second parameter. Beside it is jax-js's. */
const CALLS = [
  [(v, y) => v * y, (v, y) => v.mul(y.ref)],
  [(v) => v + 0.5, (v) => v.add(0.5)],
  [(v) => Math.tanh(v), (v) => np.tanh(v)],
  [(v, y) => v - y, (v, y) => v.sub(y.ref)],
  [(v) => Math.abs(v), (v) => np.abs(v)],
  [(v) => Math.sqrt(v), (v) => np.sqrt(v)],
  [(v) => v * -1.5, (v) => v.mul(-1.5)],
  [(v) => Math.exp(v), (v) => np.exp(v)],
  [(v, y) => Math.max(v, y), (v, y) => np.maximum(v, y.ref)],
  [(v) => v * v, (v) => np.square(v)],
];

function inJaxJs(x, y) {
  const values = CALLS.reduce((v, [, call]) => call(v, y), x);
  y.dispose();
  return values;
}

/** jax-js spreads a sum over few threads, so a long one is quicker in stages. */
const sumInStages = (v) => (v.size > PART ? sumInStages(v.reshape([PART, -1]).sum(0)) : v.sum());

export function elementwise(length) {
  const random = seeded(1);
  return {
    start: {
      x: randomData([length], random),
      y: randomData([length], random),
      total: new Float32Array(1),
    },
    options: { total: { shape: [] } },
    results: ['total'],
    step(_, { x, y, total }) {
      const values = CALLS.reduce((v, [f]) => (f.length > 1 ? map(f, v, y) : map(f, v)), x);
      sum(values, { out: total });
    },
    reference({ x, y, total }) {
      const values = CALLS.reduce((all, [f]) => all.map((v, i) => f(v, y[i])), x);
      total[0] = values.reduce((a, b) => a + b);
    },
    jaxJs: [(x, y) => inJaxJs(x, y).sum(), (x, y) => sumInStages(inJaxJs(x, y))],
  };
}
