// Atomics that devices lack. Each takes its array first, which holds u32 where the op is on f32.

// The device's own may fail though the element is as expected. It gives the old value and a flag.
export function atomicCompareExchange(array, i, expected, value, g) {
  while (true) {
    const [old, isDone] = g._tryExchange(array, i, expected, value);
    if (isDone || old !== expected) return old;
  }
}

function update(words, i, change, g) {
  let old = g.atomicLoad(words, i);
  while (true) {
    const wanted = change(old) >>> 0;
    if (wanted === old) return old;
    const [seen, isDone] = g._tryExchange(words, i, old, wanted);
    if (isDone) return old;
    old = seen;
  }
}

export function atomicInsert(words, i, mask, bits, g) {
  update(words, i, (old) => (old & ~mask) | bits, g);
}

export function atomicOnFloat(words, i, value, g, combine) {
  const change = (old) => g.bitcast(g.u32, combine(g.bitcast(g.f32, old), value));
  return g.bitcast(g.f32, update(words, i, change, g));
}

// An add whose result nobody sees. Under contention, all but one of the threads that retry an
// exchange fail again. Here they take each other's sums out and put them back joined, so all succeed.
export function accumulateFloat(words, i, value, g) {
  const plus = (a, b) => g.bitcast(g.u32, g.bitcast(g.f32, a) + g.bitcast(g.f32, b));
  const old = g.atomicLoad(words, i);
  if (g._tryExchange(words, i, old, plus(value, old)).y) return;
  let held = g.atomicExchange(words, i, plus(value, g.atomicExchange(words, i, 0)));
  // Lanes that run in step would all take at once, and find nothing. So at first a bit of its place
  // says whether each takes or puts, which halves their number in each round.
  let takes = false;
  for (let place = (g.local & 31) | 32; held !== 0; place >>= 1) {
    takes = place > 1 ? (place & 1) === 0 : !takes;
    const found = g.atomicExchange(words, i, takes ? 0 : held);
    held = takes ? plus(held, found) : found;
  }
}

// Lanes that all add to one element sum their values first, and one of them adds that.
export function accumulateWithPeers(words, i, value, g) {
  let sum = value;
  let isChosen = true;
  if (g._peersAll(i === g._peersFirst(i))) {
    sum = g._peersSum(value);
    isChosen = g.local === g._peersFirst(g.local);
  }
  if (isChosen) accumulateFloat(words, i, sum, g);
}
