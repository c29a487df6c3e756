// Vectors and small matrices in plain JavaScript, after the definitions of WGSL and GLSL.
import { arithmeticOn, MATH } from './intrinsics.mjs';

/** The methods that it does not replace give plain lists. */
class Immutable extends Array {
  static [Symbol.species] = Array;
}
class Vector extends Immutable {}
class Matrix extends Immutable {}

export const vector = (lanes) => Vector.from(lanes);
export const matrix = (rows) => Matrix.from(rows, vector);
const build = (n, f) => Array.from({ length: n }, (_, i) => f(i));

/** `f` of each lane or entry, where a number stands for all. */
const laneWise =
  (f) =>
  (...operands) => {
    const widest = operands.find((operand) => operand instanceof Immutable);
    if (!widest) return f(...operands);
    return widest.constructor.from(widest, (_, i) =>
      laneWise(f)(
        ...operands.map((operand) => (operand instanceof Immutable ? operand[i] : operand)),
      ),
    );
  };
const allLaneWise = (functions) =>
  Object.fromEntries(Object.entries(functions).map(([name, f]) => [name, laneWise(f)]));

const OPERATORS = allLaneWise({
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  neg: (a) => -a,
});

const dot = (a, b) => [...OPERATORS.mul(a, b)].reduce((total, lane) => total + lane);
const magnitude = (v) => Math.hypot(...[v].flat());
const transpose = (m) => matrix(build(m[0].length, (j) => m.map((row) => row[j])));

function product(a, b) {
  if (a instanceof Matrix && b instanceof Matrix) return matrix(a.map((row) => product(row, b)));
  if (a instanceof Matrix && b instanceof Vector) return vector(a.map((row) => dot(row, b)));
  return b instanceof Matrix ? product(transpose(b), a) : OPERATORS.mul(a, b);
}

function cofactor(m, i, j) {
  const minor = m.filter((_, k) => k !== i).map((row) => row.filter((_, k) => k !== j));
  return (-1) ** (i + j) * determinant(minor);
}

const determinant = (m) =>
  m.length === 0 ? 1 : m[0].reduce((total, entry, j) => total + entry * cofactor(m, 0, j), 0);

/** The functions of `g` that are methods too. */
export const FUNCTIONS = {
  ...allLaneWise({
    ...arithmeticOn(),
    mix: (a, b, t) => a * (1 - t) + b * t,
    step: (edge, x) => (x < edge ? 0 : 1),
    smoothstep(low, high, x) {
      const t = Math.min(Math.max((x - low) / (high - low), 0), 1);
      return t * t * (3 - 2 * t);
    },
    fract: (x) => x - Math.floor(x),
  }),
  ...{ dot, magnitude, transpose, determinant },
  normalize: (v) => v.div(magnitude(v)),
  distance: (a, b) => magnitude(OPERATORS.sub(a, b)),
  cross: (a, b) => vector([a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x]),
  reflect: (i, n) => i.sub(n.mul(2 * dot(n, i))),
  refract(i, n, eta) {
    const k = 1 - eta * eta * (1 - dot(n, i) ** 2);
    return k < 0 ? i.mul(0) : i.mul(eta).sub(n.mul(eta * dot(n, i) + Math.sqrt(k)));
  },
  outer: (a, b) => matrix([...a].map((lane) => b.mul(lane))),
  inverse: (m) =>
    matrix(build(m.length, (i) => build(m.length, (j) => cofactor(m, j, i) / determinant(m)))),
};

const OF_MATH = [...Object.getOwnPropertyNames(Math), 'f16round']
  .filter((name) => typeof MATH[name] === 'function')
  .map((name) => [name, laneWise(MATH[name])]);
const METHODS = { ...Object.fromEntries(OF_MATH), ...FUNCTIONS, ...OPERATORS, mul: product };
for (const [name, f] of Object.entries(METHODS))
  Immutable.prototype[name] = function (...rest) {
    return f(this, ...rest);
  };

for (const name of ['map', 'with'])
  Vector.prototype[name] = function (...rest) {
    return vector(Array.prototype[name].apply(this, rest));
  };

Matrix.prototype.with = function (index, row) {
  return matrix([...this].with(index, row));
};

function defineSwizzles(letters, word = '') {
  for (const letter of word.length < 4 ? letters : []) {
    const places = [...(word + letter)].map((it) => letters.indexOf(it));
    Object.defineProperty(Vector.prototype, word + letter, {
      get() {
        return word ? vector(places.map((i) => this[i])) : this[places[0]];
      },
    });
    defineSwizzles(letters, word + letter);
  }
}
defineSwizzles('xyzw');
defineSwizzles('rgba');

const modulo = (i, n) => ((i % n) + n) % n;
const EDGES = {
  clamp: (i, n) => Math.min(Math.max(i, 0), n - 1),
  repeat: modulo,
  mirror: (i, n) => (modulo(i, 2 * n) < n ? modulo(i, n) : n - 1 - modulo(i, n)),
  zero: (i) => i,
};

/** The four nearest texels, each weighted by how near its centre is. */
export function sample(image, u, v, { edge = 'clamp' } = {}) {
  const [height, width] = image.shape;
  const [x, y] = [u * width - 0.5, v * height - 0.5];
  let total = 0;
  for (const i of [Math.floor(y), Math.floor(y) + 1])
    for (const j of [Math.floor(x), Math.floor(x) + 1]) {
      const texel = image.get(EDGES[edge](i, height), EDGES[edge](j, width));
      const weight = (1 - Math.abs(y - i)) * (1 - Math.abs(x - j));
      total = OPERATORS.add(total, OPERATORS.mul(texel, weight));
    }
  return total;
}
