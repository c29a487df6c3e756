// variance, quantile, searchsorted, and the type of a mean.
import {
  bool,
  f16,
  f32,
  f64,
  i8,
  i32,
  i64,
  mean,
  quantile,
  searchsorted,
  u8,
  u32,
  variance,
  vec,
} from 'gridloom';
import { isFloat } from '../../conformance/scalars.mjs';
import {
  ALL_NUMBERS,
  indicesBelow,
  isBroad,
  randomShape,
  randomView,
  rowShapes,
  SPECIALS,
  SUBNORMALS,
} from './shared.mjs';

const SIDES = ['left', 'right'];

function inOrder(x) {
  x.data.sort();
  return x;
}

export const cases = {
  async variance(t) {
    for (const shape of t.level
      ? rowShapes(t)
      : [
          [5, 1],
          [3, 257],
        ])
      await t.check('variance', t.random(shape), { axis: 1 });
    await t.check('variance', t.random([33, 7]), { axis: 0, keepDims: true, ddof: 1 });
    for (const shape of [[], [0], [9001]]) await t.check('variance', t.random(shape));
    for (const ddof of [0.5, 3, 4]) await t.check('variance', t.random(3), { ddof });
    await t.check('variance', t.random([0, 3]), { axis: 1 });
    for (const value of [NaN, Infinity, -Infinity])
      for (const values of [
        [value, 1, 2],
        [1, 2, value],
      ])
        await t.check('variance', t.list(values));
    const huge = t.keep(() => variance(t.upload(t.list([1e20, -1e20, 0]))));
    t.equal('a variance beyond f32', (await huge.read())[0], Infinity);
  },

  async 'a large mean costs a variance no digits'(t) {
    for (const n of t.upTo([3, 9001], [257, 100_000], [2 ** 23])) {
      await t.check(
        'variance',
        t.from(n, () => 1e6 + t.next()),
      );
      await t.check(
        'variance',
        t.from(n, (i) => (i ? 1e6 + t.next() : 0)),
      );
      for (const value of [0.1, 3e38])
        await t.check(
          'variance',
          t.from(n, () => value),
        );
      if (!isBroad(t)) continue;
      await t.check(
        'variance',
        t.from(n, (i) => 2e9 + (i % 7), i32),
      );
      await t.check(
        'variance',
        t.from(n, (i) => 2n ** 50n + BigInt(i % 7), i64),
      );
    }
  },

  async quantile(t) {
    for (const shape of t.upTo(
      [
        [3, 1],
        [3, 2],
        [5, 100],
      ],
      [
        [2, 2049],
        [1, 70_001],
      ],
      [[1, 2 ** 22 + 1]],
    ))
      for (const q of [0.5, [0, 0.1, 1 / 3, 0.999, 1]])
        await t.check('quantile', t.random(shape), q, { axis: -1 });
    for (const shape of [[], [3, 5]]) await t.check('quantile', t.random(shape), [0.3]);
    await t.check('quantile', t.random([0, 3]), 0.3, { axis: 1 });
    if (isBroad(t))
      await t.check('quantile', t.random([4, 3, 5]), [0.9, 0.2], { axis: [0, 2], keepDims: true });
    for (const values of [
      [1, NaN, 2],
      [-Infinity, 1, Infinity],
      [Infinity, Infinity, 0],
      [-3e38, 3e38],
    ])
      await t.check('quantile', t.list(values), [0, 0.25, 0.5, 0.75, 1]);
  },

  async searchsorted(t) {
    const specials = t.list([...SPECIALS, ...SUBNORMALS]);
    for (const side of SIDES) {
      for (const n of t.upTo([0, 1, 2, 100], [4099], [2 ** 18]))
        await t.check(
          'searchsorted',
          inOrder(indicesBelow(t, n / 3, n, f32)),
          t.from([2, n + 3], (i) => i / 2 - 1),
          { side },
        );
      await t.check(
        'searchsorted',
        inOrder(t.list([...specials.data, ...specials.data])),
        specials,
        { side },
      );
      if (!isBroad(t)) continue;
      for (const value of [0.1, NaN, -0, 1e300])
        await t.check('searchsorted', t.list([0, 0.1, 0.1, Infinity, NaN]), value, { side });
      for (const value of [2 ** 24 + 1, 0.5, -1e30, 2 ** 40, NaN])
        await t.check(
          'searchsorted',
          t.list([0, 1, 2 ** 24, 2 ** 24 + 1, 2 ** 31 - 1], i32),
          value,
          { side },
        );
    }
    await t.check('searchsorted', t.list([1]), t.random(0));
  },

  async 'a mean of another type'(t) {
    for (const [from, type] of t.upTo(
      [[f16, f32]],
      [
        [f32, f16],
        [u8, f16],
        [i64, f32],
        [i32, f64],
      ],
    ))
      await t
        .as(type.scalar === 'f64' ? { tolerance: 1e-14 } : {})
        .check('mean', t.random([3, 1001], from), { axis: 1, type });
  },

  async mistakes(t) {
    const [x, row, empty] = [[2, 3], [3], [0]].map((shape) => t.upload(t.random(shape)));
    for (const [name, f] of Object.entries({ mean, variance }))
      await t.refuses(() => f(x, { type: i32 }), [name, 'float']);
    for (const ddof of [NaN, '1'])
      await t.refuses(() => variance(x, { ddof }), ['variance', 'ddof']);
    for (const q of [-0.1, 50, NaN, [0.5, 2], undefined])
      await t.refuses(() => quantile(x, q), ['quantile', 'q']);
    await t.refuses(() => quantile(empty, 0.5), ['quantile', 'empty']);
    await t.refuses(
      () => quantile(t.upload(t.random(3, vec(f32, 2))), 0.5),
      ['quantile', 'vec(f32, 2)'],
    );
    await t.refuses(() => searchsorted(x, 1), ['searchsorted', '[2, 3]']);
    await t.refuses(
      () => searchsorted(row, 1, { side: 'both' }),
      ['searchsorted', 'side', 'right'],
    );
    await t.refuses(() => searchsorted(row, t.upload(t.random(3, i64))), ['searchsorted', 'i64']);
  },
};

