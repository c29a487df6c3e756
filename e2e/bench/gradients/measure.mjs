// Times a recorded loss: alone, with the compiler's gradient, and with the one by hand. The two
// gradients have to agree.
import * as G from '../../../dist/index.js';
import { randomData, seeded } from '../random.mjs';
import { timePerCall } from '../timing.mjs';
import { ROWS } from './rows.mjs';

const { f32, i32, inout, input, kernel } = G;
/** As a share of the largest gradient. */
const TOLERANCE = 2e-3;

function programsOf(gpu, row, size) {
  const lengths = row.lengths(size);
  const random = seeded(1);
  const [p, x] = [lengths.p, lengths.x].map((length) => gpu.array(randomData([length], random)));
  const signature = { p: input(f32), x: input(f32), side: i32, rounds: i32 };
  const forward = kernel({ ...signature, y: inout(f32) }, row.forward);
  const backward = kernel({ ...signature, dy: input(f32), dp: inout(f32) }, row.backward);
  const run = (which, arrays, threads = size) =>
    gpu.run(
      which,
      { x, side: Math.floor(Math.sqrt(size)), rounds: row.rounds, ...arrays },
      { threads },
    );
  const valuesOf = (p) => {
    const y = gpu.zeros(f32, lengths.y);
    run(forward, { p, y });
    return y;
  };
  const byHand = G.withGradient(valuesOf, (dy, p) => {
    const dp = gpu.zeros(f32, lengths.parts ? [lengths.parts, lengths.p] : lengths.p);
    run(backward, { p, dy, dp }, lengths.threads);
    return lengths.parts ? G.sum(dp, { axis: 0 }) : dp;
  });
  const loss = (f) => (p) => G.sum(G.map((v) => v * v, f(p)));
  return {
    gridloom: () => G.valueAndGrad(loss(valuesOf))(p),
    'by hand': () => G.valueAndGrad(loss(byHand))(p),
    'value alone': () => loss(valuesOf)(p),
  };
}

export default async function measure({ names, quick }, send) {
  for (const row of names.map((name) => ROWS.find((it) => it.name === name))) {
    const gpu = await G.init();
    const [results, gradients] = [{}, []];
    for (const [name, program] of Object.entries(programsOf(gpu, row, row.sizes[quick ? 1 : 0]))) {
      const recording = gpu.record(program);
      results[name] = await timePerCall((calls) => {
        for (let i = 0; i < calls; i++) recording.replay();
        return gpu.sync();
      });
      gradients.push(await recording.result[1]?.read());
      recording.dispose();
    }
    const [found, wanted] = gradients;
    const allowed = TOLERANCE * wanted.reduce((most, it) => Math.max(most, Math.abs(it)), 0);
    const at = wanted.findIndex((it, i) => !(Math.abs(found[i] - it) < allowed));
    if (at >= 0)
      results.gridloom = {
        status: 'wrong',
        detail: `${row.name}: gradient ${at} is ${found[at]}, not ${wanted[at]}`,
      };
    gpu.destroy();
    await send(results);
  }
}
