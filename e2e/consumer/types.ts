// Only type-checked. Each line under @ts-expect-error has to fail.
import {
  bool,
  constant,
  f32,
  GridloomError,
  i32,
  init,
  inout,
  input,
  kernel,
  matmul,
  output,
  sum,
  u32,
  vec,
} from 'gridloom';
import { compile } from 'gridloom/tools';

/** `true` only if the types are the same, which `any` never is. */
type Same<A, B> =
  (<T>() => T extends A ? 1 : 0) extends <T>() => T extends B ? 1 : 0 ? true : false;

const square = (v: number) => v * v;
const scaled = kernel(
  { a: f32, on: bool, x: input(f32), y: inout(f32), square, taps: [1, 2], T: constant(f32) },
  ({ a, on, x, y, square, taps, T }, g) => {
    true satisfies Same<[typeof a, typeof on, (typeof x)[0]], [number, boolean, number]>;
    const tile = g.shared(T, 64);
    tile[g.local] = square(x[g.id]) * taps[0];
    if (on) y[g.id] += a * g.groupSum(tile[0]) + x.shape[0];
    // @ts-expect-error An input cannot be written.
    x[g.id] = 0;
    // @ts-expect-error The helper keeps its own signature.
    square(on);
    // @ts-expect-error There is no such intrinsic.
    g.synchronise();
  },
);

const shifted = kernel({ by: vec(f32, 3), points: output(vec(f32, 3)) }, ({ by, points }, g) => {
  points[g.id] = by.mul(2).add(g.vec(1, 2, 3));
  // @ts-expect-error The array holds vectors.
  points[g.id] = true;
});

// @ts-expect-error The signature has no such entry.
kernel({ x: input(f32) }, ({ y }) => y);
// @ts-expect-error Arrays cannot hold bool.
input(bool);

const gpu = await init({ features: { subgroups: false } });
const x = gpu.array([1, 2, 3, 4], { shape: [2, 2] });
const y = gpu.zeros(f32, [2, 2]);
const counts = gpu.array(new Int32Array(4));

gpu.run(scaled, { a: 2, on: true, x, y }, { groups: 1 });
gpu.run(shifted, { by: [1, 2, 3], points: gpu.zeros(vec(f32, 3), 8) });
// @ts-expect-error An argument is missing.
gpu.run(scaled, { a: 2, on: true, x });
// @ts-expect-error The element type is wrong.
gpu.run(scaled, { a: 2, on: true, x: counts, y });
// @ts-expect-error So is the number of lanes.
gpu.run(shifted, { by: [1, 2, 3], points: gpu.zeros(vec(f32, 4), 8) });
// @ts-expect-error A number is not an array.
gpu.run(scaled, { a: 2, on: true, x: 1, y });
// @ts-expect-error What is fixed at compile time is not passed.
gpu.run(scaled, { a: 2, on: true, x, y, taps: [3, 4] });
// @ts-expect-error A size counts threads or groups.
gpu.run(scaled, { a: 2, on: true, x, y }, { threads: 4, groups: 1 });
// @ts-expect-error matmul takes floats.
matmul(counts, y);

const results = [
  await matmul(x, y).read(),
  await sum(counts).read(),
  await gpu.array([1], { type: u32 }).read(),
  await gpu.scope(() => gpu.zeros(i32, 1)).read(),
  (await compile(scaled, { target: 'wgsl' })).code,
] as const;
type Ints = Int32Array<ArrayBuffer>;
true satisfies Same<
  typeof results,
  readonly [Float32Array<ArrayBuffer>, Ints, Uint32Array<ArrayBuffer>, Ints, string]
>;

try {
  using temporary = gpu.zeros(f32, 1);
  await temporary.read();
} catch (error) {
  // @ts-expect-error Codes are a closed set.
  if (error instanceof GridloomError && error.code === 'oops') throw error;
}
