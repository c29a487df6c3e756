// Threads reach an element in any order, so these judge what must hold in every order.
import {
  bool,
  f16,
  f32,
  i32,
  i64,
  inout,
  input,
  kernel,
  output,
  struct,
  u8,
  u32,
  vec,
} from 'gridloom';
import { INTS, MAX, MIN, pairs, range, UINTS } from '../pointwise.mjs';
import { differences, giving, launch, refused } from './threads/launch.mjs';

const ON_NUMBERS = {
  atomicLoad: (a) => a,
  atomicStore: (_, b) => b,
  atomicExchange: (_, b) => b,
  atomicAdd: (a, b) => a + b,
  atomicSub: (a, b) => a - b,
  atomicMin: Math.min,
  atomicMax: Math.max,
};
const ON_INTEGERS = {
  ...ON_NUMBERS,
  atomicAnd: (a, b) => a & b,
  atomicOr: (a, b) => a | b,
  atomicXor: (a, b) => a ^ b,
  atomicCompareExchange: (a, b) => (a === 3 ? b : a),
};
const FLOATS = [0, 1, -1, 0.5, -7.25, 2 ** 24, 2 ** 100, Infinity, -Infinity, NaN];
const KINDS = [
  { type: i32, ops: ON_INTEGERS, edges: INTS, wrap: (v) => v | 0 },
  { type: u32, ops: ON_INTEGERS, edges: UINTS, wrap: (v) => v >>> 0 },
  { type: f32, ops: ON_NUMBERS, edges: FLOATS, wrap: Math.fround },
];

/** Text that does `op` on `array[index]`, and gives the old value, or 0 if the op has none. */
function call(op, index) {
  if (op === 'atomicStore') return `(g.${op}(array, ${index}, v), 0)`;
  return `g.${op}(array, ${index}${{ atomicLoad: '', atomicCompareExchange: ', 3, v' }[op] ?? ', v'})`;
}

/** Each thread does every op with its `values[g.id]`, on a copy of `cells` if it is `isShared`. */
function everyOp({ type, ops }, isShared, workgroup, cells, values, indexOf) {
  const copy = (to, from) =>
    `for (let i = g.local; i < ${cells.length}; i += g.groupSize) ${to}[i] = ${from}[i];`;
  const calls = Object.keys(ops).map(
    (op, k) => `olds[${k * values.length} + g.id] = ${call(op, `indexOf(${k}, g.id)`)};`,
  );
  return {
    signature: { cells: inout(type), values: input(type), olds: output(type), indexOf },
    args: { cells, values, olds: calls.length * values.length },
    body: `({ cells, values, olds, indexOf }, g) => {
      const v = values[g.id];
      const array = ${isShared ? `g.shared(g.${type.scalar}, ${cells.length})` : 'cells'};
      ${isShared ? `${copy('array', 'cells')} g.barrier();` : ''}
      ${calls.join('\n')}
      ${isShared ? `g.barrier(); ${copy('cells', 'array')}` : ''}
    }`,
    workgroup,
    size: { threads: values.length },
  };
}

/** Every pair of edge values on an element of its own, and then indices out of range. */
function alone(kind, isShared) {
  const rows = pairs(kind.edges);
  const ops = Object.entries(kind.ops);
  const strays = [-1, MIN, MAX, ops.length * rows.length, 2 ** 30];
  const values = [...rows.map(([, b]) => b), ...strays.map(() => 1)];
  const indexOf = new Function(
    'k, id',
    `return id < ${rows.length} ? k * ${rows.length} + id : [${strays}][id - ${rows.length}];`,
  );
  const cells = ops.flatMap(() => rows.map(([a]) => a));
  const run = everyOp(kind, isShared, values.length, cells, values, indexOf);
  // NaN and infinities through plain arithmetic are the device's.
  const isDefined = (op, row) => !/Add|Sub/.test(op) || row.every(Number.isFinite);
  return {
    async inspect(gpu) {
      const { cells, olds } = await launch(gpu, run);
      return ops.flatMap(([op, f], k) => [
        ...differences(
          cells.slice(k * rows.length),
          rows.map((row, i) =>
            isDefined(op, row) ? kind.wrap(f(...row)) : cells[k * rows.length + i],
          ),
          (i) => `${op} of ${rows[i]}`,
        ),
        ...differences(
          olds.slice(k * values.length),
          values.map((_, i) => (op === 'atomicStore' || i >= rows.length ? 0 : rows[i][0])),
          (i) => `the old value from ${op} of ${rows[i] ?? 'a stray index'}`,
        ),
      ]);
    },
  };
}

/**
 * All threads on one element for each op. If they took turns, then the values that the element got,
 * its first included, are those that the threads saw and its last.
 */
