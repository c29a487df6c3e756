// The AdamW optimiser. src/library/adamw does the work; this pairs parameters with their gradients.
import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray } from '../arrays/array.js';
import type { Context } from '../arrays/context.js';
import { contextOfTree, describeArray, leavesOf } from '../arrays/tree.js';
import { DISPOSE } from '../base/dispose.js';
import { checkNoMore, checkOptions, GridloomError } from '../base/error.js';
import { callOn, MAX_ITEMS, type Scalar } from '../calls/call.js';

export interface AdamWOptions {
  /** The learning rate, by default 0.001. It may be an array of one `f32`. */
  readonly rate?: number | GpuArray<Scalar<'f32'>>;
  /** How much of the two moments each step keeps. By default [0.9, 0.999]. */
  readonly betas?: readonly [number, number];
  /** By default 1e-8. */
  readonly epsilon?: number;
  /** By default 0.01. */
  readonly weightDecay?: number;
}

/** The parameters of one call, which share a state. */
interface Batch {
  readonly paths: readonly string[];
  readonly params: readonly GpuArray[];
  readonly state: GpuArray;
}

/** These keep a batch within what one call takes, and its state within what any device allows. */
const MAX_BATCH_ARRAYS = 256;
const MAX_BATCH_BYTES = 16 << 20;

function splitPaths(context: Context, params: ReadonlyMap<string, GpuArray>): string[][] {
  const batches: string[][] = [];
  let bytes = Infinity;
  for (const [path, { type, length }] of params) {
    const own = length * context.engine.bytesOf(type);
    if (bytes + own > MAX_BATCH_BYTES || batches.at(-1)?.length === MAX_BATCH_ARRAYS) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(path);
    bytes += own;
  }
  return batches;
}

/** What `adamw` gives. It keeps the moments and the count of steps on the device. */
export class AdamW<P extends object = object> {
  /** @internal They are not private, so that `gpu.scope` finds them. */
  readonly batches: readonly Batch[];
  readonly #context: Context;
  readonly #params: ReadonlyMap<string, GpuArray>;
  readonly #options: AdamWOptions;

  /** @internal */
  constructor(params: P, options: AdamWOptions) {
    const context = contextOfTree('adamw', params);
    this.#context = context;
    this.#params = leavesOf('adamw', params);
    this.#options = { ...options };
    const earlier: GpuArray[] = [];
    this.batches = context.inScope(() =>
      splitPaths(context, this.#params).map((paths) => {
        const own = paths.map((path) => this.#params.get(path) as GpuArray);
        const args = [own, undefined, undefined, earlier.slice(0, MAX_ITEMS)];
        const state = callOn<GpuArray>(context, operations.adamw, args, options);
        earlier.push(...own);
        return { paths, params: own, state };
      }),
    );
  }

  /** Updates the parameters in place. `grads` has their form, and `rate` holds for this step only. */
  step(grads: P, options: Pick<AdamWOptions, 'rate'> = {}, ...extra: []): void {
    checkNoMore('step', extra);
    checkOptions('step', options, ['rate']);
    const given = leavesOf('step', grads, 'grads');
    for (const path of new Set([...this.#params.keys(), ...given.keys()])) {
      const [wanted, actual] = [this.#params.get(path), given.get(path)].map((x) =>
        x ? describeArray(x) : 'missing',
      );
      if (actual !== wanted)
        throw new GridloomError(
          'argument',
          `step: params${path} is ${wanted}, but grads${path} is ${actual}. Pass gradients in the form of the parameters.`,
        );
    }
    const { rate = this.#options.rate } = options;
    for (const { paths, params, state } of this.batches) {
      const args = [params, paths.map((path) => given.get(path)), state];
      callOn(this.#context, operations.adamw, args, { ...this.#options, rate, out: state });
    }
  }

  /** Frees the moments, and not the parameters. */
  dispose(): void {
    for (const { state } of this.batches) state.dispose();
  }

  [DISPOSE](): void {
    this.dispose();
  }
}

/** PyTorch's AdamW for `params`, which is an array, or lists and objects of them. */
export function adamw<P extends object>(
  params: P,
  options: AdamWOptions = {},
  ...extra: []
): AdamW<P> {
  checkNoMore('adamw', extra);
  checkOptions('adamw', options, ['rate', 'betas', 'epsilon', 'weightDecay']);
  return new AdamW(params, options);
}
