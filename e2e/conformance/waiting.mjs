// Waits on a device that cases share.

/** `sync`, but for the throws of kernels: it tells of those once, to whichever case asks first. */
export const finish = (gpu) =>
  gpu.sync().catch((error) => {
    if (error.code !== 'thrown') throw error;
  });

/** Reads and disposes of `[name, array]` pairs, and leaves no failure for a later `sync`. */
export async function readAll(gpu, arrays) {
  const results = arrays.map(async ([name, array]) => [name, await array.read()]);
  for (const [, array] of arrays) array.dispose();
  try {
    return Object.fromEntries(await Promise.all(results));
  } catch (error) {
    await finish(gpu);
    throw error;
  }
}