function contended(kind, isShared) {
  const spread =
    kind.type === f32 ? (i) => ((i * 37) % 101) - 50.5 : (i) => Math.imul(i + 1, 0x9e3779b1);
  const values = range(isShared ? 250 : 1000, (i) => kind.wrap(spread(i)));
  const ops = Object.entries(kind.ops);
  const run = everyOp(
    kind,
    isShared,
    250,
    range(ops.length, () => 3),
    values,
    (k) => k,
  );
  const sorted = (list) => Float64Array.from(list).sort();
  return {
    async inspect(gpu) {
      const { cells, olds } = await launch(gpu, run);
      return ops.flatMap(([op, f], k) => {
        if (op === 'atomicStore') return values.includes(cells[k]) ? [] : `${op} left ${cells[k]}`;
        const seen = [...olds.slice(k * values.length, (k + 1) * values.length)];
        const left = seen.map((old, i) => kind.wrap(f(old, values[i])));
        const describe = (i) => `value ${i} under ${op}`;
        return differences(sorted([...seen, cells[k]]), sorted([3, ...left]), describe).slice(0, 1);
      });
    },
  };
}

const inBothSpaces = (name, make) =>
  KINDS.flatMap((kind) => [
    [`${kind.type.scalar} in storage, ${name}`, make(kind, false)],
    [`${kind.type.scalar} in workgroup memory, ${name}`, make(kind, true)],
  ]);

