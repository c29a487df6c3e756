// Works out a launch from counts that are on the device, as geometryOf does on the host.
export function geometry({ counts, words, workgroup, maxGroups, countsGroups, canFold }, g) {
  const wanted = g.unroll(3, (axis) =>
    axis < counts.length ? g.i32(Math.max(counts[axis], 0)) : 1,
  );
  const threads = wanted.map((count, axis) => (countsGroups ? count * workgroup[axis] : count));
  const groups = wanted.map((count, axis) =>
    countsGroups ? count : Math.ceil(count / workgroup[axis]) | 0,
  );
  const productOf = (sizes) =>
    sizes.reduce((product, size) => Math.min(product * g.i64(size), 1n << 31n), 1n);
  const total = productOf(wanted) * (countsGroups ? productOf([...workgroup]) : 1n);
  const fits = Math.max(...groups) <= maxGroups;
  const isTooLarge = total > 1n << 30n || (total > 0n && !fits && !canFold);
  if (isTooLarge) g._trap();

  const all = isTooLarge || total === 0n ? 0 : (groups[0] * groups[1] * groups[2]) | 0;
  const rows = Math.ceil(all / maxGroups) | 0;
  const dispatched = canFold || all === 0 ? [Math.ceil(all / rows) | 0, rows, 1] : groups;
  [...threads, ...groups, ...dispatched].forEach((word, i) => {
    words[i] = word;
  });
}
