// The optimiser, against PyTorch's. See reference/pytorch/adamw.py.
import * as G from 'gridloom';
import { draws, findMistake } from '../pytorch.mjs';
import { CALLS } from '../reference/pytorch/adamw.mjs';
import { Tensor, VIEWS } from '../tensor.mjs';
import { isBroad } from './shared.mjs';

const { adamw, bf16, f16, f32 } = G;

function drawn(type, shape, seed, scale = 1) {
  const next = draws(seed, bf16);
  return Tensor.from(type, shape, () => next() * scale);
}

/** Each makes the function that takes a step. */
const STEPPERS = {
  eager: (_, optimiser) => (grads, rate) => optimiser.step(grads, { rate }),
  rateInArray: (t, optimiser) => (grads, rate) =>
    optimiser.step(grads, { rate: rate === undefined ? rate : t.upload(t.list([rate])) }),
  recorded(t, optimiser, usualRate) {
    let recording;
    return (grads, rate = usualRate) => {
      const step = ({ rate, ...own }) => optimiser.step(Object.values(own), { rate });
      recording ??= t.keep(() => [t.gpu.record(step, { ...grads, rate: 7 })])[0];
      recording.replay({ ...grads, rate });
    };
  },
};

async function checkTraining(
  t,
  line,
  { way = 'eager', type = f32, as = (x) => x, tolerance } = {},
) {
  const [options, rates, shapes, results] = line;
  const params = shapes.map((shape, i) => t.upload(drawn(type, shape, i)));
  const seen = (arrays) => t.keep(() => arrays.map(as));
  const [optimiser] = t.keep(() => [adamw(seen(params), options)]);
  const step = STEPPERS[way](t, optimiser, options.rate ?? 0.001);
  for (const [s, rate] of rates.entries())
    step(
      seen(shapes.map((shape, i) => t.upload(drawn(type, shape, 100 * (s + 1) + i, s - 1)))),
      rate,
    );
  for (const [i, param] of params.entries()) {
    const mistake = findMistake(await param.read(), results[i], tolerance ?? 1e-6);
    t.assert(!mistake, `${way} ${type} ${t.manner.view}: parameter ${i}: ${mistake}`);
  }
}

export const cases = {
  async 'agrees with PyTorch'(t) {
    for (const line of isBroad(t) ? CALLS : CALLS.slice(0, 1)) await checkTraining(t, line);
  },

  'counts its steps in a recording': (t) => checkTraining(t, CALLS[0], { way: 'recorded' }),

  async 'takes views, halves, vectors, structs, and a rate in an array'(t) {
    await checkTraining(t.as({ view: t.oneOf(VIEWS) }), CALLS[2]);
    if (!isBroad(t)) return;
    for (const view of VIEWS) await checkTraining(t.as({ view }), CALLS[0]);
    await checkTraining(t, CALLS[0], { way: 'rateInArray' });
    await checkTraining(t, CALLS[0], { type: f16, tolerance: 2e-3 });
    await checkTraining(t, CALLS[0], { type: bf16, tolerance: 2e-2 });
    for (const type of [G.vec(f32, 3), G.struct({ x: f32, y: f32, z: f32 })])
      await checkTraining(t, CALLS[0], {
        as: (x) => (x.length % 3 === 0 ? x.reshape(-1).view(type) : x),
      });
  },

  async 'takes any number of arrays, several to a launch, and pairs them by name'(t) {
    const names = Array.from({ length: 300 }, (_, i) => `w${i}`);
    const arraysOf = (keys, valueFor) =>
      Object.fromEntries(keys.map((key) => [key, t.upload(t.list([valueFor(key)]))]));
    const signOf = (key) => (names.indexOf(key) % 3 ? 1 : -1);
    const [params, grads] = [arraysOf(names, () => 0), arraysOf(names.toReversed(), signOf)];
    const [optimiser] = t.keep(() => [adamw(params, { rate: 1 })]);
    const { kernels } = await t.gpu.profile(() => optimiser.step(grads));
    const launches = kernels.reduce((sum, { calls }) => sum + calls, 0);
    t.assert(launches > 0 && launches <= 104, `it takes ${launches} launches`);
    const all = await t.keep(() => G.concat(Object.values(params))).read();
    t.equal(
      'the parameters',
      [...all].map(Math.round),
      names.map((key) => -signOf(key)),
    );
  },

  async 'frees its moments'(t) {
    const w = t.upload(t.random(100_000));
    const optimiser = adamw({ w });
    // Work that waits for the device keeps its buffers.
    await t.gpu.sync();
    const before = t.gpu.memory().liveBytes;
    optimiser.dispose();
    t.assert(before - t.gpu.memory().liveBytes >= 800_000, 'the memory stays');
    await t.refuses(() => optimiser.step({ w }), ['disposed'], 'disposed');
  },

  async 'refuses mistakes'(t) {
    const [w, b] = [t.random([2, 3]), t.random(3)].map((x) => t.upload(x));
    const zeros = (type) => t.keep(() => t.gpu.zeros(type, 2));
    const [optimiser] = t.keep(() => [adamw({ w, more: [b] })]);
    const before = [...(await w.read())];
    for (const [action, ...words] of [
      [() => adamw(w, { lr: 1 }), "'lr'", 'rate, betas, epsilon, weightDecay'],
      [() => adamw(w, { betas: [0.9, 1] }), 'betas'],
      [() => adamw(w, { betas: 0.9 }), 'two numbers'],
      [() => adamw(w, { epsilon: -1 }), 'epsilon'],
      [() => adamw(w, { rate: b }), 'one f32'],
      [() => adamw({}), 'no arrays'],
      [() => adamw({ w, size: 3 }), 'params.size'],
      [() => adamw([w, w.transpose()]), 'List each once'],
      [() => adamw([w, t.gpu.zeros(f32, 2 ** 22), w.slice(1)]), 'List each once'],
      [() => adamw(b.broadcastTo([2, 3])), 'read-only'],
      [() => adamw(zeros(G.i32)), 'f32, f16 or bf16'],
      [() => adamw(zeros(G.f64)), 'f32, f16 or bf16'],
      [() => adamw(zeros(G.struct({ x: f32, id: G.u32 }))), 'views of its fields'],
      [() => optimiser.step({ w }), 'grads.more[0] is missing'],
      [() => optimiser.step({ w, more: [b, b] }), 'params.more[1] is missing'],
      [() => optimiser.step({ w, more: [w] }), 'is f32 [3]', 'is f32 [2, 3]'],
      [() => optimiser.step({ w, more: [b] }, { rate: NaN }), 'rate'],
      [() => optimiser.step({ w, more: [b] }, { betas: [0, 0] }), "'betas'"],
    ])
      await t.refuses(() => t.gpu.scope(action), words);
    t.equal('the parameter afterwards', [...(await w.read())], before);
  },
};
