// Atomic adds that nothing watches, which each workgroup gathers in a table first. Every term is a
// small whole number, so that their order makes no difference.
import { f32, i32, inout, input, u32 } from 'gridloom';
import { range } from '../pointwise.mjs';

// As JavaScript, where threads run one after another.
const ATOMICS = {
  atomicLoad: (array, i) => array[i],
  atomicAdd(array, i, value) {
    if (i >= 0 && i < array.length) array[i] += value;
  },
  atomicSub: (array, i, value) => ATOMICS.atomicAdd(array, i, -value),
};

/** `body` adds to `y` and `z`, which have `length` elements. `keys` are from -1 to one past their end. */
const adding = (type, length, threads, body, options) => ({
  signature: { keys: input(i32), y: inout(type), z: inout(i32) },
  args: {
    keys: range(5003, (i) => ((Math.imul(i, 0x9e3779b1) >>> 8) % (length + 2)) - 1),
    y: range(length, (i) => i % 3),
    z: length,
  },
  size: { threads },
  body,
  reference: (args, g) => body(args, { ...g, ...ATOMICS }),
  options,
});

const byKey = ({ keys, y }, g) => {
  g.atomicAdd(y, keys[g.id % 5003], (g.id % 5) - 1);
};

export default {
  'onto few elements, and onto more than a table holds': [f32, i32, u32].flatMap((type) =>
    [1, 4, 3000].map((length) => adding(type, length, 5003, byKey)),
  ),
  'where many threads want one element, with no table': adding(f32, 2, 999, byKey, {
    workgroup: 48,
  }),
  'from more workgroups than are dispatched': [
    adding(f32, 40, 2100 * 64 - 3, byKey, { workgroup: 64 }),
    adding(
      i32,
      700,
      [371, 365],
      ({ y }, g) => {
        g.atomicAdd(y, (g.x + 3 * g.y) % 701, g.localX - g.localY + g.groupX + 2 * g.groupY);
      },
      { workgroup: [8, 8] },
    ),
  ],
  'among early returns and divergent loops, onto two arrays': [f32, i32].map((type) =>
    adding(type, 600, 1999, ({ keys, y, z }, g) => {
      if (g.id % 7 === 0) return;
      for (let i = 0; i < g.id % 6; i++) {
        const key = keys[g.id + i];
        if (key % 11 === 3) return;
        if (key % 2 === 0) g.atomicSub(y, key, i);
        else g.atomicAdd(y, key >> 4, 2);
        g.atomicAdd(z, key, 1);
      }
      g.atomicSub(z, 0, 1);
      g.atomicAdd(y, 599, g.id % 3);
      g.atomicAdd(y, 600, 1);
    }),
  ),
  'a thread that reads the element sees its own add': adding(i32, 900, 900, ({ y, z }, g) => {
    const i = (g.id * 7) % 900;
    g.atomicAdd(y, i, 5);
    z[g.id] = g.atomicLoad(y, i);
  }),
};
