// Llama (Touvron et al., 2023), with the grouped queries of Llama 2 and a cache of keys and values.
import {
  attention,
  concat,
  f32,
  i32,
  input,
  kernel,
  map,
  matmul,
  output,
  quantized,
  rmsNorm,
  rope,
  sample,
  take,
} from 'gridloom';

/**
 * @typedef {import('gridloom').GpuArray<typeof f32>} Floats
 * @typedef {import('gridloom').GpuArray<typeof i32>} Tokens
 * @typedef {import('./tensors.js').Tensors} Tensors
 * @typedef {{ temperature?: number, topK?: number, topP?: number }} Sampling With no seed, which
 *   would give every replay the same random number
 *
 * @typedef {object} LlamaConfig
 * @property {number} vocabulary
 * @property {number} layers
 * @property {number} width
 * @property {number} hidden The width inside the feed-forward network
 * @property {number} heads
 * @property {number} keyHeads
 * @property {number} depth The width of one head
 * @property {number} epsilon
 * @property {number} context How many tokens the cache holds
 * @property {boolean} tied Whether the embedding also makes the logits
 * @property {number} ropeBase
 * @property {ArrayLike<number>} [ropeFactors] What each frequency is divided by
 * @property {boolean} [interleaved] Whether neighbours rotate together, as in GGUF, and not halves
 */

/** A longer prompt goes through in pieces, which bounds the memory that it needs. */
const PROMPT_BATCH = 512;

/** Stores `k` and `v` of [1, heads, tokens, depth] in the cache, from `position` on. */
const append = kernel(
  { position: i32, k: input(f32), v: input(f32), keys: output(f32), values: output(f32) },
  ({ position, k, v, keys, values }, g) => {
    keys.set(0, g.z, position + g.y, g.x, k.get(0, g.z, g.y, g.x));
    values.set(0, g.z, position + g.y, g.x, v.get(0, g.z, g.y, g.x));
  },
  { name: 'append' },
);

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {LlamaConfig} config
 * @param {Tensors} tensors Under the names that transformers gives them
 */
export async function loadLlama(gpu, config, tensors) {
  const { width, hidden, heads, keyHeads, depth, epsilon, context, interleaved = false } = config;
  const { embedding, layers, finalNorm, unembedding } = await loadWeights(gpu, config, tensors);
  const frequencies = gpu.array(
    Array.from(
      { length: depth / 2 },
      (_, i) => config.ropeBase ** ((-2 * i) / depth) / (config.ropeFactors?.[i] ?? 1),
    ),
  );
  const newCache = () => gpu.zeros(f32, [1, keyHeads, context, depth]);
  const blocks = layers.map((layer) => ({ ...layer, keys: newCache(), values: newCache() }));

  /** @type {(x: Floats, block: typeof blocks[number], position: number) => Floats} */
  function selfAttention(x, { qkv, o, keys, values }, position) {
    const count = x.length / width;
    // All the heads of q, then those of k, then those of v.
    const all = linear(x, qkv).reshape([1, count, -1, depth]).transpose([0, 2, 1, 3]);
    const qk = all.slice(0, heads + keyHeads, { axis: 1 });
    const rotated = rope(qk, { offset: position, frequencies, interleaved });
    const q = rotated.slice(0, heads, { axis: 1 });
    const k = rotated.slice(heads, undefined, { axis: 1 });
    const v = all.slice(heads + keyHeads, undefined, { axis: 1 });
    gpu.run(append, { position, k, v, keys, values }, { shape: k.shape });

    const mixed = gpu.zeros(f32, [1, count, heads, depth]);
    const out = mixed.transpose([0, 2, 1, 3]);
    attention(q, keys, values, { causal: true, offset: position, out });
    return linear(mixed.reshape([count, -1]), o);
  }

  /** @type {(x: Floats, block: typeof blocks[number]) => Floats} */
  function feedForward(x, { gateUp, down }) {
    const both = linear(x, gateUp);
    const gate = both.slice(0, hidden, { axis: 1 });
    const up = both.slice(hidden, undefined, { axis: 1 });
    const swiglu = map((a, b) => (a / (1 + Math.exp(-a))) * b, gate, up, { type: f32 });
    return linear(swiglu, down);
  }

  /**
   * Adds tokens to the cache from `position` on. Gives the logits of the next, as [1, vocabulary].
   * @param {Tokens} tokens
   * @param {number} position
   */
  function forward(tokens, position) {
    let x = take(embedding, tokens);
    for (const block of blocks) {
      const { attentionNorm, feedForwardNorm } = block;
      x = add(x, selfAttention(rmsNorm(x, { weight: attentionNorm, epsilon }), block, position));
      x = add(x, feedForward(rmsNorm(x, { weight: feedForwardNorm, epsilon }), block));
    }
    return linear(rmsNorm(x.slice(-1), { weight: finalNorm, epsilon }), [unembedding]);
  }

  /** The newest token. A step reads it, and replaces it with the next. */
  const token = gpu.zeros(i32, 1);

  /** @type {(tokens: Tokens, position: number, sampling: Sampling) => import('gridloom').Recording<void>} */
  const recordStep = (tokens, position, sampling) =>
    gpu.record(
      ({ position }) => void sample(forward(tokens, position), { ...sampling, out: token }),
      { position },
    );

  /** @type {{ key: string, step: ReturnType<typeof recordStep> } | undefined} */
  let decoder;
  /** @type {number[]} The tokens whose keys and values are in the cache. */
  let cached = [];

  /**
   * The recording of one token's work, which is kept while the sampling stays the same.
   * @param {Sampling} sampling
   */
  function stepFor(sampling) {
    const key = JSON.stringify(sampling);
    if (decoder?.key !== key) {
      const step = recordStep(token, 0, sampling);
      decoder?.step.dispose();
      decoder = { key, step };
    }
    return decoder.step;
  }

  /**
   * Yields the tokens that follow `prompt`, until the caller stops. Whatever start the prompt
   * shares with the last text is still in the cache, and is not computed again.
   * @param {number[]} prompt
   * @param {Sampling} [sampling]
   */
  async function* generate(prompt, sampling = {}) {
    if (prompt.length === 0) throw new Error('The prompt has no tokens.');
    if (prompt.length > context) throw cacheIsFull(context);
    let shared = 0;
    while (shared < prompt.length - 1 && prompt[shared] === cached[shared]) shared++;
    cached = prompt.slice(0, shared);
    for (let start = shared; start < prompt.length; start += PROMPT_BATCH) {
      const tokens = gpu.array(prompt.slice(start, start + PROMPT_BATCH), { type: i32 });
      const batch = recordStep(tokens, start, sampling);
      batch.replay();
      batch.dispose();
      tokens.dispose();
    }
    const step = stepFor(sampling);
    cached = [...prompt];
    while (cached.length < context) {
      // The GPU starts on the next token while this one is on its way to the host.
      const reading = token.read();
      step.replay({ position: cached.length });
      const [id = 0] = await reading;
      cached.push(id);
      yield id;
    }
    yield* await token.read();
    throw cacheIsFull(context);
  }

  return { forward, generate, stepFor, token };
}

