// Weights are put together from blocks whose values the package `gguf` has decoded.
import {
  bf16,
  dequantize,
  f16,
  f32,
  grad,
  i32,
  map,
  matmul,
  quantized,
  rmsNorm,
  take,
} from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import GGUF from '../reference/gguf.mjs';
import { Tensor } from '../tensor.mjs';
import { isBroad } from './shared.mjs';

const FORMATS = [...Object.keys(GGUF), 'f32', 'f16', 'bf16'];
const decode = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

/** Blocks of a format: the bytes of each, and its values. */
function blocksOf(t, format) {
  if (GGUF[format]) {
    const { weights, bytes, values } = GGUF[format];
    return { weights, bytes: decode(bytes), values: new Float32Array(decode(values).buffer) };
  }
  // Halves from the subnormal ones up to 8, with no more bits than a bf16 has.
  const halves = Uint16Array.from({ length: 999 }, () => (t.next() * 0x4800) & 0xfff8);
  const values = Float32Array.from(halves, (bits, i) => {
    const size = bits < 1024 ? bits * 2 ** -24 : (1024 + (bits & 1023)) * 2 ** ((bits >> 10) - 25);
    halves[i] |= (i & 1) << 15;
    return i & 1 ? -size : size;
  });
  const tops = Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16);
  const { buffer } = { f32: values, f16: halves, bf16: tops }[format];
  return { weights: 1, bytes: new Uint8Array(buffer), values };
}

/** Random weights with rows of at least `least`, and the tensor that they stand for. */
function draw(t, format, rows, least) {
  const { weights, bytes, values } = blocksOf(t, format);
  const known = values.length / weights;
  const size = bytes.length / known;
  const shape = [rows, Math.ceil(least / weights) * weights];
  const count = (rows * shape[1]) / weights;
  // A tensor may start anywhere in a file.
  const file = new Uint8Array(count * size + 1).subarray(1);
  const data = new Float64Array(count * weights);
  for (let i = 0; i < count; i++) {
    const block = Math.floor(t.next() * known);
    file.set(bytes.subarray(block * size, (block + 1) * size), i * size);
    data.set(values.subarray(block * weights, (block + 1) * weights), i * weights);
  }
  const w = t.keep(() => quantized(t.gpu, file, { format, shape }));
  return { w, tensor: new Tensor(f32, shape, data), file };
}

function transposed(t, { shape: [rows, depth], data }) {
  return t.from([depth, rows], (i) => data[(i % rows) * depth + Math.floor(i / rows)]);
}

async function checkProduct(t, { w, tensor }, batch, options) {
  const x = t.random([...batch, w.shape[1]]);
  const product = t.keep(() => matmul(t.upload(x), w.transpose(), options));
  const answer = EXPECTED.matmul(x, transposed(t, tensor), options);
  await t.compare(`[${batch}] by ${w.format} [${w.shape}]`, product, answer);
}

async function checkGradient(t, { w, tensor }, rows) {
  const [x, seeds] = [w.shape[1], w.shape[0]].map((length) => t.random([rows, length]));
  const [input, seeded] = [t.upload(x), t.upload(seeds)];
  const loss = (own) => matmul(matmul(own, w.transpose()).reshape([-1]), seeded.reshape([-1]));
  const gradient = t.keep(() => grad(loss)(input));
  await t.compare(`the gradient through ${w.format}`, gradient, EXPECTED.matmul(seeds, tensor));
}

async function checkRows(t, { w, tensor }, rows) {
  const [count, depth] = w.shape;
  const taken = t.keep(() => take(w, t.upload(t.list(rows, i32))));
  const values = await taken.read();
  const expected = (i) => {
    const row = rows[Math.floor(i / depth)];
    return row >= 0 && row < count ? tensor.data[row * depth + (i % depth)] : 0;
  };
  t.equal('the shape of rows', taken.shape, [rows.length, depth]);
  const wrong = values.findIndex((value, i) => value !== expected(i));
  t.assert(wrong < 0, `${w.format}: ${values[wrong]} at ${wrong} is not ${expected(wrong)}`);
}

