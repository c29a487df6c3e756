import { GpuArray, passShape, type Shape } from '../arrays/array.js';
import { Context } from '../arrays/context.js';
import type { Backend } from '../backends/backend.js';
import type { Canvas, Image } from '../backends/canvas.js';
import type { Features } from '../backends/device.js';
import { COPY_DST, COPY_SRC, STORAGE } from '../backends/usages.js';
import { WebGpu } from '../backends/webgpu.js';
import { checkNoMore, checkOptions, GridloomError, wrongArgument } from '../base/error.js';
import type { Finding } from '../base/findings.js';
import { checkType, type ElementType } from '../base/types.js';
import type { OutOption } from '../calls/call.js';
import {
  type Bytes,
  bytesIn,
  type DataOf,
  defaultTypeOf,
  lengthOf,
  lengthOfBytes,
  type Nested,
  shapeOf,
  type TypeOfData,
  unnest,
} from '../engine/data.js';
import type { Engine } from '../engine/engine.js';
import { Kernel, type KernelArguments, type Signature } from '../kernels/kernel.js';
import { Launcher, type LaunchSize } from '../kernels/launch.js';
import { type DrawOptions, draw, fromImage, type Pixel } from './images.js';
import { type Profile, profile } from './profile.js';
import { checkInputs, Recording, type RecordingInputs, recordAsItRuns } from './recording.js';
import { type TuneOptions, Tuning } from './tuning.js';
import type { TuningCache } from './tuning-store.js';

/** In a list, or by name. The first is the default. */
type Candidates<C> = readonly C[] | Readonly<Record<string, C>>;
type RunArguments<S extends Signature> = [args: KernelArguments<S>, size?: LaunchSize];

/** A device. Its work runs in the order of the calls. */
export class Gpu {
  readonly backend: 'webgpu' | 'cpu';
  /** Undefined on the CPU. */
  readonly device: GPUDevice | undefined;
  /** What is in use. */
  readonly features: Features;
  readonly #context: Context;
  readonly #launcher: Launcher;
  readonly #tuning: Tuning;

  /** @internal */
  constructor(context: Context, device: GPUDevice | undefined, features: Features, tuning: Tuning) {
    this.#tuning = tuning;
    this.backend = device ? 'webgpu' : 'cpu';
    this.device = device;
    this.features = features;
    this.#context = context;
    this.#launcher = new Launcher(context);
    this.seed(Math.random());
  }

  /** @internal */
  static contextOf(gpu: unknown, owner: string): Context {
    if (gpu instanceof Gpu) return gpu.#context;
    throw wrongArgument(`${owner} needs the result of init() first`, gpu);
  }

