// Times uploads and readbacks that convert their data, beside a loop by hand and a plain transfer.
import * as gl from '../../../dist/index.js';
import { seeded } from '../random.mjs';
import { timePerCall } from '../timing.mjs';

const { f32, u32, vec } = gl;
const Body = gl.struct({ at: vec(f32, 3), mass: f32, velocity: vec(f32, 3), id: u32 });

// Each has an item of its data, which its type holds exactly, and the way to bytes and back by hand.
export const KINDS = {
  structs: {
    type: Body,
    item: (v, id) => ({ at: [v, -v, 1], mass: v, velocity: [0, v, 2], id }),
    pack(bodies) {
      const floats = new Float32Array(8 * bodies.length);
      const words = new Uint32Array(floats.buffer);
      bodies.forEach(({ at, mass, velocity, id }, i) => {
        for (let k = 0; k < 3; k++) {
          floats[8 * i + k] = at[k];
          floats[8 * i + 4 + k] = velocity[k];
        }
        floats[8 * i + 3] = mass;
        words[8 * i + 7] = id;
      });
      return floats;
    },
    unpack(floats) {
      const words = new Uint32Array(floats.buffer);
      const three = (at) => [floats[at], floats[at + 1], floats[at + 2]];
      const bodies = [];
      for (let i = 0; i < floats.length; i += 8)
        bodies.push({
          at: three(i),
          mass: floats[i + 3],
          velocity: three(i + 4),
          id: words[i + 7],
        });
      return bodies;
    },
  },
  'structs as bytes': {
    type: Body,
    item: (v) => v,
    from: (list) => new Float32Array(8 * list.length).map((_, i) => list[i >> 3]).buffer,
    read: (array) => array.readBytes(),
    pack: (bytes) => new Float32Array(bytes),
    unpack: (floats) => floats.buffer,
  },
  'a list of floats': { type: f32, item: (v) => v, pack: (list) => new Float32Array(list) },
  'a list of integers': { type: u32, item: (_, i) => i, pack: (list) => new Uint32Array(list) },
  ...Object.fromEntries(
    [
      [gl.f16, 10, 112],
      [gl.bf16, 7, 0],
    ].map(([type, digits, bias]) => [
      `floats as ${type}`,
      {
        type,
        item: (v) => v,
        from: (list) => new Float32Array(list),
        // Only positive normal numbers, with no rounding.
        pack(floats) {
          const [words, halves] = [new Uint32Array(floats.buffer), new Uint16Array(floats.length)];
          for (let i = 0; i < words.length; i++)
            halves[i] = (words[i] >>> (23 - digits)) - (bias << digits);
          return halves;
        },
        unpack(halves) {
          const words = new Uint32Array(halves.length);
          for (let i = 0; i < words.length; i++)
            words[i] = (halves[i] + (bias << digits)) << (23 - digits);
          return new Float32Array(words.buffer);
        },
      },
    ]),
  ),
};

export const NAMES = Object.entries(KINDS).flatMap(([kind, { unpack }]) =>
  (unpack ? ['upload', 'readback'] : ['upload']).flatMap((way) =>
    [100, 100_000, 1_000_000].map((count) => `${way}: ${count}: ${kind}`),
  ),
);

const time = (call) =>
  timePerCall(async (calls) => {
    for (let i = 0; i < calls; i++) await call();
  });

export default async function measure({ names }, send) {
  const gpu = await gl.init();
  for (const name of names) {
    const [way, count, kind] = name.split(': ');
    const {
      type,
      item,
      from = (list) => list,
      read = (array) => array.read(),
      pack,
      unpack,
    } = KINDS[kind];
    const random = seeded(1);
    const data = from(
      Array.from({ length: count }, (_, i) => item(Math.ceil(99 * random()) / 8, i)),
    );
    const [ours, plain] = [gpu.array(data, { type }), gpu.array(pack(data))];
    const lastOf = (items) => JSON.stringify((items.at ? items : pack(items)).at(-1));
    if (lastOf(await read(ours)) !== lastOf(data)) throw new Error(`${name} came back changed`);
    const written = (array, values) => {
      array.write(values);
      return gpu.sync();
    };
    const [gridloom, byHand] =
      way === 'upload'
        ? [() => written(ours, data), () => written(plain, pack(data))]
        : [() => read(ours), () => plain.read().then(unpack)];
    await send({ gridloom: await time(gridloom), 'by hand': await time(byHand) });
    for (const array of [ours, plain]) array.dispose();
  }
}
