// Random kernels of floats, with all kinds of control flow and of memory. Values stay near 1, so that
// differences of them are exact enough.
import { f32, i32, inout, input } from 'gridloom';
import { choices } from '../conformance/cases/random/choices.mjs';

const THREADS = 4;
const ROW = 6;
const TRAIL = 12;

export function randomKernel(seed) {
  const { random, below, pick, oneOf } = choices(seed);
  const literal = () => (2 * random() - 1).toFixed(2);
  let names = 0;
  // Threads that meet keep out of each other's arrays, and meet only where all come.
  const meets = random() < 0.3;

  const index = ({ counters }, length) =>
    oneOf(
      () => `${below(length)}`,
      () => `(g.id + ${pick(counters)}) % ${length}`,
      () => `(${pick(counters)} * 2 + ${below(3)}) % ${length}`,
    );

  const leaf = (scope) =>
    oneOf(
      () => pick(scope.floats),
      () => pick(scope.floats),
      () => pick(scope.floats),
      () => 'x[g.id]',
      () => 'own[g.id]',
      () => `table[${index(scope, ROW)}]`,
      () => `list[${index(scope, 3)}]`,
      () => (scope.isUniform ? 'cells[g.local + 4]' : 'x[1]'),
      () => (meets ? 'x[2]' : `pair[2 * g.id + ${below(2)}]`),
      () =>
        meets ? 'x[0]' : `trail[g.id * ${TRAIL} + (written * ${1 + below(3)} >> 1) % ${TRAIL}]`,
      () => `table[Math.floor(Math.abs(${pick(scope.floats)}) * 3.7) % ${ROW}]`,
      () => `v.${pick([...'xyz'])}`,
    );

  function value(scope, depth = 2) {
    if (depth === 0) return leaf(scope);
    const [a, b] = [value(scope, depth - 1), value(scope, below(depth))];
    return oneOf(
      () => a,
      () => `(${a} + ${b}) * 0.6`,
      () => `(${a} - ${literal()}) * ${b}`,
      () => `${a} / (2 + Math.sin(${b}))`,
      () => `Math.${pick(['sin', 'tanh', 'atan'])}(${a} - ${b} * 0.7)`,
      () => `Math.${pick(['min', 'max'])}(${a}, ${b} + ${literal()})`,
      () => `(${test(scope)} ? ${a} : ${b})`,
      () => `root(${a} + ${literal()})`,
      () => `g.dot(v, g.vec(${a}, ${b}, 0.5)) * 0.5`,
    );
  }

  const test = (scope) =>
    oneOf(
      () => `${leaf(scope)} > ${literal()} + 0.001`,
      () => `(g.id + ${pick(scope.counters)}) % ${2 + below(2)} === 0`,
      () => `${leaf(scope)} < ${literal()} + 0.001 && ${pick(scope.counters)} > 0`,
    );

  function loop(scope, depth) {
    const [i, label] = [`i${names++}`, `loop${names++}`];
    const isUniform = scope.isUniform && random() < 0.7;
    const loops = isUniform ? scope.loops : [...scope.loops, label];
    const inner = { ...scope, counters: [...scope.counters, i], loops, isUniform };
    const ends = ['n', '3', ...(scope.counters.length === 1 && random() < 0.2 ? ['n * 12'] : [])];
    const end = pick(isUniform ? ends : [...ends, 'g.id', `${pick(scope.counters)} % 4 + 1`]);
    const body = block(inner, depth - 1);
    return oneOf(
      () => `${label}: for (let ${i} = 0; ${i} < ${end}; ${i}++) { ${body} }`,
      () => `${label}: for (let ${i} = 1; ${i} < ${end} + 6; ${i} *= 2) { ${body} }`,
      () => `let ${i} = ${end}; ${label}: while (${i}-- > 0) { ${body} }`,
      () => `let ${i} = 0; ${label}: do { ${body} } while (++${i} < ${end});`,
    );
  }

  function statement(scope, depth) {
    const bounded = () => `Math.tanh(${value(scope)})`;
    const jump = () => {
      if (scope.loops.length && random() < 0.85)
        return `${pick(['break', 'continue'])} ${pick(scope.loops)}`;
      return meets ? 'sum += 1' : 'return';
    };
    const variable = () => pick(['a', 'b', 'c']);
    const together = [
      () => `cells[g.local] = ${bounded()}; g.barrier();
        ${variable()} = cells[${index(scope, 4)}] * cells[0]; g.barrier();`,
      () => `\n${variable()} = g.group${pick(['Sum', 'InclusiveSum'])}(0.3 * ${bounded()});\n`,
      () => `cells[g.local + 4] = ${bounded()};`,
    ];
    if (scope.isUniform && random() < 0.25) return oneOf(...together);
    const simple = [
      () => `${variable()} = ${bounded()};`,
      () => `${variable()} = ${bounded()};`,
      () => `sum += ${value(scope)};`,
      () => `list[${index(scope, 3)}] = ${bounded()};`,
      () => `v = v.yzx.mul(${bounded()}).add(g.vec(0.1, ${bounded()}, 0.2)).mul(0.6);`,
      () => `own[g.id] = ${bounded()};`,
      () => `pair[2 * g.id + ${below(2)}] = ${bounded()};`,
      () => `trail[g.id * ${TRAIL} + written++ % ${TRAIL}] = ${bounded()};`,
      () => `rows[g.id * ${ROW} + ${index(scope, ROW)}] = ${value(scope)};`,
      () => `g.atomicAdd(sums, ${index(scope, 2)}, ${value(scope)});`,
      () => `if (${test(scope)}) ${jump()};`,
      () => {
        const text = `const t${names} = ${bounded()};`;
        scope.floats = [...scope.floats, `t${names++}`];
        return text;
      },
    ];
    if (depth === 0 || random() < 0.55) return oneOf(...simple);
    const arm = { ...scope, isUniform: false };
    return oneOf(
      () => loop(scope, depth),
      () => loop(scope, depth),
      () => `if (${test(scope)}) { ${block(arm, depth - 1)} } else { ${block(arm, 0)} }`,
      () => `if (${test(scope)}) { ${block(arm, depth - 1)} ${jump()}; }`,
    );
  }

  function block(outer, depth, count = 1 + below(3)) {
    const scope = { ...outer };
    return Array.from({ length: count }, () => statement(scope, depth)).join('\n');
  }

  const text = `({ x, table, own, pair, trail, rows, sums, y, n }, g) => {
    const root = (u) => { if (u < 0.2) return u * 0.5; return Math.sqrt(u); };
    let [a, b, c, sum] = [x[g.id], table[0], g.f32(0.25), 0];
    let v = g.vec(a, table[1], 0.5);
    let written = 0;
    const list = g.array(g.f32, 3);
    ${meets ? 'const cells = g.shared(g.f32, 8); g.barrier();' : ''}
    ${block({ floats: ['a', 'b', 'c'], counters: ['n'], loops: [], isUniform: meets }, 3, 5)}
    y[g.id] = sum + a * b + c * v.x + list[1] * v.z;
  }`;
  const [read, written] = [input(f32), inout(f32)];
  return {
    signature: {
      ...{ x: read, table: read, own: written, pair: written, rows: written, sums: written },
      ...{ trail: written, y: written, n: i32 },
    },
    args: {
      ...{ x: THREADS, table: ROW, own: THREADS, pair: 2 * THREADS, rows: ROW * THREADS },
      ...{ trail: TRAIL * THREADS, sums: 2, y: THREADS, n: 2 + below(3) },
    },
    body: new Function(`return ${text}`)(),
    options: { workgroup: THREADS },
    size: { threads: THREADS },
  };
}
