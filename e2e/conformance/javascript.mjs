// Runs a kernel's body as the JavaScript that it is, one thread after another.

export const STORAGE = { f32: Float32Array, i32: Int32Array, u32: Uint32Array };

function vector(lanes) {
  const zip = (f) => (other) => vector(lanes.map((lane, i) => f(lane, other?.[i] ?? other)));
  const [x, y, z, w] = lanes;
  return Object.assign([...lanes], {
    ...{ x, y, z, w },
    add: zip((a, b) => a + b),
    sub: zip((a, b) => a - b),
    mul: zip((a, b) => a * b),
    div: zip((a, b) => a / b),
    rem: zip((a, b) => a % b),
    min: zip(Math.min),
    max: zip(Math.max),
    neg: zip((a) => -a),
    abs: zip(Math.abs),
  });
}

const saturate = (low, high) => (v) => Math.min(Math.max(Math.trunc(v) || 0, low), high);
const CONVERT = {
  bool: Boolean,
  f32: Math.fround,
  i32: saturate(-(2 ** 31), 2 ** 31 - 1),
  u32: saturate(0, 2 ** 32 - 1),
};

/** A type as a kernel sees it, which also converts. */
function typeOf({ scalar, lanes = 1 }) {
  const convert = (...values) => {
    const given = values.flat().map(CONVERT[scalar]);
    if (given.length > 1) return vector(given);
    return lanes > 1 ? vector(Array(lanes).fill(given[0])) : given[0];
  };
  return Object.assign(convert, { scalar, lanes });
}

/** Out of range, a read gives 0 and a write is dropped. */
function arrayOver(data, lanes, shape) {
  const length = data.length / lanes;
  const read = (i) => {
    const lane = (k) => data[i * lanes + k] ?? 0;
    return lanes === 1 ? lane(0) : vector(Array.from({ length: lanes }, (_, k) => lane(k)));
  };
  const members = {
    length,
    shape: shape ?? [length],
    *[Symbol.iterator]() {
      for (let i = 0; i < length; i++) yield read(i);
    },
  };
  return new Proxy(members, {
    get: (_, key) => members[key] ?? read(Number(key)),
    set(_, key, value) {
      for (let k = 0; k < lanes; k++) data[Number(key) * lanes + k] = value[k] ?? value;
      return true;
    },
  });
}

const INTRINSICS = {
  ...Object.fromEntries(Object.keys(CONVERT).map((scalar) => [scalar, typeOf({ scalar })])),
  vec: (...parts) =>
    parts[0].scalar ? typeOf({ scalar: parts[0].scalar, lanes: parts[1] }) : vector(parts.flat()),
  array: ({ scalar, lanes }, length) => arrayOver(new STORAGE[scalar](length * lanes), lanes),
  unroll: (length, body) => Array.from({ length }, (_, i) => body(i)),
  bitcast: ({ scalar }, v) =>
    new STORAGE[scalar]((scalar === 'f32' ? Uint32Array : Float32Array).of(v).buffer)[0],
  dot: (a, b) => a.reduce((total, lane, i) => total + lane * b[i], 0),
  clamp: (v, low, high) => Math.min(Math.max(v, low), high),
  fma: (a, b, c) => a * b + c,
  rsqrt: (v) => 1 / Math.sqrt(v),
  isNaN: Number.isNaN,
  isInf: (v) => Math.abs(v) === Infinity,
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

/** Changes `arrays`, which holds a typed array for each array of the signature. */
export function runAsJavaScript(testCase, arrays) {
  const { signature, args, shapes, size, options, body, reference = body } = testCase;
  const inside = {};
  for (const [name, entry] of Object.entries(signature)) {
    if (name in arrays) inside[name] = arrayOver(arrays[name], entry.type.lanes, shapes?.[name]);
    else if (name in args) inside[name] = entry.lanes > 1 ? vector(args[name]) : args[name];
    else inside[name] = entry.role === 'constant' ? typeOf(entry.type) : entry;
  }
  const launch = size ?? { threads: inside.y.length };
  forEachThread(launch, options?.workgroup ?? 256, (g) => reference(inside, g));
}
