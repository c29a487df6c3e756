// Colours at equal steps of Matplotlib's maps: viridis and inferno by van der Walt and Smith, Turbo by
// Mikhailov, and coolwarm by Moreland.
function colormaps() {
  return [
    [
      0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26828e, 0x21918c,
      0x1f9f88, 0x27ad81, 0x3dbc74, 0x5cc863, 0x81d34d, 0xaadc32, 0xd5e21a, 0xfde725,
    ],
    [
      0x000004, 0x0b0724, 0x210c4a, 0x3d0965, 0x57106e, 0x71196e, 0x8a226a, 0xa32c61, 0xbc3754,
      0xd04545, 0xe35933, 0xf1711f, 0xf98c0a, 0xfcaa0f, 0xf9c932, 0xf2e865, 0xfcffa4,
    ],
    [
      0x30123b, 0x4040a2, 0x466be3, 0x4294ff, 0x28bceb, 0x18ddc2, 0x32f298, 0x6dfe62, 0xa4fc3c,
      0xcbed34, 0xecd13a, 0xfdae35, 0xfb8122, 0xec530f, 0xd23105, 0xac1701, 0x7a0403,
    ],
    [
      0x3b4cc0, 0x4e68d8, 0x6282ea, 0x779af7, 0x8db0fe, 0xa3c2fe, 0xb9d0f9, 0xccd9ed, 0xdddcdc,
      0xebd3c6, 0xf4c5ad, 0xf7b194, 0xf49a7b, 0xec7f63, 0xde614d, 0xcb3e38, 0xb40426,
    ],
  ];
}

function fractionShown(level, g) {
  return g.isNaN(level) ? 0 : g.clamp(level, 0, 1);
}

// RGBA between the two nearest of the named map's colours, or of the user's `table`.
function colourFor(level, { colormap = null, table = null }, g) {
  const named = colormap === null ? null : colormaps()[colormap];
  const colourAt = (i) =>
    g.vec(
      ...g.unroll(4, (k) => {
        if (named !== null) return k === 3 ? 1 : g.f32((named[i] >> (16 - 8 * k)) & 255) / 255;
        return k < table.lanes ? fractionShown(g.f32(table.colours[i][k]) / table.top, g) : 1;
      }),
    );
  const last = (named === null ? table.colours : named).length - 1;
  const below = g.i32(level * last);
  const [first, second] = [colourAt(below), colourAt(Math.min(below + 1, last))];
  return first + (second - first) * (level * last - below);
}

// Rows of `pitch` pixels. `channels` numbers in a row, or the lanes of one vector, are grey, grey and
// alpha, RGB or RGBA. Colours go from `low` to where `scale` makes 1, and alpha from 0 to `top`.
export function pixels(args, g) {
  const { image, rows, width, pitch, low, scale, channels, isVector, top } = args;
  const { colormap = null, table = null } = args;
  // A row's padding repeats its last pixel, and so reads nothing past the image.
  const x = Math.min(g.id % pitch, width - 1);
  const at = ((g.id / pitch) | 0) * width + x;
  const numberAt = (k) => g.f32(isVector ? image[at][k] : image[at * channels + k]);
  const levelOf = (k) => fractionShown((numberAt(k) - low) * scale, g);
  const alpha = channels % 2 === 0 ? fractionShown(numberAt(channels - 1) * (1 / top), g) : 1;
  const plain = () => g.vec(...g.unroll(3, (k) => levelOf(channels < 3 ? 0 : k)), alpha);
  // On a map NaN is clear, since black may be one of its colours.
  const mapped = () => (g.isNaN(numberAt(0)) ? g.vec(0, 0, 0, 0) : colourFor(levelOf(0), args, g));
  const own = colormap === null && table === null ? plain() : mapped();
  const colour = g.unroll(
    3,
    (k) => own[args.isBgra ? 2 - k : k] * (args.isPremultiplied ? own.w : 1),
  );
  rows[g.id] = g.u8(g.vec(...colour, own.w) * 255 + 0.5);
}
