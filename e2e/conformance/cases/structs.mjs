// Structs in memory, and elements as references.
import {
  bool,
  constant,
  f16,
  f32,
  i32,
  i64,
  inout,
  input,
  kernel,
  output,
  struct,
  u8,
  vec,
} from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { bytesOf } from '../buffers.mjs';
import { compare } from '../compare.mjs';
import { range } from '../pointwise.mjs';
import { bitsIn, FORMATS, NUMBERS, randomOf, SCALARS } from '../scalars.mjs';

function layout(random, depth) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const field = () =>
    pick([
      () => pick(SCALARS),
      () => pick(SCALARS),
      () => vec(pick(NUMBERS), pick([2, 3, 3, 4, 8])),
      () => (depth ? layout(random, depth - 1) : u8),
    ])();
  return struct(Object.fromEntries(range(pick([1, 2, 3, 4]) + depth, (i) => [`f${i}`, field()])));
}

function sample(type, random) {
  if (type.lanes > 1) return range(type.lanes, () => randomOf(type, random));
  if (!type.fields) return randomOf(type, random);
  return Object.fromEntries(Object.entries(type.fields).map(([k, t]) => [k, sample(t, random)]));
}

const pathsIn = ({ fields }) =>
  fields
    ? Object.entries(fields).flatMap(([name, type]) =>
        pathsIn(type).map((rest) => `.${name}${rest}`),
      )
    : [''];

/** A thread for each field of each element of `y`, and whole elements through all kinds of memory. */
function randomLayout(seed) {
  const random = seeded(seed);
  const type = layout(random, 2);
  const paths = pathsIn(type);
  const stores = paths.map(
    (path, k) => `if (field === ${k} && (i + ${k}) % 3) y[i]${path} = x[(i + ${k}) % 6]${path};`,
  );
  const text = (shared, barrier) => `({ T, given, x, y, z }, g) => {
    const [i, field] = [g.id % 5, (g.id / 5) | 0];
    ${stores.join('\n')}
    const [shared, own] = [g.${shared}(T, 6), g.array(T, 2)];
    shared[g.id] = i ? x[i] : given;
    ${barrier}
    own[i % 3] = shared[g.id];
    z[g.id] = own[i % 3];
  }`;
  const five = () => range(5, () => sample(type, random));
  return {
    signature: { T: constant(type), given: type, x: input(type), y: inout(type), z: output(type) },
    args: { given: sample(type, random), x: five(), y: five(), z: 6 },
    size: { groups: 1 },
    options: { workgroup: 5 * paths.length },
    body: text('shared', 'g.barrier();'),
    reference: new Function(`return ${text('array', '')}`)(),
    describe: (name, i) => `${name}[${i}] of ${type}`,
  };
}

const roundUp = (size, step) => Math.ceil(size / step) * step;

/** The size and alignment that the docs state, and the offset of each field. */
function measure(type) {
  if (!type.fields) {
    const lane = bitsIn(type) / 8;
    const size = lane * type.lanes;
    return { size, alignment: type.lanes === 3 ? lane : Math.min(size, 16) };
  }
  const fields = Object.values(type.fields).map(measure);
  const alignment = Math.max(4, ...fields.map((field) => field.alignment));
  let end = 0;
  const offsets = fields.map((field) => {
    end = roundUp(end, field.alignment) + field.size;
    return end - field.size;
  });
  return { size: roundUp(end, alignment), alignment, offsets };
}

function decode(view, type, at) {
  if (type.fields) {
    const { offsets } = measure(type);
    return Object.fromEntries(
      Object.entries(type.fields).map(([name, field], i) => [
        name,
        decode(view, field, at + offsets[i]),
      ]),
    );
  }
  const { scalar, lanes } = type;
  const bits = bitsIn(type);
  const kind = scalar === 'f32' ? 'Float' : scalar[0] === 'i' ? 'Int' : 'Uint';
  const values = range(lanes, (k) => {
    const raw = view[`get${bits === 64 ? 'Big' : ''}${kind}${bits}`](at + (k * bits) / 8, true);
    return FORMATS[scalar]?.decode(raw) ?? raw;
  });
  return lanes === 1 ? values[0] : values;
}

/** Many layouts make the round trip, and on a GPU their bytes are where the docs say. */
async function checkBytes(gpu, seed) {
  const random = seeded(seed);
  const type = layout(random, seed % 3);
  const data = range(3, () => sample(type, random));
  const array = gpu.array(data, { type });
  const { size } = measure(type);
  const view = gpu.device && new DataView(await bytesOf(gpu.device, array.buffer, 3 * size));
  const got = [
    ...(await array.read()),
    ...(view ? range(3, (i) => decode(view, type, i * size)) : data),
  ];
  return compare({ [type]: got }, { [type]: [...data, ...data] }).wrong;
}

