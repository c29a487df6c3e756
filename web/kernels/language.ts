// The kernel language as TypeScript sees it. Nothing here exists at run time.
import type { DataType, LaneCount, StructType } from '../base/types.js';

/** Operators work on vectors too, but TypeScript can only type these methods. */
export interface Vector<L extends number | bigint = number> extends Iterable<L> {
  readonly x: L;
  readonly y: L;
  readonly z: L;
  readonly w: L;
  readonly length: number;
  readonly [lane: number]: L;
  add(other: Vector<L> | L): Vector<L>;
  sub(other: Vector<L> | L): Vector<L>;
  mul(other: Vector<L> | L): Vector<L>;
  div(other: Vector<L> | L): Vector<L>;
  rem(other: Vector<L> | L): Vector<L>;
  min(other: Vector<L> | L): Vector<L>;
  max(other: Vector<L> | L): Vector<L>;
  neg(): Vector<L>;
  abs(): Vector<L>;
  with(lane: number, value: L): Vector<L>;
  map<R extends number | bigint>(
    f: (value: L, lane: number, vector: Vector<L>) => R,
  ): Vector<Like<R>>;
  forEach(f: (value: L, lane: number) => void): void;
  reduce<R = L>(f: (result: R, value: L, lane: number) => R, first?: R): R;
}

type LaneOf<T extends DataType> = T['scalar'] extends 'i64' | 'u64' ? bigint : number;

/** A value of type `T` inside a kernel. */
export type ValueOf<T extends DataType> =
  T extends StructType<infer F>
    ? { -readonly [K in keyof F]: ValueOf<F[K]> }
    : T['scalar'] extends 'bool'
      ? boolean
      : T['lanes'] extends 1
        ? LaneOf<T>
        : Vector<LaneOf<T>>;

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

type Numeric = number | bigint | Vector | Vector<bigint>;
/** `V` without its literal type. */
type Like<V> = V extends number
  ? number
  : V extends bigint
    ? bigint
    : V extends boolean
      ? boolean
      : V;
/** As `V`, but with lanes of `L`. */
type With<V, L> = V extends Vector | Vector<bigint>
  ? L extends bigint | Vector<bigint>
    ? Vector<bigint>
    : Vector
  : L;

/** Names a type, and converts to it. What an integer type cannot hold saturates. */
export interface KernelType<V> {
  (value: number | bigint | boolean): V;
  (value: Vector | Vector<bigint>): With<Vector, V>;
  (...lanes: Numeric[]): V;
  /** Never set: it only carries the type. */
  readonly value?: V;
}

type MatrixRole = 'left' | 'right' | 'result';
type MatrixSize = 8 | 16 | 32;

/** A matrix that the lanes of a subgroup hold together. */
export interface Matrix<R extends MatrixRole> {
  /** Never set: it only carries the type. */
  readonly role?: R;
}

export interface MatrixType<R extends MatrixRole> {
  /** Never set: it only carries the type. */
  readonly matrix?: Matrix<R>;
}

type NamesMatrix<R extends MatrixRole> = (
  type: KernelType<number>,
  rows: MatrixSize,
  columns: MatrixSize,
) => MatrixType<R>;

type Named<N extends string, F> = { readonly [name in N]: F };

type Positions = Named<
  | 'id'
  | 'x'
  | 'y'
  | 'z'
  | 'groupSize'
  | 'lane'
  | 'subgroup'
  | 'subgroupSize'
  | 'subgroups'
  | `${'local' | 'group' | 'groups'}${'' | 'X' | 'Y' | 'Z'}`,
  number
>;

type Types = Named<
  `${'i' | 'u'}${8 | 16 | 32}` | 'f16' | 'bf16' | 'f32' | 'f64',
  KernelType<number>
> &
  Named<'i64' | 'u64', KernelType<bigint>>;

type OfOne = Named<
  | 'reverseBits'
  | `subgroup${'Min' | 'Max' | `${'' | 'Inclusive' | 'Exclusive'}${'Sum' | 'Prod'}`}`
  | `group${'Min' | 'Max' | `${'' | 'Inclusive' | 'Exclusive'}Sum`}`,
  <V extends Numeric>(value: V) => Like<V>
>;

type OfOneFloat = Named<
  | 'rsqrt'
  | 'erf'
  | 'sigmoid'
  | 'degrees'
  | 'radians'
  | `${'pack' | 'unpack'}${'F16' | 'E4m3' | 'E5m2'}`,
  <V extends Numeric>(value: V) => With<V, number>
