import { held, narrowed } from '../blocks/held.js';
import { keysOfValue, precedes } from '../blocks/order.js';
import { add, lanesOf, teamOf, teamTotal, zeroOf } from '../blocks/teams.js';

// Each team reduces a chunk to a state, in any order, with `loads` loads in flight. A reducer says
// how to `combine` two states, and may say how to `lift` an element and its place to one and how to
// `finish` the last. Without an `identity`, combining a state with itself must change nothing.
export function reduce(args, g) {
  const { x, y, count, state, lanes, loads, isFirst, isLast } = args;
  const team = teamOf(args, g);
  const { along, begin, end } = team;
  const {
    combine,
    identity = null,
    lift = (value) => state(value),
    finish = (total) => total,
  } = args.reducer({ ...args, team }, g);
  const stateAt = (place) => {
    const loaded = x[team.indexOf(place)];
    if (!isFirst) return loaded;
    return lanesOf(loaded, lanes, g)
      .map((value, lane) => lift(value, place * lanes + lane))
      .reduce((a, b, lane) => (place * lanes + lane < count ? combine(a, b) : a));
  };

  let running = identity === null ? stateAt(begin) : identity;
  for (let first = begin + team.rank; first < end; first += loads * along) {
    g.unroll(loads, (i) => stateAt(first + i * along)).forEach((next, i) => {
      running = first + i * along < end ? combine(running, next) : running;
    });
  }
  const total = teamTotal(state, running, combine, team, g);
  if (team.isLive && team.rank === 0)
    y[team.chunkIndex] = isLast ? narrowed(args, held(args, finish(total), g), g) : total;
}

export function summing({ state }) {
  return { identity: state(0), combine: add };
}

export function multiplying({ state }) {
  return { identity: state(1), combine: (a, b) => a * b };
}

// In 64 bits. A product that is far too large for a word stays so, until a factor is 0.
export function multiplyingWords({ state }, g) {
  const times = (a, b) => (Math.abs(g.f32(a) * g.f32(b)) > 2 ** 40 ? 1n << 40n : a * b);
  const isVector = state !== g.i64;
  return {
    identity: state(1),
    combine: (a, b) => (isVector ? a.map((lane, i) => times(lane, b[i])) : times(a, b)),
  };
}

export function averaging({ state, count, isDouble }, g) {
  return {
    identity: state(0),
    combine: add,
    finish: (sum) => ((isDouble ? sum : g.f32(sum)) * (count === 0 ? NaN : 1)) / Math.max(count, 1),
  };
}

// A state is vec(count, mean, variance), and two join by Chan's formula. Values are measured from
// the first of their line, so that a large mean costs no digits.
export function varying({ x, team, state, count, divisor, lanes, isFirst, element }, g) {
  const type = g.typeOf(divisor);
  const distance = (value, pivot) => {
    if (g.typeOf(value) === g.bool) return +value - +pivot;
    if (g.typeOf(value) === g.f64 || (g.typeOf(value) === g.f32 && type === g.f64))
      return type(value) - type(pivot);
    // The fence stops a device from subtracting the pivot later.
    if (g.typeOf(value) === g.f32) return Math.fround(value - pivot);
    const isLong = g.typeOf(value) === g.i64 || g.typeOf(value) === g.u64;
    const size = (difference) => type(g.bitcast(isLong ? g.u64 : g.u32, difference));
    return value < pivot ? -size(pivot - value) : size(value - pivot);
  };
  let first = zeroOf(element, g);
  if (isFirst && count > 0) first = x[team.indexOf(0)];
  const pivot = lanes === 1 ? first : first[0];
  return {
    identity: state(0),
    lift: (value) => state(1, distance(value, pivot), 0),
    combine: (a, b) => {
      const sum = a.x + b.x;
      const unit = 1 / Math.max(sum, 1);
      const [p, q, gap] = [a.x * unit, b.x * unit, b.y - a.y];
      const within = a.z + (a.z === Infinity ? 0 : (b.z - a.z) * q);
      return state(sum, a.y + gap * q, within + gap * p * (gap * q));
    },
    finish: ({ y, z }) => {
      if (g.isInf(y) || g.isNaN(y)) return type(NaN);
      if (count === 0 || divisor === 0) return type(count > 0 && z > 0 ? Infinity : NaN);
      return z * (count / divisor);
    },
  };
}

export function least() {
  return { combine: (a, b) => Math.min(a, b) };
}

export function greatest() {
  return { combine: (a, b) => Math.max(a, b) };
}

// A state is the words of a key, and then a place. The first NaN wins, and the two zeros tie.
function bestPlace(flip, g) {
  const keysOf = (value) => {
    const isFloat = g.typeOf(value) === g.f32 || g.typeOf(value) === g.f64;
    return keysOfValue(value, g).map((key) => (isFloat && g.isNaN(value) ? 0 : key ^ flip) >>> 0);
  };
  return {
    lift: (value, place) => g.vec(...keysOf(value), place >>> 0),
    combine: (a, b) => (precedes(a, b) ? a : b),
    finish: (best) => best[best.length - 1] | 0,
  };
}

export function leastPlace(_, g) {
  return bestPlace(0, g);
}

export function greatestPlace(_, g) {
  return bestPlace(-1, g);
}

// The element-wise parts of the derivatives of reductions.

export function oneIfTied(x, other, g) {
  return x === other || (g.isNaN(x) && g.isNaN(other)) ? 1 : 0;
}

// The elements that tie for the least or the greatest share its gradient.
export function gradientOfBest(gradient, x, best, ties, g) {
  return oneIfTied(x, best, g) === 1 ? gradient / ties : 0;
}

export function oneForZero(x) {
  return x === 0 ? 1 : x;
}

// The product of all the other factors, given that of those that are not 0.
export function gradientOfFactor(gradient, x, product, zeros) {
  return zeros === (x === 0 ? 1 : 0) ? gradient * (product / oneForZero(x)) : 0;
}

// The fence stops a device from subtracting the mean later.
export function deviationFrom(x, mean, g) {
  return g.typeOf(x) === g.f64 ? x - mean : Math.fround(x - mean);
}

export function gradientOfDeviation(gradient, x, mean, rest, factor, g) {
  return gradient * factor * (deviationFrom(x, mean, g) - rest);
}
