// NaN, infinities and zeros through trees of min, max and hypot, which are guarded as a whole.
// biome-ignore-all lint/style/useExponentiationOperator: Math.pow is under test.
import { f32, i32 } from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { pairs, pointwise, range } from '../pointwise.mjs';

const EDGES = [NaN, 0, -0, 0.5, -0.5, 3, -3, 3e-30, -4e30, Infinity, -Infinity];
const FEW = pairs([NaN, 0, -0, -3]);
const random = seeded(3);

const onEdges = (f, options, to = f32) =>
  pointwise(f32, to, FEW, f, { hasSignedZeros: true, sweep: pairs(EDGES), ...options });

export default {
  'a tree of minima and maxima keeps NaN and the sign of zero': [
    (a, b) => Math.min(Math.max(a, b), Math.max(-a, b, -1)),
    (a, b) => Math.max(Math.min(a, b), Math.min(a, -b), -0),
    (a, b) => Math.min(Math.max(a, 0), b),
    (a, b) => Math.max(Math.min(a, 1), Math.min(b, 0)),
    (a, b) => Math.min(Math.abs(a), Math.max(b, -Infinity), Infinity),
    (a, b) => Math.max(a, Math.min(b, NaN)),
    (a) => Math.abs(Math.min(a, 0)),
    (a) => Math.abs(Math.min(a, -Infinity)),
    (a, b, g) => g.vec(a, b).max(g.vec(-0, 0)).min(g.vec(b, 1)).x,
  ].flatMap((f) => onEdges(f)),
  'a comparison with a NaN among the leaves of a tree is false': [
    (a, b) => (Math.min(a, b, 7) < 8 ? 1 : 0),
    (a, b) => (Math.max(a, -7) >= Math.min(b, -8) ? 1 : 0),
    (a, b) => (Math.max(a, b) > 1 ? 1 : 0),
  ].flatMap((f) => onEdges(f, {}, i32)),
  'a sum or a size of a maximum keeps its NaN': [
    (a, b, g) => (g.isNaN(Math.max(a, b, 0) + 1) ? 1 : 0),
    (a, b, g) => (g.isNaN(Math.abs(Math.min(a, b))) ? 1 : 0),
  ].flatMap((f) => onEdges(f, {}, i32)),
  'hypot of several numbers': [
    (a, b) => Math.hypot(a, b, a),
    (a, b) => Math.hypot(Math.max(a, 0), Math.min(b, 0), 3e-30),
    (a, b) => Math.hypot(Math.hypot(a, 1), Math.hypot(b, 2)),
    (a, b) => Math.hypot(a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, b),
  ].flatMap((f) => onEdges(f, { ulps: 8 })),
  'the length of three numbers is not a step short': pointwise(
    f32,
    i32,
    [1, 3],
    (a) => Math.floor(Math.hypot(a, 2 * a, 2 * a)) + Math.ceil(Math.hypot(2 * a, 3 * a, 6 * a)),
    { formula: (a) => 10 * a, sweep: range(200) },
  ),
  'a power with a constant exponent': [
    (a) => Math.pow(a, Math.fround(2.2)),
    (a) => Math.pow(a, Math.fround(-0.3)),
    (a) => Math.pow(a, Math.fround(15.9)),
  ].flatMap((f) =>
    pointwise(f32, f32, [1], f, {
      ulps: 360,
      sweep: [...EDGES, ...range(2000, (i) => 2 ** ((i % 2 ? 7 : 50) * (2 * random() - 1)))],
    }),
  ),
  'a power of 1 is 1': pointwise(f32, f32, pairs([1], [2.2, -0.3, 15.9]), (a, b) => a ** b),
};
