// Recordings, and what rests on them: building ahead, and tuning.
#include "on_device.h"

namespace gridloom::test {
namespace {

class Recordings : public OnDevice {
protected:
  void buildAhead(const std::function<void()>& body) {
    const auto pipelines = gpu.record(body)->pipelines();
    for (const std::shared_ptr<Pipeline>& pipeline : pipelines.value())
      gpu.runtime.shaders.begin(*pipeline);
  }
};

TEST_F(Recordings, RunOnlyWhenReplayedAndTakeNewValuesOnce) {
  const auto twice = gpu.record([&] {
    gpu.run(saxpy, {1.0, x, y});
    gpu.run(saxpy, {1.0, x, y});
  });
  EXPECT_EQ(gpu.read(y), Values(3));
  ASSERT_TRUE(Gpu::replay(*twice, "a", 100));
  ASSERT_TRUE(twice->replay({}));
  EXPECT_EQ(gpu.read(y), (Values{202, 404, 606}));
  EXPECT_TRUE(failsWith(Gpu::replay(*twice, "x", 1), "is no input", code::kArgument));
}

TEST_F(Recordings, ZeroTheirOwnArraysEachTime) {
  const auto recording = gpu.record([&] {
    const Array step = gpu.zeros(3);
    gpu.run(saxpy, {1.0, x, step});
    gpu.run(saxpy, {2.0, step, y});
  });
  const Array bystander = gpu.array(kF32, {7, 7, 7});
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(recording->replay({}));
  EXPECT_EQ(gpu.read(y), (Values{6, 12, 18}));
  EXPECT_EQ(gpu.read(bystander), Values(3, 7));
  EXPECT_TRUE(failsWith(Gpu::replay(*recording, "a", 1), "different values", code::kArgument));
}

TEST_F(Recordings, RefuseUploads) {
  gpu.record(
      [&] { EXPECT_TRUE(failsWith(gpu.write(x, {5}), "cannot be recorded", code::kArgument)); });
  EXPECT_EQ(gpu.read(x), (Values{1, 2, 3}));
}

TEST_F(Recordings, BuildAhead) {
  buildAhead([&] { gpu.run(saxpy, {1.0, x, y}); });
  gpu.settle();
  gpu.run(saxpy, {1.0, x, y});
  EXPECT_EQ(gpu.read(y), (Values{1, 2, 3}));
  EXPECT_EQ(counts.pipelines, 1);
}

TEST_F(Recordings, ALaunchTakesThePipelineThatIsBeingBuilt) {
  buildAhead([&] { gpu.run(saxpy, {1.0, x, y}); });
  gpu.run(saxpy, {1.0, x, y});
  EXPECT_EQ(gpu.read(y), (Values{1, 2, 3}));
  EXPECT_EQ(counts.pipelines, 1);
}

class Tuning : public OnDevice {
protected:
  // The label of the winner among kernels that take so many microseconds.
  std::string winnerOf(const std::vector<int>& costs) {
    std::vector<Runnable> kernels;
    std::vector<Tuner::Candidate> candidates;
    kernels.reserve(costs.size());
    for (const int cost : costs) {
      const Runnable& kernel = kernels.emplace_back(
          launchable({concat({"y[g.id] += ", cost, ";"}), {output("y", kF32)}}));
      kernel->kernel.name = concat({cost});
      candidates.push_back({concat({cost}), [&](Stream& stream) {
                              return stream.launch(kernel, std::array<Argument, 1>{y}, {});
                            }});
    }
    gpu.device.costOf = [](const Program& program) { return std::stoi(program.name) / 1000.; };
    const std::string key = concat({"job ", gpu.tuner.entries().size()});
    gpu.tuner.search(key, std::move(candidates));
    gpu.tune();
    return gpu.tuner.entries().back().choice;
  }
};

TEST_F(Tuning, RanksShortKernelsOnACoarseClock) {
  EXPECT_EQ(winnerOf({5, 40}), "5");
  EXPECT_EQ(winnerOf({40, 5}), "5");
  gpu.device.clockStep = 1;
  EXPECT_EQ(winnerOf({90, 70, 50, 60}), "50");
}

TEST_F(Tuning, KeepsTheDefaultInANearTie) { EXPECT_EQ(winnerOf({101, 100}), "101"); }

TEST_F(Tuning, LeavesTheUsersArraysAndMemoryAlone) {
  const uint64_t before = gpu.runtime.allocator.pool.liveBytes();
  winnerOf({300, 200});
  EXPECT_EQ(gpu.read(y), Values(3));
  EXPECT_EQ(gpu.runtime.allocator.pool.liveBytes(), before);
}

TEST_F(Tuning, SkipsACandidateThatTheDeviceRejects) {
  gpu.device.nextPipelineFails = "bad shader";
  EXPECT_EQ(winnerOf({100, 400, 300}), "300");
  EXPECT_FALSE(gpu.runtime.queue.faults.takeUnseen());
}

TEST_F(Tuning, AProfileTimesEachLaunch) {
  gpu.device.clockStep = 0.25;
  gpu.runtime.queue.setMode(Queue::Mode::Profile);
  for (int i = 0; i < 3; ++i) gpu.run(saxpy, {1.0, x, y});
  EXPECT_EQ(gpu.read(y), (Values{3, 6, 9}));
  ASSERT_EQ(gpu.runtime.queue.profiled.size(), 3U);
  for (const Timing& timing : gpu.runtime.queue.profiled) EXPECT_EQ(timing.end - timing.begin, 1);
}

} // namespace
} // namespace gridloom::test
