// Data on its way to and from an array: nested lists, bytes, and other arrays.
import { bf16, bool, f16, f32, i32, i64, struct, u8, u16, u64, vec } from 'gridloom';
import { sameAs } from '../expected.mjs';
import { place, VIEWS } from '../tensor.mjs';
import { isBroad, Record } from './shared.mjs';

const summaryOf = async (x) => [x.type, x.shape, [...(await x.read())]];
const bytesOf = async (x) => [...new Uint8Array(await x.readBytes())];

export const cases = {
  async 'nested lists give the shape'(t) {
    const pair = vec(f32, 2);
    const record = { id: 1, weight: 2, tag: 3 };
    for (const [data, options, expected] of [
      [
        [
          [1, 2, 3],
          [4, 5, 6],
        ],
        {},
        [f32, [2, 3], [1, 2, 3, 4, 5, 6]],
      ],
      [[[[true]], [[false]]], {}, [bool, [2, 1, 1], [1, 0]]],
      [[[1n, -2n]], {}, [i64, [1, 2], [1n, -2n]]],
      [[[], []], {}, [f32, [2, 0], []]],
      [
        [
          [1, 2],
          [3, 4],
        ],
        { type: pair },
        [pair, [2], [1, 2, 3, 4]],
      ],
      [
        [
          [1, 2],
          [3, 4],
        ],
        { type: u8, shape: [4, 1] },
        [u8, [4, 1], [1, 2, 3, 4]],
      ],
      [[[record], [record]], { type: Record }, [Record, [2, 1], [record, record]]],
    ])
      t.equal('the array', await summaryOf(t.keep(() => t.gpu.array(data, options))), expected);
    const x = t.upload(t.list([0, 0, 0, 0, 0]));
    x.write(
      [
        [1, 2],
        [3, 4],
      ],
      1,
    );
    t.equal('what is written', [...(await x.read())], [0, 1, 2, 3, 4]);
    for (const ragged of [
      [[1, 2], [3]],
      [[1], 2],
      [1, [2]],
      [
        [[1], [2, 3]],
        [[4, 5], [6]],
      ],
    ])
      await t.refuses(() => t.gpu.array(ragged), []);
    await t.refuses(
      () =>
        t.gpu.array(
          [
            [1, 2, 3],
            [4, 5, 6],
          ],
          { type: pair },
        ),
      ['vec(f32, 2)'],
    );
  },

  async 'bytes are taken as they are'(t) {
    const { buffer } = Uint16Array.of(0x3c00, 0xc000, 0x7c00, 0x3f80);
    const read = (data, type) => summaryOf(t.keep(() => t.gpu.array(data, { type })));
    t.equal('a buffer', await read(buffer, f16), [f16, [4], [1, -2, Infinity, 1.875]]);
    t.equal('a part', await read(new DataView(buffer, 6, 2), bf16), [bf16, [1], [1]]);
    t.equal('an odd place', await read(new DataView(buffer, 1, 2), u16), [u16, [1], [0x3c]]);
    t.equal('none', await read(new ArrayBuffer(0), i32), [i32, [0], []]);
    const x = t.upload(t.list([1, 2, 3, 4, 5], u8));
    t.keep(() => x.flip()).write(new DataView(buffer, 1, 3), 1);
    t.equal('what is written', await bytesOf(x), [1, 0xc0, 0, 0x3c, 5]);
    await t.refuses(() => t.gpu.array(buffer, { type: vec(f32, 3) }), ['8', 'bytes']);
    await t.refuses(() => t.gpu.array(buffer), ['type']);
    await t.refuses(() => t.gpu.array(new Uint16Array(buffer), { type: f16 }), ['DataView']);
    await t.refuses(() => x.write(buffer), ['8', '5']);
  },

  async 'readBytes gives the layout of structs, and the order of a view'(t) {
    const type = struct({ tag: u8, at: vec(u16, 3), id: u64 });
    const items = [1, 2].map((k) => ({ tag: k, at: [k + 2, k + 4, k + 6], id: BigInt(k) << 56n }));
    const laidOut = (k) => [k, 0, k + 2, 0, k + 4, 0, k + 6, 0, 0, 0, 0, 0, 0, 0, 0, k];
    const [x, flipped] = t.keep(() => [t.gpu.array(items, { type })].flatMap((x) => [x, x.flip()]));
    t.equal('the bytes', await bytesOf(x), [1, 2].flatMap(laidOut));
    const bytes = await flipped.readBytes();
    t.equal(
      'the structs',
      await t.keep(() => t.gpu.array(bytes, { type })).read(),
      items.toReversed(),
    );
    t.equal(
      'three bytes',
      await bytesOf(t.as({ view: 'shifted' }).upload(t.list([1, 2, 3], u8))),
      [1, 2, 3],
    );
  },

  async 'a part of a view is written from the host or from an array'(t) {
    for (const type of t.upTo([u8], [f32, f16, i64, bool, vec(f32, 3), Record]))
      for (const view of isBroad(t) ? VIEWS : ['stepped'])
        for (const [offset, count] of [
          [0, 15],
          [4, 7],
          [15, 0],
        ]) {
          const [x, part] = [[3, 5], count].map((shape) => t.random(shape, type));
          const expected = t.from(
            [3, 5],
            (i) => part.data[i - offset * type.lanes] ?? x.data[i],
            type,
          );
          for (const source of [part.data, t.as({ view: 'flipped' }).upload(part)]) {
            const { array, isFrameIntact } = t.keep(() => place(t.gpu, x, view));
            const what = `${count} of ${type} at ${offset} in ${view}`;
            array.write(source, offset);
            await t.compare(what, array, sameAs(expected));
            t.assert(await isFrameIntact(), `${what} writes outside`);
          }
        }
  },

  async 'an array is written from itself, also in a recording'(t) {
    for (const n of t.upTo([9], [70_001])) {
      const tensor = t.random(n);
      const x = t.upload(tensor);
      const steps = () => {
        x.write(x.slice(0, -2), 2);
        x.write(x.flip());
      };
      const recording = t.gpu.record(steps);
      for (const run of [() => t.gpu.scope(steps), () => recording.replay()]) {
        run();
        tensor.data.copyWithin(2, 0).reverse();
        await t.compare(`${run}`, x, sameAs(tensor));
      }
      recording.dispose();
    }
    const [x, longer, whole] = [t.random(4), t.random(5), t.random(4, i32)].map((each) =>
      t.upload(each),
    );
    await t.refuses(() => x.write(longer), ['write', '4', '5']);
    await t.refuses(() => x.write(whole), ['write', 'f32', 'i32']);
    for (const offset of [1, -1, 0.5]) await t.refuses(() => x.write(x, offset), ['write']);
  },
};
