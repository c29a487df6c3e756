// The library on element types, views and options that its kernels were not tuned for. A row makes its
// inputs with `x(type, ...shape)`, for about n elements in all, and gives the call to time. One whose
// arithmetic outweighs its traffic also reports that to `flops`.
import * as gl from '../../../dist/index.js';

const { bf16, bool, f16, f32, i16, i32, i64, u8, u32, vec } = gl;

export const SIZES = { small: 5003, large: 3_700_001, '10× large': 37_000_003 };

const side = (n, ratio = 1) => Math.round(Math.sqrt(n * ratio));
/** Two unequal sizes whose product is about n. */
const plane = (n) => [side(n, 0.8), side(n, 1.25)];
const on = (array, f) => () => f(array);
const perType = (name, types, row) =>
  Object.fromEntries(types.map((type) => [`${name}, ${type}`, (tools) => row(type, tools)]));

const product = (a, b, { flops }, options) => {
  flops(2 * a.length * b.shape.at(-1));
  return () => gl.matmul(a, b, options);
};

function convolution([channels, filters, taps], options, tools) {
  const { n, x, flops } = tools;
  const { type = f32, ...rest } = options;
  const size = side(n / channels / 3);
  const image = x(type, 3, channels, size, size);
  const weights = x(type, filters, channels / (rest.groups ?? 1), taps, taps);
  flops((2 * 3 * size * size * weights.length) / (rest.stride ?? 1) ** 2);
  return () => gl.conv2d(image, weights, rest);
}

function attention(type, depth, causal, { n, x, flops }) {
  const length = side(n / 3);
  const [q, k, v] = [0, 1, 2].map(() => x(type, 1, 12, length, depth));
  flops((causal ? 2 : 4) * q.length * length);
  return () => gl.attention(q, k, v, { causal });
}