/** @param {number} context */
const cacheIsFull = (context) =>
  new Error(`The cache is full: it holds ${context} tokens. Start anew, or raise the context.`);

/** @type {(a: Floats, b: Floats) => Floats} */
const add = (a, b) => map((a, b) => a + b, a, b, { type: f32 });

/**
 * x Wᵀ, where the rows of W are in one part or more.
 * @param {Floats} x
 * @param {ReturnType<typeof quantized>[]} parts
 * @returns {Floats}
 */
function linear(x, parts) {
  const products = parts.map((w) => matmul(x, w.transpose()));
  return products.length > 1 ? concat(products, { axis: 1 }) : /** @type {Floats} */ (products[0]);
}

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {LlamaConfig} config
 * @param {Tensors} tensors
 */
async function loadWeights(gpu, config, tensors) {
  const { vocabulary, width, hidden, heads, keyHeads, depth } = config;
  /** @param {string} name */
  const norm = async (name) => gpu.array(await tensors.floats(`${name}.weight`, [width]));

  /** @param {string} name */
  async function table(name) {
    const shape = [vocabulary, width];
    const { format, bytes } = await tensors.blocks(`${name}.weight`, shape);
    return quantized(gpu, bytes, { format, shape });
  }

  /**
   * Stacks matrices that take the same input. Neighbours of one format become one product.
   * @param {string} prefix
   * @param {Record<string, number>} rowsByName
   * @param {number} columns
   */
  async function stacked(prefix, rowsByName, columns) {
    /** @type {(import('./tensors.js').Blocks & { rows: number })[]} */
    const parts = [];
    for (const [name, rows] of Object.entries(rowsByName)) {
      const { format, bytes } = await tensors.blocks(`${prefix}.${name}.weight`, [rows, columns]);
      const last = parts.at(-1);
      if (last?.format === format) {
        const joined = new Uint8Array(last.bytes.length + bytes.length);
        joined.set(last.bytes);
        joined.set(bytes, last.bytes.length);
        Object.assign(last, { bytes: joined, rows: last.rows + rows });
      } else parts.push({ format, bytes, rows });
    }
    return parts.map(({ format, bytes, rows }) =>
      quantized(gpu, bytes, { format, shape: [rows, columns] }),
    );
  }

  const embedding = await table('model.embed_tokens');
  const qkvRows = { q_proj: heads * depth, k_proj: keyHeads * depth, v_proj: keyHeads * depth };
  const layers = [];
  for (let i = 0; i < config.layers; i++) {
    const layer = `model.layers.${i}`;
    // Uploads wait in the host's memory until the device has taken them.
    await gpu.sync();
    layers.push({
      attentionNorm: await norm(`${layer}.input_layernorm`),
      qkv: await stacked(`${layer}.self_attn`, qkvRows, width),
      o: await stacked(`${layer}.self_attn`, { o_proj: width }, heads * depth),
      feedForwardNorm: await norm(`${layer}.post_attention_layernorm`),
      gateUp: await stacked(`${layer}.mlp`, { gate_proj: hidden, up_proj: hidden }, width),
      down: await stacked(`${layer}.mlp`, { down_proj: width }, hidden),
    });
  }
  const finalNorm = await norm('model.norm');
  const unembedding = config.tied ? embedding : await table('lm_head');
  return { embedding, layers, finalNorm, unembedding };
}
