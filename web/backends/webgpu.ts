// Carries out what C++ asks of a GPUDevice (see bindings/web_device.cpp), and reports how it went.
import { INDIRECT_OFFSET, LAUNCH_BYTES } from '../../build/wasm/bindings/constants.mjs';
import { GridloomError } from '../base/error.js';
import type { Engine } from '../engine/engine.js';
import { Backend, destroyed, type Transfer } from './backend.js';
import { Backlog } from './backlog.js';
import { type BatchReport, BatchReporter } from './batch-report.js';
import { Build } from './build.js';
import { type Canvas, contextOf, type Image } from './canvas.js';
import { type Abilities, featuresCode } from './device.js';
import { lost, watch } from './device-errors.js';
import { Poller } from './poller.js';
import * as Usage from './usages.js';

const ARRAY_USAGE =
  Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST | Usage.VERTEX | Usage.INDEX | Usage.INDIRECT;

interface Layout {
  readonly group: GPUBindGroupLayout;
  readonly pipeline: GPUPipelineLayout;
  readonly launchBytes: number;
}

interface Group {
  readonly group: GPUBindGroup;
  /** How many dynamic offsets it takes. */
  readonly offsets: number;
}

export class WebGpu extends Backend {
  readonly #device: GPUDevice;
  readonly #ownsDevice: boolean;
  readonly #maxArrayBytes: number;
  readonly #reporter: BatchReporter;
  readonly #poller: Poller;
  /** By handle. The first is the buffer of launch words. */
  readonly #objects: unknown[];
  readonly #freeHandles: number[] = [];
  readonly #ownBuffers = new Set<unknown>();
  readonly #handles = new Map<unknown, number>();
  readonly #building = new Set<Promise<void>>();
  /** Each method that uses the encoder or the queue puts itself here, while this holds. */
  readonly #backlog = new Backlog();

  #encoder: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #spentTextures: GPUTexture[] = [];
  // What the open pass has bound.
  #pipeline: unknown;
  #group: unknown;
  readonly #offset = [0];

  #reported: Promise<void> = Promise.resolve();
  #ended: GridloomError | undefined;

