/**
 * One result for each of `items`, within `seconds` in all. `run(remaining, receive, signal)` sends
 * them in order. A crash costs the item that it happened on, and the rest get a fresh start.
 */
export async function collect(items, seconds, run) {
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const results = [];
  while (results.length < items.length && !signal.aborted) {
    try {
      await run(items.slice(results.length), (result) => results.push(result), signal);
      throw new Error('ended without a result');
    } catch (error) {
      if (!signal.aborted) results.push({ status: 'failed', detail: error.message });
    }
  }
  const late = { status: 'timeout', detail: `not done within ${seconds} s (see --limit)` };
  return items.map((_, i) => results[i] ?? late);
}
