// Programs for the CPU without checks, in a page or in Node.
import { f32, init, kernel, output } from 'gridloom';

export const openCpu = (more) => init({ backend: 'cpu', checks: false, ...more });

const LENGTH = 1 << 16;
const ROUNDS = 500;

export const slow = kernel(
  { y: output(f32), ROUNDS },
  ({ y, ROUNDS }, g) => {
    let value = g.f32(g.id);
    for (let i = 0; i < ROUNDS; i++) value = Math.abs(value - i);
    y[g.id] = value;
  },
  { workgroup: [64] },
);

/** Launches `slow` until another thread has taken part, or so many times. */
export async function shareLaunches(most) {
  let ownGroups = 0;
  const { Instance } = WebAssembly;
  WebAssembly.Instance = new Proxy(Instance, {
    construct(_, [module, imports]) {
      const { exports } = new Instance(module, imports);
      const run = (...args) => {
        ownGroups += args[6] - args[5];
        exports.run(...args);
      };
      return { exports: { ...exports, run } };
    },
  });
  const gpu = await openCpu();
  const wanted = Float32Array.from({ length: LENGTH }, (_, value) => {
    for (let i = 0; i < ROUNDS; i++) value = Math.abs(value - i);
    return value;
  });
  for (let launches = 1; ; launches++) {
    ownGroups = 0;
    const y = gpu.zeros(f32, LENGTH);
    gpu.run(slow, { y });
    const isRight = (await y.read()).every((value, i) => value === wanted[i]);
    const isShared = ownGroups < LENGTH / 64;
    if (isShared || !isRight || launches === most) return { isRight, isShared };
    y.dispose();
  }
}
