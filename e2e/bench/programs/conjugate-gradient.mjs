// A step of conjugate gradients for Poisson's equation on n × n points, with zeros around them.
// `x` is the solution, `r` the residual, `p` the direction, and `rr` the residual's squared length.
import { f32, i32, input, kernel, map, output, sum } from '../../../dist/index.js';
import { randomData, seeded } from '../random.mjs';

function stencil({ n, p, ap }, g) {
  const column = g.id % n;
  const beside = (column > 0 ? p[g.id - 1] : 0) + (column < n - 1 ? p[g.id + 1] : 0);
  ap[g.id] = 4 * p[g.id] - beside - (p[g.id - n] ?? 0) - (p[g.id + n] ?? 0);
}

const laplacian = kernel({ n: i32, p: input(f32), ap: output(f32) }, stencil);

const times = (a, b) => a * b;
const over = (a, b) => a / b;
const plusScaled = (a, scale, b) => a + scale * b;
const minusScaled = (a, scale, b) => a - scale * b;
const dot = (a, b) => sum(map(times, a, b));
const plainDot = (a, b) => a.reduce((total, v, i) => total + v * b[i], 0);

export function conjugateGradient(n) {
  const b = randomData([n, n], seeded(1));
  return {
    start: { x: new Float32Array(n * n), r: b, p: b, rr: Float32Array.of(plainDot(b, b)) },
    options: { rr: { shape: [] } },
    results: ['x', 'r', 'p', 'rr'],
    step(gpu, { x, r, p, rr }) {
      const ap = gpu.zeros(f32, n * n);
      gpu.run(laplacian, { n, p, ap });
      const alpha = map(over, rr, dot(p, ap));
      map(plusScaled, x, alpha, p, { out: x });
      map(minusScaled, r, alpha, ap, { out: r });
      const next = dot(r, r);
      const beta = map(over, next, rr);
      map((v) => v, next, { out: rr });
      map(plusScaled, r, beta, p, { out: p });
    },
    reference({ x, r, p, rr }) {
      const ap = new Float64Array(n * n);
      for (let id = 0; id < n * n; id++) stencil({ n, p, ap }, { id });
      const alpha = rr[0] / plainDot(p, ap);
      x.set(x.map((v, i) => v + alpha * p[i]));
      r.set(r.map((v, i) => v - alpha * ap[i]));
      const next = plainDot(r, r);
      p.set(r.map((v, i) => v + (next / rr[0]) * p[i]));
      rr[0] = next;
    },
  };
}