export const ROWS = {
  ...perType('map', [f32, f16, bf16, u8, i16, vec(f32, 3), vec(u8, 4)], (type, { n, x }) =>
    on(x(type, n), (a) => gl.map((v) => v + 1, a, { type })),
  ),
  'map, i64': ({ n, x }) => on(x(i64, n), (a) => gl.map((v) => v * 3n, a)),
  'map to bool': ({ n, x }) => on(x(f32, n), (a) => gl.map((v) => v > 0, a)),
  'map of an odd slice': ({ n, x }) => on(x(f32, n).slice(1), (a) => gl.map((v) => v + 1, a)),
  'map of a transpose': ({ n, x }) =>
    on(x(f32, ...plane(n)).transpose(), (a) => gl.map((v) => v + 1, a)),
  ...perType('map with a row', [f32, f16], (type, { n, x }) => {
    const [a, b] = [x(type, ...plane(n)), x(type, plane(n)[1])];
    return () => gl.map((v, w) => v * w, a, b, { type });
  }),
  'map with a column': ({ n, x }) => {
    const [a, b] = [x(f32, ...plane(n)), x(f32, plane(n)[0], 1)];
    return () => gl.map((v, w) => v * w, a, b);
  },
  ...perType('transpose', [f32, f16, u8, vec(u8, 4), i64], (type, { n, x }) =>
    on(x(type, ...plane(n)).transpose(), (a) => a.contiguous()),
  ),
  ...perType('channels first', [f32, u8], (type, { n, x }) =>
    on(x(type, ...plane(n / 3), 3).transpose([2, 0, 1]), (a) => a.contiguous()),
  ),

  ...perType('sum', [f32, f16, bf16, u8, i32, i64, bool, vec(f32, 3)], (type, { n, x }) =>
    on(x(type, n), (a) => gl.sum(a, type === i32 ? { type: i64 } : {})),
  ),
  'sum of an odd slice': ({ n, x }) => on(x(f32, n).slice(1), gl.sum),
  'sum of a transpose': ({ n, x }) => on(x(f32, ...plane(n)).transpose(), gl.sum),
  'sum of its rows': ({ n, x }) =>
    on(x(f32, ...plane(n)).transpose(), (a) => gl.sum(a, { axis: 1 })),
  ...perType('mean of columns', [f32, f16], (type, { n, x }) =>
    on(x(type, ...plane(n)), (a) => gl.mean(a, { axis: 0 })),
  ),
  'mean of two axes apart': ({ n, x }) =>
    on(x(f32, side(n / 7), 7, side(n / 7)), (a) => gl.mean(a, { axis: [0, 2] })),
  ...perType('max', [f32, u8], (type, { n, x }) => on(x(type, n), gl.max)),
  ...perType('argmax of rows', [f32, f16], (type, { n, x }) =>
    on(x(type, ...plane(n)), (a) => gl.argmax(a, { axis: 1 })),
  ),
  reduce: ({ n, x }) => on(x(i32, n), (a) => gl.reduce(a, (v, w) => v ^ w, 0)),
  ...perType('cumsum', [f32, u8, i64], (type, { n, x }) => on(x(type, n), gl.cumsum)),
  'cumsum of columns': ({ n, x }) => on(x(i32, ...plane(n)), (a) => gl.cumsum(a, { axis: 0 })),
  scan: ({ n, x }) => on(x(f32, n), (a) => gl.scan(a, (v, w) => Math.max(v, w), -Infinity)),
  ...perType('filter', [f32, u8], (type, { n, x }) => {
    const [a, count] = [x(type, n), x(i32, 1)];
    return () => gl.filter(a, (v) => v > 0.5, { count });
  }),
  'histogram, f32': ({ n, x }) => on(x(f32, n), (a) => gl.histogram(a, { bins: 100 })),
  'histogram, u8': ({ n, x }) =>
    on(x(u8, n), (a) => gl.histogram(a, { bins: 256, range: [0, 256] })),

  ...perType('sort', [f32, u32], (type, { n, x }) => on(x(type, n), gl.sort)),
  argsort: ({ n, x }) => on(x(f32, n), gl.argsort),
  'sort of rows': ({ n, x }) => on(x(f32, ...plane(n)), gl.sort),
  topk: ({ n, x }) => on(x(f32, n), (a) => gl.topk(a, 10).values),
  'topk of rows': ({ n, x }) => on(x(f32, ...plane(n)), (a) => gl.topk(a, 5).values),

  ...perType('softmax', [f32, f16], (type, { n, x }) => on(x(type, ...plane(n)), gl.softmax)),
  'softmax of 10': ({ n, x }) => on(x(f32, Math.ceil(n / 10), 10), gl.softmax),
  ...perType('layerNorm', [f32, bf16], (type, { n, x }) =>
    on(x(type, Math.ceil(n / 768), 768), gl.layerNorm),
  ),
  'fft of 1,024': ({ n, x }) => on(x(f32, Math.ceil(n / 1024), 1024), (a) => gl.fft(a).re),
  'fft of 1,000': ({ n, x }) => on(x(f32, Math.ceil(n / 1000), 1000), (a) => gl.fft(a).re),
  ...perType('normal', [f32, f16], (type, { n, gpu }) =>
    on(gpu, () => gl.normal(gpu, n, { seed: 1, type })),
  ),
  bernoulli: ({ n, gpu }) => on(gpu, () => gl.bernoulli(gpu, n, { seed: 1 })),

  ...perType('matmul', [f32, f16, bf16], (type, tools) => {
    const [m, k] = plane(tools.n / 4);
    return product(tools.x(type, m, k), tools.x(type, k, m + 1), tools);
  }),
  'matmul with an epilogue': (tools) => {
    const [m, k] = plane(tools.n / 4);
    return product(tools.x(f32, m, k), tools.x(f32, m, k).transpose(), tools, {
      epilogue: (sum, bias) => Math.max(sum + bias, 0),
      inputs: [tools.x(f32, m)],
    });
  },
  'matmul of many 4 × 4': (tools) => {
    const [a, b] = [0, 1].map(() => tools.x(f32, Math.ceil(tools.n / 32), 4, 4));
    return product(a, b, tools);
  },
  ...perType('matrix × vector', [f32, f16], (type, { n, x }) => {
    const [a, b] = [x(type, ...plane(n)), x(type, plane(n)[1])];
    return () => gl.matmul(a, b);
  }),
  'conv2d, f16': (tools) => convolution([24, 40, 3], { type: f16, padding: 1 }, tools),
  'conv2d of a picture': (tools) => convolution([3, 24, 7], { stride: 2, padding: 3 }, tools),
  'conv2d, depthwise': (tools) => convolution([24, 24, 3], { groups: 24, padding: 1 }, tools),
  'attention, causal': (tools) => attention(f32, 64, true, tools),
  'attention, f16': (tools) => attention(f16, 96, false, tools),
};

const BITS = { bool: 8, bf16: 16 };
export const bytesOf = ({ type: { scalar, lanes }, length }) =>
  (length * lanes * (BITS[scalar] ?? scalar.slice(1))) / 8;

const LEVELS = {
  bool: (v) => v > 0,
  i64: (v) => BigInt(Math.floor(100 * v)),
  whole: (v) => Math.floor(100 * v) + 100,
  float: (v) => v,
};

/** A row's call, and the least that it has to read and to compute. */
export function prepare(gpu, name, n) {
  const work = { inputs: [], bytes: 0, flops: 0 };
  const x = (type, ...shape) => {
    const floats = gl.uniform(gpu, shape, { seed: work.bytes, low: -1 });
    const level = LEVELS[type.scalar] ?? LEVELS[type.scalar.includes('f') ? 'float' : 'whole'];
    const array = gl.map(level, floats, { type });
    floats.dispose();
    work.bytes += bytesOf(array);
    work.inputs.push(array);
    return array;
  };
  const flops = (count) => Object.assign(work, { flops: count });
  return Object.assign(work, { call: ROWS[name]({ gpu, n, x, flops }) });
}

/** Some of the numbers of a result. */
export async function sampleOf(array) {
  const data = await array.read();
  return Array.from({ length: 16 }, (_, i) =>
    Number(data[Math.floor((i / 15) * (data.length - 1))]),
  );
}
