import { precedes, sortKey, sortKeys } from '../blocks/order.js';

// Values move as words. `flip` is -1 to descend.
function rankedKey({ type, flip }, word, g) {
  return (sortKey(word, type, g) ^ flip) >>> 0;
}

// A key with its place in the row. A place outside the row comes after all others.
function pairAt(args, row, place, g) {
  const { keys, length } = args;
  const key = rankedKey(args, keys[row * length + g.clamp(place, 0, length - 1)], g);
  return place >>> 0 < length >>> 0 ? g.vec(key, place >>> 0) : g.vec(g.u32, 2)(0xffffffff);
}

// Deals each row out to so many `heats`, and finds the place of the first key of each.
export function heatWinners(args, g) {
  const { length, heats, winners } = args;
  const row = (g.id / heats) | 0;
  let best = pairAt(args, row, -1, g);
  for (let place = g.id - row * heats; place < length; place += 4 * heats)
    for (const pair of g.unroll(4, (i) => pairAt(args, row, place + i * heats, g)))
      best = precedes(pair, best) ? pair : best;
  winners[g.id] = best.y;
}

// A workgroup holds `items` keys a thread. It sorts `count` keys of each row in parts of `width`, and writes
// the first `kept` of each part. They are the whole row, or those at `places`, or with `heats` all
// that were in a heat with those. With `tiles`, the pairs themselves go there.
export function bitonicSort(args, g) {
  const { places = null, heats = null, tiles = null } = args;
  const [rows, count, widthBits, parts, kept] = args.sizes;
  const width = 1 << widthBits;
  const pairs = g.shared(g.vec(g.u32, 2), args.items * g.groupSize);
  const eachSlot = (visit) => {
    for (let slot = g.local; slot < pairs.length; slot += g.groupSize) {
      const whole = g.group * (pairs.length >> widthBits) + (slot >> widthBits);
      const row = (whole / parts) | 0;
      if (row < rows) visit(slot, row, whole - row * parts, slot & (width - 1));
    }
  };
  const placeOf = (row, i) => {
    if (places === null) return i;
    if (heats === null) return places[row * count + i] | 0;
    return ((places[row * kept + (i % kept)] | 0) % heats) + ((i / kept) | 0) * heats;
  };

  eachSlot((slot, row, part, rank) => {
    const i = part * width + rank;
    pairs[slot] = pairAt(args, row, i < count ? placeOf(row, i) : -1, g);
  });
  g.barrier();
  // Each merge first compares with the mirror image, so that every run ascends.
  for (let half = 1; half < width; half *= 2) {
    for (let gap = half; gap > 0; gap >>= 1) {
      const loaded = g.unroll(args.items / 2, (i) => {
        const pair = g.local + i * g.groupSize;
        const low = 2 * pair - (pair & (gap - 1));
        const high = low ^ (gap === half ? 2 * gap - 1 : gap);
        return { low, high, a: pairs[low], b: pairs[high] };
      });
      for (const { low, high, a, b } of loaded)
        if (precedes(b, a)) [pairs[low], pairs[high]] = [b, a];
      g.barrier();
    }
  }
  eachSlot((slot, row, part, rank) => {
    if (rank >= kept) return;
    const to = (row * parts + part) * kept + rank;
    if (tiles === null) movePair(args, row, pairs[slot].y, to);
    else tiles[to] = pairs[slot];
  });
}

function movePair(args, row, place, to) {
  const { keys, length, values = null, sortedKeys = null, sortedValues = null } = args;
  const from = row * length + (place | 0);
  if (sortedKeys !== null) sortedKeys[to] = keys[from];
  if (sortedValues !== null) sortedValues[to] = values === null ? place : values[from];
}

// Each row has `parts` sorted tiles. A thread searches four of them at a time for its own pair.
export function mergeTiles(args, g) {
  const { tiles, length, parts, tile } = args;
  const own = tiles[g.id];
  if (own.y >= length >>> 0) return;
  const row = (((g.id / tile) | 0) / parts) | 0;
  let rank = 0;
  for (let first = 0; first < parts; first += 4) {
    const starts = g.unroll(4, (i) => (row * parts + Math.min(first + i, parts - 1)) * tile);
    const counts = g.unroll(4, () => g.i32(0));
    g.unroll(Math.log2(tile) + 1, (round) => {
      const step = Math.max(tile >> (round + 1), 1);
      starts.forEach((start, i) => {
        counts[i] += precedes(tiles[start + counts[i] + step - 1], own) ? step : 0;
      });
    });
    counts.forEach((count, i) => {
      rank += first + i < parts ? count : 0;
    });
  }
  movePair(args, row, own.y, row * length + rank);
}

