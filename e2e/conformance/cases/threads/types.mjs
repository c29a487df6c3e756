// Cases that put one type through many subgroup or workgroup ops in a single kernel.
import { i32, input, output, vec } from 'gridloom';
import { MAX, MIN, range } from '../../pointwise.mjs';
import { differences, launch } from './launch.mjs';
import { recordPlace, resultOf, teamOf, threadsOf } from './model.mjs';

const GROUPS = 2;
const LANES = [0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 31, 32, 33, 127, 128, -1, -2, MAX, MIN, 1, 2];

const scramble = (i) => Math.imul(Math.imul(i + 1, 0x9e3779b1) >>> 7, 0x85ebca6b);
const long = (i) => (BigInt(scramble(i)) << 32n) + BigInt(scramble(-i) >>> 0);

// Floats are such that sums and products are exact in any order, in halves too.
const small = (i) => ((scramble(i) >>> 9) % 17) - 8;
const factor = (i) => (i % 13 === 5 ? [2, -0.5][i & 1] : Math.sign(scramble(i)));
const odd = (f, one) => [f, (i) => f(i) | one];
// Products pass 2 ** 32 in 32 lanes, and stay below 2 ** 53, where their order would matter.
const wholeFactor = (i) => (i % 128 < 32 && i % 4 === 1 ? 91 : 1);
const TERMS_AND_FACTORS = {
  i32: [scramble, (i) => Math.sign(scramble(i)) * wholeFactor(i)],
  u32: [(i) => scramble(i) >>> 0, wholeFactor],
  i64: odd(long, 1n),
  u64: odd((i) => BigInt.asUintN(64, long(i)), 1n),
  f32: [small, factor],
  f16: [small, factor],
  bool: odd((i) => scramble(i) >>> 31, 0),
};

/**
 * An op is a name, or a name and the text of its lane: a number, `n`, which is 3 at launch, or
 * `lane`, which differs by thread. Only threads for which `takesPart(g)` holds do the ops.
 */
export function overType(type, workgroup, ops, { term, takesPart = () => true } = {}) {
  const { scalar, lanes } = type;
  const groupSize = [workgroup].flat().reduce((a, b) => a * b);
  const count = GROUPS * groupSize;
  const [terms, factors] = TERMS_AND_FACTORS[scalar].map((f) => range(count * lanes, term ?? f));
  const sources = range(count, (id) => LANES[(scramble(id) >>> 9) % LANES.length]);
  const calls = ops.map((op) => [op].flat());
  const operand = (op) => `${op.endsWith('Prod') ? 'factors' : 'terms'}[id]`;
  const half = lanes > 1 ? `g.vec(g.f16, ${lanes})` : 'g.f16';
  const texts = calls.map(([op, ...lane]) => {
    return `g.${op}(${[scalar === 'f16' ? `${half}(${operand(op)})` : operand(op), ...lane]})`;
  });
  const run = {
    signature: {
      ...{ terms: input(type), factors: input(type), sources: input(i32), n: i32 },
      ...{ places: output(vec(i32, 4)), y: output(type), recordPlace, takesPart },
    },
    body: `({ terms, factors, sources, n, places, y, recordPlace, takesPart }, g) => {
      const id = recordPlace(places, g), lane = sources[id];
      if (!takesPart(g)) return;
      ${texts.map((text, k) => `y[${k * count} + id] = ${text};`).join('\n')}
    }`,
    args: { terms, factors, sources, n: 3, places: count, y: count * ops.length },
    workgroup,
    size: { groups: GROUPS },
  };

  function expectation([op, lane], threads, component) {
    const data = op.endsWith('Prod') ? factors : terms;
    const teams = {};
    for (const thread of threads) {
      const [team, place] = teamOf(op, thread);
      teams[team] ??= [];
      teams[team][place] = data[thread.id * lanes + component];
    }
    return threads.map((thread) => {
      const [team, place] = teamOf(op, thread);
      return resultOf(
        op,
        teams[team],
        place,
        { n: 3, lane: sources[thread.id] }[lane] ?? lane,
        scalar,
      );
    });
  }

  return {
    async inspect(gpu) {
      const { places, y } = await launch(gpu, run);
      const threads = threadsOf(places, groupSize).filter(takesPart);
      return calls.flatMap((call, k) =>
        range(lanes, (component) =>
          differences(
            threads.map(({ id }) => y[(k * count + id) * lanes + component]),
            expectation(call, threads, component),
            (i) =>
              `${texts[k]}[${component}] of ${lanes} × ${scalar} in ${workgroup}, thread ${threads[i].id},`,
          ),
        )
          .flat()
          .slice(0, 1),
      );
    },
  };
}

const SPECIAL = [Infinity, -Infinity, NaN, -Infinity, 65504, Infinity, -65504];

/** Floats with special values far enough apart that some subgroups have none. */
export const sometimesSpecial = (i) => (i % 19 === 4 && i < 128 ? SPECIAL[i % 7] : small(i));
