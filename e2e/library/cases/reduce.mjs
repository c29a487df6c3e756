import { argmax, bf16, bool, f16, f32, i8, i32, reduce, sum, u8, u32, vec } from 'gridloom';
import { isLong, NUMBERS } from '../../conformance/scalars.mjs';
import { FUNCTIONS } from '../trial.mjs';
import { AFFINE, LENGTHS, randomShape, randomView, rowShapes, termsFor } from './shared.mjs';

const NAMES = ['sum', 'prod', 'mean', 'min', 'max', 'argmin', 'argmax'];

/** Factors of about 1 keep a product in range. At 64 bits, odd ones keep it from wrapping to 0. */
function dataFor(t, name, shape, type = f32) {
  if (name === 'sum') return termsFor(t, shape, type);
  if (name !== 'prod' || type === bool) return t.random(shape, type);
  if (/f/.test(type.scalar))
    return t.from(shape, () => t.oneOf([1, -1]) * 2 ** ((t.next() - 0.5) / 64), type);
  const x = t.random(shape, type);
  if (isLong(type)) x.data = x.data.map((value) => value | 1n);
  else {
    x.data = x.data.map((value) => (value < 0 ? -1 : 1));
    for (let i = 0; i < 19; i++) x.data[Math.floor(t.next() * x.data.length)] = 3;
  }
  return x;
}

function randomAxis(t, rank) {
  const axes = [...Array(rank).keys()].map((axis) => t.oneOf([axis, axis - rank]));
  const some = axes.filter(() => t.next() < 0.5).toReversed();
  return t.oneOf([undefined, t.oneOf(axes), t.oneOf(axes), some.length ? some : axes]);
}

const tall = (t) => t.upTo([2 ** 14], [2 ** 18], [2 ** 24]);

