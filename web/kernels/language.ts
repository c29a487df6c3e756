// The kernel language as TypeScript sees it. Nothing here exists at run time.
import type { DataType, LaneCount, MatSize, MatType, Role, StructType } from '../base/types.js';
import type {
  CountFunctions,
  FloatFunctions,
  Joined,
  Lane,
  Lanes,
  Mat,
  Named,
  PairFunctions,
  Vec,
  Vector,
} from './vectors.js';

type LaneOf<T extends DataType> = T['scalar'] extends 'i64' | 'u64' ? bigint : number;

type WithLanes<N extends number, L extends Lane> = N extends 1
  ? L
  : number extends N
    ? Vector<L>
    : Vec<N, L>;

/** A value of type `T` inside a kernel. */
export type ValueOf<T extends DataType> =
  T extends StructType<infer F>
    ? { -readonly [K in keyof F]: ValueOf<F[K]> }
    : T extends MatType
      ? Mat<T['rows'], T['columns']>
      : T['scalar'] extends 'bool'
        ? boolean
        : WithLanes<T['lanes'], LaneOf<T>>;

type ReadonlyValueOf<T extends DataType> =
  T extends StructType<infer F> ? { readonly [K in keyof F]: ReadonlyValueOf<F[K]> } : ValueOf<T>;

export interface ReadonlyKernelArray<V> extends Iterable<V> {
  readonly [index: number]: V;
  readonly length: number;
}

export interface KernelArray<V> extends ReadonlyKernelArray<V> {
  [index: number]: V;
}

interface Shaped {
  readonly shape: readonly number[];
}

/** The methods of lists that only read. */
type Reading<V> = Pick<
  readonly V[],
  'at' | 'forEach' | 'reduce' | 'some' | 'every' | 'find' | 'findIndex' | 'indexOf' | 'includes'
>;

/** An array of the signature that the kernel only reads. */
export interface InputArray<V> extends ReadonlyKernelArray<V>, Shaped, Reading<V> {
  /** The element with one index for each axis. Each is checked. */
  get(...indices: [number, ...number[]]): V;
}

/** An array of the signature that the kernel may write. */
export interface OutputArray<V> extends InputArray<V> {
  [index: number]: V;
  /** Stores at one index for each axis. Out of range on any, it stores nothing. */
  set(...indicesAndValue: [number, ...number[], V]): void;
}

export type ArrayParameter<R extends Role, T extends DataType> = R extends 'input'
  ? InputArray<ReadonlyValueOf<T>>
  : OutputArray<ValueOf<T>>;

type AnyVector = Vector | Vector<bigint>;
type Numeric = Lane | AnyVector;
/** `V` without its literal type. */
type Like<V> = V extends number
  ? number
  : V extends bigint
    ? bigint
    : V extends boolean
      ? boolean
      : V;
/** As `V`, but with the lanes of `L`. */
type With<V, L> = 0 extends 1 & V
  ? V
  : V extends Vec<infer N, infer _>
    ? Vec<N, L extends bigint | Vector<bigint> ? bigint : number>
    : L;
/** What can meet `V` lane by lane. */
type Beside<V> = V extends AnyVector ? With<V, number> | With<V, bigint> | Lane : Numeric;
/** A number gives way to a BigInt, and both to a vector. */
type Wider<A, B> = A extends AnyVector ? A : B extends number ? Like<A> : Like<B>;