  constructor(engine: Engine, device: GPUDevice, ownsDevice: boolean, abilities: Abilities) {
    super(engine);
    this.#device = device;
    this.#ownsDevice = ownsDevice;
    this.#reporter = new BatchReporter(device);
    this.#poller = new Poller(device.queue);
    this.#objects = [
      device.createBuffer({ size: LAUNCH_BYTES, usage: Usage.UNIFORM | Usage.COPY_DST }),
    ];
    this.#ownBuffers.add(this.#objects[0]);
    device.lost.then(({ message }) => {
      this.#ended ??= lost(message);
    });
    const { limits } = device;
    this.#maxArrayBytes = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
    engine.numbers.set(abilities.matrices.flat());
    engine.wasm.openGpu(
      featuresCode(abilities.features),
      abilities.matrices.length,
      abilities.maxSubgroupSize,
      abilities.isSwiftShader,
      this.#maxArrayBytes,
      limits.maxStorageBuffersPerShaderStage,
      limits.maxComputeWorkgroupStorageSize,
      limits.maxComputeInvocationsPerWorkgroup,
      limits.maxComputeWorkgroupSizeX,
      limits.maxComputeWorkgroupSizeY,
      limits.maxComputeWorkgroupSizeZ,
      limits.maxComputeWorkgroupsPerDimension,
      limits.minUniformBufferOffsetAlignment,
      Math.min(limits.maxUniformBufferBindingSize, LAUNCH_BYTES),
    );
  }

  // Called by C++

  createBuffer(size: number, isReadback: boolean): number {
    const usage = isReadback ? Usage.MAP_READ | Usage.COPY_DST : ARRAY_USAGE;
    const close = watch(this.#device, `a buffer of ${size} bytes`, 'out-of-memory');
    const buffer = this.#device.createBuffer({ size, usage });
    this.#ownBuffers.add(buffer);
    const [handle, outcome] = [this.#add(buffer), close()];
    this.#inOrder(async () => {
      const error = await outcome;
      // The handle may belong to another object by now.
      if (this.#objects[handle] === buffer) this.reportResource(handle, error);
    });
    return handle;
  }

  createLayout(writable: number, count: number, launchBytes: number): number {
    const buffers = Array.from(
      this.engine.words(writable, count),
      (isWritable): GPUBufferBindingLayout => ({
        type: isWritable ? 'storage' : 'read-only-storage',
      }),
    );
    if (launchBytes)
      buffers.push({ type: 'uniform', hasDynamicOffset: true, minBindingSize: launchBytes });
    const entries = buffers.map((buffer, binding) => ({
      binding,
      visibility: Usage.COMPUTE,
      buffer,
    }));
    const group = this.#device.createBindGroupLayout({ entries });
    const pipeline = this.#device.createPipelineLayout({ bindGroupLayouts: [group] });
    return this.#add({ group, pipeline, launchBytes } satisfies Layout);
  }

  createPipeline(
    layout: number,
    code: number,
    codeBytes: number,
    name: number,
    nameBytes: number,
  ): number {
    const build = new Build(
      this.#device,
      this.engine.text(name, nameBytes),
      this.engine.text(code, codeBytes),
      (this.#objects[layout] as Layout).pipeline,
    );
    const handle = this.#add(build);
    const building = build.outcome.then((error) => {
      this.#building.delete(building);
      // The handle may belong to another object by now.
      if (this.#objects[handle] === build) this.reportResource(handle, error);
    });
    this.#building.add(building);
    return handle;
  }

  createBindGroup(layoutHandle: number, buffers: number, count: number, words: number): number {
    const { group: layout, launchBytes } = this.#objects[layoutHandle] as Layout;
    const sizes = words ? this.engine.words(words, count) : undefined;
    const resources = Array.from(
      this.engine.words(buffers, count),
      (handle, i): GPUBufferBinding => {
        const buffer = this.bufferOf(handle);
        return { buffer, size: sizes ? 4 * (sizes[i] as number) : this.capacityOf(buffer) };
      },
    );
    if (launchBytes) resources.push({ buffer: this.bufferOf(0), size: launchBytes });
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const group = this.#device.createBindGroup({ layout, entries });
    return this.#add({ group, offsets: launchBytes ? 1 : 0 } satisfies Group);
  }

  release(handle: number): void {
    // Steps know objects by their handles, and the memory may be needed at once.
    this.catchUp();
    const object = this.#objects[handle];
    // Whoever kept the buffer of an array and forgot the array may still be using it.
    const isKept = this.#handles.delete(object) && this.isCollecting;
    if (this.#ownBuffers.delete(object) && !isKept) (object as GPUBuffer).destroy();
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
    const build = this.#objects[pipelineHandle] as Build;
    if (!build.isAwaited) this.#await(build);
    if (this.#backlog.isHolding) {
      // A closure would cost every launch an allocation.
      const step = this.dispatch.bind(this, pipelineHandle, groupHandle, offset, x, y, z, indirect);
      this.#backlog.add(step);
      return;
    }
    const pipeline = build.finish();
    this.#pass ??= this.#commands().beginComputePass(this.#reporter.passDescriptor());
    const pass = this.#pass;
    const group = this.#objects[groupHandle] as Group;
    if (pipeline !== this.#pipeline) pass.setPipeline(pipeline);
    if (group !== this.#group || offset !== this.#offset[0]) {
      this.#offset[0] = offset;
      pass.setBindGroup(0, group.group, group.offsets ? this.#offset : []);
    }
    this.#pipeline = pipeline;
    this.#group = group;
    if (indirect) pass.dispatchWorkgroupsIndirect(this.bufferOf(indirect), INDIRECT_OFFSET);
    // Each argument has its cost.
    else if (y === 1 && z === 1) pass.dispatchWorkgroups(x);
    else pass.dispatchWorkgroups(x, y, z);
  }

  clear(buffer: number, offset: number, bytes: number): void {
    if (this.#backlog.isHolding) this.#backlog.add(this.clear.bind(this, buffer, offset, bytes));
    else this.#commands().clearBuffer(this.bufferOf(buffer), offset, bytes);
  }

  copy(from: number, fromOffset: number, to: number, toOffset: number, bytes: number): void {
    if (this.#backlog.isHolding)
      this.#backlog.add(this.copy.bind(this, from, fromOffset, to, toOffset, bytes));
    else
      this.#commands().copyBufferToBuffer(
        this.bufferOf(from),
        fromOffset,
        this.bufferOf(to),
        toOffset,
        bytes,
      );
  }

  timeBatch(): void {
    if (this.#backlog.isHolding) this.#backlog.add(this.timeBatch.bind(this));
    else this.#reporter.isTimed = true;
  }

  submit(batch: number, words: number, count: number, trap: number): void {
    const { wasm } = this.engine;
    const own = this.engine.words(words, count);
    const kept = this.#backlog.takes(own.byteLength) ? own.slice() : own;
    const sent = this.#backlog.inTurn(() => this.#send(kept, trap));
    this.#inOrder(async () => {
      const found = await sent;
      if (found instanceof GridloomError) return wasm.batchFailed(batch, found.code, found.message);
      if (found.times) wasm._batchTimed(batch, ...found.times);
      for (const trap of found.traps ?? []) wasm._trapped(batch, ...trap);
      wasm._batchSucceeded(batch);
    });
  }

  catchUp(): void {
    this.#backlog.catchUp();
  }

  // Called by the facade

  bufferOf(handle: number): GPUBuffer {
    return this.#objects[handle] as GPUBuffer;
  }

  /** How much of a buffer can be bound. */
  capacityOf({ size }: GPUBuffer): number {
    const most = Math.min(size, this.#maxArrayBytes);
    return most - (most % 4);
  }

  /** Of a buffer that the caller has, which is ours if there is a `known` handle. */
  handleOf(buffer: GPUBuffer, known?: number): number {
    const handle = known ?? this.#handles.get(buffer) ?? this.#add(buffer);
    this.#handles.set(buffer, handle);
    return handle;
  }

  write(buffer: number, offset: number, data: ArrayBufferView<ArrayBuffer>): void {
    if (this.#backlog.takes(data.byteLength)) {
      // The caller may change its data.
      const copy = new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
      this.#backlog.add(this.write.bind(this, buffer, offset, copy));
      return;
    }
    const { queue } = this.#device;
    const odd = data.byteLength % 4;
    const whole = data.byteLength - odd;
    // Deno aborts on a write of no bytes.
    if (whole)
      queue.writeBuffer(this.bufferOf(buffer), offset, data.buffer, data.byteOffset, whole);
    if (!odd) return;
    const last = new Uint8Array(4);
    last.set(new Uint8Array(data.buffer, data.byteOffset + whole, odd));
    queue.writeBuffer(this.bufferOf(buffer), offset + whole, last);
  }

  async read(handle: number, bytes: number): Promise<ArrayBuffer> {
    const buffer = this.bufferOf(handle);
    const reported = this.#reported;
    try {
      if (!bytes) return await this.idle().then(() => new ArrayBuffer(0));
      const mapped = 4 * Math.ceil(bytes / 4);
      await this.#waitFor(() => buffer.mapAsync(Usage.MAP_READ, 0, mapped));
      const data = buffer.getMappedRange(0, mapped).slice(0, bytes);
      buffer.unmap();
      return data;
    } catch (cause) {
      throw this.#ended ?? lost((cause as Error).message);
    } finally {
      await reported;
    }
  }

  takeImage(source: Image, width: number, height: number, pitch: number): Transfer {
    const size = this.#checkedSize(width, height);
    const usage = Usage.TEXTURE_COPY_SRC | Usage.TEXTURE_COPY_DST | Usage.RENDER_ATTACHMENT;
    const texture = this.#device.createTexture({ size, format: 'rgba8unorm', usage });
    this.#device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    // In the batch of the launch that takes the rows, so that the two fail together.
    const transfer = (buffer: number): void => {
      if (this.#backlog.isHolding) {
        this.#backlog.add(() => transfer(buffer));
        return;
      }
      this.#commands().copyTextureToBuffer(
        { texture },
        { buffer: this.bufferOf(buffer), bytesPerRow: 4 * pitch },
        size,
      );
      this.#spentTextures.push(texture);
    };
    return transfer;
  }

  showOn(canvas: Canvas, pitch: number): Transfer {
    const device = this.#device;
    this.#checkedSize(canvas.width, canvas.height);
    const context = contextOf(canvas, 'webgpu');
    const usage = Usage.TEXTURE_COPY_DST | Usage.RENDER_ATTACHMENT;
    const format = 'rgba8unorm';
    // Another Gpu, or the caller, may have had the canvas in between.
    const was = context.getConfiguration();
    if (was?.device !== device || was.format !== format || was.usage !== usage)
      context.configure({ device, format, usage, alphaMode: 'premultiplied' });
    return this.copyTo(context.getCurrentTexture(), canvas.width, canvas.height, pitch);
  }

  copyTo(texture: GPUTexture, width: number, height: number, pitch: number): Transfer {
    const { format, usage, dimension, sampleCount } = texture;
    if (
      !/^(rgba|bgra)8unorm/.test(format) ||
      !(usage & Usage.TEXTURE_COPY_DST) ||
      dimension === '1d' ||
      sampleCount !== 1
    )
      throw new GridloomError(
        'argument',
        `gpu.draw cannot fill this ${format} texture. Make it rgba8unorm or bgra8unorm, with COPY_DST usage and one sample.`,
      );
    if (texture.width !== width || texture.height !== height)
      throw new GridloomError(
        'argument',
        `gpu.draw: the texture is ${texture.width} wide and ${texture.height} high, but the array is ${width} and ${height}. Make them equal.`,
      );
    return (buffer) => {
      // A canvas's texture does not outlast the task, and the user's may be used at once.
      this.catchUp();
      const encoder = this.#device.createCommandEncoder();
      const rows = { buffer: this.bufferOf(buffer), bytesPerRow: 4 * pitch };
      encoder.copyBufferToTexture(rows, { texture }, [width, height]);
      this.#device.queue.submit([encoder.finish()]);
    };
  }

  reported(): Promise<void> {
    return this.#reported;
  }

  built(): Promise<unknown> {
    return Promise.all(this.#building);
  }

  async idle(): Promise<void> {
    await this.#waitFor(() => this.#device.queue.onSubmittedWorkDone()).catch((cause: Error) => {
      this.#ended ??= lost(cause.message);
    });
    if (this.#ended) throw this.#ended;
  }

  override destroy(): void {
    this.catchUp();
    super.destroy();
    this.#ended = destroyed();
    for (const buffer of this.#ownBuffers) (buffer as GPUBuffer).destroy();
    this.#reporter.destroy();
    if (this.#ownsDevice) this.#device.destroy();
  }

  /** Before its first launch. */
  #await(build: Build): void {
    build.isAwaited = true;
    // `createPipeline` reports it first, so C++ knows why the batch fails.
    this.#inOrder(async () => void (await build.outcome));
    if (!build.isReady) this.#backlog.add(() => build.finish(), build);
  }

  /** Submits the open batch, and says how it went. */
  async #send(words: Uint32Array<ArrayBuffer>, trap: number): Promise<BatchReport | GridloomError> {
    const { queue } = this.#device;
    const close = watch(this.#device, 'a batch of commands');
    const encoder = this.#commands();
    this.#encoder = undefined;
    const readReport = this.#reporter.close(encoder, trap ? this.bufferOf(trap) : undefined);
    if (words.length)
      queue.writeBuffer(this.bufferOf(0), 0, words.buffer, words.byteOffset, words.byteLength);
    queue.submit([encoder.finish()]);
    for (const texture of this.#spentTextures.splice(0)) texture.destroy();
    const outcome = close();
    const report =
      readReport && this.#poller.until(readReport()).catch((cause: Error) => lost(cause.message));
    return (await outcome) ?? (await report) ?? {};
  }

  /** For a promise of the device, which is asked for after all the work so far. */
  #waitFor<T>(ask: () => Promise<T>): Promise<T> {
    return this.#backlog.inTurn(() => this.#poller.until(ask()));
  }

  #add(object: unknown): number {
    const handle = this.#freeHandles.pop() ?? this.#objects.length;
    this.#objects[handle] = object;
    return handle;
  }

  #inOrder(report: () => Promise<void>): void {
    this.#reported = this.#reported.then(report);
  }

  #checkedSize(width: number, height: number): [number, number] {
    const most = this.#device.limits.maxTextureDimension2D;
    if (Math.max(width, height) <= most) return [width, height];
    throw new GridloomError(
      'limit',
      `A picture of ${width} × ${height} is too large: this device allows ${most} a side. Scale it down.`,
    );
  }

  /** The encoder, outside any pass. */
  #commands(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = this.#pipeline = this.#group = undefined;
    this.#encoder ??= this.#device.createCommandEncoder();
    return this.#encoder;
  }
}
