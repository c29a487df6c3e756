// The types of vectors, small matrices, images and atomics. Only type-checked, as types.ts is.
import {
  type DataType,
  f16,
  f32,
  type GpuArray,
  type InputArray,
  i32,
  init,
  inout,
  input,
  kernel,
  type Mat,
  type MatType,
  map,
  mat,
  output,
  type ReadonlyKernelArray,
  struct,
  sum,
  u8,
  u32,
  u64,
  type ValueOf,
  type Vec,
  type Vec2,
  type Vec3,
  type Vec4,
  type Vector,
  vec,
} from 'gridloom';
import type { Same } from './same.js';

const lambert = (normal: Vec3, light: Vec3) => Math.max(normal.dot(light.normalize()), 0);
const halfway = <N extends number>(a: Vec<N>, b: Vec<N>): Vec<N> => a.mix(b, 0.5).normalize();
const project = (camera: Mat<4>, at: Vec4): Vec2 => camera.mul(at).xy.div(at.w);

kernel({ p: vec(f32, 2), n: vec(f32, 3), wide: vec(f32, 8), y: output(vec(f32, 4)) }, (args, g) => {
  const { p, n, wide, y } = args;
  const twos = [p.yx, n.rb, halfway(p, p), g.vec(1, 2), g.fract(p), g.step(0.5, p), g.i32(p)];
  true satisfies Same<typeof twos, Vec2[]>;
  const threes = [
    p.xyx,
    g.vec(p, 1),
    g.vec(g.f32, 3)(1, 2, 3),
    n.cross(n).reflect(n).refract(n, 1.5),
    n.sub(1).abs().max(0).pow(2.2).sqrt().floor().clamp(0, n).fract().step(n),
    g.cross(n, g.normalize(n)),
    g.mix(0, 1, n),
    g.mix(n, n, 0.5),
    g.smoothstep(0, 1, n),
    g.clamp(n, 0, 1),
    g.refract(n, g.reflect(n, n), 1),
    g.groupSum(n),
    n.add([0, -9.8, 0]).cross([0, 0, 1]),
    n.map((lane, i) => lane * i),
  ];
  true satisfies Same<typeof threes, Vec3[]>;
  const numbers = [
    n.z,
    n.b,
    wide[7],
    lambert(n, n),
    g.mix(0, 1, 0.5),
    g.distance(p, p),
    p.magnitude(),
  ];
  true satisfies Same<typeof numbers, number[]>;
  const longs = g.vec(1n, 2n, 3n).add(1n);
  true satisfies Same<typeof longs, Vec3<bigint>>;
  const joined = g.vec(n, p, n);
  true satisfies Same<typeof joined, Vec<8>>;
  const [red, green] = n;
  y[g.id] = g.vec(red, green, p.mul(n.length));

  // @ts-expect-error Two lanes have no z.
  p.z;
  // @ts-expect-error Nor in a swizzle.
  p.xz;
  // @ts-expect-error Three have no alpha.
  n.a;
  // @ts-expect-error The two sets of letters do not mix.
  n.xg;
  // @ts-expect-error Swizzles are read-only.
  n.xy = p;
  // @ts-expect-error The lanes differ.
  p.add(n);
  // @ts-expect-error Either way round.
  n.add(p);
  // @ts-expect-error A list has to be as long.
  n.add([1, 2]);
  // @ts-expect-error On g too.
  g.dot(p, n);
  // @ts-expect-error In any argument.
  g.mix(0, p, n);
  // @ts-expect-error And in a helper for any number of lanes.
  halfway(p, n);
  // @ts-expect-error A cross product takes three lanes.
  p.cross(n);
  // @ts-expect-error The vector would be the edge.
  n.step(0.5);
  // @ts-expect-error Here too.
  n.smoothstep(0, 1);
  // @ts-expect-error The array has four lanes.
  y[0] = n;
  // @ts-expect-error These make five.
  y[0] = g.vec(n, p);
  // @ts-expect-error The helper takes three.
  lambert(y[0], n);
});

