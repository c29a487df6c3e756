import { bf16, f16, f32, f64, i32, map, rope } from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import { randomView } from './shared.mjs';

const FAR = [100_003, 2 ** 24 + 1, -70_001];

export const cases = {
  async 'halves and neighbours, of any shape'(t) {
    const shapes = t.upTo(
      [
        [0, 4],
        [3, 0],
        [1, 2],
        [2, 3, 5, 64],
        [7, 80],
      ],
      [
        [2, 33, 256],
        [3, 6],
      ],
      [[1, 32, 4096, 128]],
    );
    for (const shape of shapes)
      for (const interleaved of [false, true])
        await t.check('rope', t.random(shape), { offset: 11, interleaved });
    await t.check('rope', t.random([3, 8]));
    for (const type of t.upTo([f16], [bf16])) await t.check('rope', t.random([2, 5, 8], type));
    for (const view of t.draws(2, () => randomView(t)))
      await t.as({ view, out: 'input' }).check('rope', t.random([2, 3, 5, 8]), { offset: 2 });
  },

  async 'angles stay accurate far along'(t) {
    const exact = t.as({ tolerance: 1e-6 });
    for (const offset of FAR)
      for (const base of [1, 10_000, 500_000])
        await exact.check('rope', t.random([3, 128]), { offset, base });
    await t.check('rope', t.random([3, 128]), { offset: 2 ** 31 - 2 });
    for (const offsets of [FAR, [5]])
      await exact.check('rope', t.random([3, 2, 4, 16]), { offset: t.list(offsets, i32) });
  },

  async 'frequencies in place of a base'(t) {
    const radians = [1, 0.7, 1e-3, 3e-7, 1e-30, 0, -0.3, 9.5, NaN, Infinity];
    for (const type of t.upTo([f32, f64], [f16]))
      for (const offset of FAR)
        await t
          .as({ tolerance: 1e-6 })
          .check('rope', t.random([3, 20]), { offset, frequencies: t.list(radians, type) });
  },

  async 'a replay takes a new offset, and work beside it is fused'(t) {
    const tensor = t.random([2, 3, 8]);
    const x = t.upload(tensor);
    const step = t.gpu.record(({ offset }) => map((v) => +v, rope(x, { offset })), { offset: 0 });
    for (const offset of [1, 100_000]) {
      const { kernels } = await t.gpu.profile(() => step.replay({ offset }));
      t.equal(
        'the launches',
        kernels.map(({ name }) => name),
        ['rope + map'],
      );
      await t.compare('a replay', step.result, EXPECTED.rope(tensor, { offset }));
    }
    await t.refuses(() => step.replay({ offset: 0.5 }), ['offset']);
    for (const each of [step, step.result]) each.dispose();
  },

  async mistakes(t) {
    const array = (shape, type) => t.upload(t.random(shape, type));
    const x = array([2, 3, 4]);
    for (const shape of [[4], [3, 5]]) await t.refuses(() => rope(array(shape)), ['rope', 'even']);
    for (const offset of [0.5, NaN, 2 ** 31, array(2), array(3, i32)])
      await t.refuses(() => rope(x, { offset }), ['rope', 'offset']);
    for (const base of [0.5, NaN]) await t.refuses(() => rope(x, { base }), ['rope', 'base']);
    for (const frequencies of [array(4), array(2, i32)])
      await t.refuses(() => rope(x, { frequencies }), ['rope', 'frequencies']);
    await t.refuses(() => rope(x, { base: 100, frequencies: array(2) }), ['only one']);
  },
};
