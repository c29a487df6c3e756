// Random kernels that mix null and undefined with objects, lists and classes, in branches and loops.
import { i32, input, output } from 'gridloom';
import { range } from '../../pointwise.mjs';
import { differences, launch } from '../threads/launch.mjs';
import { choices } from './choices.mjs';

const THREADS = 16;

const PRELUDE = `const note = (v) => { y[g.id] = Math.imul(y[g.id], 31) ^ v; };
class Pair {
  constructor(u, w = 7) { this.u = u; this.w = w; }
  get sum() { return this.u + (this.w ?? 3) | 0; }
  plus(other) { return new Pair(this.u + (other?.u ?? 1) | 0, other?.w); }
  ifOdd() { if (this.u & 1) return new Pair(this.u >> 1, null); }
}
class Tally { total = 0; last = null; add(v) { this.total = this.total * 3 + v | 0; return this; } }
class Loud extends Tally { add(v) { this.last = v & 1 ? v : undefined; return super.add(v + 1 | 0); } }
const orElse = (v = 5) => v ?? 6;
const search = (n) => { for (let i = 0; i < (n & 3); i++) if (n >> i & 4) return i; return null; };
const tally = new Loud(), bytes = new Int8Array(3), list = [1, g.id, 2], slots = [null, g.id];
let a = x[g.id], b = g.id;`;

export function absentKernel(seed) {
  const { below, pick, oneOf } = choices(seed);
  // Only some kernels change pairs in place, since many of those are refused.
  const changesPairs = seed % 3 === 0;
  let names = 0;

  const nothing = () => pick(['null', 'undefined']);
  const maybePlace = () =>
    pick(['m', 'm', 'n', 'n', 'tally.last', 'box.v', 'slots[0]', 'slots[1]']);
  const pairPlace = () => pick(['p', 'p', 'q', 'box.pair']);

  function number(scope, depth) {
    if (depth <= 0) return pick(['a', 'b', 'g.id', '(g.id >> 2)', below(5), ...scope.counters]);
    const [n, m, p] = [number, maybe, pair].map((f) => () => f(scope, below(depth)));
    return oneOf(
      () => `(${n()} ${pick(['+', '-', '^'])} ${n()} | 0)`,
      () => `(${m()} ?? ${n()})`,
      () => `(${m()} || ${n()})`,
      () => `orElse(${m()})`,
      () => `(${p()} ?? new Pair(${n()})).${pick(['u', 'sum'])}`,
      () => `${pick(['bytes', 'list'])}[${n()} & 1]`,
      () => `list.${pick(['indexOf', 'lastIndexOf'])}(${n()})`,
      () => `tally.add(${n()}).total`,
    );
  }

  /** A number or nothing. */
  function maybe(scope, depth) {
    if (depth <= 0) return oneOf(maybePlace, maybePlace, nothing, () => number(scope, 0));
    const [n, m, p, c] = [number, maybe, pair, condition].map((f) => () => f(scope, below(depth)));
    return oneOf(
      () => `(${c()} ? ${m()} : ${m()})`,
      () => `(${c()} ? ${n()} : ${nothing()})`,
      () => `(${m()} ${pick(['??', '||', '&&'])} ${m()})`,
      () => `${p()}?.${pick(['u', 'w', 'sum', 'missing'])}`,
      () => `search(${n()})`,
      () => pick([`list.find((v) => v > ${n()})`, `slots[${n()} & 1]`]),
      () => `(${maybePlace()} ${pick(['=', '??=', '||=', '&&='])} ${m()})`,
    );
  }

  /** A Pair or nothing. */
  function pair(scope, depth) {
    if (depth <= 0) return pairPlace();
    const [n, m, p, c] = [number, maybe, pair, condition].map((f) => () => f(scope, below(depth)));
    return oneOf(
      () => `new Pair(${n()}, ${m()})`,
      () => `(${c()} ? new Pair(${n()}) : ${nothing()})`,
      () => `(${c()} ? ${p()} : ${p()})`,
      () => `(${p()} ${pick(['??', '||', '&&'])} ${p()})`,
      () => `${p()}?.plus(${p()})`,
      () => `${p()}?.ifOdd()`,
    );
  }

  function condition(scope, depth) {
    const [n, m, p] = [number, maybe, pair].map((f) => () => f(scope, depth));
    return oneOf(
      () => `(${n()} + g.id & ${1 + below(3)})`,
      () => `(g.id >> ${below(4)} & 1)`,
      () => `(${oneOf(m, p)} ${pick(['===', '!==', '==', '!='])} ${nothing()})`,
      () => `${pick(['', '!'])}(${oneOf(m, p)})`,
      () => `(${m()} === ${n()})`,
    );
  }

  function simple(scope) {
    const [n, m, p, c] = [number, maybe, pair, condition].map((f) => () => f(scope, 1 + below(2)));
    const place = pairPlace();
    return oneOf(
      () => `${maybePlace()} = ${m()};`,
      () => `${place} ${pick(['=', '=', '??='])} ${p()};`,
      () => `${place} = ${nothing()};`,
      () => `${pick(['a', 'b'])} = ${n()};`,
      () => `note(${n()});`,
      () => pick(['[m, n] = [n, m];', '[p, q] = [q, p];', 'list.reverse();']),
      () => `bytes[${n()} & 3] = ${n()} * 50;`,
      () => `if (${place}) ${changesPairs ? `${place}.w = a` : `note(${place}.sum)`};`,
      () =>
        scope.jumps.length > 0 ? `if (${c()}) ${pick(scope.jumps)};` : `note(${c()} ? 1 : 2);`,
      () => `{ let late; if (${c()}) late = ${m()}; const { v = 4 } = { v: late }; note(v ?? 2); }`,
      () =>
        below(6)
          ? `note(${m()} ?? -1);`
          : `if (${c()} && ${c()}) ${pick([`throw 'stop'`, `note(${place}.u)`])};`,
    );
  }

  function statement(scope, depth) {
    if (depth === 0 || below(2)) return simple(scope);
    const i = `i${names++}`;
    const inLoop = {
      counters: [...scope.counters, i],
      jumps: [...scope.jumps, 'break', 'continue'],
    };
    const [c, inner] = [() => condition(scope, below(2)), (it = scope) => block(it, depth - 1)];
    return oneOf(
      () => `if (${c()}) ${inner()}`,
      () => `if (${c()}) ${inner()} else ${inner()}`,
      () => `for (let ${i} = 0; ${i} < ${pick([3, '(g.id & 3)'])}; ${i}++) ${inner(inLoop)}`,
      () => `for (let ${i} = 0; ${i} < 3 && ${c()}; ${i}++) ${inner(inLoop)}`,
      () => `for (const ${i} of [1, g.id]) ${inner(inLoop)}`,
      () => `(() => ${inner({ ...scope, jumps: ['return'] })})();`,
    );
  }

  const block = (scope, depth, length = 1 + below(3)) =>
    `{\n${range(length, () => statement(scope, depth)).join('\n')}\n}`;

  const start = (value) =>
    pick([nothing(), value, `g.id & ${1 << below(4)} ? ${value} : ${nothing()}`]);
  return `({ x, y }, g) => {
${PRELUDE}
let m = ${start('a')}, n = ${start('0')}, p = ${start('new Pair(a)')}, q = ${start('new Pair(b, m)')};
const box = { v: ${start('b')}, pair: ${start('new Pair(3, n)')} };
${block({ counters: [], jumps: [] }, 2, 4)}
for (const v of [m, n, tally.last, box.v, ...slots, p?.w, q?.sum, box.pair?.u]) note(v === null ? -7 : v ?? -8);
for (const v of [a, b, tally.total, ...bytes, ...list, p === null, q === null]) note(v);
}`;
}

