// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { i32, input, output } from 'gridloom';
import { overSmallInts as over, overFewConstants, range } from '../pointwise.mjs';

export default {
  'if, else if, else': over((a, b) => {
    let r;
    if (a > 4) r = 1;
    else if (b < 0) r = 2;
    else if (a === b) r = 3;
    else r = 4;
    return r;
  }),
  'for with break and continue': over((a, b) => {
    let s = 0;
    for (let i = 0, j = 20; i < a; i++, j -= 2) {
      if (i === b) continue;
      if (j < 8) break;
      s += i * j;
    }
    return s;
  }),
  'a loop that counts down': overFewConstants((a, b) => {
    let s = 0;
    for (let i = a; i >= b; i -= 2) s = 3 * s + i;
    return s;
  }),
  while: overFewConstants((a) => {
    let steps = 0;
    while (a > 1) {
      a = a % 2 ? 3 * a + 1 : a >> 1;
      steps++;
    }
    return steps;
  }),
  'do while with continue': overFewConstants((a, b) => {
    let s = 0;
    do {
      if (a === b) continue;
      s += a + 1;
    } while (--a > 0);
    return s;
  }),
  'a loop with no condition': overFewConstants((a) => {
    for (let i = 0; ; i++) if (i * i > a) return i;
  }),
  'a condition with effects': over((a, b) => {
    let s = 0;
    while (a-- > 0 && (s += 2) < 9 + b);
    return 100 * s + a;
  }),
  'labelled break and continue': over((a, b) => {
    let s = 0;
    outer: for (let i = 0; i < a; i++) {
      for (let j = 0; j < 4; j++) {
        if (j > i) continue outer;
        if (i + j === 7 + b) break outer;
        s += 10 * i + j;
      }
      s += 1000;
    }
    return s;
  }),
  'a labelled block': over((a, b) => {
    let s = 1;
    done: {
      if (a > 4) break done;
      s += 10;
      if (b > 0) break done;
      s += 100;
    }
    return s;
  }),
  'switch with fallthrough and a default in the middle': over((a, b) => {
    let s = 0;
    switch (a) {
      case 0:
        s += 1;
      case 1:
        s += 10;
        break;
      default:
        s += 100;
      case 5:
        if (b < 0) break;
        s += 1000;
    }
    return s;
  }),
  'switch inside a loop': over((a, b) => {
    let s = 0;
    for (let i = 0; i < a; i++) {
      switch (i % 4) {
        case 0:
          continue;
        case b:
          return -s;
        case 1:
          s += 5;
          break;
      }
      s++;
    }
    return s;
  }),
  'return from nested loops': over((a, b) => {
    for (let i = 0; i < 4; i++) for (let j = 0; j < 4; j++) if (i * j === a + b) return 4 * i + j;
    return -1;
  }),
  'variables that swap in a loop': overFewConstants((a, b) => {
    let c = 1;
    for (let i = 0; i < a; i++) [b, c] = [c, b + c];
    return b;
  }),
  'a value from before an assignment': over((a, b) => {
    let s = b;
    let before = 0;
    for (let i = 0; i < a; i++) {
      before = s;
      s = s + (s = i) + s;
    }
    return 100 * before + s;
  }),
  'short circuits skip effects': over((a, b) => {
    let s = 0;
    a > 1 && ((s += 1), (s *= 3));
    b > 0 || (s += 10);
    a > b ? (s += 100) : s--;
    return s;
  }),
  'block scopes and var': overFewConstants(function (a, b) {
    let s = a;
    {
      const s = b + 1;
      var hoisted = s;
    }
    for (var i = 0; i < a; i++) s += i;
    return s + 100 * hoisted + 1000 * i;
  }),
  'for of': {
    signature: { x: input(i32), y: output(i32) },
    args: { x: [3, 1, 4, 1, 5], y: 6 },
    body({ x, y }, g) {
      let s = 0;
      for (const v of x) {
        if (v === g.id) break;
        for (const [weight, bias] of [
          [2, 1],
          [g.id, 0],
        ])
          s += weight * v + bias;
      }
      y[g.id] = s;
    },
  },
  'return from the kernel': {
    signature: { y: output(i32) },
    args: { y: 12 },
    body({ y }, g) {
      if (g.id % 3 === 0) return;
      y[g.id] = 1;
      for (let i = 0; i < 8; i++) {
        if (i === g.id) return;
        y[g.id] += i;
      }
      y[g.id] = -y[g.id];
    },
  },
  'a binary search': {
    signature: { x: input(i32), y: output(i32) },
    args: { x: range(20, (i) => i * i), y: 400 },
    body({ x, y }, g) {
      let [low, high] = [0, x.length];
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (x[middle] < g.id) low = middle + 1;
        else high = middle;
      }
      y[g.id] = low;
    },
  },
};
