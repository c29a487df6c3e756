// The product of f16 matrices on the device's own matrices, summed in f32.
import { startOf, storeSums } from './matmul.js';

// Moves `size` lines into workgroup memory as they lie, eight numbers at a time, which is what the
// operand's array holds and counts in. One more in each row spreads them over the banks.
function octetLoader(operand, start, count, first, size, { k, depth }, g) {
  const isDeep = !!operand.isDeep;
  const [rows, octets] = isDeep ? [size, depth / 8] : [depth, size / 8];
  const staging = g.shared(g.vec(g.u32, 4), rows * (octets + 1));
  const octet = g.local % octets;
  const pieces = g.unroll(
    (rows * octets) / g.groupSize,
    (i) => ((g.local / octets) | 0) + (i * g.groupSize) / octets,
  );
  return {
    fetch: (from) =>
      pieces.map((row) => {
        const j = isDeep ? from + 8 * octet : from + row;
        const index = isDeep
          ? Math.min(first + row, count - 1) * operand.lineStride + (Math.min(j, k - 1) >> 3)
          : Math.min(j, k - 1) * operand.depthStride +
            (Math.min(first + 8 * octet, count - 1) >> 3);
        const loaded = operand.array[start + index];
        return j < k ? loaded : g.vec(g.u32, 4)(0);
      }),
    stage: (fetched) =>
      pieces.forEach((row, i) => {
        staging[row * (octets + 1) + octet] = fetched[i];
      }),
    // `isRight` says that lines are columns.
    matrixAt(type, line, step, isRight) {
      const offset = isDeep ? line * (octets + 1) + step / 8 : step * (octets + 1) + (line >> 3);
      return g.matrixLoad(type, staging, offset, octets + 1, isDeep === isRight);
    },
  };
}

// `down` × `across` subgroups each keep `rows` × `columns` matrices of the tile. If subgroups are
// smaller than the planner allowed for, the spare ones repeat the work.
export function tensorProduct(args, g) {
  const { m, n, k, batchSizes, down, across, rows, columns, depth, side } = args;
  const [height, width] = [down * rows * side, across * columns * side];
  const tilesAcross = ((n + width - 1) / width) | 0;
  const tilesDown = ((m + height - 1) / height) | 0;
  const batch = (g.group / (tilesAcross * tilesDown)) | 0;
  const top = (((g.group / tilesAcross) | 0) % tilesDown) * height;
  const left = (g.group % tilesAcross) * width;
  const a = octetLoader(args.a, startOf(args.a, batchSizes, batch, g), m, top, height, args, g);
  const b = octetLoader(args.b, startOf(args.b, batchSizes, batch, g), n, left, width, args, g);

  const team = g.subgroup % (down * across);
  const rowOf = (owner, i) => (((owner / across) | 0) * rows + i) * side;
  const columnOf = (owner, i) => ((owner % across) * columns + i) * side;
  const sums = g.unroll(rows, () =>
    g.unroll(columns, () => g.matrixFill(g.resultMatrix(g.f32, side, side), 0)),
  );
  let fetched = [a.fetch(0), b.fetch(0)];
  for (let from = 0; from < k; from += depth) {
    a.stage(fetched[0]);
    b.stage(fetched[1]);
    g.barrier();
    fetched = [a.fetch(from + depth), b.fetch(from + depth)];
    g.unroll(depth / side, (step) => {
      const rights = g.unroll(columns, (i) =>
        b.matrixAt(g.rightMatrix(g.f16, side, side), columnOf(team, i), step * side, true),
      );
      g.unroll(rows, (r) => {
        const factor = a.matrixAt(
          g.leftMatrix(g.f16, side, side),
          rowOf(team, r),
          step * side,
          false,
        );
        g.unroll(columns, (i) => {
          sums[r][i] = g.matrixMultiplyAdd(factor, rights[i], sums[r][i]);
        });
      });
    });
    g.barrier();
  }

  // One matrix of each subgroup at a time goes out through workgroup memory.
  const area = side * side;
  const results = g.shared(g.f32, down * across * area);
  g.unroll(rows, (r) =>
    g.unroll(columns, (i) => {
      if (g.subgroup === team) g.matrixStore(sums[r][i], results, team * area, side);
      g.barrier();
      for (let place = 4 * g.local; place < results.length; place += 4 * g.groupSize) {
        const owner = (place / area) | 0;
        const row = top + rowOf(owner, r) + (((place % area) / side) | 0);
        const column = left + columnOf(owner, i) + (place % side);
        if (row < m && column < n)
          storeSums(
            args,
            batch,
            row,
            column,
            g.unroll(4, (lane) => results[place + lane]),
            g,
          );
      }
      g.barrier();
    }),
  );
}
