// Threads that wait for each other cannot run one by one, so each case has a reference.
import { f16, f32, i32, i64, input, output, u32, u64, vec } from 'gridloom';
import { range } from '../pointwise.mjs';
import { refused } from './threads/launch.mjs';
import { lockstep } from './threads/lockstep.mjs';
import { overType, sometimesSpecial } from './threads/types.mjs';

/** Three workgroups, and an element of `x` and `y` for each thread. */
function together(workgroup, body, reference, type = i32) {
  const length = 3 * [workgroup].flat().reduce((a, b) => a * b);
  return {
    signature: { x: input(type), y: output(type) },
    args: { x: range(length * type.lanes, (i) => (i * i) % 23), y: length },
    options: { workgroup },
    size: { groups: 3 },
    body,
    reference,
  };
}

/** Stores what `f` makes of the workgroup's elements. */
const fromGroup =
  (f) =>
  ({ x, y }, g) => {
    const first = g.group * g.groupSize;
    y[first + g.local] = f(
      range(g.groupSize, (i) => x[first + i]),
      g,
    );
  };
const total = (values) => values.reduce((a, b) => a + b);

const GROUP_OPS = ['Sum', 'Min', 'Max', 'InclusiveSum', 'ExclusiveSum'].map((op) => `group${op}`);

const divergent = (text) =>
  refused(
    /needs every thread of the workgroup/,
    `({ x, y }, g) => {\nconst tile = g.shared(g.i32, 4);\n${text} // refused\n}`,
  );

