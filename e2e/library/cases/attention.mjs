import { attention, bf16, bool, f16, f32, i32, map } from 'gridloom';
import { attention as expected } from '../expected/attention.mjs';
import { randomView, shadersMadeBy } from './shared.mjs';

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

/** Sizes for each kernel: one query, a few, and tiles. The longer of each pair takes two launches. */
const KERNELS = [
  { queries: 1, keys: 70 },
  { queries: 2, keys: 2100, depth: 128, heads: 2 },
  { queries: 37, keys: 100 },
  { queries: 33, keys: 200 },
].map((sizes) => ({ batch: 2, heads: 4, keyHeads: 2, depth: 8, ...sizes }));

/** q, k and v, with NaN and infinities in the keys and values of each batch that `isHidden`. */
function spoilt(t, { batch, heads, keyHeads, queries, keys, depth }, isHidden) {
  const cache = () =>
    t.from([batch, keyHeads, keys, depth], (i) => {
      const row = Math.floor(i / depth);
      const hidden = isHidden(row % keys, Math.floor(row / (keys * keyHeads)));
      return hidden ? [NaN, Infinity, -Infinity][i % 3] : t.next() - 0.5;
    });
  return [t.random([batch, heads, queries, depth]), cache(), cache()];
}

/** The checker is slow, and so gets short caches. */
const kernelsOf = (t) => KERNELS.filter(({ keys }) => !t.isChecked || keys < 1000);

const launchesOf = async (t, body) =>
  (await t.gpu.profile(body)).kernels.map(({ name, calls }) => `${calls} ${name}`).sort();

