// Small calls at the edges, judged against NumPy's own answers. See reference/numpy_answers.py.
import { isFloat } from '../../conformance/scalars.mjs';
import { CALLS } from '../reference/numpy.mjs';
import { FUNCTIONS, partsOf, show } from '../trial.mjs';
import { isBroad } from './shared.mjs';

const MAKERS = ['full', 'arange', 'linspace', 'eye'];
/** These round. The others must give NumPy's very bits, but `unique` may keep either zero. */
const ROUNDING = /range|linspace|scatter|bincount|variance|quantile|mean|softmax|Norm|fft|unique/;

/** A copy of `value`, with `replace(tensor)` for each array. */
function revived(t, value, replace) {
  if (value?.data) return replace(t.from(value.shape, (i) => value.data[i], FUNCTIONS[value.type]));
  if (Array.isArray(value)) return value.map((each) => revived(t, each, replace));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key,
      key === 'type' ? FUNCTIONS[each] : revived(t, each, replace),
    ]),
  );
}

function answerOf(name, { type, shape, data }) {
  const sizeOf = (value) => {
    if (!isFloat(type) || !ROUNDING.test(name)) return undefined;
    if (name === 'unique') return 0;
    return name.endsWith('fft') ? Math.hypot(...data) : Math.abs(value);
  };
  return { type, shape, cost: 1, at: (i) => [data[i], sizeOf(data[i])] };
}

async function checkCall(t, [name, args, options, answer]) {
  const all = Object.keys(options).length ? [...args, options] : args;
  const given = revived(t, all, (tensor) => t.upload(tensor));
  const f = FUNCTIONS[name] ?? ((x, ...rest) => x[name](...rest));
  const result = await f(...(MAKERS.includes(name) ? [t.gpu, ...given] : given));
  const expected = revived(t, answer, (tensor) => answerOf(name, tensor));
  await t.as({ tolerance: 2e-6 }).compare(`${name}(${show(all).slice(1, -1)})`, result, expected);
  for (const array of Object.values(partsOf(result))) array.dispose();
}

/** At the quick level a device that compiles shaders runs only the first call of each function. */
export const cases = Object.fromEntries(
  [...new Set(CALLS.map(([name]) => name))].map((name) => [
    name,
    async (t) => {
      const calls = CALLS.filter(([own]) => own === name);
      for (const call of isBroad(t) ? calls : calls.slice(0, 1)) await checkCall(t, call);
    },
  ]),
);
