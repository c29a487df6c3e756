// take and takeAlongAxis.
import { argsort, bool, f16, f32, i32, i64, take, takeAlongAxis, u8, vec } from 'gridloom';
import { isInteger, NUMBERS } from '../../conformance/scalars.mjs';
import { EXPECTED } from '../expected.mjs';
import {
  ALL_NUMBERS,
  checkReported,
  indicesBelow,
  isBroad,
  Record,
  randomShape,
  randomView,
  SPECIALS,
  SUBNORMALS,
  straysOf,
} from './shared.mjs';

export const cases = {
  async 'elements, rows and columns'(t) {
    for (const [shape, count] of t.upTo(
      [[[7, 8], 5]],
      [[[301, 33], 1001]],
      [[[50_257, 64], 100_003]],
    )) {
      const x = t.random(shape);
      await t.check('take', x, indicesBelow(t, x.data.length, [2, count]));
      await t.check('take', x, indicesBelow(t, shape[0], count), { axis: 0 });
      await t.check('take', x, indicesBelow(t, shape[1], [2, 3]), { axis: -1 });
    }
    const specials = t.list([...SPECIALS, ...SUBNORMALS]);
    await t.check(
      'take',
      specials,
      t.from(12, (i) => 11 - i, i32),
    );
    await t.as({ out: 'input' }).check('take', specials, indicesBelow(t, 12, 12));
    await t.as({ out: 'shifted' }).check('take', t.random(7, u8), indicesBelow(t, 7, 9));
  },

  async 'no axes, and no elements'(t) {
    await t.check('take', t.random([3, 4]), indicesBelow(t, 3, []), { axis: 0 });
    await t.check('take', t.random([]), indicesBelow(t, 1, 3));
    await t.check('take', t.random([3, 4]), t.random(0, i32), { axis: 1 });
    await t.check('take', t.random([3, 0]), indicesBelow(t, 3, 2), { axis: 0 });
    await t.check('takeAlongAxis', t.random([3, 4]), t.random([3, 0], i32));
  },

  async 'along an axis, where the others broadcast'(t) {
    for (const [shape, own, axis] of t.upTo(
      [
        [
          [5, 7],
          [5, 3],
        ],
        [[5, 7], [9, 1], 0],
      ],
      [
        [[1, 7], [5, 3], 1],
        [[5, 7], [1, 3], -1],
        [[3, 1, 8], [3, 4, 8], 1],
        [[3, 131, 4], [1, 200, 1], 1],
      ],
      [[[4099, 1024], [4099, 1024], 1]],
    ))
      await t.check('takeAlongAxis', t.random(shape), indicesBelow(t, shape.at(axis ?? -1), own), {
        axis,
      });
    const x = t.random([5, 7]);
    const sorted = t.keep(() => takeAlongAxis(t.upload(x), argsort(t.upload(x))));
    await t.compare('what argsort gives', sorted, EXPECTED.sort(x));
  },

  async 'an index out of range reads 0'(t) {
    for (const type of t.upTo([i32], NUMBERS.filter(isInteger)).concat(isBroad(t) ? [i64] : [])) {
      const strays = straysOf(t, type);
      for (const [name, x, options] of [
        ['take', t.random([3, 4]), { axis: 0 }],
        ['take', t.random([3, 4]), { axis: 1 }],
        ['take', t.random(0), {}],
        ['takeAlongAxis', t.random(3), {}],
      ]) {
        await t.as({ out: 'plain' }).check(name, x, strays, options);
        await checkReported(t, `${name} of [${x.shape}] at ${type}`);
      }
    }
  },

  async mistakes(t) {
    const [x, floats] = [[2, 3], [2]].map((shape) => t.upload(t.random(shape)));
    const [flat, tall] = [[2], [3, 3]].map((shape) => t.upload(indicesBelow(t, 2, shape)));
    await t.refuses(() => take(x, floats), ['take', 'f32', 'integers']);
    await t.refuses(() => take(x, t.upload(t.random(2, bool))), ['take', 'filter']);
    await t.refuses(() => take(x, [0, 1]), ['take', 'indices']);
    await t.refuses(() => take(x, flat, { axis: 2 }), ['take', 'axis']);
    await t.refuses(() => takeAlongAxis(x, flat), ['takeAlongAxis', '[2, 3]', '[2]']);
    await t.refuses(() => takeAlongAxis(x, tall), ['takeAlongAxis', '[2, 3]', '[3, 3]']);
    const deep = t.upload(indicesBelow(t, 1, Array(8).fill(1)));
    await t.refuses(() => take(x, deep, { axis: 0 }), ['take', '8 axes'], 'limit');
  },
};

export const thorough = {
  async 'every type'(t) {
    for (const type of [...ALL_NUMBERS, bool, vec(u8, 3), vec(f32, 3), Record]) {
      for (const width of [3, 16])
        await t.check('take', t.random([5, width], type), straysOf(t, i32), { axis: 0 });
      await checkReported(t, `take of ${type}`);
      await t.check('takeAlongAxis', t.random([3, 5], type), indicesBelow(t, 5, [3, 7]));
    }
  },

  async 'out may be the indices'(t) {
    for (const n of [9, 20_011]) {
      const x = indicesBelow(t, n, n);
      const out = t.upload(x);
      await t.compare(`of ${n}`, take(out, out, { out }), EXPECTED.take(x, x));
    }
  },

  async 'random shapes and views'(t) {
    for (const shape of t.draws(5, () => randomShape(t, t.between(1, 4), 2e4))) {
      const viewed = t.as({ view: randomView(t), out: randomView(t) });
      const [x, axis] = [t.random(shape, t.oneOf([f32, u8, f16, i64])), t.oneOf([...shape.keys()])];
      await viewed.check('take', x, indicesBelow(t, shape[axis], [2, 3]), { axis });
      await viewed.check('take', x, indicesBelow(t, x.data.length, shape));
      await viewed.check('takeAlongAxis', x, indicesBelow(t, shape[axis], shape.with(axis, 5)), {
        axis,
      });
    }
  },
};
