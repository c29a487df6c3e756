// Fits Gaussian splats to a picture. Drop your own on the output.
import {
  adamw,
  f32,
  init,
  input,
  kernel,
  map,
  mat,
  mean,
  output,
  struct,
  u8,
  valueAndGrad,
  vec,
} from 'gridloom';
import { animate, canvas, picture, plot, small } from 'playground';

const Pixel = vec(u8, 4);
const Colour = vec(f32, 3);
// The matrix turns a splat's ellipse into a unit circle.
const Splat = struct({
  at: vec(f32, 2),
  shape: mat(f32, 2, 2),
  colour: Colour,
});

// A plain renderer. The compiler derives its backward kernel.
const render = kernel(
  { splats: input(Splat), image: output(Colour), spacing: f32 },
  ({ splats, image, spacing }, g) => {
    const here = g.vec(g.x, g.y).add(0.5).div(spacing);
    let sum = g.vec(0, 0, 0);
    let weights = 1e-4;
    for (const { at, shape, colour } of splats) {
      const apart = shape.mul(here.sub(at));
      const square = apart.dot(apart);
      if (square > 16) continue;
      sum = sum.add(colour.mul(Math.exp(-square)));
      weights += Math.exp(-square);
    }
    image[g.id] = sum.div(weights);
  },
);

// Takes the middle of a picture of any size.
const crop = kernel(
  { photo: input(Pixel), target: output(Colour) },
  ({ photo, target }, g) => {
    const [from, to] = [photo, target].map(({ shape }) =>
      g.vec(shape[1], shape[0]),
    );
    const zoom = Math.min(...from.div(to));
    const { x, y } = g
      .vec(g.x, g.y)
      .add(0.5)
      .sub(to.div(2))
      .mul(zoom)
      .div(from);
    target[g.id] = g.sample(photo, x + 0.5, y + 0.5).rgb.div(255);
  },
);

const gpu = await init();
const [width, height, spacing] = small ? [48, 32, 4] : [360, 240, 10];
const grid = { threads: [width, height] };
const target = gpu.zeros(Colour, [height, width]);
const image = gpu.zeros(Colour, [height, width]);

// They start round and grey, one unit apart.
const [columns, rows] = [width / spacing, height / spacing];
const splats = gpu.array(
  Array.from({ length: columns * rows }, (_, i) => ({
    at: [(i % columns) + 0.5, Math.floor(i / columns) + 0.5],
    shape: [1.5, 0, 0, 1.5],
    colour: [0.5, 0.5, 0.5],
  })),
  { type: Splat },
);

function loss(splats) {
  gpu.run(render, { splats, image, spacing }, grid);
  return mean(map((a, b) => a.sub(b).dot(a.sub(b)), image, target));
}

const optimiser = adamw(splats, { rate: 0.03, weightDecay: 0 });
const train = gpu.record(() => {
  const [value, grads] = valueAndGrad(loss)(splats);
  optimiser.step(grads);
  return value;
});

const screen = canvas(`${splats.length} splats`);
let losses = [];
picture('Picture', (pixels) => {
  gpu.scope(() =>
    gpu.run(crop, { photo: gpu.fromImage(pixels), target }, grid),
  );
  losses = [];
});

animate(async () => {
  train.replay();
  gpu.draw(image, screen);
  const [value] = await train.result.read();
  losses.push(Math.log10(value));
  plot('Squared error, log₁₀', losses);
});
