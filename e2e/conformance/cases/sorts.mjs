// Nested loops over a small g.array, which are unrolled where they end soon enough.
import { i32, input, output } from 'gridloom';
import { seeded } from '../../bench/random.mjs';
import { range } from '../pointwise.mjs';

const THREADS = 40;
const random = seeded(5);

/** Each thread fills a `g.array` of `length`, gives it to `change`, and stores it. */
const changing = (change, length = 7) => ({
  signature: { x: input(i32), y: output(i32), length, change },
  args: {
    x: range(THREADS * length, () => Math.floor(12 * random()) - 2),
    y: THREADS * length,
  },
  size: { threads: THREADS },
  body: ({ x, y, length, change }, g) => {
    const v = g.array(g.i32, length);
    for (let k = 0; k < length; k++) v[k] = x[g.id * length + k];
    if (change(v, length, g.id % 9) === false) return;
    for (let k = 0; k < length; k++) y[g.id * length + k] = v[k];
  },
});

function insertionSort(v, length) {
  for (let i = 1; i < length; i++) {
    const value = v[i];
    let j = i - 1;
    for (; j >= 0 && v[j] > value; j--) v[j + 1] = v[j];
    v[j + 1] = value;
  }
  return true;
}

export default {
  'by insertion': [changing(insertionSort), changing(insertionSort, 25)],
  'by selection': changing((v, length) => {
    for (let i = 0; i < length; i++) {
      let least = i;
      for (let j = i + 1; j < length; j++) if (v[j] < v[least]) least = j;
      [v[i], v[least]] = [v[least], v[i]];
    }
    return true;
  }),
  'with jumps, and indices out of range': changing((v, length, some) => {
    outer: for (let i = 0; i <= length; i++)
      for (let j = i - 2; j <= i + 1; j++) {
        if (v[j] === 3) continue outer;
        if (v[j] === some && i === 2) break outer;
        if (v[j] === 9 && some === 1) return false;
        v[j] += v[v[i]] + 1;
      }
    return true;
  }),
  'inside a loop that is not unrolled': changing((v, length, some) => {
    let isOdd = false;
    for (let round = 0; round < some; round++) {
      for (let i = 0; i < length; i++)
        for (let j = i + 1; j < length; j++) v[j] = (v[j] + (isOdd ? v[i] : 1)) % 50;
      isOdd = !isOdd;
    }
    return true;
  }),
  'whose count is not known': changing((v, _, some) => {
    for (let i = 0; i < some; i++) for (let j = i + 1; j < some; j++) v[j] -= v[i];
    return true;
  }),
};
