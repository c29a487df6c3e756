// What expected.py gave to PyTorch, and what it answered.
import { readFileSync } from 'node:fs';

export const expected = JSON.parse(readFileSync(new URL('expected.json', import.meta.url), 'utf8'));

/** A square of RGBA pixels: checks under two gradients. It is `picture` in expected.py. */
export function picture(size, margin = 0) {
  return Uint8ClampedArray.from({ length: size * size * 4 }, (_, i) => {
    const [x, y] = [((i >> 2) % size) + margin, Math.floor(i / 4 / size) + margin];
    return [x, ((x >> 4) + (y >> 4)) % 2 ? 220 : 30, y, 255][i % 4];
  });
}

/** The largest difference between two lists. It is NaN if they cannot be compared. */
export function largestError(actual, wanted) {
  if (actual.length !== wanted.length) return NaN;
  return wanted.reduce((most, value, i) => Math.max(most, Math.abs(actual[i] - value)), 0);
}
