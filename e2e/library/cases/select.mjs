// filter with a mask, nonzero and unique. They work in tiles of 2,048.
import { bool, f16, f32, filter, i32, i64, nonzero, u8, unique, vec } from 'gridloom';
import { isFloat } from '../../conformance/scalars.mjs';
import { EXPECTED } from '../expected.mjs';
import { VIEWS } from '../tensor.mjs';
import { FUNCTIONS } from '../trial.mjs';
import { ALL_NUMBERS, indicesBelow, isBroad, Record, SPECIALS, SUBNORMALS } from './shared.mjs';

const LENGTHS = [[0, 1, 4097], [15, 17, 2047, 2048, 2049, 4095, 4096, 8193, 70_001], [2 ** 22 + 1]];

const maskOf = (t, shape, share = 0.5) => t.from(shape, () => t.next() < share, bool);

export const cases = {
  async 'any length'(t) {
    for (const n of t.upTo(...LENGTHS)) {
      for (const share of t.upTo([0.5], [0, 0.001, 1]))
        await t.check('filter', t.random(n), maskOf(t, n, share));
      await t.check('nonzero', maskOf(t, n));
      await t.check('unique', indicesBelow(t, n / 2, n, f32));
    }
  },

  async 'masks of elements and of rows'(t) {
    for (const [shape, rank] of t.upTo(
      [
        [[], 0],
        [[5, 3], 2],
        [[9, 3], 1],
        [[0, 3], 1],
        [[3, 0], 1],
      ],
      [
        [[4, 5, 8], 2],
        [[4099, 2, 2], 1],
      ],
      [[[100_003, 64], 1]],
    ))
      for (const share of [0, 0.5, 1])
        await t.check('filter', t.random(shape), maskOf(t, shape.slice(0, rank), share));
    if (isBroad(t)) await t.check('filter', t.random(4099, u8), maskOf(t, 4099));
  },

  async 'special values'(t) {
    const values = [...SPECIALS, ...SUBNORMALS];
    const x = t.list([...values, -NaN, ...values]);
    await t.check('filter', x, maskOf(t, x.shape, 1));
    for (const name of ['nonzero', 'unique'])
      for (const each of [x, t.list([-0, 0]), t.random([])]) await t.check(name, each);
    const truths = t.keep(() => t.gpu.array(Uint8Array.of(2, 0, 255, 1).buffer, { type: bool }));
    t.equal('the number of bools', (await unique(truths)).length, 2);
  },

  async 'with a count they can be recorded, and end in zeros'(t) {
    for (const [name, make] of [
      ['filter', () => [t.random([33, 3]), maskOf(t, 33)]],
      ['nonzero', () => [maskOf(t, 99)]],
      ['unique', () => [indicesBelow(t, 50, 99, f32)]],
    ]) {
      const [count, ...arrays] = [t.list([77], i32), ...make()].map((x) => t.upload(x));
      const recording = t.gpu.record(() => FUNCTIONS[name](...arrays, { count }));
      for (const tensors of [make(), make()]) {
        for (const [i, { data }] of tensors.entries()) arrays[i].write(data);
        recording.result.write(Array(99).fill(7));
        recording.replay();
        const kept = EXPECTED[name](...tensors);
        const { shape } = tensors[0];
        const end = kept.shape[0] * (shape[1] ?? 1);
        await t.compare(name, recording.result, {
          ...kept,
          shape,
          at: (i) => (i < end ? kept.at(i) : [0]),
        });
        t.equal(`the count of ${name}`, [...(await count.read())], [kept.shape[0]]);
      }
      for (const each of [recording, recording.result]) each.dispose();
    }
  },

  async mistakes(t) {
    const x = t.upload(t.random([2, 3]));
    await t.refuses(() => filter(x, x), ['filter', 'bools']);
    await t.refuses(() => filter(x, [true, false]), ['filter', 'mask']);
    for (const shape of [[3], [6], [2, 3, 1], []])
      await t.refuses(
        () => filter(x, t.upload(maskOf(t, shape))),
        ['filter', '[2, 3]', `[${shape.join(', ')}]`],
      );
    for (const [name, f] of Object.entries({ nonzero, unique })) {
      await t.refuses(() => f(t.upload(t.random(3, vec(f32, 2)))), [name, 'vec(f32, 2)']);
      await t.refuses(() => f(x, { count: t.upload(t.random(1)) }), [name, 'count', 'i32']);
      await t.refuses(() => t.gpu.record(() => f(x)), [name, 'recording', 'count']);
      await t.refuses(() => f(x, { axis: 0 }), [name, 'axis']);
    }
  },
};

export const thorough = {
  async 'every type'(t) {
    for (const type of [...ALL_NUMBERS, bool]) {
      const few = [
        ...t.random(40, type).data,
        ...indicesBelow(t, 1, 9, type).data,
        ...(isFloat(type) ? [...SPECIALS, 2 ** -24] : []),
      ];
      if (type === i64) few.push(2n ** 32n, -(2n ** 63n));
      for (const name of ['nonzero', 'unique'])
        await t.check(
          name,
          t.from(4099, () => t.oneOf(few), type),
        );
    }
    for (const type of [...ALL_NUMBERS, bool, vec(u8, 3), vec(f32, 3), Record])
      for (const shape of [[4099], [33, 3]])
        await t.check('filter', t.random(shape, type), maskOf(t, shape[0]));
  },

  async 'every view as out, and the input too'(t) {
    for (const type of [f32, u8, f16])
      for (const view of [...VIEWS, undefined]) {
        const tensors = [t.random(4099, type), maskOf(t, 4099)];
        const [x, mask] = tensors.map((each) => t.as({ view }).upload(each));
        const kept = await filter(x, mask, { out: x });
        await t.compare(`${type} in ${view}`, kept, EXPECTED.filter(...tensors));
        kept.dispose();
      }
    const mask = maskOf(t, 8193);
    const out = t.upload(mask);
    const kept = await filter(out, out, { out });
    await t.compare('a mask by itself', kept, EXPECTED.filter(mask, mask));
    kept.dispose();
  },
};
