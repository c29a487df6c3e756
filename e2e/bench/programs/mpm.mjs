// A step of the moving least squares material point method (Hu and others, 2018), for a fluid in a box
// of side³ nodes. A particle has a position, a `motion`, which is its velocity and then its relative
// volume, and the three columns of its velocity's gradient. All are padded to four lanes.
import { f32, i32, inout, input, kernel, output, vec } from '../../../dist/index.js';
import { seeded } from '../random.mjs';
import * as constants from './mpm-constants.mjs';
import { reference } from './mpm-reference.mjs';

const PARTICLES_PER_CELL = 8;
const vec4 = vec(f32, 4);

const xyz = (v, g) => g.vec(v.x, v.y, v.z);

/** Visits the 27 nodes around a position, with the quadratic B-spline's weight and the way to each. */
function eachNode(position, side, visit, g) {
  const base = g.i32(position - 0.5);
  const f = position - g.f32(base);
  const weights = [0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2];
  g.unroll(3, (k) =>
    g.unroll(3, (j) =>
      g.unroll(3, (i) => {
        const node = ((base.z + k) * side + base.y + j) * side + base.x + i;
        visit(node, weights[i].x * weights[j].y * weights[k].z, g.vec(i, j, k) - f);
      }),
    ),
  );
}

function kernelsOf(side) {
  const known = { ...constants, side, xyz, eachNode };
  const toGrid = kernel(
    {
      positions: input(vec4),
      motions: input(vec4),
      gradients: input(vec4),
      sums: inout(i32),
      ...known,
    },
    ({ positions, motions, gradients, sums, side, xyz, eachNode, DT, STIFFNESS, UNIT }, g) => {
      const motion = motions[g.id];
      const [cx, cy, cz] = g.unroll(3, (i) => xyz(gradients[3 * g.id + i], g));
      const stress = 4 * DT * STIFFNESS * (1 - motion.w);
      const scatter = (node, weight, way) => {
        const momentum = xyz(motion, g) + cx * way.x + cy * way.y + cz * way.z + stress * way;
        const share = g.i32(g.vec(momentum, 1) * (weight * UNIT));
        g.unroll(4, (lane) => {
          g.atomicAdd(sums, 4 * node + lane, share[lane]);
        });
      };
      eachNode(xyz(positions[g.id], g), side, scatter, g);
    },
  );

  const updateGrid = kernel(
    { sums: input(i32), velocities: output(vec4), ...known },
    ({ sums, velocities, side, DT, GRAVITY, WALL }, g) => {
      const mass = Math.max(sums[4 * g.id + 3], 1);
      const lanes = g.unroll(3, (axis) => {
        const place = Math.floor(g.id / side ** axis) % side;
        const free = sums[4 * g.id + axis] / mass - (axis === 2 ? DT * GRAVITY : 0);
        return (place < WALL && free < 0) || (place >= side - WALL && free > 0) ? 0 : free;
      });
      velocities[g.id] = g.vec(...lanes, 0);
    },
  );

  const toParticles = kernel(
    {
      velocities: input(vec4),
      positions: inout(vec4),
      motions: inout(vec4),
      gradients: output(vec4),
      ...known,
    },
    ({ velocities, positions, motions, gradients, side, xyz, eachNode, DT }, g) => {
      let velocity = g.vec(0, 0, 0, 0);
      let columns = [velocity, velocity, velocity];
      const gather = (node, weight, way) => {
        const share = weight * velocities[node];
        velocity += share;
        columns = columns.map((column, i) => column + 4 * way[i] * share);
      };
      eachNode(xyz(positions[g.id], g), side, gather, g);
      const volume = motions[g.id].w * (1 + DT * (columns[0].x + columns[1].y + columns[2].z));
      positions[g.id] += DT * velocity;
      motions[g.id] = velocity.with(3, volume);
      g.unroll(3, (i) => {
        gradients[3 * g.id + i] = columns[i];
      });
    },
  );
  return { toGrid, updateGrid, toParticles };
}

/** A stirred block of fluid in a corner, cell by cell. */
function startOf({ particles, side }) {
  const random = seeded(1);
  const width = (5 * side) / 8;
  const [positions, motions] = [new Float32Array(4 * particles), new Float32Array(4 * particles)];
  for (let i = 0; i < particles; i++) {
    const cell = Math.floor(i / PARTICLES_PER_CELL);
    const place = [cell % width, Math.floor(cell / width) % width, Math.floor(cell / width ** 2)];
    for (const [axis, at] of place.entries()) {
      positions[4 * i + axis] = constants.WALL - 1 + at + random();
      motions[4 * i + axis] = random() - 0.5;
    }
    motions[4 * i + 3] = 0.95 + 0.1 * random();
  }
  return { positions, motions, gradients: new Float32Array(12 * particles) };
}

export function mpm(size) {
  const { toGrid, updateGrid, toParticles } = kernelsOf(size.side);
  const nodes = size.side ** 3;
  const eachParticle = { threads: size.particles };
  return {
    start: startOf(size),
    options: { positions: { type: vec4 }, motions: { type: vec4 }, gradients: { type: vec4 } },
    results: ['positions', 'motions', 'gradients'],
    step(gpu, particles) {
      const sums = gpu.zeros(i32, 4 * nodes);
      gpu.run(toGrid, { ...particles, sums }, eachParticle);
      const velocities = gpu.zeros(vec4, nodes);
      gpu.run(updateGrid, { sums, velocities }, { threads: nodes });
      gpu.run(toParticles, { ...particles, velocities }, eachParticle);
    },
    reference: (particles) => reference(particles, size),
  };
}
