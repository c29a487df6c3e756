import * as operations from '../../build/wasm/bindings/operations.mjs';
import type { GpuArray } from '../arrays/array.js';
import { call, type Float, type Index, type OutOption, type Scalar } from '../calls/call.js';

/** Arrays of two types give f32. */
type Attended<Q extends Float, K extends Float> = [Q] extends [K] ? Q : Scalar<'f32'>;

/** A query sees the keys that `causal`, `length`, `mask` and `window` all allow. With none, it gives zeros. */
export interface AttentionOptions<T extends Float> extends OutOption<T> {
  /** A query sees no key that stands after it. */
  readonly causal?: boolean;
  /**
   * Query i stands at `offset` + i among the keys, in all batches or in each. `causal` and `window` need
   * it, unless there are as many queries as keys.
   */
  readonly offset?: number | GpuArray<Index>;
  /** Only the first so many keys count, in all batches or in each. */
  readonly length?: number | GpuArray<Index>;
  /** True where a query may see a key, or else added to the scores. It broadcasts to [batch, heads, queries, keys]. */
  readonly mask?: GpuArray<Float | Scalar<'bool'>>;
  /** A query sees only keys that are fewer than so many places from it. */
  readonly window?: number;
  /** By default 1 / √depth. */
  readonly scale?: number;
}

/** softmax(scale × q kᵀ) v, of [batch, heads, length, depth]. Several heads of `q` may share one of `k` and `v`. */
export function attention<Q extends Float, K extends Float>(
  q: GpuArray<Q>,
  k: GpuArray<K>,
  v: GpuArray<K>,
  options: AttentionOptions<NoInfer<Attended<Q, K>>> = {},
  ...extra: []
): GpuArray<Attended<Q, K>> {
  return call(operations.attention, [q, k, v], options, extra);
}
