// Programs that repeat a step. A row's `program(size)` gives:
//
//   start                  by name, a Float32Array for each array that outlives a step
//   options                what `gpu.array` needs to know about them (optional)
//   step(gpu, arrays)      the step in Gridloom, which stores its results in those arrays
//   reference(arrays)      the same in plain JavaScript, on Float64Arrays
//   results                the names of the arrays to check
//   jaxJs                  ways to compute the one result from the other arrays (optional)
//
// `sizes` is the full size and the quick one. `typegpu` names the step in TypeGPU (see typegpu.mjs).
// Where a step goes on from the last, each batch is so many `steps` from the start, so that all
// contenders meet the same data. `reads` tells after which steps of a batch the result is read.
import { conjugateGradient } from './conjugate-gradient.mjs';
import { elementwise } from './elementwise.mjs';
import { mpm } from './mpm.mjs';
import { products } from './products.mjs';

export const ROWS = {
  'element-wise, small': { program: elementwise, sizes: [2 ** 12, 2 ** 12] },
  'element-wise, large': { program: elementwise, sizes: [2 ** 24, 2 ** 16] },
  'conjugate gradient': {
    program: conjugateGradient,
    sizes: [1024, 128],
    steps: [500, 20],
    typegpu: 'conjugateGradient',
  },
  'MLS-MPM': {
    program: mpm,
    sizes: [
      { particles: 2 ** 19, side: 64 },
      { particles: 2 ** 12, side: 16 },
    ],
    steps: [100, 5],
    typegpu: 'mpm',
    // For the grid's fixed point.
    tolerance: 1e-3,
  },
  'products, each step read': { program: products, sizes: [4096, 64], reads: () => true },
  'products, the last step read': {
    program: products,
    sizes: [4096, 64],
    reads: (step, steps) => step === steps - 1,
  },
};

export function rowOf(name, quick) {
  const { sizes, steps, ...rest } = ROWS[name];
  const which = quick ? 1 : 0;
  return { name, size: sizes[which], steps: steps?.[which], ...rest };
}
