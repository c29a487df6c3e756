// Lists and objects as variables, and the methods of lists and vectors.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { f32 } from 'gridloom';
import { overSmallInts, pairs, pointwise } from '../pointwise.mjs';

const over = (f) => overSmallInts(f)[0];
const refused = (words, f) => ({ ...over(f), refused: words });
const ALIASED = 'changed through another name';
const IN_A_LOOP = 'This loop changes an object in place';

export default {
  'objects merge after a branch': over((a, b) => {
    let z = { re: a, im: { v: b } };
    if (a > 2) z = { im: { v: 7 }, re: b };
    else if (b) z = { re: 0.5, im: z.im };
    const w = b > 0 ? z : { re: 1, im: { v: 2 } };
    return (100 * z.re + 10 * z.im.v + 1000 * w.re) | 0;
  }),
  'an object is carried round a loop': over((a, b) => {
    const times = (p, q) => ({ re: p.re * q.re - p.im * q.im, im: p.re * q.im + p.im * q.re });
    let z = { re: 1, im: 0 };
    for (let i = 0; i < a; i++) {
      if (i === 3) continue;
      z = times(z, { re: 1, im: b });
      if (z.re < -20) break;
    }
    return 1000 * z.re + z.im;
  }),
  'lists rotate in nested loops': over((a, b) => {
    let [p, q] = [
      [a, 1],
      [b, 2],
    ];
    for (let i = 0; i < a; i++) for (let j = 0; j < b; j++) [p, q] = [q, [p[1], p[0] + j]];
    return 1000 * p[0] + 100 * p[1] + 10 * q[0] + q[1];
  }),
  'a field widens round a loop': over((a) => {
    let s = { n: 0, list: [1, 1] };
    for (let i = 0; i < a; i++) s = { n: s.n + 0.5, list: [s.list[1], s.list[0] + s.list[1]] };
    return (2 * s.n + 100 * s.list[0]) | 0;
  }),
  'a field that is a list is replaced in a loop': over((a, b) => {
    const s = { list: [a, b] };
    for (let i = 0; i < a; i++) s.list = [s.list[1], s.list[0] + i];
    return 100 * s.list[0] + s.list[1];
  }),
  'a helper returns objects from several places': over((a, b) => {
    const find = () => {
      for (let i = 0; i < a; i++) if (i * i > b + 3) return { found: true, at: [i, b] };
      return { found: false, at: [-1, a] };
    };
    const { found, at } = find();
    return found + 10 * at[0] + 100 * at[1];
  }),
  'a list of objects at a run-time index': over((a, b) => {
    const { n, v } = [
      { n: 1, v: [a, 2] },
      { n: b, v: [3, 4] },
      { n: 5, v: [b, a] },
    ][a % 3];
    return n + 10 * v[b & 1];
  }),
  'a store to a list at a run-time index': over((a, b) => {
    const counts = [0, 0, 0];
    for (let i = 0; i < a; i++) counts[(i * b + 9) % 3] += i;
    return counts[0] + 100 * counts[1] + 10000 * counts[2];
  }),
  spread: over((a, b) => {
    const list = [1, ...[a, b], ...[]];
    const object = { p: 1, q: 2, ...{ q: a, r: b }, r: 9 };
    return Math.max(...list) + 10 * list.length + 100 * object.q + 1000 * object.r;
  }),
  rest: over((a, b) => {
    const digits = (first, ...rest) => rest.reduce((sum, v) => 10 * sum + v, first);
    const [, second, ...others] = [a, b, 3, a];
    const { p, ...rest } = { p: a, q: b, r: 4 };
    return digits(second, ...others, rest.q, rest.r, rest.p ?? 8) + digits(p);
  }),
  'methods of lists': over((a, b) => {
    const list = [a, b, 3];
    let sum = 0;
    list
      .with(-1, 7)
      .with(a % 3, 4)
      .map((v, i) => v * i + 1)
      .forEach((v, i) => {
        sum = 20 * sum + v + i;
      });
    return sum + list.reduce((p, q, i) => p * i - q) + list.reduce((p, q) => [p[1], q], [0, 0])[0];
  }),
  'callbacks are given the list': over((a, b) =>
    [a, b, 3]
      .map((v, i, all) => v * all[2 - i])
      .reduce((sum, v, i, all) => sum + v * all.length, 0),
  ),
  'methods of vectors': over((a, b, g) => {
    const v = g.vec(g.i32, 8)(a, b, 3, 4, 5, 6, 7, a);
    let sum = 0;
    v.with(a % 8, -2)
      .map((lane, i) => (lane < v[7 - i] ? i : lane))
      .forEach((lane) => {
        sum = 3 * sum + lane;
      });
    return sum + v.reduce((p, q) => p ^ q) + g.dot(v, v) + g.dot(v, 1) + Math.min(...v);
  }),
  'a wide vector merges': over((a, b, g) => {
    let v = g.vec(g.i32, 16)(b);
    for (let i = 0; i < a; i++) v = i % 2 ? v.mul(2) : v.with(i + 7, a);
    return g.dot(v, 1) + v[15];
  }),
  'magnitude and normalize do not overflow': pointwise(
    f32,
    f32,
    pairs([3e-30, -1, 4e30]),
    // A device may regroup the product with the division before it, and that would overflow.
    (a, b, g) => g.magnitude(g.vec(a, b, a)) * Math.fround(g.normalize(g.vec(a, a / 2)).y),
    { ulps: 16 },
  ),
  'normalize takes a vector whose magnitude overflows': pointwise(
    f32,
    f32,
    [3e38, -3e38],
    (a, _, g) => g.normalize(g.vec(a, a)).x,
    { ulps: 8 },
  ),

  'one of two objects is changed': refused(ALIASED, (a, b) => {
    const [p, q] = [{ n: a }, { n: b }];
    (a > b ? p : q).n += 10;
    return 100 * p.n + q.n;
  }),
  'an object is changed after it was chosen': refused(ALIASED, (a, b) => {
    const [p, q] = [{ n: a }, { n: b }];
    const chosen = a > b ? p : q;
    p.n = 7;
    return chosen.n;
  }),
  'an inner object of a chosen one is changed': refused(ALIASED, (a, b) => {
    const inner = { n: a };
    const chosen = a > b ? { inner } : { inner: { n: b } };
    chosen.inner.n = 7;
    return inner.n;
  }),
  'two lists swap in a loop and are changed': refused(IN_A_LOOP, (a, b) => {
    const first = [1];
    let [p, q] = [first, [b]];
    for (let i = 0; i < a; i++) {
      p[0] += q[0];
      [p, q] = [q, p];
    }
    return first[0] + 1000 * q[0];
  }),
  'two names become one in a loop': refused(IN_A_LOOP, (a, b) => {
    let [p, q] = [{ n: 1 }, { n: b }];
    for (let i = 0; i < a; i++) {
      p.n += 1;
      q.n *= 2;
      q = p;
    }
    return q.n;
  }),
  'one object under two names enters a loop': refused(ALIASED, (a) => {
    let p = { n: 1 };
    const q = p;
    for (let i = 0; i < a; i++) {
      p.n += 1;
      if (i === 2) p = { n: 50 };
    }
    return q.n;
  }),
  'an object in a list is changed at a run-time index': refused('is read-only', (a, b) => {
    const list = [{ n: 1 }, { n: 2 }];
    list[a & 1].n = b;
    return list[0].n + 10 * list[1].n;
  }),
  'merged objects are compared': refused('are one object', (a, b) => {
    const [p, q] = [{ n: a }, { n: b }];
    return (a > b ? p : q) === p ? 1 : 0;
  }),
};
