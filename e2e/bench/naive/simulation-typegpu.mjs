// simulation.mjs in TypeGPU.
import tgpu, { d, std } from 'typegpu';
import { floats, pairs, quads } from './layouts-typegpu.mjs';

function stars(own, _row, n) {
  'use gpu';
  let pull = d.vec3f();
  for (let j = 0; j < n; j++) {
    const way = quads.$.x[j].xyz - quads.$.x[own].xyz;
    const distance = std.max(std.length(way), 0.1);
    pull += (way * std.abs(quads.$.x[j].w)) / (distance * distance * distance);
  }
  quads.$.y[own] = d.vec4f(pull / d.f32(n), 0);
}

function flock(own, _row, n) {
  'use gpu';
  let centre = d.vec2f();
  let along = d.vec2f();
  let away = d.vec2f();
  let near = 0;
  for (let j = 0; j < n; j++) {
    if (j === own) continue;
    const way = quads.$.x[j].xy - quads.$.x[own].xy;
    const distance = std.length(way);
    if (distance < 0.1) {
      centre += way;
      along += quads.$.x[j].zw;
      near++;
    }
    if (distance < 0.02) away -= way;
  }
  let velocity = quads.$.x[own].zw + 0.05 * away;
  if (near > 0) velocity += (0.02 * centre + 0.05 * along) / d.f32(near);
  velocity = std.normalize(velocity) * std.clamp(std.length(velocity), 0.1, 0.5);
  quads.$.y[own] = d.vec4f(quads.$.x[own].xy + 0.01 * velocity, velocity);
}

function flowAt(p, n) {
  'use gpu';
  const q = std.clamp(p, d.vec2f(0), d.vec2f(d.f32(n) - 1.5));
  const at = d.i32(q.y) * n + d.i32(q.x);
  const f = std.fract(q);
  const top = std.mix(pairs.$.x[at], pairs.$.x[at + 1], f.x);
  return std.mix(top, std.mix(pairs.$.x[at + n], pairs.$.x[at + n + 1], f.x), f.y);
}

function advection(column, row, n) {
  'use gpu';
  const here = d.vec2f(d.f32(column), d.f32(row));
  const midway = here - 0.5 * pairs.$.x[row * n + column];
  pairs.$.y[row * n + column] = 0.99 * flowAt(here - flowAt(midway, n), n);
}

function cloth(x, y, n) {
  'use gpu';
  const own = quads.$.x[y * n + x].xyz;
  let force = d.vec3f(0, -9.8, 0);
  for (let dy = -1; dy <= 1; dy++)
    for (let dx = -1; dx <= 1; dx++) {
      const column = x + dx;
      const row = y + dy;
      if ((dx === 0 && dy === 0) || column < 0 || row < 0 || column >= n || row >= n) continue;
      const spring = quads.$.x[row * n + column].xyz - own;
      const rest = 0.1 * std.length(d.vec2f(d.f32(dx), d.f32(dy)));
      force += 30 * (std.length(spring) - rest) * std.normalize(spring);
    }
  const next = own + 0.001 * force;
  quads.$.y[y * n + x] = d.vec4f(next.x, std.max(next.y, -0.9), next.z, 1);
}

const seed = tgpu.privateVar(d.u32);

/** PCG, as most shaders have it. */
function random() {
  'use gpu';
  seed.$ = seed.$ * 747796405 + d.u32(2891336453);
  const word = ((seed.$ >>> ((seed.$ >>> 28) + 4)) ^ seed.$) * 277803737;
  return d.f32(((word >>> 22) ^ word) >>> 8) / 16777216;
}

function sparks(own, _row, _n) {
  'use gpu';
  seed.$ = d.u32(own);
  const turn = d.mat3x3f(0.8, 0.6, 0, -0.6, 0.8, 0, 0, 0, 0.9);
  let place = d.vec3f(quads.$.x[own].xyz);
  for (let step = 0; step < 16; step++) {
    const kick = d.vec3f(random(), random(), random()) - 0.5;
    place = std.mix(turn * place, std.cross(place, d.vec3f(0, 1, 0)), 0.1) + kick * 0.001;
  }
  quads.$.y[own] = d.vec4f(place, std.smoothstep(0, 1, quads.$.x[own].w));
}

const EX = tgpu.const(d.arrayOf(d.i32, 9), [0, 1, 0, -1, 0, 1, -1, -1, 1]);
const EY = tgpu.const(d.arrayOf(d.i32, 9), [0, 0, 1, 0, -1, 1, 1, -1, -1]);
const WEIGHTS = tgpu.const(
  d.arrayOf(d.f32, 9),
  [16, 4, 4, 4, 4, 1, 1, 1, 1].map((weight) => weight / 36),
);
const Nine = d.arrayOf(d.f32, 9);

function latticeBoltzmann(x, y, n) {
  'use gpu';
  const f = Nine();
  let density = d.f32(0);
  let flow = d.vec2f();
  for (let k = 0; k < 9; k++) {
    const column = (x - EX.$[k] + n) % n;
    const row = (y - EY.$[k] + n) % n;
    f[k] = 2 + floats.$.x[(k * n + row) * n + column];
    density += f[k];
    flow += d.vec2f(d.f32(EX.$[k]), d.f32(EY.$[k])) * f[k];
  }
  flow /= density;
  for (let k = 0; k < 9; k++) {
    const along = d.f32(EX.$[k]) * flow.x + d.f32(EY.$[k]) * flow.y;
    const settled =
      WEIGHTS.$[k] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * std.dot(flow, flow));
    floats.$.y[(k * n + y) * n + x] = f[k] + 1.2 * (settled - f[k]);
  }
}

export default [
  ['stars', quads, stars],
  ['flock', quads, flock],
  ['advection', pairs, advection],
  ['cloth', quads, cloth],
  ['sparks', quads, sparks],
  ['lattice Boltzmann', floats, latticeBoltzmann],
];
