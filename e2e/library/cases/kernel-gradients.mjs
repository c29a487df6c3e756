// The gradients of users' kernels, by differences of the same text in doubles.
import { f32, i32, inout, input, mat, output, struct, vec } from 'gridloom';
import { checkKernelGradient } from '../differences.mjs';
import { randomKernel } from '../random-kernels.mjs';
import { isBroad } from './shared.mjs';

const [vec2, vec3, vec4] = [2, 3, 4].map((lanes) => vec(f32, lanes));

/** From `x` and a table `w` to `y`, with a thread for each element of that. */
const plain = (body, { args, signature, ...more } = {}) => ({
  signature: { x: input(f32), w: input(f32), y: inout(f32), n: i32, ...signature },
  args: { x: 6, w: 5, y: 6, n: 5, ...args },
  size: { threads: 6 },
  body,
  ...more,
});

const together = (workgroup, body, more) =>
  plain(body, {
    options: { workgroup },
    size: { groups: 2 },
    ...more,
    args: { x: 2 * workgroup, y: 2 * workgroup, ...more?.args },
  });

const OPS = {
  arithmetic: plain(({ x, w, y }, g) => {
    const [a, b] = [x[g.id], w[g.id % 5]];
    y[g.id] = -a * b + a / (b + 2) - g.fma(a, b, a * a) + ((9 * a) % (b + 2)) + a ** 3;
  }),
  corners: plain(({ x, w, y }, g) => {
    const [a, b] = [x[g.id], w[g.id % 5]];
    const steps = Math.floor(3 * a) * b + Math.round(a * 2) * a + Math.sign(a) * b;
    y[g.id] = Math.abs(a) * Math.min(a, b) + Math.max(a, b, 0.1) + g.fract(a / 0.3) + steps;
  }),
  powers: plain(({ x, w, y }, g) => {
    const [a, b] = [x[g.id] + 1.5, w[g.id % 5]];
    const roots = Math.sqrt(a) + g.rsqrt(a) * Math.cbrt(a) + Math.hypot(a, b, 0.3) + g.rhypot(a, b);
    const logs = Math.log(a) + Math.log2(a) * Math.log10(a) + Math.log1p(a);
    y[g.id] = roots + logs + a ** b + a ** 2.5 + 2 ** b + Math.exp(b) * Math.expm1(a);
  }),
  angles: plain(({ x, w, y }, g) => {
    const [a, b] = [x[g.id] * 0.9, w[g.id % 5]];
    const turns = Math.sin(a) * Math.cos(b) + Math.tan(a) + Math.asin(a) * Math.acos(a);
    const arcs = Math.asinh(a) + Math.acosh(b + 2.5) * Math.atanh(a) + Math.atan2(a, b);
    const waves = Math.sinh(a) * Math.cosh(b) + Math.tanh(a) + Math.atan(3 * a);
    y[g.id] = turns + arcs + waves + g.sigmoid(3 * b) + g.erf(a);
  }),
  'vectors and matrices': {
    signature: { p: input(vec3), m: input(mat(f32, 3, 3)), q: input(vec4), y: output(vec3) },
    args: { p: 4, m: 2, q: 4, y: 4 },
    size: { threads: 4 },
    body: ({ p, m, q, y }, g) => {
      const unit = g.mat(g.vec(3, 0, 0), g.vec(0, 3, 0), g.vec(0, 0, 3));
      const turn = m[g.id % 2].add(unit);
      const normal = g.normalize(g.cross(p[g.id], q[(g.id + 1) % 4].zyx));
      const bent = g.reflect(g.inverse(turn).mul(p[g.id]), normal);
      y[g.id] = g.mix(bent, normal, g.smoothstep(-1, 1, q[g.id].w)).mul(g.determinant(turn) / 20);
    },
  },
  structs: {
    signature: { parts: inout(struct({ p: vec2, mass: f32, heat: f32 })), others: input(vec2) },
    args: { parts: 5, others: 3 },
    size: { threads: 4 },
    body: ({ parts, others }, g) => {
      const part = parts[g.id];
      if (part.mass > -0.5) part.p = part.p.mul(part.mass).add(others[g.id % 3]);
      part.heat = g.magnitude(part.p);
    },
  },
  'structs at other indices': {
    signature: {
      from: input(struct({ p: vec2, mass: f32, heat: f32 })),
      to: inout(struct({ a: f32, b: f32 })),
    },
    args: { from: 3, to: 5 },
    size: { threads: 4 },
    body: ({ from, to }, g) => {
      const { p, mass } = from[g.id % 3];
      to[4 - g.id].b = p.x * p.y * mass * to[4 - g.id].a;
    },
  },
  images: {
    signature: { image: input(vec2), flow: input(vec2), y: output(vec2) },
    args: { image: [3, 4], flow: [2, 3], y: [2, 3] },
    size: { threads: [3, 2] },
    body: ({ image, flow, y }, g) => {
      const { x: u, y: v } = flow.get(g.y, g.x);
      const wrapped = g.sample(image, u, v, { edge: 'repeat' });
      y.set(g.y, g.x, g.sample(image, 0.5 + 0.6 * u, 0.5 + 0.6 * v).mul(wrapped));
    },
  },
};

