// Launches large enough for a thread to take several elements, which the interpreter is spared.
import {
  bf16,
  bool,
  f16,
  f32,
  i8,
  i16,
  i32,
  inout,
  input,
  kernel,
  output,
  u8,
  u16,
} from 'gridloom';
import { bytesOf, isLowered } from '../buffers.mjs';
import { compare } from '../compare.mjs';
import { range } from '../pointwise.mjs';
import { isFloat, wrap } from '../scalars.mjs';
import { finish } from '../waiting.mjs';

const LARGE = 262_144;
const TYPED = {
  bool: Uint8Array,
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  i32: Int32Array,
};

function dataOf(type, length, seed) {
  const value = (i) => (type === bool ? i % 3 > 0 : ((i * seed) % 251) - 100);
  const period = range(251, (i) => Number(wrap(type, value(i))));
  return new (TYPED[type.scalar] ?? Float32Array)(length).map((_, i) => period[i % 251]);
}

/** Rounds what a Float32Array holds to what the type does. Few of the values differ. */
function rounded(type, data) {
  if (!isFloat(type)) return data;
  const known = new Map([...new Set(data)].map((value) => [value, wrap(type, value)]));
  return data.map((value) => known.get(value));
}

/** Each size has the number of threads and the length of the arrays, beyond LARGE. */
function large(signature, body, sizes = [[3, 21]]) {
  const compiled = kernel(signature, body);
  async function run(gpu, [threads, length]) {
    const types = Object.entries(signature).map(([name, { type }]) => [name, type]);
    const each = (f) =>
      Object.fromEntries(types.map(([name, type], i) => [name, f(type, name, i)]));
    const plain = each((type, _, i) => dataOf(type, LARGE + length, 2 * i + 3));
    const arrays = each((type, name) => gpu.array(plain[name], { type }));
    gpu.run(compiled, arrays, { threads: LARGE + threads });
    for (const g = { id: 0 }; g.id < LARGE + threads; g.id++) body(plain, g);
    const wrong = [];
    for (const [name, type] of types) {
      const describe = (_, i) => `with ${LARGE + threads} threads, ${name}[${i}]`;
      if (signature[name].role !== 'input') {
        const [got, wanted] = [await arrays[name].read(), rounded(type, plain[name])];
        wrong.push(...compare({ got }, { got: wanted }, { describe }).wrong);
      }
      arrays[name].dispose();
    }
    return wrong;
  }
  return {
    inspect: async (gpu) =>
      isLowered(gpu) ? (await Promise.all(sizes.map((size) => run(gpu, size)))).flat() : [],
  };
}

/** Every code, signalling NaNs and subnormals among them, is beside an element that becomes 0. */
function untouched(type) {
  const clear = kernel({ y: inout(type) }, ({ y }, g) => {
    if (g.id % 3 === 0) y[g.id] = 0;
  });
  return {
    async inspect(gpu) {
      const { device } = gpu;
      if (!device) return [];
      const codes = new Uint16Array(LARGE + 6).map((_, i) => i);
      const array = gpu.zeros(type, codes.length);
      const { buffer } = array;
      device.queue.writeBuffer(buffer, 0, codes);
      gpu.run(clear, { y: array });
      await finish(gpu);
      const y = new Uint16Array(await bytesOf(device, buffer, codes.byteLength));
      array.dispose();
      return compare({ y }, { y: codes.map((code, i) => (i % 3 ? code : 0)) }).wrong;
    },
  };
}

const increment = kernel({ x: input(u8), y: output(u8) }, ({ x, y }, g) => {
  y[g.id] = x[g.id] + 1;
});

export default {
  'any length, and any number of threads': [f32, u8, f16].map((type) =>
    large(
      { x: input(type), y: output(type) },
      ({ x, y }, g) => {
        y[g.id] = 3 * x[g.id] + (g.id & 3);
      },
      [
        [0, 0],
        [15, 15],
        [2, 19],
        [18, 1],
      ],
    ),
  ),
  'a conditional store': [i32, i8, bf16].map((type) =>
    large({ x: input(i32), y: output(type) }, ({ x, y }, g) => {
      if (x[g.id] > 0) y[g.id] = 7 * x[g.id];
    }),
  ),
  'early returns': large({ x: input(i16), y: output(u8), z: output(u16) }, ({ x, y, z }, g) => {
    if (x[g.id] < -50) return;
    y[g.id] = x[g.id];
    for (let i = 0; i < 3; i++) if (x[g.id] % 5 === i) return;
    z[g.id] = x[g.id];
  }),
  'mixed sizes': large(
    {
      on: input(bool),
      a: input(i8),
      b: input(f16),
      c: inout(f32),
      y: output(bool),
      z: output(f16),
    },
    ({ on, a, b, c, y, z }, g) => {
      c[g.id] += on[g.id] ? a[g.id] : b[g.id];
      y[g.id] = c[g.id] > 0;
      z[g.id] = 33 * c[g.id];
    },
  ),
  'a load sees the narrowed store before it': large(
    { y: inout(i8), z: output(i32) },
    ({ y, z }, g) => {
      y[g.id] *= 5;
      z[g.id] = y[g.id]++ + y[g.id] + y.length;
    },
  ),
  'a gather beside a stream': large({ table: input(u8), y: inout(u8) }, ({ table, y }, g) => {
    y[g.id] = table[y[g.id]] + table[g.id >> 1] + table[g.id];
  }),
  'a slice that starts within a word, as input and output': {
    async inspect(gpu) {
      if (!isLowered(gpu)) return [];
      const data = dataOf(u8, LARGE + 40, 3);
      const array = gpu.array(data);
      for (const [begin, end] of [
        [0, -21],
        [3, -2],
        [16, -7],
      ]) {
        const view = array.slice(begin, end);
        gpu.run(increment, { x: view, y: view });
        data.set(
          data.slice(begin, end).map((v) => v + 1),
          begin,
        );
      }
      return compare({ y: await array.read() }, { y: data }).wrong;
    },
  },
  'elements that are not stored to keep their bits': [f16, bf16].map(untouched),
};
