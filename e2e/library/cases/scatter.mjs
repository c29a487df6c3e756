// scatterAdd and bincount. A small target has a table of sums, and for a large one the indices are sorted.
import { bincount, bool, f16, f32, i8, i32, i64, scatterAdd, u8, u32, vec } from 'gridloom';
import { isFloat, isInteger, isLong, NUMBERS } from '../../conformance/scalars.mjs';
import { EXPECTED } from '../expected.mjs';
import { isSame } from '../reference/compare.mjs';
import {
  ALL_NUMBERS,
  checkReported,
  indicesBelow,
  isBroad,
  Record,
  randomShape,
  randomView,
  straysOf,
} from './shared.mjs';

/** For up to 2,048 values: the length of a target that has a table, and of one that has none. */
const lengthsFor = (type) => [7, isFloat(type) ? 4001 : 140_001];

/** Values of which a few add up within any type. */
const terms = (t, shape, type) =>
  isFloat(type) || isLong(type) ? t.random(shape, type) : indicesBelow(t, 5, shape, type);

/** Adds each list of `groups` to an element of its own. */
function grouped(t, groups, length, type = f32) {
  const keys = groups.flatMap((values, i) => values.map(() => i));
  return [t.from(length, () => 0, type), t.list(keys, i32), t.list(groups.flat(), type)];
}