export default {
  'a shared array reverses a workgroup': together(
    64,
    ({ x, y }, g) => {
      const tile = g.shared(g.i32, 64);
      tile[g.local] = x[g.id];
      g.barrier();
      y[g.id] = tile[63 - g.local];
    },
    fromGroup((values, g) => values[63 - g.local]),
  ),
  'a shared array starts at zero, and is checked': together(
    8,
    ({ x, y }, g) => {
      const tile = g.shared(g.i32, 6);
      if (g.local > 1) tile[g.local] = x[g.id];
      g.barrier();
      y[g.id] = tile[g.local - 1];
    },
    fromGroup((values, g) => (g.local > 2 && g.local < 7 ? values[g.local - 1] : 0)),
  ),
  'a shared array in a loop starts at zero in each round': [
    together(
      64,
      ({ x, y }, g) => {
        const sumOf = (v) => {
          const sum = g.shared(g.i32, 1);
          g.atomicAdd(sum, 0, v);
          g.barrier();
          return sum[0];
        };
        y[g.id] = 0;
        for (let i = 1; i < 4; i++) y[g.id] += sumOf(i * x[g.id]);
      },
      fromGroup((values) => 6 * total(values)),
    ),
    together(
      8,
      ({ x, y }, g) => {
        let sum = 0;
        for (let i = 0; i < 3; i++) {
          // It is longer than the workgroup.
          const tile = g.shared(g.struct({ n: g.u8, v: g.vec(g.f32, 2) }), 20);
          const cell = tile[g.local + 12];
          cell.n += x[g.id];
          cell.v = cell.v.add(1);
          g.barrier();
          sum += tile[19 - g.local].n + g.i32(tile[19].v.y);
        }
        y[g.id] = sum;
      },
      fromGroup((values, g) => 3 * (values[7 - g.local] + 1)),
    ),
  ],
  'a barrier orders two stores': [
    ({ x, y }, g) => {
      y[g.id] = -1;
      g.barrier();
      y[g.id ^ 63] = x[g.id];
    },
    ({ x, y }, g) => {
      const tile = g.shared(g.i32, 64);
      tile[g.local] = -1;
      g.barrier();
      tile[g.local ^ 63] = x[g.id];
      g.barrier();
      y[g.id] = tile[g.local];
    },
  ].map((body) =>
    together(
      64,
      body,
      fromGroup((values, g) => values[g.local ^ 63]),
    ),
  ),
  'a shared array of vec3': together(
    5,
    ({ x, y }, g) => {
      const tile = g.shared(g.vec(g.f32, 3), 5);
      tile[g.local] = x[g.id];
      g.barrier();
      y[g.id] = tile[(g.local + 1) % 5];
    },
    fromGroup((values, g) => values[(g.local + 1) % 5]),
    vec(f32, 3),
  ),
  'barriers in a loop: a scan': together(
    32,
    ({ x, y }, g) => {
      const sums = g.shared(g.i32, g.groupSize);
      sums[g.local] = x[g.id];
      for (let step = 1; step < g.groupSize; step *= 2) {
        g.barrier();
        const before = sums[g.local - step];
        g.barrier();
        sums[g.local] += before;
      }
      y[g.id] = sums[g.local];
    },
    fromGroup((values, g) => total(values.slice(0, g.local + 1))),
  ),
  'a whole workgroup may return before a barrier': together(
    16,
    ({ x, y }, g) => {
      y[g.id] = 0;
      if (g.group === 1) return;
      y[g.id] = g.groupSum(x[g.id]);
    },
    fromGroup((values, g) => (g.group === 1 ? 0 : total(values))),
  ),
  'a barrier after a helper that returns early': together(
    16,
    ({ x, y }, g) => {
      const rootOf = (v) => {
        for (let i = 0; i < 9; i++) if (i * i >= v) return i;
        return -1;
      };
      y[g.id] = g.groupSum(rootOf(x[g.id]));
    },
    fromGroup((values) => total(values.map((v) => Math.ceil(Math.sqrt(v))))),
  ),
  'an input may bound a loop with barriers': together(
    16,
    ({ x, y }, g) => {
      let s = 0;
      for (let i = 0; i < x[2]; i++) s += g.groupSum(x[g.id] + i);
      y[g.id] = s;
    },
    fromGroup((values) => 4 * total(values) + 16 * 6),
  ),
  'g.uniformLoad may bound a loop with barriers': together(
    16,
    ({ x, y }, g) => {
      const count = g.shared(g.i32, 1);
      if (g.local === 3) count[0] = x[g.id];
      const rounds = g.uniformLoad(count, 0);
      let s = 0;
      for (let i = 0; i < rounds; i++) s += g.groupSum(1);
      y[g.id] = s;
    },
    fromGroup((values) => 16 * values[3]),
  ),
  'g.storageBarrier': together(
    16,
    ({ x, y }, g) => {
      y[g.id] = x[g.id];
      g.storageBarrier();
      const other = y[g.id ^ 15];
      g.storageBarrier();
      y[g.id] = other;
    },
    fromGroup((values, g) => values[g.local ^ 15]),
  ),
  'workgroup ops at any size': [1, 3, 256, [4, 2, 8]].map((workgroup, i) =>
    overType(i32, workgroup, i & 1 ? ['groupSum', 'groupInclusiveSum'] : GROUP_OPS),
  ),
  'workgroup ops at every type': [
    overType(f32, 100, GROUP_OPS),
    overType(f16, [5, 3], GROUP_OPS),
    overType(i64, 37, ['groupSum', 'groupMin', 'groupExclusiveSum']),
    ...[u32, u64].map((type) => overType(type, 64, ['groupMin', 'groupMax'])),
    overType(vec(f32, 3), 37, ['groupMax', 'groupExclusiveSum']),
    overType(vec(i32, 8), 5, ['groupSum']),
  ],
  'NaN wins g.groupMin and g.groupMax': [f32, f16].map((type) =>
    overType(type, 100, ['groupMin', 'groupMax'], { term: sometimesSpecial }),
  ),
  'g.groupAny may bound a loop with barriers': lockstep(37, (v, { at, note }) => {
    note(at(0).groupAny(v > 255) ? 1 : 0);
    for (let i = 0; at(1, i).groupAny(v >> i > 30); i++) note(at(2, i).groupMax(v >> i));
  }),
  'what only some threads reach is refused': [
    ...[
      'barrier()',
      'storageBarrier()',
      'uniformLoad(tile, 0)',
      'groupAny(true)',
      ...GROUP_OPS.map((op) => `${op}(1)`),
    ].map((call) => divergent(`if (g.local < 3) y[0] = (g.${call}, 1);`)),
    ...[
      'if (g.subgroup === 0) g.barrier();',
      'if (g.subgroupAny(x[g.id] > 0)) g.barrier();',
      'if (g.elect()) g.barrier();',
      'if (y[0] > 0) g.barrier();',
      'if (tile[0] > 0) g.barrier();',
      'if (g.atomicAdd(y, 0, 1) > 0) g.barrier();',
      'if (g.groupInclusiveSum(1) > 3) g.barrier();',
      'if (x[g.id] > 0) return; g.barrier();',
      'y[0] = g.id > 3 && g.groupSum(1);',
      'for (let i = g.id; i < 99; i += 64) g.barrier();',
      'for (let i = 0; i < 9; i++) { g.barrier(); if (i === g.id) break; }',
      'for (let i = 0; i < 9; i++) { if (i === g.id) continue; g.barrier(); }',
      'let n = 1; if (g.id > 3) n = 2; if (n > 1) g.barrier();',
      'let n = 0; while (n < g.id) n++; if (n > 1) g.barrier();',
      'const own = g.array(g.i32, 4); own[g.id] = 1; if (own[x[0]]) g.barrier();',
    ].map(divergent),
  ],
  'g.groupSum twice': together(
    32,
    ({ x, y }, g) => {
      const mean = g.groupSum(x[g.id]) >> 5;
      y[g.id] = g.groupSum((x[g.id] - mean) ** 2);
    },
    fromGroup((values) => total(values.map((v) => (v - (total(values) >> 5)) ** 2))),
  ),
  'subgroups cover the workgroup': together(
    100,
    ({ x, y }, g) => {
      const part = g.subgroupSum(x[g.id]);
      const leaders = g.groupSum(g.lane === 0 ? 1 : 0);
      const isPlaced = leaders === g.subgroups && g.lane < g.subgroupSize && g.subgroup < leaders;
      y[g.id] = g.groupSum(g.lane === 0 && isPlaced ? part : 0);
    },
    fromGroup(total),
  ),
  'a tiled transpose': {
    signature: { x: input(f32), y: output(f32) },
    args: { x: range(11 * 19), y: 11 * 19 },
    shapes: { x: [11, 19] },
    options: { workgroup: [8, 8] },
    size: { groups: [3, 2] },
    body({ x, y }, g) {
      const [height, width] = [x.shape[0], x.shape[1]];
      const tile = g.shared(g.f32, 64);
      tile[g.local] = x[g.y * width + g.x];
      g.barrier();
      const [row, column] = [8 * g.groupX + g.localY, 8 * g.groupY + g.localX];
      if (column < height) y[row * height + column] = tile[8 * g.localX + g.localY];
    },
    reference({ x, y }, g) {
      if (g.x < 19 && g.y < 11) y[g.x * 11 + g.y] = x[g.y * 19 + g.x];
    },
  },
};
