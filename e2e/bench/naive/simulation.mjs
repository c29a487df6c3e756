// Steps of simulations. See rows.mjs.
import { f32, input, output, vec } from '../../../dist/index.js';

const [vec2, vec4] = [vec(f32, 2), vec(f32, 4)];

export default [
  {
    name: 'stars',
    sizes: [50000, 200],
    isLine: true,
    signature: { x: input(vec4), y: output(vec4) },
    body({ x: stars, y, n }, g) {
      let pull = g.vec(0, 0, 0);
      for (let j = 0; j < n; j++) {
        const way = stars[j].xyz - stars[g.id].xyz;
        const distance = Math.max(g.magnitude(way), 0.1);
        pull += (way * Math.abs(stars[j].w)) / distance ** 3;
      }
      y[g.id] = g.vec(pull / n, 0);
    },
  },
  {
    name: 'flock',
    sizes: [50000, 200],
    isLine: true,
    signature: { x: input(vec4), y: output(vec4) },
    body({ x: birds, y, n }, g) {
      const place = (i) => g.vec(birds[i].x, birds[i].y);
      const heading = (i) => g.vec(birds[i].z, birds[i].w);
      let [centre, along, away] = [g.vec(0, 0), g.vec(0, 0), g.vec(0, 0)];
      let near = 0;
      for (let j = 0; j < n; j++) {
        if (j === g.id) continue;
        const way = place(j) - place(g.id);
        const distance = g.magnitude(way);
        if (distance < 0.1) {
          centre += way;
          along += heading(j);
          near++;
        }
        if (distance < 0.02) away -= way;
      }
      let velocity = heading(g.id) + 0.05 * away;
      if (near > 0) velocity += (0.02 * centre + 0.05 * along) / near;
      velocity = g.normalize(velocity) * g.clamp(g.magnitude(velocity), 0.1, 0.5);
      y[g.id] = g.vec(place(g.id) + 0.01 * velocity, velocity);
    },
  },
  {
    name: 'advection',
    sizes: [4000, 50],
    signature: { x: input(vec2), y: output(vec2) },
    body({ x: flow, y, n }, g) {
      const sample = (p) => {
        const [u, v] = [g.clamp(p.x, 0, n - 1.5), g.clamp(p.y, 0, n - 1.5)];
        const [i, j] = [Math.floor(u), Math.floor(v)];
        const [s, t] = [u - i, v - j];
        const top = flow[j * n + i] * (1 - s) + flow[j * n + i + 1] * s;
        const bottom = flow[(j + 1) * n + i] * (1 - s) + flow[(j + 1) * n + i + 1] * s;
        return top * (1 - t) + bottom * t;
      };
      const here = g.vec(g.f32(g.x), g.f32(g.y));
      const midway = here - 0.5 * flow[g.y * n + g.x];
      y[g.y * n + g.x] = 0.99 * sample(here - sample(midway));
    },
  },
  {
    name: 'cloth',
    isImage: true,
    sizes: [3000, 50],
    signature: { x: input(vec4), y: output(vec4) },
    body({ x: points, y, n }, g) {
      const own = points.get(g.y, g.x).xyz;
      let force = g.vec(0, -9.8, 0);
      for (let dy = -1; dy <= 1; dy++)
        for (let dx = -1; dx <= 1; dx++) {
          const [column, row] = [g.x + dx, g.y + dy];
          if ((dx === 0 && dy === 0) || column < 0 || row < 0 || column >= n || row >= n) continue;
          const spring = points.get(row, column).xyz - own;
          force += 30 * (spring.magnitude() - 0.1 * Math.hypot(dx, dy)) * spring.normalize();
        }
      const next = own + 0.001 * force;
      y.set(g.y, g.x, g.vec(next.x, Math.max(next.y, -0.9), next.z, 1));
    },
  },
  {
    name: 'sparks',
    sizes: [2 ** 23, 200],
    isLine: true,
    signature: { x: input(vec4), y: output(vec4) },
    // All that the kicks can add up to, since no two generators agree.
    tolerance: 0.02,
    body({ x: sparks, y }, g) {
      const turn = g.mat([0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 0.9]);
      let place = sparks[g.id].xyz;
      for (let step = 0; step < 16; step++) {
        const kick = g.vec(Math.random(), Math.random(), Math.random()).sub(0.5);
        place = turn
          .mul(place)
          .mix(place.cross(g.vec(0, 1, 0)), 0.1)
          .add(kick.mul(0.001));
      }
      y[g.id] = g.vec(place, g.smoothstep(0, 1, sparks[g.id].w));
    },
  },
  {
    name: 'lattice Boltzmann',
    sizes: [2000, 50],
    items: 9,
    signature: {
      x: input(f32),
      y: output(f32),
      EX: [0, 1, 0, -1, 0, 1, -1, -1, 1],
      EY: [0, 0, 1, 0, -1, 1, 1, -1, -1],
      WEIGHTS: [16, 4, 4, 4, 4, 1, 1, 1, 1].map((weight) => weight / 36),
    },
    body({ x, y, n, EX, EY, WEIGHTS }, g) {
      const f = g.array(g.f32, 9);
      let [density, u, v] = [0, 0, 0];
      for (let k = 0; k < 9; k++) {
        const [column, row] = [(g.x - EX[k] + n) % n, (g.y - EY[k] + n) % n];
        f[k] = 2 + x[(k * n + row) * n + column];
        density += f[k];
        u += EX[k] * f[k];
        v += EY[k] * f[k];
      }
      [u, v] = [u / density, v / density];
      for (let k = 0; k < 9; k++) {
        const along = EX[k] * u + EY[k] * v;
        const settled =
          WEIGHTS[k] * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
        y[(k * n + g.y) * n + g.x] = f[k] + 1.2 * (settled - f[k]);
      }
    },
  },
];
