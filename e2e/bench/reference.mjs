// The right answers, in float64 on the CPU, sharing no code with any contender.

/**
 * The error allowed, as a share of the root of the sum of the squared terms. Adding in f32 stays
 * below it in any sensible order; f16 or TF32 products do not.
 */
const TOLERANCE = 1e-4;
const MAX_TERMS_CHECKED_IN_FULL = 2 ** 24;
const SAMPLES = 500;

/** Each operation as a matrix whose every element is the sum of `terms` values of `term`. */
const OPERATIONS = {
  matmul: ([a, b], [[rows, terms], [, columns]]) => ({
    rows,
    columns,
    terms,
    term: (row, column, i) => a[row * terms + i] * b[i * columns + column],
  }),
  sum: ([x]) => ({ rows: 1, columns: 1, terms: x.length, term: (_row, _column, i) => x[i] }),
  // Negation is a peer's cheapest op, and also what saxpy gives for a = -1 and y = 0.
  launch: ([x]) => ({ rows: x.length, columns: 1, terms: 1, term: (row) => -x[row] }),
};

function indicesToCheck({ rows, columns, terms }, random) {
  const length = rows * columns;
  if (length <= SAMPLES || length * terms <= MAX_TERMS_CHECKED_IN_FULL) {
    return Array(length).keys();
  }
  const corners = [0, columns - 1, length - columns, length - 1];
  return [...corners, ...Array.from({ length: SAMPLES }, () => Math.floor(random() * length))];
}

/** Says what is wrong with `output`, or nothing if it is right. */
export function findMistake({ operation, shapes }, inputs, output, random) {
  const reference = OPERATIONS[operation](inputs, shapes);
  const { rows, columns, terms, term } = reference;
  if (output.length !== rows * columns) return `${output.length} values, not ${rows * columns}`;
  for (const index of indicesToCheck(reference, random)) {
    const row = Math.floor(index / columns);
    const column = index % columns;
    let expected = 0;
    let squares = 0;
    for (let i = 0; i < terms; i++) {
      const value = term(row, column, i);
      expected += value;
      squares += value * value;
    }
    const close = Math.abs(output[index] - expected) <= TOLERANCE * Math.sqrt(squares);
    if (!close) return `[${row}, ${column}] is ${output[index]}, not ${expected}`;
  }
}
