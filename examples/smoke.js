// Learns a wind that blows a puff of smoke into a face. The gradient goes back
// through every time step, though each one overwrites the smoke.
import {
  adamw,
  concat,
  f32,
  init,
  input,
  kernel,
  map,
  mean,
  output,
  valueAndGrad,
  vec,
} from 'gridloom';
import { animate, canvas, plot, small } from 'playground';

const Velocity = vec(f32, 2);

// Each cell takes the smoke from upwind of it.
const advect = kernel(
  { wind: input(Velocity), before: input(f32), smoke: output(f32), dt: f32 },
  ({ wind, before, smoke, dt }, g) => {
    const here = g.vec(g.x, g.y).add(0.5).div(smoke.shape[0]);
    const from = here.sub(g.sample(wind, here.x, here.y).mul(dt));
    smoke[g.id] = g.sample(before, from.x, from.y);
  },
);

const gpu = await init();
const [size, steps] = small ? [40, 8] : [160, 40];

// A soft-edged shape, from how far a point is outside it.
const shape = (distance) =>
  gpu.array(
    Array.from({ length: size * size }, (_, i) => {
      const [x, y] = [i % size, Math.floor(i / size)].map(
        (at) => (2 * at + 1) / size - 1,
      );
      return 1 / (1 + Math.exp(40 * distance(x, y)));
    }),
    { shape: [size, size] },
  );
const puff = shape((x, y) => (Math.hypot(x, y) - 0.45) / 3);
const face = shape((x, y) => {
  const eyes = Math.hypot(Math.abs(x) - 0.3, y + 0.35) - 0.15;
  const mouth = Math.max(Math.abs(Math.hypot(x, y) - 0.55) - 0.09, 0.15 - y);
  return Math.min(eyes, mouth);
});

const wind = gpu.zeros(Velocity, small ? [16, 16] : [32, 32]);
const restart = (smoke) => map((level) => level, puff, { out: smoke });
const blow = (wind, smoke) =>
  gpu.run(
    advect,
    { wind, before: smoke, smoke, dt: 1 / steps },
    { threads: [size, size] },
  );

const smoke = gpu.zeros(f32, [size, size]);
function loss(wind) {
  restart(smoke);
  for (let step = 0; step < steps; step++) blow(wind, smoke);
  return mean(map((a, b) => (a - b) ** 2, smoke, face));
}

const optimiser = adamw(wind, { rate: 0.01 });
const train = gpu.record(() => {
  const [value, grads] = valueAndGrad(loss)(wind);
  optimiser.step(grads);
  return value;
});

// The film plays one time step a frame, in the wind as it is now.
const film = gpu.zeros(f32, [size, size]);
const screen = canvas('The smoke on its way, and after the last step');
const losses = [];
animate(async (frame) => {
  if (frame % steps === 0) restart(film);
  blow(wind, film);
  gpu.scope(() =>
    gpu.draw(concat([film, smoke], { axis: 1 }), screen, {
      colormap: 'inferno',
    }),
  );
  if (frame >= 500) return;
  train.replay();
  losses.push(...(await train.result.read()));
  plot('Mean squared error', losses);
});
