// What the runtime does when the device fails, or runs out of memory.
#include "on_device.h"

namespace gridloom::test {
namespace {

using Failures = OnDevice;

constexpr uint32_t kMebibyte = 1 << 18; // In elements.

TEST_F(Failures, ARejectedShaderSpoilsWhatDependsOnIt) {
  warmUp();
  gpu.run(saxpy, {2.0, x, y});
  gpu.array(kF32, {7, 7, 7});
  const Array direct = *gpu.runtime.allocate(kF32, {3});
  const Array indirect = gpu.zeros(3);
  const Runnable bad = launchable({"y[g.id] = x[g.id];", {input("x", kF32), output("y", kF32)}});
  gpu.device.nextPipelineFails = "bad shader";
  gpu.run(bad, {x, direct});
  gpu.run(saxpy, {1.0, direct, indirect});

  EXPECT_TRUE(failsWith(gpu.tryRead(indirect), "bad shader", "device"));
  EXPECT_TRUE(failsWith(gpu.tryRead(direct), "bad shader", "device"));
  EXPECT_EQ(gpu.read(x), (Values{1, 2, 3}));
  EXPECT_EQ(gpu.read(y), (Values{2, 4, 6}));

  // Once it is known to be bad, it no longer reaches the device.
  const Array later = gpu.zeros(3);
  gpu.run(bad, {x, later});
  gpu.run(saxpy, {1.0, x, y});
  EXPECT_TRUE(failsWith(gpu.tryRead(later), "bad shader", "device"));
  EXPECT_EQ(gpu.read(y), (Values{3, 6, 9}));
}

TEST_F(Failures, EachReadNamesItsOwnCause) {
  const Runnable other = launchable({"y[g.id] = 1;", {output("y", kF32)}});
  const Array z = gpu.zeros(3);
  gpu.device.nextPipelineFails = "first shader";
  gpu.run(saxpy, {1.0, x, y});
  gpu.device.nextPipelineFails = "second shader";
  gpu.run(other, {z});
  EXPECT_TRUE(failsWith(gpu.tryRead(y), "first shader", "device"));
  EXPECT_TRUE(failsWith(gpu.tryRead(z), "second shader", "device"));
}

TEST_F(Failures, AFailedBatchSpoilsItsOutputsUntilTheyAreReplaced) {
  warmUp();
  gpu.run(saxpy, {1.0, x, y});
  gpu.device.nextBatchFails = "bad batch";
  gpu.runtime.queue.flush();
  const Array copy = gpu.zeros(3);
  ASSERT_TRUE(gpu.runtime.copier.copy(gpu.runtime, y, copy));
  EXPECT_TRUE(failsWith(gpu.tryRead(copy), "bad batch", "device"));
  EXPECT_EQ(gpu.read(x), (Values{1, 2, 3}));

  ASSERT_TRUE(gpu.write(y, {4}));
  EXPECT_TRUE(failsWith(gpu.tryRead(y), "bad batch", "device"));
  ASSERT_TRUE(gpu.write(y, {4, 5, 6}));
  EXPECT_EQ(gpu.read(y), (Values{4, 5, 6}));
  gpu.runtime.clear(copy);
  EXPECT_EQ(gpu.read(copy), Values(3));
}

TEST_F(Failures, AFailedReadGivesNoOldBytesAndCanBeRetried) {
  gpu.read(y);
  gpu.device.nextBatchFails = "bad batch";
  EXPECT_TRUE(failsWith(gpu.tryRead(x), "bad batch", "device"));
  gpu.device.nextBufferFails = "out of memory";
  const auto pooled = gpu.runtime.allocator.acquire(y.bytes(), BufferUse::Readback);
  EXPECT_TRUE(failsWith(gpu.tryRead(x), "out of memory", "device"));
  EXPECT_EQ(gpu.read(x), (Values{1, 2, 3}));
}

TEST_F(Failures, AFailedClearLeavesNoOldBytes) {
  gpu.array(kF32, {7, 7, 7});
  const Array zeros = gpu.zeros(3);
  gpu.device.nextBatchFails = "bad batch";
  EXPECT_TRUE(failsWith(gpu.tryRead(zeros), "bad batch", "device"));
  EXPECT_TRUE(failsWith(gpu.tryRead(zeros), "bad batch", "device"));
}

TEST_F(Failures, ABufferThatWasNotMadeIsNeverReused) {
  warmUp();
  gpu.device.nextBufferFails = "out of memory";
  std::optional<Array> missing = gpu.array(kF32, {4, 5, 6});
  gpu.run(saxpy, {1.0, *missing, y});
  EXPECT_TRUE(failsWith(gpu.tryRead(y), "out of memory", "device"));
  ASSERT_TRUE(gpu.write(*missing, {4, 5, 6}));
  EXPECT_TRUE(failsWith(gpu.tryRead(*missing), "out of memory", "device"));

  missing.reset();
  const Array fresh = gpu.zeros(3);
  gpu.run(saxpy, {1.0, x, fresh});
  EXPECT_EQ(gpu.read(fresh), (Values{1, 2, 3}));
}

TEST_F(Failures, SyncHearsOfAFailureThatNoReadDependsOn) {
  gpu.device.nextPipelineFails = "bad shader";
  gpu.run(saxpy, {1.0, x, gpu.zeros(3)});
  gpu.settle();
  const Fault fault = gpu.runtime.queue.faults.takeUnseen();
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->message, "bad shader");
  EXPECT_FALSE(gpu.runtime.queue.faults.takeUnseen());
}

TEST_F(Failures, RunningOutOfMemoryTrimsThePoolAndRetries) {
  gpu.device.memory = 7 << 20;
  gpu.zeros(4 * kMebibyte);
  gpu.settle();
  const Array large = gpu.zeros(5 * kMebibyte);
  ASSERT_TRUE(gpu.write(large, {10, 20, 30}));
  gpu.run(saxpy, {2.0, large, y});
  EXPECT_EQ(gpu.read(y), (Values{20, 40, 60}));
  EXPECT_LT(gpu.runtime.allocator.pool.pooledBytes(), 1U << 20);
  EXPECT_FALSE(gpu.runtime.queue.faults.takeUnseen());
}

TEST_F(Failures, ARetryThatFailsIsReported) {
  gpu.device.memory = 7 << 20;
  gpu.zeros(4 * kMebibyte);
  gpu.settle();
  gpu.run(saxpy, {2.0, gpu.zeros(8 * kMebibyte), y});
  EXPECT_TRUE(failsWith(gpu.tryRead(y), "out of memory", "device"));
  EXPECT_EQ(gpu.read(x), (Values{1, 2, 3}));
}

TEST(Growth, ALoopThatForgetsToDisposeIsStopped) {
  Gpu gpu({.maxGrowthBytes = 1 << 20});
  std::vector<Array> kept;
  Result<Array> next;
  while ((next = gpu.runtime.zeros(kF32, {4096})) && kept.size() < 1000) kept.push_back(*next);
  EXPECT_TRUE(failsWith(next, "gpu.scope()", code::kOutOfMemory));
  EXPECT_EQ(kept.size(), 64U);
  gpu.settle();
  EXPECT_TRUE(succeeds(gpu.runtime.zeros(kF32, {4096})));
}

} // namespace
} // namespace gridloom::test
