// Decides which outputs are right. The reference covers the end of one; the contenders confirm the
// rest for each other.

/** As a share of the largest value. */
const TOLERANCE = 1e-3;

/** How far the end of `output` is from `expected`, as a share of the largest value. */
export function distance(output, expected) {
  const start = output.length - expected.length;
  let [largest, furthest] = [0, 0];
  for (const [i, value] of expected.entries()) {
    largest = Math.max(largest, Math.abs(value));
    // On its way here, a NaN became null.
    furthest = Math.max(furthest, Math.abs((output[start + i] ?? NaN) - (value ?? NaN)));
  }
  return furthest / largest;
}

/** Why `run` has no figure, if so. `others` are the runs of the other contenders. */
export function objection(run, reference, others) {
  const { output, way, tolerance = TOLERANCE } = run;
  const isNear = (expected) => distance(output, expected) <= tolerance;
  const wrong = (source, expected) => ({
    status: 'wrong',
    detail: `${way} is off ${source} by ${distance(output, expected).toPrecision(2)} of the largest value`,
  });
  if (reference.length && !isNear(reference)) return wrong('the reference', reference);
  if (reference.length === output.length) return;

  const witnesses = others.filter(
    (other) =>
      !other.tolerance && !(reference.length && !(distance(other.output, reference) <= TOLERANCE)),
  );
  if (witnesses.some((other) => isNear(other.output))) return;
  if (witnesses.length) return wrong(witnesses[0].contender, witnesses[0].output);
  if (!reference.length)
    return { status: 'skipped', detail: 'no other contender confirms its result' };
}
