// The primal's arrays stay as they were, so what it writes and reads again goes to a *journal*. That
// keeps each value with its time, and a loop that is run again finds what it found at first.
//
// Word 0 counts the spare words in use. An entry has these:
//   0  the time from which it counts, or 0. If that is before word 1, values in between found no room.
//   1  the time of its value
//   2  the value's bits
//   3  the entry before it, or 0

export function noteWrite(journal, own, time, bits, spare, end, g) {
  let startsAnew = journal[own] === 0;
  if (!startsAnew && g.atomicLoad(journal, 0) < end - spare) {
    const copy = spare + g.atomicAdd(journal, 0, 4);
    startsAnew = copy + 4 <= end;
    for (let k = 0; k < 4 && startsAnew; k++) journal[copy + k] = journal[own + k];
    if (startsAnew) journal[own + 3] = copy;
  }
  if (startsAnew) journal[own] = time;
  journal[own + 1] = time;
  journal[own + 2] = bits;
  return 0;
}

// Gives the entry that had the value at that time, 0 if there was none yet, or -1 if it is lost.
export function findWrite(journal, own, time) {
  let entry = journal[own] === 0 ? 0 : own;
  while (entry !== 0 && journal[entry] > time) entry = journal[entry + 3];
  return entry !== 0 && journal[entry + 1] > time ? -1 : entry;
}
