// The kernel language as TypeScript sees it. Nothing here exists at run time.
import type { DataType, LaneCount } from './types.js';

/** Operators work on vectors too, but TypeScript can only type these methods. */
export interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly w: number;
  readonly length: number;
  readonly [lane: number]: number;
  add(other: Vector | number): Vector;
  sub(other: Vector | number): Vector;
  mul(other: Vector | number): Vector;
  div(other: Vector | number): Vector;
  rem(other: Vector | number): Vector;
  min(other: Vector | number): Vector;
  max(other: Vector | number): Vector;
  neg(): Vector;
  abs(): Vector;
}

/** A value of type `T` inside a kernel. */
export type ValueOf<T extends DataType> = T['scalar'] extends 'bool'
  ? boolean
  : T['lanes'] extends 1
    ? number
    : Vector;

export interface ReadonlyKernelArray<V> extends Iterable<V> {
  readonly [index: number]: V;
  readonly length: number;
}

export interface KernelArray<V> extends ReadonlyKernelArray<V> {
  [index: number]: V;
}

export interface Shaped {
  readonly shape: readonly number[];
}

/** Names a type, and converts to it. Floats saturate when they become integers. */
export interface KernelType<V> {
  (value: number | boolean): V;
  (value: Vector): Vector;
  (...lanes: (number | Vector)[]): V;
  /** Never set: it only carries the type. */
  readonly value?: V;
}

type Numeric = number | Vector;
/** `V` without its literal type. */
type Like<V> = V extends number ? number : Vector;

type PositionName =
  | 'id'
  | 'x'
  | 'y'
  | 'z'
  | 'groupSize'
  | 'lane'
  | 'subgroup'
  | 'subgroupSize'
  | 'subgroups'
  | `${'local' | 'group' | 'groups'}${'' | 'X' | 'Y' | 'Z'}`;

/** The second parameter of a kernel: where the thread is, and what it can do beyond JavaScript. */
export interface Thread extends Readonly<Record<PositionName, number>> {
  readonly bool: KernelType<boolean>;
  readonly i32: KernelType<number>;
  readonly u32: KernelType<number>;
  readonly f32: KernelType<number>;
  /** `g.vec(g.f32, 4)` names a vector type. */
  vec(lane: KernelType<number>, lanes: LaneCount): KernelType<Vector>;
  /** Builds a vector from numbers and shorter vectors. */
  vec(...lanes: Numeric[]): Vector;
  typeOf<V extends Numeric>(value: V): KernelType<Like<V>>;
  bitcast<V extends Numeric>(type: KernelType<Numeric>, value: V): Like<V>;

  /** A zeroed array that the threads of a workgroup share. */
  shared<V>(type: KernelType<V>, length: number): KernelArray<V>;
  /** A zeroed array of this thread's own. If all its indices are constants, it costs no memory. */
  array<V>(type: KernelType<V>, length: number): KernelArray<V>;
  /** Waits for the workgroup, whose threads then see each other's writes. */
  barrier(): void;
  /** The same, for code that exchanges data through an output array. */
  storageBarrier(): void;
  /** Reads a shared element between barriers, so that it may control code with barriers. */
  uniformLoad<V>(array: KernelArray<V>, index: number): V;
  /** Calls `body` with each constant from 0 to `count - 1`, and lists the results. */
  unroll<R>(count: number, body: (index: number) => R): R[];

  subgroupSum<V extends Numeric>(value: V): Like<V>;
  groupSum<V extends Numeric>(value: V): Like<V>;

  fma<V extends Numeric>(a: V, b: Numeric, c: Numeric): Like<V>;
  clamp<V extends Numeric>(value: V, low: Numeric, high: Numeric): Like<V>;
  rsqrt<V extends Numeric>(value: V): Like<V>;
  dot(a: Vector, b: Vector): number;
  addSat<V extends Numeric>(a: V, b: Numeric): Like<V>;
  subSat<V extends Numeric>(a: V, b: Numeric): Like<V>;
  mulHi<V extends Numeric>(a: V, b: Numeric): Like<V>;
  popcount<V extends Numeric>(value: V): Like<V>;
  trailingZeros<V extends Numeric>(value: V): Like<V>;
  isNaN(value: number): boolean;
  isInf(value: number): boolean;
}
