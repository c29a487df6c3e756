// Finds where results differ from what they should be.

const SMALLEST_NORMAL = 2 ** -126;

/** How many f32 steps lie between two numbers. Subnormals are the device's, so they count as 0. */
export function stepsBetween(a, b, hasSignedZeros) {
  if (Object.is(a, b)) return 0;
  if (a === b) return hasSignedZeros ? Infinity : 0;
  if (!Number.isFinite(a) || !Number.isFinite(b)) return Infinity;
  if (Math.max(Math.abs(a), Math.abs(b)) <= SMALLEST_NORMAL) return 0;
  return Math.abs(a - b) / 2 ** (Math.floor(Math.log2(Math.abs(b))) - 23);
}

export const show = (value) => (Object.is(value, -0) ? '-0' : String(value));

/** Both sides map names to arrays, whose items may be lists and objects. A bool counts as 0 or 1. */
export function compare(actual, expected, options = {}) {
  const { ulps = 0, within = 0, hasSignedZeros, describe = (name, i) => `${name}[${i}]` } = options;
  const plain = (value) => (typeof value === 'boolean' ? Number(value) : value);
  const wrong = [];
  let worst = 0;
  const visit = (got, wanted, place) => {
    if (typeof wanted === 'object') {
      // A matrix is read as a flat list.
      for (const [key, item] of Object.entries(Array.isArray(wanted) ? wanted.flat() : wanted))
        visit(got?.[key], item, () => `${place()}.${key}`);
      return;
    }
    if (within > 0 && Math.abs(got - wanted) <= within) return;
    const steps = stepsBetween(plain(got), plain(wanted), hasSignedZeros);
    worst = Math.max(worst, steps);
    if (steps > ulps && wrong.length < 8)
      wrong.push(`${place()} is ${show(got)}, not ${show(wanted)}`);
  };
  for (const [name, values] of Object.entries(expected)) {
    visit(actual[name].length, values.length, () => `${name}.length`);
    for (let i = 0; i < values.length; i++)
      if (!Object.is(actual[name][i], values[i]))
        visit(actual[name][i], values[i], () => describe(name, i));
  }
  return { wrong, worst };
}
