import { bf16, f16, i32, sample, take } from 'gridloom';
import { chancesOf } from '../expected/layers.mjs';
import { rowShapes } from './shared.mjs';

const BINS = 12;

/** Draws from one row many times. Tokens are binned by their chance, and each bin must get its share. */
async function checkDraws(t, row, options, draws) {
  const what = `sample of ${row.shape} with ${JSON.stringify(options)}`;
  const logits = t.upload(row);
  const seed = t.between(1, 2 ** 50);
  const tokens = await t
    .keep(() => sample(logits.broadcastTo([draws, ...row.shape]), { ...options, seed }))
    .read();
  const chances = chancesOf(row.data, options);
  t.equal(`what ${what} should never draw`, [...tokens.filter((j) => !(chances[j] > 0))], []);
  const kept = [...chances.keys()].filter((j) => chances[j] > 0);
  for (const order of [kept, kept.toSorted((i, j) => chances[i] - chances[j])]) {
    const size = Math.ceil(order.length / BINS);
    for (let first = 0; first < order.length; first += size) {
      const bin = new Set(order.slice(first, first + size));
      const mean = draws * [...bin].reduce((sum, j) => sum + chances[j], 0);
      const count = tokens.filter((j) => bin.has(j)).length;
      const isLikely = Math.abs(Math.sqrt(count + 0.375) - Math.sqrt(mean + 0.375)) < 2.3;
      t.assert(isLikely, `${what} draws from a bin ${count} times, not about ${mean}`);
    }
  }
}

async function checkRejects(t, tokens, words) {
  for (const wait of [() => tokens.read(), () => t.gpu.sync()])
    await t.refuses(wait, ['sample', ...words]);
}

export const cases = {
  async 'with one token left, it is argmax'(t) {
    const shapes = [
      [0, 5],
      [7],
      ...t.upTo(
        [
          [3, 1],
          [2, 513],
          [2, 4099],
        ],
        [...rowShapes(t), [1, 151_936], [1, 600_001]],
      ),
    ];
    for (const shape of shapes)
      for (const options of [{ temperature: 0 }, { topK: 1 }, { topP: 0, temperature: 2 }])
        await t.check(
          'sample',
          t.from(shape, (i) => Math.sin(i) * 9 + (i % 7) / 1e3 + i / 1e4),
          options,
        );
    const ties = t.from([3, 1200], () => t.between(1, 200), bf16);
    await t.check('sample', ties, { temperature: 0 });
    await t.check('sample', t.random([2, 9, 3], f16), { temperature: 0, axis: 1 });
  },

  async 'tokens come as often as their chances say'(t) {
    const row = t.list([0.5, -Infinity, 2, -1, 0, 1.5, -0, -3, 1]);
    for (const options of [
      {},
      { temperature: 3 },
      { topK: 5 },
      { topP: 0.7 },
      { temperature: 2, topK: 4, topP: 0.8 },
    ])
      await checkDraws(t, row, options, [500, 5000, 50_000][t.level]);
  },

  async 'so do those of long rows'(t) {
    for (const n of t.upTo([1100], [5003], [128_256, 151_936])) {
      // The likeliest are nearly tied, so that one too many or too few would show.
      const row = t.from(n, (j) => (j > 500 && j < 1030 ? -Infinity : t.next() - 0.5));
      for (const options of t.upTo(
        [{ temperature: 0.3 }, { topK: 6, topP: 0.6 }],
        [{ topK: 3 }, { topK: 400 }, { topP: 0.4 }, { topP: 0.002 }],
      ))
        await checkDraws(t, row, options, [60, 200, 120][t.level]);
    }
  },

  async 'a seed repeats, and without one each replay draws anew'(t) {
    const logits = t.upload(t.from([16, 50], () => 0));
    const draw = async (options) => `${await t.keep(() => sample(logits, options)).read()}`;
    t.equal('a second draw', await draw({ seed: 5 }), await draw({ seed: 5n }));
    const step = t.gpu.record(() => sample(logits));
    const draws = [
      await draw({ seed: 5 }),
      await draw({ seed: 2 ** 32 + 5 }),
      await draw(),
      await draw(),
    ];
    for (let i = 0; i < 2; i++) {
      step.replay();
      draws.push(`${await step.result.read()}`);
    }
    t.equal('the distinct draws', new Set(draws).size, draws.length);
    for (const each of [step, step.result]) each.dispose();
  },

  async 'the seed may be an input of a recording'(t) {
    const logits = t.upload(t.from([16, 50], () => 0));
    const step = t.gpu.record(({ seed }) => sample(logits, { seed }), { seed: 1 });
    for (const seed of [5, 2 ** 40 + 2 ** 31]) {
      step.replay({ seed });
      const eager = await t.keep(() => sample(logits, { seed })).read();
      t.equal(`the tokens of seed ${seed}`, [...(await step.result.read())], [...eager]);
    }
    for (const each of [step, step.result]) each.dispose();
  },

  async 'a replay takes new settings, and its token feeds the next'(t) {
    // Each token makes its successor the likeliest.
    const table = t.upload(t.from([9, 9], (i) => (i % 9 === (Math.floor(i / 9) + 1) % 9 ? 1 : 0)));
    const token = t.upload(t.list([0], i32));
    const step = t.gpu.record(
      (settings) => void sample(take(table, token, { axis: 0 }), { ...settings, out: token }),
      { temperature: 1, topK: 9, topP: 1 },
    );
    for (const settings of [
      { temperature: 0 },
      { temperature: 0.01 },
      { topK: 1 },
      { topP: 0.1 },
    ]) {
      const [before] = await token.read();
      step.replay(settings);
      t.equal(`the token with ${Object.keys(settings)}`, [...(await token.read())], [before + 1]);
    }
    for (const settings of [
      { temperature: -1 },
      { topK: 0 },
      { topK: 1.5 },
      { topP: 1.5 },
      { topP: NaN },
    ]) {
      token.write([0]);
      await t.refuses(async () => {
        step.replay(settings);
        await token.read();
      }, ['sample', ...Object.keys(settings)]);
      await t.gpu.sync().catch(() => {});
    }
    step.dispose();
  },

  async 'a row with no distribution rejects the read'(t) {
    const rows = [() => -Infinity, (j) => (j === 600 ? NaN : j), (j) => (j === 3 ? Infinity : 0)];
    for (const valueAt of rows)
      for (const options of [{ temperature: 0 }, { topK: 5, topP: 0.5 }]) {
        const logits = t.upload(t.from(1100, valueAt));
        await checkRejects(
          t,
          t.keep(() => sample(logits, options)),
          ['NaN', '-Infinity'],
        );
      }
  },

  async mistakes(t) {
    const logits = t.upload(t.random([2, 5]));
    const wrong = { temperature: [-1, Infinity, logits], topK: [0, 2.5], topP: [-0.1, 90, NaN] };
    for (const [name, values] of Object.entries(wrong))
      for (const value of values)
        await t.refuses(() => sample(logits, { [name]: value }), ['sample', `${name} is `]);
    await t.refuses(() => sample(t.upload(t.random([2, 0]))), ['sample', 'empty']);
    await t.refuses(() => sample(t.upload(t.random(5, i32))), ['sample', 'i32']);
  },
};
