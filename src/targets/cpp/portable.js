// Polyfills for the targets that are dialects of C++.

// C++ leaves a conversion undefined if the value does not fit, so it is given only one that does.
function saturate(a, convert, lowest, highest, end, g) {
  const isNumber = !g.isNaN(a);
  const fits = isNumber && a < end && a > (lowest ? -end : -1);
  const converted = convert(fits ? a : 0);
  return fits ? converted : !isNumber ? convert(0) : a < 0 ? convert(lowest) : convert(highest);
}

export function saturateI32(a, g) {
  return saturate(a, g.i32, -(2 ** 31), 2 ** 31, 2 ** 31, g);
}

export function saturateU32(a, g) {
  return saturate(a, g.u32, 0, 2 ** 32, 2 ** 32, g);
}

export function saturateI64(a, g) {
  return saturate(a, g.i64, -(2 ** 63), 2 ** 63, 2 ** 63, g);
}

export function saturateU64(a, g) {
  return saturate(a, g.u64, 0, 2 ** 64, 2 ** 64, g);
}

export function uniformLoad(array, i, g) {
  g.barrier();
  const value = array[i];
  g.barrier();
  return value;
}

// Warps of 32 or 64 lanes, which follow g.local. Only the last may be partial.

function areFull(g) {
  return g.groupSize % 64 === 0;
}

function laneCount(g) {
  if (areFull(g)) return g.subgroupSize;
  return Math.min(g.subgroupSize, g.groupSize - g.subgroup * g.subgroupSize);
}

export function shuffleInWarp(a, lane, g) {
  return g.subgroupShuffle(a, lane >>> 0 < laneCount(g) >>> 0 ? lane : g.lane);
}

export function reduceInWarp(a, g, combine) {
  let result = a;
  for (let distance = g.subgroupSize >> 1; distance > 0; distance >>= 1) {
    const other = g.subgroupShuffleXor(result, distance);
    if (areFull(g) || (g.lane ^ distance) < laneCount(g)) result = combine(result, other);
  }
  // In a partial warp only the first lane has heard from all the others.
  return areFull(g) ? result : g.subgroupShuffle(result, 0);
}
