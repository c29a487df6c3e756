import {
  bf16,
  bool,
  cumsum,
  f16,
  f32,
  filter,
  histogram,
  i8,
  i16,
  i32,
  i64,
  scan,
  u8,
  u16,
  u32,
  vec,
} from 'gridloom';
import { sameAs } from '../expected.mjs';
import {
  AFFINE,
  LENGTHS,
  Record,
  randomShape,
  randomView,
  rowShapes,
  SPECIALS,
  termsFor,
} from './shared.mjs';

const isPositive = (x) => x > 0;

/** Values from `low` to `high`, both of them first, and none near an edge between two bins. */
const clearOfEdges = (t, n, bins, [low, high]) =>
  t.from(n, (i) => {
    const place = Math.floor(t.next() * bins) + 0.05 + 0.9 * t.next();
    return [low, high][i] ?? low + (place * (high - low)) / bins;
  });

export const cases = {
  async 'cumsum of any length'(t) {
    for (const n of [0, ...t.upTo(...LENGTHS), ...t.upTo([300_007], [], [2 ** 24])]) {
      await t.check('cumsum', t.random(n));
      if (n < 2 ** 23) await t.check('cumsum', termsFor(t, n, i32), { exclusive: true });
    }
    await t.check('cumsum', t.random([5, 7]));
    await t.check('cumsum', t.random([]));
  },

  async 'cumsum of rows and columns'(t) {
    for (const shape of [[0, 3], [3, 0], ...rowShapes(t)]) {
      await t.check('cumsum', t.random(shape), { axis: -1 });
      await t.check('cumsum', t.random(shape.toReversed()), { axis: 0 });
    }
    for (const n of t.upTo([], [2 ** 16], [2 ** 22]))
      for (const shape of [
        [n, 3],
        [3, n],
      ])
        for (const axis of [0, 1]) await t.check('cumsum', t.random(shape), { axis });
  },

  async 'cumsum of random shapes and views'(t) {
    for (const shape of t.draws(2, () => randomShape(t))) {
      const options = { axis: t.oneOf([undefined, ...shape.keys()]), exclusive: t.next() < 0.5 };
      await t.as({ view: randomView(t) }).check('cumsum', t.random(shape), options);
    }
  },

  async 'cumsum of other types'(t) {
    for (const type of t.upTo([u8], [bool, i8, i16, u16, u32, i64, bf16, vec(f32, 3), vec(i32, 2)]))
      await t.check('cumsum', termsFor(t, 5003, type));
    await t.check(
      'cumsum',
      t.from(9000, () => 1, f16),
    );
  },

  async 'NaN and infinity spoil only what follows'(t) {
    for (const value of [NaN, Infinity])
      for (const exclusive of [false, true])
        await t.check(
          'cumsum',
          t.from(20_000, (i) => (i === 12_345 ? value : 1)),
          { exclusive },
        );
  },

  async 'scans that do not commute'(t) {
    const { vectors, structs } = AFFINE;
    const tries = t.upTo(
      [[[70_001]], [[5, 1031], 1], [[1031, 5], 0]],
      [[[301, 7], 1], [[4096]], [[3, 16_384], 1], [[16_384, 4], 0], [[7, 300, 8], 1]],
      [[[2 ** 21]]],
    );
    for (const [shape, axis] of tries)
      for (const exclusive of t.upTo([false], [true]))
        await t.check('scan', vectors.random(t, shape), vectors.compose, vectors.identity, {
          axis,
          exclusive,
        });
    await t.check('scan', structs.random(t, 4099), structs.compose, structs.identity, {
      exclusive: true,
    });
    await t.check('scan', t.random(9001), (a, b) => Math.max(a, b), -Infinity, { exclusive: true });
  },

  async filter(t) {
    for (const n of [0, ...t.upTo(...LENGTHS)]) await t.check('filter', t.random(n), isPositive);
    for (const value of [1, -1])
      await t.check(
        'filter',
        t.from(9001, () => value),
        isPositive,
      );
    await t.as({ view: 'reversed' }).check('filter', t.random([67, 131]), isPositive);
    await t.check('filter', t.random(5003, u8), (x) => x % 3 === 0);
    if (!t.level) return;
    await t.check('filter', t.list(SPECIALS), (x) => x !== 1);
    await t.check('filter', t.random(5003, Record), ({ weight, tag }) => weight > 0 && tag > 9);
    await t.check('filter', t.random(5003, vec(f32, 3)), (v) => v.x < v.z);
    await t.check('filter', t.random(5003, f16), isPositive);
  },

  async 'filter with a count'(t) {
    for (const n of [0, 1, 20_011]) {
      const x = t.random(n);
      const kept = x.data.filter(isPositive);
      const count = t.upload(t.list([77], i32));
      const padded = sameAs(t.from(n, (i) => kept[i] ?? 0));
      const input = t.upload(x);
      await t.compare(
        `of ${n}`,
        t.keep(() => filter(input, isPositive, { count })),
        padded,
      );
      t.equal('the count', [...(await count.read())], [kept.length]);
      await t.compare(`of ${n} in place`, filter(input, isPositive, { count, out: input }), padded);
    }
  },

  async 'histograms of floats'(t) {
    for (const bins of t.upTo([1, 10, 5003], [2, 256, 1024, 4096, 4097, 100_000]))
      for (const n of t.upTo([20_011], [2], [2 ** 21])) {
        const x = clearOfEdges(t, n, bins, [-3, 5]);
        await t.check('histogram', x, { bins, range: [-3, 5] });
        await t.check('histogram', x, { bins });
      }
    await t.as({ out: 'plain' }).check('histogram', t.list(SPECIALS), { bins: 3, range: [-1, 1] });
    await t.check('histogram', t.list([NaN, 1, Infinity, 2.5, 11, -Infinity]));
    await t.check(
      'histogram',
      t.from(70_000, () => 3),
      { bins: 5 },
    );
    for (const values of [[], [NaN]])
      await t.as({ out: 'plain' }).check('histogram', t.list(values));
    await t.check('histogram', t.list([-3e38, 1e38, 3e38]), { bins: 2 });
  },

  async 'histograms of bytes'(t) {
    for (const type of t.upTo([u8], [i8]))
      for (const n of t.upTo([0, 3, 9001], [16, 300_007], [2 ** 24 + 1]))
        for (const view of t.upTo([undefined], n < 1e4 ? ['shifted', 'stepped', 'flipped'] : [])) {
          const x = t.random(n, type);
          for (const options of t.upTo(
            [
              { bins: 256, range: [0, 256] },
              { bins: 7, range: [-20.5, 100] },
            ],
            [{}, { bins: 5003, range: [-128, 255] }],
          ))
            await t.as({ view }).check('histogram', x, options);
        }
  },

  async 'histograms of integers between any ends'(t) {
    for (const [type, first] of [
      [i32, -50],
      [i32, 1e9],
      [i32, -(2 ** 31)],
      [u32, 2 ** 32 - 100],
    ]) {
      const x = t.from(100, (i) => first + i, type);
      for (const [bins, low, high] of [
        [100, -0.5, 99.5],
        [12, 10.5, 40.5],
        [7, 3.1, 77.77],
        [5, 6.9, 7.2],
        [5, 7.1, 7.2],
        [3, 200.5, 1e12],
        [2, 50 - 2 ** 40, 50 + 2 ** 40],
      ])
        await t.check('histogram', x, { bins, range: [first + low, first + high] });
    }
    // Both sides of every edge, in bins that are wider than an f32 counts.
    const edges = t.from(200, (i) => (i >> 1) * 40_000_001 - (i & 1), u32);
    await t.check('histogram', edges, { bins: 100, range: [-0.5, 4_000_000_099.5] });
  },

  async 'histograms of integers are exact'(t) {
    await t.check('histogram', t.random(20_011, u8), { bins: 256, range: [0, 256] });
    await t.check(
      'histogram',
      t.from(999, (i) => i - 500, i32),
      { bins: 7, range: [-300, 400] },
    );
    const near = t.from(100, (i) => 2 ** 30 + i, i32);
    await t.check('histogram', near, { bins: 9, range: [2 ** 30 + 5, 2 ** 30 + 95] });
    await t.check('histogram', t.random(5003, i32), {
      bins: 1000,
      range: [-(2 ** 31), 2 ** 31 - 1],
    });
    if (!t.level) return;
    await t.check('histogram', near, { bins: 11 });
    await t.check('histogram', t.random(5003, u32), { bins: 16, range: [0, 2 ** 32] });
    await t.check('histogram', t.random(5003, u32), { bins: 7, range: [-1000, 3e9] });
    await t.check('histogram', t.random(5003, i16), { bins: 3, range: [-0.5, 9000.25] });
  },

  async mistakes(t) {
    const x = t.upload(t.random([2, 3]));
    await t.refuses(() => cumsum(x, { axis: 2 }), ['cumsum', '[2, 3]']);
    await t.refuses(() => cumsum(x, { axis: [0, 1] }), ['cumsum']);
    await t.refuses(() => scan(x, (a, b) => a + b), ['scan']);
    await t.refuses(() => filter(x, isPositive, { count: x }), ['filter', 'count']);
    for (const bins of [0, -1, 2.5, NaN])
      await t.refuses(() => histogram(x, { bins }), ['histogram', 'bins']);
    for (const range of [[1, 0], [1e9, 1e9 + 3], [0, Infinity], [NaN, 1], [0], 5])
      await t.refuses(() => histogram(x, { range }), ['histogram', 'range']);
  },
};
