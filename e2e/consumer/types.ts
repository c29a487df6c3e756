// Only type-checked. Each line under @ts-expect-error has to fail.
import {
  arange,
  argmax,
  argsort,
  attention,
  bernoulli,
  bf16,
  bincount,
  bool,
  concat,
  constant,
  conv2d,
  cumsum,
  type ElementType,
  eye,
  f16,
  f32,
  fft,
  filter,
  fn,
  fromFunction,
  full,
  type GpuArray,
  GridloomError,
  type HostValue,
  histogram,
  i32,
  i64,
  ifft,
  init,
  inout,
  input,
  irfft,
  kernel,
  layerNorm,
  linspace,
  map,
  matmul,
  mean,
  nonzero,
  normal,
  output,
  type Pixel,
  pad,
  prod,
  quantile,
  quantize,
  reduce,
  rfft,
  roll,
  scan,
  scatterAdd,
  searchsorted,
  softmax,
  sort,
  sortPairs,
  stack,
  struct,
  sum,
  type TuningCache,
  take,
  takeAlongAxis,
  topk,
  u8,
  u32,
  u64,
  uniform,
  unique,
  type Vec2,
  type Vec3,
  variance,
  vec,
  wgsl,
} from 'gridloom';
import { compile } from 'gridloom/tools';
import type { Same } from './same.js';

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
// @ts-expect-error Vectors cannot hold bool.
vec(bool, 2);
// @ts-expect-error Nor five lanes.
vec(f32, 5);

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
gpu.run(scaled, { a: 2, on: true, x, y }, { shape: y.shape });
// @ts-expect-error Or it is a shape.
gpu.run(scaled, { a: 2, on: true, x, y }, { shape: [2, 2], threads: 4 });
// @ts-expect-error A shape is not on the device.
gpu.run(scaled, { a: 2, on: true, x, y }, { shape: counts });
// @ts-expect-error Sizes go in one list.
x.reshape(4, 1);

const captor = fn(
  (v: number) => square(v),
  () => [square, 2, { tables: [x, counts] }],
);
true satisfies Same<typeof captor, typeof square>;
// @ts-expect-error A list holds no symbols.
fn(square, () => [Symbol.iterator]);
// @ts-expect-error matmul takes floats.
matmul(counts, y);

const results = [
  await matmul(x, y).read(),
  await sum(counts).read(),
  await gpu.array([1], { type: u32 }).read(),
  await gpu.scope(() => gpu.zeros(i32, 1)).read(),
  (await compile(scaled, { target: 'wgsl', upTo: 1024 })).code,
] as const;
type Ints = Int32Array<ArrayBuffer>;
true satisfies Same<
  typeof results,
  readonly [Float32Array<ArrayBuffer>, Ints, Uint32Array<ArrayBuffer>, Ints, string]
>;

const Body = struct({ id: u64, alive: bool, at: vec(f16, 3), inner: struct({ tag: u8 }) });
type Body = { id: bigint; alive: boolean; at: number[]; inner: { tag: number } };
true satisfies Same<HostValue<typeof Body>, Body>;
// @ts-expect-error A field needs a type.
struct({ mass: 1 });

const step = kernel(
  {
    first: Body,
    seed: i64,
    from: input(Body),
    to: inout(Body),
    flags: output(bool),
    wide: inout(vec(i64, 2)),
  },
  ({ first, seed, from, to, flags, wide }, g) => {
    const one = to[g.id];
    true satisfies Same<[typeof seed, typeof one.id, typeof one.at], [bigint, bigint, Vec3]>;
    one.inner.tag += 1;
    one.at = first.at.map((lane, i) => lane * i).with(0, g.erf(g.f16(1)));
    to[0] = { ...from[1], id: g.mulHi(seed, 3n) + g.u64(1) };
    flags[g.id] = one.alive && g.popcount(seed) > g.dot4U8(1, 2);
    wide[0] = wide[1].add(seed).mul(g.vec(1n, seed));
    const words = g.bitcast(g.vec(g.u32, 2), seed);
    const bits = [
      g.bitcast(g.u64, words),
      g.bitcast(g.f32, 1),
      g.dot(wide[0], 1n),
      g.i32(wide[0]),
    ] as const;
    true satisfies Same<typeof bits, readonly [bigint, number, bigint, Vec2]>;
    const tile = g.shared(g.struct({ n: g.i64, v: g.vec(g.f32, 8) }), 4);
    tile[0].n += BigInt(g.findFirstSet(tile[1].v.reduce((a, b) => a + b)));
    // @ts-expect-error A 64-bit field takes BigInts.
    one.id = 1;
    // @ts-expect-error A field is missing.
    to[0] = { id: 1n };
    // @ts-expect-error Vectors are immutable.
    one.at.x = 1;
  },
);

