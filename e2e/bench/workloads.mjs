// What is timed. A workload is plain data, so that it can be sent to a process, a page or Python.
// A new shape is one row here; a new operation also needs its reference and each library's call.
import { seeded } from './random.mjs';

export const show = (shape) => shape.join('x');

export const workload = (operation, label, shapes, options = {}) => ({
  name: `${operation} ${label}`,
  operation,
  type: 'f32',
  shapes,
  options,
});

const unary =
  (operation) =>
  (...shape) =>
    workload(operation, show(shape), [shape]);
const [sum, gelu, softmax, cumsum, sort] = ['sum', 'gelu', 'softmax', 'cumsum', 'sort'].map(unary);

const matmul = (m, k, n, batch = []) =>
  workload('matmul', [...batch, show([m, k, n])].join(' of '), [
    [...batch, m, k],
    [...batch, k, n],
  ]);
const halfMatmul = (n) => ({ ...matmul(n, n, n), name: `matmul f16 ${n}x${n}x${n}`, type: 'f16' });

/** `which` operand, 'a' or 'b', is stored transposed. */
function matmulTransposed(which, m, k, n) {
  const transposed = [which === 'a', which === 'b'];
  const shapes = matmul(m, k, n).shapes.map((s, i) => (transposed[i] ? s.toReversed() : s));
  return workload('matmulTransposed', `${which} ${show([m, k, n])}`, shapes, { transposed });
}

const along = (operation, axis, ...shape) =>
  workload(operation, `${show(shape)} axis ${axis}`, [shape], { axis });
const add = (...shapes) => workload('add', shapes.map(show).join(' + '), shapes);
const layerNorm = (rows, n) => workload('layerNorm', show([rows, n]), [[rows, n], [n], [n]]);
const topk = (k, ...shape) => workload('topk', `${k} of ${show(shape)}`, [shape], { k });
const fft = (...shape) => workload('fft', show(shape), [shape, shape]);
const transpose = (shape, axes = [1, 0]) =>
  workload('transpose', show(shape) + (axes.length > 2 ? ` to ${axes}` : ''), [shape], { axes });

function convolution(operation, shape, filters, taps, stride, groups) {
  const label = `${taps}x${taps}${stride > 1 ? `/${stride}` : ''} ${show(shape)} to ${filters}`;
  const shapes = [shape, [filters, shape[1] / groups, taps, taps]];
  return workload(operation, label, shapes, { stride, padding: taps >> 1, groups });
}
const conv2d = (shape, filters, taps, stride = 1) =>
  convolution('conv2d', shape, filters, taps, stride, 1);
const depthwise = (shape, taps, stride = 1) =>
  convolution('depthwise', shape, shape[1], taps, stride, shape[1]);

const attention = (heads, queries, depth, keys = queries) =>
  workload(
    'attention',
    show([heads, queries, depth]) + (keys === queries ? '' : ` on ${keys}`),
    [queries, keys, keys].map((length) => [1, heads, length, depth]),
  );

const launch = (length, calls) => ({
  ...workload('launch', `${length}, one of ${calls}`, [[length]]),
  calls,
});

/** Each row at full size, then at the size for `--quick`. */
const STANDARD = [
  [matmul(4096, 4096, 4096), matmul(256, 256, 256)],
  [matmul(1024, 1024, 1024), matmul(128, 128, 128)],
  [matmul(1999, 2003, 2011), matmul(127, 131, 137)],
  [matmul(1, 8192, 8192), matmul(1, 512, 512)],
  [halfMatmul(4096), halfMatmul(128)],
  [sum(2 ** 26), sum(2 ** 18)],
  [sum(2 ** 20), sum(2 ** 12)],
  [gelu(2 ** 26), gelu(2 ** 18)],
  [gelu(2 ** 22), gelu(2 ** 14)],
  [softmax(8192, 4096), softmax(64, 512)],
  [transpose([8192, 8192]), transpose([512, 512])],
  [transpose([2048, 2048]), transpose([128, 128])],
  [cumsum(2 ** 24), cumsum(2 ** 12)],
  [sort(2 ** 22), sort(2 ** 13)],
  [conv2d([32, 64, 56, 56], 64, 3), conv2d([2, 8, 14, 14], 16, 3)],
  [attention(16, 2048, 64), attention(2, 64, 32)],
  [fft(256, 4096), fft(4, 256)],
  [launch(256, 2000), launch(256, 200)],
];

export const standardWorkloads = ({ quick }) => STANDARD.map((sizes) => sizes[quick ? 1 : 0]);

/** The same at sizes for a CPU. No peer has halves there. */
export const cpuWorkloads = () => [
  matmul(1024, 1024, 1024),
  matmul(256, 256, 256),
  matmul(499, 503, 509),
  matmul(1, 2048, 2048),
  sum(2 ** 23),
  sum(2 ** 17),
  gelu(2 ** 22),
  gelu(2 ** 17),
  softmax(1024, 2048),
  transpose([2048, 2048]),
  transpose([512, 512]),
  cumsum(2 ** 20),
  sort(2 ** 18),
  conv2d([2, 64, 56, 56], 64, 3),
  attention(4, 512, 64),
  fft(64, 1024),
  launch(256, 2000),
];

