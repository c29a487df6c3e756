// Elements are small integers, so that products are exact in halves and in any order.
import { bf16, f16, f32, i32, inout, input, kernel, output, vec } from 'gridloom';
import { MAX, MIN, range } from '../pointwise.mjs';
import { differences, giving, refused } from './threads/launch.mjs';

const numbers = (length, seed) =>
  range(length, (i) => ((Math.imul(i * i + seed, 0x9e3779b1) >>> 20) % 7) - 3);
const sumOver = (length, f) => range(length, f).reduce((a, b) => a + b, 0);

/** The indices of a matrix, row by row, or undefined if it is not in range as a whole. */
function indicesOf(rows, columns, length, offset, stride, isColumnMajor) {
  const [down, across] = isColumnMajor ? [1, stride] : [stride, 1];
  const indices = range(rows, (r) => range(columns, (c) => offset + r * down + c * across));
  const isInRange = indices.flat().every((i) => i >= 0 && i < length);
  return isInRange && stride >= (isColumnMajor ? rows : columns) ? indices : undefined;
}

/**
 * Each job is `[offset, stride]` for a left, a right and a result matrix, and for the store of
 * their product. A subgroup does a job. `orders` says which of the four are column-major.
 */
function products({ shape: [m, n, k], types: [T, R], orders = [], length, jobs, ...rest }) {
  const { isShared = false, stored = [T, R], workgroup = 64, isConstant = false } = rest;
  const [a, b, c] = [1, 2, 3].map((seed) => numbers(length, seed));
  const y = range(length, () => 77);
  const expected = [...y];
  for (const job of jobs) {
    const [left, right, result, target] = [
      [m, k],
      [k, n],
      [m, n],
      [m, n],
    ].map((sizes, i) => indicesOf(...sizes, length, ...job[i], orders[i]));
    const read = (data, indices, row, column) => (indices ? data[indices[row][column]] : 0);
    for (const [row, line] of (target ?? []).entries())
      for (const [column, i] of line.entries())
        expected[i] =
          read(c, result, row, column) +
          sumOver(k, (j) => read(a, left, row, j) * read(b, right, j, column));
  }
  const place = (i) => `job[${2 * i}], job[${2 * i + 1}], ${Boolean(orders[i])}`;
  const copy = (to, from) =>
    `for (let i = g.local; i < ${length}; i += g.groupSize) ${to}[i] = ${from}[i]; g.barrier();`;
  const declare = (name, i) =>
    isShared
      ? `const ${name} = g.shared(g.${stored[i >> 1].scalar}, ${length}); ${copy(name, `args.${name}`)}`
      : `const ${name} = args.${name};`;
  const body = `(args, g) => {
    ${['a', 'b', 'c', 'y'].map(declare).join('\n')}
    const work = (job) => {
      const left = g.matrixLoad(g.leftMatrix(g.${T.scalar}, ${m}, ${k}), a, ${place(0)});
      const right = g.matrixLoad(g.rightMatrix(g.${T.scalar}, ${k}, ${n}), b, ${place(1)});
      const result = g.matrixLoad(g.resultMatrix(g.${R.scalar}, ${m}, ${n}), c, ${place(2)});
      g.matrixStore(g.matrixMultiplyAdd(left, right, result), y, ${place(3)});
    };
    ${
      isConstant
        ? `if (g.subgroup === 0) for (const job of ${JSON.stringify(jobs.map((job) => job.flat()))}) work(job);`
        : `for (let i = g.subgroup; i < args.jobs.length; i += g.subgroups) work(args.jobs[i]);`
    }
    ${isShared ? `g.barrier(); ${copy('args.y', 'y')}` : ''}
  }`;
  const signature = {
    ...{ a: input(stored[0]), b: input(stored[0]), c: input(stored[1]), y: inout(stored[1]) },
    jobs: input(vec(i32, 8)),
  };
  const args = { a, b, c, y, jobs: jobs.flat(2) };
  return giving({ signature, body, args, workgroup }, { y: expected });
}

/** Three jobs: one aligned, one with odd offsets and strides, one that ends with the array. */
function inRange(shape, types, rest) {
  const side = Math.max(...shape);
  const length = 3 * side * (side + 3) + 1;
  const last = [length - side * side, side];
  const jobs = [
    range(4, () => [0, side]),
    [
      [1, side + 1],
      [7, side + 3],
      [3, side + 2],
      [side * side + 1, side + 3],
    ],
    [last, last, last, last],
  ];
  return products({ shape, types, length, jobs, ...rest });
}