  /**
   * Uploads data, which is flat or nested lists, or the bytes of `type`. Unless it is given, the type
   * follows the data's, with f32 for a list of numbers.
   */
  array<T extends ElementType>(
    data: NoInfer<Nested<DataOf<T>>> | Bytes,
    options: { readonly type: T; readonly shape?: Shape },
  ): GpuArray<T>;
  array<D extends Nested<ArrayLike<number> | ArrayLike<bigint> | ArrayLike<boolean>>>(
    data: D,
    options?: { readonly shape?: Shape },
  ): GpuArray<TypeOfData<D>>;
  array(
    data: unknown,
    options: { type?: ElementType; shape?: Shape } = {},
    ...extra: []
  ): GpuArray {
    checkNoMore('gpu.array', extra);
    checkOptions('gpu.array', options, ['type', 'shape']);
    const bytes = bytesIn(data);
    if (bytes && options.type === undefined)
      throw new GridloomError(
        'argument',
        'gpu.array: bytes could be of any type. Pass { type }, such as u8.',
      );
    const [items, sizes] = unnest(bytes ?? data);
    const type = checkType('gpu.array', options.type ?? defaultTypeOf(items));
    const nested = sizes.length > 1 ? shapeOf(sizes, type) : undefined;
    const length = bytes ? lengthOfBytes(this.#context.engine, bytes, type) : lengthOf(items, type);
    const array = this.#allocate(type, options.shape ?? nested ?? length, false);
    try {
      if (length !== array.length) {
        const [each, unit] = bytes
          ? [this.#context.engine.bytesOf(type), 'bytes']
          : [type.lanes, 'numbers'];
        throw wrongArgument(
          `gpu.array: the shape [${array.shape.join(', ')}] needs ${array.length * each} ${unit}`,
          items.length,
        );
      }
      array.write((bytes ? data : items) as DataOf<ElementType>);
      return array;
    } catch (error) {
      array.dispose();
      throw error;
    }
  }

  zeros<T extends ElementType>(type: T, shape: Shape, ...extra: []): GpuArray<T> {
    checkNoMore('gpu.zeros', extra);
    return this.#allocate(checkType('gpu.zeros', type), shape, true);
  }

  /** An array over a STORAGE buffer of this device, which stays yours to destroy. */
  wrap<T extends ElementType>(buffer: GPUBuffer, type: T, shape: Shape, ...extra: []): GpuArray<T> {
    checkNoMore('gpu.wrap', extra);
    const context = this.#context;
    const { engine, backend } = context;
    context.checkAlive();
    if (!(backend instanceof WebGpu))
      throw new GridloomError(
        'unavailable',
        'The CPU cannot use a GPUBuffer. Read it, and upload that.',
      );
    if (!(buffer?.usage & STORAGE))
      throw wrongArgument('gpu.wrap needs a GPUBuffer that was made with STORAGE usage', buffer);
    if (buffer.mapState !== 'unmapped')
      throw new GridloomError('argument', 'gpu.wrap: the buffer is mapped. Call unmap() first.');
    const code = engine.codeOf(checkType('gpu.wrap', type));
    const rank = passShape(context, shape);
    const copies = (buffer.usage & (COPY_SRC | COPY_DST)) / COPY_SRC;
    return new GpuArray(
      context,
      type,
      engine.wasm._wrap(backend.handleOf(buffer), backend.capacityOf(buffer), copies, code, rank),
    );
  }

  /** The pixels of an image, a canvas or a video's frame, as RGBA in [height, width]. */
  fromImage(image: Image, options: OutOption<Pixel> = {}, ...extra: []): GpuArray<Pixel> {
    checkNoMore('gpu.fromImage', extra);
    this.#context.checkAlive();
    return fromImage(this.#context, image, options);
  }

  /** Shows [height, width] pixels of 1 to 4 channels. A canvas takes their size, and a texture has to have it. */
  draw(
    array: GpuArray,
    target: Canvas | GPUTexture,
    options: DrawOptions = {},
    ...extra: []
  ): void {
    checkNoMore('gpu.draw', extra);
    draw(this.#context, array, target, options);
  }

  /** Queues a launch. With no size, it has a thread for each element of the array that it stores to. */
  run<S extends Signature>(
    kernel: Kernel<S>,
    args: NoInfer<KernelArguments<S>>,
    size?: LaunchSize,
    ...extra: []
  ): void {
    checkNoMore('gpu.run', extra);
    this.#launcher.run(kernel, args, size);
  }

  /**
   * Plans the work of `body` as a whole, and runs none of it. `body` gets stand-ins for `inputs`, which
   * each replay may replace. The arrays that it makes and does not return are disposed of.
   */
  record<R, I extends RecordingInputs<I> = Record<never, never>>(
    body: (inputs: I) => R,
    inputs: I = {} as I,
    ...extra: []
  ): Recording<R, I> {
    checkNoMore('gpu.record', extra);
    checkInputs(inputs);
    return new Recording(this.#context, body, inputs);
  }

  /** Compiles in the background what a launch, a function's launches or a recording will need. */
  prepare<S extends Signature>(
    kernel: Kernel<S>,
    args?: NoInfer<KernelArguments<S>>,
    size?: LaunchSize,
  ): Promise<void>;
  prepare(work: Recording | (() => unknown)): Promise<void>;
  async prepare(
    work: Kernel | Recording | (() => unknown),
    args?: KernelArguments<Signature>,
    size?: LaunchSize,
    ...extra: []
  ): Promise<void> {
    checkNoMore('gpu.prepare', extra);
    const context = this.#context;
    const { engine, backend } = context;
    context.checkAlive();
    const { wasm } = engine;
    let build: number;
    if (work instanceof Recording) {
      build = wasm.buildRecording(work.handleIn(context));
    } else if (typeof work === 'function' || args !== undefined) {
      const body = typeof work === 'function' ? work : () => this.run(work, args ?? {}, size);
      const recording = recordAsItRuns(context, body);
      build = wasm.buildRecording(recording);
      context.releaseRecording(recording);
    } else {
      const axes = Math.min([size?.threads ?? size?.groups ?? size?.shape].flat().length, 3);
      build = wasm.buildKernel(this.#launcher.handleOf(work), axes);
    }
    engine.check(build);
    await backend.built();
    await backend.reported();
    context.checkAlive();
    engine.check(wasm.endBuild(build));
  }

  /**
   * Gives a function that calls the fastest of several that do the same. Until a search in the
   * background has found that one for arrays of such shapes, it calls the first.
   */
  tune<S extends Signature>(
    name: string,
    candidates: Candidates<Kernel<S>>,
    options?: TuneOptions<RunArguments<S>>,
  ): (...args: RunArguments<S>) => void;
  tune<A extends unknown[], R>(
    name: string,
    candidates: Candidates<(...args: A) => R>,
    options?: TuneOptions<A>,
  ): (...args: A) => R;
  tune(
    name: string,
    candidates: object,
    options: TuneOptions<RunArguments<Signature>> = {},
    ...extra: []
  ): (...args: RunArguments<Signature>) => unknown {
    checkNoMore('gpu.tune', extra);
    if (typeof name !== 'string')
      throw wrongArgument('gpu.tune needs a name to keep its choices under', name);
    checkOptions('gpu.tune', options, ['key']);
    const runs = Object.entries(candidates ?? {}).map(([label, work]: [string, unknown]) => {
      if (work instanceof Kernel)
        return [label, (...args: RunArguments<Signature>) => this.run(work, ...args)] as const;
      if (typeof work === 'function')
        return [label, work as (...args: unknown[]) => unknown] as const;
      throw wrongArgument(`gpu.tune: candidate '${label}' must be a kernel or a function`, work);
    });
    return this.#tuning.tuned(name, runs, options);
  }

  /** Waits until the stored choices are loaded, and every search that has begun is over. */
  tuned(): Promise<void> {
    return this.#tuning.finish();
  }

  /** All that tuning has found, as plain data for JSON and for `init({ tuning })`. */
  exportTuning(): TuningCache {
    return this.#tuning.export();
  }

  /** Runs `body`, which may be async, and times each kernel that is launched until it ends. */
  profile<R>(body: () => R, ...extra: []): Promise<Profile<Awaited<R>>> {
    checkNoMore('gpu.profile', extra);
    return profile(this.#context, body, !!this.device?.features.has('timestamp-query'));
  }

  /** Disposes of the arrays made while `body` runs, except those that it returns, however nested. */
  scope<R>(body: () => R, ...extra: []): R {
    checkNoMore('gpu.scope', extra);
    return this.#context.inScope(body);
  }

  /** Makes `Math.random()` in kernels repeatable: the same seed and launches give the same numbers. */
  seed(seed: number, ...extra: []): void {
    checkNoMore('gpu.seed', extra);
    if (!Number.isFinite(seed)) throw wrongArgument('gpu.seed needs a number', seed);
    this.#context.checkAlive();
    if (this.#context.inputs)
      throw new GridloomError(
        'argument',
        'gpu.seed cannot be recorded. Call it before the replay.',
      );
    this.#context.engine.wasm._seed(seed + 0);
  }

  /** Waits for all queued work. It rejects if the device has refused any since the last call. */
  sync(): Promise<void> {
    return this.#context.sync();
  }

  /** On the CPU, waits for all queued work, and lists what the checker has seen since the last call. */
  async findings(): Promise<Finding[]> {
    const { takeFindings } = this.#context.backend;
    if (!takeFindings)
      throw new GridloomError(
        'unavailable',
        "Only the checker has findings. Call init({ backend: 'cpu' }), with its checks on.",
      );
    await this.#context.drain();
    return takeFindings();
  }

  /** The bytes that arrays hold, and those kept for reuse. */
  memory(): { liveBytes: number; pooledBytes: number } {
    this.#context.checkAlive();
    const { wasm } = this.#context.engine;
    return { liveBytes: wasm.liveBytes(), pooledBytes: wasm.pooledBytes() };
  }

  /** Frees every array, and the device too unless it was passed to `init`. */
  destroy(): void {
    const { engine, backend } = this.#context;
    if (backend.isDestroyed) return;
    // Reads that are held have to hear of it.
    engine.wasm._resume();
    backend.destroy();
  }

  #allocate<T extends ElementType>(type: T, shape: Shape, isZeroed: boolean): GpuArray<T> {
    const context = this.#context;
    context.checkAlive();
    return new GpuArray(
      context,
      type,
      context.engine.wasm._newArray(
        context.engine.codeOf(type),
        passShape(context, shape),
        +isZeroed,
      ),
    );
  }
}

/** @internal Call it once C++ has opened its device. */
export function gpuOnCpu(
  engine: Engine,
  backend: Backend,
  features: Features,
  { tuning }: { tuning: TuningCache | false | undefined } = { tuning: false },
): Gpu {
  const context = new Context(engine, backend);
  return new Gpu(context, undefined, features, new Tuning(context, 'cpu', tuning));
}
