// What the user's function sees besides its operands: its place, and the list of its `fn`.
import { f32, filter, fn, i32, map, matmul, reduce, scan, u8 } from 'gridloom';
import { sameAs } from '../expected.mjs';
import { shadersMadeBy } from './shared.mjs';

const read = async (t, call) => [...(await t.keep(call).read())];

const codeOfPlace = (_, g) => g.x + 1000 * g.y + 1e6 * g.z;
/** The same from an index. Axes before the last three join z. */
function codeAt(shape, i) {
  const [height, width] = [1, 1, ...shape].slice(-2);
  const row = Math.floor(i / width);
  return (i % width) + 1000 * (row % height) + 1e6 * Math.floor(row / height);
}

export const cases = {
  async "in map, g has the element's place"(t) {
    for (const shape of t.upTo([[7], [5, 67], [2, 3, 4, 5]], [[], [3, 1, 260]]))
      for (const view of [undefined, 'reversed']) {
        // Bytes are stored several to a thread.
        const x = t.as({ view }).upload(t.random(shape, u8));
        const ids = t.keep(() => map((_, g) => g.id, x, { type: u8 }));
        await t.compare(`g.id in [${shape}]`, ids, sameAs(t.from(shape, (i) => i, u8)));
        const places = sameAs(t.from(shape, (i) => codeAt(shape, i), i32));
        await t.compare(
          `the place in [${shape}]`,
          t.keep(() => map(codeOfPlace, x)),
          places,
        );
      }
    const [column, row] = [[2, 1], [3]].map((shape) => t.upload(t.random(shape)));
    const places = await read(t, () => map((_a, _b, g) => 10 * g.y + g.x, column, row));
    t.equal('the place in a broadcast', places, [0, 1, 2, 10, 11, 12]);
  },

  async 'so it has in an epilogue, however the product is tiled'(t) {
    for (const [m, k, n] of t.upTo(
      [
        [64, 64, 64],
        [5, 8191, 7],
      ],
      [
        [1, 300, 260],
        [67, 35, 131],
      ],
    )) {
      const [a, b] = t.keep(() =>
        [
          [2, m, k],
          [k, n],
        ].map((shape) => t.gpu.zeros(f32, shape)),
      );
      const shape = [2, m, n];
      for (const [epilogue, valueAt] of [
        [(value, g) => value + g.id, (i) => i],
        [codeOfPlace, (i) => codeAt(shape, i)],
      ]) {
        const product = t.keep(() => matmul(a, b, { epilogue }));
        await t.compare(`${epilogue} in [${shape}]`, product, sameAs(t.from(shape, valueAt)));
      }
    }
  },

  async 'and in the test of filter'(t) {
    const tensor = t.from([131, 67], (i) => i);
    for (const view of [undefined, 'reversed']) {
      const x = t.as({ view }).upload(tensor);
      for (const [test, isKept] of [
        [(_, g) => g.id % 1000 === 3, (i) => i % 1000 === 3],
        [(_, g) => g.x === g.y, (i) => i % 67 === Math.floor(i / 67)],
      ]) {
        const kept = await filter(x, test);
        await t.compare(`${test}`, kept, sameAs(t.list(tensor.data.filter(isKept))));
        kept.dispose();
      }
    }
  },

  async 'a place that an element does not have is refused'(t) {
    const x = t.upload(t.random([4, 4]));
    for (const fold of [reduce, scan]) {
      await t.refuses(() => fold(x, (a, b, g) => a + b + g.id, 0), ['g.id'], 'compile');
      await t.refuses(() => fold(x, (a, b, g) => a + b + g.y, 0), ['g.y'], 'compile');
    }
    await t.refuses(() => map((v, g) => v + g.local, x), ['g.local'], 'compile');
    await t.refuses(() => map((v, g) => g.groupSum(v), x), ['no g.groupSum'], 'compile');
    await t.refuses(() => filter(x, (_, g) => g.group > 0), ['g.group'], 'compile');
  },

  async 'the list of an fn is read at each call'(t) {
    const x = t.upload(t.list([1, 2, 3, 4]));
    const square = t.keep(() => x.reshape([2, 2]));
    const count = t.upload(t.list([0], i32));
    let k = 0;
    const times = fn(
      (v) => v * k,
      () => [k],
    );
    const isOver = fn(
      (v) => v > k,
      () => [k],
    );
    const capped = fn(
      (a, b) => Math.min(a + b, k),
      () => [k],
    );
    for (k of [2, 3, 0.5, 2]) {
      const sums = [1, 3, 6, 10].map((sum) => Math.min(sum, k));
      const kept = [1, 2, 3, 4].filter(isOver);
      for (const [call, expected] of [
        [() => map(times, x), [1, 2, 3, 4].map(times)],
        [() => matmul(square, square, { epilogue: times }), [7, 10, 15, 22].map(times)],
        [() => filter(x, isOver, { count }), [...kept, 0, 0, 0].slice(0, 4)],
        [() => scan(x, capped, 0), sums],
        [() => reduce(x, capped, 0), sums.slice(3)],
      ])
        t.equal(`${call} with ${k}`, await read(t, call), expected);
    }
  },

  async 'one body may have several lists'(t) {
    const x = t.upload(t.list([1]));
    const k = 100;
    const body = (v) => v * k;
    const [twice, thrice] = [2, 3].map((k) => fn(body, () => [k]));
    for (const [f, expected] of [
      [twice, 2],
      [thrice, 3],
      [twice, 2],
    ])
      t.equal('the product', await read(t, () => map(f, x)), [expected]);
    await t.refuses(() => map(body, x), ["'k'"], 'compile');
  },

  async 'a captured number does not let a result wrap, whatever it was at first'(t) {
    const bytes = t.upload(t.list([1, 200], u8));
    let gain = 0;
    const brighter = fn(
      (p) => p * gain,
      () => [gain],
    );
    for (gain of [1, 2, -3, 0.5, 1])
      t.equal(`times ${gain}`, await read(t, () => map(brighter, bytes)), [gain, 200 * gain]);
  },

  async 'the list may hold arrays'(t) {
    const indices = t.upload(t.list([2, 0, 1], i32));
    let table = t.upload(t.list([10, 20, 30]));
    const lookUp = fn(
      (i) => table[i] + table.length,
      () => [table],
    );
    t.equal('the values', await read(t, () => map(lookUp, indices)), [33, 13, 23]);
    table.write([40], 2);
    t.equal('after a write', await read(t, () => map(lookUp, indices)), [43, 13, 23]);
    table = t.as({ view: 'shifted' }).upload(t.list([1, 2, 3, 4], u8));
    t.equal('in another array', await read(t, () => map(lookUp, indices)), [7, 5, 6]);

    const n = 5003;
    table = t.upload(t.from(n, (i) => i));
    map(
      fn(
        (_, g) => table[table.length - 1 - g.id],
        () => [table],
      ),
      table,
      { out: table },
    );
    await t.compare('reversed in place', table, sameAs(t.from(n, (i) => n - 1 - i)));
    table.dispose();
    await t.refuses(() => map(lookUp, indices), ['map', 'captured'], 'disposed');
  },

  async 'numbers that change at every call compile only at first'(t) {
    const gpu = await t.open();
    if (!gpu.device) return t.skip('the CPU has no shaders');
    const x = gpu.array([1, 2]);
    const frames = async (first, count) => {
      for (let time = first; time < first + count; time += 0.25) {
        const wave = fn(
          (v, shift) => v * time + shift,
          () => [time],
        );
        const values = await read(t.as({ gpu }), () => map(wave, x, time));
        t.equal(`at ${time}`, values, [2 * time, 3 * time]);
      }
    };
    t.assert((await shadersMadeBy(gpu.device, () => frames(1, 2))) > 0, 'no shader is counted');
    t.equal('the later shaders', await shadersMadeBy(gpu.device, () => frames(3, 10)), 0);
    gpu.destroy();
  },
};
