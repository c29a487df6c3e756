// A kernel of the page's own. Its helper also runs as plain JavaScript, to check it.
import { i32, kernel, output } from 'gridloom';

export function escapeTime(column: number, row: number, width: number, limit: number): number {
  const re = (3.3 * column) / width - 2.3;
  const im = (3.3 * row) / width - 1.1;
  let x = 0;
  let y = 0;
  let steps = 0;
  while (steps < limit && x * x + y * y < 4) {
    const next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
    steps++;
  }
  return steps;
}

export const mandelbrot = kernel(
  { image: output(i32), width: i32, limit: i32, escapeTime },
  (args, g) => {
    const { image, width, limit } = args;
    image[g.id] = args.escapeTime(g.x, g.y, width, limit);
  },
  { name: 'mandelbrot' },
);
