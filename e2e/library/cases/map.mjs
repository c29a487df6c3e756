import { bf16, bool, f16, f32, i8, i16, i32, i64, map, u8, u16, u32, vec } from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import { LENGTHS, Record, randomShape, randomView, SPECIALS } from './shared.mjs';

const add = (a, b) => a + b;
const same = (x) => x;
const mix = (a, b, c) => a * b - c;
const gelu = (x) => 0.5 * x * (1 + Math.tanh(0.7978845608 * x * (1 + 0.044715 * x * x)));

export const cases = {
  async 'any length'(t) {
    for (const n of [0, ...t.upTo(...LENGTHS), ...t.upTo([], [], [2 ** 26 + 1])])
      await t.check('map', gelu, t.random(n));
    await t.check('map', gelu, t.random([]));
    await t.check('map', gelu, t.random([3, 0, 5]));
  },

  async broadcasting(t) {
    const pairs = t.upTo(
      [
        [[5, 8], [8]],
        [
          [7, 1],
          [1, 9],
        ],
        [[], [3, 2]],
        [[0, 1], [4]],
        [
          [2, 1, 3, 1],
          [5, 1, 4],
        ],
      ],
      [
        [
          [33, 64],
          [33, 1],
        ],
        [[1], [1, 1]],
        [
          [3, 1, 4, 1, 2, 1],
          [5, 1, 3, 1, 2],
        ],
        [[4099, 3], [3]],
      ],
      [
        [[4099, 4096], [4096]],
        [[4099, 1], [4097]],
      ],
    );
    for (const shapes of pairs) await t.check('map', add, ...shapes.map((s) => t.random(s)));
  },

  async 'random shapes and views'(t) {
    for (const shape of t.draws(3, () => randomShape(t))) {
      const part = () => shape.slice(t.oneOf([0, 0, 1])).map((n) => t.oneOf([n, n, 1]));
      const operands = [shape, part(), part()].map((each) => t.random(each));
      await t.as({ view: randomView(t), out: randomView(t) }).check('map', mix, ...operands);
    }
  },

  async 'numbers are operands'(t) {
    const x = t.random(37);
    for (const scale of [2, -0.25, 0]) await t.check('map', mix, x, scale, 3);
    await t.check('map', mix, 0.5, x, x);
    await t.check('map', (a, b) => a + b, t.list([1, -5, 16_777_217], i32), 2);
  },

  async 'the type is what the function returns'(t) {
    const [x, n, bytes] = [f32, i32, u8].map((type) => t.random(13, type));
    await t.as({ type: bool }).check('map', (v) => v > 0, x);
    await t.check('map', (v) => (v > 0 ? 1 : 0), x);
    await t.check('map', (v) => (v > 0 ? 1 : 0), n);
    await t.as({ type: f32 }).check('map', (v) => v / 4, bytes);
    await t.as({ type: i32 }).check('map', (v) => (v * 100) | 0, t.list([0.5, -0.25, 3]));
    await t.as({ type: i32 }).check('map', add, bytes, bytes);
    await t.as({ type: i32 }).check('map', add, bytes, t.random(13, i8));
    await t.as({ type: f32 }).check('map', add, t.random(13, f16), t.random(13, f16));
    await t.as({ type: f32 }).check('map', add, t.random(13, f16), x);
    await t.check('map', add, bytes, bytes, { type: u16 });
    await t.as({ type: vec(f32, 3) }).check('map', (v, g) => g.vec(v, 2 * v, 1), x);
  },

  async 'overlapping slices read the old values'(t) {
    const x = t.random(5000);
    const array = t.upload(x);
    const [front, back] = [t.keep(() => array.slice(0, -1)), t.keep(() => array.slice(1))];
    map(same, front, { out: back });
    const expected = t.from(5000, (i) => x.data[Math.max(i - 1, 0)]);
    await t.compare('shifted by one', array, EXPECTED.contiguous(expected));

    const square = t.random([67, 67]);
    const matrix = t.upload(square);
    map(
      add,
      matrix,
      t.keep(() => matrix.transpose()),
      { out: matrix },
    );
    const mirror = t.from([67, 67], (i) => square.data[(i % 67) * 67 + Math.floor(i / 67)]);
    await t.compare('plus its transpose', matrix, EXPECTED.map.call({}, add, square, mirror));
  },

  async "the user's function keeps its bounds checks"(t) {
    const indices = t.list([0, 1, 2, 3, -1, 2 ** 30, -(2 ** 31)], i32);
    const lookUp = (i, g) => {
      const table = g.array(g.i32, 3);
      for (let j = 0; j < 3; j++) table[j] = 10 + j;
      table[i] += 100;
      return table[i] + table[2];
    };
    const result = t.keep(() => map(lookUp, t.upload(indices)));
    t.equal('the result', [...(await result.read())], [122, 123, 224, 12, 12, 12, 12]);
    if (t.isChecked)
      t.equal(
        'the lines found',
        (await t.gpu.findings()).map(({ line }) => line),
        [4, 5],
      );
  },

  async mistakes(t) {
    const [a, b] = [[2, 3], [4]].map((shape) => t.upload(t.random(shape)));
    await t.refuses(() => map(add, a, b), ['map', '[2, 3]', '[4]']);
    await t.refuses(() => map(add, 1, 2), ['map']);
    await t.refuses(() => map(a, a), ['map']);
    await t.refuses(() => map(add, a), ['this is g', 'an array for each'], 'compile');
    await t.refuses(() => map(add, a, 'b'), ['map']);
    await t.refuses(() => map(same, a, { type: 'f32' }), ['map']);
  },
};

export const thorough = {
  async 'every type'(t) {
    for (const type of [
      bool,
      i8,
      u8,
      i16,
      u16,
      i32,
      u32,
      i64,
      f16,
      bf16,
      vec(f32, 3),
      vec(u8, 4),
      Record,
    ])
      for (const view of [undefined, 'shifted', 'gapped'])
        await t.as({ view, out: view }).check('map', same, t.random([5, 13], type), { type });
  },

  async 'special values'(t) {
    const x = t.list(SPECIALS);
    await t.check(
      'map',
      (a, b) => Math.max(a, b),
      t.from([SPECIALS.length, 1], (i) => SPECIALS[i]),
      x,
    );
    await t.as({ type: bool }).check('map', (v) => Number.isNaN(v), x);
  },

  async 'as many arrays as every device binds'(t) {
    const operands = Array.from({ length: 7 }, () => t.random(101));
    await t.check('map', (a, b, c, d, e, f, h) => a + b * c - d * e + f * h, ...operands);
  },
};
