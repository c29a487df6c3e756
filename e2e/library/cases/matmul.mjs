import { bf16, f16, f32, i32, matmul, quantize, u32 } from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import { Tensor } from '../tensor.mjs';
import { randomView } from './shared.mjs';

const operands = (t, [m, k, n], a = f32, b = a) => [t.random([m, k], a), t.random([k, n], b)];

async function checkSizes(t, sizes, ...types) {
  for (const size of sizes) await t.check('matmul', ...operands(t, size, ...types));
}

async function checkShapes(t, pairs) {
  for (const shapes of pairs) await t.check('matmul', ...shapes.map((shape) => t.random(shape)));
}

const randomSize = (t) => Array.from({ length: 3 }, () => t.between(1, [150, 400, 2000][t.level]));

/** Checks what `quantize` gives against `w`, and returns the weights that it stands for. */
async function checkQuantized(t, w, quantized, { bits = 8, block = 32 }) {
  const [k, n] = w.shape;
  const [perWord, top] = [32 / bits, 2 ** (bits - 1) - 1];
  const what = `quantize of ${w.toJSON()} to ${bits} bits in blocks of ${block}`;
  const { values, scales, ...rest } = quantized;
  t.equal(what, [rest.bits, rest.block, rest.shape], [bits, block, w.shape]);
  t.equal(`${what}: values`, [values.type, values.shape], [u32, [Math.ceil(k / perWord), n]]);

  const scaleAt = (i) => {
    let largest = 0;
    for (let row = Math.floor(i / n) * block, end = Math.min(row + block, k); row < end; row++)
      largest = Math.max(largest, Math.abs(w.data[row * n + (i % n)]));
    return [largest / top, largest / top / 32];
  };
  const shape = [Math.ceil(k / block), n];
  await t.compare(`${what}: scales`, scales, { type: f32, shape, cost: block, at: scaleAt });

  const [words, steps] = [await values.read(), await scales.read()];
  let worst = 0;
  const data = Float64Array.from(w.data, (weight, i) => {
    const [row, column] = [Math.floor(i / n), i % n];
    const word = words[Math.floor(row / perWord) * n + column];
    const level = (word << (32 - bits * ((row % perWord) + 1))) >> (32 - bits);
    const step = steps[Math.floor(row / block) * n + column];
    worst = Math.max(worst, Math.abs(level - (step ? weight / step : 0)));
    return level * step;
  });
  t.assert(worst <= 0.5001, `${what}: a value is ${worst} steps off`);
  return data;
}

