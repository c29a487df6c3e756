import { addToCell, cellAt, timesPowerOfTwo } from '../blocks/fixed.js';
import { held } from '../blocks/held.js';
import { selected } from '../take/take.js';

function valueAt({ values = null, number = 0, state }, index, g) {
  const value = values === null ? number : values[index];
  // A u64 keeps its bits.
  return state === g.i64 && values !== null && g.typeOf(value) === g.u64
    ? g.bitcast(state, value)
    : state(value);
}

function addToTarget(args, index, sum, g) {
  const { y, state } = args;
  const type = g.typeOf(y[index]);
  if (state !== g.i64) y[index] = held(args, y[index] + sum, g);
  else if (type === g.u64) y[index] += g.bitcast(type, sum);
  else y[index] = type(held(args, g.i64(y[index]) + sum, g));
}

// An f32 is a whole number of 31 bits times a power of 256, and has a bucket for each of those
// powers. Three more count the infinities and NaN. Integers have one bucket.
function termOf(value, g) {
  if (g.typeOf(value) === g.i64) {
    const [low, high] = g.bitcast(g.vec(g.i32, 2), value);
    return { bucket: 0, low, high: high - (low >> 31) };
  }
  const bits = g.bitcast(g.i32, value);
  const [exponent, fraction] = [(bits >> 23) & 255, bits & 0x7fffff];
  const size = exponent === 0 ? fraction << 1 : (fraction | 0x800000) << (exponent & 7);
  const isNumber = exponent < 255;
  return {
    bucket: isNumber ? exponent >> 3 : fraction === 0 ? 32 - (bits >> 31) : 34,
    low: isNumber ? (bits < 0 ? -size : size) : 1,
    high: 0,
  };
}

// A workgroup has `slots` for cells of the table, and each goes to the first cell that asks for it.
// So a cell that many values fall in is nearly always added to in workgroup memory.
export function addToTable(args, g) {
  const { table, count, pitch, slots, loads } = args;
  const [owners, cached] = [g.shared(g.i32, slots), g.shared(g.i32, 2 * slots)];
  const threads = g.groups * g.groupSize;
  for (let first = g.id; first < count; first += loads * threads) {
    g.unroll(loads, (i) => {
      const element = Math.min(first + i * threads, count - 1);
      return { index: selected(args, element, g), value: valueAt(args, element, g) };
    }).forEach(({ index, value }, i) => {
      const { bucket, low, high } = termOf(value, g);
      if (index < 0 || first + i * threads >= count || (low | high) === 0) return;
      const cell = bucket * pitch + index;
      const slot = cell & (slots - 1);
      const owner = g.atomicLoad(owners, slot) || g.atomicCompareExchange(owners, slot, 0, ~cell);
      if (owner === 0 || owner === ~cell) addToCell(cached, slot, low, high, g);
      else addToCell(table, cell, low, high, g);
    });
  }
  g.barrier();
  for (let slot = g.local; slot < slots; slot += g.groupSize)
    if (owners[slot] !== 0)
      addToCell(table, ~owners[slot], cached[2 * slot], cached[2 * slot + 1], g);
}

// Takes the buckets from the highest down, exactly until the sum has 53 bits.
function floatTotal({ table, pitch }, g) {
  const bucketAt = (bucket) => cellAt(table, bucket * pitch + g.id);
  let [sum, exponent, shift] = [g.i64(0), 0, 0];
  for (let first = 31; first >= 0; first -= 8)
    g.unroll(8, (i) => bucketAt(first - i)).forEach((next, i) => {
      if (shift === 0 && sum < 1n << 53n && sum > -(1n << 53n)) {
        sum = (sum << 8n) + next;
        exponent = 8 * (first - i) - 150;
      } else {
        shift = Math.min(shift + 8, 63);
        sum += next >> BigInt(shift);
      }
    });
  const [above, below, nan] = g.unroll(3, (i) => bucketAt(32 + i) !== 0n);
  if (nan || (above && below)) return NaN;
  return above ? Infinity : below ? -Infinity : timesPowerOfTwo(g.f32(sum), exponent, g);
}

export function addFromTable(args, g) {
  const total = args.state === g.i64 ? cellAt(args.table, g.id) : floatTotal(args, g);
  if (args.state === g.i64 || total !== 0) addToTarget(args, g.id, total, g);
}

export function scatterKeys(args, g) {
  const index = selected(args, g.id, g);
  args.keys[g.id] = index < 0 ? args.outside : index;
}

// A thread takes `span` sorted keys, for one line of [outer, length, inner]. With `parts`, it leaves
// there the sums of its first and its last run, which may go on in other chunks.
export function addRuns(args, g) {
  const { keys, inner, span, state, order = null, parts = null } = args;
  const [count, chunks, length] = args.sizes;
  const line = (g.id / inner) | 0;
  const [column, row] = [g.id - line * inner, (line / chunks) | 0];
  const chunk = line - row * chunks;
  let [key, sum, ends] = [keys[chunk * span] | 0, state(0), 0];
  const leave = () => {
    parts[(2 * line + ends) * inner + column] = sum;
    if (row === 0 && column === 0) args.nextKeys[2 * chunk + ends] = key;
    ends++;
    sum = state(0);
  };
  const add = () => {
    if (key < length) addToTarget(args, (row * length + key) * inner + column, sum, g);
    sum = state(0);
  };
  for (let at = chunk * span; at < Math.min(chunk * span + span, count); at++) {
    const next = keys[at] | 0;
    const value = valueAt(
      args,
      (row * count + (order === null ? at : order[at])) * inner + column,
      g,
    );
    if (next !== key) {
      if (parts !== null && ends === 0) leave();
      else add();
    }
    key = next;
    sum += value;
  }
  if (parts === null) add();
  else while (ends < 2) leave();
}
