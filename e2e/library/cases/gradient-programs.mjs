// Random programs of calls, views and writes in place, whose gradients are judged by dual numbers.
//
// All arrays are square. On the host, one is a list of cells that views share. A cell holds a dual
// number: a value, and then its derivative by each element of the parameters.
import * as G from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { isBroad, randomView } from './shared.mjs';

const N = 4;
const PARAMETERS = 2;
const PLACES = [...Array(N).keys()];
const ROWS = [2, 0, 2, 3];

const constant = (value) => [value, ...Array(PARAMETERS * N * N).fill(0)];
const plus = (a, b) => a.map((part, i) => part + b[i]);
const times = (a, b) => a.map((part, i) => (i === 0 ? part * b[0] : part * b[0] + a[0] * b[i]));
const total = (terms) => terms.reduce(plus, constant(0));

const arranged = (f) => PLACES.flatMap((i) => PLACES.map((j) => f(i, j)));
const made = (dualAt) => arranged((i, j) => ({ dual: dualAt(i, j) }));
const at = (x, i, j) => x[i * N + j].dual;
const rowOf = (x, i) => PLACES.map((j) => at(x, i, j));
const sortedRow = (x, i) => rowOf(x, i).sort((a, b) => a[0] - b[0]);
const productOf = (a, b) => made((i, j) => times(at(a, i, j), at(b, i, j)));

/** Stores in `out` what `dualAt` gives, having asked it for all. */
function stored(out, dualAt) {
  for (const [i, { dual }] of made(dualAt).entries()) out[i].dual = dual;
  return out;
}

const product = (a, b, options) => G.prod(G.stack([a, b]), { axis: 0, ...options });
const repeated = (x) => x.broadcastTo([N, N]);
/** A copy, whose derivative is said to be its square. The rule reads the argument and the result. */
const copyByRule = G.withGradient(
  (x) => x.contiguous(),
  (gradient, x, y) => product(gradient, product(x, y)),
);

/** Each thread changes its own element, by one that others read too. */
const mixed = G.kernel({ a: G.input(G.f32), out: G.inout(G.f32) }, ({ a, out }, g) => {
  out[g.id] = out[g.id] * a[g.id >> 1] + a[g.id];
});
/** Only some elements change, and not at g.id. */
const diagonal = G.kernel({ a: G.input(G.f32), out: G.inout(G.f32) }, ({ a, out }, g) => {
  out.set(g.id, g.id, a.get(g.id, 0) * out.get(g.id, g.id));
});

/** Each runs on the device and on the host. It reads `a` and `b`, and may write to `out`. */
const STATEMENTS = {
  transposed: [({ a }) => a.transpose(), ({ a }) => arranged((i, j) => a[j * N + i])],
  flipped: [({ a }) => a.flip(1), ({ a }) => arranged((i, j) => a[i * N + N - 1 - j])],
  repeated: [
    ({ a, k }) => repeated(a.slice(k, k + 1)),
    ({ a, k }) => arranged((_, j) => a[k * N + j]),
  ],
  vectors: [
    ({ a }) => G.roll(a.contiguous().view(G.vec(G.f32, 2)), 1, { axis: 1 }).view(G.f32),
    ({ a }) => made((i, j) => at(a, i, (j + 2) % N)),
  ],
  stopped: [({ a }) => G.stopGradient(a), ({ a }) => made((i, j) => constant(at(a, i, j)[0]))],
  ruled: [
    ({ a }) => copyByRule(a),
    ({ a }) => made((i, j) => at(a, i, j).map((part, k, [v]) => (k ? part * v * v : part))),
  ],
  added: [
    ({ a, b }) => G.sum(G.stack([a, b], { axis: 2 }), { axis: 2 }),
    ({ a, b }) => made((i, j) => plus(at(a, i, j), at(b, i, j))),
  ],
  multiplied: [({ a, b }) => product(a, b), ({ a, b }) => productOf(a, b)],
  multipliedInto: [
    ({ a, b, out }) => product(a, b, { out }),
    ({ a, b, out }) => stored(out, (i, j) => times(at(a, i, j), at(b, i, j))),
  ],
  mappedInto: [
    ({ a, b, k, out }) => G.map((v, w) => v * w + w, a, b.slice(k, k + 1), { out }),
    ({ a, b, k, out }) => stored(out, (i, j) => plus(times(at(a, i, j), at(b, k, j)), at(b, k, j))),
  ],
  launched: [
    ({ gpu, a, out }) => gpu.run(mixed, { a, out }) ?? out,
    ({ a, out }) =>
      stored(out, (i, j) => plus(times(at(out, i, j), a[(i * N + j) >> 1].dual), at(a, i, j))),
  ],
  launchedInPart: [
    ({ gpu, a, out }) => gpu.run(diagonal, { a, out }, { threads: N - 1 }) ?? out,
    ({ a, out }) =>
      stored(out, (i, j) =>
        i === j && i < N - 1 ? times(at(a, i, 0), at(out, i, j)) : at(out, i, j),
      ),
  ],
  matmulInto: [
    ({ a, b, out }) => G.matmul(a, b, { out }),
    ({ a, b, out }) =>
      stored(out, (i, j) => total(PLACES.map((k) => times(at(a, i, k), at(b, k, j))))),
  ],
  averaged: [
    ({ a }) => repeated(G.mean(a, { axis: 1, keepDims: true })),
    ({ a }) => made((i) => times(total(rowOf(a, i)), constant(1 / N))),
  ],
  spread: [
    ({ a }) => repeated(G.variance(a, { axis: 1, keepDims: true })),
    ({ a }) =>
      made((i) => {
        const mean = times(total(rowOf(a, i)), constant(-1 / N));
        const squares = rowOf(a, i).map((it) => times(plus(it, mean), plus(it, mean)));
        return times(total(squares), constant(1 / N));
      }),
  ],
  scannedInPlace: [
    ({ out }) => G.cumsum(out, { axis: 1, out }),
    ({ out }) => stored(out, (i, j) => total(rowOf(out, i).slice(0, j + 1))),
  ],
  sortedInto: [
    ({ a, out }) => G.sort(a, { out }),
    ({ a, out }) => stored(out, (i, j) => sortedRow(a, i)[j]),
  ],
  joined: [
    ({ a, b, k }) => G.concat([a.slice(k), b.slice(0, k)]),
    ({ a, b, k }) => made((i, j) => (i + k < N ? at(a, i + k, j) : at(b, i + k - N, j))),
  ],
  taken: [
    ({ a, rows }) => G.take(a, rows, { axis: 0 }),
    ({ a }) => made((i, j) => at(a, ROWS[i], j)),
  ],
  scattered: [
    ({ a, out, rows }) => G.scatterAdd(out, rows, a),
    ({ a, out }) =>
      stored(out, (i, j) =>
        total([at(out, i, j), ...PLACES.filter((k) => ROWS[k] === i).map((k) => at(a, k, j))]),
      ),
  ],
  written: [
    ({ a, out }) => out.write(a) ?? out,
    ({ a, out }) => stored(out, (i, j) => at(a, i, j)),
  ],
  writtenInPart: [
    ({ a, out }) => out.slice(1, N, { axis: 1, step: 2 }).write(a.slice(0, 2, { axis: 1 })) ?? out,
    ({ a, out }) => stored(out, (i, j) => (j % 2 ? at(a, i, j >> 1) : at(out, i, j))),
  ],
  writtenAtOffset: [
    ({ a, b, k }, out = b.contiguous()) => out.write(a.slice(0, 1), k * N) ?? out,
    ({ a, b, k }) => made((i, j) => (i === k ? at(a, 0, j) : at(b, i, j))),
  ],
  filledInPart: [
    ({ gpu, out, k }) => G.full(gpu, [1, N], 0.5, { out: out.slice(k, k + 1) }) && out,
    ({ out, k }) => stored(out, (i, j) => (i === k ? constant(0.5) : at(out, i, j))),
  ],
};

