// Control flow, functions and scopes.
#include "harness.h"

namespace gridloom::test {
namespace {

// Statements over `a`, with the results for a = 0, 1, 2 and so on.
struct Sweep {
  std::string code;
  Values results;
};

void expectSweeps(const std::vector<Sweep>& sweeps) {
  for (const auto& [code, results] : sweeps) {
    const Values inputs = tabulate(results.size(), [](int i) { return i; });
    const Arg y = output("y", kF32, results);
    const auto count = static_cast<double>(results.size());
    const std::string f = concat({"function f(a) { ", code, " }\n"});
    expectRun({f + "y[g.id] = f(x[g.id]);", {input("x", kI32, inputs), y}, threads(count)});
    expectRun({f + "y[g.id] = f(g.local);", {y}, threads(count), {8, 1, 1}});
    expectRun({concat({f, "g.unroll(", count, ", (i) => { y[i] = f(i); });"}), {y}});
    expectRun({f + "for (let i = 0; i < y.length; i++) y[i] = f(i);", {y}});
  }
}

TEST(Control, Branches) {
  expectSweeps({
      {"if (a === 0) return 5; else if (a === 1) return 6; return 7", {5, 6, 7}},
      {"let v = 1; if (a > 0) if (a > 1) v = 2; else v = 3; return v", {1, 3, 2}},
      {"let v; if (a) v = 4; else v = 0.5; return v", {0.5, 4}},
      {"let v = 0; a > 0 && (v++, a > 1) && (v += 10); return v", {0, 1, 11}},
      {"let v = 0; a || v++; a ? v += 2 : v += 4; return v", {5, 2}},
      {"let v = 1; const old = v; if (a) v = 2; const mid = v; if (a > 1) v = 3;"
       "return old * 100 + mid * 10 + v",
       {111, 122, 123}},
  });
}

TEST(Control, Loops) {
  expectSweeps({
      {"let s = 0; for (let i = 0; i <= a; i++) s += i; return s", {0, 1, 3, 6}},
      {"let s = 0; for (let i = a; i >= 0; i--) s = s * 10 + i; return s", {0, 10, 210}},
      {"let s = 0; while (a--) s += 2; return s + a", {-1, 1, 3}},
      {"let s = 0; do s++; while (s < a); return s", {1, 1, 2, 3}},
      {"let s = 0; do { if (a) break; s = 4; } while (false); return s", {4, 0}},
      {"let i = 0; for (;;) if (++i > a) break; return i", {1, 2, 3}},
      {"let i = 0; while (true) { if (i * i >= a) return i; i++; }", {0, 1, 2, 2, 2, 3}},
      {"let s = 0; for (let i = 0; i < 4; i++) { if (i === a) continue; s += i; } return s",
       {6, 5, 4, 3, 6}},
      {"let i = 0, s = 0; do { if (++i === a) continue; s += i; } while (i < 3); return s",
       {6, 5, 4, 3}},
      {"let s = 0; for (let i = 0, j = 5; i < j; i++, j -= a) s++; return s", {5, 3, 2}},
      {"let s = 0; for (let t = 0; t < a; t += 0.25) s++; return s", {0, 4, 8}},
      {"let s = 0; for (let i = 0; i < 3; i++) { let t = 0; t += a; s += t; } return s", {0, 3, 6}},
      {"let s = 0; for (const v of [1, 2, 4]) { if (v === a) continue; if (v > a + 2) break;"
       "s += v; } return s",
       {3, 2, 5, 7}},
  });
}

TEST(Control, CarriedVariablesMoveTogether) {
  expectSweeps({
      {"let p = 1, q = 2; for (let i = 0; i < a; i++) { const t = p; p = q; q = t; }"
       "return p * 10 + q",
       {12, 21, 12}},
      {"let p = 0, q = 1; for (let i = 0; i < a; i++) [p, q] = [q, p + q]; return p",
       {0, 1, 1, 2, 3, 5}},
      {"let p = 1, q = 2, r = 3; while (a--) [p, q, r] = [q, r, p]; return p * 100 + q * 10 + r",
       {123, 231, 312, 123}},
      {"let last = -1, i = 0; while (i < a) last = i++; return last", {-1, 0, 1}},
      {"let v = 1; if (a) v = 2; const before = v; while (v < 5) v += 2; return before * 10 + v",
       {15, 26}},
      {"let v = 0; for (let i = 0; i < 3; i++) { const old = v; v = i + 5; if (i === a) { v = old;"
       "break; } } return v",
       {0, 5, 6, 7}},
      {"let v = a; for (let i = 0; i < 2; i++) for (let j = 0; j < 2; j++) v /= 2; return v",
       {0, 0.0625}},
  });
}

TEST(Control, Labels) {
  expectSweeps({
      {"let s = 0; outer: for (let i = 0; i < 3; i++) { for (let j = 0; j < 3; j++) {"
       "if (j === a) continue outer; s++; } s += 10; } return s",
       {0, 3, 6, 39}},
      {"let s = 0; outer: for (let i = 0; i < 2; i++) for (let j = 0; j < 2; j++)"
       "for (let k = 0; k < 2; k++) { if (s === a * 3) break outer; s++; } return s",
       {0, 3, 6, 8}},
      {"let s = 1; done: { if (a === 0) break done; s = 2; if (a === 1) break done; s = 3; }"
       "return s",
       {1, 2, 3}},
      {"let s = 0; p: q: for (let i = 0; i < 3; i++) { if (i === a) continue p; s += i; } return s",
       {3, 2, 1}},
      // Only range analysis sees that the last assignment cannot be reached.
      {"let s = 1; done: { if (g.local < 99) { if (a) break done; else { s = 2; break done; } }"
       "s = 3; } return s",
       {2, 1}},
  });
}

TEST(Control, Switches) {
  expectSweeps({
      {"let s = 0; switch (a) { case 0: s += 1; case 1: s += 2; break; case 2: case 3: s += 4; }"
       "return s",
       {3, 2, 4, 4, 0}},
      {"let s = 0; switch (a) { case 0: s += 1; default: s += 2; case 2: s += 4; break;"
       "case 3: s += 8; } return s",
       {7, 6, 4, 8}},
      {"switch (a) { case 0: return 5; case 1: return 6; default: return 7; }", {5, 6, 7}},
      {"switch (a) { default: return 7; case 1: return 6; }", {7, 6, 7}},
      {"switch (a) { case 1: return 5; case 1: return 6; } return 7", {7, 5}},
      {"let s = 0; switch (a) { case 1: s += 1; break; case 1: s += 2; } return s", {0, 1}},
      {"let s = 0; switch (a) { case 0: if (s === a) break; case 1: s = 9; } return s", {0, 9, 0}},
      {"switch (true) { case a < 1: return 5; case a < 3: return 6; } return 7", {5, 6, 6, 7}},
      {"let t = 0; switch (a) { case t++: case t++: case t++: } return t", {1, 2, 3, 3}},
      {"let s = 0; for (let i = 0; i < 3; i++) { switch (i - a) { case 0: continue; case 1: break;"
       "default: s += 10; } s++; } return s",
       {12, 12, 22}},
  });
}

TEST(Control, Helpers) {
  expectRows({{"function bump(v) { v++; return v; } return bump(a) * 100 + a", {41}, 4241},
              {"const twice = (v) => v + v; return twice(a) + twice(b)", {1, 0.25}, 2.5},
              {"const f = (v, w = v + 1) => v * w; return f(a) + f(a, 2)", {3}, 18},
              {"return later(a); function later(v) { return v + 1; }", {3}, 4},
              {"const add = (v) => (w) => v + w; return add(a)(b)", {3, 4}, 7},
              {"const apply = (f, v) => f(v); return apply(Math.abs, a)", {-3}, 3},
              {"const power = (n) => n ? a * power(n - 1) : 1; return power(4)", {3}, 81},
              {"return (function power(n) { return n ? a * power(n - 1) : 1; })(4)", {3}, 81}});
  expectSweeps({
      {"function root(v) { for (let i = 0; i < 2; i++) for (let j = 0; j < 2; j++)"
       "if (2 * i + j === v) return 10 * i + j; return -1; }"
       "let s = 0; for (let k = 0; k < 2; k++) s += root(a + k); return s",
       {1, 11, 21, 10, -2}},
      {"let s = 0; const add = (v) => { if (v === a) return; s += v; };"
       "for (let i = 1; i < 4; i++) add(i); return s",
       {6, 5, 4, 3}},
  });
}

TEST(Control, ClosuresAssignOuterVariables) {
  expectSweeps({
      {"let n = 0; const next = () => n++; if (a) next(); next(); return n", {1, 2}},
      {"let n = 0; const half = () => { n += 0.5; }; while (a--) half(); return n", {0, 0.5, 1}},
      {"let n = 0; const more = () => n++ < a; while (more()); return n", {1, 2, 3}},
      {"const counter = (n) => () => ++n; const p = counter(0), q = counter(10);"
       "for (let i = 0; i < a; i++) p(); return p() + q()",
       {12, 13, 14}},
      {"let v = a; const read = () => v; v += 5; return read()", {5, 6}},
  });
}

TEST(Control, OrderOfEvaluation) {
  expectRows({
      {"a++ + a++ * a", {2}, 14},
      {"a + (a = 5) + a", {2}, 12},
      {"a += a += 1", {2}, 5},
      {"const v = [0, 0, 0]; v[a++] = a; return v[1] * 10 + v[2]", {1}, 20},
      {"const v = g.array(g.i32, 3); v[a++] += 7; return v[1] * 10 + a", {1}, 72},
      {"const v = g.array(g.i32, 1); return v[0] + (v[0] = a) + v[0]", {4}, 8},
  });
}

TEST(Control, Scopes) {
  expectRows({
      {"let v = a; { let v = 5; v++; } return v", {1}, 1},
      {"if (a) { var v = 5; } else { var v = 6; } var v; return v", {1}, 5},
      {"for (var i = 0; i < a; i++); return i", {3}, 3},
      {"const Math = { abs: (v) => v + 1 }; return Math.abs(a)", {-3}, -2},
      {"const v = a; const f = () => v; { const v = 9; return f(); }", {2}, 2},
      {"let s = 0; for (let i = 0; i < a; i++) { let i = 7; s += i; } return s", {2}, 14},
  });
}

TEST(Control, ReturnEndsOnlyItsThread) {
  expectRun({"for (let i = 0; i < 3; i++) { if (i === g.id) return; y[g.id]++; } y[g.id] = 9;",
             {output("y", kI32, {0, 1, 2, 9})},
             threads(4)});
}

TEST(Control, ForOfWalksAnArray) {
  expectRun({"for (const v of x) { if (v < 0) continue; if (v > 9) break; y[0] += v; }",
             {input("x", kF32, {1, -2, 4, 10, 8}), output("y", kF32, {5})}});
}

TEST(Control, BranchesOnConstantsVanish) {
  expectRun({"if (mode === 1) y[0] = notDefined; else y[0] = mode ? scale(3) : notDefined;",
             {output("y", kF32, {30}), constant("mode", 2),
              helper("scale", "(v) => v * factor", "() => [factor]", {10})}});
}

} // namespace
} // namespace gridloom::test
