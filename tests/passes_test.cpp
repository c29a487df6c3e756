// That the passes which only save time do take effect. The conformance table judges their results.
#include "harness.h"

namespace gridloom::test {
namespace {

Case wide(std::string text) {
  Case test = withUsualArgs(std::move(text));
  test.workgroup = {256, 1, 1};
  return test;
}

bool hasInWgsl(std::string text, std::string_view part) {
  return compileCase(wide(std::move(text))).value().code.contains(part);
}

TEST(Passes, GatherOnlyAddsThatAreSharedAndUnwatched) {
  EXPECT_TRUE(hasInWgsl("g.atomicAdd(y, n[g.id], a);", "var<workgroup>"));
  EXPECT_TRUE(hasInWgsl("g.atomicSub(m, 0, k);", "var<workgroup>"));
  EXPECT_FALSE(hasInWgsl("g.atomicAdd(y, 2 * g.id + 1, a);", "var<workgroup>"));
  EXPECT_FALSE(hasInWgsl("y[g.id] = g.atomicAdd(m, n[g.id], 1);", "var<workgroup>"));
  EXPECT_FALSE(hasInWgsl("g.atomicAdd(m, n[g.id], 1); y[g.id] = m[0];", "var<workgroup>"));
}

TEST(Passes, LeaveTreesOfExtremesAndLengthsToTheDevice) {
  EXPECT_TRUE(hasInWgsl("y[0] = Math.min(x[0], Math.max(x[1], a));", "max("));
  EXPECT_FALSE(hasInWgsl("y[0] = Math.min(x[0], Math.max(x[1], a));", "max_f32"));
  EXPECT_TRUE(hasInWgsl("y[0] = Math.hypot(a, x[0], x[1]);", "a * a + "));
}

TEST(Passes, IndexByClampedFloatsWithoutDoubles) {
  EXPECT_FALSE(hasInWgsl("y[0] = x[Math.floor(g.clamp(a, 0, 99)) * k + 1];", "Number"));
  EXPECT_FALSE(hasInWgsl("y[0] = x[g.clamp(Math.floor(a) + 1, 0, 99) * 100 + 1];", "Number"));
  EXPECT_FALSE(hasInWgsl("y[0] = x[n[0] * 100 + n[1]];", "Long"));
}

TEST(Passes, KeepCountedLoopsAndUnrollSorts) {
  EXPECT_TRUE(hasInWgsl("for (let i = 0; i < 9; i++) y[i] = a * i;", "for (var i ="));
  EXPECT_FALSE(hasInWgsl("const v = g.array(g.f32, 4); for (let i = 0; i < 4; i++) v[i] = x[i];"
                         "for (let i = 1; i < 4; i++)"
                         "  for (let j = i; j > 0 && v[j - 1] > v[j]; j--)"
                         "    [v[j - 1], v[j]] = [v[j], v[j - 1]];"
                         "y[0] = v[2];",
                         "array<f32, 4>"));
}

TEST(Passes, LeaveBoundsChecksOfLargeLaunchesToTheHost) {
  const Kernel kernel = define(wide("y[g.id + 1] = a;")).value();
  const Analysis analysis = analyse(kernel, kWgsl, {}).value();
  double length = 100001;
  const auto values = [&](LaunchWord word) -> std::optional<double> {
    if (word.kind != LaunchWord::Kind::Threads) return length;
    return word.index == 0 ? 100000 : 1;
  };
  CompileOptions options{.analysis = &analysis};
  options.values = values;
  const Program program = compile(kernel, options).value();
  EXPECT_FALSE(program.code.contains("y_length"));
  EXPECT_TRUE(program.reach.holds(values));
  length = 100000;
  EXPECT_FALSE(program.reach.holds(values));
  EXPECT_TRUE(compile(kernel, options).value().code.contains("y_length"));
}

} // namespace
} // namespace gridloom::test
