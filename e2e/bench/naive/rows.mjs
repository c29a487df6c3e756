// Kernels as a newcomer writes them. Each has a `body` that writes the array `y`, and takes a size `n`
// at launch. `sizes` is the full n and the quick one. There are n × n threads, or n if it `isLine`.
//
// An array of the `signature` has so many `items` for each thread, unless `data` gives it, and two
// axes if the row `isImage`. Inputs are from -1 to 1.
// A row may have the same in `wgsl`, for a thread at `column` and `row`, and typegpu.mjs
// may have it too. `y` is judged by the row's `reference`, or else by what those peers give. It may be
// off by the `tolerance`, and by more in the share that `strays`.
import floats from './floats.mjs';
import imaging from './imaging.mjs';
import rendering from './rendering.mjs';
import simulation from './simulation.mjs';
import sums from './sums.mjs';

export const ROWS = [...floats, ...simulation, ...rendering, ...imaging, ...sums];

export const workgroupOf = ({ isLine }) => (isLine ? [256, 1] : [16, 16]);
