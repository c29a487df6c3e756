// Swizzles, and the vector functions of WGSL and GLSL.
import { f32, i32, input, output, vec } from 'gridloom';
import { atRunTime, checking, refusing } from '../checks.mjs';
import { range } from '../pointwise.mjs';

const CLOSE = { ulps: 16, within: 2e-6 };

export default {
  swizzles: checking([
    (a, b, g) => {
      const v = g.vec(a, b, 7, a / 2);
      return [...v.yx, ...v.zzx, ...v.wzyx, ...v.bgr, v.a, v.r, ...v.xy.yxyx, v.rgb.zy.x];
    },
    (a, b, g) => {
      const wide = g.vec(g.i32, 8)(a, b, 3, 4, 5, 6, 7, 8);
      return [...wide.wx, ...g.vec(wide.zw, wide.yx), Number(g.vec(BigInt(a), 2n).yx.y)];
    },
    // Whole lanes stay exact.
    (a, b, g) => [
      g
        .vec(a, b)
        .mul(2 ** 30)
        .add(1).yx.y % 1000,
    ],
  ]),
  'a swizzle names lanes that are there': [
    refusing('z', (a, b, g) => [...g.vec(a, b).xz]),
    refusing('xg', (a, b, g) => [...g.vec(a, b).xg]),
  ],
  'functions of numbers': checking(
    [
      (a, b, g) => [g.mix(a, b, 0.25), g.mix(2, 10, b), g.mix(a, b, a / 8), g.mix(a, 7, 1)],
      (a, b, g) => [g.step(2, a), g.step(a, 2), g.step(b / 2, 0), g.step(g.f32(a), 5)],
      (a, b, g) => [g.smoothstep(0, 5, a), g.smoothstep(b, 8, a), g.smoothstep(5, 1, a)],
      (a, b, g) => [g.fract(a / 4), g.fract(g.f32(b) / 4), g.fract(-a), g.distance(a, b)],
    ],
    CLOSE,
  ),
  'functions of vectors': atRunTime(
    [
      (a, b, g) => {
        const [v, w] = [g.vec(a, b, 2), g.f32(g.vec(b, 1, a))];
        return [...g.cross(v, w), ...w.cross(v), g.distance(v, w), v.xy.distance(w.zx), v.dot(w)];
      },
      (a, b, g) => {
        const [v, w] = [g.vec(a, b), g.vec(4, -2)];
        return [
          ...[...g.mix(v, w, 0.25), ...v.mix(w, w.div(8)), ...g.mix(0, 8, v)],
          ...[...g.step(2, v), ...w.step(v), ...g.step(v, 2)],
          ...[...g.smoothstep(0, 4, v), ...w.smoothstep(w.add(8), v), ...v.div(4).fract()],
        ];
      },
      // Some of these rays are wholly reflected.
      (a, b, g) => {
        const ray = g.vec(a, -2, b).normalize();
        const normal = g.normalize(g.vec(0, 4, 1));
        return [
          ...[...g.reflect(ray, normal), ...ray.xy.reflect(g.vec(0, 1))],
          ...[...g.refract(ray, normal, 0.75), ...ray.refract(normal, 1.5), ray.magnitude()],
        ];
      },
    ],
    CLOSE,
  ),
  'Math and g as methods': atRunTime(
    [
      (a, b, g) => {
        const v = g.f32(g.vec(a, b)).div(4);
        const results = [v.floor(), v.ceil(), v.round(), v.trunc(), v.sign(), v.clamp(0, 1)];
        return [...results, v.pow(2), v.abs().sqrt(), v.fma(2, v)].flatMap((it) => [...it]);
      },
      (a, b, g) => {
        const v = g.f32(g.vec(a, b)).div(4);
        const results = [v.sin(), v.exp(), v.atan2(2), v.hypot(v.yx), v.floorMod(2), v.radians()];
        return [...results, v.max(0, v.yx), v.sigmoid()].flatMap((it) => [...it]);
      },
      (a, b, g) => [...g.vec(g.i32, 2)(a, b).popcount(), ...g.vec(g.i32, 2)(a, b).imul(3)],
    ],
    CLOSE,
  ),
  'step and smoothstep do not take the vector for x': [
    refusing('g.step', (a, b, g) => [...g.vec(a, b).step(0.5)]),
    refusing('g.smoothstep', (a, b, g) => [...g.vec(a, b).smoothstep(0, 1)]),
  ],
  'a lane of a rounded vector indexes': {
    signature: { at: input(vec(f32, 2)), x: input(i32), y: output(vec(i32, 2)) },
    args: { at: [0.5, 0, 2.75, 1.5, -0.5, 0.5, 1, 1e10], x: range(6, (i) => 10 + i), y: 4 },
    body({ at, x, y }, g) {
      const cell = Math.floor(at[g.id]);
      y[g.id] = g.vec(x[cell.y * 3 + cell.x], x[at[g.id].ceil()[0]]);
    },
    reference({ at, x, y }, g) {
      const cell = at[g.id].floor();
      y[g.id] = g.vec(x[cell.y * 3 + cell.x], x[at[g.id].ceil()[0]]);
    },
  },
};
