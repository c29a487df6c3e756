// Getting a GPUDevice, and finding out what it can do.
import { GridloomError } from './error.js';

const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupSizeZ',
] as const;

/** A device with the adapter's own limits. A plain request would get the far lower defaults. */
export async function requestDevice(wantsSubgroups: boolean): Promise<GPUDevice> {
  const cure =
    "Use a browser with WebGPU on https or localhost; in Node, pass init({ device }) from the 'webgpu' package.";
  const gpu = globalThis.navigator?.gpu as GPU | undefined;
  if (!gpu) throw new GridloomError('unavailable', `There is no WebGPU here. ${cure}`);
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw new GridloomError(
      'unavailable',
      "WebGPU found no adapter. Turn on the browser's hardware acceleration, or update the GPU driver.",
    );
  }
  return adapter
    .requestDevice({
      requiredFeatures: wantsSubgroups && adapter.features.has('subgroups') ? ['subgroups'] : [],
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

/**
 * Subgroups are only of use if a thread can tell which one it is in. That is a feature of the
 * language, which a device does not list, so a shader has to ask for it.
 */
export async function canUseSubgroups(device: GPUDevice): Promise<boolean> {
  if (!device.features.has('subgroups')) return false;
  device.pushErrorScope('validation');
  device.createShaderModule({ code: 'enable subgroups; requires subgroup_id;' });
  return !(await device.popErrorScope());
}