const CONTROL = {
  'branches that are not taken': plain(({ x, w, y }, g) => {
    const [a, b] = [x[g.id], w[g.id % 5]];
    const root = Math.sqrt(a) * b;
    let sum = a > 0 ? root : b;
    if (b > 0) sum += Math.log(b) * a;
    y[g.id] = sum + Math.sqrt(Math.max(b, 0)) + Math.min(b * (1 / Math.max(a, 0)) * b, 2);
  }),
  'early exits': plain(({ x, w, y, n }, g) => {
    const firstAbove = (limit) => {
      for (let i = 0; i < n; i++) if (w[i] > limit) return w[i] * limit;
      return limit * limit;
    };
    if (g.id === 2) return;
    y[g.id] = firstAbove(x[g.id]);
    if (x[g.id] < 0) return;
    y[g.id] *= firstAbove(-x[g.id]);
  }),
  sums: plain(({ x, w, y, n }, g) => {
    let [sum, other] = [0, x[0]];
    for (let i = 0; i < n; i++) {
      if (i === g.id) continue;
      for (let j = 0; j <= i; j++) sum += Math.sin(x[g.id] * w[j]) * w[i];
      other -= w[i] * w[i];
      if (sum > 0.6) break;
    }
    y[g.id] = sum * other;
  }),
  'a linear recurrence': plain(({ x, w, y, n }, g) => {
    let h = x[g.id];
    for (let i = n - 1; i >= 0; i -= 2) h = 0.7 * h + w[i] * w[i];
    y[g.id] = h;
  }),
  'a loop until it converges': plain(({ x, y }, g) => {
    const a = x[g.id] + 2;
    let root = a;
    while (Math.abs(root * root - a) > 1e-3) root = 0.5 * (root + a / root);
    y[g.id] = root;
  }),
  'thousands of rounds': plain(
    ({ x, w, y, n }, g) => {
      let [angle, speed] = [x[g.id], 0];
      const [pull, drag] = [2 + w[0], 0.1 * w[1]];
      for (let i = 0; i < n * g.id; i++) {
        speed -= 0.002 * (pull * Math.sin(angle) + drag * speed);
        angle += 0.002 * speed;
      }
      y[g.id] = angle;
    },
    { args: { n: 700 }, tolerance: 2e-3 },
  ),
  'each number of rounds near that of the checkpoints': plain(
    ({ x, y }, g) => {
      let v = x[0];
      for (let i = 0; i < g.id; i++) v += 0.05 * Math.sin(v + i);
      y[g.id] = v * v;
    },
    { args: { y: 70 }, size: { threads: 70 } },
  ),
  'private arrays': plain(({ x, w, y, n }, g) => {
    const [a, b] = [g.array(g.f32, 5), g.array(g.f32, 5)];
    for (let i = 0; i < n; i++) a[i] = w[i] * x[g.id];
    for (let layer = 0; layer < n + 35; layer++) {
      for (let i = 0; i < n; i++) b[i] = a[i] + 0.1 * Math.tanh(a[(i + 1) % n] * w[i]);
      for (let i = 0; i < n; i++) a[i] = b[n - 1 - i];
    }
    y[g.id] = a[g.id % 5] * b[0];
  }),
  'a large private array': plain(({ x, w, y, n }, g) => {
    const a = g.array(g.f32, 600);
    a[0] = x[g.id];
    for (let i = 1; i < 3 * n; i++) a[i * 40] = Math.sin(a[i * 40 - 40] + w[i % n]);
    y[g.id] = a[560];
  }),
  'a sorted list': plain(({ x, w, y }, g) => {
    const list = [x[g.id], w[0], w[1], w[2]].sort((a, b) => a - b);
    y[g.id] = list[1] * list[g.id % 4];
  }),
};

