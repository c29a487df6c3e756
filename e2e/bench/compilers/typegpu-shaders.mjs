// All that is resolved to WGSL ahead of a run, as one bundle, since TypeGPU warns of a second copy.
export { wgslOf } from '../naive/typegpu.mjs';
export { conjugateGradient } from '../programs/conjugate-gradient-typegpu.mjs';
export { mpm } from '../programs/mpm-typegpu.mjs';
