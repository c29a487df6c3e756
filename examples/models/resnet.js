// ResNet (He et al., 2015), with the basic blocks of ResNet-18 and ResNet-34.
import { conv2d, f32, map, matmul, maxPool2d, mean } from 'gridloom';

/**
 * @typedef {import('gridloom').GpuArray<typeof f32>} Floats
 * @typedef {import('./tensors.js').Tensors} Tensors
 * @typedef {{ weight: Floats, bias: Floats, stride: number, padding: number }} Convolution
 *
 * @typedef {object} ResNetConfig
 * @property {number[]} blocks How many each stage has: [2, 2, 2, 2] in ResNet-18
 * @property {number} classes
 */

const BATCH_NORM_EPSILON = 1e-5;

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {ResNetConfig} config
 * @param {Tensors} tensors Under the names that timm and torchvision give them
 */
export async function loadResNet(gpu, config, tensors) {
  const { stem, blocks, classifier } = await loadWeights(gpu, config, tensors);

  /**
   * The logits, as [batch, classes].
   * @param {Floats} images [batch, 3, height, width], normalised as in training
   */
  function forward(images) {
    let x = maxPool2d(relu(convolve(images, stem)), 3, { stride: 2, padding: 1 });
    for (const { first, second, projection } of blocks) {
      const shortcut = projection ? convolve(x, projection) : x;
      x = relu(add(convolve(relu(convolve(x, first)), second), shortcut));
    }
    return add(matmul(mean(x, { axis: [2, 3] }), classifier.weight.transpose()), classifier.bias);
  }

  return { forward };
}

/** @type {(a: Floats, b: Floats) => Floats} */
const add = (a, b) => map((a, b) => a + b, a, b, { type: f32 });

/** @type {(x: Floats) => Floats} */
const relu = (x) => map((v) => Math.max(v, 0), x, { type: f32 });

/** @type {(x: Floats, layer: Convolution) => Floats} */
const convolve = (x, { weight, ...options }) => conv2d(x, weight, options);

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {ResNetConfig} config
 * @param {Tensors} tensors
 */
async function loadWeights(gpu, config, tensors) {
  /** @type {(name: string, ...shape: number[]) => Promise<Floats>} */
  const array = async (name, ...shape) => gpu.array(await tensors.floats(name, shape), { shape });

  /**
   * A convolution, with the batch norm after it folded into its weight and a bias.
   * @param {string} name
   * @param {string} norm
   * @param {{ from: number, to: number, size: number, stride: number }} sizes
   * @returns {Promise<Convolution>}
   */
  async function convolution(name, norm, { from, to, size, stride }) {
    const weight = await array(`${name}.weight`, to, from, size, size);
    const gamma = await tensors.floats(`${norm}.weight`, [to]);
    const beta = await tensors.floats(`${norm}.bias`, [to]);
    const means = await tensors.floats(`${norm}.running_mean`, [to]);
    const variances = await tensors.floats(`${norm}.running_var`, [to]);
    const scales = gamma.map((value, i) => value / Math.sqrt(variances[i] + BATCH_NORM_EPSILON));
    gpu.scope(() => {
      map((w, s) => w * s, weight, gpu.array(scales, { shape: [to, 1, 1, 1] }), { out: weight });
    });
    const bias = gpu.array(beta.map((value, i) => value - means[i] * scales[i]));
    return { weight, bias, stride, padding: (size - 1) / 2 };
  }

  const stem = await convolution('conv1', 'bn1', { from: 3, to: 64, size: 7, stride: 2 });
  const blocks = [];
  let from = 64;
  for (const [stage, count] of config.blocks.entries()) {
    const to = 64 * 2 ** stage;
    for (let i = 0; i < count; i++) {
      const name = `layer${stage + 1}.${i}`;
      const entry = { from, to, size: 3, stride: from === to ? 1 : 2 };
      const inner = { from: to, to, size: 3, stride: 1 };
      const down = `${name}.downsample`;
      // Uploads wait in the host's memory until the device has taken them.
      await gpu.sync();
      blocks.push({
        first: await convolution(`${name}.conv1`, `${name}.bn1`, entry),
        second: await convolution(`${name}.conv2`, `${name}.bn2`, inner),
        projection:
          from !== to && (await convolution(`${down}.0`, `${down}.1`, { ...entry, size: 1 })),
      });
      from = to;
    }
  }
  const weight = await array('fc.weight', config.classes, from);
  return { stem, blocks, classifier: { weight, bias: await array('fc.bias', config.classes) } };
}
