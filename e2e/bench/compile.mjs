// Times one compiler on one kernel, in a process of its own so that the first time is really that.
//
// A compiler is a module whose `load(kernel)` does the untimed work (imports, build plugins) and
// gives a function that defines the kernel afresh, so that no cache answers, and returns its WGSL.
import { elapsed, median } from './timing.mjs';

const MAX_ROUNDS = 4000;
const MAX_MS = 1500;

export default async function timeCompiler({ compiler, kernel }, send) {
  const { load } = await import(`./compilers/${compiler}.mjs`);
  const toWgsl = await load(kernel);
  const compile = async () => {
    if (!(await toWgsl()).includes('@compute')) throw new Error('the WGSL has no entry point');
  };
  const first = await elapsed(compile);
  const samples = [];
  const deadline = performance.now() + MAX_MS;
  do samples.push(await elapsed(compile));
  while (samples.length < MAX_ROUNDS && performance.now() < deadline);
  // The earlier half is the warm-up of the JIT.
  const warm = median(samples.slice(samples.length >> 1));
  for (const ms of [first, warm]) await send({ ms });
}
