// A kernel as a WebAssembly instance. It runs a launch in slices of a few milliseconds, which lets the
// page paint, and the browser swap in its optimised code.
import { GridloomError } from '../../base/error.js';
import type { Crew, Exports, Place } from './crew.js';
import type { Heap } from './heap.js';

const SLICE_MS = 4;
/** A page's clock is too coarse for less, and a worker takes about as long to join in. */
const SHORT_MS = 0.25;

let pipelines = 0;

/** What all launches use, one after the other. */
export class Workplace {
  readonly heap: Heap;
  readonly crew: Crew | undefined;
  #scratch = 0;
  #scratchBytes = 0;

  constructor(heap: Heap, crew: Crew | undefined) {
    this.heap = heap;
    this.crew = crew;
  }

  /** The address of so many bytes for each thread. */
  scratchFor(bytes: number): number {
    if (this.#scratch && bytes <= this.#scratchBytes) return this.#scratch;
    this.heap.free(this.#scratch);
    this.#scratchBytes = bytes;
    this.#scratch = this.heap.allocate(bytes * (this.crew?.threads ?? 1));
    if (this.#scratch) return this.#scratch;
    throw new GridloomError('out-of-memory', `No room for the ${bytes} bytes of a workgroup.`);
  }
}

export class Pipeline {
  readonly name: string;
  readonly #id = pipelines++;
  readonly #module: WebAssembly.Module;
  readonly #run: Exports['run'];
  readonly #scratchBytes: number;
  readonly #workplace: Workplace;
  readonly #crew: Crew | undefined;
  /** On one thread. Until a slice has taken long enough to measure, it is a lower bound. */
  #groupsPerMs = 1 / SLICE_MS;
  #isMeasured = false;

  constructor(name: string, code: Uint8Array<ArrayBuffer>, workplace: Workplace) {
    this.name = name;
    this.#module = new WebAssembly.Module(code);
    const imports = { kernel: { memory: workplace.heap.memory } };
    const exports = new WebAssembly.Instance(this.#module, imports).exports as Exports;
    this.#run = exports.run;
    // In whole cache lines.
    this.#scratchBytes = 64 * Math.ceil(exports.scratchBytes.value / 64);
    this.#workplace = workplace;
    this.#crew = exports.isSerial.value ? undefined : workplace.crew;
  }

  /** Yields the milliseconds of each slice. */
  *launch(place: Place, groups: number): Generator<number> {
    const scratchBytes = this.#scratchBytes;
    const scratch = this.#workplace.scratchFor(scratchBytes);
    for (let first = 0; first < groups; ) {
      const isLong = this.#isMeasured && groups - first > 1.5 * SHORT_MS * this.#groupsPerMs;
      const crew = isLong && groups - first > 1 ? this.#crew : undefined;
      const threads = crew?.threads ?? 1;
      const end = Math.min(groups, first + threads * Math.ceil(SLICE_MS * this.#groupsPerMs));
      const start = performance.now();
      if (crew) {
        const [id, module] = [this.#id, this.#module];
        crew.run({ id, module, place, scratch, scratchBytes, first, end }, this.#run);
      } else {
        this.#run(...place, scratch, first, end);
      }
      const ms = performance.now() - start;
      this.#note(end - first, ms * Math.min(threads, end - first));
      first = end;
      yield ms;
    }
  }

  #note(groups: number, ms: number): void {
    this.#isMeasured ||= ms >= SHORT_MS;
    this.#groupsPerMs =
      ms >= SHORT_MS ? groups / ms : Math.max(this.#groupsPerMs, groups / SHORT_MS);
  }
}
