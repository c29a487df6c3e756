// Makes one kernel of several small functions, since software drivers are slow to compile each.
import { f32, i32, input, output } from 'gridloom';
import { pairs } from './pointwise.mjs';

const ROWS = pairs([0, 1, 2, 5, 9], [-1, 0, 3]);
/** How many numbers a check may give. */
const SLOTS = 24;

function caseOf(checks, rows, signature, args, body, rest) {
  const describe = (_, i) => {
    const [row, k] = [Math.floor(i / SLOTS) % rows.length, Math.floor(i / SLOTS / rows.length)];
    return `item ${i % SLOTS} at (${rows[row]}) of ${checks[k]}`;
  };
  return {
    signature: { ...signature, checks, slots: SLOTS, y: output(f32) },
    args: { ...args, y: checks.length * rows.length * SLOTS },
    size: { threads: rows.length },
    ...{ body, describe, ...rest },
  };
}

/** Each check takes `(a, b, g)`, with small integers from arrays, and gives a list of numbers. */
export const atRunTime = (checks, rest) =>
  caseOf(
    checks,
    ROWS,
    { a: input(i32), b: input(i32) },
    { a: ROWS.map(([a]) => a), b: ROWS.map(([, b]) => b) },
    ({ a, b, checks, slots, y }, g) => {
      checks.forEach((check, k) => {
        const results = check(a[g.id], b[g.id], g);
        g.unroll(results.length, (i) => {
          y[(k * a.length + g.id) * slots + i] = results[i];
        });
      });
    },
    rest,
  );

/** The same with constants, which the compiler works out itself. */
export function atCompileTime(checks, rest) {
  const rows = ROWS.filter((_, i) => i % 7 === 0);
  const body = ({ rows, checks, slots, y }, g) => {
    if (g.id > 0) return;
    checks.forEach((check, k) => {
      rows.forEach(([a, b], row) => {
        const results = check(a, b, g);
        g.unroll(results.length, (i) => {
          y[(k * rows.length + row) * slots + i] = results[i];
        });
      });
    });
  };
  return caseOf(checks, rows, { rows }, {}, body, rest);
}

export const checking = (checks, rest) => [atRunTime(checks, rest), atCompileTime(checks, rest)];

/** For what the language does not promise: it may be refused, but must not be wrong. */
export const rightOrRefused = (checks) =>
  checks.map((check) => atRunTime([check], { mayRefuse: true }));

/** JavaScript throws for some of the integers. */
export const throwing = (words, check) => atRunTime([check], { thrown: words });

export const refusing = (words, check) => atRunTime([check], { refused: words });