const MEMORY = {
  'an element that changes in a loop': plain(({ x, w, y, n }, g) => {
    for (let i = 0; i < n; i++) y[g.id] += 0.3 * Math.sin(y[g.id] * w[i]) * x[g.id];
  }),
  'fewer threads than elements': plain(
    ({ x, y }, g) => {
      y[g.id] *= x[g.id];
    },
    { size: { threads: 4 } },
  ),
  'indices that may be equal': plain(
    ({ x, y, n }, g) => {
      const [a, b] = [2 * g.id, 2 * g.id + (g.id % 2)];
      for (let i = 0; i < n; i++) {
        y[a] = Math.sin(y[a] + y[b] * x[g.id]);
        y[b] += 0.5 * y[a];
      }
    },
    { args: { y: 12 } },
  ),
  'a row that depends on itself': plain(
    ({ x, w, y, n }, g) => {
      for (let i = 1; i < n; i++) {
        const at = g.id * n + i;
        y[at] = Math.tanh(y[at - 1] * (1 + w[i % 5]) + y[at] * x[g.id]);
      }
    },
    { args: { y: 2 * 50, n: 50 }, size: { threads: 2 } },
  ),
  'a row that is overwritten in several passes': plain(
    ({ x, y, n }, g) => {
      const first = g.id * n;
      for (let pass = 0; pass < 3; pass++) {
        let sum = 0;
        for (let i = first; i < first + n; i++) sum += y[i] = Math.exp(y[i] * x[g.id]);
        for (let i = first; i < first + n; i++) y[i] /= sum;
      }
    },
    { args: { y: 10 }, size: { threads: 2 } },
  ),
  'elements that are stored twice': plain(
    ({ x, w, y, n }, g) => {
      for (let i = 0; i < n; i++) y[1 + 2 * g.id + (i % 2)] = x[g.id] * w[i];
    },
    { args: { y: 14 } },
  ),
  'a table that many threads read alike': plain(
    ({ x, w, y }, g) => {
      let sum = 0;
      for (let i = 0; i < w.length; i++)
        if (x[g.id] < 2 * w[i] + 1) sum += Math.sin(w[i] * x[g.id]);
      y[g.id] = sum;
    },
    { args: { x: 70, w: 40, y: 70 }, size: { threads: 70 } },
  ),
  'many reads in loops that jump': plain(
    ({ x, w, y, n }, g) => {
      let sum = 0;
      outer: for (let i = 0; i < n; i++)
        for (let j = 0; j < n; j++) {
          g.unroll(9, (k) => {
            sum += 0.1 * w[(i + j * g.id + k) % 40] * w[k] * x[g.id];
          });
          if (j > g.id % 7) continue outer;
          if (sum > 0.3) break outer;
        }
      y[g.id] = sum;
    },
    { args: { x: 70, w: 40, y: 70 }, size: { threads: 70 } },
  ),
  'atomic adds': {
    signature: { x: input(vec2), keys: input(i32), sums: inout(vec2), total: inout(f32) },
    args: {
      x: 70,
      keys: Int32Array.from({ length: 70 }, (_, i) => (i * i) % 3),
      sums: 3,
      total: 1,
    },
    size: { threads: 70 },
    body: ({ x, keys, sums, total }, g) => {
      g.atomicAdd(sums, keys[g.id], x[g.id].mul(x[0]));
      g.atomicSub(total, 0, x[g.id].x * x[keys[g.id]].y);
    },
  },
};