const Particle = struct({ mass: i32, tag: u8, at: struct({ x: f32, y: f16 }), v: vec(f32, 3) });
const particles = (first) =>
  range(3, (k) => k + first).map((k) => ({
    mass: k,
    tag: 250 + k,
    at: { x: k / 2, y: -k },
    v: [k, 0, 1],
  }));

/** One thread, with `i` and `j` the same element and different ones, and `y` for what it saw. */
const onParticles = (f, rest) =>
  [
    [0, 1],
    [1, 1],
    [2, 0],
  ].map(([i, j]) => ({
    signature: { i: i32, j: i32, p: inout(Particle), q: input(Particle), y: output(f32), f },
    args: { i, j, p: particles(1), q: particles(11), y: 1 },
    size: { threads: 1 },
    body({ i, j, p, q, y, f }, g) {
      y[0] = f({ i, j, p, q }, g) ?? 0;
    },
    describe: (name, k) => `with ${i} and ${j}, ${name}[${k}]`,
    ...rest,
  }));
const refused = (words, f) => onParticles(f, { refused: words });

/** Runs `body` on two arrays, and then on one that is both `a` and `b`. */
const aliased = (body) => ({
  async inspect(gpu) {
    const both = kernel({ a: inout(Particle), b: inout(Particle) }, body);
    const [a, b, same] = range(3, () => gpu.array(particles(1), { type: Particle }));
    gpu.run(both, { a, b }, { threads: 1 });
    gpu.run(both, { a: same, b: same }, { threads: 1 });
    const actual = { a: await a.read(), b: await b.read(), same: await same.read() };
    for (const array of [a, b, same]) array.dispose();
    const expected = { a: particles(1), b: particles(1), same: particles(1) };
    body(expected);
    body({ a: expected.same, b: expected.same });
    return compare(actual, expected).wrong;
  },
});
const REPLACED = 'may have been replaced';

