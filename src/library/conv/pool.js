import { placesOf } from '../map/map.js';

// A thread has one window. Beyond the edge it reads the nearest pixel, which is in the window too.
export function pool({ x, y, geometry, window, isUnrolled, isMax }, g) {
  const [height, outHeight, strideY, paddingY, width, outWidth, strideX, paddingX] = geometry;
  const [plane, row, column] = placesOf(g.id, [0, outHeight, outWidth], g);
  const combine = (a, b) => (isMax ? Math.max(a, b) : a + b);
  const fold = (count, termAt) => {
    if (isUnrolled) return g.unroll(count, termAt).reduce((a, b) => combine(a, b));
    let total = g.f32(isMax ? -Infinity : 0);
    for (let i = 0; i < count; i++) total = combine(total, termAt(i));
    return total;
  };
  const total = fold(window[0], (down) =>
    fold(window[1], (across) => {
      const [top, left] = [row * strideY - paddingY + down, column * strideX - paddingX + across];
      const [i, j] = [g.clamp(top, 0, height - 1), g.clamp(left, 0, width - 1)];
      const value = x[(plane * height + i) * width + j];
      return isMax || (i === top && j === left) ? value : 0;
    }),
  );
  y[g.id] = isMax ? total : total / g.f32(window[0] * window[1]);
}
