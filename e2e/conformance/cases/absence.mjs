// A read out of range gives 0, except to what tests for `undefined`.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { f32, i32, inout, input, output, struct, vec } from 'gridloom';
import { MAX, MIN, overSmallInts as over } from '../pointwise.mjs';

const INDICES = [-1, 0, 1, 2, 3, 2 ** 30, MAX, MIN];
const X = [4, 0, -7];
const Point = struct({ u: i32, w: i32 });
const POINTS = X.map((u) => ({ u, w: u + 1 }));

/** `f(x, i, g)` at indices in and out of range. As JavaScript, `x` is a plain list. */
const reading = (f, { entry = input(i32), data = X, plain = data, ...rest } = {}) => ({
  ...rest,
  signature: { at: input(i32), x: entry, y: output(f32), f },
  args: { at: INDICES, x: data, y: INDICES.length },
  body({ at, x, y, f }, g) {
    y[g.id] = f(x, at[g.id], g);
  },
  reference({ at, y }, g) {
    y[g.id] = f(plain, at[g.id], g);
  },
  describe: (name, k) => `${name} of ${f} at ${INDICES[k]}`,
});
const ofNumbers = (f) => [input(i32), inout(f32)].map((entry) => reading(f, { entry }));
const ofPoints = (f) =>
  [input(Point), inout(Point)].map((entry) => reading(f, { entry, data: POINTS }));
const hidden = (f) => reading(f, { refused: 'A branch or a loop has since hidden which' });

export default {
  '?? sees a read out of range': [
    (x, i) => x[i] ?? 9,
    (x, i) => [x[1], x[i], 5][i & 3] ?? 9,
    (x, i) => x[i - 1] ?? x[i] ?? 0,
    (x, i) => x[i - 2] ?? x[i - 1] ?? 9,
    (x, i) => (x[-1] ?? 5) + (x[3] ?? 6) + (x[1] ?? i),
    (x, i) => {
      let v = x[i];
      v ??= v === undefined ? 9 : 7;
      return v ?? 8;
    },
    (x, i) => {
      let v = x[i];
      v || (v = 9);
      return v ?? 8;
    },
  ].flatMap(ofNumbers),
  'a test for undefined sees a read out of range': [
    (x, i) => (x[i] === undefined ? 9 : x[i]),
    (x, i) => (undefined !== x[i]) + 2 * (x[i] == null) + 4 * (x[i] === null),
    (x, i) => {
      switch (x[i]) {
        case undefined:
          return 1;
        case 4:
          return 2;
        default:
          return 3;
      }
    },
  ].flatMap(ofNumbers),
  'a default sees a read out of range': [
    (x, i) => ((v = 9) => v)(x[i]),
    (x, i) => {
      const { v = 9 } = { v: x[i] };
      const [, second = 1, , fourth = 2] = x;
      return v + 10 * second + 100 * fourth;
    },
  ].flatMap(ofNumbers),
  'a rounded read is a number': reading((x, i) => Math.floor(x[i]) === undefined),
  'a list at a run-time index': [
    (a, b) => [a, b, 0][a] ?? 9,
    (a, b) => [3, 0, 4, 1, 5, 9][a + b] ?? -1,
    (a, b) => [a, b][2] === undefined,
    (a, b) => ([[1], [b]][a] || [5])[0],
    (a, b) => ([{ u: 0 }, { u: b }][a] ? 1 : 2),
  ].flatMap(over),
  'a struct out of range is falsy': [
    (x, i) => (x[i] ? x[i].w : 9),
    (x, i) => {
      const point = x[i];
      if (!point) return 9;
      return point.u;
    },
    (x, i) => (x[i] && x[i].u <= 0 ? 1 : 2),
    (x, i) => (x[i] && x[i].w + 2) || 9,
    (x, i) => (x[i] || { u: 8, w: 9 }).w,
  ].flatMap(ofPoints),
  'a struct or a vector out of range takes a fallback': [
    ...ofPoints((x, i) => (x[i] ?? { u: 8, w: 9 }).w),
    ...ofPoints((x, i) => (({ u, w } = { u: 8, w: 9 }) => 10 * u + w)(x[i])),
    reading((x, i, g) => (x[i] ?? g.vec(8, 9))[1], {
      entry: input(vec(f32, 2)),
      data: [1, 2],
      plain: [[1, 2]],
    }),
  ],
  'after a merge of paths it is refused': [
    (x, i) => (i & 1 ? x[i] : x[1]) ?? 9,
    (x, i) => (i & 1 ? x[i] : 1) === undefined,
    (x, i) => ((v = 9) => v)(i & 1 ? x[i] : 1),
    (x, i) => [i & 2 ? x[i] : 1, x[1]][i & 1] ?? 9,
  ].map(hidden),
  'a number out of range stays undefined round a loop': reading((x, i) => {
    let last = 1;
    for (let k = 0; k < (i & 7); k++) last = x[k];
    return last ?? 9;
  }),
  'an object out of range stays falsy round a loop': reading((_, i) => {
    const list = [{ u: 1 }, { u: 2 }];
    let [item, count] = [list[0], 0];
    while (item && count < (i & 7)) item = list[++count];
    return count;
  }),
  'after a merge of paths, a fallback of 0 and the cure work': [
    (x, i) => (i & 1 ? x[i] : x[0]) ?? 0,
    (x, i) => ((v = 0) => v)(i & 1 ? x[i] : 1),
    (x, i) => (i & 1 ? (x[i] ?? 0) : 1) ?? 9,
  ].map((f) => reading(f)),
  '?. stops at null': over((a) => {
    const options = { scale: null };
    return options.scale?.factor.x ?? options.scale?.(a) ?? a;
  }),
};
