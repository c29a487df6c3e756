// Seeded random kernels, with the answers that running them as JavaScript gives.
//
// Whole numbers grow to any size. Only floats are narrowed, with Math.fround, so JavaScript and a kernel
// have to agree to the bit.

const THREADS = 6;
const EDGES = [0, 1, -1, 2, 3, 7, 31, 32, -8, 255, 65536, 16777217, 2 ** 31 - 1, -(2 ** 31)];

const LARGE = [48000, 16807, 1e6, 1000003, 2 ** 31, 2654435761, 2 ** 32, 25214903917, -1e12].concat(
  [2 ** 50, -(2 ** 50), 2 ** 53 - 1, 2 ** 53, 3 ** 36, 1e300],
);
const FRACTIONS = [0.1, 0.5, 0.299, 2.5, -1.5, 1 / 3, 1e-9];

let state = 0;
let hasFloats = true;

/** @param {number} limit */
function below(limit) {
  state = (state + 0x9e3779b9) | 0;
  let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return ((mixed ^ (mixed >>> 15)) >>> 0) % limit;
}

/** @type {<T>(items: T[]) => T} */
const pick = (items) => /** @type {any} */ (items[below(items.length)]);
/** @param {(() => string)[]} forms */
const oneOf = (...forms) => pick(forms)();
const someInteger = () => (below(2) ? pick(EDGES) : below(9) - 2);
const someFloat = () => (below(65) - 32) / 4;

/**
 * What the code being written can name, and how much deeper it may nest.
 * @typedef {object} Scope
 * @property {number} depth
 * @property {string[]} counters
 * @property {string[]} helpers
 * @property {string[]} jumps
 */

/** @param {Scope} scope */
const deeper = (scope) => ({ ...scope, depth: scope.depth - 1 });
const integerPlace = () => pick(['p', 'q', 'r', 'list[0]', 'list[1]', 'box.v']);

/** @type {(scope: Scope) => string} */
function integer(scope) {
  if (scope.depth <= 0 || below(4) === 0)
    return oneOf(
      integerPlace,
      integerPlace,
      () => `(${someInteger()})`,
      () => pick(['g.id', 'g.local', 'n.length', ...scope.counters, ...scope.counters]),
    );
  const i = () => integer(deeper(scope));
  return oneOf(
    () => `(${i()} ${pick(['+', '-', '/', '%'])} ${i()} | 0)`,
    () => `(${i()} ${pick(['&', '|', '^', '<<', '>>'])} ${i()})`,
    () => `((${i()} >>> ${i()}) ${pick(['+', '-', '/', '%'])} (${i()} >>> 0) | 0)`,
    () => `Math.${pick(['imul', 'min', 'max'])}(${i()}, ${i()})`,
    () => `(Math.${pick(['floor', 'ceil', 'round'])}(${i()} / ${i()}) | 0)`,
    () => `(${pick(['-', '~', 'Math.abs', 'Math.sign', 'Math.clz32'])}(${i()}) | 0)`,
    () => `(${pick(['', 'Math.floor', 'Math.round'])}(${float(deeper(scope))}) | 0)`,
    () => `(${condition(deeper(scope))} ? ${i()} : ${i()})`,
    () => `(${i()} ${pick(['&&', '||'])} ${i()})`,
    () => `(${pick(['n', 'local', 'list', '[3, 1, 4, 1, 5]'])}[${index(deeper(scope))}] ?? 0)`,
    () => `(${integerPlace()} = ${i()})`,
    () => `Number(BigInt.asIntN(32, ${long(deeper(scope))} >> ${pick([0, 13, 32])}n))`,
    () => pick(['point.u', 'point.w', `bytes[${i()} & 3]`]),
    () => (scope.helpers.length ? `${pick(scope.helpers)}(${i()})` : i()),
    () => `(${pick([whole, whole, fraction])(deeper(scope))} | 0)`,
    () => `([3, 1, 4, 1, 5][${whole(deeper(scope))}] ?? ${i()})`,
    () => `(n[${whole(deeper(scope))}] ?? ${i()})`,
  );
}

