// concat, stack, pad and roll.
import { bool, concat, f16, f32, i32, i64, pad, roll, stack, u8, vec } from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import {
  ALL_NUMBERS,
  isBroad,
  Record,
  randomShape,
  randomView,
  SPECIALS,
  SUBNORMALS,
} from './shared.mjs';

const MODES = ['constant', 'edge', 'reflect', 'symmetric', 'wrap'];

const partsOf = (t, shape, axis, sizes, type) =>
  sizes.map((size) => t.random(shape.with(axis, size), type));

export const cases = {
  async 'concat and stack'(t) {
    for (const shape of t.upTo(
      [[3, 5]],
      [
        [0, 2],
        [4, 8],
        [131, 132],
      ],
      [[2052, 2052]],
    ))
      for (const axis of [0, -1]) {
        await t.check('concat', partsOf(t, shape, axis, [shape.at(axis), 0, 1, 3]), { axis });
        await t.check('stack', [t.random(shape), t.random(shape)], { axis });
      }
    await t.check('concat', [t.random(0)]);
    // Up to 6 arrays are joined by one kernel.
    for (const count of t.upTo([7], [6]))
      for (const name of t.upTo(['concat'], ['stack']))
        await t.check(name, partsOf(t, [3, 0], 1, Array(count).fill(5)), { axis: 1 });
    await t.check('stack', [t.random([]), t.random([])]);
    await t.as({ out: 'shifted' }).check('concat', partsOf(t, [0], 0, [3, 1, 6, 5], u8));
    if (t.level)
      await t.check(
        'concat',
        Array.from({ length: 1024 }, (_, i) => t.random(i % 3)),
      );
  },

  async 'pad, also by more than the length'(t) {
    for (const mode of isBroad(t) ? MODES : ['constant', 'reflect']) {
      for (const n of [1, 2, 5]) await t.check('pad', t.random(n), [11, 14], { mode });
      for (const shape of t.upTo(
        [[3, 5]],
        [
          [1, 1],
          [130, 128],
        ],
        [[2050, 4099]],
      ))
        for (const widths of t.upTo(
          [
            [
              [1, 0],
              [2, 4],
            ],
          ],
          [
            0,
            2,
            [0, 4],
            [
              [3, 1],
              [0, 0],
            ],
            [
              [0, 0],
              [4, 4],
            ],
          ],
        ))
          await t.check('pad', t.random(shape), widths, { mode });
    }
    await t.check('pad', t.random([]), 2);
    await t.check('pad', t.random([0, 2]), 1, { value: 7 });
    await t.check(
      'pad',
      t.random([0, 2]),
      [
        [0, 0],
        [1, 1],
      ],
      { mode: 'edge' },
    );
  },

  async roll(t) {
    for (const shift of [0, 1, -1, 15, -47, 2 ** 40 + 1])
      await t.check('roll', t.random([3, 5]), shift);
    for (const shape of [[], [0], [3, 0]]) await t.check('roll', t.random(shape), 2);
    for (const shape of t.upTo([[3, 5]], [[131, 132]], [[2052, 4099]])) {
      await t.check('roll', t.random(shape), -2, { axis: -1 });
      await t.check('roll', t.random(shape), [4, -1], { axis: [1, 0] });
      await t.check('roll', t.random(shape), 2, { axis: [0, 1] });
    }
  },

  async 'special values are moved as they are'(t) {
    const x = t.list([...SPECIALS, ...SUBNORMALS]);
    await t.check('concat', [x, x]);
    await t.check('roll', x, 5);
    for (const value of [NaN, -0, -Infinity, SUBNORMALS[0]]) await t.check('pad', x, 2, { value });
  },

  async 'out may hold the inputs'(t) {
    for (const n of t.upTo([9], [20_011])) {
      const x = t.random(n);
      const part = (begin, end = n) => t.from(end - begin, (i) => x.data[begin + i]);
      const into = (call, out = t.upload(x)) => t.keep(() => call(out));
      const swapped = into((out) => concat([out.slice(4), out.slice(0, 4)], { out }));
      await t.compare('concat', swapped, EXPECTED.concat([part(4), part(0, 4)]));
      const padded = into((out) => pad(out.slice(0, -3), [2, 1], { mode: 'wrap', out }));
      await t.compare('pad', padded, EXPECTED.pad(part(0, n - 3), [2, 1], { mode: 'wrap' }));
      await t.as({ out: 'input' }).check('roll', x, 4);
    }
  },

  async mistakes(t) {
    const [x, y, empty, scalar] = [[2, 3], [3, 2], [0], []].map((shape) =>
      t.upload(t.random(shape)),
    );
    const bytes = t.upload(t.random([2, 3], u8));
    for (const [name, join] of Object.entries({ concat, stack })) {
      for (const list of [[], x, [x, 1], [[1]]]) await t.refuses(() => join(list), [name]);
      await t.refuses(() => join([x, y]), [name, '[2, 3]', '[3, 2]']);
      await t.refuses(() => join([x, bytes]), [name, 'f32', 'u8']);
      for (const axis of [3, -4, 0.5])
        await t.refuses(() => join([x, x], { axis }), [name, 'axis']);
      await t.refuses(() => join([x, x], { out: x }), [name, 'out']);
      await t.refuses(() => join(Array(1025).fill(x)), [name, '1024'], 'limit');
    }
    await t.refuses(() => concat([scalar, scalar]), ['concat', '[]']);
    await t.refuses(
      () => stack([t.upload(t.random(Array(8).fill(1)))]),
      ['stack', '8 axes'],
      'limit',
    );
    for (const widths of [
      -1,
      0.5,
      NaN,
      [1, 2, 3],
      [[1, 1]],
      [[1, 1], [1]],
      [[1], [1, 1, 1]],
      [[1, 1], 1],
      '1',
      undefined,
    ])
      await t.refuses(() => pad(x, widths), ['pad']);
    await t.refuses(() => pad(x, 1, { mode: 'mirror' }), ['pad', 'mode', 'symmetric']);
    await t.refuses(() => pad(x, 1, { mode: 'edge', value: 1 }), ['pad', 'value']);
    await t.refuses(() => pad(bytes, 1, { value: 256 }), ['pad', '256']);
    await t.refuses(() => pad(empty, 1, { mode: 'wrap' }), ['pad', 'empty']);
    for (const shift of [0.5, NaN, Infinity, undefined])
      await t.refuses(() => roll(x, shift), ['roll', 'shift']);
    await t.refuses(() => roll(x, [1, 2], { axis: 0 }), ['roll', 'shift']);
    await t.refuses(() => roll(x, 1, { axis: 2 }), ['roll', 'axis']);
  },
};

