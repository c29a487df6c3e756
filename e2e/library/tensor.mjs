// Arrays on the host, and the ways to put one on a device.
import { struct, u8, u32 } from 'gridloom';
import { bitsIn, isFloat, isLong, wrap } from '../conformance/scalars.mjs';
import { isSame } from './reference/compare.mjs';
import { inverse, lengthOf, pick, stridesOf, walker } from './reference/shapes.mjs';

const DATA = {
  ...{ f64: Float64Array },
  ...{ f32: Float32Array, f16: Float32Array, bf16: Float32Array, bool: Uint8Array },
  ...{ i8: Int8Array, u8: Uint8Array, i16: Int16Array, u16: Uint16Array, struct: Array },
  ...{ i32: Int32Array, u32: Uint32Array, i64: BigInt64Array, u64: BigUint64Array },
};
/** Random floats are multiples of one over this, so that their type holds them exactly. */
const STEPS = { f64: 2 ** 31, f32: 2 ** 23, f16: 2 ** 11, bf16: 2 ** 8 };

/** `data` is what reading such an array gives: structs, or the lanes side by side. */
export class Tensor {
  constructor(type, shape, data) {
    Object.assign(this, { type, shape, data });
  }

  /** `valueAt(i)` gives each entry of `data`. */
  static from(type, shape, valueAt) {
    const data = new DATA[type.scalar](lengthOf(shape) * type.lanes);
    const isHalf = isFloat(type) && bitsIn(type) === 16;
    for (let i = 0; i < data.length; i++) data[i] = isHalf ? wrap(type, valueAt(i)) : valueAt(i);
    return new Tensor(type, shape, data);
  }

  /** Floats in [-1, 1), or integers from the whole range of the type. */
  static random(type, shape, random) {
    const data = new DATA[type.scalar](lengthOf(shape) * type.lanes);
    const draw = drawerOf(type, random);
    for (let i = 0; i < data.length; i++) data[i] = draw();
    return new Tensor(type, shape, data);
  }

  toJSON() {
    return `${this.type} [${this.shape}]`;
  }
}

function drawerOf(type, random) {
  const steps = STEPS[type.scalar];
  const word = () => random() * 2 ** 32;
  if (steps) return () => Math.floor((2 * random() - 1) * steps) / steps;
  if (isLong(type)) return () => (BigInt(word()) << 32n) | BigInt(word());
  if (type.scalar === 'bool') return () => word() & 1;
  if (!type.fields) return () => word() % 2 ** bitsIn(type);
  const fields = Object.entries(type.fields).map(([name, of]) => [name, of, drawerOf(of, random)]);
  return () => Object.fromEntries(fields.map(([name, of, draw]) => [name, wrap(of, draw())]));
}

/** A value that spoils any result that it gets into, or is at least likely to. */
function poisonOf(type) {
  if (type.fields)
    return Object.fromEntries(
      Object.entries(type.fields).map(([name, of]) => [name, poisonOf(of)]),
    );
  return isFloat(type) ? NaN : wrap(type, 77);
}

const shifted = (by) => (shape) => ({
  whole: [lengthOf(shape) + by + 5],
  cut: (array) => array.slice(by, -5).reshape(shape),
  indexOf: (i) => i + by,
});

const permuted = (axesOf) => (shape) => {
  const axes = axesOf([...shape.keys()]);
  const whole = pick(shape, inverse(axes));
  const indexOf = walker(shape, pick(stridesOf(whole), axes));
  return { whole, cut: (array) => array.transpose(axes), indexOf };
};

function gapped(shape) {
  if (!shape.length) return shifted(1)(shape);
  const whole = shape.with(-1, shape.at(-1) + 3);
  const walk = walker(shape, stridesOf(whole));
  return { whole, cut: (a) => a.transpose().slice(1, -2).transpose(), indexOf: (i) => walk(i) + 1 };
}

/** Every other element of every other row. */
function stepped(shape) {
  const axes = [...shape.keys()].slice(-2);
  const whole = shape.map((size, axis) => (axes.includes(axis) ? 2 * size + 1 : size));
  const strides = stridesOf(whole);
  const first = pick(strides, axes).reduce((a, b) => a + b, 0);
  const walk = walker(
    shape,
    strides.map((stride, axis) => (axes.includes(axis) ? 2 * stride : stride)),
  );
  const cut = (array) => axes.reduce((x, axis) => x.slice(1, undefined, { axis, step: 2 }), array);
  return { whole, cut, indexOf: (i) => first + walk(i) };
}

function flipped(shape) {
  const { whole, cut, indexOf } = shifted(4)(shape);
  const last = lengthOf(shape) - 1;
  return { whole, cut: (array) => cut(array).flip(), indexOf: (i) => indexOf(last - i) };
}

/** The fields of structs whose `own` is the view. A first one may fill most of an aligned word. */
const FIELDS = {
  field: (own) => ({ before: u8, own, after: u32 }),
  leading: (own) => ({ own, before: u8, after: u8 }),
};

function placeAsField(gpu, { type, shape, data }, fieldsOf) {
  const { lanes } = type;
  const values = type.scalar === 'bool' && data ? Array.from(data, Boolean) : data;
  const laneAt = (i) => (values ? values[i] : poisonOf(type));
  const elementAt = (i) =>
    lanes === 1 ? laneAt(i) : Array.from({ length: lanes }, (_, lane) => laneAt(i * lanes + lane));
  const cells = Array.from({ length: lengthOf(shape) }, (_, i) => ({
    before: 77,
    own: elementAt(i),
    after: 77,
  }));
  const frame = gpu.array(cells, { type: struct(fieldsOf(type)), shape });
  const isFrameIntact = async () =>
    (await frame.read()).every(({ before, after }) => before === 77 && after === 77);
  return { array: frame.field('own'), frame, isFrameIntact };
}

/** Each gives the shape of a `whole` array, how to `cut` the view from it, and where elements lie. */
const CUTS = {
  shifted: shifted(1),
  aligned: shifted(4),
  reversed: permuted((axes) => axes.toReversed()),
  swapped: permuted((axes) => [...axes.slice(0, -2), ...axes.slice(-2).toReversed()]),
  gapped,
  stepped,
  flipped,
};

export const VIEWS = [...Object.keys(CUTS), ...Object.keys(FIELDS)];

/**
 * Uploads a tensor, or poison if it has no data, as a plain array or as one of `VIEWS` with poison
 * around it. `isFrameIntact()` tells whether that is still there.
 */
export function place(gpu, { type, shape, data }, view) {
  if (data && !view) return { array: gpu.array(data, { type, shape }) };
  if (FIELDS[view]) return placeAsField(gpu, { type, shape, data }, FIELDS[view]);
  const plain = { whole: shape, cut: (array) => array, indexOf: (i) => i };
  const { whole, cut, indexOf } = CUTS[view]?.(shape) ?? plain;
  const { lanes } = type;
  const stored = new DATA[type.scalar](lengthOf(whole) * lanes).fill(poisonOf(type));
  const isInside = new Uint8Array(stored.length);
  for (let i = 0, count = lengthOf(shape) * lanes; i < count; i++) {
    const at = indexOf(Math.floor(i / lanes)) * lanes + (i % lanes);
    isInside[at] = 1;
    if (data) stored[at] = data[i];
  }
  const frame = gpu.array(stored, { type, shape: whole });
  const isFrameIntact = async () =>
    (await frame.read()).every((value, i) => isInside[i] || isSame(value, stored[i]));
  return { array: cut(frame), frame, isFrameIntact };
}
