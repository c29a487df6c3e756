import { bf16, conv2d, f16, f32, i32 } from 'gridloom';
import { randomView } from './shared.mjs';

async function checkEach(t, tries, type = f32) {
  for (const [x, w, options = {}] of tries) {
    const bias = options.bias ? t.random(w[0], type) : undefined;
    await t.check('conv2d', t.random(x, type), t.random(w, type), { ...options, bias });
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
