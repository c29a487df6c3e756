// What the compiler promises of gradients besides their values, and g.grad.
import * as G from 'gridloom';

const { bf16, f16, f32, f64, grad, i32, inout, input, kernel, map, output, sum, vec } = G;

const valuesOf = async (x) => [...(await x.read())];

async function expectClose(t, what, array, expected, tolerance = 1e-5) {
  const found = await valuesOf(array);
  const isClose = (it, i) => Math.abs(found[i] - it) <= tolerance * Math.max(1, Math.abs(it));
  t.assert(
    found.length === expected.length && expected.every(isClose),
    `${what} is ${found}, not ${expected}`,
  );
}

/** The gradient of the sum of `y`, which starts as zeros. */
function gradientThrough(t, body, values, { signature, args, size, options } = {}) {
  const own = kernel({ x: input(f32), y: inout(f32), ...signature }, body, options);
  const loss = (x) => {
    const y = t.gpu.zeros(f32, values.length);
    t.gpu.run(own, { x, y, ...args }, size ?? { threads: values.length });
    return sum(y);
  };
  return t.keep(() => grad(loss)(t.gpu.array(values)));
}

/** The words of each refusal with the line that it names, a kernel that gets it, and its cure. */
const REFUSALS = [
  [
    ['line 2', 'bits'],
    ({ x, y }, g) => {
      y[g.id] = g.unpackF16(g.packF16(x[g.id]));
    },
    ({ x, y }, g) => {
      y[g.id] = Math.f16round(x[g.id]);
    },
  ],
  [
    ['line 2', 'g.atomicAdd', 'order of threads'],
    ({ x, y, slots }, g) => {
      y[g.atomicAdd(slots, 0, 1)] = x[g.id];
    },
    ({ x, y, slots }, g) => {
      y[slots[0] + g.id] = x[g.id];
    },
  ],
  [
    ['line 2', 'g.atomicMax'],
    ({ x, y }, g) => {
      g.atomicMax(y, 0, x[g.id]);
    },
    ({ x, y }, g) => {
      g.atomicAdd(y, 0, x[g.id]);
    },
  ],
  [
    ['line 4', "'y'", 'g.shared'],
    ({ x, y }, g) => {
      y[g.id] = x[g.id];
      g.storageBarrier();
      const other = Math.sqrt(y[3 - g.id] ** 2);
      g.storageBarrier();
      y[g.id] = other;
    },
    ({ x, y }, g) => {
      const all = g.shared(g.f32, 4);
      all[g.id] = x[g.id];
      g.barrier();
      y[g.id] = Math.sqrt(all[3 - g.id] ** 2);
    },
  ],
  [
    ['line 3', 'g.subgroupMax', 'bound that they share'],
    ({ x, y }, g) => {
      let v = x[g.id];
      for (let i = 0; i < g.id; i++) v = g.subgroupMax(v);
      y[g.id] = v;
    },
    ({ x, y }, g) => {
      let v = x[g.id];
      for (let i = 0; i < 4; i++) if (i < g.id) v = Math.min(g.subgroupMax(v), v) * 1;
      y[g.id] = Math.min(v, x[g.id] + 1);
    },
  ],
];

