// BERT (Devlin et al., 2018), with the mean pooling of Sentence-BERT (Reimers and Gurevych, 2019).
import { attention, f32, i32, layerNorm, map, matmul, rmsNorm, sum, take } from 'gridloom';

/**
 * @typedef {import('gridloom').GpuArray<typeof f32>} Floats
 * @typedef {import('gridloom').GpuArray<typeof i32>} Integers
 * @typedef {import('./tensors.js').Tensors} Tensors
 * @typedef {{ weight: Floats, bias: Floats }} Affine
 *
 * @typedef {object} BertConfig
 * @property {number} vocabulary
 * @property {number} positions The most tokens in a sentence
 * @property {number} segments
 * @property {number} layers
 * @property {number} width
 * @property {number} hidden The width inside the feed-forward network
 * @property {number} heads
 * @property {number} epsilon
 */

/** The most sentences in a batch. */
const BATCH = 32;

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {BertConfig} config
 * @param {Tensors} tensors Under the names that transformers gives them
 */
export async function loadBert(gpu, config, tensors) {
  const { width, heads, epsilon } = config;
  const { words, positions, segments, firstNorm, layers } = await loadWeights(gpu, config, tensors);

  /** @type {(x: Floats, change: Floats, norm: Affine) => Floats} */
  const addAndNorm = (x, change, norm) => layerNorm(add(x, change), { ...norm, epsilon });

  /**
   * A vector of length 1 for each sentence.
   * @param {Integers} tokens [batch, count], padded at the end with any tokens
   * @param {Integers} lengths [batch]: how many tokens of each row are not padding
   */
  function forward(tokens, lengths) {
    const [batch = 0, count = 0] = tokens.shape;
    const places = add(positions.slice(0, count), segments.slice(0, 1));
    let x = addAndNorm(take(words, tokens, { axis: 0 }), places, firstNorm).reshape([-1, width]);

    for (const { qkv, o, attentionNorm, up, down, feedForwardNorm } of layers) {
      const all = linear(x, qkv)
        .reshape([batch, count, 3 * heads, -1])
        .transpose([0, 2, 1, 3]);
      /** @param {number} i */
      const third = (i) => all.slice(i * heads, (i + 1) * heads, { axis: 1 });
      const mixed = gpu.zeros(f32, [batch, count, heads, width / heads]);
      const out = mixed.transpose([0, 2, 1, 3]);
      attention(third(0), third(1), third(2), { length: lengths, out });
      x = addAndNorm(x, linear(mixed.reshape([-1, width]), o), attentionNorm);
      x = addAndNorm(x, linear(gelu(linear(x, up)), down), feedForwardNorm);
    }

    // The sum points where the mean does.
    const unpadded = map(
      (value, length, g) => (g.y < length ? value : 0),
      x.reshape([batch, count, width]),
      lengths.reshape([batch, 1, 1]),
      { type: f32 },
    );
    const pooled = rmsNorm(sum(unpadded, { axis: 1 }), { epsilon });
    return map((value, scale) => value * scale, pooled, width ** -0.5, { type: f32 });
  }

  /** @type {(batch: number, count: number) => import('gridloom').Recording<Floats>} */
  function record(batch, count) {
    const inputs = { tokens: gpu.zeros(i32, [batch, count]), lengths: gpu.zeros(i32, batch) };
    return gpu.record(({ tokens, lengths }) => forward(tokens, lengths), inputs);
  }
  /** @type {Map<string, ReturnType<typeof record>>} */
  const recordings = new Map();

  /**
   * The vectors of any number of sentences, as a new array of [sentences, width].
   * @param {number[][]} sentences The tokens of each
   */
  function embed(sentences) {
    const misfit = sentences.find(({ length }) => length === 0 || length > config.positions);
    if (misfit)
      throw new Error(`A sentence has ${misfit.length} tokens, and not 1 to ${config.positions}.`);
    const vectors = gpu.zeros(f32, [sentences.length, width]);
    for (let start = 0; start < sentences.length; start += BATCH) {
      const rows = sentences.slice(start, start + BATCH);
      // Sizes are rounded up, so that a few recordings serve all batches.
      const batch = 2 ** Math.ceil(Math.log2(rows.length));
      const longest = Math.max(...rows.map(({ length }) => length));
      const count = Math.min(16 * Math.ceil(longest / 16), config.positions);
      const recording = recordings.get(`${batch} ${count}`) ?? record(batch, count);
      recordings.set(`${batch} ${count}`, recording);

      const padded = new Int32Array(batch * count);
      for (const [i, row] of rows.entries()) padded.set(row, i * count);
      gpu.scope(() => {
        recording.replay({
          tokens: gpu.array(padded, { shape: [batch, count] }),
          lengths: gpu.array(Int32Array.from({ length: batch }, (_, i) => rows[i]?.length ?? 1)),
        });
        vectors.write(recording.result.slice(0, rows.length), start * width);
      });
    }
    return vectors;
  }

  return { forward, embed };
}

