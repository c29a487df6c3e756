import { held, narrowed } from '../blocks/held.js';
import { add, skewed, teamOf, teamScan } from '../blocks/teams.js';

// A sum of words wraps. The first that does not fit shows when it is redone from the sum before it.
function checkSum(args, sum, value, place, g) {
  const { state, isInclusive, holder = null } = args;
  if (holder === null) return;
  if (holder.type === g.f16) return void held(args, sum, g);
  const length = args.teams[1];
  const before = isInclusive ? g.asStored(state, sum - g.asStored(state, value)) : sum;
  held(args, g.i64(before) + g.i64(value), g, isInclusive || place < length - 1);
}

// Only its type is asked for.
export function firstCombined({ x, f }, g) {
  return f(x[0], x[1], g._forCallback());
}

// Each team walks its chunk, `items` elements a thread at a time. It reads and writes them side by
// side, and in between each thread combines a run of them. If it `isSeeded`, the chunk's carry or else
// `identity` goes in front, exactly once.
export function scan(args, g) {
  const { x, y, state, items, isSum, isSeeded, f = add, carries = null } = args;
  const { isTotal, isInclusive } = args;
  const team = teamOf(args, g);
  const { along, across, rank, begin, end } = team;
  // Each call gets values of its own, since it may change them.
  // What it makes of the repeated elements beyond the end does not count.
  const combine = (a, b, counts = true) =>
    isSum ? a + b : copyOf(held(args, f(copyOf(a), copyOf(b), g._forCallback()), g, counts));
  const copyOf = (value) => g.asStored(state, value);

  const staged = g.shared(state, skewed(items * g.groupSize));
  const column = g.local & (across - 1);
  const teamSlot = (g.local - rank * across - column) * items + column;
  const slotOf = (place) => skewed(teamSlot + place * across);

  let carry = copyOf(carries === null ? args.identity : carries[team.chunkIndex]);
  for (let from = begin; from < end; from += items * along) {
    const loaded = g.unroll(items, (i) => {
      const value = x[team.indexOf(from + i * along + rank)];
      staged[slotOf(i * along + rank)] = isSum ? state(value) : value;
      return value;
    });
    g.barrier();

    const run = g.unroll(items, (i) => copyOf(staged[slotOf(rank * items + i)]));
    g.unroll(items - 1, (i) => {
      run[i + 1] = from + rank * items + i + 1 < end ? combine(run[i], run[i + 1]) : copyOf(run[i]);
    });
    const last = Math.min(((end - 1 - from) / items) | 0, along - 1);
    const scanned = teamScan(
      state,
      run[items - 1],
      (a, b) => combine(a, b, rank <= last),
      team,
      last,
      g,
    );

    if (!isTotal) {
      const start = rank === 0 ? copyOf(carry) : combine(carry, scanned.before, rank <= last);
      g.unroll(items, (i) => {
        const upTo = isInclusive ? i : i - 1;
        staged[slotOf(rank * items + i)] =
          upTo < 0 ? start : combine(start, run[upTo], from + rank * items + i < end);
      });
      g.barrier();
      loaded.forEach((value, i) => {
        const place = from + i * along + rank;
        const result = staged[slotOf(i * along + rank)];
        if (!team.isLive || place >= end) return;
        if (isSum) checkSum(args, result, value, place, g);
        y[team.indexOf(place)] = narrowed(args, result, g);
      });
    }
    const goesOn = isTotal || from + items * along < end;
    carry = isSeeded || from > begin ? combine(carry, scanned.total, goesOn) : scanned.total;
  }

  if (isTotal && team.isLive && rank === 0) y[team.chunkIndex] = carry;
}