/** Of any size, or NaN or infinite. @type {(scope: Scope) => string} */
function whole(scope) {
  if (scope.depth <= 0 || below(6) === 0)
    return oneOf(
      () => integer({ ...scope, depth: 0 }),
      () => pick(['big', 'sum', 'best', 'k', 'k', 'pair.x', 'pair.y', 'n[g.id]', '(p >>> 0)']),
      () => pick(['bytes[1]', '(q & 1023)', '(p >> 12)', 'g.id', `(${pick(LARGE)})`]),
    );
  const inner = deeper(scope);
  const w = () => whole(inner);
  const rounding = () => `Math.${pick(['floor', 'floor', 'ceil', 'round', 'trunc'])}`;
  return oneOf(
    () => `(${w()} ${pick(['+', '-', '*', '%'])} ${w()})`,
    () => `(${w()} ${pick(['+', '-', '*', '%'])} ${w()})`,
    () => `(${w()} ${pick(['*', '%', '+'])} ${pick([...LARGE, 2, 3, 7, 1024])})`,
    () => `${rounding()}(${w()} / ${w()})`,
    // A fraction that is 0 may have either sign.
    () => `(${rounding()}(${fraction(inner)}) + 0)`,
    () => `${rounding()}(${pick(['u', 'v', `Math.fround(${w()})`])})`,
    () => `Math.${pick(['min', 'max'])}(${w()}, ${w()})`,
    () => `(${pick(['-', 'Math.abs', 'Math.sign'])}(${w()}))`,
    () => `(${condition(inner)} ? ${w()} : ${w()})`,
    () => `(${w()} ${pick(['&&', '||'])} ${w()})`,
    () => `${vector(inner)}.${pick(['x', 'y'])}`,
    () => `${pick(['Number', ''])}(${pick([w(), `Number(${long(inner)})`])})`,
    () =>
      `[${pick(LARGE)}, 1, -7, 2 ** 24 + 1, 2 ** 40 + 3][${integer(inner)} & 3]`.replace(
        '1e+300',
        '9',
      ),
    () => `${rounding()}(Math.${pick(['log2', 'log10', 'cbrt'])}(${w()} % 2 ** 32))`,
    () => `${rounding()}((${integer(inner)} % 30) ** (${integer(inner)} % 9))`,
    () => integer(inner),
  );
}

/** Made of whole numbers and literals. @type {(scope: Scope) => string} */
function fraction(scope) {
  const inner = deeper(scope);
  const w = () => whole(inner);
  if (scope.depth <= 0 || below(3) === 0)
    return oneOf(
      () => `(${w()} / ${w()})`,
      () => `(${w()} * ${pick(FRACTIONS)})`,
      () => `Math.sqrt(${w()})`,
      () => 'part',
    );
  const f = () => fraction(inner);
  return oneOf(
    () => `(${f()} ${pick(['+', '-', '*', '/', '%'])} ${pick([f, w, () => pick(FRACTIONS)])()})`,
    () => `(${w()} ${pick(['+', '-', '*', '/'])} ${f()})`,
    () => `Math.${pick(['min', 'max'])}(${f()}, ${w()})`,
    () => `(${pick(['-', 'Math.abs'])}(${f()}))`,
    () => `(${condition(inner)} ? ${f()} : ${w()})`,
  );
}

/** Of two whole numbers, which may differ in type. @type {(scope: Scope) => string} */
function vector(scope) {
  const inner = deeper(scope);
  if (scope.depth <= 0 || below(3) === 0)
    return pick(['pair', `g.vec(${integer(inner)} >>> 0, p)`, `g.vec(${whole(inner)}, q)`]);
  const method = pick(['add', 'sub', 'mul', 'rem', 'min', 'max']);
  return `${vector(inner)}.${method}(${pick([vector, whole])(inner)})`;
}

/** @type {(scope: Scope) => string} */
function long(scope) {
  if (scope.depth <= 0 || below(4) === 0)
    return pick(['wide', 'wide', `(${BigInt(someInteger()) << BigInt(below(33))}n)`]);
  const l = () => long(deeper(scope));
  const unwrapped = oneOf(
    () => `${l()} ${pick(['+', '-', '*', '&', '|', '^'])} ${l()}`,
    () => `${l()} ${pick(['/', '%'])} (${l()} | 1n)`,
    () => `${l()} ${pick(['<<', '>>'])} BigInt(${integer(deeper(scope))} & 63)`,
    () => `BigInt(${integer(deeper(scope))})`,
  );
  return `BigInt.asIntN(64, ${unwrapped})`;
}

/** @param {Scope} scope */
const index = (scope) => pick([`(${integer(scope)} & 7) - 1`, integer(scope), `${below(5)}`]);

/** @type {(scope: Scope) => string} */
function float(scope) {
  if (scope.depth <= 0 || below(4) === 0 || !hasFloats) return pick(['u', 'v', `(${someFloat()})`]);
  const f = () => float(deeper(scope));
  return oneOf(
    () => `Math.fround(${f()} ${pick(['+', '-', '*', '%'])} ${f()})`,
    () => `Math.fround(${f()} / ${pick([2, 3, -0.5])})`,
    () => `Math.fround(${integer(deeper(scope))})`,
    () => `Math.fround(${whole(deeper(scope))})`,
    () => `(${integer(deeper(scope))} % 100)`,
    () => `Math.${pick(['min', 'max'])}(${f()}, ${f()})`,
    () => `Math.${pick(['abs', 'floor', 'ceil', 'round', 'trunc', 'sign'])}(${f()})`,
    () => `(${condition(deeper(scope))} ? ${f()} : ${f()})`,
    () => `(x[${index(deeper(scope))}] ?? 0)`,
  );
}

