// c = a × b, for batches of an m×k and a k×n matrix. These kernels run unchecked: they clamp what
// they read, and guard what they write.

// Which matrix of a and of b a batch multiplies. Its axes come last first.
export function matricesOf(batch, { batchAxes, batchSizes, aStrides, bStrides }, g) {
  const matrices = { a: 0, b: 0 };
  let rest = batch;
  g.unroll(batchAxes, (axis) => {
    const index = rest % batchSizes[axis];
    matrices.a += index * aStrides[axis];
    matrices.b += index * bStrides[axis];
    rest = (rest / batchSizes[axis]) | 0;
  });
  return matrices;
}

// One thread for each output, for matrices too small to fill a tile.
export function matmulSmall(args, g) {
  const { a, b, c, m, n, k } = args;
  const matrices = matricesOf((g.id / (m * n)) | 0, args, g);
  const row = matrices.a * m + (((g.id / n) | 0) % m);
  const column = matrices.b * k * n + (g.id % n);
  let sum = 0;
  for (let i = 0; i < k; i++) sum += a[row * k + i] * b[column + i * n];
  c[g.id] = sum;
}

// A workgroup of `down` × `across` threads computes a tile of c. Each thread keeps `rows` rows of
// `quads` four-column vectors in registers, and the group walks along k, `depth` at a time.
// With `isWide`, b and c are arrays of such vectors. With `isSplit`, each group takes only
// `span` of k, and c has a slice for each split. `isShallow` says that k is below `depth`.
export function matmul(args, g) {
  const {
    a,
    b,
    c,
    m,
    n,
    k,
    batches,
    span,
    isSplit,
    down,
    across,
    rows,
    quads,
    depth,
    isWide,
    isShallow,
  } = args;
  const quad = g.vec(g.f32, 4);
  const tileRows = down * rows;
  const tileQuads = across * quads;
  const width = isWide ? n >> 2 : n;
  const tileWidth = isWide ? tileQuads : 4 * tileQuads;
  // Without vectors in memory, a quad's columns lie far apart, so that threads stay adjacent.
  const columnOf = (index, lane) => firstColumn + index + lane * tileQuads;

  const tilesAcross = ((width + tileWidth - 1) / tileWidth) | 0;
  const tilesDown = ((m + tileRows - 1) / tileRows) | 0;
  const firstColumn = (g.group % tilesAcross) * tileWidth;
  const firstRow = (((g.group / tilesAcross) | 0) % tilesDown) * tileRows;
  const slice = (g.group / (tilesAcross * tilesDown)) | 0;
  const matrices = matricesOf(slice % batches, args, g);
  const begin = isSplit ? ((slice / batches) | 0) * span : 0;
  const end = isSplit ? Math.min(begin + span, k) : k;

  // a's tile is transposed, four rows to a quad. The odd stride spreads its stores over the banks.
  const aStride = tileRows / 4 + 1;
  const aTile = g.shared(quad, depth * aStride);
  const bTile = g.shared(quad, depth * tileQuads);
  const aStep = g.groupSize / depth;
  const bStep = g.groupSize / tileQuads;
  const [aDepth, aQuad] = [g.local % depth, (g.local / depth) | 0];
  const [bQuad, bDepth] = [g.local % tileQuads, (g.local / tileQuads) | 0];
  const aStarts = g.unroll(Math.ceil(tileRows / 4 / aStep), (i) =>
    g.unroll(
      4,
      (lane) => (matrices.a * m + Math.min(firstRow + 4 * (aQuad + i * aStep) + lane, m - 1)) * k,
    ),
  );
  const bStarts = g.unroll(
    isWide ? 1 : 4,
    (lane) => matrices.b * k * width + Math.min(columnOf(bQuad, lane), width - 1),
  );

  // `within(read, index)` reads at that index along k.
  const fetch = (from, within) => ({
    a: g.unroll(aStarts.length, (i) => {
      const at = aStarts[i];
      return within(
        (j) => g.vec(a[at[0] + j], a[at[1] + j], a[at[2] + j], a[at[3] + j]),
        from + aDepth,
      );
    }),
    b: g.unroll(Math.ceil(depth / bStep), (i) => {
      const at = (j, lane) => b[bStarts[lane] + j * width];
      return within(
        (j) => (isWide ? at(j, 0) : g.vec(at(j, 0), at(j, 1), at(j, 2), at(j, 3))),
        from + ((bDepth + i * bStep) % depth),
      );
    }),
  });
  const stage = (fetched) => {
    g.unroll(fetched.a.length, (i) => {
      if (aQuad + i * aStep < tileRows / 4)
        aTile[aDepth * aStride + aQuad + i * aStep] = fetched.a[i];
    });
    g.unroll(fetched.b.length, (i) => {
      if (bDepth + i * bStep < depth) bTile[g.local + i * g.groupSize] = fetched.b[i];
    });
    g.barrier();
  };

  // The first step takes the remainder, padded in front with zeros, so that the rest are whole.
  const steps = ((end - begin + depth - 1) / depth) | 0;
  const first = end - steps * depth;
  stage(fetch(first, (read, j) => (j < begin ? quad(0) : read(j))));

  // Each 32 threads cover a compact patch of the tile, in pairs, so that they read few quads.
  const patchWidth = Math.min(across, 8);
  const patchesAcross = across / patchWidth;
  const [patch, pair] = [g.local >> 5, (g.local % 32) >> 1];
  const x = (patch % patchesAcross) * patchWidth + (pair % patchWidth);
  const pairRow = ((patch / patchesAcross) | 0) * (16 / patchWidth) + ((pair / patchWidth) | 0);
  const y = 2 * pairRow + (g.local % 2);

  // The products wind down one column of quads and up the next, and every other quad is kept
  // mirrored. Each product then shares an operand with the last, which saves a register read.
  const sums = g.unroll(quads, () => g.array(quad, rows));
  const mirrored = (v) => g.vec(v.w, v.z, v.y, v.x);
  const orders = [g.unroll(rows, (turn) => turn), g.unroll(rows, (turn) => rows - 1 - turn)];
  for (let done = 0; done < steps; done++) {
    // The next tiles are on their way while these are multiplied. The last step fetches in vain.
    const ahead = Math.max(Math.min(first + done * depth + depth, end - depth), 0);
    const next = fetch(ahead, (read, j) => read(isShallow ? 0 : j));
    g.unroll(depth, (step) => {
      const left = g.unroll(rows / 4, (i) => aTile[y + (step * aStride + i * down)]);
      const right = g.unroll(quads, (i) => bTile[x + (step * tileQuads + i * across)]);
      const factors = g.unroll(rows, (row) => quad(left[row >> 2][row & 3]));
      g.unroll(quads, (i) => {
        const [column, order] = [sums[i], orders[i & 1]];
        const sides = [right[i], mirrored(right[i])];
        g.unroll(rows, (turn) => {
          const row = order[turn];
          column[row] = g.fma(factors[row], sides[turn & 1], column[row]);
        });
      });
    });
    g.barrier();
    stage(next);
  }

  g.unroll(rows, (r) => {
    const row = firstRow + 4 * (y + (r >> 2) * down) + (r & 3);
    if (row >= m) return;
    g.unroll(quads, (i) => {
      const sum = (r + i) & 1 ? mirrored(sums[i][r]) : sums[i][r];
      g.unroll(isWide ? 1 : 4, (lane) => {
        const column = columnOf(x + i * across, lane);
        if (column < width) c[(slice * m + row) * width + column] = isWide ? sum : sum[lane];
      });
    });
  });
}
