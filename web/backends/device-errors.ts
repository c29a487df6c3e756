// WebGPU's late errors, as GridloomErrors.
import { GridloomError } from '../base/error.js';

export type Outcome = Promise<GridloomError | undefined>;

export function lost(reason: string): GridloomError {
  return new GridloomError(
    'device-lost',
    `The GPU device was lost (${reason}). Call init() again, and make the arrays anew.`,
  );
}

function rejected(what: string, reason: string): GridloomError {
  const cure = 'Unless the reason lies in WGSL or a buffer of your own, please report this.';
  return new GridloomError(
    'rejected',
    `The device rejected ${what}, so its results are missing. ${cure}\n${reason}`,
  );
}

function outOfMemory(what: string, reason: string): GridloomError {
  return new GridloomError(
    'out-of-memory',
    `The device has no memory for ${what}. Dispose of arrays that are no longer needed.\n${reason}`,
  );
}

/**
 * Opens error scopes, and gives a function that closes them and says what went wrong with `what`.
 * Each costs a round trip, so any work may be invalid but only some can fail in an `other` way.
 */
export function watch(device: GPUDevice, what: string, other?: GPUErrorFilter): () => Outcome {
  device.pushErrorScope('validation');
  if (other) device.pushErrorScope(other);
  return async () => {
    try {
      const [failure, invalid] = await Promise.all([
        other && device.popErrorScope(),
        device.popErrorScope(),
      ]);
      if (failure && other === 'out-of-memory') return outOfMemory(what, failure.message);
      const error = failure ?? invalid;
      return error ? rejected(what, error.message) : undefined;
    } catch (cause) {
      return lost((cause as Error).message);
    }
  };
}
