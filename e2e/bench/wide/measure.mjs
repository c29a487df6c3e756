// Times each row beside the hardware's limit: a copy of as many bytes, or as much bare arithmetic.
import { init } from '../../../dist/index.js';
import { shader, timeShader, timeToMove } from '../copy.mjs';
import { elapsed, timePerCall } from '../timing.mjs';
import { bytesOf, prepare, SIZES, sampleOf } from './rows.mjs';

const BATCH_MS = 4;
const FLOPS_PER_QUAD = 8 * 32 * 32;
const spin = shader(`let a = x[i]; var b = a;
  for (var k = 0; k < 32; k++) { ${'b = b * a + a;'.repeat(32)} } y[i] = b;`);

function time(gpu, call) {
  const batch = (calls) => {
    for (let i = 0; i < calls; i++) gpu.scope(() => void call());
    return gpu.sync();
  };
  return timePerCall(batch, undefined, BATCH_MS);
}

async function measureRow(gpu, { row, size }, expected, msPerFlop) {
  const work = prepare(gpu, row, SIZES[size]);
  await gpu.sync();
  let result;
  const first = await elapsed(() => {
    result = gpu.scope(work.call);
    return gpu.sync();
  });
  if (size === 'small') {
    const found = await sampleOf(result);
    const scale = Math.max(...expected[row].map(Math.abs));
    const at = found.findIndex((v, i) => !(Math.abs(v - expected[row][i]) <= scale / 100));
    if (at >= 0)
      return { status: 'wrong', detail: `${row}: ${found[at]} is not ${expected[row][at]}` };
  }
  const bytes = work.bytes + bytesOf(result);
  result.dispose();
  const gridloom = await time(gpu, work.call);
  for (const array of work.inputs) array.dispose();
  const limit = Math.max(await timeToMove(gpu, bytes, BATCH_MS), work.flops * msPerFlop);
  return { gridloom, 'first call': { ms: first }, hardware: { ms: limit } };
}

/** `expected` has a sample of each row's small result. */
export default async function measure({ names, quick, expected }, send) {
  const gpu = await init({ tuning: false });
  const quads = quick ? 2 ** 8 : 2 ** 20;
  const msPerFlop = (await timeShader(gpu, spin, quads, BATCH_MS)) / quads / FLOPS_PER_QUAD;
  for (const name of names) {
    const [row, size] = name.split(': ');
    await send(await measureRow(gpu, { row, size }, expected, msPerFlop));
  }
}
