// Writes the tiny seeded Llama of expected.py as safetensors and as GGUF. Its weights are sixteen
// levels of one scale, so every format holds them exactly.
import { expected } from './samples.mjs';

const { seed, config, shapes, tokens, merges, template, ropeFactors } = expected.tiny;
const SCALE = 1 / 32;
const SPECIAL = 2;

function level(tensor, i) {
  let hash = Math.imul(i + 65536 * tensor + 1, 0x9e3779b1) ^ seed;
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash >>> 28) - 8;
}

const weights = () =>
  Object.entries(shapes).map(([name, shape], tensor) => ({
    name,
    shape,
    values: Float32Array.from(
      { length: shape.reduce((a, b) => a * b) },
      (_, i) => level(tensor, i) * SCALE + (shape.length === 1 ? 1 : 0),
    ),
  }));

const bytesOf = (typed) => Buffer.from(typed.buffer);
const bitsOf = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
/** Of a number that is 0 or a normal f16. */
const half = (value) =>
  value && ((bitsOf(value) >>> 16) & 0x8000) | ((bitsOf(Math.abs(value)) >>> 13) - (112 << 10));

/** Blocks of 32, each after its scale. */
const blocks = (pack) => (values) =>
  Buffer.concat(
    Array.from({ length: values.length / 32 }, (_, i) => [
      bytesOf(Uint16Array.of(half(SCALE))),
      Buffer.from(pack(Array.from(values.subarray(32 * i, 32 * i + 32), (v) => v / SCALE))),
    ]).flat(),
  );

/** GGUF's number for each format, and its bytes. */
const FORMATS = {
  f32: [0, bytesOf],
  f16: [1, (values) => bytesOf(Uint16Array.from(values, half))],
  bf16: [30, (values) => bytesOf(Uint16Array.from(values, (v) => bitsOf(v) >>> 16))],
  q4_0: [2, blocks((q) => q.slice(0, 16).map((low, i) => low + 8 + 16 * (q[i + 16] + 8)))],
  q8_0: [8, blocks((q) => q)],
  // Only its size is right.
  q5_0: [6, blocks(() => Array(20).fill(0))],
};

const u32 = (n) => bytesOf(Uint32Array.of(n));
const u64 = (n) => bytesOf(BigUint64Array.of(BigInt(n)));
const json = (name, value) => new File([JSON.stringify(value)], name);

/** `settings` changes config.json, and `extra` are more tensors. */
export function safetensorsFiles({ format = 'bf16', settings, extra = [] } = {}) {
  const header = {};
  let end = 0;
  const data = [...weights(), ...extra].map(({ name, shape, values }) => {
    const bytes = FORMATS[format][1](values);
    header[name] = { dtype: format.toUpperCase(), shape, data_offsets: [end, end + bytes.length] };
    end += bytes.length;
    return bytes;
  });
  const text = JSON.stringify(header);
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, use_regex: true };
  return [
    new File([u64(text.length), text, ...data], 'model.safetensors'),
    json('config.json', { ...config, ...settings }),
    json('tokenizer_config.json', { chat_template: template, eos_token: tokens[1] }),
    json('tokenizer.json', {
      added_tokens: tokens.slice(0, SPECIAL).map((content, id) => ({ id, content, special: true })),
      normalizer: null,
      pre_tokenizer: byteLevel,
      model: { type: 'BPE', vocab: Object.fromEntries(tokens.map((t, id) => [t, id])), merges },
      post_processor: null,
      decoder: byteLevel,
    }),
  ];
}

const GGUF_NAMES = [
  ['model.embed_tokens', 'token_embd'],
  ['model.norm', 'output_norm'],
  ['lm_head', 'output'],
  ['model.layers', 'blk'],
  ['input_layernorm', 'attn_norm'],
  ['post_attention_layernorm', 'ffn_norm'],
  ['self_attn.o_proj', 'attn_output'],
  [/self_attn.(\w)_proj/, 'attn_$1'],
  [/mlp.(\w+)_proj/, 'ffn_$1'],
];

/** llama.cpp lays the rows that rotate together side by side. */
function interleave(values, [, columns]) {
  const depth = config.head_dim;
  return values.map((_, i) => {
    const row = Math.floor(i / columns);
    const from = row - (row % depth) + ((row % depth) >> 1) + ((row % 2) * depth) / 2;
    return values[from * columns + (i % columns)];
  });
}

const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);

/** The type and the bytes of a value in GGUF's header. */
function typed(value) {
  if (typeof value === 'string') return [u32(8), string(value)];
  if (Array.isArray(value))
    return [u32(9), typed(value[0])[0], u64(value.length), ...value.map((item) => typed(item)[1])];
  return Number.isInteger(value) ? [u32(4), u32(value)] : [u32(6), u32(bitsOf(value))];
}

const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / 32) * 32);

/** `formatOf` takes the name of a matrix, `settings` changes the header, and `extra` are more tensors. */
export function ggufFiles({ formatOf = () => 'q4_0', settings, extra = [] } = {}) {
  const metadata = Object.entries({
    'general.architecture': 'llama',
    'llama.block_count': config.num_hidden_layers,
    'llama.context_length': config.max_position_embeddings,
    'llama.embedding_length': config.hidden_size,
    'llama.feed_forward_length': config.intermediate_size,
    'llama.attention.head_count': config.num_attention_heads,
    'llama.attention.head_count_kv': config.num_key_value_heads,
    'llama.attention.key_length': config.head_dim,
    'llama.attention.layer_norm_rms_epsilon': config.rms_norm_eps,
    'llama.rope.freq_base': config.rope_theta,
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': tokens.map((_, id) => (id < SPECIAL ? 3 : 1)),
    'tokenizer.ggml.merges': merges,
    'tokenizer.ggml.eos_token_id': 1,
    'tokenizer.chat_template': template,
    ...settings,
  });
  const values = Float32Array.from(ropeFactors);
  const tensors = [...weights(), { name: 'rope_freqs.weight', shape: [values.length], values }];
  tensors.push(...extra);

  const header = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, value] of metadata) header.push(string(key), ...typed(value));
  let offset = 0;
  const data = tensors.map(({ name: original, shape, values }) => {
    const name = GGUF_NAMES.reduce((name, [from, to]) => name.replace(from, to), original);
    const [number, encode] = FORMATS[shape.length === 1 ? 'f32' : formatOf(name)];
    const bytes = padded(
      encode(/attn_[qk].weight/.test(name) ? interleave(values, shape) : values),
    );
    header.push(string(name), u32(shape.length), ...shape.toReversed().map(u64));
    header.push(u32(number), u64(offset));
    offset += bytes.length;
    return bytes;
  });
  return [new File([padded(Buffer.concat(header)), ...data], 'tiny.gguf')];
}
