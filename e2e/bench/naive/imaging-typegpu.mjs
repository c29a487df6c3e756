// imaging.mjs in TypeGPU, but for the medians.
import { d, std } from 'typegpu';
import { quads } from './layouts-typegpu.mjs';

function bilateralFilter(x, y, n) {
  'use gpu';
  const centre = quads.$.x[y * n + x];
  let sum = d.vec4f();
  let total = d.f32(0);
  for (let dy = -3; dy <= 3; dy++)
    for (let dx = -3; dx <= 3; dx++) {
      const pixel = quads.$.x[std.clamp(y + dy, 0, n - 1) * n + std.clamp(x + dx, 0, n - 1)];
      const change = pixel - centre;
      const weight = std.exp(-(dx * dx + dy * dy) / 8 - std.dot(change, change) / 2);
      sum += weight * pixel;
      total += weight;
    }
  quads.$.y[y * n + x] = sum / total;
}

function colourGrading(x, y, n) {
  'use gpu';
  const pixel = quads.$.x[y * n + x];
  let colour = std.pow(std.abs(pixel.xyz), d.vec3f(2.2)) * 1.5;
  const grey = std.dot(colour, d.vec3f(0.2126, 0.7152, 0.0722));
  colour = std.max(grey + 1.2 * (colour - grey), d.vec3f(0.001));
  colour *= 1 - 0.8 * std.length(d.vec2f(x / n - 0.5, y / n - 0.5));
  colour = (colour * (2.51 * colour + 0.03)) / (colour * (2.43 * colour + 0.59) + 0.14);
  quads.$.y[y * n + x] = d.vec4f(std.pow(std.saturate(colour), d.vec3f(1 / 2.2)), pixel.w);
}

function swirl(x, y, n) {
  'use gpu';
  const way = d.vec2f(d.f32(x), d.f32(y)) - n / 2;
  const closeness = std.max(1 - std.length(way) / (n / 2), 0);
  const cos = std.cos(2 * closeness * closeness);
  const sin = std.sin(2 * closeness * closeness);
  const turned = d.vec2f(way.x * cos - way.y * sin, way.x * sin + way.y * cos);
  const p = std.clamp(n / 2 + turned, d.vec2f(0), d.vec2f(d.f32(n) - 1.001));
  const at = d.i32(p.y) * n + d.i32(p.x);
  const f = std.fract(p);
  const top = std.mix(quads.$.x[at], quads.$.x[at + 1], f.x);
  quads.$.y[y * n + x] = std.mix(top, std.mix(quads.$.x[at + n], quads.$.x[at + n + 1], f.x), f.y);
}

export default [
  ['bilateral filter', quads, bilateralFilter],
  ['colour grading', quads, colourGrading],
  ['swirl', quads, swirl],
];
