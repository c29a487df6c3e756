// Blurs a picture, and plots its histogram. Drop your own on the output.
import { i32, init, inout, input, kernel, output, u8, vec } from 'gridloom';
import { canvas, picture, plot, slider } from 'playground';

const Pixel = vec(u8, 4);

// A Gaussian blur along one direction. Two of them make a round one.
const blur = kernel(
  { from: input(Pixel), to: output(Pixel), radius: i32, dx: i32, dy: i32 },
  ({ from, to, radius, dx, dy }, g) => {
    const [height, width] = from.shape;
    let sum = g.vec(0, 0, 0, 0);
    let weights = 0;
    for (let i = -radius; i <= radius; i++) {
      const x = g.clamp(g.x + i * dx, 0, width - 1);
      const y = g.clamp(g.y + i * dy, 0, height - 1);
      const weight = Math.exp(-3 * (i / (radius + 1)) ** 2);
      sum = sum.add(from[y * width + x].mul(weight));
      weights += weight;
    }
    to[g.id] = g.u8(sum.div(weights).add(0.5));
  },
);

// Each workgroup counts by itself first, so few threads meet at one counter.
const tally = kernel(
  { pixels: input(Pixel), counts: inout(i32) },
  ({ pixels, counts }, g) => {
    const ours = g.shared(g.i32, 256);
    if (g.id < pixels.length) {
      const { x: red, y: green, z: blue } = pixels[g.id];
      g.atomicAdd(ours, (54 * red + 183 * green + 19 * blue) >> 8, 1);
    }
    g.barrier();
    for (let i = g.local; i < 256; i += g.groupSize) {
      g.atomicAdd(counts, i, ours[i]);
    }
  },
  { workgroup: 128 },
);

const gpu = await init();
const screen = canvas('Blurred');
const radius = slider('Radius', { min: 0, max: 40, step: 1, value: 4 }, render);
let original;

function blurAlong(from, dx, dy) {
  const [height, width] = from.shape;
  const to = gpu.zeros(Pixel, from.shape);
  gpu.run(
    blur,
    { from, to, radius: radius.value, dx, dy },
    { threads: [width, height] },
  );
  return to;
}

function histogramOf(pixels) {
  const counts = gpu.zeros(i32, 256);
  gpu.run(
    tally,
    { pixels, counts },
    { groups: Math.ceil(pixels.length / 128) },
  );
  return counts;
}

function render() {
  gpu.scope(() => {
    const blurred = blurAlong(blurAlong(original, 1, 0), 0, 1);
    gpu.draw(blurred, screen);
    plot('Brightness', {
      original: histogramOf(original),
      blurred: histogramOf(blurred),
    });
  });
}

picture('Picture', (pixels) => {
  original?.dispose();
  original = gpu.fromImage(pixels);
  render();
});