/** @type {(scope: Scope) => string} */
function condition(scope) {
  const inner = deeper(scope);
  const compare = () => pick(['<', '<=', '>', '>=', '===', '!==']);
  if (scope.depth > 0 && below(4) === 0)
    return `${pick(['', '!'])}(${condition(inner)} ${pick(['&&', '||'])} ${condition(inner)})`;
  return oneOf(
    () => `${integer(inner)} ${compare()} ${integer(inner)}`,
    () => `${integer(inner)} ${compare()} ${integer(inner)} >>> 0`,
    () => `(${integer(inner)} >>> 0) - (${integer(inner)} >>> 0) ${compare()} ${integer(inner)}`,
    () => `${float(inner)} ${compare()} ${float(inner)}`,
    () => `${long(inner)} ${compare()} ${long(inner)}`,
    () => `(${integer(inner)} & 1) === 0`,
    () => `${whole(inner)} ${compare()} ${whole(inner)}`,
    () => `${whole(inner)} ${compare()} ${whole(inner)}`,
    () => `${whole(inner)} ${compare()} ${whole(inner)} / ${whole(inner)}`,
    () => `${long(inner)} ${pick(['<', '<=', '>', '>='])} ${pick([whole, float])(inner)}`,
    () => `Number.isInteger(${fraction(inner)})`,
  );
}

/** @type {(scope: Scope) => string} */
function statement(scope) {
  const flat = { ...scope, depth: 2 };
  if (scope.depth <= 0 || below(3) === 0)
    return oneOf(
      () => `${integerPlace()} = ${integer(flat)};`,
      () => `${pick(['u', 'v'])} = ${float(flat)};`,
      () => `wide = ${long(flat)};`,
      () => `big = ${whole(flat)};`,
      () => `sum ${pick(['+=', '+=', '-='])} ${pick([integer, whole])(flat)};`,
      () => `best = ${pick([`Math.min(best, ${whole(flat)})`, `p < best ? p : best`])};`,
      () => `part = ${fraction(flat)};`,
      () => `pair = ${vector(flat)};`,
      () => `y[g.id * ${RESULTS.length}] ^= ${whole(flat)}; trace ^= y[g.id * ${RESULTS.length}];`,
      () => `bytes[${integer(flat)} & 3] = ${integer(flat)};`,
      () => `point = { w: point.u, u: ${integer(flat)} };`,
      () => `trace = Math.imul(trace, 31) + ${integer(flat)} | 0;`,
      () => `local[${index(flat)}] = ${integer(flat)};`,
      () => `list[${integer(flat)} & 1] = ${integer(flat)};`,
      () => pick(['[p, q] = [q, p];', '[p, q, r] = [q, r, p];', '[u, v] = [v, u];', 'p = q;']),
      () => (scope.jumps.length ? `if (${condition(flat)}) ${pick(scope.jumps)};` : ''),
    );

  const inner = deeper(scope);
  const [i, label] = [`i${scope.depth}`, `label${scope.depth}`];
  /** @param {string[]} jumps */
  const leftBy = (...jumps) => ({ ...inner, jumps: [...scope.jumps, ...jumps] });
  const body = () =>
    block({
      ...leftBy('break', 'continue', `break ${label}`, `continue ${label}`),
      counters: [...scope.counters, i],
    });
  const bound = () => pick([`${below(4)}`, `(${integer(flat)} & 3)`]);
  const clauses = () =>
    ['case 0', 'case 1', 'case 2', 'default']
      .map((head) => ({ head, order: below(100) }))
      .sort((a, b) => a.order - b.order)
      .slice(below(3))
      .map(({ head }) => `${head}: ${below(4) ? block(leftBy('break')) : ''}`);
  return oneOf(
    () => `if (${condition(flat)}) ${block(inner)}`,
    () => `if (${condition(flat)}) ${block(inner)} else ${block(inner)}`,
    () => `${label}: for (let ${i} = 0; ${i} < ${bound()}; ${i}++) ${body()}`,
    () => `{ let ${i} = ${bound()}; ${label}: while (${i}-- > 0) ${body()} }`,
    () => `{ let ${i} = 0; ${label}: do ${body()} while (++${i} < ${bound()}); }`,
    () => `${label}: for (const ${i} of [${integer(flat)}, 2]) ${body()}`,
    () => `${label}: ${block(leftBy(`break ${label}`))}`,
    () => `switch (${integer(flat)} & 3) { ${clauses().join(' ')} }`,
  );
}

