// JavaScript's own rules, where a compiler would find others simpler.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { f32, i8, i32, i64, inout, kernel, output, u8, u16, u64 } from 'gridloom';
import { overSmallInts as over, pairs, pointwise } from '../pointwise.mjs';

// What is refused is not run as JavaScript, where it may throw.
const refused = (words, ...functions) =>
  functions.map((f) => ({ ...over(f)[0], refused: words, reference() {} }));
const fromText = (source) => new Function(`return ${source}`)();

const saturating = (type, rest, body) => ({
  signature: { y: inout(type) },
  args: { y: [0, 120, 250, 65530] },
  body,
  ...rest,
});

export default {
  'a target is evaluated before its value and its default': [
    (a) => {
      let i = 0;
      const list = [a, a];
      [list[i] = ++i] = [];
      return 10 * list[0] + list[1];
    },
    (a) => {
      let i = 0;
      const list = [a, a];
      ({ k: list[i] = ++i } = {});
      return 10 * list[0] + list[1];
    },
    (a, b) => {
      const [from, to] = [[0], [a, b]];
      [to[from[0]++]] = from;
      return 10 * to[0] + to[1];
    },
  ].flatMap(over),
  'a let cannot be written before its declaration': refused(
    'used before its declaration',
    (a) => {
      b = 2;
      let b;
      return a;
    },
    (a) => {
      const set = () => ([b] = [2]);
      set();
      let b = 1;
      return a + b;
    },
    (a) => {
      switch (a) {
        case 1:
          let b = 3;
        case 2:
          b = 4;
      }
      return a;
    },
  ),
  'a closure may write a let that is declared after it': over((a) => {
    const set = () => (b = a);
    let b = 1;
    set();
    return b;
  }),
  'an empty pattern needs something to take apart': [
    ...refused(
      'Only an object can be taken apart',
      (a) => (({}) => a)(),
      (a) => (({}) => a)(null),
    ),
    ...refused(
      'Only arrays, lists and vectors have elements',
      (a) => (([]) => a)(5),
      (a) => (([,]) => a)({ a }),
    ),
    ...over((a) => (({}, []) => a)(5, [])),
  ],
  'an inherited name is not undefined': refused(
    "There is no '",
    (a) => ({ k: a }).toString === undefined,
    (a) => ({ k: a }).constructor ?? 1,
    (a) => (({ valueOf = 3 }) => valueOf === 3)({ a }),
  ),
  'an own name may be an inherited one': over((a) => ({ valueOf: a }).valueOf ?? 7),

  "a loop with a let is not a transpiler's for...of": [
    ...over((a) => {
      const getters = [() => a, () => a];
      for (let _i = 0; _i < getters.length; _i++) getters[_i] = () => _i;
      return getters[0]();
    }),
    ...over((a) => {
      const getters = [() => a, () => a];
      for (var _i = 0; _i < getters.length; _i++) getters[_i] = () => _i;
      return getters[0]();
    }),
  ],
  "a default does not see the body's variables": over((k) => {
    function pick(get = () => k) {
      var k = 100;
      return get();
    }
    return pick();
  }),
  'a string is its value, however it is spelt': over(
    fromText(String.raw`(a) => ('A' === '\x41') + 2 * ('\u0041' !== "A") + { '\x6b': a }.k`),
  ),
  'a call with a name as its last argument is not dropped': refused(
    "'activate' is not defined",
    (a) => activate(a, 'relu'),
    (a) => {
      activate(a, 'relu');
      return a;
    },
  ),

  'each closure, list and object is a new one': [
    () => {
      const make = () => () => 1;
      const one = make();
      return (make() === make()) + 2 * (one === one) + 4 * (one !== make());
    },
    (a) => {
      const [list, object] = [() => [], () => ({ a })];
      return (list() === list()) + 2 * (object() === object());
    },
    () => {
      const make = () =>
        function self() {
          return self;
        };
      const [one, other] = [make(), make()];
      return (one() === one) + 2 * (one() === other);
    },
  ].flatMap(over),
  'things from the signature keep their identity': ((list, make) => ({
    signature: { a: list, b: list, c: [...list], f: make(), h: make(), y: output(i32) },
    args: { y: 1 },
    body({ a, b, c, f, h, y }, g) {
      y[g.id] = (a === b) + 2 * (a === c) + 4 * (f === h) + 8 * (f === f);
    },
  }))([1], () => () => 1),
  'an object that a path chose is compared with no other': refused(
    'are one object',
    (a) => {
      const [p, q] = [[], []];
      return (a ? p : q) === p;
    },
    (a) => {
      const [p, q] = [{ u: 1 }, { u: 2 }];
      let [now, count] = [p, 0];
      for (let i = 0; i < a; i++) {
        if (now === q) count++;
        now = q;
      }
      return count;
    },
  ),

  'a bool that merges with a number is not taken for one': refused(
    'a bool on some paths',
    (a) => (a > 5 && a) === 0,
    (a, b) => (a > 1 ? true : a) !== b,
    (a, b) => [a > 1, 5][b & 1] === 0,
    (a) => Number.isInteger(a > 5 && a),
    (a) => Number.isFinite(a > 5 && a),
    (a) => {
      let sum = false;
      for (let i = 0; i < a; i++) sum += i;
      return sum === 0;
    },
  ),
  'a bool that merges with a number counts as one where JavaScript converts it': [
    (a) => Number(a > 5 && a) === 0,
    (a) => Math.floor(a > 5 && a) === 0,
    (a) => (a > 5 && a) == 0,
    (a) => (a > 5 && a) === 9,
    (a) => {
      let flag = a > 2;
      return flag++ === 1;
    },
  ].map((f) => over(f)[0]),
  '== does not turn a list into a string': refused(
    '== would turn',
    (a) => [a] == 1,
    (a) => a != { a },
    (a, _, g) => g.array(g.i32, 1) == a,
  ),
  'a BigInt compares with a number by value': [
    ...[i64, u64].flatMap((type) =>
      pointwise(
        [type, f32],
        i32,
        pairs(
          [0n, 1n, 16777217n, 2n ** 63n - 1n],
          [-0.5, 0, 0.5, 2 ** 24, 2 ** 63, -(2 ** 64), Infinity, NaN],
        ),
        (a, b) => (a < b) + 2 * (a <= b) + 4 * (b < a) + 8 * (b <= a),
      ),
    ),
    ...over(() => (16777217n > 16777216.5) + 2 * (-3n < -2.5) + 4 * (2n ** 53n + 1n > 2 ** 53)),
    ...refused('never equals a number', (a) => BigInt(a) == a),
  ],

  'reduce tells no first value from undefined': [
    ...over((a, b) => [a, b].reduce((sum, v) => (sum ?? 10) + v, undefined)),
    ...refused('nothing to reduce', () => [].reduce((sum, v) => sum + v) === undefined),
  ],
  'with takes an index of the list': [
    ...refused(
      'out of range',
      (a) => [a].with(1, 7)[0],
      (a) => [a].with(-2, 7)[0],
    ),
    ...over((a, b) => [a, b].with(a / 8, 7)[0]),
  ],
  'a sum that saturates at 32 bits is not stored in fewer': [
    ...[u8, i8, u16].flatMap((type) =>
      [
        ({ y }, g) => {
          y[g.id] = g.addSat(y[g.id], 10);
        },
        ({ y }, g) => {
          y[g.id] = g.subSat(y[g.id], 10);
        },
      ].map((body) => saturating(type, { refused: 'saturates at 32 bits' }, body)),
    ),
    saturating(u8, {}, ({ y }, g) => {
      y[g.id] = g.u8(y[g.id] + 10);
    }),
  ],
  "a signature's values are those at kernel()": {
    async inspect(gpu) {
      const weights = [1];
      const first = kernel({ weights, y: output(f32) }, ({ weights, y }, g) => {
        y[g.id] = weights[0];
      });
      weights[0] = 2;
      const y = gpu.zeros(f32, 1);
      gpu.run(first, { y });
      const [got] = await y.read();
      y.dispose();
      return got === 1 ? [] : [`It saw ${got}, not 1`];
    },
  },
};
