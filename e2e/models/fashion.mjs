// Trains a small CNN on Fashion-MNIST, on this machine's GPU through Dawn. It is too slow for CI.
//
//   node e2e/models/fashion.mjs FOLDER
//     --epochs N     by default 5
//     --pictures N   only so many, to train on and to test
//     --webgpu URL   the webgpu package, if it is not installed here
//
// The folder has the four idx .gz files. Debian's dataset-fashion-mnist puts them in
// /usr/share/datasets/fashion-mnist. The pictures and labels are Zalando Research's (Xiao, Rasul and
// Vollgraf, 2017). It fails if less than 90% of the test set comes out right.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import {
  adamw,
  argmax,
  argsort,
  crossEntropy,
  f32,
  init,
  map,
  sum,
  take,
  uniform,
  valueAndGrad,
} from 'gridloom';
import { cnnParameters, mapValues } from '../bench/networks/training.mjs';
import { cnnLogits } from './cnn.mjs';

const CONFIG = { side: 28, channels: [32, 64], hidden: 128, classes: 10 };
const BATCH = 128;
const TEST_BATCH = 500;
/** It falls in a straight line to 0. */
const FIRST_RATE = 2e-3;
const AIM = 0.9;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    epochs: { type: 'string', default: '5' },
    pictures: { type: 'string', default: '60000' },
    webgpu: { type: 'string', default: 'webgpu' },
  },
});
const [folder] = positionals;
const [epochs, most] = [Number(values.epochs), Number(values.pictures)];
if (!folder || !(epochs >= 1 && most >= BATCH))
  throw new Error(`Give the folder of the data, an epoch or more, and ${BATCH} pictures or more.`);

// It is exported because Dawn crashes if it is collected while a device is in use.
export const dawn = (await import(values.webgpu)).create([]);
const adapter = await dawn.requestAdapter();
if (!adapter) throw new Error('Dawn found no adapter');
const gpu = await init({ adapter });

/** An idx file of bytes has its rank in its fourth byte, and then a word for each size. */
function upload(name, shape) {
  const file = gunzipSync(readFileSync(path.join(folder, name)));
  const [start, all] = [4 + 4 * file[3], file.readUInt32BE(4)];
  const count = Math.min(all, most);
  const bytes = file.subarray(start, start + ((file.length - start) / all) * count);
  return gpu.array(new Uint8Array(bytes), { shape: [count, ...shape] });
}

const [train, test] = ['train', 't10k'].map((part) => ({
  pixels: upload(`${part}-images-idx3-ubyte.gz`, [1, CONFIG.side, CONFIG.side]),
  labels: upload(`${part}-labels-idx1-ubyte.gz`, []),
}));
const params = mapValues(cnnParameters(CONFIG), ({ data, shape }) => gpu.array(data, { shape }));
const optimiser = adamw(params);

// The training set's pixels have a mean of 73 and a deviation of 90.
const standardised = (pixels) => map((pixel, g) => (g.f32(pixel) - 73) / 90, pixels, { type: f32 });
const lossAndGrads = valueAndGrad((own, images, labels) =>
  crossEntropy(cnnLogits(own, images), labels),
);

function trainOn({ indices, rate }) {
  const { pixels, labels } = mapValues(train, (all) => take(all, indices, { axis: 0 }));
  const [loss, grads] = lossAndGrads(params, standardised(pixels), labels);
  optimiser.step(grads, { rate });
  return loss;
}

async function accuracy() {
  let right = 0;
  for (let first = 0; first < test.labels.length; first += TEST_BATCH) {
    const count = gpu.scope(() => {
      const { pixels, labels } = mapValues(test, (all) => all.slice(first, first + TEST_BATCH));
      const guesses = argmax(cnnLogits(params, standardised(pixels)), { axis: 1 });
      return sum(map((guess, label) => guess === label, guesses, labels));
    });
    right += (await count.read())[0];
    count.dispose();
  }
  return right / test.labels.length;
}

const shuffled = (seed) => argsort(uniform(gpu, [train.labels.length], { seed }));
const steps = Math.floor(train.labels.length / BATCH);
const step = gpu.record((inputs) => gpu.scope(() => trainOn(inputs)), {
  indices: shuffled(0).slice(0, BATCH),
  rate: FIRST_RATE,
});

let [seconds, share] = [0, 0];
for (let epoch = 0; epoch < epochs; epoch++) {
  const start = performance.now();
  gpu.scope(() => {
    const order = shuffled(epoch);
    for (let i = 0; i < steps; i++) {
      const rate = FIRST_RATE * (1 - (epoch + i / steps) / epochs);
      step.replay({ indices: order.slice(i * BATCH, (i + 1) * BATCH), rate });
    }
  });
  const [loss] = await step.result.read();
  seconds += (performance.now() - start) / 1000;
  share = await accuracy();
  console.log(
    `Epoch ${epoch + 1}: last loss ${loss.toFixed(3)}, ${(100 * share).toFixed(2)}% of ${test.labels.length} test pictures right, ${seconds.toFixed(2)} s of training so far`,
  );
}
console.log(
  `${epochs * steps} steps of ${BATCH} on ${adapter.info.description || adapter.info.device}, compiling included`,
);
// Dawn would keep the process alive.
process.stdout.write('', () => process.exit(share >= AIM ? 0 : 1));
