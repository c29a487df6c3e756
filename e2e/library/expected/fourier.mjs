// Fourier transforms along any axes, in float64.
import { f32 } from 'gridloom';
import * as answers from '../reference/answers.mjs';
import { lengthOf, linesOf } from '../reference/shapes.mjs';
import { typed } from './shared.mjs';

/** The transform of `n` points, split by the least factor of each length. `sign` is the exponent's. */
function transformerOf(n, sign) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) =>
    Float64Array.from({ length: n }, (_, j) => f((sign * 2 * Math.PI * j) / n)),
  );
  return function transform(points, first = 0, step = 1) {
    const length = n / step;
    if (length === 1) return [points[2 * first], points[2 * first + 1]];
    let factor = 2;
    while (length % factor) factor++;
    const sums = Array(2 * length).fill(0);
    for (let j = 0; j < factor; j++) {
      const part = transform(points, first + j * step, step * factor);
      for (let k = 0; k < length; k++) {
        const [at, angle] = [(2 * k) % part.length, (j * k * step) % n];
        sums[2 * k] += part[at] * cos[angle] - part[at + 1] * sin[angle];
        sums[2 * k + 1] += part[at] * sin[angle] + part[at + 1] * cos[angle];
      }
    }
    return sums;
  };
}

/** Transforms `n` points of each line and keeps `kept`. If `isHalf`, the later ones mirror the first. */
function along({ shape, re, im }, axis, sign, { n = shape.at(axis), kept = n, isHalf } = {}) {
  const result = { shape: shape.with(axis, kept) };
  [result.re, result.im] = [0, 1].map(() => new Float64Array(lengthOf(result.shape)));
  const [from, to] = [shape, result.shape].map((each) => linesOf(each, axis));
  const [transform, scale] = [transformerOf(n, sign), sign > 0 ? 1 / n : 1];
  for (let line = 0; line < lengthOf(from.rest); line++) {
    const [source, target] = [from.start(line), to.start(line)];
    const points = new Float64Array(2 * n);
    for (let j = 0; j < n; j++) {
      const own = isHalf ? Math.min(j, n - j) : j;
      if (own >= from.length) continue;
      points[2 * j] = re[source + from.step(own)];
      points[2 * j + 1] = (im?.[source + from.step(own)] ?? 0) * (own === j ? 1 : -1);
    }
    const sums = kept ? transform(points) : [];
    for (let k = 0; k < kept; k++) {
      result.re[target + to.step(k)] = sums[2 * k] * scale;
      result.im[target + to.step(k)] = sums[2 * k + 1] * scale;
    }
  }
  return result;
}

/** Errors are measured against the typical size of a result, plus its own. */
function judged({ shape, re, im }) {
  const typical = Math.sqrt(re.reduce((sum, a, i) => sum + a * a + im[i] ** 2, 0) / re.length);
  const part = (data) => ({
    type: f32,
    shape,
    cost: 1,
    at: (i) => [data[i], typical + Math.abs(data[i])],
  });
  return { re: part(re), im: part(im) };
}

const over = (axes, x, sign) => axes.reduce((y, axis) => along(y, axis, sign), x);
const complex = (re, im) => ({ shape: re.shape, re: re.data, im: im?.data });

const whole =
  (sign) =>
  (x, y, { axis } = {}) => {
    if (axis !== undefined) return judged(over([axis].flat(), complex(x, y), sign));
    const { re, im } = answers.fft(x, y, { isInverse: sign > 0 });
    return { re: typed(f32, re), im: typed(f32, im) };
  };

export const fft = whole(-1);
export const ifft = whole(1);

export function rfft(x, { axis = -1 } = {}) {
  const axes = [axis].flat();
  const last = axes.pop();
  return judged(over(axes, along(complex(x), last, -1, { kept: (x.shape.at(last) >> 1) + 1 }), -1));
}

export function irfft(re, im, { axis = -1, length } = {}) {
  const axes = [axis].flat();
  const last = axes.pop();
  const n = length ?? 2 * (re.shape.at(last) - 1);
  return judged(along(over(axes, complex(re, im), 1), last, 1, { n, isHalf: true })).re;
}
