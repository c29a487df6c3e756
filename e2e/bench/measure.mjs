// Checks, then times, one contender on each workload. Runs in a process or a page of its own.
//
// A contender is a module whose `open(cpuThreads)` gives:
//   device                the GPUDevice that it runs on, unless it was given threads for a CPU
//   upload(data, shape)   an array of its own kind, on the GPU
//   read(array)           the values of an array, which stays alive
//   free(array)           lets go of an array, but not of the work that fills it
//   sync()                submits all work and waits for `onSubmittedWorkDone`
//   operations            for each, a function from the input arrays and the options to
//     call()              the code being timed, which returns the output, a list of outputs or a
//                         promise of either
//     inPlace             true if every call fills the same output, which is then freed once
//     close()             frees whatever else the operation holds (optional)
//   layouts               for an operation that wants its data otherwise, see layouts.mjs (optional)
//   declines(workload)    why it must not be given a workload (optional)
import { inputSource } from './inputs.mjs';
import { arrange, restore } from './layouts.mjs';
import { answersTo, judge } from './reference.mjs';
import { timePerCall } from './timing.mjs';

async function findMistake(library, workload, tensors, outputs) {
  const answers = answersTo(workload, tensors);
  const read = [];
  for (const output of outputs) read.push(await library.read(output));
  const values = restore(read, answers[0].shape, library.layouts?.[workload.operation]);
  return answers.map((answer, i) => judge(workload, answer, values[i])).find(Boolean);
}

async function checkAndTime(library, workload, inputsOf) {
  const { operation, options, type } = workload;
  const lacksType = type === 'f16' && !library.device.features.has('shader-f16');
  const lacksFunction = !library.operations[operation] && 'it has no such function on the GPU';
  const detail = lacksType
    ? 'the device has no shader-f16'
    : lacksFunction || library.declines?.(workload);
  if (detail) return { status: 'skipped', detail };

  const tensors = inputsOf(workload);
  const arranged = arrange(tensors, library.layouts?.[operation]);
  const inputs = arranged.map(({ data, shape }) => library.upload(data, shape));
  const { call, inPlace, close } = await library.operations[operation](...inputs, options);
  const first = [await call()].flat();
  try {
    const mistake = await findMistake(library, workload, tensors, first);
    if (mistake) return { status: 'wrong', detail: `${workload.name}: ${mistake}` };
    const batch = async (calls) => {
      for (let i = 0; i < calls; i++) {
        let output = call();
        // Synchronous libraries are spared a microtask, which would show in the launch row.
        if (output instanceof Promise) output = await output;
        if (inPlace) continue;
        if (Array.isArray(output)) for (const array of output) library.free(array);
        else library.free(output);
      }
      await library.sync();
    };
    return await timePerCall(batch, workload.calls, workload.batchMs);
  } finally {
    for (const array of [...first, ...inputs]) library.free(array);
    await close?.();
  }
}

export default async function measure({ contender, workloads, seed, cpuThreads }, send) {
  // Held in a variable, or esbuild would bundle every contender into this module.
  const path = `./contenders/${contender}.mjs`;
  const library = await (await import(path)).open(cpuThreads);

  // Work that the device rejects takes no time and throws nothing, so it would win.
  let rejection;
  let loss;
  library.device?.addEventListener('uncapturederror', ({ error }) => {
    rejection ??= error;
  });
  library.device?.lost.then(({ message }) => {
    loss = new Error(`device lost: ${message}`);
  });

  const inputsOf = inputSource(workloads, seed);
  for (const workload of workloads) {
    rejection = undefined;
    const failure = ({ message }) => ({ status: 'failed', detail: `${workload.name}: ${message}` });
    const result = await checkAndTime(library, workload, inputsOf).catch(failure);
    if (loss) throw loss;
    await send(rejection ? failure(rejection) : result);
  }
}
