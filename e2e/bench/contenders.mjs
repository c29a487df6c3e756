// Who takes part. A peer competes with Gridloom; a limit only shows what the hardware allows.

/** With the workloads that it `takes`, where that is not all of them. */
export const LIBRARIES = [
  { name: 'gridloom' },
  { name: 'jax-js', role: 'peer' },
  { name: 'tfjs', role: 'peer', takes: ({ type }) => type === 'f32' },
  { name: 'ort', role: 'peer' },
  { name: 'webgpu', role: 'limit', takes: ({ operation }) => operation === 'launch' },
  {
    name: 'cuda',
    role: 'limit',
    takes: ({ operation, bytes }) => operation !== 'launch' && !bytes,
  },
  { name: 'copy', role: 'limit', takes: ({ bytes }) => !!bytes },
];

export const COMPILERS = [
  { name: 'gridloom', kernels: ['saxpy', 'matmul'] },
  { name: 'typegpu', role: 'peer', kernels: ['saxpy'] },
];
