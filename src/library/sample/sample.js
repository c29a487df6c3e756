// A row is cut into chunks of two logits for each thread of a workgroup. The first launch weighs
// the chunks side by side. In the second, one workgroup draws a chunk, and then a token in it.
//
// The first fills two tables, of `tops` and of `weights`, in which a chunk's largest logit weighs 1. A
// chunk has one entry, with that logit and all its weight. For topK and topP it `isSorted`: it has an
// entry for each logit from the largest down, with the weight so far. Bisection finds the lowest to keep.
import { floatKey } from '../blocks/order.js';
import { philox } from '../random/random.js';

function weightOf(logit, peak, temperature) {
  return logit === peak ? 1 : temperature > 0 ? Math.exp((logit - peak) / temperature) : 0;
}

// This thread's two.
function logitsOf({ x, length }, row, chunk, g) {
  return g.unroll(2, (i) => {
    const place = 2 * (chunk * g.groupSize + g.local) + i;
    const logit = x[row * length + Math.min(place, length - 1)];
    return place < length ? logit : -Infinity;
  });
}

// A bitonic sort of the workgroup's pairs, from the largest down.
function sortedPair(pair, g) {
  const slots = g.shared(g.f32, 2 * g.groupSize);
  g.unroll(2, (i) => {
    slots[2 * g.local + i] = pair[i];
  });
  for (let run = 1; run <= g.groupSize; run *= 2)
    for (let distance = run; distance > 0; distance >>= 1) {
      g.barrier();
      const first = 2 * g.local - (g.local & (distance - 1));
      const second = first ^ (distance === run ? 2 * run - 1 : distance);
      const [a, b] = [slots[first], slots[second]];
      if (a < b) {
        slots[first] = b;
        slots[second] = a;
      }
    }
  // The last step compares a thread's own two.
  return g.unroll(2, (i) => slots[2 * g.local + i]);
}

export function weighChunks(args, g) {
  const { tops, weights, length, chunks, temperature, topK, topP } = args;
  if (args.hasInputs) {
    const isWhole = topK >= 1 && topK === Math.floor(topK);
    const isGood = temperature >= 0 && temperature < Infinity && isWhole && topP >= 0 && topP <= 1;
    if (!isGood || g.isNaN(temperature + topK + topP)) g._trap();
  }
  const row = (g.group / chunks) | 0;
  const chunk = g.group - row * chunks;
  const given = logitsOf(args, row, chunk, g);
  const peak = g.groupMax(Math.max(...given));
  const logits = args.isSorted ? sortedPair(given, g) : given;
  const [first, second] = logits.map((logit) => weightOf(logit, peak, temperature));
  const store = (index, top, weight) => {
    tops[index] = top;
    weights[index] = weight;
  };
  if (args.isSorted) {
    const before = g.groupExclusiveSum(first + second);
    const place = 2 * (chunk * g.groupSize + g.local);
    // The peak is NaN if any logit is.
    const entries = [
      [g.local === 0 ? peak : logits[0], before + first],
      [logits[1], before + first + second],
    ];
    entries.forEach((entry, i) => {
      if (place + i < length) store(row * length + place + i, ...entry);
    });
  } else {
    const weight = g.groupSum(first + second);
    if (g.local === 0) store(g.group, peak, weight);
  }
}

// Visits a thread's items. A few are unrolled, which keeps their arrays in registers.
function eachItem(items, visit, g) {
  if (items <= 2) g.unroll(items, visit);
  else for (let i = 0; i < items; i++) visit(i);
}

function sumOfItems(items, termAt, zero, g) {
  let sum = zero;
  eachItem(
    items,
    (i) => {
      sum += termAt(i);
    },
    g,
  );
  return sum;
}

// Each thread has so many `items`, in order. It gives the place of the one in whose weight that
// fraction of the total falls. However sums are rounded, that one weighs something.
function drawnPlace(items, weightAt, fraction, g) {
  const own = sumOfItems(items, weightAt, g.f32(0), g);
  const target = fraction * g.groupSum(own);
  let [before, place] = [g.groupExclusiveSum(own), 0];
  const visit = (i) => {
    const weight = weightAt(i);
    if (weight > 0 && before <= target) place = g.local * items + i;
    before += weight;
  };
  eachItem(items, visit, g);
  return g.groupMax(place);
}

