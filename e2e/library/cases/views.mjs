// Views: which elements they have, that they are read and written in place, and what they refuse.
import * as G from 'gridloom';
import { gather } from '../expected/shared.mjs';
import { EXPECTED, sameAs } from '../expected.mjs';
import { isStrided, MODEL } from '../reference/views.mjs';
import { place, VIEWS } from '../tensor.mjs';
import { isBroad, Record } from './shared.mjs';

const {
  bool,
  f16,
  f32,
  i16,
  i32,
  i64,
  inout,
  input,
  kernel,
  map,
  output,
  struct,
  sum,
  u8,
  u16,
  u32,
  u64,
  vec,
} = G;

const same = (v) => v;
const doubled = (v) => 2 * v;
const copying = (type) =>
  kernel({ x: input(type), y: output(type) }, ({ x, y }, g) => {
    y[g.id] = x[g.id];
  });
const COPY = copying(f32);
const listOf = async (x) => [...(await x.read())];
const wholeOf = ({ shape, type, data }) => ({
  shape,
  data: [...Array(data.length / type.lanes).keys()],
});

/** Each draws the arguments of the method of its name, for a view of `shape`. */
const DRAWS = {
  slice(t, shape) {
    const axis = t.oneOf([-1, ...shape.keys()]);
    const step = t.oneOf([1, 1, 2, 3, -1, -2]);
    const bounds = [t.oneOf([undefined, 1, -5, -99]), t.oneOf([undefined, -1, 4, 99])];
    return [...(step > 0 ? bounds : bounds.reverse()), { axis, step }];
  },
  flip: (t, shape) => t.oneOf([[], [-1], [[...shape.keys()].filter(() => t.next() < 0.5)]]),
  transpose: (t, shape) => [
    shape.reduce((axes, _, axis) => axes.toSpliced(t.oneOf([...axes.keys(), axis]), 0, axis), []),
  ],
  reshape(t, shape) {
    const axis = t.oneOf([...shape.keys()]);
    if (shape.includes(0) || shape.length > 4) return [shape];
    const factor = [3, 2, 1].find((each) => shape[axis] % each === 0);
    return [
      t.oneOf([
        [-1],
        shape.toSpliced(axis, 2, -1),
        shape.toSpliced(axis, 1, factor, -1),
        [shape.at(-1), -1],
      ]),
    ];
  },
  broadcastTo: (_, shape) => [
    [...(shape.length < 5 ? [2] : []), ...shape.map((n) => (n === 1 ? 3 : n))],
  ],
};

/** Takes a random chain of views of an array, and then reads and writes the last. */
async function checkChain(t, type) {
  const x = t.random(t.oneOf([[24], [6, 8], [5, 7], [4, 3, 6]]), type);
  const whole = t.upload(x);
  let [view, model, what] = [whole, wholeOf(x), x.toJSON()];
  for (let left = t.between(2, 6); left > 0; left--) {
    const name = t.oneOf(['slice', 'slice', 'reshape', 'flip', 'transpose', ...Object.keys(DRAWS)]);
    const args = DRAWS[name](t, model.shape);
    const next = MODEL[name](model, ...args);
    if (!isStrided(next)) await t.refuses(() => view[name](...args), [name, 'contiguous()']);
    else
      [view, model, what] = [
        t.keep(() => view[name](...args)),
        next,
        `${what} ${name}${JSON.stringify(args)}`,
      ];
  }
  const expected = gather(x, model.shape, model.data);
  await t.compare(what, view, expected);
  await t.compare(
    `map of ${what}`,
    t.keep(() => map(same, view, { type })),
    expected,
  );
  if (what.includes('broadcastTo')) return;
  const fresh = t.random(model.shape, type);
  const source = t.upload(fresh);
  const write = t.oneOf([
    () => view.write(fresh.data),
    () => view.write(source),
    () => map(same, source, { out: view }),
    () => t.gpu.run(copying(type), { x: source, y: view }),
  ]);
  write();
  for (const [i, value] of fresh.data.entries())
    x.data[model.data[Math.floor(i / type.lanes)] * type.lanes + (i % type.lanes)] = value;
  await t.compare(`${write} of ${what}`, whole, sameAs(x));
}

const Inner = struct({ tag: u8, size: f16 });
const Body = struct({
  alive: bool,
  level: i16,
  at: vec(f32, 3),
  colour: vec(u8, 3),
  inner: Inner,
  id: u64,
});
const bodyOf = (k) => ({
  ...{ alive: k % 3 === 0, level: -k, at: [k, k + 0.5, -k], colour: [k, k + 1, k + 2] },
  ...{ inner: { tag: 2 * k, size: k / 4 }, id: BigInt(k) << 40n },
});

