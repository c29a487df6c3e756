// What holds for every function: views, out, repeatable bits, memory, recording and few variants.
import { f32, f64, i32, u32 } from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import { isSame } from '../reference/compare.mjs';
import { VIEWS } from '../tensor.mjs';
import { FUNCTIONS, partsOf, replaceTensors, withOption } from '../trial.mjs';
import { indicesBelow, shadersMadeBy } from './shared.mjs';

const larger = (a, b) => Math.max(a, b);
const lessHalf = (a, b) => a - b / 2;
const isPositive = (x) => x > 0;

/** The arguments of a typical call of size m by n, where `x(...shape)` makes an array. See `makersOf`. */
const CALLS = {
  map: (x, m, n) => [lessHalf, x(m, n), x(n)],
  contiguous: (x, m, n) => [x(m, n)],
  sum: (x, m, n) => [x(m, n), { axis: 0 }],
  mean: (x, m, n) => [x(m, n)],
  argmax: (x, m, n) => [x(m, n), { axis: 1 }],
  reduce: (x, m, n) => [x(m, n), larger, -Infinity, { axis: 1 }],
  cumsum: (x, m, n) => [x(m, n), { axis: 1 }],
  scan: (x, m, n) => [x(m * n), larger, -Infinity],
  filter: (x, m, n) => [x(m, n), isPositive],
  histogram: (x, m, n) => [x(m, n), { bins: 4, range: [-2, 2] }],
  sort: (x, m, n) => [x(m * n)],
  argsort: (x, m, n) => [x(m, n)],
  sortPairs: (x, m, n) => [x(m, n), x(m, n)],
  topk: (x, m, n) => [x(m, n), 3],
  matmul: (x, m, n) => [x(m, n), x(n, n)],
  softmax: (x, m, n) => [x(m, n)],
  layerNorm: (x, m, n) => [x(m, n), { weight: x(n), bias: x(n) }],
  logSoftmax: (x, m, n) => [x(m, n)],
  rmsNorm: (x, m, n) => [x(m, n), { weight: x(n) }],
  rope: (x, m, n) => [x(m, 2 * n), { offset: 7 }],
  crossEntropy: (x, m, n) => [x(m, n), x.below(n, m)],
  sample: (x, m, n) => [x(Math.ceil(m / 16), n), { topK: 1 }],
  attention: (x, m, n) => [x(1, 2, m, 16), x(1, 2, n, 16), x(1, 2, n, 16)],
  conv2d: (x, m, n) => [x(1, 2, m, n), x(2, 2, 3, 3), { padding: 1, bias: x(2) }],
  convTranspose2d: (x, m, n) => [x(1, 2, m, n), x(2, 2, 3, 3), { padding: 1, bias: x(2) }],
  maxPool2d: (x, m, n) => [x(m, n), 3, { stride: 1, padding: 1 }],
  avgPool2d: (x, m, n) => [x(m, n), 2],
  fft: (x, m, n) => [x(m, n), x(m, n)],
  rfft: (x, m, n) => [x(m, n)],
  irfft: (x, m, n) => [x(m, n), x(m, n), { length: 2 * n }],
  variance: (x, m, n) => [x(m, n), { axis: 1 }],
  quantile: (x, m, n) => [x(m, n), [0.25, 0.9], { axis: 1 }],
  searchsorted: (x, m, n) => [x.sorted(n), x(m, n)],
  concat: (x, m, n) => [[x(m, n), x(m, 3)], { axis: 1 }],
  stack: (x, m, n) => [[x(m, n), x(m, n)]],
  pad: (x, m, n) => [x(m, n), 2, { mode: 'reflect' }],
  roll: (x, m, n) => [x(m, n), 5, { axis: 1 }],
  take: (x, m, n) => [x(m, n), x.below(m, m), { axis: 0 }],
  takeAlongAxis: (x, m, n) => [x(m, n), x.below(n, m, n)],
  scatterAdd: (x, m, n) => [x(5, n), x.below(5, m), x(m, n)],
  bincount: (x, m, n) => [x.below(9, m, n), { length: 9, weights: x(m, n) }],
  nonzero: (x, m, n) => [x.below(2, m, n)],
  unique: (x, m, n) => [x.below(n, m, n)],
};
/** These wait for their count. */
const WAITING = ['filter', 'nonzero', 'unique'];
/** These have no `out` as they are called here. */
const WITHOUT_OUT = ['contiguous', ...WAITING];
/** These share most of their kernels with others, so the quick level leaves them out. */
const MINOR =
  'rfft irfft quantile searchsorted stack roll takeAlongAxis nonzero unique logSoftmax avgPool2d'.split(
    ' ',
  );
