// Functions of rows: softmax, the norms and crossEntropy.
import { bf16, crossEntropy, f16, f32, i32, i64, layerNorm, softmax, u8, u32 } from 'gridloom';
import { indicesBelow, randomShape, randomView, rowShapes } from './shared.mjs';

const EMPTY = [
  [0, 5],
  [5, 0],
];

const spread = (t, shape, width, centre = 0) =>
  t.from(shape, () => centre + width * (t.next() - 0.5));

/** A matrix with a row for each function from a column to its value. */
const rowsOf = (t, rows, n) => t.from([rows.length, n], (i) => rows[Math.floor(i / n)](i % n));

const LARGEST = (2 - 2 ** -23) * 2 ** 127;

export const cases = {
  async 'softmax of any length'(t) {
    for (const shape of [
      ...EMPTY,
      [7],
      ...rowShapes(t),
      ...t.upTo([], [[70_001, 3]], [[8192, 4096]]),
    ])
      await t.check('softmax', spread(t, shape, 16));
  },

  async 'softmax of large and masked values'(t) {
    for (const n of t.upTo([257, 33_333], [3, 64, 4099])) {
      const rows = [
        () => 1000 + t.next(),
        () => -1000 - t.next(),
        (j) => (j < n - 2 ? -Infinity : t.next()),
        (j) => (j > 0 ? -Infinity : -3e38),
        (j) => (j === n >> 1 ? 3e38 : 0),
        (j) => (j === n >> 1 ? NaN : 0),
        () => -Infinity,
        (j) => (j % 2 ? LARGEST : -LARGEST),
        () => -LARGEST,
        (j) => (j === n >> 1 ? Infinity : 0),
      ];
      for (const name of ['softmax', 'logSoftmax']) await t.check(name, rowsOf(t, rows, n));
    }
  },

  async 'layerNorm of any length'(t) {
    for (const shape of [...EMPTY, ...rowShapes(t)])
      await t.check('layerNorm', t.random(shape), {
        weight: t.random(shape[1]),
        bias: t.random(shape[1]),
      });
  },

  async 'layerNorm far from zero, and with its options'(t) {
    for (const n of t.upTo([257], [64, 4099, 33_333])) {
      // The mean of the squares less the square of the mean would lose every digit.
      await t.check('layerNorm', spread(t, [3, n], 2, 3000));
      await t.check(
        'layerNorm',
        t.from([3, n], () => 0.5),
      );
      await t.check('layerNorm', spread(t, [3, n], 0.01), { epsilon: 1e-3 });
      for (const name of t.upTo([], ['weight', 'bias']))
        await t.check('layerNorm', t.random([3, n]), { [name]: t.random(n) });
    }
  },

  async 'layerNorm of huge, tiny and equal values'(t) {
    for (const n of t.upTo([2, 768, 8193], [257, 4100, 40_000])) {
      const varied = [
        (j) => (j % 2 ? 1e20 : -1e20),
        (j) => (j % 2 ? LARGEST : -LARGEST),
        (j) => (j < n / 2 ? LARGEST : -LARGEST),
        (j) => (j === 0 ? -3e38 : 3e38),
        () => 3e38 * t.next(),
        () => 1e-30 * t.next(),
        (j) => (j === 0 ? 1e6 : t.next()),
        (j) => -1e9 - 64 * (j % 3),
        (j) => (j === n - 1 ? 1e30 : 1e-30),
      ];
      const equal = [1000.1, -1e20, LARGEST, 1e-30, 0].map((value) => () => value);
      const spoilt = [NaN, Infinity].flatMap((value) =>
        [0, n - 1].map((place) => (j) => (j === place ? value : j)),
      );
      await t.check('layerNorm', rowsOf(t, [...varied, ...equal, ...spoilt], n));
      for (const epsilon of [0, 1e-60, 1e40])
        await t.check('layerNorm', rowsOf(t, varied, n), { epsilon });
    }
  },

  async 'rmsNorm of any length and axis'(t) {
    for (const shape of [...EMPTY, ...rowShapes(t), [1, 2048]])
      await t.check('rmsNorm', t.random(shape), { weight: t.random(shape[1]) });
    await t.check('rmsNorm', t.random([3, 33, 5], f16), { axis: 1, weight: t.random(33) });
  },

  async 'rmsNorm of huge and tiny values'(t) {
    for (const n of t.upTo([768, 8193], [1, 257, 40_000])) {
      const sizes = [LARGEST, 1e25, 2e12, 1e12, 1e-3, 1e-12, 2e-12, 1e-30];
      const rows = [
        ...sizes.map((size) => () => size * (0.5 + t.next() / 2) * t.oneOf([1, -1])),
        (j) => (j === n - 1 ? 1e30 : 1),
        () => 0,
        ...[NaN, Infinity].map((value) => (j) => (j === n >> 1 ? value : j)),
      ];
      for (const epsilon of [undefined, 0, 1e-60, 1e40])
        await t.check('rmsNorm', rowsOf(t, rows, n), { epsilon });
    }
  },

  async 'logSoftmax keeps shares that softmax loses'(t) {
    for (const shape of [...EMPTY, [3, 257], ...t.upTo([], rowShapes(t))])
      await t.check('logSoftmax', spread(t, shape, 1000));
    await t.check('logSoftmax', t.random([33, 5], bf16), { axis: 0 });
  },

  async 'crossEntropy and its reductions'(t) {
    for (const [rows, n] of t.upTo(
      [
        [0, 5],
        [37, 10],
        [2, 33_333],
      ],
      [
        [1, 1],
        [5003, 3],
        [9, 1000],
      ],
    ))
      for (const reduction of [undefined, 'sum', 'none']) {
        const labels = indicesBelow(t, n, rows);
        if (rows > 2) labels.data[1] = -100;
        await t.check('crossEntropy', spread(t, [rows, n], 300), labels, { reduction });
      }
    await t.check('crossEntropy', t.random(7), indicesBelow(t, 7, []));
    const pixels = indicesBelow(t, 5, [2, 3, 4], u8);
    await t.check('crossEntropy', t.random([2, 5, 3, 4], f16), pixels, { axis: 1, ignoreIndex: 0 });
    const masked = rowsOf(
      t,
      [(j) => (j ? -Infinity : 3), (j) => (j ? 1 : -Infinity), () => NaN],
      3,
    );
    for (const last of [0, -100])
      await t.check('crossEntropy', masked, t.list([0, 0, last], i32), { reduction: 'none' });
  },

  async 'a label out of range rejects the read'(t) {
    const logits = t.upload(t.random([2, 3]));
    for (const [labels, type] of [
      [[0, 3], i32],
      [[-1, 0], i32],
      [[0, 2 ** 32 - 100], u32],
      [[2n ** 32n, 0n], i64],
    ]) {
      const given = t.upload(t.list(labels, type));
      const loss = t.keep(() => crossEntropy(logits, given));
      for (const wait of [() => loss.read(), () => t.gpu.sync()])
        await t.refuses(wait, ['crossEntropy', 'label', 'ignoreIndex']);
    }
    const [floats, many] = [t.random(2), indicesBelow(t, 3, 3)].map((x) => t.upload(x));
    await t.refuses(() => crossEntropy(logits, floats), ['crossEntropy', 'integers']);
    await t.refuses(() => crossEntropy(logits, many), ['crossEntropy', '[3]', 'axis']);
    await t.refuses(
      () => crossEntropy(logits, many, { axis: 0, ignoreIndex: 0.5 }),
      ['ignoreIndex'],
    );
  },

  async 'rows of half floats'(t) {
    for (const type of t.upTo([f16], [bf16]))
      for (const n of t.upTo([131], [8, 1024, 20_001])) {
        await t.check('softmax', t.random([5, n], type));
        await t.check('layerNorm', t.random([5, n], type), { weight: t.random(n, type) });
      }
  },

  async 'softmax and layerNorm along any axis'(t) {
    for (const [shape, axis] of t.upTo(
      [[[33, 5], 0]],
      [
        [[3, 257, 4], -2],
        [[0, 3], 0],
        [[3, 0], 0],
        [[131, 132], 0],
        [[9001, 2], 0],
        [[2, 3, 4099], 1],
      ],
      [[[8, 1000, 1024], 1]],
    ))
      for (const type of t.upTo([f32], [f16])) {
        const [weight, bias] = [0, 1].map(() => t.random(shape.at(axis), type));
        await t.check('softmax', t.random(shape, type), { axis });
        await t
          .as({ out: 'input' })
          .check('layerNorm', t.random(shape, type), { axis, weight, bias });
      }
  },

  async mistakes(t) {
    const array = (...shape) => t.upload(t.random(shape));
    await t.refuses(() => softmax(t.upload(t.random(4, i32))), ['softmax', 'i32']);
    await t.refuses(() => softmax(array()), ['softmax', '[]']);
    for (const name of ['weight', 'bias'])
      await t.refuses(
        () => layerNorm(array(2, 3), { [name]: array(2) }),
        ['layerNorm', '[2, 3]', '[2]'],
      );
    await t.refuses(() => layerNorm(array(2, 3), { epsilon: '1' }), ['layerNorm', 'epsilon']);
  },
};

export const thorough = {
  async 'rows of random shapes and views'(t) {
    for (const shape of t.draws(2, () => randomShape(t)))
      for (const name of ['softmax', 'logSoftmax', 'layerNorm', 'rmsNorm'])
        await t.as({ view: randomView(t), out: randomView(t) }).check(name, t.random(shape));
  },
};