/** Jobs in which one of the four matrices is out of range. */
function outOfRange(side, types, strays, rest) {
  const area = side * side;
  const length = 4 * strays.length * area;
  const jobs = strays.flatMap((stray, s) =>
    range(4, (which) =>
      range(4, (i) => (i === which ? stray(length, side) : [(4 * s + which) * area, side])),
    ),
  );
  return products({ shape: [side, side, side], types, length, jobs, ...rest });
}
const STRAYS = [
  (length, side) => [length - side * side + 1, side],
  (_, side) => [-1, side],
  (_, side) => [MAX, side],
  (_, side) => [MIN, side],
  (length) => [0, length],
  () => [0, 2 ** 29],
  () => [1, MAX],
];
const OVERLAPS = [(_, side) => [0, side - 1], () => [0, 0], (length, side) => [length >> 1, -side]];

/** A 2 × 2 block of tiles for each subgroup, with the operands staged in workgroup memory. */
function tiled(side, T, R) {
  const [size, depth] = [4 * side, 3 * side];
  const [a, b] = [numbers(size * depth, 4), numbers(depth * size, 5)];
  const y = range(size * size, (i) =>
    sumOver(depth, (j) => a[Math.floor(i / size) * depth + j] * b[j * size + (i % size)]),
  );
  const body = ({ a, b, y, depth, side, isHalf }, g) => {
    const [size, R] = [4 * side, isHalf ? g.f16 : g.f32];
    const tile = g.shared(g.f16, 2 * side * side);
    const top = 2 * side * g.group;
    for (let first = 0; first < 2; first += g.subgroups) {
      const left = 2 * side * (first + g.subgroup);
      const sums = g.unroll(4, () => g.matrixFill(g.resultMatrix(R, side, side), 0));
      for (let k = 0; k < depth; k += side) {
        g.barrier();
        for (let i = g.local; i < tile.length; i += g.groupSize)
          tile[i] = a[(top + Math.floor(i / side)) * depth + k + (i % side)];
        g.barrier();
        g.unroll(4, (n) => {
          sums[n] = g.matrixMultiplyAdd(
            g.matrixLoad(g.leftMatrix(g.f16, side, side), tile, (n >> 1) * side * side, side),
            g.matrixLoad(
              g.rightMatrix(g.f16, side, side),
              b,
              k * size + left + (n & 1) * side,
              size,
            ),
            sums[n],
          );
        });
      }
      if (left < size)
        sums.forEach((sum, n) => {
          g.matrixStore(sum, y, (top + (n >> 1) * side) * size + left + (n & 1) * side, size);
        });
    }
  };
  const signature = { a: input(T), b: input(T), y: output(R), depth: i32, side, isHalf: R === f16 };
  const args = { a, b, y: y.length, depth };
  return giving({ signature, body, args, workgroup: 64, size: { groups: 2 } }, { y });
}

const copyMatrix = kernel(
  { x: input(f16), y: output(f16) },
  ({ x, y }, g) => {
    const matrix = g.matrixLoad(g.resultMatrix(g.f16, 8, 8), x, 0, 8);
    if (g.subgroup === 0) g.matrixStore(matrix, y, 0, 8);
  },
  { workgroup: 32 },
);

const HALVES = [f16, f16];
const MIXED = [f16, f32];
const SINGLES = [f32, f32];

/** A kernel that has three matrices, and then `text`. */
const misuse = (message, text, options) =>
  refused(
    message,
    `({ x, y, z }, g) => {
      const type = g.resultMatrix(g.f32, 8, 8);
      const left = g.matrixFill(g.leftMatrix(g.f32, 8, 8), 1);
      const right = g.matrixFill(g.rightMatrix(g.f32, 8, 8), 1);
      const result = g.matrixFill(type, 1);
      ${text} // refused
    }`,
    options,
  );