/** Names a type, and converts to it. What an integer type cannot hold saturates. */
export interface KernelType<V> {
  (value: number | bigint | boolean): V;
  <A extends AnyVector>(value: A): V extends Lane ? With<A, V> : V;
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

type ToNumbers = Named<
  FloatFunctions | CountFunctions,
  <V extends Numeric>(value: V) => With<V, number>
>;

type OfTwo = Named<
  PairFunctions,
  <A extends Numeric, B extends Beside<A>>(a: A, b: B) => Wider<A, B>
>;

/** From a lane that takes no part, these give the thread's own value. */
type Shuffles = Named<
  'subgroupBroadcast' | `subgroupShuffle${'' | 'Xor' | 'Up' | 'Down'}`,
  <V extends Numeric | boolean>(value: V, lane: number) => Like<V>
>;

type Struct = object & { readonly [Symbol.iterator]?: never };

/** What an atomic takes for a `V`: a number serves all lanes, and a struct names any of its fields. */
type Part<V> = V extends number | Vector
  ? Like<V> | number
  : V extends object
    ? { readonly [K in keyof V]?: Part<V[K]> }
    : never;

/** The place is an array and an index, or the element, field or lane itself. */
interface Atomic {
  <V extends number | Vector>(array: KernelArray<V>, index: number, value: Part<V>): V;
  <V extends Struct, K extends keyof V>(
    array: KernelArray<V>,
    index: number,
    fields: { readonly [name in K]: Part<V[name]> },
  ): Pick<V, K>;
  <V extends number | Vector>(place: V, value: NoInfer<Part<V>>): Like<V>;
  <V extends Struct, K extends keyof V>(
    place: V,
    fields: { readonly [name in K]: Part<V[name]> },
  ): Pick<V, K>;
}

/** These return the old value. */
type Atomics = Named<
  `atomic${'Exchange' | 'Add' | 'Sub' | 'Min' | 'Max' | 'And' | 'Or' | 'Xor'}`,
  Atomic
>;

/** The gradient with respect to a `V`. It is `never` for what has none, such as a string. */
type Gradient<V> = 0 extends 1 & V
  ? V
  : V extends number | Vector | Mat<infer _Rows, infer _Columns>
    ? Like<V>
    : V extends object
      ? { -readonly [K in keyof V]: Gradient<V[K]> }
      : never;

/** The second parameter of a kernel: where the thread is, and what it can do beyond JavaScript. */
export interface Thread extends Positions, Types, OfOne, ToNumbers, OfTwo, Shuffles, Atomics {
  readonly bool: KernelType<boolean>;
  /** `g.vec(g.f32, 4)` names a vector type. */
  vec<L extends Lane, N extends LaneCount>(lane: KernelType<L>, lanes: N): KernelType<Vec<N, L>>;
  /** Builds a vector from numbers and shorter vectors. */
  vec<Parts extends (number | Vector)[]>(...lanes: Parts): Joined<Parts, number>;
  vec<Parts extends Numeric[]>(...lanes: Parts): Joined<Parts, bigint>;
  /** `g.mat(g.f32, 3, 3)` names a type of small matrix. */
  mat<R extends MatSize, C extends MatSize>(
    lane: KernelType<number>,
    rows: R,
    columns: C,
  ): KernelType<Mat<R, C>>;
  /** Builds a small matrix from its rows. */
  mat<C extends number>(a: Lanes<C>, b: Lanes<NoInfer<C>>): Mat<2, C>;
  mat<C extends number>(a: Lanes<C>, b: Lanes<NoInfer<C>>, c: Lanes<NoInfer<C>>): Mat<3, C>;
  mat<C extends number>(
    a: Lanes<C>,
    b: Lanes<NoInfer<C>>,
    c: Lanes<NoInfer<C>>,
    d: Lanes<NoInfer<C>>,
  ): Mat<4, C>;
  /** Names a struct type, for `g.shared` and `g.array`. */
  struct<V>(fields: { readonly [K in keyof V]: KernelType<V[K]> }): KernelType<V>;
  typeOf<V extends Numeric>(value: V): KernelType<Like<V>>;
  /** A copy of the value, as an array of that type would give it back. */
  asStored<V>(type: KernelType<V>, value: NoInfer<V>): V;
  bitcast(type: KernelType<bigint>, value: bigint | Vec<2>): bigint;
  bitcast<T extends Numeric, V extends Numeric>(
    type: KernelType<T>,
    value: V,
  ): T extends Lane ? With<V, T> : T;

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

