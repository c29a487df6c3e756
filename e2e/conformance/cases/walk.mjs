// Each operation on each type, as data and as constants. operations.mjs says which cells must be
// refused, and all the others must compile and be right.
import { f16, f32, i32, i64, input, kernel, output, u8, u32, vec } from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { isLowered } from '../buffers.mjs';
import { show, stepsBetween } from '../compare.mjs';
import { ARITHMETIC, BITS, CONVERSIONS, FUNCTIONS, kindOf, referenceOf } from '../operations.mjs';
import { pairs, range } from '../pointwise.mjs';
import { bitsIn, isFloat, limitsOf, randomOf, SCALARS, wrap } from '../scalars.mjs';

const FLOATS = [0, -0, 1, -1, 0.5, -2.5, 3, 255.5, -32769, 65504, 2 ** 31, 2 ** 63, -1e20];

function edgesOf(type) {
  let edges = [...FLOATS, Infinity, -Infinity, NaN];
  if (!isFloat(type)) {
    const [low, high] = limitsOf(type);
    edges = [0, 1, -1, 2, -7, 31, 32, 63, 64, 2 ** 24 + 1, low, low + 1n, high, high / 2n + 1n];
    if (bitsIn(type) === 64) edges.push(2 ** 31, 2 ** 32 - 1, 2 ** 32, -(2 ** 32));
  }
  const held = edges.map((edge) => wrap(type, edge));
  return held.filter((edge, i) => held.findIndex((other) => Object.is(other, edge)) === i);
}

const literal = (value) => `(${show(value)}${typeof value === 'bigint' ? 'n' : ''})`;
const ARRAYS = { float: f32, word: i32, long: i64 };

/** What is wrong with one result, which is in each array that its kind is stored to. */
function judge({ type, isHalf }, op, gives, row, value, got) {
  const differs = (is, wanted) => `is ${show(is)}, not ${show(wanted)}`;
  if (gives !== 'float' && got[gives] !== wrap(ARRAYS[gives], value))
    return differs(got[gives], wrap(ARRAYS[gives], value));
  // As a float, a word shows its sign and size.
  if (gives === 'long') return;
  const rounds = isHalf && gives === 'float' && !op.isExact;
  const wanted = wrap(rounds ? f16 : f32, value);
  const least = isHalf ? 2 ** -14 : 2 ** -126;
  const isTiny = (v) => Math.abs(v) > 0 && Math.abs(v) < least;
  const numbers = [...row, wanted].map(Number);
  if (/fma/.test(op.text)) numbers.push(wrap(rounds ? f16 : f32, numbers[0] * numbers[1]));
  if (op.isPlain && gives !== 'word' && !numbers.every(Number.isFinite)) return;
  if (!op.isExact && [...numbers, Number(value)].some(isTiny)) return;
  // Terms are rounded before they are summed.
  const terms = /fma/.test(op.text) ? numbers : [];
  const scale = Math.max(1, ...terms.map((term) => Math.abs(term / (wanted || 1))));
  const steps = stepsBetween(got.float, wanted, isFloat(type) && !op.isPlain);
  if (gives === 'word' && steps > 0) return differs(got.float, wanted);
  const allowed = rounds
    ? 2 ** 13 * Math.min(op.ulps, /[/]|fma|\*\* 3/.test(op.text) ? 3 : 1)
    : op.ulps;
  if (steps > allowed * scale) return differs(got.float, wanted);
  if (rounds && !Object.is(wrap(f16, got.float), got.float))
    return `is ${got.float}, which is no half`;
}

/**
 * Runs the operations in one kernel. Each of `blocks` has the text of `a` and `b`, and the rows
 * that the threads then see. `data` has the rows that are passed in arrays.
 */
async function run(gpu, subject, ops, blocks, data) {
  const { type } = subject;
  const kind = kindOf(type);
  const givenBy = ({ gives }) => (gives === 'own' ? kind : (gives.call?.(null, kind) ?? gives));
  const threads = data.length / type.lanes;
  const lines = blocks.map(({ a, b }, block) => {
    const stores = ops.flatMap((op, k) =>
      (givenBy(op) === 'word' ? ['word', 'float'] : [givenBy(op)]).map(
        (to) => `${to}[${(block * ops.length + k) * threads} + g.id] = ${op.text};`,
      ),
    );
    return `{ const a = ${a}, b = ${b};\n${stores.join('\n')} }`;
  });
  const signature = { x: input(type), y: input(type) };
  const column = (i) =>
    gpu.array(
      data.map((row) => row[i]),
      { type },
    );
  const args = { x: column(0), y: column(1) };
  for (const [name, lane] of Object.entries(ARRAYS)) {
    signature[name] = output(type.lanes > 1 ? vec(lane, type.lanes) : lane);
    args[name] = gpu.zeros(signature[name].type, blocks.length * ops.length * threads);
  }
  const body = `({ x, y, float, word, long }, g) => {\n${lines.join('\n')}}`;
  try {
    gpu.run(kernel(signature, body), args, { threads });
    const [float, word, long] = await Promise.all(Object.keys(ARRAYS).map((to) => args[to].read()));
    return ops.flatMap((op, k) => {
      const reference = referenceOf(op, type);
      for (const [block, { a, b, rows, isLiteral }] of blocks.entries()) {
        for (const [i, row] of rows.entries()) {
          const at = (block * ops.length + k) * data.length + i;
          const got = { float: float[at], word: word[at], long: long[at] };
          const wrong = judge(subject, op, givenBy(op), row, reference(row, isLiteral), got);
          if (wrong) return `${op.text} of ${a} and ${b}, which are ${row.map(show)}, ${wrong}`;
        }
      }
      return [];
    });
  } finally {
    for (const array of Object.values(args)) array.dispose();
  }
}

