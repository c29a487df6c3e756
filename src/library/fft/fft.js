// A signal is seen as [outer, length, inner], and transformed along the middle. A complex number is
// a vec(re, im).

function times(a, b, g) {
  return g.vec(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// exp(-2πi × fraction), for one that is known at compile time.
function knownTurn(fraction, g) {
  return g.vec(Math.cos(2 * Math.PI * fraction), -Math.sin(2 * Math.PI * fraction));
}

// The same for any other. Quarter turns come off exactly, and Taylor's series do the rest.
function turn(fraction, g) {
  const quarters = g.i32(4 * fraction + 0.5);
  const angle = (4 * fraction - g.f32(quarters)) * (Math.PI / 2);
  const series = (terms) => terms.reduce((sum, term) => sum * (angle * angle) + term);
  const cosine = series([-1 / 3628800, 1 / 40320, -1 / 720, 1 / 24, -1 / 2, 1]);
  const sine = angle * series([1 / 362880, -1 / 5040, 1 / 120, -1 / 6, 1]);
  const point = (quarters & 1) === 0 ? g.vec(cosine, -sine) : g.vec(-sine, -cosine);
  return (quarters & 2) === 0 ? point : -point;
}

// Multiplies point i by turn(i × fraction). No factor is more than four products from an exact one.
function twiddled(points, fraction, g) {
  const [one, four] = [turn(fraction, g), turn(4 * fraction, g)];
  const power = (i) => {
    if (i === 1 || i === 4) return i === 1 ? one : four;
    const part = i > 4 && i % 4 > 0 ? i % 4 : i > 4 ? 4 : 1;
    return times(power(i - part), power(part), g);
  };
  return points.map((point, i) => (i === 0 ? point : times(point, power(i), g)));
}

// Of a list of odd length. Opposite points share their cosines, and opposite frequencies their sums.
function oddTransform(points, g) {
  const half = (points.length - 1) / 2;
  const pairs = g.unroll(half, (i) => [points[i + 1], points[2 * half - i]]);
  const sums = g.unroll(half, (k) => {
    const weighted = (sign, lane) =>
      pairs
        .map(
          ([a, b], i) => (a + sign * b) * knownTurn(((i + 1) * (k + 1)) / points.length, g)[lane],
        )
        .reduce((a, b) => a + b);
    const odd = weighted(-1, 1);
    return [points[0] + weighted(1, 0), g.vec(-odd.y, odd.x)];
  });
  return [
    pairs.reduce((sum, [a, b]) => sum + (a + b), points[0]),
    ...sums.map(([even, odd]) => even + odd),
    ...sums.map((_, k) => sums[half - 1 - k][0] - sums[half - 1 - k][1]),
  ];
}

// The transform of a list, in registers.
function transformed(points, g) {
  const half = points.length / 2;
  if (points.length % 2 === 1) return oddTransform(points, g);
  const [even, odd] = g.unroll(2, (parity) =>
    transformed(
      g.unroll(half, (i) => points[2 * i + parity]),
      g,
    ),
  );
  const turned = odd.map((point, i) =>
    i === 0
      ? point
      : 2 * i === half
        ? g.vec(point.y, -point.x)
        : times(point, knownTurn(i / points.length, g), g),
  );
  return [
    ...even.map((point, i) => point + turned[i]),
    ...even.map((point, i) => point - turned[i]),
  ];
}

// A half spectrum may have fewer or more points than the transform needs. Those that are their own
// conjugates are real.
function pointAt({ x, length, inner }, row, place, column, g) {
  const { re, given, scale, isHalf, im = null } = x;
  const own = isHalf ? Math.min(place, length - place) : place;
  const at = (row * given + (isHalf ? Math.min(own, given - 1) : own)) * inner + column;
  const scaled = g.vec(re[at], im === null ? 0 : im[at]) * scale;
  // The fence stops a device from adding first and scaling after.
  const point = x.isScaled ? Math.fround(scaled) : scaled;
  if (!isHalf) return point;
  const imaginary = own === 0 || 2 * own === length ? 0 : own === place ? point.y : -point.y;
  return own < given ? g.vec(point.x, imaginary) : g.vec(0, 0);
}

function putPoint({ y, inner }, row, place, column, point) {
  const { re, given, scale, isHalf, im = null } = y;
  if (isHalf && place >= given) return;
  const at = (row * given + place) * inner + column;
  re[at] = point.x;
  if (im !== null) im[at] = point.y * scale.y;
}

// The quotient and the remainder.
function divided(whole, by) {
  const quotient = by === 1 ? whole : (whole / by) | 0;
  return [quotient, whole - quotient * by];
}

// One pass of Stockham's algorithm, after passes whose radices multiply to `done`. It has `count`
// transforms of points that lie `stride` apart. A workgroup does `lines` of them in the same way, in
// steps of `radices`: each thread has a few butterflies in its registers, and they exchange points
// in between. Neighbouring threads take neighbouring lines if those lie `across`.
export function fft(args, g) {
  const { count, stride, done, inner, radices, lines, readsAcross } = args;
  const size = radices.reduce((a, b) => a * b);
  // One part at a time, so that 4,096 points fit the least memory that a device may have.
  const passed = g.shared(g.f32, 32 * Math.ceil((lines * size) / 32));
  const slotOf = (line, place) => {
    const slot = readsAcross ? place * lines + line : line * size + place;
    return radices[0] % 2 === 1 ? slot : slot ^ ((slot >> 5) & 31);
  };
  const butterfliesOf = (radix, isAcross) => {
    const each = size / radix;
    return g.unroll(Math.ceil((lines * each) / g.groupSize), (i) => {
      const own = g.local + i * g.groupSize;
      const [first, second] = divided(Math.min(own, lines * each - 1), isAcross ? lines : each);
      const [line, rank] = isAcross ? [second, first] : [first, second];
      const [rest, column] = divided(Math.min(g.group * lines + line, count - 1), inner);
      const [row, start] = divided(rest, stride);
      const phase = divided(start, done)[1];
      return { line, rank, row, start, column, phase, isLive: own < lines * each };
    });
  };
  const loaded = ({ rank, row, start, column, phase }, radix) => {
    const points = g.unroll(radix, (i) =>
      pointAt(args, row, start + (rank + (i * size) / radix) * stride, column, g),
    );
    if (done === 1) return points;
    const first = turn(g.f32(phase * rank) / (done * size), g);
    return twiddled(points, g.f32(phase) / (done * radix), g).map((it) => times(it, first, g));
  };

  // `before` is the product of the earlier steps' radices, and `earlier` has the last one's points.
  const step = (index, before, earlier) => {
    const [radix, isLast] = [radices[index], index === radices.length - 1];
    const own = butterfliesOf(radix, isLast && index > 0 ? args.writesAcross : readsAcross);
    const parts = g.unroll(index === 0 ? 0 : 2, (part) => {
      if (index > 1 || part > 0) g.barrier();
      for (const { line, place, points, isLive } of earlier)
        if (isLive)
          points.forEach((point, i) => {
            passed[slotOf(line, place + (i * before) / points.length)] = point[part];
          });
      g.barrier();
      return own.map(({ line, rank }) =>
        g.unroll(radix, (i) => passed[slotOf(line, rank + (i * size) / radix)]),
      );
    });
    const results = own.map((butterfly, k) => {
      const phase = butterfly.rank % before;
      const taken = () => g.unroll(radix, (i) => g.vec(parts[0][k][i], parts[1][k][i]));
      const points =
        index === 0
          ? loaded(butterfly, radix)
          : twiddled(taken(), g.f32(phase) * (1 / (before * radix)), g);
      const place = (butterfly.rank - phase) * radix + phase;
      return { ...butterfly, place, points: transformed(points, g) };
    });
    if (!isLast) return step(index + 1, before * radix, results);
    for (const { line, row, start, column, phase, place, points, isLive } of results)
      if (isLive && g.group * lines + line < count)
        points.forEach((point, i) => {
          putPoint(
            args,
            row,
            (start - phase) * size + phase + (place + i * before) * done,
            column,
            point,
          );
        });
  };
  step(0, 1, []);
}

// exp(-πi × index² / length)
function chirp(index, length, g) {
  const square =
    length <= 2 ** 15
      ? Math.imul(index, index) % (2 * length)
      : Number(BigInt(index) ** 2n % BigInt(2 * length)) | 0;
  return turn(g.f32(square) / (2 * g.f32(length)), g);
}

// Where this thread's point of the result is.
function ownPoint({ y, inner }, g) {
  const [rest, column] = divided(g.id, inner);
  return [...divided(rest, y.given), column];
}

// By the definition, for lines no longer than a workgroup.
export function plainFft(args, g) {
  const { length } = args;
  const turns = g.shared(g.vec(g.f32, 2), g.groupSize);
  turns[g.local] = turn(g.f32(g.local) / length, g);
  g.barrier();
  if (g.id >= args.y.re.length) return;
  const [row, frequency, column] = ownPoint(args, g);
  let [sum, phase] = [g.vec(0, 0), 0];
  for (let place = 0; place < length; place++) {
    sum += times(pointAt(args, row, place, column, g), turns[phase], g);
    phase += phase + frequency < length ? frequency : frequency - length;
  }
  putPoint(args, row, frequency, column, sum);
}

// These three have rows of `padded` points in between.

function putPadded({ y }, point, g) {
  y.re[g.id] = point.x;
  y.im[g.id] = point.y;
}

export function chirpIn(args, g) {
  const { length, inner } = args;
  const [rows, padded] = args.sizes;
  const [line, place] = divided(g.id, padded);
  const index = line < rows ? place : Math.min(place, padded - place);
  let point = g.vec(0, 0);
  if (index < length) {
    const factor = chirp(index, length, g);
    const [row, column] = divided(line, inner);
    point =
      line < rows
        ? times(pointAt(args, row, index, column, g), factor, g)
        : g.vec(factor.x, -factor.y);
  }
  putPadded(args, point, g);
}

export function chirpProduct(args, g) {
  const { re, im } = args.x;
  const [rows, padded] = args.sizes;
  const at = rows * padded + (g.id & (padded - 1));
  putPadded(args, times(g.vec(re[g.id], im[g.id]), g.vec(re[at], im[at]) / padded, g), g);
}

export function chirpOut(args, g) {
  const { re, im } = args.x;
  const [row, place, column] = ownPoint(args, g);
  const at = (row * args.inner + column) * args.sizes[1] + place;
  putPoint(args, row, place, column, times(g.vec(re[at], im[at]), chirp(place, args.length, g), g));
}

// In a real signal's spectrum, each frequency but the first and the middle one has a mirror image.
export function scaledFrequency(value, frequency, length, single, paired, g) {
  return (
    value * (frequency === 0 || 2 * frequency === g.i32(length) ? g.f32(single) : g.f32(paired))
  );
}