const body = { id: 1, alive: true, at: [1, 2, 3], inner: { tag: 4 } };
const bodies = gpu.array([body], { type: Body });
const flags = gpu.array([true, false], { type: bool });
const passed = {
  first: body,
  seed: 1n,
  from: bodies,
  to: bodies,
  flags,
  wide: gpu.zeros(vec(i64, 2), 2),
};
gpu.run(step, passed);
bodies.slice(0, 1).write([{ ...body, id: 2n }]);
// @ts-expect-error The struct is another.
gpu.run(step, { ...passed, to: gpu.zeros(struct({ id: u64 }), 1) });
// @ts-expect-error Bytes are not bools.
gpu.run(step, { ...passed, flags: gpu.array(new Uint8Array(2)) });
// @ts-expect-error A field is missing.
bodies.write([{ id: 1n }]);
// @ts-expect-error Floats are not BigInts.
x.write([1n]);

const small = [
  await bodies.transpose().contiguous().read(),
  await flags.read(),
  await gpu.array(new Int16Array(4)).slice(1).read(),
  await gpu.array(new BigUint64Array(4)).read(),
  await gpu.array([0.5], { type: bf16 }).read(),
] as const;
true satisfies Same<
  typeof small,
  readonly [
    Body[],
    Uint8Array<ArrayBuffer>,
    Int16Array<ArrayBuffer>,
    BigUint64Array<ArrayBuffer>,
    Float32Array<ArrayBuffer>,
  ]
>;

using recording = gpu.record(() => matmul(x, y));
recording.replay({ a: 3 });
const profile = await gpu.profile(async () => recording.result.read());
true satisfies Same<typeof profile.result, Float32Array<ArrayBuffer>>;
// @ts-expect-error New values come by name.
recording.replay(3);

using scaling = gpu.record(
  ({ from, rate }) => map((v, k) => v * k, from, rate, { label: 'scale' }),
  { from: x, rate: 0.1 },
);
scaling.result satisfies GpuArray<typeof f32>;
scaling.replay({ from: y, rate: 0.01 });
interface Rates {
  rate: number;
}
declare const rates: Rates;
gpu.record(({ rate }) => map((v, k) => v * k, x, rate), rates).replay(rates);
// @ts-expect-error An input keeps its kind.
scaling.replay({ rate: x });
// @ts-expect-error Inputs are arrays and numbers.
gpu.record(({ name }) => name, { name: 'x' });
// @ts-expect-error A label is text.
sum(x, { label: 1 });

const args = { a: 2, on: true, x, y };
await Promise.all([gpu.prepare(scaled), gpu.prepare(scaled, args), gpu.prepare(recording)]);
await gpu.prepare(() => sum(x));
gpu.run(scaled, args, { groups: counts });
// @ts-expect-error Counts are integers.
gpu.run(scaled, args, { groups: x });
// @ts-expect-error An argument is missing.
await gpu.prepare(scaled, { a: 2 });

const tunedKernel = gpu.tune('scaled', { scaled, again: scaled }, { key: ({ a }) => a });
tunedKernel(args, { groups: 1 });
const tunedSum = gpu.tune('sum', [
  (of: typeof x) => sum(of),
  (of: typeof x) => sum(of.contiguous()),
]);
true satisfies Same<ReturnType<typeof tunedSum>, typeof x>;
const cache: TuningCache = gpu.exportTuning();
await init({ tuning: cache });
// @ts-expect-error A tuned kernel takes what its candidates take.
tunedKernel({ ...args, x: counts });
// @ts-expect-error So does a tuned function.
tunedSum(counts);

const picture = gpu.fromImage(new VideoFrame(new Image(), { timestamp: 0 }));
true satisfies Same<typeof picture, GpuArray<Pixel>>;
gpu.draw(picture, new OffscreenCanvas(1, 1));
const raw = wgsl({ a: f32, y: output(f32) }, '');
gpu.run(raw, { a: 1, y: gpu.wrap(x.buffer, f32, 4) });
// @ts-expect-error A wrapped buffer has the type that it was given.
gpu.run(raw, { a: 1, y: gpu.wrap(x.buffer, u32, 4) });
// @ts-expect-error WGSL takes no constants.
wgsl({ taps: [1, 2] }, '');
// @ts-expect-error Pixels do not go into floats.
gpu.fromImage(new Image(), { out: x });

// The library: what each function gives, and what the user's functions are given.
const halves = gpu.zeros(f16, [2, 2]);
const bytes = gpu.zeros(u8, 4);
const points = gpu.zeros(vec(f32, 3), 4);
const count = gpu.zeros(i32, 1);

