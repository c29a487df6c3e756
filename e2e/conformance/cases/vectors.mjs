import { f32, i32, inout, input, output, u32, vec } from 'gridloom';
import { range } from '../pointwise.mjs';

/** Five vectors in, five out. */
function mapping(lane, lanes, body, rest) {
  const x = range(5 * lanes, (i) => (lane === u32 ? 3 * i : 3 * i - 11));
  const type = vec(lane, lanes);
  return { signature: { x: input(type), y: output(type) }, args: { x, y: 5 }, body, ...rest };
}

const everyType = (body, rest) =>
  [f32, i32, u32].flatMap((lane) => [2, 3, 4].map((lanes) => mapping(lane, lanes, body, rest)));

export default {
  'methods, at every type and size': everyType(({ x, y }, g) => {
    const v = x[g.id];
    y[g.id] = v
      .mul(v)
      .add(3)
      .min(x[4 - g.id].mul(9))
      .max(2)
      .rem(7)
      .sub(v.neg());
  }),
  'out of range, at every type and size': everyType(
    ({ x, y }, g) => {
      y[2 * g.id - 2] = x[3 * g.id - 4];
    },
    { size: { threads: 5 } },
  ),
  operators: mapping(
    f32,
    4,
    ({ x, y }, g) => {
      y[g.id] = -x[g.id] * 2 + x[0] / 4 - Math.abs(x[g.id]);
    },
    {
      reference({ x, y }, g) {
        y[g.id] = x[g.id].neg().mul(2).add(x[0].div(4)).sub(x[g.id].abs());
      },
    },
  ),
  'bit operators and integer division': mapping(
    i32,
    3,
    ({ x, y }, g) => {
      y[g.id] = ((x[g.id] << 2) ^ ~x[0]) + ((x[g.id] / x[1]) | 0);
    },
    {
      reference({ x, y }, g) {
        y[g.id] = x[g.id].map((v, i) => ((v << 2) ^ ~x[0][i]) + ((v / x[1][i]) | 0));
      },
    },
  ),
  'Math on each lane': mapping(
    f32,
    3,
    ({ x, y }, g) => {
      y[g.id] = Math.round(x[g.id] / 2) + Math.atan(x[g.id]);
    },
    {
      ulps: 8,
      reference({ x, y }, g) {
        y[g.id] = x[g.id].map((v) => Math.round(v / 2) + Math.atan(v));
      },
    },
  ),
  'building and taking apart': mapping(f32, 4, ({ x, y }, g) => {
    const v = x[g.id];
    const [first, second] = v;
    y[g.id] = g.vec(g.vec(v.w, first + second), v[g.id % v.length], g.dot(v, x[0]));
  }),
  conversions: mapping(i32, 2, ({ x, y }, g) => {
    y[g.id] = g.i32(g.f32(x[g.id]).mul(0.75)).add(g.vec(g.i32, 2)(5));
  }),
  'a vector carried round a loop': mapping(f32, 3, ({ x, y }, g) => {
    let total = g.vec(0, 0, 0);
    for (let i = 0; i <= g.id; i++) total = i % 2 ? total.add(x[i]) : total.sub(x[i]);
    y[g.id] = total;
  }),
  'a private array of vec3': mapping(f32, 3, ({ x, y }, g) => {
    const kept = g.array(g.vec(g.f32, 3), 3);
    for (let i = 0; i < 4; i++) kept[i] = x[i];
    y[g.id] = kept[g.id];
  }),
  'vectors passed at launch, between scalars': {
    signature: { a: f32, by: vec(f32, 3), n: i32, at: vec(i32, 2), y: inout(vec(f32, 3)) },
    args: { a: 0.5, by: [1, 2, 3], n: -4, at: [5, -6], y: range(12) },
    body({ a, by, n, at, y }, g) {
      y[g.id] = y[g.id].mul(by).add(g.vec(a, n, at.x * at.y + y.length));
    },
  },
};
