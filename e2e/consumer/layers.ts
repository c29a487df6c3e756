// The types of layers. Only type-checked, as types.ts is.
import {
  attention,
  avgPool2d,
  bool,
  conv2d,
  convTranspose2d,
  crossEntropy,
  dequantize,
  f16,
  f32,
  f64,
  type GpuArray,
  i32,
  init,
  logSoftmax,
  matmul,
  maxPool2d,
  quantized,
  rmsNorm,
  rope,
  sample,
  take,
  u8,
} from 'gridloom';
import type { Same } from './same.js';

const gpu = await init();
const [x, halves, places] = [gpu.zeros(f32, 4), gpu.zeros(f16, 4), gpu.zeros(i32, 1)];
const w = quantized(gpu, new ArrayBuffer(18), { format: 'q4_0', shape: [1, 32] });

const halfFloats = [
  attention(halves, halves, halves, { length: places, window: 8, mask: gpu.zeros(bool, 1) }),
  matmul(halves, w.transpose()),
  dequantize(w, { type: f16 }),
  rmsNorm(halves, { weight: x, epsilon: 1e-6, axis: 0 }),
  logSoftmax(halves),
  rope(halves, { offset: places, base: 5e5, interleaved: true }),
  rope(halves, { offset: 3, frequencies: gpu.zeros(f64, 2) }),
  maxPool2d(halves, 3, { stride: 2, padding: [1, 0] }),
  avgPool2d(halves, [2, 2]),
  conv2d(halves, halves, { epilogue: (sum, skip, k) => sum + skip * k, inputs: [halves, 2] }),
  convTranspose2d(x, x, { stride: 2, outputPadding: 1, type: f16 }),
];
true satisfies Same<typeof halfFloats, GpuArray<typeof f16>[]>;
const floats = [
  take(w, places),
  dequantize(w),
  conv2d(halves, halves, { epilogue: (sum, skip) => sum + skip, inputs: [x] }),
  convTranspose2d(halves, halves, { bias: x, epilogue: (sum, g) => sum + g.x }),
  crossEntropy(halves, gpu.zeros(u8, 1), { reduction: 'none', ignoreIndex: 0 }),
];
true satisfies Same<typeof floats, GpuArray<typeof f32>[]>;
const step = gpu.record(
  ({ temperature }) => sample(halves, { temperature, topK: 40, topP: 0.9, out: places }),
  { temperature: 0.7 },
);
true satisfies Same<typeof step.result, GpuArray<typeof i32>>;

// @ts-expect-error: a token is an i32.
sample(x, { out: x });
// @ts-expect-error: labels are integers.
crossEntropy(x, x);
// @ts-expect-error: rmsNorm has no bias.
rmsNorm(x, { bias: x });
// @ts-expect-error: only a transposed convolution has it.
conv2d(x, x, { outputPadding: 1 });
// @ts-expect-error: positions are i32.
rope(x, { offset: x });
// @ts-expect-error: there is no such format.
quantized(gpu, new ArrayBuffer(0), { format: 'q5_0', shape: [0, 32] });
// @ts-expect-error: weights are no array.
rmsNorm(w);