const floats = [
  map((a, b, scale) => a + b * scale, x, y, 2),
  map((a, g) => g.erf(a), x),
  map((v) => v.x, points, { type: f32 }),
  mean(bytes, { axis: [0], keepDims: true }),
  reduce(x, (a, b) => Math.max(a, b), -Infinity, { axis: -1, out: y }),
  await filter(x, (a) => a > 0),
  filter(x, (a) => a > 0, { count }),
  matmul(x, halves),
  matmul(x, quantize(halves, { bits: 4 })),
  matmul(x, y, { epilogue: (value, bias, scale) => (value + bias) * scale, inputs: [y, 2] }),
  conv2d(x, y, { stride: [1, 2], padding: 1, bias: y }),
  fft(x).im,
  uniform(gpu, 4, { seed: 1n }),
  topk(x, 1).values,
  sum(halves),
  prod(halves),
  cumsum(halves),
  sum(counts, { type: f32 }),
  matmul(halves, halves, { type: f32 }),
  matmul(halves, halves, { epilogue: (value, bias) => value + bias, inputs: [x] }),
  conv2d(halves, halves, { type: f32 }),
  conv2d(halves, halves, { bias: x }),
];
true satisfies Same<typeof floats, GpuArray<typeof f32>[]>;
const halfFloats = [
  map((a, b) => a + b, halves, halves, { type: f16 }),
  sum(halves, { type: f16 }),
  cumsum(halves, { out: halves }),
  matmul(x, y, { type: f16 }),
  matmul(halves, halves, { epilogue: (value, on, k) => (on ? value : k), inputs: [flags, 2] }),
  conv2d(halves, halves),
  conv2d(halves, halves, { bias: halves }),
  matmul(halves, halves),
  attention(halves, halves, halves, { causal: true }),
  softmax(halves),
  layerNorm(halves, { weight: x }),
  normal(gpu, [2, 2], { type: f16 }),
];
true satisfies Same<typeof halfFloats, GpuArray<typeof f16>[]>;
// Whether a small type is kept depends on what the function does.
const mapped = map((a, b) => a + b, halves, halves);
true satisfies Same<typeof mapped, GpuArray<typeof f16 | typeof f32>>;
const folded = [reduce(bytes, (a, b) => a + b, 0), scan(bytes, (a, b) => a + b, 0)];
true satisfies Same<typeof folded, GpuArray<typeof u8 | typeof i32>[]>;
const longs = [
  sum(counts, { type: i64 }),
  prod(bytes, { type: i64, axis: 0 }),
  cumsum(counts, { type: i64 }),
  reduce(counts, (a, b) => a + b + 0n, 0n, { type: i64 }),
  scan(counts, (a, b) => a + b + 0n, 0n, { type: i64 }),
];
true satisfies Same<typeof longs, GpuArray<typeof i64>[]>;
const signed = [sum(flags), argmax(x), topk(x, 1).indices, sort(counts), sortPairs(counts, x).keys];
true satisfies Same<typeof signed, GpuArray<typeof i32>[]>;
const unsigned = [sum(bytes), cumsum(bytes), histogram(x, { range: [0, 1] })];
true satisfies Same<typeof unsigned, GpuArray<typeof u32>[]>;
const truths = [map((a) => a > 0, x), bernoulli(gpu, 4)];
true satisfies Same<typeof truths, GpuArray<typeof bool>[]>;
const moved = [sortPairs(x, bodies).values, scan(bodies, (a, b) => (b.alive ? b : a), body)];
true satisfies Same<typeof moved, GpuArray<typeof Body>[]>;

map(
  (point, flag, one) => {
    true satisfies Same<[typeof point, typeof flag, typeof one.id], [Vec3, boolean, bigint]>;
    return point;
  },
  points,
  flags,
  bodies,
);
// An array that has no type, as in plain JavaScript, holds whatever the function takes.
const untyped = JSON.parse('0');
map((a, b) => a * b, untyped, matmul(untyped, untyped));
// @ts-expect-error The operand holds vectors.
map((a: number) => a, points);
// @ts-expect-error The identity is an element.
reduce(points, (a, b) => a.add(b), 0);
// @ts-expect-error So is what the function returns.
scan(x, (a, b) => a > b, 0);
// @ts-expect-error The sum of bytes has 32 bits.
sum(bytes, { out: bytes });
// @ts-expect-error A product is of floats.
matmul(x, y, { type: i32 });
// @ts-expect-error Structs cannot be added.
sum(bodies);
// @ts-expect-error Vectors have no order.
argmax(points);
// @ts-expect-error So they are no keys.
sort(points);
// @ts-expect-error A scan has one axis.
cumsum(x, { axis: [0, 1] });
// @ts-expect-error Without a count it gives a promise.
filter(x, (a) => a > 0).read();
// @ts-expect-error Weights have 4 or 8 bits.
quantize(x, { bits: 2 });
// @ts-expect-error Transforms are in f32.
fft(halves);
// @ts-expect-error Normal numbers are floats.
normal(gpu, 4, { type: i32 });

