// A kernel means what the same JavaScript means, up to the width of its types.
#include <cfloat>

#include "harness.h"

namespace gridloom::test {
namespace {

constexpr int kMin = INT32_MIN;
constexpr int kMax = INT32_MAX;
constexpr unsigned kTop = UINT32_MAX;

TEST(Numbers, ExtremeValuesKeepTheirBits) {
  for (const Number number : std::initializer_list<Number>{
           -kInfinity, kInfinity, kNaN, -0.0, double{FLT_MAX}, double{FLT_MIN}, kMin, kMax, kTop})
    expectRows({{"a", {number}, number}});
  expectRows({{"b > 0 ? a : 1.5", {-0.0, 1}, -0.0},
              {"let v = -0; if (a > 0) v = b; return v", {0, 1.5}, -0.0},
              {"a * -0", {2.5}, -0.0}});
}

TEST(Numbers, ConstantsFoldAsInJavaScript) {
  expectRows({
      {"7 / 2", {}, 3.5},
      {"0.1 + 0.2 === 0.3", {}, 0},
      {"2 ** 53 + 1 - 2 ** 53", {}, 0.0},
      {"1e60 / 1e59", {}, 10.0},
      {"16777217 - 16777216", {}, 1.0},
      {"1 << 31", {}, kMin},
      {"1 << 32", {}, 1},
      {"-1 >>> 0", {}, 4294967295.0},
      {"~~-3.7", {}, -3},
      {"1e21 | 0", {}, -559939584},
      {"2 ** 3 ** 2", {}, 512},
      {"true + true", {}, 2},
      {"Math.fround(0.1) === 0.1", {}, 0},
      {"Math.max()", {}, -kInfinity},
      {"Math.clz32(0.5)", {}, 32},
  });
}

TEST(Numbers, SignsAndBrackets) {
  expectRows({
      {"a - -0.95", {1.0}, 1.95},
      {"-(-a)", {1.0}, 1.0},
      {"-a", {0.0}, -0.0},
      {"a + 0", {-0.0}, 0.0},
      {"a * 0", {kInfinity}, kNaN},
      {"a - (b - c)", {10, 4, 3}, 9},
      {"a / (b / c)", {8.0, 4.0, 2.0}, 4.0},
      {"a + b * c << 1 & 0xff ^ 3", {1, 2, 3}, 13},
      {"+(a < b) + +(b < a)", {1, 2}, 1},
      {"-(a < b)", {1, 2}, -1},
  });
}

TEST(Numbers, LiteralsTakeTheirTypeFromUse) {
  expectRows({
      {"let s = 0.0; for (let i = 0; i < 4; i++) s += a; return s", {0.5}, 2.0},
      {"let v = 1; for (let i = 0; i < a; i++) v *= 2; return v", {40}, 0x1p40},
      {"let v = 1; for (let i = 0; i < a; i++) v *= 3; return v", {19}, 1162261467},
      {"let v = 1; for (let i = 0; i < a; i++) v *= 2; return 1 / v", {33}, 0x1p-33},
      {"let v = 1, n = 0; while (v < a) { v *= 2; n++; } return n", {1e12}, 40},
      {"let v = 1, n = 0; while (v < 1e12 && n < a) { v *= 2; n++; } return n", {99}, 40},
      {"let v = 0; for (let i = 0; i < a; i++) v -= 3e9; return v", {2}, -6e9},
      {"let v = 1; for (let i = 0; i < a; i++) v *= 2; return v > 0", {32}, 1},
  });
}

TEST(Numbers, VariablesWidenOnlyWherePathsMerge) {
  expectRows({
      {"let v = a; if (b) v = 0.5; return v", {3, 1}, 0.5},
      {"let v = a; if (b) v = 0.5; return v", {3, 0}, 3.0},
      {"let v = b; v = a; return v", {16777217, 0.5}, 16777217},
      {"let v = a; const i = [5, 6][v]; v = v / 2; return v + i", {1}, 6.5},
      {"let v = a; if (c) v = b; return v", {-1, kTop, 1}, 4294967295.0},
      {"let v = a; if (c) v = b; return v", {-1, kTop, 0}, -1.0},
      {"let p = 1, q = 1, r = 1; for (let i = 0; i < a; i++) { p = q; q = r; r /= 2; } return p",
       {4},
       0.25},
  });
}

TEST(Numbers, IntegersThatBecomeFloatsDoNotWrap) {
  expectRows({
      {"1 / (a * a)", {65536}, 0x1p-32},
      {"a * b", {100000, 100000}, 1e10},
      {"a + b", {kMax, kMax}, 4294967294.0},
      {"a - b", {kMin, 1}, -2147483649.0},
      {"a - b", {16777217, 16777216}, 1.0},
      {"a * b - a * c", {100000, 100001, 100000}, 100000.0},
      {"(a + b) / 2", {kMax, kMax}, 2147483647.0},
      {"-a", {kMin}, 2147483648.0},
      {"Math.abs(a)", {kMin}, 2147483648.0},
      {"Math.sqrt(a * a + b * b)", {196608, 262144}, 327680.0},
      {"a ** 3", {4096}, 0x1p36},
      {"a + b", {kTop, kTop}, 8589934590.0},
      {"(c ? a * a : b) + 0.5", {65536, 1, 1}, 0x1p32},
      {"let s = 0; for (let i = 0; i < 4; i++) s += a; return s", {1 << 30}, 0x1p32},
  });
}

TEST(Numbers, BitsAreLostOnlyWhereJavaScriptLosesThem) {
  expectRows({
      {"a + b", {kMax, 1}, kMin},
      {"a * b", {65537, 65537}, 131073},
      {"a - b", {0U, 1U}, kTop},
      {"a", {-1}, kTop},
      {"a", {kTop}, -1},
      {"(a + b) | 0", {kMax, 1}, -2147483648.0},
      {"Math.imul(a, b)", {kTop, 5}, -5.0},
      {"Math.imul(a, b)", {kMax, kMax}, 1.0},
      {"(a * 1664525 + 1013904223) % 2 ** 32", {123456789U}, 920370032U},
      {"a * b", {kMax, kMax}, 0}, // A double has rounded the last 1 away.
      {"a * a < b", {46341, 5}, 0},
      {"(a * 16807) % b", {123456789, kMax}, 469049721},
      {"Math.floor((a * 44100) / b)", {50000, 48000}, 45937},
  });
}

TEST(Numbers, OnlyUnsignedShiftGivesUnsigned) {
  expectRows({
      {"a & b", {kTop, kTop}, -1.0},
      {"a | 0", {0x80000000U}, -2147483648.0},
      {"a ^ b", {kTop, 1}, -2.0},
      {"~a", {0U}, -1.0},
      {"a << b", {1U, 31}, -2147483648.0},
      {"a >> b", {0x80000000U, 31}, -1.0},
      {"a >>> b", {-1, 0}, 4294967295.0},
      {"a >>> b", {-8, 1}, 2147483644},
      {"a << b", {1, 33}, 2},
      {"a >> b", {kMin, -1}, -1},
      {"a << 32", {5}, 5},
      {"a & b", {7.9, 5.5}, 5},
      {"(a < b) | (a < c)", {1, 0, 2}, 1},
  });
}

TEST(Numbers, SignedAndUnsignedCompareByValue) {
  expectRows({
      {"a < b", {-1, 1U}, 1},
      {"a < b", {kMax, 0x80000000U}, 1},
      {"a === b", {-1, kTop}, 0},
      {"a !== b", {kMin, 0x80000000U}, 1},
      {"a >= b", {kTop, -1}, 1},
      {"a === b", {16777217, 16777216U}, 0},
      {"a === -1", {kTop}, 0},
      {"a < 4294967295", {-1}, 1},
      {"a < 1e10", {kMax}, 1},
      {"a < 2.5", {2}, 1},
      {"Math.min(a, b)", {-1, kTop}, -1.0},
      {"Math.max(a, b)", {-1, 4294967294U}, 4294967294U},
  });
}

TEST(Numbers, UnsignedDifferencesHaveTheirTrueValue) {
  expectRows({
      {"a - b < 0", {1U, 2U}, 1},
      {"a - b > 0", {kTop, 1U}, 1},
      {"a - b === -1", {kTop - 1, kTop}, 1},
      {"a - b", {1U, 3U}, -2.0},
      {"(a - b) / 2", {1U, 4U}, -1.5},
      {"((a - b) / 2) | 0", {1U, 8U}, -3},
      {"(a - b) % 5", {1U, 8U}, -2},
      {"Math.abs(a - b)", {1U, kTop}, kTop - 1},
      {"Math.max(a - b, 0)", {1U, 2U}, 0},
      {"-a", {kTop}, -4294967295.0},
  });
}

TEST(Numbers, FloatsBecomeIntegersOnlyWhenAsked) {
  expectRows({
      {"g.i32(a)", {-2.9}, -2},
      {"g.i32(a)", {3e9}, kMax},
      {"g.i32(a)", {-kInfinity}, kMin},
      {"g.i32(a)", {kNaN}, 0},
      {"g.i32(a)", {kTop}, kMax},
      {"g.u32(a)", {-1.5}, 0U},
      {"g.u32(a)", {-1}, 0U},
      {"g.u32(a)", {3e9}, 3000000000U},
      {"g.u32(a)", {5e9}, kTop},
      {"g.i32(Math.floor(a) + 1)", {3e9}, kMax},
      {"a | 0", {3e9}, -1294967296},
      {"a | 0", {-5e9}, -705032704},
      {"a | 0", {1e30}, 0},
      {"a | 0", {kInfinity}, 0},
      {"a | 0", {kNaN}, 0},
      {"a >>> 0", {-1.5}, kTop},
  });
  expectRefusals({
      {"m@[0] = a;", "Write g.i32(v) to saturate"},
      {"m@[0] = k / 2;", "A float cannot become i32"},
      {"m@[0] = 0.5;", "A float cannot become i32"},
      {"y[0] = x@[a];", "Math.floor(i)"},
      {"y[0] = x@[k / 2];", "(a / b) | 0"},
      {"m[0] = g.@popcount(a);", "takes integers"},
  });
}

TEST(Numbers, RoundedFloatsStayFloatsUntilUsedAsIntegers) {
  expectRows({
      {"Math.floor(a)", {-2.5}, -3},
      {"Math.ceil(a)", {-2.5}, -2},
      {"Math.trunc(a)", {-2.5}, -2},
      {"Math.round(a)", {2.5}, 3},
      {"Math.round(a)", {-2.5}, -2},
      {"Math.round(a)", {0.49999997}, 0},
      {"Math.round(a)", {-0.25}, -0.0},
      {"Math.floor(a)", {1e20}, 1e20},
      {"Math.floor(a)", {kNaN}, kNaN},
      {"Math.floor(a) + 1", {kInfinity}, kInfinity},
      {"Math.floor(a) + 1", {kNaN}, 0},
      {"Math.floor(a) > 5", {1e20}, 1},
      {"Math.floor(a) === Math.floor(a)", {kNaN}, 0},
      {"Math.floor(a) % 7", {1e10}, 4},
      {"Math.floor(a) * b + c", {4097.5, 4097, 2}, 16785411},
      {"Math.max(Math.floor(a), 0)", {kNaN}, kNaN},
      {"Math.min(Math.floor(a), 9)", {1e20}, 9},
  });
}

TEST(Numbers, IntegerDivisionIsExact) {
  expectRows({
      {"a / b", {7, 2}, 3.5},
      {"a / b", {1, 0}, kInfinity},
      {"(a / b) | 0", {kMax, 1}, kMax},
      {"(a / b) | 0", {-7, 2}, -3},
      {"(a / b) | 0", {kMin, -1}, kMin},
      {"(a / b) | 0", {7, 0}, 0},
      {"(a / 4) | 0", {-7}, -1},
      {"(a / b) >>> 0", {16777217U, 1U}, 16777217U},
      {"(a / b) >>> 0", {kTop, 3U}, 1431655765U},
      {"(a / b) >>> 0", {7U, 0U}, 0U},
      {"(a / b) | 0", {kTop, -3}, -1431655765},
      {"Math.trunc(a / b)", {2147483645, 5}, 429496729},
      {"Math.floor(a / b)", {-7, 2}, -4},
      {"Math.floor(a / b)", {7, -2}, -4},
      {"Math.floor(a / b)", {-8, 2}, -4},
      {"Math.floor(a / b)", {-2147483647, 2}, -1073741824},
      {"Math.floor(a / b)", {-7, 0}, 0},
      {"Math.ceil(a / b)", {33554433, 2}, 16777217},
      {"Math.ceil(a / b)", {-7, 2}, -3},
      {"Math.round(a / b)", {7, 2}, 4},
      {"Math.round(a / b)", {-7, 2}, -3},
      {"const q = a / b; return q | 0", {16777217, 1}, 16777217},
  });
}

TEST(Numbers, RemaindersAreExact) {
  expectRows({
      {"a % b", {kMax, 10}, 7},
      {"a % b", {-7, 3}, -1},
      {"a % 4", {-7}, -3},
      {"a % b", {7, -3}, 1},
      {"a % b", {kMin, -1}, 0},
      {"a % b", {kTop, 10U}, 5U},
      {"a % b", {-7, 3U}, -1},
      {"a % b", {7, 0}, 0},
      {"a % b", {7, 0}, kNaN},
      {"((a % b) + b) % b", {-7, 3}, 2},
      {"a % b", {5.5, 2.0}, 1.5},
      {"a % b", {-4.0, 2.0}, -0.0},
      {"a % b", {1e10, 3.0}, 1.0},
      {"a % b", {1.5, kInfinity}, 1.5},
      {"a % b", {1.5, 0.0}, kNaN},
  });
}

TEST(Numbers, Powers) {
  expectRows({
      {"a ** b", {-2000.0, 2.0}, 4000000.0},
      {"a ** b", {-2.0, 3.0}, -8.0},
      {"a ** b", {-2, 3}, -8.0},
      {"a ** b", {0.0, 0.0}, 1.0},
      {"a ** b", {kNaN, 0.0}, 1.0},
      {"a ** b", {-8.0, 0.5}, kNaN},
      {"a ** b", {1.0, kInfinity}, kNaN},
      {"a ** b", {-0.0, -1.0}, -kInfinity},
      {"a ** 2", {46341}, 2147488281U},
      {"a ** -2", {4}, 0.0625},
      {"a ** 0", {7}, 1.0},
      {"2 ** a", {-10}, 0x1p-10},
      {"10 ** a", {10}, 1e10},
  });
}

TEST(Numbers, LogicGivesItsOperands) {
  expectRows({
      {"a || b", {0, 7}, 7},
      {"a || b", {3, 7}, 3},
      {"a && b", {3, 7}, 7},
      {"a && b", {0, 7}, 0},
      {"a || b", {kNaN, 7.0}, 7.0},
      {"a && b", {kNaN, 7.0}, kNaN},
      {"a || b", {-0.0, 0.5}, 0.5},
      {"a ?? b", {0, 7}, 0},
      {"c ?? b", {0, 7}, 7},
      {"!a", {kNaN}, 1},
      {"!!a", {0.5}, 1},
      {"a > 0 && b", {1, 2.5}, 2.5},
      {"a ? b : c", {0, 1, 2.5}, 2.5},
      {"a < b === b < c", {1, 2, 3}, 1},
      {"let v = a; v ||= 5; v &&= v + 1; v ?\?= 9; return v", {0}, 6},
  });
}

TEST(Numbers, NotANumber) {
  expectRows({
      {"a !== a", {kNaN}, 1},
      {"a !== 1", {kNaN}, 1},
      {"a < b || a >= b", {kNaN, 1.0}, 0},
      {"!(a <= b)", {kNaN, 1.0}, 1},
      {"Math.max(a, b)", {kNaN, 1.0}, kNaN},
      {"Math.min(a, b, c)", {1.0, kNaN, 3.0}, kNaN},
      {"Math.min(a, b)", {0.0, -0.0}, -0.0},
      {"Math.max(a, b)", {-0.0, 0.0}, 0.0},
      {"Number.isFinite(a)", {kInfinity}, 0},
      {"Number.isFinite(a)", {3}, 1},
      {"Number.isInteger(a)", {1e20}, 1},
      {"Number.isInteger(a)", {1.5}, 0},
      {"Number.isInteger(a)", {kInfinity}, 0},
      {"Number.isInteger(a / b)", {6, 3}, 1},
      {"g.isInf(a)", {-kInfinity}, 1},
  });
  for (const char* test : {"Number.isNaN(v)", "g.isNaN(v)", "v !== v"})
    expectRun({concat({"const v = x[g.id]; if (", test, ") x[g.id] = 0;"}),
               {inout("x", kF32, {kNaN, 1, kNaN, 2}, {0, 1, 0, 2})},
               threads(4)});
}

TEST(Numbers, IntegerBuiltins) {
  expectRows({
      {"g.mulHi(a, b)", {-1, 2}, -1},
      {"g.mulHi(a, b)", {-1, -1}, 0},
      {"g.mulHi(a, b)", {5, 1}, 0},
      {"g.mulHi(a, b)", {kMin, kMin}, 1 << 30},
      {"g.mulHi(a, b)", {kTop, kTop}, kTop - 1},
      {"g.addSat(a, b)", {kMax, 1}, kMax},
      {"g.addSat(a, b)", {kMin, -1}, kMin},
      {"g.addSat(a, b)", {kTop, 2U}, kTop},
      {"g.addSat(a, b)", {3, -5}, -2},
      {"g.subSat(a, b)", {0, kMin}, kMax},
      {"g.popcount(a)", {-1}, 32},
      {"g.trailingZeros(a)", {0}, 32},
      {"g.trailingZeros(a)", {40U}, 3},
      {"Math.clz32(a)", {1}, 31},
      {"Math.sign(a)", {-5}, -1},
      {"Math.sign(a)", {kTop}, 1},
      {"g.clamp(a, b, c)", {-7, 0, 3}, 0},
      {"g.bitcast(g.u32, a)", {1.0}, 0x3f800000U},
      {"g.bitcast(g.f32, a)", {0xc0000000U}, -2.0},
  });
  expectRows({{"g.subSat(a, b)", {1U, 2U}, 0U}}, Literals::Differ);
}

TEST(Numbers, PositionsAndLengthsAreSigned) {
  expectRun({"y[g.id] = (g.id - 1 < 0) + 2 * (y.length - 5 < 0) + 4 * (g.local - 2 < 0);",
             {output("y", kI32, {7, 6, 2})},
             threads(3)});
}

} // namespace
} // namespace gridloom::test
