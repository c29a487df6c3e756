// What each operation must give, from the float64 answers that the library's tests use.
import * as answers from '../library/reference/answers.mjs';
import { findMistake } from '../library/reference/compare.mjs';
import { linesOf, permute } from '../library/reference/shapes.mjs';
import { ARRAY_OPERATIONS } from './array-reference.mjs';

/**
 * The error allowed, as a share of an answer's size. Adding in f32 stays below the first in any
 * sensible order; f16 or TF32 products do not. The second lets peers add in f16.
 */
const TOLERANCES = { f32: 1e-4, f16: 0.05 };
const effortFor = ({ cost }) => ({ steps: 2 ** 21, samples: cost < 2 ** 18 ? 200 : 12 });

export const gelu = (x) => 0.5 * x * (1 + Math.tanh(0.7978845608 * x * (1 + 0.044715 * x * x)));

/** Libraries break ties in their own ways, so indices are judged by what they point to. */
function pointingTo(x, axis, perLine, answer) {
  const { start, step } = linesOf(x.shape, axis);
  const follow = (index, i) => x.data[start(Math.floor(i / perLine)) + step(Number(index))];
  return { ...answer, decode: (indices) => Array.from(indices, follow) };
}

function largest(length, element) {
  let value = -Infinity;
  for (let j = 0; j < length; j++) value = Math.max(value, element(j));
  return [value];
}

/** From the inputs and the options to an answer, or a list of them. */
const OPERATIONS = {
  ...ARRAY_OPERATIONS,
  matmul: ([a, b]) => answers.matmul(a, b),
  matmulTransposed: (inputs, { transposed }) =>
    answers.matmul(...inputs.map((x, i) => (transposed[i] ? permute(x, [1, 0]) : x))),
  sum: ([x], options) => answers.sum(x, options),
  argmax: ([x], options) => pointingTo(x, options.axis, 1, answers.alongAxis(x, options, largest)),
  gelu: ([x]) => answers.map(gelu, x),
  add: (inputs) => answers.map((a, b) => a + b, ...inputs),
  softmax: ([x]) => answers.softmax(x),
  layerNorm: ([x, weight, bias]) => answers.layerNorm(x, { weight, bias }),
  transpose: ([x], { axes }) => answers.transpose(x, axes),
  cumsum: ([x]) => answers.cumsum(x, { axis: -1 }),
  sort: ([x]) => answers.sort(x),
  topk([x], { k }) {
    const values = answers.sort(x, { descending: true, k });
    return [values, pointingTo(x, -1, k, values)];
  },
  conv2d: ([x, w], options) => answers.conv2d(x, w, options),
  depthwise: ([x, w], options) => answers.conv2d(x, w, options),
  attention: (inputs) => answers.attention(...inputs),
  fft: (inputs) => Object.values(answers.fft(...inputs)),
  // Negation is a peer's cheapest op, and also what saxpy gives for a = -1 and y = 0.
  launch: ([x]) => answers.map((value) => -value, x),
};

export const answersTo = ({ operation, options }, inputs) =>
  [OPERATIONS[operation](inputs, options)].flat();

/** Says what is wrong with `values`, or nothing if they are right. */
export const judge = ({ type }, answer, values) =>
  findMistake(answer.decode?.(values) ?? values, answer, {
    tolerance: TOLERANCES[type],
    ...effortFor(answer),
  });