  atomicLoad<V extends number | object>(array: ReadonlyKernelArray<V>, index: number): V;
  atomicLoad<V extends number | object>(place: V): V;
  atomicStore<V>(array: KernelArray<V>, index: number, value: NoInfer<Part<V>>): void;
  atomicStore<V>(place: V, value: NoInfer<Part<V>>): void;
  /** Stores `value` if the element is `expected`, and returns the old value. */
  atomicCompareExchange<V>(
    array: KernelArray<V>,
    index: number,
    expected: NoInfer<Part<V>>,
    value: NoInfer<Part<V>>,
  ): V;
  atomicCompareExchange<V>(place: V, expected: NoInfer<Part<V>>, value: NoInfer<Part<V>>): V;

  /** True in the lowest lane that takes part. */
  elect(): boolean;
  subgroupAll(condition: boolean): boolean;
  subgroupAny(condition: boolean): boolean;
  /** Four u32, with a bit for each lane. */
  subgroupBallot(condition: boolean): Vec<4>;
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

  /** Bilinear, from an array of shape [height, width]. `u` runs from 0 to 1 along the width. */
  sample<V extends number | Vector>(
    image: ReadonlyKernelArray<V> & Shaped,
    u: number,
    v: number,
    options?: { readonly edge?: 'clamp' | 'repeat' | 'mirror' | 'zero' },
  ): V;

  fma<A extends Numeric, B extends Beside<A>, C extends Beside<Wider<A, B>>>(
    a: A,
    b: B,
    c: C,
  ): Wider<Wider<A, B>, C>;
  clamp<A extends Numeric, B extends Beside<A>, C extends Beside<Wider<A, B>>>(
    value: A,
    low: B,
    high: C,
  ): Wider<Wider<A, B>, C>;
  /** `a` where `t` is 0, and `b` where it is 1. */
  mix<A extends Numeric, B extends Beside<A>, C extends Beside<Wider<A, B>>>(
    a: A,
    b: B,
    t: C,
  ): Wider<Wider<A, B>, C>;
  /** 0 where `x` is below `edge`, and otherwise 1. */
  step<A extends Numeric, B extends Beside<A>>(edge: A, x: B): Wider<A, B>;
  smoothstep<A extends Numeric, B extends Beside<A>, C extends Beside<Wider<A, B>>>(
    low: A,
    high: B,
    x: C,
  ): Wider<Wider<A, B>, C>;

  dot<N extends number, L extends Lane = number>(a: Vec<N, L>, b: NoInfer<Vec<N, L> | L>): L;
  cross(a: Vec<3>, b: Vec<3>): Vec<3>;
  magnitude(vector: Vector): number;
  distance<A extends number | Vector>(a: A, b: Beside<A>): number;
  normalize<V extends Vector>(vector: V): V;
  reflect<V extends Vector>(incident: V, normal: NoInfer<V>): V;
  /** Zeros where all is reflected. */
  refract<V extends Vector>(incident: V, normal: NoInfer<V>, eta: number): V;

  outer<R extends number, C extends number>(a: Vec<R>, b: Vec<C>): Mat<R, C>;
  transpose<R extends number, C extends number>(matrix: Mat<R, C>): Mat<C, R>;
  determinant<N extends number>(matrix: Mat<N, N>): number;
  inverse<N extends number>(matrix: Mat<N, N>): Mat<N, N>;

  /** The gradient of `f` with respect to its first argument, in the form of that argument. */
  // biome-ignore lint/suspicious/noExplicitAny: Nothing tells the types of a function that is written in place.
  grad<V extends number | object = any, Rest extends unknown[] = any[]>(
    f: (value: V, ...rest: Rest) => number,
  ): <Given extends V>(value: Given, ...rest: Rest) => Gradient<Given>;

  isNaN(value: number): boolean;
  isInf(value: number): boolean;
}
