// Gradients of the functions that move, join, index, reduce, order and transform arrays.
import * as G from 'gridloom';
import { casesOf } from '../pytorch.mjs';
import { CALLS } from '../reference/pytorch/arrays.mjs';
import { FUNCTIONS as LIBRARY } from '../trial.mjs';
import { checkReported } from './shared.mjs';

const { f32, i32 } = G;

const ELEMENTS = { vectors: G.vec(f32, 3), structs: G.struct({ x: f32, y: f32, mass: f32 }) };

/** `f` of an array whose last axis is seen as one element. */
const ofElements =
  (type, f) =>
  (x, ...rest) =>
    f(x.contiguous().view(type).reshape(x.shape.slice(0, -1)), ...rest).view(f32);

const withCount = (x, test) => G.filter(x, test, { count: G.argmax(x) });

const OF_ELEMENTS = {
  take: G.take,
  takeAlongAxis: G.takeAlongAxis,
  pad: (x) => G.pad(x, 1, { mode: 'reflect' }),
  sortPairs: (x, keys) => G.sortPairs(keys, x).values,
};

const FUNCTIONS = {
  filter: withCount,
  'filter: a function': (x, limit) =>
    withCount(
      x,
      G.fn(
        (value) => value > limit[0],
        () => [limit],
      ),
    ),
  'rfft: its real part': (x) => G.rfft(x).re,
  'scatterAdd: numbers to vectors': ofElements(ELEMENTS.vectors, G.scatterAdd),
};
for (const [kind, type] of Object.entries(ELEMENTS))
  for (const [name, f] of Object.entries(OF_ELEMENTS))
    FUNCTIONS[`${name}: ${kind}`] = ofElements(type, f);
for (const name of ['sum', 'mean', 'prod', 'min', 'max', 'variance'])
  FUNCTIONS[`${name}: vectors`] = ofElements(ELEMENTS.vectors, (x) =>
    LIBRARY[name](x, { axis: 0 }),
  );

export const cases = {
  ...casesOf(CALLS, FUNCTIONS),

  async 'an index that is out of range has no gradient'(t) {
    const [x, indices] = [t.list([1, 2, 3]), t.list([-1, 2, 3, 2], i32)].map((it) => t.upload(it));
    const values = t.upload(t.random(4));
    const taken = t.keep(() => G.grad((own) => G.sum(G.take(own, indices)))(x));
    t.equal('that of take', [...(await taken.read())], [0, 0, 2]);
    const added = t.keep(() => G.grad((own) => G.sum(G.scatterAdd(x, indices, own)))(values));
    t.equal('that of scatterAdd', [...(await added.read())], [0, 1, 0, 1]);
    await checkReported(t, 'the gradients');
  },

  async 'a filter that draws at random keeps the same elements on the way back'(t) {
    const x = t.upload(t.from(40, (i) => 2 ** (i % 20)));
    const loss = (own) => G.sum(withCount(own, () => Math.random() < 0.5));
    const [value, gradient] = t.keep(() => G.valueAndGrad(loss)(x));
    const kept = (await gradient.read()).reduce((sum, it, i) => sum + it * 2 ** (i % 20), 0);
    t.equal('the sum of those with a gradient', kept, (await value.read())[0]);
  },
};
