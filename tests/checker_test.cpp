#include "harness.h"

namespace gridloom::test {
namespace {

struct Checked {
  Result<Values> y;
  std::vector<Finding> findings;
};

// Statements over x and y, of 8 i32 each. x[i] is 100,000 + i.
Checked check(std::string text, LaunchSize size = threads(8), Extent workgroup = {4, 1, 1}) {
  Gpu gpu(CpuDevice::info());
  const Array x = gpu.array(kI32, tabulate(8, [](int i) { return 100'000 + i; }));
  const Array y = gpu.zeros(8, kI32);
  const Runnable kernel =
      launchable({std::move(text), {input("x", kI32), output("y", kI32)}, size, workgroup});
  gpu.run(kernel, {x, y}, size);
  Result<Values> values = gpu.tryRead(y);
  return {std::move(values), gpu.device.findings.take()};
}

TEST(Checker, ARaceRejectsTheReadWithBothLinesAndThreads) {
  const auto [y, findings] = check("const s = g.shared(g.i32, 4);\n"
                                   "s[g.local] = x[g.id];\n"
                                   "y[g.id] = s[(g.local + 1) % 4];");
  ASSERT_TRUE(failsWith(y, "Thread 1 writes s[1], which thread 0 reads at line 4", code::kRace));
  EXPECT_EQ(y.error().line, 3U);
  EXPECT_EQ(findings.at(0).threads, (std::vector<uint32_t>{1, 0}));
  EXPECT_EQ(findings.at(0).count, 6U);
}

TEST(Checker, FindsEveryKindOfRace) {
  for (const auto& [text, says] : std::vector<std::pair<std::string, std::string>>{
           {"y[0] = g.id;", "Thread 1 writes y[0], which thread 0 writes"},
           {"y[0] += 1;", "Thread 1 reads y[0], which thread 0 writes"},
           {"y[g.id] = y[(g.id + 1) % 8] + 1;", "Thread 1 writes y[1], which thread 0 reads"},
           {"y[g.id] = 1; g.barrier(); if (g.id === 7) y[7] = y[0];", "from another workgroup"},
           {"const v = y[0]; g.barrier(); if (g.id === 4) y[0] = v + 1; else y[g.id | 1] = v;",
            "another workgroup"},
           // Neither a subgroup op nor, in storage, a workgroup's sum is a barrier.
           {"const s = g.shared(g.i32, 1); const v = g.subgroupSum(s[0]); if (g.local === 0) s[0] "
            "= v + 1; y[g.id] = v;",
            "Thread 0 writes s[0], which thread 1 reads"},
           {"y[g.id] = 1; const n = g.groupSum(1); if (g.local === 0) y[g.id] = y[g.id + 1] + n;",
            "no barrier between"},
           {"const s = g.shared(g.i32, 4); for (let i = 0; i < 2; i++) { s[g.local] = i + 1; "
            "g.barrier(); y[g.id] += s[3 - g.local]; }",
            "no barrier between"}})
    EXPECT_TRUE(failsWith(check(text).y, says, code::kRace)) << text;
}

TEST(Checker, NamesThreadsByTheirIdOnEveryAxis) {
  const auto findings =
      check("if (g.id === 5 || g.id === 22) y[0] = g.id;", threads(3, 4, 2), {2, 2, 1}).findings;
  EXPECT_EQ(findings.at(0).threads, (std::vector<uint32_t>{22, 5}));
}

TEST(Checker, SaysNothingOfSoundKernels) {
  for (const char* text :
       {"y[g.id] += x[7 - g.id];", "y[g.id] = g.id + 1 < 8 ? x[g.id + 1] : 0;",
        "const s = g.shared(g.i32, 4); s[g.local] = g.id; g.barrier(); y[g.id] = s[3 - g.local];",
        "const s = g.shared(g.i32, 1); if (g.local === 3) s[0] = 1; y[g.id] = g.uniformLoad(s, 0); "
        "if (g.local === 0) s[0] = 2;",
        "y[g.id] = g.id; g.barrier(); const v = y[g.id ^ 1]; g.barrier(); y[g.id] = v;",
        "g.atomicAdd(y, 0, g.atomicLoad(y, 0));",
        "if (g.id < 7) y[g.id] = g.subgroupSum(x[g.id + 1]);",
        // JavaScript gives the same answers.
        "y[g.id] = x[g.id] * x[g.id];", "y[g.id] = ((x[g.id] * x[g.id]) | 0) < 0 ? 1 : 0;",
        "y[g.id] = Math.imul(x[0] << 14, x[1] << 14);", "y[g.id] = x[g.id] % g.id | 0;",
        "const v = x[g.id]; y[g.id] = v < 9 && v * v < 50 ? 1 : 0;",
        "const v = x[0] * x[0]; y[g.id] = v - v + 1 < 2 ? 1 : 0;"}) {
    const auto [y, findings] = check(text);
    EXPECT_TRUE(succeeds(y)) << text;
    EXPECT_TRUE(findings.empty()) << text << findings[0].error.message;
  }
}

TEST(Checker, ListsWhatIsLegalButLikelyWrong) {
  struct Expected {
    std::string text;
    std::string_view kind;
    std::string_view says;
    uint64_t count;
  };
  for (const auto& [text, kind, words, count] : std::vector<Expected>{
           {"y[g.id] = x[g.id - 1];", "out-of-range", "Thread 0 reads x[-1], but the length is 8",
            1},
           {"y[g.id + 2] = 1;", "out-of-range", "Thread 6 writes y[8]", 2},
           {"const own = g.array(g.i32, 2); own[g.id] = 1; y[g.id] = own[0];", "out-of-range",
            "own[2]", 6},
           {"y[g.id] = x[(x[0] - 34464) * 65536];", "out-of-range", "reads x[-1]", 8},
           {"y[g.id] = ((x[g.id] << 14) * 16777619) >>> 0;", "overflow", "Math.imul", 8},
           {"y[g.group] = g.groupSum(1);", "race", "harmless", 6},
           {"if (g.id === 0) y[0] = 5; else g.atomicAdd(y, 0, 1);", "race",
            "atomically writes y[0]", 7}}) {
    const auto [y, findings] = check(text);
    EXPECT_TRUE(succeeds(y)) << text;
    ASSERT_EQ(findings.size(), 1U) << text;
    EXPECT_TRUE(says(findings[0].error, words, kind)) << text;
    EXPECT_EQ(findings[0].count, count) << text;
    EXPECT_EQ(findings[0].error.line, 2U) << text;
  }
}

TEST(Checker, ARaceSpoilsOnlyWhatItsLaunchWroteEvenAfterItsKernelIsGone) {
  Gpu gpu(CpuDevice::info());
  const Array good = gpu.zeros(2, kI32);
  const Array bad = gpu.zeros(2, kI32);
  {
    const Runnable kernel =
        launchable({"y[g.id * step] = g.id + 1;", {scalar("step", kI32), output("y", kI32)}});
    for (int i = 0; i < 2; ++i) gpu.run(kernel, {1.0, good}, threads(2));
    gpu.run(kernel, {0.0, bad}, threads(2));
  }
  gpu.settle();
  EXPECT_EQ(gpu.read(good), (Values{1, 2}));
  EXPECT_TRUE(failsWith(gpu.tryRead(bad), "y[g.id * step]", code::kRace));
}

} // namespace
} // namespace gridloom::test
