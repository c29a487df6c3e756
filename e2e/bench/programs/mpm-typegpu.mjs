// The kernels of mpm.mjs in TypeGPU, and one that clears the grid.
import tgpu, { d, std } from 'typegpu';
import { DT, GRAVITY, STIFFNESS, UNIT, WALL } from './mpm-constants.mjs';
import { launch, read, written } from './typegpu.mjs';

const [IN, OUT] = [read(d.vec4f), written(d.vec4f)];
const THREE = [0, 1, 2];

const weightsOf = (f) => {
  'use gpu';
  const low = std.sub(1.5, f);
  const middle = f.sub(1);
  const high = f.sub(0.5);
  return d.mat3x3f(
    low.mul(low).mul(0.5),
    std.sub(0.75, middle.mul(middle)),
    high.mul(high).mul(0.5),
  );
};

export function mpm({ particles, side }) {
  const nodes = side ** 3;

  const clear = launch({ sums: written(d.vec4i) }, nodes, (layout) => (id) => {
    'use gpu';
    layout.$.sums[id] = d.vec4i();
  });

  const toGrid = launch(
    { positions: IN, motions: IN, gradients: IN, sums: written(d.atomic(d.i32)) },
    particles,
    (layout) => (id) => {
      'use gpu';
      const position = layout.$.positions[id].xyz;
      const motion = d.vec4f(layout.$.motions[id]);
      const gradient = d.mat3x3f(
        layout.$.gradients[3 * id].xyz,
        layout.$.gradients[3 * id + 1].xyz,
        layout.$.gradients[3 * id + 2].xyz,
      );
      const stress = 4 * DT * STIFFNESS * (1 - motion.w);
      const base = d.vec3i(position.sub(0.5));
      const f = position.sub(d.vec3f(base));
      const weights = weightsOf(f);
      for (const k of tgpu.unroll(THREE))
        for (const j of tgpu.unroll(THREE))
          for (const i of tgpu.unroll(THREE)) {
            const node = ((base.z + k) * side + base.y + j) * side + base.x + i;
            const weight = weights.columns[i].x * weights.columns[j].y * weights.columns[k].z;
            const way = d.vec3f(i, j, k).sub(f);
            const momentum = motion.xyz.add(gradient.mul(way)).add(way.mul(stress));
            const share = d.vec4i(d.vec4f(momentum, 1).mul(weight * UNIT));
            for (const lane of tgpu.unroll([0, 1, 2, 3]))
              std.atomicAdd(layout.$.sums[4 * node + lane], share[lane]);
          }
    },
  );

  const updateGrid = launch({ sums: read(d.vec4i), velocities: OUT }, nodes, (layout) => (id) => {
    'use gpu';
    const sums = d.vec4f(layout.$.sums[id]);
    const place = d
      .vec3i(id)
      .div(d.vec3i(1, side, side * side))
      .mod(side);
    const free = sums.xyz.div(std.max(sums.w, 1)).sub(d.vec3f(0, 0, DT * GRAVITY));
    for (const axis of tgpu.unroll(THREE)) {
      if (place[axis] < WALL) free[axis] = std.max(free[axis], 0);
      if (place[axis] >= side - WALL) free[axis] = std.min(free[axis], 0);
    }
    layout.$.velocities[id] = d.vec4f(free, 0);
  });

  const toParticles = launch(
    { velocities: IN, positions: OUT, motions: OUT, gradients: OUT },
    particles,
    (layout) => (id) => {
      'use gpu';
      const position = layout.$.positions[id].xyz;
      const base = d.vec3i(position.sub(0.5));
      const f = position.sub(d.vec3f(base));
      const weights = weightsOf(f);
      let velocity = d.vec4f();
      const columns = [d.vec4f(), d.vec4f(), d.vec4f()];
      for (const k of tgpu.unroll(THREE))
        for (const j of tgpu.unroll(THREE))
          for (const i of tgpu.unroll(THREE)) {
            const node = ((base.z + k) * side + base.y + j) * side + base.x + i;
            const weight = weights.columns[i].x * weights.columns[j].y * weights.columns[k].z;
            const way = d.vec3f(i, j, k).sub(f);
            const share = layout.$.velocities[node].mul(weight);
            velocity = velocity.add(share);
            for (const axis of tgpu.unroll(THREE))
              columns[axis] = columns[axis].add(share.mul(4 * way[axis]));
          }
      const growth = 1 + DT * (columns[0].x + columns[1].y + columns[2].z);
      layout.$.positions[id] = d.vec4f(position, 0).add(velocity.mul(DT));
      layout.$.motions[id] = d.vec4f(velocity.xyz, layout.$.motions[id].w * growth);
      for (const axis of tgpu.unroll(THREE))
        layout.$.gradients[3 * id + axis] = d.vec4f(columns[axis]);
    },
  );

  return {
    launches: [clear, toGrid, updateGrid, toParticles],
    scratch: { sums: 4 * nodes, velocities: 4 * nodes },
  };
}
