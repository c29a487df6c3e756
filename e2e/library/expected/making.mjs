// Arrays that are made on the device. The first argument is the Gpu.
import { bool, f32, i32, i64 } from 'gridloom';
import { isFloat, isLong } from '../../conformance/scalars.mjs';
import { g, laneOf, placeOf, stored, wrapped } from './shared.mjs';

const TYPES = { number: f32, boolean: bool, bigint: i64 };

export function full(_, shape, value, { type = TYPES[typeof value] } = {}) {
  return { type, shape: [shape].flat(), cost: 1, at: (i) => [laneOf(type, value, i % type.lanes)] };
}

/** A float may be off by its one rounding, and by what a double loses of the ends. */
function ramp(type, start, step, count) {
  const ends = Math.abs(start) + Math.abs(step * count);
  const at = (i) => {
    if (isFloat(type))
      return [start + i * step, Math.abs(start + i * step) + ends * (isLong(type) ? 1 : 2 ** -26)];
    return [wrapped(type, BigInt(start) + BigInt(i) * BigInt(step))];
  };
  return { type, shape: [count], cost: 1, at };
}

export function arange(_, first, second, { step = 1, type } = {}) {
  const [start, stop] = second === undefined ? [0, first] : [first, second];
  const natural = [start, stop, step].every(Number.isInteger) ? i32 : f32;
  return ramp(type ?? natural, start, step, Math.max(Math.ceil((stop - start) / step), 0));
}

export function linspace(_, start, stop, count, { type = f32 } = {}) {
  const inner = ramp(type, start, (stop - start) / (count - 1), count);
  const at = (i) => (i > 0 && i < count - 1 ? inner.at(i) : [laneOf(type, i ? stop : start)]);
  return { ...inner, at };
}

export function eye(_, n, { type = f32 } = {}) {
  return {
    type,
    shape: [n, n],
    cost: 1,
    at: (i) => [laneOf(type, Number(i % n === Math.floor(i / n)))],
  };
}

/** The type is `i32`, unless the case or the options name another. */
export function fromFunction(_, sizes, f, { type = this.type ?? i32 } = {}) {
  const shape = [sizes].flat();
  return stored(type, shape, 8, (i) => f(...placeOf(shape, i), g), wrapped);
}
