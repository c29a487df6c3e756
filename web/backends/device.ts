// Getting a GPUDevice, and finding out what it can do.
import { FEATURES } from '../../build/wasm/bindings/constants.mjs';
import { GridloomError } from '../base/error.js';
import { f16, f32 } from '../base/types.js';

/** What a device may lack. Kernels do the same without these, through emulation. */
export interface Features {
  readonly subgroups: boolean;
  /** Arithmetic and stores on halves. */
  readonly f16: boolean;
  /** The device's own `g.dot4I8` and `g.dot4U8`. */
  readonly packedDot: boolean;
  /** The device's own cooperative matrices. */
  readonly matrices: boolean;
}

/** @internal For the engine. A feature that is not named is on. */
export function featuresCode(features: Partial<Features>): number {
  return FEATURES.reduce((code, name, bit) => code | (+(features[name] !== false) << bit), 0);
}

/** @internal */
export interface Abilities {
  readonly features: Features;
  /** For each, the codes of the operands' type and the result's, and then m, n and k. */
  readonly matrices: number[][];
  readonly maxSubgroupSize: number;
  /** Chromium's driver for when there is no GPU. */
  readonly isSwiftShader: boolean;
}

// Subgroup matrices are a draft, which only Dawn has.
const MATRICES = 'chromium-experimental-subgroup-matrix' as GPUFeatureName;

interface AdapterInfo {
  readonly architecture?: string;
  readonly subgroupMaxSize?: number;
  readonly subgroupMatrixConfigs?: Iterable<
    Record<'componentType' | 'resultComponentType', string> & Record<'M' | 'N' | 'K', number>
  >;
}

const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxUniformBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupSizeZ',
  'maxTextureDimension2D',
] as const;

/** Compatibility mode, which has lower limits, reaches OpenGL ES and Direct3D 11. */
async function findAdapter(gpu: GPU): Promise<GPUAdapter | null> {
  const core = { powerPreference: 'high-performance' } as const;
  const compatible = { ...core, featureLevel: 'compatibility' };
  return (await gpu.requestAdapter(core)) ?? gpu.requestAdapter(compatible);
}

export async function requestAdapter(): Promise<GPUAdapter> {
  const cure =
    "Use a browser with WebGPU on https or localhost; in Node, pass init({ device }) from the 'webgpu' package. init({ backend: 'auto' }) falls back to the CPU.";
  const gpu = globalThis.navigator?.gpu as GPU | undefined;
  if (!gpu) throw new GridloomError('unavailable', `There is no WebGPU here. ${cure}`);
  const adapter = await findAdapter(gpu);
  if (!adapter) {
    throw new GridloomError(
      'unavailable',
      "WebGPU found no adapter. Turn on the browser's hardware acceleration, or update the GPU driver.",
    );
  }
  return adapter;
}

/** A device with the adapter's own limits. A plain request would get the far lower defaults. */
export function requestDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  const useful: GPUFeatureName[] = ['subgroups', 'shader-f16', 'timestamp-query', MATRICES];
  return adapter
    .requestDevice({
      requiredFeatures: useful.filter((name) => adapter.features.has(name)),
      requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
    })
    .catch((cause: Error) => {
      throw new GridloomError(
        'unavailable',
        `WebGPU gave no device (${cause.message}). Reload the page.`,
        { cause },
      );
    });
}

/** A device does not list the features of its shading language, so a shader has to ask for them. */
async function compiles(device: GPUDevice, code: string): Promise<boolean> {
  device.pushErrorScope('validation');
  device.createShaderModule({ code });
  return !(await device.popErrorScope());
}

/** @internal */
export async function abilitiesOf(
  device: GPUDevice,
  info: AdapterInfo | undefined,
  wanted: Partial<Features>,
): Promise<Abilities> {
  const has = (name: keyof Features, feature: GPUFeatureName) =>
    wanted[name] !== false && device.features.has(feature);
  const [subgroups, packedDot] = await Promise.all([
    // Subgroups are only of use if a thread can tell which one it is in.
    has('subgroups', 'subgroups') && compiles(device, 'enable subgroups; requires subgroup_id;'),
    wanted.packedDot !== false && compiles(device, 'requires packed_4x8_integer_dot_product;'),
  ]);
  const halves = has('f16', 'shader-f16');
  const codes: Record<string, number> = { f32: f32.code, f16: halves ? f16.code : 0 };
  const matrices = [
    ...((subgroups && has('matrices', MATRICES) && info?.subgroupMatrixConfigs) || []),
  ]
    .map((it) => [
      codes[it.componentType] ?? 0,
      codes[it.resultComponentType] ?? 0,
      it.M,
      it.N,
      it.K,
    ])
    .filter((shape) => shape.every((value, i) => (i < 2 ? value : [8, 16, 32].includes(value))));
  return {
    features: { subgroups, f16: halves, packedDot, matrices: matrices.length > 0 },
    matrices,
    maxSubgroupSize: info?.subgroupMaxSize ?? 128,
    isSwiftShader: info?.architecture === 'swiftshader',
  };
}
