// Gradients of products, convolutions, pooling, attention and the functions of rows.
import { attention, conv2d, crossEntropy, grad, i32, matmul, quantize, rope } from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import { casesOf } from '../pytorch.mjs';
import { CALLS } from '../reference/pytorch/layers.mjs';
import { isBroad } from './shared.mjs';

const HIGH = 'attention in high tiles';
const PROGRAMS = {
  [HIGH]: attention,
  linear: (x, w) => matmul(x, w.transpose(w.shape.length === 2 ? [1, 0] : [0, 2, 1])),
  'matmul: epilogue': (x, w, ...inputs) =>
    matmul(x, w, { epilogue: (sum, bias, other) => Math.tanh(sum + bias) * other, inputs }),
  'conv2d: epilogue': (x, w, bias, ...inputs) =>
    conv2d(x, w, { padding: 1, bias, epilogue: (sum, gain) => Math.max(sum, 0) * gain, inputs }),
  gram: (x) => matmul(x.transpose(), x),
};

const dot = (a, b) => matmul(a.reshape([-1]), b.reshape([-1]));

/** The gradients of `f` at some tensors, as lists, where that of its result is `seeds`. */
async function gradientsOf(t, f, tensors, seeds) {
  const [seeded, ...arrays] = [seeds, ...tensors].map((tensor) => t.upload(tensor));
  const gradients = t.keep(() => grad((own) => dot(f(...own), seeded))(arrays));
  return Promise.all(gradients.map(async (gradient) => [...(await gradient.read())]));
}

const { [HIGH]: inHighTiles, ...byPyTorch } = casesOf(CALLS, PROGRAMS);

export const thorough = { [HIGH]: inHighTiles };

export const cases = {
  ...byPyTorch,

  async 'that of a transposed weight needs no copy'(t) {
    const [x, w, seeds] = [
      [10, 8],
      [12, 8],
      [10, 12],
    ].map((shape) => t.upload(t.random(shape)));
    const loss = (own) => dot(matmul(x, own.transpose()), seeds);
    const { kernels } = await t.gpu.profile(() => t.keep(() => grad(loss)(w)));
    const names = kernels.map(({ name }) => name).join();
    t.assert(/Product/.test(names) && !/copy|transpose/.test(names), `it launches ${names}`);
  },

  async 'through what quantize gives'(t) {
    const [x, seeds] = [t.random([2, 5, 40]), t.random([10, 12])];
    for (const bits of isBroad(t) ? [4, 8] : [4]) {
      // Each block has the largest level, so these are kept exactly.
      const top = 2 ** (bits - 1) - 1;
      const levelAt = (k, n) => (k % 8 ? ((5 * k + 3 * n) % 15) - 7 : top) * 2 ** (k >> 3);
      const w = t.upload(t.from([40, 12], (i) => levelAt(Math.floor(i / 12), i % 12)));
      const weights = t.keep(() => quantize(w, { bits, block: 8 }));
      const [input, seeded] = [t.upload(x), t.upload(seeds)];
      const loss = (own) => dot(matmul(own, weights), seeded);
      const gradient = t.keep(() => grad(loss)(input).reshape([10, 40]));
      const rows = t.from([12, 40], (i) => levelAt(i % 40, Math.floor(i / 40)));
      await t.compare(`${bits} bits`, gradient, EXPECTED.matmul(seeds, rows));
      await t.refuses(
        () => grad((scales) => dot(matmul(input, { ...weights, scales }), seeded))(weights.scales),
        ['matmul', 'quantised', 'stopGradient'],
      );
    }
  },

  async 'what attention hides adds no NaN'(t) {
    if (!isBroad(t)) return t.skip('its shaders take long to compile');
    // Query 0 sees no keys, and no query sees the keys from 4 on.
    const options = { causal: true, offset: -1, length: 4 };
    const [q, k, v, seeds] = [6, 9, 9, 6].map((count) => t.random([1, 1, count, 4]));
    const f = (...arrays) => attention(...arrays, options);
    const clean = await gradientsOf(t, f, [q, k, v], seeds);
    q.data.fill(NaN, 0, 4);
    k.data.fill(NaN, 16).fill(Infinity, 28);
    v.data.fill(Infinity, 16).fill(NaN, 28);
    t.assert(clean.flat().every(Number.isFinite) && clean.flat().some(Boolean), `${clean}`);
    t.equal('the gradients', await gradientsOf(t, f, [q, k, v], seeds), clean);
    // A NaN that is seen has to show.
    k.data[4] = NaN;
    const [ofQ] = await gradientsOf(t, f, [q, k, v], seeds);
    const spoilt = ofQ.map((_, i) => i >= 8);
    t.equal('where the gradient of q is NaN', ofQ.map(Number.isNaN), spoilt);
  },

  async 'a mask that is the same for all keys has no slope'(t) {
    const x = t.upload(t.random([1, 1, 3, 4]));
    const f = (mask) => attention(x, x, x, { mask });
    const gradients = await gradientsOf(t, f, [t.random([3, 1])], t.random(12));
    t.equal('its gradient', gradients, [[0, 0, 0]]);
  },

  async 'a stray label rejects the gradient'(t) {
    const [logits, labels] = [t.random([2, 3]), t.list([1, 3], i32)].map((x) => t.upload(x));
    const gradient = t.keep(() => grad((own) => crossEntropy(own, labels))(logits));
    for (const wait of [() => gradient.read(), () => t.gpu.sync()])
      await t.refuses(wait, ['crossEntropy', 'label']);
  },

  async 'the frequencies of rope are refused'(t) {
    const x = t.upload(t.random([3, 4]));
    const loss = (frequencies) => dot(rope(x, { frequencies }), x);
    await t.refuses(
      () => grad(loss)(t.upload(t.random(2))),
      ['rope', 'frequencies', 'stopGradient'],
    );
  },
};
