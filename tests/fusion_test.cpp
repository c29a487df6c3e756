// Fused recordings against the same calls made at once, on a device that enforces WebGPU's rules.
// e2e/library/cases/programs.mjs has random programs.
#include "harness.h"

namespace gridloom::test {
namespace {

class Fusing : public testing::TestWithParam<size_t> {
protected:
  Fusing() { gpu.device.subgroupSize = everyWay()[GetParam()].subgroupSize; }

  Array counting(const Shape& shape, Type type = kF32) {
    return gpu.array(
        type, tabulate(static_cast<size_t>(shape.count()), [](int i) { return i % 7; }), shape);
  }
  Array map(const char* function, const std::vector<Operand>& operands,
            const Array* out = nullptr) {
    return gpu.call("map", {{"f", {}}, {"operands", operands}}, out, function).value();
  }
  Array of(const char* name, const Array& x) { return gpu.call(name, {{"x", {{x}}}}).value(); }
  Array matmul(const Array& a, const Array& b) {
    return gpu.call("matmul", {{"a", {{a}}}, {"b", {{b}}}}).value();
  }

  // The program must leave its inputs as they were.
  void expectLaunches(int launches, const std::function<Array()>& program) {
    const Values expected = gpu.read(program());
    Array result;
    const auto recording = gpu.record([&] { result = program(); }, {&result});
    for (int replay = 0; replay < 2; ++replay) {
      gpu.device.counts = {};
      ASSERT_TRUE(succeeds(recording->replay({})));
      EXPECT_EQ(gpu.device.counts.dispatches, launches);
      EXPECT_EQ(gpu.read(result), expected);
    }
  }

  Gpu gpu{everyWay()[GetParam()].info};
};

TEST_P(Fusing, MapsRunInsideASumOfAnyLength) {
  for (const uint32_t length : {1, 6, 1024}) {
    const Array x = counting({length});
    expectLaunches(
        1, [&] { return of("sum", map("(a, b) => a * b", {{map("(v) => v + 1", {{x}})}, {x}})); });
  }
}

// What decides it is the estimate of how often the sum loads each element.
TEST_P(Fusing, ACostlyMapRunsInsideALongSum) {
  const Array x = gpu.zeros(1 << 24);
  const Array y = gpu.zeros(1 << 24);
  Array total;
  const auto recording = gpu.record(
      [&] { total = of("sum", map("(a, b) => Math.tanh(a) * Math.exp(b)", {{x}, {y}})); },
      {&total});
  EXPECT_EQ(recording->pipelines()->size(), 2);
}

TEST_P(Fusing, SmallTypesWrapAsIfTheyWereStored) {
  const Array x = counting({37}, {Scalar::U8});
  expectLaunches(1, [&] {
    const Array bytes = gpu.recorder.stream().allocate(x.type, x.shape).value();
    map("(v) => 100 * v", {{x}}, &bytes);
    return of("sum", map("(v) => 255 - v", {{bytes}}));
  });
}

TEST_P(Fusing, ABiasAnActivationAndAResidualRunInsideTheirProduct) {
  for (const uint32_t width : {3, 16}) {
    const Array a = counting({17, width});
    const Array w = counting({width, width});
    const Array bias = counting({width});
    expectLaunches(1, [&] {
      const Array shifted = map("(s, b) => s - 20 * b", {{matmul(a, w)}, {bias}});
      return map("(h, r) => h + r", {{map("(v) => Math.max(v, 0)", {{shifted}})}, {a}});
    });
  }
}

TEST_P(Fusing, AnInputThatChangesBeforeItsReaderIsNotReadLate) {
  const Array x = counting({9});
  expectLaunches(2, [&] {
    const Array own = of("cumsum", x);
    const Array doubled = map("(v) => 2 * v", {{own}});
    map("(v) => v + 1", {{own}}, &own);
    return matmul(doubled, own);
  });
}

TEST_P(Fusing, AKernelThatGathersWaitsForAllOfItsInput) {
  const Runnable reverse =
      launchable({"y[g.id] = x[x.length - 1 - g.id];", {input("x", kF32), output("y", kF32)}});
  const Array x = counting({300});
  expectLaunches(2, [&] {
    const Array y = gpu.zeros(300);
    gpu.run(reverse, {map("(v) => v + 1", {{x}}), y});
    return map("(v) => 3 * v", {{y}});
  });
}

TEST_P(Fusing, UnfusedTemporariesShareMemoryWithTheResult) {
  const Array x = counting({200});
  const Pool& pool = gpu.runtime.allocator.pool;
  const uint64_t before = pool.liveBytes();
  Array y = x;
  const auto recording = gpu.record(
      [&] {
        for (int i = 0; i < 9; ++i) y = of("sort", y);
      },
      {&y});
  ASSERT_TRUE(succeeds(recording->replay({})));
  EXPECT_EQ(pool.liveBytes() + pool.pooledBytes() - before, 2 * y.buffer->capacity);
  EXPECT_TRUE(std::ranges::is_sorted(gpu.read(y)));
}

TEST_P(Fusing, AnOverflowNamesItsOwnCall) {
  const Array x = gpu.array(kI32, {2e9, 2e9});
  for (const auto& [function, name] :
       {std::pair{"(v) => v + v", "map: "}, std::pair{"(v) => v + 1", "sum: "}}) {
    Array total;
    const auto recording = gpu.record([&] { total = of("sum", map(function, {{x}})); }, {&total});
    ASSERT_TRUE(succeeds(recording->replay({})));
    EXPECT_TRUE(failsWith(gpu.tryRead(total), name, code::kOverflow));
  }
}

TEST_P(Fusing, AnOverflowSparesWhatDoesNotDependOnIt) {
  for (const bool comesFirst : {false, true}) {
    const Array counts = gpu.array(kI32, {2e9, 2e9});
    const Array weights = gpu.array(kF32, {1, 2});
    Array doubled;
    const auto recording = gpu.record(
        [&] {
          if (comesFirst) doubled = map("(v) => v + v", {{counts}});
          map("(v) => v + 1", {{weights}}, &weights);
          if (!comesFirst) doubled = map("(v) => v + v", {{counts}});
        },
        {&doubled});
    ASSERT_TRUE(succeeds(recording->replay({})));
    EXPECT_TRUE(failsWith(gpu.tryRead(doubled), "map: ", code::kOverflow));
    EXPECT_EQ(gpu.read(weights), (Values{2, 3}));
  }
}

INSTANTIATE_TEST_SUITE_P(Ways, Fusing, testing::Values(0, 2, 4));

} // namespace
} // namespace gridloom::test