/** @type {(a: Floats, b: Floats) => Floats} */
const add = (a, b) => map((a, b) => a + b, a, b, { type: f32 });

/** @type {(x: Floats) => Floats} */
const gelu = (x) => map((v, g) => 0.5 * v * (1 + g.erf(v * Math.SQRT1_2)), x, { type: f32 });

/** @type {(x: Floats, layer: Affine) => Floats} */
const linear = (x, { weight, bias }) => add(matmul(x, weight), bias);

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {BertConfig} config
 * @param {Tensors} tensors
 */
async function loadWeights(gpu, config, tensors) {
  const { width, hidden } = config;
  /** @type {(name: string, ...shape: number[]) => Promise<Floats>} */
  const array = async (name, ...shape) => gpu.array(await tensors.floats(name, shape), { shape });
  /** @param {string} name */
  const norm = async (name) => ({
    weight: await array(`${name}.weight`, width),
    bias: await array(`${name}.bias`, width),
  });

  /**
   * Layers that take the same input, side by side in a weight of [in, out].
   * @type {(names: string[], outputs: number, inputs: number) => Promise<Affine>}
   */
  async function dense(names, outputs, inputs) {
    const stacked = gpu.zeros(f32, [names.length * outputs, inputs]);
    const bias = gpu.zeros(f32, names.length * outputs);
    for (const [i, name] of names.entries()) {
      stacked.write(
        await tensors.floats(`${name}.weight`, [outputs, inputs]),
        i * outputs * inputs,
      );
      bias.write(await tensors.floats(`${name}.bias`, [outputs]), i * outputs);
    }
    const weight = gpu.scope(() => stacked.transpose().contiguous());
    stacked.dispose();
    return { weight, bias };
  }

  const words = await array('embeddings.word_embeddings.weight', config.vocabulary, width);
  const positions = await array('embeddings.position_embeddings.weight', config.positions, width);
  const segments = await array('embeddings.token_type_embeddings.weight', config.segments, width);
  const firstNorm = await norm('embeddings.LayerNorm');
  const layers = [];
  for (let i = 0; i < config.layers; i++) {
    const layer = `encoder.layer.${i}`;
    const qkv = ['query', 'key', 'value'].map((name) => `${layer}.attention.self.${name}`);
    // Uploads wait in the host's memory until the device has taken them.
    await gpu.sync();
    layers.push({
      qkv: await dense(qkv, width, width),
      o: await dense([`${layer}.attention.output.dense`], width, width),
      attentionNorm: await norm(`${layer}.attention.output.LayerNorm`),
      up: await dense([`${layer}.intermediate.dense`], hidden, width),
      down: await dense([`${layer}.output.dense`], width, hidden),
      feedForwardNorm: await norm(`${layer}.output.LayerNorm`),
    });
  }
  return { words, positions, segments, firstNorm, layers };
}