export const cases = {
  async 'of map, its numbers and captures, with broadcasts'(t) {
    const [x, bias, table] = [
      [
        [1, 2],
        [3, -4],
      ],
      [0.5, -1],
      [2, 3],
    ].map((it) => t.keep(() => t.gpu.array(it)));
    const loss = ({ x, bias, table }) => {
      const f = G.fn(
        (v, b, k, g) => Math.max(v + b, 0) * k * table[g.x],
        () => [table],
      );
      return sum(map(f, x, bias, 10));
    };
    const grads = t.keep(() => grad(loss)({ x, bias, table }));
    await expectClose(t, 'x', grads.x, [20, 30, 20, 0]);
    await expectClose(t, 'bias', grads.bias, [40, 30]);
    await expectClose(t, 'table', grads.table, [50, 10]);
  },

  async 'of an epilogue'(t) {
    const [x, w, b] = [
      [
        [1, 2],
        [3, -4],
      ],
      [
        [1, 0],
        [2, 1],
      ],
      [1, -1],
    ].map((it) => t.keep(() => t.gpu.array(it)));
    const epilogue = (s, c) => (s + c) ** 2;
    const loss = ({ w, b }) => sum(G.matmul(x, w, { epilogue, inputs: [b] }));
    const grads = t.keep(() => grad(loss)({ w, b }));
    await expectClose(t, 'w', grads.w, [12 - 24, 2 - 30, 24 + 32, 4 + 40]);
    await expectClose(t, 'b', grads.b, [12 - 8, 2 - 10]);
  },

  async 'of each type of float'(t) {
    for (const type of [f16, bf16, f64]) {
      const gradient = t.keep(() => {
        const loss = (x) =>
          sum(
            map((v) => v * v * v, x, { type }),
            { type: f32 },
          );
        return map((v) => v, grad(loss)(t.gpu.array([1, -2, 0.5], { type })), { type: f32 });
      });
      await expectClose(t, `${type}`, gradient, [3, 12, 0.75]);
    }
    const x = 1 + 2 ** -40;
    const exact = t.keep(() =>
      grad((it) => sum(map((v) => v * v, it)))(t.gpu.array([x], { type: f64 })),
    );
    t.equal('a gradient in doubles', await valuesOf(exact), [2 * x]);
  },

  async 'is not lost where a quotient is whole'(t) {
    const body = ({ x, y }, g) => {
      y[g.id] = g.fract(x[g.id] / 3);
    };
    await expectClose(t, 'fract', gradientThrough(t, body, [6, 7]), [1 / 3, 1 / 3]);
  },

  async 'has no NaN from what a later call leaves out'(t) {
    const loss = (x) => sum(map((root, v) => (v > 0 ? root : 0), map(Math.sqrt, x), x));
    const gradient = t.keep(() => grad(loss)(t.gpu.array([4, -1, 0])));
    await expectClose(t, 'a root', gradient, [0.25, 0, 0]);
  },

  async 'sees the same random numbers'(t) {
    const noisy = kernel({ x: input(f32), y: output(f32) }, ({ x, y }, g) => {
      let v = x[g.id];
      for (let i = 0; i < 40; i++) if (Math.random() < 0.5) v *= 0.5 + Math.random();
      y[g.id] = v;
    });
    const x = t.keep(() => G.full(t.gpu, [5], 1));
    const loss = (it) => {
      const y = t.gpu.zeros(f32, 5);
      t.gpu.run(noisy, { x: it, y });
      return sum(map((v) => v * Math.random(), y));
    };
    const [recording] = t.keep(() => [t.gpu.record(() => G.valueAndGrad(loss)(x))]);
    const seen = new Set();
    for (let replay = 0; replay < 2; replay++) {
      recording.replay();
      const [[value], gradient] = await Promise.all(recording.result.map(valuesOf));
      const total = gradient.reduce((a, b) => a + b);
      t.assert(Math.abs(total / value - 1) < 1e-4, `the value is ${value}, its slope ${total}`);
      seen.add(value);
    }
    t.equal('the values that differ', seen.size, 2);
  },

  async 'follows a simulation through arrays that it overwrites'(t) {
    const step = kernel(
      { from: input(f32), to: output(f32), v: inout(f32), k: input(f32) },
      ({ from, to, v, k }, g) => {
        v[g.id] += 0.1 * k[0] * Math.sin(from[(g.id + 1) % 3] - from[g.id]);
        to[g.id] = from[g.id] + 0.1 * v[g.id];
      },
    );
    const onHost = (k) => {
      let [x, v] = [
        [0, 1, -0.5],
        [0, 0, 0],
      ];
      for (let i = 0; i < 20; i++) {
        v = v.map((it, j) => it + 0.1 * k * Math.sin(x[(j + 1) % 3] - x[j]));
        x = x.map((it, j) => it + 0.1 * v[j]);
      }
      return x[0];
    };
    const loss = (k) => {
      const both = [t.gpu.array([0, 1, -0.5]), t.gpu.zeros(f32, 3)];
      const v = t.gpu.zeros(f32, 3);
      for (let i = 0; i < 20; i++)
        t.gpu.run(step, { from: both[i % 2], to: both[1 - (i % 2)], v, k });
      return both[0].slice(0, 1);
    };
    const gradient = t.keep(() => grad(loss)(t.gpu.array([2])));
    await expectClose(t, 'k', gradient, [(onHost(2 + 1e-6) - onHost(2 - 1e-6)) / 2e-6], 1e-4);
  },

  async 'follows an indirect launch'(t) {
    const body = ({ x, y }, g) => {
      y[g.id] = x[g.id] * x[g.id];
    };
    const threads = t.upload(t.list([2], i32));
    await expectClose(
      t,
      'x',
      gradientThrough(t, body, [1, 2, 3], { size: { threads } }),
      [2, 4, 0],
    );
  },

  async 'is refused at the line, with a cure that works'(t) {
    for (const [words, body, cured] of REFUSALS) {
      const slots = t.upload(t.list([0], i32));
      const more = { signature: { slots: inout(i32) }, args: { slots }, options: { workgroup: 4 } };
      await t.refuses(() => gradientThrough(t, body, [1, 2, 3, 4], more), words, 'compile');
      await expectClose(t, `${words}`, gradientThrough(t, cured, [1, 2, 3, 4], more), [1, 1, 1, 1]);
    }
  },

  async 'rejects its read where the kernel throws'(t) {
    const throwing = ({ x, y }, g) => {
      if (x[g.id] > 1) throw new Error('too large');
      y[g.id] = x[g.id];
    };
    const gradient = gradientThrough(t, throwing, [2, 1]);
    for (const wait of [() => gradient.read(), () => t.gpu.sync()])
      await t.refuses(wait, ['too large'], 'thrown');
  },

  async 'rejects its read where old values of an output find no room'(t) {
    // Each of 8,192 threads overwrites its two elements 20 times each.
    const passes = ({ x, y, n }, g) => {
      for (let i = 0; i < n; i++) y[2 * g.id + (i % 2)] = Math.sin(y[2 * g.id + (i % 2)] + x[0]);
    };
    const more = { signature: { n: i32 }, args: { n: 40 }, size: { threads: 2 ** 13 } };
    const gradient = gradientThrough(t, passes, Array(2 ** 14).fill(1), more);
    for (const wait of [() => gradient.read(), () => t.gpu.sync()])
      await t.refuses(wait, ['line 2', "'y'", 'launch of its own'], 'compile');
  },

  async 'of small floats is summed and passed on as f32'(t) {
    const many = (x) => {
      let total = t.gpu.zeros(f32, 1);
      for (let i = 0; i < 5; i++) total = map((s, v, k) => s + v * k, total, x, i ? 1 : 256);
      return total;
    };
    const small = (x) =>
      map((v) => v * 1e-9, map((v) => v, x, { type: f16 }).contiguous(), { type: f32 });
    const [sum, tiny] = t.keep(() => [
      map((v) => v, grad(many)(t.gpu.array([1], { type: bf16 })), { type: f32 }),
      map((v) => v * 1e9, grad(small)(t.gpu.array([1]))),
    ]);
    await expectClose(t, 'a sum that bf16 holds only at its end', sum, [260]);
    await expectClose(t, 'one that f16 would lose', tiny, [1]);
  },

  async 'is refused for a parameter from around the function, and for what is no loss'(t) {
    const w = t.upload(t.list([1, 2]));
    class Model {
      w = w;
    }
    for (const [action, words] of [
      [() => grad(() => sum(w))({ w }), ['f32 [2], from around it', 'stopGradient']],
      [() => grad(async (x) => sum(x))(w), ['Remove its async']],
      [() => grad((x) => sum(x) + sum(x))(w), ['got a string', 'map((a, b) => a + b']],
      [() => grad((x) => [sum(x), x])(w), ['a list of 2', 'second result']],
      [() => grad((it) => sum(it.w))(new Model()), ['of a class']],
    ])
      await t.refuses(() => t.gpu.scope(() => void action()), words);
    await expectClose(
      t,
      'a constant',
      t.keep(() => grad(() => sum(G.stopGradient(w)))(w)),
      [0, 0],
    );
  },

  async 'g.grad takes numbers, vectors, lists and objects'(t) {
    const slopes = kernel({ x: input(vec(f32, 3)), y: output(f32), n: i32 }, ({ x, y, n }, g) => {
      const p = x[0];
      const sphere = (at, radius) => g.magnitude(at) - radius;
      const power = (v) => {
        let product = 1;
        for (let i = 0; i < n; i++) product *= v;
        return product;
      };
      const { a, more } = g.grad((it) => it.a * it.more[0] + it.more[1].y ** 2)({
        a: 3,
        more: [p.x, p],
      });
      const found = [
        ...g.grad(sphere)(p, 1),
        g.grad(power)(p.z),
        g.grad(g.grad(power))(p.z),
        ...[a, more[0], more[1].x, more[1].y],
        g.grad(() => p.x)(p.x),
      ];
      g.unroll(found.length, (i) => {
        y[i] = found[i];
      });
    });
    const y = t.keep(() => t.gpu.zeros(f32, 10));
    const x = t.upload(t.list([1, -2, 2], vec(f32, 3)));
    t.gpu.run(slopes, { x, y, n: 5 }, { threads: 1 });
    await expectClose(t, 'the slopes', y, [1 / 3, -2 / 3, 2 / 3, 80, 160, 1, 3, 0, -4, 0]);
  },

  async 'g.grad works in map, and has a gradient itself'(t) {
    const slope = (v, g) => g.grad((it) => Math.sin(it * it))(v);
    const values = [0.5, -1, 2];
    const x = t.upload(t.list(values));
    await expectClose(
      t,
      'the slope',
      t.keep(() => map(slope, x)),
      values.map((v) => 2 * v * Math.cos(v * v)),
    );
    await expectClose(
      t,
      'the curvature',
      t.keep(() => grad((it) => sum(map(slope, it)))(x)),
      values.map((v) => 2 * Math.cos(v * v) - 4 * v * v * Math.sin(v * v)),
      1e-4,
    );
  },

  async 'g.grad refuses what is no number, and writes'(t) {
    const x = t.upload(t.list([1]));
    const y = t.upload(t.list([0]));
    for (const [words, body] of [
      [
        ['must return one number'],
        ({ x, y }, g) => {
          y[0] = g.grad((v) => g.vec(v, v))(x[0]);
        },
      ],
      [
        ['varies numbers'],
        ({ y }, g) => {
          y[0] = g.grad(() => 1)('text');
        },
      ],
      [
        ["writes to 'y'", 'after the call'],
        ({ x, y }, g) => {
          y[0] += g.grad((v) => {
            y[0] = v;
            return v;
          })(x[0]);
        },
      ],
    ]) {
      const own = kernel({ x: input(f32), y: inout(f32) }, body);
      await t.refuses(() => t.gpu.run(own, { x, y }, { threads: 1 }), words, 'compile');
    }
  },
};