// Lessens how many entries of each chunk are `kept`, to the fewest of the largest logits that
// `measure` the target, and their ties. It gives a key that only those reach, found a bit at a time.
function keepLargest({ items, topAt, kept }, measure, target, g) {
  // The first entries are `sure` to be kept.
  const [sure, reaching] = [g.array(g.i32, items), g.array(g.i32, items)];
  let [lowest, allSure, allKept] = [g.u32(0), g.f32(0), g.f32(2 ** 25)];
  for (let bit = 31; bit >= 0 && allKept - allSure > 1; bit--) {
    const key = (lowest | (1 << bit)) >>> 0;
    const search = (i) => {
      let [begin, end] = [sure[i], kept[i]];
      while (begin < end) {
        const middle = (begin + end) >> 1;
        if (floatKey(topAt(i, middle), g) >= key) begin = middle + 1;
        else end = middle;
      }
      reaching[i] = begin;
      return g.vec(measure(i, begin), g.f32(begin));
    };
    const [total, count] = g.groupSum(sumOfItems(items, search, g.vec(g.f32, 2)(0), g));
    const isEnough = total >= target && count > 0;
    if (isEnough) [lowest, allKept] = [key, count];
    else allSure = count;
    const narrow = (i) => {
      if (isEnough) kept[i] = reaching[i];
      else sure[i] = reaching[i];
    };
    eachItem(items, narrow, g);
  }
  return lowest;
}

// A thread has so many `items` of the row's chunks.
export function drawToken(args, g) {
  const { tops, weights, length, chunks, items, temperature, topK, topP, isSorted } = args;
  const [size, entries] = isSorted ? [2 * g.groupSize, length] : [1, chunks];
  const startOf = (i) => (g.local * items + i) * size;
  const entryOf = (i, place) => g.group * entries + Math.min(startOf(i) + place, entries - 1);
  const topAt = (i, place) => tops[entryOf(i, place)];

  const kept = g.array(g.i32, items);
  let own = g.f32(-Infinity);
  const begin = (i) => {
    kept[i] = g.clamp(entries - startOf(i), 0, size);
    own = Math.max(own, topAt(i, 0));
  };
  eachItem(items, begin, g);
  const peak = g.groupMax(own);
  const weightUpTo = (i, count) =>
    count > 0 ? weightOf(topAt(i, 0), peak, temperature) * weights[entryOf(i, count - 1)] : 0;
  const keptWeight = (i) => weightUpTo(i, kept[i]);

  const sorted = { items, topAt, kept };
  let lowest = g.u32(0);
  if (isSorted && topK < length) lowest = keepLargest(sorted, (_, count) => g.f32(count), topK, g);
  if (isSorted && topP < 1) {
    const whole = g.groupSum(sumOfItems(items, keptWeight, g.f32(0), g));
    lowest = Math.max(lowest, keepLargest(sorted, weightUpTo, topP * whole, g));
  }

  // With no temperature only the largest logits weigh anything, and the first of them is drawn.
  const words = philox(g.vec(g.group, 1, 0, 0) >>> 0, g.vec(args.low, args.high), g);
  const fractions = g.f32(words) * (temperature > 0 ? 2 ** -32 : 0);
  const chunk = drawnPlace(items, keptWeight, fractions.x, g);
  const pair = logitsOf(args, g.group, chunk, g).map((logit) =>
    floatKey(logit, g) >= lowest ? weightOf(logit, peak, temperature) : 0,
  );
  const place = drawnPlace(2, (i) => pair[i], fractions.y, g);
  if (g.local > 0) return;
  if (!Number.isFinite(peak)) g._trap();
  args.y[g.group] = Number.isFinite(peak) ? 2 * g.groupSize * chunk + place : 0;
}
