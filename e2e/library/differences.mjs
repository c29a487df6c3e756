// Judges the gradient of a kernel by central differences of its own body, which runs as JavaScript in
// doubles. Every array of floats varies, and the loss is a weighted sum of those that are writable.
import * as G from 'gridloom';
import { runAsJavaScript, stored } from '../conformance/javascript.mjs';

const STEP = 1e-6;
/** As a share of the largest gradient. */
const TOLERANCE = 3e-4;
/** Beyond so many numbers, a sample is varied one by one, and then all at once. */
const MOST_VARIED = 48;

const DOUBLE = Object.assign((value) => value, { scalar: 'f64', lanes: 1 });
const isFloats = (type) => type.fields || type.scalar === 'f32';
const numbersIn = ({ fields, lanes }) =>
  fields ? Object.values(fields).reduce((count, field) => count + numbersIn(field), 0) : lanes;
const mapValues = (object, f) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));

function inDoubles({ scalar, lanes, rows, columns, fields }) {
  if (fields) return { lanes, fields: mapValues(fields, inDoubles) };
  return { scalar: scalar === 'f32' ? 'f64' : scalar, lanes, rows, columns };
}

/** An array's data as `runAsJavaScript` takes it. Structs must have no padding. */
function elementsOf(type, numbers) {
  const left = [...numbers];
  const next = (part) =>
    part.fields
      ? mapValues(part.fields, next)
      : part.lanes > 1
        ? left.splice(0, part.lanes)
        : left.shift();
  const elements = [];
  while (type.fields && left.length) elements.push(stored(type, next(type)));
  return type.fields ? elements : left;
}

const numbersOf = (value) =>
  typeof value === 'object' ? Object.values(value).flatMap(numbersOf) : [value];

const total = (values) => values.reduce((a, b) => a + b, 0);
const product = (values) => values.reduce((a, b) => a * b, 1);

/** What each gives a thread, from the operands of all that take part. */
const COLLECTIVES = {
  Sum: total,
  Prod: product,
  Min: (values) => Math.min(...values),
  Max: (values) => Math.max(...values),
  InclusiveSum: (values, own) => total(values.slice(0, own + 1)),
  ExclusiveSum: (values, own) => total(values.slice(0, own)),
  InclusiveProd: (values, own) => product(values.slice(0, own + 1)),
  ExclusiveProd: (values, own) => product(values.slice(0, own)),
  Shuffle: (values, own, lane) => values[lane] ?? values[own],
  ShuffleXor: (values, own, mask) => values[own ^ mask],
};

/**
 * The body as a generator that stops where threads meet. Each such call has to be a statement, or all
 * of an initialiser. A subgroup is taken to be the whole workgroup, so keep that to 4 threads.
 */
function stoppable(body) {
  const text = `${body}`
    .replace(/^\((.*?)\) =>/s, 'function* ($1)')
    .replace(/g\.(?:barrier|storageBarrier)\(\)/g, 'yield []')
    .replace(/g\.(?:sub)?group([A-Z]\w+)\((.*)\);/g, "yield ['$1', $2];");
  return new Function(`return ${text}`)();
}

function runTogether(generator, args, threads) {
  const arrays = [];
  const runs = threads.map((g) => {
    let count = 0;
    const shared = (...given) => (arrays[count++] ??= g.array(...given));
    return generator(args, { ...g, shared, lane: g.local });
  });
  for (let given = []; ; ) {
    const stops = runs.map((run, i) => run.next(given[i]).value);
    if (!stops[0]) return;
    const values = stops.map(([, value]) => value);
    given = stops.map(([name, , more], own) => COLLECTIVES[name]?.(values, own, more));
  }
}

