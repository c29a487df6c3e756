// Arrays that are made on the device.
import {
  arange,
  bool,
  eye,
  f16,
  f32,
  fromFunction,
  full,
  i8,
  i32,
  i64,
  linspace,
  u8,
  u32,
  u64,
  vec,
} from 'gridloom';
import { isFloat, isLong } from '../../conformance/scalars.mjs';
import { EXPECTED } from '../expected.mjs';
import { VIEWS } from '../tensor.mjs';
import { ALL_NUMBERS, isBroad, Record, SPECIALS, SUBNORMALS } from './shared.mjs';

const placed = (i, j) => 100 * i - j;

/** Allows one rounding to f32, or a few to f64. */
const roundedOnce = (t, type) => t.as({ tolerance: type && isLong(type) ? 2 ** -51 : 2 ** -24 });

export const cases = {
  async full(t) {
    const pixels = t.keep(() => full(t.gpu, 1, 7, { type: vec(u8, 3) }));
    t.equal('a number for all lanes', [...(await pixels.read())], [7, 7, 7]);
    for (const shape of t.upTo([[], 0, [3, 0], [7, 9]], [70_001], [[4099, 4099]]))
      await t.check('full', t.gpu, shape, 0.1);
    for (const value of [...SPECIALS, ...SUBNORMALS, 1e39]) await t.check('full', t.gpu, 3, value);
    await t.as({ out: 'shifted' }).check('full', t.gpu, 7, 200, { type: u8 });
    if (!isBroad(t)) return;
    for (const value of [true, false, -(2n ** 63n)]) await t.check('full', t.gpu, 5, value);
    await t.check('full', t.gpu, 5, 2n ** 64n - 1n, { type: u64 });
    await t.check('full', t.gpu, 5, [1, 2, 3], { type: vec(u8, 3) });
    await t.check('full', t.gpu, 5, { id: 7, weight: 0.5, tag: 3 }, { type: Record });
  },

  async arange(t) {
    const counted = t.keep(() => arange(t.gpu, 5, { step: 2, type: f32 }));
    t.equal('a lone end with options', [counted.type, ...(await counted.read())], [f32, 0, 2, 4]);
    for (const [start, stop, options] of [
      [5],
      [0],
      [-3],
      [7, 3],
      [-2, 9, { step: 3 }],
      [9, -2, { step: -4 }],
      [-(2 ** 31), 2 ** 31, { step: 2 ** 30 - 1 }],
      [2 ** 31 - 3, 2 ** 31],
      [2.5],
      [0, 1, { step: 0.1 }],
      [1, -1, { step: -0.25 }],
      [-1000, 1000, { step: 0.3 }],
      [-3e38, 3e38, { step: 7e37, type: f32 }],
      [1e-30, 2e-30, { step: 1e-31 }],
      [2 ** 24 - 3, 2 ** 24 + 9, { type: f32 }],
    ])
      await roundedOnce(t).check('arange', t.gpu, start, stop, options);
    for (const stop of t.upTo([], [300_007], [2 ** 24 + 99])) {
      await t.check('arange', t.gpu, stop);
      await roundedOnce(t).check('arange', t.gpu, 0.1, stop / 10, { step: 0.1 });
    }
    if (!isBroad(t)) return;
    await t.check('arange', t.gpu, 127, -129, { step: -5, type: i8 });
    await t.check('arange', t.gpu, 2 ** 32 - 3, 2 ** 32, { type: u32 });
    await t.check('arange', t.gpu, -(2 ** 53), 2 ** 53, { step: 2 ** 51 + 1, type: i64 });
  },

  async 'linspace has both ends'(t) {
    for (const ends of [
      [0, 1],
      [0.1, -0.7],
      [5, 5],
      [-3e38, 3e38],
      [1e-30, 1e30],
      [1e30, 1e-30],
    ])
      for (const count of t.upTo([0, 1, 2, 50], [100_003], [2 ** 24 + 99]))
        await roundedOnce(t).check('linspace', t.gpu, ...ends, count);
  },

  async 'eye and fromFunction'(t) {
    for (const n of t.upTo([0, 1, 33], [300], [4099])) await t.check('eye', t.gpu, n);
    for (const shape of t.upTo(
      [
        [0, 3],
        [7, 9],
      ],
      [
        [1, 1],
        [257, 132],
      ],
      [[4099, 2052]],
    ))
      await t.check('fromFunction', t.gpu, shape, placed);
    if (!isBroad(t)) return;
    await t.as({ type: f32 }).check('fromFunction', t.gpu, 9, (i) => i / 2);
    await t.as({ type: f32 }).check('fromFunction', t.gpu, [], () => 0.5);
    await t.as({ type: bool }).check('fromFunction', t.gpu, [5, 7], (i, j) => j <= i);
    await t.check(
      'fromFunction',
      t.gpu,
      [2, 3, 1, 2, 5],
      (a, b, c, d, e) => a + 2 * b - c + 9 * d * e,
    );
    await t.check('fromFunction', t.gpu, [5, 7], placed, { type: u8 });
    await t.check('fromFunction', t.gpu, [5, 7], (i, j, g) => g.vec(i, j), { type: vec(f32, 2) });
  },

  async 'a recording makes them again, with a new value'(t) {
    const make = ({ value }) => [full(t.gpu, 5, value), arange(t.gpu, 5), eye(t.gpu, 3)];
    const recording = t.gpu.record(make, { value: 1 });
    const [filled, counted, identity] = recording.result;
    for (const value of [0.5, NaN]) {
      for (const array of recording.result) array.write([9, 9, 9]);
      recording.replay({ value });
      await t.compare('full', filled, EXPECTED.full(t.gpu, 5, value));
      await t.compare('arange', counted, EXPECTED.arange(t.gpu, 5));
      await t.compare('eye', identity, EXPECTED.eye(t.gpu, 3));
    }
    for (const each of [recording, ...recording.result]) each.dispose();
  },

  async mistakes(t) {
    const { gpu } = t;
    const out = t.upload(t.random(4));
    await t.refuses(() => full([2], 1), ['full']);
    for (const shape of [-1, 1.5, [2, NaN], '3'])
      await t.refuses(() => full(gpu, shape, 1), ['full']);
    for (const value of [256, -1, 0.5, NaN, '1', undefined])
      await t.refuses(() => full(gpu, 2, value, { type: u8 }), ['full']);
    await t.refuses(() => full(gpu, 2, [1, 2], { type: vec(f32, 3) }), ['full']);
    await t.refuses(() => full(gpu, 5, 1, { out }), ['full', '[4]', '[5]']);
    await t.refuses(() => arange(gpu, 0, 5, { step: 0 }), ['arange', 'step']);
    for (const stop of [NaN, Infinity])
      await t.refuses(() => arange(gpu, 0, stop), ['arange', 'finite']);
    await t.refuses(() => arange(gpu, 0, 5, 2), ['arange']);
    await t.refuses(() => arange(gpu, 2 ** 31, 2 ** 31 + 1), ['arange', 'i32', 'i64']);
    await t.refuses(() => arange(gpu, 0, 257, { type: u8 }), ['arange', 'u8']);
    await t.refuses(() => arange(gpu, 0, 2, { step: 0.5, type: i32 }), ['arange', 'whole']);
    await t.refuses(() => arange(gpu, 2 ** 30 + 1), ['arange'], 'limit');
    for (const count of [-1, 2.5, undefined])
      await t.refuses(() => linspace(gpu, 0, 1, count), ['linspace', 'count']);
    await t.refuses(() => linspace(gpu, 0, 1e5, 3, { type: f16 }), ['linspace', 'ends']);
    await t.refuses(() => linspace(gpu, 0, 4, 5, { type: i32 }), ['linspace', 'float']);
    for (const n of [-1, 0.5, [2, 2]]) await t.refuses(() => eye(gpu, n), ['eye']);
    await t.refuses(() => eye(gpu, 2, { type: vec(f32, 2) }), ['eye', 'type']);
    await t.refuses(() => fromFunction(gpu, 2, 7), ['fromFunction', 'function']);
    await t.refuses(() => fromFunction(gpu, 2, () => {}), [], 'compile');
  },
};

export const thorough = {
  async 'every type'(t) {
    for (const type of ALL_NUMBERS) {
      const framed = roundedOnce(t, type).as({ out: 'shifted' });
      await framed.check('full', t.gpu, 7, isFloat(type) ? 0.1 : 100, { type });
      await framed.check('arange', t.gpu, 100, 3, { step: -7, type });
      await framed.check('eye', t.gpu, 5, { type });
      if (isFloat(type)) await framed.check('linspace', t.gpu, -0.1, 77.7, 1001, { type });
    }
    await t.check('eye', t.gpu, 5, { type: bool });
  },

  async 'every view as out'(t) {
    for (const out of VIEWS)
      for (const type of [f32, f16]) {
        const viewed = roundedOnce(t).as({ out });
        await viewed.check('full', t.gpu, [5, 7], 3, { type });
        await viewed.check('arange', t.gpu, 3, 40, { type });
        await viewed.check('linspace', t.gpu, 3, 40, 36, { type });
        await viewed.check('eye', t.gpu, 7, { type });
        await viewed.check('fromFunction', t.gpu, [5, 8], placed, { type });
      }
  },
};
