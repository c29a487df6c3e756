// Turns the settings in a model's files into its config. What the arithmetic does not do is refused.

/** @typedef {Record<string, any>} Settings */

/**
 * @param {string} where
 * @param {Settings} settings
 */
export function readerOf(where, settings) {
  return {
    /** @type {(key: string, ...supported: unknown[]) => void} `undefined` lets it be left out. */
    expect(key, ...supported) {
      const value = settings[key] ?? undefined;
      if (supported.includes(value)) return;
      const others = supported.filter((other) => other !== undefined).join(' or ');
      throw new Error(
        `${key} in ${where} is ${JSON.stringify(value) ?? 'missing'}, which is not supported. ` +
          `It has to be ${others || 'left out'}.`,
      );
    },
    /** @type {(key: string, fallback?: number) => number} */
    number(key, fallback) {
      const value = Number(settings[key] ?? fallback);
      if (!(value > 0)) throw new Error(`${where} needs a positive number for ${key}.`);
      return value;
    },
  };
}

/**
 * @param {Settings} json config.json
 * @returns {import('../llama.js').LlamaConfig}
 */
export function llamaConfig(json) {
  const { expect, number } = readerOf('config.json', json);
  expect('model_type', 'llama');
  expect('hidden_act', 'silu', undefined);
  expect('attention_bias', false, undefined);
  expect('mlp_bias', false, undefined);
  expect('quantization_config', undefined);
  const [width, heads] = [number('hidden_size'), number('num_attention_heads')];
  const depth = number('head_dim', width / heads);
  return {
    vocabulary: number('vocab_size'),
    layers: number('num_hidden_layers'),
    width,
    hidden: number('intermediate_size'),
    heads,
    keyHeads: number('num_key_value_heads', heads),
    depth,
    epsilon: number('rms_norm_eps', 1e-6),
    context: number('max_position_embeddings', 2048),
    tied: json.tie_word_embeddings ?? false,
    ...ropeConfig({ ...json, ...json.rope_parameters, ...json.rope_scaling }, depth),
  };
}

/**
 * @param {Settings} json
 * @param {number} depth
 */
function ropeConfig(json, depth) {
  const rope_type = json.rope_type ?? json.type;
  const { expect, number } = readerOf("config.json's rope scaling", { ...json, rope_type });
  expect('rope_type', 'default', 'llama3', undefined);
  expect('partial_rotary_factor', 1, undefined);
  const ropeBase = number('rope_theta', 10000);
  if (rope_type !== 'llama3') return { ropeBase };
  // Llama 3.1 slows the frequencies that turn only a few times over the context of its training.
  const [low, high] = [number('low_freq_factor'), number('high_freq_factor')];
  const ropeFactors = Array.from({ length: depth / 2 }, (_, i) => {
    const wavelength = 2 * Math.PI * ropeBase ** ((2 * i) / depth);
    const turns = number('original_max_position_embeddings') / wavelength;
    const kept = Math.min(Math.max((turns - low) / (high - low), 0), 1);
    return 1 / (kept + (1 - kept) / number('factor'));
  });
  return { ropeBase, ropeFactors };
}

/**
 * @param {string} name
 * @param {Settings} metadata
 * @param {import('./tensors.js').FileTensors} tensors
 * @returns {Promise<import('../llama.js').LlamaConfig>}
 */
export async function ggufLlamaConfig(name, metadata, tensors) {
  const { expect, number } = readerOf(name, metadata);
  expect('split.count', 0, 1, undefined);
  expect('general.architecture', 'llama');
  expect('llama.expert_count', 0, undefined);
  expect('llama.rope.scaling.type', 'none', undefined);
  if (metadata['llama.rope.scaling.type'] !== 'none')
    for (const key of ['scaling.factor', 'scale_linear']) expect(`llama.rope.${key}`, 1, undefined);
  const [width, heads] = [number('llama.embedding_length'), number('llama.attention.head_count')];
  const depth = number('llama.attention.key_length', width / heads);
  expect('llama.rope.dimension_count', depth, undefined);
  return {
    vocabulary: number('llama.vocab_size', metadata['tokenizer.ggml.tokens']?.length),
    layers: number('llama.block_count'),
    width,
    hidden: number('llama.feed_forward_length'),
    heads,
    keyHeads: number('llama.attention.head_count_kv', heads),
    depth,
    epsilon: number('llama.attention.layer_norm_rms_epsilon'),
    context: number('llama.context_length'),
    tied: !tensors.shapeOf('lm_head.weight'),
    ropeBase: number('llama.rope.freq_base', 10000),
    ropeFactors:
      tensors.shapeOf('rope_freqs.weight') &&
      (await tensors.floats('rope_freqs.weight', [depth / 2])),
    interleaved: true,
  };
}

/**
 * @param {Settings} json config.json
 * @returns {import('../bert.js').BertConfig}
 */
export function bertConfig(json) {
  const { expect, number } = readerOf('config.json', json);
  expect('model_type', 'bert');
  expect('hidden_act', 'gelu', undefined);
  expect('position_embedding_type', 'absolute', undefined);
  expect('is_decoder', false, undefined);
  return {
    vocabulary: number('vocab_size'),
    positions: number('max_position_embeddings'),
    segments: number('type_vocab_size', 2),
    layers: number('num_hidden_layers'),
    width: number('hidden_size'),
    hidden: number('intermediate_size'),
    heads: number('num_attention_heads'),
    epsilon: number('layer_norm_eps', 1e-12),
  };
}

/**
 * @param {Settings} json timm's config.json
 * @returns {import('../resnet.js').ResNetConfig}
 */
export function resNetConfig(json) {
  const { expect, number } = readerOf('config.json', json);
  expect('architecture', 'resnet18', 'resnet34');
  expect('global_pool', 'avg', undefined);
  expect('model_args', undefined);
  const blocks = json.architecture === 'resnet18' ? [2, 2, 2, 2] : [3, 4, 6, 3];
  return { blocks, classes: number('num_classes') };
}
