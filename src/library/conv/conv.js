import { held } from '../blocks/held.js';
import { applied, placesOf } from '../map/map.js';

// Reads images as the right operand of a product. A line is the patch under one pixel of the output:
// each channel of the group, by each row and column of the filter. It is never written out.
export function patches(operand, start) {
  const { array, values, constants, lineStride, depthStride, rowStep, columnStep } = operand;
  const [height, outHeight, strideY, paddingY, width, outWidth, strideX, paddingX] = values;
  const [tapsY, dilationY, tapsX, dilationX] = constants;
  return {
    cursorOf(pixel) {
      const line = (pixel / outWidth) | 0;
      const image = (line / outHeight) | 0;
      const y = (line - image * outHeight) * strideY - paddingY;
      const x = (pixel - line * outWidth) * strideX - paddingX;
      return { y, x, corner: start + image * lineStride + y * rowStep + x * columnStep };
    },
    read({ y, x, corner }, j) {
      const line = ((j >>> 0) / tapsX) | 0;
      const channel = ((line >>> 0) / tapsY) | 0;
      const [down, across] = [(line - channel * tapsY) * dilationY, (j - line * tapsX) * dilationX];
      const isInside = (y + down) >>> 0 < height >>> 0 && (x + across) >>> 0 < width >>> 0;
      return isInside
        ? array[corner + (channel * depthStride + down * rowStep + across * columnStep)]
        : 0;
    },
  };
}

// Reads images for the gradient of filters. A line is one channel's pixels, of each image in turn.
export function planeLines({ array, lineStride, depthStride, values }, start) {
  const [pixels, imageStride] = values;
  return {
    cursorOf: (line) => start + line * lineStride,
    read(cursor, j) {
      const image = (j / pixels) | 0;
      return array[cursor + (image * imageStride + (j - image * pixels) * depthStride)];
    },
  };
}

// A thread has `rows` pixels of one column, for each of a few `filters`. Those pixels' patches overlap,
// and it reads what they share once. The operands are those of the product.
export function directConvolution(args, g) {
  const { a, b, c, sizes, m, channels, filters, rows, strideY, f = null } = args;
  const [height, outHeight, , paddingY, width, outWidth, strideX, paddingX] = b.values;
  const [tapsY, dilationY, tapsX, dilationX] = b.constants;
  const [image, group, band, block, column] = placesOf(g.id, sizes, g);
  const [top, left] = [band * rows * strideY - paddingY, column * strideX - paddingX];
  const corner =
    b.start +
    image * b.lineStride +
    group * b.batchStrides[0] +
    top * b.rowStep +
    left * b.columnStep;
  const owns = g.unroll(filters, (i) => group * m + Math.min(block * filters + i, m - 1));

  const sums = g.unroll(filters, () => g.unroll(rows, () => g.f32(0)));
  const eachColumn = (visit) => {
    if (args.isUnrolled) g.unroll(tapsX, visit);
    else for (let tapX = 0; tapX < tapsX; tapX++) visit(tapX);
  };
  for (let channel = 0; channel < channels; channel++)
    eachColumn((tapX) => {
      const across = tapX * dilationX;
      const start = corner + channel * b.depthStride + across * b.columnStep;
      const isInside = (left + across) >>> 0 < width >>> 0;
      const pixels = g.unroll((rows - 1) * strideY + (tapsY - 1) * dilationY + 1, (down) =>
        isInside && (top + down) >>> 0 < height >>> 0 ? b.array[start + down * b.rowStep] : 0,
      );
      g.unroll(tapsY, (tapY) =>
        owns.forEach((own, i) => {
          const weight =
            a.array[(own * channels + channel) * (tapsY * tapsX) + (tapY * tapsX + tapX)];
          g.unroll(rows, (row) => {
            sums[i][row] += weight * pixels[row * strideY + tapY * dilationY];
          });
        }),
      );
    });

  owns.forEach((own, i) => {
    sums[i].forEach((sum, row) => {
      if (block * filters + i >= m || band * rows + row >= outHeight) return;
      const index =
        ((image * sizes[1] * m + own) * outHeight + band * rows + row) * outWidth + column;
      c[index] = held(args, f === null ? sum : applied(args, [sum], index, g), g);
    });
  });
}

// Visits the taps that reach a place along one axis, each with the pixel that it comes from.
export function eachTap(place, size, [taps, stride, dilation], g, visit) {
  const [start, step] = dilation === 1 ? [place % stride, stride] : [0, 1];
  const tryTap = (i) => {
    const tap = start + i * step;
    const spread = place - tap * dilation;
    const source = (spread / stride) | 0;
    if (tap < taps && source * stride === spread && source >= 0 && source < size)
      visit(tap, source);
  };
  const tries = Math.ceil(taps / step);
  if (tries <= 4) g.unroll(tries, tryTap);
  else for (let i = 0; i < tries; i++) tryTap(i);
}

// A thread has a pixel of a transposed convolution. The `terms` are [images, groups, filters, taps,
// pixels], for the filters of each group from `first` on.
export function gatherTerms(args, g) {
  const { terms, y, sizes, first, filters, bias = null, f = null } = args;
  const [height, paddingY, width, paddingX] = args.geometry;
  const [tapsY, strideY, dilationY, tapsX, strideX, dilationX] = args.filter;
  const [image, group, filter, row, column] = placesOf(g.id, sizes, g);
  const plane = (image * sizes[1] + group) * sizes[2] + filter;
  const channel = group * filters + first + filter;
  let sum = bias === null ? g.f32(0) : bias[channel];
  eachTap(row + paddingY, height, [tapsY, strideY, dilationY], g, (tapY, top) =>
    eachTap(column + paddingX, width, [tapsX, strideX, dilationX], g, (tapX, left) => {
      sum += terms[(((plane * tapsY + tapY) * tapsX + tapX) * height + top) * width + left];
    }),
  );
  const index = ((image * sizes[1] * filters + channel) * sizes[3] + row) * sizes[4] + column;
  y[index] = held(args, f === null ? sum : applied(args, [sum], index, g), g);
}