/** @param {Scope} scope */
function block(scope) {
  const statements = Array.from({ length: 1 + below(3) }, () => statement(scope));
  if (scope.jumps.length && below(5) === 0) statements.push(`${pick(scope.jumps)};`);
  return `{ ${statements.join(' ')} }`;
}

const RESULTS = ['p', 'q', 'r', 'list[0]', 'list[1]', 'box.v', 'trace', 'local[1]'].concat(
  ['point.u ^ point.w << 1', 'bytes[1]', 'Number(BigInt.asIntN(32, wide ^ wide >> 32n))'],
  ['u', 'v'].map(bitsOf),
  // Each kernel shows its whole numbers in one of these ways, since what is asked decides their form.
  ['big', 'sum', 'best', 'pair.x', 'pair.y', '(Math.floor(part * 64) + 0)'],
);
const FIRST_WHOLE = RESULTS.indexOf('big');

/** @param {string} value */
function bitsOf(value) {
  return `${value} !== ${value} ? 1 : g.bitcast(g.i32, Math.fround(${value}))`;
}

/** @param {string} value */
const shown = (value) =>
  pick([
    value,
    `${value} % 1000003`,
    `Math.floor(${value} / 2 ** 24)`,
    `g.i32(${value})`,
    bitsOf(hasFloats ? value : `(${value} + 0)`),
  ]);

function kernel() {
  const inHelper = { depth: 1, counters: ['w'], helpers: [], jumps: ['return w', 'return q'] };
  const inMain = { depth: 3, counters: [], helpers: ['helper'], jumps: [] };
  return [
    `let p = n[g.id], q = ${pick(['n[5 - g.id]', '3'])}, r = ${someInteger()}, trace = 0;`,
    `let u = x[g.id], v = ${someFloat()};`,
    'let wide = BigInt(p) << 20n, point = { u: p, w: 2 }, bytes = g.array(g.i8, 4);',
    'const list = [1, p], box = { v: 0 }, local = g.array(g.i32, 4);',
    `let big = ${pick(['p', 'k', 'g.id', '1'])}, sum = 0, best = Infinity, part = p / 8, pair = g.vec(q, g.id);`,
    `function helper(w) { ${block(inHelper)} return ${integer(inHelper)}; }`,
    block(inMain),
    ...RESULTS.map(
      (result, i) =>
        `y[g.id * ${RESULTS.length} + ${i}] = ${i < FIRST_WHOLE ? result : shown(result)};`,
    ),
  ].join(' ');
}

/** Vectors, as far as the kernels use them. @type {(x: number, y: number) => any} */
function vec(x, y) {
  /** @param {(a: number, b: number) => number} f */
  const each = (f) => (/** @type {any} */ other) =>
    vec(f(x, other.x ?? other), f(y, other.y ?? other));
  const [min, max] = [each(Math.min), each(Math.max)];
  const [add, sub] = [each((a, b) => a + b), each((a, b) => a - b)];
  return { x, y, add, sub, mul: each((a, b) => a * b), rem: each((a, b) => a % b), min, max };
}

/** As `g.i32` does. @param {number} value */
const saturate = (value) => Math.min(Math.max(value, -(2 ** 31)), 2 ** 31 - 1) | 0;

/**
 * Without `hasFloats` it does no arithmetic on floats and shows no zero's sign, where devices differ.
 * @param {number} seed
 */
export function numbersKernel(seed, options = { hasFloats: true }) {
  state = seed;
  hasFloats = options.hasFloats;
  const text = kernel();
  const k = pick([someInteger(), 1 + below(5000)]);
  const n = Int32Array.from({ length: THREADS }, someInteger);
  const x = Float32Array.from({ length: THREADS }, someFloat);
  const y = new Int32Array(THREADS * RESULTS.length);
  const run = new Function('k', 'n', 'x', 'y', 'g', text);
  for (let id = 0; id < THREADS; id++)
    run(k, n, x, y, {
      id,
      local: id % 4,
      i8: Int8Array,
      i32: saturate,
      vec,
      array: (/** @type {unknown} */ type, /** @type {number} */ length) =>
        new (type === saturate ? Int32Array : Int8Array)(length),
      bitcast: (/** @type {unknown} */ _, /** @type {number} */ value) =>
        new Int32Array(Float32Array.of(value).buffer)[0],
    });
  return { text, k, n, x, y };
}