export const thorough = {
  async 'every type'(t) {
    for (const type of ALL_NUMBERS) {
      const judged = t.as(type.scalar === 'f64' ? { tolerance: 1e-13 } : {});
      const x = t.random([3, 101], type);
      if (!/[iu]64/.test(type.scalar)) await judged.check('variance', x, { axis: 1 });
      await judged.check('quantile', x, [0, 0.333, 1], { axis: 1 });
      const pool = [...t.random(30, type).data, ...(isFloat(type) ? SPECIALS : [])];
      const drawn = () => t.from(61, () => t.oneOf(pool), type);
      for (const side of SIDES) await t.check('searchsorted', inOrder(drawn()), drawn(), { side });
    }
    for (const type of [bool, vec(f32, 3), vec(u8, 4)])
      await t.check('variance', t.random([101, 3], type), { axis: 0 });
    await t.check('variance', t.random(101), { type: f16 });
  },

  async 'searchsorted compares two types exactly'(t) {
    const values = [
      -(2 ** 31),
      -1,
      -0.5,
      0,
      0.5,
      1,
      127,
      255,
      2 ** 24,
      2 ** 24 + 1,
      2 ** 31 - 1,
      2 ** 31,
      2 ** 32 - 1,
      NaN,
    ];
    const pairs = [
      [i32, u32],
      [i32, f32],
      [u32, f32],
      [i8, u8],
      [f16, f32],
      [f16, i32],
      [f64, f32],
    ];
    for (const [a, b] of pairs.flatMap((pair) => [pair, pair.toReversed()]))
      for (const side of SIDES)
        await t.check('searchsorted', inOrder(t.list(values, a)), t.list(values, b), { side });
  },

  async 'random shapes and views'(t) {
    for (const shape of t.draws(4, () => randomShape(t, t.between(1, 4), 5e4))) {
      const viewed = t.as({ view: randomView(t), out: randomView(t) });
      const some = [...shape.keys()].filter(() => t.next() < 0.5);
      const options = { axis: some.length ? some : undefined, keepDims: t.next() < 0.5 };
      await viewed.check('variance', t.random(shape), options);
      await viewed.check(
        'quantile',
        t.random(shape),
        t.oneOf([t.next(), [t.next(), 0.5]]),
        options,
      );
    }
  },
};
