// Lists, objects, vectors and arrays.
#include "harness.h"

namespace gridloom::test {
namespace {

TEST(Lists, ReadAndWrite) {
  expectRows({
      {"[a, b, 9][c]", {4, 5, 1}, 5},
      {"[a, b].length", {4, 5}, 2},
      {"[[1, 2], [3, 4]][a][b]", {1, 0}, 3},
      {"const v = [1, 2, 3]; v[a] = b; return v[0] + v[1] + v[2]", {1, 0.5}, 4.5},
      {"const v = [1, 2], w = v; w[0] = a; return v[0]", {7}, 7},
      {"const v = [0, 0]; for (let i = 0; i < a; i++) v[i & 1] += i; return v[1]", {6}, 9},
      {"const [p, , q = 8, r = 9] = [a, 0, b]; return p * 100 + q * 10 + r", {1, 2}, 129},
      {"const v = g.unroll(3, (i) => a * i); return v[2] + v.length", {5}, 13},
      {"const fill = (v) => { v[1] = a; }; const v = [0, 0]; if (b) fill(v); return v[1]",
       {3, 1},
       3},
      {"let s = 0; for (const [p, f] of [[1, Math.abs], [2, (v) => v]]) s += p * f(a); return s",
       {-3},
       -3},
  });
}

TEST(Lists, TablesOfConstants) {
  expectRows({
      {"[2, 3, 5, 7, 11, 13][a]", {4}, 11},
      {"[0.5, 1, 2, 4, 8][a]", {0}, 0.5},
      {"[0xffffffff, 0xfffffffe, 1, 2, 3][a]", {1}, 0xfffffffeU},
      {"[-1, 0xffffffff, 16777217, 2, 3][a]", {2}, 16777217},
      {"[-1, 0xffffffff, 1, 2, 3][a]", {0}, -1.0},
      {"[1e10, 1, 2, 3, 4][a]", {0}, 1e10},
      {"[true, false, true, false, true][a] ? 5 : 6", {3}, 6},
  });
  expectRun({"y[g.id] = taps[g.id - 1];",
             {output("y", kF32, {0, 1, 4, 6, 4, 1, 0}), constantList("taps", {1, 4, 6, 4, 1})},
             threads(7)});
}

TEST(Objects, FieldsAndPatterns) {
  expectRows({
      {"({ a, q: b }).q", {1, 2}, 2},
      {"({ 'p': a })['p']", {1}, 1},
      {"const { p, q: { r }, s = 4 } = { p: a, q: { r: b } }; return p + r + s", {1, 2}, 7},
      {"const o = { n: 0 }; for (let i = 0; i < a; i++) o.n += 0.5; return o.n", {3}, 1.5},
      {"const o = { twice(v) { return 2 * v; } }; return o.twice(a)", {3}, 6},
      {"const times = (p, q) => ({ re: p.re * q.re - p.im * q.im, im: 2 * p.re * q.im });"
       "const z = { re: a, im: b }; return times(z, z).re",
       {3.0, 2.0},
       5.0},
      {"let p, q; ({ p, q } = { p: a, q: b }); return p - q", {5, 2}, 3},
  });
}

TEST(Vectors, Arithmetic) {
  expectRows({
      {"(g.vec(a, b) + g.vec(10, 20)).y", {1.5, 2.5}, 22.5},
      {"(2 * g.vec(a, b, 3) - 1).z", {1.5, 2.5}, 5.0},
      {"g.vec(a, b).mul(2).add(g.vec(1, 1)).neg().x", {1.5, 2.5}, -4.0},
      {"g.vec(g.vec(a, b), 7, 8)[c]", {1.5, 2.5, 1}, 2.5},
      {"g.dot(g.vec(a, b, 1), g.vec(2, 4, 8))", {1.5, 2.5}, 21.0},
      {"Math.max(g.vec(a, b), 0).y", {1.0, kNaN}, kNaN},
      {"Math.round(g.vec(a, b)).x", {2.5, 0.0}, 3.0},
      {"(g.vec(a, b) / 2).x", {7, 1}, 3.5},
      {"((g.vec(a, b) / 2) | 0).x", {-7, 1}, -3},
      {"(g.vec(a, b) % 4).x", {-7, 1}, -3.0},
      {"(g.vec(a, b) >>> 28).x", {-1, 1}, 15},
      {"g.i32(g.vec(a, b)).y", {0.5, 3e9}, INT32_MAX},
      {"g.vec(g.f32, 4)(a).w", {3}, 3.0},
      {"const [p, q] = g.vec(a, b); return p - q", {1.5, 2.5}, -1.0},
      {"(c ? g.vec(a, a) : g.vec(b, b)).y", {1, 2.5, 0}, 2.5},
      {"let v = g.vec(a, a); for (let i = 0; i < b; i++) v *= 0.5; return v.x", {3, 2}, 0.75},
  });
}

TEST(Vectors, ArraysArePacked) {
  for (const uint8_t lanes : {2, 3, 4})
    for (const Type lane : {kF32, kI32, kU32}) {
      const Type type = vec(lane, lanes);
      // The last thread reads out of range, and the one after it writes there.
      expectRun({"y[g.id] = x[g.id + 1] * 2 + shift;",
                 {input("x", type, tabulate(3UL * lanes, [](int i) { return i; })),
                  scalar("shift", type, tabulate(lanes, [](int i) { return 100 * i; })),
                  output("y", type,
                         tabulate(3UL * lanes,
                                  [&](int i) {
                                    return (i < 2 * lanes ? 2 * (i + lanes) : 0) +
                                           (100 * (i % lanes));
                                  }))},
                 threads(4)});
    }
}

TEST(Arrays, LengthsAndShapes) {
  expectRun({"y[0] = x.length; y[1] = x.shape.length; y[2] = x.shape[0]; y[3] = x.shape[1];"
             "y[4] = g.shared(T, 7).length;",
             {input("x", kF32, Values(6), Shape{2, 3}), output("y", kI32, {6, 2, 2, 3, 7}),
              constant("T", kU32)}});
}

TEST(Arrays, LoadsSeeEarlierStores) {
  expectRun({"const old = y[0]; y[k] = 5; y[1] = old; y[2] = y[0];",
             {inout("y", kI32, {3, 0, 0}, {5, 3, 5}), scalar("k", kI32, {0})}});
}

TEST(Arrays, PrivateOnesStartAsZerosEachTime) {
  for (const char* index : {"1", "i & 1"})
    expectRun({concat({"for (let i = 0; i < 3; i++) { const t = g.array(g.i32, 2); t[", index,
                       "] += 1 + g.id; y[g.id] += t[0] + t[1]; }"}),
               {output("y", kI32, {3, 6})},
               threads(2)});
}

TEST(Arrays, PrivateOnesTakeRunTimeIndices) {
  expectRun({R"(const t = g.array(g.f32, 5);
                for (let i = 0; i < t.length; i++) {
                  let j = i;
                  for (; j > 0 && t[j - 1] > x[i]; j--) t[j] = t[j - 1];
                  t[j] = x[i];
                }
                g.unroll(5, (i) => { x[i] = t[i]; });)",
             {inout("x", kF32, {3, 1, 5, 2, 4}, {1, 2, 3, 4, 5})}});
}

const std::vector<Number> kOutOfRange{3, 4, -1, INT32_MAX, INT32_MIN, 0x80000001U, UINT32_MAX};

TEST(Bounds, ParametersReadZeroAndDropWrites) {
  for (const auto [type, index] : kOutOfRange)
    for (const Arg& i : {scalar("i", type, {index}), constant("i", index)})
      expectRun({"y[i] = 9; y[0] = x[i]; y[1] = y[i];",
                 {input("x", kF32, {1, 2, 3}), inout("y", kF32, {4, 5, 6}, {0, 0, 6}), i}});
}

TEST(Bounds, SoDoSharedAndPrivateArrays) {
  for (const Number index : kOutOfRange)
    for (const char* space : {"shared", "array"})
      expectRows(
          {{concat({"const t = g.", space,
                    "(g.i32, 3); t[0] = 1; t[2] = 2; t[a] = 100; return t[a] + t[0] + t[2]"}),
            {index},
            3}});
}

TEST(Bounds, ListsTablesAndVectorsReadZero) {
  for (const int index : {-1, 5, INT32_MIN})
    expectRows({{"[1, 2, 3, 4, 5][a]", {index}, 0},
                {"[b, b][a]", {index, 7}, 0},
                {"g.vec(b, b)[a]", {index, 7.0}, 0.0}});
}

TEST(Bounds, FloatsThatAreNoIndexAreOutOfRange) {
  for (const double index : {kNaN, kInfinity, -0.5, 0x1p32, 1e30})
    for (const Arg& i : {scalar("i", kF32, {index}), constant("i", index)})
      expectRun({"const at = Math.floor(g.f32(i)); y[0] = x[at]; y[at] = 9;",
                 {input("x", kF32, {1, 2}), inout("y", kF32, {4, 5}, {0, 5}), i}});
}

TEST(Bounds, AVectorIndexDoesNotWrapIntoRange) {
  expectRun({"y[0] = x[i]; y[i] = g.vec(7, 7, 7);",
             {input("x", vec(kF32, 3), {1, 2, 3, 4, 5, 6}), output("y", vec(kF32, 3), Values(6)),
              scalar("i", kI32, {1431655766})}});
}

TEST(Bounds, ShortAndEmptyArraysAtId) {
  expectRun({"y[g.id] = x[g.id] + none[g.id] + 1; nowhere[g.id] = 1;",
             {input("x", kF32, {5, 6}), input("none", kF32), output("y", kF32, {6, 7, 1}),
              output("nowhere", kF32)},
             threads(6)});
}

TEST(Bounds, ChecksThatOnlyLookIdleStay) {
  for (const char* code : {
           "for (let i = 0; i <= x.length; i++) s += x[i];",
           "for (let i = -1; i < x.length; i++) s += x[i];",
           "for (let i = 0; i < y.length; i++) s += x[i];",
           "for (let i = 0; i < x.length; i++) s += x[i + 1]; s += x[0];",
           "for (let i = 0; i < x.length; ) { i++; s += x[i]; } s += x[0];",
           "for (let i = 0; i < 5; i++) if (i < x.length || k > 0) s += x[i];",
           "for (let i = 0; i < 5; i++) { if (i >= x.length && k < 0) break; s += x[i]; }",
           "for (let i = 0; i < 5; i++) { skip: { if (i >= x.length) break skip; } s += x[i]; }",
           "let i = 0; do s += x[i]; while (i++ < x.length);",
       })
    expectRun({concat({"let s = 0; ", code, " y[0] = s;"}),
               {input("x", kF32, {1, 2, 4}), output("y", kF32, {7, 0, 0, 0, 0}),
                scalar("k", kI32, {1})}});
}

TEST(Arguments, BoolsAndUnusedOnes) {
  expectRun({"y[0] = on ? 1 : 2; y[1] = off || 5;",
             {scalar("on", kBool, {1}), scalar("off", kBool, {0}), output("y", kI32, {1, 5})}});
  expectRun({"", {inout("x", kF32, {1, 2, 3}, {1, 2, 3}), scalar("a", kF32, {1})}});
}

} // namespace
} // namespace gridloom::test
