// Properties of the printed WGSL. Browsers judge whether it is valid, in e2e/.
#include <algorithm>

#include "harness.h"

namespace gridloom::test {
namespace {

std::string wgslOf(const Case& test, bool hasSubgroups = false, bool idInBounds = false) {
  const Result<Program> program = compileCase(test, kWgsl, hasSubgroups, idInBounds);
  EXPECT_TRUE(succeeds(program)) << test.text;
  return program ? program->code : "";
}

std::string wgslOf(std::string text) { return wgslOf(withUsualArgs(std::move(text))); }

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

struct Property {
  const char* text;
  std::vector<const char*> present;
  std::vector<const char*> absent = {};
};

void expectProperties(const std::vector<Property>& properties) {
  for (const auto& [text, present, absent] : properties) {
    const std::string code = wgslOf(text);
    for (const char* part : present) EXPECT_TRUE(code.contains(part)) << part << '\n' << code;
    for (const char* part : absent) EXPECT_FALSE(code.contains(part)) << part << '\n' << code;
  }
}

TEST(Wgsl, KeepsTheUsersNames) {
  expectProperties({
      {"const scaled = a * x[0]; let total = 0;"
       "for (let step = 0; step < k; step++) total += scaled; y[0] = total;",
       {"let scaled =", "var total =", "for (var step =", "> x:", "> y:"}},
      {"const tile = g.shared(g.f32, 4); tile[k] = a; y[0] = tile[0];", {"var<workgroup> tile:"}},
      {"const длина = a * a; y[0] = длина;", {"let длина ="}},
  });
}

TEST(Wgsl, WordsStayWordsWhereTheyAreExact) {
  const std::vector<const char*> wide = {"Long", "Number"};
  expectProperties({
      {"y[0] = (k / x.length) | 0;", {}, wide},
      {"y[0] = (k === 0 ? 0 : Math.trunc(7 / k)) | 0;", {}, wide},
      {"y[0] = (k * 1664525 + 1013904223) >>> 0;", {}, wide},
      {"let s = 0; for (let i = 0; i < 99; i++) s += (k + i) & 255; y[3 * s] = a;", {}, wide},
      {"y[0] = (k * 16807) % 2147483647;", {"remLong"}, {"Number"}},
      // Doubles are only for when the floats are huge.
      {"y[Math.floor(a) * k + Math.floor(x[0])] = a;", {"u32(wrap_i32("}},
  });
}

TEST(Wgsl, ChangesNamesThatItCannotUse) {
  for (const char* name : {"target", "filter", "loop", "min", "select", "f32", "vec4f", "launch",
                           "local_index", "workgroupBarrier"}) {
    const std::string code = wgslOf(concat({"const ", name, " = a * a; y[0] = ", name, ";"}));
    EXPECT_TRUE(code.contains(concat({"let ", name, "_1 ="}))) << code;
  }
  expectProperties({
      {"const __p = a * a, $ = a + a, _ = a - 1; y[0] = __p * $ * _;", {}, {"__", "$", "let _ "}},
      {"{ const v = a * a; y[0] = v; } { const v = a + a; y[1] = v; }", {"let v =", "let v_1 ="}},
  });
}

TEST(Wgsl, BarriersOrderAllMemoryThatThreadsExchange) {
  expectProperties({
      {"y[g.id] = a; g.barrier(); y[g.id + 256] = y[g.id ^ 1];", {"storageBarrier()"}},
      {"y[g.id] = 0; g.barrier(); y[g.id ^ 1] = a;", {"storageBarrier()"}},
      {"const s = g.shared(g.f32, 256); s[g.local] = 0; g.storageBarrier(); s[g.local ^ 1] = a;"
       "y[g.id] = s[g.local ^ 1];",
       {"workgroupBarrier()"}},
      {"const s = g.shared(g.f32, 256); s[g.local] = a; g.storageBarrier(); y[g.id] = s[0];",
       {"workgroupBarrier()"}},
      {"const s = g.shared(g.f32, 256); s[g.local] = y[g.id]; g.barrier(); y[g.id] = s[0];",
       {"workgroupBarrier()"},
       {"storageBarrier()"}},
  });
}

// Loads are checked by `select`, and stores by `if`. One `if` ends the extra threads, and an
// unrolled loop has two of its own.
size_t checksIn(const std::string& code) {
  return occurrences(code, "if (") - 1 - (2 * occurrences(code, "loop {")) +
         (occurrences(code, "select(") / 2);
}

TEST(Wgsl, HasNoBoundsChecksThatAreProvablyIdle) {
  for (const char* text : {
           "y[g.id] = a * x[g.id] + y[g.id];",
           "let s = 0; for (let i = 0; i < x.length; i++) s += x[i]; y[g.id] = s;",
           "let s = 0; for (const v of x) s += v; y[g.id] = s;",
           "const t = g.shared(g.f32, 4); t[g.local] = a; y[g.id] = t[3 - g.local] + t[k & 3];",
           "const t = g.array(g.f32, 8); for (let i = 0; i < 8; i++) t[i] = a;"
           "y[g.id] = t[g.id % 8] + t[g.clamp(k, 0, 7)];",
           "const t = g.shared(g.f32, 4); for (let i = 3; i >= 0; i--) t[i] = a; y[g.id] = t[0];",
       }) {
    const std::string code = wgslOf(withUsualArgs(text), false, true);
    EXPECT_EQ(checksIn(code), 0U) << code;
  }
}

TEST(Wgsl, HasTheOthersUnlessUnchecked) {
  Case test = withUsualArgs("y[k] = x[g.id];");
  EXPECT_EQ(checksIn(wgslOf(test)), 2U);
  test.unchecked = true;
  EXPECT_EQ(checksIn(wgslOf(test)), 0U);
}

TEST(Wgsl, HoldsOnlyWhatIsNeeded) {
  expectProperties({
      {"const t = g.array(g.f32, 4); for (let i = 0; i < k; i++) g.unroll(4, (j) => { t[j] += a; "
       "});"
       "y[0] = t[0] + t[3];",
       {},
       {"array<f32, 4>"}},
      {"const t = g.array(g.f32, 4); t[k] = a; y[0] = t[0];", {"= array<f32, 4>()"}},
      // Tint warns of unreachable code.
      {"if (g.local < 99) { if (k) return; else return; } y[0] = 5;", {}, {"y[0i]"}},
      {"const unused = Math.sin(x[0]); y[0] = 1;", {}, {"sin", "> x:", "> n:"}},
      {"m[0] = ((g.id / 8) | 0) + (g.id % 8);", {">> 3u", "% 8u"}, {" / ", "% 8i", "f32"}},
  });
  EXPECT_EQ(occurrences(wgslOf("y[0] = a * a + 1; y[1] = a * a + 2;"), " * a"), 1U);
  EXPECT_EQ(occurrences(wgslOf("y[0] = Math.tanh(a) + Math.tanh(x[0]);"), "fn tanh"), 1U);
}

TEST(Wgsl, SpellsAwkwardLiterals) {
  expectProperties({
      {"m[0] = -2147483648;", {"lowest_i32()"}},
      {"y[0] = 3.4028234663852886e38; y[1] = NaN; y[2] = 1 / 0;", {}, {"e+38", "nan", "inf"}},
      {"y[0] = a - -0.95; y[1] = -(-a * 2); m[0] = k - -1;", {}, {"--"}},
      {"m[0] = k << 33;", {"<< 1u"}},
      {"m[0] = ((k / 0) | 0) + ((k % 0) | 0);", {}, {"/ 0", "% 0"}},
  });
}

TEST(Wgsl, NamesWhatIsFragileInHlsl) {
  Case test =
      withUsualArgs("y[0] = Math.sign(a) + 3 / Math.atanh(a) + (k < 3 ? g.f32(1.5) : 2.5) * a;");
  test.fastMath = true;
  const std::string code = wgslOf(test);
  for (const char* part : {"let t = sign(", "let t_1 = atanh(", "let t_2 = select(2.5f, 1.5f"})
    EXPECT_TRUE(code.contains(part)) << part << '\n' << code;
}

TEST(Wgsl, ReusesArraysOnlyIfThereAreTooMany) {
  const auto arraysIn = [](int length, std::string_view calls) {
    return occurrences(wgslOf(concat({"const f = () => { const t = g.array(g.f32, ", length,
                                      "); t[k] = a; return t; };", calls})),
                       "var t");
  };
  EXPECT_EQ(arraysIn(1000, "y[0] = f()[n[0]] + f()[n[1]] + f()[n[2]];"), 1U);
  EXPECT_EQ(arraysIn(1000, "const p = f(); y[0] = f()[n[0]] + f()[n[1]] + p[n[2]];"), 2U);
  EXPECT_EQ(arraysIn(100, "y[0] = f()[n[0]] + f()[n[1]] + f()[n[2]];"), 3U);
}

// Tint evaluates these itself, and rejects the shader if they overflow or give NaN.
TEST(Wgsl, HasNoOperationOnLiteralsAlone) {
  for (const char* text : {
           "y[0] = g.f32(3e38) * 10 + Math.sqrt(g.f32(-1)) + Math.log(g.f32(0));",
           "m[0] = (g.i32(1) << 31) + g.i32(2147483647) * 2 + ((g.i32(-2147483648) / -1) | 0);",
           "y[0] = g.bitcast(g.f32, 0x7f800000) + (g.vec(1e38, 1) * 100).x;",
           "y[0] = 1 / g.f32(g.local >> 8) + (g.local < 9 ? 1e38 : 0) * 1e38;",
           "m[0] = (k / g.subgroups) | (g.subgroupSize << 27);",
           "let v = 1e38; for (let i = 0; i < 1; i++) y[0] = v * v;",
       }) {
    const Result<Program> program = compileCase(withUsualArgs(text));
    ASSERT_TRUE(succeeds(program));
    const Function& main = program->module.main;
    const auto isLiteral = [&](this const auto& self, Id id) -> bool {
      return main[id].op == Op::Const ||
             (main[id].op == Op::Construct && std::ranges::all_of(main[id].operands(), self));
    };
    for (const Instr& instr : main.code) {
      const bool computes = instr.info().typing != Typing::Given;
      EXPECT_FALSE(computes && std::ranges::all_of(instr.operands(), isLiteral)) << program->code;
    }
  }
}

TEST(Wgsl, FastMathGivesTheBareBuiltins) {
  Case test = withUsualArgs("y[0] = Math.max(Math.sin(a), a ** x[0]);");
  test.fastMath = true;
  const std::string code = wgslOf(test);
  EXPECT_TRUE(code.contains("max(sin(") && code.contains("pow(")) << code;
  EXPECT_EQ(occurrences(code, "fn "), 1U) << code;
}

TEST(Wgsl, EnablesSubgroupsOnlyIfPresentAndUsed) {
  const Case sum = withUsualArgs("y[0] = g.subgroupSum(a);");
  EXPECT_TRUE(wgslOf(sum, true).starts_with("enable subgroups;"));
  EXPECT_TRUE(wgslOf(sum, true).contains("subgroupAdd("));
  EXPECT_FALSE(wgslOf(sum, false).contains("subgroupAdd("));
  EXPECT_FALSE(wgslOf(sum, false).contains("enable"));
  EXPECT_FALSE(wgslOf(withUsualArgs("y[0] = a;"), true).contains("enable"));
}

} // namespace
} // namespace gridloom::test
