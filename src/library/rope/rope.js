// An f32 angle would be off by a hundredth at position 100,000. So frequencies are fractions of a
// turn in 64 bits, and whole turns drop out as their products wrap.

// Each octal digit of a pair's place chooses one factor of its frequency.
function turnsOfPair(pair, factors, g) {
  return factors
    .map((choices, digit) =>
      choices.reduce((own, other, i) => (((pair >> (3 * digit)) & 7) === i ? other : own)),
    )
    .map((factor) => g.bitcast(g.u64, factor))
    .reduce((a, b) => g.mulHi(a, b));
}

function turnsOf(radians, g) {
  const turnsPerRadian = g.u64(0x28be60db9391054an);
  const bits = g.bitcast(g.u64, g.f64(radians));
  const exponent = g.i32((bits >> 52n) & 2047n) - 1022;
  const turns = g.mulHi((bits << 11n) | g.u64(0x8000000000000000n), turnsPerRadian);
  const shift = g.u64(Math.min(Math.abs(exponent), 63));
  const size = exponent < 0 ? turns >> shift : turns << shift;
  return bits >> 63n === 0n ? size : g.u64(0) - size;
}

// A thread has one element, so that a recording can fuse this like any element-wise work.
export function rope(args, g) {
  const { x, y, length, pairs, isInterleaved, offsets = null, frequencies = null } = args;
  const row = ((g.id >> 1) / pairs) | 0;
  const column = g.id - 2 * row * pairs;
  const isSecond = isInterleaved ? (column & 1) === 1 : column >= pairs;
  const pair = isInterleaved ? column >> 1 : isSecond ? column - pairs : column;
  const distance = isInterleaved ? 1 : pairs;

  const offset = offsets === null ? args.offset : offsets[(g.id / args.perOffset) | 0];
  const position = g.bitcast(g.u64, g.i64(offset) + g.i64(row % length));
  const frequency = frequencies === null ? 0 : frequencies[pair];
  const turns = frequencies === null ? turnsOfPair(pair, args.factors, g) : turnsOf(frequency, g);
  const angle = g.f32(g.bitcast(g.vec(g.i32, 2), position * turns).y) * (Math.PI * 2 ** -31);
  const other = x[isSecond ? g.id - distance : g.id + distance];
  const sine = args.isBackward ? -Math.sin(angle) : Math.sin(angle);
  const turned = x[g.id] * Math.cos(angle) + (isSecond ? other : -other) * sine;
  y[g.id] = Number.isFinite(frequency) ? turned : NaN;
}
