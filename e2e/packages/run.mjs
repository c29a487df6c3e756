// Runs each function in a kernel, on the CPU and on Dawn, and compares it with JavaScript.
//
//   node <this, bundled> <the webgpu package> <file for the outcomes> [pattern]
import { writeFileSync } from 'node:fs';
import { f32, GridloomError, init, input, kernel, output } from 'gridloom';
import { seeded } from '../bench/random.mjs';
import { FUNCTIONS, INPUTS } from './functions.mjs';

const THREADS = 64;
/** Of the largest result of a call, or of 1. A kernel's fractions are f32. */
const TOLERANCE = 1e-4;

const random = seeded(16);
const rows = Array.from({ length: THREADS }, () =>
  Array.from({ length: INPUTS }, () => Math.fround(random())),
);

async function resultsOn(gpu, f, call, size) {
  const signature = { x: input(f32), y: output(f32), f, call, size, inputs: INPUTS };
  const calling = kernel(signature, ({ x, y, f, call, size, inputs }, g) => {
    const results = call(
      f,
      g.unroll(inputs, (i) => x[g.id * inputs + i]),
    );
    g.unroll(size, (i) => {
      y[g.id * size + i] = results[i];
    });
  });
  const y = gpu.zeros(f32, THREADS * size);
  gpu.run(calling, { x: gpu.array(rows.flat()), y }, { threads: THREADS });
  return y.read();
}

/** It has a `refusal` or a `fault`, or neither. */
async function outcomeOn(gpu, f, call) {
  const wanted = rows.map((row) => Array.from(call(f, [...row]), Number));
  const size = wanted[0].length;
  if (!wanted.flat().every(Number.isFinite)) return { fault: 'JavaScript gives no number' };
  try {
    const got = await resultsOn(gpu, f, call, size);
    for (const [thread, results] of wanted.entries()) {
      const tolerance = TOLERANCE * Math.max(1, ...results.map(Math.abs));
      const own = got.slice(thread * size, (thread + 1) * size);
      if (!results.every((value, i) => Math.abs(own[i] - value) <= tolerance))
        return { fault: `It gives ${own}, not ${results}, of ${rows[thread]}` };
    }
    return {};
  } catch (error) {
    const isRefusal =
      error instanceof GridloomError && !['internal', 'rejected'].includes(error.code);
    return isRefusal ? { refusal: error.message } : { fault: String(error) };
  }
}

const [webgpu, out, pattern] = process.argv.slice(2);
// It is exported because Dawn crashes if it is collected while a device is in use.
export const dawn = (await import(webgpu)).create([]);
const cpu = await init({ backend: 'cpu' });
const gpu = await init({ adapter: await dawn.requestAdapter() });

const outcomes = {};
for (const [name, f, call] of FUNCTIONS) {
  if (!name.match(pattern)) continue;
  const outcome = await outcomeOn(cpu, f, call);
  outcomes[name] = outcome.refusal || outcome.fault ? outcome : await outcomeOn(gpu, f, call);
}
writeFileSync(out, JSON.stringify(outcomes));
// Dawn would keep the process alive.
process.exit(0);
