// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { constant, f32, fn, i32, input, output, u32 } from 'gridloom';
import { overSmallInts as over, overFewConstants, range } from '../pointwise.mjs';

const square = (v) => v * v;
const weights = [1, -2, 4];
const weighted = fn(
  (v, i) => weights[i] * square(v),
  () => [weights, square],
);

function factorial(n) {
  return n < 2 ? 1 : n * factorial(n - 1);
}

const generic = (T) => ({
  signature: { T: constant(T), x: input(f32), y: output(T) },
  args: { x: [1.5, -2.5, 7], y: 3 },
  body({ T, x, y }, g) {
    const kept = g.array(T, 2);
    kept[g.id & 1] = T(x[g.id]);
    y[g.id] = kept[0] + kept[1];
  },
});

export default {
  'a helper changes only its own parameter': over((a) => {
    const next = (v) => ++v;
    const mine = a + 41;
    return 100 * next(mine) + mine;
  }),
  'a helper at two types': {
    signature: { square, x: input(f32), y: output(f32), z: output(i32) },
    args: { x: [0.5, -1.5], y: 2, z: 2 },
    body({ square, x, y, z }, g) {
      y[g.id] = square(x[g.id]);
      z[g.id] = square(g.id + 4097);
    },
  },
  'a helper takes arrays and g': {
    signature: {
      x: input(i32),
      y: output(i32),
      copy(from, to, g) {
        to[g.id] = from[from.length - 1 - g.id];
      },
    },
    args: { x: [1, 2, 3], y: 3 },
    body: ({ x, y, copy }, g) => copy(x, y, g),
  },
  'fn() gives a helper captures': over(
    fn(
      (a, b) => weighted(a, 1) + weighted(b, a % 3),
      () => [weighted],
    ),
  ),
  'closures change the variables around them': over((a, b) => {
    let total = b;
    const add = (v) => {
      if (v === 2) return;
      total += v;
    };
    for (let i = 0; i < a; i++) add(i);
    return total;
  }),
  'functions take and return functions': over((a, b) => {
    const adder = (n) => (v) => v + n;
    const twice = (f, v) => f(f(v));
    return twice(adder(a), b) + ((v) => v << 4)(a) + hoisted(b);
    function hoisted(v) {
      return 1000 * v;
    }
  }),
  'default parameters': over((a, b) => {
    const total = (first, second = 10) => first + second;
    return total(a) + 100 * total(a, b);
  }),
  'recursion on constants': over(
    fn(
      (a) => a + factorial(5),
      () => [factorial],
    ),
  ),
  'branches on compile-time values vanish': {
    signature: { isFloat: false, config: { scale: 3, steps: [1, 2] }, y: output(i32) },
    args: { y: 3 },
    body({ isFloat, config: { scale, steps }, y }, g) {
      // The first store would not compile.
      if (isFloat) y[g.id] = 0.5;
      else y[g.id] = scale * g.id + steps[steps.length - 1];
    },
  },
  'a type from the signature': [f32, i32, u32].map(generic),
  'g.unroll lists its results': over((a, b, g) => {
    const rows = g.unroll(3, (i) => g.unroll(2, (j) => a * i + b * j));
    let s = 0;
    g.unroll(3, (i) => {
      if (rows[i][1] > 8) return;
      s = 10 * s + rows[i][0] + rows[i][1];
    });
    return s;
  }),
  'a list at a run-time index': over((a, b) => {
    const items = [a, b, 7];
    items[a % 3] += 100;
    return items[0] + 2 * items[1] + 3 * items[(b + 1) % 3];
  }),
  'tables of constants': {
    signature: {
      floats: range(40, (i) => i / 4),
      words: [1, 0xffffffff, 3, 4, 5, 6],
      grid: [
        [1, 2],
        [3, 4],
      ],
      y: output(f32),
      z: output(u32),
    },
    args: { y: 40, z: 40 },
    body({ floats, words, grid, y, z }, g) {
      y[g.id] = floats[39 - g.id] + grid[g.id & 1][(g.id >> 1) & 1];
      z[g.id] = words[g.id % 6];
    },
  },
  'objects are shared by reference': overFewConstants((a, b) => {
    const point = { x: a, inner: { y: b } };
    const same = point.inner;
    const move = (p) => {
      p.x += 1;
      if (p.x > 2) p.inner.y *= 2;
    };
    for (let i = 0; i < 2; i++) move(point);
    return 100 * point.x + same.y;
  }),
  'a helper returns an object': overFewConstants((a, b) => {
    const times = (p, q) => ({ re: p.re * q.re - p.im * q.im, im: p.re * q.im + p.im * q.re });
    let [re, im] = [1, 0];
    for (let i = 0; i < a; i++) ({ re, im } = times({ re, im }, { re: 1, im: b }));
    return re - im;
  }),
};
