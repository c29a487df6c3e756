// What code asks of its values: typeof, keys and strings, all known at compile time.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { checking, rightOrRefused } from '../checks.mjs';

export default {
  'typeof, in and instanceof': checking([
    (a, b) => {
      const kinds = ['number', 'boolean', 'undefined', 'object', 'function', 'string', 'bigint'];
      const values = [a, a / 2, a > b, undefined, null, [a], { a }, () => a, Math.abs, 'a', 1n];
      return [...values, BigInt(a), Math, class {}].map((value) => kinds.indexOf(typeof value));
    },
    (a, b) => {
      const length = (v) => (typeof v === 'number' ? Math.abs(v) : length(v.x) + length(v.y));
      return [length(b), length({ x: a, y: { x: b, y: -1 } })];
    },
    (a) => {
      const p = { u: a, w: undefined };
      return ['u' in p, 'w' in p, 'z' in p, 0 in [a], 1 in [a], 'length' in [a]];
    },
    (a) => [
      [a] instanceof Array,
      { a } instanceof Array,
      a instanceof Array,
      new Float32Array(2) instanceof Float32Array,
      new Float32Array(2) instanceof Int32Array,
      new Float32Array(2) instanceof Array,
      Array.isArray([a]),
      Array.isArray(new Int32Array(1)),
      Array.isArray({ length: 0 }),
      Array.isArray(a),
    ],
    (a, b) => [
      isNaN(a),
      isFinite(a),
      isNaN(a > b),
      isFinite(a > b),
      isNaN(NaN),
      isFinite(-Infinity),
    ],
  ]),
  keys: checking([
    (a, b) => {
      const options = { scale: a };
      const { scale = 2, shift = b } = options;
      return [scale, shift, options.gain ?? 3, options.gain === undefined, options.inner?.x ?? 4];
    },
    (a, b) => {
      const p = { z: a, y: b, x: 3 };
      let total = 0;
      for (const key in p) total = 10 * total + p[key];
      for (const [key, value] of Object.entries(p)) if (key !== 'y') total = 10 * total + value;
      return [total, Object.keys(p).length, ...Object.values(p), Object.keys(p)[0] === 'z'];
    },
    // Whole keys come first, in order.
    (a, b) => Object.values({ z: 1, 10: a, y: 2, 2: b }),
    (a, b) => {
      const target = { u: 1, w: 2 };
      const same = Object.assign(target, { w: a }, null, { z: b, u: 5 });
      same.u++;
      return [...Object.values(target), same === target];
    },
    (a, b) => {
      const p = {};
      p.u = a;
      p['w'] = b;
      for (const axis of ['x', 'y']) p[axis] = p.u++;
      return Object.values(p);
    },
    (a, b) => {
      let total = 0;
      const list = [a, b, 4];
      for (const i in list) total += list[i];
      return [total];
    },
  ]),
  strings: checking([
    (a, b) => {
      const apply = (mode) => {
        switch (mode) {
          case 'sum':
            return a + b;
          case 'difference':
            return a - b;
          default:
            return 99;
        }
      };
      return [apply('sum'), apply(`difference`), apply('s' + 'um'), apply('other'), apply()];
    },
    (a) => [
      '' ? 1 : a,
      'x' ? a : 1,
      'abc'.length,
      'a' === 'a',
      'a' !== 'b',
      '1' === 1,
      ('' ?? 1) ? 1 : 2,
    ],
    (a, b) => {
      const p = { m00: a, m01: b };
      return [0, 1].map((i) => p[`m0${i}`] + p['m0' + i]);
    },
  ]),
  'what is not reached may be any JavaScript': checking([
    (a) => {
      const parse = (v) => {
        if (typeof v === 'string') {
          try {
            return /^#(\d+)}/.exec(v)[1];
          } catch {
            return new Map([[v, `${v}}`]]);
          }
        }
        return v + 1;
      };
      async function* unused() {
        yield await 1;
      }
      return [parse(a)];
    },
  ]),
  'odd corners': rightOrRefused([
    (a) => ['1' + 1 === '11', '3' * a],
    (a) => ['1' == 1, '' == 0, a == '1'],
    () => ['10' < '9', 'a' < 'B'],
    () => ['é😀'.length, '\u00e9' === 'é', '\x41\n' === 'A\u{a}'],
    () => [`${0.1 + 0.2}` === '0.30000000000000004', `${1e21}` === '1e+21', `${-0}` === '0'],
    () => [`${[1, 2]}` === '1,2', `${null}${true}` === 'nulltrue'],
    (a) => [(a > 1 ? 'p' : 'q') === 'p'],
    (a, b) => [{ p: 1, q: b }[a > 1 ? 'p' : 'q']],
    (a) => [{ 0: 5, 1: 6 }[a] ?? 7],
    (a) => [`${a}` === '1'],
    (a) => ['toString' in { a }, 'map' in [a]],
    (a) => [{ a }.hasOwnProperty === undefined, { a }.constructor === undefined],
    (a) => [
      typeof [a].slice === 'function',
      typeof [a].join === 'function',
      [a].size === undefined,
    ],
    (a) => [typeof a.toFixed === 'function', a.length === undefined, a.x === undefined],
    () => [typeof Symbol === 'undefined', typeof Float32Array === 'undefined'],
    () => [typeof Math.sign === 'function', Math.nothing === undefined],
    (a) => [{ a } instanceof Object, [a] instanceof Object, (() => a) instanceof Function],
    (a, b) => [typeof (a > 1 ? a : b > 0) === 'number'],
    (a, b) => [typeof [a, b][a] === 'undefined', a in [a, b]],
    () => [isNaN('x'), isNaN('1'), isNaN(undefined), isNaN(null), isFinite(null), isNaN([])],
    (a, b) => {
      const p = { u: 1 };
      if (a > 1) p.w = b;
      return ['w' in p, Object.keys(p).length];
    },
    (a, b) => {
      const p = a > 1 ? { u: 1 } : { u: 2, w: b };
      return ['w' in p, p.w ?? 9];
    },
    (a, b) => Object.values(a > 1 ? { u: 1, w: b } : { w: 2, u: 3 }),
    (a) => {
      const p = { u: a, w: 2 };
      delete p.u;
      return ['u' in p];
    },
    (a) => {
      let last;
      for (const i in [a, a]) last = i;
      return [last === 1, last === '1', last + 1 === 2];
    },
    (a) => [{ __proto__: { u: a } }.u ?? 99],
    (a) => [{ valueOf: () => a } + 1],
  ]),
};
