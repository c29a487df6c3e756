export type { GpuArray, Shape } from './array.js';
export type { TypedArrayOf } from './data.js';
export { type ErrorCode, GridloomError } from './error.js';
export { type Features, type Gpu, type InitOptions, init } from './gpu.js';
export {
  type Constant,
  type Extent,
  fn,
  type Kernel,
  type KernelArguments,
  type KernelOptions,
  type KernelParameters,
  kernel,
  type Signature,
} from './kernel.js';
export type { KernelArray, KernelType, ReadonlyKernelArray, Thread, Vector } from './language.js';
export type { LaunchSize } from './launch.js';
export { matmul, type OutOption, sum } from './library.js';
export {
  bool,
  constant,
  type DataType,
  type ElementType,
  type Entry,
  f32,
  i32,
  inout,
  input,
  output,
  u32,
  vec,
} from './types.js';