// A `Vector` has any number of lanes, under any name.
type Point = Vector;
const doubled = (v: Point): Point => v.mul(2 * v.z);
const first = <L extends number | bigint>(v: Vector<L>): L => v.x;
const total = (all: ReadonlyKernelArray<Vector>) => all[0].x + all[1].x;
kernel({ flat: inout(vec(f32, 2)), solid: inout(vec(f32, 3)) }, ({ flat, solid }, g) => {
  solid[0] = doubled(solid[1]).add(g.vec(...solid[2]));
  flat[0] = doubled(flat[1]).mul(first(flat[2]) + total(flat) + total(solid));
  g.vec(1n, 2n) satisfies Vector<bigint>;
  // @ts-expect-error Its lanes are numbers.
  doubled(g.vec(1n, 2n));
});

const Body = struct({ mass: f32, at: vec(f32, 3), spin: struct({ turn: mat(f32, 3, 3) }) });
const turning = kernel(
  { camera: mat(f32, 4, 4), flatten: mat(f32, 2, 3), from: input(Body), to: inout(Body) },
  ({ camera, flatten, from, to }, g) => {
    const { at, spin } = from[g.id];
    const squares = [
      spin.turn.inverse().transpose().mul(spin.turn).mul(2).add(spin.turn).neg().div(3),
      flatten.transpose().mul(flatten),
      g.inverse(g.mat(at, at, [0, 0, 1])),
      g.mat([1, 0, 0], [0, 1, 0], at),
      g.outer(at, at).with(0, [1, 2, 3]),
      g.array(g.mat(g.f32, 3, 3), 2)[0],
    ];
    true satisfies Same<typeof squares, Mat<3, 3>[]>;
    const flats = [flatten.mul(at), at.mul(g.transpose(flatten)), project(camera, camera[0])];
    true satisfies Same<typeof flats, Vec2[]>;
    at.xy.outer(at) satisfies Mat<2, 3>;
    to[g.id] = { ...from[0], mass: flatten[1][2] * camera.determinant() * g.determinant(camera) };
    to[g.id].spin.turn = squares[0];

    // @ts-expect-error The inner sizes differ.
    flatten.mul(flatten);
    // @ts-expect-error A column has as many lanes as the matrix has columns.
    flatten.mul(at.xy);
    // @ts-expect-error A row has as many as it has rows.
    at.mul(flatten);
    // @ts-expect-error The sizes differ.
    camera.add(spin.turn);
    // @ts-expect-error It is not square.
    flatten.inverse();
    // @ts-expect-error On g too.
    g.determinant(flatten);
    // @ts-expect-error The rows differ in length.
    g.mat(at, [1, 2]);
    // @ts-expect-error Matrices are immutable.
    camera[0] = camera[1];
    // @ts-expect-error An input's elements cannot be written.
    from[0].mass = 1;
    // @ts-expect-error At any depth.
    spin.turn = squares[0];
  },
);
// @ts-expect-error A matrix has up to four rows.
mat(f32, 5, 5);
// @ts-expect-error Its numbers have 32 bits or are doubles.
mat(f16, 2, 2);

const ball = (at: Vec3, radius: number) => at.magnitude() - radius;
kernel({ p: vec(f32, 3), turn: mat(f32, 3, 3), bodies: input(Body) }, ({ p, turn, bodies }, g) => {
  const cube = (x: number) => x ** 3;
  const slopes = [
    g.grad(cube)(2),
    g.grad(g.grad(cube))(p.x),
    g.grad(ball)(p, 1),
    g.grad((m: Mat<3>) => m.determinant())(turn),
    g.grad((pair: readonly [2, Vec3]) => pair[0] * pair[1].x)([2, p]),
    g.grad((body: (typeof bodies)[0]) => body.mass)(bodies[0]),
    g.grad((it: { all: Vec2[] }) => it.all[0].x)({ all: [p.xy] }).all,
  ] as const;
  type Slopes = [number, number, Vec3, Mat<3>, [number, Vec3], ValueOf<typeof Body>, Vec2[]];
  true satisfies Same<typeof slopes, Readonly<Slopes>>;
  // A function that is written in place needs no types.
  const normal = g.grad((at, radius) => ball(at, radius))(p, 1);
  true satisfies Same<typeof normal, Vec3>;

  // @ts-expect-error The function has to give one number.
  g.grad((at: Vec3) => at);
  // @ts-expect-error A string has no gradient.
  g.grad((text: string) => text.length);
  // @ts-expect-error The lanes differ.
  g.grad(ball)(p.xy, 1);
  // @ts-expect-error The other arguments are passed too.
  g.grad(ball)(p);
});

