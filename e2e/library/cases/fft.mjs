import { f16, fft, ifft, irfft, rfft } from 'gridloom';
import { isBroad, randomShape, randomView } from './shared.mjs';

const pair = (t, shape) => [t.random(shape), t.random(shape)];

async function checkLengths(t, lengths) {
  for (const n of lengths) {
    const shape = [n < 300 ? 37 : n < 10_000 ? 2 : 1, n];
    await t.check('fft', ...pair(t, shape));
    if (t.level) await t.check('ifft', ...pair(t, shape));
  }
}

const powers = (...exponents) => exponents.map((exponent) => 2 ** exponent);

export const cases = {
  'powers of two': (t) =>
    checkLengths(
      t,
      t.upTo(
        powers(0, 3, 8, 13),
        powers(1, 2, 4, 5, 6, 7, 9, 10, 11, 12, 14, 15, 16),
        powers(17, 18),
      ),
    ),

  'other lengths': (t) =>
    checkLengths(
      t,
      t.upTo(
        [3, 100, 1050, 4099],
        [5, 6, 7, 12, 17, 127, 360, 1000, 1021, 2047, 2049, 3072, 5040, 10_007, 15_625, 44_100],
        [100_003],
      ),
    ),

  async 'real input, the inverse, and empty shapes'(t) {
    await t.check('fft', t.random([2, 3, 256]));
    await t.check('ifft', t.random(100), undefined);
    await t.check('ifft', ...pair(t, [37, 256]));
    for (const shape of [
      [0, 8],
      [3, 0],
    ])
      await t.check('fft', ...pair(t, shape));
  },

  async 'lengths with small factors, in few rows and in many'(t) {
    for (const [n, rows] of t.upTo(
      [[60, 150]],
      [
        [2, 140_001],
        [6, 15_000],
        [77, 88],
        [77, 89],
        [143, 27],
        [169, 19],
        [1001, 1],
        [4095, 2],
        [4116, 2],
        [30_030, 1],
        [3 ** 10, 1],
        [17 * 64, 2],
      ],
      [
        [1000, 4099],
        [10 ** 6, 1],
        [13 ** 5, 3],
      ],
    ))
      await t.check(t.oneOf(['fft', 'ifft']), ...pair(t, [rows, n]), { axis: 1 });
  },

  async 'along any axes'(t) {
    for (const [shape, axis] of t.upTo(
      [
        [
          [6, 5],
          [0, 1],
        ],
      ],
      [
        [[3, 17, 5], 1],
        [
          [4, 1, 9],
          [-1, 0, 1],
        ],
        [
          [0, 4],
          [0, 1],
        ],
        [
          [120, 128],
          [1, 0],
        ],
        [[1024, 3], 0],
        [[1029, 3], 0],
        [[2, 2048, 5], 1],
        [[1031, 2], 0],
        [
          [20, 33, 48],
          [0, 1, 2],
        ],
      ],
      [
        [
          [1080, 1920],
          [0, 1],
        ],
        [
          [128, 128, 128],
          [0, 1, 2],
        ],
      ],
    )) {
      await t.check('fft', ...pair(t, shape), { axis });
      if (isBroad(t)) await t.as({ out: 'input' }).check('ifft', ...pair(t, shape), { axis });
    }
  },

  async 'of real numbers, and back'(t) {
    for (const [shape, axis = -1] of t.upTo(
      [[[3, 8]], [[3, 5]], [[0, 8]]],
      [
        [[1]],
        [[2]],
        [[37, 256]],
        [[89, 77]],
        [[2, 4099]],
        [[2, 8192]],
        [[2, 2062]],
        [[15_625]],
        [[1050, 3], 0],
        [
          [6, 5],
          [0, 1],
        ],
        [
          [7, 6],
          [1, 0],
        ],
        [
          [120, 128],
          [0, 1],
        ],
        [
          [4, 9, 10],
          [2, 0, 1],
        ],
      ],
      [
        [[2 ** 21]],
        [
          [1080, 1920],
          [0, 1],
        ],
        [[4099, 400]],
      ],
    )) {
      const last = [axis].flat().at(-1);
      const length = shape.at(last);
      await t.check('rfft', t.random(shape), { axis });
      await t.check('irfft', ...pair(t, shape.with(last, (length >> 1) + 1)), { axis, length });
    }
    await t.check('irfft', ...pair(t, [3, 5]));
    if (!isBroad(t)) return;
    await t.check('irfft', t.random(5), undefined);
    for (const length of [1, 4, 13]) await t.check('irfft', ...pair(t, [3, 5]), { length });
  },

  async 'the inverse of huge values'(t) {
    for (const n of t.upTo([256, 100, 1050, 4099], [8192]))
      await t.check(
        'ifft',
        t.from(n, () => 3e38 * t.next()),
        undefined,
      );
  },

  async 'the inverse gives the input back'(t) {
    for (const shape of t.upTo([[2, 4099]], [[70_001, 4]], [[256, 4096], [2 ** 23], [1_000_003]])) {
      const [re, im] = pair(t, shape);
      const back = t.keep(() => ifft(...Object.values(fft(t.upload(re), t.upload(im)))));
      const near = (x) => ({ ...x, cost: 1, at: (i) => [x.data[i], 1] });
      await t.compare(`[${shape}]`, back, { re: near(re), im: near(im) });
    }
  },

  async mistakes(t) {
    const [a, b] = [[2, 4], [8]].map((shape) => t.upload(t.random(shape)));
    await t.refuses(() => fft(a, b), ['fft', '[2, 4]', '[8]']);
    await t.refuses(() => ifft(t.upload(t.random(4, f16))), ['ifft', 'f16']);
    await t.refuses(() => fft(t.upload(t.random([]))), ['fft', '[]']);
    for (const axis of [2, [0, 0], [1, -1], 0.5])
      await t.refuses(() => rfft(a, { axis }), ['rfft', 'axis']);
    for (const length of [-1, 2.5])
      await t.refuses(() => irfft(a, a, { length }), ['irfft', 'length']);
    await t.refuses(() => irfft(a, b), ['irfft', '[2, 4]', '[8]']);
    await t.refuses(() => fft(a, a, { out: { re: a, im: a } }), ['fft', 'one array']);
  },
};

export const thorough = {
  async 'random shapes and views'(t) {
    for (const shape of t.draws(2, () => randomShape(t, t.between(1, 3), 2e4)))
      await t
        .as({ view: randomView(t), out: randomView(t) })
        .check(t.oneOf(['fft', 'ifft']), ...pair(t, shape));
  },

  async 'random axes and views'(t) {
    for (const shape of t.draws(2, () =>
      randomShape(t, t.between(2, 3), 2e4).map((n) => Math.min(n + 1, 1500)),
    )) {
      const viewed = t.as({ view: randomView(t), out: randomView(t) });
      const axis = t.oneOf([0, [0, -1], [1, 0]]);
      await viewed.check(t.oneOf(['fft', 'ifft', 'irfft']), ...pair(t, shape), { axis });
      await viewed.check('rfft', t.random(shape), { axis });
    }
  },
};