const NAMES = Object.keys(CALLS);
const SIZE = [67, 132];
/** The most shaders that forty sizes from 100 to 400 may need. */
const HANDFUL = 12;

/** Makes floats, `sorted` ones, or indices `below` a bound. */
const makersOf = (t) =>
  Object.assign((...shape) => t.random(shape), {
    sorted: (n) => t.from(n, (i) => (2 * (i + t.next())) / n - 1),
    below: (bound, ...shape) => indicesBelow(t, bound, shape),
  });

function zerosFor(gpu, name, size) {
  const x = (...shape) => gpu.zeros(f32, shape);
  const below = (_, ...shape) => gpu.zeros(i32, shape);
  return CALLS[name](Object.assign(x, { sorted: x, below }), ...size);
}

const tensorsFor = (t, name, size = SIZE) => CALLS[name](makersOf(t), ...size);
const arraysFor = (t, tensors) => replaceTensors(tensors, (x) => t.upload(x));
const arraysIn = (result) => Object.values(partsOf(result));

function tensorsIn(args) {
  const found = [];
  replaceTensors(args, (x) => found.push(x));
  return found;
}

/** A case for each of `names`, named after it. */
const forEach = (title, run, names) =>
  Object.fromEntries(names.map((name) => [`${name} ${title}`, (t) => run(t, name)]));

const allBut = (...names) => NAMES.filter((name) => !names.includes(name));

/** The cases that run a function's kernels. As scatterAdd changes its target, scatter.mjs repeats it. */
const runsOf = (names) => ({
  ...forEach('takes views and out', checkViews, names),
  ...forEach(
    'repeats its bits, and returns its memory',
    checkRepeats,
    names.filter((name) => name !== 'scatterAdd'),
  ),
  ...forEach(
    'can be recorded',
    checkRecording,
    names.filter((name) => !WAITING.includes(name)),
  ),
});

async function checkViews(t, name) {
  const hasOut = !WITHOUT_OUT.includes(name);
  const manners = t.upTo(
    [
      { view: 'gapped', out: 'shifted' },
      { out: 'input' },
      ...(t.isChecked ? [{ view: 'flipped', out: 'stepped' }] : []),
    ],
    VIEWS.flatMap((view) => [{ view }, { out: view }, { view, out: 'input' }]),
  );
  for (const { view, out } of manners)
    await t.as({ view, out: hasOut ? out : undefined }).check(name, ...tensorsFor(t, name));
  // Long rows take several launches, and a later one must not read what an earlier has overwritten.
  if (hasOut && t.level && name !== 'matmul')
    for (const n of [16_384, 20_011])
      await t.as({ out: 'input' }).check(name, ...tensorsFor(t, name, [2, n]));
}

async function checkRepeats(t, name) {
  for (const size of t.upTo([SIZE], [], [[1031, 2052]])) {
    const args = arraysFor(t, tensorsFor(t, name, size));
    const run = async () => {
      const arrays = arraysIn(await FUNCTIONS[name](...args));
      const values = await Promise.all(arrays.map((array) => array.read()));
      for (const array of arrays) array.dispose();
      return values;
    };
    const first = await run();
    const { liveBytes } = t.gpu.memory();
    for (let i = 0; i < 3; i++) {
      const isAlike = (await run()).every((part, j) =>
        part.every((x, k) => isSame(x, first[j][k])),
      );
      t.assert(isAlike, `run ${i + 2} of [${size}] gives other bits`);
    }
    // It may shrink, as the forgotten arrays of other cases are collected.
    t.assert(t.gpu.memory().liveBytes <= liveBytes, 'the live memory grows with more runs');
    if (WAITING.includes(name)) continue;
    // Without waiting, since an idle pool shrinks.
    const pooled = [1, 2, 3].map(() => {
      t.gpu.scope(() => void FUNCTIONS[name](...args));
      return t.gpu.memory().pooledBytes;
    });
    t.assert(pooled[2] <= pooled[1], `the pool grows with each run: ${pooled}`);
  }
}

