// The maths of shaders: vectors, small matrices, images and random numbers. `Grid_get` is a method of
// arrays, and `g._refuse` names a message in builtins.cpp.

export function fract(x) {
  return x - Math.floor(x);
}

export function mix(a, b, t) {
  return a * (1 - t) + b * t;
}

export function step(edge, x) {
  return x >= edge ? 1 : 0;
}

export function smoothstep(low, high, x) {
  const t = g.clamp((x - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}

export function distance(a, b) {
  return g.magnitude(a - b);
}

export function cross(a, b) {
  if (a.length !== 3 || b.length !== 3) g._refuse(4);
  return a.yzx * b.zxy - a.zxy * b.yzx;
}

export function reflect(incident, normal) {
  return incident - 2 * g.dot(normal, incident) * normal;
}

export function refract(incident, normal, eta) {
  const cosine = g.dot(normal, incident);
  const k = 1 - eta * eta * (1 - cosine * cosine);
  const bent = eta * incident - (eta * cosine + Math.sqrt(Math.max(k, 0))) * normal;
  return bent.map((lane) => (k < 0 ? 0 : lane));
}

// Matrices

function isMat(value) {
  return value[0]?.length !== undefined;
}

export function matProduct(a, b) {
  if (!isMat(b)) return g.vec(...[...a].map((row) => g.dot(row, b)));
  if (isMat(a)) return g.mat(...[...a].map((row) => row * b));
  return [...b].map((row, i) => a[i] * row).reduce((sum, row) => sum + row);
}

export function outer(a, b) {
  return g.mat(...[...a].map((lane) => lane * b));
}

export function transpose(m) {
  if (!isMat(m)) g._refuse(5);
  return g.mat(...g.unroll(m[0].length, (j) => g.vec(...[...m].map((row) => row[j]))));
}

function entriesOf(m) {
  if (!isMat(m) || m.length !== m[0].length) g._refuse(5);
  return [...m].map((row) => [...row]);
}

function without(items, gone) {
  return g.unroll(items.length - 1, (i) => items[i < gone ? i : i + 1]);
}

// The smaller determinants that these have in common are computed once, like any equal values.
function cofactor(rows, i, j) {
  const minor = expand(without(rows, i).map((row) => without(row, j)));
  return (i + j) % 2 === 0 ? minor : -minor;
}

function expand(rows) {
  if (rows.length === 1) return rows[0][0];
  return rows[0].map((entry, j) => entry * cofactor(rows, 0, j)).reduce((sum, term) => sum + term);
}

export function determinant(m) {
  return expand(entriesOf(m));
}

function adjugate(rows) {
  return g.mat(...rows.map((_, i) => rows.map((_, j) => cofactor(rows, j, i))));
}

// Where the determinant is near the ends of an f32, each row is first scaled to a size of 1.
export function inverse(m) {
  const rows = entriesOf(m);
  const size = Math.abs(g.f32(expand(rows)));
  if (size > 1e-20 && size < 1e20) return adjugate(rows) / expand(rows);
  const sizes = rows.map((row) => Math.max(...row.map(Math.abs)));
  const scaled = rows.map((row, i) => row.map((entry) => entry / sizes[i]));
  return (adjugate(scaled) / expand(scaled)).map((row) => row.div(sizes));
}

// Arrays

export function Grid_get(...indices) {
  return this[g._placeOf(this, ...indices)];
}

export function Grid_set(...given) {
  const indices = g.unroll(given.length - 1, (i) => given[i]);
  this[g._placeOf(this, ...indices)] = given[indices.length];
}

// The two texels around a coordinate, and the weight of the second.
function texelsAround(coordinate, size, edge) {
  let t = g.f32(coordinate);
  if (edge === 'repeat') t = fract(t);
  if (edge === 'mirror') t = Math.abs(t - 2 * Math.floor(t * 0.5 + 0.5));
  const isClamped = edge === 'clamp' || edge === 'mirror';
  if (!isClamped && edge !== 'repeat' && edge !== 'zero') g._refuse(6);
  const last = (size - 1) | 0;
  const at = g.clamp(t * g.f32(size) - 0.5, isClamped ? 0 : -1, g.f32(isClamped ? last : size));
  const first = g.i32(Math.floor(at));
  const second = (first + 1) | 0;
  const weight = at - g.f32(first);
  if (edge === 'repeat') return [first < 0 ? last : first, second > last ? 0 : second, weight];
  return [first, isClamped ? Math.min(second, last) : second, weight];
}

export function sample(image, u, v, { edge = 'clamp', ...others } = {}) {
  if (Object.keys(others).length > 0) g._refuse(6);
  const [left, right, across] = texelsAround(u, image.shape[1], edge);
  const [top, bottom, down] = texelsAround(v, image.shape[0], edge);
  const row = (i) => mix(image.get(i, left), image.get(i, right), across);
  return mix(row(top), row(bottom), down);
}

// Gradients

function mapNumbers(value, change) {
  if (typeof value !== 'object' || value === null) return change(value);
  if (value.length !== undefined) return value.map((item) => mapNumbers(item, change));
  const copy = {};
  for (const key of Object.keys(value)) copy[key] = mapNumbers(value[key], change);
  return copy;
}

export function grad(f) {
  return (first, ...rest) => {
    const varied = mapNumbers(first, g._vary);
    // The function may change what it is given.
    const result = f(
      mapNumbers(varied, (number) => number),
      ...rest,
    );
    return mapNumbers(varied, (number) => g._slope(result, number));
  };
}

// Random numbers

// The last step of Appleby's MurmurHash3, in which each bit changes all others.
function scramble(word) {
  const a = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const b = Math.imul(a ^ (a >>> 13), 0xc2b2ae35);
  return b ^ (b >>> 16);
}

// Draw number `count` of a thread's stream, which has 64 bits of its own.
export function draw(low, high, count) {
  const start = scramble(scramble(g.id ^ low) + high);
  const mask = scramble(scramble(g.id + high) ^ low);
  const word = scramble(scramble(start + Math.imul(count, 0x9e3779b9)) ^ mask);
  return g.f32(word >>> 8) * 2 ** -24;
}