// Views, and arrays that are made, joined, indexed or selected.
const mask = gpu.zeros(bool, 2);
const moreFloats = [
  x.slice(undefined, 1, { axis: -1, step: -1 }).flip([0]).reshape([-1]).broadcastTo([2, 2]),
  counts.view(f32),
  gpu.array([
    [1, 2],
    [3, 4],
  ]),
  gpu.array(await x.readBytes(), { type: f32 }),
  full(gpu, [2, 2], 1),
  linspace(gpu, 0, 1, 5),
  eye(gpu, 2),
  fromFunction(gpu, [2, 2], (i, j) => i + j, { type: f32 }),
  concat([x, y], { axis: 1 }),
  stack([x, y]),
  pad(
    x,
    [
      [1, 0],
      [0, 1],
    ],
    { mode: 'reflect' },
  ),
  roll(x, [1, 1], { axis: [0, 1] }),
  take(x, arange(gpu, 2), { axis: 0 }),
  takeAlongAxis(x, argsort(x, { axis: 0 })),
  scatterAdd(x, counts, 1),
  bincount(counts, { length: 2, weights: halves }),
  await filter(x, mask),
  unique(x, { count }),
  mean(halves, { type: f32 }),
  variance(halves, { ddof: 1 }),
  quantile(bytes, [0.5], { keepDims: true }),
  softmax(x, { axis: 0 }),
  layerNorm(x, { axis: 0 }),
  ifft(x, y, { axis: [0, 1] }).re,
  irfft(rfft(x).re, undefined, { length: 2 }),
];
true satisfies Same<typeof moreFloats, GpuArray<typeof f32>[]>;
const moreHalves = [
  sort(halves, { axis: 0 }),
  quantile(halves, 0.5),
  await unique(halves),
  linspace(gpu, 0, 1, 5, { type: f16 }),
];
true satisfies Same<typeof moreHalves, GpuArray<typeof f16>[]>;
const places = [
  await nonzero(flags),
  nonzero(x, { count }),
  searchsorted(x, 1, { side: 'right' }),
  arange(gpu, 0, 9, { step: 2, type: i32 }),
];
true satisfies Same<typeof places, GpuArray<typeof i32>[]>;
const others = [
  full(gpu, 2, true),
  full(gpu, 2, 1n),
  fromFunction(gpu, 2, (i) => i > 0),
  bincount(counts, { length: 2 }),
  bincount(counts, { length: 2, type: i64 }),
  bodies.field('inner').field('tag'),
  pad(bodies, 1, { value: body }),
] as const;
type ArraysOf<T extends ElementType[]> = { readonly [K in keyof T]: GpuArray<T[K]> };
others satisfies ArraysOf<
  [typeof bool, typeof i64, typeof bool, typeof u32, typeof i64, typeof u8, typeof Body]
>;
declare const texture: GPUTexture;
x.write(y, 0);
x.write([
  [1, 2],
  [3, 4],
]);
bodies.write(new DataView(await bodies.readBytes()));
gpu.draw(x, texture, {
  range: [0, 9],
  colormap: points,
});
// @ts-expect-error There is no such map.
gpu.draw(x, new OffscreenCanvas(1, 1), { colormap: 'jet' });
// @ts-expect-error The struct has no such field.
bodies.field('mass');
// @ts-expect-error An array is written from one of its own type.
x.write(counts);
// @ts-expect-error A vector needs its type.
full(gpu, 2, [1, 2]);
// @ts-expect-error The steps are floats.
linspace(gpu, 0, 4, 5, { type: i32 });
// @ts-expect-error After the places comes g.
fromFunction(gpu, [2, 2], (i, j, k: number) => i + j + k);
// @ts-expect-error The arrays have one type.
concat([x, counts]);
// @ts-expect-error There is no such mode.
pad(x, 1, { mode: 'mirror' });
// @ts-expect-error Vectors are no indices.
take(x, points);
// @ts-expect-error Structs cannot be added to.
scatterAdd(bodies, counts, 1);
// @ts-expect-error It needs a length.
bincount(counts, {});
// @ts-expect-error A mask holds bools.
filter(x, y);
// @ts-expect-error Without a count it gives a promise.
unique(x).read();
// @ts-expect-error A sort has one axis.
sort(x, { axis: [0, 1] });

try {
  using temporary = gpu.zeros(f32, 1);
  await temporary.read();
} catch (error) {
  if (error instanceof GridloomError && error.code === 'overflow') throw error;
  // @ts-expect-error Codes are a closed set.
  if (error instanceof GridloomError && error.code === 'oops') throw error;
}
