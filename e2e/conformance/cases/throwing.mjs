// A throw that is reached rejects the read, and one that is not costs the answer nothing.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { atRunTime, checking, throwing } from '../checks.mjs';

export default {
  'not reached': checking([
    (a, b) => {
      const root = (v) => {
        if (typeof v !== 'number') throw new TypeError(`Expected a number, got ${typeof v}`);
        if (v < 0) throw new RangeError('It is negative: ' + v);
        return v + 1;
      };
      return [root(a), b < 0 ? 0 : root(b)];
    },
    // A path that throws gives no value to merge.
    (a, b) => {
      const pick = (k) => {
        switch (k) {
          case 0:
            return [a, 1];
          case 1:
            return [2, b];
          default:
            throw new Error('No such case');
        }
      };
      let sign;
      if (b < 5) sign = -1;
      else throw 'too large';
      return [...pick(a & 1), sign];
    },
    (a) => {
      const search = () => {
        for (let i = 0; i < 20; i++) if (i * i >= a) return i;
        throw new Error('It did not converge');
      };
      return [search()];
    },
  ]),
  reached: [
    throwing('It is "negative"', (a, b) => {
      if (a > 100) throw new Error('It is large');
      if (b < 0) throw new RangeError('It is "negative"');
      return [a];
    }),
    // Nothing uses the result.
    throwing('plain text', (a) => {
      [1, 2].forEach((v) => {
        for (let i = 0; i < a; i++) if (i * v === 16) throw 'plain text';
      });
      return [];
    }),
    // No thread gets to a store.
    throwing('A list is needed', (a) => {
      if (!Array.isArray(a)) throw new TypeError('A list is needed');
      return a;
    }),
    throwing('index', (a) => [1, 2, 3].with(a, 7)),
    // Only the throw ends this loop.
    throwing('No root of ', (a) => {
      for (let i = 0; ; i++) {
        if (i * i === a) return [i];
        if (i > a) throw Error(`No root of ${a}`);
      }
    }),
  ],
  'a later launch is not rejected': [
    throwing('first', (a) => {
      if (a === 9) throw new Error('first');
      return [a];
    }),
    atRunTime([(a) => [a]]),
  ],
};
