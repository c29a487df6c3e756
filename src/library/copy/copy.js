import { skewed } from '../blocks/teams.js';

// A workgroup reads a tile down its columns and writes it along its rows, `lanes` at a time. The
// last two of `sizes` count the tiles.
export function transpose(args, g) {
  const { from, to, sizes, fromStrides, toStrides, type, items, lanes } = args;
  const [start, rows, columns, rowStride, columnStride, pitch, heightBits] = args.plane;
  const widthBits = Math.log2(items * g.groupSize) - heightBits;
  const [down, across] = [sizes[sizes.length - 2], sizes[sizes.length - 1]];
  const height = rows - ((((g.group / across) | 0) % down) << heightBits);
  const width = columns - ((g.group % across) << widthBits);
  const source = start + g._offsetOf(g.group, sizes, fromStrides);
  const target = g._offsetOf(g.group, sizes, toStrides);

  const tile = g.shared(type, skewed(items * g.groupSize));
  g.unroll(items, (i) => {
    const place = g.local + i * g.groupSize;
    const [row, column] = [place & ((1 << heightBits) - 1), place >> heightBits];
    tile[skewed((row << widthBits) + column)] =
      from[
        source + Math.min(row, height - 1) * rowStride + Math.min(column, width - 1) * columnStride
      ];
  });
  g.barrier();
  g.unroll(items / lanes, (i) => {
    const place = lanes * (g.local + i * g.groupSize);
    const [row, column] = [place >> widthBits, place & ((1 << widthBits) - 1)];
    const values = g.unroll(lanes, (lane) => tile[skewed(place + lane)]);
    if (row < height && column < width)
      to[(target + row * pitch + column) >> Math.log2(lanes)] =
        lanes === 1 ? values[0] : g.vec(...values);
  });
}
