// Who takes part. A peer competes with Gridloom; a limit only shows what the hardware allows.

/** With the operations that it is timed on, where that is not all of them. */
export const LIBRARIES = [
  { name: 'gridloom' },
  { name: 'jax-js', role: 'peer' },
  { name: 'tfjs', role: 'peer' },
  { name: 'ort', role: 'peer' },
  { name: 'webgpu', role: 'limit', operations: ['launch'] },
  { name: 'cuda', role: 'limit', operations: ['matmul', 'sum'] },
];

export const COMPILERS = [
  { name: 'gridloom', kernels: ['saxpy', 'matmul'] },
  { name: 'typegpu', role: 'peer', kernels: ['saxpy'] },
];
