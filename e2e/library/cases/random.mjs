import { bernoulli, bf16, bool, f16, f32, i32, normal, u8, u32, uniform, vec } from 'gridloom';
import { philox, wordsOf } from '../reference/philox.mjs';
import { place } from '../tensor.mjs';

/** Known answers from Random123: the counter, the key and the words. */
const PUBLISHED = [
  [
    [0, 0, 0, 0],
    [0, 0],
    [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
  ],
  [
    Array(4).fill(0xffffffff),
    Array(2).fill(0xffffffff),
    [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
  ],
  [
    [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
    [0xa4093822, 0x299f31d0],
    [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
  ],
];
const COUNT = 40_001;

const draw = (t, f, shape, options) => t.keep(() => f(t.gpu, shape, options));

const answer = (type, shape, at) => ({ type, shape, cost: 200, at });

const average = (values, f) =>
  values.reduce((sum, value, i) => sum + f(value, i), 0) / values.length;

/** A mean of `COUNT` terms with this deviation is within five standard errors of `expected`. */
function checkMean(t, what, mean, expected, deviation) {
  const isNear = Math.abs(mean - expected) <= (5 * deviation) / Math.sqrt(COUNT);
  t.assert(isNear, `${what} is ${mean}, not near ${expected}`);
}

export const cases = {
  async 'the published vectors'(t) {
    for (const [counter, key, words] of PUBLISHED)
      t.equal('the reference', philox(counter, key), words);
    const first = draw(t, uniform, 4, { seed: 0, type: u32 });
    t.equal('seed 0', [...(await first.read())], PUBLISHED[0][2]);
  },

  async 'words for any seed and shape'(t) {
    for (const seed of [1, 2 ** 32 + 5, 2 ** 53 - 1, 2n ** 64n - 1n, 0x299f31d0a4093822n])
      for (const shape of t.upTo([[], [0], [3, 7], [4100]], [[100_003]], [[2 ** 26 + 3]])) {
        const word = wordsOf(seed);
        const words = draw(t, uniform, shape, { seed, type: u32 });
        await t.compare(
          `seed ${seed}`,
          words,
          answer(u32, shape, (i) => [word(i)]),
        );
        t.close();
      }
  },

  async 'uniform floats'(t) {
    const word = wordsOf(7);
    const unit = (i) => (word(i) >>> 8) / 2 ** 24;
    await t.compare(
      '[0, 1)',
      draw(t, uniform, 1031, { seed: 7 }),
      answer(f32, [1031], (i) => [unit(i)]),
    );
    const wide = draw(t, uniform, 1031, { seed: 7, low: -3, high: 5 });
    await t.compare(
      '[-3, 5)',
      wide,
      answer(f32, [1031], (i) => [8 * unit(i) - 3, 0.1]),
    );
    // Rounding would often reach the upper end of these.
    for (const [type, low, high] of t.upTo(
      [
        [f32, 2 ** 24, 2 ** 24 + 8],
        [f16, 0, 1],
      ],
      [
        [bf16, -2, -1],
        [f32, -1e38, 1e38],
      ],
    )) {
      const values = await draw(t, uniform, COUNT, { seed: 7, low, high, type }).read();
      t.assert(
        values.every((x) => x >= low && x < high),
        `${type} leaves [${low}, ${high})`,
      );
      t.assert(new Set(values).size >= 4, `${type} in [${low}, ${high}) hardly varies`);
    }
  },

  async 'normal has the right moments and tails'(t) {
    for (const type of t.upTo([f32], [f16, bf16])) {
      const drawn = draw(t, normal, COUNT, { seed: 11, mean: 1, std: 4, type });
      t.equal('the type', drawn.type, type);
      const z = (await drawn.read()).map((x) => (x - 1) / 4);
      const checks = {
        mean: [(x) => x, 0, 1],
        variance: [(x) => x * x, 1, Math.SQRT2],
        kurtosis: [(x) => x ** 4, 3, Math.sqrt(96)],
        'share past 2': [(x) => Math.abs(x) > 2, 0.0455, 0.21],
        'likeness of neighbours': [(x, i) => x * z.at(i - 1), 0, 1],
        'likeness of their squares': [(x, i) => (x * x - 1) * (z.at(i - 1) ** 2 - 1), 0, 2],
      };
      for (const [what, [term, ...expected]] of Object.entries(checks))
        checkMean(t, `the ${what} of ${type}`, average(z, term), ...expected);
    }
  },

  async 'bernoulli has the right share'(t) {
    for (const type of t.upTo([undefined], [f32, u8, i32]))
      for (const p of [undefined, 0, 0.03, 1]) {
        const drawn = draw(t, bernoulli, COUNT, { seed: 3, p, type });
        const [values, share] = [await drawn.read(), p ?? 0.5];
        t.equal('the type', drawn.type, type ?? bool);
        t.assert(
          values.every((x) => x === 0 || x === 1),
          'a value is neither 0 nor 1',
        );
        checkMean(
          t,
          `the share for ${p}`,
          average(values, (x) => x),
          share,
          Math.sqrt(share * (1 - share)),
        );
      }
  },

  async 'a seed repeats, whatever the shape, and no seed does not'(t) {
    for (const f of [uniform, normal, bernoulli]) {
      const start = async (shape, options) =>
        `${(await draw(t, f, shape, options).read()).slice(0, 99)}`;
      const first = await start(99, { seed: 5 });
      t.equal(f.name, await start([40, 25], { seed: 5 }), first);
      t.assert(first !== (await start(99, { seed: 6 })), `${f.name} ignores its seed`);
      const unseeded = await start(99);
      t.assert(unseeded !== (await start(99)), `${f.name} repeats without a seed`);
    }
  },

  async 'each replay draws anew, unless there is a seed'(t) {
    for (const seed of [undefined, 5]) {
      const recording = t.gpu.record(() => uniform(t.gpu, 9, { seed }));
      const draws = new Set();
      for (let i = 0; i < 3; i++) {
        recording.replay();
        draws.add(`${await recording.result.read()}`);
      }
      t.equal(`different draws with the seed ${seed}`, draws.size, seed ? 1 : 3);
      recording.result.dispose();
      recording.dispose();
    }
  },

  async 'out as a view'(t) {
    const word = wordsOf(9);
    for (const view of t.upTo(['gapped'], ['shifted', 'reversed'])) {
      const { array: out, isFrameIntact } = t.keep(() =>
        place(t.gpu, { type: u32, shape: [7, 9] }, view),
      );
      t.assert(uniform(t.gpu, [7, 9], { seed: 9, type: u32, out }) === out, 'out is not returned');
      await t.compare(
        view,
        out,
        answer(u32, [7, 9], (i) => [word(i)]),
      );
      t.assert(await isFrameIntact(), `it writes outside a ${view} out`);
    }
  },

  async mistakes(t) {
    const { gpu } = t;
    for (const seed of [0.5, NaN, '1'])
      await t.refuses(() => uniform(gpu, 4, { seed }), ['uniform', 'seed']);
    await t.refuses(() => uniform(gpu, 4, { low: -3e38, high: 3e38 }), ['uniform', 'fit f32']);
    for (const range of [{ high: 1e5 }, { low: -1e5 }])
      await t.refuses(() => uniform(gpu, 4, { ...range, type: f16 }), ['uniform', 'fit the type']);
    for (const options of [{ std: 1e38 }, { mean: NaN }, { std: 3e4, type: f16 }])
      await t.refuses(() => normal(gpu, 4, options), ['normal', 'fit the type']);
    await t.refuses(() => uniform(4), ['uniform']);
    await t.refuses(() => uniform(gpu, -1), []);
    await t.refuses(() => uniform(gpu, 4, { low: 1, high: 0 }), ['uniform']);
    await t.refuses(
      () => uniform(gpu, 4, { out: t.upload(t.random(5)) }),
      ['uniform', '[4]', '[5]'],
    );
    await t.refuses(() => normal(gpu, 4, { std: -1 }), ['normal', 'std']);
    await t.refuses(() => normal(gpu, 4, { type: i32 }), ['normal', 'f32']);
    await t.refuses(() => bernoulli(gpu, 4, { type: vec(f32, 2) }), ['bernoulli']);
    for (const p of [-0.1, 1.1, NaN])
      await t.refuses(() => bernoulli(gpu, 4, { p }), ['bernoulli']);
  },
};
