// Spread and rank.
import { f32, f64, i32 } from 'gridloom';
import { isFloat } from '../../conformance/scalars.mjs';
import { alongAxis } from '../reference/answers.mjs';
import { lengthOf } from '../reference/shapes.mjs';
import { Tensor } from '../tensor.mjs';
import { byLane, inDoubles, typed, withLanes } from './shared.mjs';

const lineOf = (length, element) => Float64Array.from({ length }, (_, j) => element(j));

export const variance = byLane((x, { ddof = 0, type, ...options } = {}) => {
  const answer = alongAxis(inDoubles(x), options, (length, element) => {
    const line = lineOf(length, (j) => element(j) - element(0));
    const centre = line.reduce((a, b) => a + b, 0) / length;
    const value = line.reduce((a, b) => a + (b - centre) ** 2, 0) / Math.max(length - ddof, 0);
    return [value, value];
  });
  return typed(type ?? withLanes(x.type.scalar === 'f64' ? f64 : f32, x.type), answer);
});

export function quantile(x, q, options) {
  const shares = [q].flat();
  const lines = alongAxis(inDoubles(x), options, (...line) => lineOf(...line).sort());
  const sorted = Array.from({ length: lengthOf(lines.shape) }, (_, i) => lines.at(i));
  const at = (i) => {
    const line = sorted[i % sorted.length];
    if (Number.isNaN(line.at(-1))) return [NaN];
    const place = shares[Math.floor(i / sorted.length)] * (line.length - 1);
    const [low, high, part] = [line[Math.floor(place)], line[Math.ceil(place)], place % 1];
    const size = Math.abs(low) * (1 - part) + Math.abs(high) * part;
    return low === high ? [low, Math.abs(low)] : [low * (1 - part) + high * part, size];
  };
  const shape = Array.isArray(q) ? [q.length, ...lines.shape] : lines.shape;
  return { type: isFloat(x.type) ? x.type : f32, shape, cost: 1, at };
}

/** NaN comes last, and the two zeros are equal. */
const isBefore = (a, b) => a < b || (Number.isNaN(b) && !Number.isNaN(a));

export function searchsorted(sorted, values, { side } = {}) {
  const isRounded = isFloat(sorted.type) && sorted.type !== f64;
  const { shape, data } =
    values instanceof Tensor
      ? values
      : { shape: [], data: [isRounded ? Math.fround(values) : values] };
  const at = (i) => {
    const isPassed = (key) => (side === 'right' ? !isBefore(data[i], key) : isBefore(key, data[i]));
    const place = sorted.data.findIndex((key) => !isPassed(key));
    return [place < 0 ? sorted.data.length : place];
  };
  return { type: i32, shape, cost: sorted.data.length, at };
}
