// Gives the engine's Tuner (src/tuning/tuner.h) its candidates, and its turns between other work.
import { TuneNext } from '../../build/wasm/bindings/constants.mjs';
import { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import { wrongArgument } from '../base/error.js';
import { recordAsItRuns } from './recording.js';
import {
  adaptersIn,
  type Choices,
  cacheOf,
  loadCaches,
  saveChoices,
  type TuningCache,
} from './tuning-store.js';

export interface TuneOptions<A extends unknown[]> {
  /** Tells apart calls that may want different candidates, beyond their arrays' types and rough shapes. */
  readonly key?: (...args: A) => string | number;
}

type Candidate<A extends unknown[], R> = readonly [label: string, run: (...args: A) => R];

const LATER_MS = 1000;

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** The arguments with `f` of each array, among them or one level down. */
function mapArrays<A extends unknown[]>(args: A, f: (array: GpuArray) => GpuArray): A {
  const replace = (value: unknown) => (value instanceof GpuArray ? f(value) : value);
  return args.map((arg) => {
    if (Array.isArray(arg)) return arg.map(replace);
    if (!arg || Object.getPrototypeOf(arg) !== Object.prototype) return replace(arg);
    return Object.fromEntries(Object.entries(arg).map(([name, value]) => [name, replace(value)]));
  }) as A;
}

/** @internal */
export class Tuning {
  readonly #context: Context;
  readonly #adapter: string;
  readonly #adapters: Record<string, Choices> = Object.create(null);
  readonly #usesStorage: boolean;
  #work: Promise<void> | undefined;
  #failure: unknown;
  /** How many calls of `finish` are waiting. */
  #waiting = 0;
  /** Is set while a search waits for the program to do more work. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** With `false` for the shipped cache, nothing is searched or stored. */
  constructor(context: Context, adapter: string, shipped: unknown) {
    this.#context = context;
    this.#adapter = adapter;
    context.backend.onTune = () => this.#queue(() => this.#search());
    this.#adopt(shipped);
    if (shipped === false) context.engine.wasm.stopTuning();
    this.#usesStorage = shipped !== false;
  }

  tuned<A extends unknown[], R>(
    name: string,
    candidates: readonly Candidate<A, R>[],
    { key: keyOf }: TuneOptions<A>,
  ): (...args: A) => R {
    if (candidates.length === 0)
      throw wrongArgument('gpu.tune needs at least one candidate', candidates);
    const context = this.#context;
    const { engine } = context;
    const prefix = `${JSON.stringify(name)} of ${candidates.length}`;
    const labels = candidates.map(([label]) => `${label}\0`).join('');
    return (...args) => {
      context.checkAlive();
      const handles: number[] = [];
      mapArrays(args, (array) => {
        handles.push(GpuArray.handleOf(array, context, name, 'an array'));
        return array;
      });
      const start = keyOf ? `${prefix}, ${JSON.stringify(keyOf(...args))}` : prefix;
      engine.numbers.set(handles);
      const key = engine.wasm.tuningKey(start, handles.length);
      const [, run] = candidates[engine.wasm.pickCandidate(key, labels)] as Candidate<A, R>;
      const needsSearch = engine.numbers[0] === 1;
      if (needsSearch) {
        // The caller may dispose of its arrays before the candidates' turn has come.
        const kept: GpuArray[] = [];
        const keptArgs = mapArrays(args, (array) => kept[kept.push(array.alias()) - 1] as GpuArray);
        this.#queue(() =>
          this.#submit(key, labels, candidates, keptArgs).finally(() => {
            for (const array of kept) array.dispose();
          }),
        );
      }
      return run(...args);
    };
  }

  /** Waits until no search is left. It rejects if a default candidate could not be recorded. */
  async finish(): Promise<void> {
    this.#work ??= this.#load();
    this.#waiting++;
    if (this.#timer) this.#context.backend.onTune();
    for (let work: unknown; work !== this.#work; await work) work = this.#work;
    this.#waiting--;
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure;
  }

  export(): TuningCache {
    return cacheOf(structuredClone({ ...this.#adapters, [this.#adapter]: this.#choices() }));
  }

  /** Searches wait for this, and calls do not. A page that never tunes leaves storage alone. */
  async #load(): Promise<void> {
    if (this.#usesStorage) for (const cache of await loadCaches()) this.#adopt(cache);
  }

  #adopt(cache: unknown): void {
    for (const [name, choices] of adaptersIn(cache)) {
      this.#adapters[name] = { ...this.#adapters[name], ...choices };
      if (name === this.#adapter)
        for (const choice of Object.entries(choices)) this.#context.engine.wasm.choose(...choice);
    }
  }

  #choices(): Choices {
    const found = this.#context.engine.wasm.listChoices().matchAll(/([^\0]*)\0([^\0]*)\0/g);
    return Object.fromEntries(Array.from(found, ([, key, label]) => [key, label]));
  }

  #queue(job: () => Promise<void>): void {
    this.#work = (this.#work ?? this.#load()).then(job).catch((error) => {
      this.#failure ??= error;
    });
  }

  async #submit<A extends unknown[]>(
    key: string,
    labels: string,
    candidates: readonly Candidate<A, unknown>[],
    args: A,
  ): Promise<void> {
    const context = this.#context;
    if (context.engine.wasm.hasChoice(key, labels)) return;
    const recordings: number[] = [];
    for (const [, run] of candidates) {
      await nextTask();
      try {
        recordings.push(recordAsItRuns(context, () => run(...args)));
      } catch (error) {
        // A rival may well be too large for this device.
        if (recordings.length === 0) throw error;
        recordings.push(0);
      }
    }
    context.checkAlive();
    context.engine.numbers.set(recordings);
    context.engine.wasm.search(key, labels);
  }

  async #search(): Promise<void> {
    const context = this.#context;
    const before = context.engine.wasm.listChoices();
    let next: number = TuneNext.Soon;
    let took = 0;
    while (next === TuneNext.Soon) {
      await context.backend.built();
      await nextTask();
      await context.drain();
      context.checkAlive();
      const now = performance.now();
      next = context.engine.wasm.tuneStep(now, took, this.#waiting > 0);
      if (next === TuneNext.Soon) await context.drain();
      took = performance.now() - now;
    }
    clearTimeout(this.#timer);
    this.#timer =
      next === TuneNext.Later ? setTimeout(context.backend.onTune, LATER_MS) : undefined;
    // In Node it must not keep the process alive.
    (this.#timer as { unref?: () => void } | undefined)?.unref?.();
    if (context.engine.wasm.listChoices() !== before)
      await saveChoices(this.#adapter, this.#choices());
  }
}
