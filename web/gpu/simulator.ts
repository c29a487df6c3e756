// A device on the CPU whose kernels are compiled for another target.

import { FEATURES } from '../../build/wasm/bindings/constants.mjs';
import { type Features, featuresCode } from '../backends/device.js';
import { Interpreter } from '../backends/interpreter.js';
import { checkNoMore, checkOptions, wrongArgument } from '../base/error.js';
import { loadFullEngine } from '../engine/full-engine.js';
import { type Gpu, gpuOnCpu } from './gpu.js';

export interface Launch {
  readonly name: string;
  readonly code: string;
  readonly entryPoint: string;
  readonly workgroup: readonly [number, number, number];
  readonly groups: readonly [number, number, number];
  /** The bits of the fields of `Launch`. */
  readonly words: readonly number[];
  /** In the order of the code's arrays. They may be written, but only during the call. */
  readonly buffers: readonly Uint8Array[];
}

export interface SimulateOptions {
  readonly target: 'wgsl' | 'msl' | 'cuda' | 'hip';
  /** By default it has all but matrices, which only an `onLaunch` can run. */
  readonly features?: Partial<Features>;
  /** Of the interpreter: a power of two from 4 to 128. By default 32. */
  readonly subgroupSize?: number;
  /** Sees each launch. Unless it returns true, the interpreter then runs what the code was printed from. */
  readonly onLaunch?: (launch: Launch) => unknown;
}

class Simulator extends Interpreter {
  onLaunch: SimulateOptions['onLaunch'];

  /** Called by C++, with an address and a size for each buffer. A failure is given as its message. */
  offer(launch: Omit<Launch, 'buffers'>, places: number[]): boolean | string {
    const buffers = Array.from(
      { length: places.length / 2 },
      (_, i) => new Uint8Array(this.engine.memory, places[2 * i], places[2 * i + 1]),
    );
    try {
      return this.onLaunch?.({ ...launch, buffers }) === true;
    } catch (error) {
      return `onLaunch failed on '${launch.name}': ${error}`;
    }
  }
}

/** Shows the code that any program launches, the library's included, or hands it to a native host. */
export async function simulate(options: SimulateOptions, ...extra: []): Promise<Gpu> {
  checkNoMore('simulate', extra);
  checkOptions('simulate', options, ['target', 'features', 'subgroupSize', 'onLaunch']);
  const { target, features = {}, subgroupSize = 32, onLaunch } = options;
  checkOptions('features', features, FEATURES);
  if (![4, 8, 16, 32, 64, 128].includes(subgroupSize))
    throw wrongArgument(
      'simulate: subgroupSize must be a power of two from 4 to 128',
      subgroupSize,
    );
  if (!['wgsl', 'msl', 'cuda', 'hip'].includes(target))
    throw wrongArgument("simulate: target must be 'wgsl', 'msl', 'cuda' or 'hip'", target);
  const inUse = { subgroups: true, f16: true, packedDot: true, matrices: false, ...features };
  const engine = await loadFullEngine();
  const backend = Object.assign(new Simulator(engine), { onLaunch });
  engine.check(engine.wasm.openSimulator(target, featuresCode(inUse), subgroupSize));
  return gpuOnCpu(engine, backend, inUse);
}
