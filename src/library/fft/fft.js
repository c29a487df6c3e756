import { teamOf } from '../blocks/teams.js';

// A complex number is a vec(re, im).
function times(a, b, g) {
  return g.vec(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// exp(-2πi × fraction)
function turn(fraction, g) {
  const angle = -2 * Math.PI * (fraction > 0.5 ? fraction - 1 : fraction);
  return g.vec(Math.cos(angle), Math.sin(angle));
}

// Multiplies point i by turn(i × fraction). No factor is more than four products from an exact one.
function twiddled(points, fraction, g) {
  const [one, four] = [turn(fraction, g), turn((4 * fraction) % 1, g)];
  const power = (i) => {
    if (i === 1 || i === 4) return i === 1 ? one : four;
    const part = i > 4 && i % 4 > 0 ? i % 4 : i > 4 ? 4 : 1;
    return times(power(i - part), power(part), g);
  };
  return points.map((point, i) => (i === 0 ? point : times(point, power(i), g)));
}

// The transform of a list, in registers.
function transformed(points, g) {
  const half = points.length / 2;
  if (points.length % 2 === 1) {
    const term = (i, frequency) => {
      const phase = (i * frequency) % points.length;
      return phase === 0 ? points[i] : times(points[i], turn(phase / points.length, g), g);
    };
    return points.map((_, frequency) =>
      g.unroll(points.length, (i) => term(i, frequency)).reduce((a, b) => a + b),
    );
  }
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
        : times(point, turn(i / points.length, g), g),
  );
  return [
    ...even.map((point, i) => point + turned[i]),
    ...even.map((point, i) => point - turned[i]),
  ];
}

// One pass of Stockham's algorithm, after passes whose radices multiply to `done`. A team transforms
// a line in the same way: a step of `firstRadix`, then steps of 16, with its points in registers and
// exchanged in between.
export function fft(args, g) {
  const { re, im, outRe, outIm, done, scale, points, firstRadix } = args;
  const [, radix, lines] = args.teams;
  const { along, across, rank, row, column, isLive, indexOf } = teamOf(args, g);
  let held = g.unroll(
    points,
    (i) => g.vec(re[indexOf(rank + i * along)], im[indexOf(rank + i * along)]) * scale,
  );
  const phase = column & (done - 1);
  if (done > 1) {
    const first = turn(g.f32(phase * rank) / (done * radix), g);
    held = twiddled(held, g.f32(phase) / (done * points), g).map((point) => times(point, first, g));
  }

  const butterflies = points / firstRadix;
  const firsts = g.unroll(butterflies, (b) =>
    transformed(
      g.unroll(firstRadix, (i) => held[b + i * butterflies]),
      g,
    ),
  );
  held = g.unroll(points, (i) => firsts[i % butterflies][Math.floor(i / butterflies)]);
  if (points === 16) {
    let places = g.unroll(
      16,
      (i) => (rank + (i % butterflies) * along) * firstRadix + Math.floor(i / butterflies),
    );
    // One part at a time, so that 4,096 points fit the least memory that a device may have.
    const passed = g.shared(g.f32, 16 * g.groupSize);
    const side = g.local & (across - 1);
    const slotOf = (place) => {
      const slot = 16 * (g.local - rank * across - side) + place * across + side;
      return slot ^ ((slot >> 5) & 31);
    };
    for (let size = firstRadix; size < radix; size *= 16) {
      const [real, imaginary] = g.unroll(2, (part) => {
        places.forEach((place, i) => {
          passed[slotOf(place)] = held[i][part];
        });
        g.barrier();
        const taken = g.unroll(16, (i) => passed[slotOf(rank + i * along)]);
        g.barrier();
        return taken;
      });
      const step = rank & (size - 1);
      held = transformed(
        twiddled(
          real.map((part, i) => g.vec(part, imaginary[i])),
          g.f32(step) / (16 * size),
          g,
        ),
        g,
      );
      places = g.unroll(16, (i) => 16 * (rank - step) + step + i * size);
    }
  }

  if (!isLive) return;
  const first = (row * lines + column - phase) * radix + phase;
  held.forEach((point, i) => {
    outRe[first + (rank + i * along) * done] = point.x;
    outIm[first + (rank + i * along) * done] = point.y;
  });
}

// The same for any radix up to 16, with a thread for each transform.
export function mixedFft({ re, im, outRe, outIm, length, done, scale, radix }, g) {
  const stride = (length / radix) | 0;
  const column = g.id % stride;
  const [start, phase] = [(g.id - column) * radix, column % done];
  const points = g.unroll(
    radix,
    (i) => g.vec(re[start + column + i * stride], im[start + column + i * stride]) * scale,
  );
  const first = start + (column - phase) * radix + phase;
  transformed(twiddled(points, g.f32(phase) / (done * radix), g), g).forEach((point, i) => {
    outRe[first + i * done] = point.x;
    outIm[first + i * done] = point.y;
  });
}

// exp(-πi × index² / length)
function chirp(index, length, g) {
  const square =
    length <= 2 ** 15
      ? Math.imul(index, index) % (2 * length)
      : Number(BigInt(index) ** 2n % BigInt(2 * length)) | 0;
  return turn(g.f32(square) / (2 * length), g);
}

function put({ outRe, outIm }, point, g) {
  outRe[g.id] = point.x;
  outIm[g.id] = point.y;
}

// By the definition, for rows no longer than a workgroup.
export function plainFft(args, g) {
  const { re, im, outRe, length, scale } = args;
  const turns = g.shared(g.vec(g.f32, 2), g.groupSize);
  turns[g.local] = turn(g.f32(g.local) / length, g) * scale;
  g.barrier();
  if (g.id >= outRe.length) return;
  const frequency = g.id % length;
  let [sum, phase] = [g.vec(0, 0), 0];
  for (let at = g.id - frequency; at < g.id - frequency + length; at++) {
    sum += times(g.vec(re[at], im[at]), turns[phase], g);
    phase += phase + frequency < length ? frequency : frequency - length;
  }
  put(args, sum, g);
}

export function chirpIn(args, g) {
  const { re, im, scale } = args;
  const [rows, length, padded] = args.sizes;
  const [row, place] = [(g.id / padded) | 0, g.id & (padded - 1)];
  const index = row < rows ? place : Math.min(place, padded - place);
  let point = g.vec(0, 0);
  if (index < length) {
    const factor = chirp(index, length, g);
    const at = row * length + index;
    point =
      row < rows ? times(g.vec(re[at], im[at]), factor * scale, g) : g.vec(factor.x, -factor.y);
  }
  put(args, point, g);
}

export function chirpProduct(args, g) {
  const { re, im, scale } = args;
  const [rows, , padded] = args.sizes;
  const at = rows * padded + (g.id & (padded - 1));
  put(args, times(g.vec(re[g.id], im[g.id]), g.vec(re[at], im[at]) * scale, g), g);
}

export function chirpOut(args, g) {
  const { re, im } = args;
  const [, length, padded] = args.sizes;
  const row = (g.id / length) | 0;
  const index = g.id - row * length;
  put(
    args,
    times(g.vec(re[row * padded + index], im[row * padded + index]), chirp(index, length, g), g),
    g,
  );
}