function inJavaScript({ body, options }) {
  const isTogether = /g\.(barrier|storageBarrier|(sub)?group[A-Z]\w+)\(/.test(`${body}`);
  const generator = isTogether && stoppable(body);
  const threads = [];
  const atomicAdd = (array, i, value) => {
    array[i] = array[i].add?.(value) ?? array[i] + value;
  };
  return (args, given) => {
    const g = { ...given, f32: DOUBLE, atomicAdd, atomicLoad: (array, i) => array[i] };
    g.atomicSub = (array, i, value) => atomicAdd(array, i, -value);
    if (!isTogether) body(args, g);
    else if (threads.push(g) === options.workgroup) runTogether(generator, args, threads.splice(0));
  };
}

/**
 * A case has a kernel's `signature`, `body` and `options`, and a launch's `size`. In `args`, an array
 * is its shape if it is to be random from -1 to 1, and otherwise a typed array.
 */
export async function checkKernelGradient(t, name, testCase) {
  const { signature, body, options, args, size, tolerance = TOLERANCE } = testCase;
  const names = Object.keys(signature).filter((key) => signature[key]?.type && key in args);
  const shapes = {};
  const [data, weights] = [{}, {}];
  for (const key of names) {
    const { type, role } = signature[key];
    const isGiven = ArrayBuffer.isView(args[key]);
    shapes[key] = isGiven ? [args[key].length / numbersIn(type)] : [args[key]].flat();
    const random = () => [...t.random(product(shapes[key]) * numbersIn(type)).data];
    data[key] = isGiven ? [...args[key]] : random();
    if (role !== 'input' && isFloats(type)) weights[key] = random();
  }
  const varied = names.filter((key) => isFloats(signature[key].type));

  const hostCase = {
    ...testCase,
    signature: mapValues(signature, (it, key) =>
      key in data ? { ...it, type: inDoubles(it.type) } : it,
    ),
    shapes,
    reference: inJavaScript(testCase),
  };
  const lossAt = (move) => {
    let place = 0;
    const arrays = mapValues(data, (numbers, key) =>
      elementsOf(
        hostCase.signature[key].type,
        varied.includes(key) ? numbers.map((number) => number + move(place++)) : numbers,
      ),
    );
    runAsJavaScript(hostCase, arrays);
    return total(
      Object.keys(weights).flatMap((key) =>
        numbersOf(arrays[key]).map((number, i) => number * weights[key][i]),
      ),
    );
  };
  const slopeAlong = (direction) =>
    (lossAt((i) => STEP * direction(i)) - lossAt((i) => -STEP * direction(i))) / (2 * STEP);

  const { gpu } = t;
  const kernel = G.kernel(signature, body, options);
  const [value, ...gradients] = await Promise.all(
    gpu.scope(() => {
      const upload = (key, numbers) =>
        gpu.array(numbers, { type: varied.includes(key) ? G.f32 : signature[key].type });
      const [uploaded, factors] = [data, weights].map((all) =>
        mapValues(all, (numbers, key) => upload(key, numbers)),
      );
      const loss = (params) => {
        const flat = { ...uploaded, ...params };
        const arrays = mapValues(flat, (x, key) =>
          x.view(signature[key].type).reshape(shapes[key]),
        );
        gpu.run(kernel, { ...args, ...arrays }, size);
        const keys = Object.keys(factors);
        return G.sum(G.concat(keys.map((key) => G.map((a, b) => a * b, flat[key], factors[key]))));
      };
      const params = Object.fromEntries(varied.map((key) => [key, uploaded[key]]));
      const [result, grads] = G.valueAndGrad(loss)(params);
      return [result, ...Object.values(grads)].map((x) => x.read());
    }),
  );

  const found = gradients.flatMap((numbers) => [...numbers]);
  const labels = varied.flatMap((key) => data[key].map((_, i) => `${key}[${i}]`));
  const wanted = new Map([['the value', [value[0], lossAt(() => 0)]]]);
  for (const [place, gradient] of found.entries())
    if (t.next() * found.length < MOST_VARIED)
      wanted.set(labels[place], [gradient, slopeAlong((i) => +(i === place))]);
  const direction = t.random(found.length).data.map((it) => it / Math.sqrt(found.length));
  wanted.set('the slope along a random line', [
    total(found.map((gradient, i) => gradient * direction[i])),
    slopeAlong((i) => direction[i]),
  ]);
  const scale = Math.max(1, ...[...wanted.values()].slice(1).map(([, it]) => Math.abs(it)));
  const wrong = [...wanted].find(
    ([, [a, b]]) => !(Math.abs(a - b) <= tolerance * Math.max(scale, Math.abs(b))),
  );
  t.assert(!wrong, `${name}: ${wrong?.[0]} is ${wrong?.[1].join(', not ')}`);
}
