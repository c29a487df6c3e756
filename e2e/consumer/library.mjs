// The library against float64. Each check returns the result's shape, and its worst error as a
// share of the summed sizes of the terms.
import { matmul, sum } from 'gridloom';
import { randomData, seeded } from '../bench/random.mjs';

const random = seeded(1);

function relativeError(value, count, term) {
  let exact = 0;
  let size = Number.MIN_VALUE;
  for (let i = 0; i < count; i++) {
    exact += term(i);
    size += Math.abs(term(i));
  }
  return Math.abs(value - exact) / size;
}

/** Which of an operand's matrices each matrix of the result uses. Batches align at their ends. */
function broadcast(index, batch, own) {
  let [rest, stride, found] = [index, 1, 0];
  for (let axis = -1; axis >= -own.length; axis--) {
    found += stride * ((rest % batch.at(axis)) % own.at(axis));
    stride *= own.at(axis);
    rest = Math.floor(rest / batch.at(axis));
  }
  return found;
}

export async function checkMatmul(gpu, [left, right]) {
  const [a, b] = [randomData(left, random), randomData(right, random)];
  const result = gpu.scope(() =>
    matmul(gpu.array(a, { shape: left }), gpu.array(b, { shape: right })),
  );
  const values = await result.read();
  result.dispose();

  const [m, k, n] = [left.at(-2) ?? 1, left.at(-1), right.length > 1 ? right.at(-1) : 1];
  const batch = result.shape.slice(0, Math.max(left.length, right.length, 2) - 2);
  const error = values.reduce((worst, value, i) => {
    const matrix = Math.floor(i / (m * n));
    const row = (broadcast(matrix, batch, left.slice(0, -2)) * m + (Math.floor(i / n) % m)) * k;
    const column = broadcast(matrix, batch, right.slice(0, -2)) * k * n + (i % n);
    const term = (j) => a[row + j] * b[column + j * n];
    return Math.max(worst, relativeError(value, k, term));
  }, 0);
  return { shape: result.shape, error };
}

export async function checkSum(gpu, shape) {
  const x = randomData(shape, random);
  const result = gpu.scope(() => sum(gpu.array(x, { shape })));
  const [value] = await result.read();
  result.dispose();
  return { shape: result.shape, error: relativeError(value, x.length, (i) => x[i]) };
}
