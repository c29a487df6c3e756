// Matrices on a device without its own. The 32 lanes form a grid of 8 by 4, and each computes its
// block of a result. It holds whole rows of a left matrix and whole columns of a right one, so the
// lanes never have to exchange anything. A type is [role, number type, rows, columns].

function blockOf([role, , rows, columns]) {
  return [role === 1 ? rows : rows / 8, role === 0 ? columns : columns / 4];
}

// Lists what `visit` makes of each element that this lane holds, by its number and its index.
function eachElement(type, offset, stride, isColumnMajor, fits, visit) {
  const [height, width] = blockOf(type);
  const top = type[0] === 1 ? 0 : (g.local & 31) >> 2;
  const left = type[0] === 0 ? 0 : (g.local & 3) * width;
  const step = fits ? stride : 0;
  const [down, across] = isColumnMajor ? [1, step] : [step, 1];
  const first = (fits ? offset : -64) + top * down + left * across;
  return g.unroll(height * width, (n) =>
    visit(n, first + Math.floor(n / width) * (type[0] === 1 ? 1 : 8) * down + (n % width) * across),
  );
}

export function holdsTile(array, offset, stride, width, lines) {
  const fits = (start, step) => step <= (((array.length - width - start) / (lines - 1)) | 0);
  // WGSL rejects an access that its constants alone put out of range, so those tests have to fold.
  const mayFit = fits(0, width) && fits(0, stride) && fits(offset, width);
  return mayFit && offset >= 0 && stride >= width && fits(offset, stride);
}

export function matrixFill(type, value) {
  const [height, width] = blockOf(type);
  return g.unroll(height * width, () => g.f32(value));
}

export function matrixLoad(type, array, offset, stride, isColumnMajor, fits, _) {
  return eachElement(
    type,
    offset,
    stride,
    isColumnMajor,
    fits,
    (_, i) => g.f32(type[1](array[i])),
    g,
  );
}

export function matrixUnpack(type, array, offset, stride, isColumnMajor, fits, _) {
  const read = (_, i) => g.unpackF16(array[offset + (i >> 3)][(i >> 1) & 3] >>> (16 * (i & 1)));
  return eachElement(type, 0, 8 * stride, isColumnMajor, true, read).map((v) =>
    fits ? v : g.f32(0),
  );
}

export function matrixStore(type, array, offset, stride, isColumnMajor, fits, values) {
  const store = (n, i) => {
    array[i] = values[n];
  };
  eachElement(type, offset, stride, isColumnMajor, fits, store);
}

export function matrixMultiplyAdd(type, a, b, c) {
  const [height, width] = blockOf(type);
  const depth = a.length / height;
  return g.unroll(c.length, (n) => {
    let sum = c[n];
    g.unroll(depth, (k) => {
      sum = g.fma(a[Math.floor(n / width) * depth + k], b[k * width + (n % width)], sum);
    });
    return g.f32(type[1](sum));
  });
}