// SwiftShader's time to compile a kernel grows faster than its length, so it gets several.
const MOST_RESULTS = 64;
const isSwiftShader = (gpu) => gpu.device?.adapterInfo?.architecture === 'swiftshader';

/** As `run`, but an error is narrowed down to the operations that cause it. */
async function check(gpu, subject, ops, blocks, data) {
  const inHalves = async () => {
    const halves = [ops.slice(0, ops.length >> 1), ops.slice(ops.length >> 1)];
    const found = await Promise.all(halves.map((half) => check(gpu, subject, half, blocks, data)));
    return found.flat();
  };
  const results = ops.length * blocks.length * subject.type.lanes;
  if (isSwiftShader(gpu) && ops.length > 1 && results > MOST_RESULTS) return inHalves();
  try {
    return await run(gpu, subject, ops, blocks, data);
  } catch (error) {
    if (ops.length === 1) return [`${ops[0].text}: ${error.message}`];
    const found = await inHalves();
    return found.length > 0 ? found : [error.message];
  }
}

function walk(type, all, { isHalf = false, hasLiterals = false } = {}) {
  const subject = { type, isHalf };
  const traits = [kindOf(type), type.scalar, type.lanes > 1 ? 'vector' : 'number'];
  const refusalOf = (op) => traits.map((trait) => op.refuses[trait]).find(Boolean);
  const refused = all.filter(refusalOf);
  const ops = all.filter((op) => !refusalOf(op) && traits.includes(op.only ?? type.scalar));
  const edges = edgesOf(type);
  const load = (array) => (isHalf ? `g.f16(${array}[g.id])` : `${array}[g.id]`);
  const loads = { a: load('x'), b: load('y') };
  const typed = (value) => {
    const text = `g.${type.scalar}(${literal(value)})`;
    return type.scalar === 'f16' && !isHalf ? `g.f32(${text})` : text;
  };

  const asData = (gpu) => {
    const random = seeded(3);
    const rows = pairs(edges);
    while (rows.length < 384) rows.push(range(2, () => randomOf(type, random)));
    // The long functions take long to compile, and past the load a small type is a wide one.
    const isWidened = isLowered(gpu) && bitsIn(type) < 32 && !isHalf;
    const some = ops.filter((op) => !(isWidened && FUNCTIONS.includes(op)));
    return check(gpu, subject, some, [{ ...loads, rows }], rows);
  };
  const asRefusals = async (gpu) => {
    const rows = range(type.lanes, () => [edges[0], edges[0]]);
    const wrong = [];
    for (const op of refused) {
      const outcome = await run(gpu, subject, [op], [{ ...loads, rows: [] }], rows).catch((e) => e);
      if (outcome.code !== 'compile' || !refusalOf(op).test(outcome.message))
        wrong.push(`${op.text} is not refused with ${refusalOf(op)}. ${outcome}`);
    }
    return wrong;
  };
  // A constant divisor of 0 and a constant shift of 64 are refused among BigInts.
  const isFoldable = (b) => typeof b !== 'bigint' || (b !== 0n && b < 64n);
  // Folding comes before any target, so the interpreter shows it, and needs no shader.
  const asConstants = (spell) => async (gpu) => {
    if (isLowered(gpu)) return [];
    const wrong = [];
    for (const b of edges) {
      const some = ops.filter((op) => isFoldable(b) || !/[/%]|>>|floorMod/.test(op.text));
      const isLiteral = spell === literal;
      const blocks = edges.map((a) => ({ a: spell(a), b: spell(b), rows: [[a, b]], isLiteral }));
      wrong.push(...(await check(gpu, subject, some, blocks, [[b, b]])));
      if (wrong.length > 0) break;
    }
    return wrong;
  };
  // A constant beside a run-time value reaches the shader, and has its own simplifications.
  const asMixed = (spell) => (gpu) => {
    const constants = isLowered(gpu) ? [edges.at(-1), edges[2]] : edges;
    const data = edges.map((edge) => [edge, edge]);
    const blocks = constants.flatMap((c) => [
      { a: spell(c), b: loads.b, rows: edges.map((b) => [c, b]) },
      ...(isFoldable(c) ? [{ a: loads.a, b: spell(c), rows: edges.map((a) => [a, c]) }] : []),
    ]);
    const some = ops.filter((op) => /\bb\b/.test(op.text) && !(isLowered(gpu) && op.takesFloats));
    return check(gpu, subject, some, blocks, data);
  };

  const checks = [asData, asRefusals];
  if (type.lanes === 1) checks.push(asConstants(typed));
  if (type.lanes === 1 && (bitsIn(type) >= 32 || isHalf)) checks.push(asMixed(typed));
  if (hasLiterals) checks.push(asConstants(literal), asMixed(literal));
  return checks.map((inspect) => ({ inspect }));
}

const BASIC = [...ARITHMETIC, ...BITS, ...CONVERSIONS];
const ALL = [...BASIC, ...FUNCTIONS];

export default {
  ...Object.fromEntries(
    SCALARS.map((type) => [type, walk(type, ALL, { hasLiterals: [i32, i64, f32].includes(type) })]),
  ),
  halves: walk(f16, ALL, { isHalf: true }),
  'vec(f32, 2)': walk(vec(f32, 2), ALL),
  'vec(f16, 3) as halves': walk(vec(f16, 3), BASIC, { isHalf: true }),
  ...Object.fromEntries(
    [vec(u32, 3), vec(u8, 4), vec(i32, 8), vec(i64, 2)].map((type) => [type, walk(type, BASIC)]),
  ),
};