const COOPERATION = {
  tiles: together(
    8,
    ({ x, w, y, n }, g) => {
      const tile = g.shared(g.f32, 8);
      let sum = 0;
      for (let first = 0; first < n; first += 8) {
        tile[g.local] = w[first + g.local] * x[g.local];
        g.barrier();
        for (let j = 0; j < 8; j++) sum += Math.sin(tile[j] * x[g.id]);
        g.barrier();
      }
      y[g.id] = sum;
    },
    { args: { w: 24, n: 24 } },
  ),
  'a tree of products': together(8, ({ x, y }, g) => {
    const parts = g.shared(g.vec(g.f32, 2), 8);
    parts[g.local] = g.vec(1 + 0.3 * x[g.id], x[g.id]);
    g.barrier();
    for (let half = 4; half > 0; half >>= 1) {
      if (g.local < half) parts[g.local] = parts[g.local].mul(parts[g.local + half].add(0.5));
      g.barrier();
    }
    y[g.id] = parts[0].x * x[g.id] + parts[0].y;
  }),
  'steps of a stencil': together(
    4,
    ({ x, w, y, n }, g) => {
      const cells = g.shared(g.f32, 6);
      cells[g.local + 1] = x[g.id];
      for (let step = 0; step < n; step++) {
        g.barrier();
        const next =
          cells[g.local + 1] + 0.1 * Math.sin(cells[g.local] - w[0] * cells[g.local + 2]);
        g.barrier();
        cells[g.local + 1] = next;
      }
      y[g.id] = cells[g.local + 1];
    },
    { args: { n: 40 } },
  ),
  'atomics in workgroup memory': together(8, ({ x, y }, g) => {
    const bins = g.shared(g.f32, 3);
    g.atomicAdd(bins, g.local % 3, x[g.id] * x[g.id]);
    g.barrier();
    y[g.id] = Math.sin(g.atomicLoad(bins, (g.local + 1) % 3));
  }),
  'sums over a workgroup': together(8, ({ x, y, n }, g) => {
    let v = x[g.id];
    for (let i = 0; i < n - 3; i++) {
      const most = g.groupMax(v);
      const sum = g.groupSum(Math.exp(v - most));
      v += Math.exp(v - most) / sum;
    }
    const least = g.groupMin(v);
    const before = g.groupExclusiveSum(v * v);
    const upTo = g.groupInclusiveSum(v);
    y[g.id] = least * before + Math.sin(upTo);
  }),
  'sums over a subgroup': together(4, ({ x, y }, g) => {
    const v = x[g.id];
    const sum = g.subgroupSum(v * v);
    const most = g.subgroupMax(v);
    const least = g.subgroupMin(v);
    const before = g.subgroupExclusiveSum(v);
    const upTo = g.subgroupInclusiveSum(v);
    const mirrored = g.subgroupShuffleXor(v, 1);
    const chosen = g.subgroupShuffle(v, g.lane >> 1);
    y[g.id] = sum * most + least * before + Math.sin(upTo) + mirrored * chosen;
  }),
  'products over a subgroup, with zeros': together(
    4,
    ({ x, y }, g) => {
      const all = g.subgroupProd(x[g.id]);
      const upTo = g.subgroupInclusiveProd(x[g.id]);
      const before = g.subgroupExclusiveProd(x[g.id]);
      y[g.id] = all + 2 * upTo + 3 * before;
    },
    {
      args: { x: Float32Array.of(2, 0, 0.5, -1, 1.5, 0, 3, 0, 1, 2, -0.5, 0.75), y: 12 },
      size: { groups: 3 },
    },
  ),
};

export const cases = {
  ...Object.fromEntries(
    Object.entries({ ...OPS, ...CONTROL, ...MEMORY, ...COOPERATION }).map(([name, testCase]) => [
      name,
      (t) => checkKernelGradient(t, name, testCase),
    ]),
  ),

  async 'random kernels'(t) {
    for (let left = t.level > 0 ? 400 : isBroad(t) ? 40 : 3; left > 0; left--) {
      const seed = Math.floor(t.next() * 2 ** 31);
      await checkKernelGradient(t, `seed ${seed}`, randomKernel(seed));
    }
  },
};
