// Carries out what C++ asks of a device (see bindings/web_device.cpp), with kernels that are WebAssembly.
import {
  INDIRECT_OFFSET,
  LAUNCH_BYTES,
  TRAP_BYTES,
} from '../../../build/wasm/bindings/constants.mjs';
import { GridloomError } from '../../base/error.js';
import type { Engine } from '../../engine/engine.js';
import { destroyed } from '../backend.js';
import { Cpu } from '../cpu.js';
import { Crew } from './crew.js';
import { Heap } from './heap.js';
import { Jobs } from './jobs.js';
import { Pipeline, Workplace } from './pipeline.js';

/** A launch yields the milliseconds of its slices. */
type Command = () => Iterable<number> | undefined;

export class Wasm extends Cpu {
  readonly #workplace: Workplace;
  readonly #heap: Heap;
  readonly #jobs = new Jobs();
  /**
   * By handle: a buffer's address, a bind group's addresses, a pipeline, or the error of one that
   * could not be made. The first is the buffer of launch words.
   */
  readonly #objects: unknown[];
  readonly #freeHandles: number[] = [];
  /** Where the launch that is running has the addresses of its arrays. */
  readonly #arrays: number;
  #reported: Promise<void> = Promise.resolve();

  // The open batch.
  #commands: Command[] = [];
  #failure: GridloomError | undefined;
  #isTimed = false;

  constructor(engine: Engine, threads: number) {
    super(engine);
    const heap = new Heap(threads > 1);
    this.#heap = heap;
    this.#workplace = new Workplace(heap, threads > 1 ? new Crew(heap.memory, threads) : undefined);
    this.#objects = [heap.allocate(LAUNCH_BYTES)];
    this.#arrays = heap.allocate(LAUNCH_BYTES);
  }

  // Called by C++

