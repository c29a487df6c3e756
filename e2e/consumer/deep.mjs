// Compiles deep code on whatever stack this thread has. Import maps do not reach workers.
import { i32, init, inout, kernel } from '../node_modules/gridloom/dist/index.js';
import { compile } from '../node_modules/gridloom/dist/tools.js';

const nest = (open, inside, close, depth) => open.repeat(depth) + inside + close.repeat(depth);
const recursion = (body) => (n) => `const f = (n) => ${body}; y[0] = f(${n});`;
const wrapped = (n) => `let v = y[0]; g.unroll(${n}, () => { v = [v]; });`;

/** For each, statements that nest `n` deep, and the deepest that the language allows, or nearly. */
export const SHAPES = {
  recursion: [recursion('n ? f(n - 1) + y[1] : 0'), 330],
  'recursion in statements': [recursion('{ if (n) return f(n - 1) + y[1]; return 0; }'), 195],
  'recursion in callbacks': [recursion('n ? g.unroll(1, () => f(n - 1))[0] : y[1]'), 240],
  sum: [(n) => `y[0] = ${'y[1] + '.repeat(n)}1;`, 990],
  parentheses: [(n) => `y[0] = ${nest('(', 'y[1]', ')', n)};`, 190],
  indices: [(n) => `y[0] = ${nest('y[', '1', ']', n)};`, 190],
  calls: [(n) => `y[0] = ${nest('Math.abs(', 'y[1]', ')', n)};`, 190],
  templates: [(n) => `console.log(${nest('`${', 'y[1]', '}`', n)});`, 190],
  blocks: [(n) => nest('{', 'y[0] = 1;', '}', n), 390],
  branches: [(n) => nest('if (y[0]) { y[1]++;', '', '}', n), 55],
  loops: [(n) => `${'for (let i = 0; i < y[1]; i++) '.repeat(n)}y[0]++;`, 12],
  patterns: [(n) => `${wrapped(n)} const ${nest('[', 'w', ']', n)} = v; y[1] = w;`, 190],
  'logged lists': [(n) => `${wrapped(n)} console.log(v);`, 195],
  'merged lists': [(n) => `const f = () => { ${wrapped(n)} return v; }; y[1] ? f() : f();`, 39],
};

const GCD = 'const gcd = (p, q) => (q === 0 ? p : gcd(q, p % q)); y[0] = gcd(y[0], y[1]);';
const kernelOf = (body) => kernel({ y: inout(i32) }, `({ y }, g) => { ${body} }`);

/** 'compiled', or the code of the error. Any other kind of error gives its text. */
async function outcomeOf(action) {
  try {
    await action();
    return 'compiled';
  } catch (error) {
    return error.name === 'GridloomError' ? error.code : String(error);
  }
}

export const compiles = (body) => outcomeOf(() => compile(kernelOf(body)));

/** Takes the options of `init`. `sum` is 3 if the engine still works at the end. */
export async function compileDeepCode(options) {
  const gpu = await init(options);
  const y = gpu.array([1, 2], { type: i32 });
  const launch = (body) => gpu.run(kernelOf(body), { y }, { threads: 1 });
  const endless = new Set();
  for (let i = 0; i < 100; i++)
    endless.add(await outcomeOf(() => launch(GCD))).add(await compiles(GCD));
  const [shallow, deep] = [{}, {}];
  for (const [name, [bodyOf, most]] of Object.entries(SHAPES)) {
    deep[name] = await compiles(bodyOf(most));
    shallow[name] = await compiles(bodyOf(4));
  }
  const file = `const k = kernel({ v: ${nest('[', '1', ']', 190)} }, () => {});`;
  deep.file = await outcomeOf(() => compile(file));
  launch('y[0] += y[1];');
  const [sum] = await y.read();
  gpu.destroy();
  return { endless: [...endless], shallow, deep, sum };
}