export const cases = {
  'random shapes': (t) =>
    checkSizes(
      t,
      t.draws(4, () => randomSize(t)),
    ),

  'whole and partial tiles': (t) =>
    checkSizes(
      t,
      t.upTo(
        [
          [1, 1, 1],
          [128, 64, 128],
          [131, 67, 137],
        ],
        [
          [256, 256, 256],
          [260, 131, 388],
          [899, 35, 903],
          [2001, 19, 2100],
          [1024, 16, 1024],
        ],
        [
          [4096, 4096, 4096],
          [1999, 2003, 2011],
          [1024, 1024, 1024],
          [8191, 33, 4099],
        ],
      ),
    ),

  'skinny and deep shapes': (t) =>
    checkSizes(
      t,
      t.upTo(
        [
          [1, 4099, 1],
          [1, 257, 509],
          [509, 257, 1],
          [5, 8191, 7],
          [2003, 3, 2],
        ],
        [
          [1, 1024, 1024],
          [1024, 1024, 1],
          [2, 1, 4099],
          [64, 20_000, 64],
          [3, 512, 1028],
          [1031, 512, 4],
          [17, 100_003, 3],
        ],
        [
          [1, 8192, 8192],
          [8192, 8192, 1],
          [32, 2 ** 19, 32],
          [2 ** 22, 3, 3],
          [3, 3, 2 ** 22],
        ],
      ),
    ),

  async 'empty shapes'(t) {
    await checkSizes(t.as({ out: 'plain' }), [
      [0, 3, 4],
      [3, 0, 4],
      [3, 4, 0],
    ]);
    await checkShapes(t, [
      [
        [0, 2, 3],
        [3, 4],
      ],
      [[0], [0]],
    ]);
  },

  'vectors and batches': (t) =>
    checkShapes(
      t,
      t.upTo(
        [
          [[7], [7]],
          [[7], [3, 7, 5]],
          [[3, 5, 7], [7]],
          [
            [4, 33, 8],
            [8, 12],
          ],
          [
            [2, 1, 5, 3],
            [3, 3, 7],
          ],
        ],
        [
          [[7], [7, 5]],
          [[5, 7], [7]],
          [
            [3, 17, 5],
            [3, 5, 9],
          ],
          [
            [6, 8],
            [5, 8, 4],
          ],
          [
            [2, 1, 21, 1100],
            [3, 1100, 20],
          ],
          [
            [70_001, 2, 2],
            [70_001, 2, 2],
          ],
          [
            [2, 1, 3, 1, 2, 4, 5],
            [2, 1, 2, 1, 5, 3],
          ],
        ],
        [
          [
            [64, 257, 129],
            [64, 129, 255],
          ],
        ],
      ),
    ),

  async 'either operand transposed'(t) {
    for (const size of t.upTo(
      [[68, 36, 72]],
      [
        [131, 67, 137],
        [1, 515, 260],
        [260, 515, 1],
        [9, 5003, 7],
      ],
      [[1024, 1028, 2048]],
    ))
      for (const views of [
        ['swapped'],
        [undefined, 'swapped'],
        ...t.upTo([], [['swapped', 'swapped']]),
      ]) {
        const tensors = operands(t, size);
        const arrays = tensors.map((x, i) => t.as({ view: views[i] }).upload(x));
        await t.compare(
          `${size} as ${views}`,
          t.keep(() => matmul(...arrays)),
          EXPECTED.matmul(...tensors),
        );
      }
  },

  async 'f16 and bf16'(t) {
    const sizes = t.upTo(
      [
        [128, 64, 128],
        [67, 35, 131],
      ],
      [
        [1, 515, 260],
        [260, 515, 1],
        [256, 264, 520],
        [9, 5003, 7],
        [16, 16, 16],
        [257, 129, 255],
      ],
      [
        [4096, 4096, 4096],
        [1999, 2003, 2011],
        [1000, 1000, 1000],
      ],
    );
    await checkSizes(t, sizes, f16);
    for (const types of t.upTo([[f32, f16]], [[bf16], [f16, bf16], [bf16, f32]]))
      await checkSizes(t, sizes.slice(0, 1 + 3 * t.level), ...types);
    // Partial sums pass the largest f16.
    const big = t.from([64, 512], (i) => (i % 512 < 256 ? 1000 : -999), f16);
    await t.as({ tolerance: 0 }).check(
      'matmul',
      big,
      t.from([512, 64], () => 1, f16),
    );
    for (const view of t.upTo([], ['swapped', 'shifted', 'gapped']))
      await t
        .as({ view, out: view })
        .check('matmul', t.random([2, 128, 64], f16), t.random([64, 128], f16));
  },

  async 'f32 keeps every bit'(t) {
    const identity = t.from([128, 128], (i) => (i % 129 ? 0 : 1));
    await t.as({ tolerance: 0 }).check('matmul', t.random([128, 128]), identity);
  },

  async 'NaN and infinity stay in their row and column'(t) {
    for (const size of t.upTo(
      [[131, 67, 137]],
      [
        [5, 8191, 7],
        [1, 257, 509],
        [509, 257, 1],
      ],
    )) {
      const [a, b] = operands(t, size);
      if (size[0] > 1) a.data[size[1]] = NaN;
      if (size[2] > 1) b.data[b.data.length - 1] = Infinity;
      await t.check('matmul', a, b);
    }
  },

  async 'an infinity at either end of k meets no padding'(t) {
    for (const [size, type] of [
      [[67, 35, 69], f32],
      [[67, 5, 68], f32],
      [[2, 259, 9], f32],
      [[9, 260, 2], f32],
      [[5, 2051, 7], f32],
      [[72, 40, 72], f16],
    ]) {
      const [a, b] = operands(t, size, type);
      for (const { data } of [a, b]) data[0] = data[data.length - 1] = Infinity;
      await t.check('matmul', a, b);
    }
  },

  async epilogues(t) {
    const layer = (value, bias, scale) => Math.max(value + bias, 0) * scale;
    for (const size of t.upTo(
      [
        [67, 35, 72],
        [5, 8191, 7],
      ],
      [
        [1, 257, 509],
        [3, 0, 4],
        [256, 64, 256],
      ],
      [[2048, 512, 2048]],
    ))
      await t.check('matmul', ...operands(t, size), {
        epilogue: layer,
        inputs: [t.random(size[2]), 0.5],
      });
    if (!t.level) return;
    const inputs = [t.random([3, 1, 20]), t.random([21, 1])];
    await t.check('matmul', t.random([3, 21, 9]), t.random([9, 20]), { epilogue: layer, inputs });
    await t.check('matmul', t.random([20, 9]), t.random(9), {
      epilogue: layer,
      inputs: [t.random(20), 2],
    });
    await t.check('matmul', ...operands(t, [33, 9, 20]), { epilogue: (value) => Math.tanh(value) });
    await t.check('matmul', ...operands(t, [128, 64, 128], f16), {
      epilogue: layer,
      inputs: [t.random(128, f16), 2],
    });
    // The residual is both an input and the output.
    const residual = { epilogue: (value, old) => value + old, inputs: [t.random([67, 72])] };
    await t.as({ out: 'input' }).check('matmul', ...operands(t, [67, 35, 72]), residual);
  },

  async 'quantised weights'(t) {
    const tries = t.upTo(
      [
        [[1, 515, 67], {}],
        [[67, 131, 72], { bits: 4, block: 16 }],
      ],
      [
        [[1, 1024, 256], { bits: 4 }],
        [[128, 256, 128], { block: 64 }],
        [[3, 1, 1], { bits: 4, block: 8 }],
        [[5, 5003, 7], { block: 24 }],
        [[3, 0, 4], {}],
        [[33, 70, 36], { block: 128 }, f16],
      ],
      [
        [[1, 4096, 4096], { bits: 4 }],
        [[512, 2048, 2048], {}],
      ],
    );
    for (const [size, options, type] of tries) {
      const [a, w] = operands(t, size, type);
      // A block of zeros has no scale to divide by.
      for (let i = 0; i < w.data.length; i += size[2]) w.data[i] = 0;
      const quantized = t.keep(() => quantize(t.upload(w), options));
      const weights = new Tensor(a.type, w.shape, await checkQuantized(t, w, quantized, options));
      const product = t.keep(() => matmul(t.upload(a), quantized));
      await t.compare(`${size} by ${quantized.bits} bits`, product, EXPECTED.matmul(a, weights));
    }
  },

  async 'quantised weights of any size, and infinite inputs'(t) {
    for (const m of [3, 67]) {
      const [a, w] = operands(t, [m, 35, 12]);
      for (const [i, weight] of w.data.entries()) w.data[i] = weight * [1, 1e36, 1e-30][i % 3];
      a.data[35] = a.data[a.data.length - 1] = Infinity;
      const quantized = t.keep(() => quantize(t.upload(w)));
      const weights = new Tensor(f32, w.shape, await checkQuantized(t, w, quantized, {}));
      const product = t.keep(() => matmul(t.upload(a), quantized));
      await t.compare(`${m} rows`, product, EXPECTED.matmul(a, weights));
    }
    const w = t.upload(t.from([8, 3], (i) => [NaN, Infinity][i] ?? 127));
    const sums = t.keep(() => matmul(t.upload(t.from(8, () => 1)), quantize(w)));
    t.equal('weights that no level stands for', [...(await sums.read())].map(Math.round), [
      NaN,
      NaN,
      1016,
    ]);
  },

  async mistakes(t) {
    const [a, b, c] = [[2, 3], [3, 4], [5]].map((shape) => t.upload(t.random(shape)));
    const batches = [
      [2, 2, 3],
      [3, 3, 4],
    ].map((shape) => t.upload(t.random(shape)));
    await t.refuses(() => matmul(b, a), ['matmul', '[3, 4]', '[2, 3]']);
    await t.refuses(() => matmul(...batches), ['matmul', '[2, 2, 3]', '[3, 3, 4]']);
    await t.refuses(() => matmul(a, t.upload(t.random([]))), ['matmul', '[2, 3]', '[]']);
    await t.refuses(() => matmul(a, t.upload(t.random([3, 4], i32))), ['matmul', 'i32']);
    await t.refuses(
      () => matmul(a, b, { epilogue: (v, w) => v + w, inputs: [c] }),
      ['matmul', '[5]', '[2, 4]'],
    );
    await t.refuses(() => matmul(a, b, { inputs: [1] }), ['matmul', 'epilogue']);
    await t.refuses(() => quantize(b, { bits: 3 }), ['quantize', 'bits']);
    for (const block of [0, 12])
      await t.refuses(() => quantize(b, { block }), ['quantize', 'block']);
    await t.refuses(() => quantize(c), ['quantize', '[5]']);
    const quantized = t.keep(() => quantize(b));
    await t.refuses(() => matmul(b, quantized), ['matmul', '[3, 4]']);
    await t.refuses(() => matmul(a, { ...quantized, scales: c }), ['matmul']);
  },
};