export default {
  ...Object.fromEntries(inBothSpaces('edge values', alone)),
  ...Object.fromEntries(inBothSpaces('under contention', contended)),
  'float adds whose results are unused, alone and while others watch': giving(
    {
      signature: { sums: inout(f32), watched: inout(f32), read: inout(f32), drops: output(i32) },
      args: { sums: [5, 0, 0], watched: [1], read: [1], drops: 2 },
      workgroup: 250,
      size: { groups: 8 },
      body({ sums, watched, read, drops }, g) {
        const own = g.shared(g.f32, 1);
        g.atomicAdd(sums, 0, g.local - 100.5);
        g.atomicSub(sums, 1, g.id & 1 ? 3 : -3);
        g.atomicAdd(own, 0, 0.25);
        if (g.id & 1) g.atomicAdd(watched, 0, 1);
        if (g.atomicLoad(watched, 0) < 1) drops[0] = 1;
        for (let i = 0; i < 16; i++) {
          g.atomicAdd(read, 0, 1);
          if (read[0] < 2) drops[1] = 1;
        }
        const total = g.uniformLoad(own, 0);
        if (g.local === 0) g.atomicAdd(sums, 2, total);
      },
    },
    { sums: [48005, 0, 500], watched: [1001], read: [32001], drops: [0, 0] },
  ),
  'tickets are a permutation': giving(
    {
      signature: { next: inout(u32), y: output(i32) },
      args: { next: 1, y: 1001 },
      size: { threads: 1000 },
      body({ next, y }, g) {
        y[g.atomicAdd(next, 0, 1)] += 1;
      },
    },
    { next: [1000], y: range(1001, (i) => (i < 1000 ? 1 : 0)) },
  ),
  'a loop of compare-exchanges loses no update': giving(
    {
      signature: { y: inout(i32) },
      args: { y: [1, 1] },
      size: { threads: 200 },
      body({ y }, g) {
        for (let old = 0, seen = 1; seen !== old; ) {
          old = seen;
          seen = g.atomicCompareExchange(y, g.id & 1, old, Math.imul(old, 3));
        }
      },
    },
    { y: range(2, () => Number(BigInt.asIntN(32, 3n ** 100n))) },
  ),
  'plain accesses and g.uniformLoad see atomics': [i32, f32].map((type) =>
    giving(
      {
        signature: { y: output(type) },
        args: { y: 32 },
        workgroup: 32,
        body({ y }, g) {
          const counts = g.shared(g.typeOf(y[0]), 2);
          if (g.local === 0) counts[1] = 100;
          g.barrier();
          if (g.local < 3) g.atomicAdd(counts, 0, 1);
          g.atomicSub(counts, 1, 1);
          y[g.id] = 5;
          for (let i = 0; i < g.uniformLoad(counts, 0); i++) {
            const before = y[g.id];
            g.atomicAdd(y, g.id, g.groupSum(counts[1]));
            y[g.id] += y[g.id] - before + g.uniformLoad(counts, 2);
          }
        },
      },
      { y: range(32, () => 5 + 3 * 2 * 32 * 68) },
    ),
  ),
  'each call happens once, and only where it stands': giving(
    {
      signature: { y: inout(i32) },
      args: { y: 5 },
      workgroup: 40,
      body({ y }, g) {
        for (let i = 0; i < 3; i++) g.atomicAdd(y, 0, 1);
        y[9] = g.atomicAdd(y, 1, 1) + g.atomicAdd(y, 1, 1);
        y[9] = g.local < 7 && g.atomicAdd(y, 2, 1) > 0 ? 1 : 0;
        if (g.local % 4 === 0) return;
        const count = g.subgroupSum(1);
        if (g.elect()) g.atomicAdd(y, 3, count);
        g.atomicAdd(y, 4, 1);
      },
    },
    { y: [120, 80, 7, 30, 30] },
  ),
  'on a view of an array that is also an input': [i32, f32].map((type) => ({
    async inspect(gpu) {
      const add = kernel({ view: inout(type), before: input(type) }, ({ view, before }, g) => {
        g.atomicAdd(view, (g.id % 8) - 1, (g.id % 8) + before[3]);
      });
      const before = gpu.array(range(12), { type, shape: [4, 3] });
      gpu.run(add, { view: before.slice(1, 3).transpose(), before }, { threads: 80 });
      const expected = [0, 1, 2, 43, 64, 85, 56, 77, 98, 9, 10, 11];
      return differences(await before.read(), expected, (i) => `element ${i}`);
    },
  })),
  'on the lanes of vectors': [f32, i32].map((lane) =>
    giving(
      {
        signature: { forces: inout(vec(lane, 3)), own: inout(vec(lane, 2)) },
        args: { forces: range(9, () => 1), own: range(200) },
        size: { threads: 100 },
        body({ forces, own }, g) {
          const side = g.id & 1;
          g.atomicAdd(forces, side, g.vec(1, g.id, -2));
          g.atomicMax(forces[2].y, g.id);
          if (side) g.atomicSub(forces[2][2], 2);
          else g.atomicSub(forces[2].r, 1);
          // Out of range, it touches no neighbour.
          g.atomicAdd(forces[3 - 4 * side].x, 1);
          const old = g.atomicExchange(own, g.id, g.vec(5, 6));
          g.atomicAdd(own[g.id], old.yx);
        },
      },
      {
        forces: [51, 2451, -99, 51, 2501, -99, -49, 99, -99],
        own: range(100, (i) => [5 + 2 * i + 1, 6 + 2 * i]).flat(),
      },
    ),
  ),
  'on the fields of structs': {
    async inspect(gpu) {
      const Cell = struct({
        mass: f32,
        velocity: vec(f32, 2),
        inner: struct({ hits: u32, low: i32 }),
      });
      const { grid, tickets } = await launch(gpu, {
        signature: { grid: inout(Cell), tickets: output(i32) },
        args: { grid: 2, tickets: 101 },
        workgroup: 100,
        body({ grid, tickets }, g) {
          const tile = g.shared(g.struct({ n: g.i32, v: g.vec(g.f32, 2) }), 1);
          g.atomicAdd(tile, 0, { v: g.vec(1, 2) });
          g.barrier();
          g.atomicAdd(grid, 0, { velocity: tile[0].v, mass: 0.5 });
          const cell = grid[1];
          g.atomicAdd(cell.mass, 2);
          g.atomicSub(grid[1].velocity.y, 1);
          g.atomicMin(grid[0].inner, { low: -g.id });
          tickets[g.atomicAdd(grid, 1, { inner: { hits: 1 } }).inner.hits] += 1;
          // The index is worked out once.
          let i = 0;
          g.atomicOr(grid[i++].inner.hits, 1 << i);
        },
      });
      const numbers = grid.flatMap(({ mass, velocity, inner }) => [
        mass,
        ...velocity,
        inner.hits,
        inner.low,
      ]);
      return [
        ...differences(
          numbers,
          [50, 10000, 20000, 2, -99, 200, 0, -100, 100, 0],
          (i) => `number ${i}`,
        ),
        ...differences(
          tickets,
          range(101, (i) => (i < 100 ? 1 : 0)),
          (i) => `ticket ${i}`,
        ),
      ];
    },
  },
  'what is refused': [
    refused(/is an input/, ({ x }, g) => {
      g.atomicAdd(x, 0, 1); // refused
    }),
    refused(/g\.shared/, (_, g) => {
      g.atomicAdd(g.array(g.i32, 4), 0, 1); // refused
    }),
    refused(/array first/, ({ y }, g) => {
      g.atomicAdd(y[0], 0, 1); // refused
    }),
    refused(/cannot become i32/, ({ y, z }, g) => {
      g.atomicAdd(y, 0, z[0]); // refused
    }),
    ...['And(z, 0, 1)', 'Or(z, 0, 1)', 'Xor(z, 0, 1)', 'CompareExchange(z, 0, 1, 2)'].map((rest) =>
      refused(/i32 or u32/, `({ z }, g) => {\ng.atomic${rest}; // refused\n}`),
    ),
    ...[u8, f16, i64, bool, vec(u8, 2)].map((type) =>
      refused(
        /i32, u32 or f32/,
        ({ w }, g) => {
          g.atomicLoad(w, 0); // refused
        },
        { w: inout(type) },
      ),
    ),
  ],
};
