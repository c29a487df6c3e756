// Random programs give the same arrays whether they are recorded or run at once. Their values are
// small whole numbers and halves, so that every sum is exact and any difference is a fault.
import * as G from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { isSame } from '../reference/compare.mjs';
import { place, VIEWS } from '../tensor.mjs';

const { bf16, f16, f32, i16, i32, inout, input, kernel, map, output, u8 } = G;

const TYPES = [f32, f32, f32, f32, f16, bf16, i32, i16, u8];
/** Each gives whole numbers, which any of those types takes. */
const FUNCTIONS = [
  (a, b) => Math.floor(a + b) % 9,
  (a, b, k) => Math.floor(a * k - b) % 11,
  (a) => Math.floor(Math.max(a, 1)) % 7,
  (a, b, _, g) => (Math.floor(a - b) + g.x + 2 * g.y) % 8,
  (a, b) => (a < b ? 3 : -2),
  (a, b, _, g) => {
    const counts = g.array(g.i32, 3);
    for (const v of [a, b, a + b]) counts[Math.floor(Math.abs(v)) % 3] += 1;
    return counts[0] - counts[2];
  },
];
const tame = (v) => v % 8;
const halved = (v) => (Math.floor(v) % 16) / 2;

/** For arrays of one type. */
const KERNELS = new Map(
  [...TYPES, G.u32].map((type) => [
    type,
    {
      update: kernel({ k: f32, x: input(type), y: inout(type) }, ({ k, x, y }, g) => {
        if (x[g.id] === 2) return;
        y[g.id] = Math.floor(y[g.id] + k * x[g.id]) % 6;
      }),
      mirror: kernel({ x: input(type), y: output(type) }, ({ x, y }, g) => {
        y[g.id] = x[x.length - 1 - g.id];
      }),
      part: kernel({ x: input(type), y: output(type), z: output(f32) }, ({ x, y, z }, g) => {
        if (x[g.id] > 1) y[g.id] = x[g.id];
        z[g.id] = x[g.id] / 2;
      }),
    },
  ]),
);

/** Each makes or changes an array of [m, n], from those that `p` picks. */
const STATEMENTS = {
  map: (p) => map(p.oneOf(FUNCTIONS), p.any(), p.any(), p.k, { type: p.oneOf(TYPES) }),
  natural: (p) => map(halved, p.any()),
  inPlace: (p, x = p.any()) => map(p.oneOf(FUNCTIONS), x, p.any(), p.k, { out: x }),
  into: (p) => map(p.oneOf(FUNCTIONS), p.any(), p.any().slice(0, 1), p.k, { out: p.any() }),
  transposed: (p) => p.any().transpose().contiguous().transpose(),
  copy: (p) => p.any().contiguous(),
  reduced(p) {
    const f = p.oneOf([G.sum, G.max, G.argmin]);
    const totals = f(p.any(), { axis: p.oneOf([0, 1, [0, 1]]), keepDims: true });
    return map(FUNCTIONS[0], p.any(), map(tame, totals));
  },
  readLate(p, x = p.any()) {
    const before = map(halved, x);
    map((v) => Math.floor(v + 1) % 5, x, { out: x });
    return map(tame, G.cumsum(before, { axis: 1 }));
  },
  scanned: (p) => map(tame, G.cumsum(p.any(), { axis: p.oneOf([0, 1]) })),
  softmax: (p) => map((v) => Math.round(7.3 * v), G.softmax(map(halved, p.any()))),
  sorted: (p) => G.sort(map(halved, p.any())),
  product(p) {
    const product = G.matmul(p.weights, map(halved, p.any()));
    return map(tame, map(FUNCTIONS[0], product, p.any()), p.oneOf([{}, { out: product }]));
  },
  drawn: (p) => map((v) => Math.floor(8 * v), G.uniform(p.gpu, p.shape, { seed: 5 })),
  flipped: (p) => p.any().flip(p.oneOf([0, 1, [0, 1]])),
  repeated: (p) =>
    map(FUNCTIONS[0], p.any().slice(-1, undefined, { axis: 1 }).broadcastTo(p.shape), p.any()),
  strided(p, x = p.any()) {
    const [from, out] = [p.any(), x].map((each) =>
      each.slice(undefined, undefined, { axis: 1, step: p.oneOf([2, -2]) }),
    );
    map(FUNCTIONS[2], from, { out });
    return x;
  },
  written(p, x = p.any()) {
    x.write(p.like(x).flip(0));
    return x;
  },
  filled: (p) => G.full(p.gpu, p.shape, p.k, { type: p.oneOf(TYPES) }),
  placed: (p) => G.fromFunction(p.gpu, p.shape, (i, j) => (i + 2 * j) % 5),
  rolled: (p) => G.roll(p.any(), 2, { axis: p.oneOf([0, 1]) }),
  padded: (p) =>
    G.pad(
      p.any().slice(1),
      [
        [1, 0],
        [0, 0],
      ],
      { value: p.k },
    ),
  joined: (p, x = p.any()) =>
    G.concat([x.slice(1), p.like(x).slice(0, 1)], p.oneOf([{}, { out: x }])),
  taken: (p) => G.takeAlongAxis(p.any(), G.argsort(p.any(), { axis: 0 }), { axis: 0 }),
  scattered(p, target = map(halved, p.any())) {
    G.scatterAdd(target, G.argmin(p.any(), { axis: 1 }), p.k, { axis: 1 });
    return map(tame, target, { out: target });
  },
  update(p, y = p.any()) {
    p.gpu.run(KERNELS.get(y.type).update, { k: p.k, x: p.like(y), y });
    return y;
  },
  mirror(p, x = p.any()) {
    const y = p.oneOf([p.like(x), p.gpu.zeros(x.type, p.shape)]);
    p.gpu.run(KERNELS.get(x.type).mirror, { x, y });
    return y;
  },
  part(p, x = p.any()) {
    const [y, z] = [x.type, f32].map((type) => p.gpu.zeros(type, p.shape));
    p.gpu.run(KERNELS.get(x.type).part, { x, y, z });
    return p.oneOf([y, z]);
  },
};