export const thorough = {
  async 'every type'(t) {
    const values = new Map([
      [bool, true],
      [vec(u8, 3), [1, 2, 3]],
      [vec(f32, 3), [1, 2, 3]],
      [Record, { id: 1, weight: 2, tag: 3 }],
    ]);
    for (const [type, value] of [...ALL_NUMBERS.map((type) => [type, 7]), ...values]) {
      const framed = t.as({ out: 'shifted' });
      await framed.check('concat', partsOf(t, [3, 0], 1, [3, 1, 5], type), { axis: 1 });
      await framed.check('roll', t.random([3, 7], type), 3, { axis: 1 });
      for (const options of [{}, { value }, { mode: 'symmetric' }])
        await t.check('pad', t.random([3, 5], type), [1, 3], options);
    }
  },

  async 'random shapes and views'(t) {
    for (const shape of t.draws(5, () => randomShape(t, t.between(1, 4), 2e4))) {
      const viewed = t.as({ view: randomView(t), out: randomView(t) });
      const [type, axis] = [t.oneOf([f32, i32, u8, f16, i64]), t.oneOf([...shape.keys()])];
      const [x, width] = [t.random(shape, type), () => t.oneOf([0, 0, 1, 4])];
      await viewed.check('concat', partsOf(t, shape, axis, [shape[axis], width(), 1], type), {
        axis,
      });
      await viewed.check('stack', [x, t.random(shape, type)], { axis: t.oneOf([axis, -1]) });
      await viewed.check(
        'pad',
        x,
        shape.map(() => [width(), width()]),
        { mode: t.oneOf(MODES) },
      );
      await viewed.check('roll', x, t.between(1, 999) - 30, t.oneOf([{}, { axis }]));
    }
  },
};