export const cases = {
  async 'only the first keys count'(t) {
    for (const sizes of kernelsOf(t)) {
      const { keys } = sizes;
      for (const lengths of [
        [keys - 1, 0],
        [1, 65],
        [2 ** 31 - 1, -4],
      ]) {
        const arrays = spoilt(t, sizes, (key, batch) => key >= lengths[batch]);
        await t.check('attention', ...arrays, { length: t.list(lengths, i32) });
      }
      const arrays = spoilt(t, sizes, (key) => key >= 64);
      for (const offset of [0, 50, 1e12])
        await t.check('attention', ...arrays, { causal: true, offset, length: 64 });
    }
  },

  async 'a window'(t) {
    for (const [i, sizes] of kernelsOf(t).entries()) {
      const { keys, queries } = sizes;
      const causal = i % 3 === 0;
      for (const window of [1, 7, keys - 20])
        for (const offsets of [
          [keys - queries, -3],
          [keys + 3, 2 ** 31 - 1],
        ]) {
          const isFar = (key, batch) =>
            key <= offsets[batch] - window ||
            key >= offsets[batch] + queries - 1 + (causal ? 1 : window);
          const options = { causal, window, offset: t.list(offsets, i32) };
          await t.check('attention', ...spoilt(t, sizes, isFar), options);
        }
    }
    await checkAttention(t, { queries: 70, depth: 8 }, { window: 9 });
  },

  async 'a mask'(t) {
    for (const [i, sizes] of kernelsOf(t).entries()) {
      const { batch, heads, queries, keys } = sizes;
      // Every fifth key is hidden from all queries, and the first query sees none.
      const arrays = spoilt(t, sizes, (key) => key % 5 === 0);
      const maskOf = (shape, type) =>
        t.from(
          shape,
          (at) => {
            const isSeen = at % 5 !== 0 && (shape.length === 1 || at >= keys) && t.next() < 0.7;
            return type === bool ? +isSeen : isSeen ? 4 * t.next() : -Infinity;
          },
          type,
        );
      for (const shape of [[keys], [queries, keys], [batch, 1, 1, keys], [heads, queries, keys]])
        await t.check('attention', ...arrays, { mask: maskOf(shape, i % 2 ? bool : f32) });
      await t.as({ view: 'gapped' }).check('attention', ...arrays, {
        mask: maskOf([batch, heads, queries, keys], i % 2 ? f16 : bool),
        causal: true,
        offset: t.list([keys - queries, 30], i32),
        length: t.list([keys - 2, 40], i32),
        window: keys - 20,
      });
    }
  },

  async 'one query'(t) {
    for (const [sizes, type] of t.upTo(
      [
        [{ heads: 4, keyHeads: 1, keys: 290, depth: 64 }, f32],
        [{ heads: 2, keys: 40, depth: 80 }, f16],
        [{ batch: 43, heads: 9, keyHeads: 3, keys: 5, depth: 5, width: 3 }, bf16],
      ],
      [
        [{ batch: 17, heads: 32, keyHeads: 8, keys: 100, depth: 128 }, f16],
        [{ heads: 4, keyHeads: 2, keys: 9000, depth: 64 }, f32],
        [{ heads: 1, keys: 33, depth: 256, width: 1 }, f32],
        [{ heads: 1, keys: 33, depth: 2, width: 255 }, f32],
      ],
    ))
      await checkAttention(t, { queries: 1, ...sizes }, { length: sizes.keys - 1 }, type);
  },

  async 'one recording serves a cache as it fills'(t) {
    const { gpu } = t;
    for (const queries of [1, 33]) {
      const tensors = [queries, 130, 130].map((n) => t.random([1, 2, n, 8]));
      const arrays = tensors.map((tensor) => t.upload(tensor));
      const optionsOf = ({ offset, length }) => ({ causal: true, offset, length });
      const step = gpu.record((given) => attention(...arrays, optionsOf(given)), {
        offset: 0,
        length: 1,
      });
      const replay = async (offset, length) => {
        step.replay({ offset, length });
        const answer = expected(...tensors, optionsOf({ offset, length }));
        await t.compare(`a replay at ${offset} of ${length}`, step.result, answer);
      };
      await replay(0, 1);
      const more = async () => {
        for (const offset of [1, 63, 64, 129, -1]) await replay(offset, offset + queries);
        await replay(2 ** 31 - 1, 2 ** 31 - 1);
      };
      if (gpu.device) t.equal('the number of shaders', await shadersMadeBy(gpu.device, more), 0);
      else await more();
      await t.refuses(() => step.replay({ length: 0.5 }), ['length']);
      step.result.dispose();
      step.dispose();
    }
  },

  async 'recorded work follows a result in any layout'(t) {
    const { gpu } = t;
    for (const { batch, heads, keyHeads, queries, keys, depth } of kernelsOf(t)) {
      const cache = [batch, keyHeads, keys, depth];
      const tensors = [[batch, heads, queries, depth], cache, cache].map((own) => t.random(own));
      const arrays = tensors.map((tensor) => t.upload(tensor));
      const step = gpu.record(() => {
        const out = gpu.zeros(f32, [batch, queries, heads, depth]).transpose([0, 2, 1, 3]);
        const results = [attention(...arrays), attention(...arrays, { out })];
        return results.map((y) => map((v) => -v, y));
      });
      step.replay();
      const answer = expected(...tensors);
      const at = (i) => answer.at(i).with(0, -answer.at(i)[0]);
      for (const y of step.result) await t.compare('its negative', y, { ...answer, at });
      for (const each of [...step.result, step]) each.dispose();
    }
  },

  async 'heads of a fused product need no copy'(t) {
    for (const [length, kernel] of [
      [3, 'attendOne'],
      [40, 'attention'],
    ]) {
      const [batch, heads, depth] = [2, 2, 8];
      const fused = t.upload(t.random([batch, length, 3 * heads, depth]));
      const headsFirst = (x) => x.transpose([0, 2, 1, 3]);
      const part = (i) => headsFirst(fused.slice(i * heads, (i + 1) * heads, { axis: 2 }));
      const arrays = [0, 1, 2].map((i) => t.keep(() => part(i)));
      const out = t.keep(() => headsFirst(t.gpu.zeros(f32, [batch, length, heads, depth])));
      t.equal('the launches', await launchesOf(t, () => attention(...arrays, { out })), [
        `1 ${kernel}`,
      ]);
      const read = await Promise.all(arrays.map((x) => x.read()));
      const tensors = read.map((data) => t.from(out.shape, (i) => data[i]));
      await t.compare('views of a product', out, expected(...tensors));
    }
  },

  async 'a query takes a second launch only for a long cache'(t) {
    const q = t.keep(() => t.gpu.zeros(f32, [1, 2, 1, 64]));
    for (const [keys, launches] of [
      [4096, ['1 attendOne']],
      [8192, ['1 attendOne', '1 joinAttention']],
    ]) {
      const k = t.keep(() => t.gpu.zeros(f32, [1, 2, keys, 64]));
      const body = () => attention(q, k, k, { length: 9 }).dispose();
      t.equal(`the launches for ${keys} keys`, await launchesOf(t, body), launches);
    }
  },

  async 'any shape'(t) {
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

  async 'an offset'(t) {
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
    if (!device) return t.skip('the CPU has no shaders');
    const [q, k] = [1, 300].map((n) => t.upload(t.random([1, 1, n, 4])));
    const run = (offset) => t.keep(() => attention(q, k, k, { causal: true, offset })).read();
    await run(7);
    const shaders = await shadersMadeBy(device, async () => {
      for (const offset of [0, 1, 64, 299, -1, 2 ** 40]) await run(offset);
    });
    t.equal('the number of shaders', shaders, 0);
  },

  async 'is blind to what is masked'(t) {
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

  async 'keeps an infinite last value'(t) {
    for (const depth of [3, 8]) {
      const [q, k, v] = [0, 1, 2].map(() => t.random([1, 1, 67, depth]));
      v.data[v.data.length - 1] = Infinity;
      for (const causal of [false, true]) await t.check('attention', q, k, v, { causal });
    }
  },

  async 'empty shapes'(t) {
    for (const sizes of [
      { queries: 0, keys: 3 },
      { queries: 3, batch: 0 },
      { queries: 3, width: 0 },
      { queries: 3, keys: 0 },
    ])
      await checkAttention(t.as({ out: 'plain' }), { depth: 4, ...sizes });
  },

  async 'sharp scores'(t) {
    for (const scale of [0, -1, 40])
      await checkAttention(t.as({ tolerance: 2e-4 }), { queries: 67, depth: 64 }, { scale });
  },

  async 'f16 and bf16'(t) {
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
    for (const length of [0.5, NaN, '1', array(1), t.upload(t.random(2, i32))])
      await t.refuses(() => attention(q, q, q, { length }), ['attention', 'length']);
    for (const window of [0, -1, 1.5, Infinity, '1'])
      await t.refuses(() => attention(q, q, q, { window }), ['attention', 'window']);
    const longer = array(1, 4, 7, 8);
    await t.refuses(() => attention(q, longer, longer, { window: 2 }), ['window', 'offset: 2 ']);
    for (const mask of [array(4), array(2, 1, 5, 5), array(1, 1, 1, 5, 5)])
      await t.refuses(() => attention(q, q, q, { mask }), ['attention', 'mask', '[1, 4, 5, 5]']);
    const whole = t.upload(t.random(5, i32));
    await t.refuses(() => attention(q, q, q, { mask: whole }), ['attention', 'mask', 'bool']);
  },
};

export const thorough = {
  async 'depths that are no power of two'(t) {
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

  async 'random shapes and views'(t) {
    for (const keyHeads of t.draws(2, () => t.between(1, 3))) {
      const [queries, keys, depth] = [300, 300, 140].map((most) => t.between(1, most));
      const sizes = { keyHeads, heads: keyHeads * t.between(1, 3), queries, keys, depth };
      const options = t.oneOf([{}, { causal: true, offset: keys - t.between(1, 300) }]);
      await checkAttention(t.as({ view: randomView(t) }), sizes, options);
    }
  },
};
