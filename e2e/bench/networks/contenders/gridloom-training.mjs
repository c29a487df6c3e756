// A training step as one recording: untuned, and then with its kernels tuned.
import {
  adamw,
  attention,
  crossEntropy,
  init,
  layerNorm,
  map,
  matmul,
  take,
  valueAndGrad,
} from '../../../../dist/index.js';
import { cnnLogits } from '../../../models/cnn.mjs';
import { tune } from '../../contenders/gridloom.mjs';
import {
  ADAM,
  cnnParameters,
  mapValues,
  picturesOf,
  textOf,
  transformerParameters,
} from '../training.mjs';

async function* trained(gpu, start, loss) {
  const lossAndGrads = valueAndGrad(loss);
  for (const way of ['untuned', 'tuned']) {
    const params = mapValues(start, ({ data, shape }) => gpu.array(data, { shape }));
    if (way === 'tuned') await tune(gpu, () => lossAndGrads(params));
    const optimiser = adamw(params, ADAM);
    const recording = gpu.record(() =>
      gpu.scope(() => {
        const [value, grads] = lossAndGrads(params);
        optimiser.step(grads);
        return value;
      }),
    );
    yield {
      way,
      batch(steps) {
        for (let i = 0; i < steps; i++) recording.replay();
        return gpu.sync();
      },
      step() {
        recording.replay();
        return recording.result.read();
      },
      profile: () => gpu.profile(() => recording.replay()),
    };
    recording.dispose();
  }
}

export async function* cnn(row) {
  const gpu = await init();
  const { pixels, labels } = picturesOf(row);
  const images = gpu.array(pixels, { shape: [row.batch, 1, row.config.side, row.config.side] });
  const classes = gpu.array(labels);
  yield* trained(gpu, cnnParameters(row.config), (params) =>
    crossEntropy(cnnLogits(params, images), classes),
  );
}

export async function* transformer(row) {
  const { config, batch, count } = row;
  const gpu = await init();
  const { tokens, labels } = mapValues(textOf(row), (data) =>
    gpu.array(data, { shape: [batch, count] }),
  );
  yield* trained(gpu, transformerParameters(row), (params) => {
    const layer = (name) => ({ weight: params[`${name}.weight`], bias: params[`${name}.bias`] });
    const dense = (x, name, epilogue = (sum, bias) => sum + bias, ...more) => {
      const { weight, bias } = layer(name);
      return matmul(x, weight.transpose(), { epilogue, inputs: [bias, ...more] });
    };
    const added = (sum, bias, x) => sum + bias + x;
    let x = map((a, b) => a + b, take(params.tokens, tokens, { axis: 0 }), params.positions);
    for (let i = 0; i < config.layers; i++) {
      const all = dense(layerNorm(x, layer(`${i}.attentionNorm`)), `${i}.qkv`)
        .reshape([batch, count, 3 * config.heads, -1])
        .transpose([0, 2, 1, 3]);
      const qkv = [0, 1, 2].map((part) =>
        all.slice(part * config.heads, (part + 1) * config.heads, { axis: 1 }),
      );
      const mixed = attention(...qkv, { causal: true })
        .transpose([0, 2, 1, 3])
        .contiguous();
      x = dense(mixed.reshape(x.shape), `${i}.out`, added, x);
      const normed = layerNorm(x, layer(`${i}.feedForwardNorm`));
      const hidden = dense(normed, `${i}.up`, (sum, bias) => Math.max(sum + bias, 0));
      x = dense(hidden, `${i}.down`, added, x);
    }
    return crossEntropy(dense(layerNorm(x, layer('norm')), 'last'), labels);
  });
}
