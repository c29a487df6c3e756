// softmax, layerNorm and attention.
import { attention, bf16, f16, f32, i32, layerNorm, softmax } from 'gridloom';
import { randomShape, randomView, rowShapes, shadersMadeBy } from './shared.mjs';

const EMPTY = [
  [0, 5],
  [5, 0],
];

const spread = (t, shape, width, centre = 0) =>
  t.from(shape, () => centre + width * (t.next() - 0.5));

/** Where the device multiplies half floats itself, the shares are rounded to them first. */
const TOLERANCES = { f16: 2e-3, bf16: 2e-2 };

async function checkAttention(t, sizes, options = {}, type = f32) {
  const { batch = 1, heads = 2, keyHeads = heads, queries, keys = queries } = sizes;
  const { depth, width = depth } = sizes;
  await t
    .as({ tolerance: TOLERANCES[type] ?? t.manner.tolerance })
    .check(
      'attention',
      t.random([batch, heads, queries, depth], type),
      t.random([batch, keyHeads, keys, depth], type),
      t.random([batch, keyHeads, keys, width], type),
      options,
    );
}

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
      await t.check('softmax', rowsOf(t, rows, n));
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

  async 'attention of any shape'(t) {
    const tries = t.upTo(
      [
        { queries: 1, depth: 1 },
        { queries: 67, depth: 64 },
        { batch: 2, heads: 4, keyHeads: 2, queries: 37, keys: 131, depth: 19, width: 7 },
        { queries: 1, keys: 5003, depth: 32 },
      ],
      [
        { queries: 128, depth: 128 },
        { queries: 257, keys: 3, depth: 80 },
        { heads: 3, keyHeads: 1, queries: 33, depth: 256 },
        { heads: 1, queries: 19, depth: 515, width: 300 },
        { heads: 8, keyHeads: 2, queries: 3, keys: 2049, depth: 64 },
        { batch: 7001, heads: 10, queries: 2, depth: 2 },
      ],
      [
        { heads: 16, queries: 2048, depth: 64 },
        { heads: 32, keyHeads: 8, queries: 1, keys: 16_384, depth: 128 },
      ],
    );
    for (const sizes of tries)
      for (const causal of t.level || sizes.queries > 1 ? [false, true] : [false])
        await checkAttention(t, sizes, { causal, offset: causal && sizes.keys ? 0 : undefined });
  },

  async 'attention with an offset'(t) {
    const tries = t.upTo(
      [
        { queries: 37, keys: 131 },
        { queries: 1, keys: 300 },
      ],
      [
        { queries: 130, keys: 70 },
        { queries: 70, keys: 1000 },
      ],
      [{ heads: 16, queries: 1000, keys: 1100, depth: 64 }],
    );
    for (const own of tries) {
      const sizes = { batch: 3, keyHeads: 1, depth: 4, ...own };
      const last = sizes.keys - sizes.queries;
      const lists = [[last, -5, 63], [2 ** 31 - 1, 62, -(2 ** 31)], [64]];
      for (const offset of [last, -5, 1e12, -1e12, ...lists.map((list) => t.list(list, i32))])
        await checkAttention(t, sizes, { causal: true, offset });
      await checkAttention(t.as({ view: 'gapped' }), sizes, {
        causal: true,
        offset: t.list(lists[0], i32),
      });
    }
  },

  async 'a new offset compiles nothing'(t) {
    const { device } = t.gpu;
    if (!device) return t.skip('the interpreter has no shaders');
    const [q, k] = [1, 300].map((n) => t.upload(t.random([1, 1, n, 4])));
    const run = (offset) => t.keep(() => attention(q, k, k, { causal: true, offset })).read();
    await run(7);
    const shaders = await shadersMadeBy(device, async () => {
      for (const offset of [0, 1, 64, 299, -1, 2 ** 40]) await run(offset);
    });
    t.equal('the number of shaders', shaders, 0);
  },

  async 'attention is blind to what is masked'(t) {
    for (const [heads, queries, keys, depth] of t.upTo(
      [
        [1, 2, 2, 1],
        [1, 70, 150, 8],
      ],
      [[2, 200, 200, 80]],
      [[64, 500, 500, 64]],
    ))
      for (const spoilt of [1, 2]) {
        const arrays = [queries, keys, keys].map((n) => t.random([1, heads, n, depth]));
        // The last third of the queries see the first of these, and none sees those far after it.
        const offset = (keys - queries) >> 1;
        const first = offset + Math.floor((2 * queries) / 3);
        for (let key = first; key < keys; key++)
          arrays[spoilt].data[key * depth + (key % depth)] =
            spoilt === 1 ? NaN : [Infinity, NaN, -Infinity][key % 3];
        await t.check('attention', ...arrays, { causal: true, offset });
      }
  },

  async 'attention keeps an infinite last value'(t) {
    for (const depth of [3, 8]) {
      const [q, k, v] = [0, 1, 2].map(() => t.random([1, 1, 67, depth]));
      v.data[v.data.length - 1] = Infinity;
      for (const causal of [false, true]) await t.check('attention', q, k, v, { causal });
    }
  },

  async 'attention of empty shapes'(t) {
    for (const sizes of [
      { queries: 0, keys: 3 },
      { queries: 3, batch: 0 },
      { queries: 3, width: 0 },
      { queries: 3, keys: 0 },
    ])
      await checkAttention(t.as({ out: 'plain' }), { depth: 4, ...sizes });
  },

  async 'attention with sharp scores'(t) {
    for (const scale of [0, -1, 40])
      await checkAttention(t.as({ tolerance: 2e-4 }), { queries: 67, depth: 64 }, { scale });
  },

  async 'attention of f16 and bf16'(t) {
    for (const type of t.upTo([f16], [bf16]))
      for (const sizes of t.upTo(
        [{ queries: 67, depth: 64 }],
        [{ queries: 1, keys: 1031, depth: 33 }],
        [{ queries: 1024, depth: 128 }],
      ))
        await checkAttention(t, sizes, { causal: sizes.queries > 1 }, type);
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
    const q = array(1, 4, 5, 8);
    for (const k of [array(1, 4, 5, 7), array(1, 3, 5, 8), array(2, 4, 5, 8), array(4, 5, 8)])
      await t.refuses(
        () => attention(q, k, k),
        ['attention', '[1, 4, 5, 8]', `[${k.shape.join(', ')}]`],
      );
    await t.refuses(
      () => attention(q, q, array(1, 4, 6, 8)),
      ['attention', '[1, 4, 5, 8]', '[1, 4, 6, 8]'],
    );
    for (const keys of [7, 2]) {
      const k = array(1, 4, keys, 8);
      await t.refuses(
        () => attention(q, k, k, { causal: true }),
        ['attention', `offset: ${keys - 5} `, 'offset: 0 '],
      );
    }
    await t.refuses(() => attention(q, q, q, { offset: 0 }), ['attention', 'offset', 'causal']);
    for (const offset of [0.5, NaN, Infinity, '1', array(1), t.upload(t.random(2, i32))])
      await t.refuses(() => attention(q, q, q, { causal: true, offset }), ['attention', 'offset']);
  },
};

export const thorough = {
  async 'attention at depths that are no power of two'(t) {
    for (const depth of [24, 40, 72, 80, 96])
      for (const [queries, keys] of t.upTo(
        [
          [67, 67],
          [128, 128],
        ],
        [],
        [[1024, 1024]],
      ))
        await checkAttention(
          t,
          { queries, keys, depth },
          { causal: t.next() < 0.5 },
          t.oneOf([f32, f32, f16]),
        );
  },

  async 'rows of random shapes and views'(t) {
    for (const shape of t.draws(2, () => randomShape(t)))
      for (const name of ['softmax', 'layerNorm'])
        await t.as({ view: randomView(t), out: randomView(t) }).check(name, t.random(shape));
  },

  async 'attention of random shapes and views'(t) {
    for (const keyHeads of t.draws(2, () => t.between(1, 3))) {
      const [queries, keys, depth] = [300, 300, 140].map((most) => t.between(1, most));
      const sizes = { keyHeads, heads: keyHeads * t.between(1, 3), queries, keys, depth };
      const options = t.oneOf([{}, { causal: true, offset: keys - t.between(1, 300) }]);
      await checkAttention(t.as({ view: randomView(t) }), sizes, options);
    }
  },
};
