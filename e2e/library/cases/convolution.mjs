import { avgPool2d, bf16, conv2d, convTranspose2d, f16, f32, i32, maxPool2d } from 'gridloom';
import { randomView } from './shared.mjs';

async function checkEach(t, tries, type = f32, name = 'conv2d') {
  for (const [x, w, options = {}] of tries) {
    const filters = name === 'conv2d' ? w[0] : w[1] * (options.groups ?? 1);
    const bias = options.bias ? t.random(filters, type) : undefined;
    await t.check(name, t.random(x, type), t.random(w, type), { ...options, bias });
  }
}

function randomTry(t) {
  const pair = (low, high) => [0, 1].map(() => t.between(low + 1, high + 1) - 1);
  const [taps, stride, padding, dilation] = [pair(1, 5), pair(1, 3), pair(0, 3), pair(1, 2)];
  const groups = t.oneOf([1, 1, 2, 3]);
  const [depth, filters] = pair(1, [12, 40, 100][t.level]);
  const image = taps.map((n, d) => dilation[d] * (n - 1) + t.between(1, 30));
  return [
    [t.between(1, 3), groups * depth, ...image],
    [groups * filters, depth, ...taps],
    { stride, padding, dilation, groups, bias: t.next() < 0.5 },
  ];
}

const checkTransposed = (t, tries, type) => checkEach(t, tries, type, 'convTranspose2d');

const residual = (sum, skip, slope, g) => Math.max(sum + skip, slope * sum) + (g.id % 3);

