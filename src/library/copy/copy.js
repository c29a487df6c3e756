import { storeInWord } from '../blocks/packing.js';
import { skewed } from '../blocks/teams.js';

// A workgroup reads a tile down its columns and writes it along its rows, `lanes` at a time. The
// last two of `sizes` count the tiles. If it `isRagged`, `to` has words, in which rows start anywhere.
export function transpose(args, g) {
  const { from, to, sizes, fromStrides, toStrides, type, items, lanes } = args;
  const [start, rows, columns, rowStride, columnStride, pitch, heightBits] = args.plane;
  const widthBits = Math.log2(items * g.groupSize) - heightBits;
  const [down, across] = [sizes[sizes.length - 2], sizes[sizes.length - 1]];
  const height = rows - ((((g.group / across) | 0) % down) << heightBits);
  const width = columns - ((g.group % across) << widthBits);
  const source = start + g._offsetOf(g.group, sizes, fromStrides);
  const target = g._offsetOf(g.group, sizes, toStrides);

  // A CPU's cache holds the tile by itself.
  if (args.isDirect) {
    for (let first = 0; first < Math.min(width, 1 << widthBits); first += g.groupSize) {
      const column = first + g.local;
      if (column < Math.min(width, 1 << widthBits))
        for (let row = 0; row < Math.min(height, 1 << heightBits); row++)
          to[target + row * pitch + column] =
            from[source + column * columnStride + row * rowStride];
    }
    return;
  }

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
  const storeRagged = (row, word) => {
    const begin = target + row * pitch;
    const end = begin + Math.min(width, 1 << widthBits);
    const valueAt = (at) => tile[skewed((row << widthBits) + at - begin)];
    storeInWord(to, (begin >> Math.log2(lanes)) + word, lanes, begin, end, valueAt, g);
  };
  // Such a row may reach into one more word.
  if (args.isRagged)
    for (let row = g.local; row < Math.min(height, 1 << heightBits); row += g.groupSize)
      storeRagged(row, (1 << widthBits) >> Math.log2(lanes));
  g.unroll(items / lanes, (i) => {
    const place = lanes * (g.local + i * g.groupSize);
    const [row, column] = [place >> widthBits, place & ((1 << widthBits) - 1)];
    if (args.isRagged)
      return row < height ? storeRagged(row, column >> Math.log2(lanes)) : undefined;
    const values = g.unroll(lanes, (lane) => tile[skewed(place + lane)]);
    if (row < height && column < width)
      to[(target + row * pitch + column) >> Math.log2(lanes)] =
        lanes === 1 ? values[0] : g.vec(...values);
  });
}