/** A function of the inputs `a`, `b` and `k`, which makes the same calls each time. */
function programOf(gpu, seed, closedOver, weights) {
  return ({ a, b, k }) => {
    const next = seeded(seed);
    const oneOf = (choices) => choices[Math.floor(next() * choices.length)];
    // Some call must take `k`, whichever statements are drawn.
    map((v, factor) => v * factor, weights, k).dispose();
    const arrays = [...closedOver, a, b];
    // Mostly the newest, so that chains form.
    const any = () => (next() < 0.6 ? arrays.at(-1) : oneOf(arrays));
    const like = ({ type }) => oneOf(arrays.filter((array) => array.type === type));
    const picker = { gpu, k, weights, shape: a.shape, oneOf, any, like };
    for (let left = 3 + 7 * next(); left > 0; left--)
      arrays.push(oneOf(Object.values(STATEMENTS))(picker));
    return [arrays.at(-1), oneOf(arrays)];
  };
}

/** The arrays of one run, and its inputs for each replay. */
function worldOf(t, seed, shape) {
  const next = seeded(seed);
  const oneOf = (choices) => choices[Math.floor(next() * choices.length)];
  const frames = [];
  const put = (type, view, size = shape) => {
    const tensor = t.from(size, () => Math.floor(5 * next()), type);
    const { array, frame = array } = t.keep(() => place(t.gpu, tensor, view));
    frames.push(frame);
    return array;
  };
  const anyView = () => oneOf([undefined, oneOf(VIEWS)]);
  const type = oneOf(TYPES);
  const [a, b, other, shared] = [0, 1, 2, 3].map(() => put(type, anyView()));
  const tall = put(type, undefined, [shape[0] + 1, shape[1]]);
  const [upper, lower] = t.keep(() => [tall.slice(0, -1), tall.slice(1)]);
  const closedOver = [shared, put(oneOf(TYPES), anyView())];
  const weights = put(f32, undefined, [shape[0], shape[0]]);
  const changes = [{ a: b, b: a }, { b: a }, { a: other }, { b: shared }, { a: upper, b: lower }];
  return {
    frames,
    inputs: { a, b, k: 2 },
    replays: [{}, { ...oneOf(changes), k: 3 }, { ...oneOf(changes), k: 1 }],
    program: programOf(t.gpu, seed, closedOver, weights),
  };
}

async function checkProgram(t, seed) {
  const shape = t.oneOf([
    [1, 1],
    [3, 5],
    [4, 8],
    [18, 36],
    [17, 33],
    [2, 20_004],
  ]);
  const [eager, recorded] = [0, 1].map(() => worldOf(t, seed, shape));
  const recording = t.gpu.record(recorded.program, recorded.inputs);
  for (const [round, changes] of eager.replays.entries()) {
    const results = t.keep(() => eager.program({ ...eager.inputs, ...changes }));
    recording.replay(recorded.replays[round]);
    const [wanted, found] = await Promise.all(
      [
        [...results, ...eager.frames],
        [...recording.result, ...recorded.frames],
      ].map((arrays) => Promise.all(arrays.map((array) => array.read()))),
    );
    const wrong = wanted.findIndex((data, i) => data.some((v, k) => !isSame(v, found[i][k])));
    t.assert(wrong < 0, `program ${seed} of [${shape}], replay ${round}: array ${wrong} differs`);
  }
  for (const each of [recording, ...recording.result]) each.dispose();
}

const checkPrograms = (count) => async (t) => {
  for (let i = 0; i < count; i++) await checkProgram(t, Math.floor(t.next() * 2 ** 31));
};

export const cases = { 'recorded ones agree with eager ones': checkPrograms(3) };

export const thorough = { 'many more agree': checkPrograms(60) };