export default {
  ...Object.fromEntries(range(8, (seed) => [`layout ${seed}`, randomLayout(seed)])),
  'the bytes of random layouts': {
    inspect: async (gpu) => (await Promise.all(range(60, (seed) => checkBytes(gpu, seed)))).flat(),
  },
  'a type made in the kernel': onParticles(({ i, j }, g) => {
    const kept = g.array(g.struct({ n: g.u8, inner: g.struct({ v: g.vec(g.f16, 2) }) }), 2);
    kept[i] = { n: 300, inner: { v: g.vec(0.1, 2) } };
    kept[j].n -= 1;
    return kept[0].n + 256 * kept[1].n + kept[i].inner.v.y;
  }),
  'fields of every kind, by name and in any order': {
    signature: { y: output(struct({ on: bool, big: i64, half: f16 })) },
    args: { y: 3 },
    body({ y }, g) {
      y[g.id] = { half: g.id / 8, big: BigInt(g.id) << 40n, on: g.id > 0 };
    },
  },
  'a number after a vector of three': {
    signature: { y: inout(struct({ v: vec(f32, 3), after: f32 })) },
    args: { y: range(3, (i) => ({ v: [1, 2, 3], after: i })) },
    body({ y }, g) {
      y[g.id].v = y[g.id].v.add(y[g.id].after);
    },
  },
  'fields with names that mean something else': {
    signature: {
      y: inout(struct({ length: i32, shape: u8, x: f32, target: i32, 'a b': i32, größe: i32 })),
    },
    args: { y: [{ length: 1, shape: 2, x: 3, target: 4, 'a b': 5, größe: 6 }] },
    body({ y }, g) {
      const one = y[g.id];
      one.größe = one.length + 10 * one.shape + 100 * one.target + 1000 * one['a b'];
    },
  },
  'an element is a reference': onParticles(({ p, i }) => {
    const one = p[i];
    one.mass += 1;
    one.tag += 10;
    one.v = one.v.with(1, one.tag);
    const { at } = one;
    at.y = 0.1;
    return one.tag + p[i].at.y * 1024 + p[i].mass;
  }),
  'a reference keeps its index': onParticles(({ p, i }) => {
    const one = p[i++];
    one.mass = 10 * i;
    p[i++ % 3].tag++;
    return i;
  }),
  'a helper changes an element': onParticles(({ p, q, i, j }) => {
    const move = (one, by) => {
      one.at = { x: one.at.x + by.x, y: by.y };
    };
    move(p[i], q[j].at);
  }),
  'for...of changes the elements': onParticles(({ p, j }) => {
    for (const one of p) if (one.mass > j) one.mass *= 2;
  }),
  'a reference is changed in a loop': onParticles(({ p, q, i }) => {
    const one = p[i];
    for (const other of q) one.mass = 2 * one.mass + other.mass;
    return one.mass;
  }),
  'a copy is not a reference': onParticles(({ p, i, j }) => {
    const copy = { ...p[i] };
    copy.mass = 300;
    p[j].tag = 1;
    return copy.tag + p[i].mass;
  }),
  'an element of an input is a copy': onParticles(
    ({ p, q, i }) => {
      const one = q[i];
      one.mass = 7;
      p[i] = one;
      return q[i].mass;
    },
    {
      reference({ p, q, i, y }) {
        p[i] = { ...q[i], mass: 7 };
        y[0] = q[i].mass;
      },
    },
  ),
  'a swap through a variable': onParticles(({ p, i, j }) => {
    const first = p[i];
    p[i] = p[j];
    p[j] = first;
  }),
  'a swap by destructuring': onParticles(({ p, i, j }) => {
    [p[i], p[j]] = [p[j], p[i]];
  }),
  'a swap of fields': onParticles(({ p, i, j }) => {
    [p[i].mass, p[j].mass] = [p[j].mass, p[i].mass];
    p[i].at = { x: p[i].at.y, y: p[i].at.x };
  }),
  'a sort by a field': onParticles(({ p }) => {
    for (let i = 1; i < p.length; i++) {
      const one = p[i];
      let j = i;
      for (; j > 0 && p[j - 1].mass < one.mass; j--) p[j] = p[j - 1];
      p[j] = one;
    }
  }),
  'the best element of an input': onParticles(({ p, q, i }) => {
    let best = q[0];
    for (const one of q) if (one.mass % (i + 2) > best.mass % (i + 2)) best = one;
    p[0] = best;
  }),
  'out of range': onParticles(({ p, q, i }) => {
    p[i + 2].mass = 9;
    p[i - 1] = q[i + 1];
    return p[i + 3].at.y;
  }),

  'references are compared': [
    ({ p, i, j }) => (p[i] === p[j] ? 1 : 2),
    ({ q, i, j }) => (q[i] === q[j] ? 1 : 2),
    ({ q, i, j }) => (q[i].at !== q[j].at ? 1 : 2),
  ].flatMap((f) => refused('are one object', f)),
  'one array as two parameters': [
    ({ a, b }) => {
      const [p, q] = [a[0], b[0]];
      p.mass += 1;
      q.mass += 1;
    },
    ({ a, b }) => {
      const { at } = a[1];
      b[1].at.x = 7;
      a[2].at.y = at.x;
    },
  ].map(aliased),
  'two references, one changed': onParticles(({ p, i, j }) => {
    const [a, b] = [p[i], p[j]];
    a.mass += 10;
    b.mass += 100;
    return a.mass;
  }),
  'a reference, and a store by index': onParticles(({ p, i, j }) => {
    const a = p[i];
    p[j].at.x = 9;
    return a.at.x;
  }),
  'a reference, and stores in a loop': onParticles(({ p, i }) => {
    const a = p[i];
    let sum = 0;
    for (let k = 0; k < p.length; k++) {
      sum = 10 * sum + a.mass;
      p[k].mass = 7;
    }
    return sum;
  }),
  'a reference to an element that is replaced': refused(REPLACED, ({ p, q, i, j }) => {
    const a = p[i];
    p[j] = q[0];
    a.mass = 99;
    return a.tag;
  }),
  'a reference chosen by a branch': refused('is read-only', ({ p, i, j }) => {
    const a = i < j ? p[i] : p[j];
    a.mass = 99;
  }),
  'a reference chosen by a loop': refused('is read-only', ({ p, j }) => {
    let best = p[0];
    for (const one of p) if (one.mass === j + 1) best = one;
    best.mass = 99;
  }),
  'a reference in a list at a run-time index': refused('is read-only', ({ p, j }) => {
    [p[2], p[1]][j].mass = 99;
  }),
  'a copy shares its inner objects': onParticles(({ p, i }) => {
    const copy = { ...p[i] };
    copy.at.x = 9;
    return p[i].at.x;
  }),
  'an inner object that is replaced': refused(REPLACED, ({ p, i }) => {
    const one = p[i];
    const { at } = one;
    one.at = { x: 7, y: 8 };
    at.y = 5;
    return at.x;
  }),
  'a swap of inner objects': refused('through another name', ({ p, i, j }) => {
    [p[i].at, p[j].at] = [p[j].at, p[i].at];
  }),
};
