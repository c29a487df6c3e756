import { bf16, bool, f16, f32, i16, i64, u8, vec } from 'gridloom';
import { sameAs } from '../expected.mjs';
import { permute } from '../reference/shapes.mjs';
import { place } from '../tensor.mjs';
import { Record, randomShape } from './shared.mjs';

async function checkPermuted(t, shape, axes, type = f32) {
  const x = t.random(shape, type);
  const copy = t.keep(() => t.upload(x).transpose(axes).contiguous());
  await t.compare(`${type} [${shape}] to ${axes}`, copy, sameAs(permute(x, axes, type.lanes)));
  t.close();
}

const shuffled = (t, rank) =>
  Array.from({ length: rank }, (_, axis) => [t.next(), axis])
    .sort(([a], [b]) => a - b)
    .map(([, axis]) => axis);

export const cases = {
  async matrices(t) {
    const shapes = t.upTo(
      [
        [0, 5],
        [1, 1],
        [67, 131],
        [260, 132],
        [3, 9001],
      ],
      [
        [9001, 3],
        [128, 128],
        [31, 33],
        [260, 516],
        [1, 70_000],
        [16_384, 2],
        [8, 8192],
      ],
      [
        [4096, 4096],
        [2003, 4099],
        [2 ** 22, 3],
        [3, 2 ** 22],
      ],
    );
    for (const shape of shapes) await checkPermuted(t, shape, [1, 0]);
  },

  async 'random permutations'(t) {
    for (const rank of t.draws(3, () => t.between(3, 6)))
      await checkPermuted(t, randomShape(t, rank), shuffled(t, rank));
  },

  async 'element types'(t) {
    const types = t.upTo(
      [u8, vec(f32, 3)],
      [bool, i16, f16, bf16, i64, vec(u8, 3), vec(f32, 16), Record],
    );
    for (const type of types) {
      for (const shape of t.upTo(
        [[132, 131]],
        [
          [131, 132],
          [7, 9],
        ],
      ))
        await checkPermuted(t, shape, [1, 0], type);
      for (const view of t.upTo([], ['shifted', 'gapped']))
        await t.as({ view }).check('contiguous', t.random([3, 5, 7], type));
    }
  },

  async 'into a transposed view, and between two'(t) {
    for (const type of t.upTo([u8], [f16, f32, i64, vec(u8, 3)]))
      for (const shape of t.upTo(
        [[129, 131]],
        [
          [127, 129],
          [128, 128],
          [3, 5463],
          [5463, 3],
          [3, 75, 77],
        ],
        [[1027, 2051]],
      ))
        for (const [from, to] of t.upTo(
          [[undefined, 'swapped']],
          [
            ['swapped', 'shifted'],
            ['flipped', 'reversed'],
            ['reversed', 'stepped'],
          ],
        )) {
          const x = t.random(shape, type);
          const { array, isFrameIntact } = t.keep(() => place(t.gpu, { type, shape }, to));
          const what = `${x.toJSON()} from ${from} to ${to}`;
          array.write(t.as({ view: from }).upload(x));
          await t.compare(what, array, sameAs(x));
          t.assert(await isFrameIntact(), `${what} writes outside`);
          t.close();
        }
  },

  async 'the bits of floats are kept'(t) {
    const bits = Uint32Array.of(0x80000000, 1, 0x807fffff, 0x7fc01234, 0xffc00001, 0x7f800000);
    const all = Uint32Array.from({ length: 256 * 66 }, (_, i) => bits[i % 6]);
    const copy = t.keep(() =>
      t.gpu
        .array(new Float32Array(all.buffer), { shape: [256, 66] })
        .transpose()
        .contiguous(),
    );
    const copied = new Uint32Array((await copy.read()).buffer);
    t.assert(
      copied.every((word, i) => word === bits[(i >> 8) % 6]),
      'bits have changed',
    );
  },
};
