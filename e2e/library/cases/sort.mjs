import { argsort, bool, f16, f32, i32, i64, sort, sortPairs, topk, u8, u32, vec } from 'gridloom';
import { isFloat } from '../../conformance/scalars.mjs';
import { Tensor } from '../tensor.mjs';
import {
  ALL_NUMBERS,
  isBroad,
  LENGTHS,
  Record,
  randomShape,
  randomView,
  rowShapes,
  SPECIALS,
} from './shared.mjs';

const KEYS = [f32, i32, u32, u8, f16, i64];

/** Few different keys, so that only a stable sort gives the right order. */
const tied = (t, shape, type = f32) =>
  t.from(shape, () => Math.floor(t.next() * 9) * 1001 - 4004, type);

/** Special values, with subnormals, and NaNs of both signs and several payloads. */
function awkward(t, n) {
  const odd = [0x7fc00000, 0xffc00000, 0xffffffff, 0x7fffffff, 0x7fc00123, 1, 2, 0x80000001];
  const bits = [...new Uint32Array(Float32Array.from(SPECIALS).buffer), ...odd];
  return new Tensor(f32, [n], new Float32Array(t.from(n, () => t.oneOf(bits), u32).data.buffer));
}

/** Keys of a type with many ties, and with its special values. 64-bit ones may differ in only one word. */
function keysOf(t, shape, type) {
  const pool = [...t.random(200, type).data];
  if (isFloat(type)) pool.push(...SPECIALS, 2 ** -24, -(2 ** -133), 1 + 2 ** -50, 1e-320, 1e300);
  else if (typeof pool[0] === 'bigint')
    pool.push(0n, 1n, -1n, 2n ** 31n, 2n ** 32n, 2n ** 63n, 2n ** 63n - 1n);
  return t.from(shape, () => t.oneOf(pool), type);
}

