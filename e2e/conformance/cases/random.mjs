// Seeded random kernels. Every value is brought back to an i32, so all three must agree exactly.
import { i32, input, output } from 'gridloom';
import { INTS, range } from '../pointwise.mjs';
import { absentCase } from './random/absent.mjs';
import { choices } from './random/choices.mjs';
import { objectsCase } from './random/objects.mjs';
import { widthsCase } from './random/widths.mjs';

const KERNELS = 80;
const THREADS = 24;

function generate(seed) {
  const { random, below, pick } = choices(seed);
  let names = 0;

  // A scope lists the variables that can be assigned, the other values, the helpers and the jumps.
  function expression(scope, depth) {
    if (depth === 0)
      return pick([
        `(${pick(INTS)})`,
        below(9),
        pick(scope.values),
        pick(scope.variables),
        pick(scope.variables),
      ]);
    const e = () => expression(scope, below(depth));
    const c = () => condition(scope, depth - 1);
    return pick([
      () => `((${e()} ${pick(['+', '-', '/', '%', '>>>'])} ${e()}) | 0)`,
      () => `(${e()} ${pick(['&', '|', '^', '<<', '>>', '&&', '||'])} ${e()})`,
      () => `(((${e()} & 255) * (${e()} % 100) - ${below(50)}) | 0)`,
      () => `Math.${pick(['imul', 'min', 'max'])}(${e()}, ${e()})`,
      () => `(${pick(['-', '~', 'Math.abs', 'Math.sign', 'Math.clz32'])}(${e()}) | 0)`,
      () => `(Math.floor(${e()} / ${e()}) | 0)`,
      () => `(${c()} ? ${e()} : ${e()})`,
      () => `${pick(['x', 'kept'])}[${index(scope, depth - 1)}]`,
      () => `(${pick(scope.variables)} = ${e()})`,
      () => (scope.helpers.length ? `${pick(scope.helpers)}(${e()}, ${e()})` : e()),
    ])();
  }

  // Near the bounds, where a check that was wrongly removed shows.
  function index(scope, depth) {
    const e = expression(scope, depth);
    return pick([e, `${e} & 7`, `${e} % 6`, `(${e} & 7) - 1`, `Math.min(${e}, 5)`, `${e} >>> 29`]);
  }

  function condition(scope, depth) {
    const e = () => expression(scope, depth);
    const c = () => condition(scope, below(depth));
    return pick([
      () => `${e()} ${pick(['<', '<=', '>', '>=', '===', '!=='])} ${e()}`,
      () => `${e()} >>> 0 < ${e()}`,
      () => `${e()} & ${1 << below(3)}`,
      () => (depth ? `!(${c()})` : e()),
      () => (depth ? `((${c()}) ${pick(['&&', '||'])} (${c()}))` : e()),
    ])();
  }

  function loop(scope, depth) {
    const [i, label] = [`i${names++}`, `loop${names++}`];
    const jumps = [...scope.jumps, 'break', 'continue', `break ${label}`, `continue ${label}`];
    const bound = pick([below(8), `(${expression(scope, 1)} & 7)`]);
    const body = block({ ...scope, values: [...scope.values, i, i], jumps }, depth);
    return pick([
      `${label}: for (let ${i} = 0; ${i} ${pick(['<', '<='])} ${bound}; ${i}++) ${body}`,
      `${label}: for (let ${i} = ${bound}; ${i} >= 0; ${i} -= 2) ${body}`,
      `let ${i} = 0;\n${label}: while (${i}++ < ${bound}) ${body}`,
      `let ${i} = 0;\n${label}: do ${body} while (++${i} < ${bound});`,
    ]);
  }

  function statement(scope, depth) {
    const e = () => expression(scope, 2);
    const c = () => condition(scope, 1);
    const inner = () => block(scope, depth - 1);
    const simple = [
      () => `${pick(scope.variables)} ${pick(['=', '^='])} ${e()};`,
      () => `kept[${index(scope, 1)}] = ${e()};`,
      () => `y[g.id] = Math.imul(y[g.id], 31) ^ ${e()};`,
      () => `if (${c()}) ${pick(scope.jumps)};`,
      () => {
        const declaration = `let v${names} = ${e()};`;
        scope.variables = [...scope.variables, `v${names++}`];
        return declaration;
      },
    ];
    const compound = [
      () => `if (${c()}) ${inner()}`,
      () => `if (${c()}) ${inner()} else ${inner()}`,
      () => loop(scope, depth - 1),
      () => loop(scope, depth - 1),
      () => {
        const clause = (head) => `${head}: ${inner()} ${pick(['break;', ''])}`;
        return `switch (${e()} & 3) {\n${['case 0', 'default', 'case 2'].map(clause).join('\n')}\n}`;
      },
    ];
    return pick(depth > 0 && random() < 0.6 ? compound : simple)();
  }

  function block(outer, depth) {
    const scope = { ...outer };
    return `{\n${range(1 + below(3), () => statement(scope, depth)).join('\n')}\n}`;
  }

  const scope = { variables: ['a', 'b'], values: ['g.id', 'n'], helpers: [], jumps: ['return'] };
  const helpers = range(below(3), (i) => {
    const own = { ...scope, variables: ['p', 'q', 'a'], jumps: ['return p', 'return q ^ 1'] };
    const text = `function f${i}(p, q) {\n${block(own, 1)}\nreturn ${expression(own, 2)};\n}`;
    scope.helpers = [...scope.helpers, `f${i}`];
    return text;
  });
  return `({ x, n, y }, g) => {
const kept = g.array(g.i32, 6);
let a = x[g.id % 7], b = g.id;
${helpers.join('\n')}
${range(2, () => block(scope, 3)).join('\n')}
for (const v of [a, b, kept[0], kept[5], kept[g.id % 6]]) y[g.id] = Math.imul(y[g.id], 31) ^ v;
}`;
}

function randomCase(seed) {
  const body = generate(seed);
  return {
    signature: { x: input(i32), n: i32, y: output(i32) },
    args: { x: [5, -3, 0, 2147483647, 12, -2147483648, 1], n: seed % 7, y: THREADS },
    size: { threads: THREADS },
    body,
    reference: new Function(`return ${body}`)(),
  };
}

const entries = (name, count, caseOf) => range(count, (seed) => [`${name} ${seed}`, caseOf(seed)]);

export default Object.fromEntries([
  ...entries('seed', KERNELS, randomCase),
  ...entries('widths', 4, widthsCase),
  // Seeds 1624 and 5966 write through an element that a loop assigned.
  ['objects', objectsCase([...range(24), 1624, 5966])],
  ['null, classes and lists', absentCase(range(16))],
]);
