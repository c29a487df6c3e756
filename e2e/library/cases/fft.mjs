import { f16, fft, ifft } from 'gridloom';
import { randomShape, randomView } from './shared.mjs';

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
};