async function checkRecording(t, name) {
  const first = tensorsFor(t, name);
  const arrays = new Map(tensorsIn(first).map((x) => [x, t.upload(x)]));
  const args = replaceTensors(first, (x) => arrays.get(x));
  const recording = t.gpu.record(() => FUNCTIONS[name](...args));
  for (const tensors of [first, tensorsFor(t, name), tensorsFor(t, name)]) {
    const fresh = tensorsIn(tensors);
    for (const array of arrays.values()) array.write(fresh.shift().data);
    // Other work in between must not get the recording's scratch memory.
    if (name !== 'scatterAdd') t.gpu.scope(() => void FUNCTIONS[name](...args));
    recording.replay();
    await t.compare('a replay', recording.result, EXPECTED[name].apply({}, tensors));
  }
  for (const each of [recording, ...arraysIn(recording.result)]) each.dispose();
}

async function checkMistakes(t, name) {
  const f = FUNCTIONS[name];
  const tensors = tensorsFor(t, name, [5, 8]);
  const args = arraysFor(t, tensors);
  const first = args.findIndex((arg) => arg.shape);
  const disposed = t.gpu.zeros(f32, args[first].shape);
  disposed.dispose();
  const live = t.gpu.memory().liveBytes;
  await t.refuses(() => f(...args.with(first, [1, 2, 3])), [name]);
  await t.refuses(() => f(...args.with(first, disposed)), [name], 'disposed');
  await t.refuses(() => f(...withOption(name, args, { axes: 0 })), [name, 'axes']);
  if (name !== 'map')
    await t.refuses(
      () => f(...withOption(name, args, {}), {}),
      [name, '1 more than its arguments'],
    );
  t.equal('the live memory after mistakes', t.gpu.memory().liveBytes, live);
  if (WITHOUT_OUT.includes(name)) return;

  const parts = Object.entries(partsOf(EXPECTED[name].apply({}, tensors)));
  const [[, { shape }]] = parts;
  const misfits = [
    [({ type }) => t.gpu.zeros(type, [11, 13]), ['[11, 13]', `[${shape.join(', ')}]`]],
    [({ type, shape }) => t.gpu.zeros(type === u32 ? f32 : u32, shape), ['32']],
  ];
  // map stores to an `out` of any type.
  for (const [misfit, words] of misfits.slice(0, name === 'map' ? 1 : 2)) {
    const out = Object.fromEntries(parts.map(([key, part]) => [key, t.keep(() => misfit(part))]));
    await t.refuses(
      () => f(...withOption(name, args, { out: out.result ?? out })),
      [name, 'out', ...words],
    );
  }
}

async function checkVariants(t, name) {
  const gpu = await t.open();
  const { device } = gpu;
  if (!device) return t.skip('the CPU has no shaders');
  const shaders = await shadersMadeBy(device, async () => {
    for (let i = 0; i < 40; i++) {
      const size = [t.between(100, 400), t.between(100, 400)];
      const args = zerosFor(gpu, name, size);
      await gpu.prepare(() => FUNCTIONS[name](...args));
    }
  }).finally(() => gpu.destroy());
  t.assert(shaders >= 1 && shaders <= HANDFUL, `forty sizes made ${shaders} shaders`);
}

/** The bytes that a call takes on a fresh Gpu, beyond its inputs and its result. */
async function scratchOf(t, makeInputs, call) {
  const gpu = await t.open();
  const taken = () => gpu.memory().liveBytes + gpu.memory().pooledBytes;
  const inputs = makeInputs((...shape) => gpu.zeros(f32, shape));
  const before = [taken(), gpu.memory().liveBytes];
  const result = call(...inputs);
  const scratch = taken() - before[0] - (gpu.memory().liveBytes - before[1]);
  for (const array of [...arraysIn(result), ...inputs]) array.dispose();
  await gpu.sync();
  gpu.destroy();
  return scratch;
}