  createBuffer(bytes: number): number {
    let address = this.#heap.allocate(bytes);
    if (!address) {
      // Buffers are freed in their turn.
      this.catchUp();
      address = this.#heap.allocate(bytes);
    }
    const cure = 'Dispose of arrays that are no longer needed.';
    return this.#addAndReport(
      address ||
        new GridloomError('out-of-memory', `The CPU has no room for ${bytes} more bytes. ${cure}`),
    );
  }

  createLayout(): number {
    return this.#add(null);
  }

  createPipeline(_: number, code: number, bytes: number, name: number, nameBytes: number): number {
    const label = this.engine.text(name, nameBytes);
    try {
      const module = new Uint8Array(this.engine.memory, code >>> 0, bytes);
      return this.#addAndReport(new Pipeline(label, module, this.#workplace));
    } catch (cause) {
      const message = `The WebAssembly of '${label}' did not compile: ${cause}`;
      return this.#addAndReport(new GridloomError('rejected', message));
    }
  }

  createBindGroup(_: number, buffers: number, count: number): number {
    const all = Array.from(this.engine.words(buffers, count), (handle) => this.#objects[handle]);
    return this.#add(all.find((it) => it instanceof GridloomError) ?? all);
  }

  release(handle: number): void {
    const object = this.#objects[handle];
    if (typeof object === 'number') this.#jobs.inTurn(() => this.#heap.free(object));
    this.#objects[handle] = undefined;
    this.#freeHandles.push(handle);
  }

  dispatch(
    pipelineHandle: number,
    groupHandle: number,
    offset: number,
    x: number,
    y: number,
    z: number,
    indirect: number,
  ): void {
    const pipeline = this.#use<Pipeline>(pipelineHandle);
    const addresses = this.#use<number[]>(groupHandle);
    const words = this.#use<number>(0) + offset;
    const sizes = indirect && (this.#use<number>(indirect) + INDIRECT_OFFSET) / 4;
    this.#commands.push(() => {
      const memory = this.#heap.words;
      memory.set(addresses, this.#arrays / 4);
      if (sizes) [x = 0, y = 0, z = 0] = memory.subarray(sizes, sizes + 3);
      return pipeline.launch([words, this.#arrays, x, y], x * y * z);
    });
  }

  clear(buffer: number, offset: number, bytes: number): void {
    const start = this.#use<number>(buffer) + offset;
    this.#commands.push(() => void this.#heap.bytes.fill(0, start, start + bytes));
  }

  copy(from: number, fromOffset: number, to: number, toOffset: number, bytes: number): void {
    const [start, target] = [
      this.#use<number>(from) + fromOffset,
      this.#use<number>(to) + toOffset,
    ];
    this.#commands.push(() => void this.#heap.bytes.copyWithin(target, start, start + bytes));
  }

  timeBatch(): void {
    this.#isTimed = true;
  }

  submit(batch: number, words: number, count: number, trap: number): void {
    const own = this.engine.words(words, count).slice();
    const trapAddress = trap && this.#use<number>(trap);
    const [commands, failure, isTimed] = [this.#commands, this.#failure, this.#isTimed];
    [this.#commands, this.#failure, this.#isTimed] = [[], undefined, false];
    const { wasm } = this.engine;
    const ran = new Promise<() => void>((report) => {
      const job = function* (this: Wasm): Generator<number> {
        const start = performance.now();
        const error = failure ?? (yield* this.#run(own, commands));
        const end = performance.now();
        const traps = trapAddress && !failure ? this.#takeTraps(trapAddress) : [];
        report(() => {
          if (error) return wasm.batchFailed(batch, error.code, error.message);
          if (isTimed) wasm._batchTimed(batch, start, end);
          for (const it of traps) wasm._trapped(batch, ...it);
          wasm._batchSucceeded(batch);
        });
      };
      this.#jobs.add(job.call(this), own.byteLength);
    });
    this.#inOrder(async () => (await ran)());
  }

  catchUp(): void {
    this.#jobs.catchUp();
  }

  // Called by the facade

  protected view(buffer: number, bytes: number): Uint8Array {
    this.catchUp();
    const address = this.#objects[buffer];
    if (address instanceof GridloomError) throw address;
    return this.#heap.bytes.subarray(address as number, (address as number) + bytes);
  }

  write(buffer: number, offset: number, data: ArrayBufferView<ArrayBuffer>): void {
    const address = this.#objects[buffer];
    if (typeof address !== 'number') return;
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    // The caller may change its data.
    const kept = this.#jobs.isIdle ? bytes : bytes.slice();
    this.#jobs.inTurn(() => this.#heap.bytes.set(kept, address + offset), kept.length);
  }

  async read(buffer: number, bytes: number): Promise<ArrayBuffer> {
    const address = bytes ? this.#objects[buffer] : 0;
    await this.idle();
    if (address instanceof GridloomError) throw address;
    return this.#heap.bytes.slice(address as number, (address as number) + bytes).buffer;
  }

  reported(): Promise<void> {
    return this.#reported;
  }

  async idle(): Promise<void> {
    await this.#reported;
    if (this.isDestroyed) throw destroyed();
  }

  override destroy(): void {
    super.destroy();
    this.catchUp();
    this.#workplace.crew?.dismiss();
  }

  *#run(words: Uint32Array, commands: Command[]): Generator<number, GridloomError | undefined> {
    this.#heap.words.set(words, (this.#objects[0] as number) / 4);
    try {
      for (const command of this.isDestroyed ? [] : commands)
        for (const ms of command() ?? []) {
          yield ms;
          if (this.isDestroyed) return undefined;
        }
    } catch (error) {
      if (error instanceof GridloomError) return error;
      const cause = 'If it is `unchecked`, it may have used an index that is out of range.';
      return new GridloomError('rejected', `A kernel stopped with ${error}. ${cause}`);
    }
    return undefined;
  }

  #takeTraps(address: number): [word: number, value: number][] {
    const words = this.#heap.words.subarray(address / 4, (address + TRAP_BYTES) / 4);
    const traps: [number, number][] = [];
    words.forEach((value, word) => void (value && traps.push([word, value])));
    words.fill(0);
    return traps;
  }

  /** If it could not be made, the open batch fails. */
  #use<T>(handle: number): T {
    const object = this.#objects[handle];
    if (object instanceof GridloomError) this.#failure ??= object;
    return object as T;
  }

  #add(object: unknown): number {
    const handle = this.#freeHandles.pop() ?? this.#objects.length;
    this.#objects[handle] = object;
    return handle;
  }

  #addAndReport(object: unknown): number {
    const handle = this.#add(object);
    this.#inOrder(() => {
      // The handle may belong to another object by now.
      if (this.#objects[handle] === object)
        this.reportResource(handle, object instanceof GridloomError ? object : undefined);
    });
    return handle;
  }

  #inOrder(report: () => void | Promise<void>): void {
    this.#reported = this.#reported.then(report);
  }
}