const corner = (image: InputArray<Vec4>) => image.get(0, 0);
kernel({ image: input(vec(u8, 4)), heights: inout(f32) }, ({ image, heights }, g) => {
  const colours = [
    g.sample(image, 0.5, 0.5, { edge: 'mirror' }),
    image.get(g.y, g.x),
    corner(image),
  ];
  true satisfies Same<typeof colours, Vec4[]>;
  heights.set(g.y, g.x, g.sample(heights, 0, 1) + heights.get(0, 0));
  heights[0] = image.reduce((total, pixel) => total + pixel.a, heights.at(-1) ?? 0);
  // @ts-expect-error An input has no set.
  image.set(0, 0, colours[0]);
  // @ts-expect-error The array holds numbers.
  heights.set(0, 0, colours[0]);
  // @ts-expect-error There is no such edge.
  g.sample(image, 0, 0, { edge: 'wrap' });
  // @ts-expect-error Shared memory has no shape.
  g.sample(g.shared(g.f32, 4), 0, 0);
});

const Cell = struct({ mass: f32, velocity: vec(f32, 2), hits: u32 });
kernel({ grid: inout(Cell), forces: inout(vec(f32, 3)) }, ({ grid, forces }, g) => {
  const push = g.vec(1, 2, 3);
  const old = [
    g.atomicAdd(forces, 0, push),
    g.atomicAdd(forces[0].x, 1),
    g.atomicMax(grid[0].velocity, push.xy),
    g.atomicAdd(grid, 0, { mass: 1, velocity: push.xy }).velocity,
    g.atomicAdd(grid[0], { hits: 1 }).hits,
    g.atomicCompareExchange(grid[0].hits, 0, 1),
    g.atomicLoad(grid[0].mass),
  ] as const;
  true satisfies Same<typeof old, readonly [Vec3, number, Vec2, Vec2, number, number, number]>;
  g.atomicStore(grid[0].mass, 0);
  // @ts-expect-error The lanes differ.
  g.atomicAdd(forces, 0, push.xy);
  // @ts-expect-error There is no such field.
  g.atomicAdd(grid, 0, { mass: 1, speed: 1 });
  // @ts-expect-error A struct takes fields.
  g.atomicAdd(grid, 0, 1);
  // @ts-expect-error An array needs an index.
  g.atomicAdd(forces, push);
});

const gpu = await init();
const bodies = gpu.zeros(Body, 4);
gpu.run(turning, {
  camera: new Float32Array(16),
  flatten: [1, 0, 0, 0, 1, 0],
  from: bodies,
  to: bodies,
});

const rows = [
  [1, 0, 0],
  [0, 1, 0],
];
gpu.run(turning, { camera: new Float32Array(16), flatten: rows, from: bodies, to: bodies });

const masses = [map((body) => body.mass, bodies), map((v) => v.x, gpu.zeros(vec(f32, 2), 4))];
true satisfies Same<typeof masses, GpuArray<typeof f32>[]>;
const places = map((body) => body.spin.turn.mul(body.at), bodies);
true satisfies Same<typeof places, GpuArray<DataType<'f32', 3>>>;
const turns = map((body) => body.spin.turn, bodies);
true satisfies Same<typeof turns, GpuArray<MatType<'f32', 3, 3>>>;
// With integers among the fields, the function decides which type of number it is.
const tags = map((one) => one.tag, gpu.zeros(struct({ id: u64, tag: i32, mass: f32 }), 4));
(await sum(tags).read())[0] satisfies number;