export default {
  '8 × 8 × 8': [HALVES, SINGLES].map((types) => inRange([8, 8, 8], types)),
  '16 × 16 × 16': [HALVES, MIXED].map((types) => inRange([16, 16, 16], types)),
  'oblong shapes': [
    inRange([16, 8, 16], MIXED, { orders: [0, 1, 0, 0] }),
    inRange([8, 32, 8], SINGLES, { orders: [1, 0, 1, 0], workgroup: [8, 4] }),
    inRange([32, 8, 8], SINGLES, { orders: [0, 0, 0, 1], workgroup: 96 }),
  ],
  'column-major': [
    [1, 0, 0, 1],
    [0, 1, 1, 0],
  ].map((orders) => inRange([8, 8, 8], HALVES, { orders })),
  'in workgroup memory': [HALVES, SINGLES].map((types) =>
    inRange([8, 8, 8], types, { isShared: true, orders: [0, 1, 0, 0] }),
  ),
  'arrays of another float': inRange([8, 8, 8], HALVES, { stored: [f32, bf16] }),
  'out of range': [
    outOfRange(8, HALVES, [...STRAYS, ...OVERLAPS]),
    outOfRange(8, HALVES, [STRAYS[0], STRAYS[6]], { isConstant: true, isShared: true }),
  ],
  'a shared array that is too short for any stride': giving(
    {
      signature: { stride: i32, y: inout(f16) },
      args: { stride: 8, y: range(128, () => 1) },
      workgroup: 32,
      body({ stride, y }, g) {
        const type = g.resultMatrix(g.f16, 8, 8);
        const [short, exact] = [g.shared(g.f16, 8), g.shared(g.f16, 64)];
        g.matrixStore(g.matrixLoad(type, short, stride - 8, stride), y, 0, 8);
        g.matrixStore(g.matrixLoad(type, exact, 1, stride), y, 64, 8);
      },
    },
    { y: range(128, () => 0) },
  ),
  'on views': [(y) => y.slice(3, 11), (y) => y.slice(3, 11).transpose()].map(
    (view, isTransposed) => ({
      async inspect(gpu) {
        const data = numbers(96, 6);
        const [x, y] = [data, data].map((list) => gpu.array(list, { type: f16, shape: [12, 8] }));
        gpu.run(copyMatrix, { x: x.slice(1, 9), y: view(y) }, { groups: 1 });
        const source = (i) => (isTransposed ? 8 * (i & 7) + (i >> 3) : i) + 8;
        const expected = data.map((v, i) => (i >= 24 && i < 88 ? data[source(i - 24)] : v));
        return differences(await y.read(), expected, (i) => `y[${i}]`);
      },
    }),
  ),
  'a tiled matmul': tiled(8, f16, f16),
  'accumulators across loops and branches': giving(
    {
      signature: { y: output(f16) },
      args: { y: 5 * 128 },
      workgroup: 64,
      body({ y }, g) {
        const type = g.resultMatrix(g.f16, 8, 8);
        const ones = g.matrixFill(g.leftMatrix(g.f16, 8, 8), 1);
        const plus = (sum, v) =>
          g.matrixMultiplyAdd(ones, g.matrixFill(g.rightMatrix(g.f16, 8, 8), v), sum);
        for (let job = g.subgroup; job < 5; job += g.subgroups) {
          let sums = [g.matrixFill(type, job), g.matrixFill(type, 100)];
          for (let i = 0; i < job; i++) {
            if (i === 1) sums = [sums[1], sums[0]];
            else if (i & 1) sums[1] = plus(sums[1], i + 1);
            else sums[0] = plus(sums[0], i + 1);
          }
          g.matrixStore(sums[0], y, 128 * job, 8);
          g.matrixStore(job === 0 ? sums[0] : sums[1], y, 128 * job + 64, 8);
        }
      },
    },
    { y: [0, 0, 9, 100, 100, 10, 124, 11, 124, 44].flatMap((v) => range(64, () => v)) },
  ),
  'what is refused': [
    misuse(/8, 16 or 32/, 'g.matrixFill(g.leftMatrix(g.f32, 8, 12), 0);'),
    misuse(/A matrix holds/, 'g.matrixFill(g.leftMatrix(g.i32, 8, 8), 0);'),
    misuse(/left m × k/, 'g.matrixMultiplyAdd(right, left, result);'),
    misuse(
      /left m × k/,
      'g.matrixMultiplyAdd(left, right, g.matrixFill(g.resultMatrix(g.f32, 8, 16), 0));',
    ),
    misuse(/Only a result/, 'g.matrixStore(left, z, 0, 8);'),
    misuse(/array of floats/, 'g.matrixStore(result, y, 0, 8);'),
    misuse(/array of floats/, 'g.matrixLoad(type, g.array(g.f32, 64), 0, 8);'),
    misuse(/overlap/, 'g.matrixStore(result, z, 0, 7);'),
    misuse(/compile time/, 'g.matrixStore(result, z, 0, 8, x[0] > 0);'),
    misuse(/A number is needed/, 'z[0] = result;'),
    misuse(/have elements/, 'z[0] = result[0];'),
    misuse(/needs every lane/, 'if (g.lane < 2) g.matrixStore(result, z, 0, 8);'),
    misuse(/needs every lane/, 'g.matrixStore(result, z, g.local, 8);'),
    misuse(/needs every lane/, 'g.matrixStore(g.matrixFill(type, g.lane), z, 0, 8);'),
    misuse(/needs every lane/, 'g.matrixStore(g.lane ? result : g.matrixFill(type, 1), z, 0, 8);'),
    refused(
      /multiple of 32/,
      ({ z }, g) => {
        g.matrixStore(g.matrixFill(g.resultMatrix(g.f32, 8, 8), 0), z, 0, 8); // refused
      },
      { workgroup: 48 },
    ),
  ],
};