export const cases = {
  async 'any length'(t) {
    for (const n of [0, ...t.upTo(...LENGTHS)]) await t.check('sort', t.random(n));
  },

  async 'rows are sorted apart, and stably'(t) {
    for (const shape of [[0, 3], [3, 0], ...rowShapes(t).filter(([, n]) => n < 2 ** 21)])
      await t.check('argsort', tied(t, shape), { descending: t.next() < 0.5 });
    for (const shape of t.upTo([], [[70_000, 2]], [[300, 5003]]))
      await t.check('sort', t.random(shape));
  },

  async 'integer keys'(t) {
    for (const [type, ends] of [
      [i32, [-(2 ** 31), 2 ** 31 - 1]],
      [u32, [0, 2 ** 32 - 1]],
    ])
      for (const n of t.upTo([9001], [5, 300]))
        for (const descending of t.upTo([type === i32], [type !== i32])) {
          await t.check('argsort', t.random(n, type), { descending });
          await t.check(
            'argsort',
            t.from(n, () => t.oneOf(ends), type),
            { descending },
          );
        }
  },

  async 'keys of every type'(t) {
    for (const type of isBroad(t) ? [...ALL_NUMBERS, bool] : [u8, i64])
      for (const shape of t.upTo([[3, 61]], [[2, 2049], [70_001], [140_001]], [[2 ** 21 + 1]])) {
        const [x, descending] = [keysOf(t, shape, type), t.next() < 0.5];
        await t.check('sortPairs', x, t.random(shape), { descending });
        if (!isBroad(t)) continue;
        await t.check('sort', x, { descending: !descending });
        await t.check('argsort', x, { descending: !descending });
        await t.check('topk', x, 9, { smallest: descending });
      }
  },

  async 'along any axis'(t) {
    for (const [shape, axis] of t.upTo(
      [[[33, 5], 0]],
      [
        [[3, 33, 5], -2],
        [[4, 0], 0],
        [[2048, 3], 0],
        [[2, 2049, 3], 1],
        [[70_001, 2], 0],
        [[131, 132], 0],
      ],
      [[[4099, 1024], 0]],
    )) {
      const x = tied(t, shape);
      await t.check('argsort', x, { axis, descending: true });
      if (!isBroad(t)) continue;
      await t.as({ out: 'input' }).check('sort', x, { axis });
      await t.check('sortPairs', x, t.random(shape, vec(u8, 3)), { axis });
      await t.check('topk', x, 3, { axis });
    }
  },

  async 'the order of typed arrays'(t) {
    for (const n of [61, 9001])
      for (const descending of [false, true])
        for (const name of ['sort', 'argsort']) await t.check(name, awkward(t, n), { descending });
  },

  async 'keys that are equal, sorted or reversed'(t) {
    for (const n of t.upTo([20_011], [], [2 ** 21]))
      for (const key of [() => 7, (i) => i, (i) => -i]) await t.check('argsort', t.from(n, key));
  },

  async 'pairs with any values'(t) {
    for (const type of t.upTo([f32, u8], [bool, f16, i64, vec(f32, 3), Record]))
      for (const shape of t.upTo([[2, 5003]], [[7, 33], [0]]))
        await t.check('sortPairs', tied(t, shape), t.random(shape, type), {
          descending: type === u8,
        });
  },

  async topk(t) {
    const tries = t.upTo(
      [
        [[1], 1],
        [[7, 33], 0],
        [[7, 33], 33],
        [[3, 20_011], 5],
        [[20_011], 3000],
        [[131, 257], 3],
        [[150_001], 70],
        [[0, 9], 2],
      ],
      [
        [[300, 257], 1],
        [[2, 100_000], 64],
        [[5, 4099], 257],
        [[9001], 9001],
        [[4, 2048], 1024],
      ],
      [
        [[2 ** 21], 100],
        [[32, 50_257], 40],
      ],
    );
    for (const [shape, k] of tries) {
      await t.check('topk', t.random(shape), k);
      await t.check('topk', tied(t, shape), k, { smallest: t.next() < 0.5 });
    }
    for (const smallest of [false, true]) await t.check('topk', awkward(t, 61), 50, { smallest });
    // The last tile has fewer than k keys, and they take two passes.
    if (isBroad(t)) await t.check('topk', t.from(2049, BigInt, i64), 3);
  },

  async mistakes(t) {
    const [x, y] = [
      [2, 3],
      [3, 2],
    ].map((shape) => t.upload(t.random(shape)));
    await t.refuses(() => sortPairs(x, y), ['sortPairs', '[2, 3]', '[3, 2]']);
    await t.refuses(() => sort(t.upload(t.random(4, vec(f32, 2)))), ['sort', 'vec(f32, 2)']);
    await t.refuses(() => sort(t.upload(t.random([]))), ['sort', '[]']);
    await t.refuses(() => topk(x, 4), ['topk', '[2, 3]']);
    await t.refuses(() => topk(x, 3, { axis: 0 }), ['topk', '[2, 3]']);
    for (const axis of [2, -3, [0, 1]])
      await t.refuses(() => argsort(x, { axis }), ['argsort', 'axis']);
    for (const k of [-1, 1.5, NaN, undefined]) await t.refuses(() => topk(x, k), ['topk']);
  },
};

export const thorough = {
  async 'random shapes and views'(t) {
    for (const shape of t.draws(4, () => randomShape(t, t.between(1, 3), 1e5))) {
      const viewed = t.as({ view: randomView(t), out: randomView(t) });
      const x = t.random(shape, t.oneOf(KEYS));
      const axis = t.oneOf([-1, ...shape.keys()]);
      await viewed.check(t.oneOf(['sort', 'argsort']), x, { axis, descending: t.next() < 0.5 });
      await viewed.check('topk', x, t.between(1, shape.at(axis)), {
        axis,
        smallest: t.next() < 0.5,
      });
    }
  },
};
