// Makes cases of a function of numbers, so that the device and the constant folder both get it.
import { f32, i32, input, output } from 'gridloom';

export const MIN = -(2 ** 31);
export const MAX = 2 ** 31 - 1;
export const INTS = [0, 1, -1, 2, 3, -7, 10, 31, 32, 33, 65536, 16777217, MAX, MIN];
export const UINTS = [0, 1, 3, 10, 32, 65536, 16777217, MAX, 2 ** 31, 4294967295];

export const range = (length, f = (i) => i) => Array.from({ length }, (_, i) => f(i));

/** Every pair of an item of `left` and one of `right`. */
export const pairs = (left, right = left) => left.flatMap((a) => right.map((b) => [a, b]));

/**
 * `f(a, b, g)` takes each row, a number or a pair, of the types `from` and stores a `to`.
 * `formula` stands in for it as JavaScript. `sweep` has more rows, which are only passed as data.
 */
export function pointwise(from, to, rows, f, { formula = f, sweep = [], ...rest } = {}) {
  const [first, second = first] = [from].flat();
  const exact = (value, type) => (type === f32 ? Math.fround(value) : value);
  const all = [...rows, ...sweep].map((row) => {
    const [a, b = 0] = [row].flat();
    return [exact(a, first), exact(b, second)];
  });
  const variant = (form, signature, args, body) => ({
    ...rest,
    signature: { ...signature, y: output(to), f },
    args,
    body,
    reference: ({ y }, g) => {
      y[g.id] = formula(...all[g.id], g);
    },
    describe: (_, i) => `f(${all[i].map((v) => (Object.is(v, -0) ? '-0' : v))}) of ${form}`,
  });
  return [
    variant(
      'data',
      { a: input(first), b: input(second) },
      { a: all.map(([a]) => a), b: all.map(([, b]) => b), y: all.length },
      ({ a, b, y, f }, g) => {
        y[g.id] = f(a[g.id], b[g.id], g);
      },
    ),
    variant('constants', { rows: all.slice(0, rows.length) }, { y: rows.length }, (args, g) => {
      g.unroll(args.rows.length, (i) => {
        if (g.id === i) args.y[g.id] = args.f(args.rows[i][0], args.rows[i][1], g);
      });
    }),
  ];
}

const SMALL_INTS = pairs([0, 1, 2, 5, 9], [-1, 0, 3]);
const FEW_INTS = SMALL_INTS.filter((_, i) => i % 7 === 0);

/** For code whose subject is not arithmetic: `f` gets small integers, and returns one. */
export const overSmallInts = (f) => pointwise(i32, i32, SMALL_INTS, f);

/** The same with fewer rows as constants, for an `f` that needs doubles: each row is a copy of it. */
export const overFewConstants = (f) => pointwise(i32, i32, FEW_INTS, f, { sweep: SMALL_INTS });