/** Gives what is wrong, or the error if the kernel is refused. */
export async function checkAbsent(gpu, body) {
  const data = () => ({ x: range(THREADS, (i) => 3 * i * i - 48), y: range(THREADS, () => 1) });
  const signature = { x: input(i32), y: output(i32) };
  const actual = await launch(gpu, {
    signature,
    body,
    args: data(),
    size: { threads: THREADS },
  }).catch((error) => error);
  if (actual.code === 'compile') return actual;
  if (!actual.y && actual.code !== 'thrown') return [String(actual.message ?? actual)];

  const expected = data();
  const plain = new Function(`return ${body}`)();
  try {
    for (let id = 0; id < THREADS; id++) plain(expected, { id });
  } catch (error) {
    return actual.code === 'thrown' ? [] : [`It ran, but JavaScript throws ${error}`];
  }
  if (actual.code) return [`JavaScript does not throw: ${actual.message}`];
  return differences(actual.y, expected.y, (i) => `y[${i}]`).slice(0, 1);
}

/** Three in four of these seeds' kernels must compile, and those must be right. */
export const absentCase = (seeds) => ({
  async inspect(gpu) {
    const problems = [];
    let refusals = 0;
    for (const seed of seeds) {
      const found = await checkAbsent(gpu, absentKernel(seed));
      if (found instanceof Error) refusals++;
      else problems.push(...found.map((text) => `seed ${seed}: ${text}`));
    }
    return 4 * refusals <= seeds.length ? problems : [...problems, `${refusals} were refused`];
  },
});
