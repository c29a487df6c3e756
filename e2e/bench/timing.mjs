const BATCHES = 5;
// A shared machine stalls now and then, for several batches. If the median is so far above the least,
// more are taken.
const UNSETTLED = 1.1;
const BATCH_MS = 40;
const MIN_WARM_UP_BATCHES = 2;
/** A GPU lowers its clock while it idles, as during a check. The warm-up is as long as that pause, within these. */
const [MIN_WARM_UP_MS, MAX_WARM_UP_MS] = [120, 1000];
/** The most that the samples get, in the time that a batch should take. */
const PATIENCE = 20;

let lastBusy = performance.now();

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Wall-clock milliseconds until `work` has settled. */
export async function elapsed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const isSettled = (samples) =>
  samples.length >= (median(samples) > UNSETTLED * Math.min(...samples) ? 4 * BATCHES : BATCHES);

/**
 * Median milliseconds per call, where `batch(calls)` makes that many calls and waits for them.
 * Unless `fixedCalls` is given, the warm-up finds a batch long enough to hide the cost of waiting.
 * `restart`, if given, runs before each batch and is not timed.
 */
export async function timePerCall(batch, fixedCalls, batchMs = BATCH_MS, restart) {
  let calls = fixedCalls ?? 1;
  const warmUpMs = Math.min(Math.max(performance.now() - lastBusy, MIN_WARM_UP_MS), MAX_WARM_UP_MS);
  const timeBatch = async () => {
    await restart?.();
    return elapsed(() => batch(calls));
  };
  for (let i = 0, spent = 0; i < MIN_WARM_UP_BATCHES || spent < warmUpMs; i++) {
    const ms = await timeBatch();
    spent += ms;
    if (ms > PATIENCE * batchMs && calls === 1) break;
    // A browser's coarse clock can read 0, hence the cap on growth.
    calls = fixedCalls ?? Math.ceil(calls * Math.min(Math.max(batchMs / ms, 0.9), 16));
  }
  const samples = [];
  const deadline = performance.now() + (fixedCalls ? Infinity : PATIENCE * batchMs);
  do samples.push((await timeBatch()) / calls);
  while (!isSettled(samples) && performance.now() < deadline);
  lastBusy = performance.now();
  return { ms: median(samples), calls, samples };
}
