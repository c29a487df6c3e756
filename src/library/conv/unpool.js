import { placesOf } from '../map/map.js';
import { eachTap } from './conv.js';

// A thread has one window, and gives the index of its largest pixel. As in PyTorch, that is the first
// of several, or the last NaN. Beyond the edge it reads the nearest pixel, which keeps their order.
export function poolPeaks({ x, y, geometry, window }, g) {
  const [height, outHeight, , paddingY, width, outWidth, , paddingX] = geometry;
  const [tapsY, strideY, tapsX, strideX] = window;
  const [plane, row, column] = placesOf(g.id, [0, outHeight, outWidth], g);
  let [peak, found] = [g.f32(0), -1];
  for (let down = 0; down < tapsY; down++)
    for (let across = 0; across < tapsX; across++) {
      const top = g.clamp(row * strideY - paddingY + down, 0, height - 1);
      const left = g.clamp(column * strideX - paddingX + across, 0, width - 1);
      const index = (plane * height + top) * width + left;
      const value = x[index];
      if (found < 0 || g.isNaN(value) || (value > peak && !g.isNaN(peak))) {
        peak = value;
        found = index;
      }
    }
  y[g.id] = found;
}

// A thread has a pixel. Without `peaks`, the windows took their means.
export function poolGradient({ gradient, y, geometry, window, peaks = null }, g) {
  const [height, outHeight, , paddingY, width, outWidth, , paddingX] = geometry;
  const [tapsY, strideY, tapsX, strideX] = window;
  const [plane, row, column] = placesOf(g.id, [0, height, width], g);
  let sum = g.f32(0);
  eachTap(row + paddingY, outHeight, [tapsY, strideY, 1], g, (_down, top) =>
    eachTap(column + paddingX, outWidth, [tapsX, strideX, 1], g, (_across, left) => {
      const index = (plane * outHeight + top) * outWidth + left;
      const seed = gradient[index];
      sum += peaks === null || peaks[index] === g.id ? seed : 0;
    }),
  );
  y[g.id] = peaks === null ? sum / (tapsY * tapsX) : sum;
}