/** Calls with the shapes of well-known networks and signal chains. */
const MODELS = {
  "Whisper's spectrogram": fft(3000, 400),
  '20 ms frames at 48 kHz': fft(5000, 960),
  '10 ms frames at 44.1 kHz': fft(6000, 441),
  'a minute of sound': fft(1, 2 ** 20),
  'a million samples': fft(1, 10 ** 6),
  'a point cloud, moved': matmul(2_000_000, 4, 4),
  'a colour matrix': matmul(1920 * 1080, 3, 3),
  "a radiance field's head": matmul(2 ** 19, 32, 3),
  "a small field's layer": matmul(2 ** 19, 16, 16),
  "ResNet's stem": conv2d([1, 3, 224, 224], 64, 7, 2),
  "a detector's stem": conv2d([1, 3, 640, 640], 32, 3, 2),
  "an upscaler's first layer": conv2d([1, 3, 720, 1280], 64, 3),
  "a decoder's last layer": conv2d([1, 128, 512, 512], 3, 3),
  "a style network's last layer": conv2d([1, 32, 512, 512], 3, 9),
  MobileNet: depthwise([1, 96, 112, 112], 3, 2),
  'MobileNet, in a batch': depthwise([32, 144, 56, 56], 3),
  EfficientNet: depthwise([16, 672, 14, 14], 5),
  ConvNeXt: depthwise([8, 96, 56, 56], 7),
  'Stable Diffusion, outer': attention(8, 4096, 40),
  'Stable Diffusion, middle': attention(8, 1024, 80),
  'Stable Diffusion, on the prompt': attention(8, 4096, 40, 77),
  'DiT-XL': attention(16, 1024, 72),
  'ViT-H': attention(16, 257, 80),
  'ViT-B': matmul(197, 768, 3072),
  'BERT-large': matmul(384, 1024, 4096),
  'GPT-2': matmul(300, 768, 2304),
  'ViT-L, back': matmul(577, 4096, 1024),
};

export const modelWorkloads = ({ quick }) =>
  Object.entries(quick ? {} : MODELS).map(([model, row]) => ({
    ...row,
    name: `models ${row.name} (${model})`,
    batchMs: 10,
  }));

/** Shapes that nobody tuned for. There are many, so their batches are shorter. */
export function drawnWorkloads({ quick, seed }) {
  if (seed === undefined) return [];
  const random = seeded(seed);
  const between = (low, high) => Math.round(low * (high / low) ** random());
  const oneOf = (...choices) => choices[Math.floor(random() * choices.length)];
  const tiny = () => between(2, 32);
  const small = () => (quick ? between(8, 32) : between(16, 256));
  const large = () => (quick ? between(48, 128) : between(1024, 4096));
  const sizes = (count, size) => Array.from({ length: count }, size);
  const forBoth = (draw) => [small, large].map(draw);
  const image = (side) => [side, side];
  const depth = () => oneOf(32, 64, 80, 128);
  return [
    ...forBoth((size) => matmul(size(), size(), size())),
    matmul(tiny(), large(), large()),
    matmul(large(), large(), tiny()),
    matmul(large(), tiny(), large()),
    matmul(small(), small(), small(), [small()]),
    ...forBoth((size) => matmulTransposed(oneOf('a', 'b'), size(), size(), size())),
    ...forBoth((size) => sum(size() * size())),
    along('sum', oneOf(0, 1, 2), tiny(), small(), small()),
    along('sum', 0, large(), large()),
    along('sum', oneOf(0, 1), large() * small(), tiny()),
    ...forBoth((size) => along('argmax', oneOf(0, 1), size(), size())),
    ...forBoth((size) => gelu(size() * size())),
    ...forBoth((size) => {
      const [m, n] = sizes(2, size);
      return add([m, oneOf(1, n)], [n]);
    }),
    ...forBoth((size) => softmax(size(), size())),
    ...forBoth((size) => layerNorm(size(), size())),
    transpose(sizes(3, small), oneOf([0, 2, 1], [1, 0, 2], [2, 0, 1], [2, 1, 0])),
    transpose(sizes(2, large)),
    cumsum(small(), small()),
    cumsum(large() * large()),
    sort(small(), small()),
    sort(large() * small()),
    topk(between(1, 8), small(), small()),
    topk(tiny(), tiny(), large() * tiny()),
    conv2d([1, tiny(), ...image(between(8, 64))], tiny(), oneOf(3, 5), oneOf(1, 2)),
    conv2d([between(2, 16), small(), ...image(between(14, 56))], small(), oneOf(1, 3)),
    attention(tiny(), small(), depth()),
    attention(between(2, 8), large(), depth()),
    attention(tiny(), 1, depth(), large()),
    fft(small(), small()),
    fft(small(), oneOf(3, 4, 5) * 2 ** (quick ? 5 : between(8, 10))),
  ].map((drawn) => ({ ...drawn, name: `drawn ${drawn.name}`, batchMs: 10 }));
}
