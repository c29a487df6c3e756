// The library's matmul kernel with its largest tile, defined as a user would define it.
import { f32, fn, i32, input, kernel, output, vec } from '../../dist/index.js';
import * as holding from '../../src/library/blocks/held.js';
import { loaderOf, multiplyTiles, shareOf, stagingFor } from '../../src/library/blocks/tiles.js';
import * as library from '../../src/library/matmul/matmul.js';

const { fits } = holding;
const { stridedLines } = library;
/** There are no batches. */
const startOf = ({ start }) => start;
const held = fn(holding.held, () => [fits]);
const storeSums = fn(library.storeSums, () => [held]);
const sourceOf = fn(library.sourceOf, () => [startOf]);
const tiledProduct = fn(library.tiledProduct, () => [
  fits,
  held,
  loaderOf,
  multiplyTiles,
  shareOf,
  sourceOf,
  stagingFor,
  storeSums,
]);

const quad = vec(f32, 4);

export const tunedMatmul = () =>
  kernel(
    {
      a: input(f32),
      b: input(quad),
      c: output(quad),
      m: i32,
      n: i32,
      k: i32,
      tiledProduct,
      stridedLines,
    },
    ({ a, b, c, m, n, k, tiledProduct, stridedLines }, g) => {
      const lines = {
        reader: stridedLines,
        start: 0,
        batchStrides: [],
        lineStride: k,
        depthStride: n >> 2,
      };
      const operands = {
        a: { ...lines, array: a, isDeep: true, isWide: false },
        b: { ...lines, array: b, isDeep: false, isWide: true },
      };
      const tile = {
        down: 16,
        across: 16,
        rows: 8,
        quads: 2,
        depth: 16,
        lanes: 4,
        isShallow: false,
      };
      tiledProduct({ ...operands, ...tile, c, m, n, k, batches: 1, batchSizes: [] }, g);
    },
    { workgroup: 256, unchecked: true },
  );
