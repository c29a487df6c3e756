// A small neural network learns to tell two spirals apart.
import {
  adamw,
  f32,
  init,
  input,
  kernel,
  map,
  matmul,
  mean,
  normal,
  output,
  valueAndGrad,
} from 'gridloom';
import { animate, canvas, plot, small } from 'playground';

// Dots each point in black or white. Two may fall on one pixel.
const mark = kernel(
  { points: input(f32), image: output(f32) },
  ({ points, image }, g) => {
    const size = image.shape[0];
    const [x, y] = g.unroll(2, (axis) =>
      Math.floor(((points[2 * g.id + axis] + 1) * size) / 2),
    );
    for (let channel = 0; channel < 3; channel++)
      g.atomicStore(image, 3 * (y * size + x) + channel, g.id % 2);
  },
);

const gpu = await init();
const [count, width, size] = small ? [96, 16, 64] : [400, 32, 200];
const spiral = (i) => {
  const radius = 0.1 + (0.85 * i) / count;
  return [Math.cos, Math.sin].map((f) => radius * f(8 * radius + Math.PI * i));
};
const pixel = (i) =>
  [i % size, Math.floor(i / size)].map((at) => (2 * at + 1) / size - 1);
const table = (length, row) =>
  gpu.array(Array.from({ length }, (_, i) => row(i)).flat(), {
    shape: [length, row(0).length],
  });
const points = table(count, spiral);
const labels = table(count, (i) => [i % 2 ? 1 : -1]);
const plane = table(size * size, pixel);

const layer = (inputs, outputs, std, seed) => ({
  weights: normal(gpu, [inputs, outputs], { std, seed }),
  bias: normal(gpu, [outputs], { std: std / 2, seed: seed + 1 }),
});
const layers = [
  layer(2, width, 2, 1),
  layer(width, width, width ** -0.5, 3),
  layer(width, 1, 0.1, 5),
];

function predict(layers, x) {
  const epilogue = (total, bias) => Math.tanh(total + bias);
  for (const { weights, bias } of layers)
    x = matmul(x, weights, { epilogue, inputs: [bias] });
  return x;
}

const loss = (layers) =>
  mean(map((y, label) => (y - label) ** 2, predict(layers, points), labels));

const optimiser = adamw(layers, { rate: 0.02 });
const train = gpu.record(() => {
  const [value, grads] = valueAndGrad(loss)(layers);
  optimiser.step(grads);
  return value;
});

const [orange, blue] = [gpu.array([1, 0.75, 0.4]), gpu.array([0.3, 0.3, 0.85])];
const paint = gpu.record(() => {
  const belief = predict(layers, plane).reshape([size, size, 1]);
  const image = map(
    (y, low, high) => low + ((high - low) * (y + 1)) / 2,
    belief,
    orange,
    blue,
  );
  gpu.run(mark, { points, image }, { threads: count });
  return image;
});

const screen = canvas('What the network believes');
const losses = [];
animate(async (frame) => {
  train.replay();
  paint.replay();
  gpu.draw(paint.result, screen);
  losses.push(...(await train.result.read()));
  plot('Mean squared error', losses);
  return frame < 500;
});
