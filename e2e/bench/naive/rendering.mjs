// Pictures of n × n pixels. See rows.mjs.
import { f32, input, output, vec } from '../../../dist/index.js';

const vec4 = vec(f32, 4);

/** A complete tree of boxes, each as its two corners. Those of the last level hold a ball each. */
function treeOfBalls(levels, random) {
  const corners = new Float32Array(8 << levels);
  const fill = (node, low, size, axis) => {
    if (node >= 1 << (levels - 1)) {
      const radius = Math.min(...size) * (0.15 + 0.2 * random());
      const centre = low.map((edge, i) => edge + radius + random() * (size[i] - 2 * radius));
      corners.set(
        [...centre.map((c) => c - radius), 0, ...centre.map((c) => c + radius)],
        8 * node,
      );
      return;
    }
    const half = size.with(axis, size[axis] / 2);
    fill(2 * node, low, half, (axis + 1) % 3);
    fill(2 * node + 1, low.with(axis, low[axis] + half[axis]), half, (axis + 1) % 3);
    for (let i = 0; i < 8; i++) {
      const both = [corners[16 * node + i], corners[16 * node + 8 + i]];
      corners[8 * node + i] = i < 4 ? Math.min(...both) : Math.max(...both);
    }
  };
  fill(1, [-1, -1, -1], [2, 2, 2], 0);
  return corners;
}

const clouds = (name, placeOf) => ({
  name,
  sizes: [3000, 32],
  signature: { y: output(f32), placeOf },
  body({ y, n, placeOf }, g) {
    const hash = (i, j) => {
      let h = Math.imul(i, 374761393) + Math.imul(j, 668265263);
      h = Math.imul(h ^ (h >>> 13), 1274126177);
      return (h >>> 8) / 16777216;
    };
    const noise = (p) => {
      const [i, j] = [Math.floor(p.x), Math.floor(p.y)];
      const f = p - Math.floor(p);
      const s = f * f * (3 - 2 * f);
      const top = hash(i, j) + (hash(i + 1, j) - hash(i, j)) * s.x;
      const bottom = hash(i, j + 1) + (hash(i + 1, j + 1) - hash(i, j + 1)) * s.x;
      return top + (bottom - top) * s.y;
    };
    let p = placeOf(g.x, g.y, n, g) * 4;
    let [sum, amplitude] = [0, 0.5];
    for (let octave = 0; octave < 8; octave++) {
      sum += amplitude * noise(p);
      p = g.vec(1.6 * p.x + 1.2 * p.y, 1.6 * p.y - 1.2 * p.x);
      amplitude /= 2;
    }
    y[g.y * n + g.x] = g.clamp(2 * sum - 0.5, 0, 1);
  },
});

