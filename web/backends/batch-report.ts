// What a batch leaves to be read besides its arrays: when it ran, and which of its launches trapped.
import { TRAP_BYTES } from '../../build/wasm/bindings/constants.mjs';
import { COPY_DST, COPY_SRC, MAP_READ, QUERY_RESOLVE } from './usages.js';

export interface BatchReport {
  /** In milliseconds. */
  readonly times?: readonly [begin: number, end: number];
  /** The words of the trap buffer that it set. */
  readonly traps?: readonly (readonly [word: number, value: number])[];
}

/** Making a buffer that can be mapped takes longer than a large product, and many batches may be under way. */
const MAX_IDLE = 256;

export class BatchReporter {
  readonly #device: GPUDevice;
  #queries: { readonly querySet: GPUQuerySet; readonly resolved: GPUBuffer } | undefined;
  #origin: bigint | undefined;
  #lastEnd = 0;
  readonly #idleStaging: GPUBuffer[] = [];
  /** For the open batch. */
  isTimed = false;
  #hasBegun = false;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** For each pass of the batch. The first writes the begin, and the last one's end is what stays. */
  passDescriptor(): GPUComputePassDescriptor | undefined {
    const device = this.#device;
    if (!this.isTimed || !device.features.has('timestamp-query')) return undefined;
    this.#queries ??= {
      querySet: device.createQuerySet({ type: 'timestamp', count: 2 }),
      resolved: device.createBuffer({ size: 16, usage: QUERY_RESOLVE | COPY_SRC }),
    };
    const begin = this.#hasBegun ? {} : { beginningOfPassWriteIndex: 0 };
    this.#hasBegun = true;
    return {
      timestampWrites: { querySet: this.#queries.querySet, ...begin, endOfPassWriteIndex: 1 },
    };
  }

  /** Ends the batch's commands. Call the result once they are submitted. */
  close(
    encoder: GPUCommandEncoder,
    trap: GPUBuffer | undefined,
  ): (() => Promise<BatchReport>) | undefined {
    const queries = this.#hasBegun ? this.#queries : undefined;
    const usesClock = this.isTimed && !queries;
    if (!this.isTimed && !trap) return undefined;
    this.isTimed = this.#hasBegun = false;

    const staging =
      this.#idleStaging.pop() ??
      this.#device.createBuffer({ size: 16 + TRAP_BYTES, usage: MAP_READ | COPY_DST });
    // Mapping waits only for the work that uses the buffer.
    if (usesClock) encoder.clearBuffer(staging);
    if (queries) {
      encoder.resolveQuerySet(queries.querySet, 0, 2, queries.resolved, 0);
      encoder.copyBufferToBuffer(queries.resolved, 0, staging, 0, 16);
    }
    if (trap) {
      encoder.copyBufferToBuffer(trap, 0, staging, 16, TRAP_BYTES);
      encoder.clearBuffer(trap);
    }
    return async () => {
      const submitted = performance.now();
      await staging.mapAsync(MAP_READ);
      const bytes = staging.getMappedRange();
      const [begin = 0n, end = 0n] = new BigInt64Array(bytes, 0, 2);
      const traps: [number, number][] = [];
      if (trap)
        new Uint32Array(bytes, 16).forEach(
          (value, word) => void (value && traps.push([word, value])),
        );
      staging.unmap();
      if (this.#idleStaging.length < MAX_IDLE) this.#idleStaging.push(staging);
      else staging.destroy();
      if (usesClock) {
        const started = Math.max(submitted, this.#lastEnd);
        this.#lastEnd = performance.now();
        return { times: [started, this.#lastEnd], traps };
      }
      if (!queries) return { traps };
      // From the device's own origin, a double would lose the nanoseconds.
      this.#origin ??= begin;
      const origin = this.#origin;
      return { times: [Number(begin - origin) / 1e6, Number(end - origin) / 1e6], traps };
    };
  }

  destroy(): void {
    for (const staging of this.#idleStaging) staging.destroy();
    this.#queries?.querySet.destroy();
    this.#queries?.resolved.destroy();
  }
}
