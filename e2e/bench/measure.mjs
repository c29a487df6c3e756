// Checks, then times, one contender on each workload. Runs in a process or a page of its own.
//
// A contender is a module whose `open()` gives:
//   device                the GPUDevice that it runs on
//   upload(data, shape)   an array of its own kind, on the GPU
//   read(array)           the values of an array, which stays alive
//   free(array)           lets go of an array, but not of the work that fills it
//   sync()                submits all work and waits for `onSubmittedWorkDone`
//   operations            for each, a function from the input arrays to
//     call()              the code being timed, which returns the output or a promise of it
//     inPlace             true if every call fills the same output, which is then freed once
//     close()             frees whatever else the operation holds (optional)
import { randomData, seeded } from './random.mjs';
import { findMistake } from './reference.mjs';
import { timePerCall } from './timing.mjs';

async function checkAndTime(library, workload, seed) {
  const random = seeded(seed);
  const data = workload.shapes.map((shape) => randomData(shape, random));
  const inputs = workload.shapes.map((shape, i) => library.upload(data[i], shape));
  const { call, inPlace, close } = await library.operations[workload.operation](...inputs);
  const first = await call();
  try {
    const mistake = findMistake(workload, data, await library.read(first), random);
    if (mistake) return { status: 'wrong', detail: mistake };
    return await timePerCall(async (calls) => {
      for (let i = 0; i < calls; i++) {
        let output = call();
        // Synchronous libraries are spared a microtask, which would show in the launch row.
        if (output instanceof Promise) output = await output;
        if (!inPlace) library.free(output);
      }
      await library.sync();
    }, workload.calls);
  } finally {
    for (const array of [first, ...inputs]) library.free(array);
    await close?.();
  }
}

export default async function measure({ contender, workloads, seed }, send) {
  // Held in a variable, or esbuild would bundle every contender into this module.
  const path = `./contenders/${contender}.mjs`;
  const library = await (await import(path)).open();

  // Work that the device rejects takes no time and throws nothing, so it would win.
  let rejection;
  let loss;
  library.device.addEventListener('uncapturederror', ({ error }) => {
    rejection ??= error;
  });
  library.device.lost.then(({ message }) => {
    loss = new Error(`device lost: ${message}`);
  });

  for (const workload of workloads) {
    rejection = undefined;
    const failure = ({ message }) => ({ status: 'failed', detail: message });
    const result = await checkAndTime(library, workload, seed).catch(failure);
    if (loss) throw loss;
    await send(rejection ? failure(rejection) : result);
  }
}
