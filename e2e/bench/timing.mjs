const BATCHES = 5;
const BATCH_MS = 40;
const WARM_UP_MS = 150;
const MIN_WARM_UP_BATCHES = 2;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Wall-clock milliseconds until `work` has settled. */
export async function elapsed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Median milliseconds per call, where `batch(calls)` makes that many calls and waits for them.
 * Unless `fixedCalls` is given, the warm-up finds a batch long enough to hide the cost of waiting.
 */
export async function timePerCall(batch, fixedCalls) {
  let calls = fixedCalls ?? 1;
  const timeBatch = () => elapsed(() => batch(calls));
  for (let i = 0, spent = 0; i < MIN_WARM_UP_BATCHES || spent < WARM_UP_MS; i++) {
    const ms = await timeBatch();
    spent += ms;
    // A browser's coarse clock can read 0, hence the cap on growth.
    calls = fixedCalls ?? Math.ceil(calls * Math.min(BATCH_MS / ms, 16));
  }
  const samples = [];
  while (samples.length < BATCHES) samples.push((await timeBatch()) / calls);
  return { ms: median(samples), calls, samples };
}