export const cases = {
  'common layers': (t) =>
    checkEach(
      t,
      t.upTo(
        [
          [
            [1, 1, 1, 1],
            [1, 1, 1, 1],
          ],
          [[2, 16, 12, 12], [32, 16, 3, 3], { padding: 1, bias: true }],
          [[2, 6, 13, 11], [6, 1, 3, 3], { padding: 1, groups: 6 }],
        ],
        [
          [[2, 3, 37, 41], [19, 3, 7, 7], { stride: 2, padding: 3 }],
          [[3, 67, 7, 9], [131, 67, 1, 1], { bias: true }],
          [[2, 64, 8, 8], [64, 64, 1, 1], { stride: 2 }],
          [[1, 3, 32, 32], [24, 3, 16, 16], { stride: 16 }],
          [
            [1, 515, 5, 5],
            [3, 515, 5, 5],
          ],
          [[2, 4, 9, 9], [12, 1, 3, 3], { groups: 4, dilation: 2, bias: true }],
          [[1, 2, 1, 5003], [3, 2, 1, 9], { padding: [0, 4] }],
          [[1, 2, 2, 2], [3, 2, 3, 3], { padding: 5, bias: true }],
          [
            [70_001, 1, 2, 2],
            [2, 1, 2, 2],
          ],
        ],
        [
          [[32, 64, 56, 56], [64, 64, 3, 3], { padding: 1 }],
          [[8, 256, 14, 14], [512, 256, 3, 3], { padding: 1, stride: 2, bias: true }],
          [[1, 1, 2048, 2048], [1, 1, 5, 5], { padding: 2 }],
        ],
      ),
    ),

  'random options': (t) =>
    checkEach(
      t,
      t.draws(3, () => randomTry(t)),
    ),

  'empty shapes': (t) =>
    checkEach(t.as({ out: 'plain' }), [
      [
        [0, 2, 4, 4],
        [3, 2, 3, 3],
      ],
      [
        [1, 2, 4, 4],
        [0, 2, 3, 3],
      ],
      [[1, 0, 4, 4], [3, 0, 3, 3], { bias: true }],
    ]),

  async 'f16 and bf16'(t) {
    for (const type of t.upTo([f16], [bf16]))
      await checkEach(
        t,
        t.upTo([[[2, 16, 12, 12], [32, 16, 3, 3], { padding: 1, bias: true }]], [randomTry(t)]),
        type,
      );
  },

  async 'NaN reaches only the windows that hold it'(t) {
    const x = t.random([2, 16, 12, 12]);
    x.data[16 * 144] = NaN;
    x.data[11] = NaN;
    await t.check('conv2d', x, t.random([32, 16, 3, 3]), { padding: 1, bias: t.random(32) });
  },

  async 'an infinity meets no zeros but those of the padding'(t) {
    for (const [channels, filters, padding] of [
      [3, 33, 0],
      [3, 33, 1],
      [1, 2, 1],
    ]) {
      const [x, w] = [t.random([2, channels, 11, 13]), t.random([filters, channels, 3, 3])];
      for (const { data } of [x, w]) data[0] = data[data.length - 1] = Infinity;
      await t.check('conv2d', x, w, { padding });
    }
  },

  async 'an epilogue, with and without a bias'(t) {
    // They take the direct kernel, tiles, and tiles that share a long sum.
    for (const [channels, filters] of t.upTo(
      [
        [2, 3],
        [16, 20],
      ],
      [[260, 20]],
    ))
      for (const bias of [undefined, t.random(filters)]) {
        const [x, skip] = [channels, filters].map((n) => t.random([2, n, 5, 6]));
        const options = { padding: 1, bias, epilogue: residual, inputs: [skip, 0.1] };
        const own = t.as({ out: 'input' });
        await own.check('conv2d', x, t.random([filters, channels, 3, 3]), options);
        if (bias)
          await own.check('convTranspose2d', x, t.random([channels, filters, 3, 3]), options);
      }
    const [x, w] = [0, 1].map(() => t.random([2, 2, 3, 3], f16));
    for (const type of [f16, f32])
      await t.check('conv2d', x, w, { epilogue: residual, inputs: [t.random([2, 1, 1], type), 2] });
  },

  async 'transposed convolutions'(t) {
    const tries = [
      [[2, 16, 5, 6], [16, 8, 4, 4], { stride: 2, padding: 1, bias: true }],
      [
        [1, 6, 4, 3],
        [6, 2, 3, 2],
        { stride: [2, 3], dilation: [2, 1], outputPadding: 1, groups: 3 },
      ],
      [
        [0, 2, 3, 3],
        [2, 2, 2, 2],
      ],
      [[1, 0, 3, 3], [0, 2, 2, 2], { bias: true }],
    ];
    const more = [
      [[1, 3, 6, 5], [3, 2, 7, 5], { padding: 2 }],
      [
        [3, 100, 1, 1],
        [100, 24, 4, 4],
      ],
      [[1, 64, 16, 16], [64, 3, 3, 3], { stride: 2, padding: 1, outputPadding: 1 }],
      [[2, 4, 7, 9], [4, 1, 2, 2], { stride: 5, groups: 4, bias: true }],
      [[1, 3, 2, 501], [3, 2, 1, 16], { stride: [1, 8], padding: [0, 4] }],
      // The terms of this one are made in parts.
      [[1, 4, 256, 256], [4, 17, 4, 4], { stride: 2, padding: 1, groups: 2, bias: true }],
    ];
    await checkTransposed(t, t.upTo(tries, t.isChecked ? more.slice(0, -1) : more));
    await checkTransposed(t, tries.slice(0, 1), f16);
    const x = t.random([1, 2, 4, 4]);
    x.data[5] = NaN;
    await t.check('convTranspose2d', x, t.random([2, 2, 3, 3]), { stride: 2 });
  },

  async pooling(t) {
    const tries = t.upTo(
      [
        [[2, 3, 13, 12], 3, { stride: 2, padding: 1 }],
        [[0, 3, 4, 4], 2],
        [[3, 11, 20], [9, 10], { stride: [1, 4], padding: [4, 0] }],
      ],
      [
        [[1, 1], 2, { padding: 1 }],
        [[2, 5, 7, 7], 7],
        [[3, 9, 9], [1, 2], { stride: 3 }],
      ],
      [[[32, 64, 112, 112], 3, { stride: 2, padding: 1 }]],
    );
    for (const name of ['maxPool2d', 'avgPool2d']) {
      // All are negative, so padding would win a maximum.
      for (const [shape, ...rest] of tries)
        await t.check(
          name,
          t.from(shape, () => -1 - t.next()),
          ...rest,
        );
      const odd = t.from([8, 8], (i) => (i < 24 ? -Infinity : i === 63 ? NaN : i), f16);
      await t.check(name, odd, ...tries[0].slice(1));
    }
  },

  async 'mistakes in pooling and transposed convolutions'(t) {
    const array = (...shape) => t.upload(t.random(shape));
    const [x, w] = [array(1, 4, 2, 2), array(4, 3, 2, 2)];
    for (const [call, ...words] of [
      [() => maxPool2d(x), 'size'],
      [() => maxPool2d(x, 0), 'size'],
      [() => maxPool2d(x, 3), 'larger'],
      [() => avgPool2d(x, 2, { padding: 2 }), 'half'],
      [() => avgPool2d(x, 2, { stride: 0 }), 'stride'],
      [() => avgPool2d(array(4), 2), 'height'],
      [() => convTranspose2d(x, array(3, 4, 2, 2)), 'channels'],
      [() => convTranspose2d(x, w, { groups: 3 }), 'channels'],
      [() => convTranspose2d(x, w, { outputPadding: 1 }), 'outputPadding'],
      [() => convTranspose2d(x, w, { padding: 2 }), 'padding'],
      [() => convTranspose2d(x, w, { inputs: [x] }), 'epilogue'],
      [() => convTranspose2d(x, w, { epilogue: residual, inputs: [x, 1] }), 'broadcast'],
    ])
      await t.refuses(call, words);
  },

  async mistakes(t) {
    const array = (...shape) => t.upload(t.random(shape));
    const [x, w] = [array(1, 4, 5, 5), array(6, 4, 3, 3)];
    for (const other of [array(6, 3, 3, 3), array(6, 4, 6, 3), array(4, 3, 3)])
      await t.refuses(
        () => conv2d(x, other),
        ['conv2d', '[1, 4, 5, 5]', `[${other.shape.join(', ')}]`],
      );
    await t.refuses(() => conv2d(x, array(5, 2, 3, 3), { groups: 2 }), ['conv2d', '[5, 2, 3, 3]']);
    await t.refuses(() => conv2d(x, w, { bias: array(4) }), ['conv2d', '[4]']);
    await t.refuses(() => conv2d(t.upload(t.random(x.shape, i32)), w), ['conv2d', 'i32']);
    const wrong = {
      stride: [0, 1.5, [1, 2, 3]],
      padding: [-1, 'same'],
      dilation: [0],
      groups: [0],
    };
    for (const [name, values] of Object.entries(wrong))
      for (const value of values)
        await t.refuses(() => conv2d(x, w, { [name]: value }), ['conv2d', name]);
  },
};

export const thorough = {
  async 'few channels or few filters, on small and large images'(t) {
    for (const side of t.upTo([13, 259], [], [1030]))
      for (const [channels, w, options, type] of [
        [1, [2, 1, 5, 5], { padding: 2 }],
        [3, [9, 3, 3, 3], { padding: 1, stride: 2, bias: true }],
        [4, [9, 4, 1, 3], { stride: [1, 3] }],
        [5, [8, 5, 3, 1], { dilation: 2, padding: [2, 0] }],
        [5, [9, 5, 2, 2], { stride: 2 }],
        [3, [3, 1, 3, 3], { groups: 3, padding: 1, bias: true }],
        [3, [3, 1, 3, 3], { groups: 3, padding: 1, bias: true }, f16],
        [4, [12, 1, 3, 2], { groups: 4, stride: [2, 1], dilation: [3, 2], padding: 4 }],
      ])
        await checkEach(t, [[[1, channels, side, side + 2], w, options]], type);
  },

  async 'random views'(t) {
    for (const each of t.draws(2, () => randomTry(t)))
      await checkEach(t.as({ view: randomView(t), out: randomView(t) }), [each]);
  },
};
