export type { GpuArray, Shape, SliceOptions } from './arrays/array.js';
export type { Canvas, Image } from './backends/canvas.js';
export type { Features } from './backends/device.js';
export { type ErrorCode, GridloomError } from './base/error.js';
export type { Finding } from './base/findings.js';
export {
  bf16,
  bool,
  constant,
  type DataType,
  type ElementType,
  type Entry,
  f16,
  f32,
  f64,
  i8,
  i16,
  i32,
  i64,
  inout,
  input,
  type MatType,
  mat,
  output,
  type StructType,
  struct,
  u8,
  u16,
  u32,
  u64,
  vec,
} from './base/types.js';
export type { OutOption } from './calls/call.js';
export type { Bytes, DataOf, GivenValue, HostValue, Nested, TypedArrayOf } from './engine/data.js';
export type { Gpu } from './gpu/gpu.js';
export type { DrawOptions, Pixel } from './gpu/images.js';
export { type InitOptions, init } from './gpu/init.js';
export type { KernelTime, Profile } from './gpu/profile.js';
export type { Recording, RecordingInputs } from './gpu/recording.js';
export type { TuneOptions } from './gpu/tuning.js';
export type { TuningCache } from './gpu/tuning-store.js';
export { type Captured, fn } from './kernels/closure.js';
export {
  type Constant,
  type Extent,
  type Kernel,
  type KernelArguments,
  type KernelOptions,
  type KernelParameters,
  kernel,
  type Signature,
  wgsl,
} from './kernels/kernel.js';
export type {
  InputArray,
  KernelArray,
  KernelType,
  Matrix,
  MatrixType,
  OutputArray,
  ReadonlyKernelArray,
  Thread,
  ValueOf,
} from './kernels/language.js';
export type { LaunchSize } from './kernels/launch.js';
export type { Mat, Vec, Vec2, Vec3, Vec4, Vector } from './kernels/vectors.js';
export { type AdamW, type AdamWOptions, adamw } from './library/adamw.js';
export * from './library/attention.js';
export * from './library/dense.js';
export * from './library/fft.js';
export * from './library/filter.js';
export * from './library/gradient.js';
export * from './library/indexing.js';
export * from './library/join.js';
export * from './library/layers.js';
export * from './library/make.js';
export * from './library/map.js';
export * from './library/random.js';
export * from './library/reduce.js';
export * from './library/sort.js';
export { dequantize, quantized, type WeightFormat, type Weights } from './library/weights.js';