// The low words of 64-bit keys, or the high words of those at `places` in their rows.
export function halfKeys({ keys, words, type, places = null, length = 1 }, g) {
  const index = places === null ? g.id : g.id - (g.id % length) + places[g.id];
  words[g.id] = sortKeys(keys[index], type, g)[places === null ? 0 : 1];
}

// One pass of a radix sort gives a workgroup a tile of `items` keys a thread, and a thread a digit.
function radixTile(args, g) {
  const [length, tiles, shift] = args.sizes;
  const row = (g.group / tiles) | 0;
  const tile = g.group - row * tiles;
  const first = args.items * g.groupSize * tile;
  const count = Math.min(length - first, args.items * g.groupSize);
  return {
    first,
    count,
    rowStart: row * length,
    indexOf: (place) => row * length + first + Math.min(place, count - 1),
    digitOf: (word) => (rankedKey(args, word, g) >>> shift) & (g.groupSize - 1),
    // In [row, digit, tile], for this thread's digit.
    counter: (row * g.groupSize + g.local) * tiles + tile,
    lastCounter: (row * g.groupSize + g.local + 1) * tiles - 1,
  };
}

export function countDigits(args, g) {
  const { count, indexOf, digitOf, counter } = radixTile(args, g);
  const tally = g.shared(g.i32, g.groupSize);
  g.unroll(args.items, (i) => args.keys[indexOf(g.local + i * g.groupSize)]).forEach((word, i) => {
    if (g.local + i * g.groupSize < count) g.atomicAdd(tally, digitOf(word), 1);
  });
  g.barrier();
  args.counts[counter] = tally[g.local];
}

// `ends` has the running sums of the counts along the tiles. A tile is sorted in workgroup memory
// first, so that keys with one digit are written side by side.
export function scatterDigits(args, g) {
  const { keys, ends, values = null, sortedKeys = null, sortedValues = null } = args;
  const { first, count, rowStart, indexOf, digitOf, counter, lastCounter } = radixTile(args, g);
  const words = g.shared(g.i32, Math.max(args.items, g.groupSize / 16) * g.groupSize);
  const [team, lane] = [g.local >> 4, g.local % 16];
  const places = g.unroll(args.items, (i) => 16 * args.items * team + 16 * i + lane);
  const own = places.map((place) => keys[indexOf(place)]);
  const [end, total] = [ends[counter], ends[lastCounter]];

  // Each 16 threads have a word for each digit. Its high half counts their earlier keys, and its low
  // half has a bit for each of them that holds the digit now. What is beyond the row comes last.
  const marks = own.map(
    (word, i) => team * g.groupSize + (places[i] < count ? digitOf(word) : g.groupSize - 1),
  );
  const ranks = marks.map((mark) => {
    g.atomicAdd(words, mark, 1 << lane);
    g.barrier();
    const seen = words[mark];
    g.barrier();
    const earlier = g.popcount(seen & ((1 << lane) - 1));
    if (earlier === 0)
      g.atomicAdd(words, mark, (g.popcount(seen & 0xffff) << 16) - (seen & 0xffff));
    return (seen >> 16) + earlier;
  });
  g.barrier();

  const counted = g.unroll(g.groupSize / 16, (i) => words[i * g.groupSize + g.local] >> 16);
  const inTile = counted.reduce((a, b) => a + b);
  const starts = g.groupExclusiveSum(g.vec(inTile, total));
  const padding = g.local === g.groupSize - 1 ? args.items * g.groupSize - count : 0;
  const shifts = g.shared(g.i32, g.groupSize);
  shifts[g.local] = rowStart + starts.y + end - (inTile - padding) - starts.x;
  let start = starts.x;
  counted.forEach((teamCount, i) => {
    words[i * g.groupSize + g.local] = start;
    start += teamCount;
  });
  g.barrier();

  const slots = marks.map((mark, i) => words[mark] + ranks[i]);
  const inOrder = (unsorted) => {
    g.barrier();
    slots.forEach((slot, i) => {
      words[slot] = unsorted[i] | 0;
    });
    g.barrier();
    return g.unroll(args.items, (i) => words[g.local + i * g.groupSize] >>> 0);
  };
  const sorted = inOrder(own);
  const targets = sorted.map((word, i) => shifts[digitOf(word)] + g.local + i * g.groupSize);
  const write = (array, list) =>
    list.forEach((word, i) => {
      if (g.local + i * g.groupSize < count) array[targets[i]] = word;
    });
  if (sortedKeys !== null) write(sortedKeys, sorted);
  if (sortedValues !== null)
    write(
      sortedValues,
      inOrder(places.map((place) => (values === null ? first + place : values[indexOf(place)]))),
    );
}
