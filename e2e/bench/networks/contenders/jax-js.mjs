// Llama in jax-js, with a layer under `jit`. It has no quantised type, so the weights are words, and
// `jit` fuses their unpacking into a product of one row. A function consumes its arrays, hence `ref`.
import { jit, nn, numpy as np, tree } from '@jax-js/jax';
import { open } from '../../contenders/jax-js.mjs';
import { BLOCK, tokensOf } from '../data.mjs';
import { llamaWeights } from '../weights.mjs';

const library = await open();

const integers = (values) => np.array(Int32Array.from(values));

function upload(weights) {
  if (weights instanceof Float32Array) return np.array(weights);
  const { nibbles, scales, rows, columns } = weights;
  return {
    words: np.array(new Uint32Array(nibbles.buffer), { shape: [rows, columns / BLOCK, 4, 1] }),
    scales: np.array(scales, { shape: [rows, columns / BLOCK] }),
  };
}

/** As [rows, blocks, 32], before the scales. */
function unpack(words) {
  const shifts = np.arange(0, 32, 4, { dtype: np.uint32 });
  const nibbles = np.bitwiseAnd(np.rightShift(words, shifts), 15).astype(np.float32);
  return nibbles.sub(8).reshape([nibbles.shape[0], -1, BLOCK]);
}

const dequantize = ({ words, scales }) =>
  unpack(words).mul(np.expandDims(scales, -1)).reshape([words.shape[0], -1]);

const inOneKernel = (x, matrix) => np.dot(x, dequantize(matrix).transpose());

/** It sums a row in one thread or a few, so a thread for each block keeps more of the GPU busy. */
function byBlocks(x, matrix) {
  if (x.shape[0] > 1) return inOneKernel(x, matrix);
  const sums = unpack(matrix.words)
    .mul(x.reshape([-1, BLOCK]))
    .sum(-1);
  return sums.mul(matrix.scales).sum(-1).reshape([1, -1]);
}

/** Along the second axis. Unlike `split`, this makes views. */
const cut = (x, at) => [x.ref.slice([], [0, at]), x.slice([], [at])];

/** In two stages, as it leaves a maximum to one thread. */
function argmax(logits) {
  const rows = logits.reshape([-1, 256]);
  const largest = rows.ref.max(-1).max();
  const places = np.arange(logits.size).reshape([-1, 256]);
  return np.where(rows.equal(largest), places, 0).max(-1).max().reshape([1]);
}

function modelOf(config, weights, linear) {
  const { hidden, heads, keyHeads, depth, epsilon, context } = config;
  const rmsNorm = (x, weight) =>
    x.ref.div(np.sqrt(np.square(x).mean(-1, { keepdims: true }).add(epsilon))).mul(weight);

  function rotate(x, { cos, sin }) {
    const halves = x.reshape([x.shape[0], -1, 2, depth / 2]);
    const signs = np.arange(-1, 2, 2, { dtype: np.float32 }).reshape([2, 1]);
    return halves.ref.mul(cos).add(np.flip(halves, 2).mul(signs).mul(sin)).reshape(x.shape);
  }

  /** A prompt has no `cache`, and makes one. */
  const layer = jit((x, block, angles, { cache, position }) => {
    const count = x.shape[0];
    const all = linear(rmsNorm(x.ref, block.attentionNorm), block.qkv).reshape([count, -1, depth]);
    const [qk, v] = cut(all, heads + keyHeads);
    const [q, k] = cut(rotate(qk, angles), heads);
    let mixed;
    if (cache) {
      const isNew = np.arange(context).equal(position.ref).reshape([-1, 1, 1]);
      cache = [np.where(isNew.ref, k, cache[0]), np.where(isNew, v, cache[1])];
      const mask = np.arange(context).lessEqual(position);
      mixed = nn.dotProductAttention(q, ...tree.ref(cache), { mask });
    } else {
      mixed = nn.dotProductAttention(q, k.ref, v.ref, { isCausal: true });
      cache = [k, v].map((part) => np.pad(part, { 0: [0, context - count] }));
    }
    x = x.add(linear(mixed.reshape([count, -1]), block.o));
    const [gate, up] = cut(linear(rmsNorm(x.ref, block.feedForwardNorm), block.gateUp), hidden);
    return [x.add(linear(nn.silu(gate).mul(up), block.down)), cache];
  });

  const enter = jit(({ embedding, cos, sin }, tokens, positions) => {
    const at = (table) => np.take(table.reshape([context, 1, 1, -1]), positions.ref, 0);
    const rows = tree.map((part) => np.take(part, tokens.ref, 0), embedding);
    return [dequantize(rows), { cos: at(cos), sin: at(sin) }];
  });
  const leave = jit(({ embedding, finalNorm }, x) =>
    linear(rmsNorm(x.slice([-1]), finalNorm), embedding),
  );

  /** Gives the last logits. `caches` is empty for a prompt, and is updated. */
  return (tokens, start, caches) => {
    const { embedding, cos, sin, finalNorm, layers } = weights;
    const positions = integers(Array.from({ length: tokens.size }, (_, i) => start + i));
    let [x, angles] = enter(tree.ref({ embedding, cos, sin }), tokens, positions.ref);
    for (const [i, block] of layers.entries()) {
      const state = caches[i] ? { cache: caches[i], position: positions.ref } : {};
      [x, caches[i]] = layer(x, tree.ref(block), tree.ref(angles), state);
    }
    tree.dispose([angles, positions]);
    return leave(tree.ref({ embedding, finalNorm }), x);
  };
}

async function load(config) {
  const uploadAll = (parts) =>
    Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, upload(part)]));
  const { layers, ...rest } = llamaWeights(config);
  const weights = { ...uploadAll(rest), layers: layers.map(uploadAll) };
  await library.sync();
  return weights;
}

export async function* decoder({ config }) {
  const weights = await load(config);
  const choose = jit(argmax);
  for (const [way, linear] of Object.entries({ 'by blocks': byBlocks, 'by rows': inOneKernel })) {
    const forward = modelOf(config, weights, linear);
    let caches = [];
    function start(tokens) {
      tree.dispose(caches);
      caches = [];
      return forward(integers(tokens), 0, caches);
    }
    yield {
      way,
      logits(tokens) {
        let logits = start(tokens.slice(0, 1));
        for (let position = 1; position < tokens.length; position++) {
          library.free(logits);
          logits = forward(integers([tokens[position]]), position, caches);
        }
        return logits.data();
      },
      async *generate(prompt) {
        let token = choose(start(prompt));
        // Its step compiles as it is queued, which would delay the first token.
        yield (await token.ref.data())[0];
        token = choose(forward(token, prompt.length, caches));
        for (let position = prompt.length + 1; ; position++) {
          const reading = token.ref.data();
          token = choose(forward(token, position, caches));
          yield (await reading)[0];
        }
      },
    };
  }
}

export async function* prompt(row) {
  const forward = modelOf(row.config, await load(row.config), byBlocks);
  const tokens = integers(tokensOf(row));
  function call() {
    const caches = [];
    const logits = forward(tokens.ref, 0, caches);
    for (const cache of caches.flat()) library.free(cache);
    return logits;
  }
  yield {
    way: 'jit',
    batch(calls) {
      for (let i = 0; i < calls; i++) library.free(call());
      return library.sync();
    },
    read: () => call().data(),
  };
}
