import { f32, i32, inout, input, output, u32 } from 'gridloom';
import { MAX, MIN, overSmallInts as over, overFewConstants, range } from '../pointwise.mjs';

const STRAY = [0, 3, 4, -1, 1000, MAX, MIN, 2 ** 30, 2 ** 30 + 1];

export default {
  'a read out of range gives 0': {
    signature: { at: input(i32), x: input(f32), y: output(f32) },
    args: { at: STRAY, x: [1, 2, 3, 4], y: STRAY.length },
    body({ at, x, y }, g) {
      y[g.id] = x[at[g.id]] + x[at[g.id] >>> 0] + x[4] + x[-1];
    },
  },
  'a write out of range is dropped': {
    signature: { at: input(i32), y: output(f32) },
    args: { at: STRAY, y: 4 },
    size: { threads: STRAY.length },
    body({ at, y }, g) {
      y[at[g.id]] = g.id;
      y[4] = -1;
    },
  },
  'a negative constant index': [
    {
      signature: { y: output(f32) },
      args: { y: 2 },
      size: { threads: 1 },
      body({ y }) {
        for (const i of [-1, 0, 1]) y[i] = y[i - 1] + 1;
      },
    },
    {
      signature: { y: inout(i32) },
      args: { y: [1, 2] },
      size: { threads: 1 },
      body({ y }, g) {
        const [own, tile] = [g.array(g.i32, 2), g.shared(g.i32, 2)];
        own[y[0]] = tile[y[0]] = 3;
        own[-1] = tile[-1] = 5;
        y[0] = g.atomicAdd(y, -1, 7) + own[-1] + tile[-2] + own[y[0]] + tile[y[0]];
      },
      reference({ y }) {
        y[0] = 6;
      },
    },
  ],
  'arrays that are shorter than the launch': {
    signature: { x: input(f32), y: output(f32), z: output(f32) },
    args: { x: [1, 2, 3], y: 300, z: 5 },
    size: { threads: 400 },
    body({ x, y, z }, g) {
      y[g.id] = x[g.id] + 1;
      z[g.id] = g.id;
    },
  },
  'an empty array': {
    signature: { x: input(f32), y: output(f32), z: output(f32) },
    args: { x: 0, y: 2, z: 0 },
    size: { threads: 2 },
    body({ x, y, z }, g) {
      z[0] = 5;
      y[g.id] = x[0] + x[g.id] + x.length + z[0];
    },
  },
  'a stencil reads past both ends': {
    signature: { x: input(f32), y: output(f32) },
    args: { x: range(300), y: 300 },
    body({ x, y }, g) {
      let s = 0;
      for (let i = -2; i <= 2; i++) s += x[g.id + i];
      y[g.id] = s;
    },
  },
  'a loop that runs one past the end': {
    signature: { x: input(i32), y: output(i32) },
    args: { x: [1, 2, 4], y: 1 },
    body({ x, y }, g) {
      y[g.id] = 0;
      for (let i = 0; i <= x.length; i++) y[g.id] += x[i];
    },
  },
  'loads see the stores before them': {
    signature: { y: inout(i32) },
    args: { y: [1, 0, 3, 4] },
    size: { threads: 1 },
    body({ y }) {
      const old = y[0];
      y[y[1]] = 2;
      y[2] += y[0]++ + old;
      y[y[0]] = y[3] * y[0];
    },
  },
  'stores convert as typed arrays do': {
    signature: { x: input(i32), y: output(u32), z: output(f32) },
    args: { x: [-1, 16777217, MIN], y: 3, z: 3 },
    body({ x, y, z }, g) {
      y[g.id] = x[g.id];
      z[g.id] = y[g.id];
    },
  },
  'length and shape': {
    signature: { x: input(f32), y: output(i32) },
    args: { x: range(24), y: 1 },
    shapes: { x: [2, 3, 4] },
    body({ x, y }, g) {
      const { shape } = x;
      y[g.id] = 1e4 * x.length + 1e3 * shape.length + 100 * shape[0] + 10 * shape[1] + shape[2];
    },
  },
  'a private array starts at zero, and is checked': over((a, b, g) => {
    const kept = g.array(g.i32, 5);
    kept[a] = 3;
    kept[b] += 10;
    return kept[0] + 100 * kept[a] + 10000 * kept[b] + kept[4] + kept.length;
  }),
  'a private array with constant indices': over((a, b, g) => {
    const tile = g.array(g.i32, 4);
    for (let k = 0; k < a; k++) {
      g.unroll(4, (i) => {
        tile[i] += k * i + b + tile[i - 1];
      });
    }
    return tile[3];
  }),
  'an insertion sort in a private array': overFewConstants((a, b, g) => {
    const sorted = g.array(g.i32, 6);
    for (let i = 0; i < 6; i++) {
      const v = (a * i + b * i * i) % 7;
      let j = i;
      for (; j > 0 && sorted[j - 1] > v; j--) sorted[j] = sorted[j - 1];
      sorted[j] = v;
    }
    let s = 0;
    for (const v of sorted) s = 8 * s + v;
    return s;
  }),
  'unchecked, within range': {
    signature: { x: input(f32), y: output(f32) },
    args: { x: range(10), y: 10 },
    options: { unchecked: true },
    body({ x, y }, g) {
      y[g.id] = x[(3 * g.id) % x.length];
    },
  },
  'an empty kernel leaves its arguments alone': {
    signature: { a: f32, y: inout(f32) },
    args: { a: 1, y: [1, 2, 3] },
    size: { threads: 3 },
    body() {},
  },
};
