// The path of every launch, which allocates nothing: arguments become numbers for C++ to check.
import { HAS_LOG, LaunchUnit } from '../../build/wasm/bindings/constants.mjs';
import { GpuArray, type Shape } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import { checkOptions, wrongArgument } from '../base/error.js';
import type { DataType } from '../base/types.js';
import { type InputUse, putValue } from '../engine/values.js';
import { Definitions, define, readClosures } from './define.js';
import { checkKernel, type Extent, type Kernel, sizeAlong } from './kernel.js';

/** One to three counts, which may be in an array on the device. */
type Counts = Extent | GpuArray<DataType<'u32' | 'i32', 1>>;

/** Exactly this many threads, this many whole workgroups, or a thread for each element of this shape. */
export type LaunchSize =
  | { readonly threads: Counts; readonly groups?: never; readonly shape?: never }
  | { readonly groups: Counts; readonly threads?: never; readonly shape?: never }
  | { readonly shape: Shape; readonly threads?: never; readonly groups?: never };

const UNITS = ['threads', 'groups', 'shape'] as const;
const NOTHING = [] as const;

/** A shape as [x, y, z]. Axes before its last three join z. */
function extentOf(shape: unknown): unknown {
  if (!Array.isArray(shape)) return shape;
  const [x = 1, y, ...rest] = [...shape].reverse();
  const isWhole = rest.every((size) => Number.isInteger(size) && size >= 0);
  if (rest.length > 1 && isWhole) return [x, y, rest.reduce((a, b) => a * b)];
  return shape.length > 1 ? [x, y, ...rest] : x;
}

/** @internal */
export class Launcher {
  readonly #context: Context;
  readonly #handles = new WeakMap<Kernel, number>();
  readonly #definitions = new WeakMap<Kernel, Definitions>();
  readonly #forgotten = new FinalizationRegistry((known: Definitions) => known.release());
  /** What the `fn` lists held when a handle was last asked for. */
  #captured: readonly (number | GpuArray)[] = NOTHING;

  constructor(context: Context) {
    this.#context = context;
  }

  run(kernel: Kernel, args: Readonly<Record<string, unknown>>, size: LaunchSize | undefined): void {
    const { engine } = this.#context;
    this.#context.checkAlive();
    const handle = this.handleOf(kernel);

    let unit: number = LaunchUnit.implied;
    let what = 'threads';
    let extent: Extent = 1;
    if (size !== undefined) checkOptions('gpu.run', size, UNITS);
    for (const key in size) {
      const given = size[key as keyof LaunchSize];
      if (given === undefined) continue;
      if (unit !== LaunchUnit.implied)
        throw wrongArgument(`gpu.run takes ${what} or ${key}, not both`, size);
      unit = LaunchUnit[key as keyof LaunchSize];
      what = key;
      extent = (key === 'shape' ? extentOf(given) : given) as Extent;
    }
    if (unit === LaunchUnit.implied && size && Object.keys(size).length > 0)
      throw wrongArgument('gpu.run needs a number of threads or groups', undefined);
    let counts = 0;
    if ((extent as unknown) instanceof GpuArray && what !== 'shape') {
      counts = GpuArray.handleOf(extent, this.#context, kernel.name, what);
      extent = 1;
    }
    const x = sizeAlong(0, extent, what);
    const axes = typeof extent === 'number' ? 1 : extent.length;

    this.#pass(kernel, args);
    const outcome = engine.check(
      engine.wasm._launch(
        handle,
        unit,
        axes,
        x,
        sizeAlong(1, extent, what),
        sizeAlong(2, extent, what),
        counts,
      ),
    );
    if (outcome === HAS_LOG)
      this.#context.print(engine.numbers[0] as number, engine.numbers[1] as number);
  }

  handleOf(kernel: Kernel): number {
    this.#captured = NOTHING;
    return this.#handles.get(kernel) ?? this.#define(kernel);
  }

  #define(kernel: Kernel): number {
    checkKernel('gpu.run', kernel);
    const { engine } = this.#context;
    let known = this.#definitions.get(kernel);
    if (!known) {
      known = new Definitions(engine.wasm.releaseKernel);
      this.#definitions.set(kernel, known);
      this.#forgotten.register(kernel, known);
    }
    const constants = readClosures(engine, kernel);
    const handle = known.handleFor(constants, () => define(engine, kernel, constants));
    if (kernel.closures.length === 0) this.#handles.set(kernel, handle);
    this.#captured = constants.captured;
    return handle;
  }

  #pass(
    { name: owner, passed, valueTypes }: Kernel,
    args: Readonly<Record<string, unknown>>,
  ): void {
    checkOptions(owner, args, passed);
    const { engine, inputs } = this.#context;
    const { numbers } = engine;
    const uses: InputUse[] | undefined = inputs && [];
    let next = 0;
    for (let i = 0; i < passed.length; i++) {
      const name = passed[i] as string;
      const type = valueTypes[i];
      const value = args[name];
      if (!type) numbers[next++] = GpuArray.handleOf(value, this.#context, owner, name);
      else next = putValue(numbers, next, type, value, owner, name, uses);
    }
    for (let i = 0; i < this.#captured.length; i++) {
      const value = this.#captured[i];
      numbers[next++] =
        typeof value === 'number'
          ? value
          : GpuArray.handleOf(value, this.#context, owner, 'a captured array');
    }
    this.#captured = NOTHING;
    if (uses) inputs?.mark(uses);
  }
}
