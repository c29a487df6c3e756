// Judges the library's gradients by PyTorch's. See reference/pytorch/calls.py.
import { bf16, f32, GridloomError, grad, withGradient } from 'gridloom';
import { seeded } from '../bench/random.mjs';
import { isFloat } from '../conformance/scalars.mjs';
import { isBroad } from './cases/shared.mjs';
import { Tensor, VIEWS } from './tensor.mjs';
import { FUNCTIONS, partsOf, replaceTensors, show } from './trial.mjs';

// These match calls.py.
const GRADIENT_SEED = 1000;
const WEIGHT_SEED = 2000;
const STEPS = { f16: 2 ** 7, bf16: 2 ** 7, f32: 2 ** 18, f64: 2 ** 18 };
const placeOfSample = (i, length) => (i * 1000003) % length;

/** By the least precise type in a call, as a share of an element's size plus that of a typical one. */
const TOLERANCES = { bf16: 2e-2, f16: 3e-3, f32: 2e-5, f64: 1e-11 };

/** Gives the next value each time. */
export function draws(seed, type, low = -1, high = 1) {
  const [next, steps] = [seeded(seed), STEPS[type.scalar] ?? high - low];
  return () => low + Math.floor(next() * steps) * ((high - low) / steps);
}

/** A copy of `value` with tensors and types in place of their descriptions. It lists the `tensors`. */
function revived(value, tensors) {
  if (Array.isArray(value)) return value.map((each) => revived(each, tensors));
  if (value?.constructor !== Object) return value;
  if (value.type && value.shape) {
    const { shape, data, low, high, varies } = value;
    const type = FUNCTIONS[value.type];
    const valueAt = data ? (i) => data[i] : draws(tensors.length, type, low, high);
    const convert = /[iu]64/.test(value.type) ? BigInt : Number;
    const tensor = Tensor.from(type, shape, (i) => convert(valueAt(i)));
    tensors.push(Object.assign(tensor, { varies }));
    return tensor;
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key,
      key === 'type' ? FUNCTIONS[each] : revived(each, tensors),
    ]),
  );
}

/** Says how the values differ from a summary of calls.py, or nothing if they agree. */
export function findMistake(values, summary, tolerance) {
  const isWhole = Array.isArray(summary);
  if (isWhole && values.length !== summary.length) return `it has ${values.length} values`;
  const samples = isWhole ? summary : summary.samples;
  const finite = samples.filter(Number.isFinite);
  const size = summary.size ?? Math.hypot(...finite) / Math.sqrt(finite.length || 1);
  for (const [i, expected] of samples.entries()) {
    const at = isWhole ? i : placeOfSample(i, values.length);
    const isRight = Number.isFinite(expected)
      ? Math.abs(values[at] - expected) <= tolerance * (size + Math.abs(expected))
      : Object.is(values[at], expected);
    if (!isRight) return `element ${at} is ${values[at]}, not ${expected}`;
  }
  if (isWhole) return;
  const weight = draws(WEIGHT_SEED, f32);
  const total = values.reduce((sum, value) => sum + value * weight(), 0);
  if (!(Math.abs(total - summary.total) <= tolerance * size * Math.sqrt(values.length)))
    return `its weighted sum is ${total}, not ${summary.total}`;
}

/** A loss whose gradient with respect to each float result is that result's own random array. */
function lossOf(t, results) {
  const floats = Object.values(partsOf(results)).filter(({ type }) => isFloat(type));
  const gradients = floats.map(({ type, shape }, i) =>
    t.upload(Tensor.from(type, shape, draws(GRADIENT_SEED + i, bf16))),
  );
  return withGradient(
    () => t.gpu.zeros(f32, []),
    () => gradients,
  )(...floats);
}

async function checkCall(t, f, [name, args, options, summaries, tolerance]) {
  const tensors = [];
  const all = revived(Object.keys(options).length ? [...args, options] : args, tensors);
  const what = `${name}(${show(all).slice(1, -1)}) ${t.manner.view ?? ''}`.trim();
  const arrays = new Map(tensors.map((tensor) => [tensor, t.upload(tensor)]));
  const varied = tensors.filter(({ varies }) => varies);
  const loss = (params) => {
    const arrayOf = (tensor) => params[varied.indexOf(tensor)] ?? arrays.get(tensor);
    return lossOf(t, f(...replaceTensors(all, arrayOf)));
  };
  const types = [...tensors.map(({ type }) => type.scalar), options.type];
  const coarsest = Object.keys(TOLERANCES).find((type) => types.includes(type));
  try {
    const gradients = t.keep(() => grad(loss)(varied.map((tensor) => arrays.get(tensor))));
    for (const [i, gradient] of gradients.entries()) {
      t.equal(`${what}: gradient ${i}`, `${gradient.type} [${gradient.shape}]`, varied[i].toJSON());
      const values = await gradient.read();
      const mistake = findMistake(values, summaries[i], tolerance ?? TOLERANCES[coarsest]);
      t.assert(!mistake, `${what}: gradient ${i}: ${mistake}`);
    }
  } catch (error) {
    if (!(error instanceof GridloomError)) throw error;
    t.assert(false, `${what}: ${error.code}: ${error.message}`);
  }
}

/**
 * A case for each name in `calls`: one of `functions`, or else of the library. 'take: vectors' goes
 * in the case of 'take'. Each call is made of plain arrays and of views. At the quick level, a device
 * that compiles shaders makes only a case's first call.
 */
export function casesOf(calls, functions = {}) {
  const caseOf = ([name]) => name.split(': ')[0];
  const checkAll = (name) => async (t) => {
    const check = (call, view) =>
      checkCall(t.as({ view }), functions[call[0]] ?? FUNCTIONS[call[0]], call);
    const own = calls.filter((call) => caseOf(call) === name);
    if (!isBroad(t)) return check(own[0]);
    for (const call of own) for (const view of [undefined, t.oneOf(VIEWS)]) await check(call, view);
  };
  return Object.fromEntries(calls.map(caseOf).map((name) => [name, checkAll(name)]));
}