export const cases = {
  async 'floats, with few and many to an element'(t) {
    for (const [length, count] of t.upTo(
      [
        [1, 1],
        [7, 0],
        [7, 3001],
        [4001, 16],
        [4001, 300],
      ],
      [
        [3700, 2048],
        [3800, 2048],
        [3800, 2049],
        [4001, 17],
        [4001, 129],
        [119_000, 5003],
        [121_000, 5003],
        [121_000, 70_001],
      ],
      [
        [1, 2 ** 24],
        [1000, 2 ** 23],
        [2 ** 22, 2 ** 23],
      ],
    ))
      for (const spread of new Set([length, Math.min(length, 3)]))
        await t.check(
          'scatterAdd',
          t.random(length),
          indicesBelow(t, spread, count),
          t.random(count),
        );
  },

  async 'rows, columns, and values that broadcast'(t) {
    for (const n of isBroad(t) ? [5, 1001] : [5]) {
      const rows = indicesBelow(t, 5, [19]);
      for (const values of t.upTo(
        [t.random([19, 4]), 0.25],
        [t.random(4), t.random([19, 1]), t.random([])],
      ))
        await t.check('scatterAdd', t.random([n, 4]), rows, values);
      if (!t.level) continue;
      await t.check(
        'scatterAdd',
        t.random([2, n, 3]),
        indicesBelow(t, n, [7, 5]),
        t.random([2, 7, 5, 3]),
        { axis: 1 },
      );
      await t.check('scatterAdd', t.random([4, n]), rows, t.random([4, 19]), { axis: -1 });
      await t.check('scatterAdd', t.random([n, 4]), indicesBelow(t, n, []), t.random(4));
    }
    await t.check('scatterAdd', t.random([3, 0]), indicesBelow(t, 3, 2), 1);
    if (t.level === 2)
      await t.check(
        'scatterAdd',
        t.random([50_257, 64]),
        indicesBelow(t, 999, 40_000),
        t.random([40_000, 64]),
      );
  },

  async 'each line with its own indices'(t) {
    for (const n of t.upTo([5], [1001]))
      for (const [shape, own, axis] of t.upTo(
        [[[4, n], [4, 37], 1]],
        [
          [[n, 4], [37, 4], 0],
          [[2, n, 3], [2, 9, 3], -2],
        ],
      ))
        await t.check('scatterAdd', t.random(shape), indicesBelow(t, 5, own), t.random(own), {
          axis,
        });
    // The same indices take whole rows unless an axis is named.
    const [target, indices] = [t.random([2, 2]), t.list([0, 0, 1, 1], i32)];
    indices.shape = [2, 2];
    for (const options of [{}, { axis: 0 }])
      for (const values of [1, t.random([2, 2])])
        await t.check('scatterAdd', target, indices, values, options);
  },

  async bincount(t) {
    for (const [length, count] of t.upTo(
      [
        [0, 0],
        [5, 0],
        [10, 3001],
      ],
      [
        [5003, 70_001],
        [140_001, 2048],
      ],
      [
        [256, 2 ** 24],
        [2 ** 23, 2 ** 22],
      ],
    )) {
      const keys = indicesBelow(t, length, count);
      await t.as({ out: 'plain' }).check('bincount', keys, { length });
      await t.check('bincount', keys, { length, weights: t.random(count) });
    }
    if (!isBroad(t)) return;
    await t.check('bincount', t.random([3, 11], bool), { length: 2, type: f32 });
    await t.check('bincount', t.random(301, u8), { length: 256, weights: t.random(301, i8) });
    await t.check('bincount', indicesBelow(t, 3, 99), {
      length: 3,
      weights: t.random(99, i32),
      type: i64,
    });
    await t.check('bincount', indicesBelow(t, 3, 99), {
      length: 3,
      weights: t.random(99, vec(f32, 3)),
    });
  },

  async 'special and distant values'(t) {
    const groups = [
      [1, NaN],
      [Infinity, 1, Infinity],
      [-Infinity, 3e38],
      [Infinity, -Infinity],
      [1e-30, 3e-30],
      [3e38, -1e38, 1e-30],
      [-0],
    ];
    for (const length of lengthsFor(f32)) {
      await t.check('scatterAdd', ...grouped(t, groups, length));
      const sums = t.keep(() =>
        scatterAdd(
          ...grouped(
            t,
            [
              [3e38, 3e38],
              [-3e38, -3e38],
            ],
            length,
          ).map((x) => t.upload(x)),
        ),
      );
      t.equal('sums beyond f32', [...(await sums.read()).slice(0, 2)], [Infinity, -Infinity]);
    }
    const target = t.list([NaN, Infinity, -Infinity, 3e38]);
    await t.check('scatterAdd', target, t.list([0, 1, 2, 3], i32), t.list([1, -Infinity, 1, 1]));
  },

  async 'an index out of range is dropped'(t) {
    for (const type of t.upTo([i32], NUMBERS.filter(isInteger))) {
      const strays = straysOf(t, type);
      for (const length of type === u8 ? [7] : [0, ...lengthsFor(f32)]) {
        await t.check('scatterAdd', t.random(length), strays, t.random(strays.shape));
        await checkReported(t, `scatterAdd to ${length} at ${type}`);
      }
      await t.check('bincount', strays, { length: 3 });
      await checkReported(t, `bincount of ${type}`);
    }
  },

  async 'a sum that does not fit rejects, but a part of one may'(t) {
    const top = 2 ** 31 - 1;
    for (const length of lengthsFor(i32).slice(0, t.level + 1)) {
      await t.check(
        'scatterAdd',
        ...grouped(
          t,
          [
            [top, top, -top],
            [-top, -1],
            [top - 1, 1],
          ],
          length,
          i32,
        ),
      );
      for (const [type, values] of t.upTo(
        [[i32, [top, 1]]],
        [
          [i32, [-top, -2]],
          [u32, [2 ** 32 - 1, 1]],
          [u8, [200, 56]],
          [i8, [-100, -29]],
          [f16, [6e4, 6e4]],
        ],
      ))
        await t.overflows(
          type === f16 ? f32 : i64,
          'scatterAdd',
          ...grouped(t, [values], length, type),
        );
      if (!isBroad(t)) continue;
      await t.overflows(i64, 'scatterAdd', t.list([0], u32), t.list([0], i32), -1);
      await t.overflows(i64, 'bincount', t.list([1, 1], i32), {
        length,
        weights: t.list([top, 1], i32),
      });
    }
  },

  async 'the same bits on every run, also when recorded'(t) {
    for (const [length, count] of t.upTo(
      [
        [7, 2001],
        [4001, 300],
      ],
      [[121_000, 20_011]],
      [
        [99, 2 ** 22],
        [2 ** 21, 2 ** 22],
      ],
    )) {
      const wide = () => (t.next() - 0.5) * 2 ** (20 * t.next());
      const tensors = [t.random(length), indicesBelow(t, 7, count), t.from(count, wide)];
      const [target, ...rest] = tensors.map((x) => t.upload(x));
      const out = t.upload(t.random(length));
      const first = await scatterAdd(target, ...rest, { out }).read();
      const recording = t.gpu.record(() => void scatterAdd(target, ...rest));
      for (const run of [
        () => scatterAdd(target, ...rest),
        () => recording.replay(),
        () => recording.replay(),
      ]) {
        run();
        t.assert(
          (await target.read()).every((sum, i) => isSame(sum, first[i])),
          `${run} of ${length} gives other bits`,
        );
        target.write(tensors[0].data);
      }
      recording.dispose();
    }
  },

  async 'it returns the target, which may also be the values'(t) {
    for (const n of t.upTo([7], [3901])) {
      const [x, keys] = [t.random(n), indicesBelow(t, n, Math.min(n, 2000))];
      const [target, [count]] = [t.upload(x), keys.shape];
      const values = t.keep(() => target.slice(0, count));
      t.assert(scatterAdd(target, t.upload(keys), values) === target, 'it returns another array');
      await t.compare(
        `of ${n}`,
        target,
        EXPECTED.scatterAdd(
          x,
          keys,
          t.from(count, (i) => x.data[i]),
        ),
      );
    }
  },

  async mistakes(t) {
    const [x, three] = [4, 3].map((n) => t.upload(t.random(n)));
    const keys = t.upload(indicesBelow(t, 4, 4));
    await t.refuses(() => scatterAdd(x, x, 1), ['scatterAdd', 'integers']);
    await t.refuses(() => scatterAdd(x, keys, three), ['scatterAdd', '[3]', '[4]']);
    await t.refuses(() => scatterAdd(x, keys), ['scatterAdd', 'values']);
    await t.refuses(() => scatterAdd(x, keys, 1, { axis: 1 }), ['scatterAdd', 'axis']);
    for (const values of [x, 0.5, NaN])
      await t.refuses(() => scatterAdd(keys, keys, values), ['scatterAdd', 'fractions']);
    for (const type of [bool, Record, vec(f32, 8)])
      await t.refuses(
        () => scatterAdd(t.upload(t.random(4, type)), keys, 1),
        ['scatterAdd', 'target'],
      );
    for (const length of [undefined, -1, 1.5])
      await t.refuses(() => bincount(keys, { length }), ['bincount', 'length']);
    await t.refuses(() => bincount(x, { length: 4 }), ['bincount', 'integers']);
    await t.refuses(
      () => bincount(keys, { length: 4, weights: three }),
      ['bincount', '[3]', '[4]'],
    );
    await t.refuses(() => bincount(keys, { length: 4, weights: x, type: i32 }), ['bincount']);
  },
};

