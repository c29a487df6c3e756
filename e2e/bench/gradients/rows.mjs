// Kernels with a gradient written by hand. Each makes `y` from the parameters `p` and the data `x`,
// and the loss is the sum of the squares of `y`. The `backward` kernel is given the gradient `dy`, and
// gives `dp`. With `parts`, that has so many rows, which are then summed, and `threads` may be the
// launch's. `sizes` has the full size and the quick one.

const ROUNDS = 1024;
const SPLATS = 256;

export const ROWS = [
  {
    name: 'an activation',
    sizes: [2 ** 24, 2 ** 10],
    lengths: (n) => ({ p: n, x: 1, y: n }),
    forward({ p, y }, g) {
      y[g.id] = p[g.id] * g.sigmoid(1.702 * p[g.id]);
    },
    backward({ p, dy, dp }, g) {
      const s = g.sigmoid(1.702 * p[g.id]);
      dp[g.id] = dy[g.id] * s * (1 + 1.702 * p[g.id] * (1 - s));
    },
  },
  {
    name: 'a curve of 5 parameters',
    sizes: [2 ** 24, 2 ** 10],
    lengths: (n) => ({ p: 5, x: n, y: n, parts: n / 256 }),
    forward({ p, x, y }, g) {
      const t = x[g.id];
      y[g.id] = p[0] * Math.exp(p[1] * t) * Math.sin(p[2] * t + p[3]) + p[4];
    },
    backward({ p, x, dy, dp }, g) {
      const [t, d] = [x[g.id], dy[g.id]];
      const decay = d * Math.exp(p[1] * t);
      const [sine, cosine] = [Math.sin(p[2] * t + p[3]), Math.cos(p[2] * t + p[3])];
      const turn = p[0] * decay * cosine;
      for (const [i, term] of [
        decay * sine,
        p[0] * decay * sine * t,
        turn * t,
        turn,
        d,
      ].entries()) {
        const total = g.groupSum(term);
        if (g.local === 0) dp[5 * g.group + i] = total;
      }
    },
  },
  {
    name: `${SPLATS} splats`,
    sizes: [512 ** 2, 32 ** 2],
    lengths: (n) => ({ p: 4 * SPLATS, x: 1, y: n, parts: n ** 0.5, threads: SPLATS * n ** 0.5 }),
    forward({ p, y, side }, g) {
      const [u, v] = [g.id % side, Math.floor(g.id / side)].map((it) => (2 * g.f32(it)) / side - 1);
      let sum = 0;
      for (let i = 0; i < p.length; i += 4) {
        const [du, dv] = [u - p[i], v - p[i + 1]];
        sum += p[i + 3] * Math.exp(-(du * du + dv * dv) * (9 + p[i + 2]));
      }
      y[g.id] = sum;
    },
    // A thread has one splat and one row of pixels.
    backward({ p, dy, dp, side }, g) {
      const [i, row] = [(4 * g.id) % p.length, Math.floor((4 * g.id) / p.length)];
      const [dv, sharpness] = [(2 * g.f32(row)) / side - 1 - p[i + 1], 9 + p[i + 2]];
      let sums = g.vec(0, 0, 0, 0);
      for (let column = 0; column < side; column++) {
        const du = g.f32(column) * (2 / g.f32(side)) - 1 - p[i];
        const square = du * du + dv * dv;
        sums +=
          g.vec(du, dv, square, 1) * (dy[row * side + column] * Math.exp(-square * sharpness));
      }
      const pull = 2 * sharpness * p[i + 3];
      for (const [k, factor] of [pull, pull, -p[i + 3], 1].entries())
        dp[4 * g.id + k] = sums[k] * factor;
    },
  },
  {
    name: `a pendulum, ${ROUNDS} steps`,
    sizes: [2 ** 18, 2 ** 8],
    lengths: (n) => ({ p: n, x: 1, y: n }),
    forward({ p, y, rounds }, g) {
      let [angle, speed] = [p[g.id], 0];
      for (let i = 0; i < rounds; i++) {
        speed -= 0.005 * Math.sin(angle);
        angle += 0.005 * speed;
      }
      y[g.id] = angle;
    },
    // It keeps every 32nd state, and so suits only this number of steps.
    backward({ p, dy, dp, rounds }, g) {
      const span = rounds >> 5;
      const [states, angles] = [g.array(g.vec(g.f32, 2), 32), g.array(g.f32, 32)];
      let [angle, speed] = [p[g.id], g.f32(0)];
      const steps = () => {
        for (let i = 0; i < span; i++) {
          angles[i] = angle;
          speed -= 0.005 * Math.sin(angle);
          angle += 0.005 * speed;
        }
      };
      for (let part = 0; part < span; part++) {
        states[part] = g.vec(angle, speed);
        steps();
      }
      let [byAngle, bySpeed] = [dy[g.id], 0];
      for (let part = span - 1; part >= 0; part--) {
        [angle, speed] = states[part];
        steps();
        for (let i = span - 1; i >= 0; i--) {
          bySpeed += 0.005 * byAngle;
          byAngle -= 0.005 * Math.cos(angles[i]) * bySpeed;
        }
      }
      dp[g.id] = byAngle;
    },
  },
  {
    name: 'a stencil',
    sizes: [2048 ** 2, 32 ** 2],
    lengths: (n) => ({ p: n, x: 1, y: n }),
    forward({ p, y, side }, g) {
      const around = p[g.id - 1] + p[g.id + 1] + p[g.id - side] + p[g.id + side];
      y[g.id] = 0.1 * around + p[g.id] * (1 - p[g.id]);
    },
    backward({ p, dy, dp, side }, g) {
      const around = dy[g.id - 1] + dy[g.id + 1] + dy[g.id - side] + dy[g.id + side];
      dp[g.id] = 0.1 * around + dy[g.id] * (1 - 2 * p[g.id]);
    },
  },
].map((row) => ({ ...row, rounds: ROUNDS }));
