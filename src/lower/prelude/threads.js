// Threads together. All of a subgroup come here, and where subgroups are emulated, all of a workgroup.
//
// These share their workgroup memory. On leaving one, no thread is still reading `values`.

function valuesLike(a, g) {
  const values = g.shared(g.typeOf(a), g.groupSize + (g.groupSize >> 3));
  return values;
}

function identityOf(combine) {
  return combine(1, 1) === 2 ? 0 : 1;
}

export function elect(g) {
  return g.lane === 0;
}

// On the device's subgroups

function areAllFull(g) {
  return g.subgroups * g.subgroupSize === g.groupSize;
}

function laneCount(g) {
  return areAllFull(g) ? g.subgroupSize : g.subgroupSum(1);
}

export function shuffleWithin(a, lane, g) {
  return g.subgroupShuffle(a, lane >>> 0 < laneCount(g) >>> 0 ? lane : g.lane);
}

export function shuffleLong(a, lane, g) {
  return g.bitcast(g.typeOf(a), g.subgroupShuffle(g.bitcast(g.vec(g.u32, 2), a), lane));
}

export function inclusiveByShuffles(a, g, combine) {
  let running = a;
  for (let distance = 1; distance < g.subgroupSize; distance *= 2) {
    const before = g.subgroupShuffleUp(running, distance);
    if (g.lane >= distance) running = combine(before, running);
  }
  return running;
}

export function exclusiveByShuffles(a, g, combine) {
  const before = g.subgroupShuffleUp(inclusiveByShuffles(a, g, combine), 1);
  return g.lane === 0 ? identityOf(combine) : before;
}

export function reduceByShuffles(a, g, combine) {
  return g.subgroupShuffle(inclusiveByShuffles(a, g, combine), laneCount(g) - 1);
}

// As integers in the same order, with NaN at the end that wins.
export function extremeFloat(a, g, combine) {
  const flip = (bits) => bits ^ ((bits >> 31) & 0x7fffffff);
  const key = g.isNaN(a) ? combine(-0x80000000, 0x7fffffff) : flip(g.bitcast(g.i32, a));
  return g.bitcast(g.f32, flip(combine(0, 1) === 0 ? g.subgroupMin(key) : g.subgroupMax(key)));
}

// On subgroups of 32, through memory

// A few threads each go through a run of 8 values, which takes far fewer reads than all threads
// doing so. Runs lie 9 apart, in different banks.
function combineRuns(a, combine, isScan, g) {
  const values = valuesLike(a, g);
  const runs = g.shared(g.typeOf(a), Math.ceil(g.groupSize / 8));
  values[g.local + (g.local >> 3)] = a;
  g.barrier();
  if (g.local < runs.length) {
    let running = values[9 * g.local];
    g.unroll(Math.min(7, g.groupSize - 1), (i) => {
      if (g.groupSize % 8 !== 0 && 8 * g.local + i + 1 >= g.groupSize) return;
      running = combine(running, values[9 * g.local + i + 1]);
      if (isScan) values[9 * g.local + i + 1] = running;
    });
    runs[g.local] = running;
  }
  g.barrier();
  return { values, runs };
}

export function reduceInMemory(a, g, combine) {
  const { runs } = combineRuns(a, combine, false, g);
  const first = (g.local >> 5) * 4;
  let result = runs[first];
  g.unroll(3, (i) => {
    if (g.groupSize % 32 === 0 || first + i + 1 < runs.length)
      result = combine(result, runs[first + i + 1]);
  });
  return result;
}

function scanInMemory(a, last, combine, g) {
  const { values, runs } = combineRuns(a, combine, true, g);
  const first = (g.local >> 5) * 4;
  let result = values[last + (last >> 3)];
  g.unroll(3, (i) => {
    if (first + i < last >> 3) result = combine(runs[first + i], result);
  });
  g.barrier();
  return result;
}

export function inclusiveInMemory(a, g, combine) {
  return scanInMemory(a, g.local, combine, g);
}

export function exclusiveInMemory(a, g, combine) {
  const before = scanInMemory(a, Math.max(g.local - 1, 0), combine, g);
  return g.lane === 0 ? identityOf(combine) : before;
}

export function subgroupShuffle(a, lane, g) {
  const values = valuesLike(a, g);
  values[g.local] = a;
  g.barrier();
  const source = g.local - g.lane + lane;
  const result = values[lane >>> 0 < 32 && source < g.groupSize ? source : g.local];
  g.barrier();
  return result;
}

export function subgroupAny(a, g) {
  return g.subgroupSum(a ? 1 : 0) !== 0;
}

export function subgroupAll(a, g) {
  return !g.subgroupAny(!a);
}

export function subgroupBallot(a, g) {
  return g.vec(g.subgroupSum(a ? 1 << g.lane : 0) >>> 0, 0, 0, 0);
}

// The whole workgroup

export function groupAny(a, g) {
  const flag = g.shared(g.i32, 1);
  if (g.local === 0) flag[0] = 0;
  g.barrier();
  if (a) flag[0] = 1;
  return g.uniformLoad(flag, 0) !== 0;
}

function combineSubgroups(part, combine, g) {
  const values = valuesLike(part, g);
  if (g.lane === 0) values[g.subgroup] = part;
  g.barrier();
  if (g.local === 0) {
    let result = values[0];
    for (let i = 1; i < g.subgroups; i++) result = combine(result, values[i]);
    values[0] = result;
  }
  return g.uniformLoad(values, 0);
}

export function groupSum(a, g, combine) {
  return combineSubgroups(g.subgroupSum(a), combine, g);
}

export function groupMin(a, g, combine) {
  return combineSubgroups(g.subgroupMin(a), combine, g);
}

export function groupMax(a, g, combine) {
  return combineSubgroups(g.subgroupMax(a), combine, g);
}

// The sum up to `last`, from the running sums of each stretch of a subgroup's size.
function sumUpTo(values, last, g) {
  g.barrier();
  let sum = values[Math.max(last, 0)];
  for (let end = g.subgroupSize - 1; end < last; end += g.subgroupSize) sum += values[end];
  g.barrier();
  return last < 0 ? g.typeOf(sum)(0) : sum;
}

// A device's lanes need not follow g.local, so each scans the value that is at its place.
function scanByPlace(a, g) {
  const values = valuesLike(a, g);
  values[g.local] = a;
  g.barrier();
  if (areAllFull(g)) {
    const place = g.subgroup * g.subgroupSize + g.lane;
    values[place] = g.subgroupInclusiveSum(values[place]);
  } else if (g.local % g.subgroupSize === 0) {
    const end = Math.min(g.local + g.subgroupSize, g.groupSize);
    for (let i = g.local + 1; i < end; i++) values[i] += values[i - 1];
  }
  return values;
}

function scanInPlace(a, g) {
  const values = valuesLike(a, g);
  values[g.local] = g.subgroupInclusiveSum(a);
  return values;
}

export function inclusiveOfSubgroups(a, g) {
  return sumUpTo(scanByPlace(a, g), g.local, g);
}

export function exclusiveOfSubgroups(a, g) {
  return sumUpTo(scanByPlace(a, g), g.local - 1, g);
}

export function groupInclusiveSum(a, g) {
  return sumUpTo(scanInPlace(a, g), g.local, g);
}

export function groupExclusiveSum(a, g) {
  return sumUpTo(scanInPlace(a, g), g.local - 1, g);
}
