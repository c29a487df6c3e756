// Vectors and small matrices as TypeScript sees them. Nothing here exists at run time.

export type Lane = number | bigint;

/**
 * A vector of `N` lanes. Operators work on vectors too, but TypeScript can only type the methods.
 */
// TypeScript compares two uses of one mapped alias by their arguments. So a `Vec<2>` passes for a
// `Vec<any>`, which is a `Vector`, though it has no `z`.
export type Vec<in out N extends number, in out L extends Lane = number> = {
  readonly [K in keyof Members<N, L> | Swizzle<N>]: K extends keyof Members<N, L>
    ? Members<N, L>[K]
    : Swizzled<K, L>;
};

/** `T` under its own name. A plain alias would rename it, and lose that comparison. */
type Unnamed<T, L> = [L] extends [never] ? T : T;

export type Vec2<L extends Lane = number> = Unnamed<Vec<2, L>, L>;
export type Vec3<L extends Lane = number> = Unnamed<Vec<3, L>, L>;
export type Vec4<L extends Lane = number> = Unnamed<Vec<4, L>, L>;
/** A vector whose number of lanes is not checked. */
// biome-ignore lint/suspicious/noExplicitAny: It passes for any number of lanes, and any for it.
export type Vector<L extends Lane = number> = Unnamed<Vec<any, L>, L>;

export type Named<Names extends string, T> = { readonly [name in Names]: T };

type Letters<N, Two, Third, Fourth> = N extends 2
  ? Two
  : N extends 3
    ? Two | Third
    : Two | Third | Fourth;
type Words<A extends string> = `${A}${A | ''}${A | ''}${A | ''}`;
type Swizzle<N> = Words<Letters<N, 'x' | 'y', 'z', 'w'>> | Words<Letters<N, 'r' | 'g', 'b', 'a'>>;

type Letter = 'x' | 'y' | 'z' | 'w' | 'r' | 'g' | 'b' | 'a';
type Swizzled<Word, L extends Lane> = Word extends Letter
  ? L
  : Word extends `${Letter}${Letter}`
    ? Vec<2, L>
    : Word extends `${Letter}${Letter}${Letter}`
      ? Vec<3, L>
      : Vec<4, L>;

/** A vector, or a list of its `N` numbers. */
export type Lanes<N extends number, L extends Lane = number> =
  Vec<N, L> | (readonly [L, ...L[]] & { readonly length: N });

/** A number stands for all lanes. */
type Operand<N extends number, L extends Lane = number> = Lanes<N, L> | L;

// The lane-wise functions of `g`, which are methods too.
export type CountFunctions = 'popcount' | 'leadingZeros' | 'trailingZeros' | 'findFirstSet';
export type FloatFunctions =
  | 'rsqrt'
  | 'erf'
  | 'sigmoid'
  | 'degrees'
  | 'radians'
  | 'fract'
  | `${'pack' | 'unpack'}${'F16' | 'E4m3' | 'E5m2'}`;
export type PairFunctions =
  'addSat' | 'subSat' | 'mulHi' | 'floorMod' | 'rhypot' | 'dot4I8' | 'dot4U8';

type MathFunctions =
  | 'floor'
  | 'ceil'
  | 'trunc'
  | 'round'
  | 'fround'
  | 'f16round'
  | 'clz32'
  | 'sqrt'
  | 'cbrt'
  | `exp${'' | 'm1'}`
  | `log${'' | '2' | '10' | '1p'}`
  | `${'' | 'a'}${'sin' | 'cos' | 'tan'}${'' | 'h'}`;

