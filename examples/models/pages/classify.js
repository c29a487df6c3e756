import { openClassifier } from '../classify.js';
import { attempt, byId, onModel, say, showRanking } from './page.js';

/** @type {Awaited<ReturnType<typeof openClassifier>> | undefined} */
let model;

onModel(async (gpu, folder, options) => {
  model = undefined;
  model = await openClassifier(gpu, folder, options);
});

/** @param {File} file */
async function classify(file) {
  if (!model) throw new Error('Load a model first.');
  const picture = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read.`);
  });
  const image = model.crop(picture);
  picture.close();
  const canvas = Object.assign(byId('seen'), { width: image.width, height: image.height });
  canvas.getContext('2d').putImageData(image, 0, 0);
  say('Looking');
  const { best } = await model.classify(image);
  showRanking(
    best.map(({ label, chance }) => ({
      label,
      value: chance,
      text: `${(100 * chance).toFixed(1)}%`,
    })),
  );
  say('Ready');
}

/** @param {FileList | undefined} files */
function take(files) {
  const file = files?.[0];
  if (file) attempt(() => classify(file));
}

byId('picture').addEventListener('change', () => take(byId('picture').files));
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  take(event.dataTransfer?.files);
});
