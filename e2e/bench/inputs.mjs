import { lengthOf } from '../library/reference/shapes.mjs';

function converted(data, kind) {
  if (kind === 'f16') return new Float16Array(data);
  if (kind === 'sorted') return data.toSorted();
  if (kind === 'f32') return data;
  const wholes = new (kind === 'mask' ? Uint8Array : Int32Array)(data.length);
  const half = kind === 'mask' ? 1 : kind / 2;
  for (let i = 0; i < data.length; i++) wholes[i] = (data[i] + 1) * half;
  return wholes;
}

/**
 * A function from a workload to its input tensors, with values in [-1, 1). Constant data would
 * flatter a GPU, which runs cooler and faster on it. All workloads share one stretch of numbers.
 */
export function inputSource(workloads, seed) {
  const needs = workloads.map(({ shapes }) => shapes.reduce((n, shape) => n + lengthOf(shape), 0));
  const numbers = new Float32Array(Math.max(...needs));
  // Marsaglia's xorshift, written out because there are up to 2²⁶ steps.
  for (let i = 0, bits = Math.imul(seed + 1, 0x9e3779b9) | 1; i < numbers.length; i++) {
    bits ^= bits << 13;
    bits ^= bits >>> 17;
    bits ^= bits << 5;
    numbers[i] = (bits >> 8) / 2 ** 23;
  }
  return ({ shapes, type, kinds = [] }) => {
    let next = 0;
    return shapes.map((shape, i) => {
      const data = numbers.subarray(next, next + lengthOf(shape));
      next += data.length;
      return { shape, data: converted(data, kinds[i] ?? type) };
    });
  };
}