>;

/** A number gives way to a BigInt or a vector. */
type Wider<A, B> = A extends number ? Like<B> : Like<A>;

type OfTwo = Named<
  'addSat' | 'subSat' | 'mulHi' | 'floorMod' | 'rhypot' | 'dot4I8' | 'dot4U8',
  <A extends Numeric, B extends Numeric>(a: A, b: B) => Wider<A, B>
>;

type BitCounts = Named<
  'popcount' | 'leadingZeros' | 'trailingZeros' | 'findFirstSet',
  <V extends Numeric>(value: V) => With<V, number>
>;

/** From a lane that takes no part, these give the thread's own value. */
type Shuffles = Named<
  'subgroupBroadcast' | `subgroupShuffle${'' | 'Xor' | 'Up' | 'Down'}`,
  <V extends Numeric | boolean>(value: V, lane: number) => Like<V>
>;

/** These return the old value. */
type Atomics = Named<
  `atomic${'Exchange' | 'Add' | 'Sub' | 'Min' | 'Max' | 'And' | 'Or' | 'Xor'}`,
  (array: KernelArray<number>, index: number, value: number) => number
>;

/** The second parameter of a kernel: where the thread is, and what it can do beyond JavaScript. */
export interface Thread
  extends Positions,
    Types,
    OfOne,
    OfOneFloat,
    OfTwo,
    BitCounts,
    Shuffles,
    Atomics {
  readonly bool: KernelType<boolean>;
  /** `g.vec(g.f32, 4)` names a vector type. */
  vec<L extends number | bigint>(lane: KernelType<L>, lanes: LaneCount): KernelType<Vector<L>>;
  /** Builds a vector from numbers and shorter vectors. */
  vec(...lanes: (number | Vector)[]): Vector;
  vec(...lanes: Numeric[]): Vector<bigint>;
  /** Names a struct type, for `g.shared` and `g.array`. */
  struct<V>(fields: { readonly [K in keyof V]: KernelType<V[K]> }): KernelType<V>;
  typeOf<V extends Numeric>(value: V): KernelType<Like<V>>;
  /** A copy of the value, as an array of that type would give it back. */
  asStored<V>(type: KernelType<V>, value: NoInfer<V>): V;
  bitcast(type: KernelType<bigint>, value: bigint | Vector): bigint;
  bitcast<T extends Numeric, V extends Numeric>(type: KernelType<T>, value: V): With<V, T>;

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

  atomicLoad(array: ReadonlyKernelArray<number>, index: number): number;
  atomicStore(array: KernelArray<number>, index: number, value: number): void;
  /** Stores `value` if the element is `expected`, and returns the old value. */
  atomicCompareExchange(
    array: KernelArray<number>,
    index: number,
    expected: number,
    value: number,
  ): number;

  /** True in the lowest lane that takes part. */
  elect(): boolean;
  subgroupAll(condition: boolean): boolean;
  subgroupAny(condition: boolean): boolean;
  /** Four u32, with a bit for each lane. */
  subgroupBallot(condition: boolean): Vector;
  groupAny(condition: boolean): boolean;

  readonly leftMatrix: NamesMatrix<'left'>;
  readonly rightMatrix: NamesMatrix<'right'>;
  readonly resultMatrix: NamesMatrix<'result'>;
  matrixFill<R extends MatrixRole>(type: MatrixType<R>, value: number): Matrix<R>;
  matrixLoad<R extends MatrixRole>(
    type: MatrixType<R>,
    array: ReadonlyKernelArray<number>,
    offset: number,
    stride: number,
    isColumnMajor?: boolean,
  ): Matrix<R>;
  matrixStore(
    matrix: Matrix<'result'>,
    array: KernelArray<number>,
    offset: number,
    stride: number,
    isColumnMajor?: boolean,
  ): void;
  /** a × b + c */
  matrixMultiplyAdd(a: Matrix<'left'>, b: Matrix<'right'>, c: Matrix<'result'>): Matrix<'result'>;

  fma<V extends Numeric>(a: V, b: Numeric, c: Numeric): Like<V>;
  clamp<V extends Numeric>(value: V, low: Numeric, high: Numeric): Like<V>;
  dot<L extends number | bigint>(a: Vector<L>, b: Vector<L> | L): L;
  magnitude(vector: Vector): number;
  normalize(vector: Vector): Vector;
  isNaN(value: number): boolean;
  isInf(value: number): boolean;
}