export const thorough = {
  async 'every type'(t) {
    for (const type of [...ALL_NUMBERS, vec(f32, 3), vec(i32, 2), vec(u8, 3), vec(f16, 4)])
      for (const length of lengthsFor(type)) {
        const judged = t.as(type.scalar === 'f64' ? { tolerance: 1e-14 } : {});
        const [target, keys] = [terms(t, length, type), indicesBelow(t, 7, 41)];
        await judged.check('scatterAdd', target, keys, terms(t, 41, type));
        await judged.check('scatterAdd', target, keys, isFloat(type) ? 0.1 : 3);
        await judged.check('bincount', keys, { length, weights: terms(t, 41, type) });
      }
  },

  async 'values of another type'(t) {
    for (const [to, from] of [
      [f32, i32],
      [f32, f16],
      [f32, i64],
      [f16, f32],
      [i64, i32],
      [i64, u32],
      [i32, bool],
      [vec(f32, 2), f32],
    ])
      for (const length of lengthsFor(to))
        await t.check(
          'scatterAdd',
          terms(t, length, to),
          indicesBelow(t, 7, 41),
          t.random(41, from),
        );
    await t.check('scatterAdd', t.random(7, i64), indicesBelow(t, 7, 41), -(2 ** 53));
    await t.check(
      'scatterAdd',
      t.random([3, 5], vec(f32, 2)),
      indicesBelow(t, 5, [3, 9]),
      t.random([3, 9], vec(f32, 2)),
      { axis: 1 },
    );
  },

  async 'random shapes and views'(t) {
    for (const shape of t.draws(4, () => randomShape(t, t.between(1, 3), 2e4))) {
      const viewed = t.as({ view: randomView(t), out: randomView(t) });
      const [type, axis] = [t.oneOf([f32, f32, i32, f16]), t.oneOf([...shape.keys()])];
      const own = shape.with(axis, 5);
      for (const indices of [[5], own])
        await viewed.check(
          'scatterAdd',
          terms(t, shape, type),
          indicesBelow(t, shape[axis], indices),
          terms(t, own, type),
          { axis },
        );
    }
  },
};