/** Runs one side of the program of a seed, and gives two of its arrays. */
function run(seed, side, given, context) {
  const next = seeded(seed);
  const oneOf = (choices) => choices[Math.floor(next() * choices.length)];
  const arrays = given.map((array) => ({ array, isWritable: true }));
  // Mostly the newest, so that chains form.
  const pick = (list) => (next() < 0.5 ? list.at(-1) : oneOf(list));
  for (let left = 3 + 8 * next(); left > 0; left--) {
    const name = oneOf(Object.keys(STATEMENTS));
    const [a, b, out] = [arrays, arrays, arrays.filter((it) => it.isWritable)].map(pick);
    const operands = { a: a.array, b: b.array, out: out.array, k: oneOf(PLACES), ...context };
    const isWritable = ['transposed', 'flipped'].includes(name)
      ? a.isWritable
      : !['repeated', 'averaged', 'spread'].includes(name);
    arrays.push({ array: STATEMENTS[name][side](operands), isWritable });
  }
  return [arrays.at(-1).array, oneOf(arrays).array];
}

/** The loss as a dual number. The `tensors` are the weights, an array from outside, and the parameters. */
function dualLoss(seed, tensors) {
  const [weights, ...given] = tensors.map(({ data }, k) =>
    made((i, j) => {
      const dual = constant(data[i * N + j]);
      if (k >= 2) dual[1 + ((k - 2) * N + i) * N + j] = 1;
      return dual;
    }),
  );
  const terms = run(seed, 1, given, {}).flatMap((x) => productOf(x, weights));
  return total(terms.map(({ dual }) => dual));
}

async function checkProgram(t, seed) {
  const { gpu } = t;
  const rows = t.upload(t.list(ROWS, G.i32));
  const differentiate = ({ weights, outside, ...params }) =>
    G.valueAndGrad((own) => {
      const results = run(seed, 0, [outside, ...own], { gpu, rows });
      return G.sum(G.stack(results.map((x) => product(x, weights))));
    })(Object.values(params));
  let recording;
  for (const round of ['at once', 'recorded', 'replayed with other inputs']) {
    const tensors = Array.from({ length: 2 + PARAMETERS }, () => t.random([N, N]));
    const [weights, outside, ...params] = tensors.map((x, i) =>
      // Some views of other views cannot be taken anew of a replay's input.
      t.as({ view: round === 'at once' || i === 0 ? randomView(t) : undefined }).upload(x),
    );
    const inputs = { weights, outside, ...params };
    if (round === 'recorded') [recording] = t.keep(() => [gpu.record(differentiate, inputs)]);
    recording?.replay(inputs);
    const arrays = t.keep(() => (recording?.result ?? differentiate(inputs)).flat());
    const found = (await Promise.all(arrays.map((x) => x.read()))).flatMap((it) => [...it]);
    const wanted = dualLoss(seed, tensors);
    const tolerance = 2e-5 * Math.max(1, ...wanted.map(Math.abs));
    const wrong = wanted.findIndex((it, i) => !(Math.abs(it - found[i]) <= tolerance));
    t.assert(
      wrong < 0,
      `${seed} ${round}: number ${wrong} is ${found[wrong]}, not ${wanted[wrong]}`,
    );
  }
}

export const cases = {
  async 'agree with dual numbers'(t) {
    const count = t.level > 0 ? 300 : isBroad(t) ? 40 : 2;
    for (let i = 0; i < count; i++) await checkProgram(t, Math.floor(t.next() * 2 ** 31));
  },
};