export const thorough = {
  async 'a short k with many results'(t) {
    const sizes = t.upTo(
      [
        [43_691, 3, 3],
        [43_690, 3, 3],
        [3, 3, 43_693],
        [4096, 32, 32],
        [4096, 33, 31],
        [4096, 32, 33],
        [32, 32, 4100],
        [363, 1, 363],
        [512, 2, 512],
        [2 ** 17, 4, 1],
        [8, 32, 16_385],
        [9, 8, 16_385],
        [2 ** 15, 128, 4],
        [2 ** 15, 129, 4],
      ],
      [],
      [
        [2 ** 22, 4, 4],
        [4, 4, 2 ** 22 + 1],
        [4096, 1, 1024],
      ],
    );
    await checkSizes(t, sizes);
    await checkShapes(t, [
      [
        [3, 11_001, 4],
        [3, 4, 4],
      ],
      [
        [4, 4],
        [3, 4, 11_001],
      ],
      [[2 ** 17, 3], [3]],
    ]);
    for (const size of [
      [43_691, 3, 3],
      [4, 4, 2 ** 15],
    ]) {
      await checkSizes(t, [size], f16);
      for (const view of ['reversed', 'flipped', 'shifted'])
        await checkSizes(t.as({ view, out: view }), [size]);
      await t.check('matmul', ...operands(t, size), {
        epilogue: (sum, b) => sum - b,
        inputs: [t.random(size[2])],
      });
    }
    await t.as({ out: 'input' }).check('matmul', ...operands(t, [43_691, 3, 3]));
  },

  async 'random types and views'(t) {
    for (const size of t.draws(3, () => randomSize(t))) {
      const type = t.oneOf([f32, f32, f16]);
      await checkSizes(t.as({ view: randomView(t), out: randomView(t) }), [size], type);
    }
  },

  async 'a search leaves the output alone'(t) {
    const tuned = t.as({ gpu: await t.open({ tuning: undefined }) });
    const [a, b, out] = [1, 1, 0].map((value) => tuned.upload(t.from([96, 96], () => value)));
    for (let i = 0; i < 40; i++)
      matmul(a, b, { epilogue: (v, old) => v + old, inputs: [out], out });
    await tuned.gpu.tuned();
    t.equal('the total', [...new Set(await out.read())], [40 * 96]);
  },

  async 'what tuning chooses is right'(t) {
    const tuned = t.as({ gpu: await t.open({ tuning: undefined }) });
    for (const size of t.upTo(
      [],
      [[131, 67, 137]],
      [
        [1000, 1000, 1000],
        [1, 4096, 4099],
      ],
    )) {
      const tensors = operands(t, size);
      const arrays = tensors.map((x) => tuned.upload(x));
      for (let i = 0; i < 40; i++) matmul(...arrays).dispose();
      await tuned.gpu.tuned();
      await tuned.check('matmul', ...tensors);
    }
  },
};
