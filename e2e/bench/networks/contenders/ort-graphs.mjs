// The networks as onnxruntime's own exporters leave them: with its fused operators, in fixed shapes.
// Each function adds one to `graph`, and gives the name of its output.
import { permute } from '../../../library/reference/shapes.mjs';
import { BLOCK } from '../data.mjs';
import { rowsOf } from '../weights.mjs';

const contrib = (type) => `com.microsoft:${type}`;

/**
 * From 'tokens' of [1, count], 'last' (the last one's position), 'total' (that plus one), and each
 * layer's 'keys0', 'values0' and so on. Gives the last `logits`, and the `caches` that replace those.
 * With an `accuracy` of 4, products round their activations to 8 bits.
 */
export function llama(graph, { config, count }, weights, accuracy) {
  const { hidden, heads, keyHeads, depth, epsilon, context } = config;
  const { embedding, layers, finalNorm } = weights;
  const linear = (x, { nibbles, scales, rows, columns }) =>
    graph.node(
      contrib('MatMulNBits'),
      [x, graph.weight(nibbles, [rows, columns / BLOCK, BLOCK / 2]), graph.weight(scales)],
      { K: columns, N: rows, bits: 4, block_size: BLOCK, accuracy_level: accuracy },
    );
  /** Gives the normalised sum, and the sum. */
  function addAndNorm(x, change, weight, isSumUsed = true) {
    const [normed, , , sum] = graph.nodeWith(
      isSumUsed ? [true, false, false, true] : [true],
      contrib('SkipSimplifiedLayerNormalization'),
      [x, change, graph.weight(weight)],
      { epsilon },
    );
    return [normed, sum];
  }
  const rotary = [weights.cos, weights.sin].map((table) =>
    graph.weight(table, [context, depth / 2]),
  );

  let x = graph.node(
    contrib('GatherBlockQuantized'),
    [
      graph.weight(embedding.nibbles, [embedding.rows, embedding.columns / 2]),
      'tokens',
      graph.weight(embedding.scales, [embedding.rows, embedding.columns / BLOCK]),
    ],
    { bits: 4, block_size: BLOCK, gather_axis: 0, quantize_axis: 1 },
  );
  const firstNorm = graph.weight(layers[0].attentionNorm);
  let normed = graph.node('SimplifiedLayerNormalization', [x, firstNorm], { epsilon, axis: -1 });
  const caches = {};
  for (const [i, { qkv, o, feedForwardNorm, gateUp, down }] of layers.entries()) {
    const [mixed, keys, values] = graph.nodeWith(
      [true, true, true],
      contrib('GroupQueryAttention'),
      [linear(normed, qkv), '', '', `keys${i}`, `values${i}`, 'last', 'total', ...rotary],
      { num_heads: heads, kv_num_heads: keyHeads, do_rotary: 1 },
    );
    Object.assign(caches, { [`keys${i}`]: keys, [`values${i}`]: values });
    [normed, x] = addAndNorm(x, linear(mixed, o), feedForwardNorm);
    // Its optimiser makes one node of these, and of the norm before them.
    const [gate, up] = [0, hidden].map((first) => linear(normed, rowsOf(gateUp, first, hidden)));
    const silu = graph.node('Mul', [gate, graph.node('Sigmoid', [gate])]);
    const change = linear(graph.node('Mul', [silu, up]), down);
    const next = layers[i + 1];
    [normed, x] = addAndNorm(x, change, next?.attentionNorm ?? finalNorm, !!next);
  }
  if (count > 1) {
    const bounds = [count - 1, count, 1].map((value) => graph.integers([value]));
    normed = graph.node('Slice', [normed, ...bounds]);
  }
  return { logits: linear(normed, embedding), caches };
}

/** From 'tokens'. No sentence is padded, so it is spared the mask. `attention` names the operator. */
export function bert(graph, { config, count }, weights, attention) {
  const { vocabulary, width, heads, epsilon } = config;
  const transposed = ({ weight, rows, columns }) =>
    graph.weight(permute({ data: weight, shape: [rows, columns] }, [1, 0]).data, [columns, rows]);
  const product = (x, layer) => graph.node('MatMul', [x, transposed(layer)]);
  const addAndNorm = (x, skip, { weight, bias }, ...biasOfX) =>
    graph.node(
      contrib('SkipLayerNormalization'),
      [x, skip, ...[weight, bias, ...biasOfX].map((values) => graph.weight(values))],
      { epsilon },
    );
  function attend(x, qkv) {
    if (attention === 'MultiHeadAttention') {
      const inputs = qkv.map((layer) =>
        graph.node('Add', [product(x, layer), graph.weight(layer.bias)]),
      );
      return graph.node(contrib(attention), inputs, { num_heads: heads });
    }
    const [weight, bias] = ['weight', 'bias'].map(
      (part) => new Float32Array(qkv.flatMap((layer) => [...layer[part]])),
    );
    const inputs = [x, transposed({ weight, rows: 3 * width, columns: width }), graph.weight(bias)];
    return graph.node(contrib(attention), inputs, { num_heads: heads });
  }

  const words = graph.node('Gather', [graph.weight(weights.words, [vocabulary, width]), 'tokens']);
  const places = graph.weight(weights.places.subarray(0, count * width), [1, count, width]);
  let x = addAndNorm(words, places, weights.firstNorm);
  for (const { qkv, o, attentionNorm, up, down, feedForwardNorm } of weights.layers) {
    x = addAndNorm(product(attend(x, qkv), o), x, attentionNorm, o.bias);
    const inner = graph.node(contrib('BiasGelu'), [product(x, up), graph.weight(up.bias)]);
    x = addAndNorm(product(inner, down), x, feedForwardNorm, down.bias);
  }
  const pooled = graph.node('ReduceMean', [x, graph.integers([1])], { keepdims: 0 });
  return graph.node('Div', [pooled, graph.node('ReduceL2', [pooled, graph.integers([1])])]);
}

/** From `images`, of [batch, 3, side, side]. The optimiser fuses a ReLU into the Conv before it. */
export function resnet(graph, images, { stem, blocks, classifier }) {
  const window = (stride, padding) => ({ strides: [stride, stride], pads: Array(4).fill(padding) });
  const convolve = (x, { weight, bias, shape, stride, padding }) =>
    graph.node(
      'Conv',
      [x, graph.weight(weight, shape), graph.weight(bias)],
      window(stride, padding),
    );
  const relu = (x) => graph.node('Relu', [x]);

  let x = relu(convolve(images, stem));
  x = graph.node('MaxPool', [x], { kernel_shape: [3, 3], ...window(2, 1) });
  for (const { first, second, projection } of blocks) {
    const shortcut = projection ? convolve(x, projection) : x;
    x = relu(graph.node('Add', [convolve(relu(convolve(x, first)), second), shortcut]));
  }
  const pooled = graph.node('Flatten', [graph.node('GlobalAveragePool', [x])]);
  const { weight, bias, rows, columns } = classifier;
  const inputs = [pooled, graph.weight(weight, [rows, columns]), graph.weight(bias)];
  return graph.node('Gemm', inputs, { transB: 1 });
}
