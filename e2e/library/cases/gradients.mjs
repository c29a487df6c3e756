// grad and its relatives: what they take and give, rules by hand, recordings, memory and mistakes.
import * as G from 'gridloom';

const { f32, grad, i32, stopGradient, sum, valueAndGrad, withGradient } = G;

const product = (a, b) => G.prod(G.stack([a, b]), { axis: 0 });
const dot = (a, b) => sum(product(a, b));
const listsOf = (t, ...lists) => lists.map((values) => t.upload(t.list(values)));

/** The same lists and objects, with the values of each array. */
async function valuesOf(tree) {
  // A device's quotients may be a step off.
  const rounded = (value) => (typeof value === 'number' ? Number(value.toPrecision(5)) : value);
  if (tree.read) return Array.from(await tree.read(), rounded);
  const entries = await Promise.all(
    Object.entries(tree).map(async ([key, item]) => [key, await valuesOf(item)]),
  );
  return Array.isArray(tree) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Compares what `make` gives, and disposes of that. */
async function expect(t, what, make, expected) {
  const [values] = t.gpu.scope(() => [valuesOf(make())]);
  t.equal(what, await values, expected);
}

export const cases = {
  async 'have the form of the parameters'(t) {
    const [a, b, empty] = listsOf(t, [1, 2], [3, 4], []);
    const loss = ({ a, more: [b, { again }] }, scale) => dot(product(a, b), product(again, scale));
    const params = { a, more: [b, { again: a, unused: b, empty }] };
    await expect(t, 'a tree', () => valueAndGrad(loss)(params, a), [
      [35],
      { a: [3, 16], more: [[1, 8], { again: [3, 16], unused: [0, 0], empty: [] }] },
    ]);
    await expect(t, 'the parameter itself', () => valueAndGrad((x) => x.slice(1))(b), [
      [4],
      [0, 1],
    ]);
    await expect(t, 'a constant', () => valueAndGrad(() => b.slice(1))(a), [[4], [0, 0]]);
    await expect(t, 'an upload', () => grad((x) => dot(x, t.gpu.array([5, 6])))(a), [5, 6]);
    await expect(
      t,
      'an empty part',
      () => grad((x) => sum(G.concat([x, G.sort(x.slice(2))])))(a),
      [1, 1],
    );
  },

  async 'have memory of their own'(t) {
    const [a, b, c] = listsOf(t, [1, 2], [3, 4], [5, 6]);
    const added = withGradient(
      (x, y) => sum(G.stack([x, y]), { axis: 0 }),
      (gradient) => [gradient, gradient],
    );
    const shared = ([x, y]) => dot(G.roll(G.scatterAdd(x, G.arange(t.gpu, 2), y), 1), c);
    const ruled = ([x, y]) => dot(G.roll(added(x, y), 1), c);
    const outside = withGradient(dot, () => [c, c]);
    for (const [loss, expected] of [
      [shared, [6, 5]],
      [ruled, [6, 5]],
      [(all) => outside(...all), [5, 6]],
    ]) {
      const others = () => {
        const [first, second] = grad(loss)([a, b]);
        first.write(a);
        return [second, c];
      };
      await expect(t, 'the others, once one is written', others, [expected, [5, 6]]);
    }
  },

  async 'follow the fields of structs'(t) {
    const type = G.struct({ id: i32, mass: f32, place: G.vec(f32, 2) });
    const bodies = [1, 0].map((id) => ({ id, mass: 2 + id, place: [4 + id, 6 + id] }));
    const x = t.keep(() => t.gpu.array(bodies, { type }));
    const loss = (own) => {
      own.field('mass').write(G.take(own.field('mass'), own.field('id')));
      return dot(
        own.field('mass'),
        own.field('place').reshape([2, 1]).view(f32).transpose().slice(1).reshape(2),
      );
    };
    await expect(t, 'the gradient', () => grad(loss)(x), [
      { id: 0, mass: 6, place: [0, 2] },
      { id: 0, mass: 7, place: [0, 3] },
    ]);
    // Only one field of this array ever varies.
    const byId = (masses) => {
      x.field('mass').write(masses);
      return sum(G.take(x.field('mass'), x.field('id').slice(0, 1)));
    };
    await expect(t, 'that of one field', () => grad(byId)(...listsOf(t, [1, 2])), [0, 1]);
  },

  async 'leave the parameters as they are, and write to other arrays once'(t) {
    const [x, total] = listsOf(t, [1, 2], [10, 20]);
    const loss = (own) => {
      G.cumsum(own, { out: own });
      sum(G.stack([total, own]), { axis: 0, out: total });
      return dot(total, total);
    };
    await expect(t, 'all three', () => [grad(loss)(x), x, total], [
      [68, 46],
      [1, 2],
      [11, 23],
    ]);
  },

  async 'stop, or follow a rule by hand'(t) {
    const [a, b] = listsOf(t, [1, 2], [3, 4]);
    await expect(t, 'stopGradient', () => grad((x) => dot(x, stopGradient(x)))(a), [1, 2]);
    const swapped = withGradient(
      (x, _, y) => product(x, y),
      (gradient, x, shift, _, result) => [product(gradient, result), null, G.roll(x, shift)],
    );
    await expect(t, 'outside grad', () => swapped(a, 1, b), [3, 8]);
    const loss = ([x, y]) => dot(swapped(x, 1, y), b);
    await expect(t, 'in grad', () => grad(loss)([a, b]), [
      [9, 32],
      [2, 1],
    ]);
    const [recording] = t.keep(() => [t.gpu.record(() => swapped(a, 1, b))]);
    recording.replay();
    await expect(t, 'in a recording', () => recording.result, [3, 8]);

    const closing = (x) =>
      sum(
        withGradient(
          (y) => product(x, y),
          () => [null],
        )(b),
      );
    await expect(t, 'what its function closes over', () => grad(closing)(a), [3, 4]);
    const largest = withGradient(
      (x) => G.reduce(x, (p, q) => Math.max(p, q), 0),
      (_, x) => x,
    );
    await expect(t, 'a call with no derivative', () => grad(largest)(b), [3, 4]);
  },

  async 'are recorded, and go through recordings'(t) {
    const [a, b, c] = listsOf(t, [1, 2], [3, 4], [5, 6]);
    const record = (...args) => t.keep(() => [t.gpu.record(...args)])[0];
    const scaled = ({ w, x, k }) =>
      grad((own) => dot(product(own, own), product(x, G.full(t.gpu, 2, k))))(w);
    const inner = record(scaled, { w: a, x: b, k: 1 });
    inner.replay({ w: c, k: 0.5 });
    await expect(t, 'a replay', () => inner.result, [15, 24]);
    inner.replay({ w: inner.result, x: a });
    await expect(t, 'one of its own result', () => inner.result, [30, 96]);
    const outer = record(({ y }) => inner.replay({ w: y, x: y }) ?? sum(inner.result), { y: a });
    outer.replay({ y: b });
    await expect(t, 'one in another', () => outer.result, [50]);

    const doubled = grad((x) => dot(x, x));
    const inTurn = record(() => doubled(doubled(a)));
    inTurn.replay();
    await expect(t, 'one of another', () => inTurn.result, [4, 8]);

    const square = record(({ x }) => product(x, x), { x: a });
    const twice = (x) => {
      square.replay({ x });
      square.replay({ x: square.result });
      return sum(square.result);
    };
    await expect(t, 'replays in grad', () => grad(twice)(a), [4, 32]);
  },

  async 'refuse a replay whose inputs share what the function writes'(t) {
    const [w, a, b, c] = listsOf(t, [1, 2], [3, 4], [5, 6], [7, 8]);
    const step = ({ x, y }) => grad((own) => y.write(own) ?? dot(product(own, c), x))(w);
    const [inner] = t.keep(() => [t.gpu.record(step, { x: a, y: b })]);
    const [outer] = t.keep(() => [t.gpu.record((own) => inner.replay(own), { x: a, y: b })]);
    for (const recording of [inner, outer]) {
      for (const inputs of [{ y: a }, { y: c }])
        await t.refuses(() => recording.replay(inputs), ['shares its memory', 'contiguous()']);
      recording.replay({ x: c });
      await expect(t, 'inputs that are only read', () => inner.result, [49, 64]);
    }
  },

  async 'train in flat memory'(t) {
    const { gpu } = t;
    const rows = t.upload(t.list([0, 1, 2, 3, 1], i32));
    const loss = ({ table }) => G.variance(G.take(table, rows, { axis: 0 }));
    for (const isRecorded of [false, true]) {
      const params = { table: t.upload(t.random([4, 8])) };
      const [optimiser] = t.keep(() => [G.adamw(params, { rate: 0.03 })]);
      const step = () => {
        const [value, grads] = valueAndGrad(loss)(params);
        optimiser.step(grads);
        return value;
      };
      const [recording] = t.keep(() => (isRecorded ? [gpu.record(step)] : []));
      const after = async (steps) => {
        for (let i = 0; i < steps; i++)
          isRecorded ? recording.replay() : gpu.scope(() => void step());
        const { liveBytes, pooledBytes } = gpu.memory();
        const [value] = await gpu.scope(() => [loss(params).read()])[0];
        return { value, bytes: liveBytes + pooledBytes };
      };
      // The first read adds its buffers to the pool.
      await after(0);
      const [early, late] = [await after(5), await after(100)];
      t.assert(
        late.value < early.value / 100,
        `the loss goes from ${early.value} to ${late.value}`,
      );
      t.assert(late.bytes <= early.bytes, `memory grows from ${early.bytes} to ${late.bytes}`);
    }
  },

  async 'refuse mistakes, and then work again'(t) {
    const [x] = listsOf(t, [1, 2]);
    const wholes = t.upload(t.list([1, 2], i32));
    const mixed = t.keep(() => t.gpu.zeros(G.struct({ a: f32, b: G.f16 }), 2));
    const cycle = [x];
    cycle.push(cycle);
    const ruled = (backward) => () => grad(withGradient(sum, backward))(x);
    const larger = (a, b) => Math.max(a, b);
    for (const [action, ...words] of [
      [() => grad(3), 'needs a function'],
      [() => grad(sum)({}), 'no arrays'],
      [() => grad(sum)({ layers: [x, 3] }), 'params.layers[1]'],
      [() => grad(sum)(wholes), 'i32', 'later argument'],
      [() => grad((own) => own)(x), 'one float', 'f32 [2]'],
      [() => grad(G.argmax)(x), 'one float', 'i32'],
      [() => grad(() => 3)(x), 'one float'],
      [() => grad((own) => sum(grad(sum)(own)))(x), 'cannot take a gradient itself'],
      [() => grad((own) => G.reduce(own, larger, 0))(x), 'reduce of f32 [2]', 'withGradient'],
      [() => grad((own) => sum(G.scan(own, larger, 0)))(x), 'scan', 'no derivative'],
      [() => grad((own) => sum(G.unique(own, { count: G.argmax(x) })))(x), 'no derivative'],
      [() => grad((own) => sum(own.view(G.f16)))(x), 'viewed as f16', 'stopGradient'],
      [() => grad((own) => sum(own.field('a')))(mixed), 'all f32 or all f64'],
      [ruled((gradient) => gradient), 'must give f32 [2] or null', 'gave f32 []'],
      [ruled(() => [x, x]), 'argument 2', 'not an array'],
      [ruled(() => undefined), 'must give f32 [2] or null'],
    ])
      await t.refuses(() => t.gpu.scope(action), words);
    await t.refuses(() => grad(sum)(cycle), ['contain themselves'], 'limit');
    await expect(t, 'a gradient afterwards', () => grad(sum)(x), [1, 1]);
  },
};
