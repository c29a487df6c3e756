// The library's matmul kernel with its largest tile, defined as a user would define it.
import { f32, fn, i32, input, kernel, output, vec } from '../../dist/index.js';
import { matmul, matricesOf } from '../../src/library/matmul/matmul.js';

const quad = vec(f32, 4);
const axes = vec(i32, 4);

export const tunedMatmul = () =>
  kernel(
    {
      ...{ a: input(f32), b: input(quad), c: output(quad), m: i32, n: i32, k: i32 },
      ...{
        batches: i32,
        span: i32,
        batchSizes: axes,
        aStrides: axes,
        bStrides: axes,
        batchAxes: 0,
      },
      ...{ down: 16, across: 16, rows: 8, quads: 2, depth: 16 },
      ...{ isWide: true, isSplit: false, isShallow: false },
    },
    fn(matmul, () => [matricesOf]),
    { workgroup: 256, unchecked: true },
  );