export const cases = {
  ...runsOf(allBut(...MINOR)),
  ...forEach('names mistakes', checkMistakes, allBut('contiguous', 'concat', 'stack')),

  async 'two results may share an array, but no element'(t) {
    const { fft, filter, sortPairs, topk } = FUNCTIONS;
    const x = t.random([2, 3], i32);
    const [keys, floats] = [x, t.random([2, 3])].map((tensor) => t.upload(tensor));
    const columns = (array, begin, end) => array.transpose().slice(begin, end).transpose();
    // Each cuts two arrays of [2, 3] from one of 24.
    const apart = [
      (z) => [z.slice(0, 6), z.slice(6, 12)].map((part) => part.reshape([2, 3])),
      (z) => [0, 3].map((i) => columns(z.reshape([2, 12]), i, i + 3)),
      (z) => [columns(z.reshape([2, 12]), 0, 3), z.slice(3, 9).reshape([2, 3])],
      (z) => [columns(z.slice(0, 12).reshape([2, 6]), 0, 3), columns(z.reshape([2, 12]), 3, 6)],
    ];
    const overlapping = [
      (z) => [z.slice(0, 6), z.slice(0, 6)].map((part) => part.reshape([2, 3])),
      (z) => [z.slice(5, 11), z.slice(0, 6)].map((part) => part.reshape([2, 3])),
      (z) => [0, 2].map((i) => columns(z.reshape([2, 12]), i, i + 3)),
      (z) => [columns(z.reshape([2, 12]), 0, 3), z.slice(7, 13).reshape([3, 2]).transpose()],
    ];
    const cutFrom = (type, cut) => t.keep(() => cut(t.gpu.zeros(type, 24)));
    for (const cut of apart) {
      const [values, indices] = cutFrom(i32, cut);
      await t.compare(`${cut}`, topk(keys, 3, { out: { values, indices } }), EXPECTED.topk(x, 3));
    }
    for (const cut of overlapping) {
      const [[a, b], [re, im]] = [i32, f32].map((type) => cutFrom(type, cut));
      await t.refuses(() => topk(keys, 3, { out: { values: a, indices: b } }), ['overlap']);
      await t.refuses(() => sortPairs(keys, keys, { out: { keys: a, values: b } }), ['overlap']);
      await t.refuses(() => fft(floats, floats, { out: { re, im } }), ['overlap']);
    }
    const out = t.upload(t.random(6, i32));
    await t.refuses(() => filter(keys, isPositive, { out, count: out.slice(5) }), ['overlap']);
    if (!t.gpu.device) return;
    const { buffer } = t.upload(t.random([2, 3]));
    const [re, im] = t.keep(() => [0, 1].map(() => t.gpu.wrap(buffer, f32, [2, 3])));
    await t.refuses(() => fft(floats, floats, { out: { re, im } }), ['overlap']);
  },

  async 'doubles keep their precision, or are refused'(t) {
    const doubles = (...shape) => t.from(shape, () => 1e9 + t.next(), f64);
    const refusing =
      'matmul softmax layerNorm attention conv2d fft rfft irfft rmsNorm rope convTranspose2d maxPool2d';
    for (const name of refusing.split(' ')) {
      const args = arraysFor(t, CALLS[name](doubles, 5, 8));
      await t.refuses(() => FUNCTIONS[name](...args), [name, 'f64', 'f32', 'map()']);
    }
    await t.refuses(() => FUNCTIONS.quantize(t.upload(doubles(8, 8))), ['quantize', 'f64']);
    const [square, inputs] = [t.upload(t.random([2, 2])), [t.upload(doubles(2))]];
    await t.refuses(
      () => FUNCTIONS.matmul(square, square, { epilogue: lessHalf, inputs }),
      ['matmul', 'f64', 'map()'],
    );
    for (const name of ['uniform', 'normal'])
      await t.refuses(() => FUNCTIONS[name](t.gpu, 4, { type: f64 }), [name, 'f32']);

    const exact = t.as({ tolerance: 1e-14 });
    for (const name of ['sum', 'mean', 'min', 'max', 'argmin', 'argmax', 'cumsum', 'contiguous'])
      await exact.as({ view: 'swapped' }).check(name, doubles(129, 130));
    const rows = [
      [-0, 0, -1],
      [0, -0, 5e-324],
      [Infinity, NaN, NaN],
      [-1, -1 - 2 ** -52, -1],
    ];
    const edges = t.from([4, 3], (i) => rows.flat()[i], f64);
    for (const name of ['min', 'max', 'argmin', 'argmax', 'sort'])
      await t.check(name, edges, { axis: 1 });
    await exact.check('map', lessHalf, doubles(99), 0.1);
    await exact.check('reduce', doubles(5003), (a, b) => a + b, 0.1);
    for (const name of ['sum', 'cumsum']) await exact.check(name, t.random(5003), { type: f64 });
    await t.check('sortPairs', t.random(9), doubles(9));
    await t.check('filter', doubles(99), (v) => v > 1e9 + 0.5);
    await t.check('histogram', t.list([1e9, 1e9 + 1, 1e9 + 2, 1e9 + 3, NaN], f64), { bins: 4 });
    await t.check('histogram', doubles(5003), { range: [1e9 + 0.1, 1e9 + 0.7] });
    for (const size of [1e300, 1e-300])
      await t.check(
        'histogram',
        t.from(99, () => size * t.next(), f64),
      );
  },

  async "a mistake in the user's function is shown there"(t) {
    const { map, reduce, scan, filter, matmul } = FUNCTIONS;
    const x = t.upload(t.random([4, 4]));
    const f = new Function('return function (a) {\n  return a + missing;\n}')();
    for (const call of [
      () => map(f, x),
      () => reduce(x, f, 0),
      () => scan(x, f, 0),
      () => filter(x, f),
      () => matmul(x, x, { epilogue: f }),
    ]) {
      const error = await t.refuses(call, ['missing'], 'compile');
      t.equal(`the place for ${call}`, [error?.line, error?.column], [2, 14]);
      t.assert(error?.frame?.includes('a + missing'), `${call} shows ${error?.frame}`);
    }
    await t.refuses(() => map(() => {}, x), [], 'compile');
    await t.refuses(() => reduce(x, (a, b, g) => g.vec(a, b), 0), [], 'compile');
  },
};

