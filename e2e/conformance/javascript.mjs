// Runs a kernel's body as the JavaScript that it is, one thread after another.
import { SCALARS, saturate, wrap } from './scalars.mjs';
import { FUNCTIONS, matrix, sample, vector } from './vectors.mjs';

const mapFields = (fields, f) =>
  Object.fromEntries(Object.entries(fields).map(([name, type]) => [name, f(type, name)]));

/** The vector or matrix of that type with these numbers. */
function assemble({ rows, columns }, lanes) {
  if (!rows) return vector(lanes);
  return matrix(
    Array.from({ length: rows }, (_, i) => lanes.slice(i * columns, (i + 1) * columns)),
  );
}

/** A copy of `value` as memory of that type holds it. A number fills every lane and field. */
export function stored(type, value) {
  const { fields, lanes } = type;
  if (lanes > 1) {
    const given = Array.isArray(value) ? value.flat() : value;
    return assemble(
      type,
      Array.from({ length: lanes }, (_, k) => wrap(type, given[k] ?? given)),
    );
  }
  if (!fields) return wrap(type, value);
  return new Proxy(
    mapFields(fields, (field, name) => stored(field, value[name] ?? value)),
    { set: (object, name, given) => Reflect.set(object, name, stored(fields[name], given)) },
  );
}

/** A type as a kernel sees it, which also converts. */
function typeOf({ scalar, lanes = 1, fields, rows, columns }) {
  const convert = (...values) => {
    const given = values.flat().map((value) => saturate({ scalar }, value));
    if (given.length > 1) return vector(given);
    return lanes > 1 ? vector(Array(lanes).fill(given[0])) : given[0];
  };
  return Object.assign(convert, { scalar, lanes, fields, rows, columns });
}

/** The data for `length` elements that all hold one number. */
export function filled(type, length, number) {
  if (type.fields) return Array.from({ length }, () => stored(type, number));
  return Array(length * type.lanes).fill(wrap(type, number));
}

/** Out of range, a read gives 0 and a write is dropped. */
function arrayOver(data, type, shape = [data.length / type.lanes]) {
  const { lanes } = type;
  const length = data.length / lanes;
  const has = (i) => i >= 0 && i < length;
  const read = (i) => {
    if (!has(i)) return stored(type, 0);
    return lanes === 1 ? data[i] : assemble(type, data.slice(i * lanes, (i + 1) * lanes));
  };
  const write = (i, value) => {
    if (has(i)) data.splice(i * lanes, lanes, ...[stored(type, value)].flat(2));
  };
  const indexOf = (places) =>
    places.every((place, axis) => place >= 0 && place < shape[axis])
      ? places.reduce((index, place, axis) => index * shape[axis] + place, 0)
      : -1;
  const members = {
    length,
    shape,
    get: (...places) => read(indexOf(places)),
    set: (...rest) => write(indexOf(rest.slice(0, -1)), rest.at(-1)),
    *[Symbol.iterator]() {
      for (let i = 0; i < length; i++) yield read(i);
    },
  };
  return new Proxy(members, {
    get: (_, key) => members[key] ?? read(Number(key)),
    set(_, key, value) {
      write(Number(key), value);
      return true;
    },
  });
}

const INTRINSICS = {
  ...FUNCTIONS,
  sample,
  ...Object.fromEntries(SCALARS.map((type) => [type.scalar, typeOf(type)])),
  vec: (...parts) =>
    parts[0].scalar ? typeOf({ scalar: parts[0].scalar, lanes: parts[1] }) : vector(parts.flat()),
  mat(...parts) {
    const [{ scalar }, rows, columns] = parts;
    return scalar ? typeOf({ scalar, lanes: rows * columns, rows, columns }) : matrix(parts);
  },
  struct: (fields) => typeOf({ scalar: 'struct', fields }),
  array: (type, length) => arrayOver(filled(type, length, 0), type),
  unroll: (length, body) => Array.from({ length }, (_, i) => body(i)),
  bitcast({ scalar }, v) {
    const To = { f32: Float32Array, i32: Int32Array, u32: Uint32Array }[scalar];
    return new To((scalar === 'f32' ? Uint32Array : Float32Array).of(v).buffer)[0];
  },
};

const extent = (sizes) => [sizes, 1, 1].flat().slice(0, 3);
const volume = ([x, y, z]) => x * y * z;

/** Calls `visit` with each thread's `g`. Positions within groups need a stated workgroup. */
function forEachThread({ threads, groups }, workgroup, visit) {
  const size = extent(workgroup);
  const total = groups ? extent(groups).map((n, axis) => n * size[axis]) : extent(threads);
  const counts = total.map((n, axis) => Math.ceil(n / size[axis]));
  const g = { ...INTRINSICS, groupSize: volume(size), groups: volume(counts) };
  [g.groupsX, g.groupsY, g.groupsZ] = counts;
  const linear = ([x, y, z], [width, height]) => x + width * (y + height * z);
  for (let id = 0; id < volume(total); id++) {
    const at = [id, id / total[0], id / total[0] / total[1]].map((n, i) => (n | 0) % total[i]);
    const local = at.map((n, axis) => n % size[axis]);
    const group = at.map((n, axis) => (n / size[axis]) | 0);
    [g.id, g.local, g.group] = [id, linear(local, size), linear(group, counts)];
    [g.x, g.y, g.z] = at;
    [g.localX, g.localY, g.localZ] = local;
    [g.groupX, g.groupY, g.groupZ] = group;
    visit(g);
  }
}

/** Changes `arrays`, which holds the data of each array of the signature. */
export function runAsJavaScript(testCase, arrays) {
  const { signature, args, shapes, size, options, body, reference = body } = testCase;
  const inside = {};
  for (const [name, entry] of Object.entries(signature)) {
    if (name in arrays) inside[name] = arrayOver(arrays[name], entry.type, shapes?.[name]);
    else if (name in args) inside[name] = stored(entry, args[name]);
    else inside[name] = entry.role === 'constant' ? typeOf(entry.type) : entry;
  }
  const launch = size ?? { threads: inside.y.length };
  forEachThread(launch, options?.workgroup ?? 256, (g) => reference(inside, g));
}
