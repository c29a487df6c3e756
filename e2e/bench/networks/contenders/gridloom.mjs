// The examples' own models: first as the examples run them, and then with their kernels tuned.
import { i32, init, sample } from '../../../../dist/index.js';
import { loadBert } from '../../../../examples/models/bert.js';
import { loadLlama } from '../../../../examples/models/llama.js';
import { loadResNet } from '../../../../examples/models/resnet.js';
import { tune } from '../../contenders/gridloom.mjs';
import { floats, imagesOf, quantizedSource, tokensOf } from '../data.mjs';

const GREEDY = { temperature: 0 };

async function* recorded(gpu, forward) {
  for (const way of ['untuned', 'tuned']) {
    // Run at once, a large batch would hold all its temporaries.
    if (way === 'tuned') await tune(gpu, () => gpu.record(forward).dispose());
    const recording = gpu.record(forward);
    yield {
      way,
      batch(calls) {
        for (let i = 0; i < calls; i++) recording.replay();
        return gpu.sync();
      },
      read: () => recording.result.read(),
      profile: () => gpu.profile(() => recording.replay()),
    };
    recording.dispose();
  }
}

async function openLlama(config) {
  const gpu = await init();
  const model = await loadLlama(gpu, config, { floats, blocks: quantizedSource(config).blocks });
  await gpu.sync();
  return { gpu, ...model };
}

export async function* decoder({ config, count, steps }) {
  const { gpu, forward, generate, stepFor, token } = await openLlama(config);
  const position = count + steps / 2;
  const runner = {
    generate: (prompt) => generate(prompt, GREEDY),
    async logits(tokens) {
      const step = gpu.record(({ position }) => forward(token, position), { position: 0 });
      for (const [position, id] of tokens.entries()) {
        token.write(Int32Array.of(id));
        step.replay({ position });
      }
      const logits = await step.result.read();
      step.dispose();
      return logits;
    },
    profile: () => gpu.profile(() => stepFor(GREEDY).replay({ position })),
  };
  yield { way: 'untuned', ...runner };
  await tune(gpu, () => sample(forward(token, position), GREEDY));
  // The model keeps only its latest recording, so this drops the untuned one.
  stepFor({ temperature: 1 });
  yield { way: 'tuned', ...runner };
}

export async function* prompt(row) {
  const { gpu, forward } = await openLlama(row.config);
  const tokens = gpu.array(tokensOf(row));
  yield* recorded(gpu, () => forward(tokens, 0));
}

export async function* bert(row) {
  const gpu = await init();
  const { forward } = await loadBert(gpu, row.config, { floats });
  const tokens = gpu.array(tokensOf(row), { shape: [row.batch, row.count] });
  const lengths = gpu.array(Array(row.batch).fill(row.count), { type: i32 });
  yield* recorded(gpu, () => forward(tokens, lengths));
}

export async function* resnet(row) {
  const gpu = await init();
  const { forward } = await loadResNet(gpu, row.config, { floats });
  const images = gpu.array(imagesOf(row), { shape: [row.batch, 3, row.side, row.side] });
  yield* recorded(gpu, () => forward(images));
}