export const cases = {
  async 'sums of any length'(t) {
    for (const n of [0, ...t.upTo(...LENGTHS), ...t.upTo([300_007], [], [2 ** 26])])
      await t.check('sum', t.random(n));
    await t.check('sum', t.random([]));
  },

  async 'rows and columns'(t) {
    for (const shape of rowShapes(t)) {
      await t.check('sum', t.random(shape), { axis: 1 });
      await t.check('sum', t.random(shape.toReversed()), { axis: 0 });
    }
  },

  async 'tall and wide'(t) {
    for (const n of tall(t))
      for (const x of [t.random([n, 3]), t.random([3, n])])
        for (const axis of [0, 1])
          for (const name of t.upTo(['sum'], ['argmax'])) await t.check(name, x, { axis });
  },

  async 'random shapes, axes and views'(t) {
    for (const name of NAMES)
      for (const shape of t.draws(1, () => randomShape(t))) {
        const options = { axis: randomAxis(t, shape.length), keepDims: t.next() < 0.3 };
        await t.as({ view: randomView(t) }).check(name, dataFor(t, name, shape), options);
      }
  },

  async 'axes that are apart'(t) {
    await t.check('sum', t.random([5, 7, 9, 11]), { axis: [0, 2] });
    await t.check('argmin', t.random([5, 7, 9]), { axis: [0, -1], keepDims: true });
    await t.check('sum', t.random([5, 7]), { axis: [] });
  },

  async 'small types widen'(t) {
    for (const type of [bool, i8, u32]) await t.check('sum', termsFor(t, 1031, type));
    await t.check(
      'mean',
      t.from(1000, () => 2 ** 31 - 1, i32),
    );
    await t.check('max', t.random([9, 33], vec(f32, 3)), { axis: 1 });
    // In their own type these would stop growing at 2048 and at 256.
    for (const type of [f16, bf16])
      await t.check(
        'sum',
        t.from(40_000, () => 1, type),
      );
    await t.check(
      'mean',
      t.from(4099, () => 60_000, f16),
    );
  },

  async 'a long sum of one sign stays accurate'(t) {
    for (const n of t.upTo([200_000], [], [2 ** 25])) {
      await t.check(
        'sum',
        t.from(n, () => 0.1),
      );
      await t.check(
        'sum',
        t.from([n / 2, 2], () => 0.1),
        { axis: 0 },
      );
    }
  },

  async 'empty axes'(t) {
    const x = t.random([3, 0]);
    for (const name of ['sum', 'prod', 'mean'])
      await t.as({ out: 'plain' }).check(name, x, { axis: 1 });
    for (const name of NAMES) await t.check(name, x, { axis: 0 });
    for (const name of NAMES.slice(3))
      await t.refuses(() => FUNCTIONS[name](t.upload(x), { axis: 1 }), [name, '[3, 0]']);
    await t.check('reduce', t.random([3, 0], i32), (a, b) => a & b, -1, { axis: 1 });
  },

  async 'NaN propagates, and infinities and ties are kept apart'(t) {
    for (const n of t.upTo([33_333], [2, 7, 300, 4099])) {
      const late = Math.floor(n * 0.7);
      const rows = [
        (j) => (j === late || j === n - 1 ? NaN : j),
        (j) => (j === 0 ? NaN : -j),
        () => -Infinity,
        () => Infinity,
        (j) => (j >= late ? 5 : j % 3),
        (j) => (j >= late ? -5 : j % 3),
        (j) => (j < late ? -0 : 0),
        (j) => (j < late ? 0 : -0),
      ];
      const x = t.from([rows.length, n], (i) => rows[Math.floor(i / n)](i % n));
      for (const view of t.upTo([undefined], ['reversed']))
        for (const name of ['sum', ...NAMES.slice(3)])
          await t.as({ view }).check(name, x, { axis: 1 });
    }
    for (const [name, value] of [
      ['argmax', -(2 ** 31)],
      ['argmin', 2 ** 31 - 1],
    ])
      await t.check(
        name,
        t.from(5000, () => value, i32),
      );
  },

  async 'functions that do not commute'(t) {
    const { vectors, structs } = AFFINE;
    const tries = t.upTo(
      [[[70_001]], [[5, 1031], 1], [[1031, 5], 0], [[301, 7], 1]],
      [
        [[4096]],
        [[3, 16_384], 1],
        [[16_384, 4], 0],
        [[7, 300, 64], 1],
        [
          [5, 7, 9],
          [2, 0],
        ],
        [[64, 64], 1],
      ],
      [[[2 ** 22]], [[2 ** 20, 3], 0]],
    );
    for (const [shape, axis] of tries)
      for (const view of t.upTo([undefined], ['reversed']))
        await t
          .as({ view })
          .check('reduce', vectors.random(t, shape), vectors.compose, vectors.identity, { axis });
    await t.check('reduce', structs.random(t, 4099), structs.compose, structs.identity);
    const lastNonZero = (a, b) => (b === 0 ? a : b);
    await t.check(
      'reduce',
      t.from(40_000, (i) => (i < 30_002 ? i : 0)),
      lastNonZero,
      0,
    );
  },

  async mistakes(t) {
    const x = t.upload(t.random([2, 3]));
    for (const axis of [2, -3, 0.5, [0, 0], [1, -1]])
      await t.refuses(() => sum(x, { axis }), ['sum', '[2, 3]']);
    await t.refuses(() => sum(x, { axis: '0' }), ['sum']);
    await t.refuses(() => argmax(t.upload(t.random(4, vec(f32, 2)))), ['argmax', 'vec(f32, 2)']);
    await t.refuses(() => reduce(x, (a, b) => a + b), ['reduce']);
  },
};

export const thorough = {
  async 'every function of every type'(t) {
    for (const type of [...NUMBERS, vec(i32, 2), vec(f16, 4), vec(u8, 3)])
      for (const name of NAMES) {
        if (name.startsWith('arg') && type.lanes > 1) continue;
        const [shape, axis] = t.oneOf([[[4099]], [[7, 260], 1], [[131, 12], 0]]);
        await t.check(name, dataFor(t, name, shape, type), { axis });
      }
    await t.check('prod', t.list([1, 1, 0], bool));
  },

  async 'tuning keeps the bits'(t) {
    const tuned = t.as({ gpu: await t.open({ tuning: undefined }) });
    for (const [shape, axis] of [[[100_003]], [[300, 301], 0], [[300, 301], 1]]) {
      const x = tuned.upload(t.random(shape));
      const total = async () => [...(await tuned.keep(() => sum(x, { axis })).read())];
      const before = await total();
      for (let i = 0; i < 40; i++) sum(x, { axis }).dispose();
      await tuned.gpu.tuned();
      t.equal(`the sum of [${shape}]`, await total(), before);
    }
  },
};
