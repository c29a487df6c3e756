// Names what a picture shows, with one of timm's ResNets.
import { f32, map, softmax, topk, u8, vec } from 'gridloom';
import { fromHub, jsonIn } from './files/folder.js';
import { openSafetensors } from './files/safetensors.js';
import { resNetConfig } from './files/settings.js';
import { loadResNet } from './resnet.js';

/**
 * @param {import('gridloom').Gpu} gpu
 * @param {import('./files/folder.js').Folder} folder
 * @param {{ onProgress?: import('./files/folder.js').Progress }} [options]
 */
export async function openClassifier(gpu, folder, { onProgress } = {}) {
  const json = await jsonIn(folder, 'config.json');
  const config = resNetConfig(json);
  const { input_size, crop_pct = 1, mean, std, tag } = json.pretrained_cfg ?? {};
  if (![input_size, mean, std].every((list) => list?.length === 3))
    throw new Error('pretrained_cfg in config.json needs input_size, mean and std.');
  const tensors = await openSafetensors(folder, onProgress);
  const resNet = await loadResNet(gpu, config, tensors);
  tensors.checkAllRead(/num_batches_tracked$/);
  const labels = json.label_names ?? (tag?.endsWith('in1k') ? await imageNetLabels() : {});

  /** @type {number} */
  const size = input_size[1];
  const [means, deviations] = [mean, std].map((list) => gpu.array(list, { shape: [3, 1, 1] }));
  const recording = gpu.record(
    ({ pixels }) => {
      const channels = pixels.view(u8).reshape([1, size, size, 4]).transpose([0, 3, 1, 2]);
      const rgb = channels.slice(0, 3, { axis: 1 });
      const images = map((v, m, d) => (v / 255 - m) / d, rgb, means, deviations, { type: f32 });
      const logits = resNet.forward(images);
      return { logits, ...topk(softmax(logits), Math.min(5, config.classes)) };
    },
    { pixels: gpu.zeros(vec(u8, 4), [size, size]) },
  );

  /**
   * The middle of a picture, at the size and scale that the model was tested with.
   * @param {ImageBitmap} picture
   */
  function crop(picture) {
    const scale = Math.floor(size / crop_pct) / Math.min(picture.width, picture.height);
    const [width, height] = [picture.width, picture.height].map((n) => Math.round(n * scale));
    const [left, top] = [width, height].map((n) => Math.round((n - size) / 2));
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(size, size).getContext('2d')
    );
    context.imageSmoothingQuality = 'high';
    context.drawImage(picture, -left, -top, width, height);
    return context.getImageData(0, 0, size, size);
  }

  /** @param {{ data: Uint8ClampedArray }} image RGBA, as `crop` gives it */
  async function classify({ data }) {
    const pixels = gpu.array(new Uint8Array(data), { type: vec(u8, 4), shape: [size, size] });
    recording.replay({ pixels });
    pixels.dispose();
    const { values, indices } = recording.result;
    const [logits, chances, classes] = await Promise.all([
      recording.result.logits.read(),
      values.read(),
      indices.read(),
    ]);
    const best = Array.from(classes, (id, i) => ({
      label: String(labels[id] ?? `class ${id}`),
      chance: chances[i],
    }));
    return { logits, best };
  }

  return { crop, classify };
}

/** timm's files do not name ImageNet's classes. Without a network, they keep their numbers. */
async function imageNetLabels() {
  const json = await jsonIn(fromHub('microsoft/resnet-50'), 'config.json').catch(() => ({}));
  return json.id2label ?? {};
}