export default [
  {
    name: 'path tracer',
    sizes: [1024, 32],
    signature: { boxes: input(vec4), sky: input(vec4), y: output(vec4) },
    data: (_n, random) => ({
      boxes: treeOfBalls(7, random),
      sky: new Float32Array(4 * 16 * 16).map(random),
    }),
    // A bounce magnifies the last bit.
    tolerance: 0.02,
    strays: 0.02,
    body({ boxes, sky, y, n }, g) {
      const xyz = (v) => g.vec(v.x, v.y, v.z);
      let seed = g.y * n + g.x;
      const random = () => {
        seed = (Math.imul(seed, 747796405) + 2891336453) >>> 0;
        return (Math.imul(seed ^ (seed >>> 15), 277803737) >>> 8) / 16777216;
      };
      const skyAt = (direction) => {
        const [u, v] = [7.5 + 7.4 * direction.x, 7.5 + 7.4 * direction.y];
        const [i, j] = [Math.floor(u), Math.floor(v)];
        const top = sky[j * 16 + i] * (1 - (u - i)) + sky[j * 16 + i + 1] * (u - i);
        const bottom = sky[(j + 1) * 16 + i] * (1 - (u - i)) + sky[(j + 1) * 16 + i + 1] * (u - i);
        return xyz(top * (1 - (v - j)) + bottom * (v - j));
      };
      const trace = (origin, direction) => {
        const stack = g.array(g.i32, 16);
        let [size, nearest, ball] = [1, 1e9, g.vec(0, 0, 0)];
        stack[0] = 1;
        while (size > 0) {
          const node = stack[--size];
          const [low, high] = [xyz(boxes[2 * node]), xyz(boxes[2 * node + 1])];
          const [a, b] = [(low - origin) / direction, (high - origin) / direction];
          const [near, far] = [Math.min(a, b), Math.max(a, b)];
          if (Math.max(near.x, near.y, near.z, 0) > Math.min(far.x, far.y, far.z, nearest))
            continue;
          if (node < 64) {
            stack[size++] = 2 * node;
            stack[size++] = 2 * node + 1;
            continue;
          }
          const centre = (low + high) / 2;
          const along = g.dot(centre - origin, direction);
          const square =
            along * along - g.dot(centre - origin, centre - origin) + (high.x - centre.x) ** 2;
          if (square <= 0) continue;
          const t = along - Math.sqrt(square);
          if (t > 0.001 && t < nearest) [nearest, ball] = [t, centre];
        }
        return { nearest, ball };
      };
      let colour = g.vec(0, 0, 0);
      for (let sample = 0; sample < 4; sample++) {
        let origin = g.vec(0, 0, -3);
        let direction = g.normalize(
          g.vec((g.x + random()) / n - 0.5, (g.y + random()) / n - 0.5, 1),
        );
        let strength = 1;
        for (let bounce = 0; bounce < 4; bounce++) {
          const { nearest, ball } = trace(origin, direction);
          if (nearest === 1e9) {
            colour += strength * skyAt(direction);
            break;
          }
          origin += nearest * direction;
          const scatter = g.normalize(g.vec(random(), random(), random()) - 0.5);
          direction = g.normalize(g.normalize(origin - ball) + 0.99 * scatter);
          strength *= 0.7;
        }
      }
      y[g.y * n + g.x] = g.vec(colour / 4, 1);
    },
  },
  {
    name: 'ray marching',
    sizes: [2000, 32],
    signature: { y: output(vec4) },
    tolerance: 0.02,
    strays: 0.01,
    body({ y, n }, g) {
      const scene = (p) => {
        const q = Math.abs(p - g.vec(0.6, 0, 0)) - 0.4;
        const box = g.magnitude(Math.max(q, 0)) + Math.min(Math.max(q.x, q.y, q.z), 0);
        const ball = g.magnitude(p - g.vec(-0.3, 0, 0)) - 0.55;
        const h = g.clamp(0.5 + (0.5 * (box - ball)) / 0.2, 0, 1);
        return Math.min(box + (ball - box) * h - 0.2 * h * (1 - h), p.y + 0.6);
      };
      const origin = g.vec(0, 0.6, -3);
      const direction = g.normalize(g.vec(g.x / n - 0.5, 0.2 - g.y / n, 1));
      let t = 0;
      for (let step = 0; step < 100 && t < 20; step++) {
        const distance = scene(origin + t * direction);
        if (distance < 0.0005) break;
        t += distance;
      }
      let colour = g.vec(0.5, 0.7, 0.9);
      if (t < 20) {
        const p = origin + t * direction;
        const slope = (way) => scene(p + way) - scene(p - way);
        const normal = g.normalize(
          g.vec(slope(g.vec(0.01, 0, 0)), slope(g.vec(0, 0.01, 0)), slope(g.vec(0, 0, 0.01))),
        );
        const light = g.normalize(g.vec(1, 2, -1));
        const shine = Math.max(g.dot(normal, g.normalize(light - direction)), 0) ** 32;
        colour = g.vec(0.8, 0.5, 0.3) * (0.1 + Math.max(g.dot(normal, light), 0)) + shine;
      }
      y[g.y * n + g.x] = g.vec(colour ** (1 / 2.2), 1);
    },
  },
  // Fractions of whole numbers are doubles if they are rounded, and one f32 among them ends that.
  clouds('clouds', (x, y, n, g) => g.vec(g.f32(x), g.f32(y)) / n),
  clouds('clouds, in doubles', (x, y, n, g) => g.vec(x / n, y / n)),
];
