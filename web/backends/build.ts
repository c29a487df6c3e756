// A pipeline that is being built in the background, beside others.
import type { GridloomError } from '../base/error.js';
import { type Outcome, watch } from './device-errors.js';

export class Build {
  /** Settles when `finish` no longer has to wait for the driver. */
  readonly ready: Promise<void>;
  isReady = false;
  /** What the device says of the pipeline, once it is finished. */
  readonly outcome: Outcome;
  /** Whether some work waits for it. */
  isAwaited = false;
  readonly #device: GPUDevice;
  readonly #descriptor: GPUComputePipelineDescriptor;
  readonly #what: string;
  #pipeline: GPUComputePipeline | undefined;
  #conclude!: (outcome: Outcome | GridloomError | undefined) => void;

  constructor(device: GPUDevice, label: string, code: string, layout: GPUPipelineLayout) {
    this.#device = device;
    this.#what = `the shader of '${label}'`;
    const close = watch(device, this.#what, 'internal');
    const module = device.createShaderModule({ label, code });
    const parsed = close();
    const built = new Promise<GridloomError | undefined>((resolve) => {
      this.#conclude = resolve;
    });
    this.outcome = built.then(async (error) => (await parsed) ?? error);
    this.#descriptor = { label, layout, compute: { module } };
    this.ready = this.#build();
  }

  /** Gives the pipeline at once. If the device rejects it, that is an invalid one. */
  finish(): GPUComputePipeline {
    if (!this.#pipeline) {
      const close = watch(this.#device, this.#what, 'internal');
      this.#pipeline = this.#device.createComputePipeline(this.#descriptor);
      this.#conclude(close());
    }
    return this.#pipeline;
  }

  async #build(): Promise<void> {
    try {
      const pipeline = await this.#device.createComputePipelineAsync(this.#descriptor);
      this.#pipeline ??= pipeline;
      this.#conclude(undefined);
    } catch {
      // Work that waits needs an invalid pipeline to fail with, and making one gives the reason.
      this.finish();
    }
    this.isReady = true;
  }
}
