// The step of conjugate-gradient.mjs in TypeGPU. It has no library, so the work around the stencil is
// fused by hand. A dot product is a partial sum for each workgroup, and then their total.
import tgpu, { d, std } from 'typegpu';
import { GROUP, launch, read, written } from './typegpu.mjs';

const ITEMS_PER_THREAD = 4;
const [IN, OUT] = [read(d.f32), written(d.f32)];

const shared = tgpu.workgroupVar(d.arrayOf(d.f32, GROUP));

/** Only the first thread of the workgroup gets the total. */
const groupSum = (id, value) => {
  'use gpu';
  const local = id % GROUP;
  shared.$[local] = value;
  for (let half = GROUP >> 1; half > 0; half >>= 1) {
    std.workgroupBarrier();
    if (local < half) shared.$[local] += shared.$[local + half];
  }
  return shared.$[local];
};

export function conjugateGradient(n) {
  const length = n * n;
  const threads = length / ITEMS_PER_THREAD;
  const groups = threads / GROUP;

  const partialSums = (arrays, termOf) =>
    launch({ ...arrays, parts: OUT }, threads, (layout) => {
      const term = termOf(layout);
      return (id) => {
        'use gpu';
        let own = d.f32(0);
        for (let k = 0; k < ITEMS_PER_THREAD; k++) own += term(id + k * threads);
        const part = groupSum(id, own);
        if (id % GROUP === 0) layout.$.parts[d.i32(id / GROUP)] = part;
      };
    });

  const withTotal = (arrays, finishOf) =>
    launch({ ...arrays, parts: IN }, GROUP, (layout) => {
      const finish = finishOf(layout);
      return (id) => {
        'use gpu';
        let own = d.f32(0);
        for (let i = id; i < groups; i += GROUP) own += layout.$.parts[i];
        const total = groupSum(id, own);
        if (id === 0) finish(total);
      };
    });

  const launches = [
    launch({ p: IN, ap: OUT }, length, (layout) => (id) => {
      'use gpu';
      const column = id % n;
      let value = 4 * layout.$.p[id];
      if (column > 0) value -= layout.$.p[id - 1];
      if (column < n - 1) value -= layout.$.p[id + 1];
      if (id >= n) value -= layout.$.p[id - n];
      if (id < length - n) value -= layout.$.p[id + n];
      layout.$.ap[id] = value;
    }),
    partialSums({ p: IN, ap: IN }, (layout) => (i) => {
      'use gpu';
      return layout.$.p[i] * layout.$.ap[i];
    }),
    withTotal({ rr: IN, alpha: OUT }, (layout) => (total) => {
      'use gpu';
      layout.$.alpha[0] = layout.$.rr[0] / total;
    }),
    partialSums({ alpha: IN, p: IN, ap: IN, x: OUT, r: OUT }, (layout) => (i) => {
      'use gpu';
      layout.$.x[i] += layout.$.alpha[0] * layout.$.p[i];
      const residual = layout.$.r[i] - layout.$.alpha[0] * layout.$.ap[i];
      layout.$.r[i] = residual;
      return residual * residual;
    }),
    withTotal({ rr: OUT, beta: OUT }, (layout) => (total) => {
      'use gpu';
      layout.$.beta[0] = total / layout.$.rr[0];
      layout.$.rr[0] = total;
    }),
    launch({ beta: IN, r: IN, p: OUT }, length, (layout) => (id) => {
      'use gpu';
      layout.$.p[id] = layout.$.r[id] + layout.$.beta[0] * layout.$.p[id];
    }),
  ];
  return { launches, scratch: { ap: length, parts: groups, alpha: 1, beta: 1 } };
}
