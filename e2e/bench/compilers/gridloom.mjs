import { compile } from '../../../dist/tools.js';

const KERNELS = {
  saxpy: async () => (await import('../saxpy.mjs')).saxpy,
  matmul: async () => (await import('../tuned-matmul.mjs')).tunedMatmul,
};

export async function load(kernel) {
  const define = await KERNELS[kernel]();
  return async () => (await compile(define(), { target: 'wgsl' })).code;
}
