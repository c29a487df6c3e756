// How long batches and searches hold a device, on a simulated clock.
#include <cmath>
#include <random>

#include "on_device.h"

namespace gridloom::test {
namespace {

constexpr double kSlowdown = 100; // Against an H100.
constexpr double kHalfSecond = 500;

class Timed : public OnDevice {
protected:
  Timed() { gpu.device.skipsLaunches = true; }

  void launchesTake(double milliseconds) {
    gpu.device.costOf = [=](const Program&) { return milliseconds; };
  }
  // Of a kernel with a value `n` and arrays `x` and `y`.
  static Runnable looping(const std::string& head) {
    return launchable({concat({"let v = x[0]; ", head, " v = v * v + 0.25; y[g.id] = v;"}),
                       {scalar("n", kI32), input("x", kF32), output("y", kF32)},
                       threads(1),
                       {256, 1, 1}});
  }
};

class SlowDevice : public Timed {};

// An H100 takes about 5 ns for a trip, which is two operations that depend on each other.
TEST_F(SlowDevice, SplitsLongLoopsFromTheFirstLaunch) {
  launchesTake(200'000 * 5e-6 * kSlowdown);
  for (const char* head : {
           "for (let i = 0; i < n; i++)",
           "for (let i = 0; i < 200000; i++)",
           "for (let i = n; i > 0; i--)",
           "for (let i = 0; i !== n; i++)",
           "for (let i = g.id * n; i < (g.id + 1) * n; i++)",
           "for (let i = 0; i < n && v < 4; i++)",
           "for (let i = 0; i < n && x[i & 1] < 4; i++)",
           "for (let i = 0; i < Math.min(n, x[1]); i++)",
           "for (let i = 0; i < n * 4; i += 4)",
           "for (let t = 0; t < n / 2; t += 0.5)",
           "for (let i = 0; ; i++) if (i >= n) break; else",
           "for (let i = 0; i < n >> 8; i++) for (let j = 0; j < 256; j++)",
           "for (let i = 0; i < 632; i++) for (let j = 0; j < i; j++)",
           "for (let i = 0; i < g.id * 800; i++)",
       }) {
    const Runnable kernel = looping(head);
    gpu.device.longestBatch = 0;
    for (int i = 0; i < 40; ++i) gpu.run(kernel, {200'000.0, x, y}, threads(256));
    gpu.settle();
    EXPECT_LE(gpu.device.longestBatch, kHalfSecond) << head;
  }
}

TEST_F(SlowDevice, SplitsLaunchesOfManyThreads) {
  launchesTake(0x1p26 * 12 / 3e9 * kSlowdown); // At 3 TB/s.
  for (int i = 0; i < 300; ++i) gpu.run(saxpy, {1.0, x, y}, threads(0x1p26));
  gpu.settle();
  EXPECT_LE(gpu.device.longestBatch, kHalfSecond);
}

TEST_F(SlowDevice, TimesLoopsThatEndByData) {
  const Runnable kernel = looping("while (v < n)");
  const auto submitsFor = [&](int launches) {
    counts = {};
    for (int i = 0; i < launches; ++i) gpu.run(kernel, {4.0, x, y}, threads(256));
    gpu.settle();
    return counts.submits;
  };
  launchesTake(60);
  EXPECT_EQ(submitsFor(40), 40);
  EXPECT_LT(submitsFor(40), 20);
  EXPECT_LE(gpu.device.longestBatch, kHalfSecond);

  launchesTake(0.003);
  submitsFor(1000);
  EXPECT_LE(submitsFor(2000), 11);

  // If they grow slower by degrees, the batches keep up.
  for (const double milliseconds : {0.5, 1., 2., 4., 8., 16., 32., 64., 128.}) {
    launchesTake(milliseconds);
    for (int i = 0; i < 2; ++i) submitsFor(static_cast<int>(1000 / milliseconds));
  }
  EXPECT_LE(gpu.device.longestBatch, kHalfSecond);
}

TEST_F(SlowDevice, KeepsItsGuessWhenTimestampsAreZero) {
  gpu.device.distortTimes = [](double& begin, double& end) { begin = end = 0; };
  const Runnable kernel = looping("while (v < n)");
  launchesTake(0x1p22 * 500 * 3 / 3e10 * kSlowdown); // 500 trips, at 30 operations a picosecond.
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 100; ++i) gpu.run(kernel, {4.0, x, y}, threads(0x1p22));
    gpu.settle();
  }
  EXPECT_LE(gpu.device.longestBatch, kHalfSecond);
}

TEST_F(SlowDevice, SplitsAReplayByItsNewValues) {
  const Runnable kernel = looping("for (let i = 0; i < n; i++)");
  const auto recording = gpu.record([&] {
    for (int i = 0; i < 40; ++i) gpu.run(kernel, {1.0, x, y});
  });
  launchesTake(200'000 * 5e-6 * kSlowdown);
  ASSERT_TRUE(Gpu::replay(*recording, "n", 200'000));
  gpu.settle();
  EXPECT_LE(gpu.device.longestBatch, kHalfSecond);

  for (int i = 0; i < 2; ++i) {
    counts = {};
    ASSERT_TRUE(recording->replay({}));
    gpu.settle();
  }
  EXPECT_EQ(counts.submits, 1);
}

TEST_F(SlowDevice, SmallLaunchesStillShareASubmit) {
  for (const char* head : {"", "for (let i = 0; i < n; i++)", "for (const a of x)",
                           "for (let i = n; i > 0; i >>= 1)"}) {
    const Runnable kernel = looping(head);
    counts = {};
    for (int i = 0; i < 2000; ++i) gpu.run(kernel, {100.0, x, y}, threads(256));
    gpu.settle();
    EXPECT_EQ(counts.submits, 9) << head; // The first launch goes alone.
  }
}

// The times are an H100's, from docs/performance.md.
TEST_F(SlowDevice, TheLibrarysBatchesAreNeitherLongNorShort) {
  const auto check = [&](const char* name, double milliseconds, const Attributes& attributes) {
    ASSERT_TRUE(succeeds(gpu.call(name, attributes)));
    gpu.settle();
    const double before = gpu.runtime.queue.totalWork();
    ASSERT_TRUE(succeeds(gpu.call(name, attributes)));
    gpu.settle();
    const double batch = milliseconds * kMaxBatchWork / (gpu.runtime.queue.totalWork() - before);
    EXPECT_LE(batch * kSlowdown, kHalfSecond) << name;
    EXPECT_GE(batch, 0.6) << name; // Far more than a submit costs.
  };
  const auto zeros = [&](const Shape& shape) {
    return std::vector<Operand>{{*gpu.runtime.zeros(kF32, shape)}};
  };
  check("matmul", 0.0629, {{"a", zeros({1024, 1024})}, {"b", zeros({1024, 1024})}});
  check("sum", 0.0188, {{"x", zeros({1 << 20})}});
  check("softmax", 0.0968, {{"x", zeros({8192, 4096})}});
  check("cumsum", 0.0963, {{"x", zeros({1 << 24})}});
  check("sort", 0.201, {{"x", zeros({1 << 22})}});
  check("fft", 0.0107, {{"re", zeros({256, 4096})}, {"im", zeros({256, 4096})}});
  const std::vector<Operand> heads = zeros({1, 16, 2048, 64});
  check("attention", 0.579, {{"q", heads}, {"k", heads}, {"v", heads}});
  check("conv2d", 0.216,
        {{"x", zeros({32, 64, 56, 56})}, {"w", zeros({64, 64, 3, 3})}, {"padding", {{{}, 1}}}});
}

// So the device works while the host encodes the rest.
TEST_F(Timed, BatchesStartSmallAfterAReadAndThenGrow) {
  const auto submitsFor = [&](int launches) {
    counts = {};
    for (int i = 0; i < launches; ++i) gpu.run(saxpy, {1.0, x, y});
    return counts.submits;
  };
  submitsFor(2000);
  EXPECT_LE(submitsFor(154), 1);
  gpu.read(y);
  EXPECT_EQ(submitsFor(17), 1);
  EXPECT_EQ(submitsFor(128), 4);
  submitsFor(1200);
  EXPECT_LE(submitsFor(2560), 11);
}

// Candidates that look alike, and whose names are their true times in microseconds.
class Searches : public Timed {
protected:
  Searches() {
    gpu.device.costOf = [](const Program& program) { return std::stod(program.name) / 1000; };
  }

  void begin(const std::vector<int>& times) {
    key = concat({"job ", gpu.tuner.entries().size()});
    kernels.clear();
    kernels.reserve(times.size());
    std::vector<Tuner::Candidate> candidates;
    for (const int time : times) {
      kernels.push_back(looping("for (let i = 0; i < n; i++)"));
      kernels.back()->kernel.name = concat({time});
      candidates.push_back({concat({time}), [this, i = candidates.size()](Stream& stream) {
                              return launch(stream, i);
                            }});
    }
    gpu.tuner.search(key, std::move(candidates));
  }
  Result<void> launch(Stream& stream, size_t candidate) {
    return stream.launch(kernels[candidate], std::array<Argument, 3>{trips, x, y}, {});
  }
  // It counts as a call.
  const Tuner::Entry& entry() {
    gpu.tuner.pick(key, {}, 0);
    return gpu.tuner.entries().back();
  }
  // As the program's own call, which gives the choice so far.
  std::string call() {
    EXPECT_TRUE(launch(gpu.runtime, 0));
    return entry().choice;
  }
  std::string winnerOf(const std::vector<int>& times) {
    begin(times);
    gpu.tune();
    return entry().choice;
  }

  double trips = 1e5;
  std::string key;
  std::vector<Runnable> kernels;
};

TEST_F(Searches, OutliveNonsenseTimestamps) {
  const std::vector<std::function<void(double&, double&)>> distortions{
      [](double&, double&) {},
      [](double& begin, double& end) { begin = end = 0; },
      [](double& begin, double& end) { begin = end = -7; },
      [](double& begin, double& end) { std::swap(begin, end); },
      [](double& begin, double& end) { end = begin + (1e12 / (end - begin)); },
      [](double& begin, double& end) { begin = 0, end = 5; },
      [](double& begin, double& end) { begin = 0, end = 0.001; },
      [](double& begin, double& end) { end = begin + 0.001; },
      [](double& begin, double& end) { begin /= 40, end /= 40; },
      [](double& begin, double& end) { begin = end = NAN; },
  };
  for (size_t i = 0; i < distortions.size(); ++i)
    for (const int scale : {1, 100}) {
      gpu.device.distortTimes = distortions[i];
      const double before = gpu.device.clock;
      EXPECT_EQ(winnerOf({900 * scale, 2000 * scale, 500 * scale}), concat({500 * scale})) << i;
      EXPECT_LE(gpu.longestTrial, kHalfSecond) << i;
      EXPECT_LE(gpu.device.clock - before, 10 * kHalfSecond) << i;
    }
}

TEST_F(Searches, AreBriefWhenAllTimestampsAreZero) {
  gpu.device.distortTimes = [](double& begin, double& end) { begin = end = 0; };
  EXPECT_EQ(winnerOf({3000, 2500}), "2500");
  EXPECT_LT(counts.dispatches, 34);
}

TEST_F(Searches, TrustTimestampsWhenReportsAreLate) {
  gpu.hostStep = 100; // As in Firefox.
  EXPECT_EQ(winnerOf({110, 130, 100}), "100");
  EXPECT_LE(gpu.longestTrial, 10);
}

TEST_F(Searches, AreNotMisledByABusyQueue) {
  std::minstd_rand random(1);
  gpu.backlog = [&] { return 300. + static_cast<double>(random() % 300); };
  trips = 1000;
  EXPECT_EQ(winnerOf({30, 60, 20}), "20");
  gpu.device.distortTimes = [](double& begin, double& end) { begin = end = 0; };
  for (int i = 0; i < 5; ++i) EXPECT_EQ(winnerOf({30, 600}), "30");
}

TEST_F(Searches, CostATenthOfTheProgramsWork) {
  for (const int scale : {1, 100}) {
    begin({500 * scale, 1000 * scale, 400 * scale});
    const double before = gpu.device.clock;
    int calls = 1;
    for (; call().empty(); ++calls) {
      gpu.tune(false);
      ASSERT_LE(gpu.device.clock - before, 1.1 * calls * 0.5 * scale) << calls;
      ASSERT_LT(calls, 10'000);
    }
    EXPECT_EQ(call(), concat({400 * scale}));
  }
}

TEST_F(Searches, BuildNothingForABriefProgramUnlessItWaits) {
  begin({500, 400});
  for (int i = 0; i < 33; ++i) call();
  EXPECT_EQ(gpu.tune(false), Tuner::Next::Later);
  EXPECT_EQ(counts.pipelines, 1);
  EXPECT_EQ(gpu.tune(true), Tuner::Next::Never);
  EXPECT_EQ(call(), "400");
}

TEST_F(Searches, EndWhenTheirKeyIsNoLongerCalled) {
  const uint64_t before = gpu.runtime.allocator.pool.liveBytes();
  begin({500, 400});
  for (int i = 0; i < 200; ++i, gpu.idleTime += 1000) {
    call();
    ASSERT_EQ(gpu.tune(false), Tuner::Next::Later);
  }
  EXPECT_GT(gpu.runtime.allocator.pool.liveBytes(), before);
  gpu.idleTime += 5000;
  EXPECT_EQ(gpu.tune(false), Tuner::Next::Never);
  EXPECT_EQ(gpu.runtime.allocator.pool.liveBytes(), before);
  EXPECT_EQ(entry().calls, 1U);
}

} // namespace
} // namespace gridloom::test