/** How many launches a call takes, which is more if it copies a view. */
async function launchesOf(t, call) {
  const { kernels } = await t.gpu.profile(() => t.gpu.scope(() => void call()));
  return kernels.reduce((total, { calls }) => total + calls, 0);
}

export const cases = {
  async 'a slice has the bounds of Python'(t) {
    const x = t.upload(t.from(5, (i) => i));
    const bounds = [undefined, -9, -5, -2, 0, 1, 4, 5, Infinity];
    for (const step of [1, 2, 7, -1, -3, -(2 ** 40)])
      for (const [begin, end] of isBroad(t)
        ? bounds.flatMap((a) => bounds.map((b) => [a, b]))
        : [[], [1, -1], [-2, 0]]) {
        const { data } = MODEL.slice({ shape: [5], data: [0, 1, 2, 3, 4] }, begin, end, { step });
        t.equal(
          `${begin}:${end}:${step}`,
          await listOf(t.keep(() => x.slice(begin, end, { step }))),
          data,
        );
      }
  },

  async 'random chains'(t) {
    const types = isBroad(t)
      ? [f32, f32, u8, f16, i64, vec(u8, 3), vec(f32, 3), Record]
      : [f32, u8];
    for (const type of t.draws(t.isChecked ? 100 : 4 * (1 + t.level), () => t.oneOf(types)))
      await checkChain(t, type);
  },

  async 'a broadcast view is read-only, and so are views of it'(t) {
    const x = t.upload(t.list([1, 2, 3]));
    const other = t.upload(t.random([2, 3]));
    const keys = t.upload(t.list([0], i32));
    const wide = t.keep(() => x.broadcastTo([2, 3]));
    t.equal('its sum', await listOf(t.keep(() => sum(wide, { axis: 0 }))), [2, 4, 6]);
    const views = t.keep(() => [
      wide.flip(),
      wide.slice(0, 1).reshape(-1),
      wide.view(i32).view(f32),
      x.broadcastTo(3),
    ]);
    for (const out of [wide, ...views]) {
      const like = t.upload(t.random(out.shape));
      for (const write of [
        () => out.write([9]),
        () => out.write(like),
        () => map(same, like, { out }),
        () => G.sort(like, { out }),
        () => G.fft(like, like, { out: { im: out } }),
        () => G.full(t.gpu, out.shape, 9, { out }),
        () => G.scatterAdd(out, keys, 9),
        () => t.gpu.run(COPY, { x: like, y: out }),
        () => t.gpu.record(() => void map(same, like, { out })),
      ])
        await t.refuses(write, ['read-only', 'contiguous()']);
    }
    const recording = t.gpu.record(({ out }) => void map(doubled, other, { out }), { out: other });
    await t.refuses(() => recording.replay({ out: wide }), ['read-only']);
    recording.dispose();
    t.keep(() => wide.contiguous()).write([9]);
    t.equal('the array', await listOf(x), [1, 2, 3]);
  },

  async 'the same bytes as another type'(t) {
    const bytes = t.random([3, 16], u8);
    const x = t.upload(bytes);
    const lists = [
      [u32, Uint32Array],
      [i16, Int16Array],
      [i64, BigInt64Array],
      [vec(u16, 2), Uint16Array],
    ];
    for (const [type, List] of isBroad(t) ? lists : lists.slice(0, 1)) {
      const values = new List(bytes.data.buffer);
      const whole = t.from([3, values.length / 3 / type.lanes], (i) => values[i], type);
      await t.compare(
        `as ${type}`,
        t.keep(() => x.view(type)),
        sameAs(whole),
      );
      const model = MODEL.slice(MODEL.flip(wholeOf(whole), 0), whole.shape[1] / 2, undefined, {
        axis: 1,
      });
      const part = t.keep(() => x.flip(0).slice(8, 16, { axis: 1 }).view(type));
      await t.compare(`a part as ${type}`, part, gather(whole, model.shape, model.data));
    }
    const one = t.upload(t.list([1, -2]));
    t.keep(() => one.flip().view(u32)).write([0x40400000]);
    t.keep(() => one.view(u8)).write([0xbf], 3);
    t.equal('what is written', await listOf(one), [-1, 3]);
    if (!isBroad(t)) return;
    const words = t.upload(t.list([1, 2, 3, 4, 5, 6, 7], u32));
    const pairs = t.keep(() => words.slice(1).view(vec(u32, 2)));
    map((v, g) => g.vec(v.y, v.x), pairs, { out: pairs });
    t.equal('pairs at an odd place', await listOf(words), [1, 3, 2, 5, 4, 7, 6]);
    t.equal('a long at an odd place', await listOf(t.keep(() => words.slice(1, 3).view(u64))), [
      (2n << 32n) + 3n,
    ]);
  },

  async 'a field is read and written alone'(t) {
    const paths = t.upTo(
      [['at'], ['inner', 'tag']],
      [['alive'], ['level'], ['colour'], ['inner'], ['inner', 'size'], ['id']],
    );
    for (const path of paths) {
      const [bodies, others] = [1, 30].map((first) =>
        Array.from({ length: 7 }, (_, i) => bodyOf(first + i)),
      );
      const valuesIn = (list) =>
        list.map((body) => path.reduce((value, name) => value[name], body));
      const fieldOf = (x) => path.reduce((view, name) => view.field(name), x);
      const upload = (list) => t.keep(() => t.gpu.array(list, { type: Body }));
      const from = t.keep(() => fieldOf(upload(others)));
      const flat = valuesIn(others).flat();
      t.equal(`${path}`, await listOf(from), from.type === bool ? flat.map(Number) : flat);
      const expected = structuredClone(bodies);
      for (const [i, body] of expected.toReversed().entries())
        (path.length > 1 ? body[path[0]] : body)[path.at(-1)] = valuesIn(others)[i];
      for (const write of [
        (y) => y.write(valuesIn(others)),
        (y) => t.gpu.run(copying(y.type), { x: from, y }),
        ...(isBroad(t) ? [(y) => y.write(from), (y) => map(same, from, { out: y })] : []),
      ]) {
        const whole = upload(bodies);
        write(t.keep(() => fieldOf(whole.flip())));
        t.equal(`${write} of ${path}`, await whole.read(), expected);
      }
    }
  },

  async 'a field of three lanes leaves the fourth alone'(t) {
    for (const type of t.upTo(
      [vec(f32, 3)],
      [vec(u8, 3), vec(f16, 3), struct({ a: u32, b: u32, c: u32 })],
    )) {
      const x = t.random(5, type);
      for (const [name, ...rest] of t.upTo(
        [['roll', 1]],
        [
          ['take', t.list([4, 0, 1], i32)],
          ['pad', 1],
        ],
      ))
        await t.as({ view: 'leading', out: 'leading' }).check(name, x, ...rest);
      await t.as({ out: 'leading' }).check('map', same, x, { type });
    }
  },

  async 'a kernel writes several fields of one array'(t) {
    const step = kernel(
      { id: input(u32), weight: inout(f32), tag: output(u8) },
      ({ id, weight, tag }, g) => {
        weight[g.id] *= 2;
        tag[g.id] = id[id.length - 1 - g.id] & 255;
      },
    );
    const x = t.random(301, Record);
    const array = t.upload(x);
    const [id, weight, tag] = t.keep(() =>
      ['id', 'weight', 'tag'].map((name) => array.field(name)),
    );
    t.gpu.run(step, { id, weight, tag });
    const changed = (i) => ({
      id: x.data[i].id,
      weight: 2 * x.data[i].weight,
      tag: x.data[300 - i].id & 255,
    });
    await t.compare('the structs', array, sameAs(t.from(301, changed, Record)));
  },

  async 'a replay takes any view for an input'(t) {
    const shape = [4, 6];
    const [x, out] = [shape, [4, 3]].map((each) => t.upload(t.random(each)));
    const odd = [1, undefined, { axis: 1, step: 2 }];
    const recording = t.gpu.record(
      ({ x, out }) => void map(doubled, x.flip(0).slice(...odd), { out }),
      { x, out },
    );
    for (const view of isBroad(t) ? VIEWS : ['flipped', 'field']) {
      const tensor = t.random(shape);
      const { array, isFrameIntact } = t.keep(() =>
        place(t.gpu, { type: f32, shape: [4, 3] }, view),
      );
      recording.replay({ x: t.as({ view }).upload(tensor), out: array });
      await t.compare(
        view,
        array,
        EXPECTED.map.call(
          {},
          doubled,
          Object.assign(tensor, MODEL.slice(MODEL.flip(tensor, 0), ...odd)),
        ),
      );
      t.assert(await isFrameIntact(), `a replay writes outside ${view}`);
    }
    recording.replay({ x: t.keep(() => t.upload(t.list([1, 2, 3, 4, 5, 6])).broadcastTo(shape)) });
    t.equal('of a broadcast view', await listOf(out), Array(4).fill([4, 8, 12]).flat());
    recording.dispose();
  },

  async 'they take no memory, and keep that of their array'(t) {
    const x = t.gpu.array([{ id: 1, weight: 2, tag: 3 }], { type: Record });
    const { liveBytes } = t.gpu.memory();
    const make = () =>
      x
        .field('weight')
        .view(i32)
        .view(f32)
        .flip()
        .slice(0, 1)
        .reshape([-1, 1])
        .transpose()
        .broadcastTo([2, 1]);
    t.equal('the launches', await launchesOf(t, make), 0);
    const view = t.keep(make);
    t.assert(t.gpu.memory().liveBytes <= liveBytes, 'views take memory');
    x.dispose();
    t.upload(t.list([7, 7, 7]));
    t.equal('the last view', await listOf(view), [2, 2]);
  },

  async 'they are not copied'(t) {
    const shape = [12, 16];
    const keys = t.upload(t.from(12, (i) => i, i32));
    const calls = t.upTo(
      [(x, out) => map(doubled, x, { out }), (x, y) => t.gpu.run(COPY, { x, y })],
      [
        (x, out) => G.cumsum(x, { axis: 1, out }),
        (x, out) => G.softmax(x, { out }),
        (x, out) => G.sort(x, { out }),
        (x, out) => G.roll(x, 1, { out }),
        (x, out) => G.take(x, keys, { axis: 0, out }),
        (x, out) => G.concat([x.slice(5), x.slice(0, 5)], { out }),
        (x, out) => G.matmul(x.slice(0, 12, { axis: 1 }), x, { out }),
        (x) => sum(x, { axis: 0 }),
        (x) => G.variance(x, { axis: 1 }),
      ],
    );
    const pairOf = (view) => [0, 1].map(() => t.as({ view }).upload(t.random(shape)));
    const tall = t.upload(t.random([24, 16]));
    const cells = t.keep(() => t.gpu.zeros(struct({ a: f32, b: f32 }), shape));
    const pairs = {
      ...Object.fromEntries((isBroad(t) ? VIEWS : ['stepped']).map((view) => [view, pairOf(view)])),
      halves: t.keep(() => [tall.slice(0, 12), tall.slice(12)]),
      'even and odd rows': t.keep(() => [0, 1].map((i) => tall.slice(i, undefined, { step: 2 }))),
      'two fields': t.keep(() => [cells.field('a'), cells.field('b')]),
    };
    for (const call of calls) {
      const plain = pairOf();
      const least = await launchesOf(t, () => call(...plain));
      t.assert(least > 0, `${call} launches nothing`);
      for (const [name, pair] of Object.entries(pairs))
        t.equal(
          `the launches of ${call} with ${name}`,
          await launchesOf(t, () => call(...pair)),
          least,
        );
    }
  },

  async mistakes(t) {
    const [x, bytes, records] = [t.random([2, 3]), t.random(9, u8), t.random(2, Record)].map(
      (each) => t.upload(each),
    );
    const refuses = (make, ...words) => t.refuses(() => t.keep(make), words);
    for (const step of [0, 0.5, NaN]) await refuses(() => x.slice(0, 1, { step }), 'slice', 'step');
    for (const axis of [2, -3, 0.5]) {
      await refuses(() => x.slice(0, 1, { axis }), 'slice', '[2, 3]', 'axis');
      await refuses(() => x.flip(axis), 'flip', '[2, 3]', 'axis');
    }
    await refuses(() => x.slice(0, 1, { stride: 2 }), 'slice', 'stride');
    await refuses(() => x.flip([0, -2]), 'flip', 'twice');
    for (const shape of [
      [-1, -1],
      [4, -1],
      [0, -1],
    ])
      await refuses(() => x.reshape(shape), 'reshape', '-1');
    await refuses(() => x.flip(0).reshape(-1), 'reshape', 'contiguous()');
    for (const shape of [[3], [4, 3], [2, 0]])
      await refuses(() => x.broadcastTo(shape), 'broadcastTo', '[2, 3]');
    await t.refuses(() => x.broadcastTo([2 ** 30, 2, 3]), [], 'limit');
    await refuses(() => x.view(i64), 'view', 'i64', '[2, 3]');
    await refuses(() => x.flip().view(u8), 'view', 'contiguous()');
    await refuses(() => bytes.slice(1).view(f32), 'view', 'contiguous()');
    await refuses(() => x.view('u8'), 'view');
    await refuses(() => x.field('id'), 'field', 'structs');
    await refuses(() => records.field('ID'), 'field', "'ID'");
  },
};
