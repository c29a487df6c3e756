// Runs a program of mistakes.mjs or drafts.mjs, and judges it by JavaScript.
//
// In any text of a row, ⟦wrong→right⟧ marks what the cure changes. A row has:
//
//   code      the statements of a kernel, which has those of ARRAYS that they name
//   mapping   in place of `code`, the function of a map over `x`
//   says      what the error has to say. Without it, the program has to run as it is.
//   around    the statements before the kernel or the map
//   entries   more of the signature
//   names     more of the destructured parameter
//   captures  the list of an `fn` in which the cure wraps the body
//   judge     what to run as JavaScript, if the code has operators on vectors or the like
import * as gridloom from 'gridloom';
import { checkCases } from '../conformance/check.mjs';
import { compare } from '../conformance/compare.mjs';

const X = [0.5, -1.25, 2, 3.75, 0, 7];
const ARRAYS = {
  x: ['input(f32)', X],
  n: ['input(i32)', [3, 0, -2, 5, 1, 4]],
  image: ['input(f32)', X],
  points: ['input(vec(f32, 3))', [...X, ...X.toReversed(), 1, 2, 3, 4, 5, 6]],
  bodies: [
    'input(struct({ mass: f32, at: vec(f32, 2) }))',
    X.map((mass, i) => ({ mass, at: [i, 1] })),
  ],
  y: ['output(f32)', 6],
  counts: ['output(i32)', 6],
  colours: ['output(vec(f32, 3))', 6],
};
const CLOSE = { ulps: 16, within: 1e-5 };

const side = (group) => (text) => text.replace(/⟦(.*?)→(.*?)⟧/gs, group);
export const MISTAKEN = side('$1');
export const CURED = side('$2');

/** The expression's value in a module that imports all of the package. */
const evaluate = (around, expression) =>
  new Function(...Object.keys(gridloom), `'use strict'; ${around}\nreturn ${expression};`)(
    ...Object.values(gridloom),
  );

async function tryMap(gpu, { around = '', mapping }, version) {
  const f = evaluate(version(around), version(mapping));
  const y = await gridloom.map(f, gpu.array(X)).read();
  return compare({ y }, { y: X.map((v) => f(v)) }, CLOSE).wrong;
}

async function tryKernel(gpu, row, version) {
  const { code, around = '', entries = '', names = '', captures, judge = code } = row;
  const used = Object.keys(ARRAYS).filter((name) => new RegExp(`(?<![.\\w])${name}\\b`).test(code));
  const signature = used.map((name) => `${name}: ${ARRAYS[name][0]}`);
  const bodyOf = (statements) => `({ ${used}, ${names} }, g) => {\n${statements}\n}`;
  const body = captures ? `⟦→fn(⟧${bodyOf(code)}⟦→, () => [${captures}])⟧` : bodyOf(code);
  const parts = `{ signature: { ${signature}, ${entries} }, body: ${body} }`;
  const testCase = {
    ...evaluate(version(around), version(parts)),
    // A mistake may not be JavaScript that runs.
    reference:
      row.says && version === MISTAKEN ? () => {} : evaluate(CURED(around), CURED(bodyOf(judge))),
    args: Object.fromEntries(used.map((name) => [name, ARRAYS[name][1]])),
    shapes: { image: [2, 3] },
    options: { workgroup: 6 },
    size: { threads: 6 },
    ...CLOSE,
  };
  return (await checkCases({ interpreter: gpu, gpus: {} }, [testCase])).problems;
}

/** Lists the error or the wrong answers of one version of a row. */
export const problemsOf = (gpu, row, version) =>
  (row.mapping ? tryMap : tryKernel)(gpu, row, version).catch((error) => [error.message]);
