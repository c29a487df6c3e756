// Small matrices. Those that a subgroup holds are in matrices.mjs.
import { f32, fn, i32, inout, input, mat, output, struct, u32, vec } from 'gridloom';
import { atRunTime, checking, refusing } from '../checks.mjs';
import { range } from '../pointwise.mjs';

const numbers = (count) => range(count, (i) => (i * i * 7 + 3 * i) % 11);

/** The last thread reads out of range. */
const transposing = (lane, rows, columns) => ({
  signature: {
    x: input(mat(lane, rows, columns)),
    shift: mat(lane, rows, columns),
    y: output(mat(lane, columns, rows)),
  },
  args: { x: numbers(3 * rows * columns), shift: range(rows * columns), y: 4 },
  body({ x, shift, y }, g) {
    y[g.id] = x[2 - g.id].add(shift).transpose();
  },
});

const Bone = struct({ weight: f32, turn: mat(f32, 3, 3), flatten: mat(i32, 2, 3), tag: u32 });
const bone = (i) => ({
  weight: i + 1,
  turn: numbers(9 + i).slice(i),
  flatten: range(6, (k) => k - i),
  tag: i,
});

export default {
  'in arrays and launch values, row by row': [
    transposing(f32, 3, 3),
    transposing(f32, 4, 4),
    transposing(i32, 2, 3),
    transposing(u32, 4, 2),
  ],
  'in structs, and as lists of rows': {
    signature: { root: Bone, by: mat(f32, 3, 2), bones: inout(Bone), y: output(vec(f32, 2)) },
    args: {
      root: {
        ...bone(4),
        flatten: [
          [1, 0, 2],
          [0, -1, 3],
        ],
      },
      by: [
        [1, 2],
        [3, 4],
        [5, 6],
      ],
      bones: range(3, bone),
      y: 3,
    },
    body({ root, by, bones, y }, g) {
      const own = bones[g.id];
      own.turn = root.turn.mul(own.turn).mul(own.weight);
      own.flatten = own.flatten.sub(root.flatten);
      y[g.id] = own.turn[g.id].mul(by).add(own.flatten[1][g.id]);
    },
  },
  products: checking([
    (a, b, g) => {
      const m = g.mat([a, 1, 2], g.vec(3, b, 5));
      const n = g.mat([1, b], [a, 2], [0, -1]);
      const [square, large] = [m.mul(n), n.mul(m)];
      return [
        ...square[0],
        ...square[1],
        ...large[2],
        ...m.mul(g.vec(1, a, b)),
        ...g.vec(a, b).mul(m),
      ];
    },
    (a, b, g) => {
      const m = g.outer(g.vec(a, b), g.vec(1, 2, 3)).add(g.vec(1, a).outer(g.vec(b, 0, 1)));
      const n = g.transpose(m.mul(3).sub(m.neg()).div(8));
      return [...n[0], ...n[2], n[a % 3][b & 1]];
    },
    // Whole entries stay exact.
    (a, b, g) => {
      let power = g.mat([1, b], [a, 1]);
      for (let i = 0; i < a; i++)
        power = i === b ? power.transpose() : power.mul(g.mat([30, 1], [b, 0]));
      return [power[0][0] % 1000, power[1][0] % 1000];
    },
  ]),
  operators: {
    signature: { x: input(mat(f32, 2, 2)), y: output(vec(f32, 2)) },
    args: { x: numbers(12), y: 3 },
    body({ x, y }, g) {
      const [m, n, v] = [x[g.id], x[0], g.vec(1, g.id)];
      y[g.id] = (m * n - 2 * n + -m / 4) * v + v * (m * 3);
    },
    reference({ x, y }, g) {
      const [m, n, v] = [x[g.id], x[0], g.vec(1, g.id)];
      y[g.id] = m
        .mul(n)
        .sub(n.mul(2))
        .add(m.neg().div(4))
        .mul(v)
        .add(v.mul(m.mul(3)));
    },
  },
  'determinants and inverses': atRunTime(
    [
      (a, b, g) => {
        const m = g.mat([a + 4, b], [1, 2]);
        return [m.determinant(), ...m.inverse()[0], ...g.inverse(m)[1]];
      },
      (a, b, g) => {
        const m = g.mat([a + 6, b, 1], [2, 7, b], [-1, 3, 8]);
        return [g.determinant(m), ...[0, 1, 2].flatMap((i) => [...m.inverse()[i]])];
      },
      (a, b, g) => {
        const m = g.mat([g.f32(a) + 7, b, 1, 2], [2, 9, b, 0], [-1, 3, 8, 1], [b, -2, 4, 11]);
        const inverse = m.inverse();
        return [m.determinant(), ...[0, 1, 2, 3].flatMap((i) => [...inverse[i]])];
      },
    ],
    { ulps: 8 },
  ),
  'an inverse does not overflow with the determinant': atRunTime(
    [1e10, 1e-15].map((size) =>
      fn(
        (a, b, g) => {
          const m = g
            .mat([a + 1, 0, 0, 0], [0, 2, b, 0], [0, 0, 4, 0], [0, 0, 0, 1])
            .mul(g.f32(size));
          return [m.inverse()[0][0], ...m.inverse()[1]];
        },
        () => [size],
      ),
    ),
    { ulps: 16 },
  ),
  'in an array of the thread': atRunTime([
    (a, b, g) => {
      const stack = g.array(g.mat(g.f32, 2, 3), 3);
      for (let i = 0; i < a; i++) stack[i] = g.mat([i, a, b], [1, 2, i * b]);
      return [...stack[b][0], ...stack[a % 3][1]];
    },
  ]),
  'sizes have to agree': [
    refusing('mat', (a, b, g) => [g.mat([a, b, 1], [1, 2, 3]).mul(g.mat([a, b], [1, 2]))[0][0]]),
    refusing('mat', (a, b, g) => [g.mat([a, b, 1], [1, 2, 3]).mul(g.vec(a, b)).x]),
    refusing('square', (a, b, g) => [g.mat([a, b, 1], [1, 2, 3]).determinant()]),
    refusing('row', (a, b, g) => [g.mat([a, b, 1], [1, 2])[0][0]]),
  ],
};
