// Runs a case as plain JavaScript, on the interpreter, as WebAssembly and on the GPU, and compares the results.
import { init, kernel } from 'gridloom';
import { compare } from './compare.mjs';
import { filled, runAsJavaScript, stored } from './javascript.mjs';
import { wrap } from './scalars.mjs';
import { TABLE } from './table.mjs';
import { readAll } from './waiting.mjs';

const NO_FEATURES = { subgroups: false, f16: false, packedDot: false, matrices: false };

function arraysOf({ signature, args }) {
  const arrays = {};
  for (const [name, data] of Object.entries(args)) {
    const { type } = signature[name];
    if (!type) continue;
    // Not zeros, so that a missing store shows.
    if (typeof data === 'number') arrays[name] = filled(type, data, 77);
    else arrays[name] = Array.from(data, (v) => (type.fields ? stored : wrap)(type, v));
  }
  return arrays;
}

async function runOn(gpu, testCase) {
  const { signature, body, options, args, shapes, size } = testCase;
  const arrays = Object.entries(arraysOf(testCase)).map(([name, data]) => [
    name,
    gpu.array(data, { type: signature[name].type, shape: shapes?.[name] }),
  ]);
  gpu.run(kernel(signature, body, options), { ...args, ...Object.fromEntries(arrays) }, size);
  return readAll(gpu, arrays);
}

/** The CPU with and without checks, and the GPU with its features on and off. */
export async function openDevices(options) {
  const gpus = {
    'the GPU': await init(options),
    'the GPU without features': await init({ ...options, features: NO_FEATURES }),
  };
  const wasm = await init({ backend: 'cpu', checks: false });
  return { interpreter: await init({ backend: 'cpu' }), wasm, gpus };
}

/** The error that a case has to give in place of an answer, if any. */
function errorWanted({ refused, thrown, overLimit }, isCpu) {
  if (refused) return { code: 'compile', words: refused };
  if (thrown) return { code: 'thrown', words: thrown };
  return overLimit && !isCpu ? { code: 'limit', words: overLimit } : undefined;
}

/** The arrays as JavaScript leaves them. It has to throw exactly if the case says so. */
function expectedOf(testCase) {
  const arrays = arraysOf(testCase);
  try {
    runAsJavaScript(testCase, arrays);
  } catch (error) {
    if (testCase.thrown || testCase.refused) return undefined;
    throw error;
  }
  if (testCase.thrown) throw new Error(`JavaScript does not throw '${testCase.thrown}'`);
  return arrays;
}

/** Lists what is wrong with some cases, and gives the GPU's worst error in f32 steps. */
export async function checkCases({ interpreter, wasm, gpus }, cases) {
  const problems = [];
  let worst = 0;
  const devices = Object.entries({
    ...(interpreter && { 'the interpreter': interpreter }),
    ...(wasm && { WebAssembly: wasm }),
    ...gpus,
  });
  for (const testCase of cases) {
    if (testCase.inspect) {
      for (const [where, gpu] of devices) {
        const found = await testCase.inspect(gpu).catch((error) => [error.message]);
        problems.push(...found.slice(0, 8).map((text) => `On ${where}: ${text}`));
      }
      continue;
    }
    const judge = async (where, gpu, expected) => {
      const { code, words } = errorWanted(testCase, [interpreter, wasm].includes(gpu)) ?? {};
      const [actual, error] = await runOn(gpu, testCase).then(
        (it) => [it],
        (it) => [undefined, it],
      );
      if (testCase.mayRefuse && error?.code === 'compile') return;
      if (words && error?.code === code && error.message.split('\n')[0].includes(words)) return;
      if (words || error) {
        const wanted = words ? `It should give '${code}' with '${words}'. ` : '';
        problems.push(`On ${where}: ${wanted}${error?.message ?? error ?? 'It ran.'}`);
        return;
      }
      const found = compare(actual, expected, testCase);
      problems.push(...found.wrong.map((text) => `On ${where}: ${text}`));
      worst = Math.max(worst, found.worst);
    };
    const expected = expectedOf(testCase);
    for (const [where, gpu] of devices) await judge(where, gpu, expected);
  }
  return { problems, worst };
}

/** The same for an entry of the table. */
export const check = (devices, name) => checkCases(devices, [TABLE[name]].flat());

/** Launches an entry's kernels without working out their answers. */
export async function launchOnly(gpu, name) {
  const problems = [];
  for (const testCase of [TABLE[name]].flat())
    await (testCase.inspect?.(gpu) ?? runOn(gpu, testCase)).catch((error) =>
      problems.push(error.message),
    );
  return problems;
}

/** Checks the entries whose names match. */
export async function checkAll(options, pattern = /./) {
  const devices = await openDevices(options);
  const outcome = { problems: [], worst: {} };
  for (const name of Object.keys(TABLE).filter((name) => pattern.test(name))) {
    const { problems, worst } = await check(devices, name);
    outcome.problems.push(...problems.map((problem) => `${name}: ${problem}`));
    outcome.worst[name] = worst;
  }
  return outcome;
}