/** Checks a recording against a tensor, and gives the names of its launches. */
async function checkRecorded(t, what, body, answer) {
  const recording = t.gpu.record(body);
  const { kernels } = await t.gpu.profile(() => recording.replay());
  await t.compare(what, recording.result, answer);
  recording.result.dispose();
  recording.dispose();
  return kernels.flatMap(({ name, calls }) => new Array(calls).fill(name));
}

function normalised(t, x, gains, epsilon) {
  const depth = x.shape.at(-1);
  return t.from(x.shape, (i) => {
    const row = x.data.slice(i - (i % depth), i - (i % depth) + depth);
    const meanSquare = row.reduce((sum, v) => sum + v * v, 0) / depth;
    return (x.data[i] / Math.sqrt(meanSquare + epsilon)) * (gains?.data[i % depth] ?? 1);
  });
}

export const cases = {
  ...Object.fromEntries(
    FORMATS.map((format) => [
      format,
      async (t) => {
        const weights = draw(t, format, 37, 93);
        const { w, tensor } = weights;
        const values = await t.keep(() => dequantize(w)).read();
        const wrong = tensor.data.findIndex((value, i) => value !== values[i]);
        t.assert(wrong < 0, `${values[wrong]} at ${wrong} is not ${tensor.data[wrong]}`);
        await checkRows(t, weights, [36, 0, 17, 17]);
        for (const batch of t.upTo([[1]], [[], [3], [2, 2], [9], [2, 70]]))
          await checkProduct(t, weights, batch);
        for (const [batch, rows, depth] of t.upTo(
          [[[18], 40, 512]],
          [
            [[1], 100, 3000],
            [[1], 3, 40000],
            [[130], 256, 768],
          ],
          [
            [[1], 2048, 8192],
            [[1], 16384, 2048],
            [[512], 2048, 2048],
          ],
        ))
          await checkProduct(t, draw(t, format, rows, depth), batch);
      },
    ]),
  ),

  async 'views, types and epilogues'(t) {
    const weights = draw(t, 'q4_0', 21, 96);
    const { w, tensor } = weights;
    await checkProduct(t.as({ view: 'shifted' }), weights, [2]);
    await checkProduct(t, weights, [1], { epilogue: (sum, b) => sum * b, inputs: [3] });
    const same = (type, x) => EXPECTED.map.call({ type }, (v) => v, x);
    const turned = t.keep(() => dequantize(w.transpose()));
    await t.compare('transposed', turned, same(f32, transposed(t, tensor)));
    for (const type of [f16, bf16])
      await t.compare(
        `as ${type}`,
        t.keep(() => dequantize(w, { type })),
        same(type, tensor),
      );
    if (!t.isChecked) await checkRows(t, weights, [-1, 20, 21, 2 ** 31 - 1]);
  },

  async 'no rows, and short ones'(t) {
    for (const [rows, depth] of [
      [0, 32],
      [3, 0],
      [5, 3],
    ]) {
      const weights = draw(t, 'f16', rows, depth);
      await checkProduct(t, weights, [2]);
      t.equal('the shape', t.keep(() => dequantize(weights.w)).shape, [rows, depth]);
    }
  },

  async 'the gradient of what they multiply'(t) {
    for (const format of isBroad(t) ? FORMATS : ['q4_k'])
      await checkGradient(t, draw(t, format, 37, 40), t.oneOf([1, 6]));
  },

  async 'larger than a binding'(t) {
    const { device } = t.gpu;
    if (!device) return t.skip('the CPU has no bindings');
    // The same device, which says that it binds 16 KiB.
    const limits = new Proxy(device.limits, {
      get: (own, key) => (key === 'maxStorageBufferBindingSize' ? 2 ** 14 : own[key]),
    });
    const bound = (value) => (typeof value === 'function' ? value.bind(device) : value);
    const gpu = await t.open({
      device: new Proxy(device, {
        get: (_, key) => (key === 'limits' ? limits : bound(device[key])),
      }),
    });
    const small = t.as({ gpu });
    for (const format of ['q4_0', 'bf16']) {
      const weights = draw(small, format, 301, 256);
      t.assert(weights.file.length > 2 ** 15, 'the weights fit two bindings');
      await checkProduct(small, weights, [1]);
      await checkProduct(small, weights, [2, 3], { epilogue: (sum) => 2 * sum });
      if (format === 'q4_0') await checkGradient(small, weights, 2);
      await checkRows(small, weights, [300, 0, 150, 301, 112, 111, -1]);
    }
    small.close();
    gpu.destroy();
  },

  async 'one row is one launch, with its norm and what follows'(t) {
    const tries = t.upTo(
      [[20, 256]],
      [[576, 1536]],
      [
        [2048, 8192],
        [512, 2048],
      ],
    );
    for (const [rows, depth] of tries) {
      const { w, tensor } = draw(t, 'q4_0', rows, depth);
      const columns = transposed(t, tensor);
      const [x, gains, residual] = [[1, depth], [depth], [1, rows]].map((shape) => t.random(shape));
      const [input, weight, other] = [x, gains, residual].map((each) => t.upload(each));
      const answer = EXPECTED.matmul(normalised(t, x, gains, 1e-5), columns, {
        epilogue: (sum, r) => sum + r,
        inputs: [residual],
      });
      const layouts = [
        w.transpose(),
        t.upload(columns),
        t.keep(() => t.upload(tensor).transpose()),
      ];
      for (const b of layouts) {
        const body = () =>
          map((sum, r) => sum + r, matmul(rmsNorm(input, { weight, epsilon: 1e-5 }), b), other);
        const launches = await checkRecorded(t, 'a layer', body, answer);
        // WebAssembly sweeps a matrix whose columns lie side by side, after the norm.
        const isSwept = launches.some((name) => name.includes('sweptProduct'));
        t.equal('the launches', launches.length, isSwept ? 2 : 1);
      }
    }
  },

  async 'a norm inside a product takes any finite row'(t) {
    const { w, tensor } = draw(t, 'q8_0', 7, 64);
    const x = t.from([4, 64], (i) => (t.next() - 0.5) * [1e37, 1e-30, 1e19, 1][i >> 6]);
    const input = t.upload(x);
    const answer = EXPECTED.matmul(normalised(t, x, null, 0), transposed(t, tensor));
    for (const b of [w.transpose(), t.keep(() => t.upload(tensor).transpose())])
      await checkRecorded(t, 'rows', () => matmul(rmsNorm(input, { epsilon: 0 }), b), answer);
  },

  async 'a norm stays apart if its input or its result changes'(t) {
    const { w, tensor } = draw(t, 'q4_0', 7, 64);
    const x = t.random([1, 64]);
    const normal = normalised(t, x, null, 1e-5);
    for (const [what, factor] of [
      ['input', 1],
      ['result', -2],
      ['both', 1],
    ]) {
      const input = t.upload(x);
      const body = () => {
        const result = rmsNorm(input, { epsilon: 1e-5, out: what === 'both' ? input : undefined });
        const out = { input, result }[what];
        if (out) map((v) => -2 * v, out, { out });
        return matmul(result, w.transpose());
      };
      const left = t.from([1, 64], (i) => factor * normal.data[i]);
      await checkRecorded(t, what, body, EXPECTED.matmul(left, transposed(t, tensor)));
    }
  },

  async mistakes(t) {
    const { w, file } = draw(t, 'q4_0', 4, 64);
    const make =
      (options, bytes = file) =>
      () =>
        quantized(t.gpu, bytes, { format: 'q4_0', shape: [4, 64], ...options });
    await t.refuses(make({}, file.subarray(1)), ['quantized', '144 bytes', '143']);
    await t.refuses(make({ format: 'q2_k' }), ['format', 'q6_k']);
    await t.refuses(make({ shape: [64, 4] }), ['blocks of 32', '[out, in]']);
    await t.refuses(make({ shape: [256] }), ['[out, in]']);
    await t.refuses(make({}, [1, 2]), ['ArrayBuffer']);
    const [x, rows] = [t.upload(t.random([1, 64])), t.upload(t.list([0], i32))];
    await t.refuses(() => matmul(x, w), ['q4_0 [4, 64]', 'w.transpose()']);
    await t.refuses(() => matmul(t.upload(t.random([1, 32])), w.transpose()), ['rows of 64']);
    await t.refuses(() => take(w.transpose(), rows), ['take', 'dequantize']);
    await t.refuses(() => matmul(w, x), ['matmul', 'w.transpose()']);
    await t.refuses(() => dequantize(x), ['dequantize', 'quantized()']);
    w.dispose();
    await t.refuses(() => take(w, rows), ['disposed'], 'disposed');
  },
};
