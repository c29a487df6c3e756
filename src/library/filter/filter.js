import { areTied } from '../blocks/order.js';
import { storeInWord } from '../blocks/packing.js';
import { zeroOf } from '../blocks/teams.js';
import { applied } from '../map/map.js';

export function passes(args, g) {
  args.mask[g.id] = !!applied(args, [], g.id, g);
}

export function notZero({ keys, mask, type }, g) {
  mask[g.id] = !areTied(keys[g.id], g.typeOf(keys[g.id])(0), type, g);
}

export function startsRun({ keys, mask, type }, g) {
  mask[g.id] = g.id === 0 || !areTied(keys[g.id - 1], keys[g.id], type, g);
}

// A bit for each of this thread's `items` bytes of the mask.
function keptBits({ mask, length, items }, g) {
  const words = mask[Math.min(g.id, mask.length - 1)];
  const bits = g.unroll(items / 4, (i) => {
    const tops = (((words[i] & 0x7f7f7f7f) + 0x7f7f7f7f) | words[i]) & 0x80808080;
    // The product gathers the top bits of the four bytes.
    return (Math.imul(tops, 0x204081) >>> 28) << (4 * i);
  });
  return bits.reduce((a, b) => a | b) & ((1 << g.clamp(length - g.id * items, 0, items)) - 1);
}

export function countKept(args, g) {
  const count = g.groupSum(g.popcount(keptBits(args, g)));
  if (g.local === 0) args.counts[g.group] = count;
}

// A workgroup lists the indices that its tile keeps, so that neighbouring threads then write
// neighbouring elements. Its share of the padding goes at the far end.
export function compact(args, g) {
  const { y, length, items, perWord, x = null, starts = null } = args;
  const bits = keptBits(args, g);
  const [listed, total] = [g.shared(g.i32, items * g.groupSize), g.shared(g.i32, 1)];
  let slot = g.groupExclusiveSum(g.popcount(bits));
  g.unroll(items, (i) => {
    if ((bits & (1 << i)) !== 0) listed[slot++] = g.id * items + i;
  });
  if (g.local === g.groupSize - 1) total[0] = slot;
  g.barrier();

  const store = (begin, count, valueAt) => {
    if (perWord > 1) {
      const end = begin + count;
      for (
        let word = (begin >> Math.log2(perWord)) + g.local;
        count > 0 && word * perWord < end;
        word += g.groupSize
      )
        storeInWord(y, word, perWord, begin, end, (at) => valueAt(at - begin), g);
      return;
    }
    for (let first = g.local; first < count; first += 4 * g.groupSize)
      g.unroll(4, (i) => valueAt(Math.min(first + i * g.groupSize, count - 1))).forEach(
        (value, i) => {
          if (first + i * g.groupSize < count) y[begin + first + i * g.groupSize] = value;
        },
      );
  };
  const [start, kept] = [starts === null ? 0 : starts[g.group], total[0]];
  store(start, kept, (i) => (x === null ? listed[i] : x[listed[i]]));
  if (g.local === 0 && g.group === g.groups - 1) args.count[0] = start + kept;
  if (!args.isPadded) return;
  const first = g.group * listed.length;
  const dropped = Math.min(length - first, listed.length) - kept;
  store(length - (first - start) - dropped, dropped, () =>
    x === null ? args.padding : zeroOf(args.type, g),
  );
}
