// An array is seen as [outer, length, inner]. Each line along the middle is cut into chunks, and a
// team of `along` threads takes one. In a workgroup `across` teams lie side by side, so that
// neighbouring threads read neighbouring elements, and the rest of it takes further rows.

// The team of this thread, and its `rank` there. A team beyond the edge repeats the last line, and
// is not `isLive`.
export function teamOf({ teams }, g) {
  const [outer, length, inner, alongBits, acrossBits, columnGroups, chunks, span] = teams;
  const [along, across] = [1 << alongBits, 1 << acrossBits];
  const rest = (g.group / columnGroups) | 0;
  const rowGroup = (rest / chunks) | 0;
  const chunk = rest - rowGroup * chunks;
  const ownRow =
    rowGroup * (g.groupSize >> (alongBits + acrossBits)) + (g.local >> (alongBits + acrossBits));
  const ownColumn = (g.group - rest * columnGroups) * across + (g.local & (across - 1));
  const [row, column] = [Math.min(ownRow, outer - 1), Math.min(ownColumn, inner - 1)];
  const first = row * length * inner + column;
  const end = Math.min(chunk * span + span, length);
  return {
    along,
    across,
    rank: (g.local >> acrossBits) & (along - 1),
    row,
    column,
    line: row * inner + column,
    chunk,
    chunks,
    isLive: ownRow < outer && ownColumn < inner,
    begin: chunk * span,
    end,
    // The index of a place along the line, or of the chunk's last.
    indexOf: (place) => first + Math.min(place, end - 1) * inner,
    // That of the chunk, in [outer, chunks, inner].
    chunkIndex: (row * chunks + chunk) * inner + column,
  };
}

// Combines a value from each thread of a team, in their order, up to the thread of rank `last`. It
// gives the `total`, and except at rank 0 what comes `before` this thread.
export function teamScan(type, value, combine, { along, across, rank }, last, g) {
  const slots = g.shared(type, g.groupSize);
  const slotAt = (distance) => g.asStored(type, slots[g.local + distance * across]);
  let running = value;
  for (let reach = 1; ; reach *= 4) {
    slots[g.local] = running;
    g.barrier();
    if (reach >= along) break;
    g.unroll(3, (i) => {
      if (rank >= (i + 1) * reach) running = combine(slotAt(-(i + 1) * reach), running);
    });
    g.barrier();
  }
  const found = { before: slotAt(rank === 0 ? 0 : -1), total: slotAt(last - rank) };
  g.barrier();
  return found;
}

export function teamTotal(type, value, combine, team, g) {
  return teamScan(type, value, combine, team, team.along - 1, g).total;
}

export function add(a, b) {
  return a + b;
}

export function zeroOf(type, g) {
  return g.array(type, 1)[0];
}

// A number, or the lanes of a vector, as a list.
export function lanesOf(value, lanes, g) {
  return g.unroll(lanes, (lane) => (lanes === 1 ? value : value[lane]));
}

// Spreads strided accesses to workgroup memory over its banks. It needs a 32nd more room.
export function skewed(slot) {
  return slot + (slot >> 5);
}
