// A reducer for the least and the greatest of the finite values.
export function bounding({ state }, g) {
  const isFloat = state === g.vec(g.f32, 2) || state === g.vec(g.f64, 2);
  return {
    lift: (value) =>
      isFloat && (g.isNaN(value) || g.isInf(value)) ? state(Infinity, -Infinity) : state(value),
    combine: (a, b) => state(Math.min(a.x, b.x), Math.max(a.y, b.y)),
  };
}

// These give a function from a value to its bin, or to -1. Equal ends stand for the middle bin.

// For integers, between whole ends.
export function exactBins(ends, bins, g) {
  const [low, high] = [BigInt(ends.low), BigInt(ends.high)];
  const width = high - low;
  // A division of 64 bits takes ten times as long.
  const isNarrow = width * BigInt(bins) < 0x80000000n;
  return (value) => {
    const offset = BigInt(value) - low;
    if (offset < 0n || offset > width) return -1;
    if (low === high) return bins >> 1;
    const bin = isNarrow
      ? (g.u32(offset * BigInt(bins)) / g.u32(width)) | 0
      : g.i32((offset * BigInt(bins)) / width);
    return Math.min(bin, bins - 1);
  };
}

// For the integers from `low` to `high`, where the ends are any others. In bins with 32 + `shift`
// bits of fraction, `low` lies at `start`, and each next a `step` further. `fineStep` has 32 more.
export function steppedBins({ low, high, start, step, fineStep, shift }, bins, g) {
  return (value) => {
    if (value < low || value > high) return -1;
    const offset = (value - low) >>> 0;
    const place = start + BigInt(offset) * step + BigInt(g.mulHi(offset, fineStep));
    return Math.min(g.i32(place >> 32n) >> shift, bins - 1);
  };
}

export function floatBins({ low, high }, bins, g) {
  // Nothing below may overflow or vanish.
  const type = g.typeOf(low);
  const huge = type === g.f64 ? 2 ** 512 : 2 ** 64;
  const largest = Math.max(-low, high);
  const scale = largest > huge ? type(1 / huge) : largest < huge ** -0.5 ? type(huge) : 1;
  const width = high * scale - low * scale;
  const density = bins / width;
  return (value) => {
    if (g.isNaN(value) || value < low || value > high) return -1;
    if (low === high) return bins >> 1;
    const offset = value * scale - low * scale;
    // Division is a few steps off, and products are not.
    const guess = g.i32(offset * density);
    const error = offset * bins < guess * width ? -1 : offset * bins >= (guess + 1) * width ? 1 : 0;
    return g.clamp(guess + error, 0, bins - 1);
  };
}

// If there is `room`, a workgroup counts in its own memory first.
export function histogram(args, g) {
  const { x, counts, room, loads, binner, found = null } = args;
  const bins = counts.length;
  const binOf = binner(found === null ? args : { low: found[0].x, high: found[0].y }, bins, g);
  const tally = room > 0 ? g.shared(g.u32, room) : counts;

  const threads = g.groups * g.groupSize;
  for (let first = g.id; first < x.length; first += loads * threads) {
    g.unroll(loads, (i) => x[Math.min(first + i * threads, x.length - 1)]).forEach((value, i) => {
      const bin = binOf(value);
      if (bin >= 0 && first + i * threads < x.length) g.atomicAdd(tally, bin, 1);
    });
  }
  if (room === 0) return;
  g.barrier();
  for (let bin = g.local; bin < bins; bin += g.groupSize)
    if (tally[bin] > 0) g.atomicAdd(counts, bin, tally[bin]);
}

// `x` has bytes, or with 16 `lanes` four words of them. A workgroup has several tallies, so that
// threads which meet one value seldom wait for each other.
export function tallyBytes({ x, tally, length, lanes }, g) {
  const copies = 8;
  const own = g.shared(g.u32, 256 * copies);
  const count = (byte) => g.atomicAdd(own, (byte & 255) * copies + (g.local % copies), 1);
  const byteOf = (words, i) => (lanes === 1 ? words : words[i >> 2] >>> (8 * (i & 3)));
  for (let at = g.id; at < x.length; at += g.groups * g.groupSize) {
    const words = x[at];
    if ((at + 1) * lanes <= length) g.unroll(lanes, (i) => count(byteOf(words, i)));
    else g.unroll(lanes, (i) => at * lanes + i < length && count(byteOf(words, i)));
  }
  g.barrier();
  for (let byte = g.local; byte < 256; byte += g.groupSize) {
    const total = g.unroll(copies, (i) => own[byte * copies + i]).reduce((a, b) => a + b);
    if (total > 0) g.atomicAdd(tally, byte, total);
  }
}

// One workgroup bins the tally. Without a range, it takes that of the values that occur.
export function binBytes(args, g) {
  const { tally, counts, type, binner, low = null } = args;
  const own = g.unroll(256 / g.groupSize, (i) => {
    const byte = g.local + i * g.groupSize;
    return { value: g.asStored(type, byte), weight: tally[byte] };
  });
  const extreme = (sign) =>
    sign *
    g.groupMax(Math.max(...own.map(({ value, weight }) => (weight > 0 ? sign * value : -256))));
  const binOf = binner(
    low === null ? { low: extreme(-1), high: extreme(1) } : args,
    counts.length,
    g,
  );
  for (const { value, weight } of own) {
    const bin = binOf(value);
    if (bin >= 0 && weight > 0) g.atomicAdd(counts, bin, weight);
  }
}
