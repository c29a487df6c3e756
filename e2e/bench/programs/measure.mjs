// Checks, then times, each program: recorded, at once, and in its peer. A contender has
// `batch(steps)`, `read(name)`, and `restart()` if it changes its arrays.
import { init } from '../../../dist/index.js';
import { bindShader, readBuffer, uploadBuffer } from '../contenders/buffers.mjs';
import { tune } from '../contenders/gridloom.mjs';
import * as jaxJs from '../contenders/jax-js.mjs';
import { timePerCall } from '../timing.mjs';
import { rowOf } from './rows.mjs';

/** As a share of the largest change in the array. */
const TOLERANCE = 1e-4;
/** Few enough that the GPU works while the host encodes. */
const STEPS_IN_A_SUBMIT = 10;

const mapValues = (object, f) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, f(value, name)]));

async function withGridloom(gpu, { start, options, step, results }, { reads }) {
  const arrays = mapValues(start, (data, name) => gpu.array(data, options?.[name]));
  const call = () => void step(gpu, arrays);
  // A recording keeps the kernels that were chosen when it was made.
  await tune(gpu, call);
  const recording = gpu.record(call);
  const { kernels } = await gpu.profile(() => recording.replay());
  const repeating = (once) => ({
    restart() {
      for (const name of results) arrays[name].write(start[name]);
      return gpu.sync();
    },
    async batch(steps) {
      for (let i = 0; i < steps; i++) {
        once();
        if (reads?.(i, steps)) await arrays[results[0]].read();
      }
      await gpu.sync();
    },
    read: (name) => arrays[name].read(),
  });
  return {
    recorded: repeating(() => recording.replay()),
    atOnce: repeating(() => gpu.scope(call)),
    launches: kernels.reduce((total, { calls }) => total + calls, 0),
  };
}

/** Plain WebGPU launches TypeGPU's shaders, which spares it the cost of its own runtime. */
function withTypegpu({ device }, { start, results }, { scratch, launches }) {
  const buffers = mapValues(
    { ...start, ...mapValues(scratch, (words) => new Float32Array(words)) },
    (data) => uploadBuffer(device, data),
  );
  const bound = launches.map(({ code, arrays, groups }) => ({
    ...bindShader(device, code, [arrays.map((name) => buffers[name])]),
    groups,
  }));
  const submit = (steps) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (let i = 0; i < steps; i++)
      for (const { pipeline, bindings, groups } of bound) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindings[0]);
        pass.dispatchWorkgroups(groups);
      }
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
  return {
    restart() {
      for (const name of results) device.queue.writeBuffer(buffers[name], 0, start[name]);
      return device.queue.onSubmittedWorkDone();
    },
    batch(steps) {
      for (let left = steps; left > 0; left -= STEPS_IN_A_SUBMIT)
        submit(Math.min(left, STEPS_IN_A_SUBMIT));
      return device.queue.onSubmittedWorkDone();
    },
    read: (name) => readBuffer(device, buffers[name], start[name].length),
  };
}

function withJaxJs(library, inputs, way) {
  const { call } = jaxJs.jitted(way)(...inputs, {});
  return {
    batch(steps) {
      for (let i = 0; i < steps; i++) library.free(call());
      return library.sync();
    },
    read: () => call().data(),
  };
}

/** The quickest of its ways that is right. */
async function timeJaxJs(program, time) {
  const library = await jaxJs.open();
  const inputs = Object.entries(program.start)
    .filter(([name]) => !program.results.includes(name))
    .map(([, data]) => library.upload(data, [data.length]));
  const outcomes = [];
  for (const way of program.jaxJs) outcomes.push(await time(withJaxJs(library, inputs, way)));
  for (const array of inputs) library.free(array);
  return outcomes.filter(({ ms }) => ms).sort((a, b) => a.ms - b.ms)[0] ?? outcomes[0];
}

/** Gives a function that checks a contender against the reference, and then times it. */
function timerOf({ start, reference, results }, row) {
  // The second step shows what the first left behind.
  const checkedSteps = row.steps ? 2 : 1;
  const expected = mapValues(start, (data) => new Float64Array(data));
  for (let i = 0; i < checkedSteps; i++) reference(expected);

  return async ({ restart, batch, read }) => {
    await restart?.();
    await batch(checkedSteps);
    for (const name of results) {
      const [values, wanted] = [await read(name), expected[name]];
      const change = wanted.reduce((most, v, i) => Math.max(most, Math.abs(v - start[name][i])), 0);
      const allowed = (row.tolerance ?? TOLERANCE) * change;
      const at = wanted.findIndex((v, i) => !(Math.abs(values[i] - v) <= allowed));
      if (at >= 0) {
        const detail = `${row.name}: ${name}[${at}] is ${values[at]}, not ${wanted[at]}`;
        return { status: 'wrong', detail };
      }
    }
    return timePerCall(batch, row.steps, undefined, row.steps ? restart : undefined);
  };
}

/** `shaders` has TypeGPU's step for the names that have one. */
export default async function measure({ names, quick, shaders }, send) {
  for (const row of names.map((name) => rowOf(name, quick))) {
    const program = row.program(row.size);
    const time = timerOf(program, row);
    const gpu = await init();
    const { recorded, atOnce, launches } = await withGridloom(gpu, program, row);
    const results = {
      gridloom: { ...(await time(recorded)), launches },
      'at once': await time(atOnce),
    };
    if (row.typegpu) results.typegpu = await time(withTypegpu(gpu, program, shaders[row.name]));
    gpu.destroy();
    if (program.jaxJs) results['jax-js'] = await timeJaxJs(program, time);
    await send(results);
  }
}
