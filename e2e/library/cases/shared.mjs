// Sizes, types and functions that several families use.
import { f32, f64, i32, struct, u8, u32, vec } from 'gridloom';
import { isLong, limitsOf, NUMBERS } from '../../conformance/scalars.mjs';
import { lengthOf } from '../reference/shapes.mjs';
import { VIEWS } from '../tensor.mjs';

/** Lengths of a row on both sides of likely changes of plan, for each level. */
export const LENGTHS = [
  [1, 3, 64, 257, 4099, 33_333],
  [
    2, 4, 5, 8, 16, 17, 31, 32, 33, 63, 65, 127, 128, 129, 255, 256, 509, 512, 513, 1021, 1024,
  ].concat([1025, 2047, 2048, 2049, 4096, 8192, 8193, 16_384, 16_385, 65_536, 65_537, 100_000]),
  [262_144, 1_000_003, 4_194_305],
];

/** Shapes whose last axis takes each of `LENGTHS`, with as many rows as keeps them small. */
export const rowShapes = (t) =>
  t.upTo(...LENGTHS).map((n) => [Math.min(Math.ceil(9000 / n) + (n < 50_000 ? 1 : 0), 301), n]);

/** A shape of `rank` axes and about `most` elements at most. */
export function randomShape(t, rank = t.between(1, 4), most = [2e4, 1e5, 2e6][t.level]) {
  const shape = [];
  for (let left = most; shape.length < rank; left /= shape.at(-1))
    shape.push(t.between(1, Math.max(left, 1) ** (shape.length < rank - 1 ? 0.7 : 1)));
  const turn = t.oneOf([...shape.keys()]);
  return [...shape.slice(turn), ...shape.slice(0, turn)];
}

/** Random terms, of which no sum along an axis of `shape` leaves 32 bits, though it may need them. */
export function termsFor(t, shape, type) {
  const x = t.random(shape, type);
  if (!/[iu]32/.test(type.scalar)) return x;
  x.data = x.data.map((value) => value / lengthOf(x.shape));
  return x;
}

export const randomView = (t) => t.oneOf([undefined, undefined, ...VIEWS]);

export const ALL_NUMBERS = [...NUMBERS, f64];

/** Whole numbers from 0 up to but not including `below`. */
export const indicesBelow = (t, below, shape, type = i32) =>
  t.from(
    shape,
    () => (/[iu]64/.test(type.scalar) ? BigInt : Number)(Math.floor(t.next() * below)),
    type,
  );

/** Indices that are out of range of any short axis, among 0 and 1. Some have those as low bits. */
export function straysOf(t, type) {
  const [low, high] = limitsOf(type);
  const all = [
    1n,
    -1n,
    0n,
    low,
    high,
    100n,
    2n ** 32n,
    2n ** 32n + 1n,
    -(2n ** 32n),
    2n ** 30n,
    2n ** 31n,
    1n,
  ];
  const held = all.filter((index) => index >= low && index <= high);
  return t.list(isLong(type) ? held : held.map(Number), type);
}

/** On the checker, the work so far must have gone out of range, and done nothing else wrong. */
export async function checkReported(t, what) {
  if (!t.isChecked) return;
  const kinds = (await t.gpu.findings()).map(({ kind }) => kind);
  t.equal(`what is found in ${what}`, [...new Set(kinds)], ['out-of-range']);
}

/** Whether to try many kernels on little data. The checker has no shaders to compile. */
export const isBroad = (t) => t.level > 0 || t.isChecked;

export async function shadersMadeBy(device, action) {
  let shaders = 0;
  device.createShaderModule = (descriptor) => {
    shaders++;
    return Object.getPrototypeOf(device).createShaderModule.call(device, descriptor);
  };
  try {
    await action();
  } finally {
    delete device.createShaderModule;
  }
  return shaders;
}

export const SPECIALS = [NaN, Infinity, -Infinity, 0, -0, 3e38, -3e38, 1, -1];

export const SUBNORMALS = [2 ** -149, -(2 ** -149), 2 ** -127];

export const Record = struct({ id: u32, weight: f32, tag: u8 });

/** Maps x → a·x + b of wrapping integers, and their composition, which does not commute. */
export const AFFINE = {
  vectors: {
    compose: (p, q, g) => g.vec(Math.imul(p.x, q.x), (Math.imul(p.y, q.x) + q.y) | 0),
    identity: [1, 0],
    // An odd factor forgets nothing.
    random: (t, shape) => t.from(shape, (i) => (t.next() * 2 ** 32) | (~i & 1), vec(i32, 2)),
  },
  structs: {
    compose: (p, q) => ({ a: Math.imul(p.a, q.a), b: (Math.imul(p.b, q.a) + q.b) | 0 }),
    identity: { a: 1, b: 0 },
    random: (t, shape) =>
      t.from(shape, () => ({ a: (t.next() * 2 ** 32) | 1, b: (t.next() * 2 ** 32) | 0 }), Affine),
  },
};
const Affine = struct({ a: i32, b: i32 });
