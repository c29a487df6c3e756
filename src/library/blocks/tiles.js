// The product of two tiles, which matmul, convolution and attention share.
//
// An operand is a set of lines, each of some depth: the rows of the left matrix, or the columns of the
// right one. A workgroup of `down` × `across` threads walks along them, `depth` at a time, through
// workgroup memory. There four lines make a quad. Each thread keeps `rows` rows of `quads` quads.

// An operand says how it lies in memory, and so which of its elements neighbouring threads fetch. If
// it `isDeep`, each line is in a row. Otherwise lines lie side by side. If it `isWide`, four of those are
// read as a vector, and if not, a quad's lines lie far apart, so that threads stay adjacent.

// Workgroup memory for `size` lines. With one more quad a step, deep stores spread over the banks.
export function stagingFor(size, depth, g) {
  return g.shared(g.vec(g.f32, 4), depth * (size / 4 + 1));
}

// Moves `size` lines from `first` on into `staging`. The source has `count` lines, gives a cursor for
// one, and reads at a cursor and a depth.
export function loaderOf(
  { isDeep, isWide, count, cursorOf, read },
  first,
  size,
  depth,
  staging,
  g,
) {
  const quads = size / 4;
  const stride = isDeep ? quads + 1 : quads;
  const lineOf = (quad, lane) => first + (isDeep || isWide ? 4 * quad + lane : quad + lane * quads);

  const [near, far] = isDeep ? [depth, quads] : [quads, depth];
  const pieces = g.unroll(Math.ceil((near * far) / g.groupSize), (i) => {
    const [own, other] = [g.local % near, ((g.local / near) | 0) + (i * g.groupSize) / near];
    const [quad, step] = isDeep ? [other, own] : [own, other % depth];
    const cursors = g.unroll(isWide ? 1 : 4, (lane) =>
      cursorOf(Math.min(lineOf(quad, lane), count - (isWide ? 4 : 1))),
    );
    return {
      step,
      cursors,
      isUsed: other < far,
      slot: isDeep ? step * stride + quad : g.local + i * g.groupSize,
    };
  });
  return {
    lineOf,
    // `within(read, index)` reads at that index along the lines.
    fetch: (from, within) =>
      pieces.map(({ step, cursors }) =>
        within(
          (j) =>
            isWide ? read(cursors[0], j) : g.vec(...cursors.map((cursor) => read(cursor, j))),
          from + step,
        ),
      ),
    stage: (fetched) =>
      pieces.forEach(({ isUsed, slot }, i) => {
        if (isUsed) staging[slot] = fetched[i];
      }),
    // The offset is a constant.
    quadAt: (step, quad, offset) => staging[quad + (step * stride + offset)],
  };
}

// This thread's share of a tile, with sums that start at 0. Its quads of rows are `y + i * down`, and
// those of columns `x + i * across`. With `slices`, the workgroup has so many times the threads, and each
// slice of them takes its part of every step.
export function shareOf({ down, across, rows, depth, slices = 1 }, quads, g) {
  const local = slices === 1 ? g.local : g.local % (down * across);
  const slice = slices === 1 ? 0 : (g.local / (down * across)) | 0;
  const skipped = slices === 1 ? 0 : slice * (depth / slices);
  // Each 32 threads cover a compact patch of the tile, in pairs, so that they read few quads.
  const patchWidth = Math.min(across, 8);
  const patchesAcross = across / patchWidth;
  const [patch, pair] = [local >> 5, (local % 32) >> 1];
  const x = (patch % patchesAcross) * patchWidth + (pair % patchWidth);
  const pairRow = ((patch / patchesAcross) | 0) * (16 / patchWidth) + ((pair / patchWidth) | 0);
  const y = 2 * pairRow + (local % 2);

  // The products wind down one column of quads and up the next, and every other quad is kept
  // mirrored. Each product then shares an operand with the last, which saves a register read.
  const sums = g.unroll(quads, () => g.array(g.vec(g.f32, 4), rows));
  const mirrored = (v) => g.vec(v.w, v.z, v.y, v.x);
  const orders = [g.unroll(rows, (turn) => turn), g.unroll(rows, (turn) => rows - 1 - turn)];
  return {
    x,
    y,
    local,
    slice,
    rowOf: (lineOf, row) => lineOf(y + (row >> 2) * down, row & 3),
    sumAt: (row, i) => ((row + i) & 1 ? mirrored(sums[i][row]) : sums[i][row]),
    scale: (row, factor) =>
      sums.forEach((column) => {
        column[row] *= factor;
      }),
    // The left operand may say which products a row `skips`.
    add(a, b, step, done) {
      const { skips = () => false } = a;
      const left = g.unroll(rows / 4, (i) => a.quadAt(skipped + step, y, i * down, done));
      const right = g.unroll(quads, (i) => b.quadAt(skipped + step, x, i * across));
      const factors = g.unroll(rows, (row) => g.vec(g.f32, 4)(left[row >> 2][row & 3]));
      g.unroll(quads, (i) => {
        const [column, order] = [sums[i], orders[i & 1]];
        const sides = [right[i], mirrored(right[i])];
        g.unroll(rows, (turn) => {
          const row = order[turn];
          const before = column[row];
          column[row] = g.fma(factors[row], sides[turn & 1], before);
          if (skips(row, step, done)) column[row] = before;
        });
      });
    },
  };
}

// Adds the products of two loaders' lines, from `begin` to `end` along them. `isShallow` says that
// the lines are shorter than `depth`, and `padding` that so much of the first step is known to be zeros.
export function multiplyTiles(
  share,
  a,
  b,
  begin,
  end,
  { depth, slices = 1, isShallow = false, padding = 0 },
  g,
) {
  const fetch = (from, within) => [a.fetch(from, within), b.fetch(from, within)];
  const stage = (fetched) => {
    a.stage(fetched[0]);
    b.stage(fetched[1]);
    g.barrier();
  };

  // The first step takes the remainder, padded in front with zeros, so that the rest are whole.
  const steps = ((end - begin + depth - 1) / depth) | 0;
  const first = end - steps * depth;
  stage(fetch(first, (read, j) => (j < begin ? g.vec(g.f32, 4)(0) : read(j))));
  for (let done = 0; done < steps; done++) {
    // The next tiles are on their way while these are multiplied. The last step fetches in vain.
    const ahead = Math.max(Math.min(first + done * depth + depth, end - depth), 0);
    const next = fetch(ahead, (read, j) => read(isShallow ? 0 : j));
    if (done > 0) g.unroll(padding, (step) => share.add(a, b, step, done));
    g.unroll(depth / slices - padding, (step) => share.add(a, b, padding + step, done));
    g.barrier();
    stage(next);
  }
}
