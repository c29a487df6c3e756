// The state starts with the count of steps, and the three factors that `adamwUpdate` takes from it.
// Once the count is too large to go on in an f32, the corrections have long been 1.
export function adamwCount({ state, log1, log2, weightDecay, rates = null, rate = rates[0] }, g) {
  const count = state[0].x + 1;
  // This is 1 - beta ** count, which keeps its digits for a beta close to 1.
  const correction = (log) => -Math.expm1(count * log);
  state[0] = g.vec(
    count,
    rate / correction(log1),
    1 / Math.sqrt(correction(log2)),
    rate * weightDecay,
  );
}

function quadAt(x, isWide, at, g) {
  if (isWide) return x[at];
  return g.vec(...g.unroll(4, (lane) => x[Math.min(4 * at + lane, x.length - 1)]));
}

function storeQuad(x, isWide, at, quad, g) {
  if (isWide) x[at] = quad;
  else
    g.unroll(4, (lane) => {
      if (4 * at + lane < x.length) x[4 * at + lane] = quad[lane];
    });
}

// A thread takes four floats of one of the `parts`, whose threads start at its `begin`.
export function adamwUpdate({ parts, state, first, second, share1, share2, epsilon }, g) {
  const [, stepSize, rootScale, decay] = state[0];
  const update = ({ values, gradients, begin, isWide }) => {
    const at = g.id - begin;
    const [value, gradient] = [quadAt(values, isWide, at, g), quadAt(gradients, isWide, at, g)];
    let [mean, square] = [state[first + g.id], state[second + g.id]];
    mean += (gradient - mean) * share1;
    square = square * (1 - share2) + gradient * gradient * share2;
    state[first + g.id] = mean;
    state[second + g.id] = square;
    const direction = mean / (square.map((lane) => Math.sqrt(lane)) * rootScale + epsilon);
    storeQuad(values, isWide, at, value - (value * decay + direction * stepSize), g);
  };
  const choose = (i) => {
    if (i === parts.length - 1 || g.id < parts[i + 1].begin) update(parts[i]);
    else choose(i + 1);
  };
  choose(0);
}
