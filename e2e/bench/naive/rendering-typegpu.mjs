// rendering.mjs in TypeGPU.
import tgpu, { d, std } from 'typegpu';
import { layoutOf } from './layouts-typegpu.mjs';

const world = layoutOf({ boxes: d.vec4f, sky: d.vec4f }, d.vec4f);
const [colours, greys] = [layoutOf({}, d.vec4f), layoutOf({}, d.f32)];
const seed = tgpu.privateVar(d.u32);
const Stack = d.arrayOf(d.i32, 16);

function random() {
  'use gpu';
  seed.$ = seed.$ * 747796405 + d.u32(2891336453);
  return d.f32(((seed.$ ^ (seed.$ >>> 15)) * 277803737) >>> 8) / 16777216;
}

function skyAt(direction) {
  'use gpu';
  const p = 7.5 + 7.4 * direction.xy;
  const at = d.i32(p.y) * 16 + d.i32(p.x);
  const f = std.fract(p);
  const top = std.mix(world.$.sky[at], world.$.sky[at + 1], f.x);
  return std.mix(top, std.mix(world.$.sky[at + 16], world.$.sky[at + 17], f.x), f.y).xyz;
}

/** The centre of the nearest ball, and how far away it is hit. */
function trace(origin, direction) {
  'use gpu';
  const stack = Stack();
  let size = 1;
  let hit = d.vec4f(0, 0, 0, 1e9);
  stack[0] = 1;
  while (size > 0) {
    size--;
    const node = stack[size];
    const low = world.$.boxes[2 * node].xyz;
    const high = world.$.boxes[2 * node + 1].xyz;
    const a = (low - origin) / direction;
    const b = (high - origin) / direction;
    const near = std.min(a, b);
    const far = std.max(a, b);
    if (std.max(near.x, near.y, near.z, 0) > std.min(far.x, far.y, far.z, hit.w)) continue;
    if (node < 64) {
      stack[size] = 2 * node;
      stack[size + 1] = 2 * node + 1;
      size += 2;
      continue;
    }
    const centre = (low + high) / 2;
    const along = std.dot(centre - origin, direction);
    const radius = high.x - centre.x;
    const square = along * along - std.dot(centre - origin, centre - origin) + radius * radius;
    if (square <= 0) continue;
    const t = along - std.sqrt(square);
    if (t > 0.001 && t < hit.w) hit = d.vec4f(centre, t);
  }
  return hit;
}

function pathTracer(column, row, n) {
  'use gpu';
  seed.$ = d.u32(row * n + column);
  let colour = d.vec3f();
  for (let sample = 0; sample < 4; sample++) {
    let origin = d.vec3f(0, 0, -3);
    const pixel = d.vec2f(d.f32(column) + random(), d.f32(row) + random());
    let direction = std.normalize(d.vec3f(pixel / d.f32(n) - 0.5, 1));
    let strength = d.f32(1);
    for (let bounce = 0; bounce < 4; bounce++) {
      const hit = trace(origin, direction);
      if (hit.w === 1e9) {
        colour += strength * skyAt(direction);
        break;
      }
      origin += hit.w * direction;
      const scatter = std.normalize(d.vec3f(random(), random(), random()) - 0.5);
      direction = std.normalize(std.normalize(origin - hit.xyz) + 0.99 * scatter);
      strength *= 0.7;
    }
  }
  world.$.y[row * n + column] = d.vec4f(colour / 4, 1);
}

function scene(p) {
  'use gpu';
  const q = std.abs(p - d.vec3f(0.6, 0, 0)) - 0.4;
  const box = std.length(std.max(q, d.vec3f())) + std.min(std.max(q.x, q.y, q.z), 0);
  const ball = std.length(p - d.vec3f(-0.3, 0, 0)) - 0.55;
  const h = std.clamp(0.5 + (0.5 * (box - ball)) / 0.2, 0, 1);
  return std.min(std.mix(box, ball, h) - 0.2 * h * (1 - h), p.y + 0.6);
}

function slope(p, way) {
  'use gpu';
  return scene(p + way) - scene(p - way);
}

function rayMarching(column, row, n) {
  'use gpu';
  const origin = d.vec3f(0, 0.6, -3);
  const direction = std.normalize(d.vec3f(column / n - 0.5, 0.2 - row / n, 1));
  let t = d.f32(0);
  for (let step = 0; step < 100 && t < 20; step++) {
    const distance = scene(origin + t * direction);
    if (distance < 0.0005) break;
    t += distance;
  }
  let colour = d.vec3f(0.5, 0.7, 0.9);
  if (t < 20) {
    const p = origin + t * direction;
    const normal = std.normalize(
      d.vec3f(
        slope(p, d.vec3f(0.01, 0, 0)),
        slope(p, d.vec3f(0, 0.01, 0)),
        slope(p, d.vec3f(0, 0, 0.01)),
      ),
    );
    const light = std.normalize(d.vec3f(1, 2, -1));
    const shine = std.pow(std.max(std.dot(normal, std.normalize(light - direction)), 0), 32);
    colour = d.vec3f(0.8, 0.5, 0.3) * (0.1 + std.max(std.dot(normal, light), 0)) + shine;
  }
  colours.$.y[row * n + column] = d.vec4f(std.pow(colour, d.vec3f(1 / 2.2)), 1);
}

function hash(i, j) {
  'use gpu';
  const h = d.u32(i * 374761393 + j * 668265263);
  return d.f32(((h ^ (h >>> 13)) * 1274126177) >>> 8) / 16777216;
}

function noise(p) {
  'use gpu';
  const i = d.i32(std.floor(p.x));
  const j = d.i32(std.floor(p.y));
  const f = std.fract(p);
  const s = f * f * (3 - 2 * f);
  const top = std.mix(hash(i, j), hash(i + 1, j), s.x);
  return std.mix(top, std.mix(hash(i, j + 1), hash(i + 1, j + 1), s.x), s.y);
}

function clouds(column, row, n) {
  'use gpu';
  let p = d.vec2f(column / n, row / n) * 4;
  let sum = d.f32(0);
  let amplitude = d.f32(0.5);
  for (let octave = 0; octave < 8; octave++) {
    sum += amplitude * noise(p);
    p = d.vec2f(1.6 * p.x + 1.2 * p.y, 1.6 * p.y - 1.2 * p.x);
    amplitude /= 2;
  }
  greys.$.y[row * n + column] = std.clamp(2 * sum - 0.5, 0, 1);
}

export default [
  ['path tracer', world, pathTracer],
  ['ray marching', colours, rayMarching],
  ['clouds', greys, clouds],
  ['clouds, in doubles', greys, clouds],
];