export const thorough = {
  ...runsOf(MINOR),
  // The length of a Fourier transform is compiled in.
  ...forEach(
    'compiles a handful of variants',
    checkVariants,
    allBut(...WAITING, 'fft', 'rfft', 'irfft'),
  ),

  async 'two results may swap the inputs'(t) {
    for (const [name, first, second] of [
      ['fft', 're', 'im'],
      ['sortPairs', 'keys', 'values'],
    ])
      for (const n of [64, 100, 16_384]) {
        const tensors = tensorsFor(t, name, [2, n]);
        const [a, b] = arraysFor(t, tensors);
        const result = FUNCTIONS[name](a, b, { out: { [first]: b, [second]: a } });
        await t.compare(`${name} of ${n}`, result, EXPECTED[name](...tensors));
      }
  },

  async 'scratch memory is no more than is needed'(t) {
    const { attention, conv2d, cumsum, matmul, softmax, sort, sum } = FUNCTIONS;
    const megabyte = 2 ** 20;
    const limits = [
      [(x) => [x(1024, 1024)], sum, 0.1],
      [(x) => [x(1024, 1024)], (x) => sum(x, { axis: 0 }), 0.5],
      [(x) => [x(1024, 1024).transpose()], (x) => sum(x, { axis: 1 }), 0.5],
      [(x) => [x(2 ** 20)], cumsum, 0.1],
      [(x) => [x(1024, 1024)], softmax, 0.1],
      [(x) => [x(2 ** 18)], sort, 1.25],
      // A copy of the transposed operand would take 4, the scores 4, and the patches 4.5.
      [(x) => [x(8, 1024), x(1024, 1024).transpose()], matmul, 2],
      [(x) => [x(1, 1, 1024, 8), x(1, 1, 1024, 8), x(1, 1, 1024, 8)], attention, 1],
      [(x) => [x(2, 16, 64, 64), x(16, 16, 3, 3)], conv2d, 1],
    ];
    for (const [makeInputs, call, most] of limits) {
      const used = (await scratchOf(t, makeInputs, call)) / megabyte;
      t.assert(
        used <= most,
        `${call.name || call} of ${makeInputs} takes ${used} MiB, not ${most}`,
      );
    }
  },
};
