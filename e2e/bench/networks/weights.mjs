// Each network's weights for the peers and the references, by the names that the examples ask for.
import { BLOCK, floats, quantizedSource } from './data.mjs';

const times = (length, make) => Array.from({ length }, (_, i) => make(i));

/** With `cos` and `sin` of the rotary embedding, as [context, depth / 2]. */
export function llamaWeights(config) {
  const { width, hidden, heads, keyHeads, depth, context, ropeBase } = config;
  const { stack } = quantizedSource(config);
  const norm = (name) => floats(`model.${name}.weight`, [width]);
  const matrix = (prefix, rowsByName, columns) =>
    stack(
      Object.entries(rowsByName).map(([name, rows]) => [`model.${prefix}${name}.weight`, rows]),
      columns,
    );
  const qkv = { q_proj: heads * depth, k_proj: keyHeads * depth, v_proj: keyHeads * depth };
  const half = depth / 2;
  const angles = times(
    context * half,
    (i) => Math.floor(i / half) * ropeBase ** (-(i % half) / half),
  );
  return {
    embedding: matrix('', { embed_tokens: config.vocabulary }, width),
    layers: times(config.layers, (i) => ({
      attentionNorm: norm(`layers.${i}.input_layernorm`),
      qkv: matrix(`layers.${i}.self_attn.`, qkv, width),
      o: matrix(`layers.${i}.self_attn.`, { o_proj: width }, heads * depth),
      feedForwardNorm: norm(`layers.${i}.post_attention_layernorm`),
      gateUp: matrix(`layers.${i}.mlp.`, { gate_proj: hidden, up_proj: hidden }, width),
      down: matrix(`layers.${i}.mlp.`, { down_proj: width }, hidden),
    })),
    finalNorm: norm('norm'),
    cos: Float32Array.from(angles, Math.cos),
    sin: Float32Array.from(angles, Math.sin),
  };
}

/** So many `rows` of a matrix in 4 bits, from the row `first` on. */
export function rowsOf({ nibbles, scales, columns }, first, rows) {
  const part = (array, weightsInOne) =>
    array.subarray((first * columns) / weightsInOne, ((first + rows) * columns) / weightsInOne);
  return { nibbles: part(nibbles, 2), scales: part(scales, BLOCK), rows, columns };
}

/** Its weight is [rows, columns], which is [out, in]. */
const dense = (name, rows, columns) => ({
  weight: floats(`${name}.weight`, [rows, columns]),
  bias: floats(`${name}.bias`, [rows]),
  rows,
  columns,
});

/** `places` is [positions, width], with the first segment's embedding added. */
export function bertWeights(config) {
  const { width, hidden } = config;
  const table = (name, rows) => floats(`embeddings.${name}_embeddings.weight`, [rows, width]);
  const norm = (name) => ({
    weight: floats(`${name}.LayerNorm.weight`, [width]),
    bias: floats(`${name}.LayerNorm.bias`, [width]),
  });
  const segments = table('token_type', config.segments);
  return {
    words: table('word', config.vocabulary),
    places: table('position', config.positions).map((value, i) => value + segments[i % width]),
    firstNorm: norm('embeddings'),
    layers: times(config.layers, (i) => {
      const layer = `encoder.layer.${i}`;
      return {
        qkv: ['query', 'key', 'value'].map((name) =>
          dense(`${layer}.attention.self.${name}`, width, width),
        ),
        o: dense(`${layer}.attention.output.dense`, width, width),
        attentionNorm: norm(`${layer}.attention.output`),
        up: dense(`${layer}.intermediate.dense`, hidden, width),
        down: dense(`${layer}.output.dense`, width, hidden),
        feedForwardNorm: norm(`${layer}.output`),
      };
    }),
  };
}

/** Its weight is [to, from, size, size], with the batch norm after it folded in. */
function convolution(name, norm, from, to, size, stride) {
  const [gamma, beta, means, variances] = ['weight', 'bias', 'running_mean', 'running_var'].map(
    (part) => floats(`${norm}.${part}`, [to]),
  );
  const scales = gamma.map((value, i) => value / Math.sqrt(variances[i] + 1e-5));
  const shape = [to, from, size, size];
  const weight = floats(`${name}.weight`, shape).map(
    (value, i) => value * scales[Math.floor(i / (from * size * size))],
  );
  const bias = beta.map((value, i) => value - means[i] * scales[i]);
  return { weight, bias, shape, stride, padding: size >> 1 };
}

export function resnetWeights(config) {
  const blocks = config.blocks.flatMap((count, stage) =>
    times(count, (i) => {
      const name = `layer${stage + 1}.${i}`;
      const [to, stride] = [64 << stage, stage > 0 && i === 0 ? 2 : 1];
      const from = to / stride;
      return {
        first: convolution(`${name}.conv1`, `${name}.bn1`, from, to, 3, stride),
        second: convolution(`${name}.conv2`, `${name}.bn2`, to, to, 3, 1),
        projection:
          stride > 1 && convolution(`${name}.downsample.0`, `${name}.downsample.1`, from, to, 1, 2),
      };
    }),
  );
  return {
    stem: convolution('conv1', 'bn1', 3, 64, 7, 2),
    blocks,
    classifier: dense('fc', config.classes, 32 << config.blocks.length),
  };
}
