// Values that are null or undefined on some paths.
// biome-ignore-all lint: These kernels do on purpose what a linter warns of.
import { i32, output } from 'gridloom';
import { atRunTime, checking, throwing } from '../checks.mjs';

export default {
  'a number or nothing': checking([
    (a, b) => {
      const v = a > 1 ? b : null;
      return [v ?? 7, v === null, v === undefined, v == null, v != undefined, !v, v || 8, v === 0];
    },
    (a, b) => {
      let v;
      if (a & 1) v = b;
      return [v ?? 7, v === null, v === undefined, v == null, v ? 1 : 2, v === 0, v !== b];
    },
    (a, b) => {
      const v = a === 0 ? null : a === 1 ? undefined : b;
      const orNine = (w = 9) => w ?? 8;
      const { w = 6 } = { w: v };
      return [v === null, v === undefined, v == null, orNine(v), w ?? 5];
    },
    (a, b) => {
      let [v, calls] = [a > 1 ? b : undefined, 0];
      v ?? calls++;
      v ??= 10 + calls++;
      let w = a & 1 ? null : b;
      w &&= 4;
      w ||= 5;
      return [v, w, calls];
    },
    (a, b) => {
      const flag = a > 1 ? b > 0 : null;
      return [flag ?? true, flag === false, flag === null, !flag];
    },
    (a, b) => {
      switch (a > 2 ? null : a > 1 ? undefined : b) {
        case undefined:
          return [1];
        case 0:
          return [2];
        case null:
          return [3];
        default:
          return [4];
      }
    },
    (a, b) => {
      const [p, q] = [a & 1 ? b : null, a & 2 ? 0 : a > 4 ? null : undefined];
      return [p === q, p == q, p !== q, p ?? q ?? 9, (p && q) ?? 8, (p || q) ?? 7];
    },
  ]),
  'an object or nothing': checking([
    (a, b) => {
      const hit = a > 1 ? { t: b, normal: [a, 2] } : null;
      return [hit?.t ?? 7, hit?.normal[0] ?? 8, hit ? hit.t : 9, (hit && hit.t) ?? 6, !hit];
    },
    (a, b) => {
      const intersect = (r) => {
        if (r * r < a) return null;
        if (r === b) return;
        return { t: r - a };
      };
      const [near, far] = [intersect(1), intersect(3)];
      return [(near ?? far ?? { t: 50 }).t, far === null, far === undefined, near?.t === undefined];
    },
    (a, b) => {
      const node = { next: a & 1 ? { next: b > 0 ? { v: a } : null } : undefined };
      let calls = 0;
      const list = a > 2 ? [3, 4] : null;
      return [node.next?.next?.v ?? -1, list?.[calls++] ?? -2, calls, list?.length ?? 0];
    },
    (a, b) => {
      const f = (v) => v + b;
      const maybe = a > 1 ? { f, n: 1 } : null;
      let calls = 0;
      return [maybe?.f(++calls) ?? 9, calls];
    },
    (a, b, g) => {
      const v = a > 1 ? g.vec(a, b) : null;
      return [v?.y ?? 7, (v ?? g.vec(8, 9)).x, v ? v.add(1).x : 0];
    },
    (a, b) => {
      const { t = 4, u } = (a > 1 ? { t: b > 0 ? b : undefined, u: 1 } : null) ?? { t: 3, u: 2 };
      return [t, u];
    },
    (a, b) => {
      const p = { n: 1 };
      const q = a > 1 ? p : null;
      if (q) q.n = b;
      return [p.n, q === p];
    },
    (a, b) => {
      const f = a > 1 ? (v) => v + 1 : undefined;
      return [f?.(b) ?? 9];
    },
    (a, b, g) => [!g.vec(a, b), (g.vec(a, b) && g.vec(3, 4)).x, Array.isArray(a > 1 ? [b] : null)],
  ]),
  'nothing goes round a loop': checking([
    (a, b) => {
      let best = null;
      for (let i = 0; i < a; i++) {
        const t = (i * 7 + b) % 5;
        if (best === null || t < best.t) best = { t, i };
      }
      return [best?.t ?? -9, best ? best.i : -1];
    },
    (a, b) => {
      let [last, total] = [undefined, 0];
      for (let i = 0; i < a; i++) {
        if (last !== undefined) total += i - last;
        last = i % 3 === b ? undefined : i * i;
      }
      return [total, last ?? -1];
    },
    (a, b) => {
      let [item, rounds] = [{ n: a }, 0];
      while (item) {
        item = item.n > b ? { n: item.n - 2 } : null;
        rounds++;
      }
      return [rounds];
    },
    (a, b) => {
      let [p, q, r] = [1, 2, null];
      for (let i = 0; i < a; i++) [p, q, r] = [q, r, i === b ? undefined : p];
      return [p ?? -1, q ?? -2, r ?? -3, p === null, q === null, r === null];
    },
    (a, b) => {
      const find = () => {
        for (let i = 0; i < a; i++) for (let j = 0; j < i; j++) if (i * j > b + 2) return [i, j];
      };
      const [i, j] = find() ?? [-1, -1];
      return [i, j];
    },
    (a) => {
      let count = 0;
      for (let i = 0; i < a; i++) {
        let seen;
        if (i & 1) seen = i;
        if (seen === undefined) count++;
      }
      return [count];
    },
    (a, b) => {
      const state = { low: null };
      for (let i = 0; i < a; i++) if (state.low == null || b - i < state.low) state.low = b - i;
      return [state.low ?? 99];
    },
  ]),
  'a run-time index into a list of things that may be nothing': atRunTime([
    (a, b) => [[a < 2 ? null : undefined, a < 2 ? null : a][b & 1] ?? 9],
  ]),
  'nothing goes round nested loops': {
    signature: { y: output(i32) },
    args: { y: 4 },
    body({ y }, g) {
      const a = g.id;
      let m = a & 2 ? a : undefined;
      let n = 0;
      const bytes = new Int8Array(3);
      for (let i = 0; i < 3 && a & 1; i++) {
        bytes[(i ^ a) & 3] = a * 50;
        for (let j = 0; j < (a & 3); j++) [m, n] = [n, m];
      }
      y[a] = (m ?? 8) + (n ?? 9);
    },
  },
  'reading a field of nothing rejects the read': [
    throwing('null', (a, b) => [(a > 1 ? { t: b } : null).t]),
    throwing('undefined', (a, b) => {
      let pair;
      for (let i = 0; i < a; i++) pair = [i, b];
      const [first] = pair;
      return [first];
    }),
  ],
  'nothing as a number': atRunTime([
    (a, b) => [(a > 1 ? b : null) + 1, (a > 1 ? b : null) < 1, Math.max(a > 1 ? b : null, -5)],
    (a, b) => [(a > 1 ? b : undefined) + 1],
    (a, b) => [(a > 1 ? b : undefined) < 1, (a > 1 ? b : undefined) >= 0],
    (a, b) => [(a > 1 ? b : undefined) | 0],
    (a, b) => [a > 1 ? b : undefined],
    (a, b) => [isNaN(a > 1 ? b : undefined), isNaN(a > 1 ? b : null)],
    (a, b) => [Number.isFinite(a > 1 ? b : null), Number.isInteger(a > 1 ? b : null)],
    (a, b) => [(a > 1 ? b : null) == 0, (a > 1 ? b : null) >= 0],
    (a) => [[4, 5, 6][a > 1 ? 1 : null] ?? 9],
    (a, b) => [typeof (a > 1 ? b : null) === 'object', typeof (a > 1 ? b : void 0) === 'number'],
  ]),
};
