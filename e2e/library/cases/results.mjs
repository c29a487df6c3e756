// A result holds its values: its type is wide enough, or its read rejects and names one that is.
import {
  bf16,
  bool,
  cumsum,
  f16,
  f32,
  i8,
  i16,
  i32,
  i64,
  map,
  mean,
  sum,
  u8,
  u16,
  u32,
  u64,
  vec,
} from 'gridloom';
import { EXPECTED } from '../expected.mjs';
import { FUNCTIONS } from '../trial.mjs';
import { AFFINE } from './shared.mjs';

const add = (a, b) => a + b;
const larger = (a, b) => Math.max(a, b);
const TOP = 2 ** 31 - 1;

const filled = (t, shape, value, type) => t.from(shape, () => value, type);
/** `n` of `rest`, but for the values of `some` at their places. */
const sparse = (t, n, some, type = i32, rest = 0) => t.from(n, (i) => some[i] ?? rest, type);

/** The call rejects its read, and following the cure works. */
async function checkCured(t, type, name, ...args) {
  const options = args.at(-1).constructor === Object ? args.pop() : {};
  await t.overflows(type, name, ...args, options);
  await t.check(name, ...args, { ...options, type });
}

export const cases = {
  async 'an identity that a small type cannot hold widens the result'(t) {
    const bytes = t.list([0, 100, 200, 255], u8);
    await t.as({ type: i32 }).check('scan', bytes, larger, -1, { exclusive: true });
    await t.as({ type: i32 }).check('reduce', bytes, larger, 300);
    await t.as({ type: f32 }).check('reduce', t.list([1], f16), larger, 1e6);
    const options = { exclusive: true, type: u8 };
    const x = t.upload(t.list([1, 2], i8));
    await t.refuses(() => FUNCTIONS.scan(x, larger, 300, options), ['identity']);
  },

  async 'a total that is too large for f16 rejects'(t) {
    for (const name of ['sum', 'prod', 'cumsum'])
      await t.overflows(f32, name, filled(t, 2, 60000, f16), { type: f16 });
  },

  async 'a large number that is an operand is exact'(t) {
    const since = (seconds, now) => now + 5 - seconds * 1000;
    await t.as({ type: i32 }).check('map', since, t.list([1700000000], i32), 1700000000123);
    const between = (v, now, start) => v * (now - start);
    await t.check('map', between, t.list([2]), 1700000000123.5, 1700000000000);
  },

  async 'map keeps a small type only where every result fits it'(t) {
    const bytes = t.from(256, (i) => i, u8);
    const halves = t.list([60_000, -60_000, 2 ** -20, 0.3], f16);
    for (const [type, f, ...operands] of t.upTo(
      [
        [u8, (p) => 255 - p, bytes],
        [u8, (p, q) => (p + q) >> 1, bytes, t.random(256, u8)],
        [u8, (p) => Math.min(2 * p, 255), bytes],
        [i32, (p) => p + 1, bytes],
        [i32, (p, gain) => p * gain, bytes, 2],
        [i32, (p, q) => (p - q) ** 2, bytes, t.random(256, u8)],
        [i32, (p) => Math.abs(p), t.list([-128, 127], i8)],
        [f16, (v) => Math.max(v, 0), halves],
        [f32, (v) => v * v, halves],
      ],
      [
        [u8, (p) => (p > 127 ? 255 : 0), bytes],
        [i32, (p) => (p > 127 ? 256 : 0), bytes],
        [i32, (p) => -p, bytes],
        [f32, (p, gain) => p * gain, bytes, 2.5],
        [i16, (p) => p >> 1, t.list([-32_768, 32_767], i16)],
        [i32, (p) => -p, t.list([-32_768, 32_767], i16)],
        [u16, (p) => p % 1000, t.list([65_535, 999], u16)],
        [f16, (v) => -Math.abs(v), halves],
        [f32, (v) => Math.max(v, 70_000), halves],
        [f32, (v) => v + 1, t.list([256, 0.5], bf16)],
      ],
    ))
      await t.as({ type, tolerance: 2 ** -23 }).check('map', f, ...operands);
  },

  async 'map stores as a typed array does, if it is given a type'(t) {
    const bytes = t.from(256, (i) => i, u8);
    await t.check('map', add, bytes, bytes, { type: u8 });
    await t.check('map', (v) => v * v, t.list([50_000, -70_000], i32), { type: i32 });
    const out = t.upload(bytes);
    map(add, out, 100, { out });
    await t.compare('in place', out, EXPECTED.map.call({}, add, bytes, 100, { type: u8 }));
  },

  async 'an integer of map that does not fit rejects the read'(t) {
    const square = (v) => v * v;
    await t.check('map', square, t.list([46_340, -46_340], i32));
    await checkCured(t, i64, 'map', square, sparse(t, 5003, { 5002: 46_341 }));
    await checkCured(t, i64, 'map', (v) => v - 1, t.list([0, -TOP - 1], i32));
    await checkCured(t, i64, 'map', add, t.list([2 ** 32 - 1], u32), 1);
    await checkCured(t, i64, 'map', (v) => v * 65_536, t.list([1, 65_535], u16));
    await checkCured(t, f32, 'map', (v) => Math.floor(1 / v), t.list([1, 0], i32));
    const pair = (v, g) => g.vec(v, v + 1);
    await t.overflows(i64, 'map', pair, t.list([0, TOP], i32));
  },

  async 'a number that comes of 64-bit integers does not wrap'(t) {
    await t.as({ type: i64 }).check('map', (v) => Number(v) - 5, t.list([1n, 2n ** 40n], u64));
    await t.overflows(f32, 'map', (v) => Number(v) * 1e9, t.list([1_700_000_000_000n], i64));
    await t.overflows(f32, 'map', (v) => Number(v), t.list([2n ** 64n - 1n], u64));
  },

  async 'an integer that does not fit rejects where a thread takes several elements'(t) {
    if (!t.gpu.device) return t.skip('the CPU has a thread for each');
    const n = 2 ** 20 + 3;
    const next = (v) => v + 1;
    await t.check(
      'map',
      next,
      t.from(n, (i) => i, i32),
    );
    await t.overflows(i64, 'map', next, sparse(t, n, { [n - 1]: TOP }));
  },

  async 'a hash asks for its low bits, and gets them'(t) {
    const x = t.random(99, u32);
    await t.as({ type: i32 }).check('map', (v) => Math.imul(v, 2654435761), x);
    await t.as({ type: i32 }).check('map', (v) => v ^ (v >>> 15), x);
    await t.check('map', (v) => (v ^ (v << 13)) >>> 0, x);
    await t.check('reduce', x, (a, b) => (a ^ b) >>> 0, 0);
    await t.check('scan', t.random(5003, i32), (a, b) => (a + b) | 0, 0);
  },

  async 'numbers that are operands are exact'(t) {
    const exact = t.as({ tolerance: 0 });
    for (const seed of [123_456_789, -123_456_789, 2 ** 32 - 1, 2 ** 40 + 3]) {
      await exact.check('map', (v, seed) => (seed & 255) + v, t.list([0, 0.5]), seed);
      await t.check('map', (v, seed) => (seed + v) & 0xffffff, t.list([0, 7], i32), seed);
    }
    const epilogue = (value, seed) => value + (seed % 1000);
    const one = filled(t, [1, 1], 1);
    await exact.check('matmul', one, one, { epilogue, inputs: [123_456_789] });
  },

  async 'a sum rejects its read only if the total does not fit'(t) {
    for (const n of t.upTo([3, 70_001], [300, 4099])) {
      const last = n - 1;
      await t.check('sum', sparse(t, n, { 0: TOP, 1: TOP, [last]: -TOP }));
      await t.check('sum', sparse(t, n, { 0: -TOP, [last]: -1 }));
      await checkCured(t, i64, 'sum', sparse(t, n, { 0: TOP, [last]: 1 }));
      await checkCured(t, i64, 'sum', sparse(t, n, { 0: -TOP, [last]: -2 }));
    }
    await t.check('sum', t.list([2 ** 32 - 2, 1], u32));
    await checkCured(t, i64, 'sum', t.list([2 ** 32 - 1, 1], u32));
    await checkCured(t, i64, 'sum', filled(t, 65_538, 65_535, u16));
    await checkCured(t, i64, 'sum', sparse(t, [300, 7], { 6: TOP, 2099: 1 }), { axis: 0 });
    const pairs = t.list([1, TOP, 2, 1], vec(i32, 2));
    await t.overflows(i64, 'sum', pairs);
    await t.check('sum', pairs, { type: vec(i64, 2) });
  },

  async 'totals of vectors of integers'(t) {
    for (const name of ['sum', 'prod', 'cumsum']) {
      await t.check(name, t.list([1, 1e9, -3, 2], vec(i32, 2)));
      await t.check(name, t.list([1, 2 ** 31, 1, 3, 1, 5], vec(u32, 3)));
      await t.check(name, t.list([1, TOP, 3, TOP], vec(i32, 2)), { type: vec(f32, 2) });
      await t.check(name, t.list([1n, 2n ** 62n, 3n, 2n ** 62n], vec(i64, 2)), {
        type: vec(f32, 2),
      });
    }
  },

  async 'so does a product'(t) {
    await t.check('prod', t.list([-65_536, 32_768], i32));
    await checkCured(t, i64, 'prod', t.list([65_536, 32_768], i32));
    // This one is 0 in 64 bits.
    await t.overflows(i64, 'prod', filled(t, 5003, 2, u8));
    await t.check('prod', sparse(t, 5003, { 4000: 0 }, u8, 2));
    await t.check('prod', filled(t, 100, 2, u8), { type: f32 });
  },

  async 'cumsum rejects its read if any of its sums does not fit'(t) {
    for (const n of t.upTo([4, 70_001], [300, 4099])) {
      const [middle, last] = [n >> 1, n - 1];
      // The last two terms alone would overflow.
      await t.check('cumsum', sparse(t, n, { 0: -TOP, [middle]: TOP, [last]: TOP }));
      await checkCured(t, i64, 'cumsum', sparse(t, n, { 0: TOP, [middle]: 1, [last]: -1 }));
      const late = sparse(t, n, { 0: TOP, [last]: 1 });
      await t.overflows(i64, 'cumsum', late);
      await t.check('cumsum', late, { exclusive: true });
      await t.overflows(i64, 'cumsum', sparse(t, n, { 0: -TOP, [last - 1]: -2 }), {
        exclusive: true,
      });
    }
    await t.check('cumsum', t.list([2 ** 32 - 2, 1], u32));
    await checkCured(t, i64, 'cumsum', t.list([2 ** 32 - 1, 1], u32));
    await checkCured(t, i64, 'cumsum', sparse(t, [300, 7], { 6: TOP, 2099: 1 }), { axis: 0 });
  },

  async 'reduce and scan widen small types, unless the function keeps to them'(t) {
    const bytes = t.random(5003, u8);
    for (const name of ['reduce', 'scan']) {
      await t.as({ type: i32 }).check(name, bytes, add, 0);
      await t.check(name, bytes, larger, 0);
      await t.as({ type: f32 }).check(name, filled(t, 300, 1000, f16), add, 0);
      if (t.level) await t.check(name, t.random(300, f16), larger, -Infinity);
    }
  },

  async 'reduce and scan reject the read of what does not fit'(t) {
    for (const name of ['reduce', 'scan'])
      for (const n of t.upTo([3, 20_011], [300, 4099])) {
        // Threads past the end see the last element again.
        await t.check(name, sparse(t, n, { [n - 1]: TOP }), add, 0);
        const x = sparse(t, n, { 0: TOP, [n - 1]: 1 });
        await t.overflows(i64, name, x, add, 0);
        await t.check(name, x, add, 0n, { type: i64 });
      }
    await t.overflows(i64, 'reduce', t.list([200, 100], u8), add, 0, { type: u8 });
  },

  async 'totals have the type that is asked for'(t) {
    for (const name of ['sum', 'cumsum']) {
      await t.check(name, t.random(5003, i32), { type: f32 });
      await t.check(name, t.random(5003, u32), { type: u64 });
      await t.check(name, t.list([200, 55], u8), { type: u8 });
      await t.overflows(i64, name, t.list([200, 56], u8), { type: u8 });
      await t.overflows(i64, name, t.list([1, -2], i32), { type: u32 });
      if (!t.level) continue;
      await t.check(name, t.random(300, bool), { type: u16 });
      await t.check(name, filled(t, 300, 2n ** 62n, i64), { type: f32 });
      await t.overflows(i64, name, t.list([2n ** 31n], i64), { type: i32 });
    }
  },

  async 'totals of 16-bit floats are f32, unless type or out asks'(t) {
    for (const type of t.upTo([f16], [bf16]))
      for (const name of ['sum', 'prod', 'cumsum']) {
        await t.check(name, t.list([40_960, 40_960, 3], type));
        const x = t.list([1.5, 2, 100], type);
        await t.check(name, x, { type });
        const answer = EXPECTED[name](x, { type });
        const out = t.keep(() => t.gpu.zeros(type, answer.shape));
        await t.compare(`${name} with out`, FUNCTIONS[name](t.upload(x), { out }), answer);
      }
  },

  async 'the mean of integers rounds only at the end'(t) {
    const exact = t.as({ tolerance: 0 });
    const cancelling = t.from(4096, (i) => (i & 1 ? 2 - TOP : TOP), i32);
    await exact.check('mean', cancelling);
    await exact.check('mean', t.list([TOP, TOP, -TOP, 4 - TOP], i32));
    await t.check('mean', filled(t, 5003, 2 ** 32 - 1, u32));
    // Their sums would wrap.
    await t.check('mean', filled(t, 5003, -(2n ** 62n), i64));
    await t.check('mean', filled(t, 5003, 2n ** 63n, u64));
  },

  async 'a product that is too large for f16 rejects the read'(t) {
    // The second is split along k.
    for (const [m, k, n] of t.upTo(
      [
        [33, 16, 35],
        [1, 8192, 3],
      ],
      [[128, 64, 128]],
    )) {
      const a = filled(t, [m, k], 1, f16);
      const weights = (total) => t.from([k, n], (i) => (i % n === n - 1 ? total / k : 1), f16);
      await t.check('matmul', a, weights(65_504));
      await checkCured(t, f32, 'matmul', a, weights(-65_536));
      await t.check('matmul', a, weights(65_536), { epilogue: (value) => value / 2 });
      await checkCured(t, f32, 'matmul', a, weights(40_000), { epilogue: (value) => value * 2 });
    }
    await t.check('matmul', t.list([Infinity, 1], f16), t.list([1, 1], f16));
    const [x, w] = [
      [1, 2, 5, 5],
      [3, 2, 3, 3],
    ].map((shape) => filled(t, shape, 64, f16));
    await checkCured(t, f32, 'conv2d', x, w);
  },

  async 'a product has the type of all that goes into it, or that which is asked for'(t) {
    const [a, b] = [
      [5, 8],
      [8, 7],
    ].map((shape) => t.random(shape, f16));
    await t.check('matmul', a, b, { epilogue: add, inputs: [filled(t, 7, 70_000)] });
    const masked = (value, isKept) => (isKept ? value : 0);
    await t.check('matmul', a, b, { epilogue: masked, inputs: [t.random(7, bool)] });
    await t.check('matmul', t.random([5, 8]), t.random([8, 7]), { type: f16 });
    const [x, w] = [
      [1, 2, 5, 5],
      [3, 2, 3, 3],
    ].map((shape) => t.random(shape, f16));
    await t.check('conv2d', x, w, { bias: filled(t, 3, 70_000) });
    await t.check('conv2d', x, w, { type: bf16 });
  },

  async 'only what rests on an overflow rejects'(t) {
    const [fitting, large] = [1, TOP].map((value) => t.upload(t.list([value, value], i32)));
    const [before, spoilt, after] = t.keep(() => [fitting, large, fitting].map((x) => cumsum(x)));
    const [derived, rewritten] = t.keep(() => [mean(spoilt), cumsum(large)]);
    rewritten.write([5, 6]);
    const reads = [before, spoilt, after, derived, rewritten, large].map((array) =>
      array.read().then(String, (error) => error.code),
    );
    const expected = ['1,2', 'overflow', '1,2', 'overflow', '5,6', [TOP, TOP]];
    t.equal('the reads', await Promise.all(reads), expected.map(String));
    await t.refuses(() => spoilt.read(), ['cumsum'], 'overflow');
    await t.refuses(() => t.gpu.sync(), ['cumsum'], 'overflow');
    t.equal(
      'a new result in the same array',
      `${await cumsum(fitting, { out: spoilt }).read()}`,
      '1,2',
    );
  },

  async 'each of very many calls has its own outcome'(t) {
    const [fitting, large] = [1, TOP].map((value) => t.upload(t.list([value, value], i32)));
    const isLarge = Array.from({ length: 700 }, () => t.next() < 0.1);
    const totals = t.keep(() => isLarge.map((is) => sum(is ? large : fitting)));
    const reads = totals.map((total) => total.read().then(String, (error) => error.code));
    t.equal(
      'the reads',
      await Promise.all(reads),
      isLarge.map((is) => (is ? 'overflow' : '2')),
    );
    await t.refuses(() => t.gpu.sync(), ['sum'], 'overflow');
  },

  async 'each replay has its own outcome'(t) {
    // Scratch arrays carry the longer one's total.
    for (const n of [2, 70_001]) {
      const x = t.upload(filled(t, n, 0, i32));
      const step = t.gpu.record(() => FUNCTIONS.max(cumsum(x)));
      const reads = [1, TOP, 3].map((value) => {
        x.write([value, value]);
        step.replay();
        return step.result.read().then(String, (error) => error.code);
      });
      t.equal('the reads', await Promise.all(reads), ['2', 'overflow', '6']);
      await t.refuses(() => t.gpu.sync(), ['cumsum'], 'overflow');
      for (const each of [step, step.result]) each.dispose();
    }
  },

  async 'an overflow stays with an array that is updated in place'(t) {
    for (const n of [2, 20_011]) {
      const x = t.keep(() => cumsum(t.upload(filled(t, n, TOP, i32))));
      cumsum(x, { out: x });
      FUNCTIONS.sort(x, { out: x });
      map((v) => v & 1, x, { out: x });
      await t.refuses(() => x.read(), ['cumsum'], 'overflow');
      await t.refuses(() => t.gpu.sync(), ['cumsum'], 'overflow');
    }
  },

  async mistakes(t) {
    const { matmul, max, reduce, scan } = FUNCTIONS;
    const x = t.upload(t.random([2, 2]));
    for (const type of [i32, bool, vec(f32, 2), 'f32']) {
      for (const name of ['sum', 'prod', 'cumsum'])
        await t.refuses(() => FUNCTIONS[name](x, { type }), [name, 'type']);
      await t.refuses(() => matmul(x, x, { type }), ['matmul', 'type']);
    }
    await t.refuses(() => reduce(x, add, 0, { type: i32 }), ['reduce', 'type']);
    await t.refuses(() => max(x, { type: f32 }), ['max', 'type']);
    await t.refuses(() => cumsum(x, { axis: 0, type: f16, out: x }), ['cumsum', 'f16', 'out']);
    const [words, longs] = [u32, u64].map((type) => t.upload(t.random(2, type)));
    for (const total of [sum, cumsum]) {
      await t.refuses(() => total(t.upload(t.random(2, i8)), { type: u64 }), ['u64', 'map()']);
      await t.refuses(() => total(longs, { type: i64 }), ['u64', 'map()']);
    }
    for (const fold of [reduce, scan])
      await t.refuses(() => fold(words, add, 0, { type: i32 }), ['type', 'wider']);
    const { random, compose, identity } = AFFINE.structs;
    const maps = t.upload(random(t, 3));
    await t.refuses(() => scan(maps, compose, identity, { type: i32 }), ['scan']);
  },
};
