// Each workgroup sums `steps` tiles of `quads`, which is `x` four elements at a time. A thread keeps
// `loads` running sums, so that it has that many loads in flight.
export function sum({ quads, x, sums, steps, loads }, g) {
  const tile = loads * g.groupSize;
  const first = g.group * steps * tile + g.local;
  const running = g.unroll(loads, (i) => quads[first + i * g.groupSize]);
  for (let step = 1; step < steps; step++) {
    g.unroll(loads, (i) => {
      running[i] += quads[first + step * tile + i * g.groupSize];
    });
  }

  let quad = running[0];
  g.unroll(loads - 1, (i) => {
    quad += running[i + 1];
  });
  const leftover = g.id < 3 ? x[4 * quads.length + g.id] : 0;
  const total = g.groupSum(quad.x + quad.y + (quad.z + quad.w) + leftover);
  if (g.local === 0) sums[g.group] = total;
}

export function sumSlices({ x, sums }, g) {
  let total = x[g.id];
  for (let i = g.id + sums.length; i < x.length; i += sums.length) total += x[i];
  sums[g.id] = total;
}
