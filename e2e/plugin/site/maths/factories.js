export function makeNoise(seed) {
  const permutation = Uint8Array.from({ length: 8 }, (_, i) => (i * 5 + seed) % 8);
  return (v) => permutation[wrap(v)];

  function wrap(v) {
    return (v + seed) & 7;
  }
}

export const compose = (f, h) => (v) => f(h(v));

export function makeTools(gain) {
  return {
    amplify(v) {
      return gain * v;
    },
    'damp-down': (v) => v - gain,
  };
}

const BIAS = 7;

export function Counter(start) {
  this.start = start;
}
const methods = Counter.prototype;
methods.after = function (steps) {
  return this.start + steps + BIAS;
};

export const registry = {};
registry.biased = (v) => v + BIAS;
Object.assign(registry, { negated: (v) => BIAS - v });
