export type { GpuArray, Shape } from './array.js';
export type { DataOf, GivenValue, HostValue, TypedArrayOf } from './data.js';
export type { Features } from './device.js';
export { type ErrorCode, GridloomError } from './error.js';
export type { Finding } from './findings.js';
export type { Gpu } from './gpu.js';
export type { Canvas, Image, Pixel } from './images.js';
export { type InitOptions, init } from './init.js';
export {
  type Captured,
  type Constant,
  type Extent,
  fn,
  type Kernel,
  type KernelArguments,
  type KernelOptions,
  type KernelParameters,
  kernel,
  type Signature,
  wgsl,
} from './kernel.js';
export type {
  KernelArray,
  KernelType,
  Matrix,
  MatrixType,
  ReadonlyKernelArray,
  Thread,
  ValueOf,
  Vector,
} from './language.js';
export type { LaunchSize } from './launch.js';
export type { OutOption } from './library/call.js';
export * from './library/dense.js';
export * from './library/map.js';
export * from './library/random.js';
export * from './library/reduce.js';
export * from './library/sort.js';
export type { KernelTime, Profile } from './profile.js';
export type { Recording } from './recording.js';
export type { TuneOptions } from './tuning.js';
export type { TuningCache } from './tuning-store.js';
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
  output,
  type StructType,
  struct,
  u8,
  u16,
  u32,
  u64,
  vec,
} from './types.js';
