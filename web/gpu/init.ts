import { FEATURES } from '../../build/wasm/bindings/constants.mjs';
import { Context } from '../arrays/context.js';
import { abilitiesOf, type Features, requestAdapter, requestDevice } from '../backends/device.js';
import { WebGpu } from '../backends/webgpu.js';
import { checkNoMore, checkOptions, type GridloomError, wrongArgument } from '../base/error.js';
import { loadCoreEngine } from '../engine/core-engine.js';
import { Gpu } from './gpu.js';
import { Tuning } from './tuning.js';
import type { TuningCache } from './tuning-store.js';

export interface InitOptions {
  /** A device to use in place of a new one. Its limits and features are taken as they are. */
  readonly device?: GPUDevice;
  /** The adapter to ask for a device, or the one that `device` came from. */
  readonly adapter?: GPUAdapter;
  /** 'cpu' needs no WebGPU. 'auto' is WebGPU where there is any, and otherwise the CPU without checks. */
  readonly backend?: 'webgpu' | 'cpu' | 'auto';
  /** With them, which is the default of 'cpu', kernels are interpreted. Without, they are compiled to WebAssembly. */
  readonly checks?: boolean;
  /** The most threads that the CPU uses without checks. By default 8. */
  readonly threads?: number;
  /** `false` does without a feature that the device has. */
  readonly features?: Partial<Features>;
  /** Choices from `gpu.exportTuning()` to start from, or `false` to neither search nor store. */
  readonly tuning?: TuningCache | false;
}

export async function init(options: InitOptions = {}, ...extra: []): Promise<Gpu> {
  checkNoMore('init', extra);
  checkOptions('init', options, [
    'device',
    'adapter',
    'backend',
    'checks',
    'threads',
    'features',
    'tuning',
  ]);
  const { backend = 'webgpu', checks = backend === 'cpu', threads, features = {} } = options;
  checkOptions('features', features, FEATURES);
  if (!['webgpu', 'cpu', 'auto'].includes(backend))
    throw wrongArgument("init: backend must be 'webgpu', 'cpu' or 'auto'", backend);
  if (typeof checks !== 'boolean')
    throw wrongArgument('init: checks must be true or false', checks);
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0))
    throw wrongArgument('init: threads must be a whole number from 1', threads);
  if (backend !== 'cpu')
    try {
      return await openWebGpu(options);
    } catch (error) {
      if (backend === 'webgpu' || (error as GridloomError).code !== 'unavailable') throw error;
    }
  if (checks) return (await import('./on-checker.js')).openChecker();
  return (await import('./on-wasm.js')).openWasm(options.tuning, threads);
}

async function openWebGpu(options: InitOptions): Promise<Gpu> {
  const { device: adopted, features = {}, tuning } = options;
  if (adopted !== undefined && !adopted?.queue)
    throw wrongArgument('init: device must be a GPUDevice', adopted);
  if (options.adapter !== undefined && !options.adapter?.requestDevice)
    throw wrongArgument('init: adapter must be a GPUAdapter', options.adapter);

  let hasDevice = !!adopted;
  const load = async () => {
    const engine = await loadCoreEngine();
    if (!hasDevice) engine.wasm.warmUp();
    return engine;
  };
  const open = async () => {
    const adapter = options.adapter ?? (adopted ? undefined : await requestAdapter());
    const device = adopted ?? (await requestDevice(adapter as GPUAdapter));
    hasDevice = true;
    const info: Partial<GPUAdapterInfo> = adapter?.info ?? device.adapterInfo ?? {};
    return { device, info, abilities: await abilitiesOf(device, info, features) };
  };
  const [{ device, info, abilities }, engine] = await Promise.all([open(), load()]);
  const context = new Context(engine, new WebGpu(engine, device, !adopted, abilities));
  // The fastest candidate depends on the features in use too.
  const inUse = FEATURES.filter((name) => abilities.features[name]);
  const adapterName = [info.vendor, info.architecture, info.device, info.description, ...inUse]
    .filter(Boolean)
    .join(', ');
  return new Gpu(context, device, abilities.features, new Tuning(context, adapterName, tuning));
}