interface Members<N extends number, L extends Lane>
  extends Iterable<L>,
    Named<'reverseBits' | 'abs' | 'neg' | 'sign', () => Vec<N, L>>,
    Named<CountFunctions | FloatFunctions | MathFunctions, () => Vec<N>>,
    Named<'add' | 'sub' | 'div' | 'rem' | 'pow' | PairFunctions, (b: Operand<N, L>) => Vec<N, L>>,
    Named<'atan2' | 'imul', (b: Operand<N>) => Vec<N>>,
    Named<'min' | 'max' | 'hypot', (...others: Operand<N, L>[]) => Vec<N, L>> {
  readonly length: 0 extends 1 & N ? number : N;
  readonly [lane: number]: L;
  with(lane: number, value: L): Vec<N, L>;
  map<R extends Lane>(
    f: (value: L, lane: number, vector: Vec<N, L>) => R,
  ): Vec<N, [R] extends [bigint] ? bigint : number>;
  some(test: (value: L, lane: number) => unknown): boolean;
  every(test: (value: L, lane: number) => unknown): boolean;
  forEach(f: (value: L, lane: number) => void): void;
  reduce(f: (result: L, value: L, lane: number) => L, first?: L): L;
  reduce<R>(f: (result: R, value: L, lane: number) => R, first: R): R;

  mul(b: Operand<N, L>): Vec<N, L>;
  /** This as a row, times the matrix. */
  mul<C extends number>(matrix: Mat<N, C>): Vec<C>;
  fma(b: Operand<N, L>, c: Operand<N, L>): Vec<N, L>;
  clamp(low: Operand<N, L>, high: Operand<N, L>): Vec<N, L>;
  mix(b: Operand<N>, t: Operand<N>): Vec<N>;
  /** This is the edge. For a number as the edge, use `g.step(edge, x)`. */
  step(x: Vec<N>): Vec<N>;
  /** This is the low edge. For numbers as the edges, use `g.smoothstep(low, high, x)`. */
  smoothstep(high: Operand<N>, x: Vec<N>): Vec<N>;

  dot(b: Operand<N, L>): L;
  cross(this: Vec<3>, b: Lanes<3>): Vec<3>;
  outer<C extends number>(b: Vec<C>): Mat<N, C>;
  magnitude(): number;
  distance(b: Operand<N>): number;
  normalize(): Vec<N>;
  reflect(normal: Lanes<N>): Vec<N>;
  refract(normal: Lanes<N>, eta: number): Vec<N>;
}

/** A small matrix of `R` rows and `C` columns. `m[i]` is a row. */
export interface Mat<in out R extends number, in out C extends number = R>
  extends Iterable<Vec<C>> {
  readonly [row: number]: Vec<C>;
  readonly length: R;
  with(index: number, row: Lanes<C>): Mat<R, C>;
  add(b: Mat<R, C> | number): Mat<R, C>;
  sub(b: Mat<R, C> | number): Mat<R, C>;
  div(b: number): Mat<R, C>;
  neg(): Mat<R, C>;
  mul(b: number): Mat<R, C>;
  /** This times the vector as a column. */
  mul(vector: Lanes<C>): Vec<R>;
  /** The matrix product. */
  mul<K extends number>(matrix: Mat<C, K>): Mat<R, K>;
  transpose(): Mat<C, R>;
  determinant(this: Mat<C, R>): number;
  inverse(this: Mat<C, R>): Mat<R, C>;
}

type Tallies = {
  2: [0, 0];
  3: [0, 0, 0];
  4: [0, 0, 0, 0];
  8: [...Tallies[4], ...Tallies[4]];
  16: [...Tallies[8], ...Tallies[8]];
};

/** The vector that these numbers and vectors make, side by side. */
export type Joined<Parts, L extends Lane, Tally extends 0[] = []> = Parts extends []
  ? Vec<Tally['length'], L>
  : Parts extends [infer First, ...infer Rest]
    ? 0 extends 1 & First
      ? Vector<L>
      : [First] extends [Lane]
        ? Joined<Rest, L, [...Tally, 0]>
        : First extends { length: infer N extends keyof Tallies }
          ? Joined<Rest, L, [...Tally, ...Tallies[N]]>
          : Vector<L>
    : Vector<L>;
