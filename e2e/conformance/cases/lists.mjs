// Typed arrays, the methods of lists, and lists that grow.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { map } from 'gridloom';
import { atRunTime, checking, rightOrRefused } from '../checks.mjs';
import { finish } from '../waiting.mjs';

export default {
  'a run-time index does not make a list grow in silence': {
    async inspect(gpu) {
      const store = (i) => {
        const list = [0, 1];
        list[i] = 7;
        return list[0] + list[1];
      };
      const outcomeAt = (i) =>
        map(store, gpu.array(Int32Array.of(i)))
          .read()
          .then(String, String);
      const [inside, past] = [await outcomeAt(0), await outcomeAt(2)];
      await finish(gpu);
      return inside === '8' && past.includes('cannot make a list grow') ? [] : [inside, past];
    },
  },

  'typed arrays round and wrap': checking([
    (a, b) =>
      [Int8Array, Uint8Array, Int16Array, Uint16Array, Uint8ClampedArray].flatMap((Type) => {
        const items = new Type([a * 100, b * 20000, 0]);
        items[2] = -a - 0.5;
        items[0] += 200;
        return [...items];
      }),
    (a, b) => {
      const [signed, unsigned] = [new Int32Array(2), new Uint32Array(2)];
      signed[0] = a * 2 ** 30;
      signed[1] = -a / 2;
      unsigned[0] = b;
      unsigned[1]--;
      return [signed[0] / 2 ** 20, signed[1], unsigned[0] % 1000, unsigned[1] % 1000];
    },
    // Clamped bytes round ties to even.
    (a, b) => [...new Uint8ClampedArray([a + 0.5, a / 4, b * 300, NaN, 254.5])],
    (a) => {
      const [single, double] = [new Float32Array(1), new Float64Array(1)];
      single[0] = double[0] = 2 ** 24 + a;
      return [single[0] - 2 ** 24, double[0] - 2 ** 24];
    },
    (a, b) => {
      const doubles = new Float64Array(3);
      doubles[a % 3] = 2 ** 40 + b;
      doubles[(a + 1) % 3] = 0.1;
      return [doubles[a % 3] - 2 ** 40, doubles[(a + 1) % 3] === 0.1];
    },
    (a) => {
      const total = Float64Array.of(1e9);
      total[0] += Math.fround(a + 0.5);
      return [total[0] - 1e9];
    },
    (a) => [Number.isFinite([1, 2][a]), Number.isInteger([1, 2][a])],
    // An assignment gives the value before it is wrapped.
    (a) => {
      const bytes = new Uint8Array([255, 255, 0]);
      return [(bytes[2] = 300 + a), ++bytes[0], (bytes[1] += a), ...bytes];
    },
    (a, b) => {
      const counts = new Uint8Array(4);
      for (let i = 0; i < a; i++) counts[(i + b) & 3] += 100;
      counts[a] = 7;
      counts[4] = 8;
      return [...counts, counts.length];
    },
    (a, b) => {
      const bytes = new Uint8Array([a, b, 200]);
      const copy = new Int8Array(bytes);
      const part = bytes.slice(1);
      part[0] = 256 + a;
      bytes.fill(257, 2);
      return [...bytes.map((v) => v * 100), ...copy, ...part, ...Array.from(copy, (v) => v * 100)];
    },
  ]),
  'making lists': checking([
    (a, b) => [...Array(3).fill(a), ...new Array(2).fill(b), ...Array(a, b), ...Array.of(a)],
    (a, b) => [
      ...Array.from({ length: 3 }, (_, i) => i * a),
      ...Array.from([a, b]),
      ...Array.from([a, b], (v, i) => v + i),
    ],
    (a) => {
      const squares = new Array(4);
      for (let i = 0; i < 4; i++) squares[i] = i * a;
      return squares;
    },
    // `fill` shares one row, and `from` makes each.
    (a) => {
      const shared = Array(2).fill([0]);
      const apart = Array.from({ length: 2 }, () => [0]);
      shared[0][0] = apart[0][0] = a;
      return [shared[1][0], apart[1][0]];
    },
  ]),
  'lists grow': checking([
    (a, b) => {
      const list = [];
      const alias = list;
      const length = list.push(a, b);
      for (const v of [1, 2]) list.push(v * a);
      list[list.length] = 9;
      list.unshift(7);
      return [length, alias.length, list.pop(), list.shift(), ...alias];
    },
    (a, b) => {
      const out = [];
      for (let i = 0; i < 3; i++) out.push(a * i + b);
      return out;
    },
    (a, b) => {
      const add = (out, p, q) => {
        out[0] = p[0] + q[0];
        out[1] = p[1] + q[1];
        return out;
      };
      let total = [0, 0];
      for (let i = 0; i < a; i++) total = add([], total, [i, b]);
      return total;
    },
  ]),
  'searching lists': checking([
    (a, b) => {
      const list = [3, a, b, 0, a];
      return [
        ...[list.indexOf(b), list.indexOf(7), list.lastIndexOf(a), list.includes(2)],
        ...[list.indexOf(a, 2), list.indexOf(3, -2), list.includes(3, 1)],
        ...[list.findIndex((v) => v > 3), list.findLastIndex((v) => v < 0)],
        ...[list.find((v) => v > 3) ?? -9, list.findLast((v, i) => v < i - 3) ?? -9],
        ...[list.at(-1), list.at(b), list.at(a) ?? -9],
      ];
    },
    // They stop at the first item that decides.
    (a, b) => {
      let calls = 0;
      const some = [1, 2, 5].some((v) => ++calls && v === a);
      const every = [3, 0, -1].every((v) => (calls += 10) && v > b);
      return [some, every, calls, [].some(() => true), [].every(() => false)];
    },
    (a, b) => [
      [
        { id: 1, v: a },
        { id: 5, v: b },
      ].find(({ id }) => id === a)?.v ?? -9,
    ],
    (a) => {
      const list = [1, a, 3];
      return [list.find((v, i) => (list[i] = 7) && v > 1)];
    },
    (a) => [[a, NaN].includes(NaN), [a, NaN].indexOf(NaN)],
  ]),
  'copying and changing lists': checking([
    (a, b) => {
      const list = [a, b, 3, 4];
      const copy = list.slice();
      copy[0] = 8;
      return [...list.slice(1, -1), ...list.slice(-1), ...list.slice(3, 1), ...list.concat([5], b)];
    },
    (a, b) => {
      const list = [a, b, 3];
      const copy = list.toReversed();
      list.reverse()[0] = 8;
      return [...list, ...copy, ...[1, 2, 3, 4].fill(a, 1, -1), ...[1, 2, 3].fill(9, b)];
    },
    (a, b) => [
      [a, b, 3].reduceRight((total, v, i) => 10 * total + v + i),
      ...[[a], [b, [3]].flat(), 4].flat(),
      ...[a, b].flatMap((v, i) => [v, i]),
    ],
    (a, b) => {
      let total = 0;
      for (const [i, v] of [a, b].entries()) total += (i + 1) * v;
      return [total, ...[a, b].keys(), ...[a, b].values()];
    },
  ]),
  'sorting lists': [
    atRunTime([
      (a, b) => {
        const list = [4, a, b, 10, 1];
        const down = list.toSorted((p, q) => q - p);
        const before = list[0];
        list.sort((p, q) => p - q);
        return [...list, ...down, before];
      },
      (a, b) => [...new Int8Array([10, a, b, 2]).sort()],
    ]),
  ],
  'odd corners': rightOrRefused([
    // Without a function, a plain list is sorted as text.
    (a, b) => [10, a, b, 2].sort(),
    () => [10, 9, 1].sort(),
    (a, b) =>
      [
        { k: a & 1, v: 1 },
        { k: b & 1, v: 2 },
        { k: 0, v: 3 },
      ]
        .sort((p, q) => p.k - q.k)
        .map(({ v }) => v),
    () => [3, undefined, 1].sort((p, q) => (p ?? 0) - (q ?? 0)).map((v) => v ?? -1),
    (a) => {
      const sums = [1, a, 3];
      for (const [i, v] of sums.entries()) if (i < 2) sums[i + 1] += v;
      return sums;
    },
    (a, b) => [[a, b, 3].filter((v) => v > 1).length],
    (a) => [...[1, 2, 3].slice(a), 0],
    (a, b) => [1, 2, 3, a].copyWithin(1, 0, 3),
    (a) => {
      const list = [1, 2, 3];
      return [...list.splice(1, 1, a, a), ...list];
    },
    (a) => {
      const list = [1];
      if (a > 1) list.push(a);
      return [list.length];
    },
    (a) => {
      const list = [];
      for (let i = 0; i < a; i++) list.push(i);
      return [list.length];
    },
    (a) => {
      const list = [1, 2];
      const pop = () => {
        if (a > 1) return 0;
        return list.pop();
      };
      return [pop(), list.length];
    },
    (a) => {
      const list = [1, 2, 3];
      list.length = 1;
      return [list.length, list[1] ?? a];
    },
    (a) => {
      const list = [1, 2];
      let total = 0;
      for (const v of list) {
        if (list.length < 4) list.push(a);
        total += v;
      }
      return [total];
    },
    // Holes are skipped.
    (a) => {
      let calls = 0;
      Array(3).forEach(() => calls++);
      return [calls, Array(2).map(() => a)[0] ?? -1, 0 in Array(1)];
    },
    (a) => {
      const list = [];
      list[2] = a;
      return [list.length, list[0] ?? -1, list.reduce((count) => count + 1, 0)];
    },
    (a) => {
      const whole = new Int32Array(3);
      whole.subarray(1)[0] = a;
      return [...whole];
    },
    (a, b) => {
      const bytes = new Uint8Array(4);
      bytes.set([b, 256 + a], 1);
      return [...bytes, ...Uint8Array.from([b]), ...Int8Array.of(200), ...bytes.with(0, 300)];
    },
    (a) => [new Int32Array(new Float32Array([a]).buffer)[0] >> 20],
    (a, b) => {
      const items = a > 1 ? new Uint8Array(1) : new Int8Array(1);
      items[0] = b;
      return [items[0]];
    },
    (a, b) => {
      let items = [0];
      for (let i = 0; i < a; i++) items = new Uint8Array(1);
      items[0] = b;
      return [items[0]];
    },
    (a) => [...new Float32Array([a, NaN, -1, -Infinity]).sort()],
    (a) => [Number(new BigUint64Array([BigInt(-a)])[0] % 1000n)],
    (a, b) => [
      [a, b].map(
        function (v) {
          return v * this.k;
        },
        { k: 3 },
      )[0],
    ],
    (a, b) => [[a > 1, b].indexOf(1), [a > 1, b].includes(0)],
  ]),
};
